#include "ops/rotary/rotation.h"

#include "core/parallel.h"
#include "core/thread_scratch.h"
#include "core/walk.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/rotary/rotation.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Each step reads both elements of its pairs before it writes either, so `out` may be `x`.
template <bool kTransposed, class T>
HWY_INLINE void RotateHalves(T* out, const T* x, const T* cos, const T* sin, int64_t width, StoreMode mode) {
  const int64_t half = width / 2;
  ForEachOutputVector(half, out, half * sizeof(T) % kCacheLine == 0 ? mode : StoreMode::kCached,
                      [&](int64_t i, auto lanes) FOOTHILL_INLINE {
                        const int64_t j = half + i;
                        PrefetchAhead(x + i, lanes);
                        PrefetchAhead(x + j, lanes);
                        const auto a = Load(x + i, lanes), b = Load(x + j, lanes);
                        const auto first = a * Load(cos + i, lanes), second = b * Load(cos + j, lanes);
                        if constexpr (kTransposed) {
                          Store(MulAdd(b, Load(sin + j, lanes), first), out + i, lanes);
                          Store(NegMulAdd(a, Load(sin + i, lanes), second), out + j, lanes);
                        } else {
                          Store(NegMulAdd(b, Load(sin + i, lanes), first), out + i, lanes);
                          Store(MulAdd(a, Load(sin + j, lanes), second), out + j, lanes);
                        }
                      });
}

template <bool kTransposed, class T>
HWY_INLINE void RotateNeighbours(T* out, const T* x, const T* cos, const T* sin, int64_t width,
                                 StoreMode mode) {
#if HWY_TARGET == HWY_SCALAR
  for (int64_t i = 0; i < width; i += 2) RotateHalves<kTransposed>(out + i, x + i, cos + i, sin + i, 2, mode);
#else
  const auto rotated = [](Floats v) FOOTHILL_INLINE {
    return Xor(Reverse2(FloatTag(), v), OddEven(Zeros(), Splat(-0.0F)));
  };
  const auto at = [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const Floats v = Load(x + i, lanes), sines = Load(sin + i, lanes), cosines = Load(cos + i, lanes);
    return kTransposed ? MulSub(v, cosines, rotated(v * sines)) : MulAdd(rotated(v), sines, v * cosines);
  };
  // Streaming starts at a cache line, which must not cut a pair.
  StoreEach(width, out, ElementsToNextLine(out) % 2 == 0 ? mode : StoreMode::kCached, at,
            [&](int64_t i) FOOTHILL_INLINE { PrefetchAhead(x + i, Twice<AllLanes>()); });
#endif
}

template <class T>
HWY_INLINE void RotateNeighboursToHalves(T* out, const T* x, const T* cos, const T* sin, int64_t width) {
  for (int64_t i = 0, j = width / 2; j < width; i += kLanes, j += kLanes) {
    PrefetchAhead(x + 2 * i);
    const Floats low = Load(x + 2 * i), high = Load(x + 2 * i + kLanes);
#if HWY_TARGET == HWY_SCALAR
    const Floats a = low, b = high;
#else
    const Floats a = ConcatEven(FloatTag(), high, low), b = ConcatOdd(FloatTag(), high, low);
#endif
    Store(NegMulAdd(b, Load(sin + i), a * Load(cos + i)), out + i);
    Store(MulAdd(a, Load(sin + j), b * Load(cos + j)), out + j);
  }
}

