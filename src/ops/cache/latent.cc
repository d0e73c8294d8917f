// Latent attention's key: one part is normalised and the other rotated, and each goes to its cache.
#include <cmath>

#include "aclnnop/aclnn_kv_rms_norm_rope_cache.h"
#include "ops/cache/paged.h"
#include "ops/elementwise/arithmetic.h"
#include "ops/elementwise/engine/engine.h"
#include "ops/rotary/rotation.h"
#include "ops/row_norm/engine/forward.h"

using namespace foothill;

namespace {

constexpr int64_t kLatentWidth = 512, kRotaryWidth = 64;
constexpr std::array<std::string_view, 6> kModes = {"Norm",  "PA",          "PA_BNSD",
                                                    "PA_NZ", "PA_BLK_BNSD", "PA_BLK_NZ"};

// One of the two parts, with its arguments.
struct Part {
  Tensor values, cache, scale, out;
};

// Whatever the mode, the shape of a paged cache is [blocks, block size, 1, width].
Tensor PiecesOf(const Part& part, std::string_view mode, const Tensor& model) {
  const Tensor& cache = part.cache;
  const int64_t width = part.values.size(3);
  part.scale ? RequireDType({cache}, Types<int8_t>()) : RequireSameDType({cache}, part.values);
  RequireDType({part.scale}, Types<float>());
  RequireRank({cache}, 4, 4);
  RequireNotEmpty({cache});
  if (part.scale) RequireOnePer({part.scale}, part.values, width, "values for this cache");
  RequireAlike({part.out}, part.values);
  if (mode == "Norm") {
    RequireShape({cache}, {part.values.size(0), 1, model.size(2), width}, "kv and cacheMode");
    return AsPieces(cache, true);
  }
  RequireShape({cache}, {model.size(0), model.size(1), 1, width}, "kv and cacheMode");
  if (!mode.ends_with("NZ")) return cache;
  RequireContiguous({cache});
  const int64_t piece = 32 / ElementSize(cache.dtype());
  return AsPieces(cache.Viewed({cache.size(0), width / piece, cache.size(1), piece}), true);
}

SlotMap ReadSlots(Planner& planner, const Tensor& index, std::string_view mode, const Tensor& kv,
                  const Tensor& pieces) {
  const int64_t batches = kv.size(0), tokens = kv.size(2), block_size = pieces.size(1);
  using Kind = SlotMap::Kind;
  const Kind kind =
      mode == "Norm" ? Kind::kWithinBatch : (mode.starts_with("PA_BLK") ? Kind::kBlocks : Kind::kSlots);
  RequireDType({index}, Types<int64_t>());
  const int64_t each = kind == Kind::kBlocks ? DivideRoundingUp(tokens, block_size) : tokens;
  RequireShape({index}, kind == Kind::kWithinBatch ? Dims{batches, tokens} : Dims{batches * each},
               "kv and cacheMode");
  Indices indices =
      Indices::Of(planner, index, pieces, (kind == Kind::kWithinBatch ? 1 : pieces.size(0)) * block_size);
  indices.lowest = INT64_MIN;
  return {indices, kind, block_size, tokens};
}

// compute(from, to). What is quantised is computed in float32, so that it is rounded only once.
template <class Compute>
Tensor PlanPart(Planner& planner, const Part& part, const Compute& compute) {
  const Tensor from = planner.InType(part.values, part.scale ? ACL_FLOAT : part.values.dtype());
  const Tensor result =
      part.out && !part.scale ? part.out : planner.Temporary("result", from.dtype(), from.shape());
  compute(from, result);
  if (!part.scale) return result;
  if (part.out) planner.Copy(part.out, result);
  PlanMap(planner, RoundedProductFormula(), {result, planner.InShape(part.scale, {from.size(3)})}, {},
          result);
  return result;
}

}  // namespace

aclnnStatus aclnnKvRmsNormRopeCacheGetWorkspaceSize(
    const aclTensor* kv, const aclTensor* gamma, const aclTensor* cos, const aclTensor* sin,
    const aclTensor* index, const aclTensor* kCacheRef, const aclTensor* ckvCacheRef,
    const aclTensor* kRopeScale, const aclTensor* cKvScale, const aclTensor* kRopeOffset,
    const aclTensor* cKvOffset, double epsilon, const char* cacheMode, bool isOutputKv,
    const aclTensor* kRopeOut, const aclTensor* cKvOut, uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnKvRmsNormRopeCache", workspaceSize, executor, [&](Planner& planner) {
    const Tensor joined = planner.Input("kv", kv);
    const Tensor gains = planner.Input("gamma", gamma);
    const Tensor cosines = planner.Input("cos", cos);
    const Tensor sines = planner.Input("sin", sin);
    const Tensor indices = planner.Input("index", index);
    FOOTHILL_REQUIRE_NULL(kRopeOffset, cKvOffset);
    const std::string_view mode = kModes[ChoiceOf("cacheMode", cacheMode, kModes, "Norm")];
    RequireDType({joined}, Types<Half, BFloat16>());
    RequireSameDType({gains, cosines, sines}, joined);
    RequireRank({joined, cosines}, 4, 4);
    const int64_t batches = joined.size(0), tokens = joined.size(2);
    RequireShape({joined}, {batches, 1, tokens, kLatentWidth + kRotaryWidth}, "the card's widths");
    RequireShape({gains}, {kLatentWidth}, "the card's widths");
    RequireShape({cosines, sines}, {batches, 1, cosines.size(2) == 1 ? 1 : tokens, kRotaryWidth}, "kv");
    const auto wanted = [&](const char* name, const aclTensor* handle) {
      return isOutputKv ? planner.Output(name, handle) : Tensor();
    };
    const Part rotary{joined.Slice(3, kLatentWidth, kRotaryWidth),
                      planner.Output("kCacheRef", kCacheRef).Untiled(),
                      planner.OptionalInput("kRopeScale", kRopeScale), wanted("kRopeOut", kRopeOut)};
    const Part latent{joined.Slice(3, 0, kLatentWidth), planner.Output("ckvCacheRef", ckvCacheRef).Untiled(),
                      planner.OptionalInput("cKvScale", cKvScale), wanted("cKvOut", cKvOut)};
    const Tensor rotary_pieces = PiecesOf(rotary, mode, rotary.cache),
                 latent_pieces = PiecesOf(latent, mode, rotary.cache);
    const SlotMap slots = ReadSlots(planner, indices, mode, joined, rotary_pieces);
    if (joined.numel() == 0) return;

    PlanCheck(planner, slots.indices);
    const Tensor rotated = PlanPart(planner, rotary, [&](const Tensor& from, const Tensor& to) {
      PlanRotation(planner, from, planner.InType(cosines, from.dtype()), planner.InType(sines, from.dtype()),
                   {Pairing::kNeighboursToHalves}, to);
    });
    const Tensor normalised = PlanPart(planner, latent, [&](const Tensor& from, const Tensor& to) {
      PlanRowNorm(planner, RowShape::Trailing(from, gains.shape(), "gamma's shape"),
                  {.x = from, .weight = planner.InType(gains, from.dtype()), .out = to}, Centering::kNone,
                  epsilon);
    });
    PlanCacheWrite(planner, rotary_pieces, rotated, batches * tokens, slots);
    PlanCacheWrite(planner, latent_pieces, normalised, batches * tokens, slots);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnKvRmsNormRopeCache)
