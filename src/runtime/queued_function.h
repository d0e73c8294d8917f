#pragma once

#include <cstddef>
#include <memory>
#include <type_traits>
#include <utility>

namespace foothill {

// Memory that one thread takes and another returns, in about the same order. With malloc the two would fight
// over a lock, and that was most of the cost of a launch.
void* TakeQueueMemory(size_t bytes);
void ReturnQueueMemory(void* memory) noexcept;

template <class T>
struct QueueAllocator {
  using value_type = T;

  QueueAllocator() = default;
  template <class Other>
  QueueAllocator(const QueueAllocator<Other>& /*other*/) {}

  static_assert(alignof(T) <= alignof(std::max_align_t));
  T* allocate(size_t count) { return static_cast<T*>(TakeQueueMemory(count * sizeof(T))); }
  void deallocate(T* memory, size_t /*count*/) { ReturnQueueMemory(memory); }
  bool operator==(const QueueAllocator&) const = default;
};

// A std::function in that memory. Copies share the callable.
template <class... Args>
class QueuedFunction {
 public:
  QueuedFunction() = default;
  template <class Callable, class Stored = std::decay_t<Callable>>
  requires(!std::is_same_v<Stored, QueuedFunction> && std::is_invocable_v<const Stored&, Args...>)
      QueuedFunction(Callable&& callable)
      : callable_(std::allocate_shared<Stored>(QueueAllocator<Stored>(), std::forward<Callable>(callable))),
        invoke_([](const void* erased, Args... args) { (*static_cast<const Stored*>(erased))(args...); }) {}

  void operator()(Args... args) const { invoke_(callable_.get(), args...); }

 private:
  std::shared_ptr<const void> callable_;
  void (*invoke_)(const void*, Args...) = nullptr;
};

}  // namespace foothill
