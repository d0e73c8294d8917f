// A tensor's format goes through torch.save as one of its named flags, which other devices ignore.
#include <acl/acl.h>
#include <torch/csrc/jit/serialization/pickler.h>

#include "device/install.h"
#include "device/memory.h"
#include "device/process.h"

namespace foothill::bridge {
namespace {

using Flags = std::unordered_map<std::string, bool>;

constexpr std::string_view kFormatFlag = "acl_format=";

void WriteFormat(const at::Tensor& tensor, Flags& flags) {
  if (!HasFormatTag(tensor.storage())) return;
  if (const int64_t tag = FormatTag(tensor.storage()); tag != ACL_FORMAT_UNDEFINED)
    flags[c10::str(kFormatFlag, tag)] = true;
}

void ReadFormat(const at::Tensor& tensor, Flags& flags) {
  for (const auto& [name, is_set] : flags) {
    if (name.starts_with(kFormatFlag) && HasFormatTag(tensor.storage()))
      FormatTag(tensor.storage()) = std::stoll(name.substr(kFormatFlag.size()));
  }
}

}  // namespace

void InstallSaving() { torch::jit::TensorBackendMetaRegistry(kNpu, &WriteFormat, &ReadFormat); }

}  // namespace foothill::bridge
