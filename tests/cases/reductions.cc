#include <algorithm>
#include <numeric>
#include <utility>

#include "aclnnop/aclnn_argmax.h"
#include "aclnnop/aclnn_argsort.h"
#include "aclnnop/aclnn_cumsum.h"
#include "aclnnop/aclnn_mean.h"
#include "aclnnop/aclnn_norm.h"
#include "aclnnop/aclnn_reduce_sum.h"
#include "aclnnop/aclnn_softmax.h"
#include "aclnnop/aclnn_softmax_cross_entropy_with_logits.h"
#include "aclnnop/aclnn_top_k_top_p_sample.h"
#include "aclnnop/aclnn_topk.h"
#include "support/registry.h"

namespace foothill::test {
namespace {

// Some dimensions of the subject, and the shapes that reducing them leaves.
struct Reduced {
  explicit Reduced(Case& c) : keeps(c.Vary({true, false})), kept(c.shape()) {
    for (int dim = 0; dim < c.rank(); ++dim) {
      if (c.Draw(0, 1) == 0) dims.insert(dims.begin() + c.Draw(0, std::ssize(dims)), dim);
    }
    dims = c.Setting("dims", dims);
    for (int dim = 0; dim < c.rank(); ++dim) {
      const bool is_reduced = dims.empty() || std::count(dims.begin(), dims.end(), dim) > 0;
      length *= is_reduced ? std::exchange(kept[dim], 1) : 1;
      if (keeps || !is_reduced) shape.push_back(kept[dim]);
    }
    for (int64_t& dim : dims) dim = EitherSign(c, dim);
  }

  // For each result, add(total, index of x) over its elements.
  template <class T, class Add>
  std::vector<T> Fold(const Argument& x, T start, const Add& add) const {
    std::vector<T> totals(Count(kept), start);
    ForEachIndex(x.shape(), [&](const Dims& at, int64_t i) {
      int64_t result = 0;
      for (size_t dim = 0; dim < at.size(); ++dim)
        result = result * kept[dim] + (kept[dim] == 1 ? 0 : at[dim]);
      totals[result] = add(totals[result], i);
    });
    return totals;
  }

