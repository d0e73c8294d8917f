#include "products.h"

namespace ascendc_test {
namespace {

namespace host = matmul_tiling;

host::MultiCoreMatmulTiling Chooser(int m, int n, int k, int cores,
                                    host::DataType type = host::DataType::DT_FLOAT16) {
  host::MultiCoreMatmulTiling chooser;
  chooser.SetDim(cores);
  chooser.SetAType(host::TPosition::GM, host::CubeFormat::ND, type);
  chooser.SetBType(host::TPosition::GM, host::CubeFormat::ND, type);
  chooser.SetShape(m, n, k);
  chooser.SetOrgShape(m, n, k);
  return chooser;
}

int PartsOf(int total, int share) { return (total + share - 1) / share; }

TEST(CubeTiling, CoversTheProductAndFitsTheMemories) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Draws draw(seed);
    const int m = draw(1, 5000), n = draw(1, 5000), k = draw(1, 5000), cores = draw(1, 48), kind = draw(0, 2);
    const int base_m = draw.Coin() ? -1 : 16 * draw(1, 8), base_n = draw.Coin() ? -1 : 16 * draw(1, 16);
    const host::DataType types[] = {host::DataType::DT_INT8, host::DataType::DT_FLOAT16,
                                    host::DataType::DT_FLOAT};
    auto chooser = Chooser(m, n, k, cores, types[kind]);
    chooser.SetFixSplit(base_m, base_n, -1);
    TCubeTiling t;
    SCOPED_TRACE(seed);
    ASSERT_EQ(chooser.GetTiling(t), 0);
    ASSERT_THAT((std::vector{t.M, t.N, t.Ka, t.Kb, t.singleCoreK}), ElementsAre(m, n, k, k, k));
    ASSERT_EQ(t.usedCoreNum, PartsOf(m, t.singleCoreM) * PartsOf(n, t.singleCoreN));
    ASSERT_LE(t.usedCoreNum, cores);
    ASSERT_THAT((std::vector{t.baseM % 16, t.baseN % 16, t.baseK % 16}), Each(0));
    ASSERT_TRUE((base_m == -1 || t.baseM == base_m) && (base_n == -1 || t.baseN == base_n));
    ASSERT_LE(t.baseM * t.baseN * 4 * t.dbL0C, 128 << 10);
    ASSERT_LE((t.baseM * t.baseK * t.dbL0A) << kind, 64 << 10);
    ASSERT_LE((t.baseN * t.baseK * t.dbL0B) << kind, 64 << 10);
  }
}

TEST(CubeTiling, MakesEqualPartsOfWholeTilesWheneverItCan) {
  for (unsigned seed = 0; seed < 2000; ++seed) {
    Draws draw(seed);
    const int down = draw(1, 8), across = draw(1, 6), base_m = 16 * draw(1, 8), base_n = 16 * draw(1, 8);
    const int m = down * base_m * draw(1, 7), n = across * base_n * draw(1, 7);
    auto chooser = Chooser(m, n, 100, down * across);
    chooser.SetFixSplit(draw.Coin() ? base_m : -1, draw.Coin() ? base_n : -1, -1);
    TCubeTiling t;
    SCOPED_TRACE(seed);
    ASSERT_EQ(chooser.GetTiling(t), 0);
    ASSERT_EQ(t.usedCoreNum, down * across);
    ASSERT_THAT(
        (std::vector{m % t.singleCoreM, n % t.singleCoreN, t.singleCoreM % t.baseM, t.singleCoreN % t.baseN}),
        Each(0));
  }
}

TEST(CubeTiling, ObeysWhatTheHostFixes) {
  auto chooser = Chooser(1024, 640, 256, 2);
  chooser.SetFixSplit(256, 128, -1);
  chooser.SetTraverse(host::MatrixTraverse::FIRSTN);
  chooser.EnableBias(true);
  optiling::TCubeTiling t;
  ASSERT_EQ(chooser.GetTiling(t), 0);
  EXPECT_THAT((std::vector{t.get_singleCoreM(), t.get_singleCoreN(), t.get_isBias(), t.get_iterateOrder()}),
              ElementsAre(512, 640, 1, 1));
  EXPECT_EQ(t.GetDataSize() % sizeof(uint64_t), 0U);

  // There are then more parts than cores.
  chooser.SetSingleShape(256, 128, -1);
  ASSERT_EQ(chooser.GetTiling(t), 0);
  EXPECT_THAT((std::vector{t.singleCoreM, t.singleCoreN, t.usedCoreNum}), ElementsAre(256, 128, 2));

  host::MatmulApiTiling single;
  single.SetShape(1000, 1000, 1000);
  single.SetCType(host::TPosition::VECIN, host::CubeFormat::ND, host::DataType::DT_FLOAT);
  single.SetBufferSpace(-1, -1, 8192);
  ASSERT_EQ(single.GetTiling(t), 0);
  EXPECT_THAT((std::vector{t.singleCoreM, t.singleCoreN, t.usedCoreNum, t.baseM * t.baseN * 4}),
              ElementsAre(1000, 1000, 1, 8192));
}

TEST(CubeTiling, SaysWhyThereIsNone) {
  using Change = std::function<void(host::MultiCoreMatmulTiling&)>;
  const std::pair<Change, const char*> cases[] = {
      {[](auto& c) { c.SetFixSplit(256, 256, -1); }, "256 x 256, but L0C holds 32768 sums"},
      {[](auto& c) { c.SetFixSplit(128, 128, 512); }, "128 x 512, but L0A holds 32768 elements"},
      {[](auto& c) { c.SetFixSplit(100, -1, -1); }, "multiples of 16"},
      {[](auto& c) { c.SetFixSplit(0, -1, -1); }, "SetFixSplit was given 0"},
      {[](auto& c) { c.SetShape(64, -5, 64); }, "SetShape was given 64, -5 and 64"},
      {[](auto& c) { c.SetDim(0); }, "SetDim was given 0"},
      {[](auto& c) { c.SetBufferSpace(100, -1, -1); }, "leaves 100 of L1"},
      {[](auto& c) { c = host::MultiCoreMatmulTiling(); }, "neither SetShape nor SetOrgShape"},
  };
  for (const auto& [change, reason] : cases) {
    auto chooser = Chooser(512, 512, 512, 1);
    change(chooser);
    TCubeTiling tiling;
    testing::internal::CaptureStderr();
    EXPECT_EQ(chooser.GetTiling(tiling), -1);
    EXPECT_THAT(testing::internal::GetCapturedStderr(), HasSubstr(reason));
    EXPECT_EQ(tiling.M, 0);
  }
}

}  // namespace
}  // namespace ascendc_test
