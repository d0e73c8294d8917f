#include "ops/elementwise/engine/engine.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/parallel.h"
#include "core/thread_scratch.h"

namespace foothill {
namespace {

enum class Kind { kBool, kInteger, kFloating };

Kind KindOf(aclDataType dtype) {
  if (dtype == ACL_BOOL) return Kind::kBool;
  return IsFloating(dtype) ? Kind::kFloating : Kind::kInteger;
}

bool IsUnsigned(aclDataType dtype) { return Types<uint8_t, uint16_t, uint32_t, uint64_t>::Has(dtype); }

struct Plan {
  ElementwiseKernel kernel;
  ElementwiseScalar scalar;
  aclDataType kernel_dtype;
  aclDataType wrap_dtype;         // An integer result wraps to the promoted type before it is stored.
  std::vector<Operand> operands;  // the output first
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
                       .scalar = plan_.scalar,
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
    Convert(out, result, block.rows, block.columns, mode);
  }

 private:
  static constexpr int kWrapTile = BlockGrid::kMaxViews;

  struct Tile {
    void* data = nullptr;
    std::array<int64_t, 3> holds = {};  // offset, rows and columns
  };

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

ElementwiseScalar ElementwiseScalar::For(aclDataType promoted, const char* name, const aclScalar* handle) {
  const Scalar scalar = Planner::ScalarInput(name, handle);
  const double real = scalar.ToDouble(name);
  Require(IsFloating(promoted) || real == std::trunc(real), name, " is ", real,
          ", but must be a whole number for a result of dtype ", promoted);
  return {real, promoted == ACL_BOOL ? static_cast<int64_t>(real != 0) : scalar.ToInteger(name)};
}

BinaryTensors BinaryTensors::OutOfPlace(Planner& planner, const aclTensor* self, const aclTensor* other,
                                        const aclTensor* out) {
  return {planner.Input("self", self), planner.Input("other", other), planner.Output("out", out)};
}

BinaryTensors BinaryTensors::InPlace(Planner& planner, const aclTensor* self, const aclTensor* other) {
  return {planner.Input("selfRef", self), planner.Input("other", other), planner.Output("selfRef", self)};
}

aclDataType PromoteTypes(const Tensor& first, const Tensor& second) {
  RequireDType({first, second}, RealTypes{});
  const aclDataType a = first.dtype();
  const aclDataType b = second.dtype();
  if (KindOf(a) != KindOf(b)) return KindOf(a) > KindOf(b) ? a : b;
  if (a == b || (first.rank() > 0 && second.rank() == 0)) return a;
  if (first.rank() == 0 && second.rank() > 0) return b;
  const aclDataType wider = ElementSize(a) >= ElementSize(b) ? a : b;
  if (IsFloating(a)) return ElementSize(a) == ElementSize(b) ? ACL_FLOAT : wider;
  if (IsUnsigned(a) == IsUnsigned(b)) return wider;
  // The narrowest signed type that holds both.
  const int64_t size = std::max(ElementSize(wider), 2 * ElementSize(IsUnsigned(a) ? a : b));
  return size == 2 ? ACL_INT16 : (size == 4 ? ACL_INT32 : ACL_INT64);
}

void PlanElementwise(Planner& planner, ElementwiseKernel kernel, const Tensor& out, Tensors inputs,
                     aclDataType promoted, ElementwiseScalar scalar) {
  RequireDType({out}, RealTypes{});
  RequireBroadcastTo(out, inputs);
  Require(KindOf(out.dtype()) >= KindOf(promoted), out.name(), " has dtype ", out.dtype(),
          ", which cannot hold a result of dtype ", promoted);
  if (out.numel() == 0) return;
  planner.AllowInPlace(out, inputs);

  std::vector<Operand> operands = {planner.AsView(out).operand};
  std::vector<Layout> layouts = {out.layout()};
  bool one_type = NumberTypes::Has(out.dtype());
  for (const Tensor& input : inputs) {
    operands.push_back(planner.AsView(input).operand);
    layouts.push_back(input.layout().BroadcastTo(out.shape()));
    one_type = one_type && input.dtype() == out.dtype();
  }

  const bool wide = ElementSize(promoted) == 8;
  const aclDataType widened =
      IsFloating(promoted) ? (wide ? ACL_DOUBLE : ACL_FLOAT) : (wide ? ACL_INT64 : ACL_INT32);
  const aclDataType kernel_dtype = one_type ? out.dtype() : widened;
  planner.Run("elementwise", RunPlan,
              {.kernel = kernel,
               .scalar = scalar,
               .kernel_dtype = kernel_dtype,
               .wrap_dtype = IsFloating(promoted) ? kernel_dtype : promoted,
               .operands = std::move(operands),
               .grid = BlockGrid(layouts, one_type),
               .mode = StoreModeFor(out.numel() * ElementSize(out.dtype()))});
}

}  // namespace foothill
