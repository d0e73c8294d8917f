// One simulated vector core, for the length of one block.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "ascendc/detail/engine.h"
#include "ascendc/machine/atomic_log.h"
#include "ascendc/machine/fiber.h"
#include "ascendc/machine/launch_info.h"
#include "core/error.h"

namespace foothill::ascendc {

// What one InitBuffer handed out.
struct BufferSet {
  CallSite site;
  AscendC::TPosition position;
  uint32_t begin;
  uint32_t bytes_each;
  uint32_t count;
  uint32_t arena;
  uint32_t id;  // 0 once it has been released, and the slot may be used again.

  // The rest is for queues.
  bool is_queue = false;
  int depth = 0;
  uint32_t next_to_try = 0;
  std::vector<bool> taken;
  std::deque<LocalView> enqueued;
};

// Why a core is not running.
struct Pause {
  enum class Reason {
    kReady,
    kPolling,  // It keeps reading the same GM, so it lets the others run.
    kBarrier,
    kRaiseFlag,
    kAwaitFlag,
    kArrive,
    kAwaitGroup,
    kFinished,
  };
  Reason reason = Reason::kReady;
  Call call{"", CallSite::Here()};
  int64_t cores = 0;  // How many are waited for, or whose flag or arrival it is.
  int64_t event = 0;  // For a group, how often each must have arrived.
  const void* group = nullptr;
};

class Core {
 public:
  static constexpr int kEventKinds = 64;
  static constexpr int kEventIds = 8;

  Core(const LaunchInfo& launch, int64_t index);

  // The core that this thread is running, or null.
  static Core* Current() { return current_; }

  // Runs the kernel until it pauses, finishes or fails.
  void Run();
  // Unwinds a paused core.
  void Cancel();
  // From the kernel's side: hands control to the scheduler until it lets this core go on.
  void Wait(const Pause& why);

  // From a signal handler: if the fault comes of a stack overrun, fails the core and does not return.
  void AbandonIfOverrun(uintptr_t address, uintptr_t stack_pointer);
  bool HasOverrunStack() const {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < stack_end_;
  }

  // Keeps this core's view of GM coherent with its own atomics, and notices polling.
  void BeforeGlobalAccess(const Call& call, uintptr_t begin, uintptr_t end, bool write);

  uint8_t* ub() const { return fiber_->ub(); }
  void NoteUbUse(int64_t end) { fiber_->NoteUbUse(end); }

  const LaunchInfo& launch;
  const int64_t index;
  const uint64_t serial;  // Unique in the process.

  Pause pause;
  std::optional<Error> failure;
  bool wrote_global = false;  // Since the scheduler last looked.
  AtomicLog atomics;

  std::vector<BufferSet> buffers;
  uint32_t last_id = 0;
  void* pipe = nullptr;
  const Arena* pipe_arena = nullptr;
  uint8_t* workspace;
  std::optional<Call> first_key_test;
  bool has_matched_key = false;
  std::vector<uint8_t> missing_element;  // Stands in for one in padding that only the card has.

  bool counter_mode = false;
  std::array<uint64_t, 2> mask = {AscendC::FULL_MASK, AscendC::FULL_MASK};
  Atomic atomic_mode = Atomic::kNone;
  Type atomic_type = Type::kFloat;
  float dequant_scale = 1;
  std::array<uint16_t, 4> merged_counts = {};
  std::array<std::array<uint32_t, kEventIds>, kEventKinds> raised_flags = {};
  std::array<uint8_t, kEventKinds> reserved_event_ids = {};

  // Warnings already given or suppressed, so that a loop does not take the process-wide lock.
  struct Warned {
    const char* file;
    int line;
    int rule;
    int64_t cause;
    bool operator==(const Warned&) const = default;
  };
  std::vector<Warned> warned;

 private:
  static void Main(void* core);
  void WarnOfUnmatchedKey() const;

  // Every call reads it, and the default model would cost a call into the loader each time.
  [[gnu::tls_model("initial-exec")]] static inline constinit thread_local Core* current_ = nullptr;
  Fiber::Lease fiber_;
  uintptr_t stack_end_ = 0;
  bool cancelled_ = false;
  bool abandoned_ = false;
  int reads_in_slice_ = 0;
  AddressRange slice_{UINTPTR_MAX, 0};
  AddressRange previous_slice_;
};

}  // namespace foothill::ascendc
