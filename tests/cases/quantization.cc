#include "cases/quantization.h"

#include <algorithm>

#include "aclnnop/aclnn_dequant_bias.h"
#include "aclnnop/aclnn_dynamic_quant.h"
#include "aclnnop/aclnn_dynamic_quant_v2.h"

namespace foothill::test {
namespace {

Argument none;

struct QuantReference {
  void operator()() const {
    std::vector<double> v(width);
    int64_t group = 0;
    for (int64_t row = 0; row < scale.tensor->count(); ++row) {
      while (groups && row >= static_cast<int64_t>(groups[group])) ++group;
      for (int64_t h = 0; h < width; ++h) v[h] = x[row * width + h] * smooth.Or(1, group * width + h);
      const double lowest = *std::min_element(v.begin(), v.end());
      const double highest = *std::max_element(v.begin(), v.end());
      const bool asymmetric = offset && highest > lowest;
      const Real step = asymmetric ? (Real(highest) - lowest) / 255 : std::max(-lowest, highest) / 127;
      // A narrow range far from zero makes the step itself uncertain, and with it all that is divided by it.
      const auto steps_in = [&](double value) {
        return Real(value / step.value, std::abs(value) * step.magnitude / (step.value * step.value));
      };
      const Real shift = asymmetric ? 127 - steps_in(highest) : 0;
      scale.Expect(row, step);
      offset.Expect(row, shift);
      for (int64_t h = 0; h < width; ++h)
        y.Expect(row * width + h, step.value == 0 ? 0 : steps_in(v[h]) + shift);
    }
  }

  int64_t width;
  Argument &x, &smooth, &groups, &y, &scale, &offset;
};

}  // namespace

void DequantBias(Case& c, aclDataType out_type, aclDataType bias_type, int64_t rows, int64_t columns) {
  c.KeepContiguous();
  const bool before = bias_type == ACL_INT32;
  const Interval integers{-1e5, 1e5};
  Argument& x = c.Input("x", ACL_INT32, {rows, columns}, integers);
  Argument& weight_scale =
      c.Input("weightScale", out_type == ACL_BF16 ? ACL_BF16 : ACL_FLOAT, {columns}, {-0.01, 0.01});
  Argument& activate_scale = c.Optional(c.Input("activateScaleOptional", ACL_FLOAT, {rows}));
  Argument& bias =
      c.Optional(c.Input("biasOptional", bias_type, {columns}, before ? integers : Interval{-500, 500}));
  Argument& out = c.Output("out", out_type, {rows, columns});
  c.Call(PHASES(aclnnDequantBias), x, weight_scale, activate_scale, bias, int64_t{out_type}, out);
  c.Reference([&, rows, columns, before] {
    for (int64_t i = 0; i < rows * columns; ++i) {
      const int64_t n = i % columns;
      const Real scaled =
          Real(x[i] + (before ? bias.Or(0, n) : 0)) * weight_scale[n] * activate_scale.Or(1, i / columns);
      out.Expect(i, scaled + (before ? 0 : bias.Or(0, n)));
    }
  });
}

void DynamicQuant(Case& c, aclDataType dtype, const Dims& shape) {
  Argument& x = c.Input("x", dtype, shape);
  Argument& smooth = c.Optional(c.Input("smoothScalesOptional", dtype, {shape.back()}));
  Argument& y = c.Output("yOut", ACL_INT8, shape);
  Argument& scale = c.Output("scaleOut", ACL_FLOAT, {shape.begin(), shape.end() - 1});
  c.Call(PHASES(aclnnDynamicQuant), x, smooth, y, scale);
  c.Reference(QuantReference{shape.back(), x, smooth, none, y, scale, none});
}

void DynamicQuantV2(Case& c, aclDataType dtype, const Dims& shape, const std::vector<double>& group_ends) {
  const int64_t group_count = std::ssize(group_ends);
  const Dims per_row(shape.begin(), shape.end() - 1);
  Argument& x = c.Input("x", dtype, shape);
  Argument& smooth = group_count > 0 ? c.Input("smoothScalesOptional", dtype, {group_count, shape.back()})
                                     : c.Optional(c.Input("smoothScalesOptional", dtype, {shape.back()}));
  Argument& groups = group_count > 0 ? c.Updated("groupIndexOptional", ACL_INT32, {group_count}) : none;
  if (groups) groups.tensor->Assign(group_ends);
  Argument& y = c.Output("yOut", ACL_INT8, shape);
  Argument& scale = c.Output("scaleOut", ACL_FLOAT, per_row);
  Argument& offset = c.Optional(c.Output("offsetOut", ACL_FLOAT, per_row));
  c.Call(PHASES(aclnnDynamicQuantV2), x, smooth, groups, int64_t{ACL_INT8}, y, scale, offset);
  c.Reference(QuantReference{shape.back(), x, smooth, groups, y, scale, offset});
}

namespace {

void DrawDequantBias(Case& c) {
  DequantBias(c, c.dtype(), c.Vary({ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_INT32}),
              std::min<int64_t>(c.shape()[0], 25000), c.shape()[1]);
}

const std::vector<Benchmark> kRows = {{"", {1, 4096, 3072}}};

const bool kRegistered = Register({
    {.phases = PHASES(aclnnDequantBias),
     .describe = DrawDequantBias,
     .types = {ACL_FLOAT16, ACL_BF16},
     .ranks = {2, 2}},
    {.phases = PHASES(aclnnDynamicQuant),
     .describe = [](Case& c) { DynamicQuant(c, c.dtype(), c.shape()); },
     .benchmarks = kRows,
     .ranks = {2},
     .takes_empty_tensors = false},
    {.phases = PHASES(aclnnDynamicQuantV2),
     .describe = [](Case& c) { DynamicQuantV2(c, c.dtype(), c.shape()); },
     .benchmarks = kRows,
     .ranks = {2},
     .takes_empty_tensors = false},
});

}  // namespace
}  // namespace foothill::test
