#include <bit>
#include <cmath>

#include "core/convert.h"
#include "core/thread_scratch.h"
#include "ops/row_norm/engine/short_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/row_norm/engine/short_rows_cpu.cc"
#include <hwy/foreach_target.h>

#include "core/simd/lane-groups-inl.h"
#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr int64_t kBlockElements = 1024;
constexpr int64_t kMostBlockRows = 256;
static_assert(kLanes * kLongestShortRow <= kBlockElements);

template <class Body>
HWY_INLINE void ForEachBlock(Range rows, int64_t width, const Body& body) {
  const int64_t step = std::min(kMostBlockRows, kBlockElements / width / kLanes * kLanes);
  for (int64_t row = rows.begin; row < rows.end; row += step)
    body(Range{row, std::min(rows.end, row + step)});
}

// One block after another of a tensor's rows, as floats in lane groups. Rows of zeros fill the last group.
class Tile {
 public:
  // Tiles may share `dense`, through which a block passes on its way.
  Tile(const Rows& rows, const Frame& frame, ThreadScratch& scratch, int64_t width, float* dense)
      : rows_(rows),
        data_(frame.Get<char>(rows.operand)),
        element_size_(rows ? ElementSize(rows.operand.dtype) : 0),
        width_(width),
        dense_(dense),
        groups_(Room(scratch)) {}

  static float* Room(ThreadScratch& scratch) { return scratch.Take<float>(kBlockElements + kLaneGroupSlack); }

  // The group that starts at this row of the block: one vector for each column.
  float* GroupAt(int64_t row) const { return groups_ + row * width_; }

  // Rows up to `end` are this thread's, so a vector may reach into them.
  void Read(Range block, int64_t end) const {
    const Matrix from = From(block.begin);
    const bool is_usable = from.dtype == ACL_FLOAT && IsDense(from, block.size(), width_) &&
                           block.size() % kLanes == 0 &&
                           (std::has_single_bit<uint64_t>(width_) || block.end + kLanes <= end);
    if (!is_usable) {
      Convert({dense_, ACL_FLOAT, 1, width_}, from, block.size(), width_);
      std::fill(dense_ + block.size() * width_, dense_ + RoundUp(block.size(), kLanes) * width_, 0);
    }
    GroupIntoLanes(groups_, is_usable ? static_cast<float*>(from.data) : dense_,
                   DivideRoundingUp(block.size(), kLanes), width_);
  }

  void Write(Range block, StoreMode mode, const Tile& values) const {
    if (!rows_) return;
    UngroupFromLanes(dense_, values.groups_, DivideRoundingUp(block.size(), kLanes), width_);
    Convert(From(block.begin), {dense_, ACL_FLOAT, 1, width_}, block.size(), width_, mode);
  }

  // Over all the columns, this fetches a later group than the one that starts at `row`.
  HWY_INLINE void Fetch(int64_t row, int64_t column) const {
    const int64_t element = row * rows_.stride + column * kLanes + 2 * kBlockElements;
    Prefetch(data_, element * element_size_, AllLanes());
  }

 private:
  Matrix From(int64_t row) const {
    return {data_ + row * rows_.stride * element_size_, rows_.operand.dtype, rows_.column_stride,
            rows_.stride};
  }

  Rows rows_;
  char* data_;
  int64_t element_size_;
  int64_t width_;
  float* dense_;
  float* groups_;
};

// For each row of a group: z = (x - center) * rstd + correction.
struct Statistics {
  Floats center, mean, rstd, correction;
};

// Slow, for the rare rows that float cannot handle.
HWY_NOINLINE Statistics Mended(const RowNormPlan& plan, const float* x, Statistics statistics,
                               Floats is_accurate) {
  float center[kLanes], mean[kLanes], rstd[kLanes], correction[kLanes], is_done[kLanes];
  Store(statistics.center, center);
  Store(statistics.mean, mean);
  Store(statistics.rstd, rstd);
  Store(statistics.correction, correction);
  Store(is_accurate, is_done);
  for (int64_t lane = 0; lane < kLanes; ++lane) {
    if (is_done[lane] != 0) continue;
    float row[kLongestShortRow];
    for (int64_t column = 0; column < plan.grid.width(); ++column) row[column] = x[column * kLanes + lane];
    const Normalization exact =
        Normalization::Of(MomentsInDouble(row, plan.grid.width(), plan.centering), plan.epsilon);
    center[lane] = mean[lane] = exact.mean;
    rstd[lane] = exact.rstd;
    correction[lane] = exact.correction;
  }
  return {Load(center), Load(mean), Load(rstd), Load(correction)};
}

