#include "ops/elementwise/engine/engine.h"

#include <boost/container/static_vector.hpp>

#include "core/block_grid.h"
#include "core/parallel.h"
#include "core/partition.h"
#include "core/thread_scratch.h"

namespace foothill {
namespace {

struct Plan : Arithmetic {
  decltype(Formula::kernel) kernel;
  boost::container::static_vector<Operand, kMaxViews> operands;  // the output first
  BlockGrid grid;
  StoreMode mode;
};

// Runs one chunk's blocks. What is already dense and of the kernel's type is used where it lies; the rest
// goes through tiles.
class ChunkRunner {
 public:
  ChunkRunner(const Plan& plan, const Frame& frame) : plan_(plan), frame_(frame) {}

  void operator()(const BlockGrid::Block& block) {
    const Matrix out = Locate(block, 0);
    const bool direct = IsUsable(out, block) && plan_.wrap_dtype == plan_.kernel_dtype;
    ElementwiseRun run{.dtype = plan_.kernel_dtype,
                       .out = direct ? out.data : TileOf(0),
                       .count = block.rows * block.columns,
                       .scalars = &plan_.scalars,
                       .mode = StoreMode::kCached};
    StoreMode mode = plan_.mode;
    for (int view = 1; view < std::ssize(plan_.operands); ++view) {
      run.inputs[view - 1] = Fetch(block, view);
      mode = UnlessInPlace(mode, out.data, Locate(block, view).data);
    }
    if (direct) run.mode = mode;
    plan_.kernel(run);
    if (direct) return;

    Matrix result{run.out, plan_.kernel_dtype, 1, block.columns};
    if (plan_.wrap_dtype != result.dtype && plan_.wrap_dtype != out.dtype) {
      const Matrix wrapped{TileOf(kWrapTile), plan_.wrap_dtype, 1, block.columns};
      Convert(wrapped, result, block.rows, block.columns);
      result = wrapped;
    }
    Deliver(out, result, block, mode);
  }

 private:
  static constexpr int kWrapTile = kMaxViews;

  struct Tile {
    void* data = nullptr;
    std::array<int64_t, 3> holds = {};  // offset, rows and columns
  };

  // Hardware cannot foresee the next block of a transposed input. Fetching it between the rows of this one's
  // result keeps memory reading while it writes.
  void Deliver(const Matrix& out, const Matrix& result, const BlockGrid::Block& block, StoreMode mode) const {
    const int64_t slices = plan_.grid.is_transposed() && mode == StoreMode::kStreamed ? 4 : 1;
    const Partition rows = Partition::Into(block.rows, slices, 1);
    const Partition columns = Partition::Into(block.columns, rows.count, 1);
    for (int64_t slice = 0; slice < rows.count; ++slice) {
      for (int view = 1; slices > 1 && view < std::ssize(plan_.operands); ++view) {
        const Matrix next = Locate(block, view).From(0, block.columns + slice * columns.size);
        if (next.row_stride == 1) PrefetchRows(next.Transposed(), columns.size, block.rows);
      }
      Convert(out.From(rows[slice].begin, 0), result.From(rows[slice].begin, 0), rows[slice].size(),
              block.columns, mode);
    }
  }

  Matrix Locate(const BlockGrid::Block& block, int view) const {
    const Operand& operand = plan_.operands[view];
    return plan_.grid.Locate(block, view, frame_.Get(operand), operand.dtype);
  }

  bool IsUsable(const Matrix& matrix, const BlockGrid::Block& block) const {
    return matrix.dtype == plan_.kernel_dtype && IsDense(matrix, block.rows, block.columns);
  }

  void* TileOf(int view) {
    if (tiles_[view].data == nullptr) tiles_[view].data = scratch_.Take<int64_t>(kTileElements);
    return tiles_[view].data;
  }

