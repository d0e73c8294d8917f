#include "runtime/memory.h"

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>

#include "core/error.h"
#include "core/fork_safe_mutex.h"
#include "core/integer_math.h"
#include "core/machine.h"
#include "core/parallel.h"
#include "runtime/accelerator.h"
#include "runtime/device.h"
#include "runtime/diagnostics/leaks.h"
#include "runtime/diagnostics/ordering.h"
#include "runtime/diagnostics/settings.h"
#include "runtime/fork.h"
#include "runtime/pages.h"
#include "runtime/stream_registry.h"

namespace foothill {
namespace {

// A freed block keeps its addresses for a while, so that a late use is recognised and cannot hit a new owner.
constexpr size_t kQuarantinedBlocks = 256;
constexpr size_t kQuarantinedBytes = size_t{64} << 30;  // Addresses only: large blocks give their pages back.

struct Allocation {
  MemoryBlock block;
  std::shared_ptr<Pages> pages;  // null if the memory is CUDA's, or reserved
};

struct Heap {
  Allocation* Holding(const void* pointer) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    const auto after = allocations.upper_bound(address);
    if (after == allocations.begin()) return nullptr;
    Allocation& candidate = std::prev(after)->second;
    return address - candidate.block.begin < candidate.block.padded_size ? &candidate : nullptr;
  }

  void ShrinkQuarantine(size_t most_bytes) {
    for (; quarantine.size() > kQuarantinedBlocks || quarantined_bytes > most_bytes; quarantine.pop_front()) {
      quarantined_bytes -= allocations.extract(quarantine.front()).mapped().block.padded_size;
    }
  }

  // Running kernels take it, so nothing that waits for a thread may happen under it.
  ForkSafeMutex mutex;
  std::map<uintptr_t, Allocation> allocations;
  size_t used = 0;
  std::atomic<uint64_t> releases = 0;
  std::deque<uintptr_t> quarantine;
  size_t quarantined_bytes = 0;
};

Heap& heap = *new Heap;  // Never destroyed: clients free memory from static destructors.

size_t Capacity() {
  static const size_t capacity = UsableMemoryBytes();
  return capacity;
}

// The caller holds the heap's mutex.
size_t Unallocated() { return Capacity() - std::min(heap.used, Capacity()); }

void CheckUnallocated(size_t size) {
  Check(size <= Unallocated(), ACL_ERROR_RT_MEMORY_ALLOCATION, "size is ", size, " bytes, but only ",
        Unallocated(), " of this machine's ", Capacity(), " bytes of memory are unallocated");
}

std::shared_ptr<Pages> TakePages(size_t size, size_t padded_size) {
  const std::lock_guard lock(heap.mutex);
  CheckUnallocated(size);
  auto pages = std::make_shared<Pages>(padded_size);
  if (pages->data() == nullptr) {
    heap.ShrinkQuarantine(0);
    pages = std::make_shared<Pages>(padded_size);
  }
  Check(pages->data() != nullptr, ACL_ERROR_RT_MEMORY_ALLOCATION, "the system refused to allocate ", size,
        " bytes");
  return pages;
}

std::atomic<bool> accepts_host_memory = false;

bool IsDeviceMemory(const void* pointer) {
  const std::optional<MemoryBlock> block = FindBlock(pointer);
  return block && block->kind == MemoryKind::kDevice;
}

// Pinned memory needs no context here, but CUDA opens one for it.
int32_t DeviceForPinnedMemory() {
  if (IsAlive(KernelScope::ContextOfThisThread())) return CurrentOrResetContext()->device;
  Check(DeviceCount() > 0, ACL_ERROR_RT_NO_DEVICE,
        "pinned memory needs a GPU, but ASCEND_RT_VISIBLE_DEVICES hides them all");
  return 0;
}

// Without padding, so that compute-sanitizer sees the smallest overrun.
void* AllocateThrough(const Accelerator& accelerator, MemoryKind kind, size_t size) {
  RequireOwnDevices();
  const auto context = kind == MemoryKind::kDevice ? CurrentContext() : nullptr;
  const int32_t device = context ? context->device : DeviceForPinnedMemory();
  void* data = size < kMaxExtent ? accelerator.Allocate(kind, GpuOf(device), size) : nullptr;
  Check(data != nullptr, ACL_ERROR_RT_MEMORY_ALLOCATION, "size is ", size,
        " bytes, but CUDA has no room for that ", context ? "on the GPU" : "in pinned memory");
  {
    const MemoryBlock block{reinterpret_cast<uintptr_t>(data), size, size, kind, device};
    const std::lock_guard lock(heap.mutex);
    heap.allocations.emplace(block.begin, Allocation{block, nullptr});
  }
  if (!Diagnostics::Get().strict) return data;
  if (context) {
    context->null_stream->gpu_queue()->Fill(data, kPoisonByte, size);
    context->null_stream->Drain();
  } else {
    Poison(data, size);
  }
  return data;
}

}  // namespace

