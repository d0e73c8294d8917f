// The CUDA runtime's calls, for two pretend GPUs. Work is as late as CUDA allows: it runs only when something
// waits for it or polls it, so a missing wait shows. HOST_CUDA_FAULT names one thing to go wrong.
#include <cuda_runtime.h>

#include <array>
#include <chrono>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>
#include <vector>

#include "gpu_memory.h"
#include "grid.h"

using namespace foothill::host;

namespace {

struct Queue {
  int gpu;
  std::deque<std::function<void()>> work;
};

struct Record {
  std::shared_ptr<Queue> queue;  // null once reached
  std::chrono::steady_clock::time_point time;
};

}  // namespace

struct HostStream {
  std::shared_ptr<Queue> queue;
};

struct HostEvent {
  int gpu;
  std::shared_ptr<Record> latest;
};

namespace {

constexpr int kGpuCount = 2;

struct Driver {
  std::mutex mutex;
  std::set<cudaStream_t> streams;
  std::map<const char*, size_t> pinned;
  std::map<std::pair<int, const void*>, size_t> allowed_shared_bytes;
  std::set<std::pair<int, int>> peers;
  cudaError_t failure = cudaSuccess;
};

Driver& driver = *new Driver;  // Never destroyed: clients make calls from static destructors.
thread_local int current_gpu = 0;

using Lock = std::lock_guard<std::mutex>;

bool HasFault(std::string_view name) {
  const char* fault = std::getenv("HOST_CUDA_FAULT");
  return fault != nullptr && fault == name;
}

void RunNext(Queue& queue) {
  const auto work = std::move(queue.work.front());
  queue.work.pop_front();
  work();
}

void RunAll(Queue& queue) {
  while (!queue.work.empty()) RunNext(queue);
}

void RunUntil(const Record& record) {
  while (const auto queue = record.queue) RunNext(*queue);
}

// Each poll finds the GPU busy, and lets it do one more thing.
cudaError_t Poll(
    std::shared_ptr<Queue> queue) {  // NOLINT(performance-unnecessary-value-param): work resets it
  if (queue == nullptr || queue->work.empty()) return driver.failure;
  if (!HasFault("stall")) RunNext(*queue);
  return cudaErrorNotReady;
}

bool IsPageable(const void* pointer) {
  const auto* address = static_cast<const char*>(pointer);
  const auto after = driver.pinned.upper_bound(address);
  const bool is_pinned =
      after != driver.pinned.begin() && address < std::prev(after)->first + std::prev(after)->second;
  return !is_pinned && !IsGpuAddress(pointer);
}

void CopyRows(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height) {
  const GpuAccess access;
  for (size_t row = 0; row < height; ++row) {
    std::memcpy(static_cast<char*>(dst) + row * dst_pitch, static_cast<const char*>(src) + row * src_pitch,
                width);
  }
}

cudaError_t QueueCopy(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                      size_t height, Queue& queue) {
  const Lock lock(driver.mutex);
  if ((IsGpuAddress(dst) && !IsWithinOneAllocation(dst, (height - 1) * dst_pitch + width)) ||
      (IsGpuAddress(src) && !IsWithinOneAllocation(src, (height - 1) * src_pitch + width))) {
    return cudaErrorInvalidValue;
  }
  if (IsPageable(src) && IsGpuAddress(dst)) {
    std::vector<char> staged(width * height);
    CopyRows(staged.data(), width, src, src_pitch, width, height);
    queue.work.emplace_back(
        [=, staged = std::move(staged)] { CopyRows(dst, dst_pitch, staged.data(), width, width, height); });
  } else {
    queue.work.emplace_back([=] { CopyRows(dst, dst_pitch, src, src_pitch, width, height); });
    if (IsPageable(dst) || IsPageable(src)) RunAll(queue);
  }
  return driver.failure;
}

}  // namespace

const char* cudaGetErrorName(cudaError_t status) {
  constexpr std::array kNames = {"cudaSuccess",
                                 "cudaErrorInvalidValue",
                                 "cudaErrorMemoryAllocation",
                                 "cudaErrorInsufficientDriver",
                                 "cudaErrorNoDevice",
                                 "cudaErrorInvalidResourceHandle",
                                 "cudaErrorNotReady",
                                 "cudaErrorIllegalAddress",
                                 "cudaErrorPeerAccessAlreadyEnabled"};
  return kNames.at(status);
}

const char* cudaGetErrorString(cudaError_t /*status*/) { return "reported by the host harness"; }

cudaError_t cudaDriverGetVersion(int* version) {
  *version = HasFault("no-driver") ? 0 : (HasFault("old-driver") ? 11040 : CUDART_VERSION);
  return cudaSuccess;
}

cudaError_t cudaGetDeviceCount(int* count) {
  if (HasFault("no-driver") || HasFault("old-driver")) return cudaErrorInsufficientDriver;
  if (HasFault("no-gpu")) return cudaErrorNoDevice;
  *count = kGpuCount;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int gpu) {
  if (gpu < 0 || gpu >= kGpuCount) return cudaErrorInvalidValue;
  current_gpu = gpu;
  return cudaSuccess;
}

cudaError_t cudaDeviceGetAttribute(int* value, cudaDeviceAttr /*attribute*/, int gpu) {
  *value = HasFault("old-gpu") && gpu == 1 ? 7 : 9;
  return cudaSuccess;
}

