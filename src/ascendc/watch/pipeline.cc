#include "ascendc/watch/pipeline.h"

#include "ascendc/watch/stamps.h"
#include "core/integer_math.h"

namespace foothill::ascendc {
namespace {

constexpr std::array kUbPipes = {PIPE_V, PIPE_MTE2, PIPE_MTE3};

bool IsSamePlace(const Call& a, const Call& b) {
  return a.site.line == b.site.line && a.site.file == b.site.file && a.name == b.name;
}

// Whether found(row, begin, end) holds for some bytes of a row of `touch` that `other` has too.
template <class Found>
bool AnyCommonRun(const Touch& touch, const Touch& other, const Found& found) {
  const auto extent = [](const Touch& rows) { return (rows.rows - 1) * rows.pitch + rows.bytes; };
  const auto distance =
      static_cast<int64_t>(reinterpret_cast<uintptr_t>(touch.data) - reinterpret_cast<uintptr_t>(other.data));
  if (distance >= extent(other) || -distance >= extent(touch)) return false;
  const int64_t pitch = std::max<int64_t>(other.pitch, 1);
  for (int64_t row = 0; row < touch.rows; ++row) {
    const int64_t begin = distance + row * touch.pitch;
    for (int64_t i = begin < other.bytes ? 0 : (begin - other.bytes) / pitch + 1;
         i < other.rows && i * pitch < begin + touch.bytes; ++i) {
      if (found(row, std::max<int64_t>(i * pitch - begin, 0),
                std::min(i * pitch + other.bytes - begin, touch.bytes)))
        return true;
    }
  }
  return false;
}

}  // namespace

Pipeline::Pipeline(const uint8_t* memories, int64_t bytes)
    : memories_(memories), blocks_(bytes / kBlockBytes), buffer_uses_(kUbBytes / kBlockBytes) {}

void Pipeline::Start(bool auto_sync) {
  auto_sync_ = auto_sync;
  start_ = now_;
  Order(PIPE_ALL, PIPE_ALL);
  // The names are the kernel's, whose library may be gone.
  places_.assign(1, {"an earlier call", CallSite::Here("", 0)});
  recent_places_ = {};
}

Clock Pipeline::Release(int pipe) const {
  Clock signal;
  if (pipe == PIPE_ALL) {
    signal.finished.fill(now_);
  } else {
    signal = clocks_[pipe];
    signal.finished[pipe] = now_;
  }
  return signal;
}

void Pipeline::Acquire(int pipe, const Clock& signal) {
  if (pipe != PIPE_S && pipe != PIPE_ALL) return clocks_[pipe].Merge(signal);
  // S hands out every later call.
  for (Clock& clock : clocks_) clock.Merge(signal);
}

int Pipeline::PlaceNumber(const Call& call) {
  uint16_t& recent =
      recent_places_[(call.site.line + reinterpret_cast<uintptr_t>(call.name)) % recent_places_.size()];
  if (IsSamePlace(places_[recent], call)) return recent;
  const auto known = std::find_if(places_.begin(), places_.end(),
                                  [&](const Call& place) { return IsSamePlace(place, call); });
  if (known != places_.end()) return recent = known - places_.begin();
  if (places_.size() == 1 << kPlaceBits) return 0;
  places_.push_back(call);
  return recent = places_.size() - 1;
}

void Pipeline::Begin(const Call& call, pipe_t pipe) {
  if (now_ - base_ == kMostCalls) {
    // The stamps have run out. Starting afresh misses only a race across this point.
    base_ = now_;
    for (Plane& plane : planes_) std::fill(plane.stamps.begin(), plane.stamps.end(), 0);
  }
  pipe_ = pipe;
  call_ = &call;
  stamp_ = static_cast<Stamp>(++now_ - base_) << kPlaceBits | PlaceNumber(call);
}

Pipeline::Plane& Pipeline::PlaneFor(bool writes) {
  for (Plane& plane : planes_) {
    if (plane.pipe == pipe_ && plane.writes == writes) return plane;
  }
  return planes_.emplace_back(Plane{pipe_, writes});
}

bool Pipeline::MayRace(const Plane& earlier, bool writes) const {
  if ((!writes && !earlier.writes) || earlier.latest <= clocks_[pipe_].finished[earlier.pipe]) return false;
  return earlier.pipe != pipe_ || (pipe_ == PIPE_V && !auto_sync_) ||
         (pipe_ == PIPE_MTE2 && writes && earlier.writes);
}

std::optional<Hazard> Pipeline::UseOnChip(const Touch& touch, bool writes) {
  const auto for_each_run = [&](const auto& visit) {
    touch.ForEachRun(
        [&](const uint8_t* data, int64_t bytes) { visit(BlockOf(data), BlockOf(data + bytes - 1) + 1); });
  };
  const Plane* rival = nullptr;
  Stamp latest = 0;
  for (const Plane& plane : planes_) {
    if (!MayRace(plane, writes)) continue;
    const int64_t finished = std::max<int64_t>(clocks_[pipe_].finished[plane.pipe] - base_, 0);
    const Stamp newest_finished = static_cast<Stamp>(finished << kPlaceBits | ((1 << kPlaceBits) - 1));
    for_each_run([&](int64_t begin, int64_t end) {
      end = std::min(end, std::ssize(plane.stamps));
      const Stamp found = begin < end ? LatestStamp(&plane.stamps[begin], end - begin, stamp_) : 0;
      if (found <= std::max(newest_finished, latest)) return;
      latest = found;
      rival = &plane;
    });
  }
  std::optional<Hazard> hazard;
  if (rival != nullptr) hazard = {CallOf(latest), rival->pipe, rival->writes};

  Plane& own = PlaneFor(writes);
  own.latest = now_;
  for_each_run([&](int64_t begin, int64_t end) {
    if (end > std::ssize(own.stamps)) own.stamps.resize(std::min(RoundUp(end, 1024), blocks_));
    FillStamps(own.stamps.data() + begin, end - begin, stamp_);
  });
  const size_t buffer = touch.view->buffer_begin / kBlockBytes;
  if (BlockOf(touch.data) < std::ssize(buffer_uses_) && buffer < buffer_uses_.size()) {
    for (size_t i = 0; i < kUbPipes.size(); ++i) {
      if (kUbPipes[i] == pipe_) buffer_uses_[buffer][i] = now_;
    }
  }
  return hazard;
}

std::optional<Hazard> Pipeline::UseInGm(const Touch& touch, bool writes, bool is_atomic,
                                        FunctionRef<bool(int64_t, int64_t, int64_t)> changes) {
  std::optional<Hazard> hazard;
  int64_t latest = 0;
  for (const pipe_t pipe : {PIPE_MTE2, PIPE_MTE3, PIPE_FIX}) {
    const bool wrote = pipe != PIPE_MTE2;
    if ((!writes && !wrote) || (pipe == pipe_ && pipe != PIPE_MTE3)) continue;
    const GmUses& uses = gm_uses_[pipe];
    for (size_t age = 1; age <= uses.ring.size(); ++age) {
      const GmUse& use = uses.ring[(uses.count - age) % kRememberedGmUses];
      if (use.number <= std::max(clocks_[pipe_].finished[pipe], latest)) break;
      if (use.number == now_ || (writes && wrote && (is_atomic || use.is_atomic))) continue;
      const bool conflicts = AnyCommonRun(touch, use.touch, [&](int64_t row, int64_t begin, int64_t end) {
        return !writes || is_atomic || changes(row, begin, end);
      });
      if (!conflicts) continue;
      hazard = {use.call, pipe, wrote};
      latest = use.number;
    }
  }
  GmUses& own = gm_uses_[pipe_];
  const GmUse use{touch, *call_, now_, is_atomic};
  if (own.ring.size() < kRememberedGmUses) own.ring.push_back(use);
  own.ring[own.count++ % kRememberedGmUses] = use;
  return hazard;
}

void Pipeline::AwaitUsersOf(const LocalView& view) {
  const size_t buffer = view.buffer_begin / kBlockBytes;
  for (size_t i = 0; i < kUbPipes.size() && buffer < buffer_uses_.size(); ++i) {
    if (buffer_uses_[buffer][i] > clocks_[PIPE_S].finished[kUbPipes[i]]) Order(kUbPipes[i], PIPE_S);
  }
}

std::optional<Call> Pipeline::LastWriterOf(const uint8_t* byte) const {
  Stamp latest = 0;
  for (const Plane& plane : planes_) {
    if (plane.writes && BlockOf(byte) < std::ssize(plane.stamps))
      latest = std::max(latest, plane.stamps[BlockOf(byte)]);
  }
  if (latest == 0 || base_ + (latest >> kPlaceBits) <= start_) return std::nullopt;
  return CallOf(latest);
}

}  // namespace foothill::ascendc