const char* AllocatorName(MemoryKind kind) {
  return kind == MemoryKind::kDevice ? "aclrtMalloc" : "aclrtMallocHost";
}

void* Allocate(MemoryKind kind, size_t size, size_t extra_padding) {
  Check(size > 0, ACL_ERROR_INVALID_PARAM, "size is 0, but must be positive");
  WatchForLeaks();
  if (const Accelerator* accelerator = CurrentAccelerator()) return AllocateThrough(*accelerator, kind, size);
  const size_t padded_size = RoundUp(std::min<size_t>(size, kMaxExtent), 32) + extra_padding;
  std::shared_ptr<Pages> pages = TakePages(size, padded_size);
  void* data = pages->data();
  if (Diagnostics::Get().strict) Poison(data, padded_size);

  const std::lock_guard lock(heap.mutex);
  CheckUnallocated(size);
  const MemoryBlock block{reinterpret_cast<uintptr_t>(data), size, padded_size, kind};
  heap.allocations.emplace(block.begin, Allocation{block, std::move(pages)});
  heap.used += padded_size;
  return data;
}

void Free(MemoryKind kind, const char* name, void* pointer) {
  Check(pointer != nullptr, ACL_ERROR_INVALID_PARAM, name, " is null");
  if (kind == MemoryKind::kDevice || UsesCuda()) RequireOwnDevices();
  if (KernelScope::IsActive()) return;
  if (const auto block = FindBlock(pointer); block && !block->freed) ordering::HostFrees(name, *block);
  DrainStreams();
  const size_t spare_addresses = std::min(kQuarantinedBytes, CurrentAddressSpace().Spare());
  std::unique_lock lock(heap.mutex);
  Allocation* allocation = heap.Holding(pointer);
  Check(allocation != nullptr, ACL_ERROR_RT_PARAM_INVALID, name, " (", pointer, ") did not come from ",
        AllocatorName(kind), UsesCuda() ? ", or has been freed" : ", or was freed long ago");
  MemoryBlock& block = allocation->block;
  Check(!block.is_reserved, ACL_ERROR_RT_INVALID_MEMORY_TYPE, name,
        " came from aclrtReserveMemAddress, not from ", AllocatorName(kind));
  Check(!block.freed, ACL_ERROR_RT_PARAM_INVALID, name, " (", pointer, ") has already been freed");
  const size_t offset = reinterpret_cast<uintptr_t>(pointer) - block.begin;
  Check(offset == 0, ACL_ERROR_RT_PARAM_INVALID, name, " points ", offset,
        " bytes into a block, not at its start");
  Check(block.kind == kind, ACL_ERROR_RT_INVALID_MEMORY_TYPE, name, " came from ", AllocatorName(block.kind),
        ", not from ", AllocatorName(kind));

  // A GPU's addresses cannot be kept without its memory, which is too scarce for a quarantine.
  if (allocation->pages == nullptr) {
    const int32_t gpu = GpuOf(block.device);
    heap.allocations.erase(reinterpret_cast<uintptr_t>(pointer));
    lock.unlock();
    return CurrentAccelerator()->Release(kind, gpu, pointer);
  }
  heap.quarantine.push_back(block.begin);
  heap.quarantined_bytes += block.padded_size;
  block.freed = true;
  ++heap.releases;
  heap.used -= block.padded_size;
  const std::shared_ptr<Pages> pages = allocation->pages;
  heap.ShrinkQuarantine(spare_addresses);
  lock.unlock();
  pages->GiveBackContents();
}

void ReplaceBlocks(uintptr_t begin, size_t size, const std::vector<MemoryBlock>& blocks) {
  std::map<uintptr_t, Allocation> added;
  for (const MemoryBlock& block : blocks) added.emplace(block.begin, Allocation{block, nullptr});
  const std::lock_guard lock(heap.mutex);
  heap.allocations.erase(heap.allocations.lower_bound(begin), heap.allocations.lower_bound(begin + size));
  heap.allocations.merge(added);
  ++heap.releases;
}