  const void* Fetch(const BlockGrid::Block& block, int view) {
    const Matrix source = Locate(block, view);
    if (IsUsable(source, block)) return source.data;
    // A broadcast input gives the same tile again and again.
    const std::array<int64_t, 3> wanted = {block.offsets[view], block.rows, block.columns};
    if (std::exchange(tiles_[view].holds, wanted) != wanted) {
      Convert({TileOf(view), plan_.kernel_dtype, 1, block.columns}, source, block.rows, block.columns);
    }
    return tiles_[view].data;
  }

  const Plan& plan_;
  const Frame& frame_;
  ThreadScratch scratch_;
  std::array<Tile, kWrapTile + 1> tiles_;
};

void RunPlan(const Plan& plan, const Frame& frame) {
  ParallelFor(plan.grid.chunk_count(), [&](int64_t chunk) {
    ChunkRunner runner(plan, frame);
    plan.grid.ForEachBlockOf(chunk, [&](const BlockGrid::Block& block) { runner(block); });
  });
}

void RequireBroadcastTo(const Tensor& out, Tensors inputs) {
  const Tensor& first = *inputs.begin();
  Dims shape = first.shape();
  for (const Tensor& input : inputs) {
    const std::optional<Dims> merged = BroadcastShapes(shape, input.shape());
    if (!merged)
      Reject(input.name(), " has shape ", input.shape(), ", which does not broadcast with the ", shape,
             " of ", first.name());
    shape = *merged;
  }
  RequireShape({out}, shape, inputs.size() == 1 ? first.name() : "the broadcast inputs");
}

}  // namespace

void PlanMap(Planner& planner, const Formula& formula, Tensors inputs, std::span<const NamedScalar> scalars,
             const Tensor& out) {
  const Arithmetic arithmetic = ChooseArithmetic(formula, inputs, scalars, out);
  if (!formula.takes_any_rank) RequireRank(inputs, 0, kMaxRank);
  RequireBroadcastTo(out, inputs);
  if (out.numel() == 0) return;
  planner.AllowInPlace(out, inputs);

  decltype(Plan::operands) operands = {planner.AsView(out).operand};
  Layouts layouts = {out.layout()};
  bool needs_tiles =
      out.dtype() != arithmetic.kernel_dtype || arithmetic.wrap_dtype != arithmetic.kernel_dtype;
  for (const Tensor& input : inputs) {
    operands.push_back(planner.AsView(input).operand);
    layouts.push_back(input.layout().BroadcastTo(out.shape()));
    needs_tiles = needs_tiles || input.dtype() != arithmetic.kernel_dtype;
  }
  planner.Run("elementwise", RunPlan,
              {arithmetic, formula.kernel, std::move(operands), BlockGrid(layouts, !needs_tiles),
               StoreModeFor(out.numel() * ElementSize(out.dtype()))});
}

aclnnStatus PlanMapOperator(const char* name, const Formula& formula,
                            std::initializer_list<Named<aclTensor>> inputs,
                            std::initializer_list<Named<aclScalar>> scalars, Named<aclTensor> out,
                            uint64_t* workspace_size, aclOpExecutor** executor) noexcept {
  return PlanOperator(name, workspace_size, executor, [&](Planner& planner) {
    boost::container::static_vector<Tensor, 2> tensors;
    for (const auto& input : inputs) tensors.push_back(planner.Input(input.name, input.handle));
    const Tensor output = planner.Output(out.name, out.handle);
    boost::container::static_vector<NamedScalar, kMaxFormulaScalars> values;
    for (const auto& scalar : scalars)
      values.push_back({scalar.name, Planner::ScalarInput(scalar.name, scalar.handle)});
    const std::span<const NamedScalar> given(values.data(), values.size());
    if (tensors.size() == 1) return PlanMap(planner, formula, {tensors[0]}, given, output);
    PlanMap(planner, formula, {tensors[0], tensors[1]}, given, output);
  });
}

}  // namespace foothill
