#pragma once

#include <cstdint>
#include <mutex>
#include <optional>

#include "core/error.h"

namespace foothill {

// Holds the first failure of a stream's work until a call returns it.
class FailureSlot {
 public:
  struct Failure {
    Error error;
    uint64_t number;  // 0 if it is not the slot's own
  };

  // Takes the exception being handled. `call` is what queued the work, if the message does not say.
  void RememberCurrentError(const char* call) noexcept;

  // Throws the failure, if there is one, and forgets it.
  void Report();

  // For events, which pass a failure on and leave it for the stream's own waiters too.
  std::optional<Failure> Peek() const noexcept;
  [[noreturn]] void PassOn(const Failure& failure);

  // For when no call is left that could return the failure.
  void PrintUnlessTold() noexcept;

 private:
  mutable std::mutex mutex_;
  std::optional<Error> error_;
  uint64_t number_ = 0;
  bool told_ = false;
};

}  // namespace foothill
