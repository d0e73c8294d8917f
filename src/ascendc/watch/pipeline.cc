#include "ascendc/watch/pipeline.h"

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
  const auto distance =
      static_cast<int64_t>(reinterpret_cast<uintptr_t>(touch.data) - reinterpret_cast<uintptr_t>(other.data));
  const int64_t pitch = std::max<int64_t>(other.pitch, 1);
  if (touch.pitch == pitch) {
    // Other columns of the same matrix.
    const int64_t column = std::abs(distance) < pitch ? distance : distance % pitch;
    const int64_t start = column < 0 ? column + pitch : column;
    if (start >= other.bytes && start + touch.bytes <= pitch) return false;
  }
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

Pipeline::Pipeline(const uint8_t* memories) : memories_(memories), buffer_uses_(kUbBytes / kBlockBytes) {}

void Pipeline::Start(bool auto_sync) {
  auto_sync_ = auto_sync;
  start_ = now_;
  Order(PIPE_ALL, PIPE_ALL);
  // The names are the kernel's, whose library may be gone.
  places_.assign(1, {"an earlier call", CallSite::Here("", 0)});
  recent_places_ = {};
  used_planes_ = 0;
  for (GmUses& uses : gm_uses_) uses.span = kNoSpan;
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

inline int Pipeline::PlaceNumber(const Call& call) {
  uint16_t& recent =
      recent_places_[(call.site.line + reinterpret_cast<uintptr_t>(call.name)) % recent_places_.size()];
  return IsSamePlace(places_[recent], call) ? recent : recent = FindOrAddPlace(call);
}

[[gnu::noinline]] int Pipeline::FindOrAddPlace(const Call& call) {
  const auto known = std::find_if(places_.begin(), places_.end(),
                                  [&](const Call& place) { return IsSamePlace(place, call); });
  if (known != places_.end()) return static_cast<int>(known - places_.begin());
  if (places_.size() == 1 << kPlaceBits) return 0;
  places_.push_back(call);
  return static_cast<int>(places_.size() - 1);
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
  rivals_ = 0;
  for (unsigned left = used_planes_; left != 0; left &= left - 1) {
    const int plane = std::countr_zero(left);
    if (planes_[plane].latest > clocks_[pipe].finished[plane / 2]) rivals_ |= 1U << plane;
  }
  // Elsewhere a pipe keeps its own calls in order.
  if (pipe != PIPE_V || auto_sync_) rivals_ &= ~((pipe == PIPE_MTE2 ? 1U : 3U) << 2 * pipe);
}

std::optional<Hazard> Pipeline::LatestConflict(const Touch& touch, unsigned rivals) const {
  std::optional<Hazard> hazard;
  Stamp latest = 0;
  for (; rivals != 0; rivals &= rivals - 1) {
    const int plane = std::countr_zero(rivals);
    const AlignedWords<Stamp>& stamps = planes_[plane].stamps;
    const int64_t finished = std::max<int64_t>(clocks_[pipe_].finished[plane / 2] - base_, 0);
    const Stamp newest_finished = static_cast<Stamp>(finished << kPlaceBits | ((1 << kPlaceBits) - 1));
    touch.ForEachRun([&](const uint8_t* data, int64_t bytes) {
      const int64_t begin = BlockOf(data);
      const int64_t end = std::min(BlockOf(data + bytes - 1) + 1, std::ssize(stamps));
      const Stamp found = begin < end ? LatestStamp(&stamps[begin], end - begin, stamp_) : 0;
      if (found <= std::max(newest_finished, latest)) return;
      latest = found;
      hazard = {CallOf(found), static_cast<pipe_t>(plane / 2), plane % 2 == 1};
    });
  }
  return hazard;
}

void Pipeline::NoteUse(const Touch& touch, bool writes) {
  const int plane = 2 * pipe_ + (writes ? 1 : 0);
  Plane& own = planes_[plane];
  own.latest = now_;
  used_planes_ |= 1U << plane;
  if (const int64_t end = BlockOf(touch.data + touch.extent() - 1) + 1; end > std::ssize(own.stamps))
    own.stamps.resize(RoundUp(end, 1024));
  touch.ForEachRun([stamps = own.stamps.data(), stamp = stamp_, memories = memories_](const uint8_t* data,
                                                                                      int64_t bytes) {
    const uint64_t at = data - memories;
    FillStamps(stamps + at / kBlockBytes, (at % kBlockBytes + bytes + kBlockBytes - 1) / kBlockBytes, stamp);
  });
  const size_t buffer = touch.view->buffer_begin / kBlockBytes;
  if (touch.data < memories_ + kUbBytes && buffer < buffer_uses_.size()) {
    for (size_t i = 0; i < kUbPipes.size(); ++i) {
      if (kUbPipes[i] == pipe_) buffer_uses_[buffer][i] = now_;
    }
  }
}

std::optional<Hazard> Pipeline::UseInGm(const Touch& touch, bool writes, bool is_atomic,
                                        FunctionRef<bool(int64_t, int64_t, int64_t)> changes) {
  const auto first = reinterpret_cast<int64_t>(touch.data);
  const Span span{first, first + touch.extent()};
  std::optional<Hazard> hazard;
  int64_t latest = 0;
  for (const pipe_t pipe : {PIPE_MTE2, PIPE_MTE3, PIPE_FIX}) {
    const bool wrote = pipe != PIPE_MTE2;
    const GmUses& uses = gm_uses_[pipe];
    if ((!writes && !wrote) || (pipe == pipe_ && pipe != PIPE_MTE3) || !uses.span.Meets(span)) continue;
    const int64_t finished = std::max(clocks_[pipe_].finished[pipe], latest);
    // The lowest bit is then the oldest use's.
    uint64_t meeting = std::rotr(MeetingSpans(uses.begins.data(), uses.ends.data(), span.begin, span.end),
                                 static_cast<int>(uses.count % kRememberedGmUses));
    while (meeting != 0) {
      const int newest = std::bit_width(meeting) - 1;
      meeting ^= uint64_t{1} << newest;
      const GmUse& use = uses.ring[(uses.count + newest) % kRememberedGmUses];
      if (use.number <= finished) break;
      if (use.number == now_ || (writes && wrote && (is_atomic || use.is_atomic))) continue;
      const bool conflicts = AnyCommonRun(touch, use.touch, [&](int64_t row, int64_t begin, int64_t end) {
        return !writes || is_atomic || changes(row, begin, end);
      });
      if (!conflicts) continue;
      hazard = {use.call, pipe, wrote};
      latest = use.number;
      break;
    }
  }
  GmUses& own = gm_uses_[pipe_];
  own.span = {std::min(own.span.begin, span.begin), std::max(own.span.end, span.end)};
  const GmUse use{now_, touch, *call_, is_atomic};
  if (own.ring.size() < kRememberedGmUses) own.ring.push_back(use);
  const size_t slot = own.count++ % kRememberedGmUses;
  own.ring[slot] = use;
  own.begins[slot] = span.begin;
  own.ends[slot] = span.end;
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
  for (int pipe = 0; pipe < kPipes; ++pipe) {
    const AlignedWords<Stamp>& stamps = planes_[2 * pipe + 1].stamps;
    if (BlockOf(byte) < std::ssize(stamps)) latest = std::max(latest, stamps[BlockOf(byte)]);
  }
  if (latest == 0 || base_ + (latest >> kPlaceBits) <= start_) return std::nullopt;
  return CallOf(latest);
}

}  // namespace foothill::ascendc
