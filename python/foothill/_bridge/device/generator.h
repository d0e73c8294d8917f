// The npu generator. As on the card, its whole state is a seed and an offset.
#pragma once

#include <ATen/core/Generator.h>

#include <optional>

namespace foothill::bridge {

struct RandomPosition {
  uint64_t seed, offset;
};

at::Generator NewGenerator(c10::DeviceIndex device);
const at::Generator& DefaultGenerator(c10::DeviceIndex device);

// Returns where the generator (or else the device's default) stands, and moves it on by `step`.
RandomPosition Advance(const std::optional<at::Generator>& generator, c10::DeviceIndex device, uint64_t step);

// Advances the generator, and returns a CPU generator whose stream depends only on where it stood.
// The result is valid until the thread's next call.
const at::Generator& DrawCpuGenerator(const std::optional<at::Generator>& generator, c10::DeviceIndex device);

}  // namespace foothill::bridge
