#include "cases/batch_norms.h"

#include <algorithm>
#include <numeric>

#include "aclnnop/aclnn_batch_norm.h"
#include "aclnnop/aclnn_batch_norm_backward.h"
#include "aclnnop/aclnn_batch_norm_backward_reduce.h"
#include "aclnnop/aclnn_batch_norm_elemt.h"
#include "aclnnop/aclnn_batch_norm_elemt_backward.h"
#include "aclnnop/aclnn_batch_norm_gather_stats_with_counts.h"
#include "aclnnop/aclnn_batch_norm_reduce.h"
#include "aclnnop/aclnn_batch_norm_stats.h"
#include "aclnnop/aclnn_sync_batch_norm_gather_stats.h"

namespace foothill::test {
namespace {

constexpr float kEpsilon = 1e-5F;
constexpr float kMomentum = 0.25F;
constexpr Interval kPositive{0.5, 2};

double InverseStd(double variance) { return 1 / std::sqrt(variance + kEpsilon); }

struct Channels {
  explicit Channels(const BatchNormSpec& spec)
      : count(spec.shape[spec.channel_dim]),
        inner(Count({spec.shape.begin() + spec.channel_dim + 1, spec.shape.end()})),
        total(Count(spec.shape)),
        size(count > 0 ? static_cast<double>(total) / static_cast<double>(count) : 0),
        shape{count},
        dtype(spec.float32_parameters ? ACL_FLOAT : spec.dtype) {}

  // visit(index, channel)
  void ForEach(const std::function<void(int64_t, int64_t)>& visit) const {
    for (int64_t i = 0; i < total; ++i) visit(i, i / inner % count);
  }

  Reals Sum(const std::function<Real(int64_t, int64_t)>& term) const {
    Reals sums(count);
    ForEach([&](int64_t i, int64_t c) { sums[c] += term(i, c); });
    return sums;
  }

  std::pair<Reals, Reals> MeanAndVariance(const Argument& x) const {
    const Reals mean = Sum([&](int64_t i, int64_t) { return x[i] / size; });
    return {mean, Sum([&](int64_t i, int64_t c) {
              return (x[i] - mean[c].value) * (x[i] - mean[c].value) / size;
            })};
  }

  std::pair<Reals, Reals> GradientSums(const Argument& dy, const Argument& x, const Argument& mean) const {
    return {Sum([&](int64_t i, int64_t) { return dy[i]; }),
            Sum([&](int64_t i, int64_t c) { return dy[i] * (x[i] - mean[c]); })};
  }

