#pragma once

#include <cstdint>
#include <vector>

#include "ascendc/detail/engine.h"

namespace foothill::ascendc {

// The atomic copies that a core has made but that have not reached GM. The scheduler applies the logs in core
// order while no core runs, which needs no locks and gives float sums the same bits for any thread count.
class AtomicLog {
 public:
  void Add(Atomic mode, Type type, uint8_t* destination, const uint8_t* values, int64_t bytes);
  void Apply();

  bool IsFull() const { return values_.size() + entries_.size() * sizeof(Entry) > kBudgetBytes; }
  bool MayCover(uintptr_t begin, uintptr_t end) const { return begin < span_.end && span_.begin < end; }

 private:
  static constexpr size_t kBudgetBytes = 256 << 10;
  struct Entry {
    Op op;
    Type type;
    uint8_t* destination;
    int64_t bytes;
  };

  std::vector<Entry> entries_;
  std::vector<uint8_t> values_;
  AddressRange span_{UINTPTR_MAX, 0};
};

}  // namespace foothill::ascendc
