#include "batch_norm_tiling.h"
#include "kernel_operator.h"

using namespace AscendC;

class KernelBatchNorm {
 public:
  __aicore__ inline KernelBatchNorm(GM_ADDR x, GM_ADDR gamma, GM_ADDR beta, GM_ADDR y,
                                    const TilingData& tilingData)
      : tiling(tilingData) {
    const uint64_t elements = uint64_t{tiling.batches} * tiling.columns;
    xGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(x), elements);
    yGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(y), elements);
    gammaGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(gamma), tiling.batches);
    betaGm.SetGlobalBuffer(reinterpret_cast<__gm__ float*>(beta), tiling.batches);

    const uint32_t rowBytes = tiling.tileColumns * sizeof(float);
    pipe.InitBuffer(inQueue, 2, tiling.batches * rowBytes);
    pipe.InitBuffer(outQueue, 2, tiling.batches * rowBytes);
    pipe.InitBuffer(weightQueue, 1, 2 * tiling.batches * sizeof(float));
    pipe.InitBuffer(statistics, 2 * rowBytes);
    pipe.InitBuffer(tmp, tiling.tmpBytes);
  }

  __aicore__ inline void Process() {
    LocalTensor<float> weights = weightQueue.AllocTensor<float>();
    DataCopy(weights, gammaGm, tiling.batches);
    DataCopy(weights[tiling.batches], betaGm, tiling.batches);
    weightQueue.EnQue(weights);
    weights = weightQueue.DeQue<float>();

    for (int64_t tile = GetBlockIdx(); tile < tiling.columns / tiling.tileColumns; tile += GetBlockNum()) {
      CopyIn(tile * tiling.tileColumns);
      Compute(weights, weights[tiling.batches]);
      CopyOut(tile * tiling.tileColumns);
    }
    weightQueue.FreeTensor(weights);
  }

 private:
  __aicore__ inline void CopyIn(int64_t column) {
    const LocalTensor<float> x = inQueue.AllocTensor<float>();
    DataCopy(x, xGm[column], {tiling.batches, Blocks(tiling.tileColumns), RowGap(), 0});
    inQueue.EnQue(x);
  }

  __aicore__ inline void Compute(const LocalTensor<float>& gamma, const LocalTensor<float>& beta) {
    const LocalTensor<float> x = inQueue.DeQue<float>();
    const LocalTensor<float> y = outQueue.AllocTensor<float>();
    const LocalTensor<float> mean = statistics.Get<float>();
    BatchNorm<float, false, true>(y, mean, mean[tiling.tileColumns], x, gamma, beta, tmp.Get<uint8_t>(),
                                  tiling.epsilon, tiling.batchNorm);
    outQueue.EnQue(y);
    inQueue.FreeTensor(x);
  }

  __aicore__ inline void CopyOut(int64_t column) {
    const LocalTensor<float> y = outQueue.DeQue<float>();
    DataCopy(yGm[column], y, {tiling.batches, Blocks(tiling.tileColumns), 0, RowGap()});
    outQueue.FreeTensor(y);
  }

  __aicore__ static inline uint32_t Blocks(uint32_t floats) { return floats / B32_DATA_NUM_PER_BLOCK; }
  __aicore__ inline uint32_t RowGap() const { return Blocks(tiling.columns - tiling.tileColumns); }

  TilingData tiling;
  TPipe pipe;
  TQue<TPosition::VECIN, 2> inQueue;
  TQue<TPosition::VECIN, 1> weightQueue;
  TQue<TPosition::VECOUT, 2> outQueue;
  TBuf<TPosition::VECCALC> statistics, tmp;
  GlobalTensor<float> xGm, gammaGm, betaGm, yGm;
};

extern "C" __global__ __aicore__ void batch_norm(GM_ADDR x, GM_ADDR gamma, GM_ADDR beta, GM_ADDR y,
                                                 GM_ADDR tiling) {
  REGISTER_TILING_DEFAULT(TilingData);
  GET_TILING_DATA(tilingData, tiling);
  KernelBatchNorm(x, gamma, beta, y, tilingData).Process();
}

#ifndef ASCENDC_CPU_DEBUG
void batch_norm_do(uint32_t blockDim, void* stream, uint8_t* x, uint8_t* gamma, uint8_t* beta, uint8_t* y,
                   uint8_t* tiling) {
  batch_norm<<<blockDim, nullptr, stream>>>(x, gamma, beta, y, tiling);
}
#endif
