#include "core/overlap.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <random>
#include <set>

namespace foothill {
namespace {

Layout RandomLayout(std::mt19937& random) {
  Layout layout;
  for (uint32_t dims = random() % 4; dims > 0; --dims) {
    layout.sizes.push_back(1 + static_cast<int64_t>(random() % 4));
    layout.strides.push_back(static_cast<int64_t>(random() % 30) - 6);
  }
  return layout;
}

std::multiset<int64_t> BytesOf(const PlacedView& view) {
  std::multiset<int64_t> bytes;
  for (int64_t index = 0; index < view.layout->numel(); ++index) {
    int64_t offset = 0;
    int64_t rest = index;
    for (int dim = 0; dim < view.layout->rank(); rest /= view.layout->sizes[dim++]) {
      offset += rest % view.layout->sizes[dim] * view.layout->strides[dim];
    }
    for (int64_t i = 0; i < view.element_size; ++i)
      bytes.insert(static_cast<int64_t>(view.address) + offset * view.element_size + i);
  }
  return bytes;
}

TEST(Overlap, AgreesWithListingEveryByte) {
  std::mt19937 random(1);
  int overlapping = 0;
  for (int trial = 0; trial < 5000; ++trial) {
    const Layout first = RandomLayout(random);
    const Layout second = RandomLayout(random);
    const PlacedView a{1000 + random() % 40, 1 << random() % 3, &first};
    const PlacedView b{1000 + random() % 40, 1 << random() % 3, &second};
    const auto a_bytes = BytesOf(a);
    const auto b_bytes = BytesOf(b);
    const bool shared =
        std::any_of(a_bytes.begin(), a_bytes.end(), [&](int64_t byte) { return b_bytes.contains(byte); });
    ASSERT_EQ(Overlap(a, b), shared) << "trial " << trial;
    ASSERT_EQ(OverlapsItself(first), std::adjacent_find(a_bytes.begin(), a_bytes.end()) != a_bytes.end())
        << "trial " << trial;
    overlapping += shared ? 1 : 0;
  }
  EXPECT_GT(overlapping, 500);
  EXPECT_LT(overlapping, 4500);
}

TEST(Overlap, TellsHugeInterleavedViewsApart) {
  const Layout half_rows{{int64_t{1} << 30, 1000}, {2000, 1}};
  EXPECT_FALSE(Overlap({0, 4, &half_rows}, {4000, 4, &half_rows}));
  EXPECT_TRUE(Overlap({0, 4, &half_rows}, {3996, 4, &half_rows}));
}

}  // namespace
}  // namespace foothill