template <bool kTransposed>
void Rotate(const std::array<Matrix, 4>& matrices, int64_t rows, int64_t width, Pairing pairing,
            StoreMode mode) {
  Visit(FloatTypes{}, matrices[0].dtype, [&]<class T>() HWY_ATTR {
    for (int64_t row = 0; row < rows; ++row) {
      const auto at = [&](int view) {
        return static_cast<T*>(matrices[view].data) + row * matrices[view].row_stride;
      };
      if (pairing == Pairing::kHalves) {
        RotateHalves<kTransposed>(at(0), at(1), at(2), at(3), width, mode);
      } else if (pairing == Pairing::kNeighbours) {
        RotateNeighbours<kTransposed>(at(0), at(1), at(2), at(3), width, mode);
      } else if constexpr (!kTransposed) {
        RotateNeighboursToHalves(at(0), at(1), at(2), at(3), width);
      }
    }
  });
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill {
namespace {

struct Plan {
  std::array<Operand, 4> operands;  // out, x, cos, sin
  Axis columns;
  Axis rows;
  Walk outer;
  Rotation rotation;
};

// Gathers what is strided or of another type into floats, a few pairs at a time.
void RotateThroughTiles(const Plan& plan, const std::array<Matrix, 4>& matrices, int64_t rows) {
  const int64_t half = plan.columns.size / 2;
  const int64_t most_pairs = std::min(half, kTileElements / 2);
  const int64_t most_rows = kTileElements / 2 / most_pairs;
  ThreadScratch scratch;
  std::array<Matrix, 4> tiles;
  for (Matrix& tile : tiles) tile = {scratch.Take<float>(kTileElements), ACL_FLOAT, 1, 2 * most_pairs};
  for (int64_t row = 0; row < rows; row += most_rows) {
    for (int64_t first = 0; first < half; first += most_pairs) {
      const int64_t height = std::min(most_rows, rows - row);
      const int64_t pairs = std::min(most_pairs, half - first);
      // The tile's two halves, wherever they lie in the tensor.
      const auto part = [&](int view, int side) {
        const Pairing pairing = plan.rotation.pairing;
        const bool has_neighbours =
            pairing == Pairing::kNeighbours || (pairing == Pairing::kNeighboursToHalves && view == 1);
        return matrices[view].From(row, has_neighbours ? 2 * first + side * pairs : first + side * half);
      };
      for (int view = 1; view < 4; ++view) {
        for (const int side : {0, 1})
          Convert(tiles[view].From(0, side * pairs), part(view, side), height, pairs);
      }
      RotateRows(tiles, height, 2 * pairs, plan.rotation, StoreMode::kCached);
      for (const int side : {0, 1}) Convert(part(0, side), tiles[0].From(0, side * pairs), height, pairs);
    }
  }
}

void Rotary(const Plan& plan, const Frame& frame) {
  const int64_t width = plan.columns.size;
  const int64_t count = plan.rows.size * plan.outer.count();
  const aclDataType dtype = plan.operands[0].dtype;
  const StoreMode mode = UnlessInPlace(StoreModeFor(count * width * ElementSize(dtype)),
                                       frame.Get(plan.operands[0]), frame.Get(plan.operands[1]));
  const bool is_direct = plan.columns.strides == Offsets{1, 1, 1, 1} && plan.operands[2].dtype == dtype;
  ParallelRanges(count, DivideRoundingUp(ChunkElementsFor(count * width), width),
                 [&](int64_t begin, int64_t end) {
                   for (int64_t row = begin; row < end;) {
                     const int64_t rows = std::min(end - row, plan.rows.size - row % plan.rows.size);
                     const Offsets offsets =
                         plan.rows.Advance(plan.outer.At(row / plan.rows.size), row % plan.rows.size);
                     std::array<Matrix, 4> matrices;
                     for (int view = 0; view < 4; ++view)
                       matrices[view] = frame.MatrixAt(plan.operands[view], offsets[view],
                                                       plan.columns.strides[view], plan.rows.strides[view]);
                     is_direct ? RotateRows(matrices, rows, width, plan.rotation, mode)
                               : RotateThroughTiles(plan, matrices, rows);
                     row += rows;
                   }
                 });
}

}  // namespace

void RotateRows(const std::array<Matrix, 4>& matrices, int64_t rows, int64_t width, Rotation rotation,
                StoreMode mode) {
  const auto rotate =
      rotation.is_transposed ? FOOTHILL_DISPATCH(Rotate<true>) : FOOTHILL_DISPATCH(Rotate<false>);
  rotate(matrices, rows, width, rotation.pairing, mode);
}

void PlanRotation(Planner& planner, const Tensor& x, const Tensor& cos, const Tensor& sin, Rotation rotation,
                  const Tensor& out) {
  RequireDType({x}, FloatTypes{});
  RequireSameDTypeOrFloat32({cos}, x);
  RequireSameDType({sin}, cos);
  RequireRank({x}, 1, kMaxRank);
  Require(x.size(-1) % 2 == 0, x.name(), " has shape ", x.shape(), ", but its last size must be even");
  RequireBroadcastsTo(cos, x);
  RequireBroadcastsTo(sin, x);
  RequireAlike({out}, x);
  if (x.numel() == 0) return;

  if (rotation.pairing != Pairing::kNeighboursToHalves) planner.AllowInPlace(out, {x});
  Plan plan{.columns = {x.size(-1)}, .rotation = rotation};
  Layouts leading;
  for (const Tensor& tensor : {out, x, cos, sin}) {
    const View view = planner.AsView(tensor.Broadcast(x.shape()));
    plan.operands[leading.size()] = view.operand;
    plan.columns.strides[leading.size()] = view.layout.strides.back();
    leading.push_back(view.layout.Without(x.rank() - 1));
  }
  plan.outer = Walk(leading);
  plan.rows = plan.outer.TakeInnermost();
  planner.Run("rotary", Rotary, std::move(plan));
}

}  // namespace foothill
#endif
