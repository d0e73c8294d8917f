#include "device/host_blocks.h"

#include <c10/core/CPUAllocator.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

#include <algorithm>
#include <list>
#include <memory>
#include <mutex>

namespace foothill::bridge {
namespace {

constexpr size_t kHugePage = size_t{2} << 20;
constexpr size_t kSmallestRecycled = 2 * kHugePage;

// PyTorch's own allocator cannot take idle blocks back, so under `ulimit -v` or `-d` they keep a small share.
size_t MostIdleBytes() {
  rlim_t most = rlim_t{512} << 20;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    if (rlimit limit{}; getrlimit(resource, &limit) == 0) most = std::min(most, limit.rlim_cur / 128);
  }
  return most;
}

struct Mapping {
  explicit Mapping(size_t bytes)
      : size(bytes), data(mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0)) {
    TORCH_CHECK_WITH(OutOfMemoryError, data != MAP_FAILED, "NPU out of memory. Tried to allocate ",
                     size >> 20, " MiB of host memory");
    madvise(data, size, MADV_HUGEPAGE);
  }
  Mapping(const Mapping&) = delete;
  Mapping& operator=(const Mapping&) = delete;
  ~Mapping() { munmap(data, size); }

  size_t size;
  void* data;
};

class RecyclingAllocator final : public c10::Allocator {
 public:
  // Never destroyed: tensors may outlive static destructors.
  static RecyclingAllocator& Instance() {
    static auto* const instance = new RecyclingAllocator;
    return *instance;
  }

  c10::DataPtr allocate(size_t bytes) override {
    try {
      return Allocate(bytes);
    } catch (const c10::Error&) {
      ReleaseIdle();
      return Allocate(bytes);
    }
  }

  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

  void ReleaseIdle() {
    const std::lock_guard lock(mutex_);
    idle_.clear();
    idle_bytes_ = 0;
  }

 private:
  RecyclingAllocator() {
    const auto unlock = [] { Instance().mutex_.unlock(); };
    pthread_atfork([] { Instance().mutex_.lock(); }, unlock, unlock);
  }

  c10::DataPtr Allocate(size_t bytes) {
    if (bytes < kSmallestRecycled) return c10::GetCPUAllocator()->allocate(bytes);
    Mapping* block = Take((bytes + kHugePage - 1) / kHugePage * kHugePage).release();
    return {block->data, block, &GiveBack, c10::kCPU};
  }

  std::unique_ptr<Mapping> Take(size_t size) {
    const std::lock_guard lock(mutex_);
    const auto match =
        std::find_if(idle_.begin(), idle_.end(), [&](auto& idle) { return idle->size == size; });
    if (match == idle_.end()) return std::make_unique<Mapping>(size);
    std::unique_ptr<Mapping> block = std::move(*match);
    idle_.erase(match);
    idle_bytes_ -= size;
    return block;
  }

  static void GiveBack(void* context) {
    std::unique_ptr<Mapping> block(static_cast<Mapping*>(context));
    const size_t most_idle_bytes = MostIdleBytes();
    if (block->size > most_idle_bytes) return;
    RecyclingAllocator& self = Instance();
    const std::lock_guard lock(self.mutex_);
    self.idle_bytes_ += block->size;
    self.idle_.push_front(std::move(block));
    while (self.idle_bytes_ > most_idle_bytes) {
      self.idle_bytes_ -= self.idle_.back()->size;
      self.idle_.pop_back();
    }
  }

  std::mutex mutex_;
  std::list<std::unique_ptr<Mapping>> idle_;  // most recently used first
  size_t idle_bytes_ = 0;
};

}  // namespace

c10::Allocator& HostBlocks() { return RecyclingAllocator::Instance(); }

void ReleaseIdleBlocks() { RecyclingAllocator::Instance().ReleaseIdle(); }

}  // namespace foothill::bridge
