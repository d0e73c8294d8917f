#include "runtime/diagnostics/ordering.h"

#include <algorithm>
#include <mutex>

#include "core/error.h"
#include "runtime/diagnostics/settings.h"

namespace foothill::ordering {
namespace {

constexpr int32_t kCode = ACL_ERROR_RT_PARAM_INVALID;

struct Use {
  Access access;
  const char* call;
  uint64_t stream;
  uint64_t task;
};

struct Ledger {
  std::mutex mutex;
  uint64_t last_task = 0;
  std::map<uint64_t, Horizon> horizons;
  // The uses that the host has not waited for, by the block that they lie in; 0 stands for all other memory.
  std::map<uintptr_t, std::vector<Use>> pending;
};

Ledger& TheLedger() {
  static auto* ledger = new Ledger;  // Never destroyed: calls may come from static destructors.
  return *ledger;
}

uintptr_t BlockOf(const Access& access) {
  const std::optional<MemoryBlock> block = FindBlock(reinterpret_cast<const void*>(access.address));
  return block ? block->begin : 0;
}

bool Covers(const Horizon& horizon, const Use& use) {
  const auto known = horizon.find(use.stream);
  return known != horizon.end() && known->second >= use.task;
}

const char* Verb(const Access& access) { return access.writes ? "writes" : "reads"; }

void CheckAgainstPending(const Ledger& ledger, const std::vector<Access>& accesses, const Horizon& ordered,
                         const char* remedy) {
  if (ledger.pending.empty()) return;
  for (const Access& access : accesses) {
    const auto uses = ledger.pending.find(BlockOf(access));
    if (uses == ledger.pending.end()) continue;
    for (const Use& use : uses->second) {
      if (!(access.writes || use.access.writes) || Covers(ordered, use) ||
          !Overlap(access.view(), use.access.view()))
        continue;
      Fail(kCode, "strict mode: this call ", Verb(access), " ", access.name, " while ", use.call,
           ", queued on stream ", use.stream, ", ", Verb(use.access), " the same bytes as its ",
           use.access.name, "; ", remedy);
    }
  }
}

void Forget(Ledger& ledger, const Horizon& finished) {
  for (auto block = ledger.pending.begin(); block != ledger.pending.end();) {
    std::erase_if(block->second, [&](const Use& use) { return Covers(finished, use); });
    block = block->second.empty() ? ledger.pending.erase(block) : std::next(block);
  }
}

// Runs `body` on the ledger, in strict mode only.
template <class Body>
void WithLedger(const Body& body) {
  if (!Diagnostics::Get().strict) return;
  const std::lock_guard lock(TheLedger().mutex);
  body(TheLedger());
}

}  // namespace

void Queue(const StreamIdentity& stream, const char* call, const std::vector<Access>& accesses) {
  WithLedger([&](Ledger& ledger) {
    Horizon& horizon = ledger.horizons[stream.number];
    CheckAgainstPending(ledger, accesses, horizon,
                        "order the two streams with aclrtRecordEvent and aclrtStreamWaitEvent");
    // Work on the null stream is finished when its call returns.
    if (stream.is_null_stream) return;
    const uint64_t task = horizon[stream.number] = ++ledger.last_task;
    for (const Access& access : accesses) {
      std::vector<Use>& uses = ledger.pending[BlockOf(access)];
      // A loop that never waits must not make the list grow.
      const auto repeated = std::find_if(uses.begin(), uses.end(), [&](const Use& use) {
        return use.access.address == access.address && use.stream == stream.number &&
               use.access.writes == access.writes && use.access.element_size == access.element_size &&
               use.access.layout == access.layout;
      });
      (repeated != uses.end() ? *repeated : uses.emplace_back()) = {access, call, stream.number, task};
    }
  });
}

Horizon HorizonOf(uint64_t stream) {
  Horizon horizon;
  WithLedger([&](Ledger& ledger) {
    if (const auto found = ledger.horizons.find(stream); found != ledger.horizons.end())
      horizon = found->second;
  });
  return horizon;
}

void StreamWaits(uint64_t stream, const Horizon& horizon) {
  WithLedger([&](Ledger& ledger) {
    Horizon& own = ledger.horizons[stream];
    for (const auto& [other, task] : horizon) own[other] = std::max(own[other], task);
  });
}

void HostWaited(const Horizon& horizon) {
  WithLedger([&](Ledger& ledger) { Forget(ledger, horizon); });
}

void ForgetStream(uint64_t stream) {
  WithLedger([&](Ledger& ledger) {
    if (auto own = ledger.horizons.extract(stream)) Forget(ledger, own.mapped());
    for (auto& other : ledger.horizons) other.second.erase(stream);
  });
}

void HostAccesses(const std::vector<Access>& accesses) {
  WithLedger([&](Ledger& ledger) {
    CheckAgainstPending(ledger, accesses, {},
                        "the card would not wait for it, so call aclrtSynchronizeStream first");
  });
}

void HostFrees(const char* name, const MemoryBlock& block) {
  WithLedger([&](Ledger& ledger) {
    const auto uses = ledger.pending.find(block.begin);
    if (uses == ledger.pending.end() || uses->second.empty()) return;
    const Use& use = uses->second.back();
    Fail(kCode, "strict mode: ", name, " is freed while ", use.call, ", queued on stream ", use.stream, ", ",
         Verb(use.access), " it as its ", use.access.name, "; call aclrtSynchronizeStream first");
  });
}

}  // namespace foothill::ordering
