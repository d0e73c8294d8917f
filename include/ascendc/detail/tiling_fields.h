// Finds out a tiling struct's fields, so that foothill-opbuild can declare the same struct for the kernel.
#pragma once

#include <cstdio>
#include <type_traits>
#include <vector>

#include "operator_abi.h"

namespace gert {
class TilingData;
}  // namespace gert

namespace foothill {
namespace ascendc {

// On the card this mistake overwrites the record that describes the buffer, which a small struct survives.
inline bool WarnOfMissingGetData(const char* name) {
  std::fprintf(stderr,
               "foothill: warning: %s::SaveToBuffer was given GetRawTilingData() without ->GetData(), so the "
               "kernel gets none of it\n",
               name);
  return false;
}

// While it is set, each field that is initialised adds itself.
inline std::vector<TilingField>*& NotedFields() {
  static thread_local std::vector<TilingField>* fields = nullptr;
  return fields;
}

// The kernel does not see the host's typedefs and enumerations, so numbers go by size.
template <class T>
const char* KernelTypeName(const char* spelling) {
  using Number = typename std::conditional<std::is_enum<T>::value, std::underlying_type<T>,
                                           std::remove_cv<T>>::type::type;
  static const char* const kIntegers[][2] = {
      {"uint8_t", "int8_t"}, {"uint16_t", "int16_t"}, {"uint32_t", "int32_t"}, {"uint64_t", "int64_t"}};
  if (std::is_same<Number, bool>::value) return "bool";
  if (std::is_floating_point<Number>::value) return sizeof(T) == sizeof(float) ? "float" : "double";
  if (!std::is_integral<Number>::value) return spelling;
  return kIntegers[__builtin_ctz(sizeof(T)) % 4][std::is_signed<Number>::value];
}

template <class T>
T InitialField(TilingField field) {
  const T value = T();
  if (NotedFields() != nullptr) {
    field.type = KernelTypeName<T>(field.type);
    NotedFields()->push_back(field);
  }
  return value;
}

struct TilingRegistration {
  static std::vector<TilingRegistration>& All() {
    static std::vector<TilingRegistration> all;
    return all;
  }
  static bool Add(const char* op, const char* name, void (*construct)()) {
    All().push_back({op, name, construct});
    return true;
  }

  const char* op;
  const char* name;
  void (*construct)();
};

}  // namespace ascendc
}  // namespace foothill
