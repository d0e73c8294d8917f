#include <algorithm>

#include "core/parallel.h"
#include "core/partition.h"
#include "core/thread_scratch.h"
#include "core/walk.h"
#include "ops/rotary/rotation.h"

namespace foothill {
namespace {

enum Role { kDy, kX, kDcos, kDsin };

struct Plan {
  std::array<Operand, 4> operands;
  Axis columns;
  Walk kept;
  Walk summed;
  Pairing pairing;
};

void AddRow(double* dcos, double* dsin, const float* dy, const float* x, int64_t width, Pairing pairing) {
  for (int64_t i = 0; i < width; ++i) dcos[i] += dy[i] * x[i];
  const auto add_pair = [&](int64_t i, int64_t j) {
    dsin[i] -= dy[i] * x[j];
    dsin[j] += dy[j] * x[i];
  };
  if (pairing == Pairing::kHalves) {
    for (int64_t i = 0; i < width / 2; ++i) add_pair(i, i + width / 2);
  } else {
    for (int64_t i = 0; i < width; i += 2) add_pair(i, i + 1);
  }
}

void SumTables(const Plan& plan, const Frame& frame) {
  const int64_t width = plan.columns.size, terms = plan.summed.count();
  ParallelRanges(
      plan.kept.count(), DivideRoundingUp(kChunkElements, width * terms), [&](int64_t begin, int64_t end) {
        ThreadScratch scratch;
        auto* sums = scratch.Take<double>(2 * width);
        auto* floats = scratch.Take<float>(2 * width);
        for (int64_t row = begin; row < end; ++row) {
          const Offsets first = plan.kept.At(row);
          const auto at = [&](Role role, int64_t offset) {
            return frame.MatrixAt(plan.operands[role], first[role] + offset, plan.columns.strides[role]);
          };
          std::fill_n(sums, 2 * width, 0.0);
          for (int64_t term = 0; term < terms; ++term) {
            const Offsets offsets = plan.summed.At(term);
            Convert({floats, ACL_FLOAT}, at(kDy, offsets[kDy]), 1, width);
            Convert({floats + width, ACL_FLOAT}, at(kX, offsets[kX]), 1, width);
            AddRow(sums, sums + width, floats, floats + width, width, plan.pairing);
          }
          Convert(at(kDcos, 0), {sums, ACL_DOUBLE}, 1, width);
          Convert(at(kDsin, 0), {sums + width, ACL_DOUBLE}, 1, width);
        }
      });
}

}  // namespace

void PlanTableGradients(Planner& planner, const Tensor& dy, const Tensor& x, Pairing pairing,
                        const Tensor& dcos, const Tensor& dsin) {
  if (dy.numel() == 0) return planner.Fill({dcos, dsin}, 0);
  const int last = dy.rank() - 1;
  Require(dcos.rank() == dy.rank() && dcos.size(last) == dy.size(last), "cos has shape ", dcos.shape(),
          ", but for its gradient it must have the rank and the last size of dy, ", dy.shape());
  RequireBetween("the last size of dy", dy.size(last), 2, kLongestRun);
  Plan plan{.columns = {dy.size(last)}, .pairing = pairing};
  Layouts layouts;
  for (const Tensor& tensor : {dy, x, dcos, dsin}) {
    const View view = planner.AsView(tensor.Broadcast(dy.shape()));
    plan.operands[layouts.size()] = view.operand;
    plan.columns.strides[layouts.size()] = view.layout.strides.back();
    layouts.push_back(view.layout);
  }
  Order kept, summed;
  for (int dim = 0; dim < last; ++dim) (dcos.size(dim) == 1 ? summed : kept).push_back(dim);
  plan.kept = Walk(layouts, kept);
  plan.summed = Walk(layouts, summed);
  planner.Run("rotary tables", SumTables, std::move(plan));
}

}  // namespace foothill
