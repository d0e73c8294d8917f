#include "ascendc/tiling/tiling_api.h"

#include <algorithm>

#include "ascendc/batch_norm_rules.h"
#include "ascendc/host/refusal.h"

namespace AscendC {
namespace {

using foothill::Check;
using foothill::ascendc::RoundUpToBlock;
using foothill::ascendc::Succeeds;

constexpr int32_t kInvalid = ACL_ERROR_INVALID_PARAM;

void CheckSizes(const char* name, const ge::Shape& shape) {
  Check(shape.GetShapeSize() > 0 && shape.GetShapeSize() <= INT32_MAX, kInvalid, name, " is ",
        shape.GetDims(), ", but must have from 1 to 2^31 - 1 elements");
}

void CheckFloatSize(uint32_t type_size) {
  Check(type_size == 2 || type_size == 4, kInvalid, "typeSize is ", type_size,
        ", but must be 2 (half) or 4 (float)");
}

void CheckNormShapes(const ge::Shape& padded, const ge::Shape& origin, uint32_t type_size) {
  CheckFloatSize(type_size);
  CheckSizes("srcShape", padded);
  CheckSizes("originSrcShape", origin);
  Check(padded.GetDimNum() == 3 && origin.GetDimNum() == 3, kInvalid, "srcShape is ", padded.GetDims(),
        " and originSrcShape is ", origin.GetDims(), ", but both must be [B, S, H]");
  for (size_t dim = 0; dim < 3; ++dim) {
    Check(origin.GetDim(dim) <= padded.GetDim(dim), kInvalid, "originSrcShape ", origin.GetDims(),
          " does not fit in srcShape ", padded.GetDims());
  }
}

uint32_t Saturated(int64_t bytes) { return static_cast<uint32_t>(std::min<int64_t>(bytes, UINT32_MAX)); }

void CheckRoom(uint32_t given, int64_t needed) {
  Check(given >= needed, kInvalid, "the temporary space is ", given, " bytes, but at least ", needed,
        " are needed");
}

// Fills the tiling before judging it, so that a kernel whose host ignores the refusal can name the cause too.
void FillBatchNorm(const ge::Shape& padded, const ge::Shape& origin, uint32_t type_size, bool basic_block,
                   BatchNormTiling& tiling) {
  tiling = {};
  CheckNormShapes(padded, origin, type_size);
  tiling.originalBLength = origin.GetDim(0);
  tiling.bLength = padded.GetDim(0);
  tiling.shLength = padded.GetDim(1) * padded.GetDim(2);
  tiling.typeSize = type_size;
  const std::string problem = foothill::ascendc::BatchNormShapeProblem(tiling, basic_block);
  Check(problem.empty(), kInvalid, problem);
}

// The calls that work along the last axis ask for one row of floats.
uint32_t RowTemporaryBytes(const ge::Shape& shape, uint32_t type_size) {
  CheckFloatSize(type_size);
  CheckSizes("srcShape", shape);
  return Saturated(RoundUpToBlock(4 * shape.GetDim(shape.GetDimNum() - 1)));
}

void FillRowNorm(const ge::Shape& padded, const ge::Shape& origin, uint32_t temporary_bytes,
                 uint32_t type_size, optiling::RowNormTiling& tiling) {
  CheckNormShapes(padded, origin, type_size);
  tiling.bLength = padded.GetDim(0);
  tiling.sLength = padded.GetDim(1);
  tiling.hLength = padded.GetDim(2);
  tiling.originalHLength = origin.GetDim(2);
  CheckRoom(temporary_bytes, RowTemporaryBytes(padded, type_size));
}

uint32_t PadTemporaryBytes(const ge::Shape& shape, uint32_t type_size) {
  Check(shape.GetDimNum() == 2, kInvalid, "srcShape is ", shape.GetDims(), ", but must be [rows, columns]");
  return RowTemporaryBytes(shape, type_size);
}

}  // namespace

bool GetBatchNormMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t typeSize,
                               bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue,
                               bool isBasicBlock) {
  return Succeeds(__func__, [&] {
    BatchNormTiling tiling;
    FillBatchNorm(srcShape, originSrcShape, typeSize, isBasicBlock, tiling);
    maxValue = Saturated(foothill::ascendc::BatchNormTemporaryBytes(tiling, tiling.shLength));
    minValue = Saturated(foothill::ascendc::BatchNormLeastTemporaryBytes(tiling));
  });
}

