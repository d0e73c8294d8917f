// What the process knows about its devices: how many there are, which is current, and whether it was forked.
#pragma once

#include <c10/core/Device.h>

namespace foothill::bridge {

inline constexpr c10::DeviceType kNpu = c10::DeviceType::PrivateUse1;
inline constexpr int kMaxDevices = 128;  // c10::DeviceIndex has eight bits

c10::DeviceIndex DeviceCount();

// The calling thread's device.
c10::DeviceIndex& CurrentDevice();

// Turns -1 into the current device, and refuses an index that names none.
c10::DeviceIndex ResolveDevice(c10::DeviceIndex index);

// Marks the device as used. Throws in a process forked after that, and for what strict mode refuses.
void UseDevice();
bool DeviceWasUsed();
bool ForkedAfterUse();

// In a forked process, keeps PyTorch from waiting for threads that stayed in the parent.
void ForgetParentThreads();

}  // namespace foothill::bridge