HWY_INLINE Statistics StatisticsOf(const RowNormPlan& plan, const float* x, Floats per_column) {
  const float* end = x + plan.grid.width() * kLanes;
  const bool centered = plan.centering == Centering::kSubtractMean;
  Floats center = Zeros(), sum = Zeros(), squares = Zeros();
  for (const float* column = x; column < end && centered; column += kLanes) center += Load(column);
  center *= per_column;
  for (const float* column = x; column < end; column += kLanes) {
    const Floats deviation = Load(column) - center;
    sum += deviation;
    squares = MulAdd(deviation, deviation, squares);
  }

  // What the center lost in rounding matters for data far from zero.
  const Floats shift = centered ? sum * per_column : Zeros();
  const Floats square = MulAdd(squares, per_column, Splat(static_cast<float>(plan.epsilon)));
  const Floats rstd = Splat(1) / hn::Sqrt(NegMulAdd(shift, shift, square));
  const Statistics statistics{center, center + shift, rstd, hn::Neg(shift * rstd)};
  const auto safe = hn::And(square > Splat(kSmallestSafeSquare), square <= Splat(kLargestSafeSquare));
  const auto accurate = hn::And(safe, Splat(2) * shift * shift <= square);
  if (HWY_LIKELY(hn::AllTrue(FloatTag(), accurate))) return statistics;
  return Mended(plan, x, statistics, hn::IfThenElseZero(accurate, Splat(1)));
}

// For each column, a sum in each lane.
class LaneSums {
 public:
  // Short enough for a float sum to stay accurate.
  static constexpr int kMostTerms = 64;

  LaneSums(ThreadScratch& scratch, int64_t width, float* totals)
      : width_(width), totals_(totals), sums_(scratch.Take<float>(width * kLanes)) {
    std::fill_n(sums_, width * kLanes, 0);
  }

  HWY_INLINE void Add(int64_t column, Floats terms) const {
    Store(Load(sums_ + column * kLanes) + terms, sums_ + column * kLanes);
  }

  void MoveToTotals() const {
    for (int64_t column = 0; column < width_; ++column) {
      totals_[column] += SumOf(Load(sums_ + column * kLanes));
      Store(Zeros(), sums_ + column * kLanes);
    }
  }

 private:
  int64_t width_;
  float* totals_;
  float* sums_;
};

}  // namespace

void NormalizeShortRows(const RowNormPlan& plan, const Frame& frame, Range rows, const float* gain,
                        const float* offset) {
  const int64_t width = plan.grid.width();
  const Floats per_column = Splat(1 / static_cast<float>(width));
  const StoreMode large = StoreModeFor(plan.grid.numel() * ElementSize(plan.x.operand.dtype));
  const StoreMode mode = UnlessInPlace(large, frame.Get(plan.out.operand), frame.Get(plan.x.operand));
  ThreadScratch scratch;
  float* dense = Tile::Room(scratch);
  const Tile x(plan.x, frame, scratch, width, dense);
  const Tile addend(plan.addend, frame, scratch, width, dense);
  const Tile sum(plan.sum, frame, scratch, width, dense);
  const Tile out(plan.out, frame, scratch, width, dense);
  const Tile source = plan.addend ? sum : x;
  HWY_ALIGN float means[kMostBlockRows], rstds[kMostBlockRows];
  ForEachBlock(rows, width, [&](Range block) FOOTHILL_INLINE {
    if (plan.addend) {
      x.Read(block, rows.end);
      addend.Read(block, rows.end);
      MoveInto(x.GroupAt(0), addend.GroupAt(0), RoundUp(block.size(), kLanes) * width);
      // Read back below, because it is the rounded sum that gets normalised.
      sum.Write(block, StoreMode::kCached, x);
    }
    source.Read(block, rows.end);
    for (int64_t row = 0; row < block.size(); row += kLanes) {
      float* values = source.GroupAt(row);
      const Statistics statistics = StatisticsOf(plan, values, per_column);
      Store(statistics.mean, means + row);
      Store(statistics.rstd, rstds + row);
      for (int64_t column = 0; column < width; ++column, values += kLanes) {
        source.Fetch(block.begin + row, column);
        const Floats z = MulAdd(Load(values) - statistics.center, statistics.rstd, statistics.correction);
        Store(MulAdd(z, Splat(gain[column]), Splat(offset[column])), values);
      }
    }
    out.Write(block, mode, source);
    plan.mean.Write(frame, block.begin, block.size(), means, large);
    plan.rstd.Write(frame, block.begin, block.size(), rstds, large);
  });
}

