#include <bit>

#include "ascendc/lib/matmul_intf.h"
#include "products.h"

namespace AscendC {
constexpr MatmulConfig CFG_MDL = GetMDLConfig(false, false, 0, true);
}

namespace ascendc_test {
namespace {

using enum CubeFormat;
template <class T, CubeFormat format = ND, bool shared = false>
using InGm = MatmulType<TPosition::GM, format, T, true, LayoutMode::NONE, shared>;
using Usual = Matmul<InGm<half>, InGm<half>, InGm<float>, InGm<float>, AscendC::CFG_MDL>;

TCubeTiling TilingFor(int m, int n, int k, int cores = 1, int base_m = 16, int base_n = 32) {
  matmul_tiling::MultiCoreMatmulTiling chooser;
  chooser.SetDim(cores);
  chooser.SetShape(m, n, k);
  chooser.SetFixSplit(base_m, base_n, 32);
  chooser.SetBias(true);
  TCubeTiling tiling;
  EXPECT_EQ(chooser.GetTiling(tiling), 0);
  return tiling;
}

// A factor as a kernel is given it.
template <class Spec>
struct Factor {
  using T = typename Spec::T;
  Factor(const Dense& matrix, bool is_transposed)
      : is_transposed(is_transposed),
        stored(is_transposed ? matrix.Transposed() : matrix),
        gm(Spec::format == NZ ? stored.InNz(kC0<T>) : stored.values) {}
  GlobalTensor<T> From(int row, int column) const {
    if (is_transposed) std::swap(row, column);
    return gm[Spec::format == NZ ? NzIndex(row, column, stored.rows, kC0<T>) : row * stored.columns + column];
  }
  bool is_transposed;
  Dense stored;
  Gm<T> gm;
};

enum class Way { kAll, kTiles, kAhead, kAtomic, kThroughUb };

// Takes the tiles in the order that the tiling gives.
template <class C, class Object>
void FetchThroughUb(Object& product, const TCubeTiling& tiling, const GlobalTensor<C>& c, int m, int n) {
  TBuf<> buffer;
  GetTPipePtr()->InitBuffer(buffer, tiling.baseM * tiling.baseN * sizeof(C));
  const int down = DivCeil(m, tiling.baseM), across = DivCeil(n, tiling.baseN);
  for (int tile = 0; product.Iterate(); ++tile) {
    const int top = (tiling.iterateOrder == 0 ? tile % down : tile / across) * tiling.baseM;
    const int left = (tiling.iterateOrder == 0 ? tile / down : tile % across) * tiling.baseN;
    const int rows = min(tiling.baseM, m - top), columns = min(tiling.baseN, n - left);
    product.GetTensorC(buffer.Get<C>(), 0, true);
    for (int i = 0; i < rows * columns; ++i)
      c.SetValue((top + i / columns) * tiling.N + left + i % columns, buffer.Get<C>().GetValue(i));
  }
}

template <class Object>
void CheckProducts() {
  using C = typename Object::CType::T;
  using Bias = typename Object::BiasType::T;
  constexpr bool kIsNz = Object::CType::format == NZ;
  for (unsigned seed = 0; seed < 20; ++seed) {
    Draws draw(seed);
    const int m = draw(1, 100), n = draw(1, 100), k = draw(1, 70);
    const auto way = static_cast<Way>(seed % (Object::kServed && !kIsNz ? 5 : 4));
    TCubeTiling tiling = TilingFor(m, n, k, draw(1, 5), 32 * draw(1, 2), 32 * draw(1, 2));
    tiling.iterateOrder = draw(0, 1);
    SCOPED_TRACE(testing::Message() << m << " x " << n << " x " << k << ", seed " << seed);
    const Dense a = Dense::Of<typename Object::AType::T>(m, k, seed),
                b = Dense::Of<typename Object::BType::T>(k, n, seed + 100);
    const Factor<typename Object::AType> left(a, draw.Coin());
    const Factor<typename Object::BType> right(b, draw.Coin());
    const Values bias = draw.Coin() ? Dense::Of<Bias>(1, n, seed + 200).values : Values();
    const Gm<Bias> bias_gm(bias);
    const Gm<C> c(Values(kIsNz ? Padded(m) * Padded(n) : m * n, way == Way::kAtomic ? 0 : -1));
    const auto index_in_c = [&](int row, int column) {
      return kIsNz ? NzIndex(row, column, m, 16) : row * n + column;
    };
    const auto kernel = [&] {
      TPipe pipe;
      Object product;
      REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
      if (GetBlockIdx() >= tiling.usedCoreNum) return;
      const int parts = DivCeil(m, tiling.singleCoreM);
      const int top = GetBlockIdx() % parts * tiling.singleCoreM,
                first = GetBlockIdx() / parts * tiling.singleCoreN;
      const int rows = min(tiling.singleCoreM, m - top), columns = min(tiling.singleCoreN, n - first);
      product.SetTensorA(left.From(top, 0), left.is_transposed);
      product.SetTensorB(right.From(0, first), right.is_transposed);
      product.SetBias(bias_gm[first]);
      if (bias.empty()) product.DisableBias();
      product.SetTail(rows, columns);
      const GlobalTensor<C> part = c[index_in_c(top, first)];
      if (way == Way::kAll || way == Way::kAtomic) product.IterateAll(part, way == Way::kAtomic);
      while (way == Way::kTiles && product.Iterate()) product.GetTensorC(part);
      if (way == Way::kThroughUb) FetchThroughUb(product, tiling, part, rows, columns);
      if (way == Way::kAhead) {
        product.template Iterate<false>();
        for (int i = 0; i < DivCeil(rows, tiling.baseM) * DivCeil(columns, tiling.baseN); ++i)
          product.template GetTensorC<false>(part);
      }
      product.End();
    };
    EXPECT_EQ(WarningsOf(kernel, Object::kServed ? (tiling.usedCoreNum + 1) / 2 : tiling.usedCoreNum), "");
    ExpectProduct<C>(a, b, bias, [&](int row, int column) {
      return static_cast<double>(c.data[index_in_c(row, column)]);
    });
  }
}

TEST(Matmul, HalfToFloat) { CheckProducts<Usual>(); }
TEST(Matmul, HalfToHalf) { CheckProducts<Matmul<InGm<half>, InGm<half>, InGm<half>>>(); }
TEST(Matmul, Bfloat16) {
  CheckProducts<Matmul<InGm<bfloat16_t>, InGm<bfloat16_t>, InGm<bfloat16_t>, InGm<float>>>();
}
TEST(Matmul, Float) { CheckProducts<Matmul<InGm<float, NZ>, InGm<float>, InGm<float>>>(); }
TEST(Matmul, Int8) { CheckProducts<Matmul<InGm<int8_t>, InGm<int8_t, NZ>, InGm<int32_t>>>(); }
TEST(Matmul, AllInNz) { CheckProducts<Matmul<InGm<half, NZ>, InGm<half, NZ>, InGm<float, NZ>>>(); }
TEST(Matmul, OnCubeCores) { CheckProducts<MatmulImpl<InGm<half>, InGm<half>, InGm<float>>>(); }

// One product of 40 x 48 x 64, on the first vector core.
struct Scene {
  template <class Object = Usual>
  std::function<void()> Kernel(const std::function<void(Object&)>& body, bool on_both = false) const {
    return [this, body, on_both] {
      TPipe pipe;
      Object product;
      REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
      product.SetTensorA(a_gm);
      product.SetTensorB(b_gm);
      if (on_both || GetBlockIdx() == 0) body(product);
    };
  }
  void ExpectResult(int pitch = 48) const {
    ExpectProduct<float>(a, b, {}, [&](int row, int column) { return c.data[row * pitch + column]; });
  }

