#include <unistd.h>

#include <cstdlib>
#include <ctime>
#include <filesystem>
#include <thread>

#include "cases/batch_norms.h"
#include "foothill/foothill.h"
#include "process/child.h"
#include "support/verify.h"

namespace foothill::test {
namespace {

void RunThreadedWork(aclrtStream stream = nullptr) {
  Case c({.on_device = true});
  BatchNormReduce(c, {ACL_FLOAT, {8, 4, 9000}});
  c.ComputeReference();
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Must(c.Plan(&size, &executor));
  const Buffer workspace(static_cast<int64_t>(size), Memory::kDevice);
  Must(c.launch()(workspace.data(), size, executor, stream));
  Must(aclrtSynchronizeStream(stream));
  EXPECT_EQ(c.FirstMismatch(), "");
}

int64_t ThreadsInProcess() {
  return std::distance(std::filesystem::directory_iterator("/proc/self/task"), {});
}

TEST(Fork, BeforeFirstUseWorks) {
  InChild([] {
    uint32_t count = 0;
    Must(aclInit(nullptr));
    Must(aclrtGetDeviceCount(&count));
    InChild([] {
      Must(aclrtSetDevice(0));
      RunThreadedWork();
    });
  });
}

TEST(Fork, AfterUseIsRefusedAndSparesTheParent) {
  InChild([] {
    aclrtStream stream = nullptr;
    Must(aclrtSetDevice(0));
    Must(aclrtCreateStream(&stream));
    RunThreadedWork(stream);
    InChild([&] {
      EXPECT_TRUE(FailedWith(aclrtSynchronizeStream(stream), 207000, "this process was forked"));
      EXPECT_TRUE(FailedWith(aclrtSetDevice(0), 207000, "this process was forked"));
      _exit(testing::Test::HasFailure() ? 1 : 0);  // A leak checker would blame it for the parent's threads.
    });
    RunThreadedWork(stream);
  });
}

TEST(Exit, NeedsNoCleanUpAndAllowsCallsFromStaticDestructors) {
  InChild([] {
    static aclrtStream stream = nullptr;
    std::atexit([] {
      RunThreadedWork(stream);
      RunThreadedWork();
      if (aclrtDestroyStream(stream) != 0 || aclrtResetDevice(0) != 0 || testing::Test::HasFailure())
        _exit(2);
    });
    Must(aclrtSetDevice(0));
    Must(aclrtCreateStream(&stream));
    RunThreadedWork();
    void* memory = nullptr;
    Must(aclrtMalloc(&memory, 1 << 24, ACL_MEM_MALLOC_HUGE_FIRST));
    for (int i = 0; i < 5; ++i) Must(aclrtMemsetAsync(memory, 1 << 24, i, 1 << 24, stream));
  });
}

TEST(Threads, StayWithinTheLimitAndSleepWhenIdle) {
  InChild([] {
    setenv("FOOTHILL_NUM_THREADS", "2", 1);
    std::thread([] {}).join();  // Emulators and sanitizers start a thread of their own with the first.
    const int64_t before = ThreadsInProcess();
    Must(aclrtSetDevice(0));
    EXPECT_EQ(foothillGetNumThreads(), 2);
    RunThreadedWork();
    EXPECT_LE(ThreadsInProcess() - before, 1);

    aclrtStream stream = nullptr;
    Must(aclrtCreateStream(&stream));
    RunThreadedWork(stream);
    const std::clock_t start = std::clock();
    std::this_thread::sleep_for(std::chrono::seconds(1));
    EXPECT_LT(std::clock() - start, CLOCKS_PER_SEC / 10) << "a thread is spinning";
  });
}

TEST(Environment, WrongValuesAreExplainedAtStartUp) {
  const std::vector<std::pair<std::string, std::string>> settings = {
      {"FOOTHILL_NUM_THREADS", "many"}, {"FOOTHILL_NUM_THREADS", "0"}, {"FOOTHILL_DEVICE_COUNT", "2x"},
      {"FOOTHILL_ISA", "mmx"},          {"FOOTHILL_CHECK", "yes"},     {"FOOTHILL_LOG", "on"}};
  for (const auto& setting : settings) {
    InChild([&] {
      setenv(setting.first.c_str(), setting.second.c_str(), 1);
      const std::string text = setting.first + " is \"" + setting.second + "\"";
      EXPECT_TRUE(FailedWith(aclInit(nullptr), 100000, text));
      EXPECT_TRUE(FailedWith(aclrtSetDevice(0), 100000, text));
    });
  }
}

TEST(Environment, ChoosesTheDevicesAndTheInstructionSet) {
  for (const auto& visible : {std::pair{"", 4U}, {"3, 1", 2U}, {"0,7,1", 1U}, {"2,2", 1U}}) {
    InChild([&] {
      setenv("FOOTHILL_DEVICE_COUNT", "4", 1);
      setenv("ASCEND_RT_VISIBLE_DEVICES", visible.first, 1);
      uint32_t count = 0;
      Must(aclrtGetDeviceCount(&count));
      EXPECT_EQ(count, visible.second);
    });
  }
  InChild([] {
    const char* slowest = nullptr;
    for (int i = 0; const char* name = foothillGetAvailableInstructionSet(i); ++i) slowest = name;
    ASSERT_NE(slowest, nullptr);
    setenv("FOOTHILL_ISA", slowest, 1);
    EXPECT_STREQ(foothillGetInstructionSet(), slowest);
  });
}

}  // namespace
}  // namespace foothill::test
