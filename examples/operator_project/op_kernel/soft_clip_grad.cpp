#include "damped_product.h"

extern "C" __global__ __aicore__ void soft_clip_grad(GM_ADDR dy, GM_ADDR x, GM_ADDR dx, GM_ADDR /*workspace*/,
                                                     GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  DampedProduct<DTYPE_X>(dy, x, dx, data).Run(2);
}
