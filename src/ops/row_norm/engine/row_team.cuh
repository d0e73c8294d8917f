// How both passes of the row norms walk their rows on a GPU. A team takes a band of rows, and each thread
// stays in the same 16 columns, so that a row is read once and all that belongs to a column lives in
// registers.
#pragma once

#include <cuda_pipeline_primitives.h>

#include "cuda/side.cuh"
#include "cuda/team.cuh"
#include "plan/planner.h"

namespace foothill::cuda {

constexpr int kColumnsPerThread = 16;
// Each thread has this many packs of the rows ahead on their way into shared memory.
constexpr int kPacksAhead = 8;

// One thread's share of a row.
using RowFloats = std::array<float, kColumnsPerThread>;

// A row too wide for one team is cut into runs, and what depends on the whole row takes a pass of its own.
enum class Pass { kOnly, kMeasureRuns, kApplyToRuns };

struct RowCut {
  explicit RowCut(int64_t width)
      : runs(Partition::AtMost(width, Teams::kLargest * kColumnsPerThread, kColumnsPerThread)),
        team_size(Teams::SizeFor(DivideRoundingUp(runs.size, kColumnsPerThread))) {}

  // Registers allow Teams::kLargest threads on a multiprocessor.
  int64_t RowsPerTeam(int64_t rows, int64_t most) const {
    return ItemsPerWorker(rows * runs.count, kMultiprocessors * (Teams::kLargest / team_size), most);
  }

  Teams TeamsFor(int64_t bands) const { return {bands * runs.count, team_size}; }

  Partition runs;
  int team_size;
};

constexpr int kMergeThreads = 128;

// `merge` has a thread for each of `split_rows`, which combines what its runs measured. With none, there is
// one pass.
template <class Args>
void LaunchPasses(void (*kernel)(Args), void (*merge)(Args), int64_t split_rows, Args args) {
  const Grid grid = args.teams.ToGrid(kPacksAhead * sizeof(uint4));
  args.pass = Pass::kOnly;
  if (split_rows > 0) {
    args.pass = Pass::kMeasureRuns;
    Launch(kernel, grid, args);
    Launch(merge, Grid::Covering(split_rows, kMergeThreads), args);
    args.pass = Pass::kApplyToRuns;
  }
  Launch(kernel, grid, args);
}

struct RowsAt {
  static RowsAt Of(const Rows& rows, const Frame& frame) { return {frame.Get(rows.operand), rows.stride}; }

  template <class T>
  __device__ __forceinline__ T* Row(int64_t row) const {
    return static_cast<T*>(data) + row * stride;
  }

  void* data;
  int64_t stride;
};

// The columns of one thread: a few packs, a whole team's width apart.
template <class T>
class Columns {
 public:
  static constexpr int kSize = kPackSize<T>;
  static constexpr int kPacks = kColumnsPerThread / kSize;

  __device__ __forceinline__ Columns(const Team& team, Range run)
      : first_(run.begin + team.lane() * kSize),
        left_(static_cast<int>(run.end - first_)),
        step_(team.size() * kSize) {}

  __device__ __forceinline__ int64_t Start(int pack) const { return first_ + pack * step_ + Hidden(0); }
  // From the thread's first column.
  __device__ __forceinline__ int Offset(int pack) const { return pack == 0 ? 0 : pack * Hidden(step_); }
  __device__ __forceinline__ int Count(int pack) const { return Hidden(left_) - Offset(pack); }
  // Whether element `i` of a RowFloats is part of the row.
  __device__ __forceinline__ bool Has(int i) const { return i % kSize < left_ - i / kSize * step_; }

  // Stores as `Out` the row that starts at `row`.
  template <class Out>
  __device__ __forceinline__ void Store(const RowFloats& values, Out* row) const {
#pragma unroll
    for (int pack = 0; pack < kPacks; ++pack) {
      StoreFloats<kSize>(&values[pack * kSize], row + first_ + Offset(pack), Count(pack));
    }
  }

 private:
  int64_t first_;
  int left_;
  int step_;
};

// Delivers rows of kInputs tensors in order. Asynchronous copies keep memory busy while the team waits for
// its sums. A thread reads only what it has itself copied, so they need no barrier.
template <class T, int kInputs>
class RowPipeline {
 public:
  __device__ __forceinline__ RowPipeline(const Columns<T>& columns, const std::array<RowsAt, kInputs>& inputs,
                                         Range rows)
      : columns_(columns), unrequested_(static_cast<int>(rows.end - rows.begin)) {
#pragma unroll
    for (int input = 0; input < kInputs; ++input) {
      next_[input] = inputs[input].template Row<T>(rows.begin) + columns.Start(0);
      strides_[input] = inputs[input].stride;
    }
#pragma unroll 1
    for (int ahead = 0; ahead < kDepth; ++ahead) Request();
  }

  __device__ __forceinline__ int rows_left() const { return unrequested_ + kDepth; }

  // Columns beyond the row are zero.
  __device__ __forceinline__ std::array<RowFloats, kInputs> Take() {
    __pipeline_wait_prior(kDepth - 1);
    std::array<RowFloats, kInputs> rows;
#pragma unroll
    for (int slot = 0; slot < kPacksPerRow; ++slot) {
      const PackFloats<T> values = Widen<T>(*Slot(slot));
#pragma unroll
      for (int i = 0; i < kSize; ++i) rows[slot / kPacks][slot % kPacks * kSize + i] = values[i];
    }
    Request();
    return rows;
  }

 private:
  static constexpr int kSize = Columns<T>::kSize;
  static constexpr int kPacks = Columns<T>::kPacks;
  static constexpr int kPacksPerRow = kInputs * kPacks;
  static constexpr int kDepth = kPacksAhead / kPacksPerRow;

  // In the stage of the oldest request, which is also where the next one goes.
  __device__ __forceinline__ uint4* Slot(int slot) const {
    const unsigned stage = static_cast<unsigned>(unrequested_) % kDepth;
    return shared_memory + Teams::kSharedPacks + (stage * kPacksPerRow + slot) * blockDim.x + threadIdx.x;
  }

  __device__ __forceinline__ void Request() {
    if (unrequested_ > 0) {
#pragma unroll
      for (int slot = 0; slot < kPacksPerRow; ++slot) {
        const T* source = next_[slot / kPacks] + columns_.Offset(slot % kPacks);
        const int count = columns_.Count(slot % kPacks);
        if (IsWholePack(source, count)) {
          __pipeline_memcpy_async(Slot(slot), source, sizeof(uint4));
        } else {
          *Slot(slot) = GatherPack(source, count);
        }
      }
#pragma unroll
      for (int input = 0; input < kInputs; ++input) next_[input] += strides_[input];
    }
    --unrequested_;
    __pipeline_commit();  // Even when empty, so that the wait always counts the same number.
  }

  Columns<T> columns_;
  std::array<const T*, kInputs> next_;
  std::array<int64_t, kInputs> strides_;
  int unrequested_;
};

}  // namespace foothill::cuda
