// The steps that turn PrivateUse1 into the npu. Loading the bridge takes none of them, so foothill.torch can
// use it in a program that wants no such device.
#pragma once

#include <ATen/core/dispatch/Dispatcher.h>
#include <torch/library.h>

#include <string>
#include <vector>

namespace foothill::bridge {

void InstallGuard();
void InstallHooks();
void InstallTensorKernels();
void InstallAutocast();
void InstallCollectives();
void InstallSaving();
void InstallFallback();

// A library whose registrations last as long as the process.
torch::Library& Registrations(const char* name_space, c10::DispatchKey key);

std::vector<c10::OperatorHandle> OperatorsIn(const std::string& name_space);

// Declared at namespace scope by a file that serves aten operators on the npu.
struct AtenKernels {
  explicit AtenKernels(void (*add)(torch::Library& aten));
};

}  // namespace foothill::bridge
