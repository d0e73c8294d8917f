#include "runtime/pages.h"

#include <sys/mman.h>

#include <atomic>
#include <cstdint>
#include <cstdlib>

#include "core/integer_math.h"
#include "core/machine.h"

namespace foothill {
namespace {

constexpr size_t kSmallestMapped = 128 << 10;
constexpr size_t kHugePage = 2 << 20;

// Tensors that all began on a huge page would fight over the same cache sets as a kernel walks them in step.
size_t NextStagger() {
  static std::atomic<size_t> count = 0;
  return count++ * 11 * Pages::kAlignment % (64 << 10);
}

}  // namespace

char* MapAligned(size_t size, size_t alignment, int protection) {
  const size_t slack = alignment - PageSize();
  void* mapped = mmap(nullptr, size + slack, protection, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  const size_t head = -reinterpret_cast<uintptr_t>(mapped) % alignment;
  char* aligned = static_cast<char*>(mapped) + head;
  if (head > 0) munmap(mapped, head);
  if (head < slack) munmap(aligned + size, slack - head);
  return aligned;
}

Pages::Pages(size_t size) {
  if (size < kSmallestMapped) {
    data_ = std::aligned_alloc(kAlignment, RoundUp(size, kAlignment));
    return;
  }
  const bool huge = size >= kHugePage;
  const size_t stagger = huge ? NextStagger() : 0;
  mapping_size_ = RoundUp(stagger + size, PageSize());
  mapping_ = MapAligned(mapping_size_, huge ? kHugePage : PageSize(), PROT_READ | PROT_WRITE);
  if (mapping_ == nullptr) return;
  if (huge) madvise(mapping_, mapping_size_, MADV_HUGEPAGE);
  data_ = mapping_ + stagger;
}

Pages::~Pages() {
  if (mapping_ != nullptr) {
    munmap(mapping_, mapping_size_);
  } else {
    std::free(data_);
  }
}

void Pages::GiveBackContents() {
  if (mapping_ != nullptr) madvise(mapping_, mapping_size_, MADV_DONTNEED);
}

}  // namespace foothill
