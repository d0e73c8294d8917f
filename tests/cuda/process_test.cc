// Start-up and failures of the CUDA device. "Pretend" tests need the host harness, and "Real" ones the
// library that nvcc built.
#include <dlfcn.h>

#include <thread>

#include "cases/batch_norms.h"
#include "cases/rrelu.h"
#include "process/child.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

void ExpectStartUpFails(const char* variable, const char* value, int code, const std::string& text) {
  InChild([&] {
    setenv(variable, value, 1);
    uint32_t count = 0;
    EXPECT_TRUE(FailedWith(aclInit(nullptr), code, text));
    EXPECT_TRUE(FailedWith(aclrtSetDevice(0), code, text));
    EXPECT_TRUE(FailedWith(aclrtGetDeviceCount(&count), code, text));
  });
}

aclrtStream StartWithStream() {
  aclrtStream stream = nullptr;
  Must(aclrtSetDevice(0));
  Must(aclrtCreateStream(&stream));
  return stream;
}

aclnnStatus LaunchOn(const Case& c, aclrtStream stream) {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Must(c.Plan(&size, &executor));
  return c.launch()(nullptr, size, executor, stream);
}

TEST(RealLibrary, LoadsAndSaysThatTheDriverOrAGpuIsMissing) {
  const bool has_driver = dlopen("libcuda.so.1", RTLD_LAZY) != nullptr;
  ExpectStartUpFails("CUDA_VISIBLE_DEVICES", "", 207004,
                     has_driver ? "a GPU is missing" : "the NVIDIA driver (libcuda.so.1) is missing");
}

TEST(RealLibrary, IsNotLoadedForTheCpuDevice) {
  InChild([] {
    unsetenv("FOOTHILL_DEVICE");
    Must(aclrtSetDevice(0));
    std::ostringstream maps;
    maps << std::ifstream("/proc/self/maps").rdbuf();
    EXPECT_NE(maps.str().find("libfoothill_core.so"), std::string::npos);
    EXPECT_EQ(maps.str().find("libfoothill_cuda.so"), std::string::npos);
  });
}

TEST(PretendStartUp, SaysWhatIsMissingAndNeverFallsBack) {
  ExpectStartUpFails("FOOTHILL_DEVICE", "gpu", 100000, "FOOTHILL_DEVICE is \"gpu\", but must be cpu or cuda");
  ExpectStartUpFails("FOOTHILL_CUDA_LIBRARY", "./absent.so", 207000, "CUDA library is missing (./absent.so");
  ExpectStartUpFails("HOST_CUDA_FAULT", "no-driver", 207004, "the NVIDIA driver (libcuda.so.1) is missing");
  ExpectStartUpFails("HOST_CUDA_FAULT", "old-driver", 207004, "too old: it supports CUDA 11.4");
  ExpectStartUpFails("HOST_CUDA_FAULT", "no-gpu", 207004, "a GPU is missing");
}

TEST(PretendDevices, FollowTheVisibleListAndRefuseAnOldGpu) {
  InChild([] {
    setenv("HOST_CUDA_FAULT", "old-gpu", 1);
    setenv("ASCEND_RT_VISIBLE_DEVICES", "1,0", 1);
    EXPECT_TRUE(FailedWith(aclrtSetDevice(0), 207000, "GPU 1 has compute capability 7.x"));
    EXPECT_TRUE(FailedWith(aclrtSetDevice(2), 107001, "the device count is 2; the NVIDIA driver sets it"));
    Must(aclrtSetDevice(1));
  });
}

