#include "runtime/diagnostics/ordering.h"

#include <algorithm>
#include <mutex>

#include "core/error.h"
#include "core/fork_safe_mutex.h"
#include "runtime/diagnostics/pending_uses.h"
#include "runtime/diagnostics/settings.h"

namespace foothill::ordering {
namespace {

constexpr int32_t kCode = ACL_ERROR_RT_PARAM_INVALID;

struct Ledger {
  ForkSafeMutex mutex;
  uint64_t last_task = 0;
  std::map<uint64_t, Horizon> horizons;
  std::map<uint64_t, PendingUses> pending;  // for each stream, the uses that the host has not waited for
};

Ledger& the_ledger = *new Ledger;  // Never destroyed: calls may come from static destructors.

const char* Verb(const Access& access) { return access.writes ? "writes" : "reads"; }

// Calls refuse(stream, use) for a conflicting use that `ordered` does not cover.
template <class Refuse>
void FindConflict(const Ledger& ledger, const Access& access, const Horizon& ordered, const Refuse& refuse) {
  for (const auto& [stream, uses] : ledger.pending) {
    const auto known = ordered.find(stream);
    if (const Use* use = uses.ConflictAfter(known != ordered.end() ? known->second : 0, access))
      refuse(stream, *use);
  }
}

void CheckAgainstPending(const Ledger& ledger, const std::vector<Access>& accesses, const Horizon& ordered,
                         const char* remedy) {
  for (const Access& access : accesses) {
    FindConflict(ledger, access, ordered, [&](uint64_t stream, const Use& use) {
      Fail(kCode, "strict mode: this call ", Verb(access), " ", access.name, " while ", use.call,
           ", queued on stream ", stream, ", ", Verb(use.access), " the same bytes as its ", use.access.name,
           "; ", remedy);
    });
  }
}

void Forget(Ledger& ledger, const Horizon& finished) {
  for (const auto& [stream, task] : finished) {
    if (const auto uses = ledger.pending.find(stream); uses != ledger.pending.end())
      uses->second.ForgetUpTo(task);
  }
}

// Runs `body` on the ledger, in strict mode only.
template <class Body>
void WithLedger(const Body& body) {
  if (!Diagnostics::Get().strict) return;
  const std::lock_guard lock(the_ledger.mutex);
  body(the_ledger);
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
    for (const Access& access : accesses) ledger.pending[stream.number].Add({access, call, task});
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
    ledger.pending.erase(stream);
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
    const Access whole = Access::Bytes(name, reinterpret_cast<const void*>(block.begin),
                                       static_cast<int64_t>(block.padded_size), true);
    FindConflict(ledger, whole, {}, [&](uint64_t stream, const Use& use) {
      Fail(kCode, "strict mode: ", name, " is freed while ", use.call, ", queued on stream ", stream, ", ",
           Verb(use.access), " it as its ", use.access.name, "; call aclrtSynchronizeStream first");
    });
  });
}

}  // namespace foothill::ordering
