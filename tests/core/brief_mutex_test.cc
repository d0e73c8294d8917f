#include "core/fork_safe_mutex.h"

#include <gtest/gtest.h>

#include <chrono>
#include <thread>
#include <vector>

namespace foothill {
namespace {

TEST(BriefMutex, KeepsOutWaitersThatSpinAndThoseThatSleep) {
  constexpr int kThreads = 8, kTurns = 20000;
  BriefMutex mutex;
  int count = 0;
  const auto add = [&] {
    for (int turn = 0; turn < kTurns; ++turn) {
      const std::lock_guard lock(mutex);
      const int seen = count;
      if (turn % 5000 == 0) std::this_thread::sleep_for(std::chrono::milliseconds(1));
      count = seen + 1;
    }
  };
  std::vector<std::jthread> threads(kThreads);
  for (std::jthread& thread : threads) thread = std::jthread(add);
  threads.clear();
  EXPECT_EQ(count, kThreads * kTurns);
}

}  // namespace
}  // namespace foothill
