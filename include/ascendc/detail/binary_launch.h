// What aclrtLaunchKernelWithConfig hands to a kernel's entry in a library from ascendc_fatbin_library.
#pragma once

#include <cstddef>
#include <cstdint>

namespace foothill::ascendc {

struct BinaryLaunch {
  uint32_t block_dim;
  void* stream;
  size_t argument_count;
  const void* const* arguments;
  const size_t* sizes;
};

}  // namespace foothill::ascendc
