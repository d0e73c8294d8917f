// Runs the kernel by every route that the build offers, and compares each result with the formula in double.
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "acl/acl.h"
#include "batch_norm_tiling.h"

#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void batch_norm(GM_ADDR x, GM_ADDR gamma, GM_ADDR beta, GM_ADDR y,
                                                 GM_ADDR tiling);
#else
#include "aclrtlaunch_batch_norm.h"
void batch_norm_do(uint32_t blockDim, void* stream, uint8_t* x, uint8_t* gamma, uint8_t* beta, uint8_t* y,
                   uint8_t* tiling);
#endif

namespace {

constexpr uint32_t kBatches = 32;
constexpr uint32_t kColumns = 100 * 64;
constexpr float kEpsilon = 1e-5F;

void Check(aclError status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "error %d: %s\n", status, aclGetRecentErrMsg());
  std::exit(EXIT_FAILURE);
}

std::vector<float> Random(size_t count) {
  static std::mt19937 generator(1);
  std::vector<float> values(count);
  for (float& value : values) value = std::normal_distribution<float>(1, 2)(generator);
  return values;
}

uint8_t* ToDevice(const void* host, size_t bytes) {
  void* device = nullptr;
  Check(aclrtMalloc(&device, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclrtMemcpy(device, bytes, host, bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  return static_cast<uint8_t*>(device);
}

double LargestError(const std::vector<float>& x, const std::vector<float>& gamma,
                    const std::vector<float>& beta, const std::vector<float>& y) {
  double largest = 0;
  for (size_t column = 0; column < kColumns; ++column) {
    double mean = 0;
    double variance = 0;
    for (size_t b = 0; b < kBatches; ++b) mean += x[b * kColumns + column] / double{kBatches};
    for (size_t b = 0; b < kBatches; ++b) variance += std::pow(x[b * kColumns + column] - mean, 2) / kBatches;
    for (size_t b = 0; b < kBatches; ++b) {
      const double expected =
          (x[b * kColumns + column] - mean) / std::sqrt(variance + kEpsilon) * gamma[b] + beta[b];
      const double error = std::abs(y[b * kColumns + column] - expected);
      if (std::isnan(error) || error > largest) largest = error;
    }
  }
  return largest;
}

}  // namespace

int main() {
  TilingData tiling;
  const uint32_t cores = ChooseTiling(kBatches, kColumns, kEpsilon, tiling);
  if (cores == 0) return EXIT_FAILURE;

  aclrtStream stream = nullptr;
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  Check(aclrtCreateStream(&stream));

  const std::vector<float> x = Random(kBatches * kColumns), gamma = Random(kBatches), beta = Random(kBatches);
  std::vector<float> y(x.size());
  const size_t bytes = x.size() * sizeof(float);
  uint8_t* xGm = ToDevice(x.data(), bytes);
  uint8_t* gammaGm = ToDevice(gamma.data(), kBatches * sizeof(float));
  uint8_t* betaGm = ToDevice(beta.data(), kBatches * sizeof(float));
  uint8_t* yGm = ToDevice(y.data(), bytes);
  uint8_t* tilingGm = ToDevice(&tiling, sizeof(tiling));

  bool right = true;
  const auto report = [&](const char* route) {
    Check(aclrtSynchronizeStream(stream));
    Check(aclrtMemcpy(y.data(), bytes, yGm, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    Check(aclrtMemset(yGm, bytes, 0, bytes));
    const double error = LargestError(x, gamma, beta, y);
    std::printf("%s on %u cores: largest error %.2g\n", route, cores, error);
    right = right && error < 1e-4;
  };
#ifdef ASCENDC_CPU_DEBUG
  AscendC::SetKernelMode(KernelMode::AIV_MODE);
  ICPU_RUN_KF(batch_norm, cores, xGm, gammaGm, betaGm, yGm, tilingGm);
  report("ICPU_RUN_KF");
#else
  ACLRT_LAUNCH_KERNEL(batch_norm)(cores, stream, xGm, gammaGm, betaGm, yGm, tilingGm);
  report("ACLRT_LAUNCH_KERNEL");
  batch_norm_do(cores, stream, xGm, gammaGm, betaGm, yGm, tilingGm);
  report("<<<...>>>");
#endif

  for (uint8_t* block : {xGm, gammaGm, betaGm, yGm, tilingGm}) Check(aclrtFree(block));
  Check(aclrtDestroyStream(stream));
  Check(aclrtResetDevice(0));
  Check(aclFinalize());
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
