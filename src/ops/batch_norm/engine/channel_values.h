// Per-channel arithmetic, which is small enough to do in double.
#pragma once

#include <cmath>

#include "core/parallel.h"
#include "core/partition.h"
#include "core/thread_scratch.h"
#include "plan/strip.h"

namespace foothill {

// Arrays with one value for each channel of a range.
class ChannelValues {
 public:
  ChannelValues(const Frame& frame, Range channels) : frame_(frame), channels_(channels) {}

  const Frame& frame() const { return frame_; }
  int64_t begin() const { return channels_.begin; }
  int64_t size() const { return channels_.size(); }

  // The array of value_of(0), value_of(1), and so on.
  template <class Function>
  double* Make(const Function& value_of) {
    auto* values = scratch_.Take<double>(size());
    for (int64_t i = 0; i < size(); ++i) values[i] = value_of(i);
    return values;
  }

  const double* Read(const Strip& strip, double absent = 0) {
    auto* values = scratch_.Take<double>(size());
    strip.ReadInto(frame_, begin(), size(), values, absent);
    return values;
  }

  void Write(const Strip& strip, const double* values) const { strip.Write(frame_, begin(), size(), values); }

  const double* InverseStd(const double* variance, double epsilon) {
    return Make([&](int64_t i) { return 1 / std::sqrt(variance[i] + epsilon); });
  }

 private:
  const Frame& frame_;
  Range channels_;
  ThreadScratch scratch_;
};

inline void ForEachChannelTile(const Frame& frame, int64_t channels, FunctionRef<void(ChannelValues&)> body) {
  ParallelRanges(channels, 2048, [&](int64_t begin, int64_t end) {
    ChannelValues values(frame, {begin, end});
    body(values);
  });
}

}  // namespace foothill
