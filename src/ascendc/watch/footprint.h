// The GM that a launch has read and written, for strict mode's checks between streams.
#pragma once

#include <memory>
#include <vector>

#include "ascendc/watch/touch.h"
#include "runtime/diagnostics/task_details.h"

namespace foothill::ascendc {

class Footprint {
 public:
  enum class Use { kRead, kWrite, kAtomic };

  Footprint();
  ~Footprint();

  void Add(const Touch& touch, Use use);
  void Add(const Footprint& other);
  // Each is named after the nearest of the kernel's arguments below it in its allocation.
  std::vector<Access> Accesses(const std::vector<uintptr_t>& arguments) const;

 private:
  struct Sets;
  std::unique_ptr<Sets> sets_;
};

}  // namespace foothill::ascendc
