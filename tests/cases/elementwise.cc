#include "cases/elementwise.h"

#include <algorithm>

#include "aclnnop/aclnn_abs.h"
#include "aclnnop/aclnn_acos.h"
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_atan.h"
#include "aclnnop/aclnn_ceil.h"
#include "aclnnop/aclnn_clamp.h"
#include "aclnnop/aclnn_cos.h"
#include "aclnnop/aclnn_div.h"
#include "aclnnop/aclnn_elu.h"
#include "aclnnop/aclnn_eq_tensor.h"
#include "aclnnop/aclnn_erf.h"
#include "aclnnop/aclnn_exp.h"
#include "aclnnop/aclnn_floor.h"
#include "aclnnop/aclnn_geglu.h"
#include "aclnnop/aclnn_gelu.h"
#include "aclnnop/aclnn_gelu_v2.h"
#include "aclnnop/aclnn_gt_scalar.h"
#include "aclnnop/aclnn_hardsigmoid.h"
#include "aclnnop/aclnn_hardswish.h"
#include "aclnnop/aclnn_leaky_relu.h"
#include "aclnnop/aclnn_leaky_relu_backward.h"
#include "aclnnop/aclnn_log.h"
#include "aclnnop/aclnn_maximum.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_neg.h"
#include "aclnnop/aclnn_pow.h"
#include "aclnnop/aclnn_pow_tensor_tensor.h"
#include "aclnnop/aclnn_reciprocal.h"
#include "aclnnop/aclnn_relu.h"
#include "aclnnop/aclnn_round.h"
#include "aclnnop/aclnn_sigmoid.h"
#include "aclnnop/aclnn_sign.h"
#include "aclnnop/aclnn_silu.h"
#include "aclnnop/aclnn_sin.h"
#include "aclnnop/aclnn_softplus.h"
#include "aclnnop/aclnn_sqrt.h"
#include "aclnnop/aclnn_sub.h"
#include "aclnnop/aclnn_swi_glu.h"
#include "aclnnop/aclnn_tanh.h"
#include "aclnnop/aclnn_threshold.h"

