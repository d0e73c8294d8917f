// What the cube unit computes: a dense tile of float or int32_t sums, and its way out.
#pragma once

#include "ascendc/cube/matrices.h"

namespace foothill::ascendc {

// The type of the sums, if the cube unit multiplies A's by B's at this depth.
Type SumTypeOf(const Checker& check, Type a, Type b, int64_t depth);
// Sums become floats as they are, or int32_t becomes half by way of a scale.
void RequireConversion(const Checker& check, const char* name, Type to, Type sums, bool is_scaled);

class Sums {
 public:
  // Uninitialised.
  void Reset(Type type, int64_t rows, int64_t columns);
  void Multiply(const Matrix& left, const Matrix& right, int64_t depth);
  // The addend has the sums' type, and adjacent columns.
  void Add(const Matrix& addend);
  void AddBias(const CheckedMatrix& bias, Range columns);

  // It leaves floats. A scale is a float in the lower half of a uint64_t; a column stride of 0 repeats one.
  void Scale(const Matrix& scales);
  void ApplyRelu();

  const Matrix& values() const { return values_; }
  Type type() const { return type_; }
  int64_t rows() const { return rows_; }
  int64_t columns() const { return columns_; }

 private:
  Staging storage_;
  Matrix values_ = {};
  Type type_ = Type::kFloat;
  int64_t rows_ = 0;
  int64_t columns_ = 0;
};

// Checks the part of `dst`, and writes the sums there, as a call on `pipe` that reads `source`. It may pause
// the core.
void Deliver(const Call& call, const char* name, CopyEnd dst, const MatrixLayout& layout, const Part& part,
             const Sums& sums, Atomic mode, pipe_t pipe, const Touch& source = {});
void WatchResult(const Checker& check, pipe_t pipe, const Touch& to, const Touch& source = {},
                 bool is_atomic = false);

}  // namespace foothill::ascendc
