// Finds two calls that use the same bytes with nothing to order them. On the card the pipes run side by side,
// and a call may start before the last one on its own pipe has finished.
#pragma once

#include <array>
#include <optional>
#include <vector>

#include "ascendc/watch/pipes.h"
#include "ascendc/watch/stamps.h"
#include "ascendc/watch/touch.h"
#include "core/function_ref.h"

namespace foothill::ascendc {

// An earlier call that may still be running.
struct Hazard {
  Call call;
  pipe_t pipe;
  bool writes;
};

class Pipeline {
 public:
  // `memories` is where the core's lie, one after another.
  explicit Pipeline(const uint8_t* memories);
  // For a new core. What earlier ones did is all finished.
  void Start(bool auto_sync);

  // A signal that `pipe` gives once it has done what it has been given, and a wait for one.
  Clock Release(int pipe) const;
  void Acquire(int pipe, const Clock& signal);
  void Order(int first, int then) { Acquire(then, Release(first)); }

  // The accesses that follow are this call's.
  void Begin(const Call& call, pipe_t pipe);
  // Each gives the latest call that conflicts.
  std::optional<Hazard> UseOnChip(const Touch& touch, bool writes) {
    const unsigned rivals = writes ? rivals_ : rivals_ & kWritingPlanes;
    std::optional<Hazard> hazard = rivals != 0 ? LatestConflict(touch, rivals) : std::nullopt;
    NoteUse(touch, writes);
    return hazard;
  }
  // `changes` says whether a write gives bytes other values than they have.
  std::optional<Hazard> UseInGm(const Touch& touch, bool writes, bool is_atomic,
                                FunctionRef<bool(int64_t row, int64_t begin, int64_t end)> changes);

  // With auto-sync, the compiler has a scalar access wait for the pipes that have used its buffer.
  bool has_auto_sync() const { return auto_sync_; }
  void AwaitUsersOf(const LocalView& view);

  std::optional<Call> LastWriterOf(const uint8_t* byte) const;

 private:
  // A call's number, counted from `base_`, above the number of its place in `places_`.
  using Stamp = int32_t;
  static constexpr int kPlaceBits = 11;
  static constexpr int64_t kMostCalls = (1 << (31 - kPlaceBits)) - 1;

  // For each block, the last call of one pipe that read it, or that wrote it.
  struct Plane {
    int64_t latest = 0;
    AlignedWords<Stamp> stamps;
  };
  // Each pipe has a plane for reads and then one for writes.
  static constexpr unsigned kWritingPlanes = 0xAAAAAAAA;

  struct Span {
    bool Meets(const Span& other) const { return begin < other.end && other.begin < end; }
    int64_t begin;
    int64_t end;
  };
  static constexpr Span kNoSpan = {INT64_MAX, 0};
  struct GmUse {
    int64_t number;
    Touch touch;
    Call call;
    bool is_atomic;
  };
  // Older uses of GM go unchecked.
  static constexpr size_t kRememberedGmUses = kSpansInMask;
  struct GmUses {
    std::vector<GmUse> ring;
    std::array<int64_t, kRememberedGmUses> begins = {}, ends = {};  // Of each in the ring.
    size_t count = 0;
    Span span = kNoSpan;  // Around all of this core's.
  };

  int PlaceNumber(const Call& call);
  int FindOrAddPlace(const Call& call);
  std::optional<Hazard> LatestConflict(const Touch& touch, unsigned rivals) const;
  void NoteUse(const Touch& touch, bool writes);
  int64_t BlockOf(const uint8_t* byte) const { return static_cast<uint64_t>(byte - memories_) / kBlockBytes; }
  Call CallOf(Stamp stamp) const { return places_[stamp & ((1 << kPlaceBits) - 1)]; }

  const uint8_t* memories_;
  bool auto_sync_ = true;
  std::array<Clock, kPipes> clocks_;

  int64_t now_ = 0;  // The number of the latest call. It goes on from one core to the next.
  int64_t start_ = 0;
  int64_t base_ = 0;
  pipe_t pipe_ = PIPE_S;
  Stamp stamp_ = 0;
  const Call* call_ = nullptr;

  std::array<Plane, 2 * kPipes> planes_;
  unsigned used_planes_ = 0;  // A bit for each.
  unsigned rivals_ = 0;       // Those with a call that may not have finished when this one starts.
  // By a UB buffer's first block: its last use by V, MTE2 and MTE3.
  std::vector<std::array<int64_t, 3>> buffer_uses_;
  std::array<GmUses, kPipes> gm_uses_;
  std::vector<Call> places_;
  std::array<uint16_t, 256> recent_places_ = {};
};

}  // namespace foothill::ascendc
