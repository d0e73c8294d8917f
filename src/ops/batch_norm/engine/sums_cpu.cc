#include "core/parallel.h"
#include "core/slot_sums.h"
#include "core/thread_scratch.h"
#include "ops/batch_norm/engine/sums.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/batch_norm/engine/sums_cpu.cc"
#include <hwy/foreach_target.h>

#include "core/simd/fold-inl.h"
#include "core/simd/lane-groups-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Subtracting a center of zero would be a quarter of the work on 16-bit data.
enum class Inputs { kX, kCenteredX, kCenteredXAndDy };

template <class T, Inputs kInputs>
struct Terms {
  static constexpr bool kIsCentered = kInputs != Inputs::kX;
  static constexpr bool kHasDy = kInputs == Inputs::kCenteredXAndDy;

  template <class Lanes, class Center, class V>
  HWY_INLINE void Add(int64_t offset, Lanes lanes, Center center, V& first, V& second) const {
    V d = Load(x + offset, lanes);
    if constexpr (kIsCentered) d = Padded(d - center, lanes);
    V factor = d;
    if constexpr (kHasDy) factor = Load(dy + offset, lanes);
    first = first + factor;
    second = MulAdd(factor, d, second);
  }

  template <class Lanes>
  HWY_INLINE void Fetch(int64_t offset, Lanes lanes) const {
    Prefetch(x, offset, lanes);
    if constexpr (kHasDy) Prefetch(dy, offset, lanes);
  }

  const T* x;
  const T* dy;
};

template <class T, Inputs kInputs>
void SumPlanes(const Terms<T, kInputs> terms, const ChannelGrid& grid, const ChannelChunk& chunk,
               const float* centers, double* first, double* second) {
  for (int64_t row = chunk.outer.begin; row < chunk.outer.end; ++row) {
    for (int64_t c = 0; c < chunk.channels.size(); ++c) {
      const int64_t start = grid.OffsetOf(row, chunk.channels.begin + c) + chunk.inner.begin;
      const Floats center = terms.kIsCentered ? Splat(centers[c]) : Zeros();
      const SumPair sums =
          SumTwo(chunk.inner.size(), [&](int64_t i, auto lanes, auto& a, auto& b) FOOTHILL_INLINE {
            terms.Fetch(start + i + kPrefetchBytes / sizeof(T), lanes);
            terms.Add(start + i, lanes, center, a, b);
          });
      first[c] += sums.first;
      second[c] += sums.second;
    }
  }
}

struct Columns {
  const float* centers;
  float* first;
  float* second;
};

// Several rows at a time, so that the sums are loaded and stored less often. It fetches the rows that lie
// `ahead`.
template <int kRows, class T, Inputs kInputs>
void AddRows(const Terms<T, kInputs> terms, int64_t start, int64_t stride, int64_t width, int64_t ahead,
             const Columns columns) {
  // Rows that follow each other in memory are fetched in that order, not side by side as they are added.
  const auto fetch_steps = stride == width ? std::pair<int64_t, int64_t>(kRows, 2 * kLanes)
                                           : std::pair<int64_t, int64_t>(1, stride);
  ForEachPair(0, width, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const auto center = Load(columns.centers + i, lanes);
    auto first = Load(columns.first + i, lanes);
    auto second = Load(columns.second + i, lanes);
#pragma GCC unroll 4
    for (int row = 0; row < kRows; ++row) {
      terms.Fetch(start + ahead + i * fetch_steps.first + row * fetch_steps.second, lanes);
      terms.Add(start + row * stride + i, lanes, center, first, second);
    }
    Store(first, columns.first + i, lanes);
    Store(second, columns.second + i, lanes);
  });
}

// Beyond a chunk's columns: room for a whole last group of planes.
constexpr int64_t kLongestGroupedPlane = 32;
constexpr int64_t kSpareColumns = kLanes * kLongestGroupedPlane + kLaneGroupSlack;

// Adds each plane's columns to its channel's sum.
void FoldIntoChannels(const ChannelGrid& grid, int64_t channels, const float* columns, double* sums) {
  const int64_t inner = grid.inner.total;
  const int64_t planes = grid.rows_joined * channels;
  ThreadScratch scratch;
  auto* of_planes = scratch.Take<float>(planes + kLanes);
  if (inner > kLongestGroupedPlane) {
    for (int64_t plane = 0; plane < planes; ++plane) {
      of_planes[plane] = Fold<Adding>(inner, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
        return Load(columns + plane * inner + i, lanes);
      });
    }
  } else if (inner > 1) {
    auto* groups = scratch.Take<float>(planes * inner + kSpareColumns);
    GroupIntoLanes(groups, columns, DivideRoundingUp(planes, kLanes), inner);
    for (int64_t plane = 0; plane < planes; plane += kLanes) {
      Floats sum = Load(groups + plane * inner);
      for (int64_t i = 1; i < inner; ++i) sum += Load(groups + plane * inner + i * kLanes);
      Store(sum, of_planes + plane);
    }
  }
  for (int64_t row = 0; row < planes; row += channels) {
    const float* terms = (inner > 1 ? of_planes : columns) + row;
    int64_t c = 0;
    for (; c + kLanes <= channels; c += kLanes)
      StoreDoubles(LoadDoubles(sums + c) + ToDoubles(Load(terms + c)), sums + c);
    for (; c < channels; ++c) sums[c] += terms[c];
  }
}

