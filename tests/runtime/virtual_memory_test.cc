#include <cstring>

#include "runtime/fixtures.h"

namespace foothill::test {
namespace {

class VirtualMemory : public testing::Test {
 protected:
  VirtualMemory() {
    Must(aclrtMemGetAllocationGranularity(&prop_, ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED, &granule_));
    // llama.cpp does not round the size.
    Must(aclrtReserveMemAddress(reinterpret_cast<void**>(&range_), 4 * granule_ - 100, 0, nullptr, 1));
    for (aclrtDrvMemHandle& handle : handles_) Must(aclrtMallocPhysical(&handle, granule_, &prop_, 0));
  }
  ~VirtualMemory() override {
    for (int i = 0; i < 4; ++i) aclrtUnmapMem(At(i));
    for (aclrtDrvMemHandle handle : handles_) aclrtFreePhysical(handle);
    EXPECT_EQ(aclrtReleaseMemAddress(range_), ACL_SUCCESS);
  }

  char* At(int granule) const { return range_ + granule * granule_; }
  aclError Map(int granule, int handle) const {
    return aclrtMapMem(At(granule), granule_, 0, handles_[handle], 0);
  }
  aclError Fill(char* first, size_t count, aclrtStream stream = nullptr) const {
    return aclrtMemsetAsync(first, count, 7, count, stream);
  }

  aclrtPhysicalMemProp prop_{.memAttr = ACL_HBM_MEM_HUGE, .location = {0, ACL_MEM_LOCATION_TYPE_DEVICE}};
  size_t granule_ = 0;
  char* range_ = nullptr;
  std::array<aclrtDrvMemHandle, 3> handles_ = {};
};

TEST_F(VirtualMemory, AnAccessMaySpanMappingsButNotGaps) {
  Must(Map(0, 0));
  Must(Map(2, 1));
  EXPECT_TRUE(FailedWith(Fill(At(1) - 8, 16), 100000, "of a mapped range of 2097152 bytes"));
  EXPECT_TRUE(FailedWith(Fill(At(1), 16), 100000, "nothing is mapped"));
  Must(Map(1, 2));
  Must(Fill(At(1) - 8, granule_ + 16));
  EXPECT_EQ(At(2)[7], 7);
  Must(aclrtUnmapMem(At(1)));
  EXPECT_TRUE(FailedWith(Fill(At(1), 16), 100000, "nothing is mapped"));
}

TEST_F(VirtualMemory, TheContentsBelongToTheHandle) {
  Must(Map(0, 0));
  const OwnedStream stream;
  Must(Fill(At(0), granule_, stream));
  Must(aclrtUnmapMem(At(0)));
  Must(Map(3, 0));
  Must(Map(1, 0));
  Must(aclrtFreePhysical(handles_[0]));
  EXPECT_EQ(At(4)[-1], 7);
  *At(1) = 9;
  EXPECT_EQ(*At(3), 9);
}

TEST_F(VirtualMemory, OnlyPhysicalMemoryCountsAsUsed) {
  const auto free_bytes = [] {
    size_t free = 0, total = 0;
    Must(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
    return free;
  };
  const size_t before = free_bytes();
  void* everything = nullptr;
  Must(aclrtReserveMemAddress(&everything, before, 0, nullptr, 1));
  Must(aclrtFreePhysical(handles_[0]));
  EXPECT_EQ(free_bytes(), before + granule_);
  Must(aclrtReleaseMemAddress(everything));
  EXPECT_TRUE(FailedWith(aclrtMallocPhysical(handles_.data(), size_t{1} << 50, &prop_, 0), 207001,
                         "are unallocated"));
}

TEST_F(VirtualMemory, NamesEachMisuse) {
  Must(Map(1, 0));
  aclrtDrvMemHandle large = nullptr;
  Must(aclrtMallocPhysical(&large, 2 * granule_, &prop_, 0));
  EXPECT_TRUE(FailedWith(aclrtMapMem(At(0), 2 * granule_, 0, large, 0), 107000, "already mapped"));
  EXPECT_TRUE(FailedWith(aclrtMapMem(At(3), 2 * granule_, 0, large, 0), 107000, "would reach to byte"));
  EXPECT_TRUE(FailedWith(aclrtMapMem(At(2), granule_, 0, large, 0), 100000, "must be all of handle's"));
  Must(aclrtFreePhysical(large));
  EXPECT_TRUE(FailedWith(aclrtMapMem(At(2), 2 * granule_, 0, large, 0), 107017, "handle has been destroyed"));
  EXPECT_TRUE(FailedWith(aclrtMapMem(At(2) + 4096, granule_, 0, handles_[1], 0), 107000, "not a multiple"));
  EXPECT_TRUE(FailedWith(aclrtMapMem(At(2), granule_, 1, handles_[1], 0), 100000, "offset is 1"));
  EXPECT_TRUE(FailedWith(Map(4, 1), 107000, "is not in a range from aclrtReserveMemAddress"));
  EXPECT_TRUE(FailedWith(aclrtUnmapMem(At(1) + 8), 107000, "not the start of a mapping"));
  EXPECT_TRUE(FailedWith(aclrtFree(At(1)), 107016, "came from aclrtReserveMemAddress"));
  EXPECT_TRUE(FailedWith(aclrtReleaseMemAddress(At(1)), 107000, "not at its start"));
  EXPECT_TRUE(FailedWith(aclrtReleaseMemAddress(range_), 107000, "call aclrtUnmapMem first"));
  EXPECT_TRUE(FailedWith(aclrtReserveMemAddress(&large, SIZE_MAX, 0, nullptr, 0), 207001, "no such range"));
  EXPECT_TRUE(FailedWith(aclrtMallocPhysical(&large, 100, &prop_, 0), 100000, "size is 100"));
  prop_.location.id = 99;
  EXPECT_TRUE(
      FailedWith(aclrtMallocPhysical(&large, granule_, &prop_, 0), 107001, "prop->location.id is 99"));
}

}  // namespace
}  // namespace foothill::test
