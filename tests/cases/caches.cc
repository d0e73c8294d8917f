#include "aclnnop/aclnn_gather_pa_kv_cache.h"
#include "aclnnop/aclnn_kv_rms_norm_rope_cache.h"
#include "aclnnop/aclnn_scatter_nd_update.h"
#include "aclnnop/aclnn_scatter_pa_kv_cache.h"
#include "cases/rotary.h"

namespace foothill::test {
namespace {

void ExpectUnchanged(Argument& tensor) {
  for (int64_t i = 0; i < tensor.count(); ++i) tensor.ExpectBits(i, tensor.tensor->GetBits(i));
}

// For benchmarks, whose peers write equal indices in no fixed order.
void MakeDistinctIfAsked(const Case& c, Argument& indices, int64_t limit) {
  for (int64_t i = 0; i < c.Setting("distinct", 0) * indices.count(); ++i)
    indices.tensor->Set(i, static_cast<double>(i * 7919 % limit));
}

// The subject is varRef.
void ScatterSlices(Case& c) {
  const int64_t depth = c.Vary<int64_t>({1, c.Draw(1, c.rank())});
  const int64_t limit = *std::min_element(c.shape().begin(), c.shape().begin() + depth);
  const Dims leading =
      limit == 0 ? Dims{0} : c.Setting("updates", c.rank() < 8 ? c.Vary<Dims>({{5}, {2, 3}, {}}) : Dims{5});
  Dims index_shape = leading, update_shape = leading;
  index_shape.push_back(depth);
  update_shape.insert(update_shape.end(), c.shape().begin() + depth, c.shape().end());
  Argument& table = c.Updated("varRef", c.dtype(), c.shape());
  Argument& indices =
      c.Input("indices", c.Vary({ACL_INT64, ACL_INT32}), index_shape, {0, static_cast<double>(limit - 1)});
  Argument& updates = c.Input("updates", c.dtype(), update_shape);
  MakeDistinctIfAsked(c, indices, limit);
  table.share_read = 0;
  table.share_written = static_cast<double>(updates.count()) / static_cast<double>(table.count());
  c.Call({table, indices, updates});
  c.Reference([=, &table, &indices, &updates] {
    ExpectUnchanged(table);
    for (int64_t i = 0; i < updates.count(); ++i) {
      const int64_t width = updates.count() / Count(leading);
      int64_t slice = 0;
      for (int64_t dim = 0; dim < depth; ++dim)
        slice = slice * table.shape()[dim] + indices.Integer(i / width * depth + dim);
      table.ExpectBits(slice * width + i % width, updates.tensor->GetBits(i));
    }
  });
}

struct Pages {
  // `piece` is the width of a tiled cache's pieces, or 0.
  int64_t IndexOf(int64_t slot, int64_t column, int64_t width, int64_t piece) const {
    if (piece == 0) return slot * width + column;
    return ((slot / size * (width / piece) + column / piece) * size + slot % size) * piece + column % piece;
  }

  int64_t count, size;
};

// The subject is [tokens, heads, width].
struct KeysAndValues {
  explicit KeysAndValues(Case& c)
      : piece(c.OnceIn(2) ? 32 / SizeOf(c.dtype()) : 0),
        tokens(c.Setting("tokens", std::min<int64_t>(c.shape()[0], 200))),
        heads(std::clamp<int64_t>(c.shape()[1], 1, 8)),
        pages{c.Setting("blocks", c.Draw(1, 9)), c.Vary({128, 16, 3})} {
    for (int64_t& width : widths) {
      width = c.OnceIn(3) ? c.Draw(1, 40) : std::clamp<int64_t>(c.shape()[2], 1, 130);
      if (piece > 0) width = (width + piece - 1) / piece * piece;
    }
  }

  Dims TokenShape(int side) const { return {tokens, heads, widths[side]}; }
  Dims CacheShape(int side) const {
    return piece > 0 ? Dims{pages.count, heads * widths[side] / piece, pages.size, piece}
                     : Dims{pages.count, pages.size, heads, widths[side]};
  }
  Argument& Mode(Case& c) const { return Case::Nullable(c.Text("cacheMode", piece > 0 ? "PA_NZ" : "Norm")); }
  // visit(side, the index among the tokens, and in the cache)
  void ForEachElement(int64_t token, int64_t slot,
                      const std::function<void(int, int64_t, int64_t)>& visit) const {
    for (const int side : {0, 1}) {
      for (int64_t i = 0, width = heads * widths[side]; i < width; ++i)
        visit(side, token * width + i, pages.IndexOf(slot, i, width, piece));
    }
  }

