// What the harness tells AddressSanitizer. Without it, these do nothing.
#pragma once

#include <cstddef>

extern "C" {
[[gnu::weak]] void __asan_poison_memory_region(const volatile void* address, size_t size);
[[gnu::weak]] void __asan_unpoison_memory_region(const volatile void* address, size_t size);
[[gnu::weak]] void __sanitizer_start_switch_fiber(void** token, const void* stack, size_t size);
[[gnu::weak]] void __sanitizer_finish_switch_fiber(void* token, const void** old_stack, size_t* old_size);
}

namespace foothill::host {

inline void Forbid(const void* address, size_t size) {
  if (__asan_poison_memory_region != nullptr) __asan_poison_memory_region(address, size);
}

inline void Allow(const void* address, size_t size) {
  if (__asan_unpoison_memory_region != nullptr) __asan_unpoison_memory_region(address, size);
}

inline void* StartStackSwitch(const void* stack, size_t size) {
  void* token = nullptr;
  if (__sanitizer_start_switch_fiber != nullptr) __sanitizer_start_switch_fiber(&token, stack, size);
  return token;
}

inline void FinishStackSwitch(void* token, const void** old_stack, size_t* old_size) {
  if (__sanitizer_finish_switch_fiber != nullptr) __sanitizer_finish_switch_fiber(token, old_stack, old_size);
}

}  // namespace foothill::host