cudaError_t cudaDeviceCanAccessPeer(int* can, int gpu, int peer) {
  *can = gpu != peer && !HasFault("no-peers") ? 1 : 0;
  return cudaSuccess;
}

cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned /*flags*/) {
  const Lock lock(driver.mutex);
  if (HasFault("no-peers")) return cudaErrorInvalidValue;
  return driver.peers.emplace(current_gpu, peer).second ? cudaSuccess : cudaErrorPeerAccessAlreadyEnabled;
}

cudaError_t cudaMalloc(void** pointer, size_t size) {
  const Lock lock(driver.mutex);
  *pointer = AllocateOnGpu(size);
  return *pointer != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFree(void* pointer) {
  const Lock lock(driver.mutex);
  if (!FreeOnGpu(pointer)) std::abort();  // The library ignores the status.
  return cudaSuccess;
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned /*flags*/) {
  const Lock lock(driver.mutex);
  if (size > kGpuMemoryBytes || posix_memalign(pointer, 4096, size) != 0) return cudaErrorMemoryAllocation;
  driver.pinned[static_cast<char*>(*pointer)] = size;
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* pointer) {
  const Lock lock(driver.mutex);
  if (driver.pinned.erase(static_cast<char*>(pointer)) == 0) std::abort();
  std::free(pointer);
  return cudaSuccess;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const Lock lock(driver.mutex);
  *total = kGpuMemoryBytes;
  *free = kGpuMemoryBytes - AllocatedGpuBytes();
  return cudaSuccess;
}

cudaError_t cudaMemcpyAsync(void* dst, const void* src, size_t count, cudaMemcpyKind /*kind*/,
                            cudaStream_t stream) {
  return QueueCopy(dst, count, src, count, count, 1, *stream->queue);
}

cudaError_t cudaMemcpy2DAsync(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                              size_t height, cudaMemcpyKind /*kind*/, cudaStream_t stream) {
  if (dst_pitch > INT32_MAX || src_pitch > INT32_MAX) return cudaErrorInvalidValue;
  return QueueCopy(dst, dst_pitch, src, src_pitch, width, height, *stream->queue);
}

cudaError_t cudaMemsetAsync(void* dst, int value, size_t count, cudaStream_t stream) {
  const Lock lock(driver.mutex);
  if (!IsWithinOneAllocation(dst, count) || !IsGpuAddress(dst)) return cudaErrorInvalidValue;
  stream->queue->work.emplace_back([=] {
    const GpuAccess access;
    std::memset(dst, value, count);
  });
  return driver.failure;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const Lock lock(driver.mutex);
  *stream = new HostStream{std::make_shared<Queue>(Queue{current_gpu})};
  driver.streams.insert(*stream);
  return cudaSuccess;
}

// Work that nobody has waited for never runs, unless an event still leads to it.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const Lock lock(driver.mutex);
  if (driver.streams.erase(stream) == 0) std::abort();
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  const Lock lock(driver.mutex);
  return Poll(stream->queue);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Lock lock(driver.mutex);
  RunAll(*stream->queue);
  return driver.failure;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const Lock lock(driver.mutex);
  stream->queue->work.emplace_back([record = event->latest] { RunUntil(*record); });
  return driver.failure;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  *event = new HostEvent{current_gpu, std::make_shared<Record>()};
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const Lock lock(driver.mutex);
  if (event->gpu != stream->queue->gpu) return cudaErrorInvalidResourceHandle;
  event->latest = std::make_shared<Record>(Record{stream->queue});
  stream->queue->work.emplace_back([record = event->latest] {
    *record = {nullptr, std::chrono::steady_clock::now()};
  });
  return driver.failure;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  const Lock lock(driver.mutex);
  return Poll(event->latest->queue);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Lock lock(driver.mutex);
  RunUntil(*event->latest);
  return driver.failure;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const Lock lock(driver.mutex);
  if (start->gpu != end->gpu) return cudaErrorInvalidResourceHandle;
  if (start->latest->queue != nullptr || end->latest->queue != nullptr) return cudaErrorNotReady;
  *milliseconds = std::chrono::duration<float, std::milli>(end->latest->time - start->latest->time).count();
  return cudaSuccess;
}

cudaError_t foothill::host::AllowSharedBytes(const void* kernel, int bytes) {
  const Lock lock(driver.mutex);
  if (static_cast<size_t>(bytes) > kMostSharedBytes) return cudaErrorInvalidValue;
  driver.allowed_shared_bytes[{current_gpu, kernel}] = bytes;
  return cudaSuccess;
}

cudaError_t foothill::host::QueueKernel(const cudaLaunchConfig_t& config, const void* kernel,
                                        std::function<void()> thread) {
  const Lock lock(driver.mutex);
  if (config.stream->queue->gpu != current_gpu) return cudaErrorInvalidResourceHandle;
  const size_t shared_limit = std::max<size_t>(48 << 10, driver.allowed_shared_bytes[{current_gpu, kernel}]);
  if (config.gridDim.x == 0 || config.blockDim.x == 0 || config.blockDim.x > 1024 ||
      config.dynamicSmemBytes > shared_limit) {
    return cudaErrorInvalidValue;
  }
  config.stream->queue->work.emplace_back([config, thread = std::move(thread)] {
    if (HasFault("kernel")) driver.failure = cudaErrorIllegalAddress;
    const GpuAccess access;
    if (driver.failure == cudaSuccess) RunGrid(config, thread);
  });
  return driver.failure;
}
