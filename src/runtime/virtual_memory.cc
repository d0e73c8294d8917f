#include "runtime/virtual_memory.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <functional>
#include <map>
#include <mutex>
#include <utility>

#include "core/error.h"
#include "core/integer_math.h"
#include "core/layout.h"
#include "runtime/device.h"
#include "runtime/diagnostics/ordering.h"
#include "runtime/diagnostics/settings.h"
#include "runtime/fork.h"
#include "runtime/memory.h"
#include "runtime/pages.h"
#include "runtime/stream_registry.h"

namespace foothill {
namespace {

constexpr int32_t kInvalid = ACL_ERROR_RT_PARAM_INVALID;

struct Reservation {
  using Mappings = std::map<uintptr_t, std::shared_ptr<PhysicalMemory>>;

  // Tells the bounds checks what is mapped. Mappings that touch make one block, since a tensor may span them.
  void Publish(const Mappings& mapped) const {
    std::vector<MemoryBlock> blocks;
    const auto extend_to = [&](uintptr_t end, bool is_gap) {
      const uintptr_t start = blocks.empty() ? begin : blocks.back().begin + blocks.back().size;
      if (end == start) return;
      if (blocks.empty() || blocks.back().freed != is_gap)
        blocks.push_back({start, 0, 0, MemoryKind::kDevice, 0, is_gap, true});
      blocks.back().padded_size = blocks.back().size += end - start;
    };
    for (const auto& [address, memory] : mapped) {
      extend_to(address, true);
      extend_to(address + memory->size(), false);
    }
    extend_to(begin + size, true);
    ReplaceBlocks(begin, size, blocks);
  }

  uintptr_t begin;
  size_t size;
  Mappings mappings;
};

std::mutex reservations_mutex;
// Never destroyed: clients unmap from static destructors.
auto& reservations = *new std::map<uintptr_t, Reservation>;

std::unique_lock<std::mutex> Lock() {
  RequireOwnDevices();
  return std::unique_lock(reservations_mutex);
}

Reservation& Holding(const void* pointer) {
  Check(pointer != nullptr, ACL_ERROR_INVALID_PARAM, "virPtr is null");
  const auto address = reinterpret_cast<uintptr_t>(pointer);
  const auto after = reservations.upper_bound(address);
  Check(after != reservations.begin() && address - std::prev(after)->first < std::prev(after)->second.size,
        kInvalid, "virPtr (", pointer,
        ") is not in a range from aclrtReserveMemAddress, or that has been released");
  return std::prev(after)->second;
}

size_t SizeOfMappingAt(const void* pointer) {
  const Reservation::Mappings& mappings = Holding(pointer).mappings;
  const auto mapping = mappings.find(reinterpret_cast<uintptr_t>(pointer));
  Check(mapping != mappings.end(), kInvalid, "virPtr (", pointer, ") is not the start of a mapping");
  return mapping->second->size();
}

// Pages can be mapped twice only if they belong to a file. One sparse file holds them all, so that handles
// cost no descriptors.
struct PageFile {
  int64_t Extend(size_t bytes) {
    const std::lock_guard lock(mutex);
    if (descriptor < 0) descriptor = memfd_create("foothill", MFD_CLOEXEC);
    Check(descriptor >= 0 && ftruncate(descriptor, size + static_cast<int64_t>(bytes)) == 0,
          ACL_ERROR_RT_MEMORY_ALLOCATION, "the system refused to allocate ", bytes, " bytes");
    return std::exchange(size, size + bytes);
  }