TEST(PretendDevices, KeepTheirMemoryApart) {
  InChild([] {
    aclrtStream stream = StartWithStream();
    Case on_first, on_second;
    RRelu(on_first, {ACL_FLOAT, {9}});
    Must(aclrtSetDevice(1));
    RRelu(on_second, {ACL_FLOAT, {9}});
    Verify(on_second);
    EXPECT_TRUE(FailedWith(LaunchOn(on_first, nullptr), 161002,
                           "self is in the memory of device 0, but the stream belongs to device 1"));
    Must(aclrtSetDevice(0));
    Must(LaunchOn(on_first, stream));

    int32_t can = 0;
    Must(aclrtDeviceCanAccessPeer(&can, 0, 1));
    EXPECT_EQ(can, 1);
    for (int i = 0; i < 2; ++i) Must(aclrtDeviceEnablePeerAccess(1, 0));
    setenv("HOST_CUDA_FAULT", "no-peers", 1);
    Must(aclrtDeviceCanAccessPeer(&can, 0, 1));
    EXPECT_EQ(can, 0);
    EXPECT_TRUE(FailedWith(aclrtDeviceEnablePeerAccess(1, 0), 507899, "cudaDeviceEnablePeerAccess failed"));
  });
}

TEST(PretendStreams, ReturnBeforeTheWorkIsDoneAndTimeOut) {
  InChild([] {
    aclrtStream stream = StartWithStream();
    aclrtStream other = StartWithStream();
    aclrtEvent event = nullptr;
    Must(aclrtCreateEvent(&event));
    Case c;
    RRelu(c, {ACL_FLOAT, {9}});
    setenv("HOST_CUDA_FAULT", "stall", 1);
    Must(LaunchOn(c, stream));
    Must(aclrtRecordEvent(event, stream));
    Must(aclrtStreamWaitEvent(other, event));
    EXPECT_TRUE(FailedWith(aclrtSynchronizeStreamWithTimeout(stream, 2), 507046, "after 2 ms"));
    float milliseconds = 0;
    EXPECT_TRUE(FailedWith(aclrtEventElapsedTime(&milliseconds, event, event), 107006, "has not completed"));
    aclrtEventWaitStatus status = ACL_EVENT_WAIT_STATUS_COMPLETE;
    Must(aclrtQueryEventWaitStatus(event, &status));
    EXPECT_EQ(status, ACL_EVENT_WAIT_STATUS_NOT_READY);
    Must(aclrtSynchronizeStream(other));
    Must(aclrtQueryEventWaitStatus(event, &status));
    EXPECT_EQ(status, ACL_EVENT_WAIT_STATUS_COMPLETE);
  });
}

TEST(PretendStreams, ReportAKernelsFaultToWhoeverWaits) {
  for (const bool blocking : {false, true}) {
    InChild([&] {
      setenv("ASCEND_LAUNCH_BLOCKING", blocking ? "1" : "0", 1);
      setenv("HOST_CUDA_FAULT", "kernel", 1);
      aclrtStream stream = StartWithStream();
      Case c;
      RRelu(c, {ACL_FLOAT, {9}});
      EXPECT_EQ(LaunchOn(c, stream), blocking ? 507015 : 0);
      EXPECT_TRUE(FailedWith(aclrtSynchronizeStream(stream), 507015, "cudaErrorIllegalAddress"));
      EXPECT_THROW(c.ForEachBuffer(&Buffer::Download), std::runtime_error);
    });
  }
}

TEST(PretendStreams, ReportAKernelsFaultFromEveryLaterCall) {
  InChild([] {
    setenv("HOST_CUDA_FAULT", "kernel", 1);
    Must(aclrtSetDevice(0));
    aclrtContext context = nullptr;
    aclrtStream stream = nullptr;
    void *device = nullptr, *pinned = nullptr;
    Must(aclrtCreateContext(&context, 0));
    Must(aclrtCreateStream(&stream));
    Must(aclrtMalloc(&device, 8, ACL_MEM_MALLOC_HUGE_FIRST));
    Must(aclrtMallocHost(&pinned, 8));
    Case c;
    RRelu(c, {ACL_FLOAT, {9}});
    Must(LaunchOn(c, stream));

    const auto is_the_fault = [](int code) { return FailedWith(code, 507015, "cudaErrorIllegalAddress"); };
    aclrtStreamStatus status = ACL_STREAM_STATUS_NOT_READY;
    EXPECT_TRUE(is_the_fault(aclrtFree(device)));
    EXPECT_TRUE(is_the_fault(aclrtFreeHost(pinned)));
    EXPECT_TRUE(is_the_fault(aclrtStreamQuery(stream, &status)));
    EXPECT_TRUE(is_the_fault(LaunchOn(c, stream)));
    EXPECT_TRUE(is_the_fault(aclrtDestroyStream(stream)));
    EXPECT_TRUE(is_the_fault(aclrtDestroyContext(context)));
    EXPECT_TRUE(is_the_fault(aclrtResetDevice(0)));
  });
}

