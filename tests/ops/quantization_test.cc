#include "cases/quantization.h"

#include <cmath>

#include "aclnnop/aclnn_dequant_bias.h"
#include "aclnnop/aclnn_dynamic_quant_v2.h"
#include "support/element.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

TEST(DequantBias, HandlesExtremeShapes) {
  for (const Dims& shape : {Dims{25000, 3}, {3, 40001}, {4200, 1001}, {0, 5}, {5, 0}}) {
    Case c;
    DequantBias(c, ACL_BF16, ACL_INT32, shape[0], shape[1]);
    Verify(c);
  }
}

TEST(DequantBias, TakesWideRowsSideBySide) {
  for (const aclDataType bias : {ACL_INT32, ACL_FLOAT}) {
    Case c;
    DequantBias(c, ACL_BF16, bias, 7, 4128);
    Verify(c);
  }
  Case streamed({.layouts = {{"out", {.offset = 3}}}});
  DequantBias(streamed, ACL_FLOAT16, ACL_INT32, 1023, 4128);
  Verify(streamed);
}

TEST(DequantBias, DoesNotRoundAFullNaNIntoZero) {
  Case c;
  DequantBias(c, ACL_BF16, ACL_FLOAT, 2, 70);
  Encode(ACL_UINT32, 0x7FFFFFFF, c["activateScaleOptional"].tensor->AddressOf(0));
  Encode(ACL_UINT32, 0xFFFFFFFF, c["activateScaleOptional"].tensor->AddressOf(1));
  Verify(c, {{"out", {NAN}}});
}

TEST(DequantBias, AddsAnIntegerBiasExactly) {
  Case c({.absent = {"activateScaleOptional"}});
  DequantBias(c, ACL_FLOAT16, ACL_INT32, 1, 19);
  c["x"].tensor->Assign({1, 16777217, -2147483648, 2147483647});
  c["biasOptional"].tensor->Assign({2147483647, -16777216, -2147483648, -2147483648});
  c["weightScale"].tensor->Assign({0x1p-20, 1, 0x1p-20, 1});
  Verify(c, {{"out", {Exactly(2048), Exactly(1), Exactly(-4096), Exactly(-1)}}});
}

TEST(DequantBias, OverflowsToInfinityAndKeepsNaN) {
  Case c({.absent = {"activateScaleOptional", "biasOptional"}});
  DequantBias(c, ACL_FLOAT16, ACL_FLOAT, 1, 19);
  c["x"].tensor->Assign({65520, -100000, 65519, 1});
  c["weightScale"].tensor->Assign({1, 1, 1, NAN});
  Verify(c, {{"out", {INFINITY, -INFINITY, Exactly(65504), NAN}}});
}

TEST(DequantBias, RefusesWhatTheCardRefuses) {
  Case c;
  DequantBias(c, ACL_FLOAT16, ACL_FLOAT, 3, 8);
  ExpectSpoiledArgumentsRefused(c);
  ExpectRefusedWith(c, "weightScale", {.shape = {7}},
                    "aclnnDequantBias: weightScale has 7 elements, but x has 8 columns");
  ExpectRefusedWith(c, "activateScaleOptional", {.shape = {8}},
                    "activateScaleOptional has 8 elements, but x has 3 rows");
  ExpectRefusedWith(c, "biasOptional", {.shape = {1, 8}}, "biasOptional has rank 2");
  ExpectRefusedWith(c, "x", {.shape = {1, 3, 8}}, "x has rank 3");
  ExpectRefusedWith(c, "x", {.shape = {25001, 8}}, "x has 25001 rows, but the limit is 25000");
  ExpectRefusedWith(c, "x", {ACL_FLOAT}, "x has dtype FLOAT32, but must be INT32");
  ExpectRefusedWith(c, "activateScaleOptional", {ACL_FLOAT16}, "activateScaleOptional has dtype FLOAT16");
  ExpectRefusedWith(c, "weightScale", {ACL_FLOAT16}, "weightScale has dtype FLOAT16");
  ExpectRefusedWith(c, "weightScale", {ACL_BF16},
                    "outputDtype is 1, but must be 27 (BFLOAT16) when weightScale is BFLOAT16");
  ExpectRefusedWith(c, "out", {ACL_BF16}, "out has dtype BFLOAT16, but outputDtype says FLOAT16");
  for (const std::string name : {"x", "out"}) {
    ExpectRefusedWith(c, name, {.strides = {1, 3}},
                      name + " has shape [3, 8] and strides [1, 3], but must be contiguous");
  }
  for (const std::string name : {"weightScale", "activateScaleOptional", "biasOptional"}) {
    ExpectRefusedWith(c, name, {.strides = {2}}, "must be contiguous");
  }
  c.Call(PHASES(aclnnDequantBias), c["x"], c["weightScale"], nullptr, nullptr, int64_t{0}, c["out"]);
  ExpectRefused(c, ACLNN_ERR_PARAM_INVALID, "outputDtype is 0");
}

