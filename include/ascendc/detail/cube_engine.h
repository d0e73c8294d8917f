// What libfoothill_ascendc.so does for the cube unit's templates. As in engine.h, only add.
#pragma once

#include "engine.h"

enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };

// How sums become the elements that are written.
enum QuantMode_t { NoQuant, F322F16, F322BF16, DEQF16, VDEQF16 };

#pragma GCC visibility push(default)
namespace foothill::ascendc {

// ---- The low-level calls. Each struct is in the units of the call's own.

struct NdToNz {
  int64_t matrices;
  int64_t rows;
  int64_t columns;
  int64_t src_matrix_stride;
  int64_t src_pitch;
  int64_t dst_strip_stride;
  int64_t dst_row_stride;
  int64_t dst_matrix_stride;
};
void CopyToFractals(const Call& call, const LocalView& dst, CopyEnd src, Type type, const NdToNz& shape);
void WidenBias(const Call& call, const Operand& dst, const Operand& src, const CopyShape& shape);
void FillCubeBuffer(const Call& call, const Operand& dst, const CopyShape& shape, Scalar value);

struct FractalLoad {
  int64_t first;
  int64_t repeats;
  int64_t src_stride;
  int64_t dst_gap;
  int64_t dst_fractal_gap;  // Between the two fractals of a square.
  bool transposes;
  bool moves_squares;  // and not fractals
  bool descends;
};
void LoadFractals(const Call& call, const LocalView& dst, CopyEnd src, Type type, const FractalLoad& load);

struct FractalProduct {
  enum class Start : uint8_t { kZero, kSums, kBias };
  int64_t m;
  int64_t n;
  int64_t k;
  Start start;
  bool has_unit_flag;
};
// With no bias operand, kBias means the start of the bias table.
void MultiplyFractals(const Call& call, const Operand& c, const Operand& a, const Operand& b,
                      const Operand& bias, const FractalProduct& product);

struct SumsCopy {
  int64_t rows;
  int64_t columns;
  int64_t src_stride;
  int64_t dst_stride;
  int64_t matrices;
  int64_t src_matrix_stride;
  int64_t dst_matrix_stride;
  uint64_t scale;
  const LocalView* scales;
  QuantMode_t conversion;
  bool applies_relu;
  bool is_row_major;
  bool has_unit_flag;
};
void CopySums(const Call& call, CopyEnd dst, Type dst_type, const Operand& src, const SumsCopy& copy);

// ---- The Matmul object. The core keeps its state, under the object's address.

struct MatrixSpec {
  CubeFormat format;
  Type type;
  bool may_be_transposed;
  bool is_shared;
};
// Sizes that the kernel fixes when it is compiled; 0 where it does not.
struct FixedSizes {
  int32_t single_m;
  int32_t single_n;
  int32_t single_k;
  int32_t base_m;
  int32_t base_n;
  int32_t base_k;
};
struct MatmulSpec {
  MatrixSpec a;
  MatrixSpec b;
  MatrixSpec c;
  FixedSizes fixed;
  bool is_served;  // Vector cores use it, and on the card their cube core does the work.
};

enum class MatmulInput : uint8_t { kA, kB, kBias, kScales };

// -1 keeps a value.
struct MatmulPitches {
  int64_t m;
  int64_t n;
  int64_t ka;
  int64_t kb;
  int64_t nc;
};
struct Delivery {
  CopyEnd dst;
  int64_t atomic;
  bool is_sequential;
  bool is_awaited;  // by the call itself
};

void OpenMatmul(const Call& call, const void* object, bool is_served);
void CloseMatmul(const void* object);
void ServeMatmuls(const Call& call, const void* workspace);
// With a null tiling, the fixed sizes are all that there is.
void InitMatmul(const Call& call, const void* object, const MatmulSpec& spec, const TCubeTiling* tiling);
void SetMatmulInput(const Call& call, const void* object, MatmulInput input, CopyEnd tensor, Type type,
                    bool transposed);
void DisableMatmulBias(const Call& call, const void* object);
void SetMatmulScale(const Call& call, const void* object, uint64_t scale);
void SetMatmulPitches(const Call& call, const void* object, const MatmulPitches& pitches);
void SetMatmulShape(const Call& call, const void* object, int64_t m, int64_t n, int64_t k);
bool ComputeNextTile(const Call& call, const void* object, bool accumulates, bool starts_all);
void DeliverTile(const Call& call, const void* object, const Delivery& delivery);
void DeliverProduct(const Call& call, const void* object, const Delivery& delivery);
void AwaitMatmul(const Call& call);
void EndMatmul(const Call& call, const void* object);

}  // namespace foothill::ascendc
#pragma GCC visibility pop
