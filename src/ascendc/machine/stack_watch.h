#pragma once

namespace foothill::ascendc {

// While one lives, a kernel that runs off its stack fails its core instead of killing the process. That takes
// a handler for SIGSEGV, which passes every other fault on, and is removed when the last launch ends.
class StackWatch {
 public:
  StackWatch();
  ~StackWatch();
  StackWatch(const StackWatch&) = delete;
  StackWatch& operator=(const StackWatch&) = delete;

  // Gives the thread a stack for that handler to run on, unless it has one.
  static void PrepareThread();

 private:
  bool was_blocked_;
};

}  // namespace foothill::ascendc
