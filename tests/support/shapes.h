// Drawing shapes and dimensions, and walking them in references.
#pragma once

#include "support/case.h"

namespace foothill::test {

// Dimensions around the widths at which vectors, tiles and chunks end, with about `budget` elements at most.
Dims RandomShape(Case& call, int rank, int64_t budget = 6000);
// Tens or hundreds of thousands of elements, in long or narrow arrangements.
Dims LargeShape(Case& call, int rank);
Dims BroadcastableTo(Case& call, Dims shape);

// One of the subject's dimensions, as the setting "dim" or at random, and an argument that may count it from
// the end.
struct Dimension {
  int index;
  int64_t size;
  Argument& argument;
};
Dimension DrawDimension(Case& call);
// `dim`, or at random the negative number for it.
int64_t EitherSign(Case& call, int64_t dim);

Dims With(Dims shape, int dim, int64_t size);

// In row-major order. `at` is a copy that the visitor may change.
void ForEachIndex(const Dims& shape, const std::function<void(Dims& at, int64_t index)>& visit);

// The elements that differ only in one dimension, as row-major indices.
struct Line {
  int64_t operator[](int64_t i) const { return (number / stride * size + i) * stride + number % stride; }
  Line Resized(int64_t other_size) const { return {number, other_size, stride}; }

  int64_t number;
  int64_t size;
  int64_t stride;
};
void ForEachLine(const Dims& shape, int dim, const std::function<void(const Line&)>& visit);

// Makes the reference of an operator that only moves data.
void ExpectMoved(Case& call, Argument& out, const std::function<Bits(Dims& at)>& source_of);

// The input and output of an operator that has an Inplace form: `self` and `out`, or `selfRef` as both.
struct SelfAndOut {
  SelfAndOut(Case& call, Interval values);
  // Calls the subject with `others` between the two.
  void Call(Case& call, std::vector<Case::Passed> others) const;

  Argument& self;
  Argument& out;
};

}  // namespace foothill::test
