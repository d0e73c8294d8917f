#include "core/parallel.h"

#include <gtest/gtest.h>

#include <atomic>
#include <cfenv>
#include <thread>
#include <vector>

#include "core/error.h"

namespace foothill {
namespace {

TEST(ParallelFor, VisitsEveryChunkOnceEvenWhenNested) {
  std::vector<int> visits(3000);
  ParallelFor(100,
              [&](int64_t outer) { ParallelFor(30, [&](int64_t inner) { ++visits[outer * 30 + inner]; }); });
  EXPECT_EQ(visits, std::vector<int>(3000, 1));
}

TEST(ParallelFor, RethrowsOnTheCallingThread) {
  EXPECT_THROW(ParallelFor(100, [](int64_t chunk) { Check(chunk != 57, 1, "no"); }), Error);
}

TEST(ParallelFor, RoundsToNearestWhateverTheCallerHasSet) {
  std::fesetround(FE_UPWARD);
  std::atomic<int> rounded_up = 0;
  ParallelFor(50, [&](int64_t) {
    const volatile float tiny = 1e-20F;
    rounded_up += 1 + tiny > 1 ? 1 : 0;
  });
  const volatile float tiny = 1e-20F;
  EXPECT_GT(1 + tiny, 1);
  std::fesetround(FE_TONEAREST);
  EXPECT_EQ(rounded_up, 0);
}

TEST(ParallelFor, UsesEveryThreadAndNeverWaitsForAnotherLoop) {
  const int threads = ThreadCount();
  SetThreadCount(3);
  std::atomic<int> running = 0;
  std::atomic<bool> released = false;
  std::thread long_loop([&] {
    ParallelFor(3, [&](int64_t) {
      for (++running; !released;) std::this_thread::yield();
    });
  });
  while (running < 3) std::this_thread::yield();
  std::atomic<int> visited = 0;
  ParallelFor(10, [&](int64_t) { ++visited; });
  released = true;
  long_loop.join();
  EXPECT_EQ(visited, 10);
  SetThreadCount(threads);
}

TEST(ParallelFor, UsesABorrowedPool) {
  static int workers_asked_for = 0;
  const foothillThreadPool pool{[] { return 5; },
                                [](int32_t workers, void (*work)(void*), void* context) {
                                  workers_asked_for = workers;
                                  std::thread(work, context).join();
                                }};
  ASSERT_EQ(foothillSetThreadPool(&pool), 0);
  EXPECT_EQ(foothillGetNumThreads(), 5);
  std::vector<std::thread::id> threads(3);
  ParallelFor(3, [&](int64_t chunk) { threads[chunk] = std::this_thread::get_id(); });
  ASSERT_EQ(foothillSetThreadPool(nullptr), 0);
  EXPECT_EQ(workers_asked_for, 3);
  EXPECT_NE(threads[2], std::this_thread::get_id());
  EXPECT_NE(threads[2], std::thread::id());
}

}  // namespace
}  // namespace foothill
