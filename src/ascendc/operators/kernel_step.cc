#include "ascendc/operators/kernel_step.h"

#include <cstring>
#include <list>

#include "ascendc/machine/checker.h"
#include "ascendc/machine/scheduler.h"
#include "runtime/declared_memory.h"

namespace foothill::ascendc {
namespace {

// A copy in GM, for as long as the kernel runs.
class GmCopy {
 public:
  GmCopy(const void* data, size_t bytes, const char* origin)
      : words_(PaddedSize(bytes) / sizeof(uint64_t)), bytes_(bytes) {
    if (bytes > 0) std::memcpy(address(), data, bytes);
    DeclareMemory({reinterpret_cast<uintptr_t>(address()), bytes, PaddedSize(bytes), origin});
  }
  GmCopy(const GmCopy&) = delete;
  ~GmCopy() { ForgetMemory(reinterpret_cast<uintptr_t>(address()), bytes_); }

  uint8_t* address() { return reinterpret_cast<uint8_t*>(words_.data()); }

 private:
  static size_t PaddedSize(size_t bytes) { return RoundUpToBlock(static_cast<int64_t>(bytes)) + kBlockBytes; }

  std::vector<uint64_t> words_;
  size_t bytes_;
};

// See tensor_list.h.
std::vector<uint64_t> TableOf(const KernelParameter& list, const Frame& frame) {
  std::vector<uint64_t> words = {0};
  for (uint64_t index = 0; index < list.shapes.size(); ++index) {
    words.push_back(list.shapes[index].size() | index << 32);
    words.insert(words.end(), list.shapes[index].begin(), list.shapes[index].end());
  }
  words[0] = words.size() * sizeof(uint64_t);
  for (const foothill::Operand& tensor : list.tensors)
    words.push_back(reinterpret_cast<uintptr_t>(frame.Get(tensor)));
  return words;
}

struct Closure {
  static void Run(const void* closure) {
    const auto& self = *static_cast<const Closure*>(closure);
    self.plan.entry(self.addresses.data(), self.plan.launch.tiling_key);
  }

  const KernelPlan& plan;
  std::vector<uint8_t*> addresses;
};

}  // namespace

void RunOperatorKernel(const KernelPlan& plan, const Frame& frame) {
  std::list<GmCopy> copies;
  Closure closure{plan};
  std::vector<const void*> pointers;
  for (const KernelParameter& parameter : plan.parameters) {
    for (const foothill::Operand& tensor : parameter.tensors) pointers.push_back(frame.Get(tensor));
    if (parameter.is_list) {
      const std::vector<uint64_t> table = TableOf(parameter, frame);
      closure.addresses.push_back(
          copies.emplace_back(table.data(), table.size() * sizeof(uint64_t), "a tensor list").address());
    } else {
      closure.addresses.push_back(parameter.tensors.empty() ? nullptr
                                                            : frame.Get<uint8_t>(parameter.tensors[0]));
    }
  }
  LaunchInfo launch = plan.launch;
  launch.is_operator = true;
  launch.workspace = frame.Get<uint8_t>(plan.workspace);
  closure.addresses.push_back(launch.workspace);
  closure.addresses.push_back(
      copies.emplace_back(plan.tiling.data(), plan.tiling.size(), "the tiling function").address());
  pointers.insert(pointers.end(), closure.addresses.end() - 2, closure.addresses.end());
  BindKernel(launch, {&closure, Closure::Run, nullptr, pointers.data(), static_cast<int>(pointers.size())});
  try {
    RunBlocks(launch);
  } catch (const Error& error) {
    PrintError(error.what());  // Callers seldom ask for the text.
    throw;
  }
}

}  // namespace foothill::ascendc
