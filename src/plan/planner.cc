#include "plan/planner.h"

#include <algorithm>

#include "core/block_grid.h"
#include "core/overlap.h"
#include "core/parallel.h"
#include "plan/row_reader.h"
#include "plan/staging.h"
#include "runtime/api_guard.h"
#include "runtime/memory.h"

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
}

Tensor Planner::Add(const char* name, const aclTensor* handle, bool is_output) {
  auto descriptor = handles::Find<TensorDescriptor>(name, handle);
  const TensorGeometry& geometry = descriptor->geometry;
  const Operand first{Operand::kFirstArgument + static_cast<int>(executor_->arguments.size()), 0,
                      geometry.dtype, geometry.start.bit};
  executor_->arguments.push_back({name, name, handle, std::move(descriptor), is_output});
  return {name, first, geometry.layout, geometry.format};
}

std::vector<Tensor> Planner::AddList(const char* name, const aclTensorList* handle, bool is_output) {
  const auto list = handles::Find<TensorList>(name, handle);
  std::vector<Tensor> members;
  for (const aclTensor* member : list->values) {
    const std::string& member_name =
        executor_->member_names.emplace_front(Concat(name, "[", members.size(), "]"));
    members.push_back(Add(member_name.c_str(), member, is_output));
    executor_->arguments.back().parameter = name;
  }
  return members;
}

Scalar Planner::ScalarInput(const char* name, const aclScalar* handle) {
  return *handles::Find<Scalar>(name, handle);
}

Dims Planner::IntArrayInput(const char* name, const aclIntArray* handle) {
  const auto array = handles::Find<IntArray>(name, handle);
  return {array->values.begin(), array->values.end()};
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
    if (IndexOf(output) < 0 || IndexOf(input) < 0 || executor_->arguments[IndexOf(input)].is_output) continue;
    executor_->in_place.emplace_back(IndexOf(output), IndexOf(input));
  }
}

void Planner::AllowOverwriting(const Tensor& output, const Tensor& overwritten) {
  if (overwritten) executor_->in_place.emplace_back(IndexOf(output), IndexOf(overwritten));
}

void Planner::DropIfOverlapping(const Tensor& first, const Tensor& second) {
  executor_->expendable = {IndexOf(first), IndexOf(second)};
}

Tensor Planner::Temporary(const char* name, aclDataType dtype, const Dims& shape) {
  // Even an empty one is present.
  return {name, BookBytes(std::max<int64_t>(Product(shape), 1), ElementSize(dtype), dtype),
          Layout::Contiguous(shape)};
}

Tensor Planner::Constant(const char* name, aclDataType dtype, const Dims& shape, const void* elements) {
  if (!executor_->constants) executor_->constants = std::make_shared<std::vector<std::byte>>();
  std::vector<std::byte>& constants = *executor_->constants;
  const int64_t offset = RoundUp(std::ssize(constants), alignof(std::max_align_t));
  const int64_t bytes = Product(shape) * ElementSize(dtype);
  constants.resize(offset + bytes);
  std::copy_n(static_cast<const std::byte*>(elements), bytes, constants.begin() + offset);
  return {name, {Operand::kConstants, offset, dtype}, Layout::Contiguous(shape)};
}

const void* Planner::CurrentAddress(const Tensor& argument) const {
  const TensorDescriptor& tensor = *executor_->arguments[IndexOf(argument)].tensor;
  const void* storage = tensor.storage;
  Check(storage != nullptr, ACLNN_ERR_PARAM_NULLPTR, argument.name(),
        " has a null data address, but its values are needed now");
  CheckBounds(ACLNN_ERR_PARAM_INVALID, argument.name(), storage, tensor.geometry.first_byte,
              tensor.geometry.end_byte);
  return static_cast<const char*>(storage) + tensor.geometry.start.byte;
}

Tensor Planner::Updated(Tensor output) {
  output.keeps_values_ = true;
  return output;
}

Operand Planner::Access(const Tensor& tensor) {
  if (IndexOf(tensor) < 0) return tensor.operand_;
  Executor::Argument& argument = executor_->arguments[IndexOf(tensor)];
  if (std::exchange(argument.is_accessed, true)) return tensor.operand_;
  const Layout& layout = argument.tensor->geometry.layout;
  Require(IsPlainFormat(tensor.format()), tensor.name(), " has format ", tensor.format(), ", but must be ND");
  Require(!argument.is_output || !OverlapsItself(layout), tensor.name(), " has shape ", layout.sizes,
          " and strides ", layout.strides, ", so it overlaps itself, which an output must not");
  return tensor.operand_;
}

