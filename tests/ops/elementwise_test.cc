#include "cases/elementwise.h"

#include <cmath>

#include "support/element.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

void AddOrMul(Case& c, aclDataType other_type) {
  const Typed self{c.Pick(kFloatTypes), RandomShape(c, c.Pick({1, 2, 3, 9}))};
  const Typed other{other_type, BroadcastableTo(c, self.shape)};
  const Typed out{c.Pick(kFloatTypes), self.shape};
  c.Draw(0, 1) == 0 ? Add(c, self, other, -0.75, out) : Mul(c, other, self, out);
}

TEST(Binary, MixesFloatsWithEveryTypeAtAnyRank) {
  for (const aclDataType dtype : kRealTypes) VerifyRandomCases(8, [&](Case& c) { AddOrMul(c, dtype); });
}

TEST(Binary, SplitsLargeAndTransposedTensors) {
  const Typed big{ACL_FLOAT, {1500, 1401}};
  Case streamed;
  Add(streamed, big, {ACL_FLOAT, {1401}}, 1, big);
  Verify(streamed);

  const Typed cube{ACL_BF16, {3, 130, 201}};
  Case transposed({.layouts = {{"other", {.strides = DenseStrides(cube.shape, {2, 0, 1})}}}});
  Mul(transposed, cube, cube, cube);
  Verify(transposed);
}

TEST(Binary, WrapsIntegersInThePromotedType) {
  const auto check = [](const Typed& self, const Typed& other, double a, double b, double sum) {
    Case c;
    Add(c, self, other, 1, Typed{ACL_INT64, {9}});
    c["self"].tensor->Assign({a});
    c["other"].tensor->Assign({b});
    Verify(c, {{"out", {Exactly(sum)}}});
  };
  check({ACL_INT8, {9}}, {ACL_INT8, {9}}, 100, 100, -56);
  check({ACL_UINT8, {9}}, {ACL_INT8, {9}}, 200, 100, 300);
  check({ACL_INT8, {9}}, {ACL_INT64, {}}, 100, 100, -56);
  check({ACL_INT8, {9}}, {ACL_INT64, {1}}, 100, 100, 200);
  check({ACL_INT32, {9}}, {ACL_INT32, {9}}, 2147483647, 1, -2147483648);
  check({ACL_BOOL, {9}}, {ACL_BOOL, {9}}, 1, 1, 1);
}

TEST(Binary, KeepsEveryBitOfWideTypes) {
  Case integers;
  Mul(integers, {ACL_INT64, {9}}, {ACL_INT64, {9}}, Typed{ACL_INT64, {9}});
  integers["self"].tensor->Assign({4294967297});
  integers["other"].tensor->Assign({-1000000007});
  Verify(integers);
  Execute(integers);
  EXPECT_EQ(integers["out"].Integer(8), -4294967327064771079);

  Case doubles;
  Add(doubles, {ACL_DOUBLE, {9}}, {ACL_FLOAT, {9}}, 1, std::nullopt);
  doubles["selfRef"].tensor->Assign({0x1p-40});
  doubles["other"].tensor->Assign({1});
  Verify(doubles, {{"selfRef", {Exactly(1 + 0x1p-40)}}});
}

TEST(Binary, RefusesBadArguments) {
  const Typed matrix{ACL_INT32, {3, 4}};
  Case c;
  Add(c, matrix, matrix, 1, matrix);
  ExpectSpoiledArgumentsRefused(c);
  ExpectRefusedWith(c, "other", {.shape = {3}},
                    "other has shape [3], which does not broadcast with the [3, 4] of self");
  ExpectRefusedWith(c, "other", {ACL_FLOAT},
                    "out has dtype INT32, which cannot hold a result of dtype FLOAT32");
  c["alpha"].substitute = c.Scalar("half", 0.5).value.get();
  ExpectRefused(c, ACLNN_ERR_PARAM_INVALID, "alpha is 0.5, but must be a whole number");

  Case in_place;
  Mul(in_place, matrix, matrix, std::nullopt);
  ExpectSpoiledArgumentsRefused(in_place);
  ExpectRefusedWith(in_place, "other", {.shape = {2, 3, 4}},
                    "selfRef has shape [3, 4], but must have shape [2, 3, 4]");
}

TEST(LeakyRelu, RefusesBadArguments) {
  const Typed self{ACL_FLOAT, {3, 4}};
  Case forward;
  LeakyRelu(forward, self, 0.1, self);
  ExpectSpoiledArgumentsRefused(forward);
  Case backward;
  LeakyReluBackward(backward, self, -0.1);
  ExpectSpoiledArgumentsRefused(backward);
  Case from_result;
  LeakyReluBackward(from_result, self, -0.1, true);
  ExpectRefused(from_result, ACLNN_ERR_PARAM_INVALID, "negativeSlope is -0.1, but with selfIsResult");
}

