#include "cases/batch_norms.h"

#include <cmath>

#include "support/verify.h"

namespace foothill::test {
namespace {

struct ChannelOperator {
  const char* name;
  void (*describe)(Case&, const BatchNormSpec&);
};

CaseOptions ChannelsLast(const Dims& shape) {
  CaseOptions options;
  for (const char* name : {"x", "input", "gradOut", "output", "gradInput"}) {
    options.layouts.emplace_back(name, TensorSpec{.strides = ChannelsLastStrides(shape)});
  }
  return options;
}

class EveryBatchNorm : public testing::TestWithParam<ChannelOperator> {
 protected:
  static void VerifySpec(const BatchNormSpec& spec, const CaseOptions& options = {}) {
    Case c(options);
    GetParam().describe(c, spec);
    Verify(c);
  }
};

INSTANTIATE_TEST_SUITE_P(, EveryBatchNorm,
                         testing::Values(ChannelOperator{"Reduce", BatchNormReduce},
                                         ChannelOperator{"Stats", BatchNormStats},
                                         ChannelOperator{"Forward", BatchNorm},
                                         ChannelOperator{"Elemt", BatchNormElemt},
                                         ChannelOperator{"Backward", BatchNormBackward},
                                         ChannelOperator{"ReduceBackward", BatchNormReduceBackward},
                                         ChannelOperator{"ElemtBackward", BatchNormElemtBackward}),
                         [](const auto& info) { return info.param.name; });

TEST_P(EveryBatchNorm, SplitsIntoChunksEveryWay) {
  for (const Dims& shape :
       {Dims{101, 50, 7, 7}, {3, 3, 130, 131}, {2, 2100, 17}, {20, 9, 16, 17}, {70001, 1}}) {
    VerifySpec({ACL_FLOAT, shape});
    VerifySpec({ACL_BF16, shape}, ChannelsLast(shape));
  }
}

TEST_P(EveryBatchNorm, FoldsSmallPlanesOfEverySize) {
  for (const int64_t plane : {2, 3, 4, 7, 16, 31, 32, 33}) {
    for (const int64_t batch : {2, 70}) VerifySpec({ACL_FLOAT, {batch, batch == 2 ? 301 : 3, plane}});
  }
}

TEST_P(EveryBatchNorm, StaysAccurateFarFromZero) {
  VerifySpec({.dtype = ACL_FLOAT, .shape = {9, 3, 500}, .values = {9999, 10001}});
  VerifySpec({.dtype = ACL_FLOAT, .shape = {700, 5}, .values = {9999, 10001}});
}

TEST_P(EveryBatchNorm, PropagatesNaNAndKeepsItInItsChannel) {
  for (const Dims& shape : {Dims{9, 3, 5}, {2, 3, 300}}) {
    Case c;
    GetParam().describe(c, {ACL_FLOAT16, shape});
    c.arguments().front().tensor->Set(7, NAN);
    Verify(c);
  }
}

TEST_P(EveryBatchNorm, AcceptsAnEmptyBatch) {
  VerifySpec({ACL_FLOAT, {0, 3, 4, 4}});
  VerifySpec({ACL_FLOAT16, {2, 0, 4}});
}

TEST_P(EveryBatchNorm, TakesChannelsLastFromTheFormatTag) {
  const TensorSpec tagged{.format = ACL_FORMAT_NHWC};
  VerifySpec({.dtype = ACL_FLOAT, .shape = {2, 4, 5, 3}, .channel_dim = 3},
             {.layouts = {{"x", tagged}, {"input", tagged}}});
}

TEST(BatchNormReduce, RefusesRankOneAndNarrowSums) {
  Case c;
  BatchNormReduce(c, {ACL_FLOAT16, {2, 3, 4, 4}});
  ExpectRefusedWith(c, "x", {.shape = {3}}, "x has rank 1 (shape [3]), but must have rank at least 2");
  ExpectRefusedWith(c, "sum", {ACL_FLOAT16}, "sum has dtype FLOAT16, but must be FLOAT32");
  ExpectRefusedWith(c, "squareSum", {.shape = {4}}, "squareSum has 4 elements, but x has 3 channels");
}

TEST(BatchNormReduce, StreamsTheSumsOfAMillionChannels) {
  Case c;
  BatchNormReduce(c, {ACL_FLOAT16, {1, (1 << 20) + 5, 2}});
  Verify(c);
}

TEST(BatchNormReduce, DoesNotOverflowFloat16) {
  Case c;
  BatchNormReduce(c, {ACL_FLOAT16, {1, 1, 16, 16}});
  c["x"].tensor->Assign({300});
  Verify(c, {{"sum", {Exactly(76800)}}, {"squareSum", {Exactly(23040000)}}});
}

TEST(BatchNormReduce, GivesTheSameAnswerInBothLayouts) {
  const Dims shape{1, 65, 100, 100};
  for (const CaseOptions& options : {CaseOptions(), ChannelsLast(shape)}) {
    Case c(options);
    BatchNormReduce(c, {ACL_FLOAT, shape});
    Reals sums;
    for (int channel = 0; channel < 65; ++channel) {
      for (int i = 0; i < 10000; ++i) c["x"].tensor->Set(channel * 10000 + i, channel);
      sums.push_back(Exactly(10000.0 * channel));
    }
    Verify(c, {{"sum", sums}});
  }
}

TEST(BatchNormReduce, DoesNotDriftOverMillionsOfEqualTerms) {
  for (const Dims& shape : {Dims{1, 1, 1 << 21}, {1 << 20, 2}, {1 << 13, 200}}) {
    Case c;
    BatchNormReduce(c, {ACL_FLOAT, shape});
    c["x"].tensor->Assign({0.1});
    Verify(c);
  }
}

TEST(BatchNorm, DoesNotTakeVarianceAsADifferenceOfLargeMeans) {
  Case c({.absent = {"weight", "bias"}});
  BatchNorm(c, {ACL_FLOAT, {8, 1}});
  c["input"].tensor->Assign({9999, 10001});
  Verify(c, {{"saveMean", {Exactly(10000)}},
             {"saveInvstd", {Exactly(1)}},
             {"output", {{-0.999995, 0.01}, {0.999995, 0.01}}}});
}

TEST(BatchNormStats, RecoversFromOutliersAndOverflow) {
  // Wherever the outlier lies, it may be one of the few values from which the mean is first guessed.
  for (int64_t position = 0; position < 60; ++position) {
    Case c;
    BatchNormStats(c, {.dtype = ACL_FLOAT, .shape = {60, 1}, .values = {9999, 10001}});
    c["input"].tensor->Set(position, 0);
    Verify(c);
  }
  Case huge;
  BatchNormStats(huge, {.dtype = ACL_FLOAT, .shape = {60, 2}, .values = {-1e25, 1e25}});
  Verify(huge);
}

TEST(BatchNorm, StreamsLargeOutputs) {
  for (const Dims& shape : {Dims{3, 7, 100003}, {900, 49, 49}}) {
    Case c;
    BatchNormElemt(c, {ACL_FLOAT, shape});
    Verify(c);
  }
}

TEST(BatchNorm, NeedsRunningStatisticsToEvaluate) {
  Case c;
  BatchNorm(c, {.dtype = ACL_FLOAT, .shape = {4, 3}, .training = false});
  // Clients point the unused saved tensors at their weights.
  c["saveMean"].substitute = c["weight"].tensor->handle();
  Verify(c);
  c["runningVar"].substitute = nullptr;
  ExpectRefused(c, ACLNN_ERR_PARAM_NULLPTR, "runningVar is null");
}

TEST(GatherStats, HandleUnevenAndEmptyRanks) {
  const double invstd = 1 / std::sqrt(12.5 + 1e-5);
  Case c;
  BatchNormGatherStatsWithCounts(c, 3, 1);
  c["mean"].tensor->Assign({2, 10, NAN});
  c["invstd"].tensor->Assign({1 / std::sqrt(2.0 / 3 + 1e-5), 1 / std::sqrt(1e-5), 0});
  c["counts"].tensor->Assign({3, 1, 0});
  Verify(c, {{"meanAll", {4}}, {"invstdAll", {invstd}}});

  Case sums;
  SyncBatchNormGatherStats(sums, 3, 1);
  sums["totalSum"].tensor->Assign({6, 10, 0});
  sums["totalSquareSum"].tensor->Assign({14, 100, 0});
  sums["sampleCount"].tensor->Assign({3, 1, 0});
  Verify(sums, {{"batchMean", {4}}, {"batchInvstd", {invstd}}});
}

TEST(GatherStats, RefuseANegativeCountWhenTheyRun) {
  Case c;
  SyncBatchNormGatherStats(c, 2, 3);
  c["sampleCount"].tensor->Assign({4, -1});
  const std::vector<double> running = c["runningMean"].tensor->Values();
  EXPECT_THROW(Execute(c), std::runtime_error);
  EXPECT_STREQ(
      aclGetRecentErrMsg(),
      "aclnnSyncBatchNormGatherStats: sampleCount[1] is -1, but a count must be finite and not negative");
  EXPECT_EQ(c["runningMean"].tensor->Values(), running);
}

}  // namespace
}  // namespace foothill::test
