// CumSum, Pad, UnPad and Transpose.
#include "harness.h"

namespace ascendc_test {
namespace {

constexpr CumSumConfig kAlongRows{true, false, false};
constexpr CumSumConfig kAcrossRows{false, false, true};

template <class T>
void CheckRunningSums() {
  constexpr uint32_t kRows = 5, kColumns = 48;
  OnCore([] {
    const auto src = Ub<T>(Random(kRows * kColumns, -2, 2, 1));
    const auto along = Filled<T>(kRows * kColumns), last = Filled<T>(kColumns);
    const Values x = Read(src);
    CumSum<T, kAlongRows>(along, LocalTensor<T>(), src, {kRows, kColumns});
    CumSum<T, kAcrossRows>(src, last, src, {kRows, kColumns});
    Values down(kColumns);
    for (uint32_t row = 0; row < kRows; ++row) {
      double sum = 0;
      for (uint32_t column = 0, i = row * kColumns; column < kColumns; ++column, ++i) {
        EXPECT_TRUE(IsClose<T>(along.GetValue(i), sum += x[i], 1));
        EXPECT_TRUE(IsClose<T>(src.GetValue(i), down[column] += x[i], 1));
      }
    }
    EXPECT_EQ(Read(last), Read(src[(kRows - 1) * kColumns]));
  });
}

TEST(Rows, CumSumRunsAlongEitherAxis) {
  CheckRunningSums<float>();
  CheckRunningSums<half>();
  EXPECT_THAT(FailureOf([] {
                const TPipe pipe;
                const auto x = Filled<float>(16);
                CumSum<float, kAlongRows>(x, x, x, {2, 5});
              }),
              HasSubstr("a row has 20 bytes"));
}

TEST(Rows, PadOverwritesTheEndsOfAlignedRowsAndWidensOthers) {
  optiling::PadTiling aligned, packed;
  ASSERT_TRUE(PadTilingFunc({2, 8}, {2, 6}, 64, 4, aligned));
  ASSERT_TRUE(PadTilingFunc({2, 5}, {2, 5}, 64, 4, packed));
  OnCore([&] {
    const auto src = Ub<float>(Iota(16)), dst = Filled<float>(16);
    Pad(dst, src, {0, 2, -1}, aligned);
    EXPECT_THAT(Read(dst), ElementsAre(0, 1, 2, 3, 4, 5, -1, -1, 8, 9, 10, 11, 12, 13, -1, -1));
    Pad(src, src, {1, 2, -1}, packed);
    EXPECT_THAT(Read(src), ElementsAre(-1, 0, 1, 2, 3, 4, -1, -1, -1, 5, 6, 7, 8, 9, -1, -1));
  });
  EXPECT_FALSE(PadTilingFunc({2, 8}, {2, 9}, 64, 4, aligned));
}

TEST(Rows, UnPadPacksWhatItKeeps) {
  optiling::UnPadTiling tiling;
  ASSERT_TRUE(UnPadTilingFunc({2, 8}, 64, 4, tiling));
  OnCore([&] {
    const auto dst = Filled<float>(8, -1);
    UnPad(dst, Ub<float>(Iota(16)), {0, 5}, tiling);
    EXPECT_THAT(Read(dst), ElementsAre(0, 1, 2, 8, 9, 10, -1, -1));
  });
  EXPECT_THAT(FailureOf([&] {
                const TPipe pipe;
                UnPad(Filled<float>(16), Filled<float>(16), {0, 9}, tiling);
              }),
              HasSubstr("rightPad is 9"));
}

TEST(Rows, AscendDequantScalesEachColumn) {
  OnCore([] {
    const auto dst = Filled<half>(32, -1);
    AscendDequant(dst, Ub<int32_t>(Iota(16)), Ub<float>({0.5, 2, -1}), {2, 8, 3});
    EXPECT_THAT(Read(dst, 4), ElementsAre(0, 2, -2, -1));
    EXPECT_THAT(Read(dst[16], 4), ElementsAre(4, 18, -10, -1));
  });
}

TEST(Rows, TransposeSwapsASquareInPlace) {
  OnCore([] {
    const auto x = Ub<half>(Iota(256));
    Transpose(x, x);
    for (int i = 0; i < 256; ++i) EXPECT_EQ(x.GetValue(i), i % 16 * 16 + i / 16);
  });
}

}  // namespace
}  // namespace ascendc_test
