// Element-wise arithmetic and reductions on the float types, for each instruction set.
#include <limits>

#include "ascendc/element_types.h"
#include "ascendc/kernels/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ascendc/kernels/float_math.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"
// Must follow highway.h.
#include <hwy/contrib/math/math-inl.h>

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using ascendc::Op;
using ascendc::Reduction;

constexpr float kInfinity = std::numeric_limits<float>::infinity();
constexpr float kNan = std::numeric_limits<float>::quiet_NaN();

HWY_INLINE Floats OrNanOf(Floats result, Floats a, Floats b) {
  return hn::IfThenElse(hn::Or(hn::IsNaN(a), hn::IsNaN(b)), Splat(kNan), result);
}
HWY_INLINE Floats Larger(Floats a, Floats b) { return OrNanOf(hn::Max(a, b), a, b); }
HWY_INLINE Floats Smaller(Floats a, Floats b) { return OrNanOf(hn::Min(a, b), a, b); }

// Highway's Exp and Log are wrong outside their ranges.
HWY_INLINE Floats Exponential(Floats x) {
  const Floats in_range = hn::IfThenZeroElse(hn::IsNaN(x), hn::Min(hn::Max(x, Splat(-110)), Splat(100)));
  return OrNanOf(hn::Exp(FloatTag(), in_range), x, x);
}
HWY_INLINE Floats Logarithm(Floats x) {
  const auto ordinary = hn::And(hn::Gt(x, Zeros()), hn::Lt(x, Splat(kInfinity)));
  const Floats special = hn::IfThenElse(hn::Lt(x, Zeros()), Splat(kNan),
                                        hn::IfThenElse(hn::Eq(x, Zeros()), Splat(-kInfinity), x));
  return hn::IfThenElse(ordinary, hn::Log(FloatTag(), hn::IfThenElse(ordinary, x, Splat(1))), special);
}

template <Op op>
HWY_INLINE Floats Formula(Floats a, Floats b, Floats d) {
  if constexpr (op == Op::kAdd) return hn::Add(a, b);
  if constexpr (op == Op::kSub) return hn::Sub(a, b);
  if constexpr (op == Op::kMul) return hn::Mul(a, b);
  if constexpr (op == Op::kDiv) return hn::Div(a, b);
  if constexpr (op == Op::kMax) return Larger(a, b);
  if constexpr (op == Op::kMin) return Smaller(a, b);
  if constexpr (op == Op::kAddRelu) return Larger(hn::Add(a, b), Zeros());
  if constexpr (op == Op::kSubRelu) return Larger(hn::Sub(a, b), Zeros());
  if constexpr (op == Op::kLeakyRelu) return hn::IfThenElse(hn::Lt(a, Zeros()), hn::Mul(a, b), a);
  if constexpr (op == Op::kMulAddDst) return hn::Add(hn::Mul(a, b), d);
  if constexpr (op == Op::kFusedMulAdd) return hn::Add(hn::Mul(a, d), b);
  if constexpr (op == Op::kAbs) return hn::Abs(a);
  if constexpr (op == Op::kRelu) return Larger(a, Zeros());
  if constexpr (op == Op::kExp) return Exponential(a);
  if constexpr (op == Op::kLn) return Logarithm(a);
  if constexpr (op == Op::kSqrt) return hn::Sqrt(a);
  if constexpr (op == Op::kRsqrt) return hn::Div(Splat(1), hn::Sqrt(a));
  if constexpr (op == Op::kReciprocal) return hn::Div(Splat(1), a);
}

