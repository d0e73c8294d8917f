#include "aclnnop/aclnn_moe_token_permute.h"
#include "ops/movement/indexed_copy.h"
#include "ops/reduce/ranking.h"

using namespace foothill;

namespace {

struct Plan {
  Operand experts, places, sources;
  int64_t slots;
  int64_t per_token;
};

void SortSlots(const Plan& plan, const Frame& frame) {
  const std::vector<int64_t> order = Rank(frame.MatrixAt(plan.experts, 0), plan.slots, plan.slots, false);
  for (int64_t row = 0; row < plan.slots; ++row) {
    frame.Get<int32_t>(plan.places)[order[row]] = static_cast<int32_t>(row);
    frame.Get<int32_t>(plan.sources)[row] =
        static_cast<int32_t>(order[row]) / static_cast<int32_t>(plan.per_token);
  }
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
    const Tensor sources = planner.Temporary("sources", ACL_INT32, {slots});
    planner.Run("sort slots", SortSlots,
                {planner.AsDense(experts), planner.AsDense(places), planner.AsDense(sources), slots,
                 slots / rows.size(0)});
    PlanGather(planner, out, rows, 0, Indices::Of(planner, sources.Slice(0, 0, kept), rows, rows.size(0)));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnMoeTokenPermute)
