#include "support/verify.h"

namespace foothill::test {
namespace {

// ggml hands these a workspace that is also one of their tensors.
TEST(Rotary, AndItsNeighboursInAModelNeedNoWorkspace) {
  for (const char* name : {"RotaryPositionEmbedding", "InplaceCopy", "Mul", "InplaceAdd"}) {
    for (uint64_t seed = 0; seed < 50; ++seed) {
      Case c({.seed = seed, .random_layouts = true});
      Operators().at(name).Describe(c);
      EXPECT_EQ(WorkspaceSizeOf(c), 0) << c.Describe();
    }
  }
}

TEST(Rotary, StreamsAtAnyAlignment) {
  for (const int64_t mode : {0, 1}) {
    for (const int64_t offset : {0, 1, 2}) {
      Case c({.on_device = true,
              .layouts = {{"out", {.offset = offset}}},
              .plain = true,
              .settings = {{"mode", {mode}}, {"table", {896}}}});
      Describe(c, "RotaryPositionEmbedding", ACL_FLOAT, {2350, 896});
      Verify(c);
    }
  }
}

TEST(Rotary, RefusesOddWidthsAndNewerModes) {
  Case c;
  Describe(c, "RotaryPositionEmbedding", ACL_FLOAT, {3, 4});
  ExpectRefusedWith(c, "x", {.shape = {3, 5}}, "its last size must be even");
  ExpectRefusedWithValues(c, "mode", {2}, "mode is 2");
}

// Draws cases until one has the argument.
std::unique_ptr<Case> AttentionWith(const std::string& name) {
  for (uint64_t seed = 0;; ++seed) {
    auto c = std::make_unique<Case>(CaseOptions{.seed = seed, .settings = {{"keys", {40}}, {"mode", {0}}}});
    Describe(*c, "FusedInferAttentionScoreV2", ACL_FLOAT16, {2, 2, 5, 8});
    for (const Argument& argument : c->arguments()) {
      if (argument.name == name) return c;
    }
  }
}

TEST(Attention, NeedsNoWorkspaceOverManyTiles) {
  for (const int64_t mode : {0, 3, 4}) {
    Case c(
        {.plain = true, .settings = {{"keys", {700}}, {"queries", {140}}, {"group", {3}}, {"mode", {mode}}}});
    Describe(c, "FusedInferAttentionScoreV2", ACL_BF16, {1, 1, 1, 16});
    EXPECT_EQ(WorkspaceSizeOf(c), 0);
    Verify(c);
  }
}

TEST(Attention, SeesEveryKeyWithoutAMaskWhateverTheTokenCounts) {
  Case c({.plain = true, .settings = {{"keys", {70000}}, {"group", {1}}, {"shift", {0}}}});
  Describe(c, "FusedInferAttentionScoreV2", ACL_FLOAT16, {1, 1, 2, 4});
  Verify(c);
}

TEST(Attention, ChecksEveryPageBeforeItWrites) {
  const auto c = AttentionWith("blockTable");
  (*c)["actualSeqLengthsKv"].entries = {1, 1};
  const Tensor& table = *(*c)["blockTable"].tensor;
  table.Set(table.count() / 2, -1);
  ExpectStreamFailure(*c, "blockTable[1, 0] is -1, but key has");
  ExpectRefusedWithValues(*c, "actualSeqLengthsKv", {1, 9999},
                          "actualSeqLengthsKv has the entry 9999, but blockTable");
  ExpectRefusedWithValues(*c, "blockSize", {7}, "blockSize is 7");
}

TEST(Attention, NamesWhatDoesNotFit) {
  const auto c = AttentionWith("actualSeqLengths");
  ExpectRefusedWithValues(*c, "actualSeqLengths", {1, 99}, "actualSeqLengths has the entry 99");
  Case plain({.plain = true});
  Describe(plain, "FusedInferAttentionScoreV2", ACL_FLOAT16, {2, 2, 5, 8});
  ExpectRefusedWith(plain, "pseShift", {.shape = {2, 4, 5, 8}}, "does not cover the [2, 4, 5, 9]");
  ExpectRefusedWithValues(plain, "numKeyValueHeads", {3}, "which numKeyValueHeads, 3, does not divide");
  ExpectRefusedWithValues(plain, "sparseMode", {5}, "sparseMode is 5");
  ExpectRefusedWithValues(plain, "antiquantMode", {1}, "antiquantMode is 1, but only 0 is implemented");
  plain["inputLayout"].substitute = "SBH";
  ExpectRefused(plain, ACLNN_ERR_PARAM_INVALID, "inputLayout is \"SBH\", but must be one of BSH, BSND");
}

TEST(Attention, RefusesWhatIsNotImplementedByName) {
  const std::map<int, std::string> names = {
      {7, "deqScale1"},        {11, "quantOffset2"},          {12, "antiquantScale"},   {16, "kvPaddingSize"},
      {21, "keySharedPrefix"}, {26, "keyRopeAntiquantScale"}, {27, "dequantScaleQuery"}};
  const Tensor tensor({ACL_FLOAT, {1}}, Memory::kEndsAtGuard);
  const Phases& phases = Operators().at("FusedInferAttentionScoreV4").phases;
  for (const auto& [position, name] : names) {
    std::vector<Value> values(phases.parameters.size());
    values[position].pointer = tensor.handle();
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    EXPECT_TRUE(
        FailedWith(phases.plan(values.data(), &size, &executor), 161002, name + " is not implemented"));
  }
}

}  // namespace
}  // namespace foothill::test
