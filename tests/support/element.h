// Elements to and from double, written from the formats' definitions and not with the library's bit tricks.
#pragma once

#include <cstdint>

#include "acl/acl_base.h"

namespace foothill::test {

int64_t SizeOf(aclDataType dtype);
bool IsFloat(aclDataType dtype);

double Decode(aclDataType dtype, const void* element);
// Rounds to nearest even. Integers must be in range.
void Encode(aclDataType dtype, double value, void* element);
double Rounded(aclDataType dtype, double value);

// The gap between neighbouring values of the type at `value`.
double UnitInLastPlace(aclDataType dtype, double value);

}  // namespace foothill::test
