#pragma once

#include <atomic>
#include <cstdint>
#include <forward_list>
#include <memory>
#include <string>
#include <vector>

#include "aclnn/acl_meta.h"
#include "runtime/descriptors.h"
#include "runtime/frame.h"
#include "runtime/handle_table.h"
#include "runtime/queued_function.h"

namespace foothill {

// What phase one of an operator leaves for phase two.
struct Executor {
  static constexpr HandleKind kKind = HandleKind::kExecutor;
  static constexpr int64_t kScratchAlignment = 64;

  // A tensor argument. The one at index i has slot kFirstArgument + i.
  struct Argument {
    const char* name;       // "x", or "tensors[3]"
    const char* parameter;  // "x", or "tensors"; it outlives the executor
    const aclTensor* handle;
    std::shared_ptr<TensorDescriptor> tensor;
    bool is_output;
    bool is_accessed = false;
  };

  // Indices of two arguments.
  using Pair = std::pair<int, int>;

  struct Step {
    const char* kernel;  // for the log
    QueuedFunction<const Frame&> run;
  };

  Executor() {}  // NOLINT(modernize-use-equals-default): with that, make_shared would first zero it.

  // Includes room to align the caller's pointer.
  uint64_t WorkspaceSize() const {
    return scratch_bytes + (scratch_bytes > 0 && !is_foreign ? kScratchAlignment : 0);
  }

  // Gives an argument new storage.
  void Rebind(const aclTensor* handle, void* storage) const;

  const char* launch_call = nullptr;
  boost::container::small_vector<Argument, 6> arguments;
  boost::container::small_vector<Pair, 4> in_place;  // an output, and an argument whose elements it may be
  std::optional<Pair> expendable;                    // outputs that are dropped if they overlap
  std::forward_list<std::string> member_names;
  std::shared_ptr<std::vector<std::byte>> constants;
  boost::container::small_vector<Step, 2> steps;
  int64_t scratch_bytes = 0;
  bool is_foreign = false;  // see Planner::WorkspaceOfForeignKernel
  std::atomic<bool> repeatable = false;
};

// The whole of phase two, for every operator. A refused launch leaves the executor as it was.
aclnnStatus Launch(const char* call, void* workspace, uint64_t workspace_size, aclOpExecutor* handle,
                   aclrtStream stream) noexcept;

}  // namespace foothill
