// Compiled kernels and installed operator packages hold these numbers and layouts, so none may change. The
// library's names are in tests/install/kernel_symbols.txt.
#include <boost/preprocessor/seq/for_each.hpp>
#include <boost/preprocessor/variadic/to_seq.hpp>
#include <cstddef>
#include <initializer_list>

#include "ascendc/detail/cube_engine.h"
#include "ascendc/detail/launch.h"
#include "ascendc/detail/operator_abi.h"
#include "ascendc/tiling/matmul_tiling.h"

#pragma GCC diagnostic ignored "-Winvalid-offsetof"  // The views have a base class.

namespace foothill::ascendc {
namespace {

template <class Enum>
constexpr bool CountFromZero(std::initializer_list<Enum> values) {
  int next = 0;
  for (const Enum value : values) {
    if (static_cast<int>(value) != next++) return false;
  }
  return true;
}

static_assert([] {
  using enum Type;
  return CountFromZero(
      {kInt8, kUint8, kInt16, kUint16, kInt32, kUint32, kInt64, kUint64, kInt4, kHalf, kBfloat16, kFloat});
}());
static_assert([] {
  using enum Op;
  return CountFromZero({kAdd,     kSub,       kMul,        kDiv,         kMax, kMin,  kAddRelu,
                        kSubRelu, kLeakyRelu, kMulAddDst,  kFusedMulAdd, kAbs, kRelu, kExp,
                        kLn,      kSqrt,      kRsqrt,      kReciprocal,  kAnd, kOr,   kXor,
                        kNot,     kShiftLeft, kShiftRight, kCopy,        kFill});
}());
static_assert([] {
  using enum Function;
  return CountFromZero({kSin,   kCos,  kTan,   kAsin, kAcos,  kAtan,    kSinh, kCosh,      kTanh,
                        kLog,   kLog2, kLog10, kErf,  kErfc,  kSigmoid, kSilu, kSign,      kRound,
                        kFloor, kCeil, kTrunc, kFrac, kPower, kSwiGlu,  kFmod, kFasterGelu});
}());
static_assert([] {
  using enum Atomic;
  return CountFromZero({kNone, kAdd, kMax, kMin});
}());
static_assert([] {
  using enum Reduction;
  return CountFromZero({kSum, kMax, kMin});
}());
static_assert([] {
  using enum ReduceGroup;
  return CountFromZero({kPair, kBlock, kRepeat});
}());
static_assert([] {
  using enum Route;
  return CountFromZero({kCpuDebug, kTry, kStub, kChevrons, kBinary});
}());
static_assert([] {
  using enum Lanes::Form;
  return CountFromZero({kCount, kFirstLanes, kLaneBits, kCoreMask});
}());
static_assert([] {
  using enum PrintArgument::Kind;
  return CountFromZero({kNone, kInteger, kReal, kText, kPointer});
}());
static_assert([] {
  using enum Presence;
  return CountFromZero({kRequired, kOptional, kList});
}());
static_assert([] {
  using enum Strides;
  return CountFromZero({kMustBeDense, kMadeDense, kIgnored});
}());
static_assert([] {
  using enum AttributeKind;
  return CountFromZero({kUnset, kInt, kFloat, kBool, kText, kInts, kFloats, kBools});
}());
static_assert([] {
  using enum AscendC::TPosition;
  return CountFromZero({GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM, TSCM});
}());
static_assert([] {
  using enum AscendC::RoundMode;
  return CountFromZero({CAST_NONE, CAST_RINT, CAST_FLOOR, CAST_CEIL, CAST_ROUND, CAST_TRUNC, CAST_ODD});
}());
static_assert([] {
  using enum AscendC::CMPMODE;
  return CountFromZero({LT, GT, EQ, LE, GE, NE});
}());
static_assert([] {
  using enum AscendC::SELMODE;
  return CountFromZero({VSEL_CMPMASK_SPR, VSEL_TENSOR_SCALAR_MODE, VSEL_TENSOR_TENSOR_MODE});
}());
static_assert([] {
  using enum AscendC::MaskMode;
  return CountFromZero({NORMAL, COUNTER});
}());
static_assert([] {
  using enum AscendC::ReduceOrder;
  return CountFromZero({ORDER_VALUE_INDEX, ORDER_INDEX_VALUE, ORDER_ONLY_VALUE, ORDER_ONLY_INDEX});
}());
static_assert([] {
  using enum CoreFact;
  return CountFromZero({kIsCube, kSubBlock, kSubBlocks});
}());
static_assert([] {
  using enum FractalProduct::Start;
  return CountFromZero({kZero, kSums, kBias});
}());
static_assert([] {
  using enum MatmulInput;
  return CountFromZero({kA, kB, kBias, kScales});
}());
static_assert([] {
  using enum CubeFormat;
  return CountFromZero({ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR});
}());
static_assert(CountFromZero({NoQuant, F322F16, F322BF16, DEQF16, VDEQF16}));
static_assert(CountFromZero({KERNEL_TYPE_AIV_ONLY, KERNEL_TYPE_AIC_ONLY, KERNEL_TYPE_MIX_AIV_1_0,
                             KERNEL_TYPE_MIX_AIC_1_0, KERNEL_TYPE_MIX_AIC_1_1, KERNEL_TYPE_MIX_AIC_1_2}));
static_assert(CountFromZero({PIPE_S, PIPE_V, PIPE_M, PIPE_MTE1, PIPE_MTE2, PIPE_MTE3, PIPE_FIX, PIPE_ALL}));

// A struct, its size, and (member, offset) for each member.
#define FOOTHILL_PIN_MEMBER(member, offset) static_assert(offsetof(Pinned, member) == (offset));
#define FOOTHILL_PIN_EACH(unused, data, pair) FOOTHILL_PIN_MEMBER pair
#define FOOTHILL_PIN(Struct, size, ...)                                               \
  static_assert([] {                                                                  \
    using Pinned = Struct;                                                            \
    BOOST_PP_SEQ_FOR_EACH(FOOTHILL_PIN_EACH, , BOOST_PP_VARIADIC_TO_SEQ(__VA_ARGS__)) \
    return sizeof(Pinned) == (size);                                                  \
  }())

FOOTHILL_PIN(CallSite, 16, (file, 0), (line, 8));
FOOTHILL_PIN(Call, 24, (name, 0), (site, 8));
FOOTHILL_PIN(Scalar, 8, (bits, 0));
FOOTHILL_PIN(LocalView, 32, (data, 0), (nibbles, 8), (high_nibble, 16), (buffer_begin, 20), (buffer_end, 24),
             (position, 28));
FOOTHILL_PIN(AddressRange, 16, (begin, 0), (end, 8));
FOOTHILL_PIN(GlobalView, 48, (allocation, 24), (sized, 40));
FOOTHILL_PIN(Lanes, 32, (form, 0), (low, 8), (high, 16), (repeats, 24));
FOOTHILL_PIN(Operand, 32, (view, 0), (type, 8), (block_stride, 16), (repeat_stride, 24));
FOOTHILL_PIN(Arena, 32, (core, 0), (id, 8), (begin, 12), (next, 16), (end, 20), (buffers, 24));
FOOTHILL_PIN(QueueHandle, 16, (core, 0), (slot, 8), (id, 12));
FOOTHILL_PIN(SyncMode, 1, (is_automatic, 0));
FOOTHILL_PIN(QueueEnds, 2, (src, 0), (dst, 1));
FOOTHILL_PIN(QueueCounts, 8, (enqueued, 0), (free_buffers, 4));
FOOTHILL_PIN(CopyEnd, 16, (local, 0), (global, 8));
FOOTHILL_PIN(CopyShape, 32, (pieces, 0), (length, 8), (src_gap, 16), (dst_gap, 24));
FOOTHILL_PIN(Padding, 32, (fill, 0), (left, 8), (right, 16), (value, 24));
FOOTHILL_PIN(GatherPattern, 24, (bits, 0), (number, 8), (repeat_stride, 16));
FOOTHILL_PIN(MergeLists, 64, (lists, 0), (lengths, 32), (stop_when_exhausted, 40), (valid_bits, 48),
             (repeats, 56));
FOOTHILL_PIN(Rows, 24, (count, 0), (length, 8), (pitch, 16));
FOOTHILL_PIN(NormOperands, 72, (type, 0), (output, 8), (mean, 16), (variance, 24), (input, 32), (gamma, 40),
             (beta, 48), (temporary, 56), (epsilon, 64));
FOOTHILL_PIN(Group, 24, (address, 0), (arrivers, 8), (waiters, 16));
FOOTHILL_PIN(PrintArgument, 32, (kind, 0), (bytes, 4), (integer, 8), (real, 16), (pointer, 24));
FOOTHILL_PIN(LaunchConfig, 40, (kernel_name, 0), (route, 8), (block_dim, 16), (stream, 24),
             (workspace_from_end, 32));
FOOTHILL_PIN(BoundKernel, 40, (closure, 0), (run, 8), (destroy, 16), (pointers, 24), (argument_count, 32));
FOOTHILL_PIN(BinaryLaunch, 40, (block_dim, 0), (stream, 8), (argument_count, 16), (arguments, 24),
             (sizes, 32));
FOOTHILL_PIN(BatchNormTiling, 16, (originalBLength, 0), (bLength, 4), (shLength, 8), (typeSize, 12));
FOOTHILL_PIN(SoftMaxTiling, 8, (srcM, 0), (srcK, 4));
FOOTHILL_PIN(optiling::RowNormTiling, 16, (bLength, 0), (sLength, 4), (hLength, 8), (originalHLength, 12));
FOOTHILL_PIN(PadTiling, 12, (srcHeight, 0), (srcWidth, 4), (srcOriWidth, 8));
FOOTHILL_PIN(UnPadTiling, 8, (srcHeight, 0), (srcWidth, 4));
FOOTHILL_PIN(NdToNz, 64, (matrices, 0), (rows, 8), (columns, 16), (src_matrix_stride, 24), (src_pitch, 32),
             (dst_strip_stride, 40), (dst_row_stride, 48), (dst_matrix_stride, 56));
FOOTHILL_PIN(FractalLoad, 48, (first, 0), (repeats, 8), (src_stride, 16), (dst_gap, 24),
             (dst_fractal_gap, 32), (transposes, 40), (moves_squares, 41), (descends, 42));
FOOTHILL_PIN(FractalProduct, 32, (m, 0), (n, 8), (k, 16), (start, 24), (has_unit_flag, 25));
FOOTHILL_PIN(SumsCopy, 80, (rows, 0), (columns, 8), (src_stride, 16), (dst_stride, 24), (matrices, 32),
             (src_matrix_stride, 40), (dst_matrix_stride, 48), (scale, 56), (scales, 64), (conversion, 72),
             (applies_relu, 76), (is_row_major, 77), (has_unit_flag, 78));
FOOTHILL_PIN(MatrixSpec, 8, (format, 0), (type, 4), (may_be_transposed, 5), (is_shared, 6));
FOOTHILL_PIN(FixedSizes, 24, (single_m, 0), (single_n, 4), (single_k, 8), (base_m, 12), (base_n, 16),
             (base_k, 20));
FOOTHILL_PIN(MatmulSpec, 52, (a, 0), (b, 8), (c, 16), (fixed, 24), (is_served, 48));
FOOTHILL_PIN(MatmulPitches, 40, (m, 0), (n, 8), (ka, 16), (kb, 24), (nc, 32));
FOOTHILL_PIN(Delivery, 32, (dst, 0), (atomic, 16), (is_sequential, 24), (is_awaited, 25));
FOOTHILL_PIN(TCubeTiling, 136, (usedCoreNum, 0), (M, 4), (N, 8), (Ka, 12), (Kb, 16), (singleCoreM, 20),
             (singleCoreN, 24), (singleCoreK, 28), (baseM, 32), (baseN, 36), (baseK, 40), (isBias, 44),
             (iterateOrder, 48), (stepM, 52), (depthA1, 68), (depthB1, 72), (foothillBitsOfA, 124),
             (foothillBitsOfB, 128));
FOOTHILL_PIN(CubeTilingRequest, 84, (shape, 0), (whole, 12), (single, 24), (base, 36), (whole_kb, 48),
             (cores, 52), (a_type, 56), (b_type, 60), (c_type, 64), (l1_bytes, 68), (l0c_bytes, 72),
             (ub_bytes, 76), (c_goes_to_ub, 80), (has_bias, 81), (goes_n_first, 82));
FOOTHILL_PIN(List<int>, 16, (items, 0), (count, 8));
FOOTHILL_PIN(OperandSpec, 64, (name, 0), (types, 8), (formats, 24), (presence, 40), (strides, 44),
             (is_read_by_tiling, 48), (is_filled, 49), (fill, 56));
FOOTHILL_PIN(AttributeSpec, 16, (name, 0), (kind, 8), (is_optional, 12));
FOOTHILL_PIN(OperatorSpec, 88, (name, 0), (file, 8), (line, 16), (inputs, 24), (outputs, 40),
             (attributes, 56), (definition, 72), (tile, 80));
FOOTHILL_PIN(ProjectSpec, 32, (operators, 0), (tilings, 16));
FOOTHILL_PIN(TensorFacts, 32, (type, 0), (format, 4), (shape, 8), (data, 24));
FOOTHILL_PIN(AttributeValue, 16, (data, 0), (count, 8));
FOOTHILL_PIN(TilingCall, 88, (inputs, 0), (outputs, 16), (attributes, 32), (data, 48), (data_size, 56),
             (key, 64), (block_dim, 72), (workspace_size, 80));
FOOTHILL_PIN(GeneratedOperator, 40, (call, 0), (name, 8), (kernel_name, 16), (describe, 24), (kernels, 32));
FOOTHILL_PIN(CallArgument, 24, (pointer, 0), (integer, 8), (real, 16));
static_assert(kTilingCapacity == 65536);

}  // namespace
}  // namespace foothill::ascendc
