#pragma once

#include <string>

namespace foothill {

// What the environment has switched on. It is read once.
struct Diagnostics {
  // Fails if a variable has a wrong value.
  static const Diagnostics& Get();

  bool observes_tasks() const { return log_level > 0 || !trace_path.empty(); }
  bool needs_task_details() const { return strict || observes_tasks(); }

  bool strict;             // FOOTHILL_CHECK
  bool blocking;           // ASCEND_LAUNCH_BLOCKING
  int log_level;           // FOOTHILL_LOG
  std::string trace_path;  // FOOTHILL_TRACE
};

}  // namespace foothill
