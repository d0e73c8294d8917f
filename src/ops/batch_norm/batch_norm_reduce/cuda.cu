// x is [outer, channels, inner]. However few the channels, each is split until the chip is full, and a second
// kernel adds the partial sums in order.
#include <numeric>

#include "cuda/side.cuh"
#include "cuda/team.cuh"
#include "ops/batch_norm/batch_norm_reduce/plan.h"

namespace foothill::cuda {
namespace {

constexpr int kThreads = 256;
constexpr int kBlocksPerMultiprocessor = 4;
constexpr int64_t kResidentThreads = kMultiprocessors * kBlocksPerMultiprocessor * kThreads;
constexpr int kPacksInFlight = 4;
// Bounds the chains of float additions, and so the rounding error.
constexpr int64_t kMostPacksPerThread = 128;

struct ReduceArgs {
  __device__ __forceinline__ void Finish(int64_t channel, Pair<double> sums) const {
    sum.WriteOne(channel, static_cast<float>(sums.first));
    square_sum.WriteOne(channel, static_cast<float>(sums.second));
  }

  const void* x;
  Side sum, square_sum;
  int64_t numel, channels, inner;
  // A channel is cut into rows of packs: its planes, or by columns, joined rows of x.
  int64_t packs_per_row;
  Partition splits;  // of a channel's packs, or by columns, of the rows
  Teams teams;       // by planes: one for each channel of each split
  Partition tiles;   // by columns: of a row's packs

