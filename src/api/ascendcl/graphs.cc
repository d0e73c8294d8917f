#include "acl/acl_mdl.h"
#include "runtime/api_guard.h"
#include "runtime/graph.h"
#include "runtime/stream_registry.h"

using namespace foothill;

aclError aclmdlRICaptureBegin(aclrtStream stream, aclmdlRICaptureMode mode) {
  return Guard(__func__, [&] {
    Check(static_cast<unsigned>(mode) <= ACL_MODEL_RI_CAPTURE_MODE_RELAXED, ACL_ERROR_INVALID_PARAM,
          "mode is ", static_cast<int>(mode), ", which is not an aclmdlRICaptureMode");
    const auto found = ResolveStream(stream);
    found->Join(std::make_shared<Capture>(found->identity().number));
  });
}

aclError aclmdlRICaptureEnd(aclrtStream stream, aclmdlRI* modelRI) {
  return Guard(__func__, [&] {
    aclmdlRI& result = NonNull("modelRI", modelRI);
    const auto found = ResolveStream(stream);
    const auto capture = found->capture();
    Check(capture != nullptr, ACL_ERROR_RT_STREAM_NOT_CAPTURED,
          "stream is not being captured; call aclmdlRICaptureBegin first");
    Check(capture->origin() == found->identity().number, ACL_ERROR_RT_STREAM_NOT_CAPTURED,
          "stream only joined the capture; end it on the stream that began it");
    result = handles::Add(std::make_shared<Graph>(found->device(), capture->End()));
  });
}

aclError aclmdlRIExecuteAsync(aclmdlRI modelRI, aclrtStream stream) {
  return Guard(__func__, [&] {
    const auto graph = handles::Find<Graph>("modelRI", modelRI);
    graph->Replay(*ResolveStream(stream));
  });
}

aclError aclmdlRIDestroy(aclmdlRI modelRI) {
  return Guard(__func__, [&] { handles::Remove<Graph>("modelRI", modelRI); });
}
