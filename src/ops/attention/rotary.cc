#include "aclnnop/aclnn_rotary_position_embedding.h"
#include "core/parallel.h"
#include "core/thread_scratch.h"
#include "core/walk.h"
#include "plan/planner.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/attention/rotary.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Each step reads both elements of its pairs before it writes either, so `out` may be `x`.
template <class T>
HWY_INLINE void RotateHalves(T* out, const T* x, const T* cos, const T* sin, int64_t width, StoreMode mode) {
  const int64_t half = width / 2;
  ForEachOutputVector(half, out, half * sizeof(T) % kCacheLine == 0 ? mode : StoreMode::kCached,
                      [&](int64_t i, auto lanes) FOOTHILL_INLINE {
                        const int64_t j = half + i;
                        PrefetchAhead(x + i, lanes);
                        PrefetchAhead(x + j, lanes);
                        const auto a = Load(x + i, lanes);
                        const auto b = Load(x + j, lanes);
                        Store(NegMulAdd(b, Load(sin + i, lanes), a * Load(cos + i, lanes)), out + i, lanes);
                        Store(MulAdd(a, Load(sin + j, lanes), b * Load(cos + j, lanes)), out + j, lanes);
                      });
}

template <class T>
HWY_INLINE void RotateNeighbours(T* out, const T* x, const T* cos, const T* sin, int64_t width,
                                 StoreMode mode) {
#if HWY_TARGET == HWY_SCALAR
  for (int64_t i = 0; i < width; i += 2) RotateHalves(out + i, x + i, cos + i, sin + i, 2, mode);
#else
  const Floats signs = OddEven(Zeros(), Splat(-0.0F));
  const auto at = [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const Floats v = Load(x + i, lanes);
    return MulAdd(Xor(Reverse2(FloatTag(), v), signs), Load(sin + i, lanes), v * Load(cos + i, lanes));
  };
  // Streaming starts at a cache line, which must not cut a pair.
  StoreEach(width, out, ElementsToNextLine(out) % 2 == 0 ? mode : StoreMode::kCached, at,
            [&](int64_t i) FOOTHILL_INLINE { PrefetchAhead(x + i, Twice<AllLanes>()); });
#endif
}

// The matrices are out, x, cos and sin, with dense rows of one type.
void Rotate(const std::array<Matrix, 4>& matrices, int64_t rows, int64_t width, bool neighbours,
            StoreMode mode) {
  Visit(FloatTypes{}, matrices[0].dtype, [&]<class T>() HWY_ATTR {
    for (int64_t row = 0; row < rows; ++row) {
      const auto at = [&](int view) {
        return static_cast<T*>(matrices[view].data) + row * matrices[view].row_stride;
      };
      neighbours ? RotateNeighbours(at(0), at(1), at(2), at(3), width, mode)
                 : RotateHalves(at(0), at(1), at(2), at(3), width, mode);
    }
  });
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

// It needs no workspace, whatever the strides: ggml hands out one that is also `out`.
struct Plan {
  std::array<Operand, 4> operands;  // out, x, cos, sin
  Axis columns;
  Axis rows;
  Walk outer;
  bool neighbours;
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
        return matrices[view].From(row, plan.neighbours ? 2 * first + side * pairs : first + side * half);
      };
      for (int view = 1; view < 4; ++view) {
        for (const int side : {0, 1})
          Convert(tiles[view].From(0, side * pairs), part(view, side), height, pairs);
      }
      FOOTHILL_DISPATCH(Rotate)(tiles, height, 2 * pairs, plan.neighbours, StoreMode::kCached);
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
                     is_direct ? FOOTHILL_DISPATCH(Rotate)(matrices, rows, width, plan.neighbours, mode)
                               : RotateThroughTiles(plan, matrices, rows);
                     row += rows;
                   }
                 });
}

}  // namespace

aclnnStatus aclnnRotaryPositionEmbeddingGetWorkspaceSize(const aclTensor* x, const aclTensor* cos,
                                                         const aclTensor* sin, int64_t mode,
                                                         const aclTensor* out, uint64_t* workspaceSize,
                                                         aclOpExecutor** executor) {
  return PlanOperator("aclnnRotaryPositionEmbedding", workspaceSize, executor, [&](Planner& planner) {
    const Tensor input = planner.Input("x", x);
    const Tensor cosines = planner.Input("cos", cos);
    const Tensor sines = planner.Input("sin", sin);
    const Tensor output = planner.Output("out", out);
    RequireDType({input}, FloatTypes{});
    RequireSameDTypeOrFloat32({cosines}, input);
    RequireSameDType({sines}, cosines);
    RequireRank({input}, 1, kMaxRank);
    Require(input.size(-1) % 2 == 0, "x has shape ", input.shape(), ", but its last size must be even");
    RequireBroadcastsTo(cosines, input);
    RequireBroadcastsTo(sines, input);
    RequireAlike({output}, input);
    Require(mode == 0 || mode == 1, "mode is ", mode, ", but must be 0 (halves) or 1 (neighbours)");
    if (input.numel() == 0) return;

    planner.AllowInPlace(output, {input});
    Plan plan{.columns = {input.size(-1)}, .neighbours = mode == 1};
    Layouts leading;
    for (const Tensor& tensor : {output, input, cosines, sines}) {
      const View view = planner.AsView(tensor.Broadcast(input.shape()));
      plan.operands[leading.size()] = view.operand;
      plan.columns.strides[leading.size()] = view.layout.strides.back();
      leading.push_back(view.layout.Without(input.rank() - 1));
    }
    plan.outer = Walk(leading);
    plan.rows = plan.outer.TakeInnermost();
    planner.Run("rotary", Rotary, std::move(plan));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnRotaryPositionEmbedding)
#endif
