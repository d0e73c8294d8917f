// The kernels that the fallback cannot stand in for: allocation, views, copies and choices made by device.
#include <ATen/Context.h>
#include <ATen/EmptyTensor.h>
#include <ATen/native/TensorFactories.h>
#include <ATen/native/transformers/attention.h>
#include <ATen/ops/_fused_sdp_choice_native.h>
#include <ATen/ops/_local_scalar_dense.h>
#include <ATen/ops/_reshape_alias_native.h>
#include <ATen/ops/as_strided_native.h>
#include <ATen/ops/to_native.h>
#include <ATen/ops/unfold_native.h>
#include <ATen/ops/view_as_complex_native.h>
#include <ATen/ops/view_as_real_native.h>
#include <ATen/ops/view_native.h>
#include <c10/core/DeviceGuard.h>
#include <torch/csrc/autograd/graph_task.h>

#include "device/aliases.h"
#include "device/install.h"
#include "device/memory.h"
#include "device/process.h"
#include "device/streams.h"
#include "operators/elementwise.h"
#include "strict/transfers.h"

namespace foothill::bridge {
namespace {

constexpr c10::DispatchKeySet kNpuKeys(c10::DispatchKey::PrivateUse1);

// Deterministic mode is how people find memory that they never set.
at::Tensor FilledIfDeterministic(at::Tensor tensor) {
  const at::Context& context = at::globalContext();
  if (!context.deterministicAlgorithms() || !context.deterministicFillUninitializedMemory()) return tensor;
  const BelowAutograd below_autograd;
  at::Tensor alias = CpuAliases().Of(tensor);
  at::native::fill_empty_deterministic_(alias);
  return tensor;
}

at::Tensor Empty(c10::IntArrayRef sizes, std::optional<at::ScalarType> dtype,
                 std::optional<at::Layout> /*layout*/, std::optional<at::Device> device,
                 std::optional<bool> pinned, std::optional<at::MemoryFormat> memory_format) {
  TORCH_CHECK(!pinned.value_or(false), "Only dense CPU tensors can be pinned");
  const c10::DeviceGuard guard(device.value_or(kNpu));
  return FilledIfDeterministic(at::detail::empty_generic(sizes, &NpuAllocator(), kNpuKeys,
                                                         c10::dtype_or_default(dtype), memory_format));
}

at::Tensor EmptyStrided(c10::IntArrayRef sizes, c10::IntArrayRef strides, std::optional<at::ScalarType> dtype,
                        std::optional<at::Layout> /*layout*/, std::optional<at::Device> device,
                        std::optional<bool> pinned) {
  TORCH_CHECK(!pinned.value_or(false), "Only dense CPU tensors can be pinned");
  const c10::DeviceGuard guard(device.value_or(kNpu));
  return FilledIfDeterministic(at::detail::empty_strided_generic(sizes, strides, &NpuAllocator(), kNpuKeys,
                                                                 c10::dtype_or_default(dtype)));
}

void CopyOnHost(const at::Tensor& source, const at::Tensor& target) {
  CpuAliases aliases;
  const auto on_host = [&](const at::Tensor& tensor) {
    return tensor.is_privateuseone() ? aliases.Of(tensor) : tensor;
  };
  const BelowAutograd below_autograd;
  on_host(target).copy_(on_host(source));
}

at::Tensor CopyFrom(const at::Tensor& source, const at::Tensor& target, bool non_blocking) {
  UseDevice();
  if (!non_blocking && target.is_cpu()) NoteHostWait();
  BeforeCopy(source, target, non_blocking);
  if (!TryConvert(source, target)) CopyOnHost(source, target);
  AfterCopy(source, target, non_blocking);
  return target;
}

at::Scalar ValueOf(const at::Tensor& self) {
  UseDevice();
  NoteHostWait();
  WaitForCurrentStream(self.device().index());
  const BelowAutograd below_autograd;
  return at::_local_scalar_dense(CpuAliases().Of(self));
}

// Lets Module.npu() swap a parameter's data in place, which keeps shared weights shared.
bool CanSwapData(const at::Tensor& self, const at::Tensor& from) {
  const auto is_plain = [](const at::Tensor& tensor) {
    return (tensor.is_cpu() || tensor.is_privateuseone()) && tensor.key_set().has(c10::DispatchKey::Dense);
  };
  return (is_plain(self) && is_plain(from)) ||
         self.unsafeGetTensorImpl()->has_compatible_shallow_copy_type(from.key_set());
}

// The card answers Tensor.double() with float32. A float64 leaf still needs its gradient in float64.
at::Tensor ToDtype(const at::Tensor& self, at::ScalarType dtype, bool non_blocking, bool copy,
                   std::optional<at::MemoryFormat> memory_format) {
  if (dtype == at::kDouble && self.scalar_type() != at::kDouble &&
      torch::autograd::get_current_graph_task_id() == -1) {
    TORCH_WARN_ONCE("The npu does not support casting to float64; the result is float32 instead.");
    dtype = at::kFloat;
  }
  return at::native::to(self, dtype, non_blocking, copy, memory_format);
}

}  // namespace

void InstallTensorKernels() {
  torch::Library& aten = Registrations("aten", c10::DispatchKey::PrivateUse1);
  aten.impl("empty.memory_format", &Empty);
  aten.impl("empty_strided", &EmptyStrided);
  aten.impl("_copy_from", &CopyFrom);
  aten.impl("_local_scalar_dense", &ValueOf);
  aten.impl("view", &at::native::view);
  aten.impl("as_strided", &at::native::as_strided_tensorimpl);
  aten.impl("_reshape_alias", &at::native::_reshape_alias);
  aten.impl("unfold", &at::native::unfold);
  aten.impl("view_as_real", &at::native::view_as_real);
  aten.impl("view_as_complex", &at::native::view_as_complex);

  // These replace composite kernels, which run above autograd as well.
  for (torch::Library* level : {&aten, &Registrations("aten", c10::DispatchKey::AutogradPrivateUse1)}) {
    level->impl("_has_compatible_shallow_copy_type", &CanSwapData);
    level->impl("to.dtype", &ToDtype);
  }

  // Resolving these bits is itself a copy, so the copy must see them unresolved.
  for (const auto key : {c10::DispatchKey::Conjugate, c10::DispatchKey::Negative}) {
    Registrations("aten", key).impl("_copy_from", torch::CppFunction::makeFallthrough());
  }

  at::native::_fused_sdp_choice_stub.set_privateuse1_dispatch_ptr(&at::native::_fused_sdp_choice_cpp);
}

}  // namespace foothill::bridge
