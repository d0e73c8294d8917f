#include "bev_scale2d_keys.h"
#include "kernel_operator.h"

template <int kFactor, bool kNegates>
__global__ __aicore__ void bev_scale2d(GM_ADDR x, GM_ADDR y, GM_ADDR /*workspace*/, GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(ScaleTiling);
  GET_TILING_DATA(data, tiling);
  AscendC::GlobalTensor<float> from, to;
  from.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x));
  to.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y));
  for (int64_t i = 0; i < data.length; ++i)
    to.SetValue(i, from.GetValue(i) * (kNegates ? -kFactor : kFactor) + OFFSET);
}
