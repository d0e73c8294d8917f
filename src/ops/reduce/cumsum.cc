#include "aclnnop/aclnn_cumsum.h"
#include "core/parallel.h"
#include "core/thread_scratch.h"
#include "ops/reduce/engine/axes.h"
#include "plan/planner.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/reduce/cumsum.cc"
#include <hwy/foreach_target.h>

#include "core/simd/fold-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// Every kernel here turns a tile into running sums, which start from `carries` and leave their ends there.

// Each lane plus all those below it.
template <int kDistance = 1>
HWY_INLINE Floats PrefixSums(Floats v) {
  if constexpr (kDistance >= kLanes) {
    return v;
  } else {
    const Ints below = Max(Iota(IntTag(), -kDistance), Zero(IntTag()));
    const Floats shifted = TableLookupLanes(v, IndicesFromVec(FloatTag(), below));
    return PrefixSums<2 * kDistance>(v + IfThenZeroElse(FirstN(FloatTag(), kDistance), shifted));
  }
}

void ScanRow(const float* x, float* sums, int64_t count, double& carry) {
  constexpr int64_t kLongestChain = 32 * kLanes;
  const auto last_lane = IndicesFromVec(FloatTag(), Set(IntTag(), kLanes - 1));
  for (int64_t begin = 0; begin < count; begin += kLongestChain) {
    const Floats base = Splat(static_cast<float>(carry));
    Floats chain = Zeros();
    ForEachVector(std::min(kLongestChain, count - begin), [&](int64_t i, auto lanes) FOOTHILL_INLINE {
      PrefetchAhead(x + begin + i, lanes);
      const Floats prefix = PrefixSums(Load(x + begin + i, lanes));
      Store(base + (chain + prefix), sums + begin + i, lanes);
      chain += TableLookupLanes(prefix, last_lane);
    });
    carry += GetLane(chain);
  }
}

void AddRow(const float* x, float* sums, int64_t count, double* carries) {
  ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const Doubles total = LoadDoubles(carries + i) + ToDoubles(Load(x + i, lanes));
    StoreDoubles(total, carries + i);
    Store(RoundToFloats(total), sums + i, lanes);
  });
}

template <class T>
void ScanRow(const T* x, T* sums, int64_t count, T& carry) {
  T total = carry;
  for (int64_t i = 0; i < count; ++i) sums[i] = total = Adding::Merge(total, x[i]);
  carry = total;
}

template <class T>
void AddRow(const T* x, T* sums, int64_t count, T* carries) {
  for (int64_t i = 0; i < count; ++i) sums[i] = carries[i] = Adding::Merge(carries[i], x[i]);
}

// Sums along the rows or, across them, down the columns.
template <class T>
void Scan(const Matrix& out, const Matrix& x, int64_t rows, int64_t columns, bool is_across, StoreMode mode) {
  using Carry = std::conditional_t<std::is_integral_v<T>, T, double>;
  ThreadScratch scratch;
  T* const tile = scratch.Take<T>(kTileElements);
  const int64_t carry_count = RoundUp(is_across ? columns : rows, kLanes);
  Carry* const carries = scratch.Take<Carry>(carry_count);
  std::fill_n(carries, carry_count, 0);
  const bool is_usable = x.dtype == DTypeOf<T>() && x.column_stride == 1;
  const int64_t width = std::min(
      columns, kTileElements / (is_across || x.column_stride == 1 ? 1 : std::min<int64_t>(rows, 16)));
  for (int64_t row = 0; row < rows; row += kTileElements / width) {
    const int64_t height = std::min(kTileElements / width, rows - row);
    for (int64_t column = 0; column < columns; column += width) {
      const int64_t count = std::min(width, columns - column);
      const Matrix sums{tile, DTypeOf<T>(), 1, count};
      if (!is_usable) Convert(sums, x.From(row, column), height, count);
      const Matrix source = is_usable ? x.From(row, column) : sums;
      for (int64_t r = 0; r < height; ++r) {
        const T* values = static_cast<const T*>(source.data) + r * source.row_stride;
        for (int64_t i = 0; is_across && is_usable && i < count; i += kCacheLine / sizeof(T))
          Prefetch(values, 4 * source.row_stride + i);
        is_across ? AddRow(values, tile + r * count, count, carries)
                  : ScanRow(values, tile + r * count, count, carries[row + r]);
      }
      Convert(out.From(row, column), sums, height, count, mode);
    }
  }
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

struct Plan {
  Operand x;
  Operand out;
  Axes axes;
};

void Cumsum(const Plan& plan, const Frame& frame) {
  const Axes& axes = plan.axes;
  const bool in_float = FloatTypes::Has(plan.x.dtype) && FloatTypes::Has(plan.out.dtype);
  const auto floating = in_float ? FOOTHILL_DISPATCH(Scan<float>) : FOOTHILL_DISPATCH(Scan<double>);
  const auto scan = IsFloating(plan.out.dtype) ? floating : FOOTHILL_DISPATCH(Scan<int64_t>);
  const StoreMode mode = UnlessInPlace(StoreModeFor(axes.numel() * ElementSize(plan.out.dtype)),
                                       frame.Get(plan.out), frame.Get(plan.x));
  axes.ForEachBundle(1, [&](const Bundle& bundle, int64_t /*part*/) {
    const Matrix x = axes.Locate(bundle, 0, frame, plan.x);
    const Matrix out = axes.Locate(bundle, 1, frame, plan.out);
    if (axes.is_across())
      return scan(out.Transposed(), x.Transposed(), axes.length(), bundle.lines, true, mode);
    scan(out, x, bundle.lines, axes.length(), false, mode);
  });
}

}  // namespace

aclnnStatus aclnnCumsumGetWorkspaceSize(const aclTensor* self, int64_t dim, aclDataType dtype,
                                        const aclTensor* out, uint64_t* workspaceSize,
                                        aclOpExecutor** executor) {
  return PlanOperator("aclnnCumsum", workspaceSize, executor, [&](Planner& planner) {
    const Tensor x = planner.Input("self", self);
    const Tensor y = planner.Output("out", out);

    RequireDType({x, y}, RealTypes{});
    RequireDTypeAsSaid(y, dtype);
    Require(dtype != ACL_BOOL, "dtype is BOOL, which cannot hold a sum");
    RequireSameShape({y}, x);
    const int axis = DimensionOf(x, dim);
    if (x.numel() == 0) return;
    planner.AllowInPlace(y, {x});
    Axes axes({x.layout(), y.layout()}, Only(axis));
    const int64_t fewest = axes.is_across() ? 512 : (axes.lines_are_interleaved() ? 16 : 1);
    axes.LimitBundlesTo(std::clamp(ChunkElementsFor(x.numel()) / axes.length(), fewest, kTileElements));
    planner.Run("cumsum", Cumsum, {planner.AsView(x).operand, planner.AsView(y).operand, axes});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnCumsum)
#endif
