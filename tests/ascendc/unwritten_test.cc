#include "strictly.h"

namespace ascendc_test {
namespace {

struct Scene {
  void CopyOut(const LocalTensor<float>& tensor, int count) const {
    PipeBarrier<PIPE_ALL>();
    DataCopy(gm, tensor, count);
  }
  TPipe pipe;
  LocalTensor<float> x = Fresh(128), y = Fresh(128), work = Fresh(128), small = Fresh(32);
  Gm<float> gm{Iota(128)};
};
using Steps = std::function<void(Scene&)>;

std::string FailureIn(const Steps& steps, int cores = 1) {
  return StrictFailureOf(
      [&] {
        Scene scene;
        steps(scene);
      },
      cores);
}

TEST(Unwritten, IsReportedWhereItReachesGmOrAScalar) {
  const std::vector<std::pair<const char*, Steps>> cases = {
      {"byte 0 a value that nothing wrote, and it reaches GM", [](Scene& s) { s.CopyOut(s.x, 8); }},
      {"byte 32 a value that nothing wrote", [](Scene& s) { Duplicate(s.x, 0, 8), s.CopyOut(s.x, 16); }},
      {"is read as a scalar", [](Scene& s) { Duplicate(s.x, 0, 5), s.x.GetValue(5); }},
      {"that Add at", [](Scene& s) { Duplicate(s.x, 0, 64), Add(s.y, s.y, s.x, 64), s.CopyOut(s.y, 64); }},
      {"that Axpy at", [](Scene& s) { Duplicate(s.x, 0, 64), Axpy(s.y, s.x, 2.0F, 64), s.y.GetValue(0); }},
      {"that DataCopy at", [](Scene& s) { DataCopy(s.y, s.x, 8), s.CopyOut(s.y, 8); }},
      {"that ReduceSum at",
       [](Scene& s) { Duplicate(s.x, 0, 60), ReduceSum(s.y, s.x, s.work, 64), s.CopyOut(s.y, 8); }},
      {"that Muls at",
       [](Scene& s) {
         Duplicate(s.x, 0, 60), WholeReduceMax(s.y, s.x, 64, 1, 1, 1, 8);
         Muls(s.work, s.y, 2, 8), s.CopyOut(s.work, 8);
       }},
      {"byte 576",
       [](Scene& s) {
         const auto halves = s.work.ReinterpretCast<half>();
         Duplicate(s.x, 0, 16), Cast(halves, s.x, RoundMode::CAST_RINT, 64);
         Cast(s.y, halves, RoundMode::CAST_NONE, 64), s.CopyOut(s.y, 64);
       }},
      {"byte 320",
       [](Scene& s) { Duplicate(s.x, 0, 64), Duplicate(s.x[64], 0, 12, 1, 1, 8), s.CopyOut(s.x, 128); }},
  };
  for (const auto& [expected, steps] : cases)
    EXPECT_THAT(FailureIn(steps), AllOf(HasSubstr(expected), HasSubstr("[unwritten]")));
}

TEST(Unwritten, WhatAnEarlierCoreWroteDoesNotCount) {
  EXPECT_THAT(FailureIn([](Scene& s) { GetBlockIdx() < 40 ? Duplicate(s.x, 0, 8) : s.CopyOut(s.x, 8); }, 41),
              HasSubstr("core 40"));
}

TEST(Unwritten, SumsThatNothingStartedAreReported) {
  EXPECT_THAT(StrictFailureOf([] {
                const TPipe pipe;
                const Gm<float> out(Values(256, 0));
                const auto a = Fresh<half, TPosition::A2>(256), b = Fresh<half, TPosition::B2>(256);
                const auto sums = Fresh<float, TPosition::CO1>(256);
                InitConstValue(a, {1, 1, 0, half(1)}), InitConstValue(b, {1, 1, 0, half(1)});
                PipeBarrier<PIPE_ALL>();
                Mmad(sums, a, b, {16, 16, 16, 0, false, false});
                Flag<HardEvent::M_FIX>();
                Fixpipe(out, sums, FixpipeParamsV220(16, 16, 16, 16, false));
              }),
              HasSubstr("at L0C byte 0 a value that Mmad at"));
}

TEST(Unwritten, PaddingRaisesNoAlarm) {
  const std::vector<Steps> cases = {
      [](Scene& s) { Duplicate(s.x, 0, 5), s.CopyOut(s.x, 8); },
      [](Scene& s) { Duplicate(s.x, 0, 16), Exp(s.y, s.x, 128), s.CopyOut(s.y, 16), s.y.GetValue(15); },
      [](Scene& s) { Duplicate(s.x, 0, 60), ReduceSum(s.y, s.x, s.work, 60), s.y.GetValue(0); },
      [](Scene& s) { Duplicate(s.x, 0, 64), ReduceSum(s.small, s.x, s.work, 64), s.CopyOut(s.small, 32); },
      [](Scene& s) {
        Duplicate(s.x, 0, 30, 2, 1, 8), WholeReduceSum(s.y, s.x, 30, 2, 1, 1, 8), s.y.GetValue(1);
      },
      [](Scene& s) { Exp(s.y, s.x, 64), Duplicate(s.y, 0, 64), s.CopyOut(s.y, 64); },
      [](Scene& s) {
        Duplicate(s.x, 1, 64);
        Select(s.y, Filled<uint8_t>(32, 255), s.x, s.work, SELMODE::VSEL_TENSOR_TENSOR_MODE, 64);
        s.CopyOut(s.y, 64);
      },
      // The checker cannot see what a pointer does.
      [](Scene& s) { std::fill_n(reinterpret_cast<float*>(s.x.GetPhyAddr()), 64, 1.0F), s.CopyOut(s.x, 64); },
  };
  for (size_t i = 0; i < cases.size(); ++i) EXPECT_EQ(FailureIn(cases[i]), "") << i;
}

}  // namespace
}  // namespace ascendc_test
