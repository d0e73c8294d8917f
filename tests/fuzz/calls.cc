// Arbitrary sequences of C calls with arbitrary descriptors. All memory comes from aclrtMalloc, so whatever
// the input, the library has no excuse for a crash, and every failure must come with a message.
#include <fuzzer/FuzzedDataProvider.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <cstring>
#include <functional>
#include <vector>

#include "acl/acl.h"
#include "support/registry.h"

namespace {

using foothill::test::Dims;
using foothill::test::Kind;
using foothill::test::Phases;
using foothill::test::Value;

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
      case 9:
        NewList();
        break;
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
    return input_.PickValueInArray({usual_dtype_, ACL_FLOAT, ACL_INT32, ACL_INT8, ACL_FLOAT16, ACL_INT64});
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

  aclTensorList* NewList() {
    std::vector<const aclTensor*> members(Choose(4));
    for (const aclTensor*& member : members)
      member = static_cast<const aclTensor*>(Make(Kind::kTensor).pointer);
    return Keep(aclCreateTensorList(members.data(), members.size()), aclDestroyTensorList);
  }

  // Mostly dimensions, flags and small counts.
  int64_t SmallNumber() { return Choose(4) == 3 ? Number() : input_.ConsumeIntegralInRange<int64_t>(-1, 3); }

  const void* NewHandle(Kind kind) {
    if (kind == Kind::kTensor) return NewTensor();
    if (kind == Kind::kList) return NewList();
    if (kind == Kind::kScalar) {
      std::array<double, 2> value = {Make(Kind::kReal).real, 0};
      return Keep(aclCreateScalar(value.data(), Rarely() ? AnyDType() : ACL_DOUBLE), aclDestroyScalar);
    }
    if (kind == Kind::kIntArray) {
      Dims values(Choose(5));
      for (int64_t& value : values) value = SmallNumber();
      if (input_.ConsumeBool()) values = {sizes_[2]};
      return Keep(aclCreateIntArray(values.data(), values.size()), aclDestroyIntArray);
    }
    if (kind == Kind::kFloatArray) {
      std::vector<float> values(Choose(5));
      for (float& value : values) value = static_cast<float>(Make(Kind::kReal).real);
      return Keep(aclCreateFloatArray(values.data(), values.size()), aclDestroyFloatArray);
    }
    const std::array values = {input_.ConsumeBool(), input_.ConsumeBool(), input_.ConsumeBool()};
    return Keep(aclCreateBoolArray(values.data(), Rarely() ? 2 : 3), aclDestroyBoolArray);
  }

  Value Make(Kind kind) {
    if (kind == Kind::kText)
      return {input_.PickValueInArray<const char*>({"nearest", "bilinear", "", nullptr})};
    if (kind == Kind::kDType) return {.integer = AnyDType()};
    if (kind == Kind::kBool) return {.integer = input_.ConsumeBool()};
    if (kind == Kind::kInteger) return {.integer = SmallNumber()};
    if (kind == Kind::kReal)
      return {.real = Rarely() ? input_.PickValueInArray<double>({NAN, HUGE_VAL, 0.3})
                               : static_cast<double>(SmallNumber())};
    if (Choose(16) == 15) return {Rarely() ? AnyHandle() : nullptr};
    return {NewHandle(kind)};
  }

  void AnyOperator() {
    const auto& operators = foothill::test::Operators();
    const Phases& phases =
        std::next(operators.begin(), static_cast<int64_t>(Choose(operators.size())))->second.phases;
    std::vector<Value> values;
    values.reserve(phases.parameters.size());
    for (const Kind kind : phases.parameters) values.push_back(Make(kind));
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    // Only null is a fair substitute for the two results: the library cannot know that another pointer is
    // bad.
    uint64_t* size_result = Rarely() ? nullptr : &size;
    if (!Succeeded(phases.plan(values.data(), size_result, Rarely() ? nullptr : &executor))) return;
    Keep(executor, aclDestroyAclOpExecutor);
    if (input_.ConsumeBool()) Succeeded(aclSetAclOpExecutorRepeatable(executor));
    void* workspace = Rarely() ? AnyBlock() : NewBlock(size);
    relaunches_.emplace_back(
        [=, this, launch = phases.launch] { Succeeded(launch(workspace, size, executor, AnyHandle())); });
    relaunches_.back()();
  }

  FuzzedDataProvider& input_;
  std::array<int64_t, 3> sizes_{};
  aclDataType usual_dtype_;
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
