#include "ascendc/lib/matmul_intf.h"
#include "harness.h"
#include "rewriter.h"

namespace ascendc_test {
namespace {

using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;

void UseCube() { InitConstValue(LocalTensor<half>(TPosition::A1, 0, 16), {1, 1, 0, 0}); }
void UseVector() { Duplicate(LocalTensor<half>(TPosition::VECCALC, 0, 16), 0, 16); }

// Who runs a kernel that starts with `prologue`, as in "vector 3 1/2": its index, and its place in the group.
std::vector<std::string> CoresAfter(const std::function<void()>& prologue, int blocks = 2) {
  const Gm<int32_t> visits{Values(3 * 16)};
  OnCores(blocks, [&] {
    prologue();
    int64_t slot = 3 * GetBlockIdx();
    if ASCEND_IS_AIC
      slot += 3 * 8;
    visits.SetValue(slot, visits.GetValue(slot) + 1);
    visits.SetValue(slot + 1, GetSubBlockIdx());
    visits.SetValue(slot + 2, GetTaskRation());
    EXPECT_EQ(GetBlockNum(), blocks);
    EXPECT_EQ(g_coreType == AIC, slot >= 3 * 8);
  });
  std::vector<std::string> cores;
  for (int core = 0; core < 16; ++core) {
    const int32_t* visit = visits.data + 3 * core;
    cores.insert(cores.end(), visit[0],
                 (core < 8 ? "vector " : "cube ") + std::to_string(core % 8) + " " +
                     std::to_string(visit[1]) + "/" + std::to_string(visit[2]));
  }
  return cores;
}
const auto kTwoVectors = ElementsAre("vector 0 0/1", "vector 1 0/1");
const auto kTwoCubes = ElementsAre("cube 0 0/1", "cube 1 0/1");
const auto kFourVectors = ElementsAre("vector 0 0/2", "vector 1 1/2", "vector 2 0/2", "vector 3 1/2");
const auto kTwoGroups =
    ElementsAre("vector 0 0/2", "vector 1 1/2", "vector 2 0/2", "vector 3 1/2", "cube 0 0/1", "cube 1 0/1");

TEST(KernelKinds, ADeclarationChoosesTheCores) {
  static_assert(g_coreType == AIV);
  EXPECT_THAT(CoresAfter([] { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY); }), kTwoVectors);
  EXPECT_THAT(CoresAfter([] { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIV_1_0); }), kTwoVectors);
  EXPECT_THAT(CoresAfter([] { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY); }), kTwoCubes);
  EXPECT_THAT(CoresAfter([] { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); }), kTwoGroups);
  EXPECT_THAT(CoresAfter([] { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_1); }),
              ElementsAre("vector 0 0/1", "vector 1 0/1", "cube 0 0/1", "cube 1 0/1"));
  EXPECT_THAT(CoresAfter([] {
                if (GetTaskRation() > 0) KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
              }),
              kTwoGroups);
  EXPECT_THAT(CoresAfter([] {
                if ASCEND_IS_AIV
                  return;
                KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
              }),
              kTwoCubes);
}

TEST(KernelKinds, ATilingKeyOverrulesTheDefault) {
  const auto declare = [] {
    KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
    KERNEL_TASK_TYPE(7, KERNEL_TYPE_AIC_ONLY);
  };
  ICPU_SET_TILING_KEY(7);
  EXPECT_THAT(CoresAfter(declare), kTwoCubes);
  ICPU_SET_TILING_KEY(0);
  EXPECT_THAT(CoresAfter(declare), kTwoGroups);
}

