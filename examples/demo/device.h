// The ACL plumbing of the demo: memory, descriptors, and the two phases of an operator.
#pragma once

#include <cstdint>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <vector>

#include "acl/acl.h"
#include "aclnn/aclnn_base.h"

inline void Check(int status) {
  if (status != ACL_SUCCESS) throw std::runtime_error(aclGetRecentErrMsg());
}

class DeviceMemory {
 public:
  explicit DeviceMemory(size_t bytes) {
    if (bytes > 0) Check(aclrtMalloc(&address_, bytes, ACL_MEM_MALLOC_HUGE_FIRST));
  }
  ~DeviceMemory() {
    if (address_ != nullptr) aclrtFree(address_);
  }
  DeviceMemory(const DeviceMemory&) = delete;
  DeviceMemory& operator=(const DeviceMemory&) = delete;

  void* address() const { return address_; }

 private:
  void* address_ = nullptr;
};

// A contiguous tensor on the device, with a copy on the host.
template <class T>
class Tensor {
 public:
  Tensor(aclDataType dtype, const std::vector<int64_t>& shape)
      : host_(std::accumulate(shape.begin(), shape.end(), int64_t{1}, std::multiplies<>())),
        device_(bytes()),
        handle_(aclCreateTensor(shape.data(), shape.size(), dtype, nullptr, 0, ACL_FORMAT_ND, shape.data(),
                                shape.size(), device_.address())) {}

  template <class Generator>
  Tensor(aclDataType dtype, const std::vector<int64_t>& shape, Generator next) : Tensor(dtype, shape) {
    for (T& value : host_) value = next();
    Check(aclrtMemcpy(device_.address(), bytes(), host_.data(), bytes(), ACL_MEMCPY_HOST_TO_DEVICE));
  }

  ~Tensor() { aclDestroyTensor(handle_); }

  void Download() {
    Check(aclrtMemcpy(host_.data(), bytes(), device_.address(), bytes(), ACL_MEMCPY_DEVICE_TO_HOST));
  }

  aclTensor* get() const { return handle_; }
  T operator[](int64_t index) const { return host_[index]; }
  size_t bytes() const { return host_.size() * sizeof(T); }

 private:
  std::vector<T> host_;
  DeviceMemory device_;
  aclTensor* handle_;
};

// An operator that is planned once and can be run many times.
class Operator {
 public:
  using Launch = aclnnStatus (*)(void*, uint64_t, aclOpExecutor*, aclrtStream);

  template <class Plan, class... Args>
  Operator(Plan plan, Launch launch, Args... args) : launch_(launch), workspace_(PlanOnce(plan, args...)) {}
  ~Operator() { aclDestroyAclOpExecutor(executor_); }

  void Run(aclrtStream stream) const {
    Check(launch_(workspace_.address(), workspace_size_, executor_, stream));
    Check(aclrtSynchronizeStream(stream));
  }

 private:
  template <class Plan, class... Args>
  uint64_t PlanOnce(Plan plan, Args... args) {
    Check(plan(args..., &workspace_size_, &executor_));
    Check(aclSetAclOpExecutorRepeatable(executor_));
    return workspace_size_;
  }

  Launch launch_;
  uint64_t workspace_size_ = 0;
  aclOpExecutor* executor_ = nullptr;
  DeviceMemory workspace_;
};
