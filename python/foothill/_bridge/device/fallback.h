// Runs any operator on PyTorch's CPU kernel, over the npu tensors' own bytes.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <ATen/native/CPUFallback.h>

namespace foothill::bridge {

// Applies `convert` to everything in `value` that is not a list.
template <class Convert>
void ConvertNested(c10::IValue& value, const Convert& convert) {
  if (value.isList() && !value.isIntList()) {
    c10::impl::GenericList list = value.toList().copy();  // the caller still owns the original
    for (size_t i = 0; i < list.size(); ++i) {
      c10::IValue element = list.extract(i);
      ConvertNested(element, convert);
      list.set(i, std::move(element));
    }
    value = list;
  } else {
    convert(value);
  }
}

void RunOnCpu(const c10::OperatorHandle& op, torch::jit::Stack* stack);

// For a kernel that declines a call: OnCpu<at::_ops::add_Tensor>::call(self, other, alpha).
template <class Operator>
using OnCpu = at::native::call_fallback_fn<&RunOnCpu, Operator>;

}  // namespace foothill::bridge