TEST(Scalars, DoNotWidenTheResultUnlessOutIsWider) {
  Case c({.plain = true});
  Describe(c, "Muls", ACL_INT32, {5});
  c["self"].tensor->Assign({3});
  c["other"].substitute = c.Scalar("half", 0.5, ACL_FLOAT).value.get();
  ExpectRefused(c, ACLNN_ERR_PARAM_INVALID,
                "other is 0.5, but must be a whole number for a result of dtype INT32");
  Argument& floats = c.Output("floats", ACL_FLOAT, {5});
  c["out"].replacement = floats.tensor.get();
  Execute(c);
  EXPECT_EQ(floats[4], 1.5);
}

TEST(Scalars, CompareExactlyWithIntegers) {
  const auto is_greater = [](aclDataType dtype, int64_t value, double bound) {
    Case c({.plain = true});
    Describe(c, "GtScalar", dtype, {1});
    c["self"].tensor->SetBits(0, FromInteger(dtype, value));
    c["other"].substitute = c.Scalar("bound", bound, ACL_FLOAT).value.get();
    Execute(c);
    return c["out"].Integer(0);
  };
  EXPECT_EQ(is_greater(ACL_INT32, 16777217, 16777216), 1);
  EXPECT_EQ(is_greater(ACL_INT64, (int64_t{1} << 60) + 1, 0x1p60), 1);
  EXPECT_EQ(is_greater(ACL_INT8, 0, -0.5), 1);
  EXPECT_EQ(is_greater(ACL_INT8, 100, 300), 0);
  EXPECT_EQ(is_greater(ACL_INT64, INT64_MIN, -INFINITY), 1);
}

TEST(Clamp, TakesInfiniteBoundsForIntegersAndNeedsOneBound) {
  Case c({.plain = true});
  Describe(c, "Clamp", ACL_INT16, {2});
  c["self"].tensor->Assign({-30000, 9});
  c["clipValueMin"].substitute = c.Scalar("none", -INFINITY, ACL_FLOAT).value.get();
  Verify(c, {{"out", {Exactly(-30000), Exactly(2)}}});
  c["clipValueMin"].substitute = c["clipValueMax"].substitute = nullptr;
  ExpectRefused(c, ACLNN_ERR_PARAM_NULLPTR, "one is needed");
}

TEST(Unary, RefusesAnotherTypeAndRankNine) {
  Case c;
  Describe(c, "Silu", ACL_FLOAT, {3});
  ExpectRefusedWith(c, "out", {ACL_FLOAT16}, "out has dtype FLOAT16, but must have that of self, FLOAT32");
  ExpectRefusedWith(c, "self", {ACL_INT32}, "self has dtype INT32, but must be FLOAT32, FLOAT16 or BFLOAT16");
  ExpectRefusedWith(c, "self", {.shape = Dims(9, 1)}, "self has rank 9");
}

TEST(Unary, StreamsLargeOutputsAtAnyAlignment) {
  for (const aclDataType dtype : {ACL_FLOAT, ACL_BF16}) {
    Case c({.on_device = true, .layouts = {{"out", {.offset = 3}}}});
    Describe(c, "Neg", dtype, {(8 << 20) / SizeOf(dtype) + 77});
    Verify(c);
  }
}

// The floats that lie closest to a multiple of pi / 2 lose the most to cancellation.
TEST(Trigonometry, StaysAccurateBesideZerosAtLargeAngles) {
  for (const char* name : {"Sin", "Cos"}) {
    Case c;
    Describe(c, name, ACL_FLOAT, {100000});
    for (int64_t i = 0; i < 100000; ++i)
      c["self"].tensor->Set(i, static_cast<double>(i < 50000 ? i : 15 * i) * M_PI_2);
    Verify(c);
  }
}

TEST(Pow, GivesWholePowersExactly) {
  Case c({.plain = true});
  Describe(c, "PowTensorTensor", ACL_FLOAT, {8000});
  Reals powers;
  for (int base = -4000; base < 4000; ++base) {
    const int exponent = std::abs(base) < 250 ? 3 : 2;
    c["self"].tensor->Set(std::ssize(powers), base);
    c["exponent"].tensor->Set(std::ssize(powers), exponent);
    powers.push_back(Exactly(std::pow(base, exponent)));
  }
  Verify(c, {{"out", powers}});
}

TEST(Gated, RefusesAnOddSize) {
  Case c({.settings = {{"dim", {1}}}});
  Describe(c, "SwiGlu", ACL_FLOAT, {2, 3});
  ExpectRefusedWith(c, "x", {.shape = {2, 7}}, "must be even");
}

}  // namespace
}  // namespace foothill::test