TEST(DynamicQuant, SmoothsEachGroupOfRowsWithItsOwnScales) {
  VerifyRandomCases(10, [](Case& c) {
    DynamicQuantV2(c, c.Pick(kFloatTypes), {3, 100, 301}, {0, 7, 7, 200, 300});
  });
  VerifyRandomCases(4, [](Case& c) { DynamicQuantV2(c, ACL_BF16, {5, 40001}, {2, 5}); });
}

TEST(DynamicQuant, RoundsTiesToEvenAndSurvivesDegenerateRows) {
  Case c({.absent = {"smoothScalesOptional"}});
  DynamicQuant(c, ACL_FLOAT16, {4, 4});
  c["x"].tensor->Assign({127, 0.5, 1.5, -2.5, 0, 0, 0, 0, 1, 2, NAN, 3, 1, -INFINITY, 2, 3});
  Reals y(16, Exactly(0));
  y[0] = Exactly(127);
  y[2] = Exactly(2);
  y[3] = Exactly(-2);
  Verify(c, {{"yOut", y}, {"scaleOut", {Exactly(1), Exactly(0), NAN, INFINITY}}});
}

// Ties are where a multiplication by the reciprocal would go the other way.
TEST(DynamicQuant, RoundsAsAFloatDivisionDoes) {
  constexpr int kRows = 128, kWidth = 256;
  for (const int exponent : {-120, -50, 0, 50, 118}) {
    Case c({.absent = {"smoothScalesOptional"}});
    DynamicQuant(c, ACL_BF16, {kRows, kWidth});
    Reals y;
    for (int row = 0; row < kRows; ++row) {
      const float highest = std::ldexp(static_cast<float>(128 + row), exponent);
      for (int column = 0; column < kWidth; ++column) {
        const float x = std::min(highest, std::ldexp(static_cast<float>(column), exponent));
        c["x"].tensor->Set(std::ssize(y), x);
        y.push_back(Exactly(std::nearbyint(x / (highest / 127))));
      }
    }
    Verify(c, {{"yOut", y}});
  }
}

TEST(DynamicQuant, FindsBothEndsOfRowsOfOneSign) {
  for (const double sign : {-1, 1}) {
    Case c({.absent = {"smoothScalesOptional"}});
    DynamicQuantV2(c, ACL_FLOAT16, {2, 70}, {});
    for (int i = 0; i < 140; ++i) c["x"].tensor->Set(i, sign * (10 + i * 37 % 101));
    Verify(c);
  }
}

TEST(DynamicQuant, RefusesBadArgumentsAndGroups) {
  Case plain;
  DynamicQuant(plain, ACL_BF16, {3, 8});
  ExpectSpoiledArgumentsRefused(plain);
  ExpectRefusedWith(plain, "x", {.shape = {8}}, "x has rank 1");

  Case c;
  DynamicQuantV2(c, ACL_BF16, {6, 8}, {2, 5});
  EXPECT_THROW(Execute(c), std::runtime_error);
  EXPECT_STREQ(aclGetRecentErrMsg(), "aclnnDynamicQuantV2: groupIndexOptional ends with 5, but x has 6 rows");
  c["groupIndexOptional"].tensor->Assign({7, 6});
  EXPECT_THROW(Execute(c), std::runtime_error);
  EXPECT_STREQ(aclGetRecentErrMsg(),
               "aclnnDynamicQuantV2: groupIndexOptional[1] is 6, but must be at least 7");
  EXPECT_EQ(c["yOut"].tensor->Values(), std::vector<double>(48, -1));
  c.Call(PHASES(aclnnDynamicQuantV2), c["x"], nullptr, nullptr, int64_t{ACL_INT4}, c["yOut"], c["scaleOut"],
         nullptr);
  ExpectRefused(c, ACLNN_ERR_PARAM_INVALID, "dstType is 29, but only 2 (INT8) is supported");
}

}  // namespace
}  // namespace foothill::test
