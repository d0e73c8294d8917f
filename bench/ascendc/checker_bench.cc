// The checker's cost where it is highest: kernels that do nothing but repeat one small step.
#include <sys/resource.h>

#include <cstring>

#include "ascendc/kernel_operator.h"
#include "ascendc/tikicpulib.h"
#include "checker_cost.h"

namespace {

using namespace AscendC;

constexpr int kFloats = 4096;
constexpr int kGmFloats = 1 << 20;

float* Zeros() { return static_cast<float*>(std::memset(GmAlloc(4 * kGmFloats), 0, 4 * kGmFloats)); }

struct Scene {
  Scene() {
    static float* const kInput = Zeros();
    static float* const kOutput = Zeros();
    input.SetGlobalBuffer(kInput, kGmFloats);
    output.SetGlobalBuffer(kOutput, kGmFloats);
    pipe.InitBuffer(in, 2, 4 * kFloats);
    pipe.InitBuffer(out, 2, 4 * kFloats);
    for (LocalTensor<float>* tensor : {&x, &y, &half_written, &offsets}) {
      TBuf<> buffer;
      pipe.InitBuffer(buffer, 4 * kFloats);
      *tensor = buffer.Get<float>();
    }
    Duplicate(x, 1.0F, kFloats);
    Duplicate(half_written, 1.0F, 30, kFloats / 64, 1, 8);
    ArithProgression(offsets.ReinterpretCast<int32_t>(), 0, 4, kFloats);
    PipeBarrier<PIPE_ALL>();
  }

  void AddThroughQueues(int step, int count) {
    const int start = step * count % kGmFloats;
    auto values = in.AllocTensor<float>();
    DataCopy(values, input[start], count);
    in.EnQue(values);
    values = in.DeQue<float>();
    auto sums = out.AllocTensor<float>();
    Add(sums, values, values, count);
    out.EnQue(sums);
    in.FreeTensor(values);
    sums = out.DeQue<float>();
    DataCopy(output[start], sums, count);
    out.FreeTensor(sums);
  }

  TPipe pipe;
  TQue<TPosition::VECIN, 2> in;
  TQue<TPosition::VECOUT, 2> out;
  GlobalTensor<float> input, output;
  LocalTensor<float> x, y, half_written, offsets;
};

using Step = void (*)(Scene&, int);

void Repeat(Step step, int count) {
  const auto kernel = [&] {
    Scene scene;
    for (int i = 0; i < count; ++i) step(scene, i);
  };
  LaunchOnNullStream(kernel, 1);
}

// Visits every other one of `places` once before any twice, in no simple order. That is a power of two.
int Scattered(int step, int places) { return static_cast<int>(2654435762U * step % places); }

void CheckerOn(benchmark::State& state, Step step) {
  TimeWithCheckerOnAndOff(state, [&] { Repeat(step, 10000); });
}
BENCHMARK_CAPTURE(CheckerOn, QueuesOf16KiB, [](Scene& s, int i) { s.AddThroughQueues(i, kFloats); });
BENCHMARK_CAPTURE(CheckerOn, QueuesOf256Bytes, [](Scene& s, int i) { s.AddThroughQueues(i, 64); });
BENCHMARK_CAPTURE(CheckerOn, QueuesOfOneBlock, [](Scene& s, int i) { s.AddThroughQueues(i, 8); });
BENCHMARK_CAPTURE(CheckerOn, Add, [](Scene& s, int) { Add(s.y, s.x, s.x, kFloats); });
BENCHMARK_CAPTURE(CheckerOn, AddOfOneBlock, [](Scene& s, int) { Add(s.y, s.x, s.x, 8); });
BENCHMARK_CAPTURE(CheckerOn, AddWithMask, [](Scene& s, int) { Add(s.y, s.x, s.x, 30, 64, {}); });
BENCHMARK_CAPTURE(CheckerOn, AddWithStrides, [](Scene& s, int) {
  Add(s.y, s.x, s.x, 64, 32, {2, 2, 1, 16, 16, 8});
});
BENCHMARK_CAPTURE(CheckerOn, AddOfUnwrittenPadding,
                  [](Scene& s, int) { Add(s.y, s.half_written, s.x, kFloats); });
BENCHMARK_CAPTURE(CheckerOn, CastOfUnwrittenPadding, [](Scene& s, int) {
  Cast(s.y.ReinterpretCast<half>(), s.half_written, RoundMode::CAST_RINT, kFloats);
});
BENCHMARK_CAPTURE(CheckerOn, SumsOfPaddedRows,
                  [](Scene& s, int) { WholeReduceSum(s.y, s.half_written, 30, 64, 1, 1, 8); });
BENCHMARK_CAPTURE(CheckerOn, Gather,
                  [](Scene& s, int) { Gather(s.y, s.x, s.offsets.ReinterpretCast<uint32_t>(), 0, 256); });
BENCHMARK_CAPTURE(CheckerOn, Scalars,
                  [](Scene& s, int i) { s.y.SetValue(i % kFloats, s.x.GetValue(i % kFloats)); });
BENCHMARK_CAPTURE(CheckerOn, CopiesOfOneBlock, [](Scene& s, int i) { DataCopy(s.output[8 * i], s.x, 8); });
BENCHMARK_CAPTURE(CheckerOn, CopiesOfColumns, [](Scene& s, int i) {
  DataCopy(s.output[i % 128 * 8], s.x, {64, 1, 0, 127});
});
BENCHMARK_CAPTURE(CheckerOn, ScatteredBlocks,
                  [](Scene& s, int i) { DataCopy(s.output[8 * Scattered(i, kGmFloats / 8)], s.x, 8); });
BENCHMARK_CAPTURE(CheckerOn, ScalarsInGm, [](Scene& s, int i) { s.output.SetValue(i, s.input.GetValue(i)); });
BENCHMARK_CAPTURE(CheckerOn, ScatteredScalarsInGm,
                  [](Scene& s, int i) { s.output.SetValue(Scattered(i, kGmFloats), s.input.GetValue(i)); });
BENCHMARK_CAPTURE(CheckerOn, Flags, [](Scene&, int) {
  SetFlag<HardEvent::V_MTE3>(0);
  WaitFlag<HardEvent::V_MTE3>(0);
});

// Run it alone: what it reports is how far a hundred times the length raises the process's peak.
void CheckerMemory(benchmark::State& state) {
  const auto peak_kib_after = [](int steps) {
    Repeat([](Scene& s, int i) { s.AddThroughQueues(i, 64); }, steps);
    Repeat([](Scene& s, int i) { s.output.SetValue(Scattered(i, kGmFloats), 1); }, steps);
    rusage usage = {};
    getrusage(RUSAGE_SELF, &usage);
    return static_cast<double>(usage.ru_maxrss);
  };
  while (state.KeepRunning()) {
    const double first = peak_kib_after(100000);
    state.counters["growth_kib"] = peak_kib_after(10000000) - first;
  }
}
BENCHMARK(CheckerMemory)->Iterations(1);

}  // namespace
