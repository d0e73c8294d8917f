// Rotary embeddings whose cosines and sines are looked up by each token's position.
#include <numeric>

#include "aclnnop/aclnn_rope_with_sin_cos_cache.h"
#include "aclnnop/aclnn_rope_with_sin_cos_cache_v2.h"
#include "core/parallel.h"
#include "core/partition.h"
#include "core/thread_scratch.h"
#include "ops/movement/indexed_copy.h"
#include "ops/rotary/rotation.h"

using namespace foothill;

namespace {

struct Side {
  Rows from, to;
  int64_t heads;
};

struct Plan {
  std::array<Side, 2> sides;
  Indices positions;
  Rows cache;
  std::vector<int64_t> axes;  // for each pair, the row of positions that it follows
  int64_t tokens;
  int64_t head_size;
  Pairing pairing;
};

template <class Element>
void SpreadTables(const Plan& plan, const Frame& frame, int64_t token, Element* cos, Element* sin) {
  const int64_t pairs = std::ssize(plan.axes);
  const void* positions = frame.Get(plan.positions.operand);
  const int64_t step = plan.pairing == Pairing::kHalves ? 1 : 2,
                partner = plan.pairing == Pairing::kHalves ? pairs : 1;
  for (int64_t i = 0; i < pairs; ++i) {
    const Element* row =
        plan.cache.At<Element>(frame, plan.positions.At(positions, plan.axes[i] * plan.tokens + token));
    cos[i * step] = cos[i * step + partner] = row[i];
    sin[i * step] = sin[i * step + partner] = row[pairs + i];
  }
}

void RotateTokens(const Plan& plan, const Frame& frame) {
  plan.positions.Check(frame);
  const aclDataType dtype = plan.cache.operand.dtype;
  const int64_t width = 2 * std::ssize(plan.axes),
                per_token = (plan.sides[0].heads + plan.sides[1].heads) * plan.head_size;
  const StoreMode mode = width == plan.head_size ? StoreModeFor(plan.tokens * per_token * ElementSize(dtype))
                                                 : StoreMode::kCached;
  ParallelRanges(
      plan.tokens, DivideRoundingUp(ChunkElementsFor(plan.tokens * per_token), per_token),
      [&](int64_t begin, int64_t end) {
        ThreadScratch scratch;
        const Matrix cos{scratch.Take<float>(width), dtype}, sin{scratch.Take<float>(width), dtype};
        for (int64_t token = begin; token < end; ++token) {
          Visit(FloatTypes(), dtype, [&]<class T>() {
            SpreadTables(plan, frame, token, static_cast<T*>(cos.data), static_cast<T*>(sin.data));
          });
          for (const Side& side : plan.sides) {
            const auto heads_of = [&](const Rows& rows) {
              return frame.MatrixAt(rows.operand, token * rows.stride, 1, plan.head_size);
            };
            const Matrix to = heads_of(side.to), from = heads_of(side.from);
            RotateRows({to, from, cos, sin}, side.heads, width, {plan.pairing},
                       UnlessInPlace(mode, to.data, from.data));
            if (width < plan.head_size && to.data != from.data)
              Convert(to.From(0, width), from.From(0, width), side.heads, plan.head_size - width);
          }
        }
      });
}

// Sections follow one another or, if they interleave, take turns until each but the first has had its share.
std::vector<int64_t> AxesOf(const Dims& sections, int64_t pairs, bool interleave) {
  for (const int64_t size : sections) RequireBetween("an entry of mropeSection", size, 0, pairs);
  const int64_t count = std::ssize(sections),
                total = std::accumulate(sections.begin(), sections.end(), int64_t{0});
  if (total == 0) return std::vector<int64_t>(pairs, 0);
  Require((count == 3 || (count == 4 && !interleave)) && total == pairs, "mropeSection is ", sections,
          ", but must have 3 entries (or 4, unless they interleave) that sum to ", pairs);
  std::vector<int64_t> axes;
  for (int64_t axis = 0; axis < count; ++axis) axes.insert(axes.end(), sections[axis], axis);
  for (int64_t i = 0; i < pairs && interleave; ++i) axes[i] = i / count < sections[i % count] ? i % count : 0;
  return axes;
}

void PlanRope(Planner& planner, const aclTensor* positions_handle, const aclTensor* query_handle,
              const aclTensor* key_handle, const aclTensor* cache_handle, const aclIntArray* sections_handle,
              int64_t head_size, bool pairs_halves, int64_t cache_mode, const aclTensor* query_out_handle,
              const aclTensor* key_out_handle) {
  const Tensor positions = planner.Input("positions", positions_handle);
  const Tensor query = planner.Input("query", query_handle);
  const Tensor key = planner.Input("key", key_handle);
  const Tensor cache = planner.Input("cosSinCache", cache_handle);
  const Dims sections = Planner::OptionalIntArrayInput("mropeSection", sections_handle);
  const Tensor query_out = planner.Output("queryOut", query_out_handle);
  const Tensor key_out = planner.Output("keyOut", key_out_handle);
  RequireDType({query}, FloatTypes());
  RequireSameDType({key, cache}, query);
  RequireRank({query, key, cache}, 2, 2);
  RequireBetween("headSize", head_size, 2, kLongestRun);
  RequireBetween("cacheMode", cache_mode, 0, 1);
  const int64_t tokens = query.size(0), width = cache.size(1);
  for (const Tensor& tensor : {query, key})
    Require(tensor.size(1) % head_size == 0 && tensor.size(1) > 0, tensor.name(), " has shape ",
            tensor.shape(), ", but its last size must be a multiple of headSize, ", head_size);
  RequireShape({key}, {tokens, key.size(1)}, "query");
  RequireAlike({query_out}, query);
  RequireAlike({key_out}, key);
  Require(width > 0 && width % 2 == 0 && width <= head_size, "cosSinCache has shape ", cache.shape(),
          ", but its last size must be even, and at most headSize, ", head_size);
  std::vector<int64_t> axes = AxesOf(sections, width / 2, cache_mode == 1);
  const bool has_sections = std::ranges::any_of(sections, [](int64_t size) { return size > 0; });
  RequireShape({positions}, has_sections ? Dims{std::ssize(sections), tokens} : Dims{tokens},
               "query and mropeSection");
  const Indices indices = Indices::Of(planner, positions, cache, cache.size(0));
  if (tokens == 0) return;
  planner.AllowInPlace(query_out, {query});
  planner.AllowInPlace(key_out, {key});
  const auto side = [&](const Tensor& from, const Tensor& to) {
    return Side{planner.AsRows(from), planner.AsRows(to), from.size(1) / head_size};
  };
  planner.Run("rotary", RotateTokens,
              {{side(query, query_out), side(key, key_out)},
               indices,
               planner.AsRows(cache),
               std::move(axes),
               tokens,
               head_size,
               pairs_halves ? Pairing::kHalves : Pairing::kNeighbours});
}

}  // namespace

