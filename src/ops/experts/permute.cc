#include "aclnnop/aclnn_moe_token_permute.h"
#include "core/parallel.h"
#include "ops/reduce/ranking.h"
#include "plan/matrix.h"
#include "plan/planner.h"

using namespace foothill;

namespace {

struct Plan {
  Operand experts, places;
  MatrixOperand tokens, out;
  int64_t slots, per_token, kept, width;
};

// Numbers of 32 bits sort several times faster, and experts' numbers fit.
std::vector<int64_t> SlotsByExpert(Matrix experts, int64_t slots) {
  std::vector<int32_t> narrow;
  if (experts.dtype == ACL_INT64) {
    const std::span wide(static_cast<const int64_t*>(experts.data), slots);
    narrow.assign(wide.begin(), wide.end());
    if (std::ranges::equal(narrow, wide)) experts = {narrow.data(), ACL_INT32};
  }
  return Rank(experts, slots, slots, false);
}

// A token at a time, so that it is read once for all its copies.
void Permute(const Plan& plan, const Frame& frame) {
  const std::vector<int64_t> order = SlotsByExpert(frame.MatrixAt(plan.experts, 0), plan.slots);
  auto* places = frame.Get<int32_t>(plan.places);
  for (int64_t row = 0; row < plan.slots; ++row) places[order[row]] = static_cast<int32_t>(row);
  if (plan.kept * plan.width == 0) return;
  const Matrix tokens = plan.tokens.At(frame, 0), out = plan.out.At(frame, 0);
  const int64_t chunk = DivideRoundingUp(ChunkElementsFor(plan.slots * plan.width), plan.width);
  ParallelRanges(plan.slots, chunk, [&](int64_t begin, int64_t end) {
    for (int64_t slot = begin; slot < end; ++slot) {
      if (places[slot] < plan.kept)
        Convert(out.From(places[slot], 0), tokens.From(slot / plan.per_token, 0), 1, plan.width);
    }
  });
}

}  // namespace

aclnnStatus aclnnMoeTokenPermuteGetWorkspaceSize(const aclTensor* tokens, const aclTensor* indices,
                                                 int64_t numOutTokens, bool paddedMode,
                                                 const aclTensor* permutedTokens,
                                                 const aclTensor* sortedIndices, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return PlanOperator("aclnnMoeTokenPermute", workspaceSize, executor, [&](Planner& planner) {
    const Tensor rows = planner.Input("tokens", tokens);
    const Tensor experts = planner.Input("indices", indices);
    const Tensor out = planner.Output("permutedTokens", permutedTokens);
    const Tensor places = planner.Output("sortedIndices", sortedIndices);
    FOOTHILL_REQUIRE_ZERO(paddedMode);
    RequireDType({rows}, Types<float, Half, BFloat16, int8_t>());
    RequireSameDType({out}, rows);
    RequireDType({experts}, IndexTypes());
    RequireDType({places}, Types<int32_t>());
    RequireRank({rows}, 2, 2);
    RequireRank({experts}, 1, 2);
    RequireShape({experts}, experts.ShapeWith(0, rows.size(0)), "tokens");
    const int64_t slots = experts.numel();
    RequireBetween("the number of indices", slots, 0, INT32_MAX);
    RequireShape({places}, {slots}, "indices");
    const int64_t kept =
        numOutTokens > 0 ? std::min(numOutTokens, slots) : std::max<int64_t>(slots + numOutTokens, 0);
    RequireShape({out}, {kept, rows.size(1)}, "tokens, indices and numOutTokens");
    if (slots == 0) return;
    planner.Run("permute", Permute,
                {planner.AsDense(experts), planner.AsDense(places), MatrixOperand(planner.AsView(rows)),
                 MatrixOperand(planner.AsView(out)), slots, slots / rows.size(0), kept, rows.size(1)});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnMoeTokenPermute)
