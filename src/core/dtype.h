// Data types and formats, and the step from a run-time aclDataType to a C++ type.
#pragma once

#include <array>
#include <cstdint>
#include <type_traits>

#include "acl/acl_base.h"
#include "core/error.h"
#include "core/float16.h"

namespace foothill {

// Both are null for a value that is not in the enum.
const char* DTypeName(aclDataType dtype);
const char* FormatName(aclFormat format);

namespace internal {
extern const std::array<uint8_t, 64> kBitsOfDType;
}

// 0 for a type that has no fixed size.
inline int64_t ElementBits(aclDataType dtype) {
  const auto index = static_cast<size_t>(dtype);
  return index < internal::kBitsOfDType.size() ? internal::kBitsOfDType[index] : 0;
}
// In bytes; 0 also for a packed type, whose elements share bytes.
inline int64_t ElementSize(aclDataType dtype) { return ElementBits(dtype) / 8; }

struct BitPosition {
  int64_t byte;
  int bit;  // from the lowest
};

// Where element `index`, which may be negative, starts when element 0 starts at `first_bit` of byte 0.
BitPosition PositionOf(aclDataType dtype, int64_t index, int first_bit = 0);

// Whether sizes and strides alone locate the elements. Tiled formats such as FRACTAL_NZ are not plain.
bool IsPlainFormat(aclFormat format);
// The tag that clients put on an ordinary tensor of that rank: NC, NCL, NCHW, NCDHW, or else ND.
aclFormat FormatForRank(int rank);

// A stored bool, in which any non-zero byte is true.
struct Bool {
  uint8_t byte;
};

template <class T>
constexpr aclDataType DTypeOf() {
  using std::is_same_v;
  if (is_same_v<T, float>) return ACL_FLOAT;
  if (is_same_v<T, Half>) return ACL_FLOAT16;
  if (is_same_v<T, BFloat16>) return ACL_BF16;
  if (is_same_v<T, double>) return ACL_DOUBLE;
  if (is_same_v<T, int8_t>) return ACL_INT8;
  if (is_same_v<T, int16_t>) return ACL_INT16;
  if (is_same_v<T, int32_t>) return ACL_INT32;
  if (is_same_v<T, int64_t>) return ACL_INT64;
  if (is_same_v<T, uint8_t>) return ACL_UINT8;
  if (is_same_v<T, uint16_t>) return ACL_UINT16;
  if (is_same_v<T, uint32_t>) return ACL_UINT32;
  if (is_same_v<T, uint64_t>) return ACL_UINT64;
  if (is_same_v<T, Bool>) return ACL_BOOL;
  return ACL_DT_UNDEFINED;
}

// One list drives both an operator's check and its instantiations, so the two cannot disagree.
template <class... Ts>
struct Types {
  static constexpr std::array<aclDataType, sizeof...(Ts)> kDTypes = {DTypeOf<Ts>()...};
  static constexpr bool Has(aclDataType dtype) { return ((dtype == DTypeOf<Ts>()) || ...); }
};

using FloatTypes = Types<float, Half, BFloat16>;
using RealTypes = Types<float, Half, BFloat16, double, int8_t, int16_t, int32_t, int64_t, uint8_t, uint16_t,
                        uint32_t, uint64_t, Bool>;
// Those that double or int64_t can compare.
using OrderedTypes = Types<float, Half, BFloat16, double, int8_t, int16_t, int32_t, int64_t, uint8_t,
                           uint16_t, uint32_t, Bool>;
using SignedTypes = Types<float, Half, BFloat16, double, int8_t, int16_t, int32_t, int64_t>;
using IndexTypes = Types<int32_t, int64_t>;

constexpr bool IsFloating(aclDataType dtype) { return FloatTypes::Has(dtype) || dtype == ACL_DOUBLE; }

// Calls visitor.operator()<T>() with the T in the list that `dtype` names.
template <class... Ts, class Visitor>
void Visit(Types<Ts...> /*list*/, aclDataType dtype, const Visitor& visitor) {
  const bool found = ((dtype == DTypeOf<Ts>() && (visitor.template operator()<Ts>(), true)) || ...);
  Check(found, ACL_ERROR_INTERNAL_ERROR, "there is no kernel for ", dtype);
}

// Stands for any type of its size, in code that only moves elements.
template <size_t kBytes>
struct Opaque {
  std::array<char, kBytes> bytes;
};

// Calls visitor.operator()<Opaque<N>>() for a type of N whole bytes.
template <class Visitor>
void VisitSize(aclDataType dtype, const Visitor& visitor) {
  const int64_t size = ElementSize(dtype);
  if (size == 1) return visitor.template operator()<Opaque<1>>();
  if (size == 2) return visitor.template operator()<Opaque<2>>();
  if (size == 4) return visitor.template operator()<Opaque<4>>();
  if (size == 8) return visitor.template operator()<Opaque<8>>();
  visitor.template operator()<Opaque<16>>();
}

}  // namespace foothill
