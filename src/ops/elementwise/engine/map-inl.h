// Turns a formula into a kernel. A formula is a struct in the namespace `formulas`, derived from Unary or
// Binary, whose Apply takes one vector for each input and then one for each scalar. They are Floats for the
// float types; a formula that accepts other types is also given vectors of double, int32_t and int64_t.
#if defined(FOOTHILL_OPS_ELEMENTWISE_ENGINE_MAP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_OPS_ELEMENTWISE_ENGINE_MAP_INL_H_
#undef FOOTHILL_OPS_ELEMENTWISE_ENGINE_MAP_INL_H_
#else
#define FOOTHILL_OPS_ELEMENTWISE_ENGINE_MAP_INL_H_
#endif

#include <utility>

#include "core/simd/loops-inl.h"
#include "core/simd/math-inl.h"
#include "ops/elementwise/engine/operators.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

namespace formulas {

template <size_t kInputCount, class AcceptedTypes, Result kResultRule>
struct Traits {
  using Accepts = AcceptedTypes;
  static constexpr size_t kInputs = kInputCount;
  static constexpr Result kResult = kResultRule;
  // The card stops at kMaxRank, but programs may rely on the few operators that have gone further here.
  static constexpr bool kTakesAnyRank = false;
};

template <class Accepts = FloatTypes, Result kResult = Result::kSame>
using Unary = Traits<1, Accepts, kResult>;
template <class Accepts = RealTypes, Result kResult = Result::kPromoted>
using Binary = Traits<2, Accepts, kResult>;

// The same formula, with a scalar for its second input.
template <class F>
struct WithScalar : F {
  static constexpr size_t kInputs = 1;
  static constexpr bool kTakesAnyRank = false;
};

template <class V>
HWY_INLINE V Constant(V /*like*/, int value) {
  return Set(hn::DFromV<V>(), static_cast<hn::TFromV<V>>(value));
}

}  // namespace formulas

// How many vectors Apply takes.
template <class F, class... Vs>
constexpr size_t ArityOf() {
  if constexpr (requires(Vs... vs) { F::Apply(vs...); }) {
    return sizeof...(Vs);
  } else {
    return ArityOf<F, Vs..., Floats>();
  }
}

template <class F, class T, size_t... kInput, size_t... kScalar>
void MapFloats(const ElementwiseRun& run, std::index_sequence<kInput...> /*inputs*/,
               std::index_sequence<kScalar...> /*scalars*/) {
  T* const out = static_cast<T*>(run.out);
  const T* const inputs[] = {static_cast<const T*>(run.inputs[kInput])...};
  [[maybe_unused]] const Floats scalars[] = {Splat(static_cast<float>((*run.scalars)[kScalar].real))...,
                                             Zeros()};
  const auto at = [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    return F::Apply(Load(inputs[kInput] + i, lanes)..., scalars[kScalar]...);
  };
  StoreEach(run.count, out, run.mode, at,
            [&](int64_t i) FOOTHILL_INLINE { (PrefetchAhead(inputs[kInput] + i, Twice<AllLanes>()), ...); });
}

template <class F, class T, size_t... kInput, size_t... kScalar>
void MapOthers(const ElementwiseRun& run, std::index_sequence<kInput...> /*inputs*/,
               std::index_sequence<kScalar...> /*scalars*/) {
  T* const out = static_cast<T*>(run.out);
  const T* const inputs[] = {static_cast<const T*>(run.inputs[kInput])...};
  [[maybe_unused]] const T scalars[] = {std::is_integral_v<T>
                                            ? static_cast<T>((*run.scalars)[kScalar].integer)
                                            : static_cast<T>((*run.scalars)[kScalar].real)...,
                                        0};
  const auto apply = [&](int64_t i, auto tag) FOOTHILL_INLINE {
    hn::StoreU(F::Apply(hn::LoadU(tag, inputs[kInput] + i)..., hn::Set(tag, scalars[kScalar])...), tag,
               out + i);
  };
  constexpr int64_t kStep = hn::MaxLanes(hn::ScalableTag<T>());
  const int64_t count = run.count;
  int64_t i = 0;
  for (; i + kStep <= count; i += kStep) apply(i, hn::ScalableTag<T>());
  for (; kStep > 1 && i < count; ++i) apply(i, hn::CappedTag<T, 1>());
}

template <class F>
void Map(const ElementwiseRun& run) {
  constexpr auto kInputs = std::make_index_sequence<F::kInputs>();
  constexpr auto kScalars = std::make_index_sequence<ArityOf<F>() - F::kInputs>();
  Visit(NumberTypes{}, run.dtype, [&]<class T>() {
    if constexpr (FloatTypes::Has(DTypeOf<T>())) {
      MapFloats<F, T>(run, kInputs, kScalars);
    } else if constexpr (F::Accepts::Has(DTypeOf<T>()) &&
                         (F::kResult != Result::kFloating || !std::is_integral_v<T>)) {
      MapOthers<F, T>(run, kInputs, kScalars);
    }
  });
}

template <class F>
Formula FormulaOf() {
  return {Map<F>, F::Accepts::kDTypes, F::kResult, F::kTakesAnyRank};
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
