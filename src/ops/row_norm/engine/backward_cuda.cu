// The adaptive norm's backward pass: backward.h has the formulas, and names the column sums A and Z. A team
// takes either several whole batches or a piece of one, and leaves two sums per column in a slot of its own.
#include "ops/row_norm/engine/backward.h"
#include "ops/row_norm/engine/row_team.cuh"

namespace foothill::cuda {
namespace {

// A team adds up to twice this many rows in float, which bounds the rounding error.
constexpr int64_t kMostRowsPerTeam = 64;
// With fewer, the slots would be as large as the input.
constexpr int64_t kFewestRowsPerTeam = 8;
constexpr int kSlotThreads = 512;

struct BackwardArgs {
  // [2][width]: A and Z for a piece, else the group's share of dBias and dWeight.
  __device__ __forceinline__ float* Slot(int64_t group, int64_t piece) const {
    return slots + (group * pieces.count + piece) * 2 * runs.total;
  }

  RowsAt dy, x, dx;
  Side rstd, mean, weight, bias, scale;
  Side d_weight, d_bias, d_scale, d_shift;
  Partition groups, pieces, runs;
  Teams teams;
  float per_column;
  float* slots;           // null if no output needs them
  Pair<float>* run_sums;  // [rows][runs]: of g and g * z; merged into each row's first
  Pass pass;
};

// What a team is to do. It is worked out wherever it is needed, since the row loop has no registers to keep
// it in.
struct Assignment {
  __device__ __forceinline__ Assignment(const BackwardArgs& a, const Team& team) {
    const auto index = static_cast<unsigned>(Hidden(team.index()));
    run = index % static_cast<unsigned>(a.runs.count);
    band = index / static_cast<unsigned>(a.runs.count);
    piece = PartOf(a.pieces, band % static_cast<unsigned>(a.pieces.count));
    batches = PartOf(a.groups, band / static_cast<unsigned>(a.pieces.count));
  }

  __device__ __forceinline__ int rows_per_batch() const { return static_cast<int>(piece.end - piece.begin); }
  __device__ __forceinline__ int64_t NextBatch(int rows_left) const {
    return batches.end - rows_left / rows_per_batch();
  }

