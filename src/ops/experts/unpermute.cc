// Brings each token's rows back together, and the gradients of doing so.
#include "aclnnop/aclnn_moe_token_permute_grad.h"
#include "aclnnop/aclnn_moe_token_unpermute.h"
#include "aclnnop/aclnn_moe_token_unpermute_grad.h"
#include "core/parallel.h"
#include "ops/experts/term.h"
#include "plan/planner.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "ops/experts/unpermute.cc"
#include <hwy/foreach_target.h>

#include "core/simd/fold-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// out = the sum of weight * row
template <class T, class Terms>
HWY_INLINE void Sum(T* out, const Terms terms, int64_t width, StoreMode mode) {
  ForEachOutputVector(width, out, mode, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    Prefetch(terms[0].later, i, lanes);
    auto sum = Load(terms[0].row + i, lanes) * Splat(terms[0].weight);
    for (size_t k = 1; k < terms.size(); ++k) {
      Prefetch(terms[k].later, i, lanes);
      sum = MulAdd(Load(terms[k].row + i, lanes), Splat(terms[k].weight), sum);
    }
    Store(sum, out + i, lanes);
  });
}

// The usual counts stay in registers.
template <class T>
void Blend(T* out, const Term<T>* terms, int64_t count, int64_t width, StoreMode mode) {
  if (count == 1) return Sum(out, std::array{terms[0]}, width, mode);
  if (count == 2) return Sum(out, std::array{terms[0], terms[1]}, width, mode);
  if (count == 4) return Sum(out, std::array{terms[0], terms[1], terms[2], terms[3]}, width, mode);
  Sum(out, std::span(terms, count), width, mode);
}

template <class T>
double Dot(const T* row, const T* other, int64_t width) {
  return FoldLong<Adding>(width, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    PrefetchAhead(row + i, lanes);
    return Load(row + i, lanes) * Load(other + i, lanes);
  });
}

}  // namespace
}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
using namespace foothill;

namespace {

constexpr int64_t kMostPerToken = 512;

// Slot t * per_token + k stands for token t's k-th row.
struct Slots {
  // False for -1 and beyond the rows: such a slot was dropped.
  bool HasRow(int64_t place) const { return place >= 0 && place < row_count; }

  void Check(const Frame& frame) const {
    for (int64_t i = 0; i < tokens * per_token; ++i)
      Require(PlaceOf(frame, i) >= -1, "element ", i, " of sortedIndices is ", PlaceOf(frame, i),
              ", but none may be below -1");
  }
  int64_t PlaceOf(const Frame& frame, int64_t slot) const { return frame.Get<int32_t>(places)[slot]; }

  // body(token, its weights)
  template <class Body>
  void ForEachToken(const Frame& frame, const Body& body) const {
    const int64_t each = std::max<int64_t>(per_token * width, 1);
    ParallelRanges(tokens, DivideRoundingUp(ChunkElementsFor(tokens * each), each),
                   [&](int64_t begin, int64_t end) {
                     std::array<float, kMostPerToken> copy;
                     for (int64_t token = begin; token < end; ++token)
                       body(token, weights.Read(frame, token * per_token, per_token, copy.data(), 1));
                   });
  }

