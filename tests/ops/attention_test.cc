#include "support/verify.h"

namespace foothill::test {
namespace {

// ggml hands these a workspace that is also one of their tensors.
TEST(Rotary, AndItsNeighboursInAModelNeedNoWorkspace) {
  for (const char* name : {"RotaryPositionEmbedding", "InplaceCopy", "Mul", "InplaceAdd"}) {
    for (uint64_t seed = 0; seed < 50; ++seed) {
      Case c({.seed = seed, .random_layouts = true});
      Operators().at(name).Describe(c);
      EXPECT_EQ(WorkspaceSizeOf(c), 0) << c.Describe();
    }
  }
}

TEST(Rotary, StreamsAtAnyAlignment) {
  for (const int64_t mode : {0, 1}) {
    for (const int64_t offset : {0, 1, 2}) {
      Case c({.on_device = true,
              .layouts = {{"out", {.offset = offset}}},
              .plain = true,
              .settings = {{"mode", {mode}}, {"table", {896}}}});
      Describe(c, "RotaryPositionEmbedding", ACL_FLOAT, {2350, 896});
      Verify(c);
    }
  }
}

TEST(Rotary, RefusesOddWidthsAndNewerModes) {
  Case c;
  Describe(c, "RotaryPositionEmbedding", ACL_FLOAT, {3, 4});
  ExpectRefusedWith(c, "x", {.shape = {3, 5}}, "its last size must be even");
  ExpectRefusedWithValues(c, "mode", {2}, "mode is 2");
}

}  // namespace
}  // namespace foothill::test
