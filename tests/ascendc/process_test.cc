// Kernels and the process around them: stacks, signals, exit, and failures that no launch returns.
#include <unistd.h>

#include <atomic>
#include <cfenv>
#include <csignal>

#include "harness.h"
#include "process/child.h"

namespace ascendc_test {
namespace {

using foothill::test::InChild;
using foothill::test::Must;
using foothill::test::WithVariable;

// What foothill-ascendc makes of kernel<<<blocks, nullptr, stream>>>(arguments...).
template <class... Parameters, class... Arguments>
uint32_t Queue(void (*kernel)(Parameters...), int blocks, aclrtStream stream, Arguments... arguments) {
  return engine_::ConvertAndBind({"queued", engine_::Route::kChevrons, blocks, stream}, kernel, arguments...);
}

template <size_t kBytes>
void UseStack() {
  volatile char array[kBytes];
  array[0] = 1;
  array[kBytes - 1] = array[0];
}

// Each level makes a checked call if asked to, so that the library finds the overrun before the guard does.
int Recurse(int depth, bool calls) {
  volatile char frame[1000] = {};
  return depth == 0 ? 0 : Recurse(depth - 1, calls) + frame[0] + (calls ? GetBlockNum() : 0);
}

TEST(Stack, AnOverrunOfAnySizeFailsItsLaunchAndHarmsNoOther) {
  for (const auto overrun : {UseStack<1280 << 10>, UseStack<40 << 20>, UseStack<1 << 30>,
                             +[] { Recurse(1 << 20, false); }, +[] { Recurse(1 << 20, true); }}) {
    const auto kernel = [&] {
      SyncAll();
      if (GetBlockIdx() == 2) overrun();
      SyncAll();
    };
    InChild([&] {
      for (int launch = 0; launch < 3; ++launch)
        EXPECT_THAT(FailureOf(kernel, 4), AllOf(HasSubstr("kernel body, core 2"), HasSubstr("[stack]")));
      OnCores(4, UseStack<1000 << 10>);
    });
  }
}

TEST(Stack, OtherFaultsStillGoToTheApplication) {
  InChild([] {
    const auto handler = [](int) { _exit(testing::Test::HasFailure() ? 1 : 0); };
    std::signal(SIGSEGV, handler);
    EXPECT_THAT(FailureOf(UseStack<2 << 20>), HasSubstr("[stack]"));
    EXPECT_EQ(std::signal(SIGSEGV, handler), +handler) << "the launch has left its own handler behind";
    OnCores(1, [] {
      const volatile uintptr_t address = 64;
      *reinterpret_cast<volatile int*>(address) = 1;
    });
    _exit(1);
  });
}

TEST(Fibres, LeaveTheSignalMaskAndTheFloatModeAlone) {
  InChild([] {
    Must(foothillSetNumThreads(1));
    OnCores(4, [] { std::fesetround(FE_UPWARD), SyncAll(); });
    EXPECT_EQ(std::fegetround(), FE_TONEAREST);
    sigset_t mask;
    sigfillset(&mask);
    sigdelset(&mask, SIGALRM);
    pthread_sigmask(SIG_BLOCK, &mask, nullptr);
    raise(SIGUSR1);
    OnCores(4, [] {
      SyncAll();
      EXPECT_EQ(std::fegetround(), FE_TONEAREST);
    });
    EXPECT_THAT(FailureOf(UseStack<2 << 20>), HasSubstr("[stack]"));
    pthread_sigmask(SIG_BLOCK, nullptr, &mask);
    EXPECT_EQ(sigismember(&mask, SIGSEGV) + sigismember(&mask, SIGUSR1), 2);
  });
}

void GiveUp() { Trap(); }
void TakeStruct(BatchNormTiling /*tiling*/) {}

TEST(Launches, WithNoResultLeaveTheirFailureForTheNextWait) {
  for (const char* blocking : {"0", "1"}) {
    const std::string printed = WithVariable("ASCEND_LAUNCH_BLOCKING", blocking, [] {
      aclrtStream created = nullptr;
      Must(aclrtCreateStream(&created));
      for (aclrtStream stream : {created, aclrtStream{}}) {
        Queue(GiveUp, 1, stream);
        EXPECT_EQ(aclrtSynchronizeStream(stream), 507035);
        Queue(GiveUp, 0, stream);
        EXPECT_EQ(aclrtSynchronizeDevice(), 107000);
        Queue(TakeStruct, 1, stream, static_cast<BatchNormTiling*>(nullptr));
        EXPECT_EQ(aclrtSynchronizeStream(stream), 107000);
        EXPECT_EQ(aclrtSynchronizeDevice(), 0);
      }
      Must(aclrtDestroyStream(created));
      Queue(GiveUp, 1, created);
      EXPECT_EQ(aclrtResetDevice(0), 107017);
    });
    EXPECT_EQ(std::count(printed.begin(), printed.end(), '\n'), 7) << printed;
  }
}

// From a core's stack LeakSanitizer cannot see the thread's own, and takes what that holds for leaks.
std::atomic<bool> exits_from_a_core = false;
extern "C" __attribute__((used, visibility("default"))) int __lsan_is_turned_off() {
  return exits_from_a_core;
}

// Those that do not leave keep running, as do the threads that wait for them.
void Leave(int64_t leaver) {
  exits_from_a_core = true;
  if (GetBlockIdx() == leaver) std::exit(0);
  sleep(100);
}

TEST(Exit, FromAKernelRunsHandlersThatWaitAndRelease) {
  for (const bool on_null_stream : {false, true}) {
    for (const int64_t leaver : {0, 1}) {
      WithVariable("FOOTHILL_NUM_THREADS", "2", [&] {
        static aclrtStream stream = nullptr;
        static void* block = nullptr;
        Must(aclrtCreateStream(&stream));
        Must(aclrtMalloc(&block, 64, ACL_MEM_MALLOC_HUGE_FIRST));
        std::atexit([] {
          if ((aclrtSynchronizeStream(stream) | aclrtFree(block) | aclrtDestroyStream(stream) |
               aclrtResetDevice(0) | aclFinalize()) != 0)
            _exit(2);
        });
        Queue(Leave, 2, on_null_stream ? nullptr : stream, leaver);
        aclrtSynchronizeDevice();
        _exit(3);
      });
    }
  }
}

struct Target {
  float* address;
};

void WriteSlowly(Target target) {
  usleep(20000);
  *target.address = 9;
}

TEST(Launches, FinishBeforeALaterCopyReadsWhatTheyWrite) {
  WithVariable("FOOTHILL_CHECK", "default", [] {
    aclrtStream stream = nullptr;
    float source = 0, arrived = 0;
    Must(aclrtCreateStream(&stream));
    Queue(WriteSlowly, 1, stream, Target{&source});
    Must(aclrtMemcpyAsync(&arrived, 4, &source, 4, ACL_MEMCPY_HOST_TO_HOST, stream));
    Must(aclrtDestroyStream(stream));
    EXPECT_EQ(arrived, 9);
  });
}

std::atomic<bool> allocated = false;

void LookUpUntilAllocated(uintptr_t address) {
  for (GlobalTensor<float> gm; !allocated; usleep(100)) gm.SetGlobalBuffer(reinterpret_cast<float*>(address));
}

TEST(Launches, ThatFillTheTeamHoldUpNeitherAllocationsNorOtherStreams) {
  WithVariable("FOOTHILL_CHECK", "strict", [] {
    aclrtStream busy = nullptr, other = nullptr;
    void* block = nullptr;
    Must(foothillSetNumThreads(2));
    Must(aclrtCreateStream(&busy));
    Must(aclrtCreateStream(&other));
    Queue(LookUpUntilAllocated, 2, busy, 4096);
    usleep(20000);
    Must(aclrtMalloc(&block, 8 << 20, ACL_MEM_MALLOC_HUGE_FIRST));
    Must(aclrtMemsetAsync(block, 8 << 20, 0, 8 << 20, other));
    Must(aclrtSynchronizeStream(other));
    allocated = true;
  });
}

void CopyColumns(float* from, float* to) {
  GlobalTensor<float> source, target;
  source.SetGlobalBuffer(from), target.SetGlobalBuffer(to);
  const LocalTensor<float> ub(TPosition::VECIN, 0, 32);
  DataCopy(ub, source, {4, 1, 1, 0});
  PipeBarrier<PIPE_ALL>();
  DataCopy(target, ub, {4, 1, 0, 1});
}

void ReadUnwritten() { LocalTensor<float>(TPosition::VECIN, 0, 8).GetValue(0); }

struct TwoStreams {
  TwoStreams() {
    for (aclrtStream* stream : {&first, &second}) Must(aclrtCreateStream(stream));
    for (float** block : {&a, &b, &c})
      Must(aclrtMalloc(reinterpret_cast<void**>(block), 256, ACL_MEM_MALLOC_HUGE_FIRST));
    Queue(CopyColumns, 1, first, a, b);
  }
  std::string FailureOfSecond(float* from, float* to) const {
    const bool passes = Queue(CopyColumns, 1, second, from, to) == 0 && aclrtSynchronizeStream(second) == 0;
    return passes ? "" : aclGetRecentErrMsg();
  }
  aclrtStream first = nullptr, second = nullptr;
  float *a = nullptr, *b = nullptr, *c = nullptr;
};

TEST(StrictMode, SeesWhatKernelsReadAndWrite) {
  WithVariable("FOOTHILL_CHECK", "strict", [] {
    const auto in_scene = [](const auto& steps) { return steps(TwoStreams()); };
    EXPECT_THAT(in_scene([](const TwoStreams& s) { return s.FailureOfSecond(s.b, s.c); }),
                AllOf(HasSubstr("reads argument 1"), HasSubstr("writes the same bytes as its argument 2")));
    EXPECT_THAT(in_scene([](const TwoStreams& s) { return s.FailureOfSecond(s.c, s.a); }),
                HasSubstr("aclrtStreamWaitEvent"));
    EXPECT_EQ(in_scene([](const TwoStreams& s) { return s.FailureOfSecond(s.a, s.c); }), "");
    EXPECT_EQ(in_scene([](const TwoStreams& s) { return s.FailureOfSecond(s.a, s.b + 8); }), "");

    const TwoStreams s;
    std::array<float, 8> host = {};
    EXPECT_NE(aclrtMemcpy(host.data(), 32, s.b, 32, ACL_MEMCPY_DEVICE_TO_HOST), 0);
    EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("call aclrtSynchronizeStream first"));
    EXPECT_NE(aclrtMemsetAsync(s.a, 32, 0, 32, s.second), 0);
    aclrtEvent event = nullptr;
    Must(aclrtCreateEvent(&event));
    Must(aclrtRecordEvent(event, s.first));
    Must(aclrtStreamWaitEvent(s.second, event));
    EXPECT_EQ(s.FailureOfSecond(s.b, s.c), "");
    Must(aclrtMemcpy(host.data(), 32, s.b, 32, ACL_MEMCPY_DEVICE_TO_HOST));
  });
}

constexpr int kSlots = 1 << 16;

constexpr bool IsChosen(int slot) { return __builtin_parity(slot) == 1; }

// Writes the slots that are chosen, or the others, and one more.
void Scatter(float* slots, bool chosen, int extra) {
  GlobalTensor<float> gm;
  gm.SetGlobalBuffer(slots, kSlots);
  for (int64_t slot = GetBlockIdx(); slot < kSlots; slot += GetBlockNum()) {
    if (IsChosen(static_cast<int>(slot)) == chosen || slot == extra) gm.SetValue(slot, 1);
  }
}

TEST(StrictMode, KnowsEveryByteOfAKernelThatScatters) {
  WithVariable("FOOTHILL_CHECK", "strict", [] {
    constexpr int kLastChosen = kSlots - 2, kLateOther = kSlots - 4;
    static_assert(IsChosen(kLastChosen) && !IsChosen(kLateOther) && !IsChosen(kLateOther - 3));
    const TwoStreams s;
    const auto scattered = [&] {
      void* block = nullptr;
      Must(aclrtMalloc(&block, 4 * kSlots, ACL_MEM_MALLOC_HUGE_FIRST));
      // The second has the same bounds as the first, and must not replace it.
      Queue(Scatter, 5, s.first, block, true, kLateOther);
      Queue(Scatter, 5, s.first, block, true, -1);
      return static_cast<float*>(block);
    };
    const auto fill = [&](int slot) { return aclrtMemsetAsync(scattered() + slot, 4, 0, 4, s.second); };
    EXPECT_EQ(fill(kLateOther - 3), 0);
    EXPECT_NE(fill(kLateOther), 0);
    EXPECT_NE(fill(kLastChosen), 0);
    EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("writes the same bytes as its argument 1"));

    const auto scatter_others = [&](int extra) {
      void* block = nullptr;
      Must(aclrtMalloc(&block, 4 * kSlots, ACL_MEM_MALLOC_HUGE_FIRST));
      Queue(Scatter, 5, s.first, block, true, -1);
      Queue(Scatter, 3, s.second, block, false, extra);
      return aclrtSynchronizeStream(s.second);
    };
    EXPECT_EQ(scatter_others(-1), 0);
    EXPECT_NE(scatter_others(kLastChosen), 0);
    EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("aclrtStreamWaitEvent"));
  });
}