  Operand places;
  Strip weights;
  int64_t tokens, per_token, row_count, width;
};

struct Plan {
  Slots slots;
  Rows rows, out;
};

template <class T>
void Unpermute(const Plan& plan, const Frame& frame) {
  const Slots& slots = plan.slots;
  slots.Check(frame);
  const StoreMode mode = StoreModeFor(slots.tokens * slots.width * static_cast<int64_t>(sizeof(T)));
  slots.ForEachToken(frame, [&](int64_t token, const float* weights) {
    std::array<Term<T>, kMostPerToken> terms;
    int64_t count = 0;
    const int64_t ahead = token + 1 < slots.tokens ? slots.per_token : 0;
    for (int64_t k = 0, slot = token * slots.per_token; k < slots.per_token; ++k, ++slot) {
      const int64_t place = slots.PlaceOf(frame, slot), later = slots.PlaceOf(frame, slot + ahead);
      if (!slots.HasRow(place)) continue;
      terms[count++] = {plan.rows.At<T>(frame, place),
                        plan.rows.At<T>(frame, slots.HasRow(later) ? later : place), weights[k]};
    }
    T* out = plan.out.At<T>(frame, token);
    const auto blend = FOOTHILL_DISPATCH(Blend<T>);
    count > 0 ? blend(out, terms.data(), count, slots.width, mode) : void(std::fill_n(out, slots.width, T{}));
  });
}

struct GradientPlan {
  Slots slots;
  Rows rows, upstream, row_grads;
  Strip weight_grads;
  Scratch<int64_t> owners;  // for each row, the last slot that names it
};

template <class T>
void Differentiate(const GradientPlan& plan, const Frame& frame) {
  const Slots& slots = plan.slots;
  slots.Check(frame);
  int64_t* owners = frame.Get(plan.owners);
  std::fill_n(owners, slots.row_count, -1);
  for (int64_t slot = 0; slot < slots.tokens * slots.per_token; ++slot) {
    if (const int64_t place = slots.PlaceOf(frame, slot); slots.HasRow(place)) owners[place] = slot;
  }
  for (int64_t row = 0; row < slots.row_count; ++row) {
    if (owners[row] < 0) std::fill_n(plan.row_grads.At<T>(frame, row), slots.width, T{});
  }
  const StoreMode mode = StoreModeFor(slots.row_count * slots.width * static_cast<int64_t>(sizeof(T)));
  slots.ForEachToken(frame, [&](int64_t token, const float* weights) {
    const T* upstream = plan.upstream.At<T>(frame, token);
    std::array<double, kMostPerToken> dots;
    for (int64_t k = 0, slot = token * slots.per_token; k < slots.per_token; ++k, ++slot) {
      const int64_t place = slots.PlaceOf(frame, slot);
      dots[k] = slots.HasRow(place) && plan.weight_grads
                    ? FOOTHILL_DISPATCH(Dot<T>)(plan.rows.At<T>(frame, place), upstream, slots.width)
                    : 0;
      if (!slots.HasRow(place) || owners[place] != slot) continue;
      const auto blend = FOOTHILL_DISPATCH(Blend<T>);
      const Term<T> term{upstream, plan.upstream.At<T>(frame, std::min(token + 1, slots.tokens - 1)),
                         weights[k]};
      blend(plan.row_grads.At<T>(frame, place), &term, 1, slots.width, mode);
    }
    plan.weight_grads.Write(frame, token * slots.per_token, slots.per_token, dots.data());
  });
}

// `rows` has a row for each slot that was kept, and `joined` one for each token.
Slots ReadSlots(Planner& planner, const Tensor& rows, const Tensor& places, const Tensor& weights,
                int64_t per_token, const Tensor& joined) {
  RequireDType({rows, weights}, FloatTypes());
  RequireSameDType({joined}, rows);
  RequireDType({places}, Types<int32_t>());
  RequireRank({rows}, 2, 2);
  RequireRank({places}, 1, 1);
  const int64_t tokens = weights ? weights.size(0) : places.numel() / per_token;
  RequireShape({places}, {tokens * per_token}, weights ? "probs" : "a whole number of tokens");
  RequireShape({joined}, {tokens, rows.size(1)}, Concat(rows.name(), " and sortedIndices").c_str());
  return {planner.AsDense(places), planner.AsStrip(weights), tokens, per_token, rows.size(0), rows.size(1)};
}

int64_t PerTokenOf(const Tensor& weights) {
  if (!weights) return 1;
  RequireDType({weights}, FloatTypes());
  RequireRank({weights}, 2, 2);
  RequireBetween("the last size of probs", weights.size(1), 1, kMostPerToken);
  return weights.size(1);
}

void PlanUnpermute(Planner& planner, const Tensor& rows, const Tensor& places, const Tensor& weights,
                   int64_t per_token, const Tensor& out) {
  const Slots slots = ReadSlots(planner, rows, places, weights, per_token, out);
  if (out.numel() == 0) return;
  Visit(FloatTypes(), rows.dtype(), [&]<class T>() {
    planner.Run("unpermute", Unpermute<T>, {slots, planner.AsRows(rows), planner.AsRows(out)});
  });
}

}  // namespace

