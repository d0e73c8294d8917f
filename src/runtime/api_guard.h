// The boundary between C callers and code that throws.
#pragma once

#include <cstdint>

#include "core/error.h"
#include "core/function_ref.h"

namespace foothill {

// Runs the body of the C function `call`, in the default floating-point mode. Returns 0, or the code of what
// the body threw, and then keeps "call: message" for aclGetRecentErrMsg.
int32_t Guard(const char* call, FunctionRef<void()> body) noexcept;

// For the most frequent calls, if they do no floating-point arithmetic: reading the mode is slow.
int32_t GuardWithoutFloats(const char* call, FunctionRef<void()> body) noexcept;

// For C functions that return something other than a code, and null or zero on failure.
template <class Body>
auto GuardValue(const char* call, const Body& body) noexcept {
  decltype(body()) value{};
  Guard(call, [&] { value = body(); });
  return value;
}

const char* RecentErrorMessage();

// Dereferences an argument, or fails with `code`.
template <class T>
T& NonNull(const char* name, T* pointer, int32_t code = ACL_ERROR_INVALID_PARAM) {
  Check(pointer != nullptr, code, name, " is null");
  return *pointer;
}

}  // namespace foothill
