#include "core/machine.h"

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <charconv>
#include <cstdlib>
#include <fstream>
#include <sstream>
#include <vector>

#include "core/error.h"
#include "core/integer_math.h"

namespace foothill {
namespace {

void Tighten(std::optional<int64_t>& limit, int64_t value) { limit = std::min(limit.value_or(value), value); }

// An absent limit reads as "max" or -1, or has no file: each leaves `limits` as it is.
void ReadLimitsIn(const std::string& directory, CgroupLimits& limits) {
  int64_t quota = 0;
  int64_t period = 0;
  if (!(std::ifstream(directory + "/cpu.max") >> quota >> period)) {
    std::ifstream(directory + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(directory + "/cpu.cfs_period_us") >> period;
  }
  if (quota > 0 && period > 0) Tighten(limits.cpus, DivideRoundingUp(quota, period));

  for (const char* file : {"/memory.max", "/memory.limit_in_bytes"}) {
    int64_t bytes = 0;
    if (std::ifstream(directory + file) >> bytes && bytes > 0) Tighten(limits.memory_bytes, bytes);
  }
}

struct CgroupMount {
  std::string options;  // Version 1 names its controllers among them; empty for version 2.
  std::string top;      // the cgroup that the folder shows
  std::string folder;
};

std::vector<CgroupMount> ReadCgroupMounts(const std::string& root) {
  std::vector<CgroupMount> mounts;
  std::ifstream table(root + "/proc/self/mountinfo");
  for (std::string line; std::getline(table, line);) {
    const size_t separator = line.find(" - cgroup");
    if (separator == std::string::npos) continue;
    CgroupMount& mount = mounts.emplace_back();
    std::string type;
    std::string ignored;
    std::istringstream(line) >> ignored >> ignored >> ignored >> mount.top >> mount.folder;
    std::istringstream(line.substr(separator)) >> ignored >> type >> ignored >> mount.options;
    if (type == "cgroup2") mount.options.clear();
  }
  return mounts;
}

// Kernels list a hierarchy's controllers in any order, whatever its folder is called.
CgroupMount MountOf(const std::string& controllers, const std::vector<CgroupMount>& mounts) {
  const std::string first = controllers.substr(0, controllers.find(','));
  for (const CgroupMount& mount : mounts) {
    if (Concat(",", mount.options, ",").find(Concat(",", first, ",")) != std::string::npos) return mount;
  }
  // A sandbox may hide the table of mounts.
  const bool has_usual_name = controllers != "cpuacct,cpu";
  return {controllers, "/", "/sys/fs/cgroup/" + (has_usual_name ? controllers : "cpu,cpuacct")};
}

}  // namespace

CgroupLimits ReadCgroupLimits(const std::string& root) {
  CgroupLimits limits;
  const std::vector<CgroupMount> mounts = ReadCgroupMounts(root);
  std::ifstream memberships(root + "/proc/self/cgroup");
  std::string id;
  std::string controllers;
  std::string path;
  while (std::getline(memberships, id, ':') && std::getline(memberships, controllers, ':') &&
         std::getline(memberships, path)) {
    const CgroupMount mount = MountOf(controllers, mounts);
    if (mount.top != "/" && path.starts_with(mount.top)) path.erase(0, mount.top.size());
    // Parents limit their children, and a container may see only the top of its path.
    for (size_t end = path.size(); end != std::string::npos; end = path.rfind('/')) {
      path.resize(end);
      ReadLimitsIn(Concat(root, mount.folder, path), limits);
    }
  }
  return limits;
}

int UsableCpuCount(const CgroupLimits& limits) {
  cpu_set_t mask;
  const int64_t visible = sched_getaffinity(getpid(), sizeof(mask), &mask) == 0
                              ? CPU_COUNT(&mask)
                              : sysconf(_SC_NPROCESSORS_ONLN);
  return static_cast<int>(std::max<int64_t>(1, std::min(visible, limits.cpus.value_or(visible))));
}

int64_t UsableMemoryBytes() {
  const int64_t physical = sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
  return std::min(physical, ReadCgroupLimits().memory_bytes.value_or(physical));
}

AddressSpace CurrentAddressSpace() {
  AddressSpace space;
  // With the field of /proc/self/statm that counts what each limits.
  for (const auto& [resource, field] : {std::pair{RLIMIT_AS, 0}, std::pair{RLIMIT_DATA, 5}}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) != 0 || limit.rlim_cur >= AddressSpace::kUnlimited) continue;
    size_t pages = 0;
    std::ifstream usage("/proc/self/statm");
    for (int i = 0; i <= field; ++i) usage >> pages;
    space.limit = std::min<size_t>(space.limit, limit.rlim_cur);
    space.room = std::min<size_t>(space.room, limit.rlim_cur - std::min(pages * PageSize(), limit.rlim_cur));
  }
  return space;
}

size_t PageSize() { return sysconf(_SC_PAGESIZE); }

std::optional<std::string> EnvironmentText(const char* name) {
  const char* text = std::getenv(name);
  if (text == nullptr || *text == '\0') return std::nullopt;
  return text;
}

std::optional<int> EnvironmentInteger(const char* name, int lowest, int highest) {
  const std::optional<std::string> text = EnvironmentText(name);
  if (!text) return std::nullopt;
  int value = 0;
  const char* end = text->data() + text->size();
  const auto parsed = std::from_chars(text->data(), end, value);
  Check(parsed.ec == std::errc() && parsed.ptr == end && value >= lowest && value <= highest,
        ACL_ERROR_INVALID_PARAM, name, " is \"", *text, "\", but must be a whole number from ", lowest,
        " to ", highest);
  return value;
}

}  // namespace foothill
