#pragma once

#include <boost/context/fiber.hpp>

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
  char* stack_;
  // The side that is not running. It is never destroyed, which would unwind that side's stack.
  boost::context::fiber& other_ = *new boost::context::fiber;
};

}  // namespace foothill::host
