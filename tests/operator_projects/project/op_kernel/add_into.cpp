#include "kernel_operator.h"

using namespace AscendC;

// Every build defines this class, for other types.
class Adder {
 public:
  __attribute__((noinline)) __aicore__ void Run(GM_ADDR total, GM_ADDR step, GM_ADDR result,
                                                uint32_t length) {
    const uint32_t count = AlignUp(length, 32 / sizeof(DTYPE_STEP));
    LocalMemAllocator<> ub;
    const LocalTensor<DTYPE_TOTAL> sums = ub.Alloc<DTYPE_TOTAL>(count);
    const LocalTensor<DTYPE_TOTAL> widened = ub.Alloc<DTYPE_TOTAL>(count);
    const LocalTensor<DTYPE_STEP> steps = ub.Alloc<DTYPE_STEP>(count);
    DataCopy(sums, Global<DTYPE_TOTAL>(total), count);
    DataCopy(steps, Global<DTYPE_STEP>(step), count);
    PipeBarrier<PIPE_ALL>();
    if constexpr (std::is_same_v<DTYPE_STEP, half>) {
      Cast(widened, steps, RoundMode::CAST_NONE, count);
      sums = sums + widened;
    } else {
      Add(sums, sums, steps, count);  // Ill-typed for half.
    }
    PipeBarrier<PIPE_ALL>();
    DataCopy(Global<DTYPE_TOTAL_REF>(result), sums, count);
  }

 private:
  template <class T>
  __aicore__ static GlobalTensor<T> Global(GM_ADDR address) {
    GlobalTensor<T> tensor;
    tensor.SetGlobalBuffer(reinterpret_cast<__gm__ T*>(address));
    return tensor;
  }
};

#if ORIG_DTYPE_STEP == DT_FLOAT16 && FORMAT_STEP == FORMAT_ND
static_assert(std::is_same_v<DTYPE_STEP, half>);
#else
static_assert(!std::is_same_v<DTYPE_STEP, half>);
#endif

extern "C" __global__ __aicore__ void add_into(GM_ADDR total, GM_ADDR step, GM_ADDR result,
                                               GM_ADDR /*workspace*/, GM_ADDR tiling) {
  GET_TILING_DATA(data, tiling);
  Adder().Run(total, step, result, data.length);
}
