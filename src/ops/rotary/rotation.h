// x * cos + rotate(x) * sin, where `rotate` turns each pair (a, b) of a row into (-b, a).
#pragma once

#include <array>

#include "plan/planner.h"

namespace foothill {

enum class Pairing {
  kHalves,
  kNeighbours,
  kNeighboursToHalves,  // x has neighbours, and the tables and the result have halves. The width is a
                        // multiple of 32.
};

struct Rotation {
  Pairing pairing;
  bool is_transposed = false;  // x * cos - rotate(x * sin), which is the gradient
};

// The matrices are out, x, cos and sin, with dense rows of one float type.
void RotateRows(const std::array<Matrix, 4>& matrices, int64_t rows, int64_t width, Rotation rotation,
                StoreMode mode);

// Also checks the types and shapes. It needs no workspace, whatever the strides: ggml hands out one that is
// also `out`.
void PlanRotation(Planner& planner, const Tensor& x, const Tensor& cos, const Tensor& sin, Rotation rotation,
                  const Tensor& out);

// Sums the tables' gradients, dy * x and dy * rotate(x), over the dimensions along which the tables repeat.
void PlanTableGradients(Planner& planner, const Tensor& dy, const Tensor& x, Pairing pairing,
                        const Tensor& dcos, const Tensor& dsin);

}  // namespace foothill
