// Copies between GM and UB, and the atomic modes that change what a copy to GM does.
#pragma once

#include "params.h"
#include "tensor.h"

namespace foothill::ascendc {

template <class Params>
CopyShape ShapeOf(const Params& params) {
  return {params.blockCount, params.blockLen, params.srcStride, params.dstStride};
}
template <class T>
Padding PaddingOf(const AscendC::DataCopyPadExtParams<T>& pad) {
  return {pad.isPad, pad.leftPadding, pad.rightPadding, ScalarOf(pad.paddingValue)};
}

}  // namespace foothill::ascendc

namespace AscendC {

// NOLINTBEGIN(bugprone-macro-parentheses): the arguments are types and names of templates.
#define FOOTHILL_DATA_COPY(Dst, Src)                                                           \
  template <class T>                                                                           \
  void DataCopy(const Dst<T>& dst, const Src<T>& src, int64_t count, FOOTHILL_CALL_SITE) {     \
    engine_::CopyElements({"DataCopy", site}, dst.view, src.view, count, engine_::kBitsOf<T>); \
  }                                                                                            \
  template <class T>                                                                           \
  void DataCopy(const Dst<T>& dst, const Src<T>& src, const DataCopyParams& params,            \
                DataCopyEnhancedParams = {}, FOOTHILL_CALL_SITE) {                             \
    engine_::CopyBlocks({"DataCopy", site}, dst.view, src.view, engine_::ShapeOf(params));     \
  }
FOOTHILL_DATA_COPY(LocalTensor, GlobalTensor)
FOOTHILL_DATA_COPY(GlobalTensor, LocalTensor)
FOOTHILL_DATA_COPY(LocalTensor, LocalTensor)
#undef FOOTHILL_DATA_COPY

// Either padding struct goes with either parameter struct; `Value` says what bare braces mean.
#define FOOTHILL_DATA_COPY_PAD(Params, Value)                                                               \
  template <class T, class U = Value>                                                                       \
  void DataCopyPad(const LocalTensor<T>& dst, const GlobalTensor<T>& src, const Params& params,             \
                   const DataCopyPadExtParams<U>& pad, FOOTHILL_CALL_SITE) {                                \
    engine_::CopyBytes({"DataCopyPad", site}, dst.view, src.view, engine_::ShapeOf(params),                 \
                       engine_::PaddingOf(pad), sizeof(T));                                                 \
  }                                                                                                         \
  template <class T>                                                                                        \
  void DataCopyPad(const GlobalTensor<T>& dst, const LocalTensor<T>& src, const Params& params,             \
                   FOOTHILL_CALL_SITE) {                                                                    \
    engine_::CopyBytes({"DataCopyPad", site}, dst.view, src.view, engine_::ShapeOf(params), {}, sizeof(T)); \
  }
FOOTHILL_DATA_COPY_PAD(DataCopyParams, uint64_t)
FOOTHILL_DATA_COPY_PAD(DataCopyExtParams, T)
#undef FOOTHILL_DATA_COPY_PAD
// NOLINTEND(bugprone-macro-parentheses)

#define FOOTHILL_FILL(Name)                                                                             \
  template <class T>                                                                                    \
  void Name(const GlobalTensor<T>& dst, int64_t count, engine_::NotDeduced<T> value = 0,                \
            FOOTHILL_CALL_SITE) {                                                                       \
    engine_::FillGlobal({#Name, site}, dst.view, count, engine_::kTypeOf<T>, engine_::ScalarOf(value)); \
  }
FOOTHILL_FILL(Fill)
FOOTHILL_FILL(InitGlobalMemory)
FOOTHILL_FILL(InitOutput)
#undef FOOTHILL_FILL

template <class T = float>
void SetAtomicAdd(FOOTHILL_CALL_SITE) {
  engine_::SetAtomic({"SetAtomicAdd", site}, engine_::Atomic::kAdd, engine_::kTypeOf<T>);
}
template <class T = float>
void SetAtomicMax(FOOTHILL_CALL_SITE) {
  engine_::SetAtomic({"SetAtomicMax", site}, engine_::Atomic::kMax, engine_::kTypeOf<T>);
}
template <class T = float>
void SetAtomicMin(FOOTHILL_CALL_SITE) {
  engine_::SetAtomic({"SetAtomicMin", site}, engine_::Atomic::kMin, engine_::kTypeOf<T>);
}
inline void SetAtomicNone(FOOTHILL_CALL_SITE) {
  engine_::SetAtomic({"SetAtomicNone", site}, engine_::Atomic::kNone, engine_::Type::kFloat);
}

}  // namespace AscendC
