// Element types at run time: their sizes, their names and the C++ types behind them.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <type_traits>

#include "ascendc/detail/handles.h"
#include "core/float16.h"

namespace foothill::ascendc {

inline constexpr std::array<uint8_t, 12> kTypeBits = {8, 8, 16, 16, 32, 32, 64, 64, 4, 16, 16, 32};
constexpr int64_t BitsOf(Type type) { return kTypeBits[static_cast<size_t>(type)]; }
constexpr int64_t BytesOf(Type type) { return BitsOf(type) / 8; }
constexpr int64_t BytesForBits(int64_t bits) { return (bits + 7) >> 3; }
constexpr bool IsFloat(Type type) { return type >= Type::kHalf; }

constexpr const char* NameOf(Type type) {
  constexpr std::array kNames = {"int8_t",  "uint8_t",  "int16_t", "uint16_t", "int32_t",    "uint32_t",
                                 "int64_t", "uint64_t", "int4b_t", "half",     "bfloat16_t", "float"};
  return kNames[static_cast<size_t>(type)];
}

// Each calls visitor.operator()<T>(). Callers have dealt with int4b_t before.
template <class Visitor>
auto VisitFloat(Type type, const Visitor& visitor) {
  if (type == Type::kFloat) return visitor.template operator()<float>();
  if (type == Type::kHalf) return visitor.template operator()<Half>();
  return visitor.template operator()<BFloat16>();
}

template <class Visitor>
auto VisitWidth(Type type, const Visitor& visitor) {
  if (BitsOf(type) == 32) return visitor.template operator()<uint32_t>();
  if (BitsOf(type) == 16) return visitor.template operator()<uint16_t>();
  if (BitsOf(type) == 64) return visitor.template operator()<uint64_t>();
  return visitor.template operator()<uint8_t>();
}

template <class Visitor>
auto VisitInteger(Type type, const Visitor& visitor) {
  return VisitWidth(type, [&]<class Unsigned>() {
    if (static_cast<int>(type) % 2 != 0) return visitor.template operator()<Unsigned>();
    return visitor.template operator()<std::make_signed_t<Unsigned>>();
  });
}

template <class Visitor>
auto VisitNumber(Type type, const Visitor& visitor) {
  return IsFloat(type) ? VisitFloat(type, visitor) : VisitInteger(type, visitor);
}

template <class T>
T ValueOf(Scalar scalar) {
  T value;
  std::memcpy(&value, &scalar.bits, sizeof(T));
  return value;
}

// An element as a type that C++ can compute with.
template <class T>
auto Widened(T value) {
  if constexpr (std::is_integral_v<T>) {
    return value;
  } else {
    return static_cast<float>(value);
  }
}

template <class T>
T Narrowed(double value) {
  if constexpr (std::is_same_v<T, float>) {
    return static_cast<float>(value);
  } else {
    return T::From(RoundToOddFloat(value));
  }
}

inline int LoadNibble(const uint8_t* bytes, int64_t index) {
  return ((bytes[index / 2] >> index % 2 * 4 & 15) ^ 8) - 8;
}
inline void StoreNibble(uint8_t* bytes, int64_t index, int value) {
  const int64_t shift = index % 2 * 4;
  bytes[index / 2] = (bytes[index / 2] & ~(15 << shift)) | (value & 15) << shift;
}

}  // namespace foothill::ascendc
