#include <algorithm>
#include <numeric>

#include "aclnnop/aclnn_addmm.h"
#include "aclnnop/aclnn_baddbmm.h"
#include "aclnnop/aclnn_batch_matmul.h"
#include "aclnnop/aclnn_gemm.h"
#include "aclnnop/aclnn_matmul.h"
#include "aclnnop/aclnn_mm.h"
#include "aclnnop/aclnn_mv.h"
#include "aclnnop/aclnn_trans_matmul_weight.h"
#include "aclnnop/aclnn_triangular_solve.h"
#include "aclnnop/aclnn_weight_quant_batch_matmul_v2.h"
#include "support/registry.h"

namespace foothill::test {
namespace {

// Around the widths at which kernels and tiles end, and few enough to keep the reference quick.
int64_t DrawColumns(Case& c, int64_t rows) {
  const int64_t most =
      std::max<int64_t>(1500000 / std::max({Count(c.shape()), rows, c.shape().back(), int64_t{1}}), 2);
  return c.Setting("columns", std::min(c.Vary<int64_t>({5, 1, 3, 13, 16, 33, 70, 129, 800}), most));
}

aclDataType DrawType(Case& c, const char* setting) {
  return static_cast<aclDataType>(c.Setting(setting, c.OnceIn(2) ? c.Pick(kFloatTypes) : c.dtype()));
}

Dims Joined(Dims first, const Dims& second) {
  first.insert(first.end(), second.begin(), second.end());
  return first;
}

// Weights are usually transposed views.
void PerhapsTranspose(Case& c, const char* name, const Dims& shape) {
  if (shape.size() < 2 || c.Setting("transposed", c.OnceIn(2)) == 0) return;
  std::vector<int> order(shape.size());
  std::iota(order.begin(), order.end(), 0);
  std::swap(order[order.size() - 2], order.back());
  c.LayOut(name, {.strides = DenseStrides(shape, order),
                  .format = c.OnceIn(3) ? ACL_FORMAT_FRACTAL_NZ : ACL_FORMAT_ND});
}

// Dense [rows, depth] times [depth, columns].
Reals Multiplied(const double* a, const double* b, int64_t rows, int64_t depth, int64_t columns) {
  Reals sums(rows * columns);
  for (int64_t i = 0; i < rows; ++i) {
    for (int64_t k = 0; k < depth; ++k) {
      for (int64_t j = 0; j < columns; ++j) sums[i * columns + j] += a[i * depth + k] * b[k * columns + j];
    }
  }
  return sums;
}

// Which of the matrices with these batch sizes is used at `at`.
int64_t BatchAt(const Dims& sizes, const Dims& at) {
  int64_t index = 0;
  for (size_t dim = 0; dim < sizes.size(); ++dim)
    index = index * sizes[dim] + (sizes[dim] == 1 ? 0 : at[at.size() - sizes.size() + dim]);
  return index;
}

// The subject's batches and depth, for the left operand.
struct Factors {
  Factors(Case& c, const char* left_name, const char* right_name, bool has_free_rank = false,
          bool right_is_vector = false)
      : batch(c.shape().begin(), c.shape().end() - std::min(c.rank(), 2)),
        left_batch(batch),
        right_batch(batch),
        rows(c.rank() > 1 ? c.shape()[c.rank() - 2] : 1),
        depth(c.shape().back()),
        columns(right_is_vector ? 1 : DrawColumns(c, Count(batch) * rows)) {
    for (size_t dim = 0; dim < batch.size(); ++dim) {
      if (c.OnceIn(2)) (c.OnceIn(3) ? left_batch : right_batch)[dim] = 1;
    }
    while (has_free_rank && !right_batch.empty() && right_batch[0] == 1 && c.OnceIn(2))
      right_batch.erase(right_batch.begin());
    if (right_is_vector) {
      left_batch = batch;
      right_batch = {};
    }
    const Dims own_rows = c.rank() > 1 ? Dims{rows} : Dims();
    const Dims own_columns = right_is_vector ? Dims() : Dims{columns};
    const Dims right_shape = Joined(Joined(right_batch, {depth}), own_columns);
    PerhapsTranspose(c, right_name, right_shape);
    left = &c.Input(left_name, c.dtype(), Joined(Joined(left_batch, own_rows), {depth}));
    right = &c.Input(right_name, DrawType(c, "right type"), right_shape);
    shape = Joined(Joined(batch, own_rows), own_columns);
  }