void DifferentiateShortRows(const RowNormBackwardPlan& plan, const Frame& frame, Range rows,
                            const float* gain, float* of_dy, float* of_dy_z) {
  const int64_t width = plan.shape.width;
  const Floats per_column = Splat(1 / static_cast<float>(width));
  const StoreMode mode = plan.StoreModeOfDx(frame);
  ThreadScratch scratch;
  float* dense = Tile::Room(scratch);
  const Tile dy_tile(plan.dy, frame, scratch, width, dense);
  const Tile x_tile(plan.x, frame, scratch, width, dense);
  const Tile dx_tile(plan.dx, frame, scratch, width, dense);
  const LaneSums dy_sums(scratch, width, of_dy);
  const LaneSums dy_z_sums(scratch, width, of_dy_z);
  HWY_ALIGN float mean_tile[kMostBlockRows], rstd_tile[kMostBlockRows];

  int terms = 0;
  ForEachBlock(rows, width, [&](Range block) FOOTHILL_INLINE {
    dy_tile.Read(block, rows.end);
    x_tile.Read(block, rows.end);
    const float* means = plan.mean.Read(frame, block.begin, block.size(), mean_tile);
    const float* rstds = plan.rstd.Read(frame, block.begin, block.size(), rstd_tile);
    ForEachVector(block.size(), [&](int64_t row, auto lanes) FOOTHILL_INLINE {
      PrefetchAhead(means + row);
      PrefetchAhead(rstds + row);
      const Floats mean = Load(means + row, lanes);
      const Floats rstd = Load(rstds + row, lanes);
      const float* dy = dy_tile.GroupAt(row);
      float* x = x_tile.GroupAt(row);
      Floats of_g = Zeros(), of_g_z = Zeros();
      for (int64_t column = 0; column < width; ++column) {
        x_tile.Fetch(block.begin + row, column);
        const Floats grad = Load(dy + column * kLanes);
        const Floats grad_z = grad * ((Load(x + column * kLanes) - mean) * rstd);
        of_g = MulAdd(grad, Splat(gain[column]), of_g);
        of_g_z = MulAdd(grad_z, Splat(gain[column]), of_g_z);
        dy_sums.Add(column, grad);
        dy_z_sums.Add(column, grad_z);
      }
      const Floats average_g = plan.mean ? of_g * per_column : Zeros();
      const Floats average_g_z = of_g_z * per_column;
      for (int64_t column = 0; column < width; ++column) {
        dy_tile.Fetch(block.begin + row, column);
        const Floats z = (Load(x + column * kLanes) - mean) * rstd;
        const Floats g = hn::MulSub(Load(dy + column * kLanes), Splat(gain[column]), average_g);
        Store(NegMulAdd(z, average_g_z, g) * rstd, x + column * kLanes);
      }
      if (++terms % LaneSums::kMostTerms != 0 && block.begin + row + kLanes < rows.end) return;
      dy_sums.MoveToTotals();
      dy_z_sums.MoveToTotals();
    });
    dx_tile.Write(block, mode, x_tile);
  });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

void NormalizeShortRows(const RowNormPlan& plan, const Frame& frame, Range rows, const float* gain,
                        const float* offset) {
  FOOTHILL_DISPATCH(NormalizeShortRows)(plan, frame, rows, gain, offset);
}

void DifferentiateShortRows(const RowNormBackwardPlan& plan, const Frame& frame, Range rows,
                            const float* gain, float* of_dy, float* of_dy_z) {
  FOOTHILL_DISPATCH(DifferentiateShortRows)(plan, frame, rows, gain, of_dy, of_dy_z);
}

}  // namespace foothill
#endif
