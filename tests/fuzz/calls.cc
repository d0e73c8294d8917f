// Arbitrary sequences of C calls with arbitrary descriptors. All memory comes from aclrtMalloc, so whatever
// the input, the library has no excuse for a crash, and every failure must come with a message.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <tuple>
#include <vector>

#include "acl/acl.h"
#include "aclnnop/aclnn_ada_layer_norm_backward.h"
#include "aclnnop/aclnn_ada_layer_norm_v2.h"
#include "aclnnop/aclnn_add.h"
#include "aclnnop/aclnn_add_rms_norm.h"
#include "aclnnop/aclnn_batch_norm.h"
#include "aclnnop/aclnn_batch_norm_backward.h"
#include "aclnnop/aclnn_batch_norm_elemt.h"
#include "aclnnop/aclnn_batch_norm_elemt_backward.h"
#include "aclnnop/aclnn_batch_norm_gather_stats_with_counts.h"
#include "aclnnop/aclnn_batch_norm_reduce.h"
#include "aclnnop/aclnn_batch_norm_reduce_backward.h"
#include "aclnnop/aclnn_batch_norm_stats.h"
#include "aclnnop/aclnn_cast.h"
#include "aclnnop/aclnn_copy.h"
#include "aclnnop/aclnn_dequant_bias.h"
#include "aclnnop/aclnn_dynamic_quant_v2.h"
#include "aclnnop/aclnn_layer_norm.h"
#include "aclnnop/aclnn_layer_norm_backward.h"
#include "aclnnop/aclnn_leaky_relu.h"
#include "aclnnop/aclnn_leaky_relu_backward.h"
#include "aclnnop/aclnn_mul.h"
#include "aclnnop/aclnn_rms_norm.h"
#include "aclnnop/aclnn_rms_norm_grad.h"
#include "aclnnop/aclnn_rrelu_with_noise.h"
#include "aclnnop/aclnn_sync_batch_norm_gather_stats.h"

namespace {

using Dims = std::vector<int64_t>;
using Launch = aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream);

bool Succeeded(int status) {
  if (status != 0 && std::strncmp(aclGetRecentErrMsg(), "acl", 3) != 0) std::abort();
  return status == 0;
}

class Program {
 public:
  explicit Program(FuzzedDataProvider& input) : input_(input) {
    for (int64_t& size : sizes_) size = input_.ConsumeIntegralInRange<int64_t>(1, 19);
    usual_dtype_ = input_.PickValueInArray({ACL_FLOAT, ACL_FLOAT16, ACL_BF16});
  }

  ~Program() {
    for (auto release = releases_.rbegin(); release != releases_.rend(); ++release) (*release)();
  }

  void Step() {
    void* handle = nullptr;
    switch (Choose(16)) {
      case 0:
        if (Succeeded(aclrtCreateStream(&handle))) Keep(handle, aclrtDestroyStream);
        break;
      case 1:
        if (Succeeded(aclrtCreateEvent(&handle))) Keep(handle, aclrtDestroyEvent);
        break;
      case 2:
        Succeeded(input_.PickValueInArray({aclrtRecordEvent, aclrtStreamWaitEvent, aclrtResetEvent})(
            AnyHandle(), AnyHandle()));
        break;
      case 3:
        Succeeded(input_.PickValueInArray({aclrtSynchronizeStream, aclrtSynchronizeEvent,
                                           aclrtDestroyStreamForce, aclrtFreeHost})(AnyHandle()));
        break;
      case 4:
        if (!releases_.empty()) releases_[Choose(releases_.size())]();
        break;
      case 5:
        Succeeded(aclrtMemcpy2dAsync(AnyBlock(), Number(), AnyBlock(), Number(), Number(), Number(),
                                     ACL_MEMCPY_DEVICE_TO_DEVICE, AnyHandle()));
        break;
      case 6:
        Succeeded(aclrtMemsetAsync(AnyBlock(), Number(), 0x3C, Number(), AnyHandle()));
        break;
      case 7:
        Succeeded(aclSetTensorAddr(static_cast<aclOpExecutor*>(AnyHandle()), 0,
                                   static_cast<aclTensor*>(AnyHandle()), AnyBlock()));
        break;
      case 8:
        if (!relaunches_.empty()) relaunches_[Choose(relaunches_.size())]();
        break;
      case 9: {
        const std::array members = {Make<const aclTensor*>(), Make<const aclTensor*>()};
        Keep(aclCreateTensorList(members.data(), members.size()), aclDestroyTensorList);
        break;
      }
      default:
        AnyOperator();
    }
  }

