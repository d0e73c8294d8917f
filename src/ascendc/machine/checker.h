// The hardware's rules, and the wording of what breaks them.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>

#include "ascendc/machine/core.h"
#include "ascendc/watch/touch.h"
#include "core/error.h"

namespace foothill::ascendc {

// Every message ends with its rule's name; docs/ascendc-checker.md lists them.
enum class Rule {
  kAlignment,
  kUbCapacity,
  kUbBounds,
  kBufferBounds,
  kGmBounds,
  kTensorBounds,
  kUninitialised,
  kCopyLength,
  kQueue,
  kQueueDepth,
  kBufferCount,
  kEvent,
  kRange,
  kType,
  kShape,
  kOverlap,
  kTemporary,
  kDeadlock,
  kAssertion,
  kTilingKey,
  kStack,
  kCubeCapacity,
  kCubeBounds,
  kPosition,
  kCoreKind,
  kTiling,
  kPipeline,
  kUnwritten,
};

// The one mistake behind warnings at many lines of a kernel: one of these, or a number for one of its buffers
// or arguments.
using Cause = int64_t;
constexpr Cause kThisCall = -2;
constexpr Cause kWholeKernel = -1;

std::string DescribeBreach(const Core& core, const Call& call, Rule rule, std::string_view problem);
Error StackOverrun(const Core& core);
void PrintError(std::string_view message);
// For mistakes that have no launch to fail.
[[noreturn]] void ExitWithError(std::string_view message);

// One call by the kernel on this thread's core.
class Checker {
 public:
  explicit Checker(const Call& call) : core(CoreFor(call)), call(call) {}

  template <class... Parts>
  [[noreturn]] void Fail(Rule rule, const Parts&... parts) const {
    FailWith<internal::Decayed<Parts>...>(rule, parts...);
  }
  template <class... Parts>
  void Require(bool condition, Rule rule, const Parts&... parts) const {
    if (!condition) Fail(rule, parts...);
  }
  void RequireRange(const char* name, int64_t value, int64_t low, int64_t high) const {
    if (value < low || value > high) FailRange(name, value, low, high);
  }
  // Bounds a count or a stride, so that arithmetic on it cannot overflow.
  void RequireCount(const char* name, int64_t value) const { RequireRange(name, value, 0, INT32_MAX); }

  // `describe` is called only if the warning is shown: once for each place and rule, and once for each cause.
  template <class Describe>
  void Warn(Rule rule, Cause cause, const Describe& describe) const {
    if (IsNewWarning(rule, cause)) ShowWarning(rule, describe());
  }
  template <class Describe>
  void Warn(Rule rule, const Describe& describe) const {
    Warn(rule, kThisCall, describe);
  }
  Cause CauseOf(const LocalView& view) const;
  Cause CauseOf(const GlobalView& view) const;

