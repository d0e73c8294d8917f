#include "runtime/api_guard.h"

#include <pthread.h>

#include <array>
#include <cstdio>
#include <new>

#include "runtime/diagnostics/leaks.h"
#include "runtime/diagnostics/observer.h"
#include "runtime/diagnostics/settings.h"

namespace foothill {
namespace {

// Not a std::string: recording must not fail, and must work from static destructors.
thread_local std::array<char, 4096> recent_message;

bool in_forked_child = false;

int32_t Record(const char* call, int32_t code, const char* message) {
  std::snprintf(recent_message.data(), recent_message.size(), "%s: %s", call, message);
  LogCall(call, code, message);
  return code;
}

}  // namespace

int32_t Guard(const char* call, FunctionRef<void()> body) noexcept {
  if (in_forked_child) {
    return Record(
        call, ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
        "this process was forked from one that was already using a device; fork before the first use, "
        "or start the child with exec (in Python, the \"spawn\" start method)");
  }
  try {
    try {
      body();
      LogCall(call, ACL_SUCCESS, "");
      return ACL_SUCCESS;
    } catch (...) {
      const Error error = CurrentError();
      return Record(call, error.code(), error.what());
    }
  } catch (const std::bad_alloc&) {
    return Record(call, ACL_ERROR_BAD_ALLOC, "out of memory");
  }
}

const char* RecentErrorMessage() { return recent_message.data(); }

void NoteFirstUse() {
  [[maybe_unused]] static const int registered = [] {
    if (Diagnostics::Get().strict) ReportLeaksAtExit();
    return pthread_atfork(nullptr, nullptr, [] { in_forked_child = true; });
  }();
}

}  // namespace foothill