  std::mutex mutex;
  int descriptor = -1;
  int64_t size = 0;
};

PageFile page_file;

}  // namespace

PhysicalMemory::PhysicalMemory(size_t size) : size_(size) {
  Check(size > 0 && size % kGranule == 0, ACL_ERROR_INVALID_PARAM, "size is ", size,
        ", but must be a positive multiple of the granularity, ", kGranule);
  Charge(size);
  try {
    offset_ = page_file.Extend(size);
  } catch (...) {
    Refund(size);
    throw;
  }
}

PhysicalMemory::~PhysicalMemory() {
  fallocate(page_file.descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, offset_,
            static_cast<int64_t>(size_));
  Refund(size_);
}

void PhysicalMemory::ShowAt(void* address) {
  Check(mmap(address, size_, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, page_file.descriptor, offset_) !=
            MAP_FAILED,
        ACL_ERROR_RT_MEMORY_ALLOCATION, "the system refused to map ", size_, " bytes");
  if (std::exchange(is_fresh_, false) && Diagnostics::Get().strict) Poison(address, size_);
}

void* ReserveAddresses(size_t size) {
  Check(size > 0, ACL_ERROR_INVALID_PARAM, "size is 0, but must be positive");
  const auto lock = Lock();
  const size_t rounded = RoundUp(std::min<size_t>(size, kMaxExtent), kGranule);
  std::unique_ptr<char, std::function<void(char*)>> range(MapAligned(rounded, kGranule, PROT_NONE),
                                                          [rounded](char* begin) { munmap(begin, rounded); });
  Check(range != nullptr, ACL_ERROR_RT_MEMORY_ALLOCATION, "size is ", size,
        " bytes, but the system has no such range of addresses to spare");
  const auto begin = reinterpret_cast<uintptr_t>(range.get());
  std::map<uintptr_t, Reservation> added{{begin, {begin, rounded}}};
  added[begin].Publish({});
  reservations.merge(added);
  return range.release();
}

void ReleaseAddresses(void* begin) {
  if (KernelScope::IsActive()) return;
  const auto lock = Lock();
  const Reservation& reservation = Holding(begin);
  const size_t offset = reinterpret_cast<uintptr_t>(begin) - reservation.begin;
  Check(offset == 0, kInvalid, "virPtr points ", offset, " bytes into a reserved range, not at its start");
  Check(reservation.mappings.empty(), kInvalid, "virPtr still has ", reservation.mappings.size(),
        " mappings; call aclrtUnmapMem first");
  ReplaceBlocks(reservation.begin, reservation.size, {});
  munmap(begin, reservation.size);
  reservations.erase(reinterpret_cast<uintptr_t>(begin));
}

void Map(void* begin, size_t size, std::shared_ptr<PhysicalMemory> memory) {
  Check(size == memory->size(), ACL_ERROR_INVALID_PARAM, "size is ", size, ", but must be all of handle's ",
        memory->size(), " bytes");
  const auto lock = Lock();
  Reservation& reservation = Holding(begin);
  const auto address = reinterpret_cast<uintptr_t>(begin);
  const size_t offset = address - reservation.begin;
  Check(offset % kGranule == 0, kInvalid, "virPtr is ", offset,
        " bytes into its reserved range, which is not a multiple of the granularity, ", kGranule);
  Check(size <= reservation.size - offset, kInvalid, "the mapping would reach to byte ", offset + size,
        " of a reserved range of ", reservation.size, " bytes");
  Reservation::Mappings mappings = reservation.mappings;
  const auto after = mappings.lower_bound(address + size);
  Check(after == mappings.begin() || std::prev(after)->first + std::prev(after)->second->size() <= address,
        kInvalid, "virPtr (", begin, ") and size overlap addresses that are already mapped");
  mappings.emplace(address, std::move(memory)).first->second->ShowAt(begin);
  reservation.Publish(mappings);
  reservation.mappings.swap(mappings);
}

void Unmap(void* begin) {
  if (KernelScope::IsActive()) return;
  const auto address = reinterpret_cast<uintptr_t>(begin);
  auto lock = Lock();
  size_t size = SizeOfMappingAt(begin);
  lock.unlock();
  ordering::HostFrees("virPtr", {address, size, size, MemoryKind::kDevice});
  DrainStreams();

  lock.lock();
  size = SizeOfMappingAt(begin);
  Reservation& reservation = Holding(begin);
  Reservation::Mappings mappings = reservation.mappings;
  mappings.erase(address);
  reservation.Publish(mappings);
  reservation.mappings.swap(mappings);
  // Replacing the pages in one step keeps the addresses reserved.
  Check(mmap(begin, size, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0) !=
            MAP_FAILED,
        ACL_ERROR_RT_MEMORY_FREE, "the system refused to unmap ", size, " bytes");
}

}  // namespace foothill
