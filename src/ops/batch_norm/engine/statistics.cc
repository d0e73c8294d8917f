#include "ops/batch_norm/engine/statistics.h"

#include <algorithm>
#include <cmath>

namespace foothill {
namespace {

// A guess at each mean, from a few values.
template <class T>
void SampleCenters(const ChannelGrid& grid, const T* x, Range channels, float* centers) {
  const int64_t count = grid.per_channel();
  const int64_t samples = std::clamp<int64_t>(count / 32, 2, 16);
  ThreadScratch scratch;
  auto* sums = scratch.Take<double>(channels.size());
  std::fill_n(sums, channels.size(), 0);
  for (int64_t sample = 0; sample < samples; ++sample) {
    // Golden-ratio steps do not fall in with the period of rows or planes.
    const double fraction = std::fmod(0.5 + 0.6180339887498949 * static_cast<double>(sample), 1);
    const auto index = static_cast<int64_t>(fraction * static_cast<double>(count));
    const T* values = x + grid.OffsetOf(index / grid.inner.total, channels.begin) + index % grid.inner.total;
    for (int64_t i = 0; i < channels.size(); ++i) sums[i] += static_cast<float>(values[i * grid.inner.total]);
  }
  for (int64_t i = 0; i < channels.size(); ++i) {
    centers[channels.begin + i] =
        std::isfinite(sums[i]) ? static_cast<float>(sums[i] / static_cast<double>(samples)) : 0;
  }
}

template <class T>
double AverageOver(const ChannelGrid& grid, const T* x, int64_t channel, double center, bool squared) {
  double sum = 0;
  for (int64_t row = 0; row < grid.outer.total; ++row) {
    const T* plane = x + grid.OffsetOf(row, channel);
    for (int64_t i = 0; i < grid.inner.total; ++i) {
      const double d = static_cast<float>(plane[i]) - center;
      sum += squared ? d * d : d;
    }
  }
  return sum / static_cast<double>(grid.per_channel());
}

template <class T>
void ComputeMomentsOf(const ChannelSumsPlan& plan, const Frame& frame, MomentsSink sink) {
  const ChannelGrid& grid = plan.grid;
  const T* x = frame.Get<T>(plan.x);
  auto* centers = frame.Get<float>(plan.center.operand);
  ParallelRanges(grid.channels.total, 2048, [&](int64_t begin, int64_t end) {
    SampleCenters(grid, x, {begin, end}, centers);
  });

  const double per_value = 1 / static_cast<double>(grid.per_channel());
  SumChannels(plan, frame, [&](Range range, const double* sum, const double* square_sum) {
    ChannelValues channels(frame, range);
    double* mean = channels.Make([&](int64_t i) { return centers[range.begin + i] + sum[i] * per_value; });
    const double* variance = channels.Make([&](int64_t i) {
      const double shift = sum[i] * per_value;
      const double difference = square_sum[i] * per_value - shift * shift;
      // Rare: a guess so far off that the difference has cancelled, or squares too large for float.
      if (!(shift * shift > 8 * difference) && !std::isinf(square_sum[i])) return difference;
      mean[i] = AverageOver(grid, x, range.begin + i, 0, false);
      return AverageOver(grid, x, range.begin + i, mean[i], true);
    });
    sink(channels, mean, variance);
  });
}

}  // namespace

MomentsPlan MomentsPlan::Book(Planner& planner, const ChannelShape& shape, Operand x) {
  return {ChannelSumsPlan::Book(planner, shape, x, {}, {planner.Book<float>(shape.channels).operand})};
}

void ComputeMoments(const MomentsPlan& plan, const Frame& frame, MomentsSink sink) {
  Visit(FloatTypes{}, plan.sums.x.dtype, [&]<class T>() { ComputeMomentsOf<T>(plan.sums, frame, sink); });
}

RunningStatistics::RunningStatistics(Planner& planner, const Tensor& running_mean,
                                     const Tensor& running_variance, double momentum)
    : mean(planner.AsStrip(running_mean)), variance(planner.AsStrip(running_variance)), momentum(momentum) {}

void RunningStatistics::Update(ChannelValues& channels, const double* batch_mean,
                               const double* batch_variance, double variance_factor) const {
  const auto blend = [&](const Strip& running, const double* batch, double factor) {
    if (!running) return;
    const double* old = channels.Read(running);
    channels.Write(running, channels.Make([&](int64_t i) {
      return (1 - momentum) * old[i] + momentum * factor * batch[i];
    }));
  };
  blend(mean, batch_mean, 1);
  blend(variance, batch_variance, variance_factor);
}

RankCounts::Plan::Plan(Planner& planner, const Tensor& counts) : name(counts.name()), ranks(counts.numel()) {
  RequireDType({counts}, RealTypes{});
  RequireNotEmpty({counts});
  strip = planner.AsStrip(counts);
}

RankCounts::RankCounts(const Plan& plan, const Frame& frame) : counts_(plan.ranks) {
  plan.strip.ReadInto(frame, 0, plan.ranks, counts_.data());
  for (int64_t rank = 0; rank < plan.ranks; ++rank) {
    Require(counts_[rank] >= 0 && std::isfinite(counts_[rank]), plan.name, "[", rank, "] is ", counts_[rank],
            ", but a count must be finite and not negative");
    total_ += counts_[rank];
  }
}

void RankCounts::ForEachRank(const ChannelValues& channels, int64_t channel_count, const Strip& first,
                             const Strip& second,
                             FunctionRef<void(double, const double*, const double*)> visit) const {
  for (int64_t rank = 0; rank < std::ssize(counts_); ++rank) {
    if (counts_[rank] == 0) continue;
    const int64_t begin = rank * channel_count + channels.begin();
    ChannelValues row(channels.frame(), {begin, begin + channels.size()});
    visit(counts_[rank], row.Read(first), row.Read(second));
  }
}

}  // namespace foothill
