// Reduces any dimensions of any view. The order of the additions depends on the shape and strides alone.
#pragma once

#include "ops/reduce/engine/axes.h"
#include "plan/planner.h"

namespace foothill {

// One running result for each of some lines.
struct Totals {
  Totals From(int64_t line) const { return {dtype, static_cast<int64_t*>(values) + line, positions + line}; }

  aclDataType dtype;  // DOUBLE or INT64
  void* values;
  int64_t* positions;  // of extremes
};

// Dense rows of a kernel's type. Each row, or across them each column, adds to one total.
struct ReductionBlock {
  Matrix x;
  int64_t rows;
  int64_t columns;
  bool is_across;
  int64_t first_position;
  double parameter;
  Totals totals;
};

// reducer-inl.h makes it from a struct.
struct Reducer {
  std::span<const aclDataType> kernels;
  void (*start)(const Totals&, int64_t lines);
  void (*add)(const ReductionBlock&);
  void (*merge)(const Totals& into, const Totals& later, int64_t lines);
  // Returns the results: the values, or the positions.
  Matrix (*finish)(const Totals&, int64_t lines, int64_t length, double parameter);
};

struct Reduction {
  Reducer reducer;
  aclDataType
      arithmetic;  // FLOAT32 for short chains of floats whose results go to a double; DOUBLE; or INT64
  double parameter = 0;
};

// For kernels: the result for one line, on the calling thread. The arithmetic must be floating.
double ReduceLine(const Reduction& reduction, const Matrix& line, int64_t length);

// Clients disagree on the rank of `out`, so only its element count is checked.
void PlanReduction(Planner& planner, const Reduction& reduction, const Tensor& x, DimensionSet reduced,
                   const Tensor& out);

}  // namespace foothill

// The struct reducers::Name, for the current instruction set. Use it under HWY_ONCE.
#define FOOTHILL_REDUCER(Name) FOOTHILL_DISPATCH_WITH(ReducerOf, reducers::Name)()
