// Rotary embeddings whose cosines and sines are given for each element.
#include "aclnnop/aclnn_apply_rotary_pos_emb.h"
#include "aclnnop/aclnn_apply_rotary_pos_emb_v2.h"
#include "aclnnop/aclnn_interleave_rope.h"
#include "aclnnop/aclnn_rotary_position_embedding.h"
#include "aclnnop/aclnn_rotary_position_embedding_grad.h"
#include "aclnnop/aclnn_rotary_position_embedding_v2.h"
#include "ops/rotary/rotation.h"

using namespace foothill;

namespace {

Pairing PairingOf(int64_t mode) {
  Require(mode == 0 || mode == 1, "mode is ", mode, ", but must be 0 (halves) or 1 (neighbours)");
  return mode == 0 ? Pairing::kHalves : Pairing::kNeighbours;
}

void PlanEmbedding(Planner& planner, const aclTensor* x, const aclTensor* cos, const aclTensor* sin,
                   int64_t mode, const aclTensor* out) {
  const Tensor input = planner.Input("x", x);
  const Tensor cosines = planner.Input("cos", cos);
  const Tensor sines = planner.Input("sin", sin);
  PlanRotation(planner, input, cosines, sines, {PairingOf(mode)}, planner.Output("out", out));
}

void PlanInPlace(Planner& planner, const aclTensor* query_ref, const aclTensor* key_ref, const aclTensor* cos,
                 const aclTensor* sin, int64_t layout, const char* mode) {
  const Tensor query = planner.Output("queryRef", query_ref);
  const Tensor key = planner.Output("keyRef", key_ref);
  const Tensor cosines = planner.Input("cos", cos);
  const Tensor sines = planner.Input("sin", sin);
  Require(layout == 1 || layout == 4, "layout is ", layout,
          ", but an Atlas A2 takes only 1 (BSND) and 4 (TND)");
  ChoiceOf("rotaryMode", mode, std::array<std::string_view, 1>{"half"}, "half");
  RequireDType({query}, FloatTypes());
  RequireSameDType({key, cosines, sines}, query);
  const int rank = layout == 1 ? 4 : 3, heads = rank - 2;
  RequireRank({query, key, cosines}, rank, rank);
  Require(query.size(-1) == 64 || query.size(-1) == 128, "queryRef has shape ", query.shape(),
          ", but an Atlas A2 takes only heads of width 64 or 128");
  RequireShape({key}, query.ShapeWith(heads, key.size(heads)), "queryRef");
  Dims table = query.ShapeWith(heads, 1);
  if (layout == 1 && cosines.size(0) == 1) table[0] = 1;
  RequireShape({cosines, sines}, table, "queryRef");
  for (const Tensor& tensor : {query, key})
    PlanRotation(planner, tensor, cosines, sines, {Pairing::kHalves}, tensor);
}

}  // namespace

aclnnStatus aclnnRotaryPositionEmbeddingGetWorkspaceSize(const aclTensor* x, const aclTensor* cos,
                                                         const aclTensor* sin, int64_t mode,
                                                         const aclTensor* out, uint64_t* workspaceSize,
                                                         aclOpExecutor** executor) {
  return PlanOperator("aclnnRotaryPositionEmbedding", workspaceSize, executor,
                      [&](Planner& planner) { PlanEmbedding(planner, x, cos, sin, mode, out); });
}
FOOTHILL_DEFINE_LAUNCH(aclnnRotaryPositionEmbedding)

aclnnStatus aclnnRotaryPositionEmbeddingV2GetWorkspaceSize(const aclTensor* x, const aclTensor* cos,
                                                           const aclTensor* sin, int64_t mode,
                                                           const aclTensor* rotate, const aclTensor* out,
                                                           uint64_t* workspaceSize,
                                                           aclOpExecutor** executor) {
  return PlanOperator("aclnnRotaryPositionEmbeddingV2", workspaceSize, executor, [&](Planner& planner) {
    FOOTHILL_REQUIRE_NULL(rotate);
    PlanEmbedding(planner, x, cos, sin, mode, out);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnRotaryPositionEmbeddingV2)

aclnnStatus aclnnRotaryPositionEmbeddingGradGetWorkspaceSize(const aclTensor* dy, const aclTensor* cos,
                                                             const aclTensor* sin, const aclTensor* x,
                                                             int64_t mode, const aclTensor* dx,
                                                             const aclTensor* dcos, const aclTensor* dsin,
                                                             uint64_t* workspaceSize,
                                                             aclOpExecutor** executor) {
  return PlanOperator("aclnnRotaryPositionEmbeddingGrad", workspaceSize, executor, [&](Planner& planner) {
    const Tensor upstream = planner.Input("dy", dy);
    const Tensor cosines = planner.Input("cos", cos);
    const Tensor sines = planner.Input("sin", sin);
    const Tensor input = planner.OptionalInput("x", x);
    const Tensor x_grad = planner.Output("dx", dx);
    // The tables come first, since dx may be dy.
    if (input) {
      const Tensor cos_grad = planner.Output("dcos", dcos);
      const Tensor sin_grad = planner.Output("dsin", dsin);
      RequireDType({upstream, cosines}, FloatTypes());
      RequireRank({upstream}, 1, kMaxRank);
      RequireAlike({input}, upstream);
      RequireBroadcastsTo(cosines, upstream);
      RequireAlike({sines, cos_grad, sin_grad}, cosines);
      PlanTableGradients(planner, upstream, input, PairingOf(mode), cos_grad, sin_grad);
    }
    PlanRotation(planner, upstream, cosines, sines, {PairingOf(mode), true}, x_grad);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnRotaryPositionEmbeddingGrad)

aclnnStatus aclnnApplyRotaryPosEmbGetWorkspaceSize(const aclTensor* queryRef, const aclTensor* keyRef,
                                                   const aclTensor* cos, const aclTensor* sin, int64_t layout,
                                                   uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnApplyRotaryPosEmb", workspaceSize, executor, [&](Planner& planner) {
    PlanInPlace(planner, queryRef, keyRef, cos, sin, layout, nullptr);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnApplyRotaryPosEmb)

aclnnStatus aclnnApplyRotaryPosEmbV2GetWorkspaceSize(const aclTensor* queryRef, const aclTensor* keyRef,
                                                     const aclTensor* cos, const aclTensor* sin,
                                                     int64_t layout, const char* rotaryMode,
                                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnApplyRotaryPosEmbV2", workspaceSize, executor, [&](Planner& planner) {
    PlanInPlace(planner, queryRef, keyRef, cos, sin, layout, rotaryMode);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnApplyRotaryPosEmbV2)

aclnnStatus aclnnInterleaveRopeGetWorkspaceSize(const aclTensor* x, const aclTensor* cos,
                                                const aclTensor* sin, const aclTensor* out,
                                                uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnInterleaveRope", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("x", x);
    const Tensor cosines = planner.Input("cos", cos);
    const Tensor sines = planner.Input("sin", sin);
    RequireDType({input}, Types<Half, BFloat16>());
    RequireSameDType({cosines, sines}, input);
    RequireRank({input, cosines}, 4, 4);
    RequireShape({input}, input.ShapeWith(3, 64), "the card's head width");
    RequireShape({cosines, sines}, {input.size(0), 1, cosines.size(2) == 1 ? 1 : input.size(2), 64}, "x");
    PlanRotation(planner, input, cosines, sines, {Pairing::kNeighboursToHalves}, planner.Output("out", out));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnInterleaveRope)
