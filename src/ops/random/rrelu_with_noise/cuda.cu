#include "cuda/launch.cuh"
#include "cuda/pack.cuh"
#include "cuda/philox.cuh"
#include "ops/random/rrelu_with_noise/plan.h"

namespace foothill::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kPacksInFlight = 2;

struct RReluArgs {
  const void* self;
  void* noise;  // null in evaluation, which uses the middle slope
  void* out;
  int64_t count;
  UniformRange slopes;
  Philox random;
  uint64_t position;
};

// Rounded to T, so that out is self times the noise that the backward pass will read.
template <class T>
__device__ __forceinline__ uint4 DrawNoise(const RReluArgs& a, int64_t index, const PackFloats<T>& x) {
  PackFloats<T> noise;
  const auto words = a.random.Words<kPackSize<T>>(a.position + index);
#pragma unroll
  for (int i = 0; i < kPackSize<T>; ++i) {
    const float slope = a.slopes.middle + static_cast<float>(static_cast<int32_t>(words[i])) * a.slopes.step;
    noise[i] = x[i] <= 0 ? fminf(fmaxf(slope, a.slopes.lowest), a.slopes.highest) : 1;
  }
  return Narrow<T>(noise.data());
}

template <class T>
__global__ void __launch_bounds__(kThreads) ApplySlopes(const RReluArgs a) {
  constexpr int kSize = kPackSize<T>;
  const int64_t first = (int64_t{blockIdx.x} * kThreads * kPacksInFlight + threadIdx.x) * kSize;
  std::array<uint4, kPacksInFlight> packs;
#pragma unroll
  for (int pack = 0; pack < kPacksInFlight; ++pack) {
    const int64_t index = first + pack * kThreads * kSize;
    packs[pack] = LoadPack(static_cast<const T*>(a.self) + index, CountOf(a.count - index));
  }
#pragma unroll
  for (int pack = 0; pack < kPacksInFlight; ++pack) {
    const int64_t index = first + pack * kThreads * kSize;
    const int count = CountOf(a.count - index);
    if (count == 0) return;
    PackFloats<T> x = Widen<T>(packs[pack]);
    if (a.noise != nullptr) {
      const uint4 noise = DrawNoise<T>(a, index, x);
      StorePack(noise, static_cast<T*>(a.noise) + index, count);
      const PackFloats<T> factors = Widen<T>(noise);
#pragma unroll
      for (int i = 0; i < kSize; ++i) x[i] *= factors[i];
    } else {
#pragma unroll
      for (int i = 0; i < kSize; ++i) x[i] = x[i] > 0 ? x[i] : x[i] * a.slopes.middle;
    }
    StoreFloats<kSize>(x.data(), static_cast<T*>(a.out) + index, count);
  }
}

Step Prepare(const RReluPlan& plan, const Workspace& /*workspace*/) {
  return [plan](const Frame& frame) {
    const RReluArgs args{
        frame.Get(plan.self.operand), frame.Get(plan.noise), frame.Get(plan.out), plan.count, plan.slopes,
        Philox(plan.random),          plan.position};
    Visit(FloatTypes{}, plan.out.dtype, [&]<class T>() {
      Launch(ApplySlopes<T>,
             {DivideRoundingUp(plan.count, kThreads * kPacksInFlight * kPackSize<T>), kThreads}, args);
    });
  };
}

const bool kIsRegistered =
    Register<RReluPlan, Prepare>({"aclnnRReluWithNoise", "aclnnInplaceRReluWithNoise"});

}  // namespace
}  // namespace foothill::cuda
