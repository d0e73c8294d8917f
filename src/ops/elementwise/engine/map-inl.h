// Applies a function of vectors to an ElementwiseRun.
#if defined(FOOTHILL_OPS_ELEMENTWISE_ENGINE_MAP_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_OPS_ELEMENTWISE_ENGINE_MAP_INL_H_
#undef FOOTHILL_OPS_ELEMENTWISE_ENGINE_MAP_INL_H_
#else
#define FOOTHILL_OPS_ELEMENTWISE_ENGINE_MAP_INL_H_
#endif

#include <utility>

#include "core/simd/loops-inl.h"
#include "ops/elementwise/engine/engine.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

template <class T, class Function, size_t... kInput>
void MapAs(const ElementwiseRun& run, const Function& function, std::index_sequence<kInput...> /*inputs*/) {
  T* out = static_cast<T*>(run.out);
  const std::array inputs = {static_cast<const T*>(run.inputs[kInput])...};
  const int64_t count = run.count;
  if constexpr (FloatTypes::Has(DTypeOf<T>())) {
    const Floats scalar = Splat(static_cast<float>(run.scalar.real));
    ForEachOutputVector(count, out, run.mode, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
      (PrefetchAhead(inputs[kInput] + i, lanes), ...);
      Store(function(Load(inputs[kInput] + i, lanes)..., scalar), out + i, lanes);
    });
  } else {
    const T scalar =
        std::is_integral_v<T> ? static_cast<T>(run.scalar.integer) : static_cast<T>(run.scalar.real);
    const auto apply = [&](int64_t i, auto tag) FOOTHILL_INLINE {
      hn::StoreU(function(hn::LoadU(tag, inputs[kInput] + i)..., hn::Set(tag, scalar)), tag, out + i);
    };
    constexpr int64_t kStep = hn::MaxLanes(hn::ScalableTag<T>());
    int64_t i = 0;
    for (; i + kStep <= count; i += kStep) apply(i, hn::ScalableTag<T>());
    for (; i < count; ++i) apply(i, hn::CappedTag<T, 1>());
  }
}

// function(inputs..., scalar) gets and returns vectors or Pairs of them: of float for FloatTypes, else of the
// run's own type.
template <size_t kInputs, class... Ts, class Function>
void Map(Types<Ts...> types, const ElementwiseRun& run, const Function& function) {
  Visit(types, run.dtype, [&]<class T>() { MapAs<T>(run, function, std::make_index_sequence<kInputs>()); });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
