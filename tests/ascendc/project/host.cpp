#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <string>

#include "acl/acl.h"
#include "aclrtlaunch_divide.h"
#include "aclrtlaunch_sum_fields.h"
#include "aclrtlaunch_tanh.h"
#include "operator_tiling.h"

namespace habits {
void Store(void* stream, float* out);
void Fail(void* stream, float* x);
int FailingLine();
}  // namespace habits

#define EXPECT(condition) \
  ((condition) ? void() : (std::printf("line %d: %s\n", __LINE__, #condition), std::exit(1)))

int main() {
  aclrtStream stream = nullptr;
  void* memory = nullptr;
  EXPECT(aclInit(nullptr) == 0 && aclrtSetDevice(0) == 0 && aclrtCreateStream(&stream) == 0);
  EXPECT(aclrtMalloc(&memory, 256, ACL_MEM_MALLOC_HUGE_FIRST) == 0);
  float* gm = static_cast<float*>(memory);

  habits::Store(stream, gm);
  EXPECT(ACLRT_LAUNCH_KERNEL(tanh)(1, stream, gm, 3, 0.5) == 0);
  EXPECT(aclrtSynchronizeStream(stream) == 0 && gm[0] > 1.4999F && gm[0] < 1.5F && gm[2] == 6);
  EXPECT(std::tanh(double{gm[2]}) > 0.99 &&
         std::tanh(double{gm[2]}) < 1);  // The C library's, not the kernel.

  // The struct is copied at the launch, so the host may change it at once.
  float pair[] = {0, 18};
  EXPECT(ACLRT_LAUNCH_KERNEL(divide)(1, stream, gm, pair, gm + 32, gm + 1) == 0);
  pair[1] = 0;
  EXPECT(aclrtSynchronizeStream(stream) == 0 && gm[0] == 3);
  EXPECT(ACLRT_LAUNCH_KERNEL(divide)(1, stream, gm, nullptr, gm, gm) != 0);
  EXPECT(ACLRT_LAUNCH_KERNEL(divide)(0, stream, gm, pair, gm, gm) != 0);

  optiling::SumTiling tiling;
  const float terms[] = {0, 100};
  tiling.set_narrow(1);
  tiling.inner.set_wide(20);
  tiling.set_terms(terms);
  EXPECT(tiling.GetDataSize() == 24 && !tiling.SaveToBuffer(gm + 8, 23) && tiling.SaveToBuffer(gm + 8, 24));
  EXPECT(ACLRT_LAUNCH_KERNEL(sum_fields)(1, stream, gm, gm + 8) == 0);
  EXPECT(aclrtSynchronizeStream(stream) == 0 && gm[0] == 121);

  habits::Fail(stream, gm);
  EXPECT(aclrtSynchronizeStream(stream) == ACL_ERROR_RT_VECTOR_CORE_EXCEPTION);
  const std::string message = aclGetRecentErrMsg();
  EXPECT(message.find("kernel past_the_end_half, core 0: SetValue") != std::string::npos);
  EXPECT(message.find("kernels.cpp:" + std::to_string(habits::FailingLine())) != std::string::npos);

  EXPECT(aclrtFree(memory) == 0 && aclrtDestroyStream(stream) == 0 && aclFinalize() == 0);
  std::puts("all launches are right");
}
