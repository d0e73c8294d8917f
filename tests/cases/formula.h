// How an element-wise operator is described: by the same formula on plain numbers.
#pragma once

#include "support/registry.h"

namespace foothill::test {

struct Typed {
  aclDataType dtype;
  Dims shape;
};

struct ScalarChoices {
  const char* name;
  std::vector<double> values;  // A plain case takes the first, and integers only whole ones.
};

// Both take the inputs and then the scalars. The one on integers wraps.
struct Formula {
  std::function<Real(const double*)> real;
  std::string peer;
  std::vector<const char*> inputs = {"self"};
  std::vector<ScalarChoices> scalars;
  std::function<int64_t(const int64_t*)> whole;
  DTypes types = kFloatTypes;
  enum class Result { kSame, kPromoted, kFloating, kTruth } result = Result::kSame;
  Interval values = {-9, 9};
  bool checks_sign_of_zero = true;
  // Times the Inplace form too, which only suits one whose values stay ordinary when it is repeated.
  std::string inplace_peer;
};

// For a formula that is a function of the C library's kind.
Formula Function(double (*function)(double), const char* peer, Interval values = {-9, 9});

// Declares the arguments and the reference. Without `out`, it is the Inplace form. Returns the arguments in
// their usual order.
std::vector<Case::Passed> DescribeFormula(Case& c, const Formula& formula, const std::vector<Typed>& inputs,
                                          const std::vector<double>& scalars, const std::optional<Typed>& out,
                                          const char* out_name = "out");
// The same at the case's subject, with broadcasting, mixed types and scalars at random.
std::vector<Case::Passed> DrawFormula(Case& c, const Formula& formula, const char* out_name = "out");

// `describe` is for an operator whose prototype has more to it, or another order.
Operator EntryFor(const Phases& phases, const Formula& formula,
                  std::function<void(Case&)> describe = nullptr);

struct FormulaEntry {
  Phases phases;
  Phases inplace_form;
  Formula formula;
};
bool RegisterFormulas(const std::vector<FormulaEntry>& entries);

}  // namespace foothill::test

#define BOTH_FORMS(Name) PHASES(aclnn##Name), PHASES(aclnnInplace##Name)