  bool keeps;
  Dims dims, kept, shape;
  int64_t length = 1;
};

aclDataType DrawSumType(Case& c) {
  if (c.OnceIn(2)) return IsFloat(c.dtype()) ? c.Pick({ACL_FLOAT, ACL_DOUBLE}) : ACL_INT64;
  return c.dtype();
}

Interval SummandsOf(aclDataType dtype) { return IsFloat(dtype) ? Interval{-0.25, 0.5} : kAnyBits; }

void SumOrMean(Case& c) {
  const bool averages = c.phases().name != "ReduceSum";
  const Reduced r(c);
  Argument& x = c.Input("self", c.dtype(), c.shape(), SummandsOf(c.dtype()));
  Argument& out = c.Output("out", DrawSumType(c), r.shape);
  c.Call({x, c.IntArray("dims", r.dims), r.keeps,
          c.phases().name == "MeanV2" ? Case::Passed(false) : out.dtype(), out});
  c.Reference([=, &x, &out] {
    if (!IsFloat(out.dtype())) {
      const auto sums = r.Fold(x, uint64_t{0}, [&](uint64_t sum, int64_t i) { return sum + x.Integer(i); });
      for (int64_t i = 0; i < out.count(); ++i) out.ExpectInteger(i, static_cast<int64_t>(sums[i]));
      return;
    }
    const Reals sums = r.Fold(x, Real(), [&](Real sum, int64_t i) { return sum + x[i]; });
    for (int64_t i = 0; i < out.count(); ++i)
      out.Expect(i, sums[i] / (averages ? static_cast<double>(r.length) : 1));
  });
}

void Norm(Case& c) {
  const Reduced r(c);
  const double p = c.Vary({2.0, 2.0, 1.0, 0.0, 3.0, 0.5, -1.5, 40.0, HUGE_VAL, -HUGE_VAL});
  Argument& x = c.Input("self", c.dtype(), c.shape());
  Argument& out = c.Output("out", DrawSumType(c), r.shape);
  c.Call({x, c.Scalar("p", p), c.IntArray("dims", r.dims), r.keeps, out});
  c.Reference([=, &x, &out] {
    const auto totals = r.Fold(x, p == -HUGE_VAL ? HUGE_VAL : 0, [&](double total, int64_t i) {
      if (std::isinf(p)) return p > 0 ? std::max(total, std::abs(x[i])) : std::min(total, std::abs(x[i]));
      return total + (p == 0 ? x[i] != 0 : std::pow(std::abs(x[i]), p));
    });
    for (int64_t i = 0; i < out.count(); ++i)
      out.Expect(i, p == 0 || std::isinf(p) ? totals[i] : std::pow(totals[i], 1 / p));
  });
}

// The positions in a line, sorted stably, with NaN the greatest. Only the first `count` are in order.
Dims Sorted(const Argument& x, const Line& line, bool descending, int64_t count) {
  std::vector<std::tuple<bool, long double, int64_t>> entries(line.size);
  for (int64_t i = 0; i < line.size; ++i) {
    const long double value = IsFloat(x.dtype()) ? x[line[i]] : static_cast<long double>(x.Integer(line[i]));
    entries[i] = {std::isnan(value) != descending, std::isnan(value) ? 0 : (descending ? -value : value), i};
  }
  std::nth_element(entries.begin(), entries.begin() + count, entries.end());
  std::sort(entries.begin(), entries.begin() + count);
  Dims positions(count);
  for (int64_t i = 0; i < count; ++i) positions[i] = std::get<2>(entries[i]);
  return positions;
}

// ArgMax, Argsort and Topk. Random bits bring NaN and infinity, and narrow types bring ties.
void Ranking(Case& c) {
  const std::string name = c.phases().name;
  const Dimension dim = DrawDimension(c);
  const bool descending = name == "ArgMax" || c.Vary({true, false});
  int64_t count = name == "ArgMax" ? 1 : dim.size;
  if (name == "Topk" && c.rank() > 0)
    count = c.Setting("k", c.Vary({dim.size / 2, c.Draw(0, dim.size), std::min(c.Draw(1, 9), dim.size)}));
  const bool keeps = name != "ArgMax" || c.rank() == 0 || c.Vary({true, false});
  Dims shape = With(c.shape(), dim.index, count);
  if (!keeps) shape.erase(shape.begin() + dim.index);

  Argument& x = c.Input("self", c.dtype(), c.shape(), c.OnceIn(2) ? kAnyBits : Interval{-100, 100});
  Argument* values = name == "Topk" ? &c.Output("valuesOut", c.dtype(), shape) : nullptr;
  Argument& positions =
      c.Output(values != nullptr ? "indicesOut" : "out", c.Vary({ACL_INT64, ACL_INT32}), shape);
  if (values != nullptr) {
    c.Call({x, c.Integer("k", count), dim.argument, descending, c.Vary({true, false}), *values, positions});
  } else {
    c.Call({x, dim.argument, name == "ArgMax" ? keeps : descending, positions});
  }
  c.Reference([=, &x, &positions] {
    ForEachLine(x.shape(), dim.index, [&](const Line& line) {
      const Dims order = Sorted(x, line, descending, count);
      for (int64_t i = 0; i < count; ++i) {
        positions.ExpectInteger(line.Resized(count)[i], order[i]);
        if (values != nullptr) values->ExpectBits(line.Resized(count)[i], x.tensor->GetBits(line[order[i]]));
      }
    });
  });
}

double LogOfSumOfExponentials(const Argument& x, const Line& line) {
  double largest = -HUGE_VAL;
  for (int64_t i = 0; i < line.size; ++i) largest = std::max(largest, x[line[i]]);
  double sum = 0;
  for (int64_t i = 0; i < line.size; ++i) sum += std::exp(x[line[i]] - largest);
  return largest + std::log(sum);
}

void Softmax(Case& c) {
  const Dimension dim = DrawDimension(c);
  const SelfAndOut t(c, c.Vary<Interval>({{-9, 9}, {990, 1010}}));
  if (c.OnceIn(2)) {
    for (int64_t i = 0; i < t.self.count(); i += c.Draw(1, 3)) t.self.tensor->Set(i, -HUGE_VAL);
  }
  t.Call(c, {dim.argument});
  c.Reference([=] {
    ForEachLine(t.self.shape(), dim.index, [&](const Line& line) {
      const double total = LogOfSumOfExponentials(t.self, line);
      for (int64_t i = 0; i < line.size; ++i) t.out.Expect(line[i], std::exp(t.self[line[i]] - total));
    });
  });
}

void CrossEntropy(Case& c) {
  Argument& x = c.Input("features", c.dtype(), c.shape(), {-9, 9});
  Argument& labels = c.Input("labels", c.dtype(), c.shape(), {0, 0.125});
  Argument& loss = c.Output("loss", c.dtype(), {c.shape()[0]});
  Argument& backprop = c.Output("backprop", c.dtype(), c.shape());
  c.Call({x, labels, loss, backprop});
  c.Reference([&] {
    ForEachLine(x.shape(), 1, [&](const Line& row) {
      const double total = LogOfSumOfExponentials(x, row);
      Real sum;
      for (int64_t i = 0; i < row.size; ++i) {
        sum += (Real(total) - x[row[i]]) * labels[row[i]];
        backprop.Expect(row[i], Real(std::exp(x[row[i]] - total)) - labels[row[i]]);
      }
      loss.Expect(row.number, sum);
    });
  });
}

void Cumsum(Case& c) {
  const Dimension dim = DrawDimension(c);
  Argument& x = c.Input("self", c.dtype(), c.shape(), SummandsOf(c.dtype()));
  Argument& out = c.Output("out", DrawSumType(c), c.shape());
  c.Call({x, dim.argument, out.dtype(), out});
  c.Reference([=, &x, &out] {
    ForEachLine(x.shape(), dim.index, [&](const Line& line) {
      Real sum;
      uint64_t whole = 0;
      for (int64_t i = 0; i < line.size; ++i) {
        IsFloat(out.dtype()) ? out.Expect(line[i], sum += x[line[i]])
                             : out.ExpectInteger(line[i], static_cast<int64_t>(whole += x.Integer(line[i])));
      }
    });
  });
}

// The positions that survive both filters, greatest logit first; all in their own order if neither applies.
Dims Survivors(const Argument& logits, const Line& row, int64_t k, double p) {
  const bool uses_k = k >= 1 && k <= std::min<int64_t>(row.size, 1024);
  Dims kept = Sorted(logits, row, true, uses_k ? k : row.size);
  if (p >= 1) {
    if (!uses_k) std::iota(kept.begin(), kept.end(), 0);
    return kept;
  }
  std::vector<double> sums;
  for (const int64_t i : kept) sums.push_back((sums.empty() ? 0 : sums.back()) + std::exp(logits[row[i]]));
  kept.resize(std::lower_bound(sums.begin(), sums.end(), p * sums.back()) - sums.begin() + 1);
  return kept;
}

void Sample(Case& c) {
  const Dims rows = {c.shape()[0]};
  const auto width = static_cast<double>(c.shape()[1]);
  const bool needs_logits = c.Vary({false, true});
  Argument& logits = c.Input("logits", c.dtype(), c.shape(), {-6, 6});
  Argument& k = c.Input("topK", ACL_INT32, rows, c.Vary<Interval>({{50, 50}, {-width / 4, width * 1.25}}));
  Argument& p = c.Input("topP", c.dtype(), rows, c.Vary<Interval>({{0.875, 0.875}, {-0.2, 1.4}}));
  Argument& q = c.Optional(c.Input("q", ACL_FLOAT, c.shape()));
  q.share_read = 50 / width;
  Argument& index = c.Output("logitsSelectIdx", ACL_INT64, rows);
  Argument* filtered = needs_logits ? &c.Output("logitsTopKPSelect", ACL_FLOAT, c.shape()) : nullptr;
  c.Call({logits, k, p, q, 1e-8, needs_logits, 32, index, needs_logits ? Case::Passed(*filtered) : nullptr});
  c.Reference([&, filtered] {
    ForEachLine(logits.shape(), 1, [&](const Line& row) {
      const Dims kept = Survivors(logits, row, k.Integer(row.number), p[row.number]);
      const auto score = [&](int64_t i) {
        return std::exp(logits[row[kept[i]]]) / (std::abs(q.Or(1, row[i])) + 1e-8);
      };
      int64_t best = 0;
      for (int64_t i = 1; i < std::ssize(kept); ++i) best = score(i) > score(best) ? i : best;
      index.ExpectInteger(row.number, kept[best]);
      if (filtered == nullptr) return;
      for (int64_t i = 0; i < row.size; ++i) filtered->Expect(row[i], -HUGE_VAL);
      for (const int64_t i : kept) filtered->Expect(row[i], Exactly(logits[row[i]]));
    });
  });
}

const DTypes kFloatingTypes = {ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_DOUBLE};
const Settings kRows = {{"dim", {1}}, {"dims", {1}}, {"k", {8}}};
const Settings kColumns = {{"dim", {0}}, {"dims", {0}}};
const Dims kVocabularies = {96, 131072};

const bool kRegistered = Register({
    {.phases = PHASES(aclnnReduceSum),
     .describe = SumOrMean,
     .benchmarks = {{"self.sum(1, True)", kLargeMatrix, kRows},
                    {"self.sum(0, True)", kLargeMatrix, kColumns, "columns"}},
     .types = {ACL_FLOAT, ACL_FLOAT, ACL_FLOAT16, ACL_BF16, ACL_DOUBLE, ACL_INT32, ACL_INT64, ACL_UINT8,
               ACL_BOOL},
     .any_shape = {"self"}},
    {.phases = PHASES(aclnnMean),
     .describe = SumOrMean,
     .benchmarks = {{"self.mean(1, True)", kLargeMatrix, kRows}},
     .types = kFloatingTypes,
     .any_shape = {"self"}},
    {.phases = PHASES(aclnnMeanV2),
     .describe = SumOrMean,
     .benchmarks = {{"self.mean((0, 1), True)", kLargeMatrix, {{"dims", {}}}, "all"}},
     .types = kFloatingTypes,
     .any_shape = {"self"}},
    {.phases = PHASES(aclnnNorm),
     .describe = Norm,
     .benchmarks = {{"torch.linalg.vector_norm(self, 2, 1, True)", kLargeMatrix, kRows}},
     .types = kFloatingTypes,
     .any_shape = {"self"}},
    {.phases = PHASES(aclnnArgMax),
     .describe = Ranking,
     .benchmarks = {{"self.argmax(1, True)", kLargeMatrix, kRows}},
     .types = kOrderedTypes,
     .any_shape = {"self"},
     .takes_empty_tensors = false},
    {.phases = PHASES(aclnnArgsort),
     .describe = Ranking,
     .benchmarks = {{"self.argsort(dim=1, descending=True, stable=True)", kLargeMatrix, kRows}},
     .types = kOrderedTypes},
    {.phases = PHASES(aclnnTopk),
     .describe = Ranking,
     .benchmarks = {{"self.topk(8, 1).values", kVocabularies, kRows}},
     .types = kOrderedTypes,
     .any_shape = {"self"}},
    {.phases = PHASES(aclnnSoftmax),
     .describe = Softmax,
     .benchmarks = {{"self.softmax(1)", kLargeMatrix, kRows},
                    {"self.softmax(0)", kLargeMatrix, kColumns, "columns"}},
     .in_place = {{"out", "self"}}},
    {.phases = PHASES(aclnnSoftmaxCrossEntropyWithLogits),
     .describe = CrossEntropy,
     .benchmarks = {{"(-(labels * (logs := features.log_softmax(1))).sum(1), logs.exp_().sub_(labels))"}},
     .ranks = {2, 2},
     .in_place = {{"backprop", "features"}, {"backprop", "labels"}}},
    {.phases = PHASES(aclnnCumsum),
     .describe = Cumsum,
     .benchmarks = {{"self.cumsum(1)", kLargeMatrix, kRows}},
     .types = kSignedTypes,
     .in_place = {{"out", "self"}}},
    {.phases = PHASES(aclnnTopKTopPSample),
     .describe = Sample,
     .benchmarks = {{"", kVocabularies}},
     .ranks = {2, 2},
     .takes_empty_tensors = false},
});

}  // namespace
}  // namespace foothill::test
