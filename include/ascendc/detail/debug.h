// printf, DumpTensor and the assertions.
#pragma once

#include <cassert>
#include <cstdio>

#include "params.h"
#include "tensor.h"

namespace foothill::ascendc {

template <class T>
PrintArgument Printable(T value) {
  using Kind = PrintArgument::Kind;
  if constexpr (std::is_convertible_v<T, const char*>) {
    return {Kind::kText, 8, 0, 0, value};
  } else if constexpr (std::is_pointer_v<T>) {
    return {Kind::kPointer, 8, reinterpret_cast<intptr_t>(value), 0, nullptr};
  } else if constexpr (std::is_floating_point_v<T> || std::is_same_v<T, half> ||
                       std::is_same_v<T, bfloat16_t>) {
    return {Kind::kReal, 8, 0, static_cast<double>(value), nullptr};
  } else {
    const auto integer = static_cast<int64_t>(value);
    const int bytes = std::is_signed_v<T> && sizeof(T) <= 4 ? 4 : 8;
    return {Kind::kInteger, bytes, integer, static_cast<double>(integer), nullptr};
  }
}

struct Assertion {
  Call call;
  const char* text;

  template <class Condition, class... Arguments>
  constexpr void operator()(const Condition& condition, const char* format = "",
                            Arguments... arguments) const {
    if (condition) return;
    const PrintArgument list[] = {Printable(arguments)..., {}};
    FailAssertion(call, text, format, list);
  }
};

}  // namespace foothill::ascendc

namespace AscendC {

// A template, so that it can stand beside ::printf under `using namespace AscendC`.
template <class... Arguments>
void printf(const char* format, Arguments... arguments) {
  const engine_::PrintArgument list[] = {engine_::Printable(arguments)..., {}};
  engine_::Print(format, list);
}
template <class... Arguments>
void PRINTF(const char* format, Arguments... arguments) {
  AscendC::printf(format, arguments...);
}

template <class T, template <class> class Tensor>
void DumpTensor(const Tensor<T>& tensor, uint32_t tag, int64_t count, const ShapeInfo& shape = {},
                FOOTHILL_CALL_SITE) {
  const bool shaped = shape.shapeDim > 0 && shape.shapeDim <= ShapeInfo::kMaxDims;
  engine_::DumpTensor({"DumpTensor", site}, tensor.view, engine_::kTypeOf<T>, tag, count,
                      shaped ? shape.shape[shape.shapeDim - 1] : 0);
}

template <class T, template <class> class Tensor>
void DumpAccChkPoint(const Tensor<T>& tensor, uint32_t tag, int64_t offset, int64_t count,
                     FOOTHILL_CALL_SITE) {
  engine_::DumpTensor({"DumpAccChkPoint", site}, tensor[offset].view, engine_::kTypeOf<T>, tag, count, 0);
}

inline void Trap(FOOTHILL_CALL_SITE) { engine_::Assertion{{"Trap", site}, "the kernel trapped"}(false); }

}  // namespace AscendC

using AscendC::PRINTF;

#define FOOTHILL_ASSERTION(name, text) \
  (::foothill::ascendc::Assertion{{name, ::foothill::ascendc::CallSite::Here(__FILE__, __LINE__)}, text})

// Kernels pass a format and its arguments after the condition, which the standard macro rejects.
#undef assert
#define assert(...) FOOTHILL_ASSERTION("assert", #__VA_ARGS__)(__VA_ARGS__)
#define ascendc_assert(...) FOOTHILL_ASSERTION("ascendc_assert", #__VA_ARGS__)(__VA_ARGS__)
// An operator's build has no ASSERT on the card, and kernels that lack the semicolon before one rely on that.
#if !defined(ASSERT) && defined(FOOTHILL_OPERATOR_KERNEL)
#define ASSERT(...)
#elif !defined(ASSERT)
#define ASSERT(...) FOOTHILL_ASSERTION("ASSERT", #__VA_ARGS__)(__VA_ARGS__)
#endif
// What follows the condition is a block of logging code. It is quoted in the message, not run.
#define ASCENDC_ASSERT(condition, ...) \
  FOOTHILL_ASSERTION("ASCENDC_ASSERT", #condition ", " #__VA_ARGS__)(condition)
