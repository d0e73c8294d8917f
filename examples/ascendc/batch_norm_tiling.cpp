#include "batch_norm_tiling.h"

#include <algorithm>

#include "tiling/tiling_api.h"

uint32_t ChooseTiling(uint32_t batches, uint32_t columns, float epsilon, TilingData& tiling) {
  constexpr uint32_t kTileColumns = 64;
  const ge::Shape tile({batches, 1, kTileColumns});
  tiling = {batches, columns, kTileColumns, 0, epsilon, {}};

  uint32_t maxTmpBytes = 0;
  if (!AscendC::GetBatchNormMaxMinTmpSize(tile, tile, sizeof(float), false, maxTmpBytes, tiling.tmpBytes,
                                          true))
    return 0;
  optiling::BatchNormTiling batchNorm;
  if (!AscendC::GetBatchNormNDTilingInfo(tile, tile, tiling.tmpBytes, sizeof(float), false, batchNorm, true))
    return 0;
  batchNorm.SaveToBuffer(&tiling.batchNorm, sizeof(tiling.batchNorm));

  const auto* platform = platform_ascendc::PlatformAscendCManager::GetInstance();
  return std::min(platform->GetCoreNumAiv(), columns / kTileColumns);
}
