#include "gpu_memory.h"

#include <sys/mman.h>

#include <algorithm>
#include <cstring>
#include <map>

#include "core/integer_math.h"
#include "sanitizer.h"

namespace foothill::host {
namespace {

constexpr size_t kAlignment = 256;
constexpr size_t kRedZone = 1024;
// Tests reserve gigabytes to touch a few bytes, so only this much of an allocation is set to NaN.
constexpr size_t kMostBytesSpoiled = 64 << 20;

struct Arena {
  char* base = static_cast<char*>(
      mmap(nullptr, kGpuMemoryBytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  std::map<const char*, size_t> sizes;
  size_t allocated = 0;
};

Arena& TheArena() {
  static auto* arena = new Arena;  // Never destroyed: clients free memory from static destructors.
  return *arena;
}

size_t SpanOf(size_t size) { return kRedZone + RoundUp(size, kAlignment) + kRedZone; }

void MarkRedZones(void (*mark)(const void*, size_t), const char* data, size_t size) {
  mark(data - kRedZone, kRedZone);
  mark(data + size, SpanOf(size) - kRedZone - size);
}

void ProtectUsedPart(int protection) {
  const Arena& arena = TheArena();
  if (arena.sizes.empty()) return;
  const auto& [last, size] = *arena.sizes.rbegin();
  mprotect(arena.base, last - kRedZone + SpanOf(size) - arena.base, protection);
}

}  // namespace

void* AllocateOnGpu(size_t size) {
  Arena& arena = TheArena();
  if (size > kGpuMemoryBytes || arena.base == MAP_FAILED) return nullptr;
  char* data = arena.base + kRedZone;
  for (const auto& [taken, taken_size] : arena.sizes) {
    if (data + SpanOf(size) <= taken) break;
    data = const_cast<char*>(taken) + SpanOf(taken_size);
  }
  if (data + SpanOf(size) > arena.base + kGpuMemoryBytes) return nullptr;
  arena.sizes[data] = size;
  arena.allocated += size;
  const GpuAccess access;
  std::memset(data - kRedZone, 0xFF, std::min(SpanOf(size), kMostBytesSpoiled));
  MarkRedZones(Forbid, data, size);
  return data;
}

bool FreeOnGpu(void* pointer) {
  const auto entry = TheArena().sizes.extract(static_cast<char*>(pointer));
  if (!entry) return false;
  TheArena().allocated -= entry.mapped();
  MarkRedZones(Allow, entry.key(), entry.mapped());
  return true;
}

size_t AllocatedGpuBytes() { return TheArena().allocated; }

bool IsGpuAddress(const void* pointer) {
  return reinterpret_cast<uintptr_t>(pointer) - reinterpret_cast<uintptr_t>(TheArena().base) <
         kGpuMemoryBytes;
}

bool IsWithinOneAllocation(const void* pointer, size_t size) {
  const auto* begin = static_cast<const char*>(pointer);
  const auto after = TheArena().sizes.upper_bound(begin);
  return after != TheArena().sizes.begin() &&
         begin + size <= std::prev(after)->first + std::prev(after)->second;
}

GpuAccess::GpuAccess() { ProtectUsedPart(PROT_READ | PROT_WRITE); }

GpuAccess::~GpuAccess() { ProtectUsedPart(PROT_NONE); }

}  // namespace foothill::host
