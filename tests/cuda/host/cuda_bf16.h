// Stands in for the CUDA header of this name.
#pragma once

#include "core/float16.h"

struct __nv_bfloat162_raw {
  uint16_t x, y;
};

inline __nv_bfloat162_raw __floats2bfloat162_rn(float low, float high) {
  return {foothill::BFloat16::From(low).bits, foothill::BFloat16::From(high).bits};
}
