// What PyTorch asks of an accelerator outside its operators: generators, pinned memory and storage resizing.
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/DeviceGuard.h>

#include <cstring>

#include "device/generator.h"
#include "device/install.h"
#include "device/memory.h"
#include "device/pinned.h"
#include "device/process.h"

namespace foothill::bridge {
namespace {

class Hooks final : public at::PrivateUse1HooksInterface {
 public:
  bool isBuilt() const override { return true; }
  bool isAvailable() const override { return DeviceCount() > 0; }
  bool hasPrimaryContext(c10::DeviceIndex /*device*/) const override { return DeviceWasUsed(); }

  c10::DeviceIndex deviceCount() const override { return DeviceCount(); }
  c10::DeviceIndex getCurrentDevice() const override { return CurrentDevice(); }
  void setCurrentDevice(c10::DeviceIndex device) const override { exchangeDevice(device); }
  c10::DeviceIndex exchangeDevice(c10::DeviceIndex device) const override {
    return std::exchange(CurrentDevice(), ResolveDevice(device));
  }
  c10::DeviceIndex maybeExchangeDevice(c10::DeviceIndex device) const override {
    return exchangeDevice(device);
  }

  const at::Generator& getDefaultGenerator(c10::DeviceIndex device) const override {
    return DefaultGenerator(device);
  }
  at::Generator getNewGenerator(c10::DeviceIndex device) const override { return NewGenerator(device); }

  c10::Allocator* getPinnedMemoryAllocator() const override { return &PinnedAllocator(); }
  bool isPinnedPtr(const void* address) const override { return IsPinned(address); }

  void resizePrivateUse1Bytes(const c10::Storage& storage, size_t bytes) const override {
    TORCH_CHECK(storage.resizable(), "Trying to resize storage that is not resizable");
    const c10::DeviceGuard guard(storage.device());
    c10::DataPtr resized = NpuAllocator().allocate(bytes);
    if (resized && storage.data())
      std::memcpy(resized.get(), storage.data(), std::min(bytes, storage.nbytes()));
    storage.set_data_ptr_noswap(std::move(resized));
    storage.set_nbytes(bytes);
  }
};

}  // namespace

void InstallHooks() { at::RegisterPrivateUse1HooksInterface(new Hooks); }

}  // namespace foothill::bridge
