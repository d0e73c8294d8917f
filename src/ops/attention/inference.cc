// Attention for inference.
#include "aclnnop/aclnn_fused_infer_attention_score_v2.h"
#include "aclnnop/aclnn_fused_infer_attention_score_v3.h"
#include "aclnnop/aclnn_fused_infer_attention_score_v4.h"
#include "aclnnop/aclnn_prompt_flash_attention_v3.h"
#include "ops/attention/arguments.h"

using namespace foothill;

namespace {

constexpr std::array<std::string_view, 13> kLayouts = {
    "BSH",       "BSND",    "BNSD",    "TND",      "NTD",       "BNSD_BSND", "BSH_BNSD",
    "BSND_BNSD", "NTD_TND", "TND_NTD", "BSH_NBSD", "BSND_NBSD", "BNSD_NBSD"};

Tensor OnlyMember(Planner& planner, const char* name, const aclTensorList* list) {
  const std::vector<Tensor> members = planner.InputList(name, list);
  Require(members.size() == 1, name, " has ", members.size(),
          " tensors, but only a list of one is implemented");
  return members[0];
}

Tensor OnlyMember(Planner& planner, const char* name, const aclTensor* tensor) {
  return planner.Input(name, tensor);
}

void PlanInference(Planner& planner, AttentionArguments arguments, const char* input_layout,
                   const Tensor& log_sums = {}) {
  const std::string_view layout = kLayouts[ChoiceOf("inputLayout", input_layout, kLayouts)];
  arguments.letters = layout.substr(0, layout.find('_'));
  arguments.out_letters = layout.substr(layout.find('_') + 1);
  if (arguments.key_heads.value == 0) arguments.key_heads.value = arguments.heads.value;
  AttentionPlan plan = ReadAttention(planner, arguments);
  InStrictMode([&] { RequireDType({arguments.query}, Types<Half, BFloat16>()); });
  if (log_sums) {
    const bool are_joined = plan.queries.are_joined;
    const std::string_view letters = are_joined ? "TND" : "BNSD";
    RequireDType({log_sums}, Types<float>());
    RequireShape({log_sums}, ShapeIn(letters, {plan.sequences, plan.heads(), plan.queries.capacity, 1}),
                 "query");
    plan.log_sums = Heads(planner.AsView(AsBnsd(log_sums, letters, plan.heads(), "numHeads")));
  }
  if (arguments.out.numel() > 0) planner.Run("attention", Attend, std::move(plan));
}

}  // namespace

// The prototypes share dozens of parameters, so these two take them by name.
#define INFERENCE_ARGUMENTS(...)                                                        \
  (FOOTHILL_REQUIRE_NULL(deqScale1, quantScale1, deqScale2, quantScale2, quantOffset2), \
   AttentionArguments{.query = planner.Input("query", query),                           \
                      .key = OnlyMember(planner, "key", key),                           \
                      .value = OnlyMember(planner, "value", value),                     \
                      .out = planner.Output("attentionOut", attentionOut),              \
                      .shift = planner.OptionalInput("pseShift", pseShift),             \
                      .mask = planner.OptionalInput("attenMask", attenMask),            \
                      .query_lengths = {"actualSeqLengths", actualSeqLengths},          \
                      .key_lengths = {"actualSeqLengthsKv", actualSeqLengthsKv},        \
                      .heads = {"numHeads", numHeads},                                  \
                      .key_heads = {"numKeyValueHeads", numKeyValueHeads},              \
                      .scale = scaleValue,                                              \
                      .pre_tokens = preTokens,                                          \
                      .next_tokens = nextTokens,                                        \
                      .sparse_mode = sparseMode,                                        \
                      .inner_precise = innerPrecise,                                    \
                      __VA_ARGS__})

