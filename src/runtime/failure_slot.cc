#include "runtime/failure_slot.h"

#include <cstdio>
#include <new>
#include <utility>

namespace foothill {

void FailureSlot::RememberCurrentError(const char* call) noexcept {
  const std::lock_guard lock(mutex_);
  if (error_ && !told_) return;
  ++number_;
  told_ = false;
  try {
    error_ = CurrentError();
    if (call != nullptr)
      error_ = Error(error_->code(), Concat("work queued by ", call, " failed: ", error_->what()));
  } catch (const std::bad_alloc&) {
    error_ = CurrentError();
  }
}

void FailureSlot::Report() {
  const std::lock_guard lock(mutex_);
  if (std::optional<Error> error = std::exchange(error_, std::nullopt)) throw *std::move(error);
}

std::optional<FailureSlot::Failure> FailureSlot::Peek() const noexcept {
  const std::lock_guard lock(mutex_);
  if (!error_) return std::nullopt;
  try {
    return Failure{*error_, number_};
  } catch (const std::bad_alloc&) {
    return Failure{CurrentError(), 0};
  }
}

void FailureSlot::PassOn(const Failure& failure) {
  const std::lock_guard lock(mutex_);
  if (failure.number == number_) told_ = true;
  throw Error(failure.error);
}

void FailureSlot::PrintUnlessTold() noexcept {
  const std::lock_guard lock(mutex_);
  if (!error_ || std::exchange(told_, true)) return;
  std::fprintf(stderr, "foothill: error: no call has returned this failure (%d): %s\n", error_->code(),
               error_->what());
}

}  // namespace foothill
