#include <cmath>

#include "aclnnop/aclnn_arange.h"
#include "core/parallel.h"
#include "core/thread_scratch.h"
#include "plan/planner.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/movement/arange.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// out[i] = start + (first + i) * step, computed in double.
void WriteFloatSteps(float* out, int64_t first, int64_t count, double start, double step, StoreMode mode) {
  const Doubles lanes = ToDoubles(Iota(FloatTag(), 0));
  const auto at = [&](int64_t i, auto /*lanes*/) FOOTHILL_INLINE {
    return RoundToFloats(SplatDoubles(start) +
                         (SplatDoubles(static_cast<double>(first + i)) + lanes) * SplatDoubles(step));
  };
  StoreEach(count, out, mode, at, [](int64_t /*i*/) {});
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

struct Plan {
  Strip out;
  int64_t count;
  double start;
  double step;
  // Set where the result is an integer, and both are whole.
  std::optional<std::pair<uint64_t, uint64_t>> whole_start_and_step;
};

void WriteTile(const Plan& plan, const Matrix& out, int64_t first, int64_t count, StoreMode mode) {
  if (out.dtype == ACL_FLOAT && out.column_stride == 1)
    return FOOTHILL_DISPATCH(WriteFloatSteps)(static_cast<float*>(out.data), first, count, plan.start,
                                              plan.step, mode);
  ThreadScratch scratch;
  Matrix tile{scratch.Take<double>(count), FloatTypes::Has(out.dtype) ? ACL_FLOAT : ACL_DOUBLE};
  if (plan.whole_start_and_step) {
    const auto [start, step] = *plan.whole_start_and_step;
    tile.dtype = ACL_INT64;
    for (int64_t i = 0; i < count; ++i) static_cast<uint64_t*>(tile.data)[i] = start + (first + i) * step;
  } else if (tile.dtype == ACL_FLOAT) {
    WriteTile(plan, tile, first, count, StoreMode::kCached);
  } else {
    for (int64_t i = 0; i < count; ++i)
      static_cast<double*>(tile.data)[i] = plan.start + static_cast<double>(first + i) * plan.step;
  }
  Convert(out, tile, 1, count, mode);
}

void Arange(const Plan& plan, const Frame& frame) {
  const Matrix out = frame.MatrixAt(plan.out.operand, 0, plan.out.stride);
  const StoreMode mode = StoreModeFor(plan.count * ElementSize(out.dtype));
  ParallelRanges(plan.count, ChunkElementsFor(plan.count), [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; i += kTileElements)
      WriteTile(plan, out.From(0, i), i, std::min(kTileElements, end - i), mode);
  });
}

double FiniteInput(const char* name, const aclScalar* handle) {
  const double value = Planner::RealInput(name, handle);
  Require(std::isfinite(value), name, " is ", value, ", but must be finite");
  return value;
}

}  // namespace

aclnnStatus aclnnArangeGetWorkspaceSize(const aclScalar* start, const aclScalar* end, const aclScalar* step,
                                        const aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return PlanOperator("aclnnArange", workspaceSize, executor, [&](Planner& planner) {
    const Tensor y = planner.Output("out", out);
    const double first = FiniteInput("start", start);
    const double limit = FiniteInput("end", end);
    const double increment = FiniteInput("step", step);
    RequireDType({y}, RealTypes{});
    RequireRank({y}, 0, kMaxRank);
    Require(increment != 0, "step is 0, but must not be");
    Require((limit - first) / increment >= 0, "step is ", increment, ", which leads from start, ", first,
            ", away from end, ", limit);
    // Clients count in float32 too, so out has the last word wherever that could explain a difference.
    const double count = std::ceil((limit - first) / increment);
    const double doubt = 1 + 0x1p-21 * (std::abs(first) + std::abs(limit)) / std::abs(increment);
    Require(std::abs(static_cast<double>(y.numel()) - count) <= doubt, "out has ", y.numel(),
            " elements, but start, end and step give ", count);
    if (y.numel() == 0) return;

    Plan plan{planner.AsStrip(y), y.numel(), first, increment};
    if (!IsFloating(y.dtype()) && first == std::trunc(first) && increment == std::trunc(increment))
      plan.whole_start_and_step = {Planner::ScalarInput("start", start).ToInteger("start"),
                                   Planner::ScalarInput("step", step).ToInteger("step")};
    planner.Run("arange", Arange, plan);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnArange)
#endif
