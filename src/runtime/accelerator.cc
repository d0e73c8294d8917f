#include "runtime/accelerator.h"

#include <dlfcn.h>

#include <string>

#include "core/error.h"
#include "core/machine.h"
#include "runtime/fork.h"

namespace foothill {
namespace {

// By default, beside this library.
std::string CudaLibraryPath() {
  if (const auto chosen = EnvironmentText("FOOTHILL_CUDA_LIBRARY")) return *chosen;
  Dl_info self{};
  const std::string path =
      dladdr(reinterpret_cast<void*>(&CudaLibraryPath), &self) != 0 ? self.dli_fname : "";
  return path.substr(0, path.rfind('/') + 1) + "libfoothill_cuda.so";
}

const Accelerator* LoadCuda() {
  void* library = dlopen(CudaLibraryPath().c_str(), RTLD_NOW | RTLD_LOCAL);
  void* open = library != nullptr ? dlsym(library, "FoothillOpenAccelerator") : nullptr;
  if (open == nullptr) {
    Fail(ACL_ERROR_RT_FEATURE_NOT_SUPPORT,
         "FOOTHILL_DEVICE is \"cuda\", but Foothill's CUDA library is missing (", std::string(dlerror()),
         "); it is built when CMake finds nvcc");
  }
  const Accelerator* accelerator = reinterpret_cast<decltype(&FoothillOpenAccelerator)>(open)();
  ClaimDevices();
  return accelerator;
}

}  // namespace

bool UsesCuda() {
  static const bool uses_cuda = [] {
    const std::string name = EnvironmentText("FOOTHILL_DEVICE").value_or("cpu");
    Check(name == "cpu" || name == "cuda", ACL_ERROR_INVALID_PARAM, "FOOTHILL_DEVICE is \"", name,
          "\", but must be cpu or cuda");
    return name == "cuda";
  }();
  return uses_cuda;
}

const Accelerator* CurrentAccelerator() {
  static const Accelerator* const accelerator = UsesCuda() ? LoadCuda() : nullptr;
  return accelerator;
}

void RequireCpuDevice(const char* what) {
  Check(!UsesCuda(), ACL_ERROR_RT_FEATURE_NOT_SUPPORT, what,
        " needs the CPU device, but FOOTHILL_DEVICE is \"cuda\"");
}

}  // namespace foothill
