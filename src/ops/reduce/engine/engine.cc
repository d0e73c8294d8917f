#include "ops/reduce/engine/engine.h"

#include <algorithm>

#include "core/parallel.h"
#include "core/thread_scratch.h"

namespace foothill {
namespace {

struct Plan : Reduction {
  Operand x;
  Operand out;
  Axes axes;
  Partition slots;  // of each line's positions
  Scratch<int64_t> slot_totals;
};

aclDataType TotalsTypeOf(const Reduction& reduction) {
  return reduction.arithmetic == ACL_INT64 ? ACL_INT64 : ACL_DOUBLE;
}

void AddBlock(const Reduction& plan, const ReductionBlock& block) {
  const bool is_float = plan.arithmetic == ACL_FLOAT && FloatTypes::Has(block.x.dtype);
  const bool has_kernel =
      std::count(plan.reducer.kernels.begin(), plan.reducer.kernels.end(), block.x.dtype) > 0;
  const aclDataType dtype = is_float && has_kernel ? block.x.dtype : plan.arithmetic;
  if (block.x.dtype == dtype && block.x.column_stride == 1) return plan.reducer.add(block);

  // What is not dense rows of the kernel's type goes through a tile.
  ThreadScratch scratch;
  auto* tile = scratch.Take<int64_t>(kTileElements);
  const int64_t width =
      std::min(block.columns, block.x.column_stride == 1 ? kTileElements
                                                         : kTileElements / std::min<int64_t>(block.rows, 32));
  for (int64_t row = 0; row < block.rows; row += kTileElements / width) {
    for (int64_t column = 0; column < block.columns; column += width) {
      ReductionBlock part = block;
      part.rows = std::min(kTileElements / width, block.rows - row);
      part.columns = std::min(width, block.columns - column);
      part.x = {tile, dtype, 1, part.columns};
      part.first_position += block.is_across ? row : column;
      part.totals = block.totals.From(block.is_across ? column : row);
      Convert(part.x, block.x.From(row, column), part.rows, part.columns);
      plan.reducer.add(part);
    }
  }
}

void Accumulate(const Plan& plan, const Frame& frame, const Bundle& bundle, Range positions,
                const Totals& totals) {
  plan.reducer.start(totals, bundle.lines);
  for (int64_t position = positions.begin; position < positions.end;) {
    const int64_t left_in_run = plan.axes.run_length() - position % plan.axes.run_length();
    const int64_t count = std::min({positions.end - position, left_in_run, kLongestRun});
    const Matrix lines = plan.axes.Locate(bundle, 0, frame, plan.x, position);
    if (plan.axes.is_across()) {
      AddBlock(plan, {lines.Transposed(), count, bundle.lines, true, position, plan.parameter, totals});
    } else {
      AddBlock(plan, {lines, bundle.lines, count, false, position, plan.parameter, totals});
    }
    position += count;
  }
}

void Finish(const Plan& plan, const Frame& frame, const Bundle& bundle, const Totals& totals) {
  const Matrix results = plan.reducer.finish(totals, bundle.lines, plan.axes.length(), plan.parameter);
  Convert(plan.axes.Locate(bundle, 1, frame, plan.out).Transposed(), results, 1, bundle.lines);
}

void Reduce(const Plan& plan, const Frame& frame) {
  const auto slot_of = [&](const Bundle& bundle, int64_t slot) {
    int64_t* values = frame.Get(plan.slot_totals) + 2 * slot * plan.axes.line_count();
    return Totals{TotalsTypeOf(plan), values, values + plan.axes.line_count()}.From(bundle.first_line);
  };
  plan.axes.ForEachBundle(plan.slots.count, [&](const Bundle& bundle, int64_t slot) {
    if (plan.slots.count > 1) return Accumulate(plan, frame, bundle, plan.slots[slot], slot_of(bundle, slot));
    ThreadScratch scratch;
    const Totals totals{TotalsTypeOf(plan), scratch.Take<int64_t>(bundle.lines),
                        scratch.Take<int64_t>(bundle.lines)};
    Accumulate(plan, frame, bundle, plan.slots[0], totals);
    Finish(plan, frame, bundle, totals);
  });
  if (plan.slots.count == 1) return;
  plan.axes.ForEachBundle(1, [&](const Bundle& bundle, int64_t /*part*/) {
    for (int64_t slot = 1; slot < plan.slots.count; ++slot)
      plan.reducer.merge(slot_of(bundle, 0), slot_of(bundle, slot), bundle.lines);
    Finish(plan, frame, bundle, slot_of(bundle, 0));
  });
}

void PlanResultOfNothing(Planner& planner, const Reduction& reduction, const Tensor& out) {
  int64_t storage[2];
  const Totals total{TotalsTypeOf(reduction), &storage[0], &storage[1]};
  reduction.reducer.start(total, 1);
  const Matrix result = reduction.reducer.finish(total, 1, 0, reduction.parameter);
  planner.Copy(out, planner.Constant("result", result.dtype, {}, result.data));
}

// Lines are cut only where there are too few bundles to keep many cores busy.
Partition SlotsFor(const Axes& axes) {
  constexpr int64_t kEnoughChunks = 64;
  constexpr int64_t kShortestSlot = 256;
  const int64_t shortest = std::max(kShortestSlot, ChunkElementsFor(axes.numel()) / axes.bundle_size());
  return Partition::Into(axes.length(),
                         std::min(axes.length() / shortest, kEnoughChunks / axes.bundle_count()), 64);
}

}  // namespace

double ReduceLine(const Reduction& reduction, const Matrix& line, int64_t length) {
  double value = 0;
  int64_t position = 0;
  const Totals total{ACL_DOUBLE, &value, &position};
  reduction.reducer.start(total, 1);
  for (int64_t begin = 0; begin < length; begin += kLongestRun)
    AddBlock(reduction, {line.From(0, begin), 1, std::min(kLongestRun, length - begin), false, begin,
                         reduction.parameter, total});
  reduction.reducer.finish(total, 1, length, reduction.parameter);
  return value;
}

void PlanReduction(Planner& planner, const Reduction& reduction, const Tensor& x, DimensionSet reduced,
                   const Tensor& out) {
  Dims shape = x.shape();
  for (int dim = 0; dim < x.rank(); ++dim) shape[dim] = reduced[dim] ? 1 : shape[dim];
  RequireRank({out}, 0, kMaxRank);
  Require(out.numel() == Product(shape), out.name(), " has shape ", out.shape(), ", but reducing ", x.name(),
          " leaves ", shape);
  if (x.numel() == 0) return PlanResultOfNothing(planner, reduction, out);

  const View results = planner.AsView(out, shape);
  Axes axes({x.layout(), results.layout.BroadcastTo(x.shape())}, reduced);
  const int64_t to_fill_a_tile = axes.lines_are_interleaved() ? 64 : kTileElements / axes.run_length();
  const int64_t to_fill_a_chunk = ChunkElementsFor(axes.numel()) / axes.length();
  axes.LimitBundlesTo(axes.is_across() ? kTileElements
                                       : std::min(std::max(to_fill_a_tile, to_fill_a_chunk), kTileElements));
  const Partition slots = SlotsFor(axes);
  const auto slot_totals = planner.Book<int64_t>(slots.count > 1 ? 2 * slots.count * axes.line_count() : 0);
  planner.Run("reduce", Reduce,
              {reduction, planner.AsView(x).operand, results.operand, axes, slots, slot_totals});
}

}  // namespace foothill
