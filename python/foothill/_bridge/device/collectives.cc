// Gloo takes only CPU tensors, so collectives reach it through the fallback.
#include <torch/csrc/distributed/c10d/Work.hpp>

#include "device/aliases.h"
#include "device/fallback.h"
#include "device/install.h"
#include "device/process.h"

namespace foothill::bridge {
namespace {

std::vector<at::Tensor> AllOnNpu(std::vector<at::Tensor> tensors, c10::DeviceIndex device) {
  for (at::Tensor& tensor : tensors) tensor = AliasOnNpu(tensor, device);
  return tensors;
}

// Gloo's work, with results that are npu tensors again.
class NpuWork final : public c10d::Work {
 public:
  NpuWork(c10::intrusive_ptr<c10d::Work> work, c10::DeviceIndex device)
      : Work(-1, work->retrieveOpType()), work_(std::move(work)), device_(device) {}

  bool isCompleted() override { return work_->isCompleted(); }
  bool isSuccess() const override { return work_->isSuccess(); }
  std::exception_ptr exception() const override { return work_->exception(); }
  int sourceRank() const override { return work_->sourceRank(); }
  uint64_t getSequencenumber() const override { return work_->getSequencenumber(); }
  void abort() override { work_->abort(); }
  void synchronize() override {
    work_->synchronize();
    Work::synchronize();
  }
  bool wait(std::chrono::milliseconds timeout) override {
    const bool finished = work_->wait(timeout);
    Work::synchronize();
    return finished;
  }

  std::vector<at::Tensor> result() override { return AllOnNpu(work_->result(), device_); }
  c10::intrusive_ptr<c10::ivalue::Future> getFuture() override {
    const auto future = work_->getFuture();
    const auto relabel = [device = device_](c10::ivalue::Future& done) {
      const c10::IValue value = done.value();
      return value.isTensorList() ? c10::IValue(AllOnNpu(value.toTensorVector(), device)) : value;
    };
    return future->then(relabel, future->elementType());
  }

 private:
  c10::intrusive_ptr<c10d::Work> work_;
  c10::DeviceIndex device_;
};

bool IsOneOf(const std::string& name, std::initializer_list<std::string_view> names) {
  return std::find(names.begin(), names.end(), name) != names.end();
}

// Gloo treats these operators' tensors as runs of bytes, without checking that they are.
bool NeedsDenseTensors(const std::string& name) {
  return IsOneOf(name, {"c10d::allreduce_", "c10d::broadcast_", "c10d::reduce_"});
}

// For these the card compares element counts, and Gloo shapes.
bool IgnoresShapes(const std::string& name) {
  return IsOneOf(name, {"c10d::_allgather_base_", "c10d::_reduce_scatter_base_",
                        "c10d::allgather_into_tensor_coalesced_", "c10d::reduce_scatter_tensor_coalesced_"});
}

// Fits the arguments to Gloo's rules, and returns their device.
c10::DeviceIndex PrepareForGloo(const c10::FunctionSchema& schema, c10::IValue* arguments) {
  const std::string& name = schema.name();
  c10::DeviceIndex device = -1;
  for (size_t i = 0; i < schema.arguments().size(); ++i) {
    ConvertNested(arguments[i], [&](c10::IValue& value) {
      if (!value.isTensor() || !value.toTensor().is_privateuseone()) return;
      const at::Tensor& tensor = value.toTensor();
      device = tensor.device().index();
      TORCH_CHECK(!NeedsDenseTensors(name) || tensor.is_non_overlapping_and_dense(), name,
                  ": tensors must be non-overlapping and dense");
      if (!IgnoresShapes(name)) return;
      TORCH_CHECK(tensor.is_contiguous(), name, ": tensors must be contiguous");
      value = tensor.view(-1);
    });
  }
  return ResolveDevice(device);
}

void RunCollective(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const c10::FunctionSchema& schema = op.schema();
  const size_t first = stack->size() - schema.arguments().size();
  const c10::IValue output = (*stack)[first];
  const BelowAutograd below_autograd;
  const c10::DeviceIndex device = PrepareForGloo(schema, stack->data() + first);
  RunOnCpu(op, stack);
  if (schema.returns().empty()) return;
  if ((*stack)[first].isTensor()) (*stack)[first] = output;  // in the caller's own shape
  if (auto work = stack->back().toCustomClass<c10d::Work>()) {
    stack->back() = c10::intrusive_ptr<c10d::Work>(c10::make_intrusive<NpuWork>(std::move(work), device));
  }
}

struct IgnoreWarnings final : c10::WarningHandler {
  void process(const c10::Warning& /*warning*/) override {}
};

}  // namespace

void InstallCollectives() {
  // PyTorch has its own PrivateUse1 kernels for these, and would warn that they are replaced.
  IgnoreWarnings ignore;
  const c10::WarningUtils::WarningHandlerGuard quiet(&ignore);
  torch::Library& c10d = Registrations("c10d", c10::DispatchKey::PrivateUse1);
  for (const c10::OperatorHandle& op : OperatorsIn("c10d")) {
    c10d.impl(c10::toString(op.operator_name()).c_str(),
              torch::CppFunction::makeFromBoxedFunction<&RunCollective>());
  }
}

}  // namespace foothill::bridge
