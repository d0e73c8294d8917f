#include "ops/common/planner.h"

#include <algorithm>
#include <iterator>

#include "core/block_grid.h"
#include "core/overlap.h"
#include "core/parallel.h"
#include "ops/common/staging.h"
#include "runtime/api_guard.h"

namespace foothill {
namespace {

Executor::Step CopyOnCpu(const View& to, const View& from) {
  const StoreMode mode = StoreModeFor(to.layout.numel() * ElementSize(to.operand.dtype));
  auto copy = [grid = BlockGrid({to.layout, from.layout}, true), to = to.operand, from = from.operand,
               mode](const Frame& frame) {
    ParallelFor(grid.chunk_count(), [&](int64_t chunk) {
      grid.ForEachBlockOf(chunk, [&](const BlockGrid::Block& block) {
        Convert(grid.Locate(block, 0, frame.Get(to), to.dtype),
                grid.Locate(block, 1, frame.Get(from), from.dtype), block.rows, block.columns, mode);
      });
    });
  };
  return {"copy", std::move(copy)};
}

void FillOnCpu(const FillPlan& plan, const Frame& frame) {
  const Strip& target = plan.target;
  double source = plan.value;
  Convert({frame.Get(target.operand), target.operand.dtype, target.stride}, {&source, ACL_DOUBLE, 0}, 1,
          plan.count);
}

void RequireKernels(const Accelerator& accelerator, const char* call) {
  const std::vector<std::string_view>& offered = accelerator.Operators();
  if (std::binary_search(offered.begin(), offered.end(), call)) return;
  std::string list;
  for (const std::string_view name : offered) list += Concat(list.empty() ? "" : ", ", name);
  RequireCpuDevice(Concat("the CUDA device has only ", list, "; this operator").c_str());
}

}  // namespace

Planner::Planner(const char* launch_call) : executor_(std::make_shared<Executor>()) {
  if (on_gpu()) RequireKernels(*accelerator_, launch_call);
  executor_->launch_call = launch_call;
  executor_->arguments.reserve(16);
}

Tensor Planner::Add(const char* name, const aclTensor* handle, bool is_output) {
  auto descriptor = handles::Find<TensorDescriptor>(name, handle);
  const Tensor tensor(name, &descriptor->geometry, static_cast<int>(executor_->arguments.size()));
  executor_->arguments.push_back({name, handle, std::move(descriptor), is_output});
  return tensor;
}

Scalar Planner::ScalarInput(const char* name, const aclScalar* handle) {
  return *handles::Find<Scalar>(name, handle);
}

Dims Planner::IntArrayInput(const char* name, const aclIntArray* handle) {
  return handles::Find<IntArray>(name, handle)->values;
}

void Planner::ApplyMask(const char* name, const aclBoolArray* handle,
                        std::initializer_list<Tensor*> outputs) {
  const auto mask = handles::Find<BoolArray>(name, handle);
  Require(mask->values.size() == outputs.size(), name, " has ", mask->values.size(),
          " entries, but must have ", outputs.size());
  size_t index = 0;
  for (Tensor* output : outputs) {
    const bool wanted = mask->values[index];
    Check(!wanted || *output, ACLNN_ERR_PARAM_NULLPTR, output->name(), " is null, but ", name, "[", index,
          "] asks for it");
    if (!wanted) *output = Tensor();
    ++index;
  }
}

void Planner::AllowInPlace(const Tensor& output, Tensors inputs) {
  for (const Tensor& input : inputs) {
    if (output && input) executor_->arguments[output.index_].may_replace |= 1U << input.index_;
  }
}

Tensor Planner::Updated(const Tensor& output) {
  if (output) updated_ |= 1U << output.index_;
  return output;
}

Operand Planner::Access(const Tensor& tensor) {
  Executor::Argument& argument = executor_->arguments[tensor.index_];
  Require(IsPlainFormat(tensor.format()), tensor.name(), " has format ", tensor.format(), ", but must be ND");
  Require(!argument.is_output || !OverlapsItself(tensor.layout()), tensor.name(), " has shape ",
          tensor.shape(), " and strides ", tensor.layout().strides,
          ", so it overlaps itself, which an output must not");
  argument.is_accessed = true;
  return {tensor.index_ + 1, 0, tensor.dtype()};
}

Operand Planner::Stage(const Tensor& tensor, const Layout& layout) {
  const View original{Access(tensor), layout};
  const View dense{BookBytes(tensor.numel(), ElementSize(tensor.dtype()), tensor.dtype()),
                   Layout::Contiguous(layout.sizes)};
  const bool is_output = executor_->arguments[tensor.index_].is_output;
  if (!is_output || (updated_ >> tensor.index_ & 1) != 0)
    executor_->steps.push_back(CopyStep(dense, original));
  if (is_output) write_backs_.push_back(CopyStep(original, dense));
  return dense.operand;
}

View Planner::AsView(const Tensor& tensor) { return tensor ? View{Access(tensor), tensor.layout()} : View(); }

Operand Planner::AsDense(const Tensor& tensor) {
  if (!tensor) return {};
  return tensor.layout().IsContiguous() ? Access(tensor) : Stage(tensor, tensor.layout());
}

Operand Planner::AsDense(const Tensor& tensor, const std::vector<int>& order) {
  if (!tensor) return {};
  const Layout permuted = tensor.layout().Permuted(order);
  return permuted.IsContiguous() ? Access(tensor) : Stage(tensor, permuted);
}

Rows Planner::AsRows(const Tensor& tensor, int row_rank) {
  if (!tensor) return {};
  const int split = tensor.rank() - row_rank;
  const Layout row = tensor.layout().Slice(split, tensor.rank());
  if (tensor.layout().IsContiguous()) return {Access(tensor), row.numel()};
  const std::optional<int64_t> stride = tensor.layout().Slice(0, split).FlatStride();
  if (stride && row.IsContiguous()) return {Access(tensor), *stride};
  return {Stage(tensor, tensor.layout()), row.numel()};
}

Strip Planner::AsStrip(const Tensor& tensor) {
  if (!tensor) return {};
  const std::optional<int64_t> stride = tensor.layout().FlatStride();
  return stride ? Strip{Access(tensor), *stride} : Strip{Stage(tensor, tensor.layout())};
}

Operand Planner::BookBytes(int64_t count, int64_t element_size, aclDataType dtype) {
  if (count == 0) return {};
  const Operand place{Operand::kWorkspace, executor_->scratch_bytes, dtype};
  Require(count <= (kMaxExtent - place.byte_offset) / element_size,
          "the workspace for these shapes would overflow");
  executor_->scratch_bytes += RoundUp(count * element_size, Executor::kScratchAlignment);
  return place;
}

Executor::Step Planner::GpuStep(const char* name, const std::type_info& type, const void* plan) {
  const auto book = [&](int64_t count, int64_t size) { return BookBytes(count, size, ACL_DT_UNDEFINED); };
  return {name, accelerator_->StepFor(type, plan, book)};
}

Executor::Step Planner::CopyStep(const View& to, const View& from) {
  if (!on_gpu()) return CopyOnCpu(to, from);
  const CopyPlan plan{to, from};
  return GpuStep("copy", typeid(plan), &plan);
}

void Planner::Copy(const View& to, const View& from) { kernels_.push_back(CopyStep(to, from)); }

void Planner::Fill(Tensors outputs, double value) {
  for (const Tensor& output : outputs) {
    if (!output || output.numel() == 0) continue;
    Run("fill", FillOnCpu, {AsStrip(output), output.numel(), value});
  }
}

std::shared_ptr<Executor> Planner::Finish() {
  for (auto* steps : {&kernels_, &write_backs_}) {
    std::move(steps->begin(), steps->end(), std::back_inserter(executor_->steps));
  }
  return std::move(executor_);
}

aclnnStatus PlanOperator(const char* name, uint64_t* workspace_size, aclOpExecutor** executor,
                         FunctionRef<void(Planner&)> plan) noexcept {
  return Guard(name, [&] {
    uint64_t& size_result = NonNull("workspaceSize", workspace_size, ACLNN_ERR_PARAM_NULLPTR);
    aclOpExecutor*& executor_result = NonNull("executor", executor, ACLNN_ERR_PARAM_NULLPTR);
    Planner planner(name);
    plan(planner);
    const std::shared_ptr<Executor> planned = planner.Finish();
    executor_result = static_cast<aclOpExecutor*>(handles::Add(planned));
    size_result = planned->WorkspaceSize();
  });
}

}  // namespace foothill