TEST(KernelKinds, WithNoDeclarationTheCallsDecide) {
  EXPECT_THAT(CoresAfter([] {}), kTwoVectors);
  EXPECT_THAT(CoresAfter(UseVector), kTwoVectors);
  EXPECT_THAT(CoresAfter([] {
                if ASCEND_IS_AIC
                  UseCube();
              }),
              kTwoGroups);
  EXPECT_THAT(CoresAfter([] { const MatmulImpl<Half, Half, Half> product; }), kTwoGroups);
  EXPECT_THAT(CoresAfter([] {
                EXPECT_GE(GetSubBlockIdx(), 0);
                Matmul<Half, Half, Half> product;
                REGIST_MATMUL_OBJ(nullptr, nullptr, product);
              }),
              kFourVectors);
  testing::internal::CaptureStderr();
  EXPECT_THAT(CoresAfter(UseCube), kTwoCubes);
  EXPECT_THAT(testing::internal::GetCapturedStderr(),
              HasSubstr("what is written for vector cores does not run"));
}

TEST(KernelKinds, FindingTheKindPrintsNothing) {
  testing::internal::CaptureStdout();
  OnCores(1, [] {
    AscendC::printf("once");
    if ASCEND_IS_AIC
      AscendC::printf("never");
  });
  EXPECT_EQ(testing::internal::GetCapturedStdout(), "once");
}

TEST(KernelKinds, TheRewriterRepeatsADeclarationAtTheStart) {
  const auto declarations = [](const std::string& body) {
    const std::string source =
        foothill::rewriter::Rewrite("static __global__ void k() { f(); " + body + " }").source;
    return source.substr(source.find('{') + 1, source.find("f();") - source.find('{') - 1);
  };
  const std::string usual = "DeclareKind({\"a\", b}, KERNEL_TYPE_AIC_ONLY, false, 0);";
  EXPECT_EQ(declarations(usual), " ::foothill::ascendc::" + usual + " ");
  EXPECT_EQ(declarations(usual + usual), " ");
  EXPECT_EQ(declarations("DeclareKind({}, KERNEL_TYPE_AIC_ONLY, true, kLocal);"), " ");
}

std::string FailureInGroups(const std::function<void()>& body, int groups = 2) {
  return FailureOf(
      [&] {
        KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2);
        body();
      },
      groups);
}

TEST(KernelKinds, ACallOnTheWrongKindOfCoreFails) {
  EXPECT_THAT(FailureInGroups(UseCube), AllOf(HasSubstr("vector core 0: InitConstValue at "),
                                              HasSubstr("under `if ASCEND_IS_AIC` [core-kind]")));
  EXPECT_THAT(FailureInGroups(UseVector),
              AllOf(HasSubstr("cube core 0: Duplicate at "), HasSubstr("only a vector core can do this")));
  EXPECT_THAT(FailureInGroups([] { CrossCoreSetFlag<1, PIPE_MTE3>(0); }),
              HasSubstr("mode 1 is for the vector cores"));
  EXPECT_THAT(FailureInGroups([] { CrossCoreWaitFlag(16); }),
              HasSubstr("the flag is 16, but must be from 0 to 15"));
  EXPECT_THAT(FailureOf([] { UseVector(), UseCube(); }), HasSubstr("took this one for a vector core"));
  EXPECT_THAT(FailureOf([] { UseCube(), UseVector(); }), HasSubstr("made the kernel AIC_ONLY"));
  EXPECT_THAT(FailureOf([] { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY), UseCube(); }),
              HasSubstr("made the kernel AIV_ONLY"));
  EXPECT_THAT(FailureOf([] { UseVector(), SyncAll(), KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_MIX_AIC_1_2); }),
              HasSubstr("has taken it for AIV_ONLY; put KERNEL_TASK_TYPE_DEFAULT first"));
  EXPECT_THAT(FailureOf(
                  [] {
                    if (GetBlockIdx() == 0) KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
                    if (GetBlockIdx() == 1) KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY);
                  },
                  2),
              HasSubstr("on another core [core-kind]"));
}

