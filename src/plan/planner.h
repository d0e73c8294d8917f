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
#include "plan/checks.h"
#include "plan/strip.h"
#include "plan/tensor.h"
#include "runtime/accelerator.h"
#include "runtime/executor.h"

namespace foothill {

// A tensor as evenly spaced rows.
struct Rows {
  explicit operator bool() const { return static_cast<bool>(operand); }

  template <class T>
  T* At(const Frame& frame, int64_t row, int64_t column = 0) const {
    return frame.Get<T>(operand) + row * stride + column;
  }

  Operand operand;
  int64_t stride = 0;         // from one row to the next, in elements
  int64_t column_stride = 1;  // Rows with another need a RowReader.
};

// A tensor with strides of any kind, as a kernel gets it.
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
  // Members are called "name[0]" and so on.
  std::vector<Tensor> InputList(const char* name, const aclTensorList* handle) {
    return AddList(name, handle, false);
  }
  std::vector<Tensor> OutputList(const char* name, const aclTensorList* handle) {
    return AddList(name, handle, true);
  }
  std::vector<Tensor> OptionalInputList(const char* name, const aclTensorList* handle) {
    return handle ? InputList(name, handle) : std::vector<Tensor>();
  }
  static Scalar ScalarInput(const char* name, const aclScalar* handle);
  static double RealInput(const char* name, const aclScalar* handle) {
    return ScalarInput(name, handle).ToDouble(name);
  }
  static Dims IntArrayInput(const char* name, const aclIntArray* handle);
  static Dims OptionalIntArrayInput(const char* name, const aclIntArray* handle) {
    return handle ? IntArrayInput(name, handle) : Dims();
  }
  // Which of `outputs` the caller wants; the others become absent.
  static void ApplyMask(const char* name, const aclBoolArray* handle, std::initializer_list<Tensor*> outputs);

  // Lets `output` be exactly the same elements as any of `inputs`. Every other overlap is refused at launch.
  void AllowInPlace(const Tensor& output, Tensors inputs);
  // Lets an output be exactly the same elements as a later argument, which is an output that it overwrites.
  void AllowOverwriting(const Tensor& output, const Tensor& overwritten);
  // If these two outputs overlap each other at launch, neither is checked or written, except in strict mode.
  // They must be taken AsView.
  void DropIfOverlapping(const Tensor& first, const Tensor& second);

  // Dense and uninitialised, in the workspace.
  Tensor Temporary(const char* name, aclDataType dtype, const Dims& shape);
  // A copy of dense elements that the executor keeps. The CUDA device cannot read it.
  Tensor Constant(const char* name, aclDataType dtype, const Dims& shape, const void* elements);

  // How the next kernel gets at a tensor; an absent tensor gives an absent result. Where the strides do not
  // fit, the result is a dense copy in the workspace, filled just before that kernel or delivered just after
  // it. A tensor that none of these is asked for is never touched.
  View AsView(const Tensor& tensor);
  // The same elements in another shape.
  View AsView(const Tensor& tensor, const Dims& shape);
  Operand AsDense(const Tensor& tensor);
  // Dense once its dimensions are put in `order`.
  Operand AsDense(const Tensor& tensor, const Order& order) {
    return tensor ? AsDense(tensor.Permuted(order)) : Operand();
  }
  // Each row covers the last `row_rank` dimensions.
  Rows AsRows(const Tensor& tensor, int row_rank = 1);
  // For a CPU kernel that goes through a RowReader, and so can take a transposed input as it lies.
  Rows AsRowsToRead(const Tensor& tensor, int row_rank);
  // The same, but absent for a tensor that it would not take so.
  Rows AsTransposedRows(const Tensor& tensor, int row_rank);
  Strip AsStrip(const Tensor& tensor);
  // Where an argument lies now, for the rare plan that depends on its values.
  const void* CurrentAddress(const Tensor& argument) const;
  // Marks an output that the kernel also reads, or writes only in part.
  static Tensor Updated(Tensor output);

  // For the CPU kernel. A CUDA kernel books what its own grid needs.
  template <class T>
  Scratch<T> Book(int64_t count) {
    return {BookBytes(on_gpu() ? 0 : count, sizeof(T), DTypeOf<T>())};
  }

  // For a kernel that is not Foothill's, before anything else is booked. It gets the caller's workspace
  // pointer as it is, and whether its operands may overlap is its own affair.
  Operand WorkspaceOfForeignKernel(int64_t bytes);

  // Kernels run in the order in which they are added. The name is what the log shows. The CUDA device
  // finds its own kernel by the type of the plan.
  template <class Plan>
  void Run(const char* name, void (*kernel)(const Plan&, const Frame&), Plan plan) {
    if (on_gpu()) return AddKernel(GpuStep(name, typeid(Plan), &plan));
    AddKernel({name, [kernel, plan = std::move(plan)](const Frame& frame) { kernel(plan, frame); }});
  }
  // Converts `from`, which broadcasts to it, into `to`.
  void Copy(const Tensor& to, const Tensor& from);
  // The input's values in another shape, or of another type: a view if there is one, and else a copy.
  Tensor InShape(const Tensor& input, const Dims& shape);
  Tensor InType(const Tensor& input, aclDataType dtype);
  void Fill(Tensors outputs, double value);

  std::shared_ptr<Executor> Finish() { return std::move(executor_); }

 private:
  Tensor Add(const char* name, const aclTensor* handle, bool is_output);
  std::vector<Tensor> AddList(const char* name, const aclTensorList* handle, bool is_output);
  // The index of the argument that a tensor is a view of; negative for a temporary or a constant.
  static int IndexOf(const Tensor& tensor) { return tensor.operand_.slot - Operand::kFirstArgument; }
  Operand Access(const Tensor& tensor);
  Operand Stage(const Tensor& tensor);
  void AddKernel(Executor::Step step);
  Operand BookBytes(int64_t count, int64_t element_size, aclDataType dtype);
  Executor::Step CopyStep(const View& to, const View& from);
  Executor::Step GpuStep(const char* name, const std::type_info& type, const void* plan);

  const Accelerator* accelerator_ = CurrentAccelerator();
  std::shared_ptr<Executor> executor_;
  std::vector<Executor::Step> deliveries_;  // of the next kernel's staged outputs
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
