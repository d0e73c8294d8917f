#include "cases/attention.h"

#include <algorithm>
#include <numeric>

#include "aclnnop/aclnn_fused_infer_attention_score_v2.h"
#include "aclnnop/aclnn_fused_infer_attention_score_v3.h"
#include "aclnnop/aclnn_fused_infer_attention_score_v4.h"
#include "aclnnop/aclnn_prompt_flash_attention_v3.h"

namespace foothill::test {
namespace {

enum class Form { kPrompt, kV2, kV3, kV4 };

// The subject's shape is [sequences, heads, queries, width].
struct Attention {
  Attention(Case& c, Form form)
      : sequences(c.Setting("sequences", std::min<int64_t>(c.shape()[0], 4))),
        group(c.Setting("group", c.Vary({2, 1, 3, 7}))),
        key_heads(c.Setting("key heads", std::clamp<int64_t>(c.shape()[1], 1, 2))),
        heads(group * key_heads),
        queries(c.Setting("queries", c.OnceIn(4) ? 1 : std::min<int64_t>(c.shape()[2], 150))),
        is_tiled(form != Form::kPrompt && sequences > 0 && c.OnceIn(6)),
        width(Fitted(std::clamp<int64_t>(c.shape()[3], 1, 130))),
        value_width(c.OnceIn(4) ? Fitted(c.Draw(1, 70)) : width),
        rope_width(form >= Form::kV3 && c.Setting("rope", c.Vary({1, 0})) == 1 ? Fitted(c.Vary({64, 5})) : 0),
        keys(c.Setting("keys", std::min<int64_t>(
                                   c.Vary({9, 1, 0, 40, 257, 600}),
                                   2 + 1500000 / (1 + sequences * heads * queries * (width + value_width))))),
        layout(sequences == 0
                   ? "BSH"
                   : c.Vary({"BSND", "BSH", "BNSD", "TND", "TND", "BNSD_BSND", "NTD_TND", "BSH_NBSD"})),
        are_joined(std::string(layout).find('T') != std::string::npos),
        block_size(c.Setting("block", is_tiled || (form != Form::kPrompt && sequences > 0 && c.OnceIn(4))
                                          ? c.Pick({16, 5, 384})
                                          : 0)),
        has_lengths(are_joined || block_size > 0 || c.OnceIn(2)),
        query_lengths(c, sequences, queries, has_lengths),
        key_lengths(c, sequences, keys, has_lengths),
        mode(c.Setting("mode", c.Vary({0, 0, 1, 2, 3, 4}))),
        before(c.Vary({5, 300, 0})),
        after(c.Vary<int64_t>({0, 3, -before})),
        scale(c.Vary({0.125, -0.25, 1.0})),
        pages_each(block_size > 0 ? keys / block_size + 1 : 0),
        q(Arrange(InputLetters(), heads, query_lengths, queries, width)),
        o(Arrange(std::string(layout).substr(std::string(layout).find('_') + 1), heads, query_lengths,
                  queries, value_width)),
        l(Arrange(are_joined ? "TND" : "BNSD", heads, query_lengths, queries, 1)),
        k(ArrangeCache(is_tiled ? "BNSD" : (block_size > 0 ? c.Vary({"BSH", "BNSD"}) : InputLetters()),
                       width)),
        v(ArrangeCache(k.letters, value_width)),
        q_rope(Arrange(InputLetters(), heads, query_lengths, queries, rope_width)),
        k_rope(ArrangeCache(k.letters, rope_width)) {}

  int64_t Fitted(int64_t size) const { return is_tiled ? (size + 15) / 16 * 16 : size; }
  Dims StoredShape(const Arranged& cache) const {
    return is_tiled ? Dims{cache.shape[0], key_heads, cache.shape[3] / 16, block_size, 16} : cache.shape;
  }
  // In the order of an untiled cache.
  std::vector<double> ValuesOf(const Argument* cache) const {
    if (cache == nullptr) return {};
    std::vector<double> values = cache->tensor->Values();
    const Dims& shape = cache->shape();
    if (shape.size() < 5) return values;
    ForEachIndex(shape, [&](const Dims& at, int64_t i) {
      values[(((at[0] * key_heads + at[1]) * block_size + at[3]) * shape[2] + at[2]) * 16 + at[4]] =
          (*cache)[i];
    });
    return values;
  }

  std::string InputLetters() const { return std::string(layout).substr(0, std::string(layout).find('_')); }
  Arranged Arrange(const std::string& letters, int64_t count, const Lengths& lengths, int64_t tokens,
                   int64_t size) const {
    return {letters, sequences, count, are_joined ? lengths.total : tokens, size};
  }
  Arranged ArrangeCache(const std::string& letters, int64_t size) const {
    return block_size > 0 ? Arranged(letters, sequences * pages_each + 1, key_heads, block_size, size)
                          : Arrange(letters, key_heads, key_lengths, keys, size);
  }

  int64_t CacheAt(const Arranged& cache, int64_t sequence, int64_t head, int64_t j) const {
    if (block_size > 0)
      return cache.At(table->Integer(sequence * pages_each + j / block_size), head / group, j % block_size);
    return cache.At(sequence, head / group, key_lengths.Start(sequence, are_joined) + j);
  }

