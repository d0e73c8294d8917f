#include "cases/row_norms.h"

#include <algorithm>
#include <numeric>
#include <utility>

#include "aclnnop/aclnn_ada_layer_norm.h"
#include "aclnnop/aclnn_ada_layer_norm_backward.h"
#include "aclnnop/aclnn_ada_layer_norm_v2.h"
#include "aclnnop/aclnn_add_rms_norm.h"
#include "aclnnop/aclnn_gemma_rms_norm.h"
#include "aclnnop/aclnn_group_norm.h"
#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_layer_norm_backward.h"
#include "aclnnop/aclnn_rms_norm.h"
#include "aclnnop/aclnn_rms_norm_grad.h"
#include "support/element.h"

namespace foothill::test {
namespace {

constexpr double kEpsilon = 1e-5;
constexpr Interval kPositive{0.5, 2};

Argument none;

struct Shapes {
  Shapes(const RowNormSpec& spec, bool adaptive) : statistics(spec.shape), per_batch(spec.shape) {
    const int row_rank = adaptive ? 1 : spec.row_rank;
    row.assign(spec.shape.end() - row_rank, spec.shape.end());
    std::fill(statistics.end() - row_rank, statistics.end(), 1);
    width = Count(row);
    rows = rows_per_batch = Count(statistics);
    weight_type = spec.float32_weights ? ACL_FLOAT : spec.dtype;
    if (!adaptive) return;
    rows_per_batch = std::exchange(*(per_batch.end() - 2), 1);
    if (!spec.scale_keeps_row_dim) per_batch.erase(per_batch.end() - 2);
  }

  Dims row, statistics, per_batch;
  int64_t width, rows, rows_per_batch;
  aclDataType weight_type;
};

struct Forward {
  void operator()() const {
    std::vector<double> v(s.width);
    const auto width = static_cast<double>(s.width);
    for (int64_t row = 0; row < s.rows; ++row) {
      Real mu;
      for (int64_t h = 0; h < s.width; ++h) {
        const int64_t i = row * s.width + h;
        v[h] = addend ? Rounded(x.tensor->dtype(), static_cast<float>(x[i] + addend[i])) : x[i];
        sum.Expect(i, Exactly(v[h]));
        if (centered) mu += Real(v[h]) / width;
      }
      double variance = 0;
      for (const double value : v) variance += (value - mu.value) * (value - mu.value) / width;
      const double r = 1 / std::sqrt(variance + kEpsilon);
      mean.Expect(row, mu);
      rstd.Expect(row, r);
      for (int64_t h = 0; h < s.width; ++h) {
        const int64_t b = row / s.rows_per_batch * s.width + h;
        const Real normalized = (v[h] - mu) * r * weight.Or(1, h) + bias.Or(0, h);
        out.Expect(row * s.width + h, normalized * (1 + scale.Or(0, b)) + shift.Or(0, b));
      }
    }
  }

  Shapes s;
  bool centered;
  Argument &x, &addend, &weight, &bias, &scale, &shift, &out, &sum, &mean, &rstd;
};

struct Backward {
  void operator()() const {
    const auto width = static_cast<double>(s.width);
    Reals weight_sums(s.width), bias_sums(s.width), scale_sums(d_scale ? d_scale.tensor->count() : 0),
        shift_sums(d_shift ? d_shift.tensor->count() : 0), g(s.width), z(s.width);
    for (int64_t row = 0; row < s.rows; ++row) {
      Real average_g, average_g_z;
      for (int64_t h = 0; h < s.width; ++h) {
        const int64_t b = row / s.rows_per_batch * s.width + h;
        const Real grad = dy[row * s.width + h];
        const double factor = 1 + scale.Or(0, b);
        z[h] = (x[row * s.width + h] - mean.Or(0, row)) * rstd[row];
        g[h] = grad * weight.Or(1, h) * factor;
        if (mean) average_g += g[h] / width;
        average_g_z += g[h] * z[h] / width;
        weight_sums[h] += grad * factor * z[h];
        bias_sums[h] += grad * factor;
        if (d_scale) scale_sums[b] += grad * (z[h] * weight.Or(1, h) + bias.Or(0, h));
        if (d_shift) shift_sums[b] += grad;
      }
      for (int64_t h = 0; h < s.width; ++h)
        dx.Expect(row * s.width + h, (g[h] - average_g - z[h] * average_g_z) * rstd[row]);
    }
    if (d_weight) d_weight.expected = weight_sums;
    if (d_bias) d_bias.expected = bias_sums;
    if (d_scale) d_scale.expected = scale_sums;
    if (d_shift) d_shift.expected = shift_sums;
  }

