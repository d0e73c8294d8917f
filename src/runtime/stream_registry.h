// Streams by their handles, and all of them for calls that concern many at once.
#pragma once

#include <cstdint>
#include <memory>
#include <optional>
#include <vector>

#include "acl/acl_base.h"
#include "runtime/stream.h"

namespace foothill {

aclrtStream CreateStream();
std::shared_ptr<Stream> NewNullStream(int32_t device);
// Throws a failure that nobody has waited for, after destroying the stream. With `force` it is printed.
void DestroyStream(aclrtStream handle, bool force);

// What foothillGetHostStream returns.
aclrtStream HostStreamHandle();

// What foothillGetNullStreamAlias returns.
aclrtStream NullStreamAlias(uint32_t number);

// The stream that a C call means by `handle`, null included. Fails unless it belongs to the thread's context.
std::shared_ptr<Stream> FindStream(aclrtStream handle);
// The same for a call that queues work, which is not always allowed where waiting is.
std::shared_ptr<Stream> ResolveStream(aclrtStream handle);

using Streams = std::vector<std::shared_ptr<Stream>>;

// Waits for the work queued on one device, or on all, and returns those streams.
Streams DrainStreams(std::optional<int32_t> device = std::nullopt);
// The same on behalf of the program; see Stream::Await.
Streams AwaitStreams(std::optional<int32_t> device = std::nullopt);
// The same for a context's created streams, whose threads then end.
Streams RetireStreamsOf(aclrtContext context);

// Throws the failure that one of the streams remembers, if any does.
void ReportFailures(const Streams& streams);

}  // namespace foothill
