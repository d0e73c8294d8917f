// Attention for training: it keeps its statistics, drops weights, and has gradients.
#include "aclnnop/aclnn_flash_attention_score.h"
#include "aclnnop/aclnn_flash_attention_score_grad.h"
#include "ops/attention/arguments.h"
#include "ops/attention/engine/backward.h"

using namespace foothill;

namespace {

constexpr std::array<std::string_view, 5> kLayouts = {"BSH", "SBH", "BSND", "BNSD", "TND"};
constexpr std::array<std::string_view, 2> kStatisticLayouts = {"", "same_as_input"};

struct TrainingArguments {
  AttentionArguments attention;
  Tensor maxima, sums, drop_mask;
  double keep_prob;
  const char* layout;
  const aclIntArray* query_ends = nullptr;
  const aclIntArray* key_ends = nullptr;
  Tensor sinks;
  const char* statistic_layout = "";
  // Of the dropout, in the forms that can do without a mask.
  std::optional<std::pair<int64_t, int64_t>> seed_and_offset;
};

int64_t KeyHeadsOf(const AttentionArguments& a) {
  RequireBetween(a.heads.name, a.heads.value, 1);
  RequireDType({a.query, a.key}, FloatTypes());
  const int rank = static_cast<int>(a.letters.size());
  RequireRank({a.query, a.key}, rank, rank);
  if (a.letters.back() != 'H') return a.key.size(static_cast<int>(a.letters.find('N')));
  const int64_t width = AsBnsd(a.query, a.letters, a.heads.value, a.heads.name).size(3);
  Require(width > 0 && a.key.size(2) % width == 0, "key has shape ", a.key.shape(),
          ", but its last size must be a multiple of query's head width, ", width);
  return a.key.size(2) / width;
}

void ReadDropout(Planner& planner, const TrainingArguments& t, AttentionPlan& plan) {
  Require(t.keep_prob > 0 && t.keep_prob <= 1, "keepProb is ", t.keep_prob,
          ", but must be above 0 and at most 1");
  RequireDType({t.drop_mask}, Types<uint8_t>());
  Dropout& dropout = plan.dropout;
  dropout.keep = t.keep_prob;
  if (!dropout) return;
  int64_t scores = 0;
  const bool are_joined = plan.queries.are_joined;
  for (int64_t i = 0; i < (are_joined ? plan.sequences : 1); ++i) {
    dropout.first_scores.push_back(scores);
    const int64_t each = SaturatingProduct(plan.heads() * plan.queries[i].size(), plan.keys[i].size());
    scores += std::min(SaturatingProduct(each, are_joined ? 1 : plan.sequences), kMaxExtent - scores);
  }
  if (t.drop_mask) {
    Require(t.drop_mask.numel() >= DivideRoundingUp(scores, 8), "dropMask has shape ", t.drop_mask.shape(),
            ", but needs a bit for each of the ", scores, " scores");
    dropout.mask = planner.AsDense(t.drop_mask);
    return;
  }
  if (!t.seed_and_offset) Fail(ACLNN_ERR_PARAM_NULLPTR, "dropMask is null, but keepProb is ", t.keep_prob);
  const auto [seed, offset] = *t.seed_and_offset;
  dropout.drawn = {static_cast<uint64_t>(seed), static_cast<uint64_t>(offset),
                   static_cast<float>(1 - t.keep_prob)};
}

// Completes t.attention too.
AttentionPlan ReadTraining(Planner& planner, TrainingArguments& t) {
  AttentionArguments& a = t.attention;
  a.letters = a.out_letters = kLayouts[ChoiceOf("inputLayout", t.layout, kLayouts)];
  a.key_heads = {"key's number of heads", KeyHeadsOf(a)};
  a.query_lengths = {"actualSeqQLen", t.query_ends};
  a.key_lengths = {"actualSeqKvLen", t.key_ends};
  a.sinks = t.sinks;
  a.is_training = true;
  const bool are_joined = JoinsSequences(a.letters);
  for (const auto& [name, ends] : {a.query_lengths, a.key_lengths})
    Require(are_joined || Planner::OptionalIntArrayInput(name, ends).empty(), name,
            " is given, but inputLayout is not TND");
  Require(a.sparse_mode < 2 || a.sparse_mode > 4 || a.mask, "sparseMode is ", a.sparse_mode,
          ", but attenMask is null");
  AttentionPlan plan = ReadAttention(planner, a);

  RequireDType({t.maxima, t.sums}, Types<float>());
  RequireShape({t.maxima, t.sums},
               ShapeIn(are_joined ? "TND" : "BNSD",
                       {plan.sequences, plan.heads(), plan.queries.capacity, Statistics::kCopies}),
               "query");
  const bool are_by_token = ChoiceOf("softmaxLayout", t.statistic_layout, kStatisticLayouts, "") == 1;
  Require(are_joined || !are_by_token, "softmaxLayout is given, but inputLayout is not TND");
  plan.statistics = {planner.AsDense(t.maxima), planner.AsDense(t.sums), are_by_token};
  ReadDropout(planner, t, plan);
  return plan;
}

void PlanForward(Planner& planner, TrainingArguments t) {
  AttentionPlan plan = ReadTraining(planner, t);
  if (t.attention.out.numel() > 0) planner.Run("attention", Attend, std::move(plan));
}

struct GradientTensors {
  Tensor out, query, key, value, shift, sinks;
};

void PlanBackward(Planner& planner, TrainingArguments t, GradientTensors d) {
  // Callers pass an empty tensor for a gradient that they do not want.
  for (Tensor* optional : {&d.shift, &d.sinks}) {
    if (optional->numel() == 0) *optional = Tensor();
  }
  RequireDType({d.shift, d.sinks}, FloatTypes());
  if (d.shift) planner.Fill({d.shift}, 0);
  AttentionPlan plan = ReadTraining(planner, t);
  const AttentionArguments& a = t.attention;
  RequireAlike({d.out}, a.out);
  RequireAlike({d.query}, a.query);
  RequireAlike({d.key}, a.key);
  RequireAlike({d.value}, a.value);
  Require(!d.shift || a.shift, "dpse is given, but pse is null");
  Require(!d.sinks || a.sinks, "dsink is given, but sink is null");
  if (d.shift)
    RequireShape({d.shift}, {plan.sequences, plan.heads(), a.shift.size(2), a.shift.size(3)},
                 "pse, with every sequence and head");
  RequireSameShape({d.sinks}, a.sinks);
  if (a.query.numel() == 0 && a.key.numel() == 0) return planner.Fill({d.sinks}, 0);
  const auto heads_of = [&](const Tensor& tensor, Given<int64_t> heads) {
    return Heads(planner.AsView(AsBnsd(tensor, a.letters, heads.value, heads.name)));
  };
  PlanAttentionBackward(
      planner, std::move(plan),
      {heads_of(d.out, a.heads), heads_of(d.query, a.heads), heads_of(d.key, a.key_heads),
       heads_of(d.value, a.key_heads), Heads(planner.AsView(d.shift)), planner.AsStrip(d.sinks)});
}

// For arguments that callers pass empty when they have none.
void RequireEmpty(const char* name, const aclIntArray* handle) {
  Require(Planner::OptionalIntArrayInput(name, handle).empty(), name,
          " is not implemented, and must be null or empty");
}

void CheckV4Options(const aclIntArray* query_starts, const aclIntArray* key_starts, int64_t pse_type) {
  RequireEmpty("qStartIdx", query_starts);
  RequireEmpty("kvStartIdx", key_starts);
  Require(pse_type == 1, "pseType is ", pse_type, ", but only 1 (added before scaling) is implemented");
}

}  // namespace

