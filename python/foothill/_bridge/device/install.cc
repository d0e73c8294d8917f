#include "device/install.h"

#include "device/aliases.h"
#include "device/generator.h"
#include "device/host_blocks.h"
#include "device/memory.h"
#include "device/process.h"

namespace foothill::bridge {
namespace {

std::vector<void (*)(torch::Library&)>& PendingAtenKernels() {
  static std::vector<void (*)(torch::Library&)> pending;
  return pending;
}

void InstallDevice() {
  c10::SetAllocator(kNpu, &NpuAllocator());
  InstallGuard();
  InstallHooks();
  InstallTensorKernels();
  for (const auto add : PendingAtenKernels()) add(Registrations("aten", c10::DispatchKey::PrivateUse1));
  InstallAutocast();
  InstallCollectives();
  InstallSaving();
}

// What the Python side calls. Operators need no Python headers, and carry C++ errors across.
TORCH_LIBRARY(foothill_bridge, library) {
  library.def("install_device", &InstallDevice);
  library.def("install_fallback", &InstallFallback);
  library.def("in_bad_fork", &ForkedAfterUse);
  library.def("release_idle_blocks", &ReleaseIdleBlocks);
  library.def("default_generator",
              [](int64_t device) { return DefaultGenerator(static_cast<c10::DeviceIndex>(device)); });
  library.def("limit_memory", [](int64_t device, int64_t bytes) {
    LimitMemory(static_cast<c10::DeviceIndex>(device), bytes);
  });
  library.def("move_into", &MoveInto);
  library.def("point_into", &PointInto);
  library.def("format_tag", [](const at::Tensor& npu) { return FormatTag(npu.storage()); });
  library.def("set_format_tag", [](const at::Tensor& npu, int64_t tag) { FormatTag(npu.storage()) = tag; });
  library.def("alias_on_cpu", [](const at::Tensor& npu) {
    UseDevice();
    return CpuAliases().Of(npu);
  });
  library.def("alias_on_npu", [](const at::Tensor& cpu, int64_t device) {
    UseDevice();
    return AliasOnNpu(cpu, ResolveDevice(static_cast<c10::DeviceIndex>(device)));
  });
}

}  // namespace

torch::Library& Registrations(const char* name_space, c10::DispatchKey key) {
  return *new torch::Library(torch::Library::IMPL, name_space, key, __FILE__, __LINE__);
}

std::vector<c10::OperatorHandle> OperatorsIn(const std::string& name_space) {
  c10::Dispatcher& dispatcher = c10::Dispatcher::singleton();
  std::vector<c10::OperatorHandle> found;
  for (const c10::OperatorName& name : dispatcher.getAllOpNames()) {
    if (name.getNamespace() != name_space) continue;
    if (const auto op = dispatcher.findSchema(name)) found.push_back(*op);
  }
  return found;
}

AtenKernels::AtenKernels(void (*add)(torch::Library&)) { PendingAtenKernels().push_back(add); }

}  // namespace foothill::bridge
