#include "runtime/executor.h"

#include <algorithm>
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

// An argument at the address that it has for one launch. That is read once, so that the checks and the work
// see the same one.
struct Placed {
  explicit Placed(const Executor::Argument& of)
      : argument(&of), storage(of.tensor->storage), is_accessed(of.is_accessed) {}

  const TensorGeometry& geometry() const { return argument->tensor->geometry; }
  uintptr_t AddressOf(int64_t byte) const { return reinterpret_cast<uintptr_t>(storage) + byte; }
  uintptr_t first_element() const { return AddressOf(geometry().start.byte); }

  bool LiesApartFrom(const Placed& other) const {
    return AddressOf(geometry().end_byte) <= other.AddressOf(other.geometry().first_byte) ||
           other.AddressOf(other.geometry().end_byte) <= AddressOf(geometry().first_byte);
  }

  // For a packed type, every byte from its first to its last.
  PlacedView view() const {
    const int64_t size = ElementSize(geometry().dtype);
    if (!geometry().packed_bytes) return {first_element(), size, &geometry().layout};
    return {AddressOf(geometry().first_byte), 1, &*geometry().packed_bytes};
  }

  const Executor::Argument* argument;
  const void* storage;
  bool is_accessed;
  bool is_dropped = false;
};

using Arguments = boost::container::small_vector<Placed, 16>;

// Returns whether it is an output in ordinary memory.
bool CheckAddress(const Placed& placed) {
  const TensorGeometry& geometry = placed.geometry();
  const char* name = placed.argument->name;
  if (geometry.first_byte == geometry.end_byte || placed.is_dropped) return false;
  const bool is_in_block =
      CheckBounds(kInvalid, name, placed.storage, geometry.first_byte, geometry.end_byte);
  if (!placed.is_accessed) return false;
  Check(placed.storage != nullptr, ACLNN_ERR_PARAM_NULLPTR, name,
        " has a null data address; bind one with aclSetTensorAddr before the launch");
  CheckOnDevice(kInvalid, name, placed.storage);
  const int64_t alignment = std::clamp<int64_t>(ElementSize(geometry.dtype), 1, 8);
  Check(placed.AddressOf(0) % alignment == 0, kInvalid, name, " is at ", placed.storage, ", but ",
        geometry.dtype, " data must be aligned to ", alignment, " bytes");
  return placed.argument->is_output && !is_in_block;
}

void DropIfOverlapping(Placed& first, Placed& second) {
  if (Diagnostics::Get().strict || first.storage == nullptr || !Overlap(first.view(), second.view())) return;
  for (Placed* placed : {&first, &second}) {
    placed->is_dropped = true;
    placed->is_accessed = false;
  }
}

void CheckOverlaps(const Executor& executor, const Arguments& arguments) {
  for (int out = 0; out < std::ssize(arguments); ++out) {
    if (!arguments[out].argument->is_output || !arguments[out].is_accessed) continue;
    const PlacedView written = arguments[out].view();
    for (int other = 0; other < std::ssize(arguments); ++other) {
      const bool already_compared = arguments[other].argument->is_output && other <= out;
      if (already_compared || !arguments[other].is_accessed || arguments[out].LiesApartFrom(arguments[other]))
        continue;
      const PlacedView view = arguments[other].view();
      const bool may_replace =
          std::count(executor.in_place.begin(), executor.in_place.end(), Executor::Pair(out, other)) > 0;
      Check((may_replace && SameElements(written, view)) || !Overlap(written, view), kInvalid,
            arguments[out].argument->name, " overlaps ", arguments[other].argument->name,
            may_replace ? ", but may only be exactly the same view" : ", which is not allowed");
    }
  }
}

std::byte* PlaceScratch(const Executor& executor, const Arguments& arguments, void* workspace,
                        uint64_t given_size) {
  const auto needed = static_cast<int64_t>(executor.WorkspaceSize());
  if (needed == 0) return nullptr;
  Check(given_size >= executor.WorkspaceSize(), kInvalid, "workspaceSize is ", given_size, " bytes, but ",
        executor.launch_call, "GetWorkspaceSize asked for ", needed);
  Check(workspace != nullptr, ACLNN_ERR_PARAM_NULLPTR, "workspace is null, but ", needed,
        " bytes are needed");
  CheckBounds(kInvalid, "workspace", workspace, 0, needed);
  CheckOnDevice(kInvalid, "workspace", workspace);
  if (executor.is_foreign) return static_cast<std::byte*>(workspace);
  const Layout bytes{{needed}, {1}};
  for (const Placed& placed : arguments) {
    Check(!placed.is_accessed || !Overlap({reinterpret_cast<uintptr_t>(workspace), 1, &bytes}, placed.view()),
          kInvalid, "workspace overlaps ", placed.argument->name);
  }
  return reinterpret_cast<std::byte*>(
      RoundUp(reinterpret_cast<intptr_t>(workspace), Executor::kScratchAlignment));
}

