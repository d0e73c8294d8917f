// An operator call, as strict mode's rules see it.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>

#include <algorithm>
#include <string_view>

namespace foothill::bridge {

// Whether `holds` is true of a tensor in `value`, at any depth of lists.
template <class Predicate>
bool AnyTensor(const c10::IValue& value, const Predicate& holds) {
  if (value.isTensor()) return value.toTensor().defined() && holds(value.toTensor());
  if (!value.isList() || value.isIntList()) return false;
  return std::ranges::any_of(value.toListRef(),
                             [&](const c10::IValue& part) { return AnyTensor(part, holds); });
}

struct Call {
  c10::OperatorHandle op;
  c10::ArrayRef<const c10::IValue> arguments;
  bool is_outermost;

  const std::string& Name() const { return op.operator_name().name; }
  bool IsCollective() const { return Name().starts_with("c10d::"); }

  // The names are PyTorch's own, without their namespace.
  bool IsOneOf(std::initializer_list<std::string_view> names) const {
    if (!Name().starts_with("aten::") && !IsCollective()) return false;
    return std::ranges::find(names, std::string_view(Name()).substr(Name().find("::") + 2)) != names.end();
  }

  // None if the operator has no such argument.
  c10::IValue Argument(std::string_view name) const {
    const std::optional<int> index = op.schema().argumentIndexWithName(name);
    return index ? arguments[*index] : c10::IValue();
  }

  template <class Predicate>
  bool HasTensor(const Predicate& holds) const {
    return std::ranges::any_of(arguments, [&](const c10::IValue& value) { return AnyTensor(value, holds); });
  }

  // Fake tensors hold nothing, and a subclass makes calls of its own on the tensors that it wraps.
  bool IsTraced() const {
    return HasTensor([](const at::Tensor& tensor) {
      return tensor.key_set().has(c10::DispatchKey::Python) ||
             tensor.unsafeGetTensorImpl()->has_symbolic_sizes_strides();
    });
  }

  // The npu that the call reads or writes, if any.
  std::optional<c10::Device> Npu() const {
    std::optional<c10::Device> npu;
    const auto note = [&](c10::Device device) { return device.is_privateuseone() && (npu = device); };
    if (HasTensor([&](const at::Tensor& tensor) { return note(tensor.device()); })) return npu;
    for (const c10::IValue& value : arguments) {
      if (value.isDevice()) note(value.toDevice());
    }
    return npu;
  }
};

}  // namespace foothill::bridge
