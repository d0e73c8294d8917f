// What lies between the two products of a quantised feed-forward layer, a row at a time.
#include <cmath>

#include "aclnnop/aclnn_dequant_swiglu_quant.h"
#include "aclnnop/aclnn_dequant_swiglu_quant_v2.h"
#include "core/parallel.h"
#include "core/thread_scratch.h"
#include "ops/elementwise/gated.h"
#include "plan/planner.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/quant/dequant_swiglu_quant.cc"
#include <hwy/foreach_target.h>

#include "core/simd/fold-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// `bias` may be null.
void DequantizeRow(float* out, const int32_t* x, const int32_t* bias, const float* scales, float row_scale,
                   int64_t count) {
  ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    PrefetchAhead(x + i, lanes);
    const Floats sum = bias != nullptr ? AddExactly(Load(x + i, lanes), Load(bias + i, lanes))
                                       : ToFloats(Load(x + i, lanes));
    Store(sum * Load(scales + i, lanes) * Splat(row_scale), out + i, lanes);
  });
}

// Returns the scale. A row that is zero or not finite becomes zeros, as in DynamicQuant.
float QuantizeRow(int8_t* y, const float* values, const float* smooth, int64_t count) {
  const auto at = [&](int64_t i, auto lanes)
                      FOOTHILL_INLINE { return Load(values + i, lanes) * Load(smooth + i, lanes); };
  const float scale =
      Fold<KeepingLargest>(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE { return Abs(at(i, lanes)); }) /
      127;
  if (scale == 0 || !std::isfinite(scale)) {
    std::fill_n(y, count, 0);
  } else {
    ForEachVector(count, [&](int64_t i, auto lanes)
                             FOOTHILL_INLINE { Store(at(i, lanes) / Splat(scale), y + i, lanes); });
  }
  return scale;
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

constexpr int64_t kWidestRow = 1 << 16;

struct Gate {
  int64_t mode;  // 0 is plain; 1 is clipped, on neighbours; 2 is clipped, on halves
  bool activates_left;
  FormulaScalars scalars = {};
};

struct Plan {
  Rows x, y;
  Operand bias, group_sizes;
  Strip weight_scales, row_scales, smooth, scales;
  int64_t rows, width, groups;
  Gate gate;
};

std::vector<int64_t> EndsOf(const Plan& plan, const Frame& frame) {
  std::vector<int64_t> ends;
  for (int64_t i = 0, end = 0; i < plan.groups; ++i) {
    const int64_t size = plan.group_sizes ? frame.Get<int64_t>(plan.group_sizes)[i] : plan.rows;
    Require(size >= 0 && size <= plan.rows - end, "element ", i, " of groupIndex is ", size, ", but ",
            plan.rows - end, " rows of x are left");
    ends.push_back(end += size);
  }
  return ends;
}

void ComputeRows(const Plan& plan, const Frame& frame, int64_t group, Range rows) {
  const int64_t width = plan.width;
  const bool is_int32 = plan.x.operand.dtype == ACL_INT32;
  ThreadScratch scratch;
  const float* weight_scales =
      plan.weight_scales.Read(frame, 2 * group * width, 2 * width, scratch.Take<float>(2 * width), 1);
  const float* smooth = plan.smooth.Read(frame, group * width, width, scratch.Take<float>(width), 1);
  auto* both = scratch.Take<float>(2 * width);
  float* halves = plan.gate.mode == 1 ? scratch.Take<float>(2 * width) : both;
  const int64_t gate_side = plan.gate.mode == 1 || plan.gate.activates_left ? 0 : width;
  const Formula formula = SwiGluFormula(plan.gate.mode != 0);
  for (int64_t row = rows.begin; row < rows.end; ++row) {
    float copy = 0;
    if (is_int32) {
      const auto dequantize = FOOTHILL_DISPATCH(DequantizeRow);
      dequantize(both, plan.x.At<int32_t>(frame, row), frame.Get<int32_t>(plan.bias), weight_scales,
                 *plan.row_scales.Read(frame, row, 1, &copy, 1), 2 * width);
    } else {
      Convert({both, ACL_FLOAT}, frame.MatrixAt(plan.x.operand, row * plan.x.stride), 1, 2 * width);
    }
    if (halves != both) Convert({halves, ACL_FLOAT, 1, width}, {both, ACL_FLOAT, 2, 1}, 2, width);
    formula.kernel({ACL_FLOAT,
                    halves,
                    {halves + gate_side, halves + width - gate_side},
                    width,
                    &plan.gate.scalars,
                    StoreMode::kCached});
    const float scale = FOOTHILL_DISPATCH(QuantizeRow)(plan.y.At<int8_t>(frame, row), halves, smooth, width);
    plan.scales.Write(frame, row, 1, &scale);
  }
}

void ComputeAll(const Plan& plan, const Frame& frame) {
  const std::vector<int64_t> ends = EndsOf(plan, frame);
  ParallelRanges(ends.back(), DivideRoundingUp(ChunkElementsFor(plan.rows * plan.width), plan.width),
                 [&](int64_t begin, int64_t end) {
                   while (begin < end) {
                     const auto group = std::ranges::upper_bound(ends, begin);
                     ComputeRows(plan, frame, group - ends.begin(), {begin, std::min(end, *group)});
                     begin = *group;
                   }
                 });
  for (int64_t row = ends.back(); row < plan.rows; ++row) {
    const float zero = 0;
    std::fill_n(plan.y.At<int8_t>(frame, row), plan.width, 0);
    plan.scales.Write(frame, row, 1, &zero);
  }
}

struct Arguments {
  Tensor x, weight_scales, row_scales, bias, smooth, groups, y, scales;
};

void PlanLayer(Planner& planner, const Arguments& t, const char* quant_mode, const Gate& gate) {
  ChoiceOf("quantMode", quant_mode, std::array<std::string_view, 1>{"dynamic"});
  RequireDType({t.x}, Types<int32_t, Half, BFloat16>());
  RequireDType({t.weight_scales, t.row_scales, t.scales}, Types<float>());
  RequireDType({t.bias}, Types<int32_t>());
  RequireDType({t.smooth}, FloatTypes());
  RequireDType({t.groups}, Types<int64_t>());
  RequireDType({t.y}, Types<int8_t>());
  RequireRank({t.x}, 2, kMaxRank);
  RequireRank({t.groups}, 1, 1);
  RequireNotEmpty({t.groups});
  const int64_t both = t.x.size(-1), width = both / 2, groups = t.groups ? t.groups.numel() : 1;
  Require(both % 2 == 0 && width > 0 && width <= kWidestRow, "x has shape ", t.x.shape(),
          ", but its last size must be even, and from 2 to ", 2 * kWidestRow);
  for (const Tensor& tensor : {t.weight_scales, t.row_scales, t.bias})
    Require(!tensor || t.x.dtype() == ACL_INT32, tensor.name(), " is given, but x is not INT32");
  Require(t.weight_scales || t.x.dtype() != ACL_INT32, "weightScale is null, but x is INT32");
  Require(!t.bias || !t.groups, "bias is given, but so is groupIndex");
  RequireShape({t.y}, t.x.ShapeWith(t.x.rank() - 1, width), "a half of x");
  RequireShape({t.scales}, {t.x.shape().begin(), t.x.shape().end() - 1}, "the rows of x");
  RequireOnePer({t.row_scales}, t.x, t.scales.numel(), "rows");
  RequireOnePer({t.bias}, t.x, both, "columns");
  for (const auto& [tensor, size] : {std::pair(t.weight_scales, both), std::pair(t.smooth, width)})
    RequireShape({tensor}, groups == 1 && tensor.rank() == 1 ? Dims{size} : Dims{groups, size},
                 "x and groupIndex");
  planner.Run("dequant_swiglu_quant", ComputeAll,
              {planner.AsRows(t.x), planner.AsRows(t.y), planner.AsDense(t.bias), planner.AsDense(t.groups),
               planner.AsStrip(t.weight_scales), planner.AsStrip(t.row_scales), planner.AsStrip(t.smooth),
               planner.AsStrip(t.scales), t.scales.numel(), width, groups, gate});
}

}  // namespace

