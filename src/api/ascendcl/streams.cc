#include "acl/acl_rt.h"
#include "runtime/api_guard.h"
#include "runtime/stream_registry.h"

using namespace foothill;

namespace {

aclError Create(const char* call, aclrtStream* stream) {
  return Guard(call, [&] {
    aclrtStream& result = NonNull("stream", stream);
    result = CreateStream();
  });
}

std::shared_ptr<Stream> FindRunning(aclrtStream handle) {
  auto stream = FindStream(handle);
  Check(!stream->capture(), ACL_ERROR_RT_STREAM_CAPTURED,
        "stream is being captured, so its work does not run; call aclmdlRICaptureEnd first");
  return stream;
}

aclError Synchronize(const char* call, aclrtStream handle, int32_t timeout) {
  return Guard(call, [&] {
    Check(timeout >= -1, ACL_ERROR_INVALID_PARAM, "timeout is ", timeout, ", but must be -1 or more");
    const auto stream = FindRunning(handle);
    const bool finished = timeout == -1 ? stream->Await() : stream->Await(std::chrono::milliseconds(timeout));
    Check(finished, ACL_ERROR_RT_STREAM_SYNC_TIMEOUT, "the stream's work was not finished after ", timeout,
          " ms");
    stream->ReportFailure();
  });
}

}  // namespace

aclError aclrtCreateStream(aclrtStream* stream) { return Create(__func__, stream); }

aclError aclrtCreateStreamWithConfig(aclrtStream* stream, uint32_t /*priority*/, uint32_t /*flag*/) {
  return Create(__func__, stream);
}

aclError aclrtDestroyStream(aclrtStream stream) {
  return Guard(__func__, [&] { DestroyStream(stream, false); });
}

aclError aclrtDestroyStreamForce(aclrtStream stream) {
  return Guard(__func__, [&] { DestroyStream(stream, true); });
}

aclError aclrtSynchronizeStream(aclrtStream stream) { return Synchronize(__func__, stream, -1); }

aclError aclrtSynchronizeStreamWithTimeout(aclrtStream stream, int32_t timeout) {
  return Synchronize(__func__, stream, timeout);
}

aclError aclrtStreamQuery(aclrtStream stream, aclrtStreamStatus* status) {
  return Guard(__func__, [&] {
    aclrtStreamStatus& result = NonNull("status", status);
    const auto found = FindRunning(stream);
    const bool finished = found->Await(std::chrono::milliseconds(0));
    result = finished ? ACL_STREAM_STATUS_COMPLETE : ACL_STREAM_STATUS_NOT_READY;
    if (finished) found->ReportFailure();
  });
}
