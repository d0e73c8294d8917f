#include "harness.h"

namespace ascendc_test {
namespace {

struct Scene {
  Scene() { pipe.InitBuffer(queue, 1, 256); }
  TPipe pipe;
  TQue<TPosition::VECIN, 1> queue;
  LocalTensor<float> x = Filled<float>(64);
  LocalTensor<float> next = Filled<float>(64);
  Gm<float> gm{Iota(64)};
};
using Mistake = std::function<void(Scene&)>;

std::string FailureIn(const Mistake& mistake, int cores = 1) {
  return FailureOf(
      [&] {
        Scene scene;
        mistake(scene);
      },
      cores);
}

std::string WarningsIn(const Mistake& mistake, int cores = 1) {
  return WarningsOf(
      [&] {
        Scene scene;
        mistake(scene);
      },
      cores);
}

TEST(Checker, NamesKernelCoreCallPlaceBufferAndRule) {
  int line = 0;
  const std::string message = FailureIn(
      [&](Scene& s) {
        const auto tensor = s.queue.AllocTensor<float>();
        if (GetBlockIdx() == 5) line = __LINE__ + 1;
        if (GetBlockIdx() >= 5) Adds(s.x, tensor[1], 1, 8);
      },
      48);
  EXPECT_THAT(
      message,
      AllOf(HasSubstr("kernel body, core 5: Adds at "), HasSubstr("checker_test.cc:" + std::to_string(line)),
            HasSubstr("src (buffer 0 of the VECIN queue set up at "), HasSubstr("[alignment]")));
}

TEST(Checker, FailsTheLaunchOnEachError) {
  const std::vector<std::pair<const char*, Mistake>> cases = {
      {"[alignment]", [](Scene& s) { DataCopy(s.x[4], s.gm, 8); }},
      {"[alignment]", [](Scene& s) { Gather(s.x, s.next, Ub<uint32_t>({2}), 0, 1); }},
      {"[ub-capacity]", [](Scene& s) { s.pipe.InitBuffer(s.queue, 2, 1 << 30); }},
      {"this pool of UB holds 64",
       [](Scene& s) {
         TBufPool<TPosition::VECIN> pool;
         s.pipe.InitBufPool(pool, 64), pool.InitBuffer(s.queue, 1, 96);
       }},
      {"[ub-bounds]", [](Scene& s) { Duplicate(s.x, 0, 49153); }},
      {"[ub-bounds]", [](Scene& s) { s.x.SetValue(-1, 0); }},
      {"[ub-bounds]", [](Scene& s) { s.x.GetValue(INT64_MAX); }},
      {"[ub-bounds]",
       [](Scene& s) {
         Add(s.x, s.x, s.x, 64, 255, {1, 1, 1, 8, 8, 255});
       }},
      {"[ub-bounds]", [](Scene& s) { Gather(s.x, s.next, Ub<uint32_t>({1 << 20}), 0, 1); }},
      {"[gm-bounds]", [](Scene& s) { DataCopy(s.gm[8], s.x, 64); }},
      {"[gm-bounds]",
       [](Scene& s) {
         DataCopyPad(s.gm, s.x, {1, 257, 0, 0});
       }},
      {"[gm-bounds]", [](Scene& s) { s.gm.GetValue(64); }},
      {"[gm-bounds]", [](Scene& s) { s.gm.SetValue(-1, 0); }},
      {"[gm-bounds]", [](Scene& s) { s.gm.SetGlobalBuffer(s.gm.data + 4096), s.gm.SetValue(0, 0); }},
      {"has been freed",
       [](Scene& s) {
         float* freed = Gm<float>({1}).data;
         s.gm.SetGlobalBuffer(freed);
         s.gm.GetValue(0);
       }},
      {"SetGlobalBuffer", [](Scene& s) { DataCopy(s.x, GlobalTensor<float>(), 8); }},
      {"never assigned", [](Scene& s) { Abs(s.x, LocalTensor<float>(), 8); }},
      {"InitBuffer", [](Scene&) { TQue<TPosition::VECOUT, 1>().AllocTensor<float>(); }},
      {"released by Reset", [](Scene& s) { s.pipe.Reset(), s.queue.AllocTensor<float>(); }},
      {"no free buffer", [](Scene& s) { s.queue.AllocTensor<float>(), s.queue.AllocTensor<float>(); }},
      {"is empty", [](Scene& s) { s.queue.DeQue<float>(); }},
      {"does not belong", [](Scene& s) { s.queue.FreeTensor(s.x); }},
      {"already free",
       [](Scene& s) {
         s.x = s.queue.AllocTensor<float>(), s.queue.FreeTensor(s.x), s.queue.FreeTensor(s.x);
       }},
      {"event V_S with id 0", [](Scene&) { SetFlag<HardEvent::S_V>(0), WaitFlag<HardEvent::V_S>(0); }},
      {"event id is 8", [](Scene&) { SetFlag<HardEvent::S_V>(8); }},
      {"repeatTimes is 256",
       [](Scene& s) {
         Abs(s.x, s.x, 64, 256, {1, 1, 0, 0});
       }},
      {"is 65", [](Scene& s) { Abs(s.x, s.x, 65, 1, {}); }},
      {"count is -1", [](Scene& s) { Abs(s.x, s.x, -1); }},
      {"blockCount is 4096",
       [](Scene& s) {
         DataCopy(s.x, s.gm, {4096, 1, 0, 0});
       }},
      {"rightPadding",
       [](Scene& s) {
         DataCopyPad(s.x, s.gm, {1, 4, 0, 0}, {true, 0, 9, 0});
       }},
      {"[type]", [](Scene&) { Exp(Filled<int32_t>(8), Filled<int32_t>(8), 8); }},
      {"GetBlockNum() == 2", [](Scene&) { ASSERT(GetBlockNum() == 2 && "two cores"); }},
      {": got 1.50 and 7", [](Scene&) { assert(false, "got %.2f and %d", half(1.5), int64_t{7}); }},
      {"core 0: unexpected exception: surprise", [](Scene&) { throw std::runtime_error("surprise"); }},
  };
  for (const auto& [expected, mistake] : cases) EXPECT_THAT(FailureIn(mistake), HasSubstr(expected));
}

TEST(Checker, WarnsOncePerPlaceAndCarriesOn) {
  const std::vector<std::pair<const char*, Mistake>> cases = {
      {"[buffer-bounds]",
       [](Scene& s) {
         Abs(s.x, s.next[8], 64);
         Abs(s.x, s.next[16], 64);
       }},
      {"[tensor-bounds]",
       [](Scene& s) {
         s.gm.SetGlobalBuffer(s.gm.data, 8);
         DataCopy(s.x, s.gm, 16);
         DataCopy(s.next, s.gm[16], 16);
       }},
      {"[copy-length]", [](Scene& s) { DataCopy(s.x, s.gm, 15); }},
      {"[alignment]", [](Scene& s) { ReduceSum(s.x[1], s.next, s.next, 64); }},
      {"multiples of 256", [](Scene& s) { CompareScalar(Filled<uint8_t>(32), s.x, 0, CMPMODE::LT, 8); }},
      {"bfloat16_t", [](Scene&) { Abs(Filled<bfloat16_t>(16), Filled<bfloat16_t>(16), 16); }},
      {"264 does not fit",
       [](Scene& s) {
         Abs(s.x, s.x, 64, 1, {1, 1, 264, 8});
       }},
      {"[buffer-count]",
       [](Scene& s) {
         s.pipe.InitBuffer(s.queue, 65, 32);
         s.pipe.InitBuffer(s.queue, 1, 32);
       }},
      {"[temporary]", [](Scene& s) { s.pipe.InitBuffer(s.queue, 1, 195840), Sin(s.x, s.next); }},
      {"[queue-depth]",
       [](Scene& s) {
         s.pipe.InitBuffer(s.queue, 2, 32);
         for (int i = 0; i < 2; ++i) s.queue.EnQue(s.queue.AllocTensor<float>());
       }},
  };
  for (const auto& [expected, mistake] : cases) {
    const std::string warnings = WarningsIn(mistake, 4) + WarningsIn(mistake);
    EXPECT_THAT(warnings, AllOf(HasSubstr(expected), HasSubstr("checker_test.cc")));
    EXPECT_EQ(std::count(warnings.begin(), warnings.end(), '\n'), 1) << warnings;
  }
}

void OverreadTwoArguments(float* first, float* second) {
  GlobalTensor<float> a, b;
  a.SetGlobalBuffer(first, 1);
  b.SetGlobalBuffer(second, 1);
  a.GetValue(1);
  b.GetValue(1);
  a.GetValue(2);
  b.GetValue(2);
}

TEST(Checker, WarnsOfEachMistakeThatSharesAnAllocation) {
  const Gm<float> gm(Iota(16));
  testing::internal::CaptureStderr();
  ICPU_RUN_KF(OverreadTwoArguments, 3, gm.data, gm.data + 8);
  const std::string warnings = testing::internal::GetCapturedStderr();
  EXPECT_EQ(std::count(warnings.begin(), warnings.end(), '\n'), 2) << warnings;
}

TEST(Checker, FailsAnExcessOfUbOnlyWhenItIsTouched) {
  const auto touch = [](int64_t element) {
    return [element](Scene& s) {
      s.pipe.InitBuffer(s.queue, 2, 128 << 10);
      s.queue.AllocTensor<float>();
      Duplicate(s.queue.AllocTensor<float>()[element], 1, 64);
    };
  };
  EXPECT_THAT(WarningsIn(touch(0)), HasSubstr("[ub-capacity]"));
  EXPECT_THAT(FailureIn(touch(16 << 10)), HasSubstr("[ub-bounds]"));
  EXPECT_THAT(FailureIn([](Scene&) { LocalTensor<float>(TPosition::VECIN, 196608 - 32, 64).GetValue(8); }),
              HasSubstr("[ub-bounds]"));
}

TEST(Checker, LevelComesFromTheEnvironment) {
  const Mistake short_copy = [](Scene& s) { DataCopy(s.x, s.gm, 9); };
  setenv("FOOTHILL_ASCENDC_CHECK", "strict", 1);
  EXPECT_THAT(FailureIn(short_copy), HasSubstr("[copy-length]"));
  setenv("FOOTHILL_ASCENDC_CHECK", "off", 1);
  EXPECT_EQ(WarningsIn(short_copy) + WarningsIn([](Scene& s) { Abs(s.x[1], s.x[1], 8); }), "");
  EXPECT_THAT(FailureIn([](Scene& s) { s.gm.GetValue(64); }), HasSubstr("[gm-bounds]"));
  setenv("FOOTHILL_ASCENDC_CHECK", "loud", 1);
  EXPECT_THAT(FailureIn(short_copy), HasSubstr("must be on, off or strict"));
  unsetenv("FOOTHILL_ASCENDC_CHECK");
}

void WriteFarAway(uint8_t* address) {
  GlobalTensor<float> gm;
  gm.SetGlobalBuffer(reinterpret_cast<float*>(reinterpret_cast<uintptr_t>(address) ^ uintptr_t{1} << 45));
  gm.SetValue(0, 1);
}

TEST(Checker, RefusesAnAddressInNoAllocation) {
  const Gm<float> gm({1});
  EXPECT_NE(FOOTHILL_TRY_RUN_KF(WriteFarAway, 1, gm.data), 0U);
  EXPECT_THAT(aclGetRecentErrMsg(), HasSubstr("outside every GM allocation"));
}

TEST(Checker, EndsTheProcessWhereNothingCanBeReturned) {
  EXPECT_EXIT(ICPU_RUN_KF(WriteFarAway, 0, nullptr), testing::ExitedWithCode(1),
              "kernel WriteFarAway: blockDim is 0");
  EXPECT_EXIT(GetBlockIdx(), testing::ExitedWithCode(1), "outside a kernel launch");
}

TEST(Debugging, PrintsKernelTypes) {
  testing::internal::CaptureStdout();
  OnCores(1, [] {
    const TPipe pipe;
    AscendC::printf("%d %u %x %s %5.1f%% %d\n", int64_t{-5000000000}, 7U, -1, "text", half(2.5));
    const uint32_t shape[] = {2, 2};
    DumpTensor(Ub<half>({1, 2, 3, 4.5}), 9, 4, ShapeInfo(2, shape));
  });
  EXPECT_EQ(testing::internal::GetCapturedStdout(),
            "-5000000000 7 ffffffff text   2.5% %d\n"
            "DumpTensor: desc=9, core=0, data_type=half, position=UB\n[1, 2]\n[3, 4.5]\n");
}

}  // namespace
}  // namespace ascendc_test
