// Reductions. The order of `mask` and `repeatTimes` differs between the families, as on the card.
#pragma once

#include "params.h"
#include "tensor.h"

namespace foothill::ascendc {

template <class Pattern, class T>
void ReducePattern(const Call& call, Reduction reduction, const AscendC::LocalTensor<T>& dst,
                   const AscendC::LocalTensor<T>& src, const LocalView* temporary, const uint32_t* shape,
                   bool padded) {
  constexpr bool kAcrossRows = std::is_same_v<Pattern, AscendC::Pattern::Reduce::RA>;
  static_assert(kAcrossRows || std::is_same_v<Pattern, AscendC::Pattern::Reduce::AR>,
                "the pattern is AR or RA");
  const int64_t unit = padded ? 32 / sizeof(T) : 1;
  CheckTemporary(call, temporary);
  ReduceAxis(call, reduction, dst.view, OperandOf(src),
             {shape[0], shape[1], (shape[1] + unit - 1) / unit * unit}, kAcrossRows);
}

}  // namespace foothill::ascendc

namespace AscendC {

template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               int64_t count, FOOTHILL_CALL_SITE) {
  engine_::ReduceAll({"ReduceSum", site}, engine_::Reduction::kSum, engine_::Count(count), dst.view,
                     engine_::OperandOf(src), work.view, false);
}
template <class T, bool isSetMask = true>
void ReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,
               engine_::Mask mask, int64_t repeatTimes, int32_t srcRepStride, FOOTHILL_CALL_SITE) {
  engine_::ReduceAll({"ReduceSum", site}, engine_::Reduction::kSum, mask.Repeat(repeatTimes, isSetMask),
                     dst.view, engine_::OperandOf(src, 1, srcRepStride), work.view, false);
}

#define FOOTHILL_REDUCE_EXTREME(Kind)                                                                        \
  template <class T, bool isSetMask = true>                                                                  \
  void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,        \
                    int64_t count, bool calIndex = false, FOOTHILL_CALL_SITE) {                              \
    engine_::ReduceAll({"Reduce" #Kind, site}, engine_::Reduction::k##Kind, engine_::Count(count), dst.view, \
                       engine_::OperandOf(src), work.view, calIndex);                                        \
  }                                                                                                          \
  template <class T, bool isSetMask = true>                                                                  \
  void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<T>& work,        \
                    engine_::Mask mask, int64_t repeatTimes, int32_t srcRepStride, bool calIndex = false,    \
                    FOOTHILL_CALL_SITE) {                                                                    \
    engine_::ReduceAll({"Reduce" #Kind, site}, engine_::Reduction::k##Kind,                                  \
                       mask.Repeat(repeatTimes, isSetMask), dst.view,                                        \
                       engine_::OperandOf(src, 1, srcRepStride), work.view, calIndex);                       \
  }                                                                                                          \
  template <class T, bool isSetMask = true>                                                                  \
  void WholeReduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, engine_::Mask mask,           \
                         int64_t repeatTimes, int32_t dstRepStride, int32_t srcBlkStride,                    \
                         int32_t srcRepStride, ReduceOrder order = ReduceOrder::ORDER_VALUE_INDEX,           \
                         FOOTHILL_CALL_SITE) {                                                               \
    engine_::ReduceGroups({"WholeReduce" #Kind, site}, engine_::Reduction::k##Kind,                          \
                          engine_::ReduceGroup::kRepeat, order, mask.Repeat(repeatTimes, isSetMask),         \
                          dst.view, dstRepStride, engine_::OperandOf(src, srcBlkStride, srcRepStride));      \
  }
FOOTHILL_REDUCE_EXTREME(Max)
FOOTHILL_REDUCE_EXTREME(Min)
#undef FOOTHILL_REDUCE_EXTREME

// The variable arguments are `mask` and `repeatTimes`, in the call's own order.
#define FOOTHILL_REDUCE_GROUPS(Name, reduction, group, ...)                                             \
  template <class T, bool isSetMask = true>                                                             \
  void Name(const LocalTensor<T>& dst, const LocalTensor<T>& src, __VA_ARGS__, int32_t dstRepStride,    \
            int32_t srcBlkStride, int32_t srcRepStride, FOOTHILL_CALL_SITE) {                           \
    engine_::ReduceGroups({#Name, site}, engine_::Reduction::reduction, engine_::ReduceGroup::group,    \
                          ReduceOrder::ORDER_ONLY_VALUE, mask.Repeat(repeatTimes, isSetMask), dst.view, \
                          dstRepStride, engine_::OperandOf(src, srcBlkStride, srcRepStride));           \
  }
FOOTHILL_REDUCE_GROUPS(WholeReduceSum, kSum, kRepeat, engine_::Mask mask, int64_t repeatTimes)
FOOTHILL_REDUCE_GROUPS(BlockReduceSum, kSum, kBlock, int64_t repeatTimes, engine_::Mask mask)
FOOTHILL_REDUCE_GROUPS(BlockReduceMax, kMax, kBlock, int64_t repeatTimes, engine_::Mask mask)
FOOTHILL_REDUCE_GROUPS(BlockReduceMin, kMin, kBlock, int64_t repeatTimes, engine_::Mask mask)
FOOTHILL_REDUCE_GROUPS(PairReduceSum, kSum, kPair, int64_t repeatTimes, engine_::Mask mask)
#undef FOOTHILL_REDUCE_GROUPS

template <class T, bool isSetMask = true>
void RepeatReduceSum(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
                     engine_::Mask mask, int32_t /*dstBlkStride*/, int32_t srcBlkStride, int32_t dstRepStride,
                     int32_t srcRepStride, FOOTHILL_CALL_SITE) {
  engine_::ReduceGroups({"RepeatReduceSum", site}, engine_::Reduction::kSum, engine_::ReduceGroup::kRepeat,
                        ReduceOrder::ORDER_ONLY_VALUE, mask.Repeat(repeatTimes, isSetMask), dst.view,
                        dstRepStride, engine_::OperandOf(src, srcBlkStride, srcRepStride));
}

#define FOOTHILL_REDUCE_PATTERN(Kind)                                                                      \
  template <class T, class Axes, bool isReuseSource = false>                                               \
  void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint8_t>& tmp, \
                    const uint32_t shape[], bool innerAligned, FOOTHILL_CALL_SITE) {                       \
    engine_::ReducePattern<Axes>({"Reduce" #Kind, site}, engine_::Reduction::k##Kind, dst, src, &tmp.view, \
                                 shape, innerAligned);                                                     \
  }                                                                                                        \
  template <class T, class Axes, bool isReuseSource = false>                                               \
  void Reduce##Kind(const LocalTensor<T>& dst, const LocalTensor<T>& src, const uint32_t shape[],          \
                    bool innerAligned, FOOTHILL_CALL_SITE) {                                               \
    engine_::ReducePattern<Axes>({"Reduce" #Kind, site}, engine_::Reduction::k##Kind, dst, src, nullptr,   \
                                 shape, innerAligned);                                                     \
  }
FOOTHILL_REDUCE_PATTERN(Sum)
FOOTHILL_REDUCE_PATTERN(Max)
FOOTHILL_REDUCE_PATTERN(Min)
#undef FOOTHILL_REDUCE_PATTERN

}  // namespace AscendC
