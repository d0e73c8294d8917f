#include "device/pinned.h"

#include <ATen/Context.h>
#include <c10/core/CPUAllocator.h>
#include <pthread.h>
#include <torch/library.h>

#include <map>
#include <mutex>

#include "device/gauge.h"
#include "device/process.h"

namespace foothill::bridge {
namespace {

uintptr_t Number(const void* address) { return reinterpret_cast<uintptr_t>(address); }

class Pinned final : public c10::Allocator {
 public:
  static Pinned& Instance() {
    static auto* const instance = new Pinned;
    return *instance;
  }

  c10::DataPtr allocate(size_t bytes) override {
    c10::DataPtr memory = c10::GetCPUAllocator()->allocate(std::max<size_t>(bytes, 1));
    void* start = memory.get();
    const auto size = static_cast<int64_t>(bytes);
    count_.Add(1);
    bytes_.Add(size);
    const std::lock_guard lock(mutex_);
    blocks_.insert_or_assign(Number(start), Block{std::move(memory), size});
    return {start, start, &Free, c10::kCPU};
  }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

  bool Holds(uintptr_t address) {
    const std::lock_guard lock(mutex_);
    const auto block = blocks_.lower_bound(address);
    return block != blocks_.end() && (block->first == address || address < block->first + block->second.size);
  }

  // For memory that the program owns. Both return whether they succeeded.
  bool Register(uintptr_t start, int64_t size) {
    if (start == 0 || size <= 0 || Holds(start)) return false;
    at::globalContext().lazyInitDevice(kNpu);  // Until then PyTorch takes nothing for pinned.
    const std::lock_guard lock(mutex_);
    return blocks_.emplace(start, Block{{}, size}).second;
  }
  bool Unregister(uintptr_t start) {
    const std::lock_guard lock(mutex_);
    const auto block = blocks_.find(start);
    if (block == blocks_.end() || block->second.memory) return false;
    blocks_.erase(block);
    return true;
  }

  // Current, peak, allocated and freed: of the blocks, and then of their bytes.
  std::vector<int64_t> Statistics() const {
    std::vector<int64_t> figures;
    for (const auto& stat : {count_.Report(), bytes_.Report()})
      figures.insert(figures.end(), {stat.current, stat.peak, stat.allocated, stat.freed});
    return figures;
  }
  void ResetStatistics(bool peaks) {
    for (Gauge* gauge : {&count_, &bytes_}) peaks ? gauge->ResetPeak() : gauge->ResetTotals();
  }

 private:
  struct Block {
    c10::DataPtr memory;
    int64_t size;
  };

  Pinned() {
    const auto unlock = [] { Instance().mutex_.unlock(); };
    pthread_atfork([] { Instance().mutex_.lock(); }, unlock, unlock);
  }

  static void Free(void* start) {
    Pinned& self = Instance();
    const std::lock_guard lock(self.mutex_);
    self.count_.Remove(1);
    self.bytes_.Remove(self.blocks_.extract(Number(start)).mapped().size);
  }

  std::mutex mutex_;
  std::map<uintptr_t, Block, std::greater<>> blocks_;
  Gauge count_, bytes_;
};

TORCH_LIBRARY_FRAGMENT(foothill_bridge, library) {
  library.def("pin", [](int64_t start, int64_t size) { return Pinned::Instance().Register(start, size); });
  library.def("unpin", [](int64_t start) { return Pinned::Instance().Unregister(start); });
  library.def("pinned_statistics", [] { return Pinned::Instance().Statistics(); });
  library.def("reset_pinned_statistics", [](bool peaks) { Pinned::Instance().ResetStatistics(peaks); });
}

}  // namespace

c10::Allocator& PinnedAllocator() { return Pinned::Instance(); }

bool IsPinned(const void* address) { return Pinned::Instance().Holds(Number(address)); }

}  // namespace foothill::bridge
