#include "cases/formula.h"

#include <algorithm>
#include <array>

namespace foothill::test {
namespace {

using Result = Formula::Result;

void ExpectFormula(const Formula& formula, const std::vector<Argument*>& inputs,
                   const std::vector<double>& scalars, Argument& out) {
  std::array<double, 4> reals{};
  std::array<int64_t, 4> wholes{};
  bool in_integers = formula.whole && (formula.result == Result::kTruth || !IsFloat(out.dtype()));
  for (const Argument* input : inputs) in_integers = in_integers && !IsFloat(input->dtype());
  for (size_t i = 0; i < scalars.size(); ++i) {
    reals.at(inputs.size() + i) = scalars[i];
    if (in_integers) wholes.at(inputs.size() + i) = std::llrint(scalars[i]);
  }
  ForEachIndex(out.shape(), [&](const Dims& at, int64_t index) {
    for (size_t i = 0; i < inputs.size(); ++i) {
      reals[i] = (*inputs[i])[inputs[i]->IndexOf(at)];
      if (in_integers) wholes[i] = inputs[i]->Integer(inputs[i]->IndexOf(at));
    }
    if (formula.result == Result::kTruth) {
      out.Expect(index, Exactly(in_integers ? static_cast<double>(formula.whole(wholes.data()))
                                            : formula.real(reals.data()).value));
    } else if (in_integers) {
      out.ExpectInteger(index, formula.whole(wholes.data()));
    } else {
      out.Expect(index, formula.real(reals.data()));
    }
  });
}

double DrawScalar(Case& c, const ScalarChoices& choices, aclDataType dtype) {
  std::vector<double> values = choices.values;
  if (!IsFloat(dtype))
    std::erase_if(values, [&](double value) { return !std::isfinite(value) || value != std::trunc(value); });
  if (dtype == ACL_BOOL) return static_cast<double>(c.Draw(0, 1));
  return c.Vary({values[0], c.Pick(values), c.Pick(values)});
}

}  // namespace

Formula Function(double (*function)(double), const char* peer, Interval values) {
  return {.real = [function](const double* x) { return Closely(function(x[0])); },
          .peer = peer,
          .values = values};
}

std::vector<Case::Passed> DescribeFormula(Case& c, const Formula& formula, const std::vector<Typed>& inputs,
                                          const std::vector<double>& scalars, const std::optional<Typed>& out,
                                          const char* out_name) {
  const bool is_exact = !IsFloat((out ? *out : inputs[0]).dtype);
  std::vector<Argument*> tensors;
  for (size_t i = 0; i < inputs.size(); ++i) {
    const auto& [dtype, shape] = inputs[i];
    const Interval values = is_exact && !IsFloat(dtype) ? kAnyBits : formula.values;
    tensors.push_back(i == 0 && !out ? &c.Updated("selfRef", dtype, shape, values)
                                     : &c.Input(formula.inputs[i], dtype, shape, values));
  }
  std::vector<Case::Passed> passed;
  passed.reserve(tensors.size() + scalars.size() + 1);
  for (Argument* tensor : tensors) passed.emplace_back(*tensor);
  std::vector<double> rounded;
  for (size_t i = 0; i < scalars.size(); ++i) {
    passed.emplace_back(c.Scalar(formula.scalars[i].name, scalars[i], c.Vary({ACL_FLOAT, ACL_DOUBLE})));
    rounded.push_back(passed.back().argument->number.real);
  }
  Argument& result = out ? c.Output(out_name, out->dtype, out->shape) : *tensors[0];
  if (out) passed.emplace_back(result);
  result.checks_sign_of_zero = formula.checks_sign_of_zero;
  c.Reference([formula, tensors, rounded, &result] { ExpectFormula(formula, tensors, rounded, result); });
  return passed;
}

std::vector<Case::Passed> DrawFormula(Case& c, const Formula& formula, const char* out_name) {
  const Typed whole{c.dtype(), c.shape()};
  std::vector<Typed> inputs(formula.inputs.size(), whole);
  std::optional<Typed> out = c.phases().is_inplace_form() ? std::nullopt : std::optional(whole);
  if (inputs.size() == 2 && c.OnceIn(2)) inputs[out ? c.Draw(0, 1) : 1].shape = BroadcastableTo(c, c.shape());
  if (formula.result != Result::kSame && IsFloat(c.dtype()) && c.dtype() != ACL_DOUBLE && c.OnceIn(3)) {
    if (inputs.size() == 2) inputs[1].dtype = c.Pick(formula.types);
    if (out) out->dtype = c.Pick(kFloatTypes);
  }
  if (formula.result == Result::kFloating && out && c.OnceIn(4)) {
    for (Typed& input : inputs) input.dtype = c.Pick({ACL_INT32, ACL_INT64, ACL_UINT8});
    out->dtype = ACL_FLOAT;
  }
  if (formula.result == Result::kTruth && out && c.OnceIn(2))
    out->dtype = c.Pick({ACL_BOOL, ACL_INT32, ACL_FLOAT16});
  if (formula.result == Result::kTruth && c.Setting("toBool", 0) == 1) out = {ACL_BOOL, c.shape()};
  std::vector<double> scalars;
  scalars.reserve(formula.scalars.size());
  for (const ScalarChoices& choices : formula.scalars) scalars.push_back(DrawScalar(c, choices, c.dtype()));
  return DescribeFormula(c, formula, inputs, scalars, out, out_name);
}

Operator EntryFor(const Phases& phases, const Formula& formula, std::function<void(Case&)> describe) {
  Operator entry{.phases = phases,
                 .describe = std::move(describe),
                 .benchmarks = {{formula.peer, kLargeMatrix, {{"toBool", {1}}}}},
                 .types = formula.types,
                 .is_formula = true};
  if (entry.describe) return entry;
  entry.describe = [formula](Case& c) { c.Call(DrawFormula(c, formula)); };
  for (const char* input : formula.inputs) entry.in_place.emplace_back("out", input);
  return entry;
}

bool RegisterFormulas(const std::vector<FormulaEntry>& entries) {
  for (const auto& [phases, inplace_form, formula] : entries) {
    Operator entry = EntryFor(phases, formula);
    Register({entry});
    entry.phases = inplace_form;
    entry.benchmarks.clear();
    if (!formula.inplace_peer.empty()) entry.benchmarks = {{formula.inplace_peer}};
    entry.in_place.clear();
    if (formula.inputs.size() == 1) entry.any_shape = {"selfRef"};
    Register({entry});
  }
  return true;
}

}  // namespace foothill::test
