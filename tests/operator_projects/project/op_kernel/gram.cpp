#define ASCENDC_CUBE_ONLY
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace matmul;

extern "C" __global__ __aicore__ void gram([[maybe_unused]] GM_ADDR x, [[maybe_unused]] GM_ADDR y, GM_ADDR,
                                           [[maybe_unused]] GM_ADDR tiling) {
#ifdef __DAV_C220_CUBE__
  GET_TILING_DATA(data, tiling);
  using Factor = MatmulType<TPosition::GM, CubeFormat::ND, DTYPE_X, true>;
  Matmul<Factor, Factor, MatmulType<TPosition::GM, CubeFormat::ND, DTYPE_Y>> product;
  TPipe pipe;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &data.cube);
  GlobalTensor<DTYPE_X> rows;
  GlobalTensor<DTYPE_Y> result;
  rows.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_X*>(x));
  result.SetGlobalBuffer(reinterpret_cast<__gm__ DTYPE_Y*>(y));
  const int64_t top = GetBlockIdx() * data.cube.singleCoreM;
  product.SetTensorA(rows[top * data.cube.Ka]);
  product.SetTensorB(rows, true);
  product.SetTail(min(data.cube.singleCoreM, data.cube.M - top));
  product.IterateAll(result[top * data.cube.N]);
#endif
}
