#include <cmath>

#include "aclnnop/aclnn_group_norm.h"
#include "ops/row_norm/group_norm/plan.h"

using namespace foothill;

aclnnStatus aclnnGroupNormGetWorkspaceSize(const aclTensor* self, const aclTensor* gamma,
                                           const aclTensor* beta, int64_t N, int64_t C, int64_t HxW,
                                           int64_t group, double eps, const aclTensor* out,
                                           const aclTensor* meanOut, const aclTensor* rstdOut,
                                           uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnGroupNorm", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor gain = planner.OptionalInput("gamma", gamma);
    const Tensor offset = planner.OptionalInput("beta", beta);
    const Tensor y = planner.Output("out", out);
    const Tensor mean = planner.Output("meanOut", meanOut);
    const Tensor rstd = planner.Output("rstdOut", rstdOut);
    RequireDType({x}, FloatTypes{});
    RequireSameDTypeOrFloat32({gain, offset, mean, rstd}, x);
    RequireRank({x}, 2, kMaxRank);
    RequireAlike({y}, x);
    const int64_t plane = x.layout().Dimensions(2, x.rank()).numel();
    Require(N == x.size(0) && C == x.size(1) && HxW == plane, "N, C and HxW are ", Dims{N, C, HxW},
            ", but self has shape ", x.shape());
    Require(group > 0 && C % group == 0, "group is ", group, ", but must be a positive divisor of C, ", C);
    RequireOnePer({gain, offset}, x, C, "channels");
    RequireOnePer({mean, rstd}, x, SaturatingProduct(N, group), "groups in all");
    if (x.numel() == 0) return planner.Fill({mean, rstd}, NAN);

    planner.AllowInPlace(y, {x});
    const Dims per_group = {N, group};
    // ggml gives each of these a quarter of the memory that it needs, and reads neither.
    if (mean.Reshaped(per_group) && rstd.Reshaped(per_group)) planner.DropIfOverlapping(mean, rstd);
    const Partition runs = IntoRuns(C / group * plane);
    planner.Run("group_norm", GroupNormOnCpu,
                {.x = planner.AsDense(x),
                 .out = planner.AsDense(y),
                 .gamma = planner.AsStrip(gain),
                 .beta = planner.AsStrip(offset),
                 .mean = planner.AsView(mean, per_group),
                 .rstd = planner.AsView(rstd, per_group),
                 .rows = N * group,
                 .groups = group,
                 .plane = plane,
                 .runs = runs,
                 .epsilon = eps,
                 .run_moments = planner.Book<Moments>(
                     runs.count > GroupNormPlan::kMostCachedRuns ? N * group * runs.count : 0)});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnGroupNorm)