template <class T, Inputs kInputs>
void SumColumns(const Terms<T, kInputs> terms, const ChannelGrid& grid, const ChannelChunk& chunk,
                const float* centers, double* first, double* second) {
  constexpr int64_t kRowsPerSubtotal = 64;
  const int64_t short_width = chunk.channels.size() * grid.inner.total;
  const int64_t width = grid.rows_joined * short_width;
  const int64_t stride = grid.rows_joined * grid.row_length();
  const int64_t rows = chunk.outer.size() / grid.rows_joined;
  const int64_t start = grid.OffsetOf(chunk.outer.begin, chunk.channels.begin);

  ThreadScratch scratch;
  auto* spread_centers = scratch.Take<float>(width);
  if (terms.kIsCentered) SpreadOverColumns(grid, chunk.channels.size(), centers, spread_centers);
  const auto zeroed = [&] {
    return static_cast<float*>(
        std::memset(scratch.Take<float>(width + kSpareColumns), 0, width * sizeof(float)));
  };
  const Columns total{spread_centers, zeroed(), zeroed()};
  const bool has_subtotals = rows > kRowsPerSubtotal;
  const Columns subtotal = has_subtotals ? Columns{spread_centers, zeroed(), zeroed()} : total;

  const int64_t fours_ahead = RowsToPrefetchAhead<T>(4 * width);
  const auto ahead_of = [&](int64_t row) {
    // Past its last rows, this thread is likely to go on with the next channels.
    const int64_t later = row + std::min(rows, 4 * fours_ahead);
    return later < rows || stride == width ? 4 * fours_ahead * stride : (later - rows - row) * stride + width;
  };
  for (int64_t row = 0; row < rows;) {
    const int64_t end = std::min(rows, row + kRowsPerSubtotal);
    for (; row + 4 <= end; row += 4)
      AddRows<4>(terms, start + row * stride, stride, width, ahead_of(row), subtotal);
    for (; row < end; ++row) AddRows<1>(terms, start + row * stride, stride, width, ahead_of(row), subtotal);
    if (!has_subtotals) break;
    MoveInto(total.first, subtotal.first, width);
    MoveInto(total.second, subtotal.second, width);
  }
  const int64_t left_over = chunk.outer.size() % grid.rows_joined;
  if (left_over > 0) AddRows<1>(terms, start + rows * stride, stride, left_over * short_width, 0, total);
  FoldIntoChannels(grid, chunk.channels.size(), total.first, first);
  FoldIntoChannels(grid, chunk.channels.size(), total.second, second);
}

}  // namespace

void SumChunk(const ChannelSumsPlan& plan, const Frame& frame, const ChannelChunk& chunk, double* first,
              double* second) {
  const int64_t count = chunk.channels.size();
  std::fill_n(first, count, 0);
  std::fill_n(second, count, 0);
  ThreadScratch scratch;
  const float* centers = plan.center || plan.dy ? plan.center.Read(frame, chunk.channels.begin, count,
                                                                   scratch.Take<float>(count))
                                                : nullptr;
  const auto sum = [&](auto terms) {
    plan.grid.by_columns ? SumColumns(terms, plan.grid, chunk, centers, first, second)
                         : SumPlanes(terms, plan.grid, chunk, centers, first, second);
  };
  Visit(FloatTypes{}, plan.x.dtype, [&]<class T>() {
    const T* x = frame.Get<T>(plan.x);
    if (plan.dy) return sum(Terms<T, Inputs::kCenteredXAndDy>{x, frame.Get<T>(plan.dy)});
    if (plan.center) return sum(Terms<T, Inputs::kCenteredX>{x});
    sum(Terms<T, Inputs::kX>{x});
  });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {

ChannelSumsPlan ChannelSumsPlan::Book(Planner& planner, const ChannelShape& shape, Operand x, Operand dy,
                                      Strip center) {
  const ChannelGrid grid(shape);
  return {grid, x, dy, center,
          planner.Book<double>(grid.splits() > 1 ? grid.splits() * 2 * shape.channels : 0)};
}

void SumChannels(const ChannelSumsPlan& plan, const Frame& frame, ChannelSumsSink sink) {
  const int64_t channels = plan.grid.channels.total;
  double* slots = frame.Get(plan.partial_sums);
  const auto sum_chunk = [&](int64_t index) {
    const ChannelChunk chunk = plan.grid[index];
    ThreadScratch scratch;
    auto* first = scratch.Take<double>(chunk.channels.size());
    auto* second = scratch.Take<double>(chunk.channels.size());
    FOOTHILL_DISPATCH(SumChunk)(plan, frame, chunk, first, second);
    if (slots == nullptr) return sink(chunk.channels, first, second);
    double* slot = slots + chunk.split * 2 * channels + chunk.channels.begin;
    std::copy_n(first, chunk.channels.size(), slot);
    std::copy_n(second, chunk.channels.size(), slot + channels);
  };
  ParallelRanges(plan.grid.chunk_count(), plan.grid.chunks_per_task, [&](int64_t begin, int64_t end) {
    for (int64_t index = begin; index < end; ++index) sum_chunk(index);
  });
  if (slots == nullptr) return;

  const Partition tiles = TilesForAddingSlots(channels, plan.grid.splits());
  ParallelFor(tiles.count, [&](int64_t index) {
    const Range tile = tiles[index];
    ThreadScratch scratch;
    auto* first = scratch.Take<double>(tile.size());
    auto* second = scratch.Take<double>(tile.size());
    AddSlots(slots + tile.begin, plan.grid.splits(), 2 * channels, tile.size(), first);
    AddSlots(slots + channels + tile.begin, plan.grid.splits(), 2 * channels, tile.size(), second);
    sink(tile, first, second);
  });
}

}  // namespace foothill
#endif
