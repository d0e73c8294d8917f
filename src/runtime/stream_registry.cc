#include "runtime/stream_registry.h"

#include <cstdlib>
#include <mutex>
#include <new>
#include <vector>

#include "runtime/device.h"
#include "runtime/diagnostics/ordering.h"
#include "runtime/fork.h"

namespace foothill {
namespace {

std::mutex registry_mutex;
// Never destroyed: clients use streams from static destructors.
auto& registered = *new std::vector<std::weak_ptr<Stream>>;

Streams StreamsOf(std::optional<int32_t> device) {
  Streams streams;
  if (DevicesBelongToParent()) return streams;
  {
    const std::lock_guard lock(registry_mutex);
    streams.reserve(registered.size());
    for (const auto& entry : registered) streams.push_back(entry.lock());
  }
  std::erase_if(streams,
                [&](const auto& stream) { return !stream || (device && stream->device() != *device); });
  return streams;
}

std::shared_ptr<Stream> NewStream(Stream::Mode mode, int32_t device, aclrtContext context) {
  auto stream = std::make_shared<Stream>(mode, device, context);
  const std::lock_guard lock(registry_mutex);
  std::erase_if(registered, [](const auto& entry) { return entry.expired(); });
  registered.push_back(stream);
  return stream;
}

// As a library destructor it runs after the program's static destructors, which may still queue or wait.
[[gnu::destructor]] void FinishAtExit() noexcept {
  try {
    for (const auto& stream : StreamsOf(std::nullopt)) {
      stream->Drain();
      stream->failures()->PrintUnlessTold();
    }
  } catch (const std::bad_alloc&) {
    // The process is ending anyway.
  }
}

}  // namespace

aclrtStream CreateStream() {
  const auto context = CurrentContext();
  // Work must not still be running while the static objects that it uses are destroyed.
  [[maybe_unused]] static const int drained_at_exit = std::atexit([] { DrainStreams(); });
  return handles::Add(NewStream(Stream::Mode::kOnOwnThread, context->device, context->handle));
}

std::shared_ptr<Stream> NewNullStream(int32_t device) {
  return NewStream(Stream::Mode::kOnCaller, device, nullptr);
}

void DestroyStream(aclrtStream handle, bool force) {
  // A stream that has outlived its context can be destroyed from anywhere.
  if (IsAlive(handles::Find<Stream>("stream", handle)->context())) FindStream(handle);
  if (KernelScope::IsActive()) return;
  const auto stream = handles::Remove<Stream>("stream", handle);
  if (force) stream->DiscardQueuedTasks();
  stream->Retire();
  ordering::ForgetStream(stream->identity().number);
  if (!force) stream->ReportFailure();
}

aclrtStream HostStreamHandle() { return handles::Reserved(HandleKind::kStream); }

// Handles that are issued are even.
aclrtStream NullStreamAlias(uint32_t number) {
  return static_cast<char*>(HostStreamHandle()) + 2 * uint64_t{number} + 1;
}

static bool NamesNullStream(aclrtStream handle) {
  const uint64_t distance =
      reinterpret_cast<uint64_t>(handle) - reinterpret_cast<uint64_t>(HostStreamHandle());
  return handle == nullptr || (distance % 2 == 1 && distance / 2 <= UINT32_MAX);
}

std::shared_ptr<Stream> FindStream(aclrtStream handle) {
  if (handle == HostStreamHandle()) {
    RequireCpuDevice("the host stream");
    static const auto* host =
        new std::shared_ptr(std::make_shared<Stream>(Stream::Mode::kOnAllCallers, 0, nullptr));
    return *host;
  }
  if (NamesNullStream(handle)) return CurrentContext()->null_stream;
  const auto context = CurrentOrResetContext();
  auto stream = handles::Find<Stream>("stream", handle);
  Check(stream->device() == context->device, ACL_ERROR_RT_STREAM_CONTEXT, "stream belongs to device ",
        stream->device(), ", but the current device is ", context->device);
  Check(stream->context() == context->handle, ACL_ERROR_RT_STREAM_CONTEXT,
        "stream was created in another context than the current one");
  return stream;
}

std::shared_ptr<Stream> ResolveStream(aclrtStream handle) {
  Check(!KernelScope::IsActive(), ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
        "work cannot be queued by a kernel, or once a kernel has called exit");
  auto stream = FindStream(handle);
  if (stream->is_asynchronous()) RequireNotReleased(stream->device(), stream->context());
  return stream;
}

Streams DrainStreams(std::optional<int32_t> device) {
  Streams streams = StreamsOf(device);
  for (const auto& stream : streams) stream->Drain();
  return streams;
}

Streams AwaitStreams(std::optional<int32_t> device) {
  Streams streams = StreamsOf(device);
  for (const auto& stream : streams) stream->Await();
  return streams;
}

Streams RetireStreamsOf(aclrtContext context) {
  Streams streams = StreamsOf(std::nullopt);
  std::erase_if(streams, [&](const auto& stream) { return stream->context() != context; });
  for (const auto& stream : streams) {
    stream->Retire();
    ordering::ForgetStream(stream->identity().number);
  }
  return streams;
}

void ReportFailures(const Streams& streams) {
  for (const auto& stream : streams) stream->ReportFailure();
}

}  // namespace foothill
