// Masks, strides, and the calls that combine or move lanes.
#include "harness.h"

namespace ascendc_test {
namespace {

template <class T>
void ExpectRandomMasksAndStrides() {
  constexpr int kPerBlock = 32 / sizeof(T);
  std::mt19937_64 random(5);
  const auto below = [&](int limit) { return static_cast<int>(random() % limit); };
  for (int trial = 0; trial < 100; ++trial) {
    GetTPipePtr()->Reset();
    const auto memory = Ub<T>(Random(72 * kPerBlock, -4, 4, trial));
    const int repeats = below(4), first_lanes = below(8 * kPerBlock + 1);
    const int start[] = {below(16), below(16), below(16)};
    const int block[] = {1 + below(2), trial % 4 == 0 ? 1 : below(3), trial % 4 == 0 ? 1 : below(3)};
    const int pitch[] = {trial % 4 == 0 ? 8 : below(17), trial % 4 == 0 ? 8 : below(17),
                         trial % 4 == 0 ? 8 : below(17)};
    uint64_t bits[] = {random(), random()};
    const bool by_bits = trial % 3 == 1;

    Values expected = Read(memory);
    for (int r = 0; r < repeats; ++r) {
      const Values before = expected;
      for (int i = 0; i < 8 * kPerBlock; ++i) {
        const auto at = [&](int k) {
          return (start[k] + r * pitch[k] + i / kPerBlock * block[k]) * kPerBlock + i % kPerBlock;
        };
        if (by_bits ? (bits[i / 64] >> i % 64 & 1) != 0 : i < first_lanes)
          expected[at(0)] = T(before[at(1)] - before[at(2)]);
      }
    }
    const auto d = memory[start[0] * kPerBlock], a = memory[start[1] * kPerBlock],
               b = memory[start[2] * kPerBlock];
    const BinaryRepeatParams params(block[0], block[1], block[2], pitch[0], pitch[1], pitch[2]);
    by_bits ? Sub(d, a, b, bits, repeats, params) : Sub(d, a, b, first_lanes, repeats, params);
    ASSERT_EQ(Read(memory), expected) << "trial " << trial;
  }
}

TEST(Masks, FollowTheLaneFormula) {
  OnCore(ExpectRandomMasksAndStrides<float>);
  OnCore(ExpectRandomMasksAndStrides<half>);
}

TEST(Masks, CoreStateAndOtherMaskForms) {
  OnCore([] {
    const auto x = Filled<float>(256);
    SetVectorMask<float>(0, 0b101);
    Adds<float, false>(x, x, 1, MASK_PLACEHOLDER, 2, {});
    EXPECT_THAT(Read(x[63], 5), ElementsAre(0, 1, 0, 1, 0));
    SetMaskCount();
    SetVectorMask<float, MaskMode::COUNTER>(0, 130);
    Duplicate<float, false>(x, 2, MASK_PLACEHOLDER, 1, 1, 8);
    SetMaskNorm();
    ResetMask();
    EXPECT_THAT(Read(x[128], 3), ElementsAre(2, 2, 0));
    Cast(x, Ub<half>(Iota(256)), RoundMode::CAST_NONE, 64, 4, {1, 1, 8, 4});
    EXPECT_EQ(Read(x), Iota(256));
    Copy(x, x[128], 2, 2, {1, 1, 1, 8});
    EXPECT_THAT(Read(x, 10), ElementsAre(128, 129, 2, 3, 4, 5, 6, 7, 192, 193));
    CreateVecIndex(x, 5, 64, 4, 1, 8);
    EXPECT_EQ(Read(x), Iota(256, 5));
    ArithProgression(x, 1, 0.5, 3);
    EXPECT_THAT(Read(x, 4), ElementsAre(1, 1.5, 2, 8));
  });
}

TEST(CompareAndSelect, UseOneBitPerElement) {
  OnCore([] {
    const auto a = Ub<half>(Iota(256)), b = Filled<half>(256, 130), chosen = Filled<half>(256, -1);
    const auto bits = Filled<uint8_t>(32);
    const std::pair<CMPMODE, int> bytes[] = {{CMPMODE::LT, 0x03}, {CMPMODE::GT, 0xF8}, {CMPMODE::EQ, 0x04},
                                             {CMPMODE::LE, 0x07}, {CMPMODE::GE, 0xFC}, {CMPMODE::NE, 0xFB}};
    for (const auto& [mode, byte] : bytes) {
      Compare(bits, a, b, mode, 256);
      EXPECT_EQ(bits(16), byte);
    }
    CompareScalar(bits, a, 130, CMPMODE::LT, 128, 2, {1, 1, 8, 8});
    Select(chosen, bits, a, 7, SELMODE::VSEL_TENSOR_SCALAR_MODE, 131);
    EXPECT_THAT(Read(chosen[128], 4), ElementsAre(128, 129, 7, -1));
    Select(chosen, bits, a, b, SELMODE::VSEL_TENSOR_TENSOR_MODE, 4, 2, {1, 1, 1, 8, 8, 8});
    EXPECT_THAT(Read(chosen[128], 5), ElementsAre(128, 129, 130, 130, -1));
    Select(chosen, bits, a, b, SELMODE::VSEL_CMPMASK_SPR, 256);
    EXPECT_EQ(Read(chosen), Iota(256));
  });
}

TEST(Gathers, PackAndPickElements) {
  OnCore([] {
    const auto src = Ub<float>(Iota(256)), dst = Filled<float>(256);
    uint64_t found = 0;
    GatherMask(dst, src, 2, false, 0, {1, 2, 16, 0}, found);
    EXPECT_EQ(found, 64U);
    EXPECT_THAT(Read(dst[31], 2), ElementsAre(63, 129));
    GatherMask(dst, src, 5, true, 100, {1, 1, 0, 0}, found);
    EXPECT_THAT((Values{static_cast<double>(found), dst(24)}), ElementsAre(25, 98));
    GatherMask(dst, src, Ub<uint32_t>({0b1001}), true, 8, {1, 2, 1, 0}, found);
    EXPECT_THAT(Read(dst, found), ElementsAre(0, 3, 8, 11));
    Gather(dst, src, Ub<uint32_t>({40, 0, 8}), 4, 3);
    EXPECT_THAT(Read(dst, 4), ElementsAre(11, 1, 3, 11));
    Brcb(dst, src, 2, {1, 8});
    EXPECT_THAT(Read(dst[71], 2), ElementsAre(8, 9));
  });
}

template <class T>
void ExpectSorting() {
  const auto scores = Ub<T>(Random(128, -9, 9, 6));
  const auto indices = Ub<uint32_t>(Iota(128));
  const Values original = Read(scores);
  Values order = Iota(128);
  std::stable_sort(order.begin(), order.end(), [&](size_t a, size_t b) { return original[a] > original[b]; });
  const auto groups = Filled<T>(GetSortLen<T>(128)), merged = Filled<T>(GetSortLen<T>(128));
  Sort32(groups, scores, indices, 4);
  const uint32_t step = GetSortOffset<T>(32);
  const MrgSortSrcList<T> lists(groups, groups[step], groups[2 * step], groups[3 * step]);
  MrgSort(merged, lists, {{32, 32, 32, 32}, false, 15, 1});
  Extract(scores, indices, merged, 4);
  EXPECT_EQ(Read(indices), order);
  EXPECT_EQ(scores(0), *std::max_element(original.begin(), original.end()));
  const uint16_t lengths[] = {1, 32, 0, 0};
  uint32_t taken[4];
  MrgSort<T, true>(merged, lists, lengths, taken, 3, 1);
  EXPECT_EQ(taken[0], 1U);
  EXPECT_LT(taken[1], 32U);
}

TEST(Sorting, SortsMergesAndExtracts) {
  OnCore(ExpectSorting<float>);
  OnCore(ExpectSorting<half>);
}

TEST(Reductions, ToOneValue) {
  OnCore([] {
    const auto out = Filled<float>(8, -1);
    for (const int count : {1, 63, 1000, 30001}) {
      const auto x = Ub<float>(Random(count, 0, 2, count));
      const Values values = Read(x);
      const double sum = std::accumulate(values.begin(), values.end(), 0.0);
      ReduceSum(out, x, out, count);
      EXPECT_TRUE(IsClose<float>(out(0), sum, sum / 10));
      ReduceMin(out, x, out, count, true);
      const auto least = std::min_element(values.begin(), values.end());
      EXPECT_EQ(out(0), *least);
      EXPECT_EQ(out.ReinterpretCast<uint32_t>()(1), least - values.begin());
    }
    const auto ones = Filled<half>(4096, 1), x = Ub<half>(Iota(512));
    ReduceSum(ones, ones, ones, 4096);
    EXPECT_THAT(Read(ones, 2), ElementsAre(4096, 1));
    ReduceSum(ones, x, ones, 2, 2, 16);
    EXPECT_EQ(ones(0), 0 + 1 + 256 + 257);
    uint64_t bits[] = {0b110, 0};
    ReduceMax(ones, x, ones, bits, 3, 8, true);
    EXPECT_THAT((Values{ones(0), static_cast<double>(ones.ReinterpretCast<uint16_t>()(1))}), Each(258));
    x(70) = NAN;
    ReduceMax(ones, x, ones, 512);
    EXPECT_TRUE(std::isnan(static_cast<float>(ones(0))));
  });
}

TEST(Reductions, EachFamilyHasItsOwnUnits) {
  OnCore([] {
    const auto x = Ub<float>(Iota(128)), out = Filled<float>(128, -1);
    WholeReduceSum(out, x, 3, 2, 2, 1, 8);
    EXPECT_THAT(Read(out, 4), ElementsAre(3, -1, 195, -1));
    RepeatReduceSum(out, x, 2, 2, 0, 1, 1, 1);
    EXPECT_THAT(Read(out, 2), ElementsAre(1, 17));
    BlockReduceSum(out, x, 2, 10, 2, 1, 8);
    EXPECT_THAT((Values{out(0), out(1), out(3), out(16), out(17)}), ElementsAre(28, 17, -1, 540, 145));
    BlockReduceMax(out, x, 1, 64, 1, 2, 8);
    EXPECT_THAT(Read(out, 2), ElementsAre(7, 23));
    PairReduceSum(out, x, 2, 4, 2, 1, 8);
    EXPECT_THAT((Values{out(0), out(1), out(64), out(65)}), ElementsAre(1, 5, 129, 133));
    WholeReduceMax(out, x, 5, 2, 1, 1, 8);
    EXPECT_THAT((Values{out(0), out(2), static_cast<double>(out.ReinterpretCast<uint32_t>()(3))}),
                ElementsAre(4, 68, 4));
    WholeReduceMin(out, x, 64, 2, 1, 1, 8, ReduceOrder::ORDER_ONLY_VALUE);
    EXPECT_THAT(Read(out, 2), ElementsAre(0, 64));
    const uint32_t shape[] = {2, 3};
    ReduceSum<float, Pattern::Reduce::AR>(out, x, Filled<uint8_t>(32), shape, true);
    EXPECT_THAT(Read(out, 2), ElementsAre(3, 27));
    ReduceMax<float, Pattern::Reduce::RA>(out, x, shape, false);
    EXPECT_THAT(Read(out, 3), ElementsAre(3, 4, 5));
    Sum(out, x, {2, 16, 2});
    EXPECT_THAT(Read(out, 2), ElementsAre(1, 33));
  });
}

}  // namespace
}  // namespace ascendc_test
