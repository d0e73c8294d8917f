#include <cfloat>

#include "aclnnop/aclnn_dropout_gen_mask.h"
#include "aclnnop/aclnn_flash_attention_score.h"
#include "aclnnop/aclnn_flash_attention_score_grad.h"
#include "cases/attention.h"
#include "cases/rrelu.h"

namespace foothill::test {
namespace {

bool IsKept(int64_t seed, int64_t position, double dropped) {
  return RandomWord(seed, position) >> 8 >= static_cast<double>(static_cast<float>(dropped)) * (1 << 24);
}

void DropoutMask(Case& c) {
  const double share = c.Vary({0.25, 0.0, 1.0, 0.9});
  const int64_t seed = c.Draw(0, 99), offset = c.Vary({0, 3, 1000});
  Argument& out = c.Output("out", ACL_UINT8, {(Count(c.shape()) + 127) / 128 * 16});
  c.Call({c.IntArray("shape", c.shape()), share, seed, offset, c.dtype(), out});
  c.Reference([=, &out] {
    for (int64_t byte = 0; byte < out.count(); ++byte) {
      int64_t bits = 0;
      for (int bit = 0; bit < 8; ++bit) bits |= int64_t{IsKept(seed, offset + 8 * byte + bit, share)} << bit;
      out.ExpectInteger(byte, bits);
    }
  });
}

// The subject's shape is [sequences, heads, queries, width].
struct Training {
  explicit Training(Case& c)
      : name(c.phases().name),
        is_v4(name.ends_with("V4")),
        are_joined(name.find("VarLen") != std::string::npos || name.find("Unpadding") != std::string::npos ||
                   (is_v4 && c.OnceIn(3))),
        layout(are_joined ? "TND" : c.Vary({"BSND", "BSH", "SBH", "BNSD"})),
        sequences(std::clamp<int64_t>(c.shape()[0], are_joined ? 1 : 0, 3)),
        group(c.Setting("group", c.Vary({2, 1, 3}))),
        key_heads(c.Setting("key heads", std::clamp<int64_t>(c.shape()[1], 1, 2))),
        heads(group * key_heads),
        queries(c.Setting("queries", std::min<int64_t>(c.shape()[2], 210))),
        width(std::clamp<int64_t>(c.shape()[3], 1, 130)),
        value_width(c.OnceIn(4) ? c.Draw(1, 40) : width),
        keys(c.Setting("keys", std::min<int64_t>(
                                   c.Vary({9, 1, 0, 40, 257, 800}),
                                   2 + 500000 / (1 + sequences * heads * queries * (width + value_width))))),
        query_lengths(c, sequences, queries, are_joined),
        key_lengths(c, sequences, keys, are_joined),
        mode(c.Setting("mode", c.Vary({0, 0, 1, 2, 3, 4}))),
        before(c.Vary({5, 300, 0})),
        after(c.Vary({0, 3, 999})),
        scale(c.Vary({0.125, -0.25})),
        keep(c.Setting("drops", c.Vary({1, 0, 0})) == 1 ? 0.75 : 1),
        by_token(is_v4 && are_joined && c.OnceIn(2)),
        q(Arrange(heads, query_lengths, queries, width)),
        k(Arrange(key_heads, key_lengths, keys, width)),
        v(Arrange(key_heads, key_lengths, keys, value_width)),
        o(Arrange(heads, query_lengths, queries, value_width)),
        statistic_shape(are_joined ? Dims{query_lengths.total, heads, 8}
                                   : Dims{sequences, heads, queries, 8}),
        query(c.Input("query", c.dtype(), q.shape)),
        key(c.Input("key", c.dtype(), k.shape)),
        value(c.Input("value", c.dtype(), v.shape)) {
    const auto some = [&](int64_t size) { return c.OnceIn(2) ? 1 : size; };
    if (c.Setting("shift", c.Vary({1, 0})) == 1)
      shift = &Case::Nullable(c.Input("pse", c.dtype(), {some(sequences), some(heads), queries, keys}));
    if (mode >= 2) c.LayOut("attenMask", {.strides = {0, 0}});
    if (mode > 0 || c.OnceIn(2))
      mask = &c.Input("attenMask", ACL_BOOL,
                      mode >= 2 ? Dims{2048, 2048} : Dims{some(sequences), some(heads), queries, keys});
    if (keep < 1 && (!is_v4 || c.OnceIn(2)))
      drop_mask = &c.Input("dropMask", ACL_UINT8, {sequences * heads * queries * keys / 8 + 1}, {0, 255});
    if (is_v4 && c.Setting("sinks", c.Vary({1, 0})) == 1)
      sinks = &Case::Nullable(c.Input("sink", ACL_FLOAT, {heads}));
  }

