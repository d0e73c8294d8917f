// Operators on whole tensors, and the smaller names that kernels use.
#include "harness.h"

namespace tik2 {
inline int64_t ReopenedBlockCount() { return GetBlockNum(); }
}  // namespace tik2

namespace ascendc_test {
namespace {

TEST(Idioms, AssigningAnExpressionWritesIntoTheTensor) {
  OnCore([] {
    const auto x = Ub<float>({8, 6, 4}), y = Ub<float>({2, 3, 8});
    LocalTensor<float> z = Filled<float>(3);
    const LocalTensor<float> same = z;
    z = x + y;
    EXPECT_THAT(Read(same), ElementsAre(10, 9, 12));
    z = z - x;
    EXPECT_THAT(Read(same), ElementsAre(2, 3, 8));
    z = x * z;
    EXPECT_THAT(Read(same), ElementsAre(16, 18, 32));
    z[0] = x / y;
    EXPECT_THAT(Read(same), ElementsAre(4, 2, 0.5));

    const auto a = Ub<int16_t>({12}), b = Ub<int16_t>({10}), c = Filled<int16_t>(1);
    c = a & b;
    EXPECT_EQ(c.GetValue(0), 8);
    c = a | b;
    EXPECT_EQ(c.GetValue(0), 14);
  });
}

TEST(Idioms, ComparingTensorsGivesBits) {
  OnCore([] {
    const auto x = Ub<float>(Iota(64)), y = Filled<float>(64, 2);
    const auto bits = Filled<uint8_t>(8);
    const auto first_byte = [&](const auto& comparison) { return (bits = comparison).GetValue(0); };
    EXPECT_THAT((std::array{first_byte(x < y), first_byte(x <= y), first_byte(x == y), first_byte(x != y),
                            first_byte(x >= y), first_byte(x > y)}),
                ElementsAre(0x03, 0x07, 0x04, 0xFB, 0xFC, 0xF8));
    EXPECT_EQ(bits.GetValue(7), 0xFF);
  });
}

TEST(Idioms, AnExpressionsMistakeNamesItsLine) {
  constexpr int kLine = __LINE__ + 4;
  const std::string failure = FailureOf([] {
    const TPipe pipe;
    const auto x = Filled<float>(16);
    x = x[1] + x;
  });
  EXPECT_THAT(failure, AllOf(HasSubstr("operator+"), HasSubstr("idioms_test.cc:" + std::to_string(kLine)),
                             HasSubstr("[alignment]")));
}

TEST(Idioms, FasterGeluIsGatedByASigmoid) {
  OnCore([] {
    const Values values = {-500, -3, -0.25, 0, 1, 500};
    const auto x = Ub<float>(values);
    FasterGelu(x, x, Filled<uint8_t>(32), 6);
    for (int i = 0; i < 6; ++i)
      EXPECT_TRUE(IsClose<float>(x.GetValue(i), values[i] * (1 + std::tanh(0.851 * values[i])) / 2, 0.01));
  });
}

TEST(Idioms, FmodKeepsTheSignOfTheDividend) {
  OnCore([] {
    const auto x = Filled<float>(4), y = Filled<float>(4, 2);
    Arange(x, -3.5F, 2.5F, 4);
    Fmod(x, x, y, 4);
    EXPECT_THAT(Read(x), ElementsAre(-1.5, -1, 1.5, 0));
  });
}

TEST(Idioms, BitsOfScalars) {
  EXPECT_EQ(ScalarGetSFFValue<1>(0b11000), 3);
  EXPECT_EQ(ScalarGetSFFValue<0>(0b00111), 3);
  EXPECT_EQ(ScalarGetSFFValue<1>(0), -1);
  EXPECT_EQ(ScalarGetCountOfValue<0>(7), 61);
  EXPECT_EQ(ScalarCountLeadingZero(1), 63);
  EXPECT_EQ(sbitset1(sbitset0(0b1111, 1), 40), 0b1101 + (uint64_t{1} << 40));
}

TEST(Idioms, AKernelWithoutAPipe) {
  const Gm<float> gm(Iota(16));
  testing::internal::CaptureStdout();
  OnCores(1, [&] {
    InitSocState();
    const int64_t start = GetSystemCycle();
    LocalMemAllocator<Hardware::UB> allocator;
    const auto first = allocator.Alloc<half, 17>();
    const auto second = allocator.Alloc<float, 16>();
    EXPECT_EQ(second.GetPhyAddr() - first.GetPhyAddr(), 64U);
    DataCopy(second, gm, 16);
    DumpAccChkPoint(second, 5, 8, 2);
    EXPECT_EQ(gm[3].address_, gm.data + 3);
    EXPECT_EQ(tik2::ReopenedBlockCount(), 1);
    EXPECT_GT(GetSystemCycle(), start);
  });
  EXPECT_THAT(testing::internal::GetCapturedStdout(), AllOf(HasSubstr("desc=5"), HasSubstr("[8, 9]")));
}

TEST(Idioms, AListRefusesAnIndexPastItsEnd) {
  const Gm<uint64_t> table({24, 1, 7, 4096});
  OnCores(1,
          [&] { EXPECT_EQ(ListTensorDesc(table.data).GetDataPtr<void>(0), reinterpret_cast<void*>(4096)); });
  EXPECT_THAT(FailureOf([&] { ListTensorDesc(table.data).GetDataPtr<void>(1); }),
              HasSubstr("the index is 1, but the size is 1"));
}

TEST(Idioms, AGroupsWaitersSeeWhatAllItsArriversWrote) {
  const Gm<int32_t> gm(Values(8)), seen(Values(4));
  OnCores(4, [&] {
    GroupBarrier<PipeMode::MTE3_MODE> barrier(reinterpret_cast<uint8_t*>(gm.data), 2, 2);
    const int64_t core = GetBlockIdx();
    for (int round = 0; round < 2; ++round) {
      if (core >= 2) {
        gm.SetValue(2 * round + core - 2, 10 * round + core);
        barrier.Arrive(core - 2);
      } else {
        barrier.Wait(core);
        seen.SetValue(2 * round + core, gm.GetValue(2 * round) + gm.GetValue(2 * round + 1));
      }
    }
  });
  EXPECT_THAT(seen.Contents(), ElementsAre(5, 5, 25, 25));
  EXPECT_THAT(FailureOf(
                  [] {
                    GroupBarrier<PipeMode::MTE3_MODE> barrier(nullptr, 2, 1);
                    GetBlockIdx() == 0 ? barrier.Wait(0) : barrier.Arrive(0);
                  },
                  2),
              AllOf(HasSubstr("no core is left to call Arrive(1)"), HasSubstr("[deadlock]")));
}

TEST(Idioms, BoundedCopiesRefuseToOverflow) {
  char text[] = "abc";
  EXPECT_NE(memcpy_s(text, 2, "xyz", 3), EOK);
  EXPECT_NE(memset_s(text, 2, '-', 3), EOK);
  EXPECT_EQ(memcpy_s(text, 3, "xy", 2), EOK);
  EXPECT_EQ(memset_s(text, 3, '-', 1), EOK);
  EXPECT_STREQ(text, "-yc");
}

}  // namespace
}  // namespace ascendc_test