void Charge(size_t size) {
  const std::lock_guard lock(heap.mutex);
  CheckUnallocated(size);
  heap.used += size;
}

void Refund(size_t size) {
  const std::lock_guard lock(heap.mutex);
  heap.used -= size;
}

uint64_t ReleaseCount() { return heap.releases; }

std::optional<MemoryBlock> FindBlock(const void* address) {
  const std::lock_guard lock(heap.mutex);
  const Allocation* allocation = heap.Holding(address);
  return allocation != nullptr ? std::optional(allocation->block) : std::nullopt;
}

std::shared_ptr<const void> KeepAddressesOf(const void* address) {
  const std::lock_guard lock(heap.mutex);
  const Allocation* allocation = heap.Holding(address);
  return allocation != nullptr ? allocation->pages : nullptr;
}

bool CheckBounds(int32_t code, const char* name, const void* pointer, int64_t begin, int64_t end) {
  const std::optional<MemoryBlock> block = FindBlock(pointer);
  if (!block) return false;
  Check(!block->freed, code, name,
        block->is_reserved ? " points to reserved addresses at which nothing is mapped"
                           : " points into memory that has been freed");
  const auto offset = static_cast<int64_t>(reinterpret_cast<uintptr_t>(pointer) - block->begin);
  Check(offset + begin >= 0, code, name, " starts ", -(offset + begin), " bytes before its ",
        block->is_reserved ? "mapped range" : "allocation");
  if (offset + end <= static_cast<int64_t>(block->size)) return true;
  const auto overrun = [&] {
    return Concat(name, " reaches to byte ", offset + end, " of ",
                  block->is_reserved ? "a mapped range" : "an allocation", " of ", block->size, " bytes");
  };
  if (offset + end > static_cast<int64_t>(block->padded_size)) Fail(code, overrun());
  static std::atomic<bool> warned = false;
  if (Diagnostics::Get().strict && !warned.exchange(true)) {
    std::fprintf(stderr, "foothill: strict mode: warning: %s, which only its padding makes safe\n",
                 overrun().c_str());
  }
  return true;
}

void CheckOnDevice(int32_t code, const char* name, const void* pointer) {
  if (UsesCuda()) {
    return Check(IsDeviceMemory(pointer), code, name, " (", pointer,
                 ") is host memory or has been freed, but on the CUDA device it must come from aclrtMalloc");
  }
  if (!Diagnostics::Get().strict || accepts_host_memory) return;
  Check(IsDeviceMemory(pointer), code, "strict mode: ", name, " (", pointer,
        ") is host memory, but must come from aclrtMalloc");
}

void CheckOnHost(int32_t code, const char* name, const void* pointer) {
  if (!Diagnostics::Get().strict && !UsesCuda()) return;
  Check(!IsDeviceMemory(pointer), code, UsesCuda() ? "" : "strict mode: ", name, " (", pointer,
        ") came from aclrtMalloc, but must be host memory");
}

void CheckOnGpu(int32_t code, const char* name, const void* pointer, int32_t device) {
  const std::optional<MemoryBlock> block = FindBlock(pointer);
  if (!block || block->kind != MemoryKind::kDevice) return;
  Check(block->device == device, code, name, " is in the memory of device ", block->device,
        ", but the stream belongs to device ", device);
}

void AcceptHostMemory() { accepts_host_memory = true; }

void Poison(void* memory, size_t bytes) {
  ParallelRanges(static_cast<int64_t>(bytes), 2 << 20, [&](int64_t begin, int64_t end) {
    std::memset(static_cast<char*>(memory) + begin, kPoisonByte, end - begin);
  });
}

LiveBlocks LiveBlocksOf(MemoryKind kind) {
  const std::lock_guard lock(heap.mutex);
  LiveBlocks live;
  for (const auto& entry : heap.allocations) {
    const MemoryBlock& block = entry.second.block;
    if (block.freed || block.is_reserved || block.kind != kind) continue;
    ++live.count;
    live.bytes += block.size;
  }
  return live;
}

MemoryUsage CurrentMemoryUsage() {
  const AddressSpace space = CurrentAddressSpace();
  const std::lock_guard lock(heap.mutex);
  const size_t total = std::min(Capacity(), space.limit);
  return {std::min({Unallocated(), space.room + heap.quarantined_bytes, total}), total};
}

}  // namespace foothill