  int64_t piece, tokens, heads;
  Pages pages;
  std::array<int64_t, 2> widths;
};

void WritePages(Case& c) {
  const KeysAndValues s(c);
  const std::array tokens = {&c.Input("key", c.dtype(), s.TokenShape(0)),
                             &c.Input("value", c.dtype(), s.TokenShape(1))};
  const std::array caches = {&c.Updated("keyCacheRef", c.dtype(), s.CacheShape(0)),
                             &c.Updated("valueCacheRef", c.dtype(), s.CacheShape(1))};
  const auto slot_count = static_cast<double>(s.pages.count * s.pages.size);
  Argument& slots = c.Input("slotMapping", c.Vary({ACL_INT64, ACL_INT32}), {s.tokens},
                            {c.Vary({0.0, -slot_count / 3}), slot_count - 1});
  MakeDistinctIfAsked(c, slots, s.pages.count * s.pages.size);
  for (Argument* cache : caches) {
    cache->share_read = 0;
    cache->share_written = static_cast<double>(s.tokens) / slot_count;
  }
  c.Call({tokens[0], caches[0], slots, tokens[1], caches[1], nullptr, nullptr, nullptr, s.Mode(c), nullptr,
          Case::Nullable(c.IntArray("strides", {1, 1})), nullptr});
  c.Reference([=, &slots] {
    for (Argument* cache : caches) ExpectUnchanged(*cache);
    for (int64_t token = 0; token < s.tokens; ++token) {
      if (slots.Integer(token) < 0) continue;
      s.ForEachElement(token, slots.Integer(token), [&](int side, int64_t from, int64_t to) {
        caches[side]->ExpectBits(to, tokens[side]->tensor->GetBits(from));
      });
    }
  });
}

void ReadPages(Case& c) {
  const KeysAndValues s(c);
  const bool are_cumulative = c.OnceIn(2);
  const int64_t first = c.OnceIn(2) ? c.Draw(0, s.tokens) : s.tokens / 2, skipped = c.OnceIn(2) ? 2 : 0;
  const Dims lengths = {first, (s.tokens - first) / c.Vary({1, 2})};
  const std::array caches = {&c.Input("keyCache", c.dtype(), s.CacheShape(0)),
                             &c.Input("valueCache", c.dtype(), s.CacheShape(1))};
  Argument& table = c.Input("blockTables", ACL_INT32, {2, s.tokens / s.pages.size + 3},
                            {0, static_cast<double>(s.pages.count - 1)});
  c.LayOut("seqLens", {});
  Argument& given = c.Input("seqLens", ACL_INT32, {are_cumulative ? 3 : 2});
  const Dims entries = are_cumulative ? Dims{0, first, first + lengths[1]} : lengths;
  given.tensor->Assign({entries.begin(), entries.end()});
  const auto offset = static_cast<double>(skipped * s.pages.size);
  Argument* offsets = skipped > 0 ? &c.Input("seqOffset", ACL_INT32, {2}, {offset, offset + 1}) : nullptr;
  const std::array tokens = {&c.Updated("keyRef", c.dtype(), s.TokenShape(0)),
                             &c.Updated("valueRef", c.dtype(), s.TokenShape(1))};
  for (const int side : {0, 1}) {
    tokens[side]->share_read = 0;
    caches[side]->share_read =
        static_cast<double>(tokens[side]->count()) / static_cast<double>(caches[side]->count());
  }
  c.Call({caches[0], caches[1], table, given, tokens[0], tokens[1], offsets, s.Mode(c), are_cumulative});
  c.Reference([=, &table] {
    for (int64_t token = 0; token < first + lengths[1]; ++token) {
      const int64_t sequence = token < first ? 0 : 1, i = token - sequence * first;
      const int64_t slot =
          table.Integer(table.IndexOf({sequence, skipped + i / s.pages.size})) * s.pages.size +
          i % s.pages.size;
      s.ForEachElement(token, slot, [&](int side, int64_t to, int64_t from) {
        tokens[side]->ExpectBits(to, caches[side]->tensor->GetBits(from));
      });
    }
  });
}

// The subject is [batches, tokens].
void WriteLatent(Case& c) {
  constexpr double kEpsilon = 1e-5;
  const char* mode = c.Vary({"PA", "Norm", "PA_BNSD", "PA_NZ", "PA_BLK_BNSD", "PA_BLK_NZ"});
  const bool is_plain = std::string_view(mode) == "Norm", is_tiled = std::string_view(mode).ends_with("NZ"),
             by_block = std::string_view(mode).starts_with("PA_BLK");
  const int64_t batches = std::clamp<int64_t>(c.shape()[0], is_plain ? 1 : 0, 3),
                tokens = c.Setting("tokens", std::min<int64_t>(c.shape()[1], 20));
  const Pages pages{is_plain ? batches : c.Setting("blocks", 4), c.Vary({16, 3})};
  const int64_t blocks_each = (tokens + pages.size - 1) / pages.size;
  const bool gives_results = c.Vary({false, true});
  Argument& kv = c.Input("kv", c.dtype(), {batches, 1, tokens, 576});
  Argument& gamma = c.Input("gamma", c.dtype(), {512});
  Argument& cos = c.Input("cos", c.dtype(), {batches, 1, c.OnceIn(3) ? 1 : tokens, 64});
  Argument& sin = c.Input("sin", c.dtype(), cos.shape());
  Argument& index =
      c.Input("index", ACL_INT64,
              is_plain ? Dims{batches, tokens} : Dims{batches * (by_block ? blocks_each : tokens)},
              {c.Vary({0.0, -2.0}), static_cast<double>((is_plain ? 1 : pages.count) * pages.size - 1)});
  MakeDistinctIfAsked(c, index, pages.count * pages.size);
  struct Part {
    int64_t width;
    Argument *scale, *cache, *out;
  };
  const auto part = [&](int64_t width, const char* scale_name, const char* cache_name, const char* out_name) {
    Argument* scale = c.OnceIn(3) ? &c.Input(scale_name, ACL_FLOAT, {width}, {1, 60}) : nullptr;
    const Dims shape =
        is_plain ? Dims{batches, 1, pages.size, width} : Dims{pages.count, pages.size, 1, width};
    if (is_tiled) c.LayOut(cache_name, {});
    return Part{width, scale, &c.Updated(cache_name, scale != nullptr ? ACL_INT8 : c.dtype(), shape),
                gives_results ? &c.Output(out_name, c.dtype(), With(kv.shape(), 3, width)) : nullptr};
  };
  const Part rotary = part(64, "kRopeScale", "kCacheRef", "kRopeOut"),
             latent = part(512, "cKvScale", "ckvCacheRef", "cKvOut");
  c.Call({kv, gamma, cos, sin, index, rotary.cache, latent.cache, rotary.scale, latent.scale, nullptr,
          nullptr, kEpsilon, Case::Nullable(c.Text("cacheMode", mode)), gives_results, rotary.out,
          latent.out});
  c.Reference([=, &kv, &gamma, &cos, &sin, &index] {
    for (Argument* cache : {rotary.cache, latent.cache}) {
      for (int64_t i = 0; i < cache->count(); ++i) cache->Expect(i, Exactly((*cache)[i]));
    }
    ForEachIndex({batches, tokens}, [&](const Dims& at, int64_t token) {
      const int64_t entry = index.Integer(by_block ? at[0] * blocks_each + at[1] / pages.size : token);
      const int64_t slot = by_block ? entry / pages.size * pages.size + at[1] % pages.size
                                    : entry + (is_plain ? at[0] * pages.size : 0);
      const auto expect = [&](const Part& to, int64_t i, Real value) {
        if (to.out != nullptr) to.out->Expect(token * to.width + i, value);
        if (to.scale != nullptr)
          value = {std::clamp(value.value * (*to.scale)[i], -128.0, 127.0), value.magnitude * (*to.scale)[i]};
        if (entry >= 0)
          to.cache->Expect(pages.IndexOf(slot, i, to.width, is_tiled ? 32 / SizeOf(to.cache->dtype()) : 0),
                           value);
      };
      double squares = 0;
      for (int64_t i = 0; i < 512; ++i) squares += std::pow(kv[token * 576 + i], 2);
      for (int64_t i = 0; i < 512; ++i)
        expect(latent, i, kv[token * 576 + i] / std::sqrt(squares / 512 + kEpsilon) * gamma[i]);
      for (int64_t i = 0, angle = cos.IndexOf({at[0], 0, at[1], 0}); i < 64; ++i)
        expect(rotary, i, RotatedFromNeighbours(kv, token * 576 + 512, i, cos[angle + i], sin[angle + i]));
    });
  });
}

const DTypes kCacheTypes = {ACL_FLOAT16, ACL_BF16, ACL_FLOAT, ACL_INT8};

const bool kRegistered = Register({
    {.phases = PHASES(aclnnScatterNdUpdate), .describe = ScatterSlices, .types = kMovableTypes, .ranks = {1}},
    {.phases = PHASES(aclnnScatterPaKvCache), .describe = WritePages, .types = kCacheTypes, .ranks = {3, 3}},
    {.phases = PHASES(aclnnGatherPaKvCache),
     .describe = ReadPages,
     .types = kCacheTypes,
     .ranks = {3, 3},
     .any_shape = {"blockTables"}},
    {.phases = PHASES(aclnnKvRmsNormRopeCache),
     .describe = WriteLatent,
     .types = kShortFloats,
     .ranks = {2, 2}},
});

}  // namespace
}  // namespace foothill::test
