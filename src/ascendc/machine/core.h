// One simulated core, of either kind, for the length of one block.
#pragma once

#include <array>
#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "ascendc/detail/engine.h"
#include "ascendc/machine/atomic_log.h"
#include "ascendc/machine/fiber.h"
#include "ascendc/machine/kernel_kind.h"
#include "ascendc/machine/launch_info.h"
#include "ascendc/watch/pipes.h"
#include "core/error.h"
#include "core/function_ref.h"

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
  pipe_t producer = PIPE_ALL;
  pipe_t consumer = PIPE_ALL;
  struct Buffer {
    bool is_taken = false;
    Clock freed;
  };
  std::vector<Buffer> buffers;
  struct Passed {
    LocalView tensor;
    pipe_t consumer;
    Clock signal;
  };
  std::deque<Passed> enqueued;
};

class FootprintPart;
class MatmulState;

// Pieces of one call's work, which any thread may do while the core waits.
struct SharedWork {
  int64_t pieces;
  FunctionRef<void(int64_t piece)> run;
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
    kAwaitSignal,
    kAwaitScout,
    kShare,
    kFinished,
  };
  static constexpr int64_t kEveryCore = -1;

  Reason reason = Reason::kReady;
  Call call{"", CallSite::Here()};
  int64_t cores = 0;  // How many are waited for, or whose flag or arrival it is.
  int64_t event = 0;  // For a group, how often each must have arrived.
  const void* group = nullptr;
  const SharedWork* work = nullptr;
};

// What CrossCoreSetFlag sends.
struct Signal {
  enum Mode { kAmongKind, kAmongVectors, kToOtherKind };
  static constexpr int kIds = 16;
  static constexpr int kSharedProductId = kIds;  // The Matmul object's own.

  int mode;
  int id;
  auto operator<=>(const Signal&) const = default;
};

class Core {
 public:
  static constexpr int kEventKinds = 64;
  static constexpr int kEventIds = 8;

  enum class Role {
    kFirst,  // A vector core, or a cube core in a kernel that has no other.
    kCubeOfGroup,
    kScout,  // Runs as a cube core, without effect, until the kernel's kind shows.
  };

  Core(const LaunchInfo& launch, const LaunchKind& launch_kind, Role role, int64_t index);
  ~Core();

  // The core that this thread is running, or null.
  static Core* Current() { return current_; }

  // Runs the kernel until it pauses, finishes or fails.
  void Run();
  // Unwinds a paused core.
  void Cancel();
  // From the kernel's side: hands control to the scheduler until it lets this core go on.
  void Wait(const Pause& why);
  // From the kernel's side: ends it here, as a success.
  [[noreturn]] void Leave();

  const KindClaim& claim() const { return launch_kind.settled ? *launch_kind.settled : evidence.claim; }
  KernelKind kind() const { return claim().kind; }
  bool is_cube() const { return role != Role::kFirst || kind().vectors == 0; }
  bool is_scout() const { return role == Role::kScout; }
  int64_t group() const { return is_cube() ? index : index / kind().vectors; }

  // From a signal handler: if the fault comes of a stack overrun, fails the core and does not return.
  void AbandonIfOverrun(uintptr_t address, uintptr_t stack_pointer);
  bool HasOverrunStack() const {
    return reinterpret_cast<uintptr_t>(__builtin_frame_address(0)) < stack_end_;
  }

  // Keeps this core's view of GM coherent with its own atomics, and notices polling.
  void BeforeGlobalAccess(const Call& call, uintptr_t begin, uintptr_t end, bool write);

  uint8_t* ub() const { return fiber_->ub(); }
  uint8_t* StartOf(Memory memory) const { return fiber_->StartOf(memory); }
  void NoteUse(Memory memory, int64_t end) { fiber_->NoteUse(memory, end); }

  void StartWatcher(bool auto_sync);
  bool is_watched() const { return watcher != nullptr || footprint != nullptr; }

  const LaunchInfo& launch;
  const LaunchKind& launch_kind;
  const Role role;
  const int64_t index;    // Among the cores of its kind.
  const uint64_t serial;  // Unique in the process.

  Pause pause;
  std::optional<Error> failure;
  bool wrote_global = false;  // Since the scheduler last looked.
  AtomicLog atomics;
  std::map<Signal, int64_t> signals;  // How often each was sent since the scheduler last looked.

  Watcher* watcher = nullptr;          // Null if the checker is off.
  FootprintPart* footprint = nullptr;  // Null unless strict mode wants it.

  KindEvidence evidence;
  // 0 until the core is known to be a vector core, so that the bounds check finds that out too.
  uint64_t usable_ub_bytes = 0;

  std::vector<BufferSet> buffers;
  uint32_t last_id = 0;
  void* pipe = nullptr;
  const Arena* pipe_arena = nullptr;
  // What the TPipe hands out in the cube unit's memories, for which its own Arena has no room.
  std::array<Arena, kMemories.size()> cube_arenas = {};
  std::map<uint32_t, Memory> cube_pools;  // by Arena::id
  std::map<const void*, std::shared_ptr<MatmulState>> matmuls;
  uint8_t* workspace;
  std::optional<Call> first_key_test;
  bool has_matched_key = false;
  std::vector<uint8_t> missing_element;  // Stands in for one that must not be touched.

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

// As in "cube core 3", or "core 3" in a kernel that has only vector cores.
std::string NameOfCore(KernelKind kind, bool is_cube, int64_t index);
inline std::string NameOf(const Core& core) { return NameOfCore(core.kind(), core.is_cube(), core.index); }

}  // namespace foothill::ascendc
