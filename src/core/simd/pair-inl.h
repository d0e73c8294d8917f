// Two vectors that act as one, and mix freely with single vectors. One vector's chain of dependent
// instructions leaves most of a core idle, and a compiler cannot overlap two turns of a loop whose stores
// might alias its loads.
#if defined(FOOTHILL_CORE_SIMD_PAIR_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_CORE_SIMD_PAIR_INL_H_
#undef FOOTHILL_CORE_SIMD_PAIR_INL_H_
#else
#define FOOTHILL_CORE_SIMD_PAIR_INL_H_
#endif

#include "core/simd/vector-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

template <class V>
struct Pair {
  V low;
  V high;
};

// Which lanes a load or store covers: two whole vectors, each as `Lanes` says.
template <class Lanes>
struct Twice {};

template <class V>
constexpr bool kIsPair = false;
template <class V>
constexpr bool kIsPair<Pair<V>> = true;

template <bool kHigh, class V>
HWY_INLINE auto HalfOf(V v) {
  if constexpr (kIsPair<V>) {
    return kHigh ? v.high : v.low;
  } else {
    return v;
  }
}

template <class V>
HWY_INLINE Pair<V> PairOf(V low, V high) {
  return {low, high};
}

// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOOTHILL_FOR_PAIRS(name, single)                                      \
  template <class... Vs>                                                      \
  requires(kIsPair<Vs> || ...) HWY_INLINE auto name(Vs... vs) {               \
    return PairOf(single(HalfOf<false>(vs)...), single(HalfOf<true>(vs)...)); \
  }
#define FOOTHILL_OPERATOR_FOR_PAIRS(symbol)                                                          \
  template <class A, class B>                                                                        \
  requires(kIsPair<A> || kIsPair<B>) HWY_INLINE auto operator symbol(A a, B b) {                     \
    return PairOf(HalfOf<false>(a) symbol HalfOf<false>(b), HalfOf<true>(a) symbol HalfOf<true>(b)); \
  }
// NOLINTEND(bugprone-macro-parentheses)

FOOTHILL_OPERATOR_FOR_PAIRS(+)
FOOTHILL_OPERATOR_FOR_PAIRS(-)
FOOTHILL_OPERATOR_FOR_PAIRS(*)
FOOTHILL_OPERATOR_FOR_PAIRS(/)
FOOTHILL_OPERATOR_FOR_PAIRS(<=)
FOOTHILL_FOR_PAIRS(MulAdd, hn::MulAdd)
FOOTHILL_FOR_PAIRS(NegMulAdd, hn::NegMulAdd)
FOOTHILL_FOR_PAIRS(Min, hn::Min)
FOOTHILL_FOR_PAIRS(Max, hn::Max)
FOOTHILL_FOR_PAIRS(IfThenElse, hn::IfThenElse)
FOOTHILL_FOR_PAIRS(Quieted, Quieted)
FOOTHILL_FOR_PAIRS(AsInts, AsInts)
FOOTHILL_FOR_PAIRS(AsWords, AsWords)
FOOTHILL_FOR_PAIRS(ToFloats, ToFloats)
FOOTHILL_FOR_PAIRS(AddExactly, AddExactly)

#undef FOOTHILL_FOR_PAIRS
#undef FOOTHILL_OPERATOR_FOR_PAIRS

template <class T, class Lanes>
HWY_INLINE auto Load(const T* from, Twice<Lanes> /*lanes*/) {
  return PairOf(Load(from), Load(from + kLanes));
}

HWY_INLINE Pair<Floats> Padded(Pair<Floats> v, Twice<AllLanes> /*lanes*/, Floats /*padding*/ = Zeros()) {
  return v;
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
