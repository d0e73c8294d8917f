// The parameter structs of the cube unit's low-level calls.
#pragma once

#include "cube_engine.h"
#include "params.h"

namespace AscendC {

struct Nd2NzParams {
  constexpr Nd2NzParams() = default;
  constexpr Nd2NzParams(engine_::Field16 matrices, engine_::Field16 rows, engine_::Field16 columns,
                        engine_::Field16 srcMatrix, engine_::Field16 srcPitch, engine_::Field16 dstC0,
                        engine_::Field16 dstRow, engine_::Field16 dstMatrix)
      : ndNum(matrices.value),
        nValue(rows.value),
        dValue(columns.value),
        srcNdMatrixStride(srcMatrix.value),
        srcDValue(srcPitch.value),
        dstNzC0Stride(dstC0.value),
        dstNzNStride(dstRow.value),
        dstNzMatrixStride(dstMatrix.value) {}
  uint16_t ndNum = 0;
  uint16_t nValue = 0;
  uint16_t dValue = 0;
  uint16_t srcNdMatrixStride = 0;
  uint16_t srcDValue = 0;
  uint16_t dstNzC0Stride = 0;
  uint16_t dstNzNStride = 0;
  uint16_t dstNzMatrixStride = 0;
};

struct LoadData2DParams {
  constexpr LoadData2DParams() = default;
  constexpr LoadData2DParams(engine_::Field16 start, engine_::Field8 repeats, engine_::Field16 stride,
                             engine_::Field8 streamId, engine_::Field16 gap, bool transpose,
                             engine_::Field8 mode)
      : startIndex(start.value),
        repeatTimes(repeats.value),
        srcStride(stride.value),
        sid(streamId.value),
        dstGap(gap.value),
        ifTranspose(transpose),
        addrMode(mode.value) {}
  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint8_t sid = 0;
  uint16_t dstGap = 0;
  bool ifTranspose = false;
  uint8_t addrMode = 0;
};
using LoadData2dParams = LoadData2DParams;

struct LoadData2dTransposeParams {
  constexpr LoadData2dTransposeParams() = default;
  constexpr LoadData2dTransposeParams(engine_::Field16 start, engine_::Field8 repeats,
                                      engine_::Field16 stride, engine_::Field16 gap,
                                      engine_::Field16 fractalGap, uint8_t mode = 0)
      : startIndex(start.value),
        repeatTimes(repeats.value),
        srcStride(stride.value),
        dstGap(gap.value),
        dstFracGap(fractalGap.value),
        addrMode(mode) {}
  uint16_t startIndex = 0;
  uint8_t repeatTimes = 0;
  uint16_t srcStride = 0;
  uint16_t dstGap = 0;
  uint16_t dstFracGap = 0;
  uint8_t addrMode = 0;
};

template <class T>
struct InitConstValueParams {
  constexpr InitConstValueParams() = default;
  constexpr InitConstValueParams(engine_::Field16 repeats, engine_::Field16 blocks, engine_::Field16 gap,
                                 T value)
      : repeatTimes(repeats.value), blockNum(blocks.value), dstGap(gap.value), initValue(value) {}
  uint16_t repeatTimes = 0;
  uint16_t blockNum = 0;
  uint16_t dstGap = 0;
  T initValue{};
};

struct MmadParams {
  constexpr MmadParams() = default;
  constexpr MmadParams(engine_::Field16 rows, engine_::Field16 columns, engine_::Field16 depth,
                       uint8_t flag = 0, bool fromBiasTable = false, bool fromZero = true)
      : m(rows.value),
        n(columns.value),
        k(depth.value),
        unitFlag(flag),
        cmatrixSource(fromBiasTable),
        cmatrixInitVal(fromZero) {}
  uint16_t m = 0;
  uint16_t n = 0;
  uint16_t k = 0;
  uint8_t unitFlag = 0;
  bool cmatrixSource = false;
  bool cmatrixInitVal = true;
};

enum class CO2Layout : uint8_t { NZ, ROW_MAJOR };
struct FixpipeConfig {
  CO2Layout format;
};
inline constexpr FixpipeConfig CFG_NZ = {CO2Layout::NZ};
inline constexpr FixpipeConfig CFG_ROW_MAJOR = {CO2Layout::ROW_MAJOR};

struct FixpipeParamsV220 {
  constexpr FixpipeParamsV220() = default;
  constexpr FixpipeParamsV220(engine_::Field16 columns, engine_::Field16 rows, engine_::Field16 srcRows,
                              engine_::Field32 dstPitch, bool relu)
      : nSize(columns.value),
        mSize(rows.value),
        srcStride(srcRows.value),
        dstStride(dstPitch.value),
        reluEn(relu) {}
  uint16_t nSize = 0;
  uint16_t mSize = 0;
  uint16_t srcStride = 0;
  uint32_t dstStride = 0;
  bool reluEn = false;
  QuantMode_t quantPre = NoQuant;
  uint64_t deqScalar = 0;
  uint16_t ndNum = 1;
  uint16_t srcNdStride = 0;
  uint16_t dstNdStride = 0;
  uint8_t unitFlag = 0;
};

}  // namespace AscendC
