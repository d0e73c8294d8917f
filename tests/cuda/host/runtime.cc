// The CUDA runtime's calls, for two pretend GPUs. Work is as late as CUDA allows: it runs only when something
// waits for it or polls it, so a missing wait shows. HOST_CUDA_FAULT names one thing to go wrong.
#include <cuda_runtime.h>

#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <string_view>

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
  std::set<cudaEvent_t> events;
  std::set<void*> pinned;
  std::map<std::pair<int, const void*>, size_t> allowed_shared_bytes;
  std::set<std::pair<int, int>> peers;
  cudaError_t failure = cudaSuccess;
  bool has_shut_down = false;
};

Driver& driver = *new Driver;  // Never destroyed: clients make calls from static destructors.
thread_local int current_gpu = 0;

bool HasFault(std::string_view name) {
  const char* fault = std::getenv("HOST_CUDA_FAULT");
  return fault != nullptr && fault == name;
}

void RequireRunning() {
  if (!driver.has_shut_down) return;
  std::fputs("CUDA was called after it had shut down\n", stderr);
  std::abort();
}

// For the length of a call that opens a context on the thread's GPU, if there is none.
class Lock {
 public:
  Lock() : lock_(driver.mutex) {
    RequireRunning();
    if (current_gpu != 0 || !HasFault("gpu-0-is-taken")) return;
    std::fputs("A context was opened on GPU 0\n", stderr);
    std::abort();
  }

 private:
  std::lock_guard<std::mutex> lock_;
};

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

void CopyRows(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width, size_t height) {
  const GpuAccess access;
  for (size_t row = 0; row < height; ++row) {
    std::memcpy(static_cast<char*>(dst) + row * dst_pitch, static_cast<const char*>(src) + row * src_pitch,
                width);
  }
}

cudaError_t QueueCopy(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                      size_t height, Queue& queue) {
  const Lock lock;
  if ((IsGpuAddress(dst) && !IsWithinOneAllocation(dst, (height - 1) * dst_pitch + width)) ||
      (IsGpuAddress(src) && !IsWithinOneAllocation(src, (height - 1) * src_pitch + width))) {
    return cudaErrorInvalidValue;
  }
  // Only "might be synchronous" is promised of ordinary host memory.
  queue.work.emplace_back([=] { CopyRows(dst, dst_pitch, src, src_pitch, width, height); });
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
  std::atexit([] { driver.has_shut_down = true; });
  *count = kGpuCount;
  return cudaSuccess;
}

cudaError_t cudaSetDevice(int gpu) {
  RequireRunning();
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
  const Lock lock;
  if (HasFault("no-peers")) return cudaErrorInvalidValue;
  return driver.peers.emplace(current_gpu, peer).second ? cudaSuccess : cudaErrorPeerAccessAlreadyEnabled;
}

cudaError_t cudaMalloc(void** pointer, size_t size) {
  const Lock lock;
  *pointer = AllocateOnGpu(size);
  return *pointer != nullptr ? cudaSuccess : cudaErrorMemoryAllocation;
}

cudaError_t cudaFree(void* pointer) {
  const Lock lock;
  if (!FreeOnGpu(pointer)) std::abort();
  return driver.failure;
}

cudaError_t cudaHostAlloc(void** pointer, size_t size, unsigned /*flags*/) {
  const Lock lock;
  if (size > kGpuMemoryBytes || posix_memalign(pointer, 4096, size) != 0) return cudaErrorMemoryAllocation;
  driver.pinned.insert(*pointer);
  return cudaSuccess;
}

cudaError_t cudaFreeHost(void* pointer) {
  const Lock lock;
  if (driver.pinned.erase(pointer) == 0) std::abort();
  std::free(pointer);
  return driver.failure;
}

cudaError_t cudaMemGetInfo(size_t* free, size_t* total) {
  const Lock lock;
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
  const Lock lock;
  if (!IsWithinOneAllocation(dst, count) || !IsGpuAddress(dst)) return cudaErrorInvalidValue;
  stream->queue->work.emplace_back([=] {
    const GpuAccess access;
    std::memset(dst, value, count);
  });
  return driver.failure;
}

cudaError_t cudaStreamCreateWithFlags(cudaStream_t* stream, unsigned /*flags*/) {
  const Lock lock;
  *stream = new HostStream{std::make_shared<Queue>(Queue{current_gpu})};
  driver.streams.insert(*stream);
  return cudaSuccess;
}

// Work that nobody has waited for never runs, unless an event still leads to it.
cudaError_t cudaStreamDestroy(cudaStream_t stream) {
  const Lock lock;
  if (driver.streams.erase(stream) == 0) std::abort();
  delete stream;
  return cudaSuccess;
}

cudaError_t cudaStreamQuery(cudaStream_t stream) {
  const Lock lock;
  return Poll(stream->queue);
}

cudaError_t cudaStreamSynchronize(cudaStream_t stream) {
  const Lock lock;
  RunAll(*stream->queue);
  return driver.failure;
}

cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned /*flags*/) {
  const Lock lock;
  stream->queue->work.emplace_back([record = event->latest] { RunUntil(*record); });
  return driver.failure;
}

cudaError_t cudaEventCreate(cudaEvent_t* event) {
  const Lock lock;
  *event = new HostEvent{current_gpu, std::make_shared<Record>()};
  driver.events.insert(*event);
  return cudaSuccess;
}

cudaError_t cudaEventDestroy(cudaEvent_t event) {
  const Lock lock;
  if (driver.events.erase(event) == 0) std::abort();
  delete event;
  return cudaSuccess;
}

cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream) {
  const Lock lock;
  if (event->gpu != stream->queue->gpu) return cudaErrorInvalidResourceHandle;
  event->latest = std::make_shared<Record>(Record{stream->queue});
  stream->queue->work.emplace_back([record = event->latest] {
    *record = {nullptr, std::chrono::steady_clock::now()};
  });
  return driver.failure;
}

cudaError_t cudaEventQuery(cudaEvent_t event) {
  const Lock lock;
  return Poll(event->latest->queue);
}

cudaError_t cudaEventSynchronize(cudaEvent_t event) {
  const Lock lock;
  RunUntil(*event->latest);
  return driver.failure;
}

cudaError_t cudaEventElapsedTime(float* milliseconds, cudaEvent_t start, cudaEvent_t end) {
  const Lock lock;
  if (start->gpu != end->gpu) return cudaErrorInvalidResourceHandle;
  if (start->latest->queue != nullptr || end->latest->queue != nullptr) return cudaErrorNotReady;
  *milliseconds = std::chrono::duration<float, std::milli>(end->latest->time - start->latest->time).count();
  return cudaSuccess;
}

cudaError_t foothill::host::AllowSharedBytes(const void* kernel, int bytes) {
  const Lock lock;
  if (static_cast<size_t>(bytes) > kMostSharedBytes) return cudaErrorInvalidValue;
  driver.allowed_shared_bytes[{current_gpu, kernel}] = bytes;
  return cudaSuccess;
}

cudaError_t foothill::host::QueueKernel(const cudaLaunchConfig_t& config, const void* kernel,
                                        std::function<void()> thread) {
  const Lock lock;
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
