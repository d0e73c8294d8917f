#include "core/parallel.h"
#include "core/slot_sums.h"
#include "ops/row_norm/engine/backward.h"
#include "ops/row_norm/engine/short_rows.h"
#include "plan/row_reader.h"
#include "plan/strip_window.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/row_norm/engine/backward_cpu.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using Plan = RowNormBackwardPlan;

// A pair of per-column sums: A and Z, or dBias and dWeight.
struct ColumnSums {
  static ColumnSums Zeroed(ThreadScratch& scratch, int64_t count) {
    const ColumnSums sums{scratch.Take<float>(count), scratch.Take<float>(count)};
    sums.Clear(count);
    return sums;
  }

  static ColumnSums InWorkspace(const Plan& plan, const Frame& frame, int64_t group, int64_t piece,
                                int64_t column) {
    float* slot = plan.ColumnSumsOf(frame, group, piece) + column;
    return {slot, slot + plan.shape.width};
  }

  void Clear(int64_t count) const {
    std::memset(of_dy, 0, count * sizeof(float));
    std::memset(of_dy_z, 0, count * sizeof(float));
  }

  void MoveTo(const ColumnSums& total, int64_t count) const {
    MoveInto(total.of_dy, of_dy, count);
    MoveInto(total.of_dy_z, of_dy_z, count);
  }

  float* of_dy;
  float* of_dy_z;
};

// A chunk's column sums, at three levels: a few rows, a batch, and all its batches. A level that would hold
// just one of the level below is that level.
class Accumulators {
 public:
  // Short enough for a float sum to stay accurate.
  static constexpr int64_t kRowsPerSubtotal = 64;

  // None is the chunk's slot in the workspace, whose two halves may be a multiple of 4 KiB apart, which
  // stalls loads behind stores.
  Accumulators(ThreadScratch& scratch, int64_t count, bool has_whole_batches, bool has_subtotals)
      : count_(count),
        of_chunk_(ColumnSums::Zeroed(scratch, count)),
        of_batch_(has_whole_batches ? ColumnSums::Zeroed(scratch, count) : of_chunk_),
        of_rows_(has_subtotals ? ColumnSums::Zeroed(scratch, count) : of_batch_) {}

  ColumnSums of_rows() const { return of_rows_; }
  ColumnSums of_batch() const { return of_batch_; }
  ColumnSums of_chunk() const { return of_chunk_; }

  void CloseRows() const {
    if (of_rows_.of_dy != of_batch_.of_dy) of_rows_.MoveTo(of_batch_, count_);
  }

 private:
  int64_t count_;
  ColumnSums of_chunk_;
  ColumnSums of_batch_;
  ColumnSums of_rows_;
};

// The per-column parameters of one batch after another, and the gradients that belong to a batch.
class Batches {
 public:
  Batches(const Plan& plan, const Frame& frame, ThreadScratch& scratch, Range batches, Range columns)
      : plan_(plan),
        columns_(columns),
        weight_(
            plan.weight.Read(frame, columns.begin, columns.size(), scratch.Take<float>(columns.size()), 1)),
        bias_(plan.bias.Read(frame, columns.begin, columns.size(), scratch.Take<float>(columns.size()))),
        gain_(scratch.Take<float>(columns.size())),
        scale_(plan.scale, frame, scratch, columns.size(), Start(batches.end - 1) + columns.size()),
        d_scale_(plan.d_scale, frame, scratch, columns.size(), ModeOf(plan)),
        d_shift_(plan.d_shift, frame, scratch, columns.size(), ModeOf(plan)) {}

  // weight * (1 + scale)
  const float* GainOf(int64_t batch) {
    if (!plan_.scale) return weight_;
    const float* scale = scale_.At(Start(batch));
    ForEachVector(columns_.size(), [&](int64_t i, auto lanes) FOOTHILL_INLINE {
      Store(Load(weight_ + i, lanes) * (Splat(1) + Load(scale + i, lanes)), gain_ + i, lanes);
    });
    return gain_;
  }

