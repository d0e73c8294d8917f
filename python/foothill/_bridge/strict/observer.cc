// The profiler's hook shows composite operators too, and leaves dispatch as it is. It swallows exceptions,
// so a finding waits for the first kernel.
#include "strict/observer.h"

#include <ATen/record_function.h>
#include <torch/library.h>

#include <atomic>

#include "device/process.h"
#include "strict/card_kernels.h"
#include "strict/restrictions.h"
#include "strict/transfers.h"

namespace foothill::bridge {
namespace {

std::atomic<bool> is_strict{false};

struct Nesting {
  int depth = 0;
  int card_kernel_depth = 0;  // What a card's kernel calls here is only Foothill's way of computing it.
  int finding_depth = 0;
  std::optional<Finding> finding;
};
thread_local Nesting nesting;

// Python knows which line is the user's.
void TellPython(const char* function, std::string text) {
  const c10::impl::ExcludeDispatchKeyGuard past_modes(c10::python_ks);
  torch::jit::Stack stack{std::move(text)};
  c10::Dispatcher::singleton().findSchemaOrThrow(function, "").callBoxed(stack);
}

void Inspect(const Call& call) {
  if (call.IsTraced()) return;
  const std::optional<c10::Device> npu = call.Npu();
  if (npu || call.IsCollective()) {
    if (std::optional<Finding> finding = FindRestriction(call); finding && !nesting.finding) {
      nesting.finding = std::move(finding);
      nesting.finding_depth = nesting.depth;
    }
  }
  NoteForTransfers(call);
  if (npu && CardHasKernel(call.op)) nesting.card_kernel_depth = nesting.depth;
}

std::unique_ptr<at::ObserverContext> Enter(const at::RecordFunction& record) {
  ++nesting.depth;
  if (nesting.card_kernel_depth != 0) return nullptr;
  if (const auto op = c10::Dispatcher::singleton().findSchema({record.name(), record.overload_name()}))
    Inspect({*op, record.inputs(), nesting.depth == 1});
  return nullptr;
}

void Leave(const at::RecordFunction& /*record*/, at::ObserverContext* /*context*/) {
  if (nesting.card_kernel_depth == nesting.depth) nesting.card_kernel_depth = 0;
  if (nesting.finding_depth == nesting.depth) nesting.finding.reset();
  --nesting.depth;
}

TORCH_LIBRARY_FRAGMENT(foothill_bridge, library) {
  library.def("enter_strict_mode", [](const std::vector<std::string>& card_kernels) {
    SetCardKernels(card_kernels);
    at::addGlobalCallback(
        at::RecordFunctionCallback(&Enter, &Leave).needsInputs(true).scopes({at::RecordScope::FUNCTION}));
    is_strict = true;
  });
}

}  // namespace

bool IsStrict() { return is_strict.load(std::memory_order_relaxed); }

void ReportRestriction() {
  if (!IsStrict() || !nesting.finding) return;
  Finding finding = *std::exchange(nesting.finding, std::nullopt);
  TORCH_CHECK(finding.certainty == Certainty::kDocumented, finding.message);
  TellPython("foothill_strict::warn", std::move(finding.message));
}

void WarnWithoutThrowing(const std::string& message) {
  try {
    TellPython("foothill_strict::warn", message);
  } catch (const std::exception&) {
    TORCH_WARN(message);
  }
}

void NoteCpuKernel(const c10::OperatorHandle& op) {
  if (!IsStrict() || nesting.card_kernel_depth != 0) return;
  if (std::optional<std::string> name = CpuFallbackOf(op)) {
    TellPython("foothill_strict::note_cpu_fallback", std::move(*name));
    WaitForCurrentStream(ResolveDevice(-1));
  }
}

}  // namespace foothill::bridge
