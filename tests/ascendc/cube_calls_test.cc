#include <bit>

#include "products.h"
#include "strictly.h"

namespace ascendc_test {
namespace {

using enum TPosition;

template <class T>
LocalTensor<T> InL1(const GlobalTensor<T>& matrix, int rows, int columns, int padded_rows) {
  const auto nz = Fresh<T, A1>(padded_rows * Padded(columns, 32));
  InitConstValue(nz, {1, nz.GetLength() / 32, 0, T(0)});
  PipeBarrier<PIPE_MTE2>();
  DataCopy(nz, matrix, Nd2NzParams{1, rows, columns, 0, columns, padded_rows, 1, 0});
  Flag<HardEvent::MTE2_MTE1>();
  return nz;
}

// NZ to ZZ.
template <class T>
LocalTensor<T> InL0A(const GlobalTensor<T>& a, int m, int k) {
  const int bands = Padded(m) / 16, strips = Padded(k, kC0<T>) / kC0<T>;
  const auto nz = InL1(a, m, k, Padded(m));
  const auto zz = Fresh<T, A2>(bands * strips * 16 * kC0<T>);
  for (int band = 0; band < bands; ++band)
    LoadData(zz[band * strips * 16 * kC0<T>], nz, {band, strips, bands, 0, 0, false, 0});
  return zz;
}

// NZ to ZN, which transposes each square.
template <class T>
LocalTensor<T> InL0B(const GlobalTensor<T>& b, int k, int n) {
  const int side = std::max(kC0<T>, 16), across = Padded(n, side) / side, down = Padded(k, side) / side;
  const auto zn = Fresh<T, B2>(down * across * side * side);
  if constexpr (sizeof(T) == 4) {
    // The two halves of a square must be adjacent, so each band of 16 rows is a matrix of its own.
    for (int band = 0; band < down; ++band)
      LoadDataWithTranspose(zn[band * across * 256],
                            InL1(b[band * 16 * n], std::min(16, k - band * 16), n, 16),
                            {0, across, 1, 0, across - 1});
    return zn;
  }
  const auto nz = InL1(b, k, n, down * side);
  for (int band = 0; band < down; ++band) {
    if constexpr (sizeof(T) == 2) {
      LoadData(zn[band * across * 256], nz, {band, across, down, 0, 0, true, 0});
    } else {
      LoadDataWithTranspose(zn[band * across * 1024], nz, {band, across, down, 1, 0});
    }
  }
  return zn;
}

template <class T, class Sum, class Out>
void CheckProducts(QuantMode_t conversion) {
  for (unsigned seed = 0; seed < 12; ++seed) {
    Draws draw(seed);
    const int m = draw(1, 70), k = draw(1, 70), n = sizeof(T) == 1 ? 32 * draw(1, 2) : draw(1, 70),
              pitch = n + draw(0, 9);
    const bool has_bias = draw.Coin(), is_nz = draw.Coin();
    const int times = draw(1, 2);
    SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k);
    const Dense a = Dense::Of<T>(m, k, seed);
    Dense b = Dense::Of<T>(k, n, seed + 100);
    const Values bias = Dense::Of<Sum>(1, Padded(n), seed + 200).values;
    const Gm<T> a_gm(a.values), b_gm(b.values);
    const Gm<Sum> bias_gm(bias);
    const Gm<Out> c_gm(Values(Padded(m) * Padded(pitch), -1));
    EXPECT_EQ(WarningsOf([&] {
                const TPipe pipe;
                const auto left = InL0A<T>(a_gm, m, k), right = InL0B<T>(b_gm, k, n);
                const auto row = Fresh<Sum, C1>(Padded(n)), table = Fresh<Sum, C2>(Padded(n));
                DataCopy(row, bias_gm, Padded(n));
                Flag<HardEvent::MTE2_MTE1>();
                DataCopy(table, row, {1, Padded(n) / 16, 0, 0});
                Flag<HardEvent::MTE1_M>();
                const auto sums = Fresh<Sum, CO1>(Padded(m) * Padded(n));
                Mmad(sums, left, right, table, {m, n, k, 0, false, !has_bias});
                PipeBarrier<PIPE_M>();
                if (times == 2) Mmad(sums, left, right, {m, n, k, 0, false, false});
                Flag<HardEvent::M_FIX>();
                FixpipeParamsV220 params(n, m, Padded(m), is_nz ? Padded(m) * 16 / kC0<Out> : pitch, false);
                params.quantPre = conversion;
                is_nz ? Fixpipe<Out, Sum, CFG_NZ>(c_gm, sums, params) : Fixpipe(c_gm, sums, params);
              }),
              "");
    for (double& value : b.values) value *= times;
    const Values c = c_gm.Contents();
    ExpectProduct<Out>(a, b, has_bias ? bias : Values(), [&](int row, int column) {
      return c[is_nz ? NzIndex(row, column, m, 16) : row * pitch + column];
    });
    EXPECT_GE(std::count(c.begin(), c.end(), -1), std::ssize(c) - m * n);
  }
}

TEST(CubeCalls, MultiplyHalf) { CheckProducts<half, float, float>(NoQuant); }
TEST(CubeCalls, MultiplyHalfToHalf) { CheckProducts<half, float, half>(F322F16); }
TEST(CubeCalls, MultiplyBfloat16) { CheckProducts<bfloat16_t, float, bfloat16_t>(F322BF16); }
TEST(CubeCalls, MultiplyFloat) { CheckProducts<float, float, float>(NoQuant); }
TEST(CubeCalls, MultiplyInt8) { CheckProducts<int8_t, int32_t, int32_t>(NoQuant); }

TEST(CubeCalls, NdToNzPlacesEachBlockAndZeroesTheRestOfAShortOne) {
  for (unsigned seed = 0; seed < 30; ++seed) {
    Draws draw(seed);
    const int count = draw(1, 2), rows = draw(1, 20), columns = draw(1, 50), pitch = columns + draw(0, 5);
    const int row_stride = draw(1, 2), strip_stride = rows * row_stride + draw(0, 3),
              matrix = 4 * strip_stride * 16;
    const Gm<int16_t> from(Iota(count * rows * pitch, 1)), to{Values(count * matrix)};
    OnCores(1, [&] {
      const TPipe pipe;
      const auto nz = Fresh<int16_t, B1>(count * matrix);
      InitConstValue(nz, {1, count * matrix / 16, 0, -1});
      PipeBarrier<PIPE_MTE2>();
      DataCopy(nz, from,
               Nd2NzParams{count, rows, columns, rows * pitch, pitch, strip_stride, row_stride, matrix});
      Flag<HardEvent::MTE2_MTE3>();
      DataCopy(to, nz, count * matrix);
    });
    Values expected(count * matrix, -1);
    for (int i = 0; i < count * rows; ++i) {
      for (int c = 0; c < Padded(columns); ++c)
        expected[i / rows * matrix + (c / 16 * strip_stride + i % rows * row_stride) * 16 + c % 16] =
            c < columns ? 1 + i * pitch + c : 0;
    }
    EXPECT_EQ(to.Contents(), expected) << "seed " << seed;
  }
}

TEST(CubeCalls, MmadReadsZzAndZnAsTheirFormulasSay) {
  constexpr int kM = 32, kN = 48, kK = 64;
  const Dense a = Dense::Of<half>(kM, kK, 1), b = Dense::Of<half>(kK, kN, 2);
  const Values bias = Dense::Of<half>(1, 64, 3).values;
  Values zz(kM * kK), zn(kK * kN);
  for (int i = 0; i < kM * kK; ++i) {
    const int r = i / kK, c = i % kK;
    zz[(r / 16 * (kK / 16) + c / 16) * 256 + r % 16 * 16 + c % 16] = a(r, c);
  }
  for (int i = 0; i < kK * kN; ++i) {
    const int r = i / kN, c = i % kN;
    zn[(r / 16 * (kN / 16) + c / 16) * 256 + c % 16 * 16 + r % 16] = b(r, c);
  }
  const Gm<half> a_gm(zz), b_gm(zn), bias_gm(bias);
  const Gm<float> c_gm(Values(kM * kN, 0));
  OnCores(3, [&] {
    const TPipe pipe;
    const auto left = Fresh<half, A2>(kM * kK), right = Fresh<half, B2>(kK * kN), row = Fresh<half, C1>(64);
    LoadData(left, a_gm, {0, 8, 1, 0, 0, false, 0});
    LoadData(right, b_gm, {0, 12, 1, 0, 0, false, 0});
    DataCopy(row, bias_gm, 64);
    Flag<HardEvent::MTE2_MTE1>();
    DataCopy(Fresh<float, C2>(64), row, {1, 2, 0, 0});
    Flag<HardEvent::MTE1_M>();
    const auto sums = Fresh<float, CO1>(kM * kN);
    Mmad(sums, left, right, {kM, kN, kK, 0, /*fromBiasTable=*/true, false});
    Flag<HardEvent::M_FIX>();
    SetAtomicAdd<float>();
    Fixpipe(c_gm, sums, {kN, kM, kM, kN, false});
  });
  ExpectProduct<float>(a, b, bias, [&](int row, int column) { return c_gm.data[row * kN + column] / 3.0; });
}

TEST(CubeCalls, FixpipeScalesAndRectifies) {
  const Dense a = Dense::Of<int8_t>(16, 32, 1), b = Dense::Of<int8_t>(32, 32, 2);
  const Gm<int8_t> a_gm(a.values), b_gm(b.values);
  const Gm<uint64_t> scales_gm(Values(32));
  for (int i = 0; i < 32; ++i) scales_gm.data[i] = std::bit_cast<uint32_t>(0.001F * (i + 1));
  const Gm<half> c_gm{Values(1024)};
  OnCores(1, [&] {
    const TPipe pipe;
    const auto sums = Fresh<int32_t, CO1>(512);
    const auto scales = Fresh<uint64_t, C1>(32);
    DataCopy(scales, scales_gm, 32);
    const auto left = InL0A<int8_t>(a_gm, 16, 32), right = InL0B<int8_t>(b_gm, 32, 32);
    Flag<HardEvent::MTE1_M>();
    Mmad(sums, left, right, {16, 32, 32});
    Flag<HardEvent::M_FIX>();
    FixpipeParamsV220 params(32, 16, 16, 32, /*relu=*/true);
    params.quantPre = DEQF16;
    params.deqScalar = std::bit_cast<uint32_t>(0.25F);
    Fixpipe(c_gm, sums, params);
    params.quantPre = VDEQF16;
    params.reluEn = false;
    Fixpipe(c_gm[512], sums, scales, params);
  });
  for (int i = 0; i < 512; ++i) {
    double sum = 0;
    for (int k = 0; k < 32; ++k) sum += a(i / 32, k) * b(k, i % 32);
    ASSERT_TRUE(IsClose<half>(c_gm.data[i], std::max(sum, 0.0) / 4, 0));
    ASSERT_TRUE(IsClose<half>(c_gm.data[512 + i], sum * (0.001F * (i % 32 + 1)), 0));
  }
}

TEST(CubeCalls, EachMemoryHasItsOwnRoom) {
  const auto fill = [](TPipe& pipe) {
    TQue<A1, 1> l1;
    TQue<A2, 2> l0a;
    TBuf<B2> l0b;
    TBuf<CO1> l0c;
    TBuf<C2> table;
    TBuf<VECCALC> ub;
    pipe.InitBuffer(l1, 1, 512 << 10);
    pipe.InitBuffer(l0a, 2, 32 << 10);
    pipe.InitBuffer(l0b, 64 << 10);
    pipe.InitBuffer(l0c, 128 << 10);
    pipe.InitBuffer(table, 1 << 10);
    pipe.InitBuffer(ub, 192 << 10);
  };
  const auto after_filling = [&](const std::function<void()>& more) {
    return FailureOf([&] {
      TPipe pipe;
      fill(pipe);
      pipe.Reset();
      fill(pipe);
      more();
    });
  };
  EXPECT_EQ(after_filling([] {}), "");
  EXPECT_THAT(after_filling([] { Fresh<half, C1>(16); }),
              HasSubstr("to 524320, but L1 holds 524288 [cube-capacity]"));
  EXPECT_THAT(after_filling([] { Fresh<half, A2>(16); }), HasSubstr("but L0A holds 65536 [cube-capacity]"));
  EXPECT_THAT(after_filling([] { Fresh<half, B2>(16); }), HasSubstr("but L0B holds 65536 [cube-capacity]"));
  EXPECT_THAT(after_filling([] { Fresh<half, CO1>(16); }), HasSubstr("but L0C holds 131072 [cube-capacity]"));
  EXPECT_THAT(after_filling([] { Fresh<half, C2>(16); }),
              HasSubstr("but the bias table holds 1024 [cube-capacity]"));
  EXPECT_THAT(FailureOf([] {
                TPipe pipe;
                TBufPool<A1> pool;
                TBuf<B1> first, second;
                pipe.InitBufPool(pool, 300 << 10);
                pool.InitBuffer(first, 200 << 10);
                pool.InitBuffer(second, 200 << 10);
              }),
              HasSubstr("to 409600, but this pool of L1 holds 307200 [cube-capacity]"));
}

struct Scene {
  TPipe pipe;
  LocalTensor<half> l1 = Fresh<half, A1>(1024), a = Fresh<half, A2>(1024), b = Fresh<half, B2>(1024),
                    ub = Fresh<half, VECIN>(256);
  LocalTensor<float> c = Fresh<float, CO1>(1024);
  Gm<half> in{Values(1024)};
  Gm<float> out{Values(1024)};
};

TEST(CubeChecker, NamesTheMemoryAndTheRule) {
  const std::pair<std::function<void(Scene&)>, const char*> mistakes[] = {
      {[](Scene& s) { DataCopy(s.l1[8], s.in, 16); },
       "starts at L1 byte 16, but operands must be aligned to a 32-byte"},
      {[](Scene& s) {
         LoadData(s.a[16], s.l1, {0, 1, 1, 0, 0, false, 0});
       },
       "L0A byte 32, but operands must be aligned to a 512-byte"},
      {[](Scene& s) {
         LoadData(s.b, s.l1, {0, 2, 1, 0, 127, false, 0});
       },
       "outside the 65536 bytes of L0B [cube-bounds]"},
      {[](Scene& s) {
         LoadData(s.a, s.l1, {1024, 1, 1, 0, 0, false, 0});
       },
       "outside the 524288 bytes of L1 [cube-bounds]"},
      {[](Scene& s) {
         Mmad(s.c, s.a, s.b, {256, 256, 16});
       },
       "outside the 131072 bytes of L0C [cube-bounds]"},
      {[](Scene& s) {
         Mmad(s.c, s.b, s.a, {16, 16, 16});
       },
       "L0B bytes 0 to 2048) must lie in L0A [position]"},
      {[](Scene& s) {
         Mmad(s.c, LocalTensor<half>(), s.b, {16, 16, 16});
       },
       "a has no memory"},
      {[](Scene& s) {
         Mmad(s.c, s.a, s.b.ReinterpretCast<int8_t>(), {16, 16, 16});
       },
       "A holds half and B int8_t"},
      {[](Scene& s) {
         Mmad(s.c.ReinterpretCast<half>(), s.a, s.b, {16, 16, 16});
       },
       "are summed in float [type]"},
      {[](Scene& s) {
         Mmad(s.c, s.a, s.b, {16, 16, 4096});
       },
       "k is 4096"},
      {[](Scene& s) {
         LoadData(s.a, s.ub, {0, 1, 1, 0, 0, false, 0});
       },
       "must lie in L1 [position]"},
      {[](Scene& s) {
         LoadData(s.a.ReinterpretCast<float>(), s.l1.ReinterpretCast<float>(), {0, 1, 1, 0, 0, true, 0});
       },
       "ifTranspose takes 16 bits"},
      {[](Scene& s) { DataCopy(s.a, s.in, 256); }, "there is no copy from GM to dst (the A2 TBuf"},
      {[](Scene& s) { DataCopy(s.out, s.c, 256); }, "Fixpipe empties L0C"},
      {[](Scene& s) {
         DataCopy(s.l1, s.in, Nd2NzParams{1, 16, 64, 0, 128, 16, 1, 0});
       },
       "[gm-bounds]"},
      {[](Scene& s) {
         Fixpipe(s.out, s.c, {32, 32, 32, 64, false});
       },
       "[gm-bounds]"},
      {[](Scene& s) {
         Fixpipe(s.out, s.c, {32, 32, 2, 32, false});
       },
       "srcStride is 2"},
      {[](Scene& s) {
         Fixpipe(s.out, s.c, {32, 32, 32, 16, false});
       },
       "rows of 32 elements would overlap"},
      {[](Scene& s) {
         Fixpipe(s.ub, s.c, {16, 16, 16, 16, false});
       },
       "must lie in L1 [position]"},
      {[](Scene& s) { Add(s.l1, s.l1, s.l1, 16); }, "must lie in UB [position]"},
      {[](Scene& s) { s.c.GetValue(0); }, "must lie in UB [position]"},
      {[](Scene&) { Fresh<float, CO2>(16); }, "CO2 is GM on this chip"},
  };
  for (const auto& mistake : mistakes) {
    EXPECT_THAT(FailureOf([&] {
                  Scene scene;
                  mistake.first(scene);
                }),
                HasSubstr(mistake.second));
  }
  EXPECT_THAT(WarningsOf([] {
                const Scene s;
                LoadData(s.a, s.l1, {0, 2, 1, 0, 3, false, 0});
                Fixpipe(s.in, s.c, {16, 16, 16, 16, false});
              }),
              AllOf(HasSubstr("from L0A byte 2048, which reaches beyond its buffer"),
                    HasSubstr("quantPre must be F322F16")));
}

}  // namespace
}  // namespace ascendc_test
