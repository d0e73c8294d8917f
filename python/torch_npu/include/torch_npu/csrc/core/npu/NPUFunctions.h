// The devices, for C++ extensions.
#pragma once

#include <c10/core/impl/DeviceGuardImplInterface.h>

#include "DeviceUtils.h"

extern "C" void foothillKeepTorchNpuLinked();

namespace c10_npu {
namespace detail {

inline const c10::impl::DeviceGuardImplInterface& Devices() {
  foothillKeepTorchNpuLinked();
  TORCH_CHECK(c10::impl::hasDeviceGuardImpl(c10::kPrivateUse1),
              "there is no npu device: import torch_npu first");
  return *c10::impl::getDeviceGuardImpl(c10::kPrivateUse1);
}

// -1 is the current one.
inline c10::Device DeviceAt(c10::DeviceIndex index) {
  return index < 0 ? Devices().getDevice() : c10::Device(c10::kPrivateUse1, index);
}

}  // namespace detail

inline c10::DeviceIndex device_count() { return detail::Devices().deviceCount(); }
inline c10::DeviceIndex current_device() { return detail::Devices().getDevice().index(); }
inline void set_device(c10::DeviceIndex index) { detail::Devices().setDevice(detail::DeviceAt(index)); }

}  // namespace c10_npu
