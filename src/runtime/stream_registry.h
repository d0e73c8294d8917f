// The streams that clients have created, for calls that concern many at once.
#pragma once

#include <cstdint>
#include <optional>

#include "acl/acl_base.h"
#include "runtime/stream.h"

namespace foothill {

aclrtStream CreateStream();
// Throws a failure that nobody has waited for, after destroying the stream, unless `force` is set.
void DestroyStream(aclrtStream handle, bool force);

// Waits for the work queued on one device, or on all.
void DrainStreams(std::optional<int32_t> device = std::nullopt);
// The same on behalf of the program; see Stream::Await.
void AwaitStreams(std::optional<int32_t> device = std::nullopt);
// Throws the failure that one of the streams remembers, if any does.
void ReportStreamFailures(std::optional<int32_t> device = std::nullopt);

void RetireStreamsOf(aclrtContext context);

}  // namespace foothill
