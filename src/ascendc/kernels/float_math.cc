// Element-wise arithmetic and reductions on the float types, for each instruction set.
#include "ascendc/element_types.h"
#include "ascendc/kernels/kernels.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ascendc/kernels/float_math.cc"
#include <hwy/foreach_target.h>

#include "core/simd/fold-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

using ascendc::Function;
using ascendc::Op;
using ascendc::Reduction;
using math::Larger;
using math::Smaller;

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
  if constexpr (op == Op::kExp) return math::Exp(a);
  if constexpr (op == Op::kLn) return math::Log(a);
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
    const Floats y = TraitsOf(op).reads_b && has_b ? Load(b + i, lanes) : constant;
    Store(Formula<op>(Load(a + i, lanes), y, kReadsDst ? Load(dst + i, lanes) : constant), dst + i, lanes);
  };
  int64_t done = 0;
  // For the cheapest formulas, on data that is in the cache, the loop itself would be most of the work.
  if constexpr ((op == Op::kAdd || op == Op::kSub || op == Op::kMul) && kLanes > 1) {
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

template <Op op, class T>
constexpr decltype(&MapRun<Op::kAdd, T>) RunOf() {
  if constexpr (TraitsOf(op).domain != ascendc::Domain::kBits) return MapRun<op, T>;
  return nullptr;
}

template <class T, size_t... kOps>
constexpr auto MapTable(std::index_sequence<kOps...> /*ops*/) {
  return std::array{RunOf<static_cast<Op>(kOps), T>()...};
}

template <class T, Floats (*kFunction)(Floats)>
void MapUnary(T* dst, const T* a, int64_t count) {
  ForEachVector(count, [&](int64_t i, auto lanes)
                           FOOTHILL_INLINE { Store(kFunction(Load(a + i, lanes)), dst + i, lanes); });
}

template <class T>
auto VectorFormOf(Function function) -> void (*)(T*, const T*, int64_t) {
  switch (function) {
    // clang-format off
    case Function::kSin: return MapUnary<T, math::Sin>;
    case Function::kCos: return MapUnary<T, math::Cos>;
    case Function::kAcos: return MapUnary<T, math::Acos>;
    case Function::kAtan: return MapUnary<T, math::Atan>;
    case Function::kTanh: return MapUnary<T, math::Tanh>;
    case Function::kLog: return MapUnary<T, math::Log>;
    case Function::kErf: return MapUnary<T, math::Erf>;
    case Function::kSigmoid: return MapUnary<T, math::Sigmoid>;
    case Function::kSilu: return MapUnary<T, math::Silu>;
    case Function::kRound: return MapUnary<T, math::Round>;
    case Function::kFloor: return MapUnary<T, math::Floor>;
    case Function::kCeil: return MapUnary<T, math::Ceil>;
    default: return nullptr;
      // clang-format on
  }
}

bool MapFunction(Function function, ascendc::Type type, void* dst, const void* a, int64_t count) {
  bool has_form = false;
  ascendc::VisitFloat(type, [&]<class T>() {
    const auto map = VectorFormOf<T>(function);
    has_form = map != nullptr;
    if (has_form) map(static_cast<T*>(dst), static_cast<const T*>(a), count);
  });
  return has_form;
}

void MapFloats(Op op, ascendc::Type type, void* dst, const void* a, const void* b, ascendc::Scalar scalar,
               int64_t count) {
  ascendc::VisitFloat(type, [&]<class T>() {
    static constexpr auto kTable = MapTable<T>(std::make_index_sequence<ascendc::kOpCount>());
    kTable[static_cast<size_t>(op)](dst, a, b, scalar, count);
  });
}

template <class Way, class T>
void FoldRows(T* results, const T* src, const ascendc::Rows& rows) {
  for (int64_t row = 0; row < rows.count; ++row) {
    const T* values = src + row * rows.pitch;
    results[row] = ascendc::Narrowed<T>(FoldLong<Way>(
        rows.length, [&](int64_t i, auto lanes) FOOTHILL_INLINE { return Load(values + i, lanes); }));
  }
}

void ReduceFloatRows(Reduction reduction, ascendc::Type type, void* results, const void* src,
                     const ascendc::Rows& rows) {
  ascendc::VisitFloat(type, [&]<class T>() {
    const auto extreme =
        reduction == Reduction::kMax ? FoldRows<KeepingLargest, T> : FoldRows<KeepingSmallest, T>;
    (reduction == Reduction::kSum ? FoldRows<Adding, T> : extreme)(static_cast<T*>(results),
                                                                   static_cast<const T*>(src), rows);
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

bool MapFunction(Function function, Type type, void* dst, const void* src, int64_t count) {
  return FOOTHILL_DISPATCH(MapFunction)(function, type, dst, src, count);
}

void ReduceFloatRows(Reduction reduction, Type type, void* results, const void* src, const Rows& rows) {
  FOOTHILL_DISPATCH(ReduceFloatRows)(reduction, type, results, src, rows);
}

}  // namespace foothill::ascendc
#endif
