#pragma once

#include "core/walk.h"
#include "plan/planner.h"

namespace foothill {

// What a product adds: out = alpha * left @ right + beta * addend.
struct Blend {
  Tensor addend;  // It broadcasts to out, and may be out. It is not read if beta is 0.
  double alpha = 1;
  double beta = 1;
};

// The shape of [..., M, K] times [..., K, N], in which the leading dimensions broadcast. Fails if there is
// none.
Dims ShapeOfProduct(const Tensor& left, const Tensor& right);

// Walks the leading dimensions of the first view, to which those of the others broadcast. Absent views come
// last.
Walk BatchesOf(std::span<const View> views);

// `out` has that shape, and all have float types.
void PlanProduct(Planner& planner, const Tensor& left, const Tensor& right, const Tensor& out,
                 const Blend& blend = {});

}  // namespace foothill
