// PyTorch's own guards serve, with the constructors that take an index.
#pragma once

#include <c10/core/DeviceGuard.h>
#include <c10/core/StreamGuard.h>

#include "NPUStream.h"

namespace c10_npu {

struct NPUGuard : c10::DeviceGuard {
  explicit NPUGuard(c10::Device device) : DeviceGuard(device) {}
  explicit NPUGuard(c10::DeviceIndex index) : DeviceGuard(detail::DeviceAt(index)) {}
};

struct OptionalNPUGuard : c10::OptionalDeviceGuard {
  OptionalNPUGuard() = default;
  explicit OptionalNPUGuard(std::optional<c10::Device> device) : OptionalDeviceGuard(device) {}
  explicit OptionalNPUGuard(c10::DeviceIndex index) : OptionalDeviceGuard(detail::DeviceAt(index)) {}
};

using NPUStreamGuard = c10::StreamGuard;

}  // namespace c10_npu
