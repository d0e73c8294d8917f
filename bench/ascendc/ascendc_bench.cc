#include <benchmark/benchmark.h>

#include <cstring>
#include <random>

#include "ascendc/kernel_operator.h"
#include "ascendc/tikicpulib.h"
#include "ascendc/tiling/tiling_api.h"
#include "checker_cost.h"
#include "core/parallel.h"

namespace {

using namespace AscendC;

constexpr int64_t kRows = 16384;
constexpr int64_t kColumns = 1024;
constexpr int64_t kRowBytes = kColumns * sizeof(float);
constexpr int64_t kCores = 48;

float* RandomGm(int64_t count) {
  auto* data = static_cast<float*>(GmAlloc(count * sizeof(float)));
  std::minstd_rand generator(1);
  for (int64_t i = 0; i < count; ++i) data[i] = std::uniform_real_distribution<float>(-1, 1)(generator);
  return data;
}

struct Matrices {
  float* x = RandomGm(kRows * kColumns);
  float* y = RandomGm(kRows * kColumns);
  float* weights = RandomGm(2 * kColumns);
};
const Matrices& TheMatrices() {
  static const Matrices matrices;
  return matrices;
}

__global__ __aicore__ void LayerNormByRows(float* x, float* weights, float* y) {
  GlobalTensor<float> x_gm, weights_gm, y_gm;
  x_gm.SetGlobalBuffer(x, kRows * kColumns);
  y_gm.SetGlobalBuffer(y, kRows * kColumns);
  weights_gm.SetGlobalBuffer(weights, 2 * kColumns);
  TPipe pipe;
  TQue<TPosition::VECIN, 2> in;
  TQue<TPosition::VECOUT, 2> out;
  TBuf<> scratch;
  pipe.InitBuffer(in, 2, kRowBytes);
  pipe.InitBuffer(out, 2, kRowBytes);
  pipe.InitBuffer(scratch, 3 * kRowBytes);
  const auto gamma = scratch.Get<float>(), beta = gamma[kColumns], work = gamma[2 * kColumns];
  DataCopy(gamma, weights_gm, 2 * kColumns);
  PipeBarrier<PIPE_ALL>();

  for (int64_t row = kRows * GetBlockIdx() / kCores; row < kRows * (GetBlockIdx() + 1) / kCores; ++row) {
    auto values = in.AllocTensor<float>();
    DataCopy(values, x_gm[row * kColumns], kColumns);
    in.EnQue(values);
    values = in.DeQue<float>();
    auto result = out.AllocTensor<float>();
    ReduceSum(work, values, work, kColumns);
    Adds(values, values, -work.GetValue(0) / kColumns, kColumns);
    Mul(result, values, values, kColumns);
    ReduceSum(work, result, work, kColumns);
    Muls(result, values, 1 / sqrt(work.GetValue(0) / kColumns + 1e-5F), kColumns);
    Mul(result, result, gamma, kColumns);
    Add(result, result, beta, kColumns);
    in.FreeTensor(values);
    out.EnQue(result);
    result = out.DeQue<float>();
    DataCopy(y_gm[row * kColumns], result, kColumns);
    out.FreeTensor(result);
  }
}

void LayerNormKernel(benchmark::State& state) {
  const Matrices& m = TheMatrices();
  while (state.KeepRunning()) ICPU_RUN_KF(LayerNormByRows, kCores, m.x, m.weights, m.y);
  state.SetBytesProcessed(state.iterations() * 2 * kRows * kRowBytes);
}
BENCHMARK(LayerNormKernel)->UseRealTime()->Unit(benchmark::kMillisecond);

void CheckerOnLayerNorm(benchmark::State& state) {
  const Matrices& m = TheMatrices();
  const auto kernel = [&] { LayerNormByRows(m.x, m.weights, m.y); };
  TimeWithCheckerOnAndOff(state, [&] { LaunchOnNullStream(kernel, kCores); });
}
BENCHMARK(CheckerOnLayerNorm);

// The same bytes in and out, on the same threads.
void LayerNormMemoryFloor(benchmark::State& state) {
  const Matrices& m = TheMatrices();
  while (state.KeepRunning()) {
    foothill::ParallelRanges(kRows * kColumns, kRows * kColumns / 64, [&](int64_t begin, int64_t end) {
      std::memcpy(m.y + begin, m.x + begin, (end - begin) * sizeof(float));
    });
  }
  state.SetBytesProcessed(state.iterations() * 2 * kRows * kRowBytes);
}
BENCHMARK(LayerNormMemoryFloor)->UseRealTime()->Unit(benchmark::kMillisecond);

// Times one call on a core whose UB holds a [32, 8, 64] tile.
constexpr int64_t kTile = 32 * 8 * 64;
struct Tile {
  LocalTensor<float> x{TPosition::VECIN, 0, kTile};
  LocalTensor<float> y{TPosition::VECOUT, 4 * kTile, kTile};
  LocalTensor<float> rest{TPosition::VECCALC, 8 * kTile, 2048};
  BatchNormTiling tiling;
};

void OnTile(benchmark::State& state, void (*call)(const Tile&)) {
  const auto kernel = [&] {
    Tile tile;
    GetBatchNormNDTilingInfo({32, 8, 64}, {32, 8, 64}, 8192, sizeof(float), false, tile.tiling);
    GlobalTensor<float> gm;
    gm.SetGlobalBuffer(TheMatrices().x);
    DataCopy(tile.x, gm, kTile);
    DataCopy(tile.rest, gm, 2048);
    PipeBarrier<PIPE_ALL>();
    while (state.KeepRunning()) call(tile);
  };
  ICPU_RUN_KF(kernel, 1);
}
BENCHMARK_CAPTURE(OnTile, BatchNorm, [](const Tile& t) {
  BatchNorm(t.y, t.rest, t.rest[512], t.x, t.rest[1024], t.rest[1056], 1e-5F, t.tiling);
});
BENCHMARK_CAPTURE(OnTile, Add, [](const Tile& t) { Add(t.y, t.x, t.x, kTile); });
BENCHMARK_CAPTURE(OnTile, Exp, [](const Tile& t) { Exp(t.y, t.x, kTile); });
BENCHMARK_CAPTURE(OnTile, CastToHalf,
                  [](const Tile& t) { Cast(t.y.ReinterpretCast<half>(), t.x, RoundMode::CAST_RINT, kTile); });
BENCHMARK_CAPTURE(OnTile, ReduceSum, [](const Tile& t) { ReduceSum(t.y, t.x, t.rest, kTile); });
BENCHMARK_CAPTURE(OnTile, AddOfOneBlock, [](const Tile& t) { Add(t.y, t.x, t.x, 8); });

}  // namespace