  TCubeTiling tiling = TilingFor(40, 48, 64);
  Dense a = Dense::Of<half>(40, 64, 1), b = Dense::Of<half>(64, 48, 2);
  Gm<half> a_gm{a.values}, b_gm{b.values};
  Gm<float> c{Values(40 * 50)};
};

TEST(Matmul, AddsATileToTheOneBefore) {
  Scene s;
  s.tiling = TilingFor(40, 48, 64, 1, 48, 48);
  OnCores(1, s.Kernel<Usual>([&](Usual& product) {
    product.SetOrgShape(40, 48, 64, 64, 50);
    for (int k = 0; k < 64; k += 16) {
      product.SetSingleShape(-1, -1, 16);
      product.SetTensorA(s.a_gm[k]);
      product.SetTensorB(s.b_gm[k * 48]);
      EXPECT_TRUE(product.Iterate(k > 0));
    }
    product.GetTensorC(s.c);
    EXPECT_FALSE(product.Iterate());
  }));
  s.ExpectResult(50);
}

TEST(Matmul, WritesTilesOneAfterAnother) {
  const Scene s;
  OnCores(1, s.Kernel<Usual>([&](Usual& product) { product.IterateAll(s.c, 0, true); }));
  ExpectProduct<float>(s.a, s.b, {}, [&](int row, int column) {
    return column < 32 ? s.c.data[row * 32 + column] : s.c.data[40 * 32 + row * 16 + column - 32];
  });
}

TEST(Matmul, SharedFactorsGiveOneProduct) {
  using Shared = Matmul<InGm<half, ND, true>, InGm<half, ND, true>, InGm<float>>;
  const Scene s;
  const auto add = [&](Shared& product) { product.IterateAll(s.c, 1); };
  OnCores(1, s.Kernel<Shared>(add, true));
  s.ExpectResult();
  EXPECT_THAT(FailureOf(s.Kernel<Shared>(add)),
              HasSubstr("both vector cores must ask for the product, but vector core 1 has exited"));
}

TEST(Matmul, TakesFactorsFromUbAndTscm) {
  using OnChip = Matmul<MatmulType<TPosition::VECOUT, ND, half>, MatmulType<TPosition::TSCM, NZ, half>,
                        MatmulType<TPosition::VECIN, ND, float>>;
  const Scene s;
  OnCores(1, s.Kernel<OnChip>([&](OnChip& product) {
    TSCM<TPosition::GM> queue;
    GetTPipePtr()->InitBuffer(queue, 1, 64 * 48 * sizeof(half));
    const auto b = queue.AllocTensor<half>();
    DataCopy(b, s.b_gm, Nd2NzParams{1, 64, 48, 0, 48, 64, 1, 0});
    queue.EnQue(b);
    product.SetTensorA(Ub<half>(s.a.values));
    product.SetTensorB(queue.DeQue<half>());
    const auto c = Filled<float>(40 * 48);
    product.IterateAll(c);
    DataCopy(s.c, c, 40 * 48);
  }));
  s.ExpectResult();
}

TEST(Matmul, TakesAVectorAndSizesThatAreFixedWhenCompiled) {
  using Row = InGm<half, VECTOR>;
  static constexpr auto kSizes = GetMatmulApiTiling<Row, InGm<half>, InGm<float>, InGm<float>>(
      GetMMConfig<MatmulConfigMode::CONFIG_NORM>({1, 48, 64, 16, 16, 64}));
  const Scene s;
  OnCores(1, [&] {
    Usual other;
    Matmul<Row, InGm<half>, InGm<float>, InGm<float>, kSizes, MatmulCallBackFunc<nullptr, nullptr, nullptr>>
        product;
    REGIST_MATMUL_OBJ(nullptr, nullptr, other, &s.tiling, product, static_cast<TCubeTiling*>(nullptr));
    product.SetTensorA(s.a_gm[GetBlockIdx() * 64]);
    product.SetTensorB(s.b_gm);
    product.IterateAll(s.c[GetBlockIdx() * 48]);
  });
  ExpectProduct<float>({2, 64, s.a.values}, s.b, {},
                       [&](int row, int column) { return s.c.data[row * 48 + column]; });
}

TEST(Matmul, ScalesIntegerSums) {
  const Dense a = Dense::Of<int8_t>(20, 40, 1);
  Dense b = Dense::Of<int8_t>(40, 50, 2);
  const Gm<int8_t> a_gm(a.values), b_gm(b.values);
  const Gm<uint64_t> scales{Values(50)};
  for (int i = 0; i < 50; ++i) scales.data[i] = std::bit_cast<uint32_t>(0x1p-9F * (i + 1));
  const Gm<half> c{Values(2000)};
  const TCubeTiling tiling = TilingFor(20, 50, 40);
  OnCores(1, [&] {
    MatmulImpl<InGm<int8_t>, InGm<int8_t>, InGm<half>, InGm<int32_t>> product;
    product.Init(&tiling);
    product.SetTensorA(a_gm);
    product.SetTensorB(b_gm);
    product.SetQuantScalar(scales.data[0]);
    product.IterateAll(c);
    product.SetQuantVector(scales);
    while (product.Iterate()) product.GetTensorC(c[1000]);
  });
  for (double& value : b.values) value *= 0x1p-9;
  ExpectProduct<half>(a, b, {}, [&](int row, int column) { return c.data[row * 50 + column]; });
  for (int i = 0; i < 2000; ++i) b.values[i] *= i % 50 + 1;
  ExpectProduct<half>(a, b, {}, [&](int row, int column) { return c.data[1000 + row * 50 + column]; });
}

// Each core adds a slice of the depth to one result, and then all write the same large product.
TEST(Matmul, GivesTheSameBitsOnAnyNumberOfThreads) {
  constexpr int kM = 270, kN = 520, kK = 24;
  const Dense a = Dense::Of<half>(kM, kK, 1), b = Dense::Of<half>(kK, kN, 2);
  const Gm<half> a_gm(a.values), b_gm(b.values);
  const TCubeTiling tiling = TilingFor(kM, kN, kK, 1, 128, 256);
  const auto run = [&](int threads) {
    const Gm<float> c{Values(2 * kM * kN)};
    foothillSetNumThreads(threads);
    OnCores(3, [&] {
      Usual product;
      REGIST_MATMUL_OBJ(nullptr, nullptr, product, &tiling);
      product.SetTensorA(a_gm);
      product.SetTensorB(b_gm);
      if (GetBlockIdx() == 5) product.IterateAll(c[kM * kN]);
      product.SetTail(-1, -1, 4);
      product.SetTensorA(a_gm[GetBlockIdx() * 4]);
      product.SetTensorB(b_gm[GetBlockIdx() * 4 * kN]);
      product.IterateAll(c, 1);
    });
    return c.Contents();
  };
  const int before = foothillGetNumThreads();
  const Values alone = run(1);
  for (const int threads : {2, 5}) EXPECT_TRUE(run(threads) == alone);
  foothillSetNumThreads(before);
  for (const int first : {0, kM * kN})
    ExpectProduct<float>(a, b, {}, [&](int row, int column) { return alone[first + row * kN + column]; });
}

TEST(MatmulChecker, RefusesATilingThatDisagreesWithItsUse) {
  using Mistake = std::function<void(Scene&, Usual&)>;
  const auto with_tiling = [](int32_t TCubeTiling::*field, int32_t value) -> Mistake {
    return [=](Scene& s, Usual& product) {
      TCubeTiling tiling = s.tiling;
      tiling.*field = value;
      product.Init(&tiling);
    };
  };
  const std::pair<Mistake, const char*> mistakes[] = {
      {with_tiling(&TCubeTiling::baseM, 2048),
       "2048 x 32, but L0C holds 32768 sums; A and B hold half [tiling]"},
      {with_tiling(&TCubeTiling::baseN, 0), "positive multiples of 16"},
      {with_tiling(&TCubeTiling::baseK, 2048), "but L0B holds 32768 elements of B"},
      {with_tiling(&TCubeTiling::singleCoreK, 0), "M, N and K are 40, 48 and 0"},
      {with_tiling(&TCubeTiling::N, 32),
       "C is stored as 40 x 48, but the tiling or SetOrgShape makes the whole 40 x 32"},
      {with_tiling(&TCubeTiling::singleCoreM, 64), "A (the 5120 bytes from GmAlloc"},
      {[](Scene&, Usual& product) { product.SetTail(-7); }, "M, N and K are -7"},
      {[](Scene& s, Usual& product) { product.GetTensorC(s.c); }, "Iterate has not been called"},
      {[](Scene& s, Usual& product) {
         product.Iterate<false>();
         for (int i = 0; i < 7; ++i) product.GetTensorC<false>(s.c);
       },
       "the product has only 6"},
      {[](Scene&, Usual& product) { product.Iterate(true); }, "is to be added to the one before"},
      {[](Scene&, Usual& product) { product.IterateAll(Filled<float>(2000), 1); },
       "only writes to GM can be atomic"},
      {[](Scene& s, Usual&) { Usual().IterateAll(s.c); }, "this object has no tiling"},
      {[](Scene& s, Usual&) {
         Usual product;
         product.Init(&s.tiling);
         product.Iterate();
       },
       "SetTensorA has not been called"},
      {[](Scene& s, Usual&) {
         MatmulImpl<InGm<half>, InGm<half>, InGm<float>> product;
         product.Init(&s.tiling);
         product.Iterate();
       },
       "only a cube core can do this"},
  };
  for (const auto& mistake : mistakes) {
    Scene s;
    testing::internal::CaptureStderr();
    EXPECT_THAT(FailureOf(s.Kernel<Usual>([&](Usual& product) {
                  mistake.first(s, product);
                  product.IterateAll(s.c);
                })),
                HasSubstr(mistake.second));
    testing::internal::GetCapturedStderr();
  }
}

TEST(MatmulChecker, NeedsACubeCoreToServe) {
  const Scene s;
  const auto kernel = s.Kernel<Usual>([&](Usual& product) { product.IterateAll(s.c); });
  EXPECT_THAT(FailureOf([&] { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIV_ONLY), kernel(); }),
              HasSubstr("needs a cube core"));
  EXPECT_THAT(FailureOf([&] { KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY), kernel(); }),
              HasSubstr("use MatmulImpl"));
  EXPECT_THAT(FailureOf([&] {
                Usual product;
                product.Init(&s.tiling);
                product.Iterate();
              }),
              HasSubstr("it needs REGIST_MATMUL_OBJ"));
  EXPECT_THAT(s.c.Contents(), Each(0));
}

