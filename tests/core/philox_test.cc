#include <array>
#include <vector>

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/philox_test.cc"
#include <hwy/foreach_target.h>

#include "core/simd/philox-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {

void ReadWords(PhiloxStream stream, uint64_t position, std::vector<uint32_t>& words) {
  PhiloxReader reader(stream, position);
  for (int read = 0; read < 3; ++read) {
    const uint32_t* next = reader.Read();
    words.insert(words.end(), next, next + PhiloxReader::kWordsPerRead);
  }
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

TEST(Philox, GivesThePublishedAnswers) {
  for (const KnownAnswer& known : kKnownAnswers)
    EXPECT_EQ(PhiloxStream{Join(known.key[0], known.key[1])}.Encrypt(known.counter), known.result);
}

TEST(Philox, ReadsFromAnyPositionAcrossACarryAndTheEndOfTheSequence) {
  const PhiloxStream stream{0x0123456789ABCDEF};
  test::ForEachInstructionSet([&] {
    for (const uint64_t edge : {uint64_t{1000}, uint64_t{7} << 34, uint64_t{0}}) {
      for (uint64_t position = edge - 200; position != edge + 5; ++position) {
        std::vector<uint32_t> words;
        FOOTHILL_DISPATCH(ReadWords)(stream, position, words);
        for (uint64_t i = 0; i < words.size(); ++i) {
          const uint64_t block = (position + i) / 4;
          const Words counter = {static_cast<uint32_t>(block), static_cast<uint32_t>(block >> 32), 0, 0};
          ASSERT_EQ(words[i], stream.Encrypt(counter)[(position + i) % 4]) << position << " + " << i;
        }
      }
    }
  });
}

}  // namespace
}  // namespace foothill
#endif
