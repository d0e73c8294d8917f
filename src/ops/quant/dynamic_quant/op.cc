#include "aclnnop/aclnn_dynamic_quant.h"
#include "aclnnop/aclnn_dynamic_quant_v2.h"
#include "ops/quant/dynamic_quant/plan.h"

using namespace foothill;

namespace {

void PlanDynamicQuant(Planner& planner, const aclTensor* x_handle, const aclTensor* smooth_handle,
                      const aclTensor* groups_handle, int64_t dst_type, const aclTensor* y_handle,
                      const aclTensor* scale_handle, const aclTensor* offset_handle) {
  const Tensor x = planner.Input("x", x_handle);
  const Tensor smooth = planner.OptionalInput("smoothScalesOptional", smooth_handle);
  const Tensor groups = planner.OptionalInput("groupIndexOptional", groups_handle);
  const Tensor y = planner.Output("yOut", y_handle);
  const Tensor scale = planner.Output("scaleOut", scale_handle);
  const Tensor offset = planner.OptionalOutput("offsetOut", offset_handle);

  Require(dst_type == ACL_INT8, "dstType is ", dst_type, ", but only 2 (INT8) is supported");
  RequireDType({x}, FloatTypes{});
  RequireSameDType({smooth}, x);
  RequireDType({groups}, Types<int32_t>{});
  RequireDType({y}, Types<int8_t>{});
  RequireDType({scale, offset}, Types<float>{});

  RequireRank({x}, 2, 8);
  RequireSameShape({y}, x);
  RequireShape({scale, offset}, {x.shape().begin(), x.shape().end() - 1}, "the rows of x");
  const int64_t width = x.size(-1);
  if (groups) {
    Require(static_cast<bool>(smooth), "groupIndexOptional is given, but smoothScalesOptional is null");
    RequireRank({groups}, 1, 1);
    RequireNotEmpty({groups});
    RequireShape({smooth}, {groups.numel(), width}, "groupIndexOptional and the columns of x");
  } else {
    RequireShape({smooth}, {width}, "the columns of x");
  }
  if (x.numel() == 0) return planner.Fill({scale, offset}, 0);

  const RowGrid grid(scale.numel(), width);
  planner.Run(
      "dynamic_quant", DynamicQuantOnCpu,
      {.grid = grid,
       .x = planner.AsRows(x),
       .smooth = planner.AsStrip(smooth),
       .group_ends = planner.AsDense(groups),
       .group_count = groups ? groups.numel() : 1,
       .y = planner.AsRows(y),
       .scale = planner.AsStrip(scale),
       .offset = planner.AsStrip(offset),
       .run_extremes = planner.Book<Extremes>(grid.splits_rows() ? grid.row_count() * grid.runs.count : 0)});
}

}  // namespace

aclnnStatus aclnnDynamicQuantGetWorkspaceSize(const aclTensor* x, const aclTensor* smoothScalesOptional,
                                              const aclTensor* yOut, const aclTensor* scaleOut,
                                              uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnDynamicQuant", workspaceSize, executor, [&](Planner& planner) {
    PlanDynamicQuant(planner, x, smoothScalesOptional, nullptr, ACL_INT8, yOut, scaleOut, nullptr);
  });
}

aclnnStatus aclnnDynamicQuantV2GetWorkspaceSize(const aclTensor* x, const aclTensor* smoothScalesOptional,
                                                const aclTensor* groupIndexOptional, int64_t dstType,
                                                const aclTensor* yOut, const aclTensor* scaleOut,
                                                const aclTensor* offsetOut, uint64_t* workspaceSize,
                                                aclOpExecutor** executor) {
  return PlanOperator("aclnnDynamicQuantV2", workspaceSize, executor, [&](Planner& planner) {
    PlanDynamicQuant(planner, x, smoothScalesOptional, groupIndexOptional, dstType, yOut, scaleOut,
                     offsetOut);
  });
}

FOOTHILL_DEFINE_LAUNCH(aclnnDynamicQuant)
FOOTHILL_DEFINE_LAUNCH(aclnnDynamicQuantV2)
