#include "core/thread_scratch.h"

#include <pthread.h>

#include <memory>

#include "core/error.h"
#include "core/integer_math.h"

namespace foothill {

struct ThreadScratch::Arena {
  static constexpr int64_t kCapacity = 2 << 20;  // Only the pages that get used cost memory.

  // A key and not a thread_local object, which on the main thread would die before static destructors have
  // run.
  static Arena& OfThisThread() {
    static const pthread_key_t key = [] {
      pthread_key_t created{};
      const int status = pthread_key_create(&created, [](void* arena) { delete static_cast<Arena*>(arena); });
      Check(status == 0, ACL_ERROR_RT_RESOURCE_ALLOC_FAIL, "the process has no thread-local keys left");
      return created;
    }();
    if (void* existing = pthread_getspecific(key)) return *static_cast<Arena*>(existing);
    std::unique_ptr<Arena> arena(new Arena);
    if (pthread_setspecific(key, arena.get()) != 0) throw std::bad_alloc();
    return *arena.release();
  }

  int64_t used = 0;
  alignas(64) std::byte bytes[kCapacity];
};

ThreadScratch::ThreadScratch() : arena_(Arena::OfThisThread()), start_(arena_.used) {}

ThreadScratch::~ThreadScratch() { arena_.used = start_; }

void* ThreadScratch::TakeBytes(int64_t bytes) {
  // The extra lines keep tiles with power-of-two sizes out of each other's cache sets.
  const int64_t end = arena_.used + RoundUp(bytes, 64) + 5 * 64;
  Check(end <= Arena::kCapacity, ACL_ERROR_INTERNAL_ERROR, "a kernel asked for ", end,
        " bytes of thread scratch");
  void* tile = arena_.bytes + arena_.used;
  arena_.used = end;
  return tile;
}

}  // namespace foothill
