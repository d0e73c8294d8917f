#include "ascendc/machine/global_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <deque>
#include <map>
#include <mutex>
#include <tuple>

#include "ascendc/machine/checker.h"
#include "ascendc/tikicpulib.h"
#include "core/fork_safe_mutex.h"
#include "core/integer_math.h"
#include "core/machine.h"
#include "runtime/declared_memory.h"
#include "runtime/device.h"
#include "runtime/memory.h"

namespace foothill::ascendc {
namespace {

// Each GmAlloc is followed by this much unusable address space. A pointer that overshoots, even by the system
// workspace, is then still traced to its allocation instead of landing in a neighbour.
constexpr size_t kWidestGap = 2 * kSystemWorkspaceBytes;
// Under a limit on addresses, the gaps are made for this many blocks.
constexpr size_t kUsualBlocks = 256;
// Freed blocks keep their addresses for a while, so that a use after GmFree can be named.
constexpr size_t kRememberedFrees = 64;

class DebugHeap {
 public:
  void* Allocate(size_t bytes) {
    if (bytes > CurrentMemoryUsage().total) return nullptr;
    const size_t gap = std::clamp(CurrentAddressSpace().Spare(kUsualBlocks), PageSize(), kWidestGap);
    const size_t span = RoundUp(bytes + gap, PageSize());
    const auto reserve = [&] { return mmap(nullptr, span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0); };
    const std::lock_guard lock(mutex_);
    void* pointer = reserve();
    if (pointer == MAP_FAILED) {
      ForgetFreesBeyond(0);
      pointer = reserve();
    }
    if (pointer == MAP_FAILED) return nullptr;
    if (mprotect(pointer, bytes, PROT_READ | PROT_WRITE) != 0) {
      munmap(pointer, span);
      return nullptr;
    }
    blocks_[reinterpret_cast<uintptr_t>(pointer)] = {bytes, span, false};
    return pointer;
  }

  bool Free(void* pointer) {
    const size_t spare_addresses = CurrentAddressSpace().Spare();
    const std::lock_guard lock(mutex_);
    const auto block = blocks_.find(reinterpret_cast<uintptr_t>(pointer));
    if (block == blocks_.end() || block->second.freed) return false;
    block->second.freed = true;
    // Other cores may still be using the block when a kernel's exit runs a static destructor.
    if (KernelScope::IsActive()) return true;
    // Mapping over the block gives its pages back but keeps its addresses.
    std::ignore =
        mmap(pointer, block->second.span, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    freed_.push_back(block);
    freed_span_ += block->second.span;
    ForgetFreesBeyond(spare_addresses);
    return true;
  }

  std::optional<GlobalBlock> Find(uintptr_t address) const {
    const std::lock_guard lock(mutex_);
    auto block = blocks_.upper_bound(address);
    if (block == blocks_.begin()) return std::nullopt;
    --block;
    if (address >= block->first + block->second.span) return std::nullopt;
    const uintptr_t end = block->first + block->second.bytes;
    return GlobalBlock{{block->first, end}, end, "GmAlloc", block->second.freed};
  }

 private:
  struct Block {
    size_t bytes;
    size_t span;  // with the gap
    bool freed;
  };

  void ForgetFreesBeyond(size_t most_span) {
    for (; freed_.size() > kRememberedFrees || freed_span_ > most_span; freed_.pop_front()) {
      const auto oldest = freed_.front();
      munmap(reinterpret_cast<void*>(oldest->first), oldest->second.span);
      freed_span_ -= oldest->second.span;
      blocks_.erase(oldest);
    }
  }

  mutable ForkSafeMutex mutex_;
  std::map<uintptr_t, Block> blocks_;
  std::deque<std::map<uintptr_t, Block>::iterator> freed_;
  size_t freed_span_ = 0;
};

DebugHeap& debug_heap = *new DebugHeap;  // Never destroyed: static destructors may call GmFree.

}  // namespace

std::optional<GlobalBlock> FindGlobalBlock(uintptr_t address) {
  if (auto block = debug_heap.Find(address)) return block;
  const std::optional<MemoryBlock> block = FindBlock(reinterpret_cast<const void*>(address));
  const std::optional<DeclaredBlock> declared =
      block && !block->freed ? std::nullopt : FindDeclaredBlock(address);
  // A block's neighbour lies where its padding would, and may be host memory that the kernel was given.
  const bool means_device = Core::Current() != nullptr && Core::Current()->launch.only_device_memory;
  if (declared && (means_device || address - declared->begin < std::max<size_t>(declared->size, 1))) {
    return GlobalBlock{{declared->begin, declared->begin + declared->size},
                       declared->begin + declared->padded_size,
                       declared->origin,
                       false,
                       false};
  }
  if (!block) return std::nullopt;
  return GlobalBlock{{block->begin, block->begin + block->size},
                     block->begin + block->padded_size,
                     AllocatorName(block->kind),
                     block->freed};
}

AddressRange FindAllocation(const void* pointer) {
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  if (const Core* core = Core::Current()) {
    for (const AddressRange& range : core->launch.argument_allocations) {
      if (address >= range.begin && address < range.end) return range;
    }
  }
  const std::optional<GlobalBlock> block = FindGlobalBlock(address);
  return block && !block->freed ? block->range : AddressRange{};
}

}  // namespace foothill::ascendc

namespace AscendC {

void* GmAlloc(size_t bytes) {
  void* pointer = engine_::debug_heap.Allocate(bytes);
  if (pointer == nullptr)
    engine_::PrintError(foothill::Concat("GmAlloc: there is no room for ", bytes, " bytes"));
  return pointer;
}

void GmFree(void* pointer) {
  if (pointer == nullptr || engine_::debug_heap.Free(pointer)) return;
  engine_::PrintError(
      foothill::Concat("GmFree: ", pointer, " did not come from GmAlloc, or was already freed"));
}

}  // namespace AscendC
