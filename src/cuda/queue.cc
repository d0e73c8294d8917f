#include "cuda/queue.h"

#include <limits>
#include <thread>

#include "cuda/status.h"

namespace foothill::cuda {
namespace {

thread_local cudaStream_t launch_stream = nullptr;

// Whether the work is finished. Throws if it has failed.
bool IsFinished(cudaError_t status) {
  if (status == cudaErrorNotReady) return false;
  CheckCuda(status, "work on the GPU", ACL_ERROR_RT_AICORE_EXCEPTION);
  return true;
}

class EventMark final : public GpuMark {
 public:
  explicit EventMark(int gpu) : gpu_(gpu) {
    CheckCuda(cudaEventCreate(&event_), "cudaEventCreate", ACL_ERROR_RT_NO_EVENT_RESOURCE);
  }
  ~EventMark() override {
    if (SelectGpuUnlessExiting(gpu_)) cudaEventDestroy(event_);
  }
  EventMark(const EventMark&) = delete;
  EventMark& operator=(const EventMark&) = delete;

  static cudaEvent_t EventOf(const GpuMark& mark) { return static_cast<const EventMark&>(mark).event_; }

  bool IsReached() const override {
    return !SelectGpuUnlessExiting(gpu_) || IsFinished(cudaEventQuery(event_));
  }
  void Wait() const override {
    if (SelectGpuUnlessExiting(gpu_)) IsFinished(cudaEventSynchronize(event_));
  }

  float MillisecondsSince(const GpuMark& start) const override {
    SelectGpu(gpu_);
    float milliseconds = 0;
    CheckCuda(cudaEventElapsedTime(&milliseconds, EventOf(start), event_), "cudaEventElapsedTime");
    return milliseconds;
  }

 private:
  int gpu_;
  cudaEvent_t event_ = nullptr;
};

class StreamQueue final : public GpuQueue {
 public:
  explicit StreamQueue(int gpu) : gpu_(gpu) {
    SelectGpu(gpu_);
    CheckCuda(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), "cudaStreamCreateWithFlags",
              ACL_ERROR_RT_NO_STREAM_RESOURCE);
  }
  ~StreamQueue() override {
    if (SelectGpuUnlessExiting(gpu_)) cudaStreamDestroy(stream_);
  }
  StreamQueue(const StreamQueue&) = delete;
  StreamQueue& operator=(const StreamQueue&) = delete;

  void Launch(FunctionRef<void()> steps) override {
    SelectGpu(gpu_);
    launch_stream = stream_;
    steps();
  }

  void Copy(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
            size_t height) override {
    constexpr size_t kLongestPitch = std::numeric_limits<int32_t>::max();
    SelectGpu(gpu_);
    if (height > 1 && dst_pitch <= kLongestPitch && src_pitch <= kLongestPitch) {
      return CheckCuda(
          cudaMemcpy2DAsync(dst, dst_pitch, src, src_pitch, width, height, cudaMemcpyDefault, stream_),
          "cudaMemcpy2DAsync");
    }
    for (size_t row = 0; row < height; ++row) {
      CheckCuda(
          cudaMemcpyAsync(static_cast<char*>(dst) + row * dst_pitch,
                          static_cast<const char*>(src) + row * src_pitch, width, cudaMemcpyDefault, stream_),
          "cudaMemcpyAsync");
    }
  }

  void Fill(void* dst, int32_t value, size_t count) override {
    SelectGpu(gpu_);
    CheckCuda(cudaMemsetAsync(dst, value, count, stream_), "cudaMemsetAsync");
  }

  std::unique_ptr<GpuMark> Mark() override {
    SelectGpu(gpu_);
    auto mark = std::make_unique<EventMark>(gpu_);
    CheckCuda(cudaEventRecord(EventMark::EventOf(*mark), stream_), "cudaEventRecord");
    return mark;
  }

  void WaitFor(const GpuMark& mark) override {
    SelectGpu(gpu_);
    CheckCuda(cudaStreamWaitEvent(stream_, EventMark::EventOf(mark), 0), "cudaStreamWaitEvent");
  }

  bool Drain(std::optional<std::chrono::milliseconds> timeout) noexcept override {
    if (!SelectGpuUnlessExiting(gpu_)) return true;
    if (!timeout) {
      cudaStreamSynchronize(stream_);
      return true;
    }
    // CUDA has no wait with a timeout.
    const auto deadline = std::chrono::steady_clock::now() + *timeout;
    while (cudaStreamQuery(stream_) == cudaErrorNotReady) {
      if (std::chrono::steady_clock::now() >= deadline) return false;
      std::this_thread::sleep_for(std::chrono::microseconds(20));
    }
    return true;
  }

  void ReportFailure() override {
    if (SelectGpuUnlessExiting(gpu_)) IsFinished(cudaStreamQuery(stream_));
  }

 private:
  int gpu_;
  cudaStream_t stream_ = nullptr;
};

}  // namespace

std::unique_ptr<GpuQueue> NewStreamQueue(int gpu) { return std::make_unique<StreamQueue>(gpu); }

cudaStream_t LaunchStream() { return launch_stream; }

}  // namespace foothill::cuda
