#pragma once

#include <cstdint>

#if defined(__x86_64__)
#include <xmmintrin.h>
#endif

namespace foothill {

// While it lives, the thread rounds to nearest, keeps subnormals and traps nothing. Applications change these
// per thread (-ffast-math does), and results must not depend on which thread computed a chunk.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : saved_(Read()) {
    if (differs()) Write(kDefault);
  }
  ~DefaultFloatMode() {
    if (differs()) Write(saved_);
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

 private:
#if defined(__x86_64__)
  static constexpr uint64_t kDefault = 0x1F80;
  static constexpr uint64_t kStatusFlags = 0x3F;
  static uint64_t Read() { return _mm_getcsr(); }
  static void Write(uint64_t mode) { _mm_setcsr(static_cast<unsigned>(mode)); }
#elif defined(__aarch64__)
  static constexpr uint64_t kDefault = 0;
  static constexpr uint64_t kStatusFlags = 0;
  static uint64_t Read() {
    uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode;
  }
  static void Write(uint64_t mode) { asm volatile("msr fpcr, %0" : : "r"(mode)); }
#else
  static constexpr uint64_t kDefault = 0;
  static constexpr uint64_t kStatusFlags = 0;
  static uint64_t Read() { return kDefault; }
  static void Write(uint64_t /*mode*/) {}
#endif

  bool differs() const { return (saved_ & ~kStatusFlags) != kDefault; }

  uint64_t saved_;
};

}  // namespace foothill
