#include "core/machine.h"

#include <gtest/gtest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>

namespace foothill {
namespace {

class Cgroups : public testing::Test {
 protected:
  void TearDown() override { std::filesystem::remove_all(root_); }

  void Write(const std::string& path, const std::string& text) const {
    std::filesystem::create_directories(std::filesystem::path(root_ + path).parent_path());
    std::ofstream(root_ + path) << text;
  }

  const std::string root_ = testing::TempDir() + "foothill_cgroups_" + std::to_string(getpid());
};

TEST_F(Cgroups, TheTightestAncestorLimitsVersion2) {
  Write("/proc/self/cgroup", "0::/pods/job\n");
  Write("/sys/fs/cgroup/pods/job/cpu.max", "max 100000\n");
  Write("/sys/fs/cgroup/pods/job/memory.max", "4096\n");
  Write("/sys/fs/cgroup/pods/cpu.max", "150000 100000\n");
  Write("/sys/fs/cgroup/pods/memory.max", "max\n");
  Write("/sys/fs/cgroup/cpu.max", "6400000 100000\n");
  const CgroupLimits limits = ReadCgroupLimits(root_);
  EXPECT_EQ(limits.cpus, 2);
  EXPECT_EQ(limits.memory_bytes, 4096);
}

TEST_F(Cgroups, AContainerSeesOnlyTheTopOfVersion1) {
  Write("/proc/self/cgroup", "5:memory:/docker/abc\n4:cpu,cpuacct:/docker/abc\n");
  Write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "200000\n");
  Write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(ReadCgroupLimits(root_).cpus, 2);
  Write("/sys/fs/cgroup/cpu,cpuacct/cpu.cfs_quota_us", "-1\n");
  EXPECT_EQ(ReadCgroupLimits(root_).cpus, std::nullopt);
}

TEST_F(Cgroups, TheTableOfMountsSaysWhereAHierarchyIs) {
  Write("/proc/self/cgroup", "5:cpuset:/\n4:cpuacct,cpu:/pod/job\n0::/job\n");
  Write("/proc/self/mountinfo",
        "29 25 0:25 / /cgroup/sets rw - cgroup cgroup rw,cpuset\n"
        "30 25 0:26 /pod /cgroup/cpu rw shared:10 - cgroup cgroup rw,cpu,cpuacct\n"
        "31 25 0:27 / /cgroup/unified rw - cgroup2 cgroup2 rw,nsdelegate\n");
  Write("/cgroup/cpu/job/cpu.cfs_quota_us", "300000\n");
  Write("/cgroup/cpu/job/cpu.cfs_period_us", "100000\n");
  Write("/cgroup/unified/job/memory.max", "8192\n");
  const CgroupLimits limits = ReadCgroupLimits(root_);
  EXPECT_EQ(limits.cpus, 3);
  EXPECT_EQ(limits.memory_bytes, 8192);
}

TEST_F(Cgroups, TheQuotaCapsTheVisibleCpusButNeverRaisesThem) {
  EXPECT_EQ(UsableCpuCount({.cpus = 1}), 1);
  EXPECT_EQ(UsableCpuCount({.cpus = 100000}), UsableCpuCount(ReadCgroupLimits(root_)));
}

}  // namespace
}  // namespace foothill
