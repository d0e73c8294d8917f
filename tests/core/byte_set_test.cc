#include "core/byte_set.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>

namespace foothill {
namespace {

TEST(ByteSet, AgreesWithListingEveryByte) {
  // Not at the start of a page.
  constexpr uintptr_t kBase = (uintptr_t{1} << 40) - 5000;
  constexpr uintptr_t kBytes = 40000;
  std::mt19937 random(1);
  for (int trial = 0; trial < 300; ++trial) {
    std::array<ByteSet, 2> halves;
    std::vector<char> listed(kBytes + 1);
    const uintptr_t longest = uintptr_t{1} << trial % 15;
    for (uint32_t runs = 1 + random() % 30; runs > 0; --runs) {
      const uintptr_t begin = random() % 3 == 0 ? 904 + random() % 9 * 4096 : random() % kBytes;
      const uintptr_t end = std::min(kBytes, begin + 1 + random() % longest);
      halves[random() % 2].Add(kBase + begin, kBase + end);
      std::fill(&listed[begin], &listed[end], 1);
    }
    ByteSet& set = halves[0];
    set.Take(halves[1]);
    ASSERT_EQ(halves[1].NextIn(0), ByteSet::kNone);

    uintptr_t next_in = ByteSet::kNone, next_out = 0, end_below = 0;
    for (uintptr_t i = kBytes + 1; i-- > 0;) {
      (listed[i] ? next_in : next_out) = kBase + i;
      if (i % 7 != trial % 7U) continue;
      ASSERT_EQ(set.NextIn(kBase + i), next_in) << trial;
      ASSERT_EQ(set.NextOut(kBase + i), next_out) << trial;
    }
    for (uintptr_t i = 0; i < kBytes; ++i) {
      if (listed[i]) end_below = kBase + i + 1;
      if (end_below == 0 || i % 7 != trial % 7U) continue;
      ASSERT_EQ(set.EndBelow(kBase + i + 1), end_below) << trial;
    }
    ASSERT_EQ(set.EndBelow(ByteSet::kNone), end_below) << trial;
  }
}

TEST(ByteSet, APageFilledInPiecesIsTheSameAsAWholeOne) {
  ByteSet whole, pieces;
  whole.Add(8192, 12288);
  for (uintptr_t begin = 8192; begin < 12288; begin += 32) {
    EXPECT_FALSE(pieces.IsSameAs(whole));
    pieces.Add(begin, begin + 32);
  }
  EXPECT_TRUE(pieces.IsSameAs(whole));

  ByteSet joined;
  for (const uintptr_t begin : {10240, 8192}) {
    ByteSet half;
    half.Add(begin, begin + 2048);
    joined.Take(half);
  }
  EXPECT_TRUE(joined.IsSameAs(whole));
}

}  // namespace
}  // namespace foothill
