#include "runtime/executor.h"

#include <cstring>

#include "core/dtype.h"
#include "core/instruction_set.h"
#include "core/integer_math.h"
#include "core/overlap.h"
#include "runtime/api_guard.h"
#include "runtime/diagnostics/settings.h"
#include "runtime/memory.h"
#include "runtime/stream_registry.h"

namespace foothill {
namespace {

constexpr int32_t kInvalid = ACLNN_ERR_PARAM_INVALID;

// Reads the argument's address once, so that the checks and the work see the same one.
PlacedView Place(const Executor::Argument& argument, bool& writes_ordinary_memory) {
  const TensorGeometry& geometry = argument.tensor->geometry;
  const void* storage = argument.tensor->storage;
  const int64_t size = ElementSize(geometry.dtype);
  const PlacedView view{reinterpret_cast<uintptr_t>(storage) + geometry.offset * size, size,
                        &geometry.layout};
  if (geometry.layout.numel() == 0) return view;

  const bool is_in_block =
      CheckBounds(kInvalid, argument.name, storage, (geometry.offset + geometry.layout.LowestOffset()) * size,
                  (geometry.offset + geometry.layout.HighestOffset() + 1) * size);
  if (argument.is_accessed) {
    writes_ordinary_memory |= argument.is_output && !is_in_block;
    Check(storage != nullptr, ACLNN_ERR_PARAM_NULLPTR, argument.name,
          " has a null data address; bind one with aclSetTensorAddr before the launch");
    CheckOnDevice(kInvalid, argument.name, storage);
    const int64_t alignment = std::min<int64_t>(size, 8);
    Check(view.address % alignment == 0, kInvalid, argument.name, " is at ", storage, ", but ",
          geometry.dtype, " data must be aligned to ", alignment, " bytes");
  }
  return view;
}

void CheckOverlaps(const std::vector<Executor::Argument>& arguments, const std::vector<PlacedView>& views) {
  for (size_t out = 0; out < arguments.size(); ++out) {
    if (!arguments[out].is_output || !arguments[out].is_accessed) continue;
    for (size_t other = 0; other < arguments.size(); ++other) {
      const bool already_compared = arguments[other].is_output && other <= out;
      if (already_compared || !arguments[other].is_accessed || !Overlap(views[out], views[other])) continue;
      const bool may_replace = (arguments[out].may_replace >> other & 1) != 0;
      Check(may_replace && SameElements(views[out], views[other]), kInvalid, arguments[out].name,
            " overlaps ", arguments[other].name,
            may_replace ? ", but may only be exactly the same view" : ", which is not allowed");
    }
  }
}

std::byte* PlaceScratch(const Executor& executor, const std::vector<PlacedView>& views, void* workspace,
                        uint64_t given_size) {
  const auto needed = static_cast<int64_t>(executor.WorkspaceSize());
  if (needed == 0) return nullptr;
  Check(given_size >= executor.WorkspaceSize(), kInvalid, "workspaceSize is ", given_size, " bytes, but ",
        executor.launch_call, "GetWorkspaceSize asked for ", needed);
  Check(workspace != nullptr, ACLNN_ERR_PARAM_NULLPTR, "workspace is null, but ", needed,
        " bytes are needed");
  CheckBounds(kInvalid, "workspace", workspace, 0, needed);
  CheckOnDevice(kInvalid, "workspace", workspace);
  const Layout bytes{{needed}, {1}};
  for (size_t i = 0; i < views.size(); ++i) {
    const Executor::Argument& argument = executor.arguments[i];
    Check(!argument.is_accessed || !Overlap({reinterpret_cast<uintptr_t>(workspace), 1, &bytes}, views[i]),
          kInvalid, "workspace overlaps ", argument.name);
  }
  return reinterpret_cast<std::byte*>(
      RoundUp(reinterpret_cast<intptr_t>(workspace), Executor::kScratchAlignment));
}

std::shared_ptr<TaskDetails> DetailsOf(const Executor& executor, const std::vector<PlacedView>& views,
                                       const void* scratch) {
  const Diagnostics& diagnostics = Diagnostics::Get();
  if (!diagnostics.needs_task_details()) return nullptr;
  auto details = std::make_shared<TaskDetails>();
  details->accesses.reserve(views.size() + 1);
  if (scratch != nullptr)
    details->accesses.push_back(Access::Bytes("workspace", scratch, executor.scratch_bytes, true));
  for (size_t i = 0; i < views.size(); ++i) {
    const Executor::Argument& argument = executor.arguments[i];
    const Layout& layout = *views[i].layout;
    if (argument.is_accessed && layout.numel() > 0) {
      details->accesses.push_back(
          {argument.name, views[i].address, views[i].element_size, layout, argument.is_output});
      details->bytes_moved += layout.numel() * views[i].element_size;
    }
    if (!diagnostics.observes_tasks()) continue;
    details->arguments +=
        Concat(i > 0 ? ", " : "", argument.name, " ", argument.tensor->geometry.dtype, layout.sizes,
               layout.IsContiguous() ? "" : Concat(" strides ", layout.strides));
  }
  if (!diagnostics.observes_tasks()) return details;
  for (const Executor::Step& step : executor.steps)
    details->kernel += Concat(details->kernel.empty() ? "" : " + ", step.kernel);
  if (!executor.steps.empty())
    details->kernel += Concat(" on ", UsesCuda() ? "cuda" : NameOf(CurrentInstructionSet()));
  return details;
}

std::function<void()> WorkOnCpu(const std::shared_ptr<Executor>& executor, std::byte* scratch, Frame frame) {
  return [executor, scratch, frame = std::move(frame)] {
    if (Diagnostics::Get().strict) Poison(scratch, executor->scratch_bytes);
    for (const Executor::Step& step : executor->steps) step.run(frame);
  };
}

std::function<void()> WorkOnGpu(const std::shared_ptr<Executor>& executor, std::byte* scratch, Frame frame,
                                const Stream& stream) {
  CheckOnGpu(kInvalid, "workspace", scratch, stream.device());
  for (const Executor::Argument& argument : executor->arguments) {
    if (argument.is_accessed) CheckOnGpu(kInvalid, argument.name, argument.tensor->storage, stream.device());
  }
  return [executor, scratch, frame = std::move(frame), queue = stream.gpu_queue()] {
    if (Diagnostics::Get().strict && scratch != nullptr)
      queue->Fill(scratch, kPoisonByte, executor->scratch_bytes);
    queue->Launch([&] {
      for (const Executor::Step& step : executor->steps) step.run(frame);
    });
  };
}

Stream::Task Bind(const std::shared_ptr<Executor>& executor, void* workspace, uint64_t workspace_size,
                  const Stream& stream) {
  std::vector<PlacedView> views;
  views.reserve(executor->arguments.size());
  bool writes_ordinary_memory = false;
  for (const Executor::Argument& argument : executor->arguments)
    views.push_back(Place(argument, writes_ordinary_memory));
  CheckOverlaps(executor->arguments, views);

  std::vector<std::byte*> addresses(views.size() + 1);
  std::byte* scratch = addresses[Operand::kWorkspace] =
      PlaceScratch(*executor, views, workspace, workspace_size);
  for (size_t i = 0; i < views.size(); ++i) addresses[i + 1] = reinterpret_cast<std::byte*>(views[i].address);
  Frame frame(std::move(addresses));
  const bool on_gpu = stream.gpu_queue() != nullptr;
  return {.call = executor->launch_call,
          .work = on_gpu ? WorkOnGpu(executor, scratch, std::move(frame), stream)
                         : WorkOnCpu(executor, scratch, std::move(frame)),
          .writes_ordinary_memory = writes_ordinary_memory,
          .feeds_gpu = on_gpu,
          .details = DetailsOf(*executor, views, scratch)};
}

}  // namespace

void Executor::Rebind(const aclTensor* handle, void* storage) const {
  Check(handle != nullptr, ACLNN_ERR_PARAM_NULLPTR, "tensor is null");
  for (const Argument& argument : arguments) {
    if (argument.handle != handle) continue;
    argument.tensor->storage = storage;
    return;
  }
  Fail(kInvalid, "tensor is not one of the tensors given to ", launch_call, "GetWorkspaceSize");
}

aclnnStatus Launch(const char* call, void* workspace, uint64_t workspace_size, aclOpExecutor* handle,
                   aclrtStream stream) noexcept {
  return Guard(call, [&] {
    const auto executor = handles::Find<Executor>("executor", handle);
    Check(std::strcmp(call, executor->launch_call) == 0, kInvalid, "executor came from ",
          executor->launch_call, "GetWorkspaceSize, so only ", executor->launch_call, " can launch it");
    const std::shared_ptr<Stream> queue = ResolveStream(stream);
    queue->Enqueue(Bind(executor, workspace, workspace_size, *queue), [&] {
      if (!executor->repeatable) handles::Remove<Executor>("executor", handle);
    });
  });
}

}  // namespace foothill
