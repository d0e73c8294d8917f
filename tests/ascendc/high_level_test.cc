#include "harness.h"

namespace ascendc_test {
namespace {

TEST(HighLevel, BroadcastsAlongEitherAxis) {
  OnCore([] {
    const auto src = Ub<half>({1, 2, 3}), dst = Filled<half>(6);
    const uint32_t tall[] = {3, 2}, column[] = {3, 1}, wide[] = {2, 3}, row[] = {1, 3};
    BroadCast<half, 2, 1>(dst, src, tall, column);
    EXPECT_THAT(Read(dst), ElementsAre(1, 1, 2, 2, 3, 3));
    Broadcast<half, 2, 0>(dst, src, wide, row, Filled<uint8_t>(32));
    EXPECT_THAT(Read(dst), ElementsAre(1, 2, 3, 1, 2, 3));
    const auto powers = Ub<int32_t>({0, 1, 5});
    Power(powers, -3, powers);
    EXPECT_THAT(Read(powers), ElementsAre(1, -3, -243));
  });
}

template <class T>
void ExpectRowCalls() {
  constexpr int kRows = 3, kLength = 48;
  const ge::Shape shape({1, kRows, kLength});
  const auto x = Ub<T>(Random(kRows * kLength, -3, 5, 7)), gamma = Ub<T>(Random(kLength, 1, 2, 8));
  const auto soft = Filled<T>(kRows * kLength), layer = Filled<T>(kRows * kLength),
             rms = Filled<T>(kRows * kLength);
  const auto mean = Filled<T>(kRows), variance = Filled<T>(kRows);
  const auto sums = Filled<float>(kRows * 8), maxima = Filled<float>(kRows * 8);
  SoftMaxTiling soft_tiling;
  LayerNormTiling layer_tiling;
  RmsNormTiling rms_tiling;
  ASSERT_TRUE(
      SoftMaxTilingFunc(shape, sizeof(T), GetSoftMaxMinTmpSize(shape, sizeof(T), false), soft_tiling));
  ASSERT_TRUE(GetLayerNormNDTilingInfo(shape, 4096, sizeof(T), false, layer_tiling));
  ASSERT_TRUE(GetRmsNormTilingInfo(shape, shape, 4096, sizeof(T), rms_tiling));
  SoftMax<T>(soft, sums, maxima, x, soft_tiling, {kRows, kLength, kRows, 40});
  LayerNorm(layer, mean, variance, x, gamma, gamma, T(0.125), layer_tiling);
  RmsNorm(rms, x, gamma, Filled<uint8_t>(256), T(0.125), rms_tiling);

  for (int r = 0; r < kRows; ++r) {
    const Values row = Read(x[r * kLength], kLength);
    const double largest = *std::max_element(row.begin(), row.begin() + 40);
    double m = 0, squares = 0, total = 0;
    for (int i = 0; i < kLength; ++i) {
      m += row[i] / kLength;
      squares += row[i] * row[i] / kLength;
      total += i < 40 ? std::exp(row[i] - largest) : 0;
    }
    EXPECT_EQ(maxima(r * 8 + 7), largest);
    EXPECT_TRUE(IsClose<float>(sums(r * 8), total, total));
    EXPECT_TRUE(IsClose<T>(mean(r), m, 1));
    EXPECT_TRUE(IsClose<T>(variance(r), squares - m * m, 1));
    for (int i = 0; i < kLength; ++i) {
      const double g = gamma(i);
      ASSERT_TRUE(IsClose<T>(soft(r * kLength + i), i < 40 ? std::exp(row[i] - largest) / total : 0, 0.01));
      ASSERT_TRUE(
          IsClose<T>(layer(r * kLength + i), (row[i] - m) / std::sqrt(squares - m * m + 0.125) * g + g, 1));
      ASSERT_TRUE(IsClose<T>(rms(r * kLength + i), row[i] / std::sqrt(squares + 0.125) * g, 1));
    }
  }
}

TEST(HighLevel, RowCallsMatchTheirFormulas) {
  OnCore(ExpectRowCalls<float>);
  OnCore(ExpectRowCalls<half>);
}

}  // namespace
}  // namespace ascendc_test
