// The element-wise vector calls, each in a count form and a mask form, and the core's mask state.
#pragma once

#include "params.h"
#include "tensor.h"

namespace AscendC {

// `Src` is T, or U for the calls whose sources may be narrower than their destination.
#define FOOTHILL_BINARY(Name, op, Src, ...)                                                                  \
  template <__VA_ARGS__, bool isSetMask = true>                                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Src>& src0, const LocalTensor<Src>& src1,           \
            int64_t count, FOOTHILL_CALL_SITE) {                                                             \
    engine_::Elementwise({#Name, site}, engine_::Op::op, engine_::Count(count), engine_::OperandOf(dst),     \
                         engine_::OperandOf(src0), engine_::OperandOf(src1), {});                            \
  }                                                                                                          \
  template <__VA_ARGS__, bool isSetMask = true>                                                              \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Src>& src0, const LocalTensor<Src>& src1,           \
            engine_::Mask mask, int64_t repeatTimes, const BinaryRepeatParams& params, FOOTHILL_CALL_SITE) { \
    engine_::Elementwise({#Name, site}, engine_::Op::op, mask.Repeat(repeatTimes, isSetMask),                \
                         engine_::OperandOf(dst, params.dstBlkStride, params.dstRepStride),                  \
                         engine_::OperandOf(src0, params.src0BlkStride, params.src0RepStride),               \
                         engine_::OperandOf(src1, params.src1BlkStride, params.src1RepStride), {});          \
  }
FOOTHILL_BINARY(Add, kAdd, T, class T)
FOOTHILL_BINARY(Sub, kSub, T, class T)
FOOTHILL_BINARY(Mul, kMul, T, class T)
FOOTHILL_BINARY(Div, kDiv, T, class T)
FOOTHILL_BINARY(Max, kMax, T, class T)
FOOTHILL_BINARY(Min, kMin, T, class T)
FOOTHILL_BINARY(And, kAnd, T, class T)
FOOTHILL_BINARY(Or, kOr, T, class T)
FOOTHILL_BINARY(Xor, kXor, T, class T)
FOOTHILL_BINARY(AddRelu, kAddRelu, T, class T)
FOOTHILL_BINARY(SubRelu, kSubRelu, T, class T)
FOOTHILL_BINARY(FusedMulAdd, kFusedMulAdd, T, class T)
FOOTHILL_BINARY(MulAddDst, kMulAddDst, U, class T, class U)
#undef FOOTHILL_BINARY

#define FOOTHILL_WITH_SCALAR(Name, op, Src, ...)                                                            \
  template <__VA_ARGS__, bool isSetMask = true>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Src>& src, engine_::NotDeduced<Src> scalar,        \
            int64_t count, FOOTHILL_CALL_SITE) {                                                            \
    engine_::Elementwise({#Name, site}, engine_::Op::op, engine_::Count(count), engine_::OperandOf(dst),    \
                         engine_::OperandOf(src), {}, engine_::ScalarOf<T>(scalar));                        \
  }                                                                                                         \
  template <__VA_ARGS__, bool isSetMask = true>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<Src>& src, engine_::NotDeduced<Src> scalar,        \
            engine_::Mask mask, int64_t repeatTimes, const UnaryRepeatParams& params, FOOTHILL_CALL_SITE) { \
    engine_::Elementwise({#Name, site}, engine_::Op::op, mask.Repeat(repeatTimes, isSetMask),               \
                         engine_::OperandOf(dst, params.dstBlkStride, params.dstRepStride),                 \
                         engine_::OperandOf(src, params.srcBlkStride, params.srcRepStride), {},             \
                         engine_::ScalarOf<T>(scalar));                                                     \
  }
FOOTHILL_WITH_SCALAR(Adds, kAdd, T, class T)
FOOTHILL_WITH_SCALAR(Muls, kMul, T, class T)
FOOTHILL_WITH_SCALAR(Maxs, kMax, T, class T)
FOOTHILL_WITH_SCALAR(Mins, kMin, T, class T)
FOOTHILL_WITH_SCALAR(ShiftLeft, kShiftLeft, T, class T)
FOOTHILL_WITH_SCALAR(ShiftRight, kShiftRight, T, class T)
FOOTHILL_WITH_SCALAR(LeakyRelu, kLeakyRelu, T, class T)
FOOTHILL_WITH_SCALAR(Axpy, kMulAddDst, U, class T, class U)
#undef FOOTHILL_WITH_SCALAR

#define FOOTHILL_UNARY(Name)                                                                               \
  template <class T, bool isSetMask = true>                                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t count, FOOTHILL_CALL_SITE) {     \
    engine_::Elementwise({#Name, site}, engine_::Op::k##Name, engine_::Count(count),                       \
                         engine_::OperandOf(dst), engine_::OperandOf(src), {}, {});                        \
  }                                                                                                        \
  template <class T, bool isSetMask = true>                                                                \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, engine_::Mask mask, int64_t repeatTimes, \
            const UnaryRepeatParams& params, FOOTHILL_CALL_SITE) {                                         \
    engine_::Elementwise({#Name, site}, engine_::Op::k##Name, mask.Repeat(repeatTimes, isSetMask),         \
                         engine_::OperandOf(dst, params.dstBlkStride, params.dstRepStride),                \
                         engine_::OperandOf(src, params.srcBlkStride, params.srcRepStride), {}, {});       \
  }
FOOTHILL_UNARY(Abs)
FOOTHILL_UNARY(Exp)
FOOTHILL_UNARY(Ln)
FOOTHILL_UNARY(Sqrt)
FOOTHILL_UNARY(Rsqrt)
FOOTHILL_UNARY(Reciprocal)
FOOTHILL_UNARY(Relu)
FOOTHILL_UNARY(Not)
#undef FOOTHILL_UNARY

template <class T, bool isSetMask = true>
void Copy(const LocalTensor<T>& dst, const LocalTensor<T>& src, engine_::Mask mask, int64_t repeatTimes,
          const CopyRepeatParams& params, FOOTHILL_CALL_SITE) {
  engine_::Elementwise({"Copy", site}, engine_::Op::kCopy, mask.Repeat(repeatTimes, isSetMask),
                       engine_::OperandOf(dst, params.dstStride, params.dstRepeatSize),
                       engine_::OperandOf(src, params.srcStride, params.srcRepeatSize), {}, {});
}

template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, engine_::NotDeduced<T> scalar, int64_t count, FOOTHILL_CALL_SITE) {
  engine_::Elementwise({"Duplicate", site}, engine_::Op::kFill, engine_::Count(count),
                       engine_::OperandOf(dst), {}, {}, engine_::ScalarOf(scalar));
}
template <class T, bool isSetMask = true>
void Duplicate(const LocalTensor<T>& dst, engine_::NotDeduced<T> scalar, engine_::Mask mask,
               int64_t repeatTimes, uint16_t dstBlkStride, uint16_t dstRepStride, FOOTHILL_CALL_SITE) {
  engine_::Elementwise({"Duplicate", site}, engine_::Op::kFill, mask.Repeat(repeatTimes, isSetMask),
                       engine_::OperandOf(dst, dstBlkStride, dstRepStride), {}, {},
                       engine_::ScalarOf(scalar));
}

