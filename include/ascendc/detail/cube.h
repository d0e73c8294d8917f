// The cube unit's names. Mentioning them is harmless; using them is a compile error that says why.
#pragma once

#include "handles.h"

#define FOOTHILL_NO_CUBE \
  "Foothill runs vector-core kernels only: cube (matrix) calls and buffers are not supported"

namespace foothill::ascendc {

template <class... T>
struct CubeOnly {
  static_assert(kNever<T...>, FOOTHILL_NO_CUBE);
};

}  // namespace foothill::ascendc

using TCubeTiling = foothill::ascendc::CubeOnly<struct CubeTilingTag>;
enum class CubeFormat { ND, NZ, ZN, ZZ, NN, ND_ALIGN, SCALAR, VECTOR };

namespace AscendC {

using MmadParams = engine_::CubeOnly<struct MmadTag>;
using LoadData2DParams = engine_::CubeOnly<struct LoadDataTag>;
using LoadData2dParams = LoadData2DParams;
using LoadData2dTransposeParams = LoadData2DParams;
using Nd2NzParams = engine_::CubeOnly<struct Nd2NzTag>;
using Nz2NdParamsFull = Nd2NzParams;
using FixpipeParamsV220 = engine_::CubeOnly<struct FixpipeTag>;
template <class T = void>
using FixpipeParams = engine_::CubeOnly<T>;
template <class T>
using LoadData3DParamsV2 = engine_::CubeOnly<T>;

// The last parameter gives a braced parameter list something to convert to.
#define FOOTHILL_CUBE_CALL(Name)                                     \
  template <class... Explicit, class... Arguments>                   \
  void Name(const Arguments&...) {                                   \
    static_assert(engine_::kNever<Arguments...>, FOOTHILL_NO_CUBE);  \
  }                                                                  \
  template <class... Explicit, class A, class B, int kSize>          \
  void Name(const A&, const B&, const int64_t(&)[kSize]) {           \
    static_assert(engine_::kNever<A>, FOOTHILL_NO_CUBE);             \
  }                                                                  \
  template <class... Explicit, class A, class B, class C, int kSize> \
  void Name(const A&, const B&, const C&, const int64_t(&)[kSize]) { \
    static_assert(engine_::kNever<A>, FOOTHILL_NO_CUBE);             \
  }
FOOTHILL_CUBE_CALL(Mmad)
FOOTHILL_CUBE_CALL(LoadData)
FOOTHILL_CUBE_CALL(LoadDataWithTranspose)
FOOTHILL_CUBE_CALL(Fixpipe)
FOOTHILL_CUBE_CALL(Gemm)
FOOTHILL_CUBE_CALL(Conv2D)
#undef FOOTHILL_CUBE_CALL

template <TPosition position, CubeFormat format, class T, auto... options>
struct MatmulType {};
template <class A, class B, class C, class Bias = C, auto... options>
using Matmul = engine_::CubeOnly<A, B, C, Bias>;
template <class A, class B, class C, class Bias = C, auto... options>
using MatmulImpl = engine_::CubeOnly<A, B, C, Bias>;

}  // namespace AscendC

namespace matmul {
using AscendC::Matmul;
using AscendC::MatmulImpl;
using AscendC::MatmulType;
}  // namespace matmul

namespace matmul_tiling {
using MatmulApiTiling = foothill::ascendc::CubeOnly<struct MatmulApiTag>;
using MultiCoreMatmulTiling = MatmulApiTiling;
using BatchMatmulTiling = MatmulApiTiling;
}  // namespace matmul_tiling

#define REGIST_MATMUL_OBJ(...) static_assert(false, FOOTHILL_NO_CUBE)
