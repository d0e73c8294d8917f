#include "ascendc/machine/checker.h"

#include <dlfcn.h>

#include <algorithm>
#include <cstdio>
#include <cstdlib>
#include <mutex>
#include <set>
#include <tuple>

#include "ascendc/machine/global_memory.h"
#include "core/fork_safe_mutex.h"

namespace foothill::ascendc {
namespace {

const char* NameOf(Rule rule) {
  constexpr std::array kNames = {
      "alignment",     "ub-capacity", "ub-bounds", "buffer-bounds", "gm-bounds",    "tensor-bounds",
      "uninitialised", "copy-length", "queue",     "queue-depth",   "buffer-count", "event",
      "range",         "type",        "shape",     "overlap",       "temporary",    "deadlock",
      "assertion",     "tiling-key",  "stack",     "cube-capacity", "cube-bounds",  "position",
      "core-kind",     "tiling",      "pipeline",  "unwritten"};
  static_assert(kNames.size() == static_cast<size_t>(Rule::kUnwritten) + 1);
  return kNames[static_cast<size_t>(rule)];
}

void PrintLine(const char* severity, std::string_view message) {
  std::fflush(stdout);
  std::fputs(Concat("foothill: ", severity, ": ", message, "\n").c_str(), stderr);
}

struct Warnings {
  ForkSafeMutex mutex;
  std::set<std::tuple<std::string, int, Rule>> places;
  std::set<std::tuple<std::string, Cause, Rule>> causes;  // by kernel
};

Warnings& warnings = *new Warnings;  // Never destroyed: streams may still be running at exit.

bool IsFirstInProcess(const std::string& kernel, const CallSite& site, Rule rule, Cause cause) {
  const std::lock_guard lock(warnings.mutex);
  if (cause != kThisCall && !warnings.causes.emplace(kernel, cause, rule).second) return false;
  return warnings.places.emplace(site.file, site.line, rule).second;
}

// A kernel's constant tables are in GM on the card.
bool IsInLoadedImage(uintptr_t address) {
  Dl_info info;
  return dladdr(reinterpret_cast<const void*>(address), &info) != 0;
}

}  // namespace

std::string DescribePlace(const CallSite& site) { return Concat(site.file, ":", site.line); }

std::string DescribeCall(const Call& call) {
  return call.site.line > 0 ? Concat(call.name, " at ", DescribePlace(call.site)) : call.name;
}

std::string DescribeQueue(const BufferSet& queue) {
  return Concat("the ", NameOf(queue.position), " queue set up at ", DescribePlace(queue.site));
}

std::string DescribeBreach(const Core& core, const Call& call, Rule rule, std::string_view problem) {
  return Concat("kernel ", core.launch.kernel_name, ", ", NameOf(core), ": ", DescribeCall(call), ": ",
                problem, " [", NameOf(rule), "]");
}

Error StackOverrun(const Core& core) {
  const std::string problem =
      Concat("its local variables and calls need more than the ", Fiber::kKernelStackBytes >> 10,
             " KiB that it has here; keep large arrays in UB or GM");
  return {ACL_ERROR_RT_VECTOR_CORE_EXCEPTION,
          DescribeBreach(core, {"the stack overran", CallSite::Here("", 0)}, Rule::kStack, problem)};
}

void PrintError(std::string_view message) { PrintLine("error", message); }

void ExitWithError(std::string_view message) {
  PrintError(message);
  std::exit(EXIT_FAILURE);
}

void Checker::OutsideKernel(const Call& call) {
  ExitWithError(Concat(DescribeCall(call),
                       " was called outside a kernel launch; start kernels with ICPU_RUN_KF, "
                       "ACLRT_LAUNCH_KERNEL or <<<...>>>"));
}

void Checker::FailStack(Core& core) { throw Error(core.failure.emplace(StackOverrun(core))); }

void Checker::Throw(Rule rule, std::string_view problem) const {
  // Kept on the core as well, so that a kernel that catches exceptions still fails.
  core.failure.emplace(ACL_ERROR_RT_VECTOR_CORE_EXCEPTION, DescribeBreach(core, call, rule, problem));
  throw Error(*core.failure);
}

void Checker::FailRange(const char* name, int64_t value, int64_t low, int64_t high) const {
  Fail(Rule::kRange, name, " is ", value, ", but must be from ", low, " to ", high);
}

bool Checker::IsNewWarning(Rule rule, Cause cause) const {
  if (core.is_scout()) return false;
  if (core.launch.check_level != CheckLevel::kOn) return core.launch.check_level == CheckLevel::kStrict;
  const Core::Warned warning{call.site.file, call.site.line, static_cast<int>(rule), cause};
  if (std::find(core.warned.begin(), core.warned.end(), warning) != core.warned.end()) return false;
  core.warned.push_back(warning);
  return IsFirstInProcess(core.launch.kernel_name, call.site, rule, cause);
}

// All the buffers of a queue have one length.
Cause Checker::CauseOf(const LocalView& view) const {
  const BufferSet* set = BuffersOf(view);
  return (set != nullptr ? set->begin : view.buffer_begin) +
         (static_cast<Cause>(MemoryOf(view.position)) << 32);
}

// The argument that the tensor comes from, which is the nearest one below it in the same allocation.
Cause Checker::CauseOf(const GlobalView& view) const {
  const std::vector<uintptr_t>& arguments = core.launch.argument_addresses;
  Cause cause = std::ssize(arguments) + static_cast<Cause>(view.allocation.end - view.allocation.begin);
  uintptr_t nearest = std::max<uintptr_t>(view.allocation.begin, 1);
  for (int64_t i = 0; i < std::ssize(arguments); ++i) {
    if (arguments[i] < nearest || arguments[i] > reinterpret_cast<uintptr_t>(view.data)) continue;
    nearest = arguments[i];
    cause = i;
  }
  return cause;
}

void Checker::ShowWarning(Rule rule, std::string_view problem) const {
  if (core.launch.check_level == CheckLevel::kStrict) Throw(rule, problem);
  PrintLine("warning", DescribeBreach(core, call, rule, problem));
}

const BufferSet* Checker::BuffersOf(const LocalView& view) const {
  const auto found = std::find_if(core.buffers.rbegin(), core.buffers.rend(), [&](const BufferSet& set) {
    return set.id != 0 && set.bytes_each == view.buffer_end - view.buffer_begin &&
           set.position == view.position && view.buffer_begin - set.begin < set.bytes_each * set.count;
  });
  return found != core.buffers.rend() ? &*found : nullptr;
}

std::string Checker::Describe(const char* name, const LocalView& view) const {
  std::string origin = Concat(NameOf(view.position), " tensor");
  if (const BufferSet* set = BuffersOf(view)) {
    origin = set->is_queue
                 ? Concat("buffer ", (view.buffer_begin - set->begin) / set->bytes_each, " of ",
                          DescribeQueue(*set))
                 : Concat("the ", NameOf(set->position), " TBuf set up at ", DescribePlace(set->site));
  }
  return Concat(name, " (", origin, ", ", TraitsOf(MemoryOf(view.position)).name, " bytes ",
                view.buffer_begin, " to ", view.buffer_end, ")");
}

void Checker::RequireAssigned(const char* name, const LocalView& view) const {
  const bool unset = view.buffer_end == 0 && static_cast<uint64_t>(OffsetInMemory(view)) > kUbBytes;
  Require(!unset, Rule::kUninitialised, name,
          " has no memory: it was never assigned, or comes from a TBuf that InitBuffer has not set up");
}

void Checker::RequireIn(const char* name, const LocalView& view,
                        std::initializer_list<Memory> memories) const {
  RequireAssigned(name, view);
  if (std::find(memories.begin(), memories.end(), MemoryOf(view.position)) != memories.end()) return;
  std::string choices;
  for (const Memory memory : memories)
    choices += Concat(choices.empty() ? "" : " or ", TraitsOf(memory).name);
  Fail(Rule::kPosition, Describe(name, view), " must lie in ", choices);
}

void Checker::Misaligned(const char* name, const LocalView& view, bool only_warn, int64_t alignment) const {
  RequireAssigned(name, view);
  const Memory memory = MemoryOf(view.position);
  const auto describe = [&] {
    return Concat(Describe(name, view), " starts at ", TraitsOf(memory).name, " byte ", OffsetInMemory(view),
                  view.high_nibble ? ".5" : "", ", but operands must be aligned to a ", alignment,
                  "-byte boundary");
  };
  if (!only_warn && core.launch.check_level != CheckLevel::kOff) Fail(Rule::kAlignment, describe());
  Warn(Rule::kAlignment, describe);
}

void Checker::ExamineUbAccess(const char* name, const LocalView& view, int64_t begin, int64_t bytes) const {
  RequireIn(name, view, {Memory::kUb});
  if (core.usable_ub_bytes == 0) UseVectorUnit(*this);
  CheckBounds(name, view, begin, bytes);
}

void Checker::CheckBounds(const char* name, const LocalView& view, int64_t begin, int64_t bytes) const {
  const Memory memory = MemoryOf(view.position);
  const MemoryTraits& traits = TraitsOf(memory);
  const auto access = [&] {
    return Concat(Describe(name, view), " is used for ", bytes, " bytes from ", traits.name, " byte ", begin);
  };
  if (begin < 0 || begin > traits.bytes || bytes > traits.bytes - begin) {
    Fail(memory == Memory::kUb ? Rule::kUbBounds : Rule::kCubeBounds, access(), ", which is outside the ",
         traits.bytes, " bytes of ", traits.name);
  }
  if (begin >= view.buffer_begin && begin + bytes <= view.buffer_end) return;
  core.NoteUse(memory, begin + bytes);
  Warn(Rule::kBufferBounds, CauseOf(view), [&] { return access() + ", which reaches beyond its buffer"; });
}

Touch Checker::OnChip(const char* name, const LocalView& view, int64_t offset, int64_t bytes,
                      int64_t alignment) const {
  const Memory memory = MemoryOf(view.position);
  if (bytes == 0) return {name, &view, core.ub()};
  if (alignment == 0) alignment = TraitsOf(memory).alignment;
  if (OffsetInMemory(view) % alignment != 0) Misaligned(name, view, false, alignment);
  if (memory == Memory::kUb) return {name, &view, LocalBytes(name, view, offset, bytes), bytes};
  // TSCM is where a vector core puts operands for its Matmul objects.
  if (view.position != AscendC::TPosition::TSCM || !core.evidence.has_matmul_object) UseCubeUnit(*this);
  const auto begin = static_cast<int64_t>(static_cast<uint64_t>(OffsetInMemory(view)) + offset);
  CheckBounds(name, view, begin, bytes);
  return {name, &view, core.StartOf(memory) + begin, bytes};
}

uint8_t* Checker::Global(const char* name, const GlobalView& view, int64_t offset, int64_t bytes) const {
  const uintptr_t begin = reinterpret_cast<uintptr_t>(view.data) + static_cast<uintptr_t>(offset);
  if (bytes == 0) return core.ub();
  const AddressRange& allocation = view.allocation;
  const bool leaves = begin < allocation.begin || begin > allocation.end ||
                      static_cast<uint64_t>(bytes) > allocation.end - begin;
  const bool in_padding = leaves && LeavesAllocation(name, view, begin, bytes);
  const int64_t declared = view.nibbles / 2 + (view.nibbles & 1);
  if (!in_padding && view.sized && offset > declared - bytes) {
    Warn(Rule::kTensorBounds, CauseOf(view), [&] {
      return Concat(name, " is used ", offset + bytes - declared,
                    " bytes beyond the size given to SetGlobalBuffer");
    });
  }
  return reinterpret_cast<uint8_t*>(begin);
}

bool Checker::LeavesAllocation(const char* name, const GlobalView& view, uintptr_t begin,
                               int64_t bytes) const {
  constexpr uintptr_t kNullPageBytes = 64 << 10;
  const std::optional<GlobalBlock> block =
      FindGlobalBlock(view.allocation.begin != 0 ? view.allocation.begin : begin);
  if (!block) {
    Require(begin >= kNullPageBytes, Rule::kUninitialised, name,
            " is null in GM: SetGlobalBuffer was not called on it, or was given a null pointer");
    // The bounds of ordinary host memory are unknown.
    Require(!core.launch.only_device_memory || IsInLoadedImage(begin), Rule::kGmBounds, name, " is used at ",
            reinterpret_cast<const void*>(begin), ", which is outside every GM allocation");
    return false;
  }
  const auto access = [&] {
    return Concat(name, " (the ", block->range.end - block->range.begin, " bytes from ", block->origin,
                  " at ", reinterpret_cast<const void*>(block->range.begin), ") is used for ", bytes,
                  " bytes from byte ", static_cast<int64_t>(begin - block->range.begin));
  };
  if (block->freed) Fail(Rule::kGmBounds, access(), ", but that GM allocation has been freed");
  if (begin < block->range.begin || begin > block->tolerated_end ||
      static_cast<uint64_t>(bytes) > block->tolerated_end - begin) {
    Fail(Rule::kGmBounds, access(), ", which is outside the GM allocation");
  }
  if (begin + bytes <= block->range.end) return false;
  if (!block->has_padding) existing_end_ = block->range.end;
  Warn(Rule::kGmBounds, CauseOf(view), [&] { return access() + ", which reaches into its padding"; });
  return true;
}

void WarnFieldWraps(const CallSite& site, int64_t value, uint64_t kept, int bits) {
  if (Core::Current() == nullptr) return;
  const Call call{"a parameter struct", site};
  Checker(call).Warn(Rule::kRange, [&] {
    return Concat(value, " does not fit its ", bits, "-bit field, and becomes ", kept);
  });
}

}  // namespace foothill::ascendc