TEST(MatmulChecker, WarnsOfWhatTheHostDidNotKnow) {
  Scene s;
  s.tiling.isBias = 0;
  s.tiling.usedCoreNum = 3;
  const auto kernel = s.Kernel<Usual>([&](Usual& product) {
    REGIST_MATMUL_OBJ(nullptr, s.c.data, product);
    product.SetBias(Filled<float>(48, 1));
    product.IterateAll(s.c);
    product.SetTail(0, 0);
  });
  EXPECT_THAT(WarningsOf(kernel),
              AllOf(HasSubstr("the workspace has 8000 bytes"), HasSubstr("isBias is 0, so no bias is added"),
                    HasSubstr("among 3 cores, but blockDim 1 gives only 2 vector cores"),
                    HasSubstr("stands for a whole tile")));
  s.ExpectResult();

  s.tiling = TilingFor(40, 48, 64);
  s.tiling.foothillBitsOfA = 8;
  EXPECT_THAT(WarningsOf(s.Kernel<Usual>([&](Usual& product) { product.Iterate(); })),
              HasSubstr("made for elements of 8 bits"));
  s.tiling = TilingFor(40, 48, 64);
  s.tiling.depthB1 = 300;
  EXPECT_THAT(WarningsOf(s.Kernel<Usual>([&](Usual& product) { product.Iterate(); })),
              HasSubstr("bytes in L1, which holds 524288"));
}

}  // namespace
}  // namespace ascendc_test
