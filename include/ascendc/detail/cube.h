// The cube unit's low-level calls: from GM to L1, from there to L0A and L0B, the product, and the way back.
#pragma once

#include "copy.h"
#include "cube_params.h"
#include "kernel_kind.h"

namespace foothill::ascendc {

inline FractalProduct ProductOf(const AscendC::MmadParams& params, bool has_bias) {
  using Start = FractalProduct::Start;
  const Start other = has_bias || params.cmatrixSource ? Start::kBias : Start::kSums;
  return {params.m, params.n, params.k, params.cmatrixInitVal ? Start::kZero : other, params.unitFlag != 0};
}

inline SumsCopy CopyOf(const AscendC::FixpipeParamsV220& params, AscendC::FixpipeConfig config,
                       const LocalView* scales) {
  return {params.mSize,        params.nSize,     params.srcStride,
          params.dstStride,    params.ndNum,     params.srcNdStride,
          params.dstNdStride,  params.deqScalar, scales,
          params.quantPre,     params.reluEn,    config.format == AscendC::CO2Layout::ROW_MAJOR,
          params.unitFlag != 0};
}

// What is not supported may be mentioned; using it is a compile error that says so.
template <class... T>
struct Unsupported {
  static_assert(kNever<T...>, "Foothill does not have this part of the cube unit; see docs/ascendc-cube.md");
};

}  // namespace foothill::ascendc

namespace AscendC {

template <class T, template <class> class Tensor>
void DataCopy(const LocalTensor<T>& dst, const Tensor<T>& src, const Nd2NzParams& params,
              FOOTHILL_CALL_SITE) {
  engine_::CopyToFractals(
      {"DataCopy", site}, dst.view, src.view, engine_::kTypeOf<T>,
      {params.ndNum, params.nValue, params.dValue, params.srcNdMatrixStride, params.srcDValue,
       params.dstNzC0Stride, params.dstNzNStride, params.dstNzMatrixStride});
}

// A bias of half becomes float on its way to the bias table.
template <class T, std::enable_if_t<sizeof(T) == 2, int> = 0>
void DataCopy(const LocalTensor<float>& dst, const LocalTensor<T>& src, const DataCopyParams& params,
              FOOTHILL_CALL_SITE) {
  engine_::WidenBias({"DataCopy", site}, engine_::OperandOf(dst), engine_::OperandOf(src),
                     engine_::ShapeOf(params));
}

template <class T>
void InitConstValue(const LocalTensor<T>& dst, const InitConstValueParams<engine_::NotDeduced<T>>& params,
                    FOOTHILL_CALL_SITE) {
  engine_::FillCubeBuffer({"InitConstValue", site}, engine_::OperandOf(dst),
                          {params.repeatTimes, params.blockNum, 0, params.dstGap},
                          engine_::ScalarOf(params.initValue));
}

template <class T, template <class> class Tensor>
void LoadData(const LocalTensor<T>& dst, const Tensor<T>& src, const LoadData2DParams& params,
              FOOTHILL_CALL_SITE) {
  static_cast<void>(engine_::kIsCubeCode<T>);
  engine_::LoadFractals({"LoadData", site}, dst.view, src.view, engine_::kTypeOf<T>,
                        {params.startIndex, params.repeatTimes, params.srcStride, params.dstGap, 0,
                         params.ifTranspose, false, params.addrMode != 0});
}

template <class T>
void LoadDataWithTranspose(const LocalTensor<T>& dst, const LocalTensor<T>& src,
                           const LoadData2dTransposeParams& params, FOOTHILL_CALL_SITE) {
  engine_::LoadFractals({"LoadDataWithTranspose", site}, dst.view, src.view, engine_::kTypeOf<T>,
                        {params.startIndex, params.repeatTimes, params.srcStride, params.dstGap,
                         params.dstFracGap, true, true, params.addrMode != 0});
}

template <class C, class A, class B>
void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b, const MmadParams& params,
          FOOTHILL_CALL_SITE) {
  static_cast<void>(engine_::kIsCubeCode<C>);
  engine_::MultiplyFractals({"Mmad", site}, engine_::OperandOf(c), engine_::OperandOf(a),
                            engine_::OperandOf(b), {}, engine_::ProductOf(params, false));
}
template <class C, class A, class B, class Bias>
void Mmad(const LocalTensor<C>& c, const LocalTensor<A>& a, const LocalTensor<B>& b,
          const LocalTensor<Bias>& bias, const MmadParams& params, FOOTHILL_CALL_SITE) {
  static_cast<void>(engine_::kIsCubeCode<C>);
  engine_::MultiplyFractals({"Mmad", site}, engine_::OperandOf(c), engine_::OperandOf(a),
                            engine_::OperandOf(b), engine_::OperandOf(bias),
                            engine_::ProductOf(params, true));
}

template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <class> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const FixpipeParamsV220& params,
             FOOTHILL_CALL_SITE) {
  static_cast<void>(engine_::kIsCubeCode<T>);
  engine_::CopySums({"Fixpipe", site}, dst.view, engine_::kTypeOf<T>, engine_::OperandOf(src),
                    engine_::CopyOf(params, config, nullptr));
}
template <class T, class U, const FixpipeConfig& config = CFG_ROW_MAJOR, template <class> class Tensor>
void Fixpipe(const Tensor<T>& dst, const LocalTensor<U>& src, const LocalTensor<uint64_t>& scales,
             const FixpipeParamsV220& params, FOOTHILL_CALL_SITE) {
  engine_::CopySums({"Fixpipe", site}, dst.view, engine_::kTypeOf<T>, engine_::OperandOf(src),
                    engine_::CopyOf(params, config, &scales.view));
}

using Nz2NdParamsFull = engine_::Unsupported<struct Nz2NdTag>;
template <class T = void>
using FixpipeParams = engine_::Unsupported<T>;
template <class T>
using LoadData3DParamsV2 = engine_::Unsupported<T>;

}  // namespace AscendC

enum class LayoutMode { NONE };

namespace AscendC {

using ::CubeFormat;
using ::LayoutMode;

template <TPosition position, CubeFormat cubeFormat, class Element, bool transposable = false,
          LayoutMode layoutMode = LayoutMode::NONE, bool shared = false>
struct MatmulType {
  using T = Element;
  static constexpr TPosition pos = position;
  static constexpr CubeFormat format = cubeFormat;
  static constexpr bool isTrans = transposable;
  static constexpr LayoutMode layout = layoutMode;
  static constexpr bool ibShare = shared;
};

}  // namespace AscendC

namespace matmul {
using namespace AscendC;
}