  bool Sees(const Dims& at) const {
    const int64_t i = at[2], j = at[3], lag = key_lengths.each[at[0]] - query_lengths.each[at[0]];
    if (mode == 2) return j <= i || (queries == 1 && !are_joined);
    if (mode == 3) return j <= i + lag;
    if (mode == 4) return j >= i + lag - before && j <= i + lag + after;
    return mask == nullptr || (*mask)[mask->IndexOf(mask->shape().size() == 3 ? Dims{at[0], i, j} : at)] == 0;
  }

  void Expect(const std::array<std::vector<double>, 5>& inputs, int64_t sequence, int64_t head,
              int64_t i) const {
    const auto& [qs, ks, vs, q_ropes, k_ropes] = inputs;
    const double sink = sinks != nullptr && i < query_lengths.each[sequence] ? (*sinks)[head] : -HUGE_VAL;
    const int64_t token = query_lengths.Start(sequence, are_joined) + i;
    const int64_t count = i < query_lengths.each[sequence] ? key_lengths.each[sequence] : 0;
    std::vector<double> scores(count, -HUGE_VAL);
    double largest = std::max(sink, -1e300), spread = 1;
    for (int64_t j = 0; j < count; ++j) {
      const Dims at = {sequence, head, i, j};
      const double added = shift != nullptr ? (*shift)[shift->IndexOf(at)] : 0;
      if (!Sees(at) || added == -HUGE_VAL) continue;
      Real dot;
      for (int64_t d = 0, a = q.At(sequence, head, token), b = CacheAt(k, sequence, head, j); d < width; ++d)
        dot += qs[a + d] * ks[b + d];
      for (int64_t d = 0; d < rope_width; ++d)
        dot +=
            q_ropes[q_rope.At(sequence, head, token) + d] * k_ropes[CacheAt(k_rope, sequence, head, j) + d];
      scores[j] = dot.value * scale + added;
      largest = std::max(largest, scores[j]);
      spread =
          std::max(spread, dot.magnitude * std::abs(scale) / 20);  // A score's rounding scales its weight.
    }
    Reals sums(value_width);
    double total = std::exp(sink - largest);
    for (int64_t j = 0; j < count; ++j) {
      const double weight = std::exp(scores[j] - largest);
      total += weight;
      for (int64_t d = 0, b = CacheAt(v, sequence, head, j); d < value_width && weight > 0; ++d)
        sums[d] += weight * vs[b + d];
    }
    for (int64_t d = 0; d < value_width; ++d)
      out->Expect(o.At(sequence, head, token) + d,
                  total > 0 ? Real(sums[d].value, sums[d].magnitude * spread) / total : Real());
    if (log_sums != nullptr)
      log_sums->Expect(l.At(sequence, head, token), {largest + std::log(total), spread + std::abs(largest)});
  }