  Shapes s;
  Argument &dy, &x, &rstd, &mean, &weight, &bias, &scale, &dx, &d_weight, &d_bias, &d_scale, &d_shift;
};

void Adaptive(Case& c, const RowNormSpec& spec, bool with_statistics) {
  const Shapes s(spec, true);
  Argument& x = c.Input("x", spec.dtype, spec.shape, spec.values);
  Argument& scale = c.Input("scale", spec.dtype, s.per_batch);
  Argument& shift = c.Input("shift", spec.dtype, s.per_batch);
  Argument& weight = c.Optional(c.Input("weightOptional", s.weight_type, s.row));
  Argument& bias = c.Optional(c.Input("biasOptional", s.weight_type, s.row));
  Argument& out = c.Output("out", spec.dtype, spec.shape);
  Argument& mean =
      with_statistics ? c.Optional(c.Output("meanOutOptional", s.weight_type, s.statistics)) : none;
  Argument& rstd =
      with_statistics ? c.Optional(c.Output("rstdOutOptional", s.weight_type, s.statistics)) : none;
  if (with_statistics) {
    c.Call(PHASES(aclnnAdaLayerNormV2), x, scale, shift, weight, bias, kEpsilon, out, mean, rstd);
  } else {
    c.Call(PHASES(aclnnAdaLayerNorm), x, scale, shift, weight, bias, kEpsilon, out);
  }
  c.Reference(Forward{s, true, x, none, weight, bias, scale, shift, out, none, mean, rstd});
}

}  // namespace

void AdaLayerNorm(Case& c, const RowNormSpec& spec) { Adaptive(c, spec, false); }

void AdaLayerNormV2(Case& c, const RowNormSpec& spec) { Adaptive(c, spec, true); }

void LayerNorm(Case& c, const RowNormSpec& spec) {
  const Shapes s(spec, false);
  Argument& x = c.Input("input", spec.dtype, spec.shape, spec.values);
  Argument& weight = c.Optional(c.Input("weightOptional", s.weight_type, s.row));
  Argument& bias = c.Optional(c.Input("biasOptional", s.weight_type, s.row));
  Argument& out = c.Output("out", spec.dtype, spec.shape);
  Argument& mean = c.Optional(c.Output("meanOutOptional", ACL_FLOAT, s.statistics));
  Argument& rstd = c.Optional(c.Output("rstdOutOptional", s.weight_type, s.statistics));
  c.Call(PHASES(aclnnLayerNorm), x, c.IntArray("normalizedShape", s.row), weight, bias, kEpsilon, out, mean,
         rstd);
  c.Reference(Forward{s, true, x, none, weight, bias, none, none, out, none, mean, rstd});
}

void RmsNorm(Case& c, const RowNormSpec& spec) {
  const Shapes s(spec, false);
  Argument& x = c.Input("x", spec.dtype, spec.shape, spec.values);
  Argument& gamma = c.Input("gamma", s.weight_type, s.row);
  Argument& y = c.Output("yOut", spec.dtype, spec.shape);
  Argument& rstd = c.Output("rstdOut", ACL_FLOAT, c.Pick({s.statistics, Dims{s.rows}}));
  c.Call(PHASES(aclnnRmsNorm), x, gamma, kEpsilon, y, rstd);
  c.Reference(Forward{s, false, x, none, gamma, none, none, none, y, none, none, rstd});
}

void AddRmsNorm(Case& c, const RowNormSpec& spec) {
  const Shapes s(spec, false);
  Argument& x1 = c.Input("x1", spec.dtype, spec.shape, spec.values);
  Argument& x2 = c.Input("x2", spec.dtype, spec.shape);
  Argument& gamma = c.Input("gamma", s.weight_type, s.row);
  Argument& y = c.Output("yOut", spec.dtype, spec.shape);
  Argument& rstd = c.Output("rstdOut", ACL_FLOAT, s.statistics);
  Argument& sum = c.Output("xOut", spec.dtype, spec.shape);
  c.Call(PHASES(aclnnAddRmsNorm), x1, x2, gamma, kEpsilon, y, rstd, sum);
  c.Reference(Forward{s, false, x1, x2, gamma, none, none, none, y, sum, none, rstd});
}

static void GemmaRmsNorm(Case& c) {
  const int64_t width = c.shape().back();
  Argument& x = c.Input("x", c.dtype(), c.shape());
  Argument& gamma = c.Input("gamma", c.Vary({c.dtype(), ACL_FLOAT}), {width});
  Argument& y = c.Output("yOut", c.dtype(), c.shape());
  Argument& rstd = c.Output("rstdOut", ACL_FLOAT, With(c.shape(), c.rank() - 1, 1));
  c.Call({x, gamma, kEpsilon, y, rstd});
  c.Reference([&, width] {
    for (int64_t row = 0; row < rstd.count(); ++row) {
      double squares = 0;
      for (int64_t i = 0; i < width; ++i) squares += std::pow(x[row * width + i], 2);
      const double factor = 1 / std::sqrt(squares / static_cast<double>(width) + kEpsilon);
      rstd.Expect(row, factor);
      for (int64_t i = 0; i < width; ++i)
        y.Expect(row * width + i, (Real(1) + gamma[i]) * (x[row * width + i] * factor));
    }
  });
}

void AdaLayerNormBackward(Case& c, const RowNormSpec& spec) {
  const Shapes s(spec, true);
  Argument& dy = c.Input("gradOut", spec.dtype, spec.shape);
  Argument& x = c.Input("input", spec.dtype, spec.shape, spec.values);
  Argument& rstd = c.Input("rstd", spec.dtype, s.statistics, kPositive);
  Argument& mean = c.Input("mean", spec.dtype, s.statistics, spec.values);
  Argument& scale = c.Input("scale", spec.dtype, s.per_batch);
  Argument& shift = c.Input("shift", spec.dtype, s.per_batch);
  shift.share_read = 0;
  Argument& weight = c.Optional(c.Input("weightOptional", s.weight_type, s.row));
  Argument& bias = c.Optional(c.Input("biasOptional", s.weight_type, s.row));
  Argument& dx = c.Optional(c.Output("gradInputOut", spec.dtype, spec.shape));
  Argument& d_scale = c.Optional(c.Output("gradScaleOut", spec.dtype, s.per_batch));
  Argument& d_shift = c.Optional(c.Output("gradShiftOut", spec.dtype, s.per_batch));
  Argument& d_weight = c.Optional(c.Output("gradWeightOut", s.weight_type, s.row));
  Argument& d_bias = c.Optional(c.Output("gradBiasOut", s.weight_type, s.row));
  c.Call(PHASES(aclnnAdaLayerNormBackward), dy, x, c.IntArray("normalizedShape", s.row), rstd, mean, scale,
         shift, weight, bias, dx, d_scale, d_shift, d_weight, d_bias);
  c.Reference(Backward{s, dy, x, rstd, mean, weight, bias, scale, dx, d_weight, d_bias, d_scale, d_shift});
}

void LayerNormBackward(Case& c, const RowNormSpec& spec) {
  const Shapes s(spec, false);
  Argument& dy = c.Input("gradOut", spec.dtype, spec.shape);
  Argument& x = c.Input("input", spec.dtype, spec.shape, spec.values);
  Argument& mean = c.Input("mean", ACL_FLOAT, s.statistics, spec.values);
  Argument& rstd = c.Input("rstd", ACL_FLOAT, s.statistics, kPositive);
  Argument& weight = c.Optional(c.Input("weightOptional", s.weight_type, s.row));
  Argument& bias = c.Optional(c.Input("biasOptional", s.weight_type, s.row));
  Argument& dx = c.Optional(c.Output("gradInputOut", spec.dtype, spec.shape));
  Argument& d_weight = c.Optional(c.Output("gradWeightOut", ACL_FLOAT, s.row));
  Argument& d_bias = c.Optional(c.Output("gradBiasOut", s.weight_type, s.row));
  Argument& normalized = c.IntArray("normalizedShape", s.row);
  Argument& mask = c.MaskOf("outputMask", {&dx, &d_weight, &d_bias});
  c.Call(PHASES(aclnnLayerNormBackward), dy, x, normalized, mean, rstd, weight, bias, mask, dx, d_weight,
         d_bias);
  c.Reference(Backward{s, dy, x, rstd, mean, weight, bias, none, dx, d_weight, d_bias, none, none});
}

void RmsNormGrad(Case& c, const RowNormSpec& spec) {
  const Shapes s(spec, false);
  Argument& dy = c.Input("dy", spec.dtype, spec.shape);
  Argument& x = c.Input("x", spec.dtype, spec.shape, spec.values);
  Argument& rstd = c.Input("rstd", ACL_FLOAT, s.statistics, kPositive);
  Argument& gamma = c.Input("gamma", s.weight_type, s.row);
  Argument& dx = c.Output("dxOut", spec.dtype, spec.shape);
  Argument& d_gamma = c.Output("dgammaOut", ACL_FLOAT, s.row);
  c.Call(PHASES(aclnnRmsNormGrad), dy, x, rstd, gamma, dx, d_gamma);
  c.Reference(Backward{s, dy, x, rstd, none, gamma, none, none, dx, d_gamma, none, none, none});
}

namespace {

void GroupNorm(Case& c) {
  const int64_t samples = c.shape()[0], channels = c.shape()[1];
  const int64_t plane = Count({c.shape().begin() + 2, c.shape().end()});
  const int64_t groups =
      c.Setting("group", std::max<int64_t>(std::gcd(channels, c.Pick<int64_t>({1, 2, 3, 4, channels})), 1));
  const aclDataType weight_type = c.Vary({c.dtype(), ACL_FLOAT});
  Argument& x = c.Input("self", c.dtype(), c.shape(), c.Vary<Interval>({{}, {99, 101}}));
  Argument& gamma = c.Optional(c.Input("gamma", weight_type, {channels}));
  Argument& beta = c.Optional(c.Input("beta", weight_type, {channels}));
  Argument& out = c.Output("out", c.dtype(), c.shape());
  Argument& mean = c.Output("meanOut", weight_type, {samples, groups});
  Argument& rstd = c.Output("rstdOut", weight_type, {samples, groups});
  c.Call({x, gamma, beta, c.Integer("N", samples), c.Integer("C", channels), c.Integer("HxW", plane),
          c.Integer("group", groups), kEpsilon, out, mean, rstd});
  c.Reference([&, samples, channels, plane, groups] {
    ForEachLine({samples * groups, channels / groups * plane}, 1, [&](const Line& row) {
      const auto width = static_cast<double>(row.size);
      Real sum;
      for (int64_t i = 0; i < row.size; ++i) sum += x[row[i]];
      const Real mu = sum / width;
      double squares = 0;
      for (int64_t i = 0; i < row.size; ++i) squares += std::pow(x[row[i]] - mu.value, 2);
      const double r = 1 / std::sqrt(squares / width + kEpsilon);
      mean.Expect(row.number, mu);
      rstd.Expect(row.number, r);
      for (int64_t i = 0; i < row.size; ++i) {
        const int64_t channel = row[i] / plane % channels;
        out.Expect(row[i], (x[row[i]] - mu) * r * gamma.Or(1, channel) + beta.Or(0, channel));
      }
    });
  });
}

Operator Entry(const Phases& phases, void (*describe)(Case&, const RowNormSpec&), const char* output,
               const char* input) {
  const auto draw = [describe](Case& c) {
    describe(c, {c.dtype(), c.shape(), c.Vary({false, true}), c.Vary({1, 2}), c.Vary({false, true})});
  };
  // The headline suite times that one.
  const bool has_benchmark = phases.name != "AdaLayerNormBackward";
  return {.phases = phases,
          .describe = draw,
          .benchmarks = std::vector<Benchmark>(has_benchmark ? 1 : 0, {"", {1, 4096, 3072}}),
          .ranks = {2},
          .in_place = {{output, input}},
          .takes_empty_tensors = false};
}

const bool kRegistered = Register({
    Entry(PHASES(aclnnAdaLayerNorm), AdaLayerNorm, "out", "x"),
    Entry(PHASES(aclnnAdaLayerNormV2), AdaLayerNormV2, "out", "x"),
    Entry(PHASES(aclnnLayerNorm), LayerNorm, "out", "input"),
    Entry(PHASES(aclnnRmsNorm), RmsNorm, "yOut", "x"),
    Entry(PHASES(aclnnAddRmsNorm), AddRmsNorm, "xOut", "x1"),
    Entry(PHASES(aclnnAdaLayerNormBackward), AdaLayerNormBackward, "gradInputOut", "gradOut"),
    Entry(PHASES(aclnnLayerNormBackward), LayerNormBackward, "gradInputOut", "input"),
    Entry(PHASES(aclnnRmsNormGrad), RmsNormGrad, "dxOut", "dy"),
    {.phases = PHASES(aclnnGemmaRmsNorm),
     .describe = GemmaRmsNorm,
     .ranks = {1},
     .in_place = {{"yOut", "x"}}},
    {.phases = PHASES(aclnnGroupNorm),
     .describe = GroupNorm,
     .benchmarks = {{"F.group_norm(self, 32, gamma, beta)", kLargeImages, {{"group", {32}}}}},
     .ranks = {2},
     .in_place = {{"out", "self"}}},
});

}  // namespace
}  // namespace foothill::test
