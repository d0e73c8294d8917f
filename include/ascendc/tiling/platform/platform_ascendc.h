// What tiling code asks about the chip.
#pragma once

#include <cstdint>
#include <cstring>

#include "../../detail/chip.h"

namespace fe {
class PlatFormInfos {
 public:
  uint32_t GetCoreNum() const { return foothill::ascendc::kVectorCores; }
};
}  // namespace fe

namespace platform_ascendc {

enum class CoreMemType { L0_A, L0_B, L0_C, L1, L2, UB, HBM, RESERVED };
enum class SocVersion { ASCEND910, ASCEND910B, ASCEND310P, ASCEND310B, ASCEND910_93, RESERVED_VERSION };

class PlatformAscendC {
 public:
  explicit PlatformAscendC(fe::PlatFormInfos* = nullptr) {}

  uint32_t GetCoreNum() const { return vector_cores_; }
  uint32_t GetCoreNumAiv() const { return vector_cores_; }
  uint32_t GetCoreNumAic() const { return vector_cores_ / 2; }
  // The blockDim that gives `slices` vector cores, when each block has `vectors / cubes` of them.
  uint32_t CalcTschBlockDim(uint32_t slices, uint32_t cubes, uint32_t vectors) const {
    const uint32_t each = cubes == 0 || cubes > vectors ? 1 : vectors / cubes;
    return (slices + each - 1) / each;
  }
  uint32_t GetLibApiWorkSpaceSize() const { return foothill::ascendc::kSystemWorkspaceBytes; }
  SocVersion GetSocVersion() const { return version_; }

  void GetCoreMemSize(CoreMemType type, uint64_t& bytes) const {
    constexpr uint64_t kKiB = 1024;
    constexpr uint64_t kReservedUb = 256;
    using namespace foothill::ascendc;
    const uint64_t sizes[] = {kL0ABytes,
                              kL0BBytes,
                              kL0CBytes,
                              kL1Bytes,
                              192 * kKiB * kKiB,
                              kUbBytes - kReservedUb,
                              64 * kKiB * kKiB * kKiB};
    bytes = type < CoreMemType::RESERVED ? sizes[static_cast<int>(type)] : 0;
  }

 private:
  friend class PlatformAscendCManager;
  PlatformAscendC(SocVersion version, uint32_t vector_cores)
      : version_(version), vector_cores_(vector_cores) {}

  SocVersion version_ = SocVersion::ASCEND910B;
  uint32_t vector_cores_ = foothill::ascendc::kVectorCores;
};

class PlatformAscendCManager {
 public:
  // The name chooses GetSocVersion() and the core count. Memory sizes are always those of an Atlas A2.
  static PlatformAscendC* GetInstance(const char* soc = nullptr) {
    constexpr uint32_t kCores = foothill::ascendc::kVectorCores;
    static struct {
      const char* prefix;
      PlatformAscendC platform;
    } chips[] = {
        {"Ascend910B3", {SocVersion::ASCEND910B, 40}},    {"Ascend910B4", {SocVersion::ASCEND910B, 40}},
        {"Ascend910A", {SocVersion::ASCEND910, kCores}},  {"Ascend310P", {SocVersion::ASCEND310P, kCores}},
        {"Ascend310B", {SocVersion::ASCEND310B, kCores}},
    };
    for (auto& chip : chips) {
      if (soc != nullptr && std::strncmp(soc, chip.prefix, std::strlen(chip.prefix)) == 0)
        return &chip.platform;
    }
    static PlatformAscendC atlas_a2;
    return &atlas_a2;
  }
};

}  // namespace platform_ascendc