TEST(PretendDevices, LeaveAHiddenGpuAloneOnEveryThread) {
  InChild([] {
    setenv("HOST_CUDA_FAULT", "gpu-0-is-taken", 1);
    setenv("ASCEND_RT_VISIBLE_DEVICES", "1", 1);
    const auto on_new_thread = [](const std::function<int()>& call) {
      std::thread([&] { EXPECT_EQ(call(), 0); }).join();
    };
    void *device = nullptr, *pinned = nullptr;
    on_new_thread([&] { return aclrtMallocHost(&pinned, 8); });
    aclrtStream stream = StartWithStream();
    aclrtEvent event = nullptr;
    Must(aclrtMalloc(&device, 8, ACL_MEM_MALLOC_HUGE_FIRST));
    Must(aclrtCreateEvent(&event));
    Must(aclrtRecordEvent(event, stream));
    on_new_thread([&] { return aclrtSynchronizeEvent(event); });
    on_new_thread([&] { return aclrtDestroyEvent(event); });
    on_new_thread([&] { return aclrtFreeHost(pinned); });
    on_new_thread([&] { return aclrtFree(device); });
    on_new_thread([&] { return aclrtResetDevice(0); });
  });
}

TEST(PretendDevices, HaveNoPinnedMemoryIfAllAreHidden) {
  InChild([] {
    setenv("ASCEND_RT_VISIBLE_DEVICES", "7", 1);
    void* pinned = nullptr;
    EXPECT_TRUE(FailedWith(aclrtMallocHost(&pinned, 8), 207004, "hides them all"));
  });
}

// As the destructor of a static object that is older than the library would.
TEST(PretendExit, LetsALateHandlerReleaseEverything) {
  static aclrtStream stream = nullptr;
  static aclrtEvent event = nullptr;
  static void *device = nullptr, *pinned = nullptr;
  InChild([] {
    std::atexit([] {
      const bool refuses_work = aclrtMemsetAsync(device, 8, 0, 8, stream) == 207000;
      for (const int code :
           {aclrtSynchronizeStream(stream), aclrtSynchronizeEvent(event), aclrtDestroyEvent(event),
            aclrtDestroyStream(stream), aclrtFree(device), aclrtFreeHost(pinned), aclrtResetDevice(0)}) {
        if (code != 0 || !refuses_work) _exit(1);
      }
    });
    stream = StartWithStream();
    Must(aclrtMalloc(&device, 8, ACL_MEM_MALLOC_HUGE_FIRST));
    Must(aclrtMallocHost(&pinned, 8));
    Must(aclrtCreateEvent(&event));
    Must(aclrtRecordEvent(event, stream));
  });
}

TEST(PretendDiagnostics, CheckAndTraceWorkOnTheGpu) {
  const std::string path = TemporaryPath("cuda_trace.json");
  InChild([&] {
    setenv("FOOTHILL_CHECK", "strict", 1);
    setenv("FOOTHILL_TRACE", path.c_str(), 1);
    aclrtStream stream = StartWithStream();
    Case split, c;
    BatchNormReduce(split, {ACL_FLOAT, {1, 2, 20000}});
    Verify(split);
    RRelu(c, {ACL_FLOAT, {9}});
    Must(LaunchOn(c, stream));
    EXPECT_TRUE(FailedWith(LaunchOn(c, nullptr), 107000, "order the two streams"));
    Must(aclrtDestroyStream(stream));
  });
  EXPECT_NE(TakeFile(path).find("channel_sums on cuda"), std::string::npos);
}

TEST(PretendFork, IsRefusedOnceCudaHasStarted) {
  InChild([] {
    Must(aclInit(nullptr));
    InChild([] { EXPECT_TRUE(FailedWith(aclrtSetDevice(0), 207000, "this process was forked")); });
  });
}

}  // namespace
}  // namespace foothill::test
