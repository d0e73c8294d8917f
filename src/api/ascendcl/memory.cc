#include "runtime/memory.h"

#include "acl/acl_rt.h"
#include "runtime/accelerator.h"
#include "runtime/api_guard.h"
#include "runtime/copies.h"
#include "runtime/device.h"
#include "runtime/diagnostics/ordering.h"
#include "runtime/diagnostics/settings.h"
#include "runtime/stream_registry.h"

using namespace foothill;

namespace {

constexpr size_t kMallocPadding = 32;

aclError AllocateOnDevice(const char* call, void** pointer, size_t size, size_t padding) {
  return Guard(call, [&] {
    void*& result = NonNull("devPtr", pointer);
    CurrentContext();
    result = Allocate(MemoryKind::kDevice, size, padding);
  });
}

// Reports a failure of queued work too, or the caller would read back a result that was never computed.
template <class Operation>
void RunAfterQueuedWork(const char* call, const Operation& operation) {
  const auto context = CurrentContext();
  const auto details = operation.Details(*context->null_stream);
  if (details) ordering::HostAccesses(details->accesses);
  ReportFailures(DrainStreams(context->device));
  if (context->null_stream->gpu_queue() != nullptr) return operation.Enqueue(call, *context->null_stream);
  if (!Diagnostics::Get().observes_tasks()) return operation.Run();
  RunObserved(context->null_stream->identity(), call, details.get(), [&] { operation.Run(); });
}

}  // namespace

aclError aclrtMalloc(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return AllocateOnDevice(__func__, devPtr, size, kMallocPadding);
}

aclError aclrtMallocAlign32(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return AllocateOnDevice(__func__, devPtr, size, 0);
}

aclError aclrtMallocCached(void** devPtr, size_t size, aclrtMemMallocPolicy /*policy*/) {
  return AllocateOnDevice(__func__, devPtr, size, kMallocPadding);
}

aclError aclrtFree(void* devPtr) {
  return Guard(__func__, [&] { Free(MemoryKind::kDevice, "devPtr", devPtr); });
}

aclError aclrtMallocHost(void** hostPtr, size_t size) {
  return Guard(__func__, [&] {
    void*& result = NonNull("hostPtr", hostPtr);
    result = Allocate(MemoryKind::kPinnedHost, size, 0);
  });
}

aclError aclrtFreeHost(void* hostPtr) {
  return Guard(__func__, [&] { Free(MemoryKind::kPinnedHost, "hostPtr", hostPtr); });
}

aclError aclrtGetMemInfo(aclrtMemAttr attr, size_t* free, size_t* total) {
  return Guard(__func__, [&] {
    size_t& free_result = NonNull("free", free);
    size_t& total_result = NonNull("total", total);
    Check(static_cast<unsigned>(attr) <= ACL_HBM_MEM_P2P_NORMAL, ACL_ERROR_INVALID_PARAM, "attr is ",
          static_cast<int>(attr), ", which is not an aclrtMemAttr");
    const int32_t device = CurrentContext()->device;
    const Accelerator* accelerator = CurrentAccelerator();
    const MemoryUsage usage =
        accelerator != nullptr ? accelerator->Usage(GpuOf(device)) : CurrentMemoryUsage();
    free_result = usage.free;
    total_result = usage.total;
  });
}

aclError aclrtMemcpy(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind) {
  const char* call = __func__;
  return Guard(call, [&] { RunAfterQueuedWork(call, ByteCopy::Linear(dst, destMax, src, count, kind)); });
}

aclError aclrtMemcpyAsync(void* dst, size_t destMax, const void* src, size_t count, aclrtMemcpyKind kind,
                          aclrtStream stream) {
  const char* call = __func__;
  return Guard(
      call, [&] { ByteCopy::Linear(dst, destMax, src, count, kind).Enqueue(call, *ResolveStream(stream)); });
}

aclError aclrtMemcpy2d(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width, size_t height,
                       aclrtMemcpyKind kind) {
  const char* call = __func__;
  return Guard(call, [&] {
    RunAfterQueuedWork(call, ByteCopy::Pitched(dst, dpitch, src, spitch, width, height, kind));
  });
}

aclError aclrtMemcpy2dAsync(void* dst, size_t dpitch, const void* src, size_t spitch, size_t width,
                            size_t height, aclrtMemcpyKind kind, aclrtStream stream) {
  const char* call = __func__;
  return Guard(call, [&] {
    ByteCopy::Pitched(dst, dpitch, src, spitch, width, height, kind).Enqueue(call, *ResolveStream(stream));
  });
}

aclError aclrtMemset(void* devPtr, size_t maxCount, int32_t value, size_t count) {
  const char* call = __func__;
  return Guard(call, [&] { RunAfterQueuedWork(call, ByteFill(devPtr, maxCount, value, count)); });
}

aclError aclrtMemsetAsync(void* devPtr, size_t maxCount, int32_t value, size_t count, aclrtStream stream) {
  const char* call = __func__;
  return Guard(call, [&] { ByteFill(devPtr, maxCount, value, count).Enqueue(call, *ResolveStream(stream)); });
}