namespace foothill::test {
namespace {

using Result = Formula::Result;
using Doubles = const double*;
using Wholes = const int64_t*;

int64_t Wrapped(__int128_t value) { return static_cast<int64_t>(value); }

int64_t WholePower(int64_t base, int64_t exponent) {
  if (exponent < 0) return base == 1 || base == -1 ? (exponent % 2 == 0 ? 1 : base) : 0;
  if (exponent == 0) return 1;
  const __int128_t root = WholePower(base, exponent / 2);
  return Wrapped(__int128_t{Wrapped(root * root)} * (exponent % 2 == 0 ? 1 : base));
}

double Larger(double a, double b) { return std::isnan(a) || std::isnan(b) ? NAN : std::max(a, b); }
double Smaller(double a, double b) { return -Larger(-a, -b); }
double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
double Silu(double x) { return x * Sigmoid(x); }
double Hardsigmoid(double x) { return std::clamp(x + 3, 0.0, 6.0) / 6; }
double Gelu(double x) { return x * std::erfc(-x / M_SQRT2) / 2; }
double TanhGelu(double x) { return x * Sigmoid(2 * std::sqrt(2 / M_PI) * (x + 0.044715 * x * x * x)); }

// With room for the roundings of a few more steps, of which the last may be to a subnormal.
Real Roughly(double value) { return {value, std::abs(value) + Closely(value).magnitude}; }

// `other` as a scalar.
Formula WithScalar(Formula formula, const char* peer) {
  formula.peer = peer;
  formula.inplace_peer.clear();
  formula.inputs = {"self"};
  formula.scalars.insert(formula.scalars.begin(), {"other", {3, -0.375, -2}});
  return formula;
}

const ScalarChoices kAlpha{"alpha", {1, -0.75, 2}};
const ScalarChoices kSlope{"negativeSlope", {0.125, -0.25, 0}};
const ScalarChoices kLowest{"clipValueMin", {-1, 0.5, 5, -INFINITY}};
const ScalarChoices kHighest{"clipValueMax", {2, 0.25, 0, INFINITY}};

const Formula kAdd{[](Doubles x) { return Real(x[0]) + x[2] * x[1]; },
                   "self + other",
                   {"self", "other"},
                   {kAlpha},
                   [](Wholes x) { return Wrapped(x[0] + __int128_t{x[2]} * x[1]); },
                   kRealTypes,
                   Result::kPromoted,
                   {-9, 9},
                   true,
                   "selfRef.add_(other)"};
const Formula kSub{[](Doubles x) { return Real(x[0]) - x[2] * x[1]; },
                   "self - other",
                   {"self", "other"},
                   {kAlpha},
                   [](Wholes x) { return Wrapped(x[0] - __int128_t{x[2]} * x[1]); },
                   kRealTypes,
                   Result::kPromoted};
const Formula kMul{[](Doubles x) { return Real(x[0] * x[1]); },
                   "self * other",
                   {"self", "other"},
                   {},
                   [](Wholes x) { return Wrapped(__int128_t{x[0]} * x[1]); },
                   kRealTypes,
                   Result::kPromoted};
const Formula kDiv{
    [](Doubles x) { return Real(x[0] / x[1]); },    "self / other",    {"self", "other"}, {}, nullptr,
    {ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_DOUBLE}, Result::kFloating, {0.25, 9}};
const Formula kLeakyRelu{.real = [](Doubles x) { return Real(x[0] > 0 ? x[0] : x[0] * x[1]); },
                         .peer = "F.leaky_relu(self, 0.125)",
                         .scalars = {kSlope},
                         .result = Result::kPromoted};
const Formula kLeakyReluBackward{.real = [](Doubles x) { return Real(x[1] > 0 ? x[0] : x[0] * x[2]); },
                                 .peer = "aten.leaky_relu_backward(gradOutput, self, 0.125, False)",
                                 .inputs = {"gradOutput", "self"},
                                 .scalars = {kSlope},
                                 .result = Result::kPromoted};
const Formula kPowerOfScalar{[](Doubles x) { return Closely(std::pow(x[1], x[0])); },
                             "2.0 ** exponent",
                             {"exponent"},
                             {{"self", {2, 0.75, -3, 0}}},
                             [](Wholes x) { return WholePower(x[1], x[0]); },
                             kOrderedTypes,
                             Result::kPromoted};

// For formulas that only choose among their operands, and so may choose either of two zeros.
Formula Choice(double (*real)(Doubles), int64_t (*whole)(Wholes), const char* peer,
               std::vector<ScalarChoices> scalars, std::vector<const char*> inputs = {"self"},
               Result result = Result::kPromoted) {
  return {[real](Doubles x) { return Exactly(real(x)); },
          peer,
          std::move(inputs),
          std::move(scalars),
          whole,
          kOrderedTypes,
          result,
          {-9, 9},
          false};
}

Formula Exact(double (*function)(double), const char* peer, int64_t (*whole)(Wholes) = nullptr,
              DTypes types = kFloatTypes) {
  return {.real = [function](Doubles x) { return Exactly(function(x[0])); },
          .peer = peer,
          .whole = whole,
          .types = std::move(types)};
}

const bool kArithmetic = RegisterFormulas({
    {BOTH_FORMS(Add), kAdd},
    {BOTH_FORMS(Sub), kSub},
    {BOTH_FORMS(Mul), kMul},
    {BOTH_FORMS(Div), kDiv},
    {BOTH_FORMS(Adds), WithScalar(kAdd, "self + 3")},
    {BOTH_FORMS(Subs), WithScalar(kSub, "self - 3")},
    {BOTH_FORMS(Muls), WithScalar(kMul, "self * 3")},
    {BOTH_FORMS(Divs), WithScalar(kDiv, "self / 3")},
    {BOTH_FORMS(PowTensorTensor),
     {[](Doubles x) { return Closely(std::pow(x[0], x[1])); },
      "self ** exponent",
      {"self", "exponent"},
      {},
      [](Wholes x) { return WholePower(x[0], x[1]); },
      kOrderedTypes,
      Result::kPromoted,
      {0, 4}}},
});

const bool kFunctions = RegisterFormulas({
    {BOTH_FORMS(Abs),
     Exact(
         std::fabs, "self.abs()", [](Wholes x) { return x[0] < 0 ? Wrapped(-__int128_t{x[0]}) : x[0]; },
         kOrderedTypes)},
    {BOTH_FORMS(Neg), Exact([](double x) { return -x; }, "-self",
                            [](Wholes x) { return Wrapped(-__int128_t{x[0]}); }, kSignedTypes)},
    {BOTH_FORMS(Sign),
     Exact([](double x) { return x == 0 ? 0 : (std::isnan(x) ? x : std::copysign(1, x)); }, "self.sign()",
           [](Wholes x) { return std::clamp<int64_t>(x[0], -1, 1); }, kOrderedTypes)},
    {BOTH_FORMS(Ceil), Exact(std::ceil, "self.ceil()")},
    {BOTH_FORMS(Floor), Exact(std::floor, "self.floor()")},
    {BOTH_FORMS(Round), Exact(std::nearbyint, "self.round()")},
    {BOTH_FORMS(Sqrt), Function(std::sqrt, "self.sqrt()", {0, 9})},
    {BOTH_FORMS(Reciprocal), Function([](double x) { return 1 / x; }, "self.reciprocal()", {0.25, 9})},
    {BOTH_FORMS(Exp), Function(std::exp, "self.exp()")},
    {BOTH_FORMS(Log), Function(std::log, "self.log()", {0.001, 9})},
    {BOTH_FORMS(Sin), Function(std::sin, "self.sin()", {-5000, 5000})},
    {BOTH_FORMS(Cos), Function(std::cos, "self.cos()", {-5000, 5000})},
    {BOTH_FORMS(Tanh), Function(std::tanh, "self.tanh()")},
    {BOTH_FORMS(Atan), Function(std::atan, "self.atan()")},
    {BOTH_FORMS(Acos), Function(std::acos, "self.acos()", {-1, 1})},
    {BOTH_FORMS(Erf), Function(std::erf, "self.erf()")},
});

const bool kActivations = RegisterFormulas({
    {BOTH_FORMS(Relu),
     Choice([](Doubles x) { return Larger(x[0], 0); }, [](Wholes x) { return std::max<int64_t>(x[0], 0); },
            "self.relu()", {}, {"self"}, Result::kSame)},
    {BOTH_FORMS(LeakyRelu), kLeakyRelu},
    {BOTH_FORMS(Sigmoid), Function(Sigmoid, "self.sigmoid()")},
    {BOTH_FORMS(Silu), Function(Silu, "F.silu(self)")},
    {BOTH_FORMS(Hardsigmoid), Function(Hardsigmoid, "F.hardsigmoid(self)")},
    {BOTH_FORMS(Hardswish), Function([](double x) { return x * Hardsigmoid(x); }, "F.hardswish(self)")},
    {BOTH_FORMS(Gelu), Function(Gelu, "F.gelu(self)")},
    {BOTH_FORMS(Elu),
     {.real =
          [](Doubles x) {
            const double value = x[2] * (x[0] > 0 ? x[0] : x[1] * std::expm1(x[0] * x[3]));
            return x[1] * x[2] * x[3] == 1 ? Closely(value) : Roughly(value);
          },
      .peer = "F.elu(self)",
      .scalars = {{"alpha", {1, 1.75}}, {"scale", {1, -0.625}}, {"inputScale", {1, 0.375}}}}},
    {BOTH_FORMS(Softplus),
     {.real =
          [](Doubles x) {
            const double value = x[1] * x[0] > x[2] ? x[0] : std::log1p(std::exp(x[1] * x[0])) / x[1];
            return x[1] == 1 ? Closely(value) : Roughly(value);
          },
      .peer = "F.softplus(self)",
      .scalars = {{"beta", {1, 0.75, -2}}, {"threshold", {20, 3.0625}}}}},
});

const bool kComparisons = RegisterFormulas({
    {BOTH_FORMS(EqTensor), Choice([](Doubles x) -> double { return x[0] == x[1]; },
                                  [](Wholes x) -> int64_t { return x[0] == x[1]; }, "self == other", {},
                                  {"self", "other"}, Result::kTruth)},
    {BOTH_FORMS(GtScalar),
     Choice([](Doubles x) -> double { return x[0] > x[1]; }, [](Wholes x) -> int64_t { return x[0] > x[1]; },
            "self > 0", {{"other", {0, -1.5, 1, 0x1p40}}}, {"self"}, Result::kTruth)},
    {BOTH_FORMS(Maximum),
     Choice([](Doubles x) { return Larger(x[0], x[1]); }, [](Wholes x) { return std::max(x[0], x[1]); },
            "self.maximum(other)", {}, {"self", "other"})},
    {BOTH_FORMS(ClampMin),
     Choice([](Doubles x) { return Larger(x[0], x[1]); }, [](Wholes x) { return std::max(x[0], x[1]); },
            "self.clamp_min(-1)", {kLowest})},
    {BOTH_FORMS(ClampMax),
     Choice([](Doubles x) { return Smaller(x[0], x[1]); }, [](Wholes x) { return std::min(x[0], x[1]); },
            "self.clamp_max(2)", {kHighest})},
    {BOTH_FORMS(Threshold),
     Choice([](Doubles x) { return x[0] <= x[1] ? x[2] : x[0]; },
            [](Wholes x) { return x[0] <= x[1] ? x[2] : x[0]; }, "F.threshold(self, 1, 7)",
            {{"threshold", {1, -0.5}}, {"value", {7, -INFINITY}}})},
});

// Either bound may be left out.
void Clamp(Case& c) {
  const int64_t missing = c.Vary({-1, -1, 0, 1});
  Formula formula = Choice(nullptr, nullptr, "", {kLowest, kHighest});
  formula.real = [=](Doubles x) {
    return Exactly(Smaller(Larger(x[0], missing == 0 ? x[0] : x[1]), missing == 1 ? INFINITY : x[2]));
  };
  formula.whole = [=](Wholes x) {
    return std::min(std::max(x[0], missing == 0 ? x[0] : x[1]), missing == 1 ? INT64_MAX : x[2]);
  };
  std::vector<Case::Passed> arguments = DrawFormula(c, formula);
  c["clipValueMin"].required = c["clipValueMax"].required = false;
  if (missing >= 0) arguments[1 + missing] = nullptr;
  c.Call(arguments);
}

void GeluV2(Case& c) {
  const int64_t approximate = c.Setting("approximate", c.Vary({1, 0}));
  Formula formula = Function(approximate == 0 ? Gelu : TanhGelu, "");
  formula.inputs = {"x"};
  const std::vector<Case::Passed> t = DrawFormula(c, formula, "y");
  c.Call({t[0], c.Integer("approximate", approximate), t[1]});
}

void PowScalarTensor(Case& c) {
  const std::vector<Case::Passed> t = DrawFormula(c, kPowerOfScalar);
  c.Call({t[1], t[0], t[2]});
}

void CallLeakyReluBackward(Case& c, const std::vector<Case::Passed>& t, bool self_is_result) {
  c.Call(PHASES(aclnnLeakyReluBackward), t[0], t[1], t[2], self_is_result, t[3]);
}

// The subject is the output, and the input has two such halves.
void Gated(Case& c) {
  const bool is_gelu = c.phases().name == "GeGluV3";
  const Dimension dim = DrawDimension(c);
  const int64_t approximate = c.Vary({0, 1});
  const bool left = !is_gelu || c.Vary({true, false});
  Argument& x = c.Input(is_gelu ? "self" : "x", c.dtype(), With(c.shape(), dim.index, 2 * dim.size), {-9, 9});
  Argument& out = c.Output("out", c.dtype(), c.shape());
  Argument* factor = is_gelu ? &c.Output("outGelu", c.dtype(), c.shape()) : nullptr;
  is_gelu ? c.Call({x, dim.argument, c.Integer("approximate", approximate), left, out, *factor})
          : c.Call({x, dim.argument, out});
  const auto activation = is_gelu ? (approximate == 0 ? Gelu : TanhGelu) : Silu;
  c.Reference([=, &x, &out] {
    ForEachLine(out.shape(), dim.index, [&](const Line& line) {
      const Line both = line.Resized(2 * line.size);
      for (int64_t i = 0; i < line.size; ++i) {
        const double gate = activation(x[both[left ? i : line.size + i]]);
        out.Expect(line[i], Real(gate * x[both[left ? line.size + i : i]], 9 * Roughly(gate).magnitude));
        if (factor != nullptr) factor->Expect(line[i], Closely(gate));
      }
    });
  });
}

const bool kOthers = Register({
    {.phases = PHASES(aclnnClamp),
     .describe = Clamp,
     .benchmarks = {{"self.clamp(-1, 2)"}},
     .types = kOrderedTypes,
     .in_place = {{"out", "self"}},
     .is_formula = true},
    {.phases = PHASES(aclnnInplaceClamp),
     .describe = Clamp,
     .types = kOrderedTypes,
     .any_shape = {"selfRef"},
     .is_formula = true},
    {.phases = PHASES(aclnnGeluV2),
     .describe = GeluV2,
     .benchmarks = {{"F.gelu(x, approximate='tanh')"}},
     .in_place = {{"y", "x"}},
     .is_formula = true},
    EntryFor(PHASES(aclnnPowScalarTensor), kPowerOfScalar, PowScalarTensor),
    EntryFor(PHASES(aclnnLeakyReluBackward), kLeakyReluBackward,
             [](Case& c) { CallLeakyReluBackward(c, DrawFormula(c, kLeakyReluBackward), false); }),
    {.phases = PHASES(aclnnSwiGlu),
     .describe = Gated,
     .benchmarks = {{"F.silu(x[:, :1536]).mul_(x[:, 1536:])", {4096, 1536}, {{"dim", {1}}}}},
     .ranks = {1}},
    {.phases = PHASES(aclnnGeGluV3),
     .describe = Gated,
     .benchmarks = {{"F.gelu(self[:, :1536]) * self[:, 1536:]", {4096, 1536}, {{"dim", {1}}}}},
     .ranks = {1}},
});

void CallEitherForm(Case& c, const Phases& phases, const Phases& inplace_form, const Formula& formula,
                    const std::vector<Typed>& inputs, const std::vector<double>& scalars,
                    const std::optional<Typed>& out) {
  c.SetSubject({out ? phases : inplace_form});
  c.Call(DescribeFormula(c, formula, inputs, scalars, out));
}

}  // namespace

void LeakyRelu(Case& c, const Typed& self, double slope, const std::optional<Typed>& out) {
  CallEitherForm(c, BOTH_FORMS(LeakyRelu), kLeakyRelu, {self}, {slope}, out);
}

void Add(Case& c, const Typed& self, const Typed& other, double alpha, const std::optional<Typed>& out) {
  CallEitherForm(c, BOTH_FORMS(Add), kAdd, {self, other}, {alpha}, out);
}

void Mul(Case& c, const Typed& self, const Typed& other, const std::optional<Typed>& out) {
  CallEitherForm(c, BOTH_FORMS(Mul), kMul, {self, other}, {}, out);
}

void LeakyReluBackward(Case& c, const Typed& self, double slope, bool self_is_result) {
  CallLeakyReluBackward(c, DescribeFormula(c, kLeakyReluBackward, {self, self}, {slope}, self),
                        self_is_result);
}

}  // namespace foothill::test