std::shared_ptr<TaskDetails> DetailsOf(const Executor& executor, const Arguments& arguments,
                                       const void* scratch) {
  const Diagnostics& diagnostics = Diagnostics::Get();
  auto details = std::make_shared<TaskDetails>();
  details->accesses.reserve(arguments.size() + 1);
  if (scratch != nullptr)
    details->accesses.push_back(Access::Bytes("workspace", scratch, executor.scratch_bytes, true));
  for (const Placed& placed : arguments) {
    const Executor::Argument& argument = *placed.argument;
    const PlacedView view = placed.view();
    if (placed.is_accessed && view.layout->numel() > 0) {
      details->accesses.push_back(
          {argument.parameter, view.address, view.element_size, *view.layout, argument.is_output});
      details->bytes_moved += view.layout->numel() * view.element_size;
    }
    if (!diagnostics.observes_tasks()) continue;
    const Layout& layout = placed.geometry().layout;
    details->arguments +=
        Concat(details->arguments.empty() ? "" : ", ", argument.name, " ", placed.geometry().dtype,
               layout.sizes, layout.IsContiguous() ? "" : Concat(" strides ", layout.strides));
  }
  if (!diagnostics.observes_tasks()) return details;
  for (const Executor::Step& step : executor.steps)
    details->kernel += Concat(details->kernel.empty() ? "" : " + ", step.kernel);
  if (!executor.steps.empty())
    details->kernel += Concat(" on ", UsesCuda() ? "cuda" : NameOf(CurrentInstructionSet()));
  return details;
}

// It leaves the executor and its descriptors behind, to be freed by the thread that made them.
QueuedFunction<> WorkOnCpu(const Executor& executor, std::byte* scratch, Frame&& frame) {
  const int64_t poisoned = Diagnostics::Get().strict ? executor.scratch_bytes : 0;
  return
      [steps = executor.steps, constants = executor.constants, scratch, poisoned, frame = std::move(frame)] {
        if (poisoned > 0) Poison(scratch, poisoned);
        for (const Executor::Step& step : steps) step.run(frame);
      };
}

QueuedFunction<> WorkOnGpu(const std::shared_ptr<Executor>& executor, std::byte* scratch, Frame frame,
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

Task Bind(const std::shared_ptr<Executor>& executor, void* workspace, uint64_t workspace_size,
          const Stream& stream) {
  Arguments arguments;
  for (const Executor::Argument& argument : executor->arguments) arguments.emplace_back(argument);
  if (const auto& pair = executor->expendable)
    DropIfOverlapping(arguments[pair->first], arguments[pair->second]);
  bool writes_ordinary_memory = false;
  for (const Placed& placed : arguments) writes_ordinary_memory |= CheckAddress(placed);
  if (!executor->is_foreign) CheckOverlaps(*executor, arguments);

  std::byte* scratch = PlaceScratch(*executor, arguments, workspace, workspace_size);
  Frame::Addresses addresses = {scratch, executor->constants ? executor->constants->data() : nullptr};
  for (const Placed& placed : arguments)
    addresses.push_back(placed.is_dropped ? nullptr : reinterpret_cast<std::byte*>(placed.first_element()));
  Frame frame(std::move(addresses));
  const bool on_gpu = stream.gpu_queue() != nullptr;
  return {.call = executor->launch_call,
          .work = on_gpu ? WorkOnGpu(executor, scratch, std::move(frame), stream)
                         : WorkOnCpu(*executor, scratch, std::move(frame)),
          .writes_ordinary_memory = writes_ordinary_memory,
          .feeds_gpu = on_gpu,
          .details = stream.needs_details() ? DetailsOf(*executor, arguments, scratch) : nullptr};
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
