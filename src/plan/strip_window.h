// For kernels that move through a Strip in many small steps: these convert a window of it at a time.
#pragma once

#include <algorithm>
#include <cstdint>

#include "core/thread_scratch.h"
#include "plan/strip.h"

namespace foothill {

constexpr int64_t kShortestStripWindow = 512;

class StripReader {
 public:
  // Each step takes `step` elements, and none reaches past `end`.
  StripReader(const Strip& strip, const Frame& frame, ThreadScratch& scratch, int64_t step, int64_t end)
      : strip_(strip),
        frame_(frame),
        step_(step),
        capacity_(std::max(step, kShortestStripWindow)),
        limit_(end),
        tile_(scratch.Take<float>(capacity_)) {}

  // Steps only move forwards. An absent strip reads as zeros.
  const float* At(int64_t begin) {
    if (begin + step_ > end_) {
      const bool holds_zeros = !strip_ && values_ != nullptr;
      begin_ = begin;
      end_ = std::min(begin + capacity_, limit_);
      if (!holds_zeros) values_ = strip_.Read(frame_, begin_, end_ - begin_, tile_);
    }
    return values_ + (begin - begin_);
  }

 private:
  const Strip& strip_;
  const Frame& frame_;
  int64_t step_;
  int64_t capacity_;
  int64_t limit_;
  float* tile_;
  const float* values_ = nullptr;
  int64_t begin_ = 0;
  int64_t end_ = 0;
};

class StripWriter {
 public:
  StripWriter(const Strip& strip, const Frame& frame, ThreadScratch& scratch, int64_t step,
              StoreMode mode = StoreMode::kCached)
      : strip_(strip),
        frame_(frame),
        mode_(mode),
        step_(step),
        capacity_(std::max(step, kShortestStripWindow)),
        tile_(scratch.Take<float>(capacity_)) {}

  // Room for the next `step` elements, all of which the caller must set.
  float* At(int64_t begin) {
    if (begin != begin_ + filled_ || filled_ + step_ > capacity_) {
      Flush();
      begin_ = begin;
    }
    filled_ += step_;
    return tile_ + filled_ - step_;
  }

  // Call it after the last step.
  void Flush() {
    if (filled_ > 0) strip_.Write(frame_, begin_, filled_, tile_, mode_);
    filled_ = 0;
  }

 private:
  const Strip& strip_;
  const Frame& frame_;
  StoreMode mode_;
  int64_t step_;
  int64_t capacity_;
  float* tile_;
  int64_t begin_ = 0;
  int64_t filled_ = 0;
};

}  // namespace foothill