TEST(StrictMode, TurnsTheCheckersWarningsIntoErrorsUnlessItsOwnVariableIsSet) {
  const std::string printed = WithVariable("FOOTHILL_CHECK", "strict", [] {
    EXPECT_THAT(FailureOf(ReadUnwritten), HasSubstr("[unwritten]"));
    setenv("FOOTHILL_ASCENDC_CHECK", "off", 1);
    EXPECT_EQ(FailureOf(ReadUnwritten), "");
    setenv("FOOTHILL_ASCENDC_CHECK", "on", 1);
    EXPECT_EQ(FailureOf(ReadUnwritten), "");
  });
  EXPECT_THAT(printed, HasSubstr("foothill: warning: "));
}

TEST(Checker, LetsAKernelReachTheCardsPaddingAndNoFurther) {
  const auto failure = [](decltype(aclrtMalloc) allocate, int bytes) {
    void* block = nullptr;
    Must(allocate(&block, 100, ACL_MEM_MALLOC_HUGE_FIRST));
    return FailureOf([&] {
      GlobalTensor<uint8_t> gm;
      gm.SetGlobalBuffer(static_cast<uint8_t*>(block), 100);
      DataCopy(LocalTensor<uint8_t>(TPosition::VECIN, 0, 256), gm, bytes);
    });
  };
  const std::string printed = WithVariable("FOOTHILL_ASCENDC_CHECK", "on", [&] {
    EXPECT_EQ(failure(aclrtMalloc, 160), "");
    EXPECT_THAT(failure(aclrtMalloc, 192), HasSubstr("[gm-bounds]"));
    EXPECT_THAT(failure(aclrtMallocAlign32, 160), HasSubstr("[gm-bounds]"));
  });
  EXPECT_THAT(printed, testing::EndsWith("which reaches into its padding [gm-bounds]\n"));
}

}  // namespace
}  // namespace ascendc_test
