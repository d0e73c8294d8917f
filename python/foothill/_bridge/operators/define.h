#pragma once

#include <torch/library.h>

#include <string>

namespace foothill::bridge {

// Defines one of torch.ops.foothill, with one kernel for CPU and npu tensors alike.
template <class Kernel>
void Define(torch::Library& library, const std::string& schema, Kernel* kernel) {
  library.def(schema.c_str(), {at::Tag::pt2_compliant_tag});
  const std::string name = schema.substr(0, schema.find('('));
  library.impl(name.c_str(), c10::DispatchKey::CPU, kernel);
  library.impl(name.c_str(), c10::DispatchKey::PrivateUse1, kernel);
}

}  // namespace foothill::bridge
