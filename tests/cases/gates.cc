#include "aclnnop/aclnn_clipped_swiglu.h"
#include "aclnnop/aclnn_dequant_swiglu_quant.h"
#include "aclnnop/aclnn_dequant_swiglu_quant_v2.h"
#include "aclnnop/aclnn_fast_gelu.h"
#include "aclnnop/aclnn_fast_gelu_backward.h"
#include "aclnnop/aclnn_swi_glu_grad.h"
#include "support/registry.h"

namespace foothill::test {
namespace {

double Sigmoid(double x) { return 1 / (1 + std::exp(-x)); }
Real SiluSlope(double x) { return Real(Sigmoid(x)) + x * Sigmoid(x) * Sigmoid(-x); }

constexpr double kAlpha = 1.702, kLimit = 7, kBias = 1;

Real Clipped(double gate, double value) {
  gate = std::min(gate, kLimit);
  return (Real(std::clamp(value, -kLimit, kLimit)) + kBias) * (gate * Sigmoid(kAlpha * gate));
}

// The subject is a half of x, in this and the next.
void SwiGluGradient(Case& c) {
  const Dimension dim = DrawDimension(c);
  Argument& dy = c.Input("gradY", c.dtype(), c.shape());
  Argument& x = c.Input("x", c.dtype(), With(c.shape(), dim.index, 2 * dim.size), {-9, 9});
  Argument& out = c.Output("out", c.dtype(), x.shape());
  c.Call({dy, x, dim.argument, out});
  c.Reference([&, axis = dim.index] {
    ForEachLine(dy.shape(), axis, [&](const Line& line) {
      const Line both = line.Resized(2 * line.size);
      for (int64_t i = 0; i < line.size; ++i) {
        const double gate = x[both[i]];
        out.Expect(both[i], SiluSlope(gate) * (dy[line[i]] * x[both[line.size + i]]));
        out.Expect(both[line.size + i], dy[line[i]] * gate * Sigmoid(gate));
      }
    });
  });
}

void ClippedSwiGlu(Case& c) {
  const Dimension dim = DrawDimension(c);
  const bool interleaved = c.Setting("interleaved", c.Draw(0, 1)) == 1;
  Argument& x = c.Input("x", c.dtype(), With(c.shape(), dim.index, 2 * dim.size), {-9, 9});
  Argument& out = c.Output("out", c.dtype(), c.shape());
  c.Call({x, nullptr, dim.argument, kAlpha, kLimit, kBias, interleaved, out});
  c.Reference([&, interleaved, axis = dim.index] {
    ForEachLine(out.shape(), axis, [&](const Line& line) {
      const Line both = line.Resized(2 * line.size);
      for (int64_t i = 0; i < line.size; ++i)
        out.Expect(line[i], interleaved ? Clipped(x[both[2 * i]], x[both[2 * i + 1]])
                                        : Clipped(x[both[i]], x[both[line.size + i]]));
    });
  });
}

void FastGelu(Case& c) {
  Argument* dy =
      c.phases().name.ends_with("Backward") ? &c.Input("gradOutput", c.dtype(), c.shape()) : nullptr;
  Argument& x = c.Input("self", c.dtype(), c.shape(), {-9, 9});
  Argument& out = c.Output("out", c.dtype(), c.shape());
  dy != nullptr ? c.Call({dy, x, out}) : c.Call({x, out});
  c.Reference([&, dy] {
    for (int64_t i = 0; i < x.count(); ++i)
      out.Expect(i, dy != nullptr ? SiluSlope(kAlpha * x[i]) * (*dy)[i] : x[i] * Sigmoid(kAlpha * x[i]));
  });
}

// The subject is y.
void QuantizedLayer(Case& c) {
  const bool is_v2 = c.phases().name.ends_with("V2"), is_int32 = c.dtype() == ACL_INT32,
             left = c.Vary({true, false});
  const int64_t rows = c.shape()[0], width = std::clamp<int64_t>(c.shape()[1], 1, 5000),
                mode = is_v2 ? c.Vary({0, 1, 2}) : 0;
  const int64_t first_rows = c.OnceIn(2) ? c.Draw(0, rows) : -1, groups = first_rows >= 0 ? 2 : 1,
                spare = first_rows >= 0 && first_rows < rows ? c.Draw(0, 1) : 0;
  Argument& x = c.Input("x", c.dtype(), {rows, 2 * width}, is_int32 ? Interval{-900, 900} : Interval{-9, 9});
  Argument* weight_scale =
      !is_int32 ? nullptr
                : &Case::Nullable(c.Input("weightScale", ACL_FLOAT, {groups, 2 * width}, {0.001, 0.005}));
  Argument* row_scale =
      !is_int32 ? nullptr : &Case::Nullable(c.Input("activationScale", ACL_FLOAT, {rows, 1}, {1, 2}));
  Argument* bias =
      !is_int32 || groups > 1 ? nullptr : &Case::Nullable(c.Input("bias", ACL_INT32, {2 * width}, {-99, 99}));
  Argument& smooth = c.Optional(c.Input("quantScale", ACL_FLOAT, {groups, width}, {0.5, 2}));
  c.LayOut("groupIndex", {});
  Argument* sizes = groups == 1 ? nullptr : &Case::Nullable(c.Input("groupIndex", ACL_INT64, {2}));
  if (sizes != nullptr)
    sizes->tensor->Assign({static_cast<double>(first_rows), static_cast<double>(rows - first_rows - spare)});
  Argument& y = c.Output("y", ACL_INT8, {rows, width});
  Argument& scale = c.Output("scale", ACL_FLOAT, {rows});
  std::vector<Case::Passed> passed = {
      x, weight_scale, row_scale, bias, smooth, nullptr, sizes, left, c.Text("quantMode", "dynamic"),
      y, scale};
  if (is_v2)
    passed.insert(passed.end() - 2, {c.Integer("dstType", ACL_INT8), nullptr, c.Integer("activateDim", -1),
                                     c.Integer("swigluMode", mode), kLimit, kAlpha, kBias});
  c.Call(passed);
  c.Reference([=, &x, &smooth, &y, &scale] {
    for (int64_t row = 0; row < rows; ++row) {
      const int64_t group = groups > 1 && row >= first_rows ? 1 : 0;
      const auto at = [&](int64_t i) {
        const double value = x[2 * row * width + i] + (bias != nullptr ? (*bias)[i] : 0);
        return is_int32 ? value * (*weight_scale)[2 * group * width + i] * (*row_scale)[row] : value;
      };
      Reals values(width);
      Real largest;
      for (int64_t i = 0; i < width && row < rows - spare; ++i) {
        const double gate = at(mode == 1 ? 2 * i : (left ? i : width + i)),
                     value = at(mode == 1 ? 2 * i + 1 : (left ? width + i : i));
        values[i] = (mode == 0 ? Real(gate * Sigmoid(gate) * value) : Clipped(gate, value)) *
                    smooth.Or(1, group * width + i);
        largest = {std::max(largest.value, std::abs(values[i].value)),
                   std::max(largest.magnitude, values[i].magnitude)};
      }
      scale.Expect(row, largest / 127);
      for (int64_t i = 0; i < width; ++i)
        y.Expect(row * width + i, largest.value > 0
                                      ? Real(values[i].value, 2 * largest.magnitude) / (largest.value / 127)
                                      : 0);
    }
  });
}

const DTypes kLayerTypes = {ACL_INT32, ACL_FLOAT16, ACL_BF16};

const bool kRegistered = Register({
    {.phases = PHASES(aclnnSwiGluGrad), .describe = SwiGluGradient, .ranks = {1}},
    {.phases = PHASES(aclnnClippedSwiglu), .describe = ClippedSwiGlu, .ranks = {1}},
    {.phases = PHASES(aclnnFastGelu), .describe = FastGelu, .in_place = {{"out", "self"}}},
    {.phases = PHASES(aclnnFastGeluBackward), .describe = FastGelu},
    {.phases = PHASES(aclnnDequantSwigluQuant),
     .describe = QuantizedLayer,
     .types = kLayerTypes,
     .ranks = {2, 2}},
    {.phases = PHASES(aclnnDequantSwigluQuantV2),
     .describe = QuantizedLayer,
     .types = kLayerTypes,
     .ranks = {2, 2}},
});

}  // namespace
}  // namespace foothill::test