  Reals Product() const {
    const std::vector<double> a = left->tensor->Values(), b = right->tensor->Values();
    Reals all;
    ForEachIndex(batch, [&](const Dims& at, int64_t) {
      const Reals one =
          Multiplied(a.data() + BatchAt(left_batch, at) * rows * depth,
                     b.data() + BatchAt(right_batch, at) * depth * columns, rows, depth, columns);
      all.insert(all.end(), one.begin(), one.end());
    });
    return all;
  }

  Dims batch, left_batch, right_batch;
  int64_t rows, depth, columns;
  Argument* left;
  Argument* right;
  Dims shape;
};

Argument& MathType(Case& c) { return c.Integer("cubeMathType", c.Draw(0, 3)); }

void Multiply(Case& c, const Factors& factors) {
  Argument& out = c.Output("out", DrawType(c, "out type"), factors.shape);
  c.Call({*factors.left, *factors.right, out, MathType(c)});
  c.Reference([=, &out] { out.expected = factors.Product(); });
}

// It is NaN, and must not be read, if beta is 0.
Argument& Addend(Case& c, const char* name, const Dims& shape, double beta) {
  return c.Input(name, DrawType(c, "addend type"), c.OnceIn(2) ? BroadcastableTo(c, shape) : shape,
                 beta == 0 ? Interval{NAN, NAN} : Interval());
}

void ExpectBlended(Argument& out, const Reals& product, double alpha, const Argument& addend, double beta) {
  ForEachIndex(out.shape(), [&](const Dims& at, int64_t i) {
    out.Expect(i, product[i] * alpha + (beta == 0 ? 0 : beta * addend[addend.IndexOf(at)]));
  });
}

void MultiplyAndAdd(Case& c, const char* left_name, const char* right_name) {
  const Factors factors(c, left_name, right_name);
  const double alpha = c.Vary({1.0, -0.75}), beta = c.Vary({1.0, 0.0, 2.5});
  Argument& self = Addend(c, "self", factors.shape, beta);
  Argument& out = c.Output("out", DrawType(c, "out type"), factors.shape);
  c.Call({self, *factors.left, *factors.right, c.Scalar("beta", beta), c.Scalar("alpha", alpha), out,
          MathType(c)});
  c.Reference([=, &self, &out] { ExpectBlended(out, factors.Product(), alpha, self, beta); });
}

std::vector<double> ValuesOf(const Argument& matrix, bool transposes) {
  std::vector<double> values(matrix.count());
  const int64_t rows = matrix.shape()[0], columns = matrix.shape()[1];
  for (int64_t i = 0; i < matrix.count(); ++i)
    values[transposes ? i % columns * rows + i / columns : i] = matrix[i];
  return values;
}

void Gemm(Case& c) {
  const int64_t rows = c.shape()[0], depth = c.shape()[1], columns = DrawColumns(c, rows);
  const int64_t turns_a = c.Vary({0, 1}), turns_b = c.Vary({0, 1});
  const double alpha = c.Vary({1.0, -0.75}), beta = c.Vary({1.0, 0.0, 2.5});
  Argument& a = c.Input("A", c.dtype(), turns_a == 1 ? Dims{depth, rows} : Dims{rows, depth});
  Argument& b = c.Input("B", c.dtype(), turns_b == 1 ? Dims{columns, depth} : Dims{depth, columns});
  Argument& addend = Addend(c, "C", {rows, columns}, beta);
  Argument& out = c.Output("out", c.dtype(), {rows, columns});
  c.Call({a, b, addend, alpha, beta, c.Integer("transA", turns_a), c.Integer("transB", turns_b), out,
          MathType(c)});
  c.Reference([=, &a, &b, &addend, &out] {
    ExpectBlended(
        out,
        Multiplied(ValuesOf(a, turns_a == 1).data(), ValuesOf(b, turns_b == 1).data(), rows, depth, columns),
        alpha, addend, beta);
  });
}

void WeightQuant(Case& c) {
  // The direct kernels take few rows, and whole groups.
  const bool decodes = c.OnceIn(2);
  const int64_t rows = decodes ? std::min(c.shape()[0], c.Draw(1, 4)) : c.shape()[0];
  const int64_t depth = decodes ? (c.shape()[1] + 31) / 32 * 32 : c.shape()[1];
  const int64_t columns = DrawColumns(c, rows);
  const int64_t group = c.Setting("group", c.Vary({32, 32, 0, 64, 96, 128}));
  const auto type = static_cast<aclDataType>(c.Setting("right type", c.Vary({ACL_INT8, ACL_INT4})));
  const Dims per_group =
      group > 0 ? Dims{(depth + group - 1) / group, columns} : c.Pick<Dims>({{columns}, {1, columns}, {1}});
  PerhapsTranspose(c, "weight", {depth, columns});
  if (group > 0 && c.Setting("transposed", c.OnceIn(2)) == 1)
    c.LayOut("antiquantScale", {.strides = {1, per_group[0]}});
  Argument& x = c.Input("x", c.dtype(), {rows, depth});
  Argument& weight =
      c.Input("weight", type, {depth, columns}, type == ACL_INT8 ? Interval{-128, 127} : Interval{-8, 7});
  Argument& scale = c.Input("antiquantScale", c.dtype(), per_group, {-0.05, 0.05});
  Argument& offset = c.Optional(c.Input("antiquantOffset", c.dtype(), per_group));
  if (decodes) offset.tensor = nullptr;
  Argument& bias =
      c.Optional(c.Input("bias", c.Vary({c.dtype(), ACL_FLOAT}), c.Vary<Dims>({{columns}, {1, columns}})));
  Argument& y = c.Output("y", c.dtype(), {rows, columns});
  c.Call({x, weight, scale, offset, nullptr, nullptr, bias, c.Integer("antiquantGroupSize", group), y});
  c.Reference([=, &x, &weight, &scale, &offset, &bias, &y] {
    std::vector<double> real = weight.tensor->Values();
    for (int64_t i = 0; i < weight.count(); ++i) {
      const int64_t at = ((group > 0 ? i / columns / group : 0) * columns + i % columns) % scale.count();
      real[i] = (real[i] + offset.Or(0, at)) * scale[at];
    }
    const Reals product = Multiplied(x.tensor->Values().data(), real.data(), rows, depth, columns);
    for (int64_t i = 0; i < y.count(); ++i) y.Expect(i, product[i] + bias.Or(0, i % columns));
  });
}

void TriangularSolve(Case& c) {
  const int64_t order = std::min<int64_t>(c.shape()[c.rank() - 2], 70), columns = c.shape().back();
  const Dims batch(c.shape().begin(), c.shape().end() - 2);
  const Dims a_batch = c.OnceIn(2) ? BroadcastableTo(c, batch) : batch;
  const bool upper = c.Vary({false, true}), transposes = c.Vary({false, true}),
             is_unit = c.Vary({false, true});
  Argument& b = c.Input("self", c.dtype(), Joined(batch, {order, columns}));
  Argument& a = c.Input("A", c.dtype(), Joined(a_batch, {order, order}), {0.5, 0.75});
  Argument& x = c.Output("xOut", c.dtype(), b.shape());
  Argument& copy = c.Output("mOut", c.dtype(), Joined(batch, {order, order}));
  c.Call({b, a, upper, transposes, is_unit, x, copy});
  c.Reference([=, &b, &a, &x, &copy] {
    ForEachIndex(copy.shape(), [&](const Dims& at, int64_t i) { copy.ExpectBits(i, a.BitsAt(at)); });
    ForEachIndex(Joined(batch, {columns}), [&](Dims& at, int64_t index) {
      at.pop_back();
      const auto entry = [&](int64_t i, int64_t k) {
        return a[(BatchAt(a_batch, at) * order + (transposes ? k : i)) * order + (transposes ? i : k)];
      };
      const auto place = [&](int64_t i) { return (index / columns * order + i) * columns + index % columns; };
      std::vector<std::pair<int64_t, double>> known;
      for (int64_t step = 0; step < order; ++step) {
        const int64_t i = upper != transposes ? order - 1 - step : step;
        Real rest = b[place(i)];
        for (const auto& [k, value] : known) rest += -entry(i, k) * value;
        x.Expect(place(i), rest / (is_unit ? 1 : entry(i, i)));
        known.emplace_back(i, x.expected[place(i)].value);
      }
    });
  });
}

void TransMatmulWeight(Case& c) {
  Argument& weight = c.Updated("mmWeightRef", c.dtype(), c.shape(), kAnyBits);
  c.Call({weight});
  c.Reference([&] {
    for (int64_t i = 0; i < weight.count(); ++i) weight.ExpectBits(i, weight.tensor->GetBits(i));
  });
}

// The benchmark has a suite of its own for products.
const bool kRegistered = Register({
    {.phases = PHASES(aclnnMm),
     .describe =
         [](Case& c) {
           Multiply(c, {c, "self", "mat2"});
         },
     .ranks = {2, 2},
     .any_shape = {"mat2"}},
    {.phases = PHASES(aclnnBatchMatMul),
     .describe =
         [](Case& c) {
           Multiply(c, {c, "self", "mat2"});
         },
     .ranks = {3, 3},
     .any_shape = {"mat2"}},
    {.phases = PHASES(aclnnMatmul),
     .describe =
         [](Case& c) {
           Multiply(c, {c, "self", "mat2", true, c.OnceIn(6)});
         },
     .ranks = {1},
     .any_shape = {"mat2"}},
    {.phases = PHASES(aclnnMv),
     .describe =
         [](Case& c) {
           Multiply(c, {c, "self", "vec", false, true});
         },
     .ranks = {2, 2}},
    {.phases = PHASES(aclnnGemm),
     .describe = Gemm,
     .ranks = {2, 2},
     .in_place = {{"out", "C"}},
     .any_shape = {"B"}},
    {.phases = PHASES(aclnnAddmm),
     .describe = [](Case& c) { MultiplyAndAdd(c, "mat1", "mat2"); },
     .ranks = {2, 2},
     .in_place = {{"out", "self"}},
     .any_shape = {"mat2"}},
    {.phases = PHASES(aclnnBaddbmm),
     .describe = [](Case& c) { MultiplyAndAdd(c, "batch1", "batch2"); },
     .ranks = {3, 3},
     .in_place = {{"out", "self"}},
     .any_shape = {"batch2"}},
    {.phases = PHASES(aclnnWeightQuantBatchMatmulV2),
     .describe = WeightQuant,
     .types = {ACL_FLOAT16, ACL_BF16},
     .ranks = {2, 2},
     .any_shape = {"weight"}},
    {.phases = PHASES(aclnnTriangularSolve),
     .describe = TriangularSolve,
     .types = {ACL_FLOAT, ACL_DOUBLE},
     .ranks = {2},
     .in_place = {{"xOut", "self"}}},
    {.phases = PHASES(aclnnTransMatmulWeight),
     .describe = TransMatmulWeight,
     .ranks = {2},
     .any_shape = {"mmWeightRef"}},
});

}  // namespace
}  // namespace foothill::test
