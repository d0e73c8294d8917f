// The prototypes of attention for inference.
#include "aclnnop/aclnn_fused_infer_attention_score_v2.h"
#include "aclnnop/aclnn_fused_infer_attention_score_v4.h"
#include "aclnnop/aclnn_prompt_flash_attention_v3.h"
#include "ops/attention/arguments.h"

using namespace foothill;

#define NAMED(argument) std::pair(#argument, argument)

namespace {

void RequireNull(std::initializer_list<std::pair<const char*, const void*>> arguments) {
  for (const auto& [name, handle] : arguments)
    Require(handle == nullptr, name, " is not implemented, and must be null");
}

void RequireZero(std::initializer_list<std::pair<const char*, int64_t>> arguments) {
  for (const auto& [name, mode] : arguments)
    Require(mode == 0, name, " is ", mode, ", but only 0 is implemented");
}

Tensor OnlyMember(Planner& planner, const char* name, const aclTensorList* list) {
  const std::vector<Tensor> members = planner.InputList(name, list);
  Require(members.size() == 1, name, " has ", members.size(),
          " tensors, but only a list of one is implemented");
  return members[0];
}

}  // namespace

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
  return PlanOperator("aclnnFusedInferAttentionScoreV2", workspaceSize, executor, [&](Planner& planner) {
    RequireNull({NAMED(deqScale1), NAMED(quantScale1), NAMED(deqScale2), NAMED(quantScale2),
                 NAMED(quantOffset2), NAMED(antiquantScale), NAMED(antiquantOffset), NAMED(queryPaddingSize),
                 NAMED(kvPaddingSize), NAMED(keyAntiquantScale), NAMED(keyAntiquantOffset),
                 NAMED(valueAntiquantScale), NAMED(valueAntiquantOffset), NAMED(keySharedPrefix),
                 NAMED(valueSharedPrefix), NAMED(actualSharedPrefixLen)});
    RequireZero({NAMED(antiquantMode), NAMED(keyAntiquantMode), NAMED(valueAntiquantMode)});
    PlanAttention(planner, {planner.Input("query", query), OnlyMember(planner, "key", key),
                            OnlyMember(planner, "value", value), pseShift, attenMask, actualSeqLengths,
                            actualSeqLengthsKv, numHeads, scaleValue, preTokens, nextTokens, inputLayout,
                            numKeyValueHeads, sparseMode, innerPrecise, attentionOut, blockTable, blockSize,
                            softmaxLseFlag ? planner.Output("softmaxLse", softmaxLse) : Tensor()});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnFusedInferAttentionScoreV2)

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
    RequireNull({NAMED(deqScale1),
                 NAMED(quantScale1),
                 NAMED(deqScale2),
                 NAMED(quantScale2),
                 NAMED(quantOffset2),
                 NAMED(antiquantScale),
                 NAMED(antiquantOffset),
                 NAMED(queryPaddingSize),
                 NAMED(kvPaddingSize),
                 NAMED(keyAntiquantScale),
                 NAMED(keyAntiquantOffset),
                 NAMED(valueAntiquantScale),
                 NAMED(valueAntiquantOffset),
                 NAMED(keySharedPrefix),
                 NAMED(valueSharedPrefix),
                 NAMED(actualSharedPrefixLen),
                 NAMED(queryRope),
                 NAMED(keyRope),
                 NAMED(keyRopeAntiquantScale),
                 NAMED(dequantScaleQuery),
                 NAMED(learnableSink)});
    RequireZero(
        {NAMED(antiquantMode), NAMED(keyAntiquantMode), NAMED(valueAntiquantMode), NAMED(queryQuantMode)});
    PlanAttention(planner, {planner.Input("query", query), OnlyMember(planner, "key", key),
                            OnlyMember(planner, "value", value), pseShift, attenMask, actualSeqLengths,
                            actualSeqLengthsKv, numHeads, scaleValue, preTokens, nextTokens, inputLayout,
                            numKeyValueHeads, sparseMode, innerPrecise, attentionOut, blockTable, blockSize,
                            softmaxLseFlag ? planner.Output("softmaxLse", softmaxLse) : Tensor()});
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
  return PlanOperator("aclnnPromptFlashAttentionV3", workspaceSize, executor, [&](Planner& planner) {
    RequireNull(
        {NAMED(deqScale1), NAMED(quantScale1), NAMED(deqScale2), NAMED(quantScale2), NAMED(quantOffset2)});
    PlanAttention(planner,
                  {planner.Input("query", query), planner.Input("key", key), planner.Input("value", value),
                   pseShift, attenMask, actualSeqLengths, actualSeqLengthsKv, numHeads, scaleValue, preTokens,
                   nextTokens, inputLayout, numKeyValueHeads, sparseMode, innerPrecise, attentionOut});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnPromptFlashAttentionV3)