  int64_t sequences, group, key_heads, heads, queries;
  bool is_tiled;
  int64_t width, value_width, rope_width, keys;
  const char* layout;
  bool are_joined;
  int64_t block_size;
  bool has_lengths;
  Lengths query_lengths, key_lengths;
  int64_t mode, before, after;
  double scale;
  int64_t pages_each;
  Arranged q, o, l, k, v, q_rope, k_rope;
  Argument* sinks = nullptr;
  Argument* shift = nullptr;
  Argument* mask = nullptr;
  Argument* table = nullptr;
  Argument* out = nullptr;
  Argument* log_sums = nullptr;
};

void AddMasks(Case& c, Attention& a) {
  const int64_t spare = c.Vary({0, 0, 3});
  const auto some = [&](int64_t size) { return c.OnceIn(2) ? 1 : size; };
  if (c.Setting("shift", c.Vary({1, 0})) == 1) {
    a.shift = &c.Input("pseShift", c.dtype(),
                       {some(a.sequences), some(a.heads), a.queries + spare, a.keys + spare});
    a.shift->required = false;
    // As llama.cpp hides the future, and the unused end of its cache.
    const int64_t lag = c.OnceIn(2) ? c.Draw(-2, a.keys) : a.keys;
    ForEachIndex(a.shift->shape(), [&](const Dims& at, int64_t i) {
      if (at[3] > at[2] + lag) a.shift->tensor->Set(i, -HUGE_VAL);
    });
  }
  if (a.mode >= 2) {
    c.LayOut("attenMask", {.strides = {0, 0}});
    a.mask = &c.Input("attenMask", ACL_BOOL, {2048, 2048});
  } else if (a.mode == 1 || c.OnceIn(2)) {
    const Dims scores = {a.queries + spare, a.keys + spare};
    const Dims shape =
        c.Pick<Dims>({{some(a.sequences), scores[0], scores[1]},
                      {some(a.sequences), some(a.heads), scores[0], scores[1]},
                      a.queries > 1 && !a.has_lengths ? scores : Dims{1, scores[0], scores[1]}});
    a.mask = &c.Input("attenMask", c.Pick({ACL_BOOL, ACL_INT8, ACL_UINT8}), shape, {-1, 1});
  }
}

void Attend(Case& c, Form form) {
  Attention a(c, form);
  const bool takes_lists = form != Form::kPrompt;
  Argument& query = c.Input("query", c.dtype(), a.q.shape);
  Argument& key = c.Input(takes_lists ? "key[0]" : "key", c.dtype(), a.StoredShape(a.k));
  Argument& value = c.Input(takes_lists ? "value[0]" : "value", c.dtype(), a.StoredShape(a.v));
  Argument* query_rope =
      a.rope_width > 0 ? &Case::Nullable(c.Input("queryRope", c.dtype(), a.q_rope.shape)) : nullptr;
  Argument* key_rope =
      a.rope_width > 0 ? &Case::Nullable(c.Input("keyRope", c.dtype(), a.StoredShape(a.k_rope))) : nullptr;
  if (form == Form::kV4 && c.Setting("sinks", c.Vary({1, 0})) == 1)
    a.sinks = &Case::Nullable(c.Input("learnableSink", c.dtype(), {a.heads}));
  AddMasks(c, a);
  if (a.block_size > 0)
    a.table = &c.Input("blockTable", ACL_INT32, {a.sequences, a.pages_each},
                       {0, static_cast<double>(a.sequences * a.pages_each)});
  a.out = &c.Output("attentionOut", c.dtype(), a.o.shape);
  if (takes_lists && c.Setting("log sums", c.Vary({1, 0})) == 1)
    a.log_sums = &c.Output("softmaxLse", ACL_FLOAT, a.l.shape);

  std::vector<Case::Passed> passed = {
      query,
      takes_lists ? c.List("key", {&key}) : key,
      takes_lists ? c.List("value", {&value}) : value,
      a.shift,
      a.mask,
      (a.has_lengths
           ? &c.IntArray("actualSeqLengths", a.are_joined ? a.query_lengths.ends : a.query_lengths.each)
           : nullptr),
      (a.has_lengths
           ? &c.IntArray("actualSeqLengthsKv",
                         a.are_joined && a.block_size == 0 ? a.key_lengths.ends : a.key_lengths.each)
           : nullptr)};
  passed.insert(passed.end(), form == Form::kPrompt ? 5 : 17, nullptr);
  if (form >= Form::kV3) passed.insert(passed.end(), {query_rope, key_rope, nullptr});
  if (form == Form::kV4) passed.insert(passed.end(), {nullptr, a.sinks});
  if (takes_lists) passed[14] = a.table;
  passed.insert(passed.end(), {c.Integer("numHeads", a.heads), a.scale, c.Integer("preTokens", a.before),
                               c.Integer("nextTokens", a.after), c.Text("inputLayout", a.layout),
                               c.Integer("numKeyValueHeads", a.group == 1 && c.OnceIn(2) ? 0 : a.key_heads),
                               c.Integer("sparseMode", a.mode), c.Integer("innerPrecise", c.Draw(0, 3))});
  if (takes_lists)
    passed.insert(passed.end(),
                  {c.Integer("blockSize", a.block_size), c.Integer("antiquantMode", 0), a.log_sums != nullptr,
                   c.Integer("keyAntiquantMode", 0), c.Integer("valueAntiquantMode", 0)});
  if (form == Form::kV4) passed.emplace_back(c.Integer("queryQuantMode", 0));
  passed.emplace_back(*a.out);
  if (takes_lists) passed.push_back(a.log_sums);
  c.Call(passed);
  c.Reference([=, &query, &key, &value] {
    const std::array inputs = {a.ValuesOf(&query), a.ValuesOf(&key), a.ValuesOf(&value),
                               a.ValuesOf(query_rope), a.ValuesOf(key_rope)};
    ForEachIndex({a.sequences, a.heads, a.queries}, [&](const Dims& at, int64_t) {
      if (!a.are_joined || at[2] < a.query_lengths.each[at[0]]) a.Expect(inputs, at[0], at[1], at[2]);
    });
  });
}

const std::vector<std::string> kAnyShape = {"pseShift", "query", "queryRope"};

// The benchmark has a suite of its own for products.
const bool kRegistered = Register({
    {.phases = PHASES(aclnnFusedInferAttentionScoreV2),
     .describe = [](Case& c) { Attend(c, Form::kV2); },
     .types = kShortFloats,
     .ranks = {4, 4},
     .any_shape = kAnyShape},
    {.phases = PHASES(aclnnFusedInferAttentionScoreV3),
     .describe = [](Case& c) { Attend(c, Form::kV3); },
     .types = kShortFloats,
     .ranks = {4, 4},
     .any_shape = kAnyShape},
    {.phases = PHASES(aclnnFusedInferAttentionScoreV4),
     .describe = [](Case& c) { Attend(c, Form::kV4); },
     .types = kShortFloats,
     .ranks = {4, 4},
     .any_shape = kAnyShape},
    {.phases = PHASES(aclnnPromptFlashAttentionV3),
     .describe = [](Case& c) { Attend(c, Form::kPrompt); },
     .types = kShortFloats,
     .ranks = {4, 4},
     .any_shape = kAnyShape},
});

}  // namespace
}  // namespace foothill::test
