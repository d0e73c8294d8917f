#include "fiber.h"

#include <sys/mman.h>
#include <unistd.h>

#include <new>

#include "sanitizer.h"

namespace foothill::host {
namespace {

constexpr size_t kStackBytes = 128 << 10;

Fiber* running = nullptr;

struct {
  const void* stack;
  size_t stack_bytes;
} resumer;

struct BorrowedStack {
  void deallocate(boost::context::stack_context& /*stack*/) noexcept {}
};

}  // namespace

Fiber::Fiber(void (*body)())
    : stack_(static_cast<char*>(
          mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
  if (stack_ == MAP_FAILED || mprotect(stack_, getpagesize(), PROT_NONE) != 0) throw std::bad_alloc();
  // Stacks that all ended on a page would fight over the same cache sets.
  static size_t count = 0;
  const size_t size = kStackBytes - count++ % 16 * 256;
  const auto start = [this, body](boost::context::fiber&& caller) {
    FinishStackSwitch(nullptr, &resumer.stack, &resumer.stack_bytes);
    other_.swap(caller);
    body();
    return boost::context::fiber();
  };
  other_ = {std::allocator_arg, boost::context::preallocated(stack_ + size, size, {size, stack_ + size}),
            BorrowedStack(), start};
}

void Fiber::Resume() {
  running = this;
  void* token = StartStackSwitch(stack_, kStackBytes);
  other_ = std::move(other_).resume();
  FinishStackSwitch(token, nullptr, nullptr);
}

void Fiber::Yield() {
  void* token = StartStackSwitch(resumer.stack, resumer.stack_bytes);
  boost::context::fiber& other = running->other_;
  other = std::move(other).resume();
  FinishStackSwitch(token, &resumer.stack, &resumer.stack_bytes);
}

}  // namespace foothill::host
