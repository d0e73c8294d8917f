#pragma once

#include <cstdint>
#include <memory>
#include <string>
#include <vector>

#include "core/byte_set.h"
#include "core/layout.h"
#include "core/overlap.h"

namespace foothill {

// Memory that a task reads or writes. It is never empty.
struct Access {
  static Access Bytes(const char* name, const void* address, int64_t count, bool writes) {
    return {name, reinterpret_cast<uintptr_t>(address), 1, {{count}, {1}}, writes};
  }

  PlacedView view() const { return {address, element_size, &layout}; }

  const char* name;  // of the argument; a string that is never freed
  uintptr_t address;
  int64_t element_size;
  Layout layout;
  bool writes;
  bool is_atomic = false;  // Two such writes give the same result in either order.
  // If set, the view is one run of bytes, and only those that are also in here are used.
  std::shared_ptr<const ByteSet> only = nullptr;
};

bool Conflict(const Access& a, const Access& b);

// What the log, the trace, strict mode and graphs need to know about a task. It is gathered only for them.
struct TaskDetails {
  std::string arguments;
  std::string kernel;
  int64_t bytes_moved = 0;
  std::vector<Access> accesses;
  bool finds_accesses = false;  // They are known only once it has run; see ordering::ReportAccesses.
};

}  // namespace foothill
