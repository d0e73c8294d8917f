#pragma once

#include <cstddef>

namespace foothill::host {

// A stack of its own for one GPU thread, which can stop at a barrier and go on later. It is never freed.
class Fiber {
 public:
  // `body` must not return.
  explicit Fiber(void (*body)());

  // Runs the fiber until it yields.
  void Resume();
  // Called on a fiber: returns to whoever resumed it.
  static void Yield();

 private:
  static void Start();

  void (*body_)();
  char* stack_;
  void* stack_pointer_;
};

}  // namespace foothill::host