template <class T>
void CreateVecIndex(const LocalTensor<T>& dst, engine_::NotDeduced<T> first, int64_t count,
                    FOOTHILL_CALL_SITE) {
  engine_::Progression({"CreateVecIndex", site}, engine_::Count(count), engine_::OperandOf(dst),
                       engine_::ScalarOf(first), engine_::ScalarOf<T>(1));
}
template <class T, bool isSetMask = true>
void CreateVecIndex(const LocalTensor<T>& dst, engine_::NotDeduced<T> first, engine_::Mask mask,
                    int64_t repeatTimes, uint16_t dstBlkStride, uint16_t dstRepStride, FOOTHILL_CALL_SITE) {
  engine_::Progression({"CreateVecIndex", site}, mask.Repeat(repeatTimes, isSetMask),
                       engine_::OperandOf(dst, dstBlkStride, dstRepStride), engine_::ScalarOf(first),
                       engine_::ScalarOf<T>(1));
}

template <class Dst, class Src, bool isSetMask = true>
void Cast(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, RoundMode mode, int64_t count,
          FOOTHILL_CALL_SITE) {
  engine_::Cast({"Cast", site}, mode, engine_::Count(count), engine_::OperandOf(dst),
                engine_::OperandOf(src));
}
template <class Dst, class Src, bool isSetMask = true>
void Cast(const LocalTensor<Dst>& dst, const LocalTensor<Src>& src, RoundMode mode, engine_::Mask mask,
          int64_t repeatTimes, const UnaryRepeatParams& params, FOOTHILL_CALL_SITE) {
  engine_::Cast({"Cast", site}, mode, mask.Repeat(repeatTimes, isSetMask),
                engine_::OperandOf(dst, params.dstBlkStride, params.dstRepStride),
                engine_::OperandOf(src, params.srcBlkStride, params.srcRepStride));
}

// Scales this core's later casts from int32_t to half.
inline void SetDeqScale(half scale, FOOTHILL_CALL_SITE) {
  engine_::SetDequantScale({"SetDeqScale", site}, scale);
}

template <class Src, class Dst, RoundMode mode>
Dst ScalarCast(Src value) {
  const engine_::Scalar cast =
      engine_::CastScalar(mode, engine_::kTypeOf<Dst>, engine_::kTypeOf<Src>, engine_::ScalarOf(value));
  Dst result;
  __builtin_memcpy(static_cast<void*>(&result), &cast.bits, sizeof(Dst));
  return result;
}

inline void SetMaskCount(FOOTHILL_CALL_SITE) {
  engine_::SetMaskMode({"SetMaskCount", site}, MaskMode::COUNTER);
}
inline void SetMaskNorm(FOOTHILL_CALL_SITE) { engine_::SetMaskMode({"SetMaskNorm", site}, MaskMode::NORMAL); }

template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(uint64_t high, uint64_t low, FOOTHILL_CALL_SITE) {
  engine_::SetMask({"SetVectorMask", site}, engine_::Mask(low, high).Repeat(0), engine_::kTypeOf<T>);
}
template <class T, MaskMode mode = MaskMode::NORMAL>
void SetVectorMask(int64_t count, FOOTHILL_CALL_SITE) {
  const engine_::Mask mask = mode == MaskMode::COUNTER ? engine_::Mask(count, 0) : engine_::Mask(count);
  engine_::SetMask({"SetVectorMask", site}, mask.Repeat(0), engine_::kTypeOf<T>);
}
inline void ResetMask(FOOTHILL_CALL_SITE) { SetVectorMask<half>(FULL_MASK, FULL_MASK, site); }

}  // namespace AscendC
