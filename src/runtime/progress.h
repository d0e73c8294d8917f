#pragma once

#include <atomic>
#include <chrono>
#include <condition_variable>
#include <cstdint>
#include <mutex>
#include <optional>

namespace foothill {

// A counter that only rises, and that threads can wait on.
class Progress {
 public:
  using Timeout = std::optional<std::chrono::milliseconds>;

  uint64_t value() const { return value_; }
  void Advance();
  // False if the timeout came first.
  bool WaitUntil(uint64_t target, Timeout timeout = std::nullopt) const;

 private:
  alignas(64) std::atomic<uint64_t> value_ = 0;                // Waiters spin on its cache line.
  mutable std::atomic<uint64_t> nearest_target_ = UINT64_MAX;  // of any sleeper
  mutable std::mutex mutex_;
  mutable std::condition_variable advanced_;
};

}  // namespace foothill
