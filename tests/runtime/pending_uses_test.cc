#include "runtime/diagnostics/pending_uses.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace foothill::ordering {
namespace {

TEST(PendingUses, FindsAConflictExactlyWhenAScanOfEveryUseDoes) {
  std::mt19937 random(5);
  const auto draw_access = [&] {
    const int64_t count = 1 + random() % (1 << random() % 9);
    const int64_t stride = static_cast<int64_t>(random() % 5) - 2;
    // Few addresses, so that uses repeat.
    return Access{"x", 100000 + 256 * (random() % 3000), 4, {{count}, {stride}}, random() % 2 == 0};
  };
  PendingUses indexed;
  std::vector<Use> all;
  int conflicts = 0;
  for (uint64_t task = 1; task <= 3000; ++task) {
    const Access access = draw_access();
    const uint64_t ordered = random() % task;
    const bool expected = std::any_of(all.begin(), all.end(), [&](const Use& use) {
      return use.task > ordered && (access.writes || use.access.writes) &&
             Overlap(access.view(), use.access.view());
    });
    ASSERT_EQ(indexed.ConflictAfter(ordered, access) != nullptr, expected) << task;
    conflicts += expected ? 1 : 0;
    indexed.Add(
        all.emplace_back(Use{random() % 4 == 0 && !all.empty() ? all.front().access : access, "", task}));
    if (task % 500 != 0) continue;
    indexed.ForgetUpTo(task - 300);
    std::erase_if(all, [&](const Use& use) { return use.task <= task - 300; });
  }
  EXPECT_GT(conflicts, 100);
}

}  // namespace
}  // namespace foothill::ordering
