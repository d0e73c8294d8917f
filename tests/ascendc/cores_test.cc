#include "harness.h"

namespace ascendc_test {
namespace {

TEST(Cores, EachBlockRunsOnceWithFreshState) {
  const Gm<int32_t> seen(Values(65535, 0));
  OnCores(65535, [&] {
    const LocalTensor<int32_t> ub(TPosition::VECCALC, 64, 8);
    seen.SetValue(block_idx, seen.GetValue(block_idx) + ub.GetValue(0) + static_cast<int32_t>(GetBlockNum()));
    ub.SetValue(0, 1);
  });
  EXPECT_EQ(seen.Contents(), Values(65535, 65535));
}

TEST(Cores, SyncAllIsABarrier) {
  for (const int cores : {1, 48, 300}) {
    const Gm<int32_t> ring(Iota(cores)), flags(Values(8 * cores, 0));
    OnCores(cores, [&] {
      const TPipe pipe;
      const auto scratch = Filled<int32_t>(8);
      for (int step = 0; step < 5; ++step) {
        scratch.SetValue(0, ring.GetValue((GetBlockIdx() + 1) % cores));
        SyncAll();
        ring.SetValue(GetBlockIdx(), scratch.GetValue(0));
        SyncAll(flags, scratch);
      }
    });
    for (int i = 0; i < cores; ++i) EXPECT_EQ(ring.data[i], (i + 5) % cores);
  }
}

TEST(Cores, FlagsAndPollingOrderCores) {
  const Gm<int32_t> chain(Values(8, 0)), flags(Values(64, 0));
  OnCores(8, [&] {
    const TPipe pipe;
    const int64_t core = GetBlockIdx();
    if (core < 7) IBWait(flags, Filled<int32_t>(8), core + 1, 0);
    chain.SetValue(core, core < 7 ? chain.GetValue(core + 1) + 1 : 1);
    IBSet(flags, Filled<int32_t>(8), core, 0);
    if (core < 3) SyncAll(flags, Filled<int32_t>(8), 3);
  });
  EXPECT_THAT(chain.Contents(), ElementsAre(8, 7, 6, 5, 4, 3, 2, 1));

  // Plain reads and writes of one flag by two threads would be a data race, so the flag is raised atomically.
  const Gm<int32_t> arrived(Values(8, 0));
  OnCores(48, [&] {
    const TPipe pipe;
    SetAtomicAdd<int32_t>();
    DataCopy(arrived, Filled<int32_t>(8, 1), 8);
    while (arrived.GetValue(0) != 48) {
    }
  });
  EXPECT_EQ(arrived.data[7], 48);
}

TEST(Cores, DeadlocksAreReported) {
  const Gm<int32_t> flags(Values(64, 0));
  EXPECT_THAT(
      FailureOf([] { GetBlockIdx() == 2 ? void() : SyncAll(); }, 4),
      AllOf(HasSubstr("core 0: SyncAll at"), HasSubstr("core 2 has exited"), HasSubstr("[deadlock]")));
  EXPECT_THAT(
      FailureOf([&] { IBWait(flags, LocalTensor<int32_t>(TPosition::VECIN, 0, 8), 1 - GetBlockIdx(), 3); },
                2),
      HasSubstr("no IBSet raises event 3 of core 1: core 1 is waiting in IBWait"));
  EXPECT_THAT(FailureOf([&] {
                while (flags.GetValue(0) == 0) continue;
              }),
              HasSubstr("keeps reading"));
  EXPECT_THAT(FailureOf([] { GetBlockIdx() == 3 ? Trap() : SyncAll(); }, 8), HasSubstr("core 3: Trap"));
}

TEST(Cores, AtomicsCombineWithTheSameBitsOnAnyThreadCount) {
  const int32_t threads = foothillGetNumThreads();
  std::vector<Values> sums;
  for (const int32_t count : {1, 4}) {
    ASSERT_EQ(foothillSetNumThreads(count), ACL_SUCCESS);
    const Gm<float> sum(Values(8, 1));
    const Gm<half> largest(Values(3, 5));
    const Gm<int32_t> smallest(Values(8, 5));
    OnCores(300, [&] {
      const TPipe pipe;
      const auto core = static_cast<double>(GetBlockIdx());
      SetAtomicAdd<float>();
      DataCopy(sum, Filled<float>(8, 1 / (core + 1)), 8);
      SetAtomicMax<half>();
      DataCopyPad(largest, Ub<half>({core, -core, 9}), {1, 4, 0, 0});
      SetAtomicMin<int32_t>();
      DataCopy(smallest, Filled<int32_t>(8, -core), 8);
      SetAtomicNone();
    });
    EXPECT_NEAR(sum.data[0], 7.2826639, 1e-4);
    EXPECT_THAT(largest.Contents(), ElementsAre(299, 5, 5));
    EXPECT_THAT(smallest.Contents(), Each(-299));
    sums.push_back(sum.Contents());
  }
  EXPECT_EQ(sums[0], sums[1]);
  foothillSetNumThreads(threads);
}

TEST(Cores, ACoreSeesItsOwnAtomics) {
  const Gm<float> total(Values(8, 1));
  OnCores(1, [&] {
    const TPipe pipe;
    const auto ones = Filled<float>(8, 1);
    SetAtomicAdd<float>();
    for (int i = 0; i < 10000; ++i) DataCopy(total, ones, 8);
    EXPECT_EQ(total.GetValue(3), 10001);
    DataCopy(total, ones, 8);
    SetAtomicNone();
    DataCopy(total, ones, 8);
  });
  EXPECT_THAT(total.Contents(), Each(1));
}

TEST(Cores, TilingKeyAndWorkspace) {
  ICPU_SET_TILING_KEY(7);
  OnCores(2, [] {
    uint8_t workspace = 0;
    SetSysWorkspace(&workspace);
    EXPECT_TRUE(TILING_KEY_IS(7));
    EXPECT_FALSE(TILING_KEY_IS(0));
    EXPECT_EQ(reinterpret_cast<uintptr_t>(GetUserWorkspace(GetSysWorkSpacePtr())),
              reinterpret_cast<uintptr_t>(&workspace) + (16 << 20));
  });
  ICPU_SET_TILING_KEY(0);
}

}  // namespace
}  // namespace ascendc_test
