#include "ops/row_norm/engine/forward.h"

#include <limits>

namespace foothill {

void PlanRowNorm(Planner& planner, const RowShape& shape, const RowNormTensors& t, Centering centering,
                 double epsilon) {
  RequireDType({t.x}, FloatTypes{});
  RequireSameDType({t.addend, t.scale, t.shift, t.out, t.sum}, t.x);
  RequireSameDTypeOrFloat32({t.weight, t.bias, t.mean, t.rstd}, t.x);
  RequireRank({t.x}, 1, kMaxRank);
  RequireSameShape({t.addend, t.out, t.sum}, t.x);
  RequireShape({t.weight, t.bias}, shape.RowDimsOf(t.x), "the normalised dimensions");
  RequireOnePer({t.mean, t.rstd}, t.x, shape.rows(), "rows");
  if (shape.numel() == 0) {
    planner.Fill({t.mean}, 0);
    planner.Fill({t.rstd}, std::numeric_limits<double>::quiet_NaN());
    return;
  }

  planner.AllowInPlace(t.sum, {t.x, t.addend});
  planner.AllowInPlace(t.out, {t.x, t.addend});
  planner.AllowOverwriting(t.out, t.sum);
  const RowGrid grid(shape.rows(), shape.width);
  planner.Run(
      "row_norm", RowNormOnCpu,
      {.grid = grid,
       .rows_per_batch = shape.rows_per_batch,
       .centering = centering,
       .epsilon = epsilon,
       .x = planner.AsRows(t.x, shape.row_rank),
       .addend = planner.AsRows(t.addend, shape.row_rank),
       .sum = planner.AsRows(t.sum, shape.row_rank),
       .out = planner.AsRows(t.out, shape.row_rank),
       .weight = planner.AsStrip(t.weight),
       .bias = planner.AsStrip(t.bias),
       .scale = planner.AsStrip(t.scale),
       .shift = planner.AsStrip(t.shift),
       .mean = planner.AsStrip(t.mean),
       .rstd = planner.AsStrip(t.rstd),
       .run_moments = planner.Book<Moments>(grid.splits_rows() ? shape.rows() * grid.runs.count : 0)});
}

}  // namespace foothill
