// Both kernels compute result = factor * (limit / (limit + |x|))^power. The cores take tiles in turn.
#pragma once

#include "kernel_operator.h"

template <class T>
class DampedProduct {
 public:
  __aicore__ inline DampedProduct(GM_ADDR factor, GM_ADDR x, GM_ADDR result, const SoftClipTiling& tiling)
      : tiling_(tiling) {
    factorGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(factor), tiling.length);
    xGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(x), tiling.length);
    resultGm_.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(result), tiling.length);
    pipe_.InitBuffer(factorQueue_, 2, tiling.tileLength * sizeof(T));
    pipe_.InitBuffer(xQueue_, 2, tiling.tileLength * sizeof(T));
    pipe_.InitBuffer(resultQueue_, 2, tiling.tileLength * sizeof(T));
  }

  __aicore__ inline void Run(int power) {
    const uint64_t step = AscendC::GetBlockNum() * tiling_.tileLength;
    for (uint64_t first = AscendC::GetBlockIdx() * tiling_.tileLength; first < tiling_.length;
         first += step) {
      const uint32_t count =
          tiling_.length - first < tiling_.tileLength ? tiling_.length - first : tiling_.tileLength;
      const AscendC::DataCopyExtParams bytes{1, static_cast<uint32_t>(count * sizeof(T)), 0, 0, 0};
      CopyIn(factorQueue_, factorGm_[first], bytes);
      CopyIn(xQueue_, xGm_[first], bytes);
      Compute(count, power);
      AscendC::LocalTensor<T> result = resultQueue_.DeQue<T>();
      AscendC::DataCopyPad(resultGm_[first], result, bytes);
      resultQueue_.FreeTensor(result);
    }
  }

 private:
  using InputQueue = AscendC::TQue<AscendC::TPosition::VECIN, 2>;

  __aicore__ inline void CopyIn(InputQueue& queue, const AscendC::GlobalTensor<T>& from,
                                const AscendC::DataCopyExtParams& bytes) {
    AscendC::LocalTensor<T> tile = queue.AllocTensor<T>();
    AscendC::DataCopyPad(tile, from, bytes, AscendC::DataCopyPadExtParams<T>{});
    queue.EnQue(tile);
  }

  __aicore__ inline void Compute(uint32_t count, int power) {
    AscendC::LocalTensor<T> factor = factorQueue_.DeQue<T>();
    AscendC::LocalTensor<T> x = xQueue_.DeQue<T>();
    AscendC::LocalTensor<T> result = resultQueue_.AllocTensor<T>();
    AscendC::Abs(x, x, count);
    AscendC::Muls(x, x, static_cast<T>(1 / tiling_.limit), count);
    AscendC::Adds(x, x, static_cast<T>(1), count);
    AscendC::Div(result, factor, x, count);
    if (power == 2) AscendC::Div(result, result, x, count);
    resultQueue_.EnQue(result);
    factorQueue_.FreeTensor(factor);
    xQueue_.FreeTensor(x);
  }

  const SoftClipTiling& tiling_;
  AscendC::TPipe pipe_;
  InputQueue factorQueue_;
  InputQueue xQueue_;
  AscendC::TQue<AscendC::TPosition::VECOUT, 2> resultQueue_;
  AscendC::GlobalTensor<T> factorGm_;
  AscendC::GlobalTensor<T> xGm_;
  AscendC::GlobalTensor<T> resultGm_;
};
