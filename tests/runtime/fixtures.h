#pragma once

#include <future>

#include "acl/acl.h"
#include "runtime/stream_registry.h"
#include "support/verify.h"

namespace foothill::test {

class OwnedStream {
 public:
  OwnedStream() { Must(aclrtCreateStream(&handle_)); }
  ~OwnedStream() { aclrtDestroyStream(handle_); }
  OwnedStream(const OwnedStream&) = delete;
  OwnedStream& operator=(const OwnedStream&) = delete;

  operator aclrtStream() const { return handle_; }

 private:
  aclrtStream handle_ = nullptr;
};

// Holds a stream up until it is opened, so that tests of asynchrony need no clocks. No public call can do
// that.
class Gate {
 public:
  explicit Gate(aclrtStream stream) {
    ResolveStream(stream)->Enqueue({"Gate", [opened = opened_.get_future().share()] { opened.wait(); }});
  }

  void Open() { opened_.set_value(); }

 private:
  std::promise<void> opened_;
};

inline void OrderAfter(aclrtStream later, aclrtStream earlier) {
  aclrtEvent event = nullptr;
  Must(aclrtCreateEvent(&event));
  Must(aclrtRecordEvent(event, earlier));
  Must(aclrtStreamWaitEvent(later, event));
  Must(aclrtDestroyEvent(event));
}

inline void QueueFailure(aclrtStream stream) {
  ResolveStream(stream)->Enqueue({"aclnnBroken", [] { Fail(ACL_ERROR_RT_AICORE_EXCEPTION, "it broke"); }});
}

}  // namespace foothill::test
