// Arithmetic on dense runs of elements. Nothing here knows about cores, masks or rules. Every kernel works
// forwards, so a destination may lie on or before a source.
#pragma once

#include <cstdint>

#include "ascendc/detail/engine.h"
#include "ascendc/operations.h"

namespace foothill::ascendc {

// Where `b` is null, `scalar` stands for each of its elements.
void MapElements(Op op, Type type, void* dst, const void* a, const void* b, Scalar scalar, int64_t count);
// For the float types. False, with nothing done, for a function that has no vector form.
bool MapFunction(Function function, Type type, void* dst, const void* src, int64_t count);
// Writes whole bytes of result bits, lowest first.
void CompareElements(AscendC::CMPMODE mode, Type type, uint8_t* bits, const void* a, const void* b,
                     Scalar scalar, int64_t count);
void SelectElements(Type type, void* dst, const uint8_t* bits, const void* a, const void* b, Scalar scalar,
                    int64_t count);
void CastElements(AscendC::RoundMode mode, Type to, void* dst, Type from, const void* src, int64_t count);

// One result for each row. Floats are summed in short chains and rounded once; NaN wins an extreme.
void ReduceRows(Reduction reduction, Type type, void* results, const void* src, const Rows& rows);
// Exact for a run of equal values.
float MeanOf(const float* values, int64_t count);
// Where the extreme `value` of a run first occurs.
int64_t FindFirst(Type type, const void* src, int64_t count, Scalar value);

struct ColumnNorm {
  Type type;
  void* output;
  void* mean;
  void* variance;
  const void* input;
  const float* row_scales;
  const float* row_shifts;
  float epsilon;
  int64_t rows;
  int64_t columns;
};
void NormalizeColumns(const ColumnNorm& norm);

// The halves of MapElements and ReduceRows that are compiled for each instruction set.
void MapFloats(Op op, Type type, void* dst, const void* a, const void* b, Scalar scalar, int64_t count);
void ReduceFloatRows(Reduction reduction, Type type, void* results, const void* src, const Rows& rows);

}  // namespace foothill::ascendc
