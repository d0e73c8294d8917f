#include "runtime/memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <atomic>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <mutex>
#include <shared_mutex>

#include "core/error.h"
#include "core/integer_math.h"
#include "core/machine.h"
#include "core/parallel.h"
#include "runtime/accelerator.h"
#include "runtime/api_guard.h"
#include "runtime/device.h"
#include "runtime/diagnostics/ordering.h"
#include "runtime/diagnostics/settings.h"
#include "runtime/stream_registry.h"

namespace foothill {
namespace {

constexpr int64_t kAlignment = 512;
constexpr size_t kSmallestMapped = 128 << 10;
constexpr int64_t kHugePage = 2 << 20;
constexpr int64_t kLargestPage = 64 << 10;

// A freed block keeps its addresses for a while, so that a late use is recognised and cannot hit a new owner.
constexpr size_t kQuarantinedBlocks = 256;
constexpr size_t kQuarantinedBytes = size_t{64} << 30;  // Addresses only: large blocks give their pages back.

// Owns the bytes of one block.
class Pages {
 public:
  explicit Pages(size_t size) {
    if (size < kSmallestMapped) {
      base_ = data_ = std::aligned_alloc(kAlignment, RoundUp(size, kAlignment));
      return;
    }
    const bool huge = size >= kHugePage;
    const size_t length = RoundUp(size, kLargestPage) + (huge ? kHugePage + kLargestPage : 0);
    void* mapped =
        mmap(nullptr, length, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (mapped == MAP_FAILED) return;
    base_ = data_ = mapped;
    mapped_length_ = length;
    if (!huge) return;
    madvise(mapped, length, MADV_HUGEPAGE);
    // Tensors that all began on a huge page would fight over the same cache sets as a kernel walks them in
    // step.
    static std::atomic<int64_t> count = 0;
    const int64_t stagger = count++ * 11 * kAlignment % kLargestPage;
    data_ = reinterpret_cast<void*>(RoundUp(reinterpret_cast<intptr_t>(mapped), kHugePage) + stagger);
  }

  ~Pages() {
    if (mapped_length_ > 0) {
      munmap(base_, mapped_length_);
    } else {
      std::free(base_);
    }
  }

  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;

  void* data() const { return data_; }

  void GiveBackContents() {
    if (mapped_length_ > 0) madvise(base_, mapped_length_, MADV_DONTNEED);
  }

 private:
  void* base_ = nullptr;
  void* data_ = nullptr;
  size_t mapped_length_ = 0;
};

struct Allocation {
  MemoryBlock block;
  std::unique_ptr<Pages> pages;  // null if the memory is CUDA's
};

struct Heap {
  Allocation* Holding(const void* pointer) {
    const auto address = reinterpret_cast<uintptr_t>(pointer);
    const auto after = allocations.upper_bound(address);
    if (after == allocations.begin()) return nullptr;
    Allocation& candidate = std::prev(after)->second;
    return address - candidate.block.begin < candidate.block.padded_size ? &candidate : nullptr;
  }

  void ShrinkQuarantine(size_t most_blocks) {
    for (; quarantine.size() > most_blocks || quarantined_bytes > kQuarantinedBytes; quarantine.pop_front()) {
      quarantined_bytes -= allocations.extract(quarantine.front()).mapped().block.padded_size;
    }
  }

