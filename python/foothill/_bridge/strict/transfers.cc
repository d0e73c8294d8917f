#include "strict/transfers.h"

#include <torch/library.h>

#include <atomic>
#include <cstring>
#include <list>
#include <mutex>
#include <unordered_set>

#include "device/pinned.h"
#include "device/process.h"
#include "device/streams.h"
#include "strict/observer.h"

namespace foothill::bridge {
namespace {

struct Transfer {
  c10::Storage target;
  size_t first_byte;
  std::vector<std::byte> values;
  // A wait for any of these covers the copy.
  std::unordered_set<c10::Stream> later_streams;
  std::unordered_set<const void*> later_events;

  // A view with gaps may lie between the copy's elements.
  bool Overlaps(const at::Tensor& tensor) const {
    if (!tensor.is_cpu() || !tensor.has_storage() || !tensor.is_non_overlapping_and_dense()) return false;
    const size_t start = tensor.storage_offset() * tensor.itemsize();
    return tensor.storage().is_alias_of(target) && tensor.numel() > 0 && start < first_byte + values.size() &&
           first_byte < start + tensor.nbytes();
  }

  void Arrive() const {
    if (first_byte + values.size() > target.nbytes()) return;  // the storage has been shrunk
    std::memcpy(static_cast<std::byte*>(target.mutable_data()) + first_byte, values.data(), values.size());
  }
};

class Transfers {
 public:
  static Transfers& Instance() {
    static auto* const instance = new Transfers;
    return *instance;
  }

  void Add(Transfer transfer) {
    Finish([](const Transfer& other) { return other.target.use_count() == 1; });  // nobody can read those
    const std::lock_guard lock(mutex_);
    pending_.push_back(std::move(transfer));
    has_any_ = true;
  }

  template <class Change>
  void ChangeEach(const Change& change) {
    if (!has_any_) return;
    const std::lock_guard lock(mutex_);
    for (Transfer& transfer : pending_) change(transfer);
  }

  // Returns whether there were any.
  template <class Predicate>
  bool Finish(const Predicate& is_due) {
    if (!has_any_) return false;
    std::list<Transfer> finished;  // outlives the lock, since releasing a storage may need Python's
    const std::lock_guard lock(mutex_);
    for (auto next = pending_.begin(); next != pending_.end();) {
      const auto transfer = next++;
      if (!is_due(*transfer)) continue;
      transfer->Arrive();
      finished.splice(finished.end(), pending_, transfer);
    }
    has_any_ = !pending_.empty();
    return !finished.empty();
  }

  bool HasAny() const { return has_any_; }

