#include <array>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/philox_test.cc"
#include <hwy/foreach_target.h>

#include "core/simd/philox-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

void FillWords(PhiloxStream stream, uint64_t near_block, uint64_t first_block, uint32_t* words) {
  Philox(stream, near_block).Fill(first_block, words);
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
#include "support/verify.h"

namespace foothill {
namespace {

using Words = std::array<uint32_t, 4>;

struct KnownAnswer {
  Words counter;
  std::array<uint32_t, 2> key;
  Words result;
};

// The three philox4x32-10 vectors that its authors publish with Random123.
const std::vector<KnownAnswer> kKnownAnswers = {
    {{0, 0, 0, 0}, {0, 0}, {0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8}},
    {{~0U, ~0U, ~0U, ~0U}, {~0U, ~0U}, {0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd}},
    {{0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344},
     {0xa4093822, 0x299f31d0},
     {0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1}},
};

uint64_t Join(uint32_t low, uint32_t high) { return uint64_t{high} << 32 | low; }

TEST(Philox, GivesThePublishedAnswersInEveryLane) {
  for (const KnownAnswer& known : kKnownAnswers) {
    const PhiloxStream stream{Join(known.key[0], known.key[1]), Join(known.counter[2], known.counter[3])};
    const uint64_t block = Join(known.counter[0], known.counter[1]);
    EXPECT_EQ(stream.Block(block), known.result);
    test::ForEachInstructionSet([&] {
      for (size_t position = 0; position < 24; ++position) {
        std::array<Words, 24> blocks{};
        FOOTHILL_DISPATCH(FillWords)(stream, block, block - position, blocks[0].data());
        EXPECT_EQ(blocks[position], known.result) << "block " << position;
      }
    });
  }
}

TEST(Philox, CarriesIntoTheHighHalfOfTheBlockNumber) {
  const PhiloxStream stream{0x0123456789ABCDEF, 0xFEDCBA9876543210};
  constexpr uint64_t kCarry = uint64_t{7} << 32;
  test::ForEachInstructionSet([&] {
    for (const uint64_t near_block : {kCarry - 1, kCarry}) {
      for (uint64_t first = kCarry - 25; first <= kCarry + 1; ++first) {
        std::array<Words, 24> blocks{};
        FOOTHILL_DISPATCH(FillWords)(stream, near_block, first, blocks[0].data());
        for (size_t i = 0; i < blocks.size(); ++i) ASSERT_EQ(blocks[i], stream.Block(first + i)) << first + i;
      }
    }
  });
}

}  // namespace
}  // namespace foothill
#endif
