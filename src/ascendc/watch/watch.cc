#include "ascendc/watch/watch.h"

#include <cstring>

#include "ascendc/watch/footprint.h"

namespace foothill::ascendc {
namespace {

std::string RemedyFor(const Checker& check, const Hazard& hazard, pipe_t pipe) {
  if (hazard.pipe == PIPE_FIX && !check.core.is_cube()) return "WaitIterateAll or WaitGetTensorC";
  if (hazard.pipe == pipe) return Concat("PipeBarrier<PIPE_", NameOfPipe(pipe), ">");
  return Concat("SetFlag and WaitFlag of ", NameOfEvent(8 * hazard.pipe + pipe));
}

[[gnu::noinline]] void ReportRace(const Checker& check, pipe_t pipe, const Touch& touch, bool writes,
                                  const Hazard& hazard) {
  check.Warn(Rule::kPipeline, [&] {
    return Concat(
        touch.view != nullptr ? check.Describe(touch.name, *touch.view) : Concat(touch.name, " (in GM)"),
        " is ", writes ? "written" : "read", " on ", NameOfPipe(pipe), " while ", DescribeCall(hazard.call),
        " may still be ", hazard.writes ? "writing" : "reading", " it on ", NameOfPipe(hazard.pipe), "; put ",
        RemedyFor(check, hazard, pipe), " between them");
  });
  // As if that had been done, so that one mistake is reported once.
  check.core.watcher->pipeline.Order(hazard.pipe, pipe);
}

[[gnu::noinline]] void ReportUnwritten(const Checker& check, const Touch& touch, const uint8_t* byte,
                                       const char* fate) {
  check.Warn(Rule::kUnwritten, [&] {
    const Memory memory = MemoryOf(touch.view->position);
    const std::optional<Call> writer = check.core.watcher->pipeline.LastWriterOf(byte);
    return Concat(
        check.Describe(touch.name, *touch.view), " has at ", TraitsOf(memory).name, " byte ",
        byte - check.core.StartOf(memory), " a value that ",
        writer ? Concat(DescribeCall(*writer), " made from memory that nothing wrote") : "nothing wrote",
        ", and it ", fate, "; on the card that memory holds what an earlier kernel left");
  });
}

void WatchGm(const Checker& check, pipe_t pipe, const Touch& touch, const Touch* source, bool writes,
             bool is_atomic) {
  Core& core = check.core;
  using Use = FootprintPart::Use;
  if (core.footprint)
    core.footprint->Add(touch, !writes ? Use::kRead : is_atomic ? Use::kAtomic : Use::kWrite);
  if (core.watcher == nullptr || pipe == PIPE_ALL) return;
  // Writing the values that are there already, as the overlap of a tail does, changes nothing in either
  // order.
  const auto changes = [&](int64_t row, int64_t begin, int64_t end) {
    if (source == nullptr) return true;
    const uint8_t* held = touch.data + row * touch.pitch + begin;
    return std::memcmp(held, source->data + row * source->pitch + begin, check.Existing(held, end - begin)) !=
           0;
  };
  if (const auto hazard = core.watcher->pipeline.UseInGm(touch, writes, is_atomic, changes))
    ReportRace(check, pipe, touch, writes, *hazard);
}

}  // namespace

pipe_t PipeOfCopy(const Touch& to, const Touch& from) {
  if (from.view == nullptr) return PIPE_MTE2;
  if (to.view == nullptr) return PIPE_MTE3;
  if (MemoryOf(from.view->position) != Memory::kUb) return PIPE_MTE1;
  return MemoryOf(to.view->position) == Memory::kUb ? PIPE_V : PIPE_MTE3;
}

void WatchPipe(const Checker& check, pipe_t pipe, Touches reads, Touches writes, bool is_atomic) {
  Watcher* watcher = pipe != PIPE_ALL ? check.core.watcher : nullptr;
  if (watcher != nullptr) watcher->pipeline.Begin(check.call, pipe);
  const auto use = [&](const Touch& touch, bool is_written) {
    if (touch.is_empty()) return;
    if (touch.view == nullptr) {
      const bool is_copy = pipe == PIPE_MTE3 && reads.size() == 1 && reads.begin()->rows == touch.rows;
      return WatchGm(check, pipe, touch, is_copy ? reads.begin() : nullptr, is_written, is_atomic);
    }
    if (watcher == nullptr) return;
    if (const auto hazard = watcher->pipeline.UseOnChip(touch, is_written))
      ReportRace(check, pipe, touch, is_written, *hazard);
  };
  // Writes first: this call's read of a block would hide an earlier one's from its write.
  for (const Touch& touch : writes) use(touch, true);
  for (const Touch& touch : reads) use(touch, false);
}

void WatchMoreReads(const Checker& check, pipe_t pipe, const Touch& touch) {
  if (const auto hazard = check.core.watcher->pipeline.UseOnChip(touch, false))
    ReportRace(check, pipe, touch, false, *hazard);
}

void WatchVectorCall(const Checker& check, Touches reads, Touches writes) {
  if (check.core.watcher == nullptr) return;
  WatchPipe(check, PIPE_V, reads, writes);
  Unwritten& unwritten = check.core.watcher->unwritten;
  const bool is_unwritten = std::any_of(reads.begin(), reads.end(),
                                        [&](const Touch& touch) { return unwritten.IsAllUnwritten(touch); });
  for (const Touch& touch : writes) {
    if (!touch.is_empty()) unwritten.Set(touch, is_unwritten ? Contents::kUnwritten : Contents::kWritten);
  }
}

void WatchRows(const Checker& check, Touches reads, Touches writes) {
  if (check.core.watcher == nullptr) return;
  WatchPipe(check, PIPE_V, reads, writes);
  Unwritten& unwritten = check.core.watcher->unwritten;
  const Touch& rows = *reads.begin();
  const bool lacks_another = std::any_of(reads.begin() + 1, reads.end(),
                                         [&](const Touch& other) { return unwritten.IsAllUnwritten(other); });
  for (int64_t row = 0; row < rows.rows; ++row) {
    const Contents contents =
        lacks_another ? Contents::kUnwritten : unwritten.Of(rows.data + row * rows.pitch, rows.bytes);
    for (const Touch& touch : writes) {
      if (!touch.is_empty()) unwritten.Set(touch.data + row * touch.pitch, touch.bytes, contents);
    }
  }
}

void RequireWritten(const Checker& check, const Touch& from) {
  if (check.core.watcher == nullptr || from.view == nullptr || from.is_empty()) return;
  if (const uint8_t* byte = check.core.watcher->unwritten.FirstUnfit(from))
    ReportUnwritten(check, from, byte, "reaches GM");
}

void WatchCopy(const Checker& check, const Touch& to, const Touch& from, bool is_atomic) {
  if (to.is_empty()) return;
  WatchPipe(check, PipeOfCopy(to, from), {from}, {to}, is_atomic);
  if (to.view == nullptr) return RequireWritten(check, from);
  if (check.core.watcher == nullptr) return;
  Unwritten& unwritten = check.core.watcher->unwritten;
  if (from.view == nullptr) return unwritten.Set(to, Contents::kWritten);
  for (int64_t row = 0; row < to.rows; ++row)
    unwritten.Combine(to.data + row * to.pitch, {from.data + row * from.pitch}, to.bytes);
}

void WatchScalar(const Checker& check, const Touch& touch, ScalarUse use) {
  Watcher* watcher = check.core.watcher;
  if (watcher->pipeline.has_auto_sync()) {
    watcher->pipeline.AwaitUsersOf(*touch.view);
  } else {
    use == ScalarUse::kWrite ? WatchPipe(check, PIPE_S, {}, {touch}) : WatchPipe(check, PIPE_S, {touch}, {});
  }
  if (use != ScalarUse::kRead) return watcher->unwritten.Set(touch.data, touch.bytes, Contents::kWritten);
  if (watcher->unwritten.IsAllUnwritten(touch))
    ReportUnwritten(check, touch, touch.data, "is read as a scalar");
}

void WarnOfRaisedFlags(const Core& core) {
  if (core.watcher == nullptr) return;
  for (const Watcher::Flag& flag : core.watcher->raised_flags) {
    Checker(flag.set_by).Warn(Rule::kEvent, [&] {
      return Concat("no WaitFlag follows for event ", NameOfEvent(flag.event), " with id ", flag.id,
                    ", so the flag would still be up for the next kernel");
    });
  }
}

void WatchCore(SyncMode sync) {
  Core* core = Core::Current();
  if (core != nullptr && core->watcher == nullptr && core->launch.check_level != CheckLevel::kOff)
    core->StartWatcher(sync.is_automatic);
}

void ExposeBuffer(const LocalView& tensor) {
  const Core* core = Core::Current();
  if (core == nullptr || core->watcher == nullptr || MemoryOf(tensor.position) != Memory::kUb) return;
  const int64_t end = std::min<int64_t>(tensor.buffer_end, kUbBytes);
  if (tensor.buffer_begin >= end) return;
  core->watcher->unwritten.Expose(core->ub() + tensor.buffer_begin, end - tensor.buffer_begin);
  if (core->watcher->pipeline.has_auto_sync()) core->watcher->pipeline.AwaitUsersOf(tensor);
}

}  // namespace foothill::ascendc
