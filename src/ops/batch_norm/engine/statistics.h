// Means and variances: of a batch, of several ranks together, and over the course of training.
#pragma once

#include <vector>

#include "ops/batch_norm/engine/channel_values.h"
#include "ops/batch_norm/engine/sums.h"

namespace foothill {

struct MomentsPlan {
  static MomentsPlan Book(Planner& planner, const ChannelShape& shape, Operand x);

  ChannelSumsPlan sums;
};

// Gets some channels' means and biased variances. It may be called from several threads at once.
using MomentsSink = FunctionRef<void(ChannelValues& channels, const double* mean, const double* variance)>;

// One pass over x, and accurate for data far from zero.
void ComputeMoments(const MomentsPlan& plan, const Frame& frame, MomentsSink sink);

struct RunningStatistics {
  // Either tensor may be absent.
  RunningStatistics(Planner& planner, const Tensor& running_mean, const Tensor& running_variance,
                    double momentum);

  void Update(ChannelValues& channels, const double* batch_mean, const double* batch_variance,
              double variance_factor) const;

  Strip mean;
  Strip variance;
  double momentum;
};

// Turns a biased variance into an unbiased one. A single value has none, and keeps its 0.
inline double BesselFactor(double count) { return count > 1 ? count / (count - 1) : 1; }

// How many values per channel each rank saw. They are data, so they are checked when the work runs.
class RankCounts {
 public:
  struct Plan {
    Plan(Planner& planner, const Tensor& counts);

    const char* name;
    Strip strip;
    int64_t ranks;
  };

  RankCounts(const Plan& plan, const Frame& frame);

  double total() const { return total_; }

  // Calls visit(count, first, second) with each rank's rows of two [ranks, channels] tensors. It skips ranks
  // that saw nothing, whose rows may hold anything.
  void ForEachRank(const ChannelValues& channels, int64_t channel_count, const Strip& first,
                   const Strip& second, FunctionRef<void(double, const double*, const double*)> visit) const;

 private:
  std::vector<double> counts_;
  double total_ = 0;
};

}  // namespace foothill