bool GetBatchNormNDTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                              uint32_t stackBufferByteSize, uint32_t typeSize, bool /*isReuseSource*/,
                              optiling::BatchNormTiling& tiling, bool isBasicBlock) {
  return Succeeds(__func__, [&] {
    FillBatchNorm(srcShape, originSrcShape, typeSize, isBasicBlock, tiling);
    CheckRoom(stackBufferByteSize, foothill::ascendc::BatchNormLeastTemporaryBytes(tiling));
  });
}

bool GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/,
                               const ge::Shape& srcShape, const ge::Shape& dstShape, uint32_t /*typeSize*/,
                               bool /*isReuseSource*/, uint32_t& maxValue, uint32_t& minValue) {
  return Succeeds(__func__, [&] {
    CheckSizes("srcShape", srcShape);
    CheckSizes("dstShape", dstShape);
    maxValue = minValue = foothill::ascendc::kRepeatBytes;
  });
}

uint32_t GetSoftMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/) {
  uint32_t bytes = 0;
  Succeeds(__func__, [&] { bytes = RowTemporaryBytes(srcShape, typeSize); });
  return bytes;
}

uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource) {
  return GetSoftMaxMinTmpSize(srcShape, typeSize, isReuseSource);
}

bool SoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t typeSize, uint32_t tmpBytes,
                       optiling::SoftMaxTiling& tiling) {
  return Succeeds(__func__, [&] {
    const uint32_t needed = RowTemporaryBytes(srcShape, typeSize);
    tiling.srcK = srcShape.GetDim(srcShape.GetDimNum() - 1);
    tiling.srcM = srcShape.GetShapeSize() / tiling.srcK;
    CheckRoom(tmpBytes, needed);
  });
}

bool GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool /*isReuseSource*/,
                               uint32_t& maxValue, uint32_t& minValue) {
  return Succeeds(__func__, [&] { maxValue = minValue = RowTemporaryBytes(srcShape, typeSize); });
}

bool GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t tmpBytes, uint32_t typeSize,
                              bool /*isReuseSource*/, optiling::LayerNormTiling& tiling) {
  return Succeeds(__func__, [&] { FillRowNorm(srcShape, srcShape, tmpBytes, typeSize, tiling); });
}

bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                             uint32_t& minValue, bool /*isBasicBlock*/) {
  return Succeeds(__func__, [&] { maxValue = minValue = RowTemporaryBytes(srcShape, typeSize); });
}

bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t tmpBytes,
                          uint32_t typeSize, optiling::RmsNormTiling& tiling, bool /*isBasicBlock*/) {
  return Succeeds(__func__, [&] { FillRowNorm(srcShape, originSrcShape, tmpBytes, typeSize, tiling); });
}

bool GetPadMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                         uint32_t& minValue) {
  return Succeeds(__func__, [&] { maxValue = minValue = PadTemporaryBytes(srcShape, typeSize); });
}

bool PadTilingFunc(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t tmpBytes,
                   uint32_t typeSize, optiling::PadTiling& tiling) {
  return Succeeds(__func__, [&] {
    const uint32_t needed = PadTemporaryBytes(srcShape, typeSize);
    CheckSizes("originSrcShape", originSrcShape);
    Check(originSrcShape.GetDimNum() == 2 && originSrcShape.GetDim(1) <= srcShape.GetDim(1), kInvalid,
          "originSrcShape ", originSrcShape.GetDims(), " does not fit in srcShape ", srcShape.GetDims());
    tiling.srcHeight = srcShape.GetDim(0);
    tiling.srcWidth = srcShape.GetDim(1);
    tiling.srcOriWidth = originSrcShape.GetDim(1);
    CheckRoom(tmpBytes, needed);
  });
}

bool GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& /*platform*/, const ge::Shape& srcShape,
                           uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue) {
  return Succeeds(__func__, [&] { maxValue = minValue = PadTemporaryBytes(srcShape, typeSize); });
}

bool UnPadTilingFunc(const ge::Shape& srcShape, uint32_t tmpBytes, uint32_t typeSize,
                     optiling::UnPadTiling& tiling) {
  return Succeeds(__func__, [&] {
    const uint32_t needed = PadTemporaryBytes(srcShape, typeSize);
    tiling.srcHeight = srcShape.GetDim(0);
    tiling.srcWidth = srcShape.GetDim(1);
    CheckRoom(tmpBytes, needed);
  });
}

}  // namespace AscendC
