// Phase one of every operator: take the arguments, check them, and add the steps that a launch will run.
#pragma once

#include <cstdint>
#include <memory>
#include <typeinfo>
#include <utility>
#include <vector>

#include "aclnn/acl_meta.h"
#include "core/dtype.h"
#include "core/function_ref.h"
#include "ops/common/checks.h"
#include "ops/common/strip.h"
#include "ops/common/tensor.h"
#include "runtime/accelerator.h"
#include "runtime/executor.h"

namespace foothill {

// A tensor as rows of adjacent elements.
struct Rows {
  explicit operator bool() const { return static_cast<bool>(operand); }

  template <class T>
  T* At(const Frame& frame, int64_t row, int64_t column = 0) const {
    return frame.Get<T>(operand) + row * stride + column;
  }

  Operand operand;
  int64_t stride = 0;  // from one row to the next, in elements
};

// A tensor with strides of any kind.
struct View {
  Operand operand;
  Layout layout;
};

class Planner {
 public:
  // Fails on the CUDA device unless it has kernels for the operator.
  explicit Planner(const char* launch_call);

  bool on_gpu() const { return accelerator_ != nullptr; }

  // Arguments. `name` is the one in the prototype. A required one that is null fails with
  // ACLNN_ERR_PARAM_NULLPTR.
  Tensor Input(const char* name, const aclTensor* handle) { return Add(name, handle, false); }
  Tensor Output(const char* name, const aclTensor* handle) { return Add(name, handle, true); }
  Tensor OptionalInput(const char* name, const aclTensor* handle) {
    return handle ? Input(name, handle) : Tensor(name);
  }
  Tensor OptionalOutput(const char* name, const aclTensor* handle) {
    return handle ? Output(name, handle) : Tensor(name);
  }
  static Scalar ScalarInput(const char* name, const aclScalar* handle);
  static double RealInput(const char* name, const aclScalar* handle) {
    return ScalarInput(name, handle).ToDouble(name);
  }
  static Dims IntArrayInput(const char* name, const aclIntArray* handle);
  // Which of `outputs` the caller wants; the others become absent.
  static void ApplyMask(const char* name, const aclBoolArray* handle, std::initializer_list<Tensor*> outputs);

  // Lets `output` be exactly the same elements as any of `inputs`. Every other overlap is refused at launch.
  void AllowInPlace(const Tensor& output, Tensors inputs);

  // How a kernel gets at a tensor; an absent tensor gives an absent result. Where the strides do not fit, the
  // result is a dense copy in the workspace, filled before the kernels run or written back after them. A
  // tensor that none of these is asked for is never touched.
  View AsView(const Tensor& tensor);
  Operand AsDense(const Tensor& tensor);
  // Dense once its dimensions are put in `order`.
  Operand AsDense(const Tensor& tensor, const std::vector<int>& order);
  // Each row covers the last `row_rank` dimensions.
  Rows AsRows(const Tensor& tensor, int row_rank = 1);
  Strip AsStrip(const Tensor& tensor);
  // Marks an output that the kernel also reads, or writes only in part.
  Tensor Updated(const Tensor& output);

  // For the CPU kernel. A CUDA kernel books what its own grid needs.
  template <class T>
  Scratch<T> Book(int64_t count) {
    return {BookBytes(on_gpu() ? 0 : count, sizeof(T), DTypeOf<T>())};
  }

  // Kernels run in the order in which they are added. The name is what the log shows. The CUDA device
  // finds its own kernel by the type of the plan.
  template <class Plan>
  void Run(const char* name, void (*kernel)(const Plan&, const Frame&), Plan plan) {
    if (on_gpu()) return kernels_.push_back(GpuStep(name, typeid(Plan), &plan));
    kernels_.push_back({name, [kernel, plan = std::move(plan)](const Frame& frame) { kernel(plan, frame); }});
  }
  // Converts `from`, which has the same sizes, into `to`.
  void Copy(const View& to, const View& from);
  void Fill(Tensors outputs, double value);

  std::shared_ptr<Executor> Finish();

 private:
  Tensor Add(const char* name, const aclTensor* handle, bool is_output);
  Operand Access(const Tensor& tensor);
  Operand Stage(const Tensor& tensor, const Layout& layout);
  Operand BookBytes(int64_t count, int64_t element_size, aclDataType dtype);
  Executor::Step CopyStep(const View& to, const View& from);
  Executor::Step GpuStep(const char* name, const std::type_info& type, const void* plan);

  const Accelerator* accelerator_ = CurrentAccelerator();
  std::shared_ptr<Executor> executor_;
  std::vector<Executor::Step> kernels_;
  std::vector<Executor::Step> write_backs_;
  uint32_t updated_ = 0;  // a bit for each argument
};

// The body of an aclnnXGetWorkspaceSize. `name` is "aclnnX". It writes the two results only if `plan` does
// not throw.
aclnnStatus PlanOperator(const char* name, uint64_t* workspace_size, aclOpExecutor** executor,
                         FunctionRef<void(Planner&)> plan) noexcept;

}  // namespace foothill

// Defines phase two, which is the same for every operator.
#define FOOTHILL_DEFINE_LAUNCH(name)                                                                       \
  aclnnStatus name(void* workspace, uint64_t workspaceSize, aclOpExecutor* executor, aclrtStream stream) { \
    return ::foothill::Launch(#name, workspace, workspaceSize, executor, stream);                          \
  }
