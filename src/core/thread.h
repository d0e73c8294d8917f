// How Foothill's own threads start and wait.
#pragma once

#include <chrono>
#include <functional>
#include <thread>

#include "core/function_ref.h"

namespace foothill {

// The thread takes no signal but those that its own faults raise, so the application's go where it expects
// them. Throws std::system_error if there are no threads to be had.
std::thread StartThread(const char* name, std::function<void()> body);

// Sleeping and waking cost more than a small operator does, so a waiter first keeps looking for about
// `patience`. False if it should now sleep.
bool SpinUntil(FunctionRef<bool()> condition, std::chrono::microseconds patience);

}  // namespace foothill