  Pair<float>* partials;  // [slots][channels][partials_per_slot]; null if one team sums a whole channel
  int64_t slots, partials_per_slot;
  Teams finishers;
};

// Packs are aligned in x and not in their plane, so that planes of odd size still take wide loads.
template <class T>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor) SumPlanes(const ReduceArgs a) {
  constexpr int kSize = kPackSize<T>;
  Team team(a.teams);
  if (team.index() >= a.teams.count) return;
  const int64_t channel = team.index() % a.channels;
  const Range packs = PartOf(a.splits, team.index() / a.channels);
  const int64_t row_length = a.channels * a.inner;
  const int64_t plane_step = team.size() / a.packs_per_row * row_length;
  const int64_t pack_step = team.size() % a.packs_per_row;
  const int64_t own = packs.begin + team.lane();
  int64_t plane = own / a.packs_per_row * row_length + channel * a.inner;
  int64_t pack = own % a.packs_per_row;

  Pair<double> sums{0, 0};
  for (int left = CountOf(packs.end - own); left > 0; left -= kPacksInFlight * team.size()) {
    std::array<uint4, kPacksInFlight> loaded;
#pragma unroll
    for (int i = 0; i < kPacksInFlight; ++i) {
      const int64_t aligned = (plane & -kSize) + pack * kSize;
      const int64_t begin = pack == 0 ? plane : aligned;
      const int64_t end = std::min(aligned + kSize, plane + a.inner);
      loaded[i] = LoadPack(static_cast<const T*>(a.x) + begin,
                           i * team.size() < left ? static_cast<int>(end - begin) : 0);
      plane += plane_step;
      pack += pack_step;
      if (pack >= a.packs_per_row) {
        pack -= a.packs_per_row;
        plane += row_length;
      }
    }
    Pair<float> subtotal{0, 0};
#pragma unroll
    for (const uint4 words : loaded) {
#pragma unroll
      for (const float x : Widen<T>(words)) subtotal = {subtotal.first + x, fmaf(x, x, subtotal.second)};
    }
    sums += subtotal;
  }
  sums = team.Sum(sums);
  if (team.lane() != 0) return;
  if (a.partials == nullptr) return a.Finish(channel, sums);
  a.partials[team.index()] = {static_cast<float>(sums.first), static_cast<float>(sums.second)};
}

// For channels-last data and small planes. A thread stays in one pack of columns, and a block's lines of
// threads take turns at the rows.
template <class T>
__global__ void __launch_bounds__(kThreads, kBlocksPerMultiprocessor) SumColumns(const ReduceArgs a) {
  constexpr int kSize = kPackSize<T>;
  const auto tile_packs = static_cast<unsigned>(a.tiles.size);
  const unsigned lines = blockDim.x / tile_packs;
  const int64_t split = blockIdx.x / a.tiles.count;
  const Range tile = PartOf(a.tiles, blockIdx.x % a.tiles.count);
  const Range rows = PartOf(a.splits, split);
  const int64_t width = a.packs_per_row * kSize;
  const int64_t pack = tile.begin + threadIdx.x % tile_packs;
  // The last joined row may be incomplete.
  const int64_t end = pack < tile.end ? std::min(rows.end * width, a.numel) : 0;
  const int64_t step = lines * width;

  std::array<Pair<float>, kSize> sums{};
  for (int64_t index = (rows.begin + threadIdx.x / tile_packs) * width + pack * kSize; index < end;) {
    std::array<uint4, kPacksInFlight> loaded;
#pragma unroll
    for (int i = 0; i < kPacksInFlight; ++i, index += step) {
      loaded[i] = LoadPack(static_cast<const T*>(a.x) + index, CountOf(end - index));
    }
#pragma unroll
    for (const uint4 words : loaded) {
      const PackFloats<T> x = Widen<T>(words);
#pragma unroll
      for (int i = 0; i < kSize; ++i) sums[i] = {sums[i].first + x[i], fmaf(x[i], x[i], sums[i].second)};
    }
  }

  auto* of_lines = reinterpret_cast<Pair<float>*>(shared_memory);
#pragma unroll
  for (int i = 0; i < kSize; ++i) of_lines[threadIdx.x * kSize + i] = sums[i];
  __syncthreads();
  for (unsigned column = threadIdx.x; column < (tile.end - tile.begin) * kSize; column += blockDim.x) {
    Pair<double> total{0, 0};
    for (unsigned line = 0; line < lines; ++line) total += of_lines[line * tile_packs * kSize + column];
    a.partials[split * width + tile.begin * kSize + column] = {static_cast<float>(total.first),
                                                               static_cast<float>(total.second)};
  }
}

__global__ void __launch_bounds__(Teams::kLargest) AddPartials(const ReduceArgs a) {
  Team team(a.finishers);
  const int64_t channel = team.index();
  if (channel >= a.channels) return;
  Pair<double> sums{0, 0};
  for (int64_t i = team.lane(); i < a.slots * a.partials_per_slot; i += team.size()) {
    const int64_t slot = i / a.partials_per_slot;
    sums += a.partials[(slot * (a.channels - 1) + channel) * a.partials_per_slot + i];
  }
  sums = team.Sum(sums);
  if (team.lane() == 0) a.Finish(channel, sums);
}

// `threads` share each of `items`' splits, and `copies` such groups work side by side.
Partition Split(int64_t items, int64_t threads, int64_t copies) {
  const int64_t per_thread = DivideRoundingUp(items, threads);
  const int64_t wanted =
      ItemsPerWorker(per_thread * threads * copies, kResidentThreads, kMostPacksPerThread / 2);
  return Partition::Into(items, per_thread / std::max<int64_t>(wanted, kPacksInFlight), threads);
}

Grid CutIntoPlanes(ReduceArgs& args, int64_t outer, int64_t pack_size) {
  args.packs_per_row = DivideRoundingUp(args.inner, pack_size) + (args.inner % pack_size != 0 ? 1 : 0);
  const int64_t packs = outer * args.packs_per_row;
  const int size = Teams::SizeFor(std::min<int64_t>(DivideRoundingUp(packs, kPacksInFlight), kThreads));
  args.splits = Split(packs, size, args.channels);
  args.teams = {args.splits.count * args.channels, size};
  args.slots = args.splits.count > 1 ? args.splits.count : 0;
  args.partials_per_slot = 1;
  return args.teams.ToGrid();
}

Grid CutIntoColumns(ReduceArgs& args, int64_t outer, int64_t pack_size) {
  // Rows are joined until they are whole packs, so that three channels take wide loads too.
  const int64_t row_length = args.channels * args.inner;
  const int64_t joined = pack_size / std::gcd(row_length, pack_size);
  const int64_t rows = DivideRoundingUp(outer, joined);
  args.packs_per_row = joined * row_length / pack_size;
  const int64_t fewest_lines = std::min<int64_t>(DivideRoundingUp(rows, kPacksInFlight), 16);
  args.tiles = Partition::AtMost(args.packs_per_row, kThreads / fewest_lines);
  const int64_t lines = std::min(kThreads / args.tiles.size, rows);
  args.splits = Split(rows, lines, args.tiles.count * kThreads / lines);
  args.slots = args.splits.count * joined;
  args.partials_per_slot = args.inner;
  const auto threads = static_cast<int>(lines * args.tiles.size);
  return {args.splits.count * args.tiles.count, threads, threads * pack_size * sizeof(Pair<float>)};
}

Step Prepare(const BatchNormReducePlan& plan, const Workspace& workspace) {
  const ChannelGrid& shape = plan.sums.grid;
  const int64_t outer = shape.outer.total;
  const Operand x = plan.sums.x;
  ReduceArgs geometry{
      .numel = outer * shape.row_length(), .channels = shape.channels.total, .inner = shape.inner.total};
  const bool by_columns = geometry.inner == 1 || (geometry.inner < 256 && outer >= 32);
  const auto pack_size = static_cast<int64_t>(sizeof(uint4)) / ElementSize(x.dtype);
  const Grid grid = (by_columns ? CutIntoColumns : CutIntoPlanes)(geometry, outer, pack_size);
  const int64_t per_channel = geometry.slots * geometry.partials_per_slot;
  geometry.finishers = {geometry.channels,
                        Teams::SizeFor(std::clamp<int64_t>(per_channel / 4, 1, Teams::kLargest))};
  const auto partials = workspace.Book<Pair<float>>(per_channel * geometry.channels);

  return [=, sum = plan.sum, square_sum = plan.square_sum](const Frame& frame) {
    ReduceArgs args = geometry;
    args.x = frame.Get(x);
    args.sum = Side::Of(sum, frame);
    args.square_sum = Side::Of(square_sum, frame);
    args.partials = frame.Get(partials);
    Visit(FloatTypes{}, x.dtype,
          [&]<class T>() { Launch(by_columns ? SumColumns<T> : SumPlanes<T>, grid, args); });
    if (args.partials != nullptr) Launch(AddPartials, args.finishers.ToGrid(), args);
  };
}

const bool kIsRegistered = Register<BatchNormReducePlan, Prepare>({"aclnnBatchNormReduce"});

}  // namespace
}  // namespace foothill::cuda
