// FOOTHILL_LOG and FOOTHILL_TRACE.
#pragma once

#include <cstdint>

#include "core/function_ref.h"
#include "runtime/diagnostics/task_details.h"

namespace foothill {

struct StreamIdentity {
  uint64_t number;  // unique in the process
  int32_t device;
  bool is_null_stream;
};

// Runs a task, and reports it whether or not it throws. `details` may be null.
void RunObserved(const StreamIdentity& stream, const char* call, const TaskDetails* details,
                 FunctionRef<void()> work);

// Reports a C call that has ended, if the log level asks for that.
void LogCall(const char* call, int32_t code, const char* message) noexcept;

// Creates the trace file, if there is to be one, or says why it cannot.
void OpenTrace();

}  // namespace foothill
