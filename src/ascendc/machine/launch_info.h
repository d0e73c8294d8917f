#pragma once

#include <cstdint>
#include <string>
#include <vector>

#include "acl/acl_base.h"
#include "ascendc/detail/launch.h"

namespace foothill::ascendc {

constexpr int64_t kMostBlocks = 65535;

class Footprint;

enum class CheckLevel { kOff, kOn, kStrict };

// What all the cores of a launch share, and only read.
struct LaunchInfo {
  std::string kernel_name;
  BoundKernel kernel;
  int64_t block_count;
  uint64_t tiling_key;
  CheckLevel check_level;
  aclrtContext context;
  uint8_t* workspace = nullptr;
  std::vector<uintptr_t> argument_addresses;  // 0 for those that are no pointers
  std::vector<AddressRange> argument_allocations;
  // True when every pointer argument is device memory, so that an address in no allocation must be a mistake.
  bool only_device_memory = false;
  bool is_operator = false;
  Footprint* footprint = nullptr;  // If set, the cores add to it.
};

// For a launch from this thread.
LaunchInfo DescribeLaunch(const char* kernel_name, int64_t block_count, uint64_t tiling_key);
// Adds the kernel, and the allocations that its arguments lie in now.
void BindKernel(LaunchInfo& launch, const BoundKernel& kernel);
void CheckBlockCount(const LaunchInfo& launch);

}  // namespace foothill::ascendc
