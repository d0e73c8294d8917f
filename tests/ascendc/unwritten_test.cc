#include "products.h"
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

// Gives the tensor that the last of some random calls wrote.
LocalTensor<float> RandomCalls(unsigned seed, bool starts_as_nan) {
  Draws draw(seed);
  const std::array tensors = {Fresh(512), Fresh(512), Fresh(512)};
  const auto halves = Fresh<half>(512);
  if (starts_as_nan) {
    for (const auto& tensor : tensors) Duplicate(tensor, NAN, 512);
    Duplicate(halves, half(NAN), 512);
  }
  int to = 0;
  for (int step = 0; step < 12; ++step) {
    to = draw(0, 2);
    const auto dst = tensors[to][8 * draw(0, 1)], a = tensors[(to + 1) % 3],
               b = tensors[draw(0, 2)][8 * draw(0, 1)];
    const int count = draw(1, 500), mask = draw(1, 64), repeats = draw(1, 3), stride = draw(1, 2);
    switch (draw(0, 6)) {
      case 0:
        Duplicate(dst, 1, count);
        break;
      case 1:
        Duplicate(dst, 1, mask, repeats, stride, 16);
        break;
      case 2:
        Add(dst, a, dst, count);
        break;
      case 3:
        Max(dst, a, a, mask, repeats, {stride, 1, 1, 16, 8, 8});
        break;
      case 4:
        Cast(halves, b, RoundMode::CAST_RINT, count);
        break;
      case 5:
        Cast(dst, halves, RoundMode::CAST_NONE, count);
        break;
      default:
        dst.SetValue(count, 1);
    }
  }
  return tensors[to];
}

TEST(Unwritten, SpreadsAsNanWould) {
  int unwritten = 0, written = 0;
  for (unsigned seed = 0; seed < 40; ++seed) {
    Values values;
    OnCores(1, [&] {
      const TPipe pipe;
      values = Read(RandomCalls(seed, true));
    });
    for (size_t i = 0; i < values.size(); ++i) {
      const bool is_nan = std::isnan(values[i]);
      // Only where a run of either kind starts or ends.
      if (i > 0 && i + 1 < values.size() && is_nan == std::isnan(values[i - 1]) &&
          is_nan == std::isnan(values[i + 1]))
        continue;
      const std::string failure = StrictFailureOf([&] {
        const TPipe pipe;
        RandomCalls(seed, false).GetValue(i);
      });
      ASSERT_EQ(failure.ends_with("[unwritten]"), is_nan)
          << "seed " << seed << ", element " << i << ": " << failure;
      ++(is_nan ? unwritten : written);
    }
  }
  EXPECT_GT(std::min(unwritten, written), 100);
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
