// The planner's own steps: copies between strided tensors and the workspace, and fills.
#include <cstdlib>

#include "cuda/launch.cuh"
#include "cuda/side.cuh"
#include "plan/staging.h"

namespace foothill::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kPerThread = 4;
constexpr int kTile = 32;
constexpr int kTilePitch = kTile + 1;  // so that a column of a tile lies in different banks

struct Axis {
  int64_t size = 1;
  int64_t to_stride = 0;
  int64_t from_stride = 0;
};

struct Offsets {
  int64_t to = 0;
  int64_t from = 0;
};

struct CopyArgs {
  // Axes of size 1 are dropped, so a count below kMaxExtent has no more than this.
  static constexpr int kMostAxes = 56;

  // Where element `index` of the axes from `first` on lies in each view.
  __device__ __forceinline__ Offsets Locate(int64_t index, int first) const {
    Offsets offsets;
    for (int axis = first; axis < rank; ++axis) {
      const int64_t outer = axis + 1 < rank ? index / axes[axis].size : 0;
      const int64_t position = index - outer * axes[axis].size;
      offsets.to += position * axes[axis].to_stride;
      offsets.from += position * axes[axis].from_stride;
      index = outer;
    }
    return offsets;
  }

  void* to;
  const void* from;
  int64_t count;
  int rank;
  std::array<Axis, kMostAxes> axes;  // innermost first
};

template <class Element>
__global__ void __launch_bounds__(kThreads) CopyElements(const __grid_constant__ CopyArgs a) {
  const int64_t first = int64_t{blockIdx.x} * kThreads * kPerThread + threadIdx.x;
  std::array<Element, kPerThread> values{};
  std::array<int64_t, kPerThread> targets{};
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) {
    if (first + i * kThreads >= a.count) break;
    const Offsets offsets = a.Locate(first + i * kThreads, 0);
    values[i] = static_cast<const Element*>(a.from)[offsets.from];
    targets[i] = offsets.to;
  }
#pragma unroll
  for (int i = 0; i < kPerThread; ++i) {
    if (first + i * kThreads < a.count) static_cast<Element*>(a.to)[targets[i]] = values[i];
  }
}

// Axis 0 is the destination's innermost and axis 1 the source's. Tiles turn in shared memory, so that both
// sides are coalesced.
template <class Element>
__global__ void __launch_bounds__(kThreads) CopyTransposed(const __grid_constant__ CopyArgs a) {
  const Axis across = a.axes[0];
  const Axis down = a.axes[1];
  const int64_t tiles_across = DivideRoundingUp(across.size, kTile);
  const int64_t tiles_down = DivideRoundingUp(down.size, kTile);
  const int64_t left = blockIdx.x % tiles_across * kTile;
  const int64_t top = blockIdx.x / tiles_across % tiles_down * kTile;
  const Offsets offsets = a.Locate(blockIdx.x / tiles_across / tiles_down, 2);
  const auto* from = static_cast<const Element*>(a.from) + offsets.from;
  auto* to = static_cast<Element*>(a.to) + offsets.to;
  auto* tile = reinterpret_cast<uint32_t*>(shared_memory);
  const int lane = static_cast<int>(threadIdx.x % kTile);
  const int first_line = static_cast<int>(threadIdx.x / kTile);
#pragma unroll
  for (int i = 0; i < kTile; i += kThreads / kTile) {
    const int line = first_line + i;
    if (left + line >= across.size || top + lane >= down.size) continue;
    tile[line * kTilePitch + lane] =
        from[(left + line) * across.from_stride + (top + lane) * down.from_stride];
  }
  __syncthreads();
#pragma unroll
  for (int i = 0; i < kTile; i += kThreads / kTile) {
    const int line = first_line + i;
    if (left + lane >= across.size || top + line >= down.size) continue;
    to[(left + lane) * across.to_stride + (top + line) * down.to_stride] =
        static_cast<Element>(tile[lane * kTilePitch + line]);
  }
}

// In the destination's memory order, with neighbours merged where both views allow it.
CopyArgs MergeAxes(const Layout& to, const Layout& from) {
  CopyArgs args{.count = to.numel()};
  const Order order = to.MemoryOrder();
  for (auto dim = order.rbegin(); dim != order.rend(); ++dim) {
    const Axis axis{to.sizes[*dim], to.strides[*dim], from.strides[*dim]};
    if (axis.size == 1) continue;
    Axis& inner = args.axes[std::max(args.rank - 1, 0)];
    if (args.rank > 0 && axis.to_stride == inner.size * inner.to_stride &&
        axis.from_stride == inner.size * inner.from_stride) {
      inner.size *= axis.size;
    } else {
      args.axes[args.rank++] = axis;
    }
  }
  return args;
}

