#include <cmath>

#include "core/convert.h"
#include "core/thread_scratch.h"
#include "ops/row_norm/engine/short_rows.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/row_norm/engine/short_rows_cpu.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

constexpr int64_t kBlockElements = 2048;
constexpr int64_t kMostBlockRows = 128;  // Also the longest chain of additions down a column.

template <class Body>
HWY_INLINE void ForEachBlock(Range rows, int64_t width, const Body& body) {
  const int64_t step = std::min(kMostBlockRows, kBlockElements / width);
  for (int64_t row = rows.begin; row < rows.end; row += step)
    body(Range{row, std::min(rows.end, row + step)});
}

// One block after another of a tensor's rows, as dense floats with a spare vector at the end.
class Tile {
 public:
  Tile(const Rows& rows, const Frame& frame, ThreadScratch& scratch, int64_t width)
      : rows_(rows),
        data_(frame.Get<char>(rows.operand)),
        element_size_(rows ? ElementSize(rows.operand.dtype) : 0),
        width_(width),
        values_(scratch.Take<float>(kBlockElements + kLanes)) {}

  float* values() const { return values_; }

  void Read(Range block) const {
    Convert({values_, ACL_FLOAT, 1, width_}, From(block.begin), block.size(), width_);
    Store(Zeros(), values_ + block.size() * width_);
  }

  void Write(Range block, StoreMode mode, const float* values) const {
    if (rows_)
      Convert(From(block.begin), {const_cast<float*>(values), ACL_FLOAT, 1, width_}, block.size(), width_,
              mode);
  }

  HWY_INLINE void Fetch(int64_t row, int64_t column) const {
    Prefetch(data_, (row * rows_.stride + column) * element_size_, AllLanes());
  }

 private:
  Matrix From(int64_t row) const {
    return {data_ + row * rows_.stride * element_size_, rows_.operand.dtype, 1, rows_.stride};
  }

  Rows rows_;
  char* data_;
  int64_t element_size_;
  int64_t width_;
  float* values_;
};

// The body loads whole vectors; `lanes` only says which of them belong to the row.
template <class Body>
HWY_INLINE void AlongRow(int64_t width, const Body& body) {
  const int64_t last = (width - 1) / kLanes * kLanes;
  body(last, FirstLanes{width - last});
  for (int64_t i = 0; i < last; i += kLanes) body(i, AllLanes());
}

// The body goes down a column of vectors and stores them whole. The last column comes first, so that what it
// spills into the next row is overwritten.
template <class Body>
HWY_INLINE void ForEachColumnVector(int64_t width, const Body& body) {
  for (int64_t i = (width - 1) / kLanes * kLanes; i >= 0; i -= kLanes)
    body(i, FirstLanes{std::min(kLanes, width - i)});
}

// For each row of a block: z = (x - center) * rstd + correction.
struct Statistics {
  HWY_ALIGN float center[kMostBlockRows] = {};
  HWY_ALIGN float mean[kMostBlockRows];
  HWY_ALIGN float rstd[kMostBlockRows];
  HWY_ALIGN float correction[kMostBlockRows];
};

HWY_INLINE void FindStatistics(const RowNormPlan& plan, const Tile& tile, Range block,
                               Statistics& statistics) {
  const int64_t width = plan.grid.width();
  const float* x = tile.values();
  const float per_column = 1 / static_cast<float>(width);
  const bool centered = plan.centering == Centering::kSubtractMean;
  for (int64_t row = 0; row < block.size() && centered; ++row) {
    Floats sum = Zeros();
    AlongRow(width,
             [&](int64_t i, auto lanes) FOOTHILL_INLINE { sum += Padded(Load(x + row * width + i), lanes); });
    statistics.center[row] = SumOf(sum) * per_column;
  }

  HWY_ALIGN float sums[kMostBlockRows];
  HWY_ALIGN float squares[kMostBlockRows];
  for (int64_t row = 0; row < block.size(); ++row) {
    const Floats center = Splat(statistics.center[row]);
    Floats sum = Zeros();
    Floats square = Zeros();
    AlongRow(width, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
      tile.Fetch(block.end + row / 2, i);
      const Floats d = Padded(Load(x + row * width + i) - center, lanes);
      sum += d;
      square = MulAdd(d, d, square);
    });
    sums[row] = centered ? SumOf(sum) : 0;
    squares[row] = SumOf(square);
  }

  const Floats epsilon = Splat(static_cast<float>(plan.epsilon));
  ForEachVector(block.size(), [&](int64_t first, auto lanes) FOOTHILL_INLINE {
    // What the center lost in rounding matters for data far from zero.
    const Floats shift = Load(sums + first, lanes) * Splat(per_column);
    const Floats square =
        Padded(MulAdd(Load(squares + first, lanes), Splat(per_column), epsilon), lanes, Splat(1));
    const Floats rstd = Splat(1) / hn::Sqrt(NegMulAdd(shift, shift, square));
    Store(Load(statistics.center + first) + shift, statistics.mean + first);
    Store(rstd, statistics.rstd + first);
    Store(hn::Neg(shift * rstd), statistics.correction + first);
    const auto safe = hn::And(square > Splat(kSmallestSafeSquare), square <= Splat(kLargestSafeSquare));
    const auto accurate = hn::And(safe, Splat(2) * shift * shift <= square);
    if (hn::AllTrue(FloatTag(), accurate)) return;

    HWY_ALIGN float done[kLanes];
    Store(hn::IfThenElseZero(accurate, Splat(1)), done);
    for (int64_t row = first; row < std::min(block.size(), first + kLanes); ++row) {
      if (done[row - first] != 0) continue;
      const Moments moments = MomentsInDouble(x + row * width, width, plan.centering);
      const Normalization exact = Normalization::Of(moments, plan.epsilon);
      statistics.center[row] = statistics.mean[row] = exact.mean;
      statistics.rstd[row] = exact.rstd;
      statistics.correction[row] = exact.correction;
    }
  });
}

}  // namespace

