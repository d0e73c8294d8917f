#include <bit>
#include <numeric>
#include <utility>

#include "aclnnop/aclnn_grouped_matmul.h"
#include "aclnnop/aclnn_grouped_matmul_v4.h"
#include "aclnnop/aclnn_grouped_matmul_v5.h"
#include "aclnnop/aclnn_quant_matmul_v5.h"
#include "aclnnop/aclnn_quant_matmul_weight_nz.h"
#include "support/registry.h"

namespace foothill::test {
namespace {

// An operand of [..., rows, columns], which may hold eight 4-bit values in each INT32.
struct Operand {
  Operand(Case& c, const std::string& name, aclDataType dtype, const Dims& full, bool is_transposed = false)
      : shape(full) {
    const int rank = static_cast<int>(shape.size());
    packed_dim = dtype == ACL_INT32 ? rank - (is_transposed ? 2 : 1) : -1;
    const Dims stored = packed_dim < 0 ? shape : With(shape, packed_dim, shape[packed_dim] / 8);
    std::vector<int> order(rank);
    std::iota(order.begin(), order.end(), 0);
    if (is_transposed) std::swap(order[rank - 2], order[rank - 1]);
    if (packed_dim >= 0 || is_transposed) c.LayOut(name, {.strides = DenseStrides(stored, order)});
    const double bound = dtype == ACL_INT32 ? INT32_MAX : (dtype == ACL_INT8 ? 127 : 2);
    argument = &c.Input(name, dtype, stored, {-bound - (IsFloat(dtype) ? 0 : 1), bound});
  }

  std::vector<double> Values() const {
    if (packed_dim < 0) return argument->tensor->Values();
    std::vector<double> values(Count(shape));
    ForEachIndex(shape, [&](Dims& at, int64_t i) {
      const int64_t nibble = std::exchange(at[packed_dim], at[packed_dim] / 8) % 8;
      values[i] =
          static_cast<double>(((argument->Integer(argument->IndexOf(at)) >> 4 * nibble & 15) ^ 8) - 8);
    });
    return values;
  }

  Dims shape;
  int packed_dim;
  Argument* argument;
};

// The subject is [rows, depth].
struct Sizes {
  Sizes(Case& c, int64_t multiple)
      : rows(c.Setting("rows", std::min<int64_t>(c.shape()[0], 300))),
        depth(Fitted(c.Setting("depth", std::min<int64_t>(c.shape()[1], 2500)), multiple)),
        columns(Fitted(c.Setting("columns", std::min<int64_t>(c.Vary({20, 1, 33, 100, 800}),
                                                              1 + 2000000 / (1 + rows * depth))),
                       multiple > 1 ? 8 : 1)) {}

  static int64_t Fitted(int64_t size, int64_t multiple) {
    return multiple > 1 ? (std::max<int64_t>(size, 1) + multiple - 1) / multiple * multiple : size;
  }

