// Autocast with the lists that PyTorch uses for CUDA, less what the card leaves out. One boxed kernel per
// policy compiles many times faster than PyTorch's templates, which make one per operator.
#include <ATen/autocast_mode.h>

#include "device/install.h"
#include "device/process.h"

namespace foothill::bridge {
namespace {

using at::autocast::CastPolicy;

at::ScalarType WidestDtype(c10::ArrayRef<c10::IValue> arguments) {
  at::ScalarType widest = at::autocast::get_autocast_dtype(kNpu);
  for (const c10::IValue& value : arguments) {
    if (value.isTensor()) widest = at::autocast::prioritize(widest, value.toTensor(), kNpu);
  }
  return widest;
}

void CastTensors(c10::IValue& value, at::ScalarType dtype) {
  if (value.isTensor()) {
    value = at::autocast::cached_cast(dtype, value.toTensor(), kNpu);
  } else if (value.isTensorList()) {
    value = at::autocast::cached_cast(dtype, at::TensorList(value.toTensorVector()), kNpu);
  }
}

template <CastPolicy kPolicy>
void Autocast(const c10::OperatorHandle& op, torch::jit::Stack* stack) {
  const c10::impl::ExcludeDispatchKeyGuard no_autocast(c10::DispatchKey::AutocastPrivateUse1);
  const size_t count = op.schema().arguments().size();
  c10::IValue* arguments = stack->data() + stack->size() - count;
  if constexpr (kPolicy == CastPolicy::fp32_set_opt_dtype) {
    c10::IValue& dtype = arguments[op.schema().argumentIndexWithName("dtype").value()];
    if (dtype.isNone() && at::autocast::is_eligible(arguments[0].toTensor(), kNpu)) dtype = at::kFloat;
  } else {
    at::ScalarType dtype = at::kFloat;
    if (kPolicy == CastPolicy::lower_precision_fp) dtype = at::autocast::get_autocast_dtype(kNpu);
    if (kPolicy == CastPolicy::promote) dtype = WidestDtype(torch::jit::last(*stack, count));
    for (size_t i = 0; i < count; ++i) CastTensors(arguments[i], dtype);
  }
  op.callBoxed(stack);
}

void RefuseUnderAutocast(const c10::OperatorHandle& /*op*/, torch::jit::Stack* /*stack*/) {
  TORCH_CHECK(false,
              "binary_cross_entropy and BCELoss are unsafe to autocast: their gradients overflow float16. "
              "Use binary_cross_entropy_with_logits or BCEWithLogitsLoss.");
}

bool IsLeftOutByCard(const std::string& name) {
  return name.find("upsample") != std::string::npos || name == "rms_norm" || name == "linalg_vecdot" ||
         name == "vdot";
}

template <CastPolicy kPolicy>
void AddAutocast(torch::Library& aten, std::initializer_list<std::pair<std::string, std::string>> operators) {
  for (const auto& [name, overload] : operators) {
    if (IsLeftOutByCard(name)) continue;
    aten.impl(c10::toString(c10::OperatorName(name, overload)).c_str(),
              torch::CppFunction::makeFromBoxedFunction<&Autocast<kPolicy>>());
  }
}

}  // namespace

void InstallAutocast() {
  Registrations("_", c10::DispatchKey::AutocastPrivateUse1).fallback(torch::CppFunction::makeFallthrough());
  torch::Library& aten = Registrations("aten", c10::DispatchKey::AutocastPrivateUse1);
#define FOOTHILL_NAME(name, ...) {#name, "" #__VA_ARGS__},
  AddAutocast<CastPolicy::lower_precision_fp>(aten, {AT_FORALL_LOWER_PRECISION_FP(FOOTHILL_NAME)});
  AddAutocast<CastPolicy::fp32>(aten, {AT_FORALL_FP32(FOOTHILL_NAME)});
  AddAutocast<CastPolicy::fp32_set_opt_dtype>(aten, {AT_FORALL_FP32_SET_OPT_DTYPE(FOOTHILL_NAME)});
  AddAutocast<CastPolicy::promote>(aten, {AT_FORALL_PROMOTE(FOOTHILL_NAME)});
#undef FOOTHILL_NAME
  AddAutocast<CastPolicy::fp32>(aten, {{"norm", "Scalar"}, {"norm", "ScalarOpt_dim"}});
  aten.impl("binary_cross_entropy", torch::CppFunction::makeFromBoxedFunction<&RefuseUnderAutocast>());
}

}  // namespace foothill::bridge
