// One product of halves, 1024 on each side: by aclnnMm, by the Matmul object, and by the low-level calls.
#include <benchmark/benchmark.h>

#include <random>

#include "acl/acl.h"
#include "aclnnop/aclnn_mm.h"
#include "ascendc/lib/matmul_intf.h"
#include "ascendc/tikicpulib.h"
#include "ascendc/tiling/tiling_api.h"
#include "checker_cost.h"

namespace {

using namespace AscendC;

constexpr int kSide = 1024;

struct Square : GlobalTensor<half> {
  Square() {
    auto* data = static_cast<half*>(GmAlloc(sizeof(half) * kSide * kSide));
    static std::minstd_rand generator(1);
    for (int i = 0; i < kSide * kSide; ++i) data[i] = std::uniform_real_distribution<float>(-1, 1)(generator);
    SetGlobalBuffer(data, kSide * kSide);
  }
  aclTensor* Describe() const {
    const int64_t shape[] = {kSide, kSide};
    return aclCreateTensor(shape, 2, ACL_FLOAT16, nullptr, 0, ACL_FORMAT_ND, shape, 2, GetPhyAddr());
  }
};
struct Squares {
  Square a, b, c;
};
const Squares& TheSquares() {
  static const Squares squares;
  return squares;
}

void ProductByAclnnMm(benchmark::State& state) {
  const Squares& s = TheSquares();
  aclrtSetDevice(0);
  aclTensor* tensors[] = {s.a.Describe(), s.b.Describe(), s.c.Describe()};
  while (state.KeepRunning()) {
    uint64_t bytes = 0;
    aclOpExecutor* executor = nullptr;
    if (aclnnMmGetWorkspaceSize(tensors[0], tensors[1], tensors[2], 0, &bytes, &executor) != 0 ||
        aclnnMm(nullptr, bytes, executor, nullptr) != 0 || aclrtSynchronizeDevice() != 0) {
      state.SkipWithError(aclGetRecentErrMsg());
    }
  }
  for (const aclTensor* tensor : tensors) aclDestroyTensor(tensor);
}
BENCHMARK(ProductByAclnnMm)->UseRealTime()->Unit(benchmark::kMillisecond);

void ProductByMatmul(benchmark::State& state, int cores, bool by_tiles) {
  const Squares& s = TheSquares();
  matmul_tiling::MultiCoreMatmulTiling chooser;
  chooser.SetDim(cores);
  chooser.SetShape(kSide, kSide, kSide);
  TCubeTiling tiling;
  chooser.GetTiling(tiling);
  const auto kernel = [&] {
    using Half = MatmulType<TPosition::GM, CubeFormat::ND, half>;
    TPipe pipe;
    Matmul<Half, Half, Half> product;
    REGIST_MATMUL_OBJ(&pipe, GetSysWorkSpacePtr(), product, &tiling);
    if (GetBlockIdx() >= tiling.usedCoreNum) return;
    const int64_t down = kSide / tiling.singleCoreM;
    const int64_t top = GetBlockIdx() % down * tiling.singleCoreM,
                  left = GetBlockIdx() / down * tiling.singleCoreN;
    product.SetTensorA(s.a[top * kSide]);
    product.SetTensorB(s.b[left]);
    if (!by_tiles) return product.IterateAll(s.c[top * kSide + left]);
    while (product.Iterate()) product.GetTensorC(s.c[top * kSide + left]);
  };
  while (state.KeepRunning()) ICPU_RUN_KF(kernel, (tiling.usedCoreNum + 1) / 2);
}
BENCHMARK_CAPTURE(ProductByMatmul, IterateAllOn48Cores, 48, false)
    ->UseRealTime()
    ->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(ProductByMatmul, IterateAllOn1Core, 1, false)->UseRealTime()->Unit(benchmark::kMillisecond);
BENCHMARK_CAPTURE(ProductByMatmul, IterateOn48Cores, 48, true)->UseRealTime()->Unit(benchmark::kMillisecond);

template <TPosition position>
struct Queue : TQue<position, 1> {
  explicit Queue(int64_t bytes) { GetTPipePtr()->InitBuffer(*this, 1, bytes); }
  template <class Fill>
  LocalTensor<half> Pass(const Fill& fill) {
    const auto tensor = this->template AllocTensor<half>();
    fill(tensor);
    this->EnQue(tensor);
    return this->template DeQue<half>();
  }
};

void TileByMmad(const Squares& s) {
  KERNEL_TASK_TYPE_DEFAULT(KERNEL_TYPE_AIC_ONLY);
  constexpr int kM = 128, kN = 256, kK = 128;
  const TPipe pipe;
  Queue<TPosition::A1> a1(2 * kM * kK);
  Queue<TPosition::B1> b1(2 * kK * kN);
  Queue<TPosition::A2> a2(2 * kM * kK);
  Queue<TPosition::B2> b2(2 * kK * kN);
  Queue<TPosition::CO1> c(4 * kM * kN);
  const int64_t top = GetBlockIdx() % (kSide / kM) * kM, left = GetBlockIdx() / (kSide / kM) * kN;
  const auto sums = c.AllocTensor<float>();
  for (int k = 0; k < kSide; k += kK) {
    const auto a_nz = a1.Pass([&](const auto& to) {
      DataCopy(to, s.a[top * kSide + k], Nd2NzParams{1, kM, kK, 0, kSide, kM, 1, 0});
    });
    const auto b_nz = b1.Pass([&](const auto& to) {
      DataCopy(to, s.b[k * kSide + left], Nd2NzParams{1, kK, kN, 0, kSide, kK, 1, 0});
    });
    const auto a = a2.Pass([&](const auto& to) {
      for (int i = 0; i < kM / 16; ++i)
        LoadData(to[i * 16 * kK], a_nz, {i, kK / 16, kM / 16, 0, 0, false, 0});
    });
    const auto b = b2.Pass([&](const auto& to) {
      for (int i = 0; i < kK / 16; ++i) LoadData(to[i * 16 * kN], b_nz, {i, kN / 16, kK / 16, 0, 0, true, 0});
    });
    Mmad(sums, a, b, {kM, kN, kK, 0, false, k == 0});
    a1.FreeTensor(a_nz);
    b1.FreeTensor(b_nz);
    a2.FreeTensor(a);
    b2.FreeTensor(b);
  }
  c.EnQue(sums);
  FixpipeParamsV220 params(kN, kM, kM, kSide, false);
  params.quantPre = F322F16;
  Fixpipe(s.c[top * kSide + left], c.DeQue<float>(), params);
}

void ProductByMmad(benchmark::State& state) {
  const auto kernel = [&s = TheSquares()] { TileByMmad(s); };
  while (state.KeepRunning()) ICPU_RUN_KF(kernel, 32);
}
BENCHMARK(ProductByMmad)->UseRealTime()->Unit(benchmark::kMillisecond);

void CheckerOnMmad(benchmark::State& state) {
  const auto kernel = [&s = TheSquares()] { TileByMmad(s); };
  TimeWithCheckerOnAndOff(state, [&] { LaunchOnNullStream(kernel, 32); });
}
BENCHMARK(CheckerOnMmad);

}  // namespace
