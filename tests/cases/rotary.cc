#include "cases/rotary.h"

#include "aclnnop/aclnn_apply_rotary_pos_emb.h"
#include "aclnnop/aclnn_apply_rotary_pos_emb_v2.h"
#include "aclnnop/aclnn_interleave_rope.h"
#include "aclnnop/aclnn_rope_with_sin_cos_cache.h"
#include "aclnnop/aclnn_rope_with_sin_cos_cache_v2.h"
#include "aclnnop/aclnn_rotary_position_embedding.h"
#include "aclnnop/aclnn_rotary_position_embedding_grad.h"
#include "aclnnop/aclnn_rotary_position_embedding_v2.h"

namespace foothill::test {
namespace {

// The other element of a pair, as a distance along the row. It is positive from the first.
int64_t ToPartner(int64_t column, int64_t width, bool pairs_halves) {
  if (pairs_halves) return column < width / 2 ? width / 2 : -width / 2;
  return column % 2 == 0 ? 1 : -1;
}

double Rotated(const Argument& x, int64_t i, int64_t to_partner) {
  return to_partner > 0 ? -x[i + to_partner] : x[i + to_partner];
}

void ExpectRotation(const Argument& x, const Argument& cos, const Argument& sin, bool pairs_halves,
                    Argument& out) {
  ForEachIndex(x.shape(), [&](const Dims& at, int64_t i) {
    out.Expect(
        i, Real(x[i] * cos[cos.IndexOf(at)]) +
               Rotated(x, i, ToPartner(at.back(), x.shape().back(), pairs_halves)) * sin[sin.IndexOf(at)]);
  });
}

Dims EvenShape(const Case& c) { return With(c.shape(), c.rank() - 1, (c.shape().back() + 1) / 2 * 2); }

void Rotary(Case& c) {
  const Dims shape = EvenShape(c);
  const int64_t mode = c.Setting("mode", c.Draw(0, 1));
  const Dims table = c.Setting("table", c.Draw(0, 1) == 0 ? shape : With(BroadcastableTo(c, shape), 0, 1));
  const aclDataType table_type = c.Vary({c.dtype(), c.dtype(), ACL_FLOAT});
  Argument& x = c.Input("x", c.dtype(), shape);
  Argument& cos = c.Input("cos", table_type, table);
  Argument& sin = c.Input("sin", table_type, table);
  Argument& out = c.Output("out", c.dtype(), shape);
  c.phases().name.ends_with("V2") ? c.Call({x, cos, sin, c.Integer("mode", mode), nullptr, out})
                                  : c.Call({x, cos, sin, c.Integer("mode", mode), out});
  c.Reference([&, mode] { ExpectRotation(x, cos, sin, mode == 0, out); });
}

void RotaryGradient(Case& c) {
  const Dims shape = With(EvenShape(c), c.rank() - 1, std::min<int64_t>(EvenShape(c).back(), 16384));
  const int64_t mode = c.Setting("mode", c.Draw(0, 1));
  Dims table = shape;
  for (int dim = 0; dim + 1 < c.rank(); ++dim) table[dim] = c.Pick<int64_t>({1, shape[dim]});
  table = c.Setting("table", table);
  const bool has_x = c.Setting("tables", c.Vary({1, 0})) == 1;
  Argument& dy = c.Input("dy", c.dtype(), shape);
  Argument& cos = c.Input("cos", c.dtype(), table);
  Argument& sin = c.Input("sin", c.dtype(), table);
  Argument* x = has_x ? &Case::Nullable(c.Input("x", c.dtype(), shape)) : nullptr;
  Argument& dx = c.Output("dx", c.dtype(), shape);
  Argument* dcos = has_x ? &c.Output("dcos", c.dtype(), table) : nullptr;
  Argument* dsin = has_x ? &c.Output("dsin", c.dtype(), table) : nullptr;
  c.Call({dy, cos, sin, x, c.Integer("mode", mode), dx, dcos, dsin});
  c.Reference([=, &dy, &cos, &sin, &dx] {
    Reals cos_sums(cos.count()), sin_sums(cos.count());
    ForEachIndex(shape, [&](const Dims& at, int64_t i) {
      const int64_t j = cos.IndexOf(at), step = ToPartner(at.back(), shape.back(), mode == 0);
      dx.Expect(i, Real(dy[i] * cos[j]) - Rotated(dy, i, step) * sin[j + step]);
      if (x == nullptr) return;
      cos_sums[j] += dy[i] * (*x)[i];
      sin_sums[j] += dy[i] * Rotated(*x, i, step);
    });
    for (int64_t j = 0; has_x && j < cos.count(); ++j) {
      dcos->Expect(j, cos_sums[j]);
      dsin->Expect(j, sin_sums[j]);
    }
  });
}

// The subject's shape is [batches, tokens, heads, anything].
void InPlace(Case& c) {
  const bool is_joined = c.OnceIn(2);
  const int64_t width = c.Vary({128, 64});
  const auto shape = [&](int64_t heads) {
    const int64_t batches = std::min<int64_t>(c.shape()[0], 3),
                  tokens = c.Setting("tokens", std::min<int64_t>(c.shape()[1], 40));
    return is_joined ? Dims{batches * tokens, heads, width} : Dims{batches, tokens, heads, width};
  };
  Argument& query = c.Updated("queryRef", c.dtype(), shape(std::min<int64_t>(c.shape()[2], 32)));
  Argument& key = c.Updated("keyRef", c.dtype(), shape(c.Vary({8, 1})));
  // Near a true rotation, so that a benchmark's repeats neither overflow nor vanish.
  Argument& cos = c.Input("cos", c.dtype(), shape(1), {0.595, 0.605});
  Argument& sin = c.Input("sin", c.dtype(), shape(1), {0.795, 0.805});
  std::vector<Case::Passed> passed = {query, key, cos, sin, c.Integer("layout", is_joined ? 4 : 1)};
  if (c.phases().name.ends_with("V2")) passed.emplace_back(Case::Nullable(c.Text("rotaryMode", "half")));
  c.Call(passed);
  c.Reference([&] {
    for (Argument* tensor : {&query, &key}) ExpectRotation(*tensor, cos, sin, true, *tensor);
  });
}

void Interleave(Case& c) {
  const Dims shape = {std::min<int64_t>(c.shape()[0], 3), std::min<int64_t>(c.shape()[1], 32),
                      c.Setting("tokens", std::min<int64_t>(c.shape()[2], 30)), 64};
  const Dims table = {shape[0], 1, c.OnceIn(3) ? 1 : shape[2], 64};
  Argument& x = c.Input("x", c.dtype(), shape);
  Argument& cos = c.Input("cos", c.dtype(), table);
  Argument& sin = c.Input("sin", c.dtype(), table);
  Argument& out = c.Output("out", c.dtype(), shape);
  c.Call({x, cos, sin, out});
  c.Reference([&] {
    ForEachIndex(x.shape(), [&](const Dims& at, int64_t i) {
      out.Expect(i, RotatedFromNeighbours(x, i - at[3], at[3], cos[cos.IndexOf(at)], sin[sin.IndexOf(at)]));
    });
  });
}

// The subject's shape is [tokens, heads, width].
void FromCache(Case& c) {
  const bool is_v2 = c.phases().name.ends_with("V2"), interleaves = is_v2 && c.OnceIn(2),
             pairs_halves = c.Vary({true, false});
  const int64_t tokens = c.Setting("tokens", std::min<int64_t>(c.shape()[0], 300)),
                size = std::clamp<int64_t>(c.shape()[2], 2, 150);
  const int64_t pairs = c.OnceIn(2) ? c.Draw(1, size / 2) : size / 2;
  const Dims sections = c.Setting(
      "sections", c.Vary<Dims>({{pairs - pairs / 3 - pairs / 4, pairs / 3, pairs / 4}, {0, 0, 0}, {}}));
  const bool has_sections = !sections.empty() && sections[0] > 0;
  Argument& positions = c.Input("positions", c.Vary({ACL_INT64, ACL_INT32}),
                                has_sections ? Dims{3, tokens} : Dims{tokens}, {0, 49});
  Argument& query = c.Input("query", c.dtype(), {tokens, std::clamp<int64_t>(c.shape()[1], 1, 32) * size});
  Argument& key = c.Input("key", c.dtype(), {tokens, c.Vary({8, 1}) * size});
  Argument& cache = c.Input("cosSinCache", c.dtype(), {50, 2 * pairs});
  Argument& query_out = c.Output("queryOut", c.dtype(), query.shape());
  Argument& key_out = c.Output("keyOut", c.dtype(), key.shape());
  std::vector<Case::Passed> passed = {positions,
                                      query,
                                      key,
                                      cache,
                                      Case::Nullable(c.IntArray("mropeSection", sections)),
                                      c.Integer("headSize", size),
                                      pairs_halves,
                                      query_out,
                                      key_out};
  if (is_v2) passed.insert(passed.end() - 2, c.Integer("cacheMode", interleaves ? 1 : 0));
  c.Call(passed);
  const auto axis_of = [=](int64_t pair) -> int64_t {
    if (!has_sections) return 0;
    if (interleaves) return pair % 3 > 0 && pair < 3 * sections[pair % 3] ? pair % 3 : 0;
    return pair < sections[0] ? 0 : (pair < sections[0] + sections[1] ? 1 : 2);
  };
  c.Reference([&, axis_of, tokens, size, pairs, pairs_halves] {
    for (const auto& side : {std::pair(&query, &query_out), std::pair(&key, &key_out)}) {
      const Argument& x = *side.first;
      ForEachIndex(x.shape(), [&](const Dims& at, int64_t i) {
        const int64_t column = at[1] % size, pair = pairs_halves ? column % pairs : column / 2;
        if (column >= 2 * pairs) return side.second->Expect(i, Exactly(x[i]));
        const int64_t angle = positions.Integer(axis_of(pair) * tokens + at[0]) * 2 * pairs + pair;
        side.second->Expect(
            i, Real(x[i] * cache[angle]) +
                   Rotated(x, i, ToPartner(column, 2 * pairs, pairs_halves)) * cache[angle + pairs]);
      });
    }
  });
}

const Dims kHeads = {1, 3072, 32, 128};
const Dims kTable = {1, 3072, 1, 128};

const bool kRegistered = Register({
    {.phases = PHASES(aclnnRotaryPositionEmbedding),
     .describe = Rotary,
     .benchmarks = {{"(x * cos).addcmul_(torch.cat((-x[..., 64:], x[..., :64]), -1), sin)",
                     kHeads,
                     {{"mode", {0}}, {"table", kTable}},
                     "halves"},
                    {"(x * cos).addcmul_(torch.stack((-x[..., 1::2], x[..., ::2]), -1).flatten(-2), sin)",
                     kHeads,
                     {{"mode", {1}}, {"table", kTable}},
                     "neighbours"}},
     .ranks = {1},
     .in_place = {{"out", "x"}}},
    {.phases = PHASES(aclnnRotaryPositionEmbeddingV2), .describe = Rotary, .ranks = {1}},
    {.phases = PHASES(aclnnRotaryPositionEmbeddingGrad),
     .describe = RotaryGradient,
     .ranks = {1},
     .in_place = {{"dx", "dy"}}},
    {.phases = PHASES(aclnnApplyRotaryPosEmb), .describe = InPlace, .ranks = {4, 4}},
    {.phases = PHASES(aclnnApplyRotaryPosEmbV2), .describe = InPlace, .ranks = {4, 4}},
    {.phases = PHASES(aclnnInterleaveRope), .describe = Interleave, .types = kShortFloats, .ranks = {4, 4}},
    {.phases = PHASES(aclnnRopeWithSinCosCache),
     .describe = FromCache,
     .ranks = {3, 3},
     .in_place = {{"queryOut", "query"}}},
    {.phases = PHASES(aclnnRopeWithSinCosCacheV2), .describe = FromCache, .ranks = {3, 3}},
});

}  // namespace
}  // namespace foothill::test
