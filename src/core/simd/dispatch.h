// Run-time choice among the copies of a function that <hwy/foreach_target.h> compiled.
// src/core/convert_floats.cc shows the shape of such a file. Highway's own choice is process-wide, and not
// ours to change.
#pragma once

#include <type_traits>

#include "core/instruction_set.h"

namespace foothill {

template <class Function>
Function* ForInstructionSet(InstructionSet set, Function* baseline, std::type_identity_t<Function*> avx2,
                            std::type_identity_t<Function*> avx512) {
  if (set == InstructionSet::kAvx512) return avx512;
  return set == InstructionSet::kAvx2 ? avx2 : baseline;
}

}  // namespace foothill

#define FOOTHILL_COPIES_OF(function) \
  &HWY_STATIC_DISPATCH(function), HWY_CHOOSE_AVX2(function), HWY_CHOOSE_AVX3(function)

// A pointer to HWY_NAMESPACE::function for the current instruction set. Use it under HWY_ONCE.
#define FOOTHILL_DISPATCH(function) \
  ::foothill::ForInstructionSet(::foothill::CurrentInstructionSet(), FOOTHILL_COPIES_OF(function))

// The same for function<Type>, where each instruction set has its own Type too.
// NOLINTBEGIN(bugprone-macro-parentheses)
#define FOOTHILL_DISPATCH_WITH(function, Type)                                                        \
  ::foothill::ForInstructionSet(                                                                      \
      ::foothill::CurrentInstructionSet(), &HWY_STATIC_DISPATCH(function<HWY_STATIC_DISPATCH(Type)>), \
      HWY_CHOOSE_AVX2(function<N_AVX2::Type>), HWY_CHOOSE_AVX3(function<N_AVX3::Type>))
// NOLINTEND(bugprone-macro-parentheses)

// Marks a lambda that handles vectors: it needs the target's instructions, and must melt into its loop.
#define FOOTHILL_INLINE HWY_ATTR __attribute__((always_inline))
