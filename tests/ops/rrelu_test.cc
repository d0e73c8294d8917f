#include "cases/rrelu.h"

#include <algorithm>
#include <cmath>

#include "support/verify.h"

namespace foothill::test {
namespace {

void VerifySpec(const RReluSpec& spec, const CaseOptions& options = {}) {
  Case c(options);
  RRelu(c, spec);
  Verify(c);
}

// Slopes in [0, 1].
std::vector<double> Draws(int64_t seed, int64_t offset, int64_t count) {
  Case c;
  RRelu(c, {.dtype = ACL_FLOAT, .shape = {count}, .lower = 0, .upper = 1, .seed = seed, .offset = offset});
  c["self"].tensor->Assign({-1});
  Execute(c);
  return c["noise"].tensor->Values();
}

TEST(RRelu, DrawsTheSameSlopesWhateverTheStridesThreadsAndInstructionSet) {
  VerifyRandomCases(200, [](Case& c) {
    RRelu(c, {.dtype = c.Pick(kFloatTypes),
              .shape = RandomShape(c, c.Pick({0, 1, 2, 3, 4, 32})),
              .training = c.Draw(0, 3) > 0,
              .in_place = c.Draw(0, 1) == 1,
              .seed = c.Draw(-(int64_t{1} << 61), int64_t{1} << 61),
              .offset = c.Draw(-(int64_t{1} << 61), int64_t{1} << 61),
              .bound_type = c.Pick({ACL_DOUBLE, ACL_FLOAT, ACL_FLOAT16, ACL_BF16})});
  });
}

TEST(RRelu, StreamsLargeOutputsAtAnyAlignment) {
  VerifySpec({ACL_FLOAT, {1050004}}, {.seed = 1});
  const TensorSpec shifted{.offset = 5};
  VerifySpec({.dtype = ACL_BF16, .shape = {2100001}, .offset = 3},
             {.on_device = true, .layouts = {{"out", shifted}, {"noise", shifted}}});
  VerifySpec({.dtype = ACL_FLOAT, .shape = {1050001}, .in_place = true}, {.on_device = true});
}

TEST(RRelu, ReadsATransposedSelf) {
  for (const Dims& shape : {Dims{301, 515}, {257, 4096}})
    VerifySpec({ACL_FLOAT, shape}, {.layouts = {{"self", {.strides = {1, shape[0]}}}}});
  VerifySpec({ACL_BF16, {70, 600}}, {.layouts = {{"self", {.strides = {1, 1}}}}});
}

TEST(RRelu, FillsOnlyTheStartOfALargerNoise) {
  VerifyRandomCases(20, [](Case& c) {
    RRelu(c, {.dtype = c.Pick(kFloatTypes), .shape = {5, 7}, .noise_shape = Dims{4, 3, 4}});
  });
}

TEST(RRelu, AcceptsAnyRealBoundsAndEmptyTensors) {
  VerifySpec({.dtype = ACL_FLOAT, .shape = {99}, .lower = 0.9, .upper = -0.4});
  VerifySpec({.dtype = ACL_FLOAT, .shape = {99}, .lower = -3e38, .upper = 3e38});
  VerifySpec({.dtype = ACL_FLOAT, .shape = {99}, .lower = -2, .upper = 5, .bound_type = ACL_INT64});
  VerifySpec({.dtype = ACL_FLOAT, .shape = {3, 0}});
}

TEST(RRelu, WritesThroughAStridedNoise) {
  for (const bool in_place : {false, true}) {
    Case c({.layouts = {{"noise", {.strides = {2}}}}});
    RRelu(c, {.dtype = ACL_FLOAT, .shape = {3}, .in_place = in_place, .lower = 0.25, .upper = 0.25});
    c["self"].tensor->Assign({-4, 0, 2});
    Verify(c, {{in_place ? "self" : "out", {Exactly(-1), Exactly(0), Exactly(2)}},
               {"noise", {Exactly(0.25), Exactly(0.25), Exactly(1)}}});
  }
}

TEST(RRelu, PropagatesNaNAndInfinity) {
  for (const aclDataType dtype : kFloatTypes) {
    for (const bool training : {false, true}) {
      Case c;
      RRelu(c, {dtype, {21}, training});
      c["self"].tensor->Assign({NAN, INFINITY, -INFINITY});
      Verify(c, {{"out", {NAN, INFINITY, -INFINITY}}});
    }
  }
}

TEST(RRelu, SlopesAreUniform) {
  constexpr int kCount = 200000;
  std::vector<double> draws = Draws(7, 0, kCount);
  std::sort(draws.begin(), draws.end());
  double distance = 0;
  for (int i = 0; i < kCount; ++i) distance = std::max(distance, std::abs(draws[i] - (i + 0.5) / kCount));
  EXPECT_LT(distance, 1.63 / std::sqrt(kCount));  // Kolmogorov-Smirnov, at 1%
}

TEST(RRelu, TheOffsetIsAPositionInOneSequence) {
  constexpr int kCount = 40000;
  for (const int64_t base : {int64_t{0}, (int64_t{1} << 34) - 50, int64_t{-50}}) {
    const std::vector<double> whole = Draws(7, base, kCount);
    for (const int step : {1, 2, 3, 4, 97}) {
      EXPECT_TRUE(Draws(7, base + step, kCount - step) == std::vector(whole.begin() + step, whole.end()))
          << base << " + " << step;
    }
  }
}

TEST(RRelu, DistantOffsetsAndNearbySeedsGiveUnrelatedDraws) {
  constexpr int kCount = 20000;
  const std::vector<double> base = Draws(7, 0, kCount);
  for (const std::vector<double>& other :
       {Draws(7, 1 << 28, kCount), Draws(7, int64_t{1} << 34, kCount), Draws(8, 0, kCount)}) {
    for (int lag = 0; lag <= 16; ++lag) {
      double covariance = 0;
      for (int i = 0; i + lag < kCount; ++i) covariance += (base[i + lag] - 0.5) * (other[i] - 0.5);
      EXPECT_LT(std::abs(12 * covariance / kCount), 4 / std::sqrt(kCount)) << "lag " << lag;
    }
  }
}

TEST(RRelu, RefusesEveryRowOfItsErrorTable) {
  for (const bool in_place : {false, true}) {
    Case c;
    RRelu(c, {.dtype = ACL_FLOAT, .shape = {5}, .in_place = in_place});
    ExpectSpoiledArgumentsRefused(c, {"noise"});
    ExpectRefusedWith(c, "noise", {.shape = {2}}, "noise has 2 elements, but needs at least the 5 of self");
    ExpectRefusedWith(c, "self", {ACL_DOUBLE}, "self has dtype DOUBLE");
    ExpectRefusedWith(c, "noise", {ACL_FLOAT16},
                      "noise has dtype FLOAT16, but must have that of self, FLOAT32");
    ExpectRefusedWith(c, "noise", {.format = ACL_FORMAT_NCHW},
                      "noise has format NCHW, but must have that of self, ND");
    Dims deep(33, 1);
    deep[0] = 5;
    ExpectRefusedWith(c, "self", {.shape = deep}, "self has rank 33");
    ExpectRefusedWith(c, "noise", {.shape = deep}, "noise has rank 33");
    if (in_place) continue;
    ExpectRefusedWith(c, "out", {ACL_BF16}, "out has dtype BFLOAT16");
    ExpectRefusedWith(c, "out", {.format = ACL_FORMAT_NHWC}, "out has format NHWC");
    ExpectRefusedWith(c, "out", {.shape = {1, 5}},
                      "out has shape [1, 5], but must have shape [5] to match self");
  }
}

TEST(RRelu, AcceptsFormatsTaggedByRank) {
  const TensorSpec tagged{.format = ACL_FORMAT_NCHW};
  VerifySpec({ACL_FLOAT, {2, 3, 4, 5}}, {.layouts = {{"self", tagged}, {"noise", tagged}, {"out", tagged}}});
}

}  // namespace
}  // namespace foothill::test