  // Writes the batch's dScale and dShift, adds its share of dBias and dWeight to `shares`, and clears `sums`.
  void Close(int64_t batch, const ColumnSums sums, const ColumnSums shares) {
    const float* scale = scale_.At(Start(batch));
    const float* weight = weight_;
    const float* bias = bias_;
    const bool has_bias = static_cast<bool>(plan_.bias);
    float* d_scale = d_scale_.At(Start(batch));
    float* d_shift = d_shift_.At(Start(batch));
    ForEachVector(columns_.size(), [&](int64_t i, auto lanes) FOOTHILL_INLINE {
      const Floats a = Load(sums.of_dy + i, lanes);
      const Floats z = Load(sums.of_dy_z + i, lanes);
      const Floats factor = Splat(1) + Load(scale + i, lanes);
      const Floats from_bias = has_bias ? Load(bias + i, lanes) * a : Zeros();
      Store(a, d_shift + i, lanes);
      Store(MulAdd(Load(weight + i, lanes), z, from_bias), d_scale + i, lanes);
      Store(MulAdd(factor, a, Load(shares.of_dy + i, lanes)), shares.of_dy + i, lanes);
      Store(MulAdd(factor, z, Load(shares.of_dy_z + i, lanes)), shares.of_dy_z + i, lanes);
      Store(Zeros(), sums.of_dy + i, lanes);
      Store(Zeros(), sums.of_dy_z + i, lanes);
    });
  }

  void Flush() {
    d_scale_.Flush();
    d_shift_.Flush();
  }

 private:
  static StoreMode ModeOf(const Plan& plan) {
    return StoreModeFor(plan.shape.batches * plan.shape.width * ElementSize(plan.x.operand.dtype));
  }

  int64_t Start(int64_t batch) const { return batch * plan_.shape.width + columns_.begin; }

  const Plan& plan_;
  Range columns_;
  const float* weight_;
  const float* bias_;
  float* gain_;
  StripReader scale_;
  StripWriter d_scale_;
  StripWriter d_shift_;
};

// One run of one row. Each pass over it fetches part of a later row, so that memory works while this one is
// cached.
template <class T>
struct Run {
  // The sums of g and g * z.
  HWY_INLINE SumPair Sums() const {
    const Floats center = Splat(mean);
    const Floats spread = Splat(rstd);
    return SumTwo(count, [&](int64_t i, auto lanes, auto& of_g, auto& of_g_z) FOOTHILL_INLINE {
      Fetch<0>(i, lanes);
      const auto z = Padded((Load(x + i, lanes) - center) * spread, lanes);
      const auto g = Load(dy + i, lanes) * Load(gain + i, lanes);
      of_g = of_g + g;
      of_g_z = MulAdd(g, z, of_g_z);
    });
  }

  // Writes dx and adds to A and Z.
  HWY_INLINE void Apply(SumPair averages, T* dx, StoreMode mode, const ColumnSums sums) const {
    const Floats center = Splat(mean);
    const Floats spread = Splat(rstd);
    const Floats minus_average_g = Splat(-averages.first);
    const Floats average_g_z = Splat(averages.second);
    ForEachOutputVector(count, dx, mode, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
      Fetch<1>(i, lanes);
      const auto grad = Load(dy + i, lanes);
      const auto z = (Load(x + i, lanes) - center) * spread;
      const auto g = MulAdd(grad, Load(gain + i, lanes), minus_average_g);
      Store(Load(sums.of_dy + i, lanes) + grad, sums.of_dy + i, Cached(lanes));
      Store(MulAdd(grad, z, Load(sums.of_dy_z + i, lanes)), sums.of_dy_z + i, Cached(lanes));
      Store(NegMulAdd(z, average_g_z, g) * spread, dx + i, lanes);
    });
  }

  template <int kPass, class Lanes>
  HWY_INLINE void Fetch(int64_t i, Lanes lanes) const {
    // Where a row and the column sums overflow the first-level cache, a later row would only be pushed out
    // again.
    if (sizeof(T) == 4 && count > kLongestCachedRun) {
      if (kPass != 0) return;
      PrefetchAhead(x + i, lanes);
      PrefetchAhead(dy + i, lanes);
    } else if constexpr (kLanes * sizeof(T) >= 32) {
      // Two streams at once keep memory busier, but narrow vectors cannot spare the instructions.
      Prefetch(x, next_x + ((kPass * count + i) >> 1), lanes);
      Prefetch(dy, next_dy + ((kPass * count + i) >> 1), lanes);
    } else {
      Prefetch(kPass == 0 ? x : dy, (kPass == 0 ? next_x : next_dy) + i, lanes);
    }
  }

  static constexpr int64_t kLongestCachedRun = 2048;

  const T* dy;
  const T* x;
  const float* gain;
  int64_t count;
  float mean;
  float rstd;
  int64_t next_dy;  // how far on that later row is
  int64_t next_x;
};