  const size_t capacity = UsableMemoryBytes();
  std::shared_mutex mutex;
  std::map<uintptr_t, Allocation> allocations;
  size_t used = 0;
  std::deque<uintptr_t> quarantine;
  size_t quarantined_bytes = 0;
};

Heap& TheHeap() {
  static auto* heap = new Heap;  // Never destroyed: clients free memory from static destructors.
  return *heap;
}

std::atomic<bool> accepts_host_memory = false;

bool IsDeviceMemory(const void* pointer) {
  const std::optional<MemoryBlock> block = FindBlock(pointer);
  return block && block->kind == MemoryKind::kDevice;
}

// Without padding, so that compute-sanitizer sees the smallest overrun.
void* AllocateThrough(const Accelerator& accelerator, MemoryKind kind, size_t size) {
  const auto context = kind == MemoryKind::kDevice ? CurrentContext() : nullptr;
  const int32_t device = context ? context->device : 0;
  void* data = size < kMaxExtent ? accelerator.Allocate(kind, context ? GpuOf(device) : 0, size) : nullptr;
  Check(data != nullptr, ACL_ERROR_RT_MEMORY_ALLOCATION, "size is ", size,
        " bytes, but CUDA has no room for that ", context ? "on the GPU" : "in pinned memory");
  {
    const MemoryBlock block{reinterpret_cast<uintptr_t>(data), size, size, kind, device};
    const std::lock_guard lock(TheHeap().mutex);
    TheHeap().allocations.emplace(block.begin, Allocation{block, nullptr});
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
  NoteFirstUse();
  if (const Accelerator* accelerator = CurrentAccelerator()) return AllocateThrough(*accelerator, kind, size);
  Heap& heap = TheHeap();
  const std::lock_guard lock(heap.mutex);
  const size_t available = heap.capacity - std::min(heap.used, heap.capacity);
  Check(size <= available, ACL_ERROR_RT_MEMORY_ALLOCATION, "size is ", size, " bytes, but only ", available,
        " of this machine's ", heap.capacity, " bytes of memory are unallocated");

  const size_t padded_size = RoundUp(size, 32) + extra_padding;
  auto pages = std::make_unique<Pages>(padded_size);
  if (pages->data() == nullptr) {
    heap.ShrinkQuarantine(0);
    pages = std::make_unique<Pages>(padded_size);
  }
  void* data = pages->data();
  Check(data != nullptr, ACL_ERROR_RT_MEMORY_ALLOCATION, "the system refused to allocate ", size, " bytes");

  if (Diagnostics::Get().strict) Poison(data, padded_size);
  const MemoryBlock block{reinterpret_cast<uintptr_t>(data), size, padded_size, kind};
  heap.allocations.emplace(block.begin, Allocation{block, std::move(pages)});
  heap.used += padded_size;
  return data;
}

void Free(MemoryKind kind, const char* name, void* pointer) {
  Check(pointer != nullptr, ACL_ERROR_INVALID_PARAM, name, " is null");
  if (const auto block = FindBlock(pointer)) ordering::HostFrees(name, *block);
  DrainStreams();
  Heap& heap = TheHeap();
  const std::lock_guard lock(heap.mutex);
  Allocation* allocation = heap.Holding(pointer);
  Check(allocation != nullptr, ACL_ERROR_RT_PARAM_INVALID, name, " (", pointer, ") did not come from ",
        AllocatorName(kind), UsesCuda() ? ", or has been freed" : ", or was freed long ago");
  MemoryBlock& block = allocation->block;
  Check(!block.freed, ACL_ERROR_RT_PARAM_INVALID, name, " (", pointer, ") has already been freed");
  const size_t offset = reinterpret_cast<uintptr_t>(pointer) - block.begin;
  Check(offset == 0, ACL_ERROR_RT_PARAM_INVALID, name, " points ", offset,
        " bytes into a block, not at its start");
  Check(block.kind == kind, ACL_ERROR_RT_INVALID_MEMORY_TYPE, name, " came from ", AllocatorName(block.kind),
        ", not from ", AllocatorName(kind));

  // A GPU's addresses cannot be kept without its memory, which is too scarce for a quarantine.
  if (allocation->pages == nullptr) {
    heap.allocations.erase(reinterpret_cast<uintptr_t>(pointer));
    return CurrentAccelerator()->Release(kind, pointer);
  }
  heap.quarantine.push_back(block.begin);
  heap.quarantined_bytes += block.padded_size;
  block.freed = true;
  heap.used -= block.padded_size;
  allocation->pages->GiveBackContents();
  heap.ShrinkQuarantine(kQuarantinedBlocks);
}

std::optional<MemoryBlock> FindBlock(const void* address) {
  Heap& heap = TheHeap();
  const std::shared_lock lock(heap.mutex);
  const Allocation* allocation = heap.Holding(address);
  return allocation != nullptr ? std::optional(allocation->block) : std::nullopt;
}

void CheckBounds(int32_t code, const char* name, const void* pointer, int64_t begin, int64_t end) {
  const std::optional<MemoryBlock> block = FindBlock(pointer);
  if (!block) return;
  Check(!block->freed, code, name, " points into memory that has been freed");
  const auto offset = static_cast<int64_t>(reinterpret_cast<uintptr_t>(pointer) - block->begin);
  Check(offset + begin >= 0, code, name, " starts ", -(offset + begin), " bytes before its allocation");
  Check(offset + end <= static_cast<int64_t>(block->size), code, name, " reaches to byte ", offset + end,
        " of an allocation of ", block->size, " bytes");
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
  ParallelRanges(static_cast<int64_t>(bytes), kHugePage, [&](int64_t begin, int64_t end) {
    std::memset(static_cast<char*>(memory) + begin, kPoisonByte, end - begin);
  });
}

LiveBlocks LiveBlocksOf(MemoryKind kind) {
  Heap& heap = TheHeap();
  const std::shared_lock lock(heap.mutex);
  LiveBlocks live;
  for (const auto& entry : heap.allocations) {
    const MemoryBlock& block = entry.second.block;
    if (block.freed || block.kind != kind) continue;
    ++live.count;
    live.bytes += block.size;
  }
  return live;
}

MemoryUsage CurrentMemoryUsage() {
  Heap& heap = TheHeap();
  const std::lock_guard lock(heap.mutex);
  return {heap.capacity - std::min(heap.used, heap.capacity), heap.capacity};
}

}  // namespace foothill
