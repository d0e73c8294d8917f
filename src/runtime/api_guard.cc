#include "runtime/api_guard.h"

#include <array>
#include <cstdio>
#include <new>

#include "core/float_mode.h"
#include "runtime/diagnostics/observer.h"

namespace foothill {
namespace {

// Not a std::string: recording must not fail, and must work from static destructors.
thread_local std::array<char, 4096> recent_message;

int32_t Record(const char* call, int32_t code, const char* message) {
  std::snprintf(recent_message.data(), recent_message.size(), "%s: %s", call, message);
  LogCall(call, code, message);
  return code;
}

}  // namespace

int32_t Guard(const char* call, FunctionRef<void()> body) noexcept {
  const DefaultFloatMode float_mode;
  return GuardWithoutFloats(call, body);
}

int32_t GuardWithoutFloats(const char* call, FunctionRef<void()> body) noexcept {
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

}  // namespace foothill
