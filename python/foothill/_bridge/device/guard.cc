// Devices, streams and events. An operator has finished when its call returns, so a stream is only a name
// and an event only a time. Strict mode alone has something to wait for.
#include <c10/core/impl/DeviceGuardImplInterface.h>

#include <chrono>
#include <utility>

#include "device/install.h"
#include "device/process.h"
#include "device/streams.h"
#include "strict/transfers.h"

namespace foothill::bridge {
namespace {

using Clock = std::chrono::steady_clock;

c10::Stream StreamOn(c10::Device device, c10::StreamId id) {
  return c10::Stream(c10::Stream::UNSAFE, c10::Device(kNpu, ResolveDevice(device.index())), id);
}

class Guard final : public c10::impl::DeviceGuardImplInterface {
 public:
  c10::DeviceType type() const override { return kNpu; }

  c10::DeviceIndex deviceCount() const noexcept override {
    try {
      return DeviceCount();
    } catch (const c10::Error&) {
      return 0;  // the first use of a device reports why
    }
  }
  c10::Device getDevice() const override { return {kNpu, CurrentDevice()}; }
  void setDevice(c10::Device device) const override { CurrentDevice() = ResolveDevice(device.index()); }
  void uncheckedSetDevice(c10::Device device) const noexcept override { CurrentDevice() = device.index(); }
  c10::Device exchangeDevice(c10::Device device) const override {
    return {kNpu, std::exchange(CurrentDevice(), ResolveDevice(device.index()))};
  }
  c10::DeviceCapability getDeviceCapability(c10::Device /*device*/) const override { return {}; }
  void synchronizeDevice(c10::DeviceIndex device) const override { WaitForDevice(ResolveDevice(device)); }

  c10::Stream getStream(c10::Device device) const override {
    return StreamOn(device, CurrentStreamId(device.index()));
  }
  c10::Stream getDefaultStream(c10::Device device) const override { return StreamOn(device, 0); }
  c10::Stream getNewStream(c10::Device device, int /*priority*/) const override {
    return StreamOn(device, NewStreamId());
  }
  c10::Stream getStreamFromGlobalPool(c10::Device device, bool /*high_priority*/) const override {
    return getNewStream(device, 0);
  }
  c10::Stream exchangeStream(c10::Stream stream) const override {
    return StreamOn(stream.device(), std::exchange(CurrentStreamId(stream.device_index()), stream.id()));
  }
  bool queryStream(const c10::Stream& stream) const override {
    WaitForStream(stream);
    return true;
  }
  void synchronizeStream(const c10::Stream& stream) const override { WaitForStream(stream); }

  void record(void** event, const c10::Stream& stream, c10::DeviceIndex /*device*/,
              c10::EventFlag /*flag*/) const override {
    if (!*event) *event = new Clock::time_point;
    *static_cast<Clock::time_point*>(*event) = Clock::now();
    RecordEvent(*event, stream);
  }
  void destroyEvent(void* event, c10::DeviceIndex /*device*/) const noexcept override {
    delete static_cast<Clock::time_point*>(event);
  }
  void block(void* event, const c10::Stream& stream) const override { QueueWaitForEvent(event, stream); }
  bool queryEvent(void* event) const override {
    WaitForEvent(event);
    return true;
  }
  void synchronizeEvent(void* event) const override { WaitForEvent(event); }
  double elapsedTime(void* start, void* end, c10::DeviceIndex /*device*/) const override {
    TORCH_CHECK(start && end, "both events must be recorded before the time between them is known");
    const auto elapsed = *static_cast<Clock::time_point*>(end) - *static_cast<Clock::time_point*>(start);
    return std::chrono::duration<double, std::milli>(elapsed).count();
  }
};

}  // namespace

void InstallGuard() { c10::impl::registerDeviceGuard(kNpu, new Guard); }

}  // namespace foothill::bridge
