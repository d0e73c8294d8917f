// The calls that compare, choose and rearrange elements.
#pragma once

#include "params.h"
#include "tensor.h"

namespace AscendC {

template <class T, class U, bool isSetMask = true>
void Compare(const LocalTensor<U>& bits, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             int64_t count, FOOTHILL_CALL_SITE) {
  engine_::Compare({"Compare", site}, mode, engine_::Count(count), bits.view, engine_::OperandOf(src0),
                   engine_::OperandOf(src1), {});
}
template <class T, class U, bool isSetMask = true>
void Compare(const LocalTensor<U>& bits, const LocalTensor<T>& src0, const LocalTensor<T>& src1, CMPMODE mode,
             engine_::Mask mask, int64_t repeatTimes, const BinaryRepeatParams& params, FOOTHILL_CALL_SITE) {
  engine_::Compare({"Compare", site}, mode, mask.Repeat(repeatTimes, isSetMask), bits.view,
                   engine_::OperandOf(src0, params.src0BlkStride, params.src0RepStride),
                   engine_::OperandOf(src1, params.src1BlkStride, params.src1RepStride), {});
}

#define FOOTHILL_COMPARE_SCALAR(Name)                                                                    \
  template <class T, class U, bool isSetMask = true>                                                     \
  void Name(const LocalTensor<U>& bits, const LocalTensor<T>& src, engine_::NotDeduced<T> scalar,        \
            CMPMODE mode, int64_t count, FOOTHILL_CALL_SITE) {                                           \
    engine_::Compare({#Name, site}, mode, engine_::Count(count), bits.view, engine_::OperandOf(src), {}, \
                     engine_::ScalarOf(scalar));                                                         \
  }                                                                                                      \
  template <class T, class U, bool isSetMask = true>                                                     \
  void Name(const LocalTensor<U>& bits, const LocalTensor<T>& src, engine_::NotDeduced<T> scalar,        \
            CMPMODE mode, engine_::Mask mask, int64_t repeatTimes, const UnaryRepeatParams& params,      \
            FOOTHILL_CALL_SITE) {                                                                        \
    engine_::Compare({#Name, site}, mode, mask.Repeat(repeatTimes, isSetMask), bits.view,                \
                     engine_::OperandOf(src, params.srcBlkStride, params.srcRepStride), {},              \
                     engine_::ScalarOf(scalar));                                                         \
  }
FOOTHILL_COMPARE_SCALAR(CompareScalar)
FOOTHILL_COMPARE_SCALAR(Compares)
#undef FOOTHILL_COMPARE_SCALAR

template <class T, class U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, int64_t count, FOOTHILL_CALL_SITE) {
  engine_::Select({"Select", site}, mode, engine_::Count(count), engine_::OperandOf(dst), bits.view,
                  engine_::OperandOf(src0), engine_::OperandOf(src1), {});
}
template <class T, class U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            engine_::NotDeduced<T> scalar, SELMODE mode, int64_t count, FOOTHILL_CALL_SITE) {
  engine_::Select({"Select", site}, mode, engine_::Count(count), engine_::OperandOf(dst), bits.view,
                  engine_::OperandOf(src0), {}, engine_::ScalarOf(scalar));
}
template <class T, class U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            const LocalTensor<T>& src1, SELMODE mode, engine_::Mask mask, int64_t repeatTimes,
            const BinaryRepeatParams& params, FOOTHILL_CALL_SITE) {
  engine_::Select({"Select", site}, mode, mask.Repeat(repeatTimes, isSetMask),
                  engine_::OperandOf(dst, params.dstBlkStride, params.dstRepStride), bits.view,
                  engine_::OperandOf(src0, params.src0BlkStride, params.src0RepStride),
                  engine_::OperandOf(src1, params.src1BlkStride, params.src1RepStride), {});
}
template <class T, class U, bool isSetMask = true>
void Select(const LocalTensor<T>& dst, const LocalTensor<U>& bits, const LocalTensor<T>& src0,
            engine_::NotDeduced<T> scalar, SELMODE mode, engine_::Mask mask, int64_t repeatTimes,
            const BinaryRepeatParams& params, FOOTHILL_CALL_SITE) {
  engine_::Select({"Select", site}, mode, mask.Repeat(repeatTimes, isSetMask),
                  engine_::OperandOf(dst, params.dstBlkStride, params.dstRepStride), bits.view,
                  engine_::OperandOf(src0, params.src0BlkStride, params.src0RepStride), {},
                  engine_::ScalarOf(scalar));
}

template <class T, class U>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<U>& pattern,
                bool reduceMode, uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt,
                FOOTHILL_CALL_SITE) {
  rsvdCnt =
      engine_::GatherMask({"GatherMask", site}, dst.view,
                          engine_::OperandOf(src, params.src0BlockStride, params.src0RepeatStride),
                          {&pattern.view, 0, params.src1RepeatStride}, reduceMode, mask, params.repeatTimes);
}
template <class T>
void GatherMask(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t pattern, bool reduceMode,
                uint32_t mask, const GatherMaskParams& params, uint64_t& rsvdCnt, FOOTHILL_CALL_SITE) {
  rsvdCnt = engine_::GatherMask({"GatherMask", site}, dst.view,
                                engine_::OperandOf(src, params.src0BlockStride, params.src0RepeatStride),
                                {nullptr, pattern, 0}, reduceMode, mask, params.repeatTimes);
}

template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& byteOffsets,
            uint32_t base, int64_t count, FOOTHILL_CALL_SITE) {
  engine_::Gather({"Gather", site}, engine_::Count(count), engine_::OperandOf(dst), src.view,
                  byteOffsets.view, base);
}
template <class T>
void Gather(const LocalTensor<T>& dst, const LocalTensor<T>& src, const LocalTensor<uint32_t>& byteOffsets,
            uint32_t base, engine_::Mask mask, int64_t repeatTimes, uint16_t dstRepStride,
            FOOTHILL_CALL_SITE) {
  engine_::Gather({"Gather", site}, mask.Repeat(repeatTimes), engine_::OperandOf(dst, 1, dstRepStride),
                  src.view, byteOffsets.view, base);
}

// Of one matrix of 16 by 16.
template <class T>
void Transpose(const LocalTensor<T>& dst, const LocalTensor<T>& src, FOOTHILL_CALL_SITE) {
  engine_::TransposeSquare({"Transpose", site}, engine_::OperandOf(dst), src.view);
}

template <class T>
void Brcb(const LocalTensor<T>& dst, const LocalTensor<T>& src, int64_t repeatTimes,
          const BrcbRepeatParams& params, FOOTHILL_CALL_SITE) {
  engine_::BroadcastToBlocks({"Brcb", site},
                             engine_::OperandOf(dst, params.dstBlkStride, params.dstRepStride), src.view,
                             repeatTimes);
}

}  // namespace AscendC