  int64_t count, inner, total;
  double size;  // values per channel
  Dims shape;
  aclDataType dtype;
};

void ExpectBlend(Argument& running, int64_t c, Real batch) {
  if (running) running.Expect(c, (1 - kMomentum) * Real(running[c]) + kMomentum * batch);
}

}  // namespace

void BatchNormReduce(Case& c, const BatchNormSpec& spec) {
  const Channels channels(spec);
  Argument& x = c.Input("x", spec.dtype, spec.shape, spec.values);
  Argument& sum = c.Output("sum", ACL_FLOAT, channels.shape);
  Argument& square_sum = c.Output("squareSum", ACL_FLOAT, channels.shape);
  c.Call(PHASES(aclnnBatchNormReduce), x, sum, square_sum);
  c.Reference([&, channels] {
    sum.expected = channels.Sum([&](int64_t i, int64_t) { return x[i]; });
    square_sum.expected = channels.Sum([&](int64_t i, int64_t) { return x[i] * x[i]; });
  });
}

void BatchNormStats(Case& c, const BatchNormSpec& spec) {
  const Channels channels(spec);
  Argument& x = c.Input("input", spec.dtype, spec.shape, spec.values);
  Argument& mean = c.Output("mean", ACL_FLOAT, channels.shape);
  Argument& invstd = c.Output("invstd", ACL_FLOAT, channels.shape);
  c.Call(PHASES(aclnnBatchNormStats), x, kEpsilon, mean, invstd);
  c.Reference([&, channels] {
    const auto moments = channels.MeanAndVariance(x);
    mean.expected = moments.first;
    for (int64_t k = 0; k < channels.count; ++k) invstd.Expect(k, InverseStd(moments.second[k].value));
  });
}

void BatchNorm(Case& c, const BatchNormSpec& spec) {
  const Channels channels(spec);
  const bool training = spec.training;
  Argument& x = c.Input("input", spec.dtype, spec.shape, spec.values);
  Argument& weight = c.Optional(c.Input("weight", channels.dtype, channels.shape));
  Argument& bias = c.Optional(c.Input("bias", channels.dtype, channels.shape));
  const auto running = [&](const char* name, Interval values) -> Argument& {
    return training ? c.Optional(c.Updated(name, channels.dtype, channels.shape, values))
                    : c.Input(name, channels.dtype, channels.shape, values);
  };
  const auto saved = [&](const char* name) -> Argument& {
    return training ? c.Output(name, ACL_FLOAT, channels.shape)
                    : c.Optional(c.Updated(name, ACL_FLOAT, channels.shape));
  };
  Argument& running_mean = running("runningMean", spec.values);
  Argument& running_variance = running("runningVar", kPositive);
  Argument& out = c.Output("output", spec.dtype, spec.shape);
  Argument& saved_mean = saved("saveMean");
  Argument& saved_variance = saved("saveInvstd");
  c.Call(PHASES(aclnnBatchNorm), x, weight, bias, running_mean, running_variance, training, kMomentum,
         kEpsilon, out, saved_mean, saved_variance);
  c.Reference([&, channels, training] {
    const auto moments = channels.MeanAndVariance(x);
    channels.ForEach([&](int64_t i, int64_t k) {
      const Real centered = training ? x[i] - moments.first[k] : Real(x[i] - running_mean[k]);
      const double variance = training ? moments.second[k].value : running_variance[k];
      out.Expect(i, centered * InverseStd(variance) * weight.Or(1, k) + bias.Or(0, k));
    });
    if (!training) return;
    std::tie(saved_mean.expected, saved_variance.expected) = moments;
    for (int64_t k = 0; k < channels.count && channels.size > 0; ++k) {
      ExpectBlend(running_mean, k, moments.first[k]);
      ExpectBlend(running_variance, k, moments.second[k] * channels.size / std::max(channels.size - 1, 1.0));
    }
  });
}

void BatchNormElemt(Case& c, const BatchNormSpec& spec) {
  const Channels channels(spec);
  Argument& x = c.Input("input", spec.dtype, spec.shape, spec.values);
  Argument& weight = c.Optional(c.Input("weight", channels.dtype, channels.shape));
  Argument& bias = c.Optional(c.Input("bias", channels.dtype, channels.shape));
  Argument& mean = c.Input("mean", ACL_FLOAT, channels.shape, spec.values);
  Argument& invstd = c.Input("invstd", channels.dtype, channels.shape, kPositive);
  Argument& out = c.Output("output", spec.dtype, spec.shape);
  c.Call(PHASES(aclnnBatchNormElemt), x, weight, bias, mean, invstd, 100.0, out);
  c.Reference([&, channels] {
    channels.ForEach([&](int64_t i, int64_t k) {
      out.Expect(i, Real(x[i] - mean[k]) * invstd[k] * weight.Or(1, k) + bias.Or(0, k));
    });
  });
}

void BatchNormBackward(Case& c, const BatchNormSpec& spec) {
  const Channels channels(spec);
  const bool training = spec.training;
  Argument& dy = c.Input("gradOut", spec.dtype, spec.shape);
  Argument& x = c.Input("input", spec.dtype, spec.shape, spec.values);
  Argument& weight = c.Optional(c.Input("weight", channels.dtype, channels.shape));
  Argument& mean =
      c.Input(training ? "saveMean" : "runningMean", channels.dtype, channels.shape, spec.values);
  Argument& variance =
      c.Input(training ? "saveInvstd" : "runningVar", channels.dtype, channels.shape, kPositive);
  Argument& dx = c.Optional(c.Output("gradInput", spec.dtype, spec.shape));
  Argument& d_weight = c.Optional(c.Output("gradWeight", ACL_FLOAT, channels.shape));
  Argument& d_bias = c.Optional(c.Output("gradBias", channels.dtype, channels.shape));
  Argument& mask = c.MaskOf("outputMask", {&dx, &d_weight, &d_bias});
  if (training) {
    c.Call(PHASES(aclnnBatchNormBackward), dy, x, weight, nullptr, nullptr, mean, variance, true, kEpsilon,
           mask, dx, d_weight, d_bias);
  } else {
    c.Call(PHASES(aclnnBatchNormBackward), dy, x, weight, mean, variance, nullptr, nullptr, false, kEpsilon,
           mask, dx, d_weight, d_bias);
  }
  c.Reference([&, channels, training] {
    const auto sums = channels.GradientSums(dy, x, mean);
    for (int64_t k = 0; k < channels.count; ++k) {
      d_bias.Expect(k, sums.first[k]);
      d_weight.Expect(k, sums.second[k] * InverseStd(variance[k]));
    }
    channels.ForEach([&](int64_t i, int64_t k) {
      const double r = InverseStd(variance[k]);
      const Real through_statistics =
          (sums.first[k] + (x[i] - mean[k]) * r * r * sums.second[k]) / channels.size;
      dx.Expect(i, weight.Or(1, k) * r * (dy[i] - (training ? through_statistics : 0)));
    });
  });
}

void BatchNormReduceBackward(Case& c, const BatchNormSpec& spec) {
  const Channels channels(spec);
  Argument& dy = c.Input("gradOut", spec.dtype, spec.shape);
  Argument& x = c.Input("input", spec.dtype, spec.shape, spec.values);
  Argument& mean = c.Input("mean", channels.dtype, channels.shape, spec.values);
  Argument& invstd = c.Input("invstd", channels.dtype, channels.shape, kPositive);
  Argument& weight = c.Optional(c.Input("weight", channels.dtype, channels.shape));
  Argument& sum_dy = c.Optional(c.Output("sumDy", channels.dtype, channels.shape));
  // With its flag off, an output that is there all the same must be left alone.
  Argument& sum_dy_xmu = sum_dy ? c.Output("sumDyXmu", channels.dtype, channels.shape)
                                : c.Updated("sumDyXmu", channels.dtype, channels.shape);
  Argument& d_weight = c.Optional(c.Output("gradWeight", channels.dtype, channels.shape));
  Argument& d_bias = c.Optional(c.Output("gradBias", channels.dtype, channels.shape));
  c.Call(PHASES(aclnnBatchNormReduceBackward), dy, x, mean, invstd, weight, static_cast<bool>(sum_dy),
         static_cast<bool>(d_weight), static_cast<bool>(d_bias), sum_dy, sum_dy_xmu, d_weight, d_bias);
  c.Reference([&, channels] {
    const auto sums = channels.GradientSums(dy, x, mean);
    if (sum_dy) std::tie(sum_dy.expected, sum_dy_xmu.expected) = sums;
    for (int64_t k = 0; k < channels.count; ++k) {
      d_weight.Expect(k, sums.second[k] * invstd[k]);
      d_bias.Expect(k, sums.first[k]);
    }
  });
}

void BatchNormElemtBackward(Case& c, const BatchNormSpec& spec) {
  const Channels channels(spec);
  Argument& dy = c.Input("gradOut", spec.dtype, spec.shape);
  Argument& x = c.Input("input", spec.dtype, spec.shape, spec.values);
  Argument& mean = c.Input("mean", channels.dtype, channels.shape, spec.values);
  Argument& invstd = c.Input("invstd", channels.dtype, channels.shape, kPositive);
  Argument& weight = c.Optional(c.Input("weight", channels.dtype, channels.shape));
  Argument& sum_dy = c.Input("sumDy", channels.dtype, channels.shape, {-20, 20});
  Argument& sum_dy_xmu = c.Input("sumDyXmu", channels.dtype, channels.shape, {-20, 20});
  Argument& counts = c.Input("counter", c.Pick({ACL_INT32, ACL_INT64, ACL_FLOAT}), {3}, {1, 9});
  Argument& dx = c.Output("gradInput", spec.dtype, spec.shape);
  c.Call(PHASES(aclnnBatchNormElemtBackward), dy, x, mean, invstd, weight, sum_dy, sum_dy_xmu, counts, dx);
  c.Reference([&, channels] {
    const double n = counts[0] + counts[1] + counts[2];
    channels.ForEach([&](int64_t i, int64_t k) {
      const double r = invstd[k];
      dx.Expect(i, (Real(dy[i]) - sum_dy[k] / n - (x[i] - mean[k]) * r * r * sum_dy_xmu[k] / n) * r *
                       weight.Or(1, k));
    });
  });
}

void BatchNormGatherStatsWithCounts(Case& c, int64_t ranks, int64_t channels, aclDataType count_type) {
  const aclDataType dtype = c.Pick({ACL_FLOAT, ACL_FLOAT16, ACL_BF16});
  Argument& x = c.Input("input", dtype, {c.Draw(0, 2), channels});
  Argument& means = c.Input("mean", ACL_FLOAT, {ranks, channels});
  Argument& invstds = c.Input("invstd", ACL_FLOAT, {ranks, channels}, kPositive);
  Argument& running_mean = c.Optional(c.Updated("runningMean", dtype, {channels}));
  Argument& running_variance = c.Optional(c.Updated("runningVar", ACL_FLOAT, {channels}, kPositive));
  Argument& counts = c.Input("counts", count_type, {ranks}, {2, 50});
  Argument& mean = c.Output("meanAll", ACL_FLOAT, {channels});
  Argument& invstd = c.Output("invstdAll", ACL_FLOAT, {channels});
  c.Call(PHASES(aclnnBatchNormGatherStatsWithCounts), x, means, invstds, running_mean, running_variance,
         kMomentum, kEpsilon, counts, mean, invstd);
  c.Reference([&, ranks, channels] {
    const std::vector<double> n = counts.tensor->Values();
    const double total = std::accumulate(n.begin(), n.end(), 0.0);
    for (int64_t k = 0; k < channels; ++k) {
      Real mu;
      double squares = 0;
      for (int64_t r = 0; r < ranks; ++r) mu += n[r] > 0 ? n[r] * means[r * channels + k] / total : 0;
      for (int64_t r = 0; r < ranks; ++r) {
        const int64_t i = r * channels + k;
        if (n[r] > 0)
          squares += n[r] * (std::pow(invstds[i], -2) - kEpsilon + std::pow(means[i] - mu.value, 2));
      }
      mean.Expect(k, mu);
      invstd.Expect(k, InverseStd(squares / total));
      ExpectBlend(running_mean, k, mu);
      ExpectBlend(running_variance, k, squares / (total - 1));
    }
  });
}

void SyncBatchNormGatherStats(Case& c, int64_t ranks, int64_t channels, aclDataType count_type) {
  const aclDataType dtype = c.Pick({ACL_FLOAT, ACL_FLOAT16, ACL_BF16});
  Argument& sums = c.Input("totalSum", ACL_FLOAT, {ranks, channels});
  Argument& square_sums = c.Input("totalSquareSum", ACL_FLOAT, {ranks, channels}, {5, 50});
  Argument& counts = c.Input("sampleCount", count_type, {ranks}, {2, 50});
  Argument& running_mean = c.Optional(c.Updated("runningMean", dtype, {channels}));
  Argument& running_variance = c.Optional(c.Updated("runningVar", ACL_FLOAT, {channels}, kPositive));
  Argument& mean = c.Output("batchMean", ACL_FLOAT, {channels});
  Argument& invstd = c.Output("batchInvstd", ACL_FLOAT, {channels});
  c.Call(PHASES(aclnnSyncBatchNormGatherStats), sums, square_sums, counts, running_mean, running_variance,
         kMomentum, kEpsilon, mean, invstd);
  c.Reference([&, ranks, channels] {
    const std::vector<double> n = counts.tensor->Values();
    const double total = std::accumulate(n.begin(), n.end(), 0.0);
    for (int64_t k = 0; k < channels; ++k) {
      Real mu;
      double square = 0;
      for (int64_t r = 0; r < ranks; ++r) {
        mu += sums[r * channels + k] / total;
        square += square_sums[r * channels + k] / total;
      }
      const double variance = square - mu.value * mu.value;
      mean.Expect(k, mu);
      invstd.Expect(k, InverseStd(variance));
      ExpectBlend(running_mean, k, mu);
      ExpectBlend(running_variance, k, variance);
    }
  });
}

Dims ChannelsLastStrides(const Dims& shape) {
  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::rotate(order.begin() + 1, order.begin() + 2, order.end());
  return DenseStrides(shape, order);
}

namespace {

// `reads_twice` is for those that need statistics first, from more data than any cache holds.
Operator Entry(const Phases& phases, void (*describe)(Case&, const BatchNormSpec&),
               std::vector<std::pair<std::string, std::string>> in_place = {}, bool reads_twice = false) {
  const auto draw = [=](Case& c) {
    if (c.Setting("channelsLast", 0) == 1) {
      for (const char* name : {"x", "input", "gradOut", "output", "gradInput"})
        c.LayOut(name, {.strides = ChannelsLastStrides(c.shape())});
    }
    const bool training = c.Setting("training", c.Vary({1, 1, 0})) == 1;
    describe(c, {c.dtype(), c.shape(), c.Vary({true, false}), training});
    for (Argument& argument : c.arguments()) {
      if (reads_twice && training && (argument.name == "input" || argument.name == "gradOut"))
        argument.share_read = 2;
    }
  };
  std::vector<Benchmark> benchmarks = {{"", kLargeImages},
                                       {"", kLargeImages, {{"channelsLast", {1}}}, "channels-last"}};
  // The headline suite times that one.
  if (phases.name == "BatchNormReduce") benchmarks.clear();
  if (phases.name == "BatchNorm") {
    benchmarks.push_back({"F.batch_norm(input, runningMean, runningVar, weight, bias)",
                          kLargeImages,
                          {{"training", {0}}},
                          "evaluation"});
  }
  return {.phases = phases,
          .describe = draw,
          .benchmarks = benchmarks,
          .ranks = {2, 9},
          .in_place = std::move(in_place),
          .any_shape = {"counter", phases.name == "BatchNormStats" ? "input" : "x"},
          .takes_empty_tensors = false};
}

// The subject's sizes are those of the ranks and the channels.
Operator GatheringEntry(const Phases& phases, void (*describe)(Case&, int64_t, int64_t, aclDataType)) {
  const auto draw = [=](Case& c) {
    describe(c, std::min<int64_t>(c.shape()[0], 5), c.shape()[1],
             c.Vary({ACL_INT32, ACL_INT64, ACL_FLOAT, ACL_FLOAT16}));
  };
  return {.phases = phases, .describe = draw, .ranks = {2, 2}, .takes_empty_tensors = false};
}

const bool kRegistered = Register({
    Entry(PHASES(aclnnBatchNormReduce), BatchNormReduce),
    Entry(PHASES(aclnnBatchNormStats), BatchNormStats),
    Entry(PHASES(aclnnBatchNorm), BatchNorm, {{"output", "input"}}, true),
    Entry(PHASES(aclnnBatchNormElemt), BatchNormElemt, {{"output", "input"}}),
    Entry(PHASES(aclnnBatchNormBackward), BatchNormBackward, {{"gradInput", "gradOut"}}, true),
    Entry(PHASES(aclnnBatchNormReduceBackward), BatchNormReduceBackward),
    Entry(PHASES(aclnnBatchNormElemtBackward), BatchNormElemtBackward, {{"gradInput", "input"}}),
    GatheringEntry(PHASES(aclnnBatchNormGatherStatsWithCounts), BatchNormGatherStatsWithCounts),
    GatheringEntry(PHASES(aclnnSyncBatchNormGatherStats), SyncBatchNormGatherStats),
});

}  // namespace
}  // namespace foothill::test
