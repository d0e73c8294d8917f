#include "ascendc/machine/global_memory.h"

#include <sys/mman.h>

#include <deque>
#include <map>
#include <mutex>
#include <shared_mutex>
#include <tuple>

#include "ascendc/machine/checker.h"
#include "ascendc/tikicpulib.h"
#include "runtime/memory.h"

namespace foothill::ascendc {
namespace {

// Each GmAlloc is followed by this much unusable address space. A pointer that overshoots, even by the system
// workspace, is then still traced to its allocation instead of landing in a neighbour.
constexpr size_t kGapBytes = 2 * kSystemWorkspaceBytes;
// Freed blocks keep their addresses for a while, so that a use after GmFree can be named.
constexpr size_t kRememberedFrees = 64;

class DebugHeap {
 public:
  static DebugHeap& Get() {
    static auto* heap = new DebugHeap;  // Never destroyed: static destructors may call GmFree.
    return *heap;
  }

  void* Allocate(size_t bytes) {
    if (bytes > CurrentMemoryUsage().total) return nullptr;
    void* pointer = mmap(nullptr, bytes + kGapBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (pointer == MAP_FAILED) return nullptr;
    if (mprotect(pointer, bytes, PROT_READ | PROT_WRITE) != 0) {
      munmap(pointer, bytes + kGapBytes);
      return nullptr;
    }
    const std::lock_guard lock(mutex_);
    blocks_[reinterpret_cast<uintptr_t>(pointer)] = {bytes, false};
    return pointer;
  }

  bool Free(void* pointer) {
    const std::lock_guard lock(mutex_);
    const auto block = blocks_.find(reinterpret_cast<uintptr_t>(pointer));
    if (block == blocks_.end() || block->second.freed) return false;
    block->second.freed = true;
    // Mapping over the block gives its pages back but keeps its addresses.
    std::ignore = mmap(pointer, block->second.bytes + kGapBytes, PROT_NONE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_FIXED, -1, 0);
    freed_.push_back(block);
    if (freed_.size() > kRememberedFrees) {
      munmap(reinterpret_cast<void*>(freed_.front()->first), freed_.front()->second.bytes + kGapBytes);
      blocks_.erase(freed_.front());
      freed_.pop_front();
    }
    return true;
  }

  std::optional<GlobalBlock> Find(uintptr_t address) const {
    const std::shared_lock lock(mutex_);
    auto block = blocks_.upper_bound(address);
    if (block == blocks_.begin()) return std::nullopt;
    --block;
    const uintptr_t end = block->first + block->second.bytes;
    if (address >= end + kGapBytes) return std::nullopt;
    return GlobalBlock{{block->first, end}, end, "GmAlloc", block->second.freed};
  }

 private:
  struct Block {
    size_t bytes;
    bool freed;
  };
  mutable std::shared_mutex mutex_;
  std::map<uintptr_t, Block> blocks_;
  std::deque<std::map<uintptr_t, Block>::iterator> freed_;
};

}  // namespace

std::optional<GlobalBlock> FindGlobalBlock(uintptr_t address) {
  if (auto block = DebugHeap::Get().Find(address)) return block;
  const std::optional<MemoryBlock> block = FindBlock(reinterpret_cast<const void*>(address));
  if (!block) return std::nullopt;
  return GlobalBlock{{block->begin, block->begin + block->size},
                     block->begin + RoundUpToBlock(static_cast<int64_t>(block->size)),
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
  void* pointer = engine_::DebugHeap::Get().Allocate(bytes);
  if (pointer == nullptr)
    engine_::PrintError(foothill::Concat("GmAlloc: there is no room for ", bytes, " bytes"));
  return pointer;
}

void GmFree(void* pointer) {
  if (pointer == nullptr || engine_::DebugHeap::Get().Free(pointer)) return;
  engine_::PrintError(
      foothill::Concat("GmFree: ", pointer, " did not come from GmAlloc, or was already freed"));
}

}  // namespace AscendC
