#include "acl/acl_rt.h"
#include "runtime/api_guard.h"
#include "runtime/device.h"
#include "runtime/event.h"
#include "runtime/stream_registry.h"

using namespace foothill;

namespace {

// Flags are ignored: every event can be both waited on and timed.
aclError Create(const char* call, aclrtEvent* event) {
  return Guard(call, [&] {
    aclrtEvent& result = NonNull("event", event);
    CurrentContext();
    result = handles::Add(std::make_shared<Event>());
  });
}

std::shared_ptr<Event> Find(aclrtEvent event) { return handles::Find<Event>("event", event); }

// The status is written even beside a failure, so that a loop that ignores the code still ends.
template <class Status>
aclError Query(const char* call, aclrtEvent handle, Status* status, Status complete, Status not_ready) {
  return Guard(call, [&] {
    Status& result = NonNull("status", status);
    const auto event = Find(handle);
    result = event->IsComplete() ? complete : not_ready;
    if (result == complete) event->ReportFailure();
  });
}

}  // namespace

aclError aclrtCreateEvent(aclrtEvent* event) { return Create(__func__, event); }

aclError aclrtCreateEventWithFlag(aclrtEvent* event, uint32_t /*flag*/) { return Create(__func__, event); }

aclError aclrtCreateEventExWithFlag(aclrtEvent* event, uint32_t /*flag*/) { return Create(__func__, event); }

aclError aclrtDestroyEvent(aclrtEvent event) {
  return Guard(__func__, [&] { handles::Remove<Event>("event", event); });
}

aclError aclrtRecordEvent(aclrtEvent event, aclrtStream stream) {
  return Guard(__func__, [&] { Find(event)->Record(*ResolveStream(stream)); });
}

aclError aclrtResetEvent(aclrtEvent event, aclrtStream stream) {
  return Guard(__func__, [&] {
    const auto found = Find(event);
    ResolveStream(stream);
    found->Reset();
  });
}

aclError aclrtStreamWaitEvent(aclrtStream stream, aclrtEvent event) {
  return Guard(__func__, [&] { Find(event)->MakeStreamWait(*ResolveStream(stream)); });
}

aclError aclrtSynchronizeEvent(aclrtEvent event) {
  return Guard(__func__, [&] { Find(event)->Synchronize(); });
}

aclError aclrtEventElapsedTime(float* ms, aclrtEvent startEvent, aclrtEvent endEvent) {
  return Guard(__func__, [&] {
    float& result = NonNull("ms", ms);
    const auto start = handles::Find<Event>("startEvent", startEvent);
    result = Event::MillisecondsBetween(*start, *handles::Find<Event>("endEvent", endEvent));
  });
}

aclError aclrtQueryEventStatus(aclrtEvent event, aclrtEventRecordedStatus* status) {
  return Query(__func__, event, status, ACL_EVENT_RECORDED_STATUS_COMPLETE,
               ACL_EVENT_RECORDED_STATUS_NOT_READY);
}

aclError aclrtQueryEventWaitStatus(aclrtEvent event, aclrtEventWaitStatus* status) {
  return Guard(__func__, [&] {
    NonNull("status", status) =
        Find(event)->HasWaitingStreams() ? ACL_EVENT_WAIT_STATUS_NOT_READY : ACL_EVENT_WAIT_STATUS_COMPLETE;
  });
}

aclError aclrtQueryEvent(aclrtEvent event, aclrtEventStatus* status) {
  return Query(__func__, event, status, ACL_EVENT_STATUS_COMPLETE, ACL_EVENT_STATUS_NOT_READY);
}
