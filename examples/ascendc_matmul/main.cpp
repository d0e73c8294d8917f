// Runs the kernel by every route that the build offers, and compares each result with the formula in double.
#include <algorithm>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <random>
#include <vector>

#include "acl/acl.h"
#include "tiling/tiling_api.h"

#ifdef ASCENDC_CPU_DEBUG
#include "tikicpulib.h"
extern "C" __global__ __aicore__ void linear_silu(GM_ADDR x, GM_ADDR weight, GM_ADDR bias, GM_ADDR y,
                                                  GM_ADDR workspace, GM_ADDR tiling);
#else
#include "aclrtlaunch_linear_silu.h"
void linear_silu_do(uint32_t blockDim, void* stream, uint8_t* x, uint8_t* weight, uint8_t* bias, uint8_t* y,
                    uint8_t* workspace, uint8_t* tiling);
#endif

namespace {

// None is a multiple of 16, so parts and tiles have tails.
constexpr int kRows = 500;
constexpr int kColumns = 330;
constexpr int kDepth = 200;

void Check(aclError status) {
  if (status == ACL_SUCCESS) return;
  std::fprintf(stderr, "error %d: %s\n", status, aclGetRecentErrMsg());
  std::exit(EXIT_FAILURE);
}

template <class T>
std::vector<T> Random(size_t count, T (*convert)(float)) {
  static std::mt19937 generator(1);
  std::vector<T> values(count);
  for (T& value : values) value = convert(std::normal_distribution<float>(0, 0.5)(generator));
  return values;
}

template <class T>
uint8_t* ToDevice(const std::vector<T>& values) {
  const size_t bytes = values.size() * sizeof(T);
  void* device = nullptr;
  Check(aclrtMalloc(&device, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  Check(aclrtMemcpy(device, bytes, values.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
  return static_cast<uint8_t*>(device);
}

TCubeTiling ChooseTiling(const platform_ascendc::PlatformAscendC& platform) {
  using namespace matmul_tiling;
  MultiCoreMatmulTiling chooser(platform);
  chooser.SetDim(8);
  chooser.SetAType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16);
  chooser.SetBType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT16, /*isTrans=*/true);
  chooser.SetCType(TPosition::VECIN, CubeFormat::ND_ALIGN, DataType::DT_FLOAT);
  chooser.SetBiasType(TPosition::GM, CubeFormat::ND, DataType::DT_FLOAT);
  chooser.SetBias(true);
  chooser.SetOrgShape(kRows, kColumns, kDepth);
  chooser.SetShape(kRows, kColumns, kDepth);
  chooser.SetTraverse(MatrixTraverse::FIRSTM);
  TCubeTiling tiling;
  if (chooser.GetTiling(tiling) == -1) std::exit(EXIT_FAILURE);
  return tiling;
}

double LargestError(const std::vector<aclFloat16>& x, const std::vector<aclFloat16>& weight,
                    const std::vector<float>& bias, const std::vector<float>& y) {
  std::vector<double> weights(weight.size());
  std::transform(weight.begin(), weight.end(), weights.begin(), aclFloat16ToFloat);
  double largest = 0;
  for (int row = 0; row < kRows; ++row) {
    std::vector<double> sums(bias.begin(), bias.end());
    for (int k = 0; k < kDepth; ++k) {
      const double value = aclFloat16ToFloat(x[row * kDepth + k]);
      for (int column = 0; column < kColumns; ++column) sums[column] += value * weights[column * kDepth + k];
    }
    for (int column = 0; column < kColumns; ++column) {
      const double error =
          std::abs(y[row * kColumns + column] - sums[column] / (1 + std::exp(-sums[column])));
      if (std::isnan(error) || error > largest) largest = error;
    }
  }
  return largest;
}

}  // namespace

int main() {
  const platform_ascendc::PlatformAscendC& platform =
      *platform_ascendc::PlatformAscendCManager::GetInstance();
  const TCubeTiling tiling = ChooseTiling(platform);
  // blockDim counts groups, and each has two vector cores.
  const uint32_t groups = (tiling.usedCoreNum + 1) / 2;

  aclrtStream stream = nullptr;
  Check(aclInit(nullptr));
  Check(aclrtSetDevice(0));
  Check(aclrtCreateStream(&stream));

  const auto x = Random(kRows * kDepth, aclFloatToFloat16),
             weight = Random(kColumns * kDepth, aclFloatToFloat16);
  const auto bias = Random<float>(kColumns, [](float value) { return value; });
  std::vector<float> y(kRows * kColumns);
  uint8_t* xGm = ToDevice(x);
  uint8_t* weightGm = ToDevice(weight);
  uint8_t* biasGm = ToDevice(bias);
  uint8_t* yGm = ToDevice(y);
  uint8_t* workspace = ToDevice(std::vector<uint8_t>(platform.GetLibApiWorkSpaceSize()));
  uint8_t* tilingGm = ToDevice(std::vector<TCubeTiling>{tiling});

  bool right = true;
  const auto report = [&](const char* route) {
    const size_t bytes = y.size() * sizeof(float);
    Check(aclrtSynchronizeStream(stream));
    Check(aclrtMemcpy(y.data(), bytes, yGm, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    Check(aclrtMemset(yGm, bytes, 0, bytes));
    const double error = LargestError(x, weight, bias, y);
    std::printf("%s on %u groups: largest error %.2g\n", route, groups, error);
    right = right && error < 1e-4;
  };
#ifdef ASCENDC_CPU_DEBUG
  ICPU_RUN_KF(linear_silu, groups, xGm, weightGm, biasGm, yGm, workspace, tilingGm);
  report("ICPU_RUN_KF");
#else
  ACLRT_LAUNCH_KERNEL(linear_silu)(groups, stream, xGm, weightGm, biasGm, yGm, workspace, tilingGm);
  report("ACLRT_LAUNCH_KERNEL");
  linear_silu_do(groups, stream, xGm, weightGm, biasGm, yGm, workspace, tilingGm);
  report("<<<...>>>");
#endif

  for (uint8_t* block : {xGm, weightGm, biasGm, yGm, workspace, tilingGm}) Check(aclrtFree(block));
  Check(aclrtDestroyStream(stream));
  Check(aclrtResetDevice(0));
  Check(aclFinalize());
  return right ? EXIT_SUCCESS : EXIT_FAILURE;
}