  int64_t rows, depth, columns;
};

// One row of a product. `left` and `right` point at their first elements.
Reals RowOfProduct(const double* left, const double* right, int64_t depth, int64_t columns) {
  Reals sums(columns);
  for (int64_t k = 0; k < depth; ++k) {
    for (int64_t n = 0; n < columns; ++n) sums[n] += left[k] * right[k * columns + n];
  }
  return sums;
}

void ExpectScaled(Argument& out, int64_t index, double sum, const Argument* bias, int64_t bias_index,
                  double scale, double offset) {
  const double added = bias != nullptr ? (*bias)[bias_index] : 0;
  if (out.dtype() == ACL_INT32) return out.ExpectInteger(index, static_cast<int64_t>(sum + added));
  const Real value = bias != nullptr && IsFloat(bias->dtype()) ? Real(sum * scale) + added
                                                               : Real((sum + added) * scale) + offset;
  out.Expect(index,
             out.dtype() == ACL_INT8 ? Real(std::clamp(value.value, -128.0, 127.0), value.magnitude) : value);
}

constexpr Interval kScales{0.0005, 0.002}, kBiases{-999, 999};

// The subject's type is the result's.
void IntegerProduct(Case& c) {
  const bool is_int4 = c.OnceIn(4), is_float = IsFloat(c.dtype()),
             has_row_scales = is_float && c.Vary({true, false});
  const bool packs_scales =
      !has_row_scales && (c.dtype() == ACL_INT8 || c.dtype() == ACL_FLOAT16) && c.OnceIn(2);
  const Sizes s(c, is_int4 ? 8 : 1);
  const int64_t batches = c.OnceIn(4) ? 2 : 1, right_batches = c.Draw(1, batches);
  const auto shape = [&](int64_t count, int64_t rows, int64_t columns) {
    return batches > 1 ? Dims{count, rows, columns} : Dims{rows, columns};
  };
  const aclDataType dtype = is_int4 ? ACL_INT32 : ACL_INT8;
  const Operand left(c, "x1", dtype, shape(batches, s.rows, s.depth));
  const Operand right(c, "x2", dtype, shape(right_batches, s.depth, s.columns),
                      c.Setting("transposed", c.Draw(0, 1)) == 1);
  Argument* row_scales = has_row_scales ? &Case::Nullable(c.Input("x1Scale", ACL_FLOAT, {s.rows})) : nullptr;
  if (packs_scales) c.LayOut("x2Scale", {});
  Argument& scales =
      c.Input("x2Scale", packs_scales ? ACL_INT64 : ACL_FLOAT, {c.OnceIn(3) ? 1 : s.columns}, kScales);
  for (int64_t i = 0; packs_scales && i < scales.count(); ++i)
    scales.tensor->SetBits(i, std::bit_cast<uint32_t>(0x1p-10F * static_cast<float>(1 + i % 3)) |
                                  Bits{(i % 9 - 4) & 511ULL} << 37 | Bits{1} << 46);
  Argument* offsets = c.dtype() == ACL_INT8 && !packs_scales
                          ? &c.Optional(c.Input("x2Offset", ACL_FLOAT, {s.columns}, {-9, 9}))
                          : nullptr;
  Argument* bias =
      c.OnceIn(3) ? nullptr
                  : &Case::Nullable(c.Input(
                        "bias", has_row_scales ? c.Vary({ACL_INT32, ACL_FLOAT, c.dtype()}) : ACL_INT32,
                        batches > 1 && c.OnceIn(2) ? Dims{batches, 1, s.columns} : Dims{s.columns}, kBiases));
  Argument& out = c.Output("out", c.dtype(), shape(batches, s.rows, s.columns));
  c.Call({left.argument, right.argument, row_scales, scales, nullptr, nullptr, offsets, nullptr, bias, false,
          false, c.Integer("groupSize", 0), out});
  c.Reference([=, &scales, &out] {
    const std::vector<double> xs = left.Values(), ws = right.Values();
    for (int64_t row = 0; row < batches * s.rows; ++row) {
      const int64_t batch = row / s.rows;
      const Reals sums =
          RowOfProduct(xs.data() + row * s.depth, ws.data() + batch % right_batches * s.depth * s.columns,
                       s.depth, s.columns);
      for (int64_t n = 0; n < s.columns; ++n) {
        const int64_t i = n % scales.count();
        const double scale = packs_scales ? 0x1p-10 * static_cast<double>(1 + i % 3) : scales[i];
        const double offset = packs_scales && out.dtype() == ACL_INT8
                                  ? static_cast<double>(i % 9 - 4)
                                  : (offsets != nullptr ? offsets->Or(0, n) : 0);
        ExpectScaled(out, row * s.columns + n, sums[n].value, bias,
                     bias != nullptr ? bias->IndexOf({batch, 0, n}) : 0,
                     scale * (has_row_scales ? (*row_scales)[row % s.rows] : 1), offset);
      }
    }
  });
}

// Random sizes that sum to `total`, as the ends of the groups.
Dims DrawEnds(Case& c, int64_t groups, int64_t total) {
  Dims ends(groups, total);
  for (int64_t i = 0; i + 1 < groups; ++i) ends[i] = c.Draw(0, total);
  std::ranges::sort(ends);
  return ends;
}

Argument& GroupList(Case& c, const Dims& ends, int64_t type) {
  std::vector<double> entries;
  for (size_t i = 0; i < ends.size(); ++i) {
    if (type == 2) entries.push_back(static_cast<double>(i));
    entries.push_back(static_cast<double>(ends[i] - (type > 0 && i > 0 ? ends[i - 1] : 0)));
  }
  c.LayOut("groupList", {});
  Argument& list = Case::Nullable(
      c.Input("groupList", ACL_INT64, type == 2 ? Dims{std::ssize(ends), 2} : Dims{std::ssize(ends)}));
  list.tensor->Assign(entries);
  return list;
}

// `lists` are x, weight, bias, scale, antiquantScale, antiquantOffset, perTokenScale and y.
void CallGrouped(Case& c, const std::array<std::vector<Argument*>, 8>& lists, const Dims& ends,
                 int64_t split_item, int64_t group_type, int64_t list_type) {
  const auto optional = [&](const char* name, int which) {
    return lists[which].empty() ? nullptr : &Case::Nullable(c.List(name, lists[which]));
  };
  std::vector<Case::Passed> passed = {c.List("x", lists[0]),
                                      c.List("weight", lists[1]),
                                      optional("bias", 2),
                                      optional("scale", 3),
                                      nullptr,
                                      optional("antiquantScale", 4),
                                      optional("antiquantOffset", 5)};
  if (c.phases().name == "GroupedMatmul") {
    passed.insert(passed.end(), {Case::Nullable(c.IntArray("groupList", ends)),
                                 c.Integer("splitItem", split_item), c.List("y", lists[7])});
    return c.Call(passed);
  }
  passed.insert(
      passed.end(),
      {optional("perTokenScale", 6), ends.empty() ? nullptr : &GroupList(c, ends, list_type), nullptr,
       nullptr, nullptr, c.Integer("splitItem", split_item), c.Integer("groupType", group_type),
       c.Integer("groupListType", list_type), c.Integer("actType", 0)});
  if (c.phases().name.ends_with("V5")) passed.emplace_back(nullptr);
  passed.insert(passed.end(), {c.List("y", lists[7]), nullptr, nullptr});
  c.Call(passed);
}

void GroupsOfDepth(Case& c) {
  const Sizes s(c, 1);
  const Dims ends = DrawEnds(c, c.Setting("groups", c.Draw(1, 4)), s.depth);
  const Operand x(c, "x[0]", c.dtype(), {s.rows, s.depth}, true),
      weight(c, "weight[0]", c.dtype(), {s.depth, s.columns});
  Argument& y = c.Output("y[0]", c.dtype(), {std::ssize(ends), s.rows, s.columns});
  CallGrouped(c, {{{x.argument}, {weight.argument}, {}, {}, {}, {}, {}, {&y}}}, ends, 3, 2, c.Vary({0, 1}));
  c.Reference([=, &y] {
    const std::vector<double> xs = x.Values(), ws = weight.Values();
    ForEachIndex({std::ssize(ends), s.rows}, [&](const Dims& at, int64_t row) {
      const int64_t first = at[0] > 0 ? ends[at[0] - 1] : 0;
      const Reals sums = RowOfProduct(xs.data() + at[1] * s.depth + first, ws.data() + first * s.columns,
                                      ends[at[0]] - first, s.columns);
      for (int64_t n = 0; n < s.columns; ++n) y.Expect(row * s.columns + n, sums[n]);
    });
  });
}

enum Kind : int64_t { kFloats, kIntegers, kInt8Weights, kInt4Weights };

void GroupsOfRows(Case& c) {
  const bool is_first_form = c.phases().name == "GroupedMatmul";
  const int64_t kind = c.Setting(
      "kind", c.dtype() == ACL_FLOAT ? kFloats : c.Vary({kFloats, kIntegers, kInt8Weights, kInt4Weights}));
  const int64_t groups = c.Setting("groups", c.Vary({3, 1, 5})),
                runs = kind >= kInt8Weights ? c.Vary({1, 2}) : 1;
  const Sizes s(c, runs > 1 ? 64 : (kind == kInt4Weights ? 8 : 1));
  const bool joins_x = !c.OnceIn(3), joins_y = !c.OnceIn(3), is_stacked = !c.OnceIn(3),
             is_transposed = c.Setting("transposed", c.Draw(0, 1)) == 1;
  const Dims ends = DrawEnds(c, groups, s.rows - (joins_x && s.rows > 0 && c.OnceIn(3) ? 1 : 0));
  const auto first_of = [=](int64_t group) { return group > 0 ? ends[group - 1] : 0; };
  std::array<std::vector<Argument*>, 8> lists;
  std::vector<Operand> xs, weights;
  for (int64_t g = 0; g < groups; ++g) {
    const auto name = [&](const char* list) { return list + ("[" + std::to_string(g) + "]"); };
    const auto stacked = [&](Dims shape) {
      return is_stacked ? (shape.insert(shape.begin(), groups), shape) : shape;
    };
    const int64_t own_rows = ends[g] - first_of(g);
    if (g == 0 || !joins_x)
      lists[0].push_back(xs.emplace_back(c, name("x"), kind == kIntegers ? ACL_INT8 : c.dtype(),
                                         Dims{joins_x ? s.rows : own_rows, s.depth})
                             .argument);
    if (g == 0 || !joins_y)
      lists[7].push_back(&c.Output(name("y"), c.dtype(), {joins_y ? s.rows : own_rows, s.columns}));
    if (g > 0 && is_stacked) continue;
    lists[1].push_back(
        weights
            .emplace_back(c, name("weight"),
                          kind == kFloats ? c.dtype() : (kind == kInt4Weights ? ACL_INT32 : ACL_INT8),
                          stacked({s.depth, s.columns}), is_transposed)
            .argument);
    if (c.Setting("bias", groups % 2) == 1 && runs == 1)
      lists[2].push_back(
          &c.Input(name("bias"), kind == kIntegers ? ACL_INT32 : ACL_FLOAT, stacked({s.columns}), {-9, 9}));
    if (kind == kIntegers)
      lists[3].push_back(&c.Input(name("scale"), ACL_FLOAT, stacked({s.columns}), kScales));
    if (kind < kInt8Weights) continue;
    const Dims shape = stacked(runs > 1 ? Dims{runs, s.columns} : Dims{s.columns});
    lists[4].push_back(&c.Input(name("antiquantScale"), c.dtype(), shape, {0.01, 0.02}));
    lists[5].push_back(&c.Input(name("antiquantOffset"), c.dtype(), shape));
  }
  if (kind == kIntegers && joins_x && !is_first_form)
    lists[6] = {&c.Input("perTokenScale[0]", ACL_FLOAT, {s.rows})};
  CallGrouped(c, lists, joins_x ? ends : Dims(), joins_y ? 2 : 0, joins_x || joins_y ? 0 : -1,
              c.Vary({1, 0, kind == kIntegers ? 2 : 0}));
  c.Reference([=] {
    for (int64_t i = ends.back() * s.columns; joins_y && i < s.rows * s.columns; ++i)
      lists[7][0]->Expect(i, 0);
    std::vector<double> x_values, all_weights;
    for (int64_t g = 0; g < groups; ++g) {
      const int64_t member = is_stacked ? 0 : g, place = is_stacked ? g : 0, size = s.depth * s.columns;
      if (g == 0 || !joins_x) x_values = xs[g].Values();
      if (g == 0 || !is_stacked) all_weights = weights[g].Values();
      double* w = all_weights.data() + place * size;
      for (int64_t i = 0; i < size && kind >= kInt8Weights; ++i) {
        const int64_t at = (place * runs + i / (size / runs)) * s.columns + i % s.columns;
        w[i] = (w[i] + (*lists[5][member])[at]) * (*lists[4][member])[at];
      }
      const Argument* bias = lists[2].empty() ? nullptr : lists[2][member];
      for (int64_t row = first_of(g); row < ends[g]; ++row) {
        const Reals sums = RowOfProduct(x_values.data() + (row - (joins_x ? 0 : first_of(g))) * s.depth, w,
                                        s.depth, s.columns);
        Argument& y = *lists[7][joins_y ? 0 : g];
        for (int64_t n = 0, at = place * s.columns, i = (row - (joins_y ? 0 : first_of(g))) * s.columns;
             n < s.columns; ++n, ++at, ++i) {
          kind == kIntegers
              ? ExpectScaled(y, i, sums[n].value, bias, at,
                             (*lists[3][member])[at] * (lists[6].empty() ? 1 : (*lists[6][0])[row]), 0)
              : y.Expect(i, sums[n] + (bias != nullptr ? (*bias)[at] : 0));
        }
      }
    }
  });
}

void Grouped(Case& c) {
  c.Setting("by depth", c.OnceIn(4) ? 1 : 0) == 1 ? GroupsOfDepth(c) : GroupsOfRows(c);
}

const DTypes kResultTypes = {ACL_BF16, ACL_FLOAT16, ACL_INT8, ACL_INT32};

const bool kRegistered = Register({
    {.phases = PHASES(aclnnQuantMatmulV5),
     .describe = IntegerProduct,
     .types = kResultTypes,
     .ranks = {2, 2},
     .any_shape = {"x2"}},
    {.phases = PHASES(aclnnQuantMatmulWeightNz),
     .describe = IntegerProduct,
     .types = kResultTypes,
     .ranks = {2, 2},
     .any_shape = {"x2"}},
    {.phases = PHASES(aclnnGroupedMatmul), .describe = GroupsOfRows, .ranks = {2, 2}},
    {.phases = PHASES(aclnnGroupedMatmulV4), .describe = Grouped, .ranks = {2, 2}},
    {.phases = PHASES(aclnnGroupedMatmulV5), .describe = Grouped, .ranks = {2, 2}},
});

}  // namespace
}  // namespace foothill::test
