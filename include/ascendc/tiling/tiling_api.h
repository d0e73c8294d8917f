// The host side of the high-level calls, in libtiling_api.so. Sizes are in bytes. A function that returns
// false has printed the reason.
#pragma once

#include "../graph/tensor.h"
#include "../kernel_tiling/kernel_tiling.h"
#include "matmul_tiling.h"
#include "platform/platform_ascendc.h"

#if __cplusplus >= 201703L
#include "../detail/handles.h"
#endif

#pragma GCC visibility push(default)
namespace AscendC {

// srcShape is the padded [B,S,H] that lies in UB, and originSrcShape the true one.
bool GetBatchNormMaxMinTmpSize(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t typeSize,
                               bool isReuseSource, uint32_t& maxValue, uint32_t& minValue,
                               bool isBasicBlock = false);
bool GetBatchNormNDTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape,
                              uint32_t stackBufferByteSize, uint32_t typeSize, bool isReuseSource,
                              optiling::BatchNormTiling& tiling, bool isBasicBlock = false);

bool GetBroadCastMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const ge::Shape& srcShape,
                               const ge::Shape& dstShape, uint32_t typeSize, bool isReuseSource,
                               uint32_t& maxValue, uint32_t& minValue);

uint32_t GetSoftMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource);
uint32_t GetSoftMaxMaxTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource);
bool SoftMaxTilingFunc(const ge::Shape& srcShape, uint32_t typeSize, uint32_t tmpBytes,
                       optiling::SoftMaxTiling& tiling);

bool GetLayerNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, bool isReuseSource,
                               uint32_t& maxValue, uint32_t& minValue);
bool GetLayerNormNDTilingInfo(const ge::Shape& srcShape, uint32_t tmpBytes, uint32_t typeSize,
                              bool isReuseSource, optiling::LayerNormTiling& tiling);

bool GetRmsNormMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                             uint32_t& minValue, bool isBasicBlock = false);
bool GetRmsNormTilingInfo(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t tmpBytes,
                          uint32_t typeSize, optiling::RmsNormTiling& tiling, bool isBasicBlock = false);

// srcShape is the [rows, columns] that lies in UB, and originSrcShape the part of it that holds values.
bool GetPadMaxMinTmpSize(const ge::Shape& srcShape, uint32_t typeSize, uint32_t& maxValue,
                         uint32_t& minValue);
bool PadTilingFunc(const ge::Shape& srcShape, const ge::Shape& originSrcShape, uint32_t tmpBytes,
                   uint32_t typeSize, optiling::PadTiling& tiling);
bool GetUnPadMaxMinTmpSize(const platform_ascendc::PlatformAscendC& platform, const ge::Shape& srcShape,
                           uint32_t typeSize, uint32_t& maxValue, uint32_t& minValue);
bool UnPadTilingFunc(const ge::Shape& srcShape, uint32_t tmpBytes, uint32_t typeSize,
                     optiling::UnPadTiling& tiling);

}  // namespace AscendC
#pragma GCC visibility pop
