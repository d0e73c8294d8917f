#include "ops/batch_norm/engine/affine.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/batch_norm/engine/affine_cpu.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using Coefficients = ChannelAffinePlan::Coefficients;

template <class V>
struct Vectors {
  V center, gain, offset, dy_gain;
};

template <class T, bool kHasDy>
struct Affine {
  // coefficients_at(index, lanes) gives the Vectors for the elements at start + index.
  template <class Function>
  HWY_INLINE void Apply(int64_t start, int64_t count, int64_t ahead, const Function& coefficients_at) const {
    ForEachOutputVector(count, out + start, mode, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
      const auto k = coefficients_at(i, lanes);
      Prefetch(x, start + i + ahead, lanes);
      auto value = MulAdd(Load(x + start + i, lanes) - k.center, k.gain, k.offset);
      if constexpr (kHasDy) {
        Prefetch(dy, start + i + ahead, lanes);
        value = MulAdd(Load(dy + start + i, lanes), k.dy_gain, value);
      }
      Store(value, out + start + i, lanes);
    });
  }

  T* out;
  const T* x;
  const T* dy;
  StoreMode mode;
};

template <class T, bool kHasDy>
void MapPlanes(const Affine<T, kHasDy> affine, const ChannelGrid& grid, const ChannelChunk& chunk,
               const Coefficients per_channel) {
  for (int64_t row = chunk.outer.begin; row < chunk.outer.end; ++row) {
    for (int64_t c = 0; c < chunk.channels.size(); ++c) {
      const Vectors<Floats> k{Splat(per_channel.center[c]), Splat(per_channel.gain[c]),
                              Splat(per_channel.offset[c]), Splat(per_channel.dy_gain[c])};
      affine.Apply(grid.OffsetOf(row, chunk.channels.begin + c) + chunk.inner.begin, chunk.inner.size(),
                   kPrefetchBytes / sizeof(T),
                   [&](int64_t /*i*/, auto /*lanes*/) FOOTHILL_INLINE { return k; });
    }
  }
}

template <class T, bool kHasDy>
void MapColumns(const Affine<T, kHasDy> affine, const ChannelGrid& grid, const ChannelChunk& chunk,
                const Coefficients per_channel) {
  const int64_t width = chunk.channels.size() * grid.inner.total;
  ThreadScratch scratch;
  const auto spread = [&](const float* values) {
    auto* columns = scratch.Take<float>(grid.rows_joined * width);
    SpreadOverColumns(grid, chunk.channels.size(), values, columns);
    return columns;
  };
  const Coefficients columns{spread(per_channel.center), spread(per_channel.gain), spread(per_channel.offset),
                             spread(per_channel.dy_gain)};
  const int64_t ahead = grid.row_length() * RowsToPrefetchAhead<T>(width);
  for (int64_t row = chunk.outer.begin; row < chunk.outer.end; row += grid.rows_joined) {
    const int64_t count = std::min(grid.rows_joined, chunk.outer.end - row) * width;
    affine.Apply(grid.OffsetOf(row, chunk.channels.begin), count, ahead,
                 [&](int64_t i, auto lanes) FOOTHILL_INLINE {
                   using V = decltype(Load(columns.center, lanes));
                   return Vectors<V>{Load(columns.center + i, lanes), Load(columns.gain + i, lanes),
                                     Load(columns.offset + i, lanes), Load(columns.dy_gain + i, lanes)};
                 });
  }
}

}  // namespace

void MapChunk(const ChannelAffinePlan& plan, const Frame& frame, const ChannelChunk& chunk) {
  const Coefficients coefficients = plan.CoefficientsFrom(frame, chunk.channels.begin);
  const auto map = [&](auto affine) {
    plan.grid.by_columns ? MapColumns(affine, plan.grid, chunk, coefficients)
                         : MapPlanes(affine, plan.grid, chunk, coefficients);
  };
  Visit(FloatTypes{}, plan.x.dtype, [&]<class T>() {
    T* out = frame.Get<T>(plan.out);
    const T* x = frame.Get<T>(plan.x);
    const T* dy = frame.Get<T>(plan.dy);
    const StoreMode by_size = StoreModeFor(plan.grid.outer.total * plan.grid.row_length() * sizeof(T));
    const StoreMode mode = UnlessInPlace(UnlessInPlace(by_size, out, x), out, dy);
    plan.dy ? map(Affine<T, true>{out, x, dy, mode}) : map(Affine<T, false>{out, x, nullptr, mode});
  });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void foothill::ApplyChannelAffine(const ChannelAffinePlan& plan, const Frame& frame) {
  ParallelFor(plan.grid.chunk_count(), [&](int64_t index) {
    FOOTHILL_DISPATCH(MapChunk)(plan, frame, plan.grid[index]);
  });
}
#endif