 private:
  // Small enough that an operator finishes quickly.
  static constexpr int64_t kMostElements = 1 << 16;

  size_t Choose(size_t count) { return input_.ConsumeIntegralInRange<size_t>(0, count - 1); }
  bool Rarely() { return Choose(32) == 31; }

  int64_t Number() {
    if (!Rarely()) return static_cast<int64_t>(Choose(40));
    return input_.PickValueInArray<int64_t>(
        {-1, -7, 1 << 20, int64_t{1} << 31, int64_t{1} << 55, INT64_MAX, INT64_MIN});
  }

  template <class T, class Release>
  T* Keep(T* handle, Release release) {
    handles_.push_back(handle);
    releases_.emplace_back([=] { Succeeded(release(handle)); });
    return handle;
  }

  void* AnyHandle() { return handles_[Choose(handles_.size())]; }

  void* NewBlock(size_t bytes) {
    void* block = nullptr;
    if (bytes > 64 * kMostElements ||
        !Succeeded(aclrtMallocAlign32(&block, bytes, ACL_MEM_MALLOC_HUGE_FIRST)))
      return nullptr;
    std::memset(block, input_.ConsumeIntegral<uint8_t>(), bytes);
    blocks_.push_back(block);
    releases_.emplace_back([=] { Succeeded(aclrtFree(block)); });
    return block;
  }

  void* AnyBlock() { return blocks_[Choose(blocks_.size())]; }

  // Mostly shapes that fit each other, or few calls would get past the checks.
  Dims AnyShape() {
    const auto [a, b, c] = sizes_;
    const std::array<Dims, 9> fitting = {
        {{a, b, c}, {b}, {c}, {a, c}, {a, b}, {a, b, 1}, {a}, {a, 1, c}, {}}};
    Dims shape = Rarely() ? Dims(Choose(5), 1) : fitting.at(Choose(fitting.size()));
    if (!shape.empty() && Rarely()) shape[Choose(shape.size())] = Number();
    return shape;
  }

  aclDataType AnyDType() {
    if (Rarely()) return static_cast<aclDataType>(Choose(42));
    return input_.PickValueInArray({usual_dtype_, ACL_FLOAT, ACL_INT32, ACL_INT8, ACL_FLOAT16});
  }

  aclTensor* NewTensor() {
    const Dims shape = AnyShape();
    Dims strides(Choose(4) == 3 ? shape.size() : 0);
    for (int64_t& stride : strides) stride = Number();
    double count = 1;
    for (const int64_t size : shape) count *= static_cast<double>(size);
    const aclDataType dtype = AnyDType();
    const size_t room =
        (strides.empty() ? static_cast<size_t>(std::clamp<double>(count, 1, kMostElements)) : 2400) *
        aclDataTypeSize(dtype);
    // A huge tensor may be planned, but has no address, so it never runs.
    void* data = count > kMostElements ? nullptr : (Rarely() ? AnyBlock() : NewBlock(room));
    aclTensor* tensor =
        aclCreateTensor(shape.data(), shape.size(), dtype, strides.empty() ? nullptr : strides.data(),
                        Rarely() ? Number() : 0,
                        Rarely() ? static_cast<aclFormat>(Choose(55)) : ACL_FORMAT_ND, nullptr, 0, data);
    Keep(tensor, aclDestroyTensor);
    if (data == nullptr) handles_.pop_back();
    return tensor;
  }

  template <class T>
  T Make() {
    if constexpr (std::is_pointer_v<T>) {
      if (Choose(16) == 15) return static_cast<T>(Rarely() ? AnyHandle() : nullptr);
    }
    if constexpr (std::is_same_v<T, const aclTensor*>) {
      return NewTensor();
    } else if constexpr (std::is_same_v<T, const aclScalar*>) {
      std::array<double, 2> value = {Make<double>(), 0};
      return Keep(aclCreateScalar(value.data(), Rarely() ? AnyDType() : ACL_DOUBLE), aclDestroyScalar);
    } else if constexpr (std::is_same_v<T, const aclIntArray*>) {
      const Dims values = Rarely() ? AnyShape() : Dims{sizes_[2]};
      return Keep(aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray);
    } else if constexpr (std::is_same_v<T, const aclBoolArray*>) {
      const std::array values = {Make<bool>(), Make<bool>(), Make<bool>()};
      return Keep(aclCreateBoolArray(values.data(), Rarely() ? 2 : 3), aclDestroyBoolArray);
    } else if constexpr (std::is_same_v<T, aclDataType>) {
      return AnyDType();
    } else if constexpr (std::is_same_v<T, bool>) {
      return input_.ConsumeBool();
    } else {
      return static_cast<T>(Number());
    }
  }

