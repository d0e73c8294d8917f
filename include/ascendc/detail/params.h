// The parameter structs. Calls pass bare braces, so each has exactly one constructor with arguments.
#pragma once

#include "engine.h"

namespace foothill::ascendc {

// A constructor argument of any integer type. It wraps as on the card, but says so.
template <class T>
struct Field {
  template <class U, std::enable_if_t<std::is_convertible_v<U, int64_t>, int> = 0>
  constexpr Field(U given, FOOTHILL_CALL_SITE) : value(static_cast<T>(static_cast<int64_t>(given))) {
    if (static_cast<int64_t>(value) != static_cast<int64_t>(given)) {
      WarnFieldWraps(site, static_cast<int64_t>(given), value, 8 * sizeof(T));
    }
  }
  T value;
};
using Field8 = Field<uint8_t>;
using Field16 = Field<uint16_t>;
using Field32 = Field<uint32_t>;

}  // namespace foothill::ascendc

namespace AscendC {

struct DataCopyParams {
  constexpr DataCopyParams() = default;
  constexpr DataCopyParams(engine_::Field16 count, engine_::Field16 length, engine_::Field16 srcGap,
                           engine_::Field16 dstGap)
      : blockCount(count.value), blockLen(length.value), srcStride(srcGap.value), dstStride(dstGap.value) {}
  uint16_t blockCount = 1;
  uint16_t blockLen = 0;
  uint16_t srcStride = 0;
  uint16_t dstStride = 0;
};

struct DataCopyExtParams {
  constexpr DataCopyExtParams() = default;
  constexpr DataCopyExtParams(engine_::Field16 count, engine_::Field32 length, engine_::Field32 srcGap,
                              engine_::Field32 dstGap, engine_::Field32 reserved)
      : blockCount(count.value),
        blockLen(length.value),
        srcStride(srcGap.value),
        dstStride(dstGap.value),
        rsv(reserved.value) {}
  uint16_t blockCount = 1;
  uint32_t blockLen = 0;
  uint32_t srcStride = 0;
  uint32_t dstStride = 0;
  uint32_t rsv = 0;
};

// Only the cube unit of older chips reads these, so `{}` is the one value that a kernel passes.
struct DataCopyEnhancedParams {};

template <class T>
struct DataCopyPadExtParams {
  constexpr DataCopyPadExtParams() = default;
  constexpr DataCopyPadExtParams(bool pad, engine_::Field8 left, engine_::Field8 right, T value)
      : isPad(pad), leftPadding(left.value), rightPadding(right.value), paddingValue(value) {}
  bool isPad = false;
  uint8_t leftPadding = 0;
  uint8_t rightPadding = 0;
  T paddingValue{};
};

// paddingValue holds the bits of an element.
struct DataCopyPadParams : DataCopyPadExtParams<uint64_t> {
  using DataCopyPadExtParams::DataCopyPadExtParams;
};

struct BinaryRepeatParams {
  constexpr BinaryRepeatParams() = default;
  constexpr BinaryRepeatParams(engine_::Field8 dstBlk, engine_::Field8 src0Blk, engine_::Field8 src1Blk,
                               engine_::Field8 dstRep, engine_::Field8 src0Rep, engine_::Field8 src1Rep)
      : dstBlkStride(dstBlk.value),
        src0BlkStride(src0Blk.value),
        src1BlkStride(src1Blk.value),
        dstRepStride(dstRep.value),
        src0RepStride(src0Rep.value),
        src1RepStride(src1Rep.value) {}
  uint8_t dstBlkStride = 1;
  uint8_t src0BlkStride = 1;
  uint8_t src1BlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t src0RepStride = 8;
  uint8_t src1RepStride = 8;
};

struct UnaryRepeatParams {
  constexpr UnaryRepeatParams() = default;
  constexpr UnaryRepeatParams(engine_::Field16 dstBlk, engine_::Field16 srcBlk, engine_::Field8 dstRep,
                              engine_::Field8 srcRep)
      : dstBlkStride(dstBlk.value),
        srcBlkStride(srcBlk.value),
        dstRepStride(dstRep.value),
        srcRepStride(srcRep.value) {}
  uint16_t dstBlkStride = 1;
  uint16_t srcBlkStride = 1;
  uint8_t dstRepStride = 8;
  uint8_t srcRepStride = 8;
};

struct CopyRepeatParams {
  constexpr CopyRepeatParams() = default;
  constexpr CopyRepeatParams(engine_::Field16 dstBlk, engine_::Field16 srcBlk, engine_::Field16 dstRep,
                             engine_::Field16 srcRep)
      : dstStride(dstBlk.value),
        srcStride(srcBlk.value),
        dstRepeatSize(dstRep.value),
        srcRepeatSize(srcRep.value) {}
  uint16_t dstStride = 1;
  uint16_t srcStride = 1;
  uint16_t dstRepeatSize = 8;
  uint16_t srcRepeatSize = 8;
};

struct BrcbRepeatParams {
  constexpr BrcbRepeatParams() = default;
  constexpr BrcbRepeatParams(engine_::Field16 dstBlk, engine_::Field16 dstRep)
      : dstBlkStride(dstBlk.value), dstRepStride(dstRep.value) {}
  uint16_t dstBlkStride = 1;
  uint16_t dstRepStride = 8;
};

struct GatherMaskParams {
  constexpr GatherMaskParams() = default;
  constexpr GatherMaskParams(engine_::Field8 src0Blk, engine_::Field16 repeats, engine_::Field16 src0Rep,
                             engine_::Field8 src1Rep)
      : src0BlockStride(src0Blk.value),
        repeatTimes(repeats.value),
        src0RepeatStride(src0Rep.value),
        src1RepeatStride(src1Rep.value) {}
  uint8_t src0BlockStride = 1;
  uint16_t repeatTimes = 1;
  uint16_t src0RepeatStride = 8;
  uint8_t src1RepeatStride = 8;
};

struct MrgSort4Info {
  constexpr MrgSort4Info() = default;
  // The default template argument serves a braced list of lengths.
  template <class Lengths = uint16_t[4]>
  constexpr MrgSort4Info(const Lengths& lengths, bool suspend, engine_::Field16 valid,
                         engine_::Field16 repeats)
      : elementLengths{lengths[0], lengths[1], lengths[2], lengths[3]},
        ifExhaustedSuspension(suspend),
        validBit(valid.value),
        repeatTimes(repeats.value) {}
  uint16_t elementLengths[4] = {};
  bool ifExhaustedSuspension = false;
  uint16_t validBit = 0;
  uint16_t repeatTimes = 1;
};

struct SumParams {
  uint32_t outter = 1;
  uint32_t inner = 0;
  uint32_t n = 0;
};

struct CumSumConfig {
  bool isLastAxis = true;
  bool isReuseSource = false;
  bool outputLastRow = false;
};
inline constexpr CumSumConfig defaultCumSumConfig = {true, false, true};

struct CumSumInfo {
  uint32_t outter = 0;
  uint32_t inner = 0;
};

struct DequantParams {
  uint32_t m = 0;
  uint32_t n = 0;
  uint32_t calCount = 0;
};

struct PadParams {
  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
  int32_t padValue = 0;
};

struct UnPadParams {
  uint16_t leftPad = 0;
  uint16_t rightPad = 0;
};

struct SoftMaxShapeInfo {
  uint32_t srcM = 0;
  uint32_t srcK = 0;
  uint32_t oriSrcM = 0;
  uint32_t oriSrcK = 0;
};

struct ShapeInfo {
  static constexpr int kMaxDims = 8;
  constexpr ShapeInfo() = default;
  constexpr ShapeInfo(int dims, const uint32_t* sizes, DataFormat format = DataFormat::ND)
      : shapeDim(static_cast<uint8_t>(dims < kMaxDims ? dims : kMaxDims)), dataFormat(format) {
    for (int i = 0; i < shapeDim; ++i) shape[i] = sizes[i];
  }
  uint8_t shapeDim = 0;
  uint32_t shape[kMaxDims] = {};
  DataFormat dataFormat = DataFormat::ND;
};

}  // namespace AscendC
