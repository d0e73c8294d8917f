#include "kernel_operator.h"

extern "C" __global__ __aicore__ void store(GM_ADDR out, int32_t whole, float fraction) {
  AscendC::GlobalTensor<float> values;
  values.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(out));
  values.SetValue(AscendC::GetBlockIdx(), whole + fraction);
}