class Chunk {
 public:
  Chunk(const Plan& plan, const Frame& frame, int64_t index)
      : plan_(plan),
        frame_(frame),
        run_(index % plan.runs.count),
        piece_(index / plan.runs.count % plan.pieces.count),
        group_(index / plan.runs.count / plan.pieces.count),
        columns_(plan.runs[run_]),
        rows_ahead_(RowsToPrefetchAhead<float>(columns_.size())),
        group_batches_(plan.groups[group_]),
        batches_(plan, frame, scratch_, group_batches_, columns_),
        dy_(plan.dy, frame, scratch_, plan.shape.width, EndOfRows()),
        x_(plan.x, frame, scratch_, plan.shape.width, EndOfRows()),
        mean_(plan.mean, frame, scratch_, 1, EndOfRows()),
        rstd_(plan.rstd, frame, scratch_, 1, EndOfRows()) {}

  template <class T>
  void StoreRunSums() {
    for (int64_t batch = group_batches_.begin; batch < group_batches_.end; ++batch) {
      const float* gain = batches_.GainOf(batch);
      for (int64_t row = RowsOf(batch).begin; row < RowsOf(batch).end; ++row) {
        const SumPair sums = RunOf<T>(row, gain).Sums();
        RunSumsOf(row)[2 * run_] = sums.first;
        RunSumsOf(row)[2 * run_ + 1] = sums.second;
      }
    }
  }

  template <class T>
  void ComputeGradients() {
    constexpr int64_t kStep = Accumulators::kRowsPerSubtotal;
    const int64_t count = columns_.size();
    const bool short_rows = HasShortRows(plan_.shape.width, plan_.shape.rows_per_batch);
    const bool whole_batches = plan_.pieces.count == 1;
    const Accumulators sums(scratch_, count, whole_batches, !short_rows && plan_.pieces.size > kStep);
    T* unwanted_dx = scratch_.Take<T>(count);

    for (int64_t batch = group_batches_.begin; batch < group_batches_.end; ++batch) {
      const float* gain = batches_.GainOf(batch);
      const Range rows = RowsOf(batch);
      if (short_rows)
        foothill::DifferentiateShortRows(plan_, frame_, rows, gain, sums.of_batch().of_dy,
                                         sums.of_batch().of_dy_z);
      for (int64_t row = rows.begin; row < rows.end && !short_rows; row += kStep) {
        ComputeRows<T>({row, std::min(rows.end, row + kStep)}, gain, sums.of_rows(), unwanted_dx);
        sums.CloseRows();
      }
      if (whole_batches) batches_.Close(batch, sums.of_batch(), sums.of_chunk());
    }
    batches_.Flush();
    Deliver(sums.of_chunk());
  }

 private:
  void Deliver(const ColumnSums result) const {
    const int64_t count = columns_.size();
    if (plan_.column_sums.operand) {
      const ColumnSums slot = ColumnSums::InWorkspace(plan_, frame_, group_, piece_, columns_.begin);
      std::copy_n(result.of_dy, count, slot.of_dy);
      std::copy_n(result.of_dy_z, count, slot.of_dy_z);
      return;
    }
    plan_.d_bias.Write(frame_, columns_.begin, count, result.of_dy);
    plan_.d_weight.Write(frame_, columns_.begin, count, result.of_dy_z);
  }

  Range RowsOf(int64_t batch) const {
    const int64_t first = batch * plan_.shape.rows_per_batch;
    return {first + plan_.pieces[piece_].begin, first + plan_.pieces[piece_].end};
  }

  int64_t EndOfRows() const { return RowsOf(group_batches_.end - 1).end; }

  double* RunSumsOf(int64_t row) const { return frame_.Get(plan_.run_sums) + row * plan_.runs.count * 2; }

  template <class T>
  HWY_INLINE Run<T> RunOf(int64_t row, const float* gain) {
    return {dy_.At<T>(row) + columns_.begin,
            x_.At<T>(row) + columns_.begin,
            gain,
            columns_.size(),
            *mean_.At(row),
            *rstd_.At(row),
            rows_ahead_ * dy_.stride(),
            rows_ahead_ * x_.stride()};
  }

  template <class T>
  HWY_NOINLINE void ComputeRows(Range rows, const float* gain, const ColumnSums sums, T* unwanted_dx) {
    const StoreMode mode = plan_.StoreModeOfDx(frame_);
    const float per_column = 1 / static_cast<float>(plan_.shape.width);
    for (int64_t row = rows.begin; row < rows.end; ++row) {
      const Run<T> run = RunOf<T>(row, gain);
      const SumPair row_sums = plan_.runs.count == 1 ? run.Sums()
                                                     : SumPair{static_cast<float>(RunSumsOf(row)[0]),
                                                               static_cast<float>(RunSumsOf(row)[1])};
      T* dx = plan_.dx ? plan_.dx.At<T>(frame_, row, columns_.begin) : unwanted_dx;
      run.Apply({plan_.mean ? row_sums.first * per_column : 0, row_sums.second * per_column}, dx, mode, sums);
    }
  }

