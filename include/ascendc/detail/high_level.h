// The high-level calls. Each exists with and without a temporary buffer.
#pragma once

#include "params.h"
#include "tensor.h"

// Expands DEFINE(Name, temporary, parameter) twice, the parameter being absent or `tmp` and its comma.
#define FOOTHILL_TMP_PARAMETER(...) __VA_ARGS__
#define FOOTHILL_WITH_AND_WITHOUT_TMP(DEFINE, Name) \
  DEFINE(Name, nullptr, ())                         \
  DEFINE(Name, &tmp.view, (const LocalTensor<uint8_t>& tmp, ))

namespace foothill::ascendc {

template <class T>
constexpr Type HalfOrFloat() {
  static_assert(std::is_same_v<T, half> || std::is_same_v<T, float>, "this call takes half or float");
  return kTypeOf<T>;
}

struct OptionalCount {
  OptionalCount() = default;
  OptionalCount(int64_t count) : given(true), value(count) {}
  int64_t Or(int64_t whole) const { return given ? value : whole; }
  bool given = false;
  int64_t value = 0;
};

template <class T>
void ApplyToTensor(const Call& call, Function function, const AscendC::LocalTensor<T>& dst,
                   const AscendC::LocalTensor<T>& src, const LocalView* temporary, OptionalCount count) {
  CheckTemporary(call, temporary);
  ApplyFunction(call, function, count.Or(src.GetSize()), OperandOf(dst), OperandOf(src), {}, 0);
}

struct OptionalTemporary {
  OptionalTemporary() = default;
  OptionalTemporary(const AscendC::LocalTensor<uint8_t>& tensor) : view(&tensor.view) {}
  const LocalView* view = nullptr;
};

inline Rows SoftMaxRows(const SoftMaxTiling& tiling, const AscendC::SoftMaxShapeInfo& shape) {
  if (shape.srcK == 0) return {tiling.srcM, tiling.srcK, tiling.srcK};
  return {shape.srcM, shape.oriSrcK != 0 ? shape.oriSrcK : shape.srcK, shape.srcK};
}

}  // namespace foothill::ascendc

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): `Tmp` brings its own.
#define FOOTHILL_FUNCTION(Name, temporary, Tmp)                                                    \
  template <class T, bool isReuseSource = false>                                                   \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                  \
            FOOTHILL_TMP_PARAMETER Tmp engine_::OptionalCount count = {}, FOOTHILL_CALL_SITE) {    \
    engine_::ApplyToTensor({#Name, site}, engine_::Function::k##Name, dst, src, temporary, count); \
  }
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Sin)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Cos)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Tan)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Asin)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Acos)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Atan)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Sinh)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Cosh)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Tanh)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Log)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Log2)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Log10)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Erf)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Erfc)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Sigmoid)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Silu)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, FasterGelu)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Sign)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Round)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Floor)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Ceil)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Trunc)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FUNCTION, Frac)
#undef FOOTHILL_FUNCTION

