// Defines the C functions of an operator that is just a formula. Use these under HWY_ONCE.
#pragma once

#include "ops/elementwise/engine/engine.h"

// The struct formulas::Name, for the current instruction set.
#define FOOTHILL_FORMULA(Name) FOOTHILL_DISPATCH_WITH(FormulaOf, formulas::Name)()

// aclnnName(self, scalars..., out) and aclnnInplaceName(selfRef, scalars...). After the name come those of
// the scalars.
#define FOOTHILL_UNARY(Name, ...)                                                                            \
  aclnnStatus aclnn##Name##GetWorkspaceSize(                                                                 \
      const aclTensor* self, FOOTHILL_EACH(FOOTHILL_SCALAR_PARAMETER, __VA_ARGS__) const aclTensor* out,     \
      uint64_t* size, aclOpExecutor** executor) {                                                            \
    return PlanMapOperator("aclnn" #Name, FOOTHILL_FORMULA(Name), {{"self", self}},                          \
                           {FOOTHILL_EACH(FOOTHILL_NAMED, __VA_ARGS__)}, {"out", out}, size, executor);      \
  }                                                                                                          \
  aclnnStatus aclnnInplace##Name##GetWorkspaceSize(                                                          \
      const aclTensor* self, FOOTHILL_EACH(FOOTHILL_SCALAR_PARAMETER, __VA_ARGS__) uint64_t* size,           \
      aclOpExecutor** executor) {                                                                            \
    return PlanMapOperator("aclnnInplace" #Name, FOOTHILL_FORMULA(Name), {{"selfRef", self}},                \
                           {FOOTHILL_EACH(FOOTHILL_NAMED, __VA_ARGS__)}, {"selfRef", self}, size, executor); \
  }                                                                                                          \
  FOOTHILL_DEFINE_LAUNCH(aclnn##Name)                                                                        \
  FOOTHILL_DEFINE_LAUNCH(aclnnInplace##Name)

// The same with a second tensor, which is called `other`.
#define FOOTHILL_BINARY(Name, other, ...)                                                                    \
  aclnnStatus aclnn##Name##GetWorkspaceSize(const aclTensor* self, const aclTensor* other,                   \
                                            FOOTHILL_EACH(FOOTHILL_SCALAR_PARAMETER, __VA_ARGS__)            \
                                                const aclTensor* out,                                        \
                                            uint64_t* size, aclOpExecutor** executor) {                      \
    return PlanMapOperator("aclnn" #Name, FOOTHILL_FORMULA(Name), {{"self", self}, FOOTHILL_NAMED(other)},   \
                           {FOOTHILL_EACH(FOOTHILL_NAMED, __VA_ARGS__)}, {"out", out}, size, executor);      \
  }                                                                                                          \
  aclnnStatus aclnnInplace##Name##GetWorkspaceSize(                                                          \
      const aclTensor* self, const aclTensor* other,                                                         \
      FOOTHILL_EACH(FOOTHILL_SCALAR_PARAMETER, __VA_ARGS__) uint64_t* size, aclOpExecutor** executor) {      \
    return PlanMapOperator("aclnnInplace" #Name, FOOTHILL_FORMULA(Name),                                     \
                           {{"selfRef", self}, FOOTHILL_NAMED(other)},                                       \
                           {FOOTHILL_EACH(FOOTHILL_NAMED, __VA_ARGS__)}, {"selfRef", self}, size, executor); \
  }                                                                                                          \
  FOOTHILL_DEFINE_LAUNCH(aclnn##Name)                                                                        \
  FOOTHILL_DEFINE_LAUNCH(aclnnInplace##Name)

#define FOOTHILL_SCALAR_PARAMETER(name) const aclScalar *name,
#define FOOTHILL_NAMED(name) {#name, name},

// Applies `macro` to each of up to kMaxFormulaScalars names.
#define FOOTHILL_EACH(macro, ...) __VA_OPT__(FOOTHILL_EACH_OF_3(macro, __VA_ARGS__))
#define FOOTHILL_EACH_OF_3(macro, name, ...) macro(name) __VA_OPT__(FOOTHILL_EACH_OF_2(macro, __VA_ARGS__))
#define FOOTHILL_EACH_OF_2(macro, name, ...) macro(name) __VA_OPT__(macro(__VA_ARGS__))