Operand Planner::Stage(const Tensor& tensor) {
  const Executor::Argument* argument =
      IndexOf(tensor) >= 0 ? &executor_->arguments[IndexOf(tensor)] : nullptr;
  const bool may_be_written = argument ? argument->is_output : tensor.operand_.slot == Operand::kWorkspace;
  // What an earlier kernel has had may hold its results.
  const bool may_be_read = !argument || !argument->is_output || argument->is_accessed || tensor.keeps_values_;
  const View original = AsView(tensor);
  const View dense = AsView(Temporary(tensor.name(), tensor.dtype(), tensor.shape()));
  if (may_be_read) executor_->steps.push_back(CopyStep(dense, original));
  if (may_be_written) deliveries_.push_back(CopyStep(original, dense));
  return dense.operand;
}

void Planner::AddKernel(Executor::Step step) {
  executor_->steps.push_back(std::move(step));
  for (Executor::Step& delivery : deliveries_) executor_->steps.push_back(std::move(delivery));
  deliveries_.clear();
}

View Planner::AsView(const Tensor& tensor) { return tensor ? View{Access(tensor), tensor.layout()} : View(); }

View Planner::AsView(const Tensor& tensor, const Dims& shape) {
  const std::optional<Tensor> reshaped = tensor.Reshaped(shape);
  return reshaped ? AsView(*reshaped) : View{Stage(tensor), Layout::Contiguous(shape)};
}

Operand Planner::AsDense(const Tensor& tensor) {
  if (!tensor) return {};
  return tensor.layout().IsContiguous() ? Access(tensor) : Stage(tensor);
}

Rows Planner::AsRows(const Tensor& tensor, int row_rank) {
  if (!tensor) return {};
  const int split = tensor.rank() - row_rank;
  const Layout row = tensor.layout().Dimensions(split, tensor.rank());
  if (tensor.layout().IsContiguous()) return {Access(tensor), row.numel()};
  const std::optional<int64_t> stride = tensor.layout().Dimensions(0, split).FlatStride();
  if (stride && row.IsContiguous()) return {Access(tensor), *stride};
  return {Stage(tensor), row.numel()};
}

Rows Planner::AsRowsToRead(const Tensor& tensor, int row_rank) {
  const Rows transposed = AsTransposedRows(tensor, row_rank);
  return transposed ? transposed : AsRows(tensor, row_rank);
}

Rows Planner::AsTransposedRows(const Tensor& tensor, int row_rank) {
  if (!tensor || on_gpu() || tensor.layout().IsContiguous()) return {};
  const int split = tensor.rank() - row_rank;
  const Layout row = tensor.layout().Dimensions(split, tensor.rank());
  const std::optional<int64_t> column_stride = row.FlatStride();
  if (tensor.layout().Dimensions(0, split).FlatStride() != 1 || !column_stride ||
      row.numel() > RowReader::kLongestTransposedRow)
    return {};
  return {Access(tensor), 1, *column_stride};
}

Strip Planner::AsStrip(const Tensor& tensor) {
  if (!tensor) return {};
  const std::optional<int64_t> stride = tensor.layout().FlatStride();
  return stride ? Strip{Access(tensor), *stride} : Strip{Stage(tensor)};
}

Operand Planner::BookBytes(int64_t count, int64_t element_size, aclDataType dtype) {
  if (count == 0) return {};
  executor_->scratch_bytes = RoundUp(executor_->scratch_bytes, Executor::kScratchAlignment);
  const Operand place{Operand::kWorkspace, executor_->scratch_bytes, dtype};
  Require(count <= (kMaxExtent - place.byte_offset) / element_size,
          "the workspace for these shapes would overflow");
  executor_->scratch_bytes += RoundUp(count * element_size, Executor::kScratchAlignment);
  return place;
}

Operand Planner::WorkspaceOfForeignKernel(int64_t bytes) {
  const Operand workspace = BookBytes(bytes, 1, ACL_UINT8);
  executor_->scratch_bytes = bytes;
  executor_->is_foreign = true;
  return workspace;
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

void Planner::Copy(const Tensor& to, const Tensor& from) {
  if (to.numel() == 0) return;
  const View source{Access(from), from.layout().BroadcastTo(to.shape())};
  AddKernel(CopyStep(AsView(to), source));
}

Tensor Planner::InShape(const Tensor& input, const Dims& shape) {
  if (const std::optional<Tensor> view = input.Reshaped(shape)) return *view;
  const Tensor copy = Temporary(input.name(), input.dtype(), input.shape());
  Copy(copy, input);
  return copy.With(Layout::Contiguous(shape));
}

Tensor Planner::InType(const Tensor& input, aclDataType dtype) {
  if (input.dtype() == dtype) return input;
  const Tensor copy = Temporary(input.name(), dtype, input.shape());
  Copy(copy, input);
  return copy;
}

void Planner::Fill(Tensors outputs, double value) {
  for (const Tensor& output : outputs) {
    if (!output || output.numel() == 0) continue;
    Run("fill", FillOnCpu, {AsStrip(output), output.numel(), value});
  }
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
