// Turns a reducer into kernels. A reducer is a struct in the namespace `reducers`, derived from Reducing,
// which may replace any of its members. Term is given Floats, double and int64_t.
#if defined(FOOTHILL_OPS_REDUCE_ENGINE_REDUCER_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_OPS_REDUCE_ENGINE_REDUCER_INL_H_
#undef FOOTHILL_OPS_REDUCE_ENGINE_REDUCER_INL_H_
#else
#define FOOTHILL_OPS_REDUCE_ENGINE_REDUCER_INL_H_
#endif

#include <limits>

#include "core/simd/fold-inl.h"
#include "core/thread_scratch.h"
#include "ops/reduce/engine/engine.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

namespace reducers {

// `Way` is one of fold-inl.h's.
template <class Way>
struct Reducing : Way {
  using Kernels = Types<float, Half, BFloat16, double>;
  // Gives where the result first occurs, in place of the result.
  static constexpr bool kFindsPosition = false;

  template <class V>
  static HWY_INLINE V Term(V x, V /*parameter*/) {
    return x;
  }
  static double Finish(double total, int64_t /*length*/, double /*parameter*/) { return total; }
};

}  // namespace reducers

template <class R>
class ReducerKernels {
 public:
  static void Start(const Totals& totals, int64_t lines) {
    if (totals.dtype == ACL_INT64) {
      std::fill_n(static_cast<int64_t*>(totals.values), lines, StartOf<int64_t>());
    } else {
      std::fill_n(static_cast<double*>(totals.values), lines, StartOf<double>());
    }
    if (R::kFindsPosition) std::fill_n(totals.positions, lines, kNowhere);
  }

  static void Add(const ReductionBlock& block) {
    Visit(typename R::Kernels{}, block.x.dtype,
          [&]<class T>() { block.is_across ? AddColumns<T>(block) : AddRows<T>(block); });
  }

  static void Merge(const Totals& into, const Totals& later, int64_t lines) {
    Visit(Types<double, int64_t>{}, into.dtype, [&]<class T>() {
      for (int64_t line = 0; line < lines; ++line) {
        if (Absorb(into, line, static_cast<const T*>(later.values)[line]))
          into.positions[line] = later.positions[line];
      }
    });
  }

  static Matrix Finish(const Totals& totals, int64_t lines, int64_t length, double parameter) {
    if (R::kFindsPosition) return {totals.positions, ACL_INT64};
    auto* values = static_cast<double*>(totals.values);
    for (int64_t line = 0; line < lines && totals.dtype == ACL_DOUBLE; ++line)
      values[line] = R::Finish(values[line], length, parameter);
    return {totals.values, totals.dtype};
  }

 private:
  static constexpr int64_t kNowhere = -1;

  template <class T>
  static constexpr bool kIsWide = sizeof(T) == 8;
  template <class T>
  using Wide = std::conditional_t<kIsWide<T>, T, double>;

  template <class T>
  static T StartOf() {
    if (std::is_floating_point_v<T> || R::kStart == 0) return static_cast<T>(R::kStart);
    return R::kStart < 0 ? std::numeric_limits<T>::lowest() : std::numeric_limits<T>::max();
  }

  template <class T>
  static HWY_INLINE bool AreEqual(T a, T b) {
    return a == b || (std::isnan(a) && std::isnan(b));
  }

  // Merges a part into a line's total. True if the caller must now say where that part's value occurs.
  template <class T>
  static HWY_INLINE bool Absorb(const Totals& totals, int64_t line, T part) {
    T& total = static_cast<T*>(totals.values)[line];
    const T before = std::exchange(total, R::Merge(total, part));
    return R::kFindsPosition && (totals.positions[line] == kNowhere || !AreEqual(before, total));
  }

  template <class T>
  static int64_t Find(const T* x, int64_t stride, int64_t count, Wide<T> value) {
    int64_t i = 0;
    if constexpr (!kIsWide<T>) {
      for (; stride == 1 && i + kLanes <= count; i += kLanes) {
        if (!AllFalse(FloatTag(), Or(Load(x + i) == Splat(value), IsNaN(Load(x + i))))) break;
      }
    }
    using Plain = std::conditional_t<kIsWide<T>, T, float>;
    while (i + 1 < count && !AreEqual<Wide<T>>(static_cast<Plain>(x[i * stride]), value)) ++i;
    return i;
  }

  template <class T>
  static HWY_INLINE T FoldPlainly(const T* x, int64_t stride, int64_t count, double parameter) {
    T total = StartOf<T>();
    for (int64_t i = 0; i < count; ++i)
      total = R::Merge(total, R::Term(x[i * stride], static_cast<T>(parameter)));
    return total;
  }

  template <class T>
  static void AddRows(const ReductionBlock& block) {
    const Floats parameter = Splat(static_cast<float>(block.parameter));
    for (int64_t row = 0; row < block.rows; ++row) {
      const T* x = static_cast<const T*>(block.x.data) + row * block.x.row_stride;
      Wide<T> part;
      if constexpr (kIsWide<T>) {
        part = FoldPlainly(x, 1, block.columns, block.parameter);
      } else {
        part = Fold<R>(block.columns, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
          PrefetchAhead(x + i, lanes);
          return R::Term(Load(x + i, lanes), parameter);
        });
      }
      if (Absorb(block.totals, row, part))
        block.totals.positions[row] = block.first_position + Find(x, 1, block.columns, part);
    }
  }

  // Folds each column into `parts`, a few rows at a time: as many as memory streams well.
  template <class T>
  static HWY_INLINE void FoldColumns(const ReductionBlock& block, const T* x, int64_t rows, float* parts) {
    constexpr int64_t kRowsAtOnce = 4;
    const Floats parameter = Splat(static_cast<float>(block.parameter));
    const int64_t stride = block.x.row_stride;
    for (int64_t first = 0; first < rows; first += kRowsAtOnce) {
      const int64_t end = std::min(rows, first + kRowsAtOnce);
      ForEachVector(block.columns, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
        Floats part = first == 0 ? Splat(R::kStart) : Load(parts + i);
        for (int64_t row = first; row < end; ++row) {
          Prefetch(x, (row + kRowsAtOnce) * stride + i, lanes);
          part = R::Merge(part, R::Term(Load(x + row * stride + i, lanes), parameter));
        }
        Store(part, parts + i);
      });
    }
  }

  template <class T>
  static void AddColumns(const ReductionBlock& block) {
    constexpr int64_t kLongestChain = kIsWide<T> ? 8 : 64;
    ThreadScratch scratch;
    auto* parts = scratch.Take<float>(RoundUp(block.columns, kLanes));
    const int64_t stride = block.x.row_stride;
    const Totals totals = block.totals;
    for (int64_t row = 0; row < block.rows; row += kLongestChain) {
      const int64_t rows = std::min(kLongestChain, block.rows - row);
      const T* x = static_cast<const T*>(block.x.data) + row * stride;
      if constexpr (!kIsWide<T>) FoldColumns(block, x, rows, parts);
      for (int64_t i = 0; i < block.columns; ++i) {
        Wide<T> part;
        if constexpr (kIsWide<T>) {
          part = FoldPlainly(x + i, stride, rows, block.parameter);
        } else {
          part = parts[i];
        }
        if (Absorb(totals, i, part))
          totals.positions[i] = block.first_position + row + Find(x + i, stride, rows, part);
      }
    }
  }
};

template <class R>
Reducer ReducerOf() {
  using Kernels = ReducerKernels<R>;
  return {R::Kernels::kDTypes, Kernels::Start, Kernels::Add, Kernels::Merge, Kernels::Finish};
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
