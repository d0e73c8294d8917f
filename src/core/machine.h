// What the host lets this process use, and the settings that its environment carries.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>

namespace foothill {

struct CgroupLimits {
  std::optional<int64_t> cpus;  // the quota, rounded up
  std::optional<int64_t> memory_bytes;
};

// The tightest limits along this process's cgroup path, version 1 or 2. `root` stands in for "/".
CgroupLimits ReadCgroupLimits(const std::string& root = "");

// The affinity mask, capped by the cgroup quota.
int UsableCpuCount(const CgroupLimits& limits = ReadCgroupLimits());

// Physical memory, capped by the cgroup limit.
int64_t UsableMemoryBytes();

// What `ulimit -v` and `ulimit -d` leave, at this moment.
struct AddressSpace {
  static constexpr size_t kUnlimited = size_t{1} << 62;

  // What may be held for a diagnostic's sake, by one of `shares` holders.
  size_t Spare(size_t shares = 1) const { return room / 16 / shares; }

  size_t limit = kUnlimited;
  size_t room = kUnlimited;
};
AddressSpace CurrentAddressSpace();

size_t PageSize();

// An empty variable counts as unset.
std::optional<std::string> EnvironmentText(const char* name);
// Fails unless the variable is unset or a whole number in the range.
std::optional<int> EnvironmentInteger(const char* name, int lowest, int highest);

}  // namespace foothill
