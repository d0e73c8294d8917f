// Tiling structs. One plain struct serves host and kernel, so their layouts cannot disagree.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <type_traits>

#ifdef FOOTHILL_OPERATOR_HOST
#include "../detail/tiling_fields.h"
#endif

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

template <class Struct>
struct TilingTag {};

}  // namespace ascendc
}  // namespace foothill

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and declared names.
#ifdef FOOTHILL_OPERATOR_HOST
// The operators of a project often give their structs one name, so the linker must find no members to merge.
#define FOOTHILL_TILING_MEMBER __attribute__((always_inline))
#define FOOTHILL_TILING_HOST_MEMBERS(Struct)                   \
  FOOTHILL_TILING_MEMBER Struct() = default;                   \
  static const char* FoothillName() { return #Struct; }        \
  bool SaveToBuffer(::gert::TilingData*, size_t) const {       \
    return ::foothill::ascendc::WarnOfMissingGetData(#Struct); \
  }
#define FOOTHILL_TILING_INITIAL(Type, field, count) \
  ::foothill::ascendc::InitialField<Type>({FoothillName(), __FILE__, #Type, #field, count})
#define FOOTHILL_TILING_REGISTER(Op, Struct)  \
  static const bool foothill_tiling_of_##Op = \
      ::foothill::ascendc::TilingRegistration::Add(#Op, #Struct, [] { Struct(); });
#else
#define FOOTHILL_TILING_MEMBER
#define FOOTHILL_TILING_HOST_MEMBERS(Struct)
#define FOOTHILL_TILING_INITIAL(Type, field, count)
#define FOOTHILL_TILING_REGISTER(Op, Struct)
#endif

#define BEGIN_TILING_DATA_DEF(Struct)                                                          \
  struct Struct {                                                                              \
    FOOTHILL_TILING_HOST_MEMBERS(Struct)                                                       \
    FOOTHILL_TILING_MEMBER size_t GetDataSize() const { return sizeof(Struct); }               \
    FOOTHILL_TILING_MEMBER bool SaveToBuffer(void* buffer, size_t capacity) const {            \
      return ::foothill::ascendc::SaveTiling(#Struct, this, sizeof(Struct), buffer, capacity); \
    }

#define TILING_DATA_FIELD_DEF(Type, field)                                                 \
  FOOTHILL_TILING_MEMBER void set_##field(Type foothill_value) { field = foothill_value; } \
  FOOTHILL_TILING_MEMBER Type get_##field() const { return field; }                        \
  Type field = {FOOTHILL_TILING_INITIAL(Type, field, 0)};

#define TILING_DATA_FIELD_DEF_ARR(Type, count, field)                      \
  FOOTHILL_TILING_MEMBER void set_##field(const Type* foothill_values) {   \
    __builtin_memmove(field, foothill_values, sizeof(field));              \
  }                                                                        \
  FOOTHILL_TILING_MEMBER Type* get_##field() { return field; }             \
  FOOTHILL_TILING_MEMBER const Type* get_##field() const { return field; } \
  Type field[count] = {FOOTHILL_TILING_INITIAL(Type, field, count)};

#define TILING_DATA_FIELD_DEF_STRUCT(Type, field) Type field = {FOOTHILL_TILING_INITIAL(Type, field, 0)};

// A semicolon may follow.
#define END_TILING_DATA_DEF \
  }                         \
  ;

// The function is never defined: GET_TILING_DATA looks up the return type of the main registration.
#define REGISTER_TILING_DATA_CLASS(Op, Struct)                                              \
  FOOTHILL_TILING_REGISTER(Op, Struct)                                                      \
  Struct FoothillRegisteredTiling(                                                          \
      std::integral_constant<bool, !::foothill::ascendc::NamesNestedStruct(#Op, #Struct) && \
                                       !::foothill::ascendc::EndsInKey(#Op)>,               \
      ::foothill::ascendc::TilingTag<Struct>);
// NOLINTEND(bugprone-macro-parentheses)