  const Plan& plan_;
  const Frame& frame_;
  ThreadScratch scratch_;
  int64_t run_;
  int64_t piece_;
  int64_t group_;
  Range columns_;
  int64_t rows_ahead_;
  Range group_batches_;
  Batches batches_;
  RowReader dy_;
  RowReader x_;
  StripReader mean_;
  StripReader rstd_;
};

// Adds `slots` pairs of column sums that lie `stride` floats apart, in order and in double.
ColumnSums AddUp(ThreadScratch& scratch, const ColumnSums& first, int64_t slots, int64_t stride,
                 int64_t count) {
  float* of_dy = scratch.Take<float>(count);
  float* of_dy_z = scratch.Take<float>(count);
  AddSlots(first.of_dy, slots, stride, count, of_dy);
  AddSlots(first.of_dy_z, slots, stride, count, of_dy_z);
  return {of_dy, of_dy_z};
}

int64_t ChunkCountOf(const Plan& plan) { return plan.groups.count * plan.pieces.count * plan.runs.count; }

// Leaves each row's sums of g and g * z in the place of its first run's.
void SumSplitRows(const Plan& plan, const Frame& frame) {
  ParallelFor(ChunkCountOf(plan), [&](int64_t index) {
    Visit(FloatTypes{}, plan.x.operand.dtype,
          [&]<class T>() { Chunk(plan, frame, index).StoreRunSums<T>(); });
  });
  for (int64_t row = 0; row < plan.shape.rows(); ++row) {
    double* sums = frame.Get(plan.run_sums) + row * plan.runs.count * 2;
    for (int64_t i = 2; i < plan.runs.count * 2; ++i) sums[i % 2] += sums[i];
  }
}

void DifferentiateRows(const Plan& plan, const Frame& frame) {
  ParallelFor(ChunkCountOf(plan), [&](int64_t index) {
    Visit(FloatTypes{}, plan.x.operand.dtype,
          [&]<class T>() { Chunk(plan, frame, index).ComputeGradients<T>(); });
  });
}

// Each such batch is a group. Its first slot receives its share of dBias and dWeight.
void CloseSplitBatches(const Plan& plan, const Frame& frame) {
  const Partition tiles = TilesForAddingSlots(plan.shape.width, plan.pieces.count);
  ParallelFor(plan.shape.batches * tiles.count, [&](int64_t index) {
    const int64_t batch = index / tiles.count;
    const Range columns = tiles[index % tiles.count];
    ThreadScratch scratch;
    const ColumnSums slot = ColumnSums::InWorkspace(plan, frame, batch, 0, columns.begin);
    const ColumnSums sums = AddUp(scratch, slot, plan.pieces.count, 2 * plan.shape.width, columns.size());
    slot.Clear(columns.size());
    Batches batches(plan, frame, scratch, {batch, batch + 1}, columns);
    batches.Close(batch, sums, slot);
    batches.Flush();
  });
}

void AddUpGroups(const Plan& plan, const Frame& frame) {
  const Partition tiles = TilesForAddingSlots(plan.shape.width, plan.groups.count);
  ParallelFor(tiles.count, [&](int64_t tile) {
    const Range columns = tiles[tile];
    ThreadScratch scratch;
    const ColumnSums sums =
        AddUp(scratch, ColumnSums::InWorkspace(plan, frame, 0, 0, columns.begin), plan.groups.count,
              plan.pieces.count * 2 * plan.shape.width, columns.size());
    plan.d_bias.Write(frame, columns.begin, columns.size(), sums.of_dy);
    plan.d_weight.Write(frame, columns.begin, columns.size(), sums.of_dy_z);
  });
}

}  // namespace

void RowNormBackward(const Plan& plan, const Frame& frame) {
  if (plan.runs.count > 1) SumSplitRows(plan, frame);
  DifferentiateRows(plan, frame);
  if (!plan.column_sums.operand) return;
  if (plan.pieces.count > 1) CloseSplitBatches(plan, frame);
  if (plan.d_bias || plan.d_weight) AddUpGroups(plan, frame);
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void foothill::RowNormBackwardOnCpu(const RowNormBackwardPlan& plan, const Frame& frame) {
  FOOTHILL_DISPATCH(RowNormBackward)(plan, frame);
}
#endif
