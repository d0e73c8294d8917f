#include <set>

#include "strictly.h"

namespace ascendc_test {
namespace {

using enum HardEvent;

struct Scene {
  TPipe pipe;
  LocalTensor<float> x = Filled<float>(256, 1), y = Filled<float>(256, 2);
  Gm<float> in{Iota(256)}, out{Values(256, -1)};
};
using Steps = std::function<void(Scene&)>;

std::string FailureIn(const Steps& steps) {
  return StrictFailureOf([&] {
    Scene scene;
    steps(scene);
  });
}

TEST(Pipeline, NamesKernelCoreBufferBothCallsAndTheFlag) {
  int line = 0;
  const auto race = [&] {
    Scene s;
    line = __LINE__ + 1;
    DataCopy(s.x, s.in, 64);
    if (GetBlockIdx() >= 3) Abs(s.y, s.x, 64);
  };
  const auto at = [&](int lines_on) { return "pipeline_test.cc:" + std::to_string(line + lines_on); };
  const std::string warnings = WarningsOf(race, 8);
  EXPECT_THAT(warnings,
              AllOf(HasSubstr("kernel body, core "), HasSubstr(at(1) + ": src (the VECCALC TBuf"),
                    HasSubstr(at(0) + " may still be writing it on MTE2"),
                    HasSubstr("SetFlag and WaitFlag of MTE2_V"), testing::EndsWith("[pipeline]\n")));
  EXPECT_EQ(std::count(warnings.begin(), warnings.end(), '\n'), 1);
  EXPECT_EQ(WarningsOf(race, 8), "");
  EXPECT_THAT(StrictFailureOf(race, 8), HasSubstr("core 3: Abs at "));
}

TEST(Pipeline, AsksForWhatWouldOrderTheCalls) {
  const std::vector<std::pair<const char*, Steps>> cases = {
      {"of V_MTE3", [](Scene& s) { Abs(s.y, s.x, 64), DataCopy(s.out, s.y, 64); }},
      {"of V_MTE2", [](Scene& s) { Abs(s.y, s.x, 64), DataCopy(s.x[56], s.in, 8); }},
      {"of MTE3_V", [](Scene& s) { DataCopy(s.out, s.y, 64), Duplicate(s.y, 0, 8); }},
      {"of MTE3_MTE2", [](Scene& s) { DataCopy(s.out, s.y, 64), DataCopy(s.y, s.in, 64); }},
      {"of MTE2_MTE3", [](Scene& s) { DataCopy(s.x, s.in, 64), DataCopy(s.out, s.x, 64); }},
      {"of MTE2_V", [](Scene& s) { DataCopy(s.x, s.in, 64), DataCopy(s.y, s.x, 64); }},
      {"of MTE2_V", [](Scene& s) { DataCopy(s.x, s.in, 64), Flag<MTE2_MTE3>(), Abs(s.y, s.x, 64); }},
      {"of MTE2_V", [](Scene& s) { DataCopy(s.x, s.in, 64), PipeBarrier<PIPE_MTE2>(), Abs(s.y, s.x, 64); }},
      {"of MTE2_V",
       [](Scene& s) { SetFlag<MTE2_V>(0), DataCopy(s.x, s.in, 64), WaitFlag<MTE2_V>(0), Abs(s.y, s.x, 64); }},
      {"of MTE2_V",
       [](Scene& s) { DataCopy(s.x, s.in, 64), SetFlag<MTE2_V>(0), Abs(s.y, s.x, 64), WaitFlag<MTE2_V>(0); }},
      {"of MTE2_V",
       [](Scene& s) { DataCopy(s.x[128], s.in, 8), Gather(s.y, s.x, Ub<uint32_t>({516}), 0, 1); }},
      {"of MTE2_V", [](Scene& s) { DataCopy(s.x[128], s.in, 8), Sigmoid(s.y, s.x); }},
      {"PipeBarrier<PIPE_MTE2>", [](Scene& s) { DataCopy(s.x, s.in, 64), DataCopy(s.x, s.in[64], 8); }},
      {"PipeBarrier<PIPE_MTE3>", [](Scene& s) { DataCopy(s.out, s.x, 64), DataCopy(s.out[60], s.y, 8); }},
      {"src (in GM) is read on MTE2",
       [](Scene& s) { DataCopy(s.out, s.x, 64), DataCopy(s.y, s.out[63], 8); }},
      {"[event]", [](Scene&) { SetFlag<V_MTE3>(1), SetFlag<V_MTE3>(1), WaitFlag<V_MTE3>(1); }},
      {"no WaitFlag follows", [](Scene&) { SetFlag<V_MTE3>(1); }},
  };
  for (const auto& [expected, steps] : cases) EXPECT_THAT(FailureIn(steps), HasSubstr(expected));
}

TEST(Pipeline, IsSilentOnWhatWorkingKernelsDo) {
  const std::vector<Steps> cases = {
      [](Scene& s) { Abs(s.y, s.x, 64), Abs(s.x, s.y, 64); },
      [](Scene& s) { Abs(s.y, s.x, 64), DataCopy(s.out, s.x, 64); },
      [](Scene& s) { DataCopy(s.x, s.in, 64), s.y.SetValue(0, s.x.GetValue(0)), Abs(s.y, s.x, 64); },
      [](Scene& s) { Abs(s.y, s.x, 8), s.y.SetValue(100, 0), DataCopy(s.out, s.y, 256); },
      [](Scene& s) { DataCopy(s.x, s.in, 64), PipeBarrier<PIPE_ALL>(), Abs(s.y, s.x, 64); },
      [](Scene& s) { DataCopy(s.x, s.in, 64), SyncAll(), Abs(s.y, s.x, 64); },
      [](Scene& s) { DataCopy(s.x, s.in, 64), Flag<MTE2_S>(), DataCopy(s.out, s.x, 64); },
      [](Scene& s) { Abs(s.y, s.x, 64), Flag<V_MTE3>(), Flag<MTE3_MTE2>(), DataCopy(s.x, s.in, 64); },
      // Masked-off blocks and the gaps of a copy are not used.
      [](Scene& s) { DataCopy(s.x[8], s.in, 56), Abs(s.y, s.x, 8, 4, {}); },
      [](Scene& s) {
        DataCopy(s.x, s.in, {4, 1, 0, 1}), Abs(s.y, s.x[8], 32, 1, {1, 2, 8, 8});
      },
      [](Scene& s) {
        DataCopy(s.out, s.x, {4, 1, 0, 1}), DataCopy(s.out[8], s.y, {4, 1, 0, 1});
      },
      [](Scene& s) { DataCopy(s.out, s.x, 64), DataCopy(s.out[60], s.x, 8); },
      [](Scene& s) { SetAtomicAdd<float>(), DataCopy(s.out, s.x, 64), DataCopy(s.out, s.y, 64); },
  };
  for (size_t i = 0; i < cases.size(); ++i) EXPECT_EQ(FailureIn(cases[i]), "") << i;
}

TEST(Pipeline, QueuesOrderOnlyTheirOwnEnds) {
  const auto copy_through = [](auto queue, bool enqueues) {
    return FailureIn([&](Scene& s) {
      s.pipe.InitBuffer(queue, 2, 256);
      for (int i = 0; i < 4; ++i) {
        auto tile = queue.template AllocTensor<float>();
        DataCopy(tile, s.in[64 * i], 64);
        if (enqueues) queue.EnQue(tile), tile = queue.template DeQue<float>();
        DataCopy(s.out[64 * i], tile, 64);
        queue.FreeTensor(tile);
      }
    });
  };
  using Bound = TQueBind<TPosition::VECIN, TPosition::VECOUT, 1>;
  EXPECT_EQ(copy_through(Bound(), true), "");
  EXPECT_THAT(copy_through(Bound(), false), HasSubstr("of MTE2_MTE3"));
  EXPECT_THAT(copy_through(TQue<TPosition::VECIN, 1>(), true), HasSubstr("of MTE2_MTE3"));
}

// Leaves out all uses of one kind of flag.
struct Flags {
  template <HardEvent event>
  void Set(int id) {
    kinds.insert(event);
    if (event != removed) SetFlag<event>(id);
  }
  template <HardEvent event>
  void Wait(int id) const {
    if (event != removed) WaitFlag<event>(id);
  }
  template <HardEvent event>
  void Pass(int id) {
    Set<event>(id), Wait<event>(id);
  }
  std::optional<HardEvent> removed;
  std::set<HardEvent> kinds;
};

void DoubleBufferedVectors(Flags& flags) {
  const Scene s;
  for (const int id : {0, 1}) flags.Set<V_MTE2>(id), flags.Set<MTE3_V>(id);
  for (int tile = 0; tile < 4; ++tile) {
    const int id = tile % 2;
    flags.Wait<V_MTE2>(id);
    DataCopy(s.x[64 * id], s.in[64 * tile], 64);
    flags.Pass<MTE2_V>(id), flags.Wait<MTE3_V>(id);
    Abs(s.y[64 * id], s.x[64 * id], 64);
    flags.Set<V_MTE2>(id), flags.Pass<V_MTE3>(id);
    DataCopy(s.out[64 * tile], s.y[64 * id], 64);
    flags.Set<MTE3_V>(id);
  }
  for (const int id : {0, 1}) flags.Wait<V_MTE2>(id), flags.Wait<MTE3_V>(id);
}

void TiledProducts(Flags& flags) {
  const TPipe pipe;
  const Gm<half> in(Values(256, 1));
  const Gm<float> out(Values(512, 0));
  const auto staged = Fresh<half, TPosition::A1>(256);
  const auto a = Fresh<half, TPosition::A2>(256), b = Fresh<half, TPosition::B2>(256);
  const auto sums = Fresh<float, TPosition::CO1>(256);
  for (int tile = 0; tile < 2; ++tile) {
    DataCopy(staged, in, 256);
    flags.Pass<MTE2_MTE1>(0);
    LoadData(a, staged, {0, 1, 1, 0, 0, false, 0});
    LoadData(b, staged, {0, 1, 1, 0, 0, true, 0});
    flags.Pass<MTE1_MTE2>(0), flags.Pass<MTE1_M>(0);
    Mmad(sums, a, b, {16, 16, 16, 0, false, true});
    flags.Pass<M_MTE1>(0), flags.Pass<M_FIX>(0);
    Fixpipe(out[256 * tile], sums, FixpipeParamsV220(16, 16, 16, 16, false));
    flags.Pass<FIX_M>(0);
  }
}

TEST(Pipeline, FindsEachFlagThatIsRemoved) {
  for (const auto& [kernel, count] : {std::pair(&DoubleBufferedVectors, 4U), {&TiledProducts, 6U}}) {
    Flags all;
    EXPECT_EQ(StrictFailureOf([&] { kernel(all); }), "");
    EXPECT_EQ(all.kinds.size(), count);
    for (const HardEvent removed : all.kinds) {
      Flags fewer{removed, {}};
      EXPECT_THAT(StrictFailureOf([&] { kernel(fewer); }), HasSubstr("[pipeline]"))
          << static_cast<int>(removed);
    }
  }
}

TEST(Pipeline, StillFindsARaceAfterItsCallNumbersRunOut) {
  EXPECT_THAT(FailureIn([](Scene& s) {
                for (int i = 0; i < 1100000; ++i) Abs(s.y, s.x, 8);
                DataCopy(s.out, s.y, 8);
              }),
              HasSubstr("of V_MTE3"));
}

}  // namespace
}  // namespace ascendc_test