aclnnStatus aclnnRopeWithSinCosCacheGetWorkspaceSize(const aclTensor* positions, const aclTensor* query,
                                                     const aclTensor* key, const aclTensor* cosSinCache,
                                                     const aclIntArray* mropeSection, int64_t headSize,
                                                     bool isNeoxStyle, const aclTensor* queryOut,
                                                     const aclTensor* keyOut, uint64_t* workspaceSize,
                                                     aclOpExecutor** executor) {
  return PlanOperator("aclnnRopeWithSinCosCache", workspaceSize, executor, [&](Planner& planner) {
    PlanRope(planner, positions, query, key, cosSinCache, mropeSection, headSize, isNeoxStyle, 0, queryOut,
             keyOut);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnRopeWithSinCosCache)

aclnnStatus aclnnRopeWithSinCosCacheV2GetWorkspaceSize(const aclTensor* positions, const aclTensor* query,
                                                       const aclTensor* key, const aclTensor* cosSinCache,
                                                       const aclIntArray* mropeSection, int64_t headSize,
                                                       bool isNeoxStyle, int64_t cacheMode,
                                                       const aclTensor* queryOut, const aclTensor* keyOut,
                                                       uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnRopeWithSinCosCacheV2", workspaceSize, executor, [&](Planner& planner) {
    PlanRope(planner, positions, query, key, cosSinCache, mropeSection, headSize, isNeoxStyle, cacheMode,
             queryOut, keyOut);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnRopeWithSinCosCacheV2)
