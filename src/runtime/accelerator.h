// What the runtime needs from a GPU. The CUDA library implements it and is loaded on demand, so nothing else
// links CUDA.
#pragma once

#include <chrono>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string_view>
#include <typeinfo>
#include <vector>

#include "core/function_ref.h"
#include "runtime/frame.h"
#include "runtime/memory.h"

namespace foothill {

// A place in a queue.
class GpuMark {
 public:
  virtual ~GpuMark() = default;

  virtual bool IsReached() const = 0;
  virtual void Wait() const = 0;
  // Both must have been reached.
  virtual float MillisecondsSince(const GpuMark& start) const = 0;
};

// Work that one GPU does in order. Any thread may add to it.
class GpuQueue {
 public:
  virtual ~GpuQueue() = default;

  // Queues the kernels that `steps` launches.
  virtual void Launch(FunctionRef<void()> steps) = 0;
  // Even host memory that is not pinned may be in use until the queue has been drained.
  virtual void Copy(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                    size_t height) = 0;
  virtual void Fill(void* dst, int32_t value, size_t count) = 0;
  virtual std::unique_ptr<GpuMark> Mark() = 0;
  virtual void WaitFor(const GpuMark& mark) = 0;

  // False if the timeout came first. Work that has failed counts as finished.
  virtual bool Drain(std::optional<std::chrono::milliseconds> timeout) noexcept = 0;
  // Throws if work has failed. A GPU does not recover from that, so it throws every time.
  virtual void ReportFailure() = 0;
};

// `gpu` is the driver's number for a device.
class Accelerator {
 public:
  using Step = std::function<void(const Frame&)>;
  using BookBytes = FunctionRef<Operand(int64_t count, int64_t element_size)>;

  virtual int32_t GpuCount() const = 0;
  // Fails if the GPU cannot run the kernels.
  virtual std::unique_ptr<GpuQueue> NewQueue(int32_t gpu) const = 0;

  // Null if there is no room. Pinned memory serves every GPU, though `gpu` holds it.
  virtual void* Allocate(MemoryKind kind, int32_t gpu, size_t size) const = 0;
  virtual void Release(MemoryKind kind, int32_t gpu, void* pointer) const = 0;
  virtual MemoryUsage Usage(int32_t gpu) const = 0;
  virtual bool CanAccessPeer(int32_t gpu, int32_t peer) const = 0;
  virtual void EnablePeerAccess(int32_t gpu, int32_t peer) const = 0;

  // The operators that have kernels, as "aclnnX", sorted.
  virtual const std::vector<std::string_view>& Operators() const = 0;
  // The step that carries out `plan`, which is the very plan that the CPU kernel would get.
  virtual Step StepFor(const std::type_info& type, const void* plan, BookBytes book) const = 0;

 protected:
  ~Accelerator() = default;
};

// Whether FOOTHILL_DEVICE is "cuda". It loads nothing.
bool UsesCuda();

// Null on the CPU device. Fails if the library, the driver or a GPU is missing.
const Accelerator* CurrentAccelerator();

// Fails unless this is the CPU device. `what` is the subject of the message.
void RequireCpuDevice(const char* what);

}  // namespace foothill

// The CUDA library's one export. It throws what CurrentAccelerator does.
extern "C" const foothill::Accelerator* FoothillOpenAccelerator();