  template <class T>
  T Argument() {
    // Only null is a fair substitute for the two results: the library cannot know that another pointer is
    // bad.
    if constexpr (std::is_same_v<T, uint64_t*>) {
      return Rarely() ? nullptr : &workspace_size_;
    } else if constexpr (std::is_same_v<T, aclOpExecutor**>) {
      return Rarely() ? nullptr : &executor_;
    } else {
      return Make<T>();
    }
  }

  template <class... Args>
  void Call(aclnnStatus (*plan)(Args...), Launch launch) {
    if (!Succeeded(std::apply(plan, std::tuple<Args...>{Argument<Args>()...}))) return;
    aclOpExecutor* executor = Keep(executor_, aclDestroyAclOpExecutor);
    if (input_.ConsumeBool()) Succeeded(aclSetAclOpExecutorRepeatable(executor));
    const uint64_t size = workspace_size_;
    void* workspace = Rarely() ? AnyBlock() : NewBlock(size);
    relaunches_.emplace_back([=, this] { Succeeded(launch(workspace, size, executor, AnyHandle())); });
    relaunches_.back()();
  }

  void AnyOperator() {
#define OPERATOR(name) [](Program& program) { program.Call(aclnn##name##GetWorkspaceSize, aclnn##name); }
    using Caller = void (*)(Program&);
    input_.PickValueInArray<Caller>({OPERATOR(Add),
                                     OPERATOR(InplaceAdd),
                                     OPERATOR(Mul),
                                     OPERATOR(InplaceMul),
                                     OPERATOR(Cast),
                                     OPERATOR(InplaceCopy),
                                     OPERATOR(LeakyRelu),
                                     OPERATOR(LeakyReluBackward),
                                     OPERATOR(RReluWithNoise),
                                     OPERATOR(InplaceRReluWithNoise),
                                     OPERATOR(DequantBias),
                                     OPERATOR(DynamicQuantV2),
                                     OPERATOR(AdaLayerNormV2),
                                     OPERATOR(AdaLayerNormBackward),
                                     OPERATOR(LayerNorm),
                                     OPERATOR(LayerNormBackward),
                                     OPERATOR(RmsNorm),
                                     OPERATOR(RmsNormGrad),
                                     OPERATOR(AddRmsNorm),
                                     OPERATOR(BatchNorm),
                                     OPERATOR(BatchNormBackward),
                                     OPERATOR(BatchNormReduce),
                                     OPERATOR(BatchNormStats),
                                     OPERATOR(BatchNormElemt),
                                     OPERATOR(BatchNormReduceBackward),
                                     OPERATOR(BatchNormElemtBackward),
                                     OPERATOR(BatchNormGatherStatsWithCounts),
                                     OPERATOR(SyncBatchNormGatherStats)})(*this);
#undef OPERATOR
  }

  FuzzedDataProvider& input_;
  std::array<int64_t, 3> sizes_{};
  aclDataType usual_dtype_;
  uint64_t workspace_size_ = 0;
  aclOpExecutor* executor_ = nullptr;
  std::vector<void*> handles_ = {nullptr};  // of every kind, alive or not
  std::vector<void*> blocks_ = {nullptr};
  std::vector<std::function<void()>> releases_;
  std::vector<std::function<void()>> relaunches_;
};

}  // namespace

extern "C" int LLVMFuzzerTestOneInput(const uint8_t* data, size_t size) {
  if (aclrtSetDevice(0) != ACL_SUCCESS) std::abort();
  FuzzedDataProvider input(data, size);
  Program program(input);
  // Few enough steps that the library still remembers every block that they free.
  for (int step = 0; step < 14 && input.remaining_bytes() > 0; ++step) program.Step();
  return 0;
}
