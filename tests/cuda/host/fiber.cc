#include "fiber.h"

#include <sys/mman.h>

#include <new>

#include "sanitizer.h"

// Saves the registers that a callee must keep, and moves to the other stack. swapcontext would make two
// system calls each time, and a test switches millions of times.
extern "C" void FoothillSwitchStack(void** save, void* next);
asm(R"(
  .pushsection .text
  .globl FoothillSwitchStack
  .hidden FoothillSwitchStack
FoothillSwitchStack:
  .irp reg, rbp, rbx, r12, r13, r14, r15
  push %\reg
  .endr
  mov %rsp, (%rdi)
  mov %rsi, %rsp
  .irp reg, r15, r14, r13, r12, rbx, rbp
  pop %\reg
  .endr
  pop %rax
  jmp *%rax
  .popsection
)");

namespace foothill::host {
namespace {

constexpr size_t kStackBytes = 128 << 10;
constexpr size_t kGuardBytes = 4 << 10;
constexpr int kSavedRegisters = 6;

Fiber* running = nullptr;

struct {
  void* stack_pointer;
  const void* stack;
  size_t stack_bytes;
} resumer;

}  // namespace

Fiber::Fiber(void (*body)())
    : body_(body),
      stack_(static_cast<char*>(
          mmap(nullptr, kStackBytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
  if (stack_ == MAP_FAILED || mprotect(stack_, kGuardBytes, PROT_NONE) != 0) throw std::bad_alloc();
  // Stacks that all ended on a page would fight over the same cache sets.
  static size_t count = 0;
  auto** top = reinterpret_cast<void**>(stack_ + kStackBytes - count++ % 64 * 64);
  top[-2] = reinterpret_cast<void*>(&Start);  // Above it, a null return address ends backtraces.
  stack_pointer_ = top - 2 - kSavedRegisters;
}

void Fiber::Start() {
  FinishStackSwitch(nullptr, &resumer.stack, &resumer.stack_bytes);
  running->body_();
}

void Fiber::Resume() {
  running = this;
  void* token = StartStackSwitch(stack_, kStackBytes);
  FoothillSwitchStack(&resumer.stack_pointer, stack_pointer_);
  FinishStackSwitch(token, nullptr, nullptr);
}

void Fiber::Yield() {
  void* token = StartStackSwitch(resumer.stack, resumer.stack_bytes);
  FoothillSwitchStack(&running->stack_pointer_, resumer.stack_pointer);
  FinishStackSwitch(token, &resumer.stack, &resumer.stack_bytes);
}

}  // namespace foothill::host
