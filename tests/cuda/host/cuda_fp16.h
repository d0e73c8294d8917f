// Stands in for the CUDA header of this name.
#pragma once

#include "core/float16.h"

struct __half2_raw {
  uint16_t x, y;
};

inline foothill::Half __ushort_as_half(uint16_t bits) { return {bits}; }
inline float __half2float(foothill::Half value) { return static_cast<float>(value); }

inline __half2_raw __floats2half2_rn(float low, float high) {
  return {foothill::Half::From(low).bits, foothill::Half::From(high).bits};
}