  unsigned run;
  unsigned band;
  Range piece;
  Range batches;
};

struct ColumnSums {
  RowFloats of_dy;
  RowFloats of_dy_z;
};

template <class T>
__device__ __forceinline__ RowFloats GainOf(const BackwardArgs& a, const Columns<T>& columns, int64_t batch) {
  constexpr int kSize = Columns<T>::kSize;
  RowFloats gain;
#pragma unroll
  for (int pack = 0; pack < Columns<T>::kPacks; ++pack) {
    const auto weight = a.weight.Read<kSize, T, float>(columns.Start(pack), columns.Count(pack), 1);
    const auto scale =
        a.scale.Read<kSize, T>(batch * a.runs.total + columns.Start(pack), columns.Count(pack));
#pragma unroll
    for (int i = 0; i < kSize; ++i) gain[pack * kSize + i] = weight[i] * (1 + scale[i]);
  }
  return gain;
}

__device__ __forceinline__ float ScaleGradient(const BackwardArgs& a, float weight, float bias, float of_dy,
                                               float of_dy_z) {
  return fmaf(weight, of_dy_z, a.bias ? bias * of_dy : 0);
}

// Writes a whole batch's dScale and dShift, and adds its share of dBias and dWeight to the slot.
template <class T>
__device__ __forceinline__ void CloseBatch(const BackwardArgs& a, const Columns<T>& columns, int64_t batch,
                                           const ColumnSums& sums, float* slot, bool slot_is_empty) {
  constexpr int kSize = Columns<T>::kSize;
#pragma unroll
  for (int pack = 0; pack < Columns<T>::kPacks; ++pack) {
    const int64_t column = columns.Start(pack);
    const int64_t index = batch * a.runs.total + column;
    const int count = columns.Count(pack);
    const float* of_dy = &sums.of_dy[pack * kSize];
    const float* of_dy_z = &sums.of_dy_z[pack * kSize];
    if (a.d_shift) a.d_shift.Write<T>(index, count, of_dy);
    if (a.d_scale) {
      auto values = a.weight.Read<kSize, T, float>(column, count, 1);
      const auto bias = a.bias.Read<kSize, T, float>(column, count);
#pragma unroll
      for (int i = 0; i < kSize; ++i) values[i] = ScaleGradient(a, values[i], bias[i], of_dy[i], of_dy_z[i]);
      a.d_scale.Write<T>(index, count, values.data());
    }
    if (slot == nullptr) continue;
    const auto scale = a.scale.Read<kSize, T>(index, count);
#pragma unroll
    for (int half = 0; half < 2; ++half) {
      float* target = slot + half * a.runs.total + column;
      auto shares = LoadFloats<kSize>(target, slot_is_empty ? 0 : count);
#pragma unroll
      for (int i = 0; i < kSize; ++i)
        shares[i] = fmaf(1 + scale[i], half == 0 ? of_dy[i] : of_dy_z[i], shares[i]);
      StoreFloats<kSize>(shares.data(), target, count);
    }
  }
}

template <class T>
__global__ void __launch_bounds__(Teams::kLargest, 1) ComputeGradients(const BackwardArgs a) {
  Team team(a.teams);
  if (team.index() >= a.teams.count) return;
  const Assignment whole(a, team);
  const Range rows{whole.batches.begin * a.pieces.total + whole.piece.begin,
                   (whole.batches.end - 1) * a.pieces.total + whole.piece.end};
  const Columns<T> columns(team, PartOf(a.runs, whole.run));
  RowPipeline<T, 2> pipeline(columns, {a.dy, a.x}, rows);

  // Loaded a row ahead, and left as they are until needed: converting them would wait for the load.
  T next_mean = *a.mean.At<T>(rows.begin);
  T next_rstd = *a.rstd.At<T>(rows.begin);
  int64_t row = rows.begin;
  while (pipeline.rows_left() > 0) {
    const Assignment before(a, team);
    const RowFloats gain = GainOf(a, columns, before.NextBatch(pipeline.rows_left()));
    ColumnSums sums{};
    for (int left = before.rows_per_batch(); left > 0; --left, ++row) {
      const float mean = ToFloat(next_mean);
      const float rstd = ToFloat(next_rstd);
      std::array<RowFloats, 2> taken = pipeline.Take();
      RowFloats& g = taken[0];  // dy at first
      RowFloats& z = taken[1];  // x at first
      Pair<float> row_sums{0, 0};
#pragma unroll
      for (int i = 0; i < kColumnsPerThread; ++i) {
        z[i] = columns.Has(i) ? (z[i] - mean) * rstd : 0;
        sums.of_dy[i] += g[i];
        sums.of_dy_z[i] = fmaf(g[i], z[i], sums.of_dy_z[i]);
        g[i] *= gain[i];
        row_sums = {row_sums.first + g[i], fmaf(g[i], z[i], row_sums.second)};
      }
      if (pipeline.rows_left() > 0) {
        next_mean = *a.mean.At<T>(row + 1);
        next_rstd = *a.rstd.At<T>(row + 1);
      }
      if (a.dx.data == nullptr) continue;
      row_sums = a.pass == Pass::kApplyToRuns ? a.run_sums[row * a.runs.count] : team.Sum(row_sums);
      if (a.pass == Pass::kMeasureRuns) {
        if (team.lane() == 0) a.run_sums[row * a.runs.count + Assignment(a, team).run] = row_sums;
        continue;
      }
      const float average_g = row_sums.first * a.per_column;
      const float average_g_z = row_sums.second * a.per_column;
#pragma unroll
      for (int i = 0; i < kColumnsPerThread; ++i) g[i] = fmaf(-z[i], average_g_z, g[i] - average_g) * rstd;
      columns.Store(g, a.dx.Row<T>(row));
    }

    if (a.pass == Pass::kMeasureRuns) continue;
    const Assignment after(a, team);
    float* slot = a.slots != nullptr ? a.Slot(0, after.band) : nullptr;
    if (a.pieces.count == 1) {
      const int64_t batch = after.NextBatch(pipeline.rows_left()) - 1;
      CloseBatch(a, columns, batch, sums, slot, batch == after.batches.begin);
    } else if (slot != nullptr) {
      columns.Store(sums.of_dy, slot);
      columns.Store(sums.of_dy_z, slot + a.runs.total);
    }
  }
}

__global__ void __launch_bounds__(kMergeThreads) MergeRunSums(const BackwardArgs a) {
  if (ThreadInGrid() >= a.groups.total * a.pieces.total) return;
  Pair<float>* parts = a.run_sums + ThreadInGrid() * a.runs.count;
  Pair<double> whole{0, 0};
  for (int64_t run = 0; run < a.runs.count; ++run) whole += parts[run];
  parts[0] = {static_cast<float>(whole.first), static_cast<float>(whole.second)};
}

// Adds slots column by column: those of each batch's pieces, or those of all the groups.
struct SlotArgs {
  BackwardArgs backward;
  bool of_pieces;
  int64_t count;    // slots in a sum
  int64_t stride;   // floats from one to the next
  Partition tiles;  // of columns; a block's lines of threads take turns at the slots of one
};

__global__ void __launch_bounds__(kSlotThreads) AddSlots(const SlotArgs s) {
  const BackwardArgs& a = s.backward;
  const int64_t width = s.tiles.total;
  const auto tile_size = static_cast<unsigned>(s.tiles.size);
  const unsigned lines = blockDim.x / tile_size;
  const unsigned line = threadIdx.x / tile_size;
  const int64_t batch = blockIdx.x / s.tiles.count;
  const int64_t column = blockIdx.x % s.tiles.count * tile_size + threadIdx.x % tile_size;
  float* first = a.Slot(batch, 0) + column;

  Pair<double> sums{0, 0};
#pragma unroll 4
  for (int64_t slot = column < width ? line : s.count; slot < s.count; slot += lines) {
    sums += Pair<float>{first[slot * s.stride], first[slot * s.stride + width]};
  }
  auto* of_lines = reinterpret_cast<Pair<double>*>(shared_memory);
  of_lines[threadIdx.x] = sums;
  __syncthreads();
  if (line != 0 || column >= width) return;
  for (unsigned other = 1; other < lines; ++other) sums += of_lines[other * tile_size + threadIdx.x];

  auto of_dy = static_cast<float>(sums.first);
  auto of_dy_z = static_cast<float>(sums.second);
  if (s.of_pieces) {
    const int64_t index = batch * width + column;
    a.d_shift.WriteOne(index, of_dy);
    a.d_scale.WriteOne(index,
                       ScaleGradient(a, a.weight.ReadOne(column, 1), a.bias.ReadOne(column), of_dy, of_dy_z));
    const float factor = 1 + a.scale.ReadOne(index);
    first[0] = of_dy *= factor;
    first[width] = of_dy_z *= factor;
    if (a.groups.count > 1) return;
  }
  a.d_bias.WriteOne(column, of_dy);
  a.d_weight.WriteOne(column, of_dy_z);
}

void LaunchAddSlots(const BackwardArgs& args, bool of_pieces) {
  const int64_t width = args.runs.total;
  const int64_t count = of_pieces ? args.pieces.count : args.groups.count;
  const int64_t most_lines = kSlotThreads / std::min<int64_t>(width, kWarpSize);
  const int64_t lines = std::clamp<int64_t>(count / 4, 1, most_lines);
  const Partition tiles = Partition::AtMost(width, kSlotThreads / lines);
  const auto threads = static_cast<int>(lines * tiles.size);
  Launch(AddSlots,
         {tiles.count * (of_pieces ? args.groups.count : 1), threads, threads * sizeof(Pair<double>)},
         {args, of_pieces, count, 2 * width * (of_pieces ? 1 : args.pieces.count), tiles});
}

Step Prepare(const RowNormBackwardPlan& plan, const Workspace& workspace) {
  const RowShape& shape = plan.shape;
  const RowCut cut(shape.width);
  const int64_t rows = std::max(cut.RowsPerTeam(shape.rows(), kMostRowsPerTeam), kFewestRowsPerTeam);
  const Partition pieces = Partition::AtLeast(shape.rows_per_batch, rows);
  const Partition groups = Partition::AtMost(shape.batches, DivideRoundingUp(rows, shape.rows_per_batch));
  const int64_t bands = groups.count * pieces.count;
  const bool sums_batches = plan.d_weight || plan.d_bias;
  const bool sums_pieces = pieces.count > 1 && (sums_batches || plan.d_scale || plan.d_shift);
  const auto slots = workspace.Book<float>(sums_batches || sums_pieces ? bands * 2 * shape.width : 0);
  const auto run_sums =
      workspace.Book<Pair<float>>(cut.runs.count > 1 && plan.dx ? shape.rows() * cut.runs.count : 0);

  return [=](const Frame& frame) {
    const BackwardArgs args{.dy = RowsAt::Of(plan.dy, frame),
                            .x = RowsAt::Of(plan.x, frame),
                            .dx = RowsAt::Of(plan.dx, frame),
                            .rstd = Side::Of(plan.rstd, frame),
                            .mean = Side::Of(plan.mean, frame),
                            .weight = Side::Of(plan.weight, frame),
                            .bias = Side::Of(plan.bias, frame),
                            .scale = Side::Of(plan.scale, frame),
                            .d_weight = Side::Of(plan.d_weight, frame),
                            .d_bias = Side::Of(plan.d_bias, frame),
                            .d_scale = Side::Of(plan.d_scale, frame),
                            .d_shift = Side::Of(plan.d_shift, frame),
                            .groups = groups,
                            .pieces = pieces,
                            .runs = cut.runs,
                            .teams = cut.TeamsFor(bands),
                            .per_column = 1 / static_cast<float>(cut.runs.total),
                            .slots = frame.Get(slots),
                            .run_sums = frame.Get(run_sums)};
    Visit(FloatTypes{}, plan.x.operand.dtype, [&]<class T>() {
      LaunchPasses(ComputeGradients<T>, MergeRunSums, run_sums.operand ? plan.shape.rows() : 0, args);
    });
    if (sums_pieces) LaunchAddSlots(args, true);
    if (sums_batches && (!sums_pieces || groups.count > 1)) LaunchAddSlots(args, false);
  };
}

const bool kIsRegistered = Register<RowNormBackwardPlan, Prepare>({"aclnnAdaLayerNormBackward"});

}  // namespace
}  // namespace foothill::cuda
