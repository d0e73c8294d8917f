// Elements to and from double, written from the formats' definitions and not with the library's bit tricks.
#pragma once

#include <cstdint>

#include "acl/acl_base.h"

namespace foothill::test {

// An element as it is stored, in the low bits.
using Bits = __uint128_t;

int64_t BitsOf(aclDataType dtype);
inline int64_t SizeOf(aclDataType dtype) { return BitsOf(dtype) / 8; }
bool IsFloat(aclDataType dtype);
bool IsUnsigned(aclDataType dtype);

// Between an integer type and 64 bits, which wrap. A BOOL is 1 for anything but 0.
int64_t ToInteger(aclDataType dtype, Bits bits);
Bits FromInteger(aclDataType dtype, int64_t value);

double Decode(aclDataType dtype, const void* element);
// Rounds to nearest even. Integers must be in range.
void Encode(aclDataType dtype, double value, void* element);
double Rounded(aclDataType dtype, double value);

// The gap between neighbouring values of the type at `value`.
double UnitInLastPlace(aclDataType dtype, double value);

}  // namespace foothill::test
