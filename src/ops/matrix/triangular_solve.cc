#include "aclnnop/aclnn_triangular_solve.h"
#include "core/parallel.h"
#include "core/partition.h"
#include "ops/matrix/product.h"

using namespace foothill;

namespace {

// Substitution in double, in place, with a lower triangle.
struct Plan {
  Operand a;  // [batches, order, order]
  Operand x;  // [batches, order, columns]
  int64_t batches;
  int64_t order;
  int64_t columns;
  bool has_unit_diagonal;
};

template <class T>
void Substitute(const Plan& plan, const T* a, double* x, int64_t width) {
  for (int64_t i = 0; i < plan.order; ++i, a += plan.order) {
    double* __restrict row = x + i * plan.columns;
    for (int64_t k = 0; k < i; ++k) {
      const double* __restrict known = x + k * plan.columns;
      for (int64_t j = 0; j < width; ++j) row[j] -= a[k] * known[j];
    }
    for (int64_t j = 0; j < width && !plan.has_unit_diagonal; ++j) row[j] /= a[i];
  }
}

void Solve(const Plan& plan, const Frame& frame) {
  const Partition parts = Partition::AtMost(plan.columns, 64, 8);
  const int64_t grain = std::max<int64_t>(kChunkElements / (plan.order * plan.order) / parts.size, 1);
  ParallelRanges(plan.batches * parts.count, grain, [&](int64_t begin, int64_t end) {
    for (int64_t i = begin; i < end; ++i) {
      const int64_t row = i / parts.count * plan.order;
      const Range columns = parts[i % parts.count];
      Visit(Types<float, double>(), plan.a.dtype, [&]<class T>() {
        Substitute(plan, frame.Get<T>(plan.a) + row * plan.order,
                   frame.Get<double>(plan.x) + row * plan.columns + columns.begin, columns.size());
      });
    }
  });
}

Tensor Reversed(const Tensor& tensor, int from_end) {
  return tensor.Slice(tensor.rank() + from_end, tensor.size(from_end) - 1, tensor.size(from_end), -1);
}

}  // namespace

aclnnStatus aclnnTriangularSolveGetWorkspaceSize(const aclTensor* self, const aclTensor* A, bool upper,
                                                 bool transpose, bool unitriangular, const aclTensor* xOut,
                                                 const aclTensor* mOut, uint64_t* workspaceSize,
                                                 aclOpExecutor** executor) {
  return PlanOperator("aclnnTriangularSolve", workspaceSize, executor, [&](Planner& planner) {
    const Tensor b = planner.Input("self", self);
    const Tensor a = planner.Input("A", A);
    const Tensor x = planner.Output("xOut", xOut);
    const Tensor copy = planner.Output("mOut", mOut);
    RequireDType({b}, Types<float, double>());
    RequireSameDType({a, x, copy}, b);
    RequireRank({b, a}, 2, kMaxRank);
    Require(a.size(-1) == a.size(-2), "A has shape ", a.shape(), ", but must be square");
    RequireShape({x}, ShapeOfProduct(a, b), "A and self");
    const int64_t order = a.size(-1);
    const Dims shape_of_a = x.ShapeWith(x.rank() - 1, order);
    RequireShape({copy}, shape_of_a, "A and self");
    planner.AllowInPlace(x, {b});
    planner.AllowInPlace(copy, {a});
    planner.Copy(copy, a);
    if (x.numel() == 0) return;

    // An upper triangle is a lower one with the unknowns in reverse.
    const bool reverses = upper != transpose;
    const Tensor system = (transpose ? a.Transposed() : a).Broadcast(shape_of_a);
    const Tensor solution = planner.Temporary("solution", ACL_DOUBLE, x.shape());
    const Tensor in_order = reverses ? Reversed(solution, -2) : solution;
    planner.Copy(in_order, b);
    planner.Run(
        "substitute", Solve,
        {planner.AsDense(reverses ? Reversed(Reversed(system, -1), -2) : system), planner.AsDense(solution),
         x.numel() / order / x.size(-1), order, x.size(-1), unitriangular});
    planner.Copy(x, in_order);
  });
}
FOOTHILL_DEFINE_LAUNCH(aclnnTriangularSolve)
