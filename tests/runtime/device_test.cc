#include <thread>

#include "foothill/foothill.h"
#include "runtime/fixtures.h"

namespace foothill::test {
namespace {

void OnAnotherThread(const std::function<void()>& body) { std::thread(body).join(); }

TEST(Lifecycle, InitAndFinalizeRefuseToRepeat) {
  EXPECT_EQ(aclInit("no/such/file.json"), ACL_SUCCESS);
  EXPECT_TRUE(FailedWith(aclInit(nullptr), 100002, "aclInit: ACL is already initialised"));
  EXPECT_EQ(aclFinalize(), ACL_SUCCESS);
  EXPECT_TRUE(FailedWith(aclFinalize(), 100037, "already been finalised"));
  EXPECT_EQ(aclInit(nullptr), ACL_SUCCESS);
  EXPECT_EQ(aclFinalize(), ACL_SUCCESS);
}

TEST(Lifecycle, DescribesTheMachine) {
  aclrtRunMode mode = ACL_DEVICE;
  EXPECT_EQ(aclrtGetRunMode(&mode), ACL_SUCCESS);
  EXPECT_EQ(mode, ACL_HOST);
  EXPECT_STREQ(aclrtGetSocName(), "Ascend910B1");
  int32_t major = -1, minor = -1, patch = -1;
  EXPECT_TRUE(FailedWith(aclrtGetVersion(&major, nullptr, &patch), 100000, "minorVersion is null"));
  EXPECT_EQ(major, -1);
  EXPECT_EQ(aclrtGetVersion(&major, &minor, &patch), ACL_SUCCESS);
  EXPECT_EQ(major, 1);
  EXPECT_EQ(aclDataTypeSize(ACL_BF16), 2);
  EXPECT_EQ(aclDataTypeSize(ACL_COMPLEX128), 16);
  EXPECT_EQ(aclDataTypeSize(ACL_STRING), 0);
  EXPECT_EQ(aclFloatToFloat16(-1.5F), 0xBE00);
  EXPECT_EQ(aclFloat16ToFloat(0xBE00), -1.5F);
}

TEST(Lifecycle, RefusesBadSettings) {
  EXPECT_TRUE(FailedWith(foothillSetInstructionSet("mmx"), 100000, "name is \"mmx\", but this machine runs"));
  EXPECT_TRUE(FailedWith(foothillSetNumThreads(0), 100000, "count is 0"));
}

TEST(ErrorText, BelongsToItsThread) {
  EXPECT_TRUE(FailedWith(aclrtSetDevice(3), 107001, "deviceId is 3, but the device count is 3"));
  OnAnotherThread([] {
    EXPECT_STREQ(aclGetRecentErrMsg(), "");
    EXPECT_TRUE(FailedWith(aclrtSetDevice(-1), 107001, "deviceId is -1"));
  });
  EXPECT_TRUE(FailedWith(107001, 107001, "deviceId is 3"));
}

TEST(Device, CallsNeedAContextOnTheirOwnThread) {
  const OwnedStream stream;
  aclrtContext context = nullptr;
  Must(aclrtGetCurrentContext(&context));
  OnAnotherThread([&] {
    void* handle = nullptr;
    int32_t device = -1;
    for (const aclError status :
         {aclrtMalloc(&handle, 8, ACL_MEM_MALLOC_HUGE_FIRST), aclrtCreateStream(&handle),
          aclrtCreateEvent(&handle), aclrtGetDevice(&device), aclrtSynchronizeStream(stream),
          aclrtGetCurrentContext(&handle)}) {
      EXPECT_TRUE(FailedWith(status, 107002, "this thread has no context"));
    }
    EXPECT_EQ(handle, nullptr);
    EXPECT_EQ(aclrtSetCurrentContext(context), ACL_SUCCESS);
    EXPECT_EQ(aclrtSynchronizeStream(stream), ACL_SUCCESS);
  });
}

TEST(Device, AStreamBelongsToItsDevice) {
  aclrtStream stream = nullptr;
  Must(aclrtCreateStream(&stream));
  Must(aclrtSetDevice(1));
  EXPECT_TRUE(FailedWith(aclrtDestroyStream(stream), 107003,
                         "stream belongs to device 0, but the current device is 1"));
  Must(aclrtSetDevice(0));
  EXPECT_EQ(aclrtDestroyStream(stream), ACL_SUCCESS);
}

TEST(Device, ResetSparesTheContextStreamsAndMemory) {
  OnAnotherThread([] {
    Must(aclrtSetDevice(2));
    Must(aclrtSetDevice(2));
    aclrtStream stream = nullptr;
    void* memory = nullptr;
    int32_t device = -1;
    Must(aclrtCreateStream(&stream));
    Must(aclrtMalloc(&memory, 64, ACL_MEM_MALLOC_HUGE_FIRST));
    EXPECT_EQ(aclrtResetDevice(2), ACL_SUCCESS);
    EXPECT_EQ(aclrtGetDevice(&device), ACL_SUCCESS);
    EXPECT_EQ(device, 2);
    EXPECT_EQ(aclrtResetDevice(2), ACL_SUCCESS);
    EXPECT_EQ(aclrtMemsetAsync(memory, 64, 0, 64, nullptr), ACL_SUCCESS);
    EXPECT_EQ(aclrtSynchronizeDevice(), ACL_SUCCESS);
    EXPECT_EQ(aclrtDestroyStream(stream), ACL_SUCCESS);
    EXPECT_EQ(aclrtFree(memory), ACL_SUCCESS);
  });
}

TEST(Device, PeersCanReachEachOther) {
  int32_t can = -1;
  Must(aclrtDeviceCanAccessPeer(&can, 0, 1));
  EXPECT_EQ(can, 1);
  EXPECT_EQ(aclrtDeviceEnablePeerAccess(1, 0), ACL_SUCCESS);
  EXPECT_EQ(aclrtDeviceEnablePeerAccess(0, 0), ACL_SUCCESS);
  EXPECT_TRUE(FailedWith(aclrtDeviceCanAccessPeer(&can, 0, 9), 107001, "peerDeviceId is 9"));
}

TEST(Context, DestroyingOneReturnsItsStreamsFailure) {
  OnAnotherThread([] {
    aclrtContext context = nullptr;
    Must(aclrtCreateContext(&context, 0));
    const OwnedStream stream;
    QueueFailure(stream);
    EXPECT_TRUE(FailedWith(aclrtDestroyContext(context), 507015, "aclnnBroken"));
    EXPECT_EQ(aclrtSetCurrentContext(context), 107017);
  });
}

TEST(Context, DestroyingOneFinishesItsStreams) {
  aclrtContext original = nullptr, context = nullptr, current = nullptr;
  aclrtStream stream = nullptr;
  Must(aclrtGetCurrentContext(&original));
  EXPECT_TRUE(FailedWith(aclrtDestroyContext(original), 107000, "default context"));
  Must(aclrtCreateContext(&context, 0));
  Must(aclrtCreateStream(&stream));
  char byte = 0;
  Must(aclrtMemsetAsync(&byte, 1, 7, 1, stream));

  Must(aclrtSetCurrentContext(original));
  EXPECT_TRUE(FailedWith(aclrtSynchronizeStream(stream), 107003, "another context"));
  Must(aclrtSetCurrentContext(context));
  EXPECT_EQ(aclrtDestroyContext(context), ACL_SUCCESS);
  EXPECT_EQ(byte, 7);
  Must(aclrtGetCurrentContext(&current));
  EXPECT_EQ(current, original);
  EXPECT_TRUE(FailedWith(aclrtSetCurrentContext(context), 107017, "context has been destroyed"));
  EXPECT_EQ(aclrtDestroyStream(stream), ACL_SUCCESS);
}

}  // namespace
}  // namespace foothill::test