  Arranged Arrange(int64_t count, const Lengths& lengths, int64_t tokens, int64_t size) const {
    return {layout, sequences, count, are_joined ? lengths.total : tokens, size};
  }

  bool Sees(const Dims& at) const {
    const int64_t i = at[2] + (mode >= 3 ? key_lengths.each[at[0]] - query_lengths.each[at[0]] : 0),
                  j = at[3];
    if (mode == 2 || mode == 3) return j <= i;
    const bool is_in_band = mode == 1 || (j >= i - before && j <= i + after);
    return mask == nullptr || (is_in_band && (mode == 4 || (*mask)[mask->IndexOf(at)] == 0));
  }

  // One softmax. Positions are those of first elements.
  struct Row {
    int64_t sequence, head, index, q, o, statistic;
    std::vector<int64_t> keys, k, v;
    std::vector<double> scores, factors;
    double spread = 1;  // A score's rounding scales its weight.
  };

  void ForEachRow(const std::function<void(const Row&)>& visit) const {
    const std::vector<double> qs = query.tensor->Values(), ks = key.tensor->Values();
    int64_t score_number = 0, row_number = 0;
    ForEachIndex({sequences, heads, queries}, [&](const Dims& at, int64_t) {
      const int64_t b = at[0], h = at[1], token = query_lengths.Start(b, are_joined) + at[2];
      if (at[2] >= query_lengths.each[b]) return;
      Row row{b,
              h,
              at[2],
              q.At(b, h, token),
              o.At(b, h, token),
              8 * (by_token ? token * heads + h : row_number++)};
      for (Dims place = {b, h, at[2], 0}; place[3] < key_lengths.each[b]; ++place[3], ++score_number) {
        if (!Sees(place)) continue;
        row.keys.push_back(place[3]);
        row.k.push_back(k.At(b, h / group, key_lengths.Start(b, are_joined) + place[3]));
        row.v.push_back(v.At(b, h / group, key_lengths.Start(b, are_joined) + place[3]));
        Real dot = shift != nullptr ? (*shift)[shift->IndexOf(place)] : 0;
        for (int64_t d = 0; d < width; ++d) dot += qs[row.q + d] * ks[row.k.back() + d];
        row.scores.push_back(dot.value * scale);
        row.spread = std::max(row.spread, dot.magnitude * std::abs(scale) / 20);
        const bool is_kept =
            keep == 1 ||
            (drop_mask != nullptr ? (drop_mask->Integer(score_number / 8) >> score_number % 8 & 1) != 0
                                  : IsKept(kSeed, kOffset + score_number, 1 - keep));
        row.factors.push_back(is_kept ? 1 / keep : 0);
      }
      visit(row);
    });
  }

  // put(which, index, value), where `which` is 0 for the maxima, 1 for the sums and 2 for the output.
  void Forward(const std::function<void(int, int64_t, Real)>& put) const {
    const std::vector<double> vs = value.tensor->Values();
    ForEachRow([&](const Row& row) {
      const double sink = sinks != nullptr ? (*sinks)[row.head] : -HUGE_VAL;
      double largest = std::max<double>(sink, -FLT_MAX);
      for (const double score : row.scores) largest = std::max(largest, score);
      double total = std::exp(sink - largest);
      Reals sums(value_width);
      for (size_t j = 0; j < row.scores.size(); ++j) {
        const double weight = std::exp(row.scores[j] - largest);
        total += weight;
        for (int64_t d = 0; d < value_width; ++d) sums[d] += weight * row.factors[j] * vs[row.v[j] + d];
      }
      for (int64_t copy = 0; copy < 8; ++copy) {
        put(0, row.statistic + copy, {largest, row.spread});
        put(1, row.statistic + copy, {total, total * row.spread});
      }
      for (int64_t d = 0; d < value_width; ++d)
        put(2, row.o + d, total > 0 ? Real(sums[d].value, sums[d].magnitude * row.spread) / total : Real());
    });
  }

