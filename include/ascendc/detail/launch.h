// The launch routes end here: arguments are converted, copied and handed to the library with the
// kernel.
#pragma once

#include <type_traits>
#include <utility>

#include "binary_launch.h"
#include "handles.h"
#include "host_argument.h"
#include "qualifiers.h"

namespace foothill::ascendc {

enum class Route : uint8_t {
  kCpuDebug,  // Runs now. A failure ends the process, since ICPU_RUN_KF has no result to look at.
  kTry,       // Runs now and returns the status.
  kStub,      // Queued. A bad blockDim is refused at once.
  kChevrons,  // Queued. A bad blockDim fails the next synchronisation.
  kBinary,    // As kStub.
};

struct LaunchConfig {
  const char* kernel_name;
  Route route;
  int64_t block_dim;
  void* stream = nullptr;
  int workspace_from_end = 0;  // Which argument is the workspace, the last being 1; 0 for none.
};

// A kernel with its arguments. The library takes ownership of `closure`.
struct BoundKernel {
  void* closure;
  void (*run)(const void* closure);
  void (*destroy)(void* closure);
  const void* const* pointers;  // One for each argument; null where it is no pointer.
  int argument_count;
};

#pragma GCC visibility push(default)
uint32_t Launch(const LaunchConfig& config, const BoundKernel& kernel);
uint32_t RefuseArgument(const LaunchConfig& config, int position);
uint32_t CheckArgumentSizes(const LaunchConfig& config, const BinaryLaunch& launch, const size_t* sizes,
                            size_t count);
void SetTilingKey(uint64_t key);
#pragma GCC visibility pop

template <class T>
const void* PointerOrNull([[maybe_unused]] const T& argument) {
  if constexpr (std::is_convertible_v<T, const void*>) {
    return argument;
  } else {
    return nullptr;
  }
}

template <class Kernel, class... Arguments>
uint32_t Bind(const LaunchConfig& config, Kernel kernel, Arguments... arguments) {
  const void* const pointers[] = {PointerOrNull(arguments)..., nullptr};
  auto call = [=] { kernel(arguments...); };
  using Closure = decltype(call);
  return Launch(config,
                {new Closure(call), [](const void* closure) { (*static_cast<const Closure*>(closure))(); },
                 [](void* closure) { delete static_cast<Closure*>(closure); }, pointers,
                 static_cast<int>(sizeof...(arguments))});
}

template <class Parameter, class Argument>
constexpr bool kPassedByAddress =
    std::is_class_v<Parameter>&& std::is_pointer_v<Argument> && !std::is_convertible_v<Argument, Parameter>;

template <class Parameter, class Argument>
bool IsUsable([[maybe_unused]] const Argument& argument) {
  if constexpr (std::is_same_v<Argument, HostArgument>) {
    return argument.template Holds<Parameter>();
  } else if constexpr (kPassedByAddress<Parameter, Argument>) {
    return argument != nullptr;
  } else {
    return true;
  }
}

// Any pointer serves as a GM address, and a struct may be given by its host address.
template <class Parameter, class Argument>
Parameter Convert(const Argument& argument) {
  if constexpr (std::is_same_v<Argument, HostArgument>) {
    return argument.template As<Parameter>();
  } else if constexpr (kPassedByAddress<Parameter, Argument>) {
    return HostArgument(argument).As<Parameter>();
  } else if constexpr (std::is_pointer_v<Parameter> && std::is_integral_v<Argument>) {
    return reinterpret_cast<Parameter>(static_cast<uintptr_t>(argument));
  } else if constexpr (std::is_pointer_v<Parameter> && std::is_pointer_v<Argument>) {
    return static_cast<Parameter>(const_cast<void*>(static_cast<const void*>(argument)));
  } else {
    return static_cast<Parameter>(argument);
  }
}

template <class... Parameters, class... Arguments>
uint32_t ConvertAndBind(const LaunchConfig& config, void (*kernel)(Parameters...), Arguments... arguments) {
  static_assert(sizeof...(Parameters) == sizeof...(Arguments),
                "the launch and the kernel differ in argument count");
  const bool usable[] = {true, IsUsable<std::decay_t<Parameters>>(arguments)...};
  for (int position = 1; position <= static_cast<int>(sizeof...(arguments)); ++position) {
    if (!usable[position]) return RefuseArgument(config, position);
  }
  return Bind(config, kernel, Convert<std::decay_t<Parameters>>(arguments)...);
}

template <class... Parameters, size_t... kIndices>
uint32_t BindFromBytes(const LaunchConfig& config, void (*kernel)(Parameters...),
                       [[maybe_unused]] const void* const* arguments, std::index_sequence<kIndices...>) {
  return Bind(config, kernel, *static_cast<const std::decay_t<Parameters>*>(arguments[kIndices])...);
}

template <class... Parameters>
uint32_t LaunchFromBinary(const char* name, void (*kernel)(Parameters...), const BinaryLaunch& launch) {
  const LaunchConfig config{name, Route::kBinary, launch.block_dim, launch.stream};
  const size_t sizes[] = {sizeof(std::decay_t<Parameters>)..., 0};
  if (const uint32_t status = CheckArgumentSizes(config, launch, sizes, sizeof...(Parameters))) return status;
  return BindFromBytes(config, kernel, launch.arguments, std::index_sequence_for<Parameters...>());
}

// Finds the one function that a kernel's name stands for, if there is just one and the arguments fit it.
template <size_t kArgumentCount>
struct KernelFinder {
  template <class... Parameters, std::enable_if_t<sizeof...(Parameters) == kArgumentCount, int> = 0>
  static auto Find(void (*kernel)(Parameters...)) {
    return kernel;
  }
};

// `Probe` yields the kernel's address. Overloaded and deduced kernels have none, and go through `Invoke`.
template <class Probe, class Invoke>
struct Launcher {
  Probe probe;
  Invoke invoke;
  LaunchConfig config;

  // The second value configures the card's cache, and is written as nullptr or 0.
  template <class Ignored = int>
  Launcher Configure(int64_t block_dim, Ignored = {}, void* stream = nullptr) const {
    return {probe, invoke, {config.kernel_name, config.route, block_dim, stream, config.workspace_from_end}};
  }
  template <class... Arguments>
  uint32_t operator()(Arguments... arguments) const {
    using Finder = KernelFinder<sizeof...(Arguments)>;
    if constexpr (std::is_invocable_v<Probe, Finder>) {
      return ConvertAndBind(config, probe(Finder()), arguments...);
    } else {
      return Bind(config, invoke, arguments...);
    }
  }
  template <class... Arguments>
  uint32_t Run(int64_t block_dim, Arguments... arguments) const {
    return Configure(block_dim)(arguments...);
  }
};

template <class Probe, class Invoke>
Launcher<Probe, Invoke> MakeLauncher(const char* name, Route route, int workspace_from_end, Probe probe,
                                     Invoke invoke) {
  return {probe, invoke, {name, route, 0, nullptr, workspace_from_end}};
}

}  // namespace foothill::ascendc
