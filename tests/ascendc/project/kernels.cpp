#include "kernel_operator.h"
#include "kernel_utils.h"

#define __aicore__

// The name is the C library's, the calls are unqualified, and the braces narrow.
extern "C" __global__ __aicore__ void tanh(GM_ADDR x, int64_t count, half scale) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
  AscendC::TPipe pipe;
  AscendC::TBuf<> buffer;
  pipe.InitBuffer(buffer, 256);
  AscendC::GlobalTensor<DTYPE_X> gm;
  gm.SetGlobalBuffer((__gm__ DTYPE_X*)x);
  const auto local = buffer.Get<DTYPE_X>();
  const uint32_t bytes[] = {count * sizeof(DTYPE_X)};
  if ASCEND_IS_AIV {
    DataCopyPad(local, gm, {1, bytes[0], 0, 0, 0}, {false, 0, 0, 0});
    Tanh(local, local, min(count, 64));
    ReduceSum<float>(local, local, local, count);
    Muls(local, local, scale, 1);
    gm.SetValue(0, local.GetValue(0));
  }
}

template <class T>
__global__ __aicore__ void store(__gm__ T* out, T value) {
  out[AscendC::GetBlockIdx()] = value;
}

#define DEFINE_KERNEL(TYPE)                                               \
  __global__ __aicore__ void past_the_end_##TYPE(__gm__ void* x, int i) { \
    AscendC::GlobalTensor<TYPE> gm;                                       \
    gm.SetGlobalBuffer((__gm__ TYPE*)x);                                  \
    gm.SetValue(i, 1);                                                    \
  }
#define LAUNCH(TYPE) past_the_end_##TYPE<<<1, nullptr, stream>>>(x, 1000)

namespace habits {

DEFINE_KERNEL(float)

void Store(void* stream, float* out) {
  store<float><<<1, nullptr, stream>>>(out, 5);
  store<<<2, nullptr, stream>>>(out + 1, 6.0F);
}

int FailingLine() { return __LINE__ + 1; }
DEFINE_KERNEL(half)

void Fail(void* stream, float* x) { LAUNCH(half); }

}  // namespace habits