  // Checks `bytes` from the start of an operand of a vector call or copy, and gives them.
  Touch Local(const char* name, const LocalView& view, int64_t bytes) const {
    if ((reinterpret_cast<uintptr_t>(view.data) % kBlockBytes != 0 || view.high_nibble) && bytes > 0) {
      Misaligned(name, view, false);
    }
    return {name, &view, LocalBytes(name, view, 0, bytes), bytes};
  }
  // The same for a reduction's output, whose alignment only earns a warning.
  Touch LocalResult(const char* name, const LocalView& view, int64_t bytes) const {
    if (reinterpret_cast<uintptr_t>(view.data) % kBlockBytes != 0 && bytes > 0) Misaligned(name, view, true);
    return {name, &view, LocalBytes(name, view, 0, bytes), bytes};
  }
  // With no rule on alignment. `offset` is in bytes from the start of the tensor.
  uint8_t* LocalBytes(const char* name, const LocalView& view, int64_t offset, int64_t bytes) const {
    const uint64_t begin = UbOffset(view) + static_cast<uint64_t>(offset);
    const uint64_t end = std::min<uint64_t>(view.buffer_end, core.usable_ub_bytes);
    if (begin < view.buffer_begin || begin > end || bytes > static_cast<int64_t>(end - begin)) {
      if (bytes == 0) return core.ub();
      ExamineUbAccess(name, view, static_cast<int64_t>(begin), bytes);
    }
    return core.ub() + begin;
  }
  // An operand in whichever memory it lies in. With no `alignment`, it is the memory's own.
  Touch OnChip(const char* name, const LocalView& view, int64_t offset, int64_t bytes,
               int64_t alignment = 0) const;
  void RequireIn(const char* name, const LocalView& view, std::initializer_list<Memory> memories) const;
  uint8_t* Global(const char* name, const GlobalView& view, int64_t offset, int64_t bytes) const;
  // The same for an access that is made now, which may have to wait for this core's own atomics.
  Touch AccessGlobal(const char* name, const GlobalView& view, int64_t offset, int64_t bytes,
                     bool write) const {
    uint8_t* address = Global(name, view, offset, bytes);
    const auto begin = reinterpret_cast<uintptr_t>(address);
    core.BeforeGlobalAccess(call, begin, begin + bytes, write);
    return {name, nullptr, address, bytes};
  }
  // How many of the bytes exist. It is fewer where Global has let an access into padding that only the card
  // has.
  int64_t Existing(const void* address, int64_t bytes) const {
    const auto begin = reinterpret_cast<uintptr_t>(address);
    return begin >= existing_end_ ? 0
                                  : static_cast<int64_t>(std::min<uint64_t>(bytes, existing_end_ - begin));
  }

  uint64_t UbOffset(const LocalView& view) const {
    return reinterpret_cast<uintptr_t>(view.data) - reinterpret_cast<uintptr_t>(core.ub());
  }
  int64_t OffsetInMemory(const LocalView& view) const {
    return static_cast<int64_t>(reinterpret_cast<uintptr_t>(view.data) -
                                reinterpret_cast<uintptr_t>(core.StartOf(MemoryOf(view.position))));
  }
  // As in "src0 (VECIN buffer 1 of the queue set up at add.cpp:20, UB bytes 256 to 512)".
  std::string Describe(const char* name, const LocalView& view) const;

  Core& core;
  const Call& call;

 private:
  static Core& CoreFor(const Call& call) {
    Core* core = Core::Current();
    if (core == nullptr) OutsideKernel(call);
    if (core->HasOverrunStack()) FailStack(*core);
    return *core;
  }
  template <class... Parts>
  [[noreturn, gnu::cold, gnu::noinline]] void FailWith(Rule rule, Parts... parts) const {
    Throw(rule, Concat(parts...));
  }

  [[noreturn]] static void OutsideKernel(const Call& call);
  [[noreturn]] static void FailStack(Core& core);
  [[noreturn]] void Throw(Rule rule, std::string_view problem) const;
  [[noreturn]] void FailRange(const char* name, int64_t value, int64_t low, int64_t high) const;
  const BufferSet* BuffersOf(const LocalView& view) const;
  bool IsNewWarning(Rule rule, Cause cause) const;
  void ShowWarning(Rule rule, std::string_view problem) const;
  void RequireAssigned(const char* name, const LocalView& view) const;
  void Misaligned(const char* name, const LocalView& view, bool only_warn,
                  int64_t alignment = kBlockBytes) const;
  void ExamineUbAccess(const char* name, const LocalView& view, int64_t begin, int64_t bytes) const;
  void CheckBounds(const char* name, const LocalView& view, int64_t begin, int64_t bytes) const;
  // Whether the access is in an allocation's padding.
  bool LeavesAllocation(const char* name, const GlobalView& view, uintptr_t begin, int64_t bytes) const;

  mutable uintptr_t existing_end_ = UINTPTR_MAX;
};

std::string DescribePlace(const CallSite& site);
std::string DescribeCall(const Call& call);
std::string DescribeQueue(const BufferSet& queue);

inline bool Overlap(const uint8_t* a, int64_t a_bytes, const uint8_t* b, int64_t b_bytes) {
  return a < b + b_bytes && b < a + a_bytes;
}

}  // namespace foothill::ascendc
