#include "aclnnop/aclnn_mm.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "aclnnop/aclnn_weight_quant_batch_matmul_v2.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

TEST(Products, DoNotDriftOverLongSums) {
  constexpr int64_t kDepth = 1000003;
  for (const int64_t side : {2, 13}) {
    for (const bool is_transposed : {false, true}) {
      // Repeated elements keep it small.
      Case c({.layouts = {{"self", {.strides = {0, 1}}},
                          {"mat2", {.strides = is_transposed ? Dims{1, 0} : Dims{0, 1}}}}});
      Argument& x = c.Input("self", ACL_FLOAT, {side, side == 2 ? kDepth : kDepth / 8}, {0.1, 0.1});
      Argument& y = c.Input("mat2", ACL_FLOAT, {x.shape()[1], side}, {0.7, 0.7});
      Argument& out = c.Output("out", ACL_FLOAT, {side, side});
      c.Call(PHASES(aclnnMm), x, y, out, 0);
      c.Reference([&] { out.expected.assign(side * side, x[0] * y[0] * static_cast<double>(x.shape()[1])); });
      Verify(c);
    }
  }
}

TEST(Products, CrossEveryTileBoundary) {
  for (const Dims& sizes : {Dims{281, 300, 70}, {14, 40, 1700}, {3, 33, 4200}, {12, 16500, 13}}) {
    for (const char* name : {"Addmm", "WeightQuantBatchMatmulV2"}) {
      VerifyRandomCases(2,
                        [&](Case& c) {
                          Describe(c, name, ACL_FLOAT16, {sizes[0], sizes[1]});
                        },
                        {.settings = {{"columns", {sizes[2]}}}});
    }
  }
}

TEST(Products, CarryNanAndInfinityThroughZeros) {
  for (const int64_t rows : {1, 20}) {
    for (const char* name : {"Mm", "WeightQuantBatchMatmulV2"}) {
      Case c({.absent = {"antiquantOffset"},
              .plain = true,
              .settings = {{"columns", {40}}, {"transposed", {1}}}});
      Describe(c, name, ACL_FLOAT16, {rows, 64});
      c.arguments()[1].tensor->Assign({0, 1, -2});
      c.arguments()[0].tensor->Set(37, HUGE_VAL);
      Verify(c);
    }
  }
}

TEST(Products, ReadWeightsWhereTheyLie) {
  for (const char* name : {"Mm", "Matmul", "Gemm", "Baddbmm", "WeightQuantBatchMatmulV2"}) {
    for (uint64_t seed = 0; seed < 30; ++seed) {
      Case c({.seed = seed, .random_layouts = true});
      Operators().at(name).Describe(c);
      EXPECT_EQ(WorkspaceSizeOf(c), 0) << c.Describe();
    }
  }
}

TEST(Products, NameWhatDoesNotFit) {
  Case c({.plain = true});
  Describe(c, "Matmul", ACL_FLOAT, {2, 3, 4});
  ExpectRefusedWith(c, "mat2", {.shape = {2, 6, 5}}, "self has 4 columns, but mat2 has 6 rows");
  ExpectRefusedWith(c, "mat2", {.shape = {3, 4, 5}}, "self has batches [2] and mat2 has [3]");
  ExpectRefusedWith(c, "mat2", {.shape = {2, 4, 6}},
                    "out has shape [2, 3, 5], but must have shape [2, 3, 6]");
  ExpectRefusedWith(c, "out", {.format = ACL_FORMAT_FRACTAL_NZ}, "out has format FRACTAL_NZ");
  ExpectRefusedWithValues(c, "cubeMathType", {4}, "cubeMathType is 4");
}

// ggml's layout: a column's values lie together, as its scales do.
TEST(WeightQuant, DecodesRowsOfEveryLength) {
  for (const aclDataType type : {ACL_INT8, ACL_INT4}) {
    for (const Dims& shape : {Dims{1, 32}, {1, 96}, {2, 576}, {3, 160}, {1, 16384}, {1, 32864}}) {
      for (const int64_t group : {32, 96, 0}) {
        Case c({.absent = {"antiquantOffset"},
                .plain = true,
                .settings = {{"columns", {shape[1] > 999 ? 5 : 39}},
                             {"transposed", {1}},
                             {"right type", {type}},
                             {"group", {group}}}});
        Describe(c, "WeightQuantBatchMatmulV2", ACL_FLOAT16, shape);
        Verify(c);
      }
    }
  }
}

TEST(WeightQuant, RoundsAndSaturatesAnInt8Result) {
  Case c({.random_layouts = true});
  const auto input = [&](const char* name, aclDataType dtype, const Dims& shape,
                         const std::vector<double>& values) -> Argument& {
    Argument& argument = c.Input(name, dtype, shape);
    for (int64_t i = 0; i < argument.count(); ++i) argument.tensor->Set(i, values[i]);
    return argument;
  };
  c.KeepContiguous();
  Argument& y = c.Output("y", ACL_INT8, {2, 4});
  c.Call(PHASES(aclnnWeightQuantBatchMatmulV2), input("x", ACL_FLOAT16, {2, 1}, {1, -1}),
         input("weight", ACL_INT8, {1, 4}, {5, 7, 100, 1}), input("antiquantScale", ACL_FLOAT16, {1}, {0.5}),
         nullptr, input("quantScale", ACL_FLOAT, {4}, {1, 1, 4, 1.5}),
         input("quantOffset", ACL_FLOAT, {4}, {0, 0, 0, 3}), nullptr, c.Integer("antiquantGroupSize", 0), y);
  c.Reference([&] { y.expected = {2, 4, 127, 4, -2, -4, -128, 2}; });
  Verify(c);
  ExpectRefusedWith(c, "y", {ACL_FLOAT16}, "y has dtype FLOAT16, but must be INT8");
  ExpectRefusedWithValues(c, "antiquantGroupSize", {48}, "antiquantGroupSize is 48");
}

TEST(TransMatmulWeight, NeedsNoMoreElements) {
  Case c;
  const auto size_of = [&](const Dims& shape, uint64_t& size) {
    return aclnnCalculateMatmulWeightSizeV2(
        static_cast<const aclIntArray*>(c.IntArray("", shape).Pass().pointer), ACL_FLOAT16, &size);
  };
  uint64_t size = 0;
  Must(size_of({17, 5}, size));
  EXPECT_TRUE(FailedWith(size_of({17}, size), 161002, "tensorShape is [17]"));
  EXPECT_TRUE(FailedWith(size_of({-1, 5}, size), 161002, "negative"));
  EXPECT_TRUE(FailedWith(size_of({INT64_MAX, 5}, size), 161002, "overflows"));
  EXPECT_EQ(size, 85);
}

}  // namespace
}  // namespace foothill::test