aclnnStatus aclnnMoeTokenUnpermuteGetWorkspaceSize(const aclTensor* permutedTokens,
                                                   const aclTensor* sortedIndices, const aclTensor* probs,
                                                   bool paddedMode, const aclIntArray* restoreShape,
                                                   const aclTensor* out, uint64_t* workspaceSize,
                                                   aclOpExecutor** executor) {
  return PlanOperator("aclnnMoeTokenUnpermute", workspaceSize, executor, [&](Planner& planner) {
    const Tensor rows = planner.Input("permutedTokens", permutedTokens);
    const Tensor places = planner.Input("sortedIndices", sortedIndices);
    const Tensor weights = planner.OptionalInput("probs", probs);
    FOOTHILL_REQUIRE_ZERO(paddedMode);
    Planner::OptionalIntArrayInput("restoreShape", restoreShape);  // Only the padded mode reads it.
    PlanUnpermute(planner, rows, places, weights, PerTokenOf(weights), planner.Output("out", out));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnMoeTokenUnpermute)

aclnnStatus aclnnMoeTokenPermuteGradGetWorkspaceSize(const aclTensor* gradPermutedTokens,
                                                     const aclTensor* sortedIndices, int64_t numTopk,
                                                     bool paddedMode, const aclTensor* out,
                                                     uint64_t* workspaceSize, aclOpExecutor** executor) {
  return PlanOperator("aclnnMoeTokenPermuteGrad", workspaceSize, executor, [&](Planner& planner) {
    const Tensor rows = planner.Input("gradPermutedTokens", gradPermutedTokens);
    const Tensor places = planner.Input("sortedIndices", sortedIndices);
    FOOTHILL_REQUIRE_ZERO(paddedMode);
    RequireBetween("numTopk", numTopk, 1, kMostPerToken);
    PlanUnpermute(planner, rows, places, {}, numTopk, planner.Output("out", out));
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnMoeTokenPermuteGrad)

aclnnStatus aclnnMoeTokenUnpermuteGradGetWorkspaceSize(const aclTensor* permutedTokens,
                                                       const aclTensor* gradUnpermutedTokens,
                                                       const aclTensor* sortedIndices, const aclTensor* probs,
                                                       bool paddedMode, const aclIntArray* restoreShape,
                                                       const aclTensor* gradPermutedTokens,
                                                       const aclTensor* gradProbs, uint64_t* workspaceSize,
                                                       aclOpExecutor** executor) {
  return PlanOperator("aclnnMoeTokenUnpermuteGrad", workspaceSize, executor, [&](Planner& planner) {
    const Tensor weights = planner.OptionalInput("probs", probs);
    const Tensor rows = weights ? planner.Input("permutedTokens", permutedTokens) : Tensor();
    const Tensor upstream = planner.Input("gradUnpermutedTokens", gradUnpermutedTokens);
    const Tensor places = planner.Input("sortedIndices", sortedIndices);
    const Tensor row_grads = planner.Output("gradPermutedTokens", gradPermutedTokens);
    const Tensor weight_grads = weights ? planner.Output("gradProbs", gradProbs) : Tensor();
    FOOTHILL_REQUIRE_ZERO(paddedMode);
    Planner::OptionalIntArrayInput("restoreShape", restoreShape);
    const Slots slots = ReadSlots(planner, row_grads, places, weights, PerTokenOf(weights), upstream);
    RequireAlike({rows}, row_grads);
    RequireAlike({weight_grads}, weights);
    if (row_grads.numel() == 0) return planner.Fill({weight_grads}, 0);
    Visit(FloatTypes(), upstream.dtype(), [&]<class T>() {
      planner.Run("unpermute backward", Differentiate<T>,
                  {slots, planner.AsRows(rows), planner.AsRows(upstream), planner.AsRows(row_grads),
                   planner.AsStrip(weight_grads), planner.Book<int64_t>(slots.row_count)});
    });
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnMoeTokenUnpermuteGrad)
#endif
