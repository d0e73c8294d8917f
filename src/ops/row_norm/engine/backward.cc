#include "ops/row_norm/engine/backward.h"

#include <algorithm>

#include "core/parallel.h"
#include "ops/row_norm/engine/short_rows.h"

namespace foothill {
namespace {

// A chunk adds its rows in float, 64 at a time; these bound the chains of additions, and so the rounding
// error.
constexpr int64_t kMostRows = 1024;
constexpr int64_t kMostShortRows = 4096;
constexpr int64_t kMostBatches = 48;

int64_t RowsPerChunk(const RowShape& shape, int64_t run, int64_t element_size) {
  // Each chunk leaves 8 bytes per column in the workspace. Large inputs keep that to about a sixteenth of
  // their size; small ones would rather have more chunks.
  constexpr int64_t kSmallInputBytes = 4 << 20;
  const int64_t fewest = shape.numel() * element_size <= kSmallInputBytes ? 8 : 16 * 8 / element_size;
  // Writing and adding those sums takes time too, so chunks grow further while 64 of them remain.
  const int64_t preferred = std::min(2 * fewest, shape.rows() / 64);
  const int64_t most = HasShortRows(shape.width, shape.rows_per_batch) ? kMostShortRows : kMostRows;
  return std::clamp(std::max(preferred, ChunkElementsFor(shape.numel()) / run), fewest, most);
}

}  // namespace

void PlanRowNormBackward(Planner& planner, const RowShape& shape, const RowNormBackwardTensors& t) {
  RequireDType({t.dy, t.weight, t.bias}, FloatTypes{});
  RequireSameDType({t.x, t.scale, t.dx, t.d_scale, t.d_shift}, t.dy);
  RequireSameDTypeOrFloat32({t.weight, t.bias, t.d_weight, t.d_bias, t.mean, t.rstd}, t.x);
  RequireRank({t.x, t.mean, t.rstd}, 0, kMaxRank);
  RequireSameShape({t.dy, t.dx}, t.x);
  RequireShape({t.weight, t.bias, t.d_weight, t.d_bias}, shape.RowDimsOf(t.x), "the normalised dimensions");
  RequireOnePer({t.mean, t.rstd}, t.x, shape.rows(), "rows");
  if (shape.numel() == 0) return planner.Fill({t.d_weight, t.d_bias, t.d_scale, t.d_shift}, 0);

  planner.AllowInPlace(t.dx, {t.dy, t.x});

  RowNormBackwardPlan plan{.shape = shape,
                           .dy = planner.AsRowsToRead(t.dy, shape.row_rank),
                           .x = planner.AsRowsToRead(t.x, shape.row_rank),
                           .dx = planner.AsRows(t.dx, shape.row_rank),
                           .rstd = planner.AsStrip(t.rstd),
                           .mean = planner.AsStrip(t.mean),
                           .weight = planner.AsStrip(t.weight),
                           .bias = planner.AsStrip(t.bias),
                           .scale = planner.AsStrip(t.scale),
                           .d_weight = planner.AsStrip(t.d_weight),
                           .d_bias = planner.AsStrip(t.d_bias),
                           .d_scale = planner.AsStrip(t.d_scale),
                           .d_shift = planner.AsStrip(t.d_shift),
                           .runs = IntoRuns(shape.width)};
  const int64_t rows = RowsPerChunk(shape, plan.runs.size, ElementSize(t.x.dtype()));
  plan.pieces = Partition::AtLeast(shape.rows_per_batch, rows);
  plan.groups =
      Partition::AtLeast(shape.batches, std::min(DivideRoundingUp(rows, shape.rows_per_batch), kMostBatches));

  const int64_t row_chunks = plan.groups.count * plan.pieces.count;
  if (row_chunks > 1) plan.column_sums = planner.Book<float>(row_chunks * 2 * shape.width);
  if (plan.runs.count > 1) plan.run_sums = planner.Book<double>(shape.rows() * plan.runs.count * 2);
  planner.Run("row_norm_backward", RowNormBackwardOnCpu, plan);
}

}  // namespace foothill