void NormalizeShortRows(const RowNormPlan& plan, const Frame& frame, Range rows, const float* gain,
                        const float* offset) {
  const int64_t width = plan.grid.width();
  const StoreMode mode = UnlessInPlace(StoreModeFor(plan.grid.numel() * ElementSize(plan.x.operand.dtype)),
                                       frame.Get(plan.out.operand), frame.Get(plan.x.operand));
  ThreadScratch scratch;
  const Tile x(plan.x, frame, scratch, width);
  const Tile addend(plan.addend, frame, scratch, width);
  const Tile sum(plan.sum, frame, scratch, width);
  const Tile out(plan.out, frame, scratch, width);
  const Tile& source = plan.addend ? sum : x;
  Statistics statistics;
  ForEachBlock(rows, width, [&](Range block) FOOTHILL_INLINE {
    if (plan.addend) {
      x.Read(block);
      addend.Read(block);
      MoveInto(x.values(), addend.values(), block.size() * width);
      // Read back below, because it is the rounded sum that gets normalised.
      sum.Write(block, StoreMode::kCached, x.values());
    }
    source.Read(block);
    FindStatistics(plan, source, block, statistics);
    ForEachColumnVector(width, [&](int64_t i, FirstLanes lanes) FOOTHILL_INLINE {
      const Floats gains = Load(gain + i, lanes);
      const Floats offsets = Load(offset + i, lanes);
      const float* from = source.values() + i;
      float* to = out.values() + i;
      for (int64_t row = 0; row < block.size(); ++row) {
        source.Fetch(block.end + (block.size() + row) / 2, i);
        const Floats z = MulAdd(Load(from + row * width) - Splat(statistics.center[row]),
                                Splat(statistics.rstd[row]), Splat(statistics.correction[row]));
        Store(MulAdd(z, gains, offsets), to + row * width);
      }
    });
    out.Write(block, mode, out.values());
    plan.mean.Write(frame, block.begin, block.size(), statistics.mean);
    plan.rstd.Write(frame, block.begin, block.size(), statistics.rstd);
  });
}

void DifferentiateShortRows(const RowNormBackwardPlan& plan, const Frame& frame, Range rows,
                            const float* gain, float* of_dy, float* of_dy_z) {
  const int64_t width = plan.shape.width;
  const float per_column = 1 / static_cast<float>(width);
  const StoreMode mode = plan.StoreModeOfDx(frame);
  ThreadScratch scratch;
  const Tile dy_tile(plan.dy, frame, scratch, width);
  const Tile x_tile(plan.x, frame, scratch, width);
  const Tile dx_tile(plan.dx, frame, scratch, width);
  const float* dy = dy_tile.values();
  const float* x = x_tile.values();
  float* dx = dx_tile.values();
  HWY_ALIGN float padded_gain[kLongestShortRow + kLanes];
  Store(Zeros(), std::copy_n(gain, width, padded_gain));
  HWY_ALIGN float mean_tile[kMostBlockRows], rstd_tile[kMostBlockRows];
  HWY_ALIGN float average_g[kMostBlockRows], average_g_z[kMostBlockRows];

  ForEachBlock(rows, width, [&](Range block) FOOTHILL_INLINE {
    dy_tile.Read(block);
    x_tile.Read(block);
    const float* mean = plan.mean.Read(frame, block.begin, block.size(), mean_tile);
    const float* rstd = plan.rstd.Read(frame, block.begin, block.size(), rstd_tile);
    const auto z_at = [&](int64_t row, int64_t i) FOOTHILL_INLINE {
      return (Load(x + row * width + i) - Splat(mean[row])) * Splat(rstd[row]);
    };
    for (int64_t row = 0; row < block.size(); ++row) {
      Floats of_g = Zeros();
      Floats of_g_z = Zeros();
      AlongRow(width, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
        x_tile.Fetch(block.end + row, i);
        const Floats g = Padded(Load(dy + row * width + i) * Load(padded_gain + i), lanes);
        of_g += g;
        of_g_z = MulAdd(g, Padded(z_at(row, i), lanes), of_g_z);
      });
      average_g[row] = plan.mean ? SumOf(of_g) * per_column : 0;
      average_g_z[row] = SumOf(of_g_z) * per_column;
    }
    ForEachColumnVector(width, [&](int64_t i, FirstLanes lanes) FOOTHILL_INLINE {
      const Floats gains = Load(padded_gain + i);
      Floats column_dy = Zeros();
      Floats column_dy_z = Zeros();
      for (int64_t row = 0; row < block.size(); ++row) {
        dy_tile.Fetch(block.end + row, i);
        const Floats grad = Load(dy + row * width + i);
        const Floats z = z_at(row, i);
        column_dy += grad;
        column_dy_z = MulAdd(grad, z, column_dy_z);
        const Floats g = hn::MulSub(grad, gains, Splat(average_g[row]));
        Store(NegMulAdd(z, Splat(average_g_z[row]), g) * Splat(rstd[row]), dx + row * width + i);
      }
      Store(Load(of_dy + i, lanes) + column_dy, of_dy + i, lanes);
      Store(Load(of_dy_z + i, lanes) + column_dy_z, of_dy_z + i, lanes);
    });
    dx_tile.Write(block, mode, dx);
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
