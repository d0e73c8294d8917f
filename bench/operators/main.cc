// Each operator beside its memory floor, and the cost of a small call. Results are checked before they are
// timed, unless --unchecked is given.
#include <benchmark/benchmark.h>

#include <cstdio>

#include "cases/quantization.h"
#include "foothill/foothill.h"
#include "operators/prepared.h"

namespace foothill::bench {
namespace {

using test::Must;

bool checks_results = true;

// The median of a few runs, after one that settles the cache.
double TurnOf(const std::function<void()>& work) {
  work();
  return Median({SecondsFor(work), SecondsFor(work), SecondsFor(work)});
}

void BesideTheFloor(benchmark::State& state, const Workload* workload) {
  Prepared prepared(*workload, checks_results);
  std::vector<double> own, ratios;
  for ([[maybe_unused]] const auto turn : state) {
    own.push_back(TurnOf([&] { prepared.RunOperator(); }));
    ratios.push_back(own.back() / TurnOf([&] { prepared.RunFloor(); }));
    state.SetIterationTime(own.back());
  }
  state.counters["over_floor"] = Median(ratios);
  state.counters["GB/s"] = static_cast<double>(prepared.bytes_moved()) / Median(own) / 1e9;
  state.counters["chunks"] = static_cast<double>(prepared.chunks());
  state.counters["workspace%"] =
      100.0 * static_cast<double>(prepared.workspace_bytes()) / static_cast<double>(prepared.bytes_moved());
}

void SmallCall(benchmark::State& state, bool on_created_stream) {
  Prepared prepared({.describe = [](test::Case& c) { test::DequantBias(c, ACL_FLOAT16, ACL_FLOAT, 1, 4096); },
                     .options = {.on_device = true}},
                    true);
  aclrtStream stream = nullptr;
  if (on_created_stream) Must(aclrtCreateStream(&stream));
  for ([[maybe_unused]] const auto call : state) prepared.RunOperator(stream);
  if (on_created_stream) Must(aclrtDestroyStream(stream));
}

BENCHMARK_CAPTURE(SmallCall, null_stream, false)->UseRealTime()->Unit(benchmark::kMicrosecond);
BENCHMARK_CAPTURE(SmallCall, created_stream, true)->UseRealTime()->Unit(benchmark::kMicrosecond);

}  // namespace
}  // namespace foothill::bench

int main(int argc, char** argv) try {
  using namespace foothill::bench;
  benchmark::Initialize(&argc, argv);
  checks_results = argc != 2 || std::string(argv[1]) != "--unchecked";
  if (checks_results && benchmark::ReportUnrecognizedArguments(argc, argv)) return 1;
  Must(aclrtSetDevice(0));
  benchmark::AddCustomContext("instruction set", foothillGetInstructionSet());
  benchmark::AddCustomContext("threads", std::to_string(foothillGetNumThreads()));
  for (const Workload& workload : Workloads()) {
    benchmark::RegisterBenchmark(workload.name().c_str(), BesideTheFloor, &workload)
        ->UseManualTime()
        ->Iterations(9)
        ->Unit(benchmark::kMillisecond);
  }
  benchmark::RunSpecifiedBenchmarks();
  return 0;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
