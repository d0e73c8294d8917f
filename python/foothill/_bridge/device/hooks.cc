// What PyTorch asks of an accelerator outside its operators: generators, pinned memory and storage resizing.
#include <ATen/detail/PrivateUse1HooksInterface.h>
#include <c10/core/CPUAllocator.h>
#include <c10/core/DeviceGuard.h>
#include <pthread.h>

#include <cstring>
#include <map>
#include <mutex>

#include "device/generator.h"
#include "device/install.h"
#include "device/memory.h"
#include "device/process.h"

namespace foothill::bridge {
namespace {

// Ordinary memory that is remembered as pinned.
class PinnedAllocator final : public c10::Allocator {
 public:
  static PinnedAllocator& Instance() {
    static auto* const instance = new PinnedAllocator;
    return *instance;
  }

  c10::DataPtr allocate(size_t bytes) override {
    c10::DataPtr memory = c10::GetCPUAllocator()->allocate(std::max<size_t>(bytes, 1));
    char* start = static_cast<char*>(memory.get());
    const std::lock_guard lock(mutex_);
    blocks_.emplace(start, Block{std::move(memory), start + bytes});
    return {start, start, &Free, c10::kCPU};
  }

  bool Holds(const void* address) {
    const std::lock_guard lock(mutex_);
    const auto block = blocks_.lower_bound(address);
    return block != blocks_.end() && (block->first == address || address < block->second.end);
  }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

 private:
  struct Block {
    c10::DataPtr memory;
    const void* end;
  };

  PinnedAllocator() {
    const auto unlock = [] { Instance().mutex_.unlock(); };
    pthread_atfork([] { Instance().mutex_.lock(); }, unlock, unlock);
  }

  static void Free(void* start) {
    const std::lock_guard lock(Instance().mutex_);
    Instance().blocks_.erase(start);
  }

  std::mutex mutex_;
  std::map<const void*, Block, std::greater<>> blocks_;
};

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

  c10::Allocator* getPinnedMemoryAllocator() const override { return &PinnedAllocator::Instance(); }
  bool isPinnedPtr(const void* address) const override { return PinnedAllocator::Instance().Holds(address); }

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
