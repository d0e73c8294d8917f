#include "ops/random/dropout.h"

#include "aclnnop/aclnn_dropout_gen_mask.h"
#include "core/parallel.h"
#include "core/thread_scratch.h"
#include "plan/planner.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/random/dropout.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"
#include "core/simd/philox-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

void DrawDrops(const RandomDrops& drops, uint64_t first, int64_t count, float kept, float* factors) {
  PhiloxReader random({drops.seed}, drops.offset + first);
  const Floats threshold = Splat(drops.share * 0x1p24F);
  for (int64_t begin = 0; begin < count; begin += PhiloxReader::kWordsPerRead) {
    const uint32_t* words = random.Read();
    ForEachVector(std::min(PhiloxReader::kWordsPerRead, count - begin),
                  [&](int64_t i, auto lanes) FOOTHILL_INLINE {
                    const Floats drawn =
                        ToFloats(hn::BitCast(IntTag(), hn::ShiftRight<8>(hn::LoadU(WordTag(), words + i))));
                    Store(hn::IfThenZeroElse(drawn < threshold, Splat(kept)), factors + begin + i, lanes);
                  });
  }
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

void RandomDrops::Draw(uint64_t first, int64_t count, float kept, float* factors) const {
  FOOTHILL_DISPATCH(DrawDrops)(*this, first, count, kept, factors);
}

namespace {

struct Plan {
  RandomDrops drops;
  Operand mask;
  int64_t bytes;
};

void GenerateMask(const Plan& plan, const Frame& frame) {
  ParallelRanges(plan.bytes, kChunkElements / 8, [&](int64_t begin, int64_t end) {
    ThreadScratch scratch;
    auto* kept = scratch.Take<float>(kChunkElements);
    plan.drops.Draw(8 * begin, 8 * (end - begin), 1, kept);
    for (int64_t byte = begin; byte < end; ++byte, kept += 8) {
      int bits = 0;
      for (int bit = 0; bit < 8; ++bit) bits |= static_cast<int>(kept[bit]) << bit;
      frame.Get<uint8_t>(plan.mask)[byte] = static_cast<uint8_t>(bits);
    }
  });
}

}  // namespace

aclnnStatus aclnnDropoutGenMaskV2GetWorkspaceSize(const aclIntArray* shape, double prob, int64_t seed,
                                                  int64_t offset, aclDataType probDataType,
                                                  const aclTensor* out, uint64_t* workspaceSize,
                                                  aclOpExecutor** executor) {
  return PlanOperator("aclnnDropoutGenMaskV2", workspaceSize, executor, [&](Planner& planner) {
    const Dims sizes = Planner::IntArrayInput("shape", shape);
    const Tensor mask = planner.Output("out", out);
    Require(prob >= 0 && prob <= 1, "prob is ", prob, ", but must be from 0 to 1");
    Require(FloatTypes::Has(probDataType), "probDataType is ", probDataType, ", but must be a float type");
    int64_t count = 1;
    for (const int64_t size : sizes) {
      RequireBetween("an entry of shape", size, 0);
      count = std::min(SaturatingProduct(count, size), kMaxExtent);
    }
    RequireDType({mask}, Types<uint8_t>());
    RequireShape({mask}, {RoundUp(count, 128) / 8}, "a bit for each element of shape");
    const RandomDrops drops{static_cast<uint64_t>(seed), static_cast<uint64_t>(offset),
                            static_cast<float>(prob)};
    planner.Run("dropout mask", GenerateMask, {drops, planner.AsDense(mask), mask.numel()});
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnDropoutGenMaskV2)
#endif
