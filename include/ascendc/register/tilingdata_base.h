// Tiling structs. One plain struct serves host and kernel, so their layouts cannot disagree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <type_traits>

namespace foothill {
namespace ascendc {

inline bool SaveTiling(const char* name, const void* tiling, size_t bytes, void* buffer, size_t capacity) {
  if (buffer == nullptr || capacity < bytes) {
    std::fprintf(stderr,
                 "foothill: error: %s::SaveToBuffer: the tiling has %zu bytes, but the buffer holds %zu\n",
                 name, bytes, buffer == nullptr ? 0 : capacity);
    return false;
  }
  __builtin_memcpy(buffer, tiling, bytes);
  return true;
}

// By convention a nested struct S is registered as SOp, and the struct for one tiling key as Operator_<key>.
constexpr bool NamesNestedStruct(const char* op, const char* type) {
  return *type == 0 ? op[0] == 'O' && op[1] == 'p' && op[2] == 0
                    : *op == *type && NamesNestedStruct(op + 1, type + 1);
}
constexpr bool EndsInKey(const char* op, bool in_key = false) {
  return *op == 0 ? in_key : EndsInKey(op + 1, *op == '_' || (in_key && *op >= '0' && *op <= '9'));
}

}  // namespace ascendc
}  // namespace foothill

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declared names.
#define BEGIN_TILING_DATA_DEF(Struct)                                                          \
  struct Struct {                                                                              \
    size_t GetDataSize() const { return sizeof(Struct); }                                      \
    bool SaveToBuffer(void* buffer, size_t capacity) const {                                   \
      return ::foothill::ascendc::SaveTiling(#Struct, this, sizeof(Struct), buffer, capacity); \
    }

#define TILING_DATA_FIELD_DEF(Type, field)                          \
  void set_##field(Type foothill_value) { field = foothill_value; } \
  Type get_##field() const { return field; }                        \
  Type field = {};

#define TILING_DATA_FIELD_DEF_ARR(Type, count, field)         \
  void set_##field(const Type* foothill_values) {             \
    __builtin_memmove(field, foothill_values, sizeof(field)); \
  }                                                           \
  Type* get_##field() { return field; }                       \
  const Type* get_##field() const { return field; }           \
  Type field[count] = {};

#define TILING_DATA_FIELD_DEF_STRUCT(Type, field) Type field = {};

#define END_TILING_DATA_DEF }

// Never defined: GET_TILING_DATA looks up the return type of the operator's main registration.
#define REGISTER_TILING_DATA_CLASS(Op, Struct)                                              \
  Struct FoothillRegisteredTiling(                                                          \
      std::integral_constant<bool, !::foothill::ascendc::NamesNestedStruct(#Op, #Struct) && \
                                       !::foothill::ascendc::EndsInKey(#Op)>,               \
      Struct* = nullptr, struct FoothillOperator##Op* = nullptr);
// NOLINTEND(bugprone-macro-parentheses)
