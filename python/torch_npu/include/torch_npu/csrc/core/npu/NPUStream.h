// PyTorch's streams, for C++ extensions.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <c10/core/Stream.h>

#include "NPUException.h"
#include "NPUFunctions.h"

namespace c10_npu {
namespace detail {

// The bridge is built for the user's own PyTorch, and no extension links it, so calls go through the
// dispatcher.
template <class Signature>
c10::TypedOperatorHandle<Signature> Operator(const char* name) {
  Devices();
  return c10::Dispatcher::singleton().findSchemaOrThrow(name, "").typed<Signature>();
}

// Throws the failure of a launch that had no way to return it.
inline void FinishLaunch() {
  static const auto finish = Operator<void()>("foothill_bridge::finish_launch");
  finish.call();
}

}  // namespace detail

class NPUStream {
 public:
  enum Unchecked { UNCHECKED };

  explicit NPUStream(c10::Stream stream) : stream_(stream) {
    TORCH_CHECK(stream.device().is_privateuseone(), "the stream is on ", stream.device(), ", not on an npu");
  }
  NPUStream(Unchecked, c10::Stream stream) : stream_(stream) {}

  // The argument empties the card's queue of tasks, and here there is none.
  aclrtStream stream(bool = true) const {
    static const auto start = detail::Operator<int64_t(int64_t)>("foothill_bridge::start_launch");
    return reinterpret_cast<aclrtStream>(start.call(id()));
  }
  operator aclrtStream() const { return stream(); }
  operator c10::Stream() const { return stream_; }
  c10::Stream unwrap() const { return stream_; }

  c10::StreamId id() const { return stream_.id(); }
  c10::Device device() const { return stream_.device(); }
  c10::DeviceIndex device_index() const { return stream_.device_index(); }
  c10::DeviceType device_type() const { return stream_.device_type(); }
  bool operator==(const NPUStream& other) const { return stream_ == other.stream_; }
  bool operator!=(const NPUStream& other) const { return stream_ != other.stream_; }

  void synchronize() const {
    NPU_CHECK_ERROR(aclrtSynchronizeStream(stream()));
    detail::FinishLaunch();
  }
  bool query() const {
    synchronize();
    return true;
  }

 private:
  c10::Stream stream_;
};

inline NPUStream getCurrentNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream(detail::Devices().getStream(detail::DeviceAt(device)));
}
inline NPUStream getDefaultNPUStream(c10::DeviceIndex device = -1) {
  return NPUStream(detail::Devices().getDefaultStream(detail::DeviceAt(device)));
}
inline NPUStream getNPUStreamFromPool(c10::DeviceIndex device = -1) {
  return NPUStream(detail::Devices().getNewStream(detail::DeviceAt(device), 0));
}
inline NPUStream getStreamFromPool(bool /*isHighPriority*/ = false, c10::DeviceIndex device = -1) {
  return getNPUStreamFromPool(device);
}
inline void setCurrentNPUStream(NPUStream stream) { detail::Devices().exchangeStream(stream); }

}  // namespace c10_npu
