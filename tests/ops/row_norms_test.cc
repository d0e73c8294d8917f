#include "cases/row_norms.h"
#include "aclnnop/aclnn_add_rms_norm.h"

#include <cmath>

#include "support/verify.h"

namespace foothill::test {
namespace {

struct RowNorm {
  const char* name;
  void (*describe)(Case&, const RowNormSpec&);
  std::pair<std::string, std::string> in_place;
};

class EveryRowNorm : public testing::TestWithParam<RowNorm> {
 protected:
  static void VerifySpec(const RowNormSpec& spec, const CaseOptions& options = {}) {
    Case c(options);
    GetParam().describe(c, spec);
    Verify(c);
  }
};

INSTANTIATE_TEST_SUITE_P(
    , EveryRowNorm,
    testing::Values(RowNorm{"AdaLayerNormBackward", AdaLayerNormBackward, {"gradInputOut", "gradOut"}},
                    RowNorm{"LayerNormBackward", LayerNormBackward, {"gradInputOut", "input"}},
                    RowNorm{"RmsNormGrad", RmsNormGrad, {"dxOut", "dy"}},
                    RowNorm{"AdaLayerNorm", AdaLayerNorm, {"out", "x"}},
                    RowNorm{"AdaLayerNormV2", AdaLayerNormV2, {"out", "x"}},
                    RowNorm{"LayerNorm", LayerNorm, {"out", "input"}},
                    RowNorm{"RmsNorm", RmsNorm, {"yOut", "x"}},
                    RowNorm{"AddRmsNorm", AddRmsNorm, {"xOut", "x1"}}),
    [](const auto& info) { return info.param.name; });

TEST_P(EveryRowNorm, WorksInPlaceOnRowsOfSeveralRuns) {
  VerifySpec({ACL_FLOAT, {1, 3, 20000}}, {.in_place = {GetParam().in_place}});
}

TEST_P(EveryRowNorm, SplitsIntoChunksEveryWay) {
  VerifySpec({ACL_FLOAT, {3, 301, 130}});       // pieces of a batch
  VerifySpec({ACL_FLOAT16, {400, 1, 100}});     // many batches to a chunk
  VerifySpec({ACL_BF16, {20, 70, 129}, true});  // the same, with subtotals
  VerifySpec({ACL_FLOAT, {2, 17, 16500}});      // rows of several runs
  VerifySpec({ACL_BF16, {1, 1, 50001}});
  VerifySpec({ACL_FLOAT, {2, 30000, 2}});
}

TEST_P(EveryRowNorm, TakesShortRowsInBlocks) {
  for (const int64_t width : {1, 2, 3, 4, 6, 8, 9, 16, 17, 32, 40}) {
    const Dims shape{2, 2100 / width + 9, width};
    VerifySpec({width % 2 == 0 ? ACL_FLOAT16 : ACL_BF16, shape}, {.seed = 1, .random_layouts = true});
    VerifySpec({ACL_FLOAT, shape}, {.in_place = {GetParam().in_place}});
  }
}

TEST_P(EveryRowNorm, ReadsNothingBeyondTheLastWholeGroupOfShortRows) {
  for (const int64_t width : {3, 4, 20}) VerifySpec({ACL_FLOAT, {1, 32, width}});
}

TEST_P(EveryRowNorm, ReadsTransposedInputs) {
  for (const Dims& shape : {Dims{2, 150, 70}, {2, 150, 5}, {1, 50, 4096}, {1, 3, 4097}}) {
    const TensorSpec transposed{.strides = {shape[1], 1, shape[0] * shape[1]}};
    CaseOptions options;
    for (const char* input : {"gradOut", "dy", "input", "x"}) options.layouts.emplace_back(input, transposed);
    for (const aclDataType dtype : {ACL_FLOAT, ACL_BF16}) VerifySpec({dtype, shape}, options);
  }
}

TEST_P(EveryRowNorm, StaysAccurateFarFromZero) {
  VerifySpec({.dtype = ACL_FLOAT, .shape = {2, 3, 1000}, .values = {9999, 10001}});
  VerifySpec({.dtype = ACL_FLOAT, .shape = {1, 2, 40000}, .values = {9999, 10001}});
  VerifySpec({.dtype = ACL_FLOAT, .shape = {1, 50, 3}, .values = {9999, 10001}});
  VerifySpec({.dtype = ACL_FLOAT, .shape = {1, 50, 7}, .values = {1e10, 1e10 + 600}});  // nearly constant
}

TEST_P(EveryRowNorm, PropagatesNaNAndKeepsItInItsRow) {
  for (const aclDataType dtype : kFloatTypes) {
    for (const int64_t rows : {3, 30}) {
      Case c;
      GetParam().describe(c, {dtype, {2, rows, 21}});
      c.arguments().front().tensor->Set(42, NAN);
      Verify(c);
    }
  }
}

TEST(RowNorm, StreamsLargeOutputsAtOddWidths) {
  for (const auto describe : {AdaLayerNormBackward, AddRmsNorm}) {
    Case c;
    describe(c, {ACL_FLOAT, {1, 2100, 1001}});
    Verify(c);
  }
  Case short_rows;
  LayerNorm(short_rows, {ACL_FLOAT, {210000, 11}});
  Verify(short_rows);
}

TEST(RowNorm, DoesNotDriftDownColumnsOfShortRows) {
  Case c;
  AdaLayerNormBackward(c, {ACL_FLOAT, {1, 20000, 2}});
  c["gradOut"].tensor->Assign({0.1});
  Verify(c);
}

TEST(RowNorm, AcceptsEmptyInputs) {
  for (const auto describe : {LayerNorm, RmsNorm, AdaLayerNormV2, LayerNormBackward, RmsNormGrad}) {
    Case c;
    describe(c, {ACL_FLOAT, {2, 0, 5}});
    Verify(c);
  }
}

TEST(LayerNorm, KeepsTheVarianceOfDataFarFromZero) {
  Case c({.absent = {"weightOptional", "biasOptional"}});
  LayerNorm(c, {ACL_FLOAT, {3, 3}});
  // The mean, 10000 + 1/3, is not a float.
  c["input"].tensor->Assign({10000, 10000, 10001});
  const double rstd = 1 / std::sqrt(2.0 / 9 + 1e-5);
  Verify(c, {{"out", {-rstd / 3, -rstd / 3, 2 * rstd / 3}}, {"rstdOutOptional", {rstd}}});
}

TEST(LayerNorm, GivesZeroOnConstantRowsOfAnyWidth) {
  for (const int64_t width : {7, 1000, 100001}) {
    for (const double value : {1000.1, 16777215.0, 3e38}) {
      Case c({.absent = {"weightOptional", "biasOptional"}});
      LayerNorm(c, {ACL_FLOAT, {2, width}});
      c["input"].tensor->Assign({value});
      Verify(c, {{"out", {0}}, {"rstdOutOptional", {1 / std::sqrt(1e-5)}}});
    }
  }
}

TEST(LayerNorm, HandlesValuesWhoseSquaresOverflowFloat) {
  for (const auto describe : {LayerNorm, RmsNorm}) {
    for (const int64_t rows : {3, 50}) {
      Case c;
      describe(c, {.dtype = ACL_BF16, .shape = {rows, 40}, .values = {-1e25, 1e25}});
      Verify(c);
    }
  }
}

TEST(LayerNormBackward, LeavesMaskedOutputsAloneAndWantsTheOthers) {
  Case c;
  LayerNormBackward(c, {ACL_FLOAT, {4, 9}});
  c["gradWeightOut"].substitute = nullptr;
  ExpectRefused(c, ACLNN_ERR_PARAM_NULLPTR, "gradWeightOut is null, but outputMask[1] asks for it");
  c["gradWeightOut"].substitute.reset();

  const Argument off;
  c["outputMask"].substitute = c.MaskOf("short", {&off}).value.get();
  ExpectRefused(c, ACLNN_ERR_PARAM_INVALID, "outputMask has 1 entries, but must have 3");
  c["outputMask"].substitute = c.MaskOf("partial", {&c["gradInputOut"], &off, &off}).value.get();
  c["gradWeightOut"].tensor->Assign({7});
  Execute(c);
  EXPECT_EQ(c["gradWeightOut"].tensor->Values(), std::vector<double>(9, 7));
}

// input [-1, -1, 1, 1] with mean 0, rstd 1, scale [1, 0, 0, 0], weight 1, bias 0 and gradOut 1.
void DescribeBaseRows(Case& c, aclDataType dtype, int64_t rows) {
  AdaLayerNormBackward(c, {dtype, {rows, 4}});
  c["input"].tensor->Assign({-1, -1, 1, 1});
  c["scale"].tensor->Assign({1, 0, 0, 0});
  for (const char* name : {"gradOut", "rstd", "weightOptional"}) c[name].tensor->Assign({1});
  for (const char* name : {"mean", "biasOptional"}) c[name].tensor->Assign({0});
}

KnownAnswers BaseAnswer(double rows) {
  return {{"gradInputOut", {Exactly(0.5), Exactly(-0.5), Exactly(0), Exactly(0)}},
          {"gradScaleOut", {Exactly(-rows), Exactly(-rows), Exactly(rows), Exactly(rows)}},
          {"gradShiftOut", {Exactly(rows)}}};
}

TEST(AdaLayerNormBackward, SumsLongColumnsInFull) {
  for (const auto& [dtype, rows] :
       {std::pair{ACL_FLOAT, 1}, {ACL_BF16, 1024}, {ACL_FLOAT, 1031}, {ACL_FLOAT, 65537}}) {
    Case c;
    DescribeBaseRows(c, dtype, rows);
    Verify(c, BaseAnswer(rows));
  }
}

TEST(AdaLayerNormBackward, DoesNotDriftOverAMillionEqualTerms) {
  Case c({.absent = {"gradInputOut"}});
  AdaLayerNormBackward(c, {ACL_FLOAT, {1 << 20, 1}});
  c["gradOut"].tensor->Assign({0.1});
  Verify(c);
}

TEST(AdaLayerNormBackward, FollowsZeroAndGappedStrides) {
  Case c({.layouts = {{"gradOut", {.strides = {0, 0}}}, {"input", {.strides = {8, 2}}}}});
  DescribeBaseRows(c, ACL_FLOAT, 1);
  Verify(c, BaseAnswer(1));
}

TEST(AdaLayerNormBackward, ReachesRowsBeyond32BitOffsets) {
  const TensorSpec far_apart{ACL_FLOAT16, {2, 4}, {(int64_t{1} << 32) + 8, 1}};
  const Tensor input(far_apart, Memory::kEndsAtGuard);
  const Tensor grad_input(far_apart, Memory::kEndsAtGuard);
  input.Assign({-1, -1, 1, 1});
  Case c;
  DescribeBaseRows(c, ACL_FLOAT16, 2);
  c["input"].substitute = input.handle();
  c["gradInputOut"].substitute = grad_input.handle();
  ForEachInstructionSet([&] {
    grad_input.Assign({NAN});
    Execute(c);
    EXPECT_EQ(grad_input.Values(), (std::vector<double>{0.5, -0.5, 0, 0, 0.5, -0.5, 0, 0}));
  });
}

TEST(AdaLayerNormBackward, RefusesEveryRowOfItsErrorTable) {
  Case c;
  AdaLayerNormBackward(c, {ACL_FLOAT16, {2, 3, 8}});
  for (const std::string name : {"gradOut", "weightOptional", "biasOptional"}) {
    ExpectRefusedWith(c, name, {ACL_INT32},
                      name + " has dtype INT32, but must be FLOAT32, FLOAT16 or BFLOAT16");
  }
  for (const std::string name :
       {"input", "mean", "rstd", "scale", "shift", "gradInputOut", "gradScaleOut", "gradShiftOut"}) {
    ExpectRefusedWith(c, name, {ACL_FLOAT},
                      name + " has dtype FLOAT32, but must have that of gradOut, FLOAT16");
  }
  for (const std::string name : {"biasOptional", "gradWeightOut", "gradBiasOut"}) {
    ExpectRefusedWith(c, name, {ACL_FLOAT},
                      name + " has dtype FLOAT32, but must have that of weightOptional");
  }
  ExpectRefusedWith(c, "input", {.shape = {8}}, "input has rank 1");
  ExpectRefusedWith(c, "input", {.shape = {2, 0, 8}}, "input has shape [2, 0, 8], but must not be empty");
  ExpectRefusedWith(c, "input", {.format = ACL_FORMAT_FRACTAL_NZ}, "input has format FRACTAL_NZ");
  for (const std::string name : {"gradOut", "gradInputOut"}) {
    ExpectRefusedWith(c, name, {.shape = {3, 2, 8}}, name + " has shape [3, 2, 8]");
  }
  for (const std::string name : {"mean", "rstd"}) {
    ExpectRefusedWith(c, name, {.shape = {2, 2, 1}}, name + " has 4 elements, but input has 6 rows");
    ExpectRefusedWith(c, name, {.shape = {1, 1, 1, 1, 1, 1, 2, 3, 1}}, name + " has rank 9");
  }
  for (const std::string name : {"scale", "shift"}) {
    ExpectRefusedWith(c, name, {.shape = {2, 3, 8}},
                      name + " has shape [2, 3, 8], but must have shape [2, 8] or [2, 1, 8]");
    ExpectRefusedWith(c, name, {.shape = {8}}, name + " has shape [8]");
  }
  for (const std::string name : {"gradScaleOut", "gradShiftOut"}) {
    ExpectRefusedWith(c, name, {.shape = {2, 1, 8}},
                      name + " has shape [2, 1, 8], but must have shape [2, 8]");
  }
  for (const std::string name : {"weightOptional", "biasOptional", "gradWeightOut", "gradBiasOut"}) {
    ExpectRefusedWith(c, name, {.shape = {1, 8}}, name + " has shape [1, 8], but must have shape [8]");
  }
  for (const Dims& normalized : {Dims{}, Dims{3, 8}, Dims{7}}) {
    c["normalizedShape"].substitute = c.IntArray("other", normalized).value.get();
    ExpectRefused(c, ACLNN_ERR_PARAM_INVALID, "but must be [8], the last dimension of input");
  }
}

TEST(AdaLayerNormBackward, RefusesRankNineAndWeightsOfAThirdType) {
  Case deep;
  AdaLayerNormBackward(deep, {ACL_FLOAT, {1, 1, 1, 1, 1, 1, 1, 2, 4}});
  ExpectRefused(deep, ACLNN_ERR_PARAM_INVALID, "input has rank 9");

  Case c({.absent = {"biasOptional", "gradWeightOut", "gradBiasOut"}});
  AdaLayerNormBackward(c, {ACL_FLOAT16, {2, 4}});
  ExpectRefusedWith(c, "weightOptional", {ACL_BF16},
                    "weightOptional has dtype BFLOAT16, but must be FLOAT32 or have that of input");
}

// llama.cpp's fused call, when nothing else needs the sum.
TEST(AddRmsNorm, LetsYReplaceTheSum) {
  for (const Dims& shape : {Dims{3, 576}, {40, 8}, {2, 40000}, {900, 4096}}) {
    Case c;
    Argument& x1 = c.Input("x1", ACL_FLOAT, shape);
    Argument& x2 = c.Input("x2", ACL_FLOAT, shape, {1, 1});
    Argument& gamma = c.Input("gamma", ACL_FLOAT, {shape[1]}, {3, 3});
    Argument& y = c.Output("yOut", ACL_FLOAT, shape);
    Argument& rstd = c.Output("rstdOut", ACL_FLOAT, {shape[0], 1});
    x1.tensor->Assign({1, -3});
    const Tensor sum(y.tensor.get());
    c.Call(PHASES(aclnnAddRmsNorm), x1, x2, gamma, 0.0, y, rstd, sum.handle());
    c.Reference([&] {
      for (int64_t i = 0; i < y.count(); ++i) y.Expect(i, i % 2 == 0 ? 3 : -3);
      rstd.expected.assign(shape[0], 0.5);
    });
    Verify(c);
  }
}

}  // namespace
}  // namespace foothill::test
