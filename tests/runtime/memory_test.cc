#include <algorithm>
#include <numeric>
#include <thread>

#include "aclnnop/aclnn_mul.h"
#include "runtime/fixtures.h"

namespace foothill::test {
namespace {

constexpr auto kPolicy = ACL_MEM_MALLOC_HUGE_FIRST;

std::string TextOf(const Buffer& buffer) { return {buffer.data(), static_cast<size_t>(buffer.size())}; }

size_t FreeBytes(aclrtMemAttr attribute) {
  size_t free = 0, total = 0;
  Must(aclrtGetMemInfo(attribute, &free, &total));
  EXPECT_LE(free, total);
  return free;
}

TEST(Memory, BlocksAreAlignedPaddedAndCounted) {
  for (const size_t size : {1, 1000, 200000, 5000000}) {
    for (const auto allocate : {aclrtMalloc, aclrtMallocAlign32, aclrtMallocCached}) {
      const size_t before = FreeBytes(ACL_HBM_MEM);
      void* block = nullptr;
      Must(allocate(&block, size, kPolicy));
      const size_t padded = (size + 31) / 32 * 32 + (allocate == aclrtMallocAlign32 ? 0 : 32);
      EXPECT_EQ(aclrtMemset(block, padded, 1, padded), ACL_SUCCESS);
      EXPECT_EQ(aclrtMemset(block, padded + 1, 1, padded + 1), 100000);
      EXPECT_EQ(reinterpret_cast<uintptr_t>(block) % 512, 0);
      EXPECT_EQ(FreeBytes(ACL_DDR_MEM), before - padded);
      EXPECT_EQ(aclrtFree(block), ACL_SUCCESS);
      EXPECT_EQ(FreeBytes(ACL_HBM_MEM), before);
    }
  }
}

TEST(Memory, ImpossibleAllocationsAreRefused) {
  void* block = nullptr;
  EXPECT_TRUE(FailedWith(aclrtMalloc(&block, 0, kPolicy), 100000, "size is 0"));
  EXPECT_TRUE(FailedWith(aclrtMalloc(nullptr, 8, kPolicy), 100000, "devPtr is null"));
  for (const size_t size : {FreeBytes(ACL_HBM_MEM) + 1, SIZE_MAX}) {
    EXPECT_TRUE(FailedWith(aclrtMalloc(&block, size, kPolicy), 207001, "bytes of memory are unallocated"));
    EXPECT_EQ(aclrtMallocHost(&block, size), 207001);
  }
  EXPECT_EQ(block, nullptr);
}

TEST(Memory, WrongFreesAreExplained) {
  char* block = nullptr;
  void* pinned = nullptr;
  Must(aclrtMalloc(reinterpret_cast<void**>(&block), 64, kPolicy));
  Must(aclrtMallocHost(&pinned, 64));
  EXPECT_TRUE(FailedWith(aclrtFree(nullptr), 100000, "devPtr is null"));
  EXPECT_TRUE(FailedWith(aclrtFree(block + 8), 107000, "points 8 bytes into a block"));
  EXPECT_TRUE(FailedWith(aclrtFree(&pinned), 107000, "did not come from aclrtMalloc"));
  EXPECT_TRUE(FailedWith(aclrtFree(pinned), 107016, "came from aclrtMallocHost, not from aclrtMalloc"));
  EXPECT_TRUE(FailedWith(aclrtFreeHost(block), 107016, "came from aclrtMalloc, not from aclrtMallocHost"));
  Must(aclrtFree(block));
  Must(aclrtFreeHost(pinned));
  EXPECT_TRUE(FailedWith(aclrtFree(block), 107000, "has already been freed"));
  EXPECT_TRUE(FailedWith(aclrtMemset(block, 64, 0, 64), 100000, "points into memory that has been freed"));
}

TEST(Memory, FreeingWaitsForQueuedWork) {
  const OwnedStream stream;
  std::vector<char> host(1 << 22);
  {
    const Buffer device(std::ssize(host), Memory::kDevice);
    Must(aclrtMemsetAsync(device.data(), host.size(), 5, host.size(), stream));
    Must(aclrtMemcpyAsync(host.data(), host.size(), device.data(), host.size(), ACL_MEMCPY_DEVICE_TO_HOST,
                          stream));
  }
  EXPECT_EQ(std::count(host.begin(), host.end(), 5), std::ssize(host));
}

TEST(Copy, MovesLargeUnalignedAndOverlappingRanges) {
  std::vector<uint32_t> source(2400001);
  std::iota(source.begin(), source.end(), 0);
  const size_t bytes = source.size() * 4;
  const Buffer device(static_cast<int64_t>(bytes) + 8, Memory::kDevice);
  ForEachInstructionSet([&] {
    std::vector<uint32_t> back(source.size());
    Must(aclrtMemset(device.data(), bytes, 0, bytes));
    Must(aclrtMemcpy(device.data() + 3, bytes, source.data(), bytes, ACL_MEMCPY_HOST_TO_DEVICE));
    Must(aclrtMemcpy(device.data() + 8, bytes, device.data() + 3, bytes, ACL_MEMCPY_DEVICE_TO_DEVICE));
    Must(aclrtMemcpy(back.data(), bytes, device.data() + 8, bytes, ACL_MEMCPY_DEVICE_TO_HOST));
    EXPECT_TRUE(back == source);
  });
}

TEST(Copy, FollowsPitches) {
  const OwnedStream stream;
  const Buffer device(10, Memory::kDevice);
  Must(aclrtMemset(device.data(), 10, '.', 10));
  Must(aclrtMemcpy2d(device.data(), 4, "ab-cd-ef", 3, 2, 3, ACL_MEMCPY_HOST_TO_DEVICE));
  EXPECT_EQ(TextOf(device), "ab..cd..ef");
  Must(aclrtMemcpy2dAsync(device.data() + 2, 4, "1-2", 2, 1, 2, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  Must(aclrtSynchronizeStream(stream));
  EXPECT_EQ(TextOf(device), "ab1.cd2.ef");
}

TEST(Copy, BadRangesAreRefusedAndWriteNothing) {
  const Buffer device(8, Memory::kDevice);
  char* block = device.data();
  std::string host(80, 'h');
  constexpr auto kIn = ACL_MEMCPY_HOST_TO_DEVICE;
  Must(aclrtMemset(block, 8, 'd', 8));
  EXPECT_TRUE(
      FailedWith(aclrtMemcpy(block, 4, host.data(), 5, kIn), 100000, "count is 5 bytes, but destMax is 4"));
  EXPECT_TRUE(FailedWith(aclrtMemcpy(block + 4, 80, host.data(), 61, kIn), 100000,
                         "dst reaches to byte 65 of an allocation of 8 bytes"));
  EXPECT_TRUE(FailedWith(aclrtMemcpyAsync(host.data(), 80, block, 65, ACL_MEMCPY_DEVICE_TO_HOST, nullptr),
                         100000, "src reaches to byte 65"));
  EXPECT_TRUE(FailedWith(aclrtMemcpy(block, 8, nullptr, 8, kIn), 100000, "src is null"));
  EXPECT_TRUE(FailedWith(aclrtMemcpy(block, SIZE_MAX, host.data(), SIZE_MAX, kIn), 100000,
                         "more bytes than any memory has"));
  EXPECT_TRUE(FailedWith(aclrtMemcpy2d(block, 2, host.data(), 4, 3, 2, kIn), 100000,
                         "width is 3 bytes, but dpitch is 2"));
  EXPECT_TRUE(
      FailedWith(aclrtMemcpy2d(block, 32, host.data(), 4, 2, 3, kIn), 100000, "dst reaches to byte 66"));
  EXPECT_TRUE(FailedWith(aclrtMemset(block, 4, 0, 8), 100000, "count is 8 bytes, but maxCount is 4"));
  EXPECT_EQ(aclrtMemcpy(nullptr, 0, nullptr, 0, kIn), ACL_SUCCESS);
  EXPECT_EQ(TextOf(device), "dddddddd");
  EXPECT_EQ(host, std::string(80, 'h'));
}

TEST(Copy, ReadsOrdinaryHostMemoryAtOnceAndPinnedMemoryInOrder) {
  const OwnedStream stream;
  const Buffer device(2, Memory::kDevice);
  char ordinary = 'a';
  char* pinned = nullptr;
  Must(aclrtMallocHost(reinterpret_cast<void**>(&pinned), 1));
  *pinned = 'a';
  Gate gate(stream);
  Must(aclrtMemcpyAsync(device.data(), 1, &ordinary, 1, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  Must(aclrtMemcpyAsync(device.data() + 1, 1, pinned, 1, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  ordinary = *pinned = 'b';
  gate.Open();
  Must(aclrtSynchronizeStream(stream));
  EXPECT_EQ(TextOf(device), "ab");
  Must(aclrtFreeHost(pinned));
}

TEST(Copy, ARoundTripThroughOrdinaryMemoryKeepsStreamOrder) {
  constexpr size_t kSize = 1 << 22;
  const OwnedStream stream;
  const Buffer first(kSize, Memory::kDevice), second(kSize, Memory::kDevice);
  std::string host(kSize, 'h');
  Must(aclrtMemsetAsync(first.data(), kSize, 'd', kSize, stream));
  Must(aclrtMemcpyAsync(host.data(), kSize, first.data(), kSize, ACL_MEMCPY_DEVICE_TO_HOST, stream));
  Must(aclrtMemcpyAsync(second.data(), kSize, host.data(), kSize, ACL_MEMCPY_HOST_TO_DEVICE, stream));
  Must(aclrtSynchronizeStream(stream));
  EXPECT_TRUE(TextOf(second) == std::string(kSize, 'd'));
}

TEST(Copy, FromOrdinaryMemorySeesAllWorkThatIsOrderedBeforeIt) {
  const Tensor three({ACL_FLOAT, {1}}, Memory::kDevice), nine({ACL_FLOAT, {1}}, Memory::kDevice);
  three.Assign({3});
  nine.Assign({9});
  for (const bool by_operator : {false, true}) {
    for (const int events_between : {0, 1, 2}) {
      const std::array<OwnedStream, 3> streams;
      const Tensor host({ACL_FLOAT, {1}}, Memory::kEndsAtGuard), arrived({ACL_FLOAT, {1}}, Memory::kDevice);
      host.Assign({-1});
      ResolveStream(streams[0])->Enqueue({"Delay", [] {
                                            std::this_thread::sleep_for(std::chrono::milliseconds(10));
                                          }});
      if (by_operator) {
        uint64_t size = 0;
        aclOpExecutor* executor = nullptr;
        Must(aclnnMulGetWorkspaceSize(three.handle(), three.handle(), host.handle(), &size, &executor));
        Must(aclnnMul(nullptr, 0, executor, streams[0]));
      } else {
        Must(aclrtMemcpyAsync(host.AddressOf(0), 4, nine.AddressOf(0), 4, ACL_MEMCPY_DEVICE_TO_DEVICE,
                              streams[0]));
      }
      for (int i = 0; i < events_between; ++i) OrderAfter(streams[i + 1], streams[i]);
      Must(aclrtMemcpyAsync(arrived.AddressOf(0), 4, host.AddressOf(0), 4, ACL_MEMCPY_HOST_TO_DEVICE,
                            streams[events_between]));
      Must(aclrtSynchronizeDevice());
      EXPECT_EQ(arrived.Get(0), 9) << by_operator << " " << events_between;
    }
  }
}

TEST(Copy, BehindAnEventDoesNotWaitIfNothingWritesOrdinaryMemory) {
  const OwnedStream held, sender;
  const Buffer device(1, Memory::kDevice);
  Gate gate(held);
  OrderAfter(sender, held);
  Must(aclrtMemcpyAsync(device.data(), 1, "a", 1, ACL_MEMCPY_HOST_TO_DEVICE, sender));
  gate.Open();
  Must(aclrtSynchronizeStream(sender));
  EXPECT_EQ(TextOf(device), "a");
}

TEST(Copy, TooLargeForASnapshotStillLetsTheCallerReuseItsSource) {
  const OwnedStream stream;
  const Buffer device(Stream::kMostHeldBytes + 1, Memory::kDevice);
  std::string host(device.size(), 'a');
  Must(aclrtMemcpyAsync(device.data(), host.size(), host.data(), host.size(), ACL_MEMCPY_HOST_TO_DEVICE,
                        stream));
  host.back() = 'b';
  Must(aclrtSynchronizeStream(stream));
  EXPECT_EQ(device.data()[Stream::kMostHeldBytes], 'a');
}

}  // namespace
}  // namespace foothill::test
