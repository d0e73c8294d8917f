// The configurations of the Matmul object. On the card they choose how it moves data; only sizes that they
// fix can change a result.
#pragma once

#include "cube.h"

namespace foothill::matmul_configs {

struct MatmulConfig {
  uint32_t singleCoreM = 0;
  uint32_t singleCoreN = 0;
  uint32_t singleCoreK = 0;
  uint32_t basicM = 0;
  uint32_t basicN = 0;
  uint32_t basicK = 0;
  bool enUnitFlag = false;
};

struct MatmulShapeParams {
  uint32_t singleCoreM;
  uint32_t singleCoreN;
  uint32_t singleCoreK;
  uint32_t basicM;
  uint32_t basicN;
  uint32_t basicK;
};

struct MatmulApiStaticTiling {
  int32_t singleCoreM;
  int32_t singleCoreN;
  int32_t singleCoreK;
  int32_t baseM;
  int32_t baseN;
  int32_t baseK;
};

enum class MatmulConfigMode { CONFIG_NORM, CONFIG_MDL, CONFIG_SPECIALMDL, CONFIG_IBSHARE };

template <class... Options>
constexpr MatmulConfig GetNormalConfig(Options...) {
  return {};
}
template <class... Options>
constexpr MatmulConfig GetMDLConfig(Options...) {
  return {};
}
template <class... Options>
constexpr MatmulConfig GetIBShareNormConfig(Options...) {
  return {};
}
template <MatmulConfigMode mode>
constexpr MatmulConfig GetMMConfig(const MatmulShapeParams& shape = {}) {
  return {shape.singleCoreM, shape.singleCoreN, shape.singleCoreK, shape.basicM, shape.basicN, shape.basicK};
}
template <class A, class B, class C, class Bias>
constexpr MatmulApiStaticTiling GetMatmulApiTiling(const MatmulConfig& config, int32_t /*l1Size*/ = 0) {
  const auto size = [](uint32_t value) { return static_cast<int32_t>(value); };
  return {size(config.singleCoreM), size(config.singleCoreN), size(config.singleCoreK),
          size(config.basicM),      size(config.basicN),      size(config.basicK)};
}

inline constexpr MatmulConfig CFG_NORM = GetNormalConfig();
inline constexpr MatmulConfig CFG_MDL = GetMDLConfig();
inline constexpr MatmulConfig CFG_IBSHARE_NORM = GetIBShareNormConfig();

}  // namespace foothill::matmul_configs

// By directive, so that a kernel may declare its own CFG_MDL in AscendC.
using namespace foothill::matmul_configs;
namespace AscendC {
using namespace foothill::matmul_configs;
}