bool BringSourceAxisSecond(CopyArgs& args) {
  constexpr int64_t kShortest = 8;
  if (args.axes[0].size < kShortest || std::abs(args.axes[0].from_stride) <= 1) return false;
  for (int axis = 1; axis < args.rank; ++axis) {
    if (args.axes[axis].size < kShortest || std::abs(args.axes[axis].from_stride) != 1) continue;
    std::swap(args.axes[1], args.axes[axis]);
    return true;
  }
  return false;
}

// Counts in packs of `pack_size` elements from now on, if both views consist of whole ones.
bool RegroupIntoPacks(CopyArgs& args, int64_t pack_size) {
  const Axis& inner = args.axes[0];
  bool whole =
      inner.to_stride == 1 && inner.from_stride == 1 && inner.size % pack_size == 0 &&
      (reinterpret_cast<uintptr_t>(args.to) | reinterpret_cast<uintptr_t>(args.from)) % sizeof(uint4) == 0;
  for (int axis = 1; axis < args.rank; ++axis) {
    whole =
        whole && args.axes[axis].to_stride % pack_size == 0 && args.axes[axis].from_stride % pack_size == 0;
  }
  if (!whole) return false;
  args.count /= pack_size;
  args.axes[0].size /= pack_size;
  for (int axis = 1; axis < args.rank; ++axis) {
    args.axes[axis].to_stride /= pack_size;
    args.axes[axis].from_stride /= pack_size;
  }
  return true;
}

template <class Element>
void LaunchCopy(CopyArgs args) {
  if (BringSourceAxisSecond(args)) {
    const int64_t across = args.axes[0].size;
    const int64_t down = args.axes[1].size;
    const int64_t tiles = DivideRoundingUp(across, kTile) * DivideRoundingUp(down, kTile);
    return Launch(CopyTransposed<Element>,
                  {tiles * (args.count / across / down), kThreads, sizeof(uint32_t) * kTile * kTilePitch},
                  args);
  }
  const auto kernel =
      RegroupIntoPacks(args, kPackSize<Element>) ? CopyElements<uint4> : CopyElements<Element>;
  Launch(kernel, {DivideRoundingUp(args.count, kThreads * kPerThread), kThreads}, args);
}

Step PrepareCopy(const CopyPlan& plan, const Workspace& /*workspace*/) {
  const Operand to = plan.to.operand;
  const Operand from = plan.from.operand;
  Check(to.dtype == from.dtype && FloatTypes::Has(to.dtype), ACL_ERROR_INTERNAL_ERROR,
        "there is no CUDA kernel that copies ", from.dtype, " to ", to.dtype);
  return [to, from, geometry = MergeAxes(plan.to.layout, plan.from.layout)](const Frame& frame) {
    CopyArgs args = geometry;
    args.to = frame.Get(to);
    args.from = frame.Get(from);
    to.dtype == ACL_FLOAT ? LaunchCopy<uint32_t>(args) : LaunchCopy<uint16_t>(args);
  };
}

struct FillArgs {
  Side target;
  int64_t count;
  float value;
};

__global__ void __launch_bounds__(kThreads) FillElements(const FillArgs a) {
  if (ThreadInGrid() < a.count) a.target.WriteOne(ThreadInGrid(), a.value);
}

Step PrepareFill(const FillPlan& plan, const Workspace& /*workspace*/) {
  Check(FloatTypes::Has(plan.target.operand.dtype), ACL_ERROR_INTERNAL_ERROR,
        "there is no CUDA kernel that fills ", plan.target.operand.dtype);
  return [plan](const Frame& frame) {
    Launch(FillElements, Grid::Covering(plan.count, kThreads),
           {Side::Of(plan.target, frame), plan.count, static_cast<float>(plan.value)});
  };
}

const bool kCopyIsRegistered = Register<CopyPlan, PrepareCopy>();
const bool kFillIsRegistered = Register<FillPlan, PrepareFill>();

}  // namespace
}  // namespace foothill::cuda
