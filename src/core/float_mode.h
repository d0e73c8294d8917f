#pragma once

#include <cfenv>
#include <cstdint>

namespace foothill {

// While it lives, the thread rounds to nearest, keeps subnormals and traps nothing; afterwards its mode and
// status flags are as they were. Applications change the mode per thread (-ffast-math does), and results must
// not depend on it. Every C call has one, so the usual case only reads registers.
class DefaultFloatMode {
 public:
  DefaultFloatMode() : status_(ReadStatus()), was_default_(IsDefault(status_)) {
    if (was_default_) return;
    std::fegetenv(&saved_);
    std::fesetenv(FE_DFL_ENV);
  }
  ~DefaultFloatMode() {
    if (!was_default_) {
      std::fesetenv(&saved_);
    } else if (ReadStatus() != status_) {
      WriteStatus(status_);
    }
  }
  DefaultFloatMode(const DefaultFloatMode&) = delete;
  DefaultFloatMode& operator=(const DefaultFloatMode&) = delete;

  // After code that may have changed the mode under a DefaultFloatMode.
  static void Reassert() {
    if (!IsDefault(ReadStatus())) std::fesetenv(FE_DFL_ENV);
  }

 private:
#if defined(__x86_64__)
  // MXCSR holds SSE's mode beside its flags. long double has a mode of its own.
  static bool IsDefault(uint64_t status) {
    uint16_t x87 = 0;
    asm volatile("fnstcw %0" : "=m"(x87));
    return (status & ~0x3FU) == 0x1F80 && x87 == 0x037F;
  }
  static uint64_t ReadStatus() { return __builtin_ia32_stmxcsr(); }
  static void WriteStatus(uint64_t status) { __builtin_ia32_ldmxcsr(static_cast<unsigned>(status)); }
#elif defined(__aarch64__)
  static bool IsDefault(uint64_t /*status*/) {
    uint64_t mode = 0;
    asm volatile("mrs %0, fpcr" : "=r"(mode));
    return mode == 0;
  }
  static uint64_t ReadStatus() {
    uint64_t status = 0;
    asm volatile("mrs %0, fpsr" : "=r"(status));
    return status;
  }
  static void WriteStatus(uint64_t status) { asm volatile("msr fpsr, %0" : : "r"(status)); }
#else
  static bool IsDefault(uint64_t /*status*/) { return false; }
  static uint64_t ReadStatus() { return 0; }
  static void WriteStatus(uint64_t /*status*/) {}
#endif

  uint64_t status_;
  bool was_default_;
  std::fenv_t saved_;
};

}  // namespace foothill
