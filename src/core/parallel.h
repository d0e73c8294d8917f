#pragma once

#include <algorithm>
#include <cstdint>

#include "core/function_ref.h"
#include "core/integer_math.h"
#include "foothill/foothill.h"

namespace foothill {

// About how many elements one chunk should cover: enough to pay for waking a thread, and few enough that a
// large tensor keeps many cores busy. Work of one chunk stays on the calling thread.
constexpr int64_t kChunkElements = 32 * 1024;

// Larger tensors get larger chunks, which cost less to start, once there are enough for 64 cores to share
// evenly.
constexpr int64_t ChunkElementsFor(int64_t total_elements) {
  return std::clamp(RoundUp(total_elements / 256, 1024), kChunkElements, 8 * kChunkElements);
}

// Calls body(0) to body(chunks - 1), in any order and on any threads; no two calls are sure to run at once.
// Results stay the same for every thread count as long as chunk bounds depend on the shape alone. If calls
// throw, the remaining chunks are dropped and one of the exceptions is rethrown. A nested loop stays on its
// thread.
void ParallelFor(int64_t chunks, FunctionRef<void(int64_t chunk)> body);

// Covers [0, count) with ranges of `grain`; the last may be shorter.
template <class Body>
void ParallelRanges(int64_t count, int64_t grain, const Body& body) {
  ParallelFor(DivideRoundingUp(count, grain),
              [&](int64_t chunk) { body(chunk * grain, std::min(count, (chunk + 1) * grain)); });
}

// The most chunks in any loop that this thread has started since it last asked.
int64_t TakeLargestChunkCount();

// How many threads a loop started on this thread would use.
int ThreadCount();
void SetThreadCount(int count);

// While the program keeps saying that it is busy queueing work, one of Foothill's threads leaves it a core.
void SpareCoreForProgram(bool is_busy);

// Loops then run on the application's threads. Null undoes it.
void BorrowThreadPool(const foothillThreadPool* pool);
// For Foothill's own threads, which must not enter the application's pool.
void IgnoreBorrowedPoolOnThisThread();

}  // namespace foothill
