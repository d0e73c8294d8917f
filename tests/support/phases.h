// An operator's two C functions, callable without knowing their prototypes.
#pragma once

#include <string>
#include <tuple>
#include <type_traits>
#include <vector>

#include "aclnn/acl_meta.h"

namespace foothill::test {

enum class Kind {
  kTensor,
  kList,
  kScalar,
  kIntArray,
  kFloatArray,
  kBoolArray,
  kText,
  kDType,
  kBool,
  kInteger,
  kReal
};

// An argument of any kind.
struct Value {
  const void* pointer = nullptr;
  int64_t integer = 0;
  double real = 0;
};

struct Phases {
  using Launch = aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream);

  bool is_inplace_form() const { return name.starts_with("Inplace"); }

  std::string name;              // without "aclnn"
  std::vector<Kind> parameters;  // of phase one, but for its two results
  aclnnStatus (*plan)(const Value*, uint64_t*, aclOpExecutor**) = nullptr;
  Launch launch = nullptr;
};

template <class T>
constexpr Kind KindOf() {
  using Target = std::remove_const_t<std::remove_pointer_t<T>>;
  if (std::is_same_v<Target, aclTensor>) return Kind::kTensor;
  if (std::is_same_v<Target, aclTensorList>) return Kind::kList;
  if (std::is_same_v<Target, aclScalar>) return Kind::kScalar;
  if (std::is_same_v<Target, aclIntArray>) return Kind::kIntArray;
  if (std::is_same_v<Target, aclFloatArray>) return Kind::kFloatArray;
  if (std::is_same_v<Target, aclBoolArray>) return Kind::kBoolArray;
  if (std::is_pointer_v<T>) return Kind::kText;
  if (std::is_same_v<T, aclDataType>) return Kind::kDType;
  if (std::is_same_v<T, bool>) return Kind::kBool;
  return std::is_integral_v<T> ? Kind::kInteger : Kind::kReal;
}

template <class T>
T As(const Value& value) {
  if constexpr (std::is_pointer_v<T>) {
    return static_cast<T>(const_cast<void*>(value.pointer));
  } else if constexpr (std::is_floating_point_v<T>) {
    return static_cast<T>(value.real);
  } else {
    return static_cast<T>(value.integer);
  }
}

template <auto kPlan, class... Parameters>
Phases PhasesOf(const char* name, aclnnStatus (* /*plan*/)(Parameters...), Phases::Launch launch) {
  using List = std::tuple<Parameters...>;
  return [&]<size_t... kIndex>(std::index_sequence<kIndex...>) {
    const auto plan = [](const Value* values, uint64_t* size, aclOpExecutor** executor) {
      return kPlan(As<std::tuple_element_t<kIndex, List>>(values[kIndex])..., size, executor);
    };
    return Phases{
        name + sizeof("aclnn") - 1, {KindOf<std::tuple_element_t<kIndex, List>>()...}, plan, launch};
  }
  (std::make_index_sequence<sizeof...(Parameters) - 2>());
}

}  // namespace foothill::test

#define PHASES(name) ::foothill::test::PhasesOf<name##GetWorkspaceSize>(#name, name##GetWorkspaceSize, name)
