#include "harness.h"

namespace ascendc_test {
namespace {

TEST(Copies, DataCopyCountsBlocksAndRoundsDown) {
  OnCore([] {
    const Gm<int64_t> gm(Iota(32));
    const auto ub = Filled<int64_t>(16, -1);
    DataCopy(ub, gm[1], {2, 1, 2, 1});
    EXPECT_THAT(Read(ub), ElementsAre(1, 2, 3, 4, -1, -1, -1, -1, 13, 14, 15, 16, -1, -1, -1, -1));
    DataCopy(ub[4], ub, DataCopyParams(1, 1, 0, 0), {});
    PipeBarrier<PIPE_ALL>();
    DataCopy(gm[20], ub[4], 7);
    EXPECT_THAT(Read(gm[19], 6), ElementsAre(19, 1, 2, 3, 4, 24));
    Fill(gm, 3, 9);
    EXPECT_THAT(Read(gm, 4), ElementsAre(9, 9, 9, 3));
  });
}

TEST(Copies, DataCopyPadCountsBytesInGmAndBlocksInUb) {
  OnCore([] {
    const Gm<float> gm(Iota(12));
    const auto ub = Filled<float>(24, -1);
    DataCopyPad(ub, gm, {2, 12, 8, 1, 0}, {true, 1, 2, 7.5});
    EXPECT_THAT(Read(ub, 9), ElementsAre(7.5, 0, 1, 2, 7.5, 7.5, 7.5, 7.5, -1));
    EXPECT_THAT(Read(ub[16], 5), ElementsAre(7.5, 5, 6, 7, 7.5));
    DataCopyPad(gm[1], ub, {2, 8, 1, 12});
    EXPECT_THAT(Read(gm, 9), ElementsAre(0, 7.5, 0, 3, 4, 5, 7.5, 5, 8));
    PipeBarrier<PIPE_ALL>();
    DataCopyPad(ub, gm[11], {1, 4, 0, 0}, {true, 0, 1, 0x3F800000});
    DataCopyPad(ub[8], gm[10], DataCopyExtParams{1, 4, 0, 0, 0}, DataCopyPadParams());
    DataCopyPad(ub[16], gm[9], {1, 4, 0, 0}, {});
    EXPECT_THAT((Values{ub(0), ub(1), ub(8), ub(16)}), ElementsAre(11, 1, 10, 9));
  });
}

TEST(Copies, NibblesAreLowFirst) {
  OnCore([] {
    const auto bytes = Filled<uint8_t>(32);
    const auto nibbles = bytes.ReinterpretCast<int4b_t>();
    Cast(nibbles, Ub<half>({1, -2, 100, -100, 2.5}), RoundMode::CAST_RINT, 5);
    EXPECT_THAT(Read(bytes, 3), ElementsAre(0xE1, 0x87, 0x02));
    EXPECT_EQ(nibbles.GetSize(), 64U);
    EXPECT_EQ(nibbles[1].GetValue(2), -8);
    const auto back = Filled<half>(4);
    Cast(back, nibbles, RoundMode::CAST_NONE, 4);
    EXPECT_THAT(Read(back), ElementsAre(1, -2, 7, -8));
    const Gm<uint8_t> gm(Values(4, 0));
    DataCopy(gm.ReinterpretCast<int4b_t>()[2], nibbles, 4);
    EXPECT_THAT(gm.Contents(), ElementsAre(0, 0xE1, 0x87, 0));
  });
}

TEST(Buffers, QueuesAreFirstInFirstOutAndPoolsOverlay) {
  OnCores(1, [] {
    TPipe pipe;
    TQueBind<TPosition::VECIN, TPosition::VECOUT, 2> queue;
    pipe.InitBuffer(queue, 2, 33);
    const auto first = queue.AllocTensor<half>(), second = queue.AllocTensor<half>();
    EXPECT_EQ(second.GetPhyAddr() - first.GetPhyAddr(), 64U);
    EXPECT_EQ(first[8].GetSize(), 24U);
    queue.EnQue(second);
    queue.EnQue<half>(first);
    EXPECT_FALSE(queue.VacantInQue() || queue.HasIdleBuffer());
    EXPECT_EQ(queue.DeQue<float>().GetPhyAddr(), second.GetPhyAddr());

    TBufPool<TPosition::VECCALC> pool, a, b;
    TBuf<TPosition::VECCALC> x, y;
    pipe.InitBufPool(pool, 1024);
    pool.InitBufPool(a, 512);
    pool.InitBufPool(b, 256, a);
    a.InitBuffer(x, 512);
    b.InitBuffer(y, 256);
    EXPECT_EQ(x.Get<float>().GetPhyAddr(), first.GetPhyAddr() + 128);
    EXPECT_EQ(y.GetWithOffset<float>(8, 32).GetPhyAddr(), first.GetPhyAddr() + 160);

    pipe.InitBuffer(y, 2, 64);
    EXPECT_EQ(y.Get<float>().GetSize(), 16U);

    pipe.Reset();
    pipe.InitBuffer(x, 196608);
    EXPECT_EQ(x.Get<float>().GetPhyAddr(), first.GetPhyAddr());
    EXPECT_EQ(pipe.AllocEventID<HardEvent::V_S>(), 0);
    EXPECT_EQ(pipe.FetchEventID(HardEvent::V_S), 1);
  });
}

}  // namespace
}  // namespace ascendc_test
