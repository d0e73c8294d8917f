#include "runtime/accelerator.h"

#include <algorithm>
#include <map>
#include <typeindex>

#include "cuda/queue.h"
#include "cuda/registry.h"
#include "cuda/status.h"

namespace foothill::cuda {
namespace {

constexpr int kOldestComputeCapability = 8;

struct Registry {
  std::map<std::type_index, StepMaker> makers;
  std::vector<std::string_view> operators;
};

Registry& TheRegistry() {
  static auto* registry = new Registry;  // Never destroyed: clients call operators from static destructors.
  return *registry;
}

int CountGpusOrExplain() {
  constexpr const char* kPrefix = "FOOTHILL_DEVICE is \"cuda\", but ";
  int driver = 0;
  CheckCuda(cudaDriverGetVersion(&driver), "cudaDriverGetVersion");
  Check(driver != 0, ACL_ERROR_RT_NO_DEVICE, kPrefix, "the NVIDIA driver (libcuda.so.1) is missing");
  int count = 0;
  const cudaError_t status = cudaGetDeviceCount(&count);
  Check(status != cudaErrorInsufficientDriver, ACL_ERROR_RT_NO_DEVICE, kPrefix,
        "the NVIDIA driver is too old: it supports CUDA ", driver / 1000, ".", driver % 1000 / 10,
        ", and Foothill was built with CUDA ", CUDART_VERSION / 1000);
  if (status != cudaErrorNoDevice) CheckCuda(status, "cudaGetDeviceCount", ACL_ERROR_RT_NO_DEVICE);
  Check(count > 0, ACL_ERROR_RT_NO_DEVICE, kPrefix,
        "a GPU is missing: the NVIDIA driver finds none, or CUDA_VISIBLE_DEVICES hides them all");
  return count;
}

class CudaAccelerator final : public Accelerator {
 public:
  CudaAccelerator() { WatchForExit(); }

  int32_t GpuCount() const override { return gpu_count_; }

  std::unique_ptr<GpuQueue> NewQueue(int32_t gpu) const override {
    RequireRunning();
    int major = 0;
    CheckCuda(cudaDeviceGetAttribute(&major, cudaDevAttrComputeCapabilityMajor, gpu),
              "cudaDeviceGetAttribute");
    Check(major >= kOldestComputeCapability, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "GPU ", gpu,
          " has compute capability ", major, ".x, but the kernels need ", kOldestComputeCapability,
          ".0 or later");
    return NewStreamQueue(gpu);
  }

  void* Allocate(MemoryKind kind, int32_t gpu, size_t size) const override {
    const bool on_gpu = kind == MemoryKind::kDevice;
    SelectGpu(gpu);
    void* pointer = nullptr;
    const cudaError_t status =
        on_gpu ? cudaMalloc(&pointer, size) : cudaHostAlloc(&pointer, size, cudaHostAllocPortable);
    if (status == cudaErrorMemoryAllocation) return nullptr;
    CheckCuda(status, on_gpu ? "cudaMalloc" : "cudaHostAlloc");
    return pointer;
  }

  void Release(MemoryKind kind, int32_t gpu, void* pointer) const override {
    if (!SelectGpuUnlessExiting(gpu)) return;
    kind == MemoryKind::kDevice ? CheckCuda(cudaFree(pointer), "cudaFree")
                                : CheckCuda(cudaFreeHost(pointer), "cudaFreeHost");
  }

  MemoryUsage Usage(int32_t gpu) const override {
    SelectGpu(gpu);
    MemoryUsage usage{};
    CheckCuda(cudaMemGetInfo(&usage.free, &usage.total), "cudaMemGetInfo");
    return usage;
  }

  bool CanAccessPeer(int32_t gpu, int32_t peer) const override {
    RequireRunning();
    int can = 0;
    CheckCuda(cudaDeviceCanAccessPeer(&can, gpu, peer), "cudaDeviceCanAccessPeer");
    return can != 0;
  }

  void EnablePeerAccess(int32_t gpu, int32_t peer) const override {
    SelectGpu(gpu);
    const cudaError_t status = cudaDeviceEnablePeerAccess(peer, 0);
    if (status != cudaErrorPeerAccessAlreadyEnabled) CheckCuda(status, "cudaDeviceEnablePeerAccess");
  }

  const std::vector<std::string_view>& Operators() const override { return TheRegistry().operators; }

  Step StepFor(const std::type_info& type, const void* plan, BookBytes book) const override {
    const auto found = TheRegistry().makers.find(type);
    Check(found != TheRegistry().makers.end(), ACL_ERROR_INTERNAL_ERROR, "there is no CUDA kernel for ",
          type.name());
    return found->second(plan, Workspace(book));
  }

 private:
  int gpu_count_ = CountGpusOrExplain();
};

}  // namespace

bool RegisterStepMaker(const std::type_info& plan, StepMaker maker,
                       std::initializer_list<std::string_view> operators) {
  Registry& registry = TheRegistry();
  registry.operators.insert(registry.operators.end(), operators);
  std::sort(registry.operators.begin(), registry.operators.end());
  return registry.makers.emplace(plan, maker).second;
}

}  // namespace foothill::cuda

const foothill::Accelerator* FoothillOpenAccelerator() {
  static const foothill::cuda::CudaAccelerator accelerator;
  return &accelerator;
}
