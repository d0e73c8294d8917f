// The GM that a launch has read and written, for strict mode's checks between streams.
#pragma once

#include <array>
#include <map>
#include <mutex>
#include <thread>
#include <vector>

#include "ascendc/machine/launch_info.h"
#include "ascendc/watch/touch.h"
#include "core/byte_set.h"
#include "runtime/diagnostics/task_details.h"

namespace foothill::ascendc {

// There is one for each thread rather than each core, since cores that interleave would each hold all pages.
class FootprintPart {
 public:
  enum Use { kWrite, kAtomic, kRead };

  void Add(const Touch& touch, Use use) {
    touch.ForEachRun([&](const uint8_t* data, int64_t bytes) {
      const auto begin = reinterpret_cast<uintptr_t>(data);
      by_use_[use].Add(begin, begin + bytes);
    });
  }

 private:
  friend class Footprint;
  std::array<ByteSet, 3> by_use_;
};

class Footprint {
 public:
  FootprintPart& PartOfThisThread();
  // Once no core runs. Each is named after the nearest of the kernel's arguments below it in its allocation.
  std::vector<Access> TakeAccesses(const LaunchInfo& launch);

 private:
  std::mutex mutex_;
  std::map<std::thread::id, FootprintPart> parts_;
};

}  // namespace foothill::ascendc