// The prototypes share dozens of parameters, so these take them by name. `Role` is Output going forward, and
// Input going back.
#define TRAINING_ARGUMENTS(Role, attention_out, ...)                                      \
  (FOOTHILL_REQUIRE_NULL(paddingMask), RequireEmpty("prefix", prefix),                    \
   TrainingArguments{.attention = {.query = planner.Input("query", query),                \
                                   .key = planner.Input("key", key),                      \
                                   .value = planner.Input("value", value),                \
                                   .out = planner.Role(#attention_out, attention_out),    \
                                   .shift = planner.OptionalInput("pse", pse),            \
                                   .mask = planner.OptionalInput("attenMask", attenMask), \
                                   .heads = {"headNum", headNum},                         \
                                   .scale = scaleValue,                                   \
                                   .pre_tokens = preTokens,                               \
                                   .next_tokens = nextTokens,                             \
                                   .sparse_mode = sparseMode,                             \
                                   .inner_precise = innerPrecise},                        \
                     .maxima = planner.Role("softmaxMax", softmaxMax),                    \
                     .sums = planner.Role("softmaxSum", softmaxSum),                      \
                     .drop_mask = planner.OptionalInput("dropMask", dropMask),            \
                     .keep_prob = keepProb,                                               \
                     .layout = inputLayout,                                               \
                     __VA_ARGS__})

#define V4_ARGUMENTS                                                                                     \
  .query_ends = actualSeqQLen, .key_ends = actualSeqKvLen, .sinks = planner.OptionalInput("sink", sink), \
  .statistic_layout = softmaxLayout, .seed_and_offset = std::pair(seed, offset)

#define GRADIENTS(...)                                                                                     \
  GradientTensors {                                                                                        \
    planner.Input("dy", dy), planner.Output("dq", dq), planner.Output("dk", dk), planner.Output("dv", dv), \
        planner.OptionalOutput("dpse", dpse), __VA_ARGS__                                                  \
  }

aclnnStatus aclnnFlashAttentionScoreGetWorkspaceSize(
    const aclTensor* query, const aclTensor* key, const aclTensor* value, const aclTensor* pse,
    const aclTensor* dropMask, const aclTensor* paddingMask, const aclTensor* attenMask,
    const aclIntArray* prefix, double scaleValue, double keepProb, int64_t preTokens, int64_t nextTokens,
    int64_t headNum, const char* inputLayout, int64_t innerPrecise, int64_t sparseMode,
    const aclTensor* softmaxMax, const aclTensor* softmaxSum, const aclTensor* /*softmaxOut*/,
    const aclTensor* attentionOut, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnFlashAttentionScore", workspaceSize, executor, [&](Planner& planner) {
    PlanForward(planner, TRAINING_ARGUMENTS(Output, attentionOut));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnFlashAttentionScore)

aclnnStatus aclnnFlashAttentionVarLenScoreGetWorkspaceSize(
    const aclTensor* query, const aclTensor* key, const aclTensor* value, const aclTensor* pse,
    const aclTensor* dropMask, const aclTensor* paddingMask, const aclTensor* attenMask,
    const aclIntArray* prefix, const aclIntArray* actualSeqQLen, const aclIntArray* actualSeqKvLen,
    double scaleValue, double keepProb, int64_t preTokens, int64_t nextTokens, int64_t headNum,
    const char* inputLayout, int64_t innerPrecise, int64_t sparseMode, const aclTensor* softmaxMax,
    const aclTensor* softmaxSum, const aclTensor* /*softmaxOut*/, const aclTensor* attentionOut,
    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnFlashAttentionVarLenScore", workspaceSize, executor, [&](Planner& planner) {
    PlanForward(planner, TRAINING_ARGUMENTS(Output, attentionOut, .query_ends = actualSeqQLen,
                                            .key_ends = actualSeqKvLen));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnFlashAttentionVarLenScore)

aclnnStatus aclnnFlashAttentionScoreV4GetWorkspaceSize(
    const aclTensor* query, const aclTensor* key, const aclTensor* value, const aclTensor* pse,
    const aclTensor* dropMask, const aclTensor* paddingMask, const aclTensor* attenMask,
    const aclTensor* queryRope, const aclTensor* keyRope, const aclTensor* dScaleQ, const aclTensor* dScaleK,
    const aclTensor* dScaleV, const aclTensor* sink, const aclIntArray* prefix,
    const aclIntArray* actualSeqQLen, const aclIntArray* actualSeqKvLen, const aclIntArray* qStartIdx,
    const aclIntArray* kvStartIdx, double scaleValue, double keepProb, int64_t preTokens, int64_t nextTokens,
    int64_t headNum, const char* inputLayout, int64_t innerPrecise, int64_t sparseMode, int64_t outDtype,
    int64_t pseType, const char* softmaxLayout, int64_t seed, int64_t offset, const aclTensor* softmaxMax,
    const aclTensor* softmaxSum, const aclTensor* /*softmaxOut*/, const aclTensor* attentionOut,
    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnFlashAttentionScoreV4", workspaceSize, executor, [&](Planner& planner) {
    FOOTHILL_REQUIRE_NULL(queryRope, keyRope, dScaleQ, dScaleK, dScaleV);
    FOOTHILL_REQUIRE_ZERO(outDtype);
    CheckV4Options(qStartIdx, kvStartIdx, pseType);
    PlanForward(planner, TRAINING_ARGUMENTS(Output, attentionOut, V4_ARGUMENTS));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnFlashAttentionScoreV4)

aclnnStatus aclnnFlashAttentionScoreGradGetWorkspaceSize(
    const aclTensor* query, const aclTensor* key, const aclTensor* value, const aclTensor* dy,
    const aclTensor* pse, const aclTensor* dropMask, const aclTensor* paddingMask, const aclTensor* attenMask,
    const aclTensor* softmaxMax, const aclTensor* softmaxSum, const aclTensor* /*softmaxIn*/,
    const aclTensor* attentionIn, const aclIntArray* prefix, double scaleValue, double keepProb,
    int64_t preTokens, int64_t nextTokens, int64_t headNum, const char* inputLayout, int64_t innerPrecise,
    int64_t sparseMode, const aclTensor* dq, const aclTensor* dk, const aclTensor* dv, const aclTensor* dpse,
    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnFlashAttentionScoreGrad", workspaceSize, executor, [&](Planner& planner) {
    const TrainingArguments arguments = TRAINING_ARGUMENTS(Input, attentionIn);
    PlanBackward(planner, arguments, GRADIENTS());
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnFlashAttentionScoreGrad)

aclnnStatus aclnnFlashAttentionUnpaddingScoreGradGetWorkspaceSize(
    const aclTensor* query, const aclTensor* key, const aclTensor* value, const aclTensor* dy,
    const aclTensor* pse, const aclTensor* dropMask, const aclTensor* paddingMask, const aclTensor* attenMask,
    const aclTensor* softmaxMax, const aclTensor* softmaxSum, const aclTensor* /*softmaxIn*/,
    const aclTensor* attentionIn, const aclIntArray* prefix, const aclIntArray* actualSeqQLen,
    const aclIntArray* actualSeqKvLen, double scaleValue, double keepProb, int64_t preTokens,
    int64_t nextTokens, int64_t headNum, const char* inputLayout, int64_t innerPrecise, int64_t sparseMode,
    const aclTensor* dq, const aclTensor* dk, const aclTensor* dv, const aclTensor* dpse,
    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator(
      "aclnnFlashAttentionUnpaddingScoreGrad", workspaceSize, executor, [&](Planner& planner) {
        const TrainingArguments arguments =
            TRAINING_ARGUMENTS(Input, attentionIn, .query_ends = actualSeqQLen, .key_ends = actualSeqKvLen);
        PlanBackward(planner, arguments, GRADIENTS());
      });
}
FOOTHILL_DEFINE_LAUNCH(aclnnFlashAttentionUnpaddingScoreGrad)

aclnnStatus aclnnFlashAttentionScoreGradV4GetWorkspaceSize(
    const aclTensor* query, const aclTensor* key, const aclTensor* value, const aclTensor* dy,
    const aclTensor* pse, const aclTensor* dropMask, const aclTensor* paddingMask, const aclTensor* attenMask,
    const aclTensor* softmaxMax, const aclTensor* softmaxSum, const aclTensor* /*softmaxIn*/,
    const aclTensor* attentionIn, const aclTensor* sink, const aclTensor* queryRope, const aclTensor* keyRope,
    const aclTensor* dScaleQ, const aclTensor* dScaleK, const aclTensor* dScaleV, const aclTensor* dScaleDy,
    const aclTensor* dScaleO, const aclIntArray* prefix, const aclIntArray* actualSeqQLen,
    const aclIntArray* actualSeqKvLen, const aclIntArray* qStartIdx, const aclIntArray* kvStartIdx,
    double scaleValue, double keepProb, int64_t preTokens, int64_t nextTokens, int64_t headNum,
    const char* inputLayout, const char* softmaxLayout, int64_t innerPrecise, int64_t sparseMode,
    int64_t pseType, int64_t seed, int64_t offset, int64_t outDtype, const aclTensor* dq, const aclTensor* dk,
    const aclTensor* dv, const aclTensor* /*dqRope*/, const aclTensor* /*dkRope*/, const aclTensor* dpse,
    const aclTensor* dsink, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnFlashAttentionScoreGradV4", workspaceSize, executor, [&](Planner& planner) {
    FOOTHILL_REQUIRE_NULL(queryRope, keyRope, dScaleQ, dScaleK, dScaleV, dScaleDy, dScaleO);
    FOOTHILL_REQUIRE_ZERO(outDtype);
    CheckV4Options(qStartIdx, kvStartIdx, pseType);
    const TrainingArguments arguments = TRAINING_ARGUMENTS(Input, attentionIn, V4_ARGUMENTS);
    PlanBackward(planner, arguments, GRADIENTS(planner.OptionalOutput("dsink", dsink)));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnFlashAttentionScoreGradV4)
