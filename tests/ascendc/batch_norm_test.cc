#include "harness.h"

namespace ascendc_test {
namespace {

BatchNormTiling TilingFor(const ge::Shape& padded, const ge::Shape& origin, uint32_t type_size) {
  optiling::BatchNormTiling tiling;
  GetBatchNormNDTilingInfo(padded, origin, 1 << 20, type_size, false, tiling);
  return tiling;
}

TEST(BatchNorm, GivesTheReferencePagesDigits) {
  OnCore([] {
    const auto y = Filled<float>(64), mean = Filled<float>(8), variance = Filled<float>(8);
    BatchNorm<float, false, false>(y, mean, variance, Ub<float>(Iota(64)), Ub<float>(Iota(8)),
                                   Ub<float>(Iota(8)), 0.01F, TilingFor({8, 4, 2}, {8, 4, 2}, 4));
    const float rows[] = {0,          -0.091073155F, 0.6907122F, 2.345356F,
                          4.8728585F, 8.27322F,      12.546439F, 17.692516F};
    for (int i = 0; i < 64; ++i) EXPECT_EQ(y.GetValue(i), rows[i / 8]) << i;
    EXPECT_EQ(Read(mean), Iota(8, 28));
    EXPECT_THAT(Read(variance), Each(336));
  });
}

// `output_offset` places the output that many elements into the input's buffer; negative gives it its own.
template <class T, bool kBasicBlock = false>
void ExpectFormula(int64_t padded, int64_t batches, int64_t columns, int64_t output_offset) {
  OnCore([=] {
    const auto x = Ub<T>(Random(padded * columns + std::max<int64_t>(output_offset, 0), -3, 9, 1));
    const auto y = output_offset < 0 ? Filled<T>(padded * columns) : x[output_offset];
    const auto gamma = Ub<T>(Random(padded, -2, 2, 2)), beta = Ub<T>(Random(padded, -2, 2, 3));
    const auto mean = Filled<T>(columns), variance = Filled<T>(columns);
    const Values in = Read(x);
    const ge::Shape shape({padded, 2, columns / 2}), origin({batches, 2, columns / 2});
    uint32_t most = 0, least = 0;
    ASSERT_TRUE(GetBatchNormMaxMinTmpSize(shape, origin, sizeof(T), false, most, least, kBasicBlock));
    ASSERT_LE(least, most);
    BatchNorm<T, false, kBasicBlock>(y, mean, variance, x, gamma, beta, Filled<uint8_t>(least), T(0.125),
                                     TilingFor(shape, origin, sizeof(T)));
    for (int64_t j = 0; j < columns; ++j) {
      double m = 0, v = 0;
      for (int64_t b = 0; b < batches; ++b) m += in[b * columns + j] / static_cast<double>(batches);
      for (int64_t b = 0; b < batches; ++b)
        v += std::pow(in[b * columns + j] - m, 2) / static_cast<double>(batches);
      ASSERT_TRUE(IsClose<T>(mean.GetValue(j), m, 3));
      ASSERT_TRUE(IsClose<T>(variance.GetValue(j), v, v));
      for (int64_t b = 0; b < batches; ++b) {
        const double expected =
            (in[b * columns + j] - m) / std::sqrt(v + 0.125) * gamma.GetValue(b) + beta.GetValue(b);
        ASSERT_TRUE(IsClose<T>(y.GetValue(b * columns + j), expected, 1));
      }
    }
  });
}

TEST(BatchNorm, MatchesTheFormula) {
  ExpectFormula<float>(8, 8, 24, -1);
  ExpectFormula<float>(8, 5, 40, 0);
  ExpectFormula<float>(16, 16, 16, 8);
  ExpectFormula<float>(2000, 1999, 8, 0);
  ExpectFormula<float, true>(32, 32, 512, -1);
  ExpectFormula<half>(16, 9, 48, -1);
  ExpectFormula<half, true>(144, 136, 128, 0);
}

TEST(BatchNorm, KeepsASmallVarianceBesideALargeMean) {
  OnCore([] {
    const auto x = Filled<float>(64, 9999), mean = Filled<float>(8), variance = Filled<float>(8);
    for (int64_t b = 1; b < 8; b += 2) Duplicate(x[b * 8], 10001, 8);
    BatchNorm(x, mean, variance, x, Filled<float>(8, 1), Filled<float>(8), 1e-5F,
              TilingFor({8, 1, 8}, {8, 1, 8}, 4));
    EXPECT_THAT(Read(mean), Each(10000));
    EXPECT_THAT(Read(variance), Each(1));
    EXPECT_FLOAT_EQ(x.GetValue(0), -0.999995F);
    EXPECT_FLOAT_EQ(x.GetValue(8), 0.999995F);
  });
}

const Values kConstants = {1, 0.1, 1000.1, -3333.3, 54321.7, 16777215, -1e-30, 3e38};

template <class T>
void ExpectBetaOnConstantColumns(int64_t batches) {
  OnCore([=] {
    const int64_t padded = (batches + 15) / 16 * 16;
    const auto x = Filled<T>(padded * 16), mean = Filled<T>(16), variance = Filled<T>(16);
    for (int64_t i = 0; i < padded * 16; ++i) {
      const double value = kConstants[i % 8] / (i % 16 < 8 ? 1 : 7);  // The second half does not overflow.
      x.SetValue(i, sizeof(T) == 2 ? std::fmod(value, 60000) : value);
    }
    const Values first_row = Read(x, 16);
    BatchNorm(x, mean, variance, x, Filled<T>(padded, 3), Filled<T>(padded, 2), T(1e-3),
              TilingFor({padded, 1, 16}, {batches, 1, 16}, sizeof(T)));
    EXPECT_THAT(Read(x, batches * 16), Each(2));
    EXPECT_EQ(Read(mean), first_row);
    EXPECT_THAT(Read(variance), Each(0));
  });
}

TEST(BatchNorm, GivesBetaOnConstantColumnsOfAnySize) {
  for (const int64_t batches : {1, 3, 24, 67, 1999}) {
    ExpectBetaOnConstantColumns<float>(batches);
    ExpectBetaOnConstantColumns<half>(batches);
  }
}

TEST(BatchNorm, KeepsInfinityAndNaNToTheirOwnColumns) {
  OnCore([] {
    const auto x = Filled<float>(64, 1), mean = Filled<float>(8), variance = Filled<float>(8);
    x.SetValue(8, INFINITY);
    x.SetValue(17, NAN);
    BatchNorm(x, mean, variance, x, Filled<float>(8, 1), Filled<float>(8, 2), 1e-5F,
              TilingFor({8, 1, 8}, {8, 1, 8}, 4));
    EXPECT_THAT(Read(mean, 3), ElementsAre(INFINITY, testing::IsNan(), 1));
    EXPECT_THAT(Read(x, 3), ElementsAre(testing::IsNan(), testing::IsNan(), 2));
  });
}

TEST(LayerNorm, GivesBetaOnConstantRows) {
  OnCore([] {
    constexpr int64_t kWidth = 1000;
    const auto x = Filled<float>(8 * kWidth), mean = Filled<float>(8), variance = Filled<float>(8);
    for (int64_t row = 0; row < 8; ++row) Duplicate(x[row * kWidth], kConstants[row], kWidth);
    optiling::LayerNormTiling tiling;
    GetLayerNormNDTilingInfo(ge::Shape({1, 8, kWidth}), 1 << 20, 4, false, tiling);
    LayerNorm(x, mean, variance, x, Filled<float>(kWidth, 3), Filled<float>(kWidth, 2), 1e-5F, tiling);
    EXPECT_THAT(Read(x), Each(2));
  });
}

TEST(BatchNorm, TilingRefusesWhatThePageDoes) {
  const auto refusal = [](const ge::Shape& padded, const ge::Shape& origin, uint32_t room, uint32_t size,
                          bool basic) {
    optiling::BatchNormTiling tiling;
    return std::string(GetBatchNormNDTilingInfo(padded, origin, room, size, false, tiling, basic)
                           ? ""
                           : aclGetRecentErrMsg());
  };
  EXPECT_THAT(refusal({8, 3, 2}, {8, 3, 2}, 4096, 4, false), HasSubstr("S*H is 6"));
  EXPECT_THAT(refusal({5, 4, 2}, {5, 4, 2}, 4096, 4, false), HasSubstr("gamm and beta"));
  EXPECT_THAT(refusal({8, 8}, {8, 8}, 4096, 4, false), HasSubstr("[B, S, H]"));
  EXPECT_THAT(refusal({8, 4, 2}, {9, 4, 2}, 4096, 4, false), HasSubstr("does not fit"));
  EXPECT_THAT(refusal({8, 0, 2}, {8, 0, 2}, 4096, 4, false), HasSubstr("elements"));
  EXPECT_THAT(refusal({8, 4, 2}, {8, 4, 2}, 4096, 8, false), HasSubstr("typeSize"));
  EXPECT_THAT(refusal({8, 4, 2}, {8, 4, 2}, 32, 4, false), HasSubstr("temporary space"));
  EXPECT_THAT(refusal({8, 4, 8}, {8, 4, 8}, 4096, 4, true), HasSubstr("isBasicBlock"));
  EXPECT_THAT(refusal({8, 8, 8}, {7, 8, 8}, 4096, 4, true), HasSubstr("isBasicBlock"));
  EXPECT_THAT(refusal({8, 32, 64}, {8, 32, 64}, 4096, 4, true), HasSubstr("isBasicBlock"));
  EXPECT_EQ(refusal({8, 31, 64}, {8, 31, 64}, 4096, 4, true), "");
}

TEST(BatchNorm, KernelNamesEachBrokenConstraint) {
  struct Operands {
    LocalTensor<float> y = Filled<float>(72), mean = Filled<float>(8), variance = Filled<float>(8);
    LocalTensor<float> x = Filled<float>(64), gamma = Filled<float>(8);
    LocalTensor<uint8_t> tmp = Filled<uint8_t>(1024);
    BatchNormTiling tiling = TilingFor({8, 4, 2}, {8, 4, 2}, 4);
    void Run() const { BatchNorm(y, mean, variance, x, gamma, gamma, tmp, 0.01F, tiling); }
  };
  const auto failure = [](const std::function<void(Operands&)>& spoil) {
    return FailureOf([&] {
      const TPipe pipe;
      Operands operands;
      spoil(operands);
      operands.Run();
    });
  };
  EXPECT_EQ(failure([](Operands&) {}), "");
  EXPECT_THAT(failure([](Operands& o) { o.y = o.y[1]; }),
              AllOf(HasSubstr("output"), HasSubstr("[alignment]")));
  EXPECT_THAT(failure([](Operands& o) { o.x = o.x[8]; }), AllOf(HasSubstr("inputX"), HasSubstr("needs 256")));
  EXPECT_THAT(failure([](Operands& o) { o.variance = o.mean; }), HasSubstr("[overlap]"));
  EXPECT_THAT(failure([](Operands& o) { o.tmp = Filled<uint8_t>(32); }), HasSubstr("sharedTmpBuffer"));
  EXPECT_THAT(failure([](Operands& o) { o.tiling = {}; }), HasSubstr("was not filled"));
  EXPECT_THAT(failure([](Operands& o) {
                o.tiling = TilingFor({8, 3, 2}, {8, 3, 2}, 4);
              }),
              HasSubstr("S*H is 6"));
  EXPECT_THAT(failure([](Operands& o) {
                o.tiling = TilingFor({16, 4, 4}, {16, 4, 4}, 2);
              }),
              HasSubstr("[type]"));
  EXPECT_THAT(failure([](Operands& o) {
                BatchNorm<float, false, true>(o.y, o.mean, o.variance, o.x, o.gamma, o.gamma, 1, o.tiling);
              }),
              HasSubstr("isBasicBlock"));
}

TEST(Platform, DescribesAnAtlasA2) {
  using platform_ascendc::PlatformAscendCManager;
  uint64_t bytes = 0;
  PlatformAscendCManager::GetInstance()->GetCoreMemSize(platform_ascendc::CoreMemType::UB, bytes);
  EXPECT_EQ(bytes, 196352U);
  EXPECT_EQ(PlatformAscendCManager::GetInstance("Ascend910B1")->GetCoreNumAiv(), 48U);
  EXPECT_EQ(PlatformAscendCManager::GetInstance("Ascend910B4")->GetCoreNumAic(), 20U);
  EXPECT_EQ(ge::Shape(std::vector<int64_t>{2, 3, 4}).GetShapeSize(), 24);
}

}  // namespace
}  // namespace ascendc_test
