#include "kernel_operator.h"

struct Pair {
  float first, second;
};

#define GET_TILING_DATA(name, source) const Pair name = *reinterpret_cast<__gm__ Pair*>(source)

extern "C" __global__ __aicore__ void divide(GM_ADDR out, Pair byValue, GM_ADDR workspace, GM_ADDR tiling) {
  GET_TILING_DATA(fromGm, tiling);
  ASSERT(GetSysWorkSpacePtr() == workspace);
  *reinterpret_cast<__gm__ float*>(out) = byValue.second / fromGm.second;
}

// <cstdlib> declares this name too.
extern "C" __global__ __aicore__ void div() {}
