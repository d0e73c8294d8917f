#pragma once

#include <compare>
#include <cstdint>
#include <list>
#include <map>

#include "core/function_ref.h"
#include "runtime/diagnostics/task_details.h"

namespace foothill::ordering {

struct Use {
  Access access;
  const char* call;
  uint64_t task;
};

// The memory that one stream's tasks use, by age and by address, so that no call has to scan all of it.
class PendingUses {
 public:
  // Tasks mostly come in rising order. A use replaces an equal one, or a loop that never waits would fill
  // memory.
  void Add(const Use& use);
  void ForgetUpTo(uint64_t task);
  void ForEachAfter(uint64_t task, FunctionRef<void(const Use&)> visit) const;

  // A use by a task later than `task` that shares bytes with `access`, where one of them writes; or null.
  const Use* ConflictAfter(uint64_t task, const Access& access) const;

 private:
  // Within a size class, whatever reaches an address begins at most that size before it.
  struct Place {
    static Place Of(const Access& access);
    auto operator<=>(const Place&) const = default;

    bool writes;
    int size_class;  // end - begin is below 2^size_class
    uintptr_t begin;
    uintptr_t end;
  };
  struct Entry;
  using ByAge = std::list<Entry>;
  using ByPlace = std::multimap<Place, ByAge::iterator>;
  struct Entry {
    Use use;
    ByPlace::iterator place;
  };

  ByAge by_age_;
  ByPlace by_place_;
};

}  // namespace foothill::ordering
