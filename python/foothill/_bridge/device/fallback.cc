#include "device/fallback.h"

#include <string_view>

#include "device/aliases.h"
#include "device/generator.h"
#include "device/install.h"
#include "device/process.h"
#include "strict/observer.h"

namespace foothill::bridge {
namespace {

// Arguments that an accelerator's kernel also takes from the CPU.
bool MayStayOnCpu(const c10::FunctionSchema& schema, const c10::Argument& argument,
                  const at::Tensor& tensor) {
  if (tensor.dim() == 0) return !argument.alias_info() || !argument.alias_info()->isWrite();
  const std::string_view name = argument.name();
  if (name == "indices") return argument.type()->isSubtypeOf(*c10::ListType::ofOptionalTensors());
  return name == "input_lengths" || name == "target_lengths" ||
         (name == "p" && schema.name() == "aten::bernoulli_");
}

class CpuCall {
 public:
  explicit CpuCall(const c10::FunctionSchema& schema) : schema_(schema) {}

  void ConvertArguments(c10::IValue* values) {
    const auto& arguments = schema_.arguments();
    c10::IValue* generator = nullptr;
    for (size_t i = 0; i < arguments.size(); ++i) {
      if (values[i].isGenerator() ||
          (values[i].isNone() && arguments[i].name() == std::string_view("generator"))) {
        generator = &values[i];
      } else {
        ConvertNested(values[i], [&](c10::IValue& value) { ToCpu(value, arguments[i]); });
      }
    }
    if (device_ == -1) device_ = ResolveDevice(-1);
    TORCH_CHECK(!stray_argument_,
                "Expected all tensors to be on the same device, but found at least two devices, npu:",
                +device_, " and ", stray_device_, "! (argument '", stray_argument_->name(), "' of ",
                schema_.operator_name(), ")");
    if (generator) *generator = DrawCpuGenerator(generator->toOptional<at::Generator>(), device_);
  }

  void ConvertResults(c10::IValue* values) {
    aliases_.WriteBack();
    for (size_t i = 0; i < schema_.returns().size(); ++i) {
      ConvertNested(values[i], [&](c10::IValue& value) {
        if (value.isTensor() && value.toTensor().defined())
          value = aliases_.Result(value.toTensor(), device_);
      });
    }
  }

 private:
  void ToCpu(c10::IValue& value, const c10::Argument& argument) {
    if (value.isTensor()) {
      const at::Tensor& tensor = value.toTensor();
      if (!tensor.defined() || (tensor.is_cpu() && MayStayOnCpu(schema_, argument, tensor))) return;
      if (Admit(tensor.device(), argument)) value = aliases_.Of(tensor);
    } else if (value.isStorage()) {
      if (Admit(value.toStorage().device(), argument)) value = aliases_.Of(value.toStorage());
    } else if (value.isDevice() && value.toDevice().type() == kNpu) {
      Admit(c10::Device(kNpu, ResolveDevice(value.toDevice().index())), argument);
      value = c10::Device(c10::kCPU);
    }
  }

  // The first npu seen is the call's device; anything elsewhere is reported once both are known.
  bool Admit(c10::Device device, const c10::Argument& argument) {
    if (device.type() == kNpu && (device_ == -1 || device_ == device.index())) {
      device_ = device.index();
      return true;
    }
    if (!stray_argument_) {
      stray_argument_ = &argument;
      stray_device_ = device;
    }
    return false;
  }

  const c10::FunctionSchema& schema_;
  CpuAliases aliases_;
  c10::DeviceIndex device_ = -1;
  const c10::Argument* stray_argument_ = nullptr;
  c10::Device stray_device_ = c10::kCPU;
};

// These choose a kernel by device, and know none for an npu.
bool IsConvolution(const std::string& name) {
  return name == "aten::convolution" || name == "aten::_convolution" || name == "aten::convolution_backward";
}

}  // namespace

void RunOnCpu(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  UseDevice();
  const c10::FunctionSchema& schema = op.schema();
  TORCH_CHECK_NOT_IMPLEMENTED(op.hasComputedKernelForDispatchKey(c10::DispatchKey::CPU),
                              schema.operator_name(),
                              " cannot run on npu: neither Foothill nor PyTorch has a CPU kernel for it");
  NoteCpuKernel(op);
  const size_t first = stack->size() - schema.arguments().size();
  CpuCall call(schema);
  call.ConvertArguments(stack->data() + first);
  {
    const BelowAutograd below_autograd;
    op.redispatchBoxed(c10::DispatchKeySet(c10::DispatchKey::CPU), stack);
  }
  call.ConvertResults(stack->data() + first);
}

void InstallFallback() {
  const auto kernel = [] { return torch::CppFunction::makeFromBoxedFunction<&RunOnCpu>(); };
  Registrations("_", c10::DispatchKey::PrivateUse1).fallback(kernel());

  // A backend's fallback ranks below composite kernels, so claim by name whatever has a CPU kernel.
  torch::Library& aten = Registrations("aten", c10::DispatchKey::PrivateUse1);
  for (const c10::OperatorHandle& op : OperatorsIn("aten")) {
    const c10::OperatorName& name = op.operator_name();
    const bool runs_on_cpu = op.hasKernelForDispatchKey(c10::DispatchKey::CPU) ||
                             (IsConvolution(name.name) && name.overload_name.empty());
    if (runs_on_cpu && !op.hasKernelForDispatchKey(c10::DispatchKey::PrivateUse1)) {
      aten.impl(c10::toString(name).c_str(), kernel());
    }
  }
}

}  // namespace foothill::bridge