#define ARGUMENTS()                                                                                          \
  (FOOTHILL_REQUIRE_NULL(quantOffset),                                                                       \
   Arguments{planner.Input("x", x), planner.OptionalInput("weightScale", weightScale),                       \
             planner.OptionalInput("activationScale", activationScale), planner.OptionalInput("bias", bias), \
             planner.OptionalInput("quantScale", quantScale),                                                \
             planner.OptionalInput("groupIndex", groupIndex), planner.Output("y", y),                        \
             planner.Output("scale", scale)})

aclnnStatus aclnnDequantSwigluQuantGetWorkspaceSize(const aclTensor* x, const aclTensor* weightScale,
                                                    const aclTensor* activationScale, const aclTensor* bias,
                                                    const aclTensor* quantScale, const aclTensor* quantOffset,
                                                    const aclTensor* groupIndex, bool activateLeft,
                                                    const char* quantMode, const aclTensor* y,
                                                    const aclTensor* scale, uint64_t* workspaceSize,
                                                    aclOpExecutor** executor) {
  return PlanOperator("aclnnDequantSwigluQuant", workspaceSize, executor, [&](Planner& planner) {
    PlanLayer(planner, ARGUMENTS(), quantMode, {0, activateLeft});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnDequantSwigluQuant)

aclnnStatus aclnnDequantSwigluQuantV2GetWorkspaceSize(
    const aclTensor* x, const aclTensor* weightScale, const aclTensor* activationScale, const aclTensor* bias,
    const aclTensor* quantScale, const aclTensor* quantOffset, const aclTensor* groupIndex, bool activateLeft,
    const char* quantMode, int64_t dstType, const char* roundMode, int64_t activateDim, int64_t swigluMode,
    double clampLimit, double gluAlpha, double gluBias, const aclTensor* y, const aclTensor* scale,
    uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnDequantSwigluQuantV2", workspaceSize, executor, [&](Planner& planner) {
    Require(dstType == ACL_INT8, "dstType is ", dstType, ", but only 2 (INT8) is implemented");
    Require(activateDim == -1, "activateDim is ", activateDim, ", but only -1 is implemented");
    ChoiceOf("roundMode", roundMode, std::array<std::string_view, 1>{"rint"}, "rint");
    RequireBetween("swigluMode", swigluMode, 0, 2);
    Require(swigluMode == 0 || clampLimit > 0, "clampLimit is ", clampLimit, ", but must be positive");
    PlanLayer(planner, ARGUMENTS(), quantMode,
              {swigluMode, activateLeft, {{{gluAlpha}, {clampLimit}, {gluBias}}}});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnDequantSwigluQuantV2)
#endif
