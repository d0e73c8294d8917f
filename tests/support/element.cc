#include "support/element.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <cstring>
#include <stdexcept>

namespace foothill::test {
namespace {

struct FloatFormat {
  int fraction_bits;
  int bias;

  int ExponentOf(double value) const { return value == 0 ? 1 - bias : std::max(std::ilogb(value), 1 - bias); }
  int all_ones() const { return 2 * bias + 1; }
};

FloatFormat FormatOf(aclDataType dtype) {
  if (dtype == ACL_FLOAT16) return {10, 15};
  if (dtype == ACL_BF16) return {7, 127};
  return dtype == ACL_FLOAT ? FloatFormat{23, 127} : FloatFormat{52, 1023};
}

double DecodeShort(FloatFormat format, uint16_t bits) {
  const int one = 1 << format.fraction_bits;
  const int exponent = (bits & 0x7FFF) / one;
  const int fraction = bits % one;
  double size = std::ldexp(exponent == 0 ? fraction : one + fraction,
                           std::max(exponent, 1) - format.bias - format.fraction_bits);
  if (exponent == format.all_ones()) size = fraction == 0 ? INFINITY : NAN;
  return bits >= 0x8000 ? -size : size;
}

uint16_t EncodeShort(FloatFormat format, double value) {
  const int one = 1 << format.fraction_bits;
  const int infinity = format.all_ones() * one;
  int bits = std::isnan(value) ? infinity + one / 2 : infinity;
  if (std::isfinite(value)) {
    const int exponent = format.ExponentOf(value);
    const auto units =
        static_cast<int>(std::nearbyint(std::ldexp(std::abs(value), format.fraction_bits - exponent)));
    bits = std::min(infinity, (exponent + format.bias - 1) * one + units);
  }
  return static_cast<uint16_t>(std::signbit(value) ? bits + 0x8000 : bits);
}

template <class Function>
void WithNativeType(aclDataType dtype, const Function& function) {
  if (dtype == ACL_FLOAT) return function(float{});
  if (dtype == ACL_DOUBLE) return function(double{});
  if (dtype == ACL_INT8) return function(int8_t{});
  if (dtype == ACL_INT16) return function(int16_t{});
  if (dtype == ACL_INT32) return function(int32_t{});
  if (dtype == ACL_INT64) return function(int64_t{});
  if (dtype == ACL_UINT8 || dtype == ACL_BOOL) return function(uint8_t{});
  if (dtype == ACL_UINT16 || dtype == ACL_FLOAT16 || dtype == ACL_BF16) return function(uint16_t{});
  if (dtype == ACL_UINT32) return function(uint32_t{});
  if (dtype == ACL_UINT64 || dtype == ACL_COMPLEX64) return function(uint64_t{});
  throw std::logic_error("the tests have no codec for this dtype");
}

const std::array<float, 65536>* AllValuesOf(aclDataType dtype) {
  auto* values = new std::array<float, 65536>;
  for (int bits = 0; bits < 65536; ++bits)
    (*values)[bits] = static_cast<float>(DecodeShort(FormatOf(dtype), bits));
  return values;
}

bool IsShortFloat(aclDataType dtype) { return dtype == ACL_FLOAT16 || dtype == ACL_BF16; }

}  // namespace

int64_t BitsOf(aclDataType dtype) {
  if (dtype == ACL_UINT1) return 1;
  if (dtype == ACL_INT4) return 4;
  if (dtype == ACL_COMPLEX128) return 128;
  int64_t bits = 0;
  WithNativeType(dtype, [&](auto native) { bits = 8 * sizeof(native); });
  return bits;
}

bool IsUnsigned(aclDataType dtype) {
  return dtype == ACL_UINT8 || dtype == ACL_UINT16 || dtype == ACL_UINT32 || dtype == ACL_UINT64 ||
         dtype == ACL_BOOL;
}

int64_t ToInteger(aclDataType dtype, Bits bits) {
  const Bits sign = IsUnsigned(dtype) ? 0 : Bits{1} << (BitsOf(dtype) - 1);
  return static_cast<int64_t>((bits ^ sign) - sign);
}

Bits FromInteger(aclDataType dtype, int64_t value) {
  return dtype == ACL_BOOL ? Bits{value != 0} : static_cast<Bits>(value) % (Bits{1} << BitsOf(dtype));
}

bool IsFloat(aclDataType dtype) { return IsShortFloat(dtype) || dtype == ACL_FLOAT || dtype == ACL_DOUBLE; }

double Decode(aclDataType dtype, const void* element) {
  static const auto* const half_values = AllValuesOf(ACL_FLOAT16);
  static const auto* const bfloat_values = AllValuesOf(ACL_BF16);
  double value = 0;
  WithNativeType(dtype, [&](auto native) {
    std::memcpy(&native, element, sizeof(native));
    value = static_cast<double>(native);
  });
  return IsShortFloat(dtype)
             ? (*(dtype == ACL_BF16 ? bfloat_values : half_values))[static_cast<size_t>(value)]
             : value;
}

void Encode(aclDataType dtype, double value, void* element) {
  if (IsShortFloat(dtype)) value = EncodeShort(FormatOf(dtype), value);
  if (!IsFloat(dtype)) value = std::nearbyint(value);
  WithNativeType(dtype, [&](auto native) {
    native = static_cast<decltype(native)>(value);
    std::memcpy(element, &native, sizeof(native));
  });
}

double Rounded(aclDataType dtype, double value) {
  uint64_t element = 0;
  Encode(dtype, value, &element);
  return Decode(dtype, &element);
}

double UnitInLastPlace(aclDataType dtype, double value) {
  if (!IsFloat(dtype)) return 1;
  const FloatFormat format = FormatOf(dtype);
  return std::ldexp(1.0, format.ExponentOf(value) - format.fraction_bits);
}

}  // namespace foothill::test
