#include "kernel_operator.h"

__aicore__ inline float Total(const SumTiling* tiling) {
  return tiling->narrow + tiling->inner.wide + tiling->terms[1];
}

extern "C" __global__ __aicore__ void sum_fields(GM_ADDR out, GM_ADDR tiling) {
  GET_TILING_DATA(tilingData, tiling);
  *reinterpret_cast<__gm__ float*>(out) = Total(&tilingData);
}
