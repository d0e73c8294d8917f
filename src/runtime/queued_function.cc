#include "runtime/queued_function.h"

#include <algorithm>
#include <atomic>
#include <mutex>
#include <new>

#include "core/fork_safe_mutex.h"
#include "core/integer_math.h"

namespace foothill {
namespace {

// Pieces are cut from it in order, and it is freed with the last. A small one, since a repeatable executor
// may keep it for long.
struct alignas(std::max_align_t) Slab {
  static constexpr int64_t kBytes = 16 << 10;
  // Stands for the pieces still to be cut, so that cutting one need not touch the count.
  static constexpr int64_t kOpen = INT64_MAX;

  void Drop(int64_t count) {
    if (pieces.fetch_sub(count, std::memory_order_acq_rel) == count) ::operator delete(this);
  }

  std::atomic<int64_t> pieces = kOpen;
};

struct alignas(std::max_align_t) PieceHeader {
  Slab* slab;
};

struct Cutter {
  ForkSafe<BriefMutex> mutex;
  Slab* slab = nullptr;
  std::byte* next = nullptr;
  std::byte* end = nullptr;
  int64_t pieces = 0;
};

Cutter& cutter = *new Cutter;  // Never destroyed: static destructors may still launch work.

}  // namespace

void* TakeQueueMemory(size_t bytes) {
  const int64_t size = RoundUp(sizeof(PieceHeader) + bytes, alignof(std::max_align_t));
  const std::lock_guard lock(cutter.mutex);
  if (cutter.end - cutter.next < size) {
    const int64_t room = std::max(size, Slab::kBytes);
    auto* memory = static_cast<std::byte*>(::operator new(sizeof(Slab) + room));
    if (cutter.slab != nullptr) cutter.slab->Drop(Slab::kOpen - cutter.pieces);
    cutter.slab = new (memory) Slab;
    cutter.next = memory + sizeof(Slab);
    cutter.end = cutter.next + room;
    cutter.pieces = 0;
  }
  ++cutter.pieces;
  return new (std::exchange(cutter.next, cutter.next + size)) PieceHeader{cutter.slab} + 1;
}

void ReturnQueueMemory(void* memory) noexcept { (static_cast<PieceHeader*>(memory) - 1)->slab->Drop(1); }

}  // namespace foothill
