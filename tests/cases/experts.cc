#include <numeric>

#include "aclnnop/aclnn_moe_token_permute.h"
#include "aclnnop/aclnn_moe_token_permute_grad.h"
#include "aclnnop/aclnn_moe_token_unpermute.h"
#include "aclnnop/aclnn_moe_token_unpermute_grad.h"
#include "support/registry.h"

namespace foothill::test {
namespace {

// The subject is the tokens, in all of these.
void Permute(Case& c) {
  const int64_t tokens = c.shape()[0], width = c.shape()[1], each = c.Vary({4, 1, 3}), slots = tokens * each;
  const int64_t asked = c.OnceIn(3) ? c.Draw(-slots, slots + 2) : 0,
                kept = asked > 0 ? std::min(asked, slots) : slots + asked;
  Argument& x = c.Input("tokens", c.dtype(), c.shape());
  Argument& experts = c.Input("indices", c.Vary({ACL_INT32, ACL_INT64}),
                              each == 1 ? Dims{tokens} : Dims{tokens, each}, {0, 63});
  Argument& out = c.Output("permutedTokens", c.dtype(), {kept, width});
  Argument& places = c.Output("sortedIndices", ACL_INT32, {slots});
  c.Call({x, experts, c.Integer("numOutTokens", asked), false, out, places});
  c.Reference([=, &x, &experts, &out, &places] {
    Dims order(slots);
    std::iota(order.begin(), order.end(), 0);
    std::ranges::stable_sort(order, {}, [&](int64_t slot) { return experts.Integer(slot); });
    for (int64_t row = 0; row < slots; ++row) places.ExpectInteger(order[row], row);
    for (int64_t i = 0; i < kept * width; ++i)
      out.ExpectBits(i, x.tensor->GetBits(order[i / width] / each * width + i % width));
  });
}

// Each slot has a row of its own, but some rows may be missing.
struct Slots {
  Slots(Case& c, bool has_weights, bool has_count)
      : tokens(c.shape()[0]),
        width(c.shape()[1]),
        each(has_weights || has_count ? c.Vary({4, 1, 3}) : 1),
        rows(tokens * each - (c.OnceIn(3) ? c.Draw(0, tokens) : 0)),
        places(c.Input("sortedIndices", ACL_INT32, {tokens * each})),
        weights(has_weights
                    ? &Case::Nullable(c.Input("probs", c.Vary({ACL_FLOAT, c.dtype()}), {tokens, each}))
                    : nullptr) {
    std::vector<double> order(places.count());
    std::iota(order.begin(), order.end(), c.OnceIn(4) ? -1 : 0);
    std::shuffle(order.begin(), order.end(), std::mt19937(c.Draw(0, 99)));
    places.tensor->Assign(order);
  }

  bool HasRow(int64_t slot) const { return places.Integer(slot) >= 0 && places.Integer(slot) < rows; }
  double WeightOf(int64_t slot) const { return weights != nullptr ? (*weights)[slot] : 1; }

  int64_t tokens, width, each, rows;
  Argument& places;
  Argument* weights;
};

void Unpermute(Case& c) {
  const bool is_gradient = c.phases().name.ends_with("Grad");
  const Slots s(c, !is_gradient && c.Vary({true, false}), is_gradient);
  Argument& rows =
      c.Input(is_gradient ? "gradPermutedTokens" : "permutedTokens", c.dtype(), {s.rows, s.width});
  Argument& out = c.Output("out", c.dtype(), c.shape());
  is_gradient
      ? c.Call({rows, s.places, c.Integer("numTopk", s.each), false, out})
      : c.Call({rows, s.places, s.weights, false, Case::Nullable(c.IntArray("restoreShape", {1})), out});
  c.Reference([s, &rows, &out] {
    for (int64_t i = 0; i < out.count(); ++i) {
      Real sum;
      for (int64_t slot = i / s.width * s.each; slot < (i / s.width + 1) * s.each; ++slot) {
        if (s.HasRow(slot)) sum += s.WeightOf(slot) * rows[s.places.Integer(slot) * s.width + i % s.width];
      }
      out.Expect(i, sum);
    }
  });
}

void UnpermuteGradient(Case& c) {
  const bool has_weights = c.Vary({true, false});
  const Slots s(c, has_weights, false);
  Argument* rows = has_weights ? &c.Input("permutedTokens", c.dtype(), {s.rows, s.width}) : nullptr;
  Argument& dy = c.Input("gradUnpermutedTokens", c.dtype(), c.shape());
  Argument& row_grads = c.Output("gradPermutedTokens", c.dtype(), {s.rows, s.width});
  Argument* weight_grads =
      has_weights ? &c.Output("gradProbs", s.weights->dtype(), s.weights->shape()) : nullptr;
  c.Call({rows, dy, s.places, s.weights, false, nullptr, row_grads, weight_grads});
  c.Reference([=, &dy, &row_grads] {
    for (int64_t i = 0; i < row_grads.count(); ++i) row_grads.Expect(i, 0);
    for (int64_t slot = 0; slot < s.places.count(); ++slot) {
      Real dot;
      for (int64_t i = 0, row = s.places.Integer(slot); i < s.width && s.HasRow(slot); ++i) {
        row_grads.Expect(row * s.width + i, s.WeightOf(slot) * dy[slot / s.each * s.width + i]);
        if (has_weights) dot += (*rows)[row * s.width + i] * dy[slot / s.each * s.width + i];
      }
      if (has_weights) weight_grads->Expect(slot, dot);
    }
  });
}

const bool kRegistered = Register({
    {.phases = PHASES(aclnnMoeTokenPermute), .describe = Permute, .ranks = {2, 2}, .any_shape = {"indices"}},
    {.phases = PHASES(aclnnMoeTokenPermuteGrad), .describe = Unpermute, .ranks = {2, 2}},
    {.phases = PHASES(aclnnMoeTokenUnpermute), .describe = Unpermute, .ranks = {2, 2}},
    {.phases = PHASES(aclnnMoeTokenUnpermuteGrad), .describe = UnpermuteGradient, .ranks = {2, 2}},
});

}  // namespace
}  // namespace foothill::test
