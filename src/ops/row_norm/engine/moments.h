#pragma once

#include <cmath>
#include <cstdint>
#include <limits>

#include "core/partition.h"

namespace foothill {

enum class Centering { kSubtractMean, kNone };

struct Moments {
  double mean;
  double variance;  // about the mean, which an RMS norm takes to be 0
};

inline Moments MergeRuns(const Partition& runs, const Moments* parts) {
  const auto size = [&](int64_t run) { return static_cast<double>(runs[run].size()); };
  Moments whole{0, 0};
  // Dividing last keeps the mean of a constant row exact.
  for (int64_t run = 0; run < runs.count; ++run) whole.mean += size(run) * parts[run].mean;
  whole.mean /= static_cast<double>(runs.total);
  for (int64_t run = 0; run < runs.count; ++run) {
    const double distance = parts[run].mean - whole.mean;
    whole.variance += size(run) * (parts[run].variance + distance * distance);
  }
  whole.variance /= static_cast<double>(runs.total);
  return whole;
}

// z = (x - mean) * rstd + correction
struct Normalization {
  static Normalization Of(Moments moments, double epsilon) {
    const double rstd = 1 / std::sqrt(moments.variance + epsilon);
    const auto mean = static_cast<float>(moments.mean);
    return {mean, static_cast<float>(rstd),
            mean == moments.mean ? 0 : static_cast<float>((mean - moments.mean) * rstd)};
  }

  float mean;
  float rstd;
  float correction;  // for what the mean lost in rounding, which matters for data far from zero
};

// Outside this range, squares that were summed in float may have underflowed or overflowed.
constexpr float kSmallestSafeSquare = 1e-30F;
constexpr float kLargestSafeSquare = std::numeric_limits<float>::max();

// Slow, for the rare row that float cannot handle.
template <class T>
[[gnu::noinline]] Moments MomentsInDouble(const T* x, int64_t count, Centering centering) {
  double sum = 0;
  for (int64_t i = 0; i < count && centering == Centering::kSubtractMean; ++i)
    sum += static_cast<float>(x[i]);
  const double mean = sum / static_cast<double>(count);
  double squares = 0;
  for (int64_t i = 0; i < count; ++i) {
    const double deviation = static_cast<float>(x[i]) - mean;
    squares += deviation * deviation;
  }
  return {mean, squares / static_cast<double>(count)};
}

}  // namespace foothill