template <Op op, class T>
void MapRun(void* to, const void* first, const void* second, ascendc::Scalar scalar, int64_t count) {
  auto* dst = static_cast<T*>(to);
  const auto* a = static_cast<const T*>(first);
  const auto* b = static_cast<const T*>(second);
  const Floats constant = Splat(static_cast<float>(ascendc::ValueOf<T>(scalar)));
  const auto step = [&](int64_t i, auto lanes, bool has_b) FOOTHILL_INLINE {
    constexpr bool kReadsDst = op == Op::kMulAddDst || op == Op::kFusedMulAdd;
    const Floats y = op < Op::kAbs && has_b ? Load(b + i, lanes) : constant;
    Store(Formula<op>(Load(a + i, lanes), y, kReadsDst ? Load(dst + i, lanes) : constant), dst + i, lanes);
  };
  int64_t done = 0;
  // For the cheapest formulas, on data that is in the cache, the loop itself would be most of the work.
  if constexpr (op <= Op::kMul && kLanes > 1) {
    const auto unrolled = [&](bool has_b) FOOTHILL_INLINE {
      for (; done + 4 * kLanes <= count; done += 4 * kLanes) {
#pragma GCC unroll 4
        for (int k = 0; k < 4; ++k) step(done + k * kLanes, AllLanes(), has_b);
      }
    };
    b != nullptr ? unrolled(true) : unrolled(false);
  }
  ForEachVector(count - done,
                [&](int64_t i, auto lanes) FOOTHILL_INLINE { step(done + i, lanes, b != nullptr); });
}

template <class T, size_t... kOps>
constexpr auto MapTable(std::index_sequence<kOps...> /*ops*/) {
  return std::array{&MapRun<static_cast<Op>(kOps), T>...};
}

template <class T>
float Sum(const T* values, int64_t count) {
  constexpr int64_t kStep = 4 * kLanes;
  if (count > 32 * kStep) {
    const int64_t first_part = count / (2 * kStep) * kStep;
    return Sum(values, first_part) + Sum(values + first_part, count - first_part);
  }
  Floats a = Zeros(), b = Zeros(), c = Zeros(), d = Zeros();
  for (; count >= kStep; count -= kStep, values += kStep) {
    a = hn::Add(a, Load(values));
    b = hn::Add(b, Load(values + kLanes));
    c = hn::Add(c, Load(values + 2 * kLanes));
    d = hn::Add(d, Load(values + 3 * kLanes));
  }
  ForEachVector(count,
                [&](int64_t i, auto lanes) FOOTHILL_INLINE { a = hn::Add(a, Load(values + i, lanes)); });
  return SumOf(hn::Add(hn::Add(a, b), hn::Add(c, d)));
}

// The largest of sign * value, times sign.
template <class T>
float Extreme(const T* values, int64_t count, float sign) {
  Floats best = Splat(-kInfinity);
  auto any_nan = hn::IsNaN(best);
  ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const Floats x = Padded(hn::Mul(Load(values + i, lanes), Splat(sign)), lanes, Splat(-kInfinity));
    any_nan = hn::Or(any_nan, hn::IsNaN(x));
    best = hn::Max(best, x);
  });
  return hn::AllFalse(FloatTag(), any_nan) ? sign * MaxOf(best) : kNan;
}

void MapFloats(Op op, ascendc::Type type, void* dst, const void* a, const void* b, ascendc::Scalar scalar,
               int64_t count) {
  ascendc::VisitFloat(type, [&]<class T>() {
    static constexpr auto kTable = MapTable<T>(std::make_index_sequence<static_cast<size_t>(Op::kAnd)>());
    kTable[static_cast<size_t>(op)](dst, a, b, scalar, count);
  });
}

template <class T>
void ReduceRowsOf(Reduction reduction, T* results, const T* src, const ascendc::Rows& rows) {
  for (int64_t row = 0; row < rows.count; ++row) {
    const T* values = src + row * rows.pitch;
    const float result = reduction == Reduction::kSum
                             ? Sum(values, rows.length)
                             : Extreme(values, rows.length, reduction == Reduction::kMax ? 1 : -1);
    results[row] = ascendc::Narrowed<T>(result);
  }
}

void ReduceFloatRows(Reduction reduction, ascendc::Type type, void* results, const void* src,
                     const ascendc::Rows& rows) {
  ascendc::VisitFloat(type, [&]<class T>() {
    ReduceRowsOf(reduction, static_cast<T*>(results), static_cast<const T*>(src), rows);
  });
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace foothill::ascendc {

void MapFloats(Op op, Type type, void* dst, const void* a, const void* b, Scalar scalar, int64_t count) {
  FOOTHILL_DISPATCH(MapFloats)(op, type, dst, a, b, scalar, count);
}

void ReduceFloatRows(Reduction reduction, Type type, void* results, const void* src, const Rows& rows) {
  FOOTHILL_DISPATCH(ReduceFloatRows)(reduction, type, results, src, rows);
}

}  // namespace foothill::ascendc
#endif