 private:
  std::mutex mutex_;
  std::list<Transfer> pending_;
  std::atomic<bool> has_any_{false};
};

c10::Stream CurrentStream(c10::DeviceIndex device) {
  return c10::Stream(c10::Stream::UNSAFE, c10::Device(kNpu, ResolveDevice(device)), CurrentStreamId(device));
}

// For any other copy the card waits. It reaches a strided target through a buffer that is not pinned.
bool IsAsynchronous(const at::Tensor& host, bool is_target, bool non_blocking) {
  return non_blocking && IsPinned(host.const_data_ptr()) && (!is_target || host.is_contiguous());
}

// Lets the values arrive, so that one mistake gets one report.
void WarnIfEarly(const std::string& user, const at::Tensor& tensor) {
  const auto overlaps = [&](const Transfer& transfer) { return transfer.Overlaps(tensor); };
  if (!Transfers::Instance().Finish(overlaps)) return;
  WarnWithoutThrowing(
      user +
      ": strict mode: a non-blocking copy from the npu may still be writing this tensor, so the card "
      "can give stale values; first call synchronize() on the stream, the device or a later event");
}

bool UsesValues(const Call& call) {
  const auto is_view = [](const c10::Argument& result) {
    return result.alias_info() && !result.alias_info()->isWrite();
  };
  return call.IsOneOf({"copy_"}) || (call.op.hasKernelForDispatchKey(c10::DispatchKey::CPU) &&
                                     std::ranges::none_of(call.op.schema().returns(), is_view) &&
                                     !call.IsOneOf({"set_", "is_set_to", "resize_"}));
}

// The host needs a count or a value from the device before such a call can return.
bool WaitsForDevice(const Call& call) {
  if (call.IsOneOf({"index"}))
    return AnyTensor(call.arguments[1], [](const at::Tensor& index) { return index.dtype() == at::kBool; });
  return call.op.hasTag(at::Tag::dynamic_output_shape) || call.op.hasTag(at::Tag::data_dependent_output) ||
         call.IsOneOf({"barrier"});
}

TORCH_LIBRARY_FRAGMENT(foothill_bridge, library) { library.def("warn_if_early", &WarnIfEarly); }

}  // namespace

void BeforeCopy(const at::Tensor& source, const at::Tensor& target, bool non_blocking) {
  if (!Transfers::Instance().HasAny() || source.is_cpu() == target.is_cpu()) return;
  const at::Tensor& host = source.is_cpu() ? source : target;
  const c10::Stream stream = CurrentStream((source.is_cpu() ? target : source).device().index());
  if (!IsAsynchronous(host, target.is_cpu(), non_blocking)) WaitForStream(stream);
  // The stream itself keeps this copy behind the earlier one.
  Transfers::Instance().Finish([&](const Transfer& transfer) {
    return transfer.later_streams.contains(stream) && host.storage().is_alias_of(transfer.target) &&
           (transfer.Overlaps(host) || !host.is_non_overlapping_and_dense());
  });
  WarnIfEarly("aten::copy_", host);
}

void AfterCopy(const at::Tensor& source, const at::Tensor& target, bool non_blocking) {
  if (!IsStrict() || !target.is_cpu() || target.numel() == 0 || !IsAsynchronous(target, true, non_blocking))
    return;
  auto* const bytes = static_cast<std::byte*>(target.mutable_data_ptr());
  Transfers::Instance().Add({.target = target.storage(),
                             .first_byte = target.storage_offset() * target.itemsize(),
                             .values = {bytes, bytes + target.nbytes()},
                             .later_streams = {CurrentStream(source.device().index())},
                             .later_events = {}});
  // A bool must be 0 or 1.
  std::memset(bytes, target.dtype() == at::kBool ? 1 : 0xFF, target.nbytes());
}

void NoteForTransfers(const Call& call) {
  if (!Transfers::Instance().HasAny()) return;
  if (const std::optional<c10::Device> npu = call.Npu()) {
    if (WaitsForDevice(call)) WaitForCurrentStream(npu->index());
  } else if (UsesValues(call)) {
    call.HasTensor([&](const at::Tensor& tensor) {
      WarnIfEarly(call.Name(), tensor);
      return false;
    });
  }
}

void WaitForDevice(c10::DeviceIndex device) {
  Transfers::Instance().Finish([=](const Transfer& transfer) {
    return std::ranges::find(transfer.later_streams, device, &c10::Stream::device_index) !=
           transfer.later_streams.end();
  });
}

void WaitForStream(const c10::Stream& stream) {
  Transfers::Instance().Finish(
      [&](const Transfer& transfer) { return transfer.later_streams.contains(stream); });
}

void WaitForCurrentStream(c10::DeviceIndex device) { WaitForStream(CurrentStream(device)); }

void WaitForEvent(const void* event) {
  Transfers::Instance().Finish(
      [=](const Transfer& transfer) { return transfer.later_events.contains(event); });
}

void RecordEvent(const void* event, const c10::Stream& stream) {
  Transfers::Instance().ChangeEach([&](Transfer& transfer) {
    transfer.later_events.erase(event);
    if (transfer.later_streams.contains(stream)) transfer.later_events.insert(event);
  });
}

void QueueWaitForEvent(const void* event, const c10::Stream& stream) {
  Transfers::Instance().ChangeEach([&](Transfer& transfer) {
    if (transfer.later_events.contains(event)) transfer.later_streams.insert(stream);
  });
}

}  // namespace foothill::bridge
