#include "runtime/stream_registry.h"

#include <unistd.h>

#include <cstdlib>
#include <memory>
#include <mutex>
#include <vector>

#include "runtime/device.h"
#include "runtime/diagnostics/ordering.h"

namespace foothill {
namespace {

using Streams = std::vector<std::shared_ptr<Stream>>;

std::mutex registry_mutex;

Streams& Registered() {
  static auto* streams = new Streams;  // Never destroyed: clients use streams from static destructors.
  return *streams;
}

Streams StreamsOf(std::optional<int32_t> device) {
  const std::lock_guard lock(registry_mutex);
  Streams streams;
  for (const auto& stream : Registered()) {
    if (!device || stream->device() == *device) streams.push_back(stream);
  }
  return streams;
}

// Work must not still be running while the libraries are unloaded.
void DrainAtExit() {
  static const pid_t owner = getpid();
  [[maybe_unused]] static const int registered = std::atexit([] {
    // A forked child has no workers, and a task that calls exit would wait for itself.
    if (getpid() == owner && !Stream::IsWorkerThread()) DrainStreams();
  });
}

}  // namespace

aclrtStream CreateStream() {
  const auto context = CurrentContext();
  DrainAtExit();
  const auto stream = std::make_shared<Stream>(Stream::Mode::kOnOwnThread, context->device, context->handle);
  const std::lock_guard lock(registry_mutex);
  Registered().reserve(Registered().size() + 1);
  aclrtStream handle = handles::Add(stream);
  Registered().push_back(stream);
  return handle;
}

void DestroyStream(aclrtStream handle, bool force) {
  // A stream that has outlived its context can be destroyed from anywhere.
  if (IsAlive(handles::Find<Stream>("stream", handle)->context())) ResolveStream(handle);
  const auto stream = handles::Remove<Stream>("stream", handle);
  if (force) stream->DiscardQueuedTasks();
  stream->Retire();
  ordering::ForgetStream(stream->identity().number);
  {
    const std::lock_guard lock(registry_mutex);
    std::erase(Registered(), stream);
  }
  if (!force) stream->ReportFailure();
}

void DrainStreams(std::optional<int32_t> device) {
  for (const auto& stream : StreamsOf(device)) stream->Drain();
}

void AwaitStreams(std::optional<int32_t> device) {
  for (const auto& stream : StreamsOf(device)) stream->Await();
}

void ReportStreamFailures(std::optional<int32_t> device) {
  for (const auto& stream : StreamsOf(device)) stream->ReportFailure();
}

void RetireStreamsOf(aclrtContext context) {
  for (const auto& stream : StreamsOf(std::nullopt)) {
    if (stream->context() != context) continue;
    stream->Retire();
    ordering::ForgetStream(stream->identity().number);
  }
}

}  // namespace foothill
