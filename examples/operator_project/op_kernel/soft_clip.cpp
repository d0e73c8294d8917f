#include "damped_product.h"

extern "C" __global__ __aicore__ void soft_clip(GM_ADDR x, GM_ADDR y, GM_ADDR /*workspace*/, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  DampedProduct<DTYPE_X>(x, x, y, data).Run(1);
}