// More groups than start at once.
TEST(CrossCore, AProducerRunsAheadByAsManySignalsAsItHasSlots) {
  constexpr int kGroups = 150, kSlots = 3, kSteps = 10;
  const Gm<int32_t> slots{Values(kGroups * kSlots)}, totals{Values(2 * kGroups)};
  EXPECT_EQ(FailureInGroups(
                [&] {
                  for (int step = 0; step < kSteps; ++step) {
                    if ASCEND_IS_AIC {
                      if (step >= kSlots) CrossCoreWaitFlag(5);
                      slots.SetValue(GetBlockIdx() * kSlots + step % kSlots, step);
                      CrossCoreSetFlag<2, PIPE_FIX>(4);
                    } else {
                      wait_flag_dev(4);
                      // The second core is late, and the producer must wait for it too.
                      if (GetSubBlockIdx() == 1) ffts_cross_core_sync(PIPE_MTE3, 1 | 1 << 4 | 9 << 8);
                      if (GetSubBlockIdx() == 0) CrossCoreSetFlag<1, PIPE_MTE3>(9);
                      if (GetSubBlockIdx() == 1) CrossCoreWaitFlag(9);
                      const int32_t value = slots.GetValue(GetBlockIdx() / 2 * kSlots + step % kSlots);
                      totals.SetValue(GetBlockIdx(),
                                      totals.GetValue(GetBlockIdx()) + (value == step ? 1 : 0));
                      CrossCoreSetFlag<2, PIPE_MTE2>(5);
                    }
                  }
                },
                kGroups),
            "");
  EXPECT_THAT(totals.Contents(), Each(kSteps));
}

TEST(CrossCore, BarriersTakeInTheirKindOrBoth) {
  const Gm<int32_t> marks{Values(12)};
  const auto count = [&](int first, int end, int mark) {
    int marked = 0;
    for (int i = first; i < end; ++i) marked += marks.GetValue(i) >= mark ? 1 : 0;
    return marked;
  };
  EXPECT_EQ(FailureInGroups(
                [&] {
                  const bool is_cube = ASCEND_IS_AIC;
                  const int64_t own = GetBlockIdx() + (is_cube ? 8 : 0);
                  marks.SetValue(own, 1);
                  CrossCoreSetFlag<0, PIPE_MTE3>(0);
                  CrossCoreWaitFlag(0);
                  EXPECT_EQ(is_cube ? count(8, 12, 1) : count(0, 8, 1), is_cube ? 4 : 8);
                  SyncAll<false>();
                  EXPECT_EQ(count(0, 12, 1), 12);
                  SyncAll<false>();
                  if (is_cube) return;
                  marks.SetValue(own, 2);
                  SyncAll();
                  EXPECT_EQ(count(0, 12, 2), 8);
                },
                4),
            "");
}

TEST(CrossCore, AWaitThatCannotEndNamesTheCoresAndFlags) {
  EXPECT_THAT(
      FailureInGroups([] { CrossCoreWaitFlag(g_coreType == AIC ? 5 : 3); }),
      AllOf(HasSubstr("vector core 0: CrossCoreWaitFlag at "),
            HasSubstr("flag 3 will never be set: cube core 0 is waiting for flag 5 in CrossCoreWaitFlag at "),
            HasSubstr("[deadlock]")));
  EXPECT_THAT(FailureInGroups([] {
                if ASCEND_IS_AIC
                  CrossCoreWaitFlag(2);
                if (g_coreType == AIV && GetBlockIdx() != 3) CrossCoreSetFlag<2, PIPE_MTE3>(2);
              }),
              AllOf(HasSubstr("cube core 1: "),
                    HasSubstr("in mode 2, vector core 3 has set it 0 times, and has exited")));
  EXPECT_THAT(FailureInGroups([] {
                if ASCEND_IS_AIC
                  return CrossCoreSetFlag<2, PIPE_FIX>(2);
                CrossCoreWaitFlag(2);
                CrossCoreWaitFlag(2);
              }),
              HasSubstr("cube core 0 has set it 1 time, and has exited"));
  EXPECT_THAT(FailureInGroups([] {
                if ASCEND_IS_AIV
                  SyncAll<false>();
              }),
              HasSubstr("waits for 6 cores, but cube core 0 has exited without reaching it"));
  EXPECT_THAT(FailureOf([] { CrossCoreWaitFlag(1); }), HasSubstr("the kernel has only one kind of core"));
}

}  // namespace
}  // namespace ascendc_test
