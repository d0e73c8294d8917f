// The checks that every other test relies on must be able to fail.
#include <gtest/gtest-spi.h>

#include <cmath>

#include "cases/elementwise.h"
#include "support/element.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

TEST(Harness, NoticesOneElementThatIsOffByOneUnit) {
  Case c;
  LeakyRelu(c, {ACL_BF16, {40}}, 0.5, Typed{ACL_BF16, {40}});
  c.ComputeReference();
  EXPECT_NE(c.FirstMismatch(), "");
  Execute(c);
  EXPECT_EQ(c.FirstMismatch(), "");
  const double last = c["out"][39];
  c["out"].tensor->Set(39, last + UnitInLastPlace(ACL_BF16, last));
  EXPECT_TRUE(c.FirstMismatch().starts_with("out[39] is"));
}

TEST(Harness, NoticesAWriteThatTheReferenceDoesNotExpect) {
  Case c;
  LeakyRelu(c, {ACL_FLOAT, {40}}, 0.5, std::nullopt);
  c.Reference([] {});
  testing::TestPartResultArray failures;
  {
    const testing::ScopedFakeTestPartResultReporter intercept(&failures);
    Verify(c);
  }
  ASSERT_GT(failures.size(), 0);
  EXPECT_NE(std::string(failures.GetTestPartResult(0).message()).find("outside the outputs"),
            std::string::npos);
}

TEST(Harness, NoticesTheLastBitOfALargeInteger) {
  Case c;
  Add(c, {ACL_INT64, {1}}, {ACL_INT64, {1}}, 1, Typed{ACL_INT64, {1}});
  c["self"].tensor->Assign({0x1p60});
  c["other"].tensor->Assign({0});
  c.ComputeReference();
  Execute(c);
  EXPECT_EQ(c.FirstMismatch(), "");
  c["out"].tensor->SetBits(0, (Bits{1} << 60) + 1);
  EXPECT_NE(c.FirstMismatch(), "");
}

TEST(Harness, NoticesFiveUnitsAndTheWrongZero) {
  Case c;
  Describe(c, "Tanh", ACL_FLOAT, {2});
  c["self"].tensor->Assign({-0.0, 30});
  c.ComputeReference();
  const auto accepts = [&](double zero, double one) {
    c["out"].tensor->Assign({zero, one});
    return c.FirstMismatch().empty();
  };
  EXPECT_TRUE(accepts(-0.0, 1 + 3 * 0x1p-23));
  EXPECT_FALSE(accepts(-0.0, 1 + 5 * 0x1p-23));
  EXPECT_FALSE(accepts(0.0, 1));
}

TEST(Harness, PacksInt4WithEvenElementsInTheLowNibble) {
  const Tensor packed({ACL_INT4, {3}}, Memory::kEndsAtGuard);
  packed.Assign({-8, 7, -1});
  EXPECT_EQ(packed.buffer().size(), 2);
  EXPECT_EQ(packed.buffer().data()[0], 0x78);
  EXPECT_EQ(packed.Values(), std::vector<double>({-8, 7, -1}));
}

TEST(Harness, Encodes16BitFloatsAsTheirStandardsSay) {
  const auto bits_of = [](aclDataType dtype, double value) {
    uint16_t bits = 0;
    Encode(dtype, value, &bits);
    return bits;
  };
  EXPECT_EQ(bits_of(ACL_FLOAT16, 1), 0x3C00);
  EXPECT_EQ(bits_of(ACL_FLOAT16, 65504), 0x7BFF);
  EXPECT_EQ(bits_of(ACL_FLOAT16, 65520), 0x7C00);
  EXPECT_EQ(bits_of(ACL_FLOAT16, -0x1p-24), 0x8001);
  EXPECT_EQ(bits_of(ACL_BF16, M_PI), 0x4049);
}

}  // namespace
}  // namespace foothill::test