#define FOOTHILL_DEQUANT(Name, temporary, Tmp)                                                              \
  template <class T, class Scale>                                                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<int32_t>& src, const LocalTensor<Scale>& deqScale, \
            FOOTHILL_TMP_PARAMETER Tmp DequantParams params, FOOTHILL_CALL_SITE) {                          \
    engine_::CheckTemporary({#Name, site}, temporary);                                                      \
    engine_::Dequantize({#Name, site}, engine_::OperandOf(dst), src.view, engine_::OperandOf(deqScale),     \
                        {params.m, params.calCount, params.n});                                             \
  }
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_DEQUANT, AscendDequant)
#undef FOOTHILL_DEQUANT

#define FOOTHILL_POWER_FORM(temporary, Tmp, a, b, scalar, ...)                                   \
  template <class T, bool isReuseSource = false>                                                 \
  void Power(const LocalTensor<T>& dst, __VA_ARGS__,                                             \
             FOOTHILL_TMP_PARAMETER Tmp engine_::OptionalCount count = {}, FOOTHILL_CALL_SITE) { \
    engine_::CheckTemporary({"Power", site}, temporary);                                         \
    engine_::ApplyFunction({"Power", site}, engine_::Function::kPower, count.Or(dst.GetSize()),  \
                           engine_::OperandOf(dst), a, b, static_cast<double>(scalar));          \
  }
#define FOOTHILL_POWER(Name, temporary, Tmp)                                                               \
  FOOTHILL_POWER_FORM(temporary, Tmp, engine_::OperandOf(base), engine_::OperandOf(exponent), 0,           \
                      const LocalTensor<T>& base, const LocalTensor<T>& exponent)                          \
  FOOTHILL_POWER_FORM(temporary, Tmp, engine_::OperandOf(base), {}, exponent, const LocalTensor<T>& base,  \
                      engine_::NotDeduced<T> exponent)                                                     \
  FOOTHILL_POWER_FORM(temporary, Tmp, {}, engine_::OperandOf(exponent), base, engine_::NotDeduced<T> base, \
                      const LocalTensor<T>& exponent)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_POWER, Power)
#undef FOOTHILL_POWER
#undef FOOTHILL_POWER_FORM

#define FOOTHILL_CLAMP_FORM(Name, op, temporary, Tmp)                                                     \
  template <class T, bool isReuseSource = false>                                                          \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                         \
            FOOTHILL_TMP_PARAMETER Tmp engine_::NotDeduced<T> bound, int64_t count, FOOTHILL_CALL_SITE) { \
    engine_::CheckTemporary({#Name, site}, temporary);                                                    \
    engine_::Elementwise({#Name, site}, engine_::Op::op, engine_::Count(count), engine_::OperandOf(dst),  \
                         engine_::OperandOf(src), {}, engine_::ScalarOf(bound));                          \
  }
#define FOOTHILL_CLAMP(Name, temporary, Tmp)           \
  FOOTHILL_CLAMP_FORM(Name##Min, kMax, temporary, Tmp) \
  FOOTHILL_CLAMP_FORM(Name##Max, kMin, temporary, Tmp)
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_CLAMP, Clamp)
#undef FOOTHILL_CLAMP
#undef FOOTHILL_CLAMP_FORM

#define FOOTHILL_SWIGLU(Name, temporary, Tmp)                                                              \
  template <class T, bool isReuseSource = false>                                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1, float beta, \
            FOOTHILL_TMP_PARAMETER Tmp engine_::OptionalCount count = {}, FOOTHILL_CALL_SITE) {            \
    engine_::CheckTemporary({#Name, site}, temporary);                                                     \
    engine_::ApplyFunction({#Name, site}, engine_::Function::kSwiGlu, count.Or(src0.GetSize()),            \
                           engine_::OperandOf(dst), engine_::OperandOf(src0), engine_::OperandOf(src1),    \
                           beta);                                                                          \
  }
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_SWIGLU, SwiGLU)
#undef FOOTHILL_SWIGLU

#define FOOTHILL_SUM(Name, temporary, Tmp)                                                          \
  template <class T, int32_t reduceDim = -1, bool isReuseSource = false, bool isBasicBlock = false> \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                   \
            FOOTHILL_TMP_PARAMETER Tmp const SumParams& params, FOOTHILL_CALL_SITE) {               \
    engine_::CheckTemporary({#Name, site}, temporary);                                              \
    engine_::ReduceAxis({#Name, site}, engine_::Reduction::kSum, dst.view, engine_::OperandOf(src), \
                        {params.outter, params.n, params.inner}, false);                            \
  }
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_SUM, Sum)
#undef FOOTHILL_SUM

#define FOOTHILL_BROADCAST(Name)                                                                          \
  template <class T, int32_t dims, int32_t axis, bool isReuseSource = false>                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t dstShape[],              \
            const uint32_t srcShape[], engine_::OptionalTemporary tmp = {}, FOOTHILL_CALL_SITE) {         \
    static_assert((dims == 1 || dims == 2) && axis >= 0 && axis < dims,                                   \
                  "dims is 1 or 2, and axis is below it");                                                \
    engine_::CheckTemporary({#Name, site}, tmp.view);                                                     \
    engine_::Broadcast({#Name, site}, engine_::OperandOf(dst), src.view, dstShape, srcShape, dims, axis); \
  }
FOOTHILL_BROADCAST(BroadCast)
FOOTHILL_BROADCAST(Broadcast)
#undef FOOTHILL_BROADCAST

#define FOOTHILL_PROGRESSION(Name)                                                                \
  template <class T>                                                                              \
  void Name(const LocalTensor<T>& dst, engine_::NotDeduced<T> first, engine_::NotDeduced<T> step, \
            int64_t count, FOOTHILL_CALL_SITE) {                                                  \
    engine_::Progression({#Name, site}, engine_::Count(count), engine_::OperandOf(dst),           \
                         engine_::ScalarOf(first), engine_::ScalarOf(step));                      \
  }
FOOTHILL_PROGRESSION(ArithProgression)
FOOTHILL_PROGRESSION(Arange)
#undef FOOTHILL_PROGRESSION

#define FOOTHILL_FMOD(Name, temporary, Tmp)                                                                 \
  template <class T, bool isReuseSource = false>                                                            \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src0, const LocalTensor<T>& src1,              \
            FOOTHILL_TMP_PARAMETER Tmp engine_::OptionalCount count = {}, FOOTHILL_CALL_SITE) {             \
    engine_::CheckTemporary({#Name, site}, temporary);                                                      \
    engine_::ApplyFunction({#Name, site}, engine_::Function::kFmod, count.Or(src0.GetSize()),               \
                           engine_::OperandOf(dst), engine_::OperandOf(src0), engine_::OperandOf(src1), 0); \
  }
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_FMOD, Fmod)
#undef FOOTHILL_FMOD

#define FOOTHILL_CUMSUM(Name, temporary, Tmp)                                                    \
  template <class T, const CumSumConfig& config = defaultCumSumConfig>                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& lastRow, const LocalTensor<T>& src, \
            FOOTHILL_TMP_PARAMETER Tmp const CumSumInfo& info, FOOTHILL_CALL_SITE) {             \
    engine_::CheckTemporary({#Name, site}, temporary);                                           \
    engine_::RunningSum({#Name, site}, engine_::OperandOf(dst),                                  \
                        config.outputLastRow ? &lastRow.view : nullptr, src.view,                \
                        {info.outter, info.inner, info.inner}, !config.isLastAxis);              \
  }
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_CUMSUM, CumSum)
#undef FOOTHILL_CUMSUM

#define FOOTHILL_PAD(Name, temporary, Tmp)                                                            \
  template <class T>                                                                                  \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const PadParams& params,            \
            FOOTHILL_TMP_PARAMETER Tmp const PadTiling& tiling, FOOTHILL_CALL_SITE) {                 \
    engine_::CheckTemporary({#Name, site}, temporary);                                                \
    engine_::PadRows(                                                                                 \
        {#Name, site}, engine_::OperandOf(dst), src.view,                                             \
        {tiling.srcHeight, tiling.srcOriWidth, tiling.srcWidth},                                      \
        {true, params.leftPad, params.rightPad, engine_::ScalarOf(static_cast<T>(params.padValue))}); \
  }                                                                                                   \
  template <class T>                                                                                  \
  void Un##Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const UnPadParams& params,      \
                FOOTHILL_TMP_PARAMETER Tmp const UnPadTiling& tiling, FOOTHILL_CALL_SITE) {           \
    engine_::CheckTemporary({"Un" #Name, site}, temporary);                                           \
    engine_::UnpadRows({"Un" #Name, site}, engine_::OperandOf(dst), src.view,                         \
                       {tiling.srcHeight, tiling.srcWidth, tiling.srcWidth}, params.leftPad,          \
                       params.rightPad);                                                              \
  }
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_PAD, Pad)
#undef FOOTHILL_PAD

#define FOOTHILL_SOFTMAX(Name, temporary, Tmp)                                                          \
  template <class T, bool isReuseSource = false, bool isBasicBlock = false>                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src,                                       \
            FOOTHILL_TMP_PARAMETER Tmp const SoftMaxTiling& tiling, const SoftMaxShapeInfo& shape = {}, \
            FOOTHILL_CALL_SITE) {                                                                       \
    engine_::CheckTemporary({#Name, site}, temporary);                                                  \
    engine_::SoftMax({#Name, site}, {&dst.view, engine_::HalfOrFloat<T>()}, {}, {}, src.view,           \
                     engine_::SoftMaxRows(tiling, shape));                                              \
  }                                                                                                     \
  template <class T, bool isReuseSource = false, bool isBasicBlock = false, class U>                    \
  void Name(const LocalTensor<T>& dst, const LocalTensor<U>& sum, const LocalTensor<U>& max,            \
            const LocalTensor<T>& src, FOOTHILL_TMP_PARAMETER Tmp const SoftMaxTiling& tiling,          \
            const SoftMaxShapeInfo& shape = {}, FOOTHILL_CALL_SITE) {                                   \
    engine_::CheckTemporary({#Name, site}, temporary);                                                  \
    engine_::SoftMax({#Name, site}, {&dst.view, engine_::HalfOrFloat<T>()},                             \
                     {&sum.view, engine_::HalfOrFloat<U>()}, engine_::OperandOf(max), src.view,         \
                     engine_::SoftMaxRows(tiling, shape));                                              \
  }
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_SOFTMAX, SoftMax)
#undef FOOTHILL_SOFTMAX

#define FOOTHILL_LAYER_NORM(Name, temporary, Tmp)                                                         \
  template <class T, bool isReuseSource = false>                                                          \
  void Name(const LocalTensor<T>& output, const LocalTensor<T>& mean, const LocalTensor<T>& variance,     \
            const LocalTensor<T>& input, const LocalTensor<T>& gamma, const LocalTensor<T>& beta,         \
            FOOTHILL_TMP_PARAMETER Tmp engine_::NotDeduced<T> epsilon, const LayerNormTiling& tiling,     \
            FOOTHILL_CALL_SITE) {                                                                         \
    engine_::RowNorm({#Name, site},                                                                       \
                     {engine_::HalfOrFloat<T>(), &output.view, &mean.view, &variance.view, &input.view,   \
                      &gamma.view, &beta.view, temporary, epsilon},                                       \
                     {int64_t{tiling.bLength} * tiling.sLength, tiling.originalHLength, tiling.hLength}); \
  }
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_LAYER_NORM, LayerNorm)
#undef FOOTHILL_LAYER_NORM

#define FOOTHILL_RMS_NORM(Name, temporary, Tmp)                                                           \
  template <class T, bool isBasicBlock = false>                                                           \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& gamma,            \
            FOOTHILL_TMP_PARAMETER Tmp engine_::NotDeduced<T> epsilon, const RmsNormTiling& tiling,       \
            FOOTHILL_CALL_SITE) {                                                                         \
    engine_::RowNorm({#Name, site},                                                                       \
                     {engine_::HalfOrFloat<T>(), &dst.view, nullptr, nullptr, &src.view, &gamma.view,     \
                      nullptr, temporary, epsilon},                                                       \
                     {int64_t{tiling.bLength} * tiling.sLength, tiling.originalHLength, tiling.hLength}); \
  }
FOOTHILL_WITH_AND_WITHOUT_TMP(FOOTHILL_RMS_NORM, RmsNorm)
#undef FOOTHILL_RMS_NORM
// NOLINTEND(bugprone-macro-parentheses)

// The reference page's prototypes have no room for the caller's line, which messages then go without.
#ifdef FOOTHILL_EXACT_PROTOTYPES
#define FOOTHILL_BATCH_NORM_TAIL const T epsilon, BatchNormTiling &tiling
#define FOOTHILL_BATCH_NORM_SITE engine_::CallSite::Here("", 0)
#else
#define FOOTHILL_BATCH_NORM_TAIL \
  engine_::NotDeduced<T> epsilon, const BatchNormTiling &tiling, FOOTHILL_CALL_SITE
#define FOOTHILL_BATCH_NORM_SITE site
#endif

// Normalises inputX [B,S,H] over B. The variance is biased, and gamm and beta are indexed by B.
template <class T, bool isReuseSource = false, bool isBasicBlock = false>
void BatchNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean,
               const LocalTensor<T>& outputVariance, const LocalTensor<T>& inputX, const LocalTensor<T>& gamm,
               const LocalTensor<T>& beta, FOOTHILL_BATCH_NORM_TAIL) {
  engine_::BatchNorm({"BatchNorm", FOOTHILL_BATCH_NORM_SITE},
                     {engine_::HalfOrFloat<T>(), &output.view, &outputMean.view, &outputVariance.view,
                      &inputX.view, &gamm.view, &beta.view, nullptr, epsilon},
                     tiling, isBasicBlock);
}
template <class T, bool isReuseSource = false, bool isBasicBlock = false>
void BatchNorm(const LocalTensor<T>& output, const LocalTensor<T>& outputMean,
               const LocalTensor<T>& outputVariance, const LocalTensor<T>& inputX, const LocalTensor<T>& gamm,
               const LocalTensor<T>& beta, const LocalTensor<uint8_t>& sharedTmpBuffer,
               FOOTHILL_BATCH_NORM_TAIL) {
  engine_::BatchNorm({"BatchNorm", FOOTHILL_BATCH_NORM_SITE},
                     {engine_::HalfOrFloat<T>(), &output.view, &outputMean.view, &outputVariance.view,
                      &inputX.view, &gamm.view, &beta.view, &sharedTmpBuffer.view, epsilon},
                     tiling, isBasicBlock);
}
#undef FOOTHILL_BATCH_NORM_TAIL
#undef FOOTHILL_BATCH_NORM_SITE

}  // namespace AscendC

#undef FOOTHILL_WITH_AND_WITHOUT_TMP
#undef FOOTHILL_TMP_PARAMETER
