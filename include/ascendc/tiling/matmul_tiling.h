// Cuts a matrix product into parts for the cores, and those into tiles. docs/ascendc-cube.md has the rules.
#pragma once

#include <cstdint>

#include "../kernel_tiling/kernel_tiling.h"
#include "platform/platform_ascendc.h"

namespace foothill {
namespace ascendc {

// Compiled hosts hold this layout. -1 means "choose", or "not given".
struct CubeTilingRequest {
  struct Sizes {
    int32_t m = -1;
    int32_t n = -1;
    int32_t k = -1;
  };
  Sizes shape;
  Sizes whole;
  Sizes single;
  Sizes base;
  int32_t whole_kb = -1;
  int32_t cores = 1;
  int32_t a_type = -1;  // As in ge::DataType.
  int32_t b_type = -1;
  int32_t c_type = -1;
  int32_t l1_bytes = -1;
  int32_t l0c_bytes = -1;
  int32_t ub_bytes = -1;
  bool c_goes_to_ub = false;
  bool has_bias = false;
  bool goes_n_first = false;
};

// In libtiling_api.so. False if there is no such tiling, and then it has printed why.
__attribute__((visibility("default"))) bool ChooseCubeTiling(const CubeTilingRequest& request,
                                                             TCubeTiling& tiling);

}  // namespace ascendc
}  // namespace foothill

namespace matmul_tiling {

// An operator's kernel may include its host's headers, and there DT_FLOAT and its like are macros.
#ifndef FOOTHILL_OPERATOR_KERNEL

enum class TPosition : int32_t { GM, A1, A2, B1, B2, C1, C2, CO1, CO2, VECIN, VECOUT, VECCALC, LCM, TSCM };
enum class CubeFormat : int32_t { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };
enum class MatrixTraverse : int32_t { NOSET, FIRSTM, FIRSTN };
enum class DequantType : int32_t { SCALAR, TENSOR };

// The numbers are ge::DataType's, from which hosts cast.
enum class DataType : int32_t {
  DT_FLOAT = 0,
  DT_FLOAT16 = 1,
  DT_INT8 = 2,
  DT_INT32 = 3,
  DT_UINT8 = 4,
  DT_BF16 = 27,
  DT_BFLOAT16 = DT_BF16,
  DT_INT4 = 29,
};

// For one core. The setters give 0; mistakes are reported by GetTiling.
class MatmulApiTiling {
 public:
  MatmulApiTiling() = default;
  explicit MatmulApiTiling(const platform_ascendc::PlatformAscendC&) {}

  int32_t SetAType(TPosition, CubeFormat, DataType type, bool /*isTrans*/ = false) {
    return Set(request_.a_type, static_cast<int32_t>(type));
  }
  int32_t SetBType(TPosition, CubeFormat, DataType type, bool /*isTrans*/ = false) {
    return Set(request_.b_type, static_cast<int32_t>(type));
  }
  int32_t SetCType(TPosition position, CubeFormat, DataType type) {
    request_.c_goes_to_ub = position >= TPosition::VECIN && position <= TPosition::LCM;
    return Set(request_.c_type, static_cast<int32_t>(type));
  }
  int32_t SetBiasType(TPosition, CubeFormat, DataType) { return 0; }
  int32_t SetDequantType(DequantType) { return 0; }
  int32_t SetBias(bool isBias = false) { return Set(request_.has_bias, isBias); }
  int32_t EnableBias(bool isBias = false) { return SetBias(isBias); }

  int32_t SetShape(int32_t m, int32_t n, int32_t k) { return Set(request_.shape, m, n, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t k) { return SetOrgShape(m, n, k, k); }
  int32_t SetOrgShape(int32_t m, int32_t n, int32_t ka, int32_t kb) {
    request_.whole_kb = kb;
    return Set(request_.whole, m, n, ka);
  }
  int32_t SetFixSplit(int32_t baseM = -1, int32_t baseN = -1, int32_t baseK = -1) {
    return Set(request_.base, baseM, baseN, baseK);
  }
  int32_t SetTraverse(MatrixTraverse order) {
    return Set(request_.goes_n_first, order == MatrixTraverse::FIRSTN);
  }
  int32_t SetBufferSpace(int32_t l1Size = -1, int32_t l0CSize = -1, int32_t ubSize = -1,
                         int32_t /*btSize*/ = -1) {
    request_.l1_bytes = l1Size;
    request_.l0c_bytes = l0CSize;
    return Set(request_.ub_bytes, ubSize);
  }

  // -1 on failure, which leaves `tiling` as it was.
  int64_t GetTiling(TCubeTiling& tiling) const {
    return foothill::ascendc::ChooseCubeTiling(request_, tiling) ? 0 : -1;
  }

 protected:
  template <class T>
  static int32_t Set(T& field, T value) {
    field = value;
    return 0;
  }
  static int32_t Set(foothill::ascendc::CubeTilingRequest::Sizes& sizes, int32_t m, int32_t n, int32_t k) {
    sizes.m = m;
    sizes.n = n;
    return Set(sizes.k, k);
  }

  foothill::ascendc::CubeTilingRequest request_;
};

class MultiCoreMatmulTiling : public MatmulApiTiling {
 public:
  explicit MultiCoreMatmulTiling(
      const platform_ascendc::PlatformAscendC& platform = platform_ascendc::PlatformAscendC()) {
    SetDim(static_cast<int32_t>(platform.GetCoreNumAiv()));
  }

  // In vector cores for Matmul, and in cube cores for MatmulImpl.
  int32_t SetDim(int32_t cores) { return Set(request_.cores, cores); }
  int32_t SetSingleShape(int32_t m = -1, int32_t n = -1, int32_t k = -1) {
    return Set(request_.single, m, n, k);
  }
};

#endif

}  // namespace matmul_tiling
