// The adaptive norm's forward pass: forward.h has the formula.
#include <cfloat>

#include "ops/row_norm/engine/forward.h"
#include "ops/row_norm/engine/row_team.cuh"

namespace foothill::cuda {
namespace {

constexpr int64_t kMostRowsPerTeam = 32;

struct ForwardArgs {
  RowsAt x, out;
  Side weight, bias, scale, shift, mean, rstd;
  int64_t rows_per_batch;
  double epsilon;
  Partition bands, runs;
  Teams teams;
  Moments* run_moments;  // [rows][runs]; merged into each row's first
  Pass pass;
};

// Moments in float. The mean is center + shift, which keeps what one float would lose far from zero.
struct Estimate {
  float center;
  float shift;
  float variance;
  bool is_accurate;
};

template <class T>
__device__ __forceinline__ Estimate EstimateMoments(Team& team, const Columns<T>& columns, const RowFloats& x,
                                                    float per_column, float epsilon) {
  float sum = 0;
#pragma unroll
  for (const float value : x) sum += value;
  const float center = team.Sum(Pair<float>{sum, 0}).first * per_column;
  Pair<float> sums{0, 0};
#pragma unroll
  for (int i = 0; i < kColumnsPerThread; ++i) {
    const float deviation = columns.Has(i) ? x[i] - center : 0;
    sums = {sums.first + deviation, fmaf(deviation, deviation, sums.second)};
  }
  sums = team.Sum(sums);
  const float shift = sums.first * per_column;
  const float square = sums.second * per_column;
  const bool squares_fit_float = square + epsilon > 1e-30F && square + epsilon <= FLT_MAX;
  return {center, shift, square - shift * shift, squares_fit_float && 2 * shift * shift <= square};
}

template <class T>
__device__ __forceinline__ Moments MomentsInDouble(Team& team, const Columns<T>& columns, const RowFloats& x,
                                                   double count) {
  double sum = 0;
#pragma unroll
  for (const float value : x) sum += value;
  const double mean = team.Sum(Pair<double>{sum, 0}).first / count;
  double squares = 0;
#pragma unroll
  for (int i = 0; i < kColumnsPerThread; ++i) {
    // Adding zero makes the compiler convert again, rather than keep all the doubles from the first loop.
    const double deviation = columns.Has(i) ? (x[i] + 0.0F) - mean : 0;
    squares += deviation * deviation;
  }
  return {mean, team.Sum(Pair<double>{squares, 0}).first / count};
}

// z = (x - center - shift) * rstd
struct Standardizer {
  __device__ __forceinline__ static Standardizer Of(Moments moments, double epsilon) {
    const auto center = static_cast<float>(moments.mean);
    return {center, center == moments.mean ? 0 : static_cast<float>(moments.mean - center),
            static_cast<float>(rsqrt(moments.variance + epsilon))};
  }

  float center;
  float shift;
  float rstd;
};

// out = z * gain + offset
struct Affine {
  template <class T>
  __device__ __forceinline__ void Load(const ForwardArgs& a, const Columns<T>& columns, int64_t batch) {
    constexpr int kSize = Columns<T>::kSize;
#pragma unroll
    for (int pack = 0; pack < Columns<T>::kPacks; ++pack) {
      const int64_t column = columns.Start(pack);
      const int count = columns.Count(pack);
      const auto weight = a.weight.Read<kSize, T, float>(column, count, 1);
      const auto bias = a.bias.Read<kSize, T, float>(column, count);
      const auto scale = a.scale.Read<kSize, T>(batch * a.runs.total + column, count);
      const auto shift = a.shift.Read<kSize, T>(batch * a.runs.total + column, count);
#pragma unroll
      for (int i = 0; i < kSize; ++i) {
        gain[pack * kSize + i] = weight[i] * (1 + scale[i]);
        offset[pack * kSize + i] = fmaf(bias[i], 1 + scale[i], shift[i]);
      }
    }
  }

