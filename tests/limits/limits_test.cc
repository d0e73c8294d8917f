// Under `ulimit`. Emulators ignore these limits and sanitizers cannot live with them, so this is a program of
// its own.
#include <sys/resource.h>

#include <algorithm>
#include <cstring>

#include "ascendc/kernel_operator.h"
#include "ascendc/tikicpulib.h"
#include "foothill/foothill.h"
#include "process/child.h"

namespace foothill::test {
namespace {

constexpr size_t kMiB = 1 << 20;

// A field of /proc/self/status, in bytes.
size_t Status(const std::string& field) {
  std::ifstream file("/proc/self/status");
  std::string word;
  while (file >> word && word != field) continue;
  size_t kib = 0;
  file >> kib;
  return kib << 10;
}

struct Limit {
  decltype(RLIMIT_AS) resource;
  const char* field;

  void LeaveRoomFor(size_t bytes) const {
    const rlimit limit{Status(field) + bytes, RLIM_INFINITY};
    ASSERT_EQ(setrlimit(resource, &limit), 0);
  }
};
constexpr Limit kAddresses{RLIMIT_AS, "VmSize:"};
constexpr Limit kData{RLIMIT_DATA, "VmData:"};

void* TryMalloc(size_t bytes) {
  void* block = nullptr;
  return aclrtMalloc(&block, bytes, ACL_MEM_MALLOC_HUGE_FIRST) == 0 ? block : nullptr;
}

TEST(Threads, WorkGoesOnWithThoseThatCanBeMade) {
  for (const size_t room : {4 * kMiB, 30 * kMiB}) {
    InChild([&] {
      Must(foothillSetNumThreads(16));
      Must(aclrtSetDevice(0));
      auto* block = static_cast<char*>(TryMalloc(16 * kMiB));
      kAddresses.LeaveRoomFor(room);
      for (int round = 1; round <= 5; ++round) {
        Must(aclrtMemset(block, 16 * kMiB, round, 16 * kMiB));
        EXPECT_EQ(std::count(block, block + 16 * kMiB, round), 16 * kMiB);
      }
    });
  }
}

TEST(Threads, AStreamThatGetsNoneSaysSoAndRecovers) {
  InChild([] {
    aclrtStream stream = nullptr;
    char byte = 0;
    Must(aclrtSetDevice(0));
    Must(aclrtCreateStream(&stream));
    kAddresses.LeaveRoomFor(kMiB / 2);
    EXPECT_EQ(aclrtMemsetAsync(&byte, 1, 1, 1, stream), ACL_ERROR_RT_RESOURCE_ALLOC_FAIL);
    kAddresses.LeaveRoomFor(512 * kMiB);
    Must(aclrtMemsetAsync(&byte, 1, 2, 1, stream));
    Must(aclrtDestroyStream(stream));
    EXPECT_EQ(byte, 2);
  });
}

TEST(Memory, NearlyAllTheRoomCanBeAllocatedAndNoMoreIsOffered) {
  for (const Limit limit : {kAddresses, kData}) {
    for (const size_t size : {kMiB / 8, 2 * kMiB, 5 * kMiB}) {
      InChild([&] {
        Must(aclrtSetDevice(0));
        limit.LeaveRoomFor(256 * kMiB);
        size_t free = 0, total = 0, allocated = 0;
        Must(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
        while (TryMalloc(size) != nullptr) allocated += size;
        limit.LeaveRoomFor(256 * kMiB);
        EXPECT_LE(free, 257 * kMiB);
        EXPECT_GE(allocated, free * 9 / 10) << size;
      });
    }
  }
}

TEST(Memory, FreedBlocksLeaveTheRoomToOtherAllocators) {
  for (const Limit limit : {kAddresses, kData}) {
    InChild([&] {
      Must(aclrtSetDevice(0));
      const size_t before = Status(limit.field);
      limit.LeaveRoomFor(256 * kMiB);
      for (const size_t size : {200 * kMiB, 4 * kMiB}) {
        for (int i = 0; i < 30; ++i) {
          Must(aclrtFree(TryMalloc(size)));
          AscendC::GmFree(AscendC::GmAlloc(size));
        }
        EXPECT_LE(Status(limit.field), before + 40 * kMiB) << size;
      }
    });
  }
}

TEST(Memory, ABlockOccupiesAboutItsSize) {
  InChild([] {
    Must(aclrtSetDevice(0));
    const size_t before = Status("VmRSS:");
    for (int i = 0; i < 40; ++i) std::memset(TryMalloc(2 * kMiB), 1, 2 * kMiB);
    EXPECT_LE(Status("VmRSS:") - before, 90 * kMiB);
  });
}

void Meet() { AscendC::SyncAll(); }

TEST(AscendC, ManyBlocksAndCoresFitUnderALimit) {
  InChild([] {
    Must(foothillSetNumThreads(1));
    kAddresses.LeaveRoomFor(256 * kMiB);
    for (int i = 0; i < 1000; ++i) ASSERT_NE(AscendC::GmAlloc(1024), nullptr) << i;
    EXPECT_EQ(FOOTHILL_TRY_RUN_KF(Meet, 48), 0U) << aclGetRecentErrMsg();
  });
}

}  // namespace
}  // namespace foothill::test