  // From prefix to sparseMode. The gradient's V4 has the statistics' layout among these.
  void PassOptions(Case& c, std::vector<Case::Passed>& passed, bool is_gradient) const {
    passed.emplace_back(nullptr);
    if (are_joined)
      passed.insert(passed.end(), {c.IntArray("actualSeqQLen", query_lengths.ends),
                                   c.IntArray("actualSeqKvLen", key_lengths.ends)});
    if (is_v4) passed.insert(passed.end(), are_joined ? 2 : 4, nullptr);
    passed.insert(passed.end(), {scale, keep, c.Integer("preTokens", before), c.Integer("nextTokens", after),
                                 c.Integer("headNum", heads), c.Text("inputLayout", layout)});
    if (is_v4 && is_gradient) passed.emplace_back(StatisticLayout(c));
    passed.insert(passed.end(), {c.Integer("innerPrecise", 0), c.Integer("sparseMode", mode)});
  }

  Argument& StatisticLayout(Case& c) const {
    return Case::Nullable(c.Text("softmaxLayout", by_token ? "same_as_input" : ""));
  }

  static constexpr int64_t kSeed = 7, kOffset = 1001;

  std::string name;
  bool is_v4, are_joined;
  const char* layout;
  int64_t sequences, group, key_heads, heads, queries, width, value_width, keys;
  Lengths query_lengths, key_lengths;
  int64_t mode, before, after;
  double scale, keep;
  bool by_token;
  Arranged q, k, v, o;
  Dims statistic_shape;
  Argument &query, &key, &value;
  Argument* shift = nullptr;
  Argument* mask = nullptr;
  Argument* drop_mask = nullptr;
  Argument* sinks = nullptr;
};

void Forward(Case& c) {
  const Training t(c);
  const std::array results = {&c.Output("softmaxMax", ACL_FLOAT, t.statistic_shape),
                              &c.Output("softmaxSum", ACL_FLOAT, t.statistic_shape),
                              &c.Output("attentionOut", c.dtype(), t.o.shape)};
  std::vector<Case::Passed> passed = {t.query, t.key, t.value, t.shift, t.drop_mask, nullptr, t.mask};
  if (t.is_v4) passed.insert(passed.end(), {nullptr, nullptr, nullptr, nullptr, nullptr, t.sinks});
  t.PassOptions(c, passed, false);
  if (t.is_v4)
    passed.insert(passed.end(), {c.Integer("outDtype", 0), c.Integer("pseType", 1), t.StatisticLayout(c),
                                 Training::kSeed, Training::kOffset});
  passed.insert(passed.end(), {results[0], results[1], nullptr, results[2]});
  c.Call(passed);
  c.Reference(
      [=] { t.Forward([&](int which, int64_t i, Real value) { results[which]->Expect(i, value); }); });
}

// `saved` is as Training::Forward numbers its results, and `gradients` are for query, key, value, pse and
// sink.
void ExpectGradients(const Training& t, const Argument& dy, const std::array<Argument*, 3>& saved,
                     const std::array<Argument*, 5>& gradients) {
  const std::vector<double> qs = t.query.tensor->Values(), ks = t.key.tensor->Values(),
                            vs = t.value.tensor->Values(), dys = dy.tensor->Values();
  Reals dq(qs.size()), dk(ks.size()), dv(vs.size()),
      dpse(gradients[3] != nullptr ? gradients[3]->count() : 0), dsink(t.heads);
  t.ForEachRow([&](const Training::Row& row) {
    const auto weight_of = [&](double score) {
      const double weight = std::exp(score - (*saved[0])[row.statistic]) / (*saved[1])[row.statistic];
      return Real(weight, weight * row.spread);
    };
    Real mean;
    for (int64_t d = 0; d < t.value_width; ++d) mean += dys[row.o + d] * (*saved[2])[row.o + d];
    if (t.sinks != nullptr) dsink[row.head] += Real() - weight_of((*t.sinks)[row.head]) * mean;
    for (size_t j = 0; j < row.scores.size(); ++j) {
      const Real weight = weight_of(row.scores[j]);
      Real slope;
      for (int64_t d = 0; d < t.value_width; ++d) {
        slope += dys[row.o + d] * vs[row.v[j] + d] * row.factors[j];
        dv[row.v[j] + d] += weight * (dys[row.o + d] * row.factors[j]);
      }
      slope = weight * (slope - mean) * t.scale;
      for (int64_t d = 0; d < t.width; ++d) {
        dq[row.q + d] += slope * ks[row.k[j] + d];
        dk[row.k[j] + d] += slope * qs[row.q + d];
      }
      if (!dpse.empty())
        dpse[gradients[3]->IndexOf({row.sequence, row.head, row.index, row.keys[j]})] = slope;
    }
  });
  const std::array sums = {&dq, &dk, &dv, &dpse, &dsink};
  for (size_t which = 0; which < sums.size(); ++which) {
    for (int64_t i = 0; gradients[which] != nullptr && i < gradients[which]->count(); ++i)
      gradients[which]->Expect(i, (*sums[which])[i]);
  }
}

void Backward(Case& c) {
  const Training t(c);
  Argument& dy = c.Input("dy", c.dtype(), t.o.shape);
  // Dense, so that each element can be given its own value.
  for (const char* name : {"softmaxMax", "softmaxSum"})
    c.LayOut(name, {.strides = DenseStrides(t.statistic_shape)});
  const std::array saved = {&c.Input("softmaxMax", ACL_FLOAT, t.statistic_shape),
                            &c.Input("softmaxSum", ACL_FLOAT, t.statistic_shape),
                            &c.Input("attentionIn", c.dtype(), t.o.shape)};
  t.Forward([&](int which, int64_t i, Real value) { saved[which]->tensor->Set(i, value.value); });
  const std::array gradients = {
      &c.Output("dq", c.dtype(), t.q.shape), &c.Output("dk", c.dtype(), t.k.shape),
      &c.Output("dv", c.dtype(), t.v.shape),
      t.shift != nullptr && c.OnceIn(2)
          ? &c.Output("dpse", c.dtype(), {t.sequences, t.heads, t.queries, t.keys})
          : nullptr,
      t.sinks != nullptr ? &Case::Nullable(c.Output("dsink", ACL_FLOAT, {t.heads})) : nullptr};
  std::vector<Case::Passed> passed = {t.query, t.key,  t.value,  dy,       t.shift, t.drop_mask,
                                      nullptr, t.mask, saved[0], saved[1], nullptr, saved[2]};
  if (t.is_v4)
    passed.insert(passed.end(), {t.sinks, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr, nullptr});
  t.PassOptions(c, passed, true);
  if (t.is_v4)
    passed.insert(passed.end(),
                  {c.Integer("pseType", 1), Training::kSeed, Training::kOffset, c.Integer("outDtype", 0)});
  passed.insert(passed.end(), {gradients[0], gradients[1], gradients[2]});
  t.is_v4 ? passed.insert(passed.end(), {nullptr, nullptr, gradients[3], gradients[4]})
          : passed.insert(passed.end(), gradients[3]);
  c.Call(passed);
  c.Reference([=, &dy] { ExpectGradients(t, dy, saved, gradients); });
}

Operator Entry(const Phases& phases, void (*describe)(Case&)) {
  return {.phases = phases, .describe = describe, .ranks = {4, 4}, .any_shape = {"query", "pse", "dropMask"}};
}

const bool kRegistered = Register({
    {.phases = PHASES(aclnnDropoutGenMaskV2), .describe = DropoutMask},
    Entry(PHASES(aclnnFlashAttentionScore), Forward),
    Entry(PHASES(aclnnFlashAttentionVarLenScore), Forward),
    Entry(PHASES(aclnnFlashAttentionScoreV4), Forward),
    Entry(PHASES(aclnnFlashAttentionScoreGrad), Backward),
    Entry(PHASES(aclnnFlashAttentionUnpaddingScoreGrad), Backward),
    Entry(PHASES(aclnnFlashAttentionScoreGradV4), Backward),
});

}  // namespace
}  // namespace foothill::test