  RowFloats gain;
  RowFloats offset;
};

template <class T>
__global__ void __launch_bounds__(Teams::kLargest, 1) NormalizeRows(const ForwardArgs a) {
  Team team(a.teams);
  if (team.index() >= a.teams.count) return;
  const int run = team.index() % static_cast<int>(a.runs.count);
  const Range span = PartOf(a.runs, run);
  const Range rows = PartOf(a.bands, team.index() / static_cast<int>(a.runs.count));
  const Columns<T> columns(team, span);
  RowPipeline<T, 1> pipeline(columns, {a.x}, rows);
  const auto count = static_cast<float>(span.end - span.begin);
  const auto epsilon = static_cast<float>(a.epsilon);

  int64_t row = rows.begin;
  for (int64_t batch = row / a.rows_per_batch; row < rows.end; ++batch) {
    Affine affine;
    affine.Load(a, columns, batch);
    for (const int64_t end = std::min(rows.end, (batch + 1) * a.rows_per_batch); row < end; ++row) {
      RowFloats x = pipeline.Take()[0];
      Standardizer z{};
      if (a.pass == Pass::kApplyToRuns) {
        z = Standardizer::Of(a.run_moments[row * a.runs.count], a.epsilon);
      } else {
        const Estimate estimate = EstimateMoments(team, columns, x, 1 / count, epsilon);
        z = {estimate.center, estimate.shift, rsqrtf(estimate.variance + epsilon)};
        if (!estimate.is_accurate || a.pass == Pass::kMeasureRuns) {
          const Moments moments = estimate.is_accurate
                                      ? Moments{double{estimate.center} + estimate.shift, estimate.variance}
                                      : MomentsInDouble(team, columns, x, count);
          if (a.pass == Pass::kMeasureRuns) {
            if (team.lane() == 0) a.run_moments[row * a.runs.count + run] = moments;
            continue;
          }
          z = Standardizer::Of(moments, a.epsilon);
        }
      }
      if (team.lane() == 0 && run == 0) {
        a.mean.WriteOne(row, z.center + z.shift);
        a.rstd.WriteOne(row, z.rstd);
      }
      const float correction = z.shift == 0 ? 0 : -z.shift * z.rstd;
#pragma unroll
      for (int i = 0; i < kColumnsPerThread; ++i) {
        x[i] = fmaf(fmaf(x[i] - z.center, z.rstd, correction), affine.gain[i], affine.offset[i]);
      }
      columns.Store(x, a.out.Row<T>(row));
    }
  }
}

__device__ __forceinline__ double SizeOf(const Partition& runs, int64_t run) {
  const Range span = PartOf(runs, run);
  return static_cast<double>(span.end - span.begin);
}

__global__ void __launch_bounds__(kMergeThreads) MergeRunMoments(const ForwardArgs a) {
  if (ThreadInGrid() >= a.bands.total) return;
  Moments* parts = a.run_moments + ThreadInGrid() * a.runs.count;
  Moments whole{0, 0};
  // Dividing last keeps the mean of a constant row exact.
  for (int64_t run = 0; run < a.runs.count; ++run) whole.mean += SizeOf(a.runs, run) * parts[run].mean;
  whole.mean /= static_cast<double>(a.runs.total);
  for (int64_t run = 0; run < a.runs.count; ++run) {
    const double distance = parts[run].mean - whole.mean;
    whole.variance += SizeOf(a.runs, run) * (parts[run].variance + distance * distance);
  }
  whole.variance /= static_cast<double>(a.runs.total);
  parts[0] = whole;
}

Step Prepare(const RowNormPlan& plan, const Workspace& workspace) {
  const int64_t rows = plan.grid.row_count();
  const RowCut cut(plan.grid.width());
  const Partition bands = Partition::AtMost(rows, cut.RowsPerTeam(rows, kMostRowsPerTeam));
  const auto run_moments = workspace.Book<Moments>(cut.runs.count > 1 ? rows * cut.runs.count : 0);
  return [=](const Frame& frame) {
    ForwardArgs args{.x = RowsAt::Of(plan.x, frame),
                     .out = RowsAt::Of(plan.out, frame),
                     .weight = Side::Of(plan.weight, frame),
                     .bias = Side::Of(plan.bias, frame),
                     .scale = Side::Of(plan.scale, frame),
                     .shift = Side::Of(plan.shift, frame),
                     .mean = Side::Of(plan.mean, frame),
                     .rstd = Side::Of(plan.rstd, frame),
                     .rows_per_batch = plan.rows_per_batch,
                     .epsilon = plan.epsilon,
                     .bands = bands,
                     .runs = cut.runs,
                     .teams = cut.TeamsFor(bands.count),
                     .run_moments = frame.Get(run_moments)};
    Visit(FloatTypes{}, plan.x.operand.dtype, [&]<class T>() {
      LaunchPasses(NormalizeRows<T>, MergeRunMoments, run_moments.operand ? rows : 0, args);
    });
  };
}

const bool kIsRegistered = Register<RowNormPlan, Prepare>({"aclnnAdaLayerNorm", "aclnnAdaLayerNormV2"});

}  // namespace
}  // namespace foothill::cuda
