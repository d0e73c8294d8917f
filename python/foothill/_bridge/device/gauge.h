// A quantity of memory, with the history that PyTorch reports.
#pragma once

#include <c10/core/Allocator.h>

#include <atomic>

namespace foothill::bridge {

class Gauge {
 public:
  void Add(int64_t amount) {
    const int64_t now = current_ += amount;
    total_ += amount;
    for (int64_t peak = peak_; peak < now && !peak_.compare_exchange_weak(peak, now);) {
    }
  }
  void Remove(int64_t amount) { current_ -= amount; }
  void ResetPeak() { peak_ = current_.load(); }
  void ResetTotals() {
    total_ = 0;
    at_reset_ = current_.load();
  }
  int64_t current() const { return current_; }

  c10::CachingAllocator::Stat Report() const {
    const int64_t current = current_, total = total_;
    return {.current = current, .peak = peak_, .allocated = total, .freed = at_reset_ + total - current};
  }

 private:
  std::atomic<int64_t> current_{0}, peak_{0}, total_{0}, at_reset_{0};
};

}  // namespace foothill::bridge
