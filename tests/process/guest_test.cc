// Foothill leaves the process that hosts it as it found it.
#include <gmock/gmock.h>

#include <atomic>
#include <cfenv>
#include <cmath>
#include <csignal>
#include <thread>

#include "cases/row_norms.h"
#include "cases/rrelu.h"
#include "foothill/foothill.h"
#include "process/child.h"
#include "runtime/fixtures.h"

namespace foothill::test {
namespace {

void FillOnManyThreads(aclrtStream stream) {
  std::vector<char> bytes(4 << 20);
  Must(aclrtMemsetAsync(bytes.data(), bytes.size(), 1, bytes.size(), stream));
  Must(aclrtSynchronizeStream(stream));
  EXPECT_EQ(bytes.back(), 1);
}

TEST(Signals, ReachTheThreadThatWaitsForThem) {
  WithVariable("FOOTHILL_NUM_THREADS", "3", [] {
    sigset_t mask;
    const OwnedStream stream;
    FillOnManyThreads(stream);
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    EXPECT_EQ(sigismember(&mask, SIGTERM), 0) << "starting threads has changed the caller's mask";
    for (const int signal : {SIGTERM, SIGINT, SIGUSR1}) {
      sigaddset(&mask, signal);
      pthread_sigmask(SIG_BLOCK, &mask, nullptr);
      kill(getpid(), signal);
      int received = 0;
      sigwait(&mask, &received);
      EXPECT_EQ(received, signal);
    }
  });
}

TEST(FloatMode, NeitherReachesAnOperatorNorIsChangedByOne) {
  WithVariable("FOOTHILL_NUM_THREADS", "2", [] {
    Case noise, wide_row;
    RRelu(noise, {.dtype = ACL_FLOAT, .shape = {5000}, .lower = 0.1, .upper = 0.3});
    LayerNorm(wide_row, {ACL_FLOAT, {1, 40000}});
    wide_row.arguments().front().tensor->Set(3, INFINITY);
    noise.ComputeReference();
    const Buffer workspace(1 << 20, Memory::kDevice);
    for (const bool traps : {false, true}) {
      for (const int rounding : {FE_TONEAREST, FE_TOWARDZERO, FE_UPWARD}) {
        const OwnedStream created;
        std::fesetround(rounding);
        std::feclearexcept(FE_ALL_EXCEPT);
        if (traps) feenableexcept(FE_ALL_EXCEPT);
        const int trapped = fegetexcept();
        for (aclrtStream stream : {aclrtStream{}, aclrtStream{created}}) {
          for (const Case* c : {&noise, &wide_row}) {
            uint64_t size = 0;
            aclOpExecutor* executor = nullptr;
            Must(c->Plan(&size, &executor));
            Must(c->launch()(workspace.data(), size, executor, stream));
            Must(aclrtSynchronizeStream(stream));
          }
        }
        const aclFloat16 subnormal = aclFloatToFloat16(0x1.4p-23F);
        const std::array seen = {std::fegetround(), fegetexcept(), std::fetestexcept(FE_ALL_EXCEPT)};
        std::fesetenv(FE_DFL_ENV);
        EXPECT_THAT(seen, testing::ElementsAre(rounding, trapped, 0));
        EXPECT_EQ(subnormal, 2);
        EXPECT_EQ(noise.FirstMismatch(), "");
      }
    }
  });
}

aclScalar* NewScalar() {
  float one = 1;
  return aclCreateScalar(&one, ACL_FLOAT);
}

void ExpectCallsWithoutADeviceWork(const aclScalar* inherited) {
  uint32_t count = 0;
  void* pinned = nullptr;
  Must(aclrtGetDeviceCount(&count));
  Must(aclDestroyScalar(inherited));
  Must(aclDestroyScalar(NewScalar()));
  Must(aclrtMallocHost(&pinned, 64));
  Must(aclrtFreeHost(pinned));
  FillOnManyThreads(foothillGetHostStream());
}

TEST(Fork, WorkWithoutADeviceLeavesTheChildFreeToSetOne) {
  InChild([] {
    const aclScalar* scalar = NewScalar();
    FillOnManyThreads(foothillGetHostStream());
    InChild([&] {
      ExpectCallsWithoutADeviceWork(scalar);
      Must(aclrtSetDevice(0));
      FillOnManyThreads(OwnedStream());
    });
  });
}

TEST(Fork, CallsWithoutADeviceWorkEvenIfAnotherThreadWasMakingThem) {
  WithVariable("FOOTHILL_NUM_THREADS", "2", [] {
    const aclScalar* scalar = NewScalar();
    const OwnedStream stream;
    FillOnManyThreads(stream);
    const std::jthread busy([](const std::stop_token& stop) {
      for (void* pinned = nullptr; !stop.stop_requested(); aclrtFreeHost(pinned)) {
        aclrtMallocHost(&pinned, 1 << 20);
        aclDestroyScalar(NewScalar());
      }
    });
    for (int i = 0; i < 20; ++i) {
      InChild([&] {
        ExpectCallsWithoutADeviceWork(scalar);
        EXPECT_TRUE(FailedWith(aclrtDestroyStream(stream), 207000, "this process was forked"));
        EXPECT_EQ(aclFinalize(), ACL_SUCCESS);
        _exit(testing::Test::HasFailure() ? 1
                                          : 0);  // A leak checker would blame it for the parent's threads.
      });
    }
  });
}

TEST(Exit, PrintsOnlyTheFailuresThatNoCallHasReturned) {
  const auto printed = [](const std::function<void(aclrtStream)>& end) {
    return WithVariable("FOOTHILL_LOG", "0", [&] {
      aclrtStream stream = nullptr;
      Must(aclrtCreateStream(&stream));
      QueueFailure(stream);
      end(stream);
    });
  };
  const std::string line =
      "foothill: error: no call has returned this failure (507015): work queued by aclnnBroken failed: it "
      "broke\n";
  EXPECT_EQ(printed([](aclrtStream) {}), line);
  EXPECT_EQ(printed([](aclrtStream stream) {
              ResolveStream(stream)->Drain();
              Must(aclrtDestroyStreamForce(stream));
            }),
            line);
  EXPECT_EQ(printed([](aclrtStream stream) { EXPECT_EQ(aclrtSynchronizeStream(stream), 507015); }), "");
  EXPECT_EQ(printed([](aclrtStream stream) {
              aclrtEvent event = nullptr;
              Must(aclrtCreateEvent(&event));
              Must(aclrtRecordEvent(event, stream));
              EXPECT_EQ(aclrtSynchronizeEvent(event), 507015);
            }),
            "");
}

}  // namespace
}  // namespace foothill::test
