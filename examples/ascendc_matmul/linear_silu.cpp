// y = silu(x * transpose(weight) + bias). Each tile of the product is activated in UB, and never visits GM
// before.
#include "kernel_operator.h"
#include "lib/matmul_intf.h"

using namespace AscendC;

using Input = MatmulType<TPosition::GM, CubeFormat::ND, half>;
using Weight = MatmulType<TPosition::GM, CubeFormat::ND, half, /*transposable=*/true>;
using Bias = MatmulType<TPosition::GM, CubeFormat::ND, float>;
// Rows of a narrower last tile are still whole blocks apart.
using Sums = MatmulType<TPosition::VECIN, CubeFormat::ND_ALIGN, float>;

template <class T>
__aicore__ inline GlobalTensor<T> TensorAt(GM_ADDR address, int64_t elements) {
  GlobalTensor<T> tensor;
  tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address), elements);
  return tensor;
}

class Activation {
 public:
  __aicore__ inline Activation(TPipe& pipe, const TCubeTiling& tiling) : pitch(tiling.N) {
    pipe.InitBuffer(inQueue, 1, tiling.baseM * tiling.baseN * sizeof(float));
    pipe.InitBuffer(outQueue, 1, tiling.baseM * tiling.baseN * sizeof(float));
  }

  template <class Product>
  __aicore__ inline void Apply(Product& product, const GlobalTensor<float>& y, int32_t rows,
                               int32_t columns) {
    LocalTensor<float> sums = inQueue.AllocTensor<float>();
    product.GetTensorC(sums, 0, /*enSequentialWrite=*/true);
    inQueue.EnQue(sums);

    sums = inQueue.DeQue<float>();
    LocalTensor<float> result = outQueue.AllocTensor<float>();
    Silu(result, sums, rows * AlignUp(columns, B32_DATA_NUM_PER_BLOCK));
    inQueue.FreeTensor(sums);
    outQueue.EnQue(result);

    result = outQueue.DeQue<float>();
    DataCopyPad(y, result,
                DataCopyExtParams(rows, columns * sizeof(float), 0, (pitch - columns) * sizeof(float), 0));
    outQueue.FreeTensor(result);
  }

 private:
  int32_t pitch;
  TQue<TPosition::VECIN, 1> inQueue;
  TQue<TPosition::VECOUT, 1> outQueue;
};

extern "C" __global__ __aicore__ void linear_silu(GM_ADDR x, GM_ADDR weight, GM_ADDR bias, GM_ADDR y,
                                                  GM_ADDR workspace, GM_ADDR tilingGm) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
  GET_TILING_DATA_WITH_STRUCT(TCubeTiling, tiling, tilingGm);
  SetSysWorkspace(workspace);
  TPipe pipe;
  Matmul<Input, Weight, Sums, Bias> product;
  REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
  if (GetBlockIdx() >= tiling.usedCoreNum) return;

  const int64_t partsDown = DivCeil(tiling.M, tiling.singleCoreM);
  const int64_t top = GetBlockIdx() % partsDown * tiling.singleCoreM;
  const int64_t left = GetBlockIdx() / partsDown * tiling.singleCoreN;
  const auto rows = static_cast<int32_t>(min(tiling.singleCoreM, tiling.M - top));
  const auto columns = static_cast<int32_t>(min(tiling.singleCoreN, tiling.N - left));
  product.SetTensorA(TensorAt<half>(x, int64_t{tiling.M} * tiling.Ka)[top * tiling.Ka]);
  product.SetTensorB(TensorAt<half>(weight, int64_t{tiling.N} * tiling.Kb)[left * tiling.Kb],
                     /*isTransposeB=*/true);
  product.SetBias(TensorAt<float>(bias, tiling.N)[left]);
  product.SetTail(rows, columns);

  const GlobalTensor<float> part = TensorAt<float>(y, int64_t{tiling.M} * tiling.N)[top * tiling.N + left];
  Activation activation(pipe, tiling);
  const int32_t tilesDown = DivCeil(rows, tiling.baseM);
  for (int32_t tile = 0; product.Iterate(); ++tile) {
    const int32_t row = tile % tilesDown * tiling.baseM;
    const int32_t column = tile / tilesDown * tiling.baseN;
    activation.Apply(product, part[int64_t{row} * tiling.N + column], min(tiling.baseM, rows - row),
                     min(tiling.baseN, columns - column));
  }
  product.End();
}

#ifndef ASCENDC_CPU_DEBUG
void linear_silu_do(uint32_t blockDim, void* stream, uint8_t* x, uint8_t* weight, uint8_t* bias, uint8_t* y,
                    uint8_t* workspace, uint8_t* tiling) {
  linear_silu<<<blockDim, nullptr, stream>>>(x, weight, bias, y, workspace, tiling);
}
#endif