#define PLAN_FUSED_INFERENCE(...)                                                                            \
  FOOTHILL_REQUIRE_NULL(antiquantScale, antiquantOffset, queryPaddingSize, kvPaddingSize, keyAntiquantScale, \
                        keyAntiquantOffset, valueAntiquantScale, valueAntiquantOffset, keySharedPrefix,      \
                        valueSharedPrefix, actualSharedPrefixLen);                                           \
  FOOTHILL_REQUIRE_ZERO(antiquantMode, keyAntiquantMode, valueAntiquantMode);                                \
  const AttentionArguments arguments =                                                                       \
      INFERENCE_ARGUMENTS(.block_table = planner.OptionalInput("blockTable", blockTable),                    \
                          .block_size = blockSize, __VA_ARGS__);                                             \
  PlanInference(planner, arguments, inputLayout,                                                             \
                softmaxLseFlag ? planner.Output("softmaxLse", softmaxLse) : Tensor())

aclnnStatus aclnnFusedInferAttentionScoreV2GetWorkspaceSize(
    const aclTensor* query, const aclTensorList* key, const aclTensorList* value, const aclTensor* pseShift,
    const aclTensor* attenMask, const aclIntArray* actualSeqLengths, const aclIntArray* actualSeqLengthsKv,
    const aclTensor* deqScale1, const aclTensor* quantScale1, const aclTensor* deqScale2,
    const aclTensor* quantScale2, const aclTensor* quantOffset2, const aclTensor* antiquantScale,
    const aclTensor* antiquantOffset, const aclTensor* blockTable, const aclTensor* queryPaddingSize,
    const aclTensor* kvPaddingSize, const aclTensor* keyAntiquantScale, const aclTensor* keyAntiquantOffset,
    const aclTensor* valueAntiquantScale, const aclTensor* valueAntiquantOffset,
    const aclTensor* keySharedPrefix, const aclTensor* valueSharedPrefix,
    const aclIntArray* actualSharedPrefixLen, int64_t numHeads, double scaleValue, int64_t preTokens,
    int64_t nextTokens, const char* inputLayout, int64_t numKeyValueHeads, int64_t sparseMode,
    int64_t innerPrecise, int64_t blockSize, int64_t antiquantMode, bool softmaxLseFlag,
    int64_t keyAntiquantMode, int64_t valueAntiquantMode, const aclTensor* attentionOut,
    const aclTensor* softmaxLse, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnFusedInferAttentionScoreV2", workspaceSize, executor,
                      [&](Planner& planner) { PLAN_FUSED_INFERENCE(); });
}
FOOTHILL_DEFINE_LAUNCH(aclnnFusedInferAttentionScoreV2)

aclnnStatus aclnnFusedInferAttentionScoreV3GetWorkspaceSize(
    const aclTensor* query, const aclTensorList* key, const aclTensorList* value, const aclTensor* pseShift,
    const aclTensor* attenMask, const aclIntArray* actualSeqLengths, const aclIntArray* actualSeqLengthsKv,
    const aclTensor* deqScale1, const aclTensor* quantScale1, const aclTensor* deqScale2,
    const aclTensor* quantScale2, const aclTensor* quantOffset2, const aclTensor* antiquantScale,
    const aclTensor* antiquantOffset, const aclTensor* blockTable, const aclTensor* queryPaddingSize,
    const aclTensor* kvPaddingSize, const aclTensor* keyAntiquantScale, const aclTensor* keyAntiquantOffset,
    const aclTensor* valueAntiquantScale, const aclTensor* valueAntiquantOffset,
    const aclTensor* keySharedPrefix, const aclTensor* valueSharedPrefix,
    const aclIntArray* actualSharedPrefixLen, const aclTensor* queryRope, const aclTensor* keyRope,
    const aclTensor* keyRopeAntiquantScale, int64_t numHeads, double scaleValue, int64_t preTokens,
    int64_t nextTokens, const char* inputLayout, int64_t numKeyValueHeads, int64_t sparseMode,
    int64_t innerPrecise, int64_t blockSize, int64_t antiquantMode, bool softmaxLseFlag,
    int64_t keyAntiquantMode, int64_t valueAntiquantMode, const aclTensor* attentionOut,
    const aclTensor* softmaxLse, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnFusedInferAttentionScoreV3", workspaceSize, executor, [&](Planner& planner) {
    FOOTHILL_REQUIRE_NULL(keyRopeAntiquantScale);
    PLAN_FUSED_INFERENCE(.query_rope = planner.OptionalInput("queryRope", queryRope),
                         .key_rope = planner.OptionalInput("keyRope", keyRope));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnFusedInferAttentionScoreV3)

aclnnStatus aclnnFusedInferAttentionScoreV4GetWorkspaceSize(
    const aclTensor* query, const aclTensorList* key, const aclTensorList* value, const aclTensor* pseShift,
    const aclTensor* attenMask, const aclIntArray* actualSeqLengths, const aclIntArray* actualSeqLengthsKv,
    const aclTensor* deqScale1, const aclTensor* quantScale1, const aclTensor* deqScale2,
    const aclTensor* quantScale2, const aclTensor* quantOffset2, const aclTensor* antiquantScale,
    const aclTensor* antiquantOffset, const aclTensor* blockTable, const aclTensor* queryPaddingSize,
    const aclTensor* kvPaddingSize, const aclTensor* keyAntiquantScale, const aclTensor* keyAntiquantOffset,
    const aclTensor* valueAntiquantScale, const aclTensor* valueAntiquantOffset,
    const aclTensor* keySharedPrefix, const aclTensor* valueSharedPrefix,
    const aclIntArray* actualSharedPrefixLen, const aclTensor* queryRope, const aclTensor* keyRope,
    const aclTensor* keyRopeAntiquantScale, const aclTensor* dequantScaleQuery,
    const aclTensor* learnableSink, int64_t numHeads, double scaleValue, int64_t preTokens,
    int64_t nextTokens, const char* inputLayout, int64_t numKeyValueHeads, int64_t sparseMode,
    int64_t innerPrecise, int64_t blockSize, int64_t antiquantMode, bool softmaxLseFlag,
    int64_t keyAntiquantMode, int64_t valueAntiquantMode, int64_t queryQuantMode,
    const aclTensor* attentionOut, const aclTensor* softmaxLse, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return PlanOperator("aclnnFusedInferAttentionScoreV4", workspaceSize, executor, [&](Planner& planner) {
    FOOTHILL_REQUIRE_NULL(keyRopeAntiquantScale, dequantScaleQuery);
    FOOTHILL_REQUIRE_ZERO(queryQuantMode);
    PLAN_FUSED_INFERENCE(.query_rope = planner.OptionalInput("queryRope", queryRope),
                         .key_rope = planner.OptionalInput("keyRope", keyRope),
                         .sinks = planner.OptionalInput("learnableSink", learnableSink));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnFusedInferAttentionScoreV4)

aclnnStatus aclnnPromptFlashAttentionV3GetWorkspaceSize(
    const aclTensor* query, const aclTensor* key, const aclTensor* value, const aclTensor* pseShift,
    const aclTensor* attenMask, const aclIntArray* actualSeqLengths, const aclIntArray* actualSeqLengthsKv,
    const aclTensor* deqScale1, const aclTensor* quantScale1, const aclTensor* deqScale2,
    const aclTensor* quantScale2, const aclTensor* quantOffset2, int64_t numHeads, double scaleValue,
    int64_t preTokens, int64_t nextTokens, const char* inputLayout, int64_t numKeyValueHeads,
    int64_t sparseMode, int64_t innerPrecise, const aclTensor* attentionOut, uint64_t* workspaceSize,
    aclOpExecutor** executor) {
  return PlanOperator("aclnnPromptFlashAttentionV3", workspaceSize, executor,
                      [&](Planner& planner) { PlanInference(planner, INFERENCE_ARGUMENTS(), inputLayout); });
}
FOOTHILL_DEFINE_LAUNCH(aclnnPromptFlashAttentionV3)
