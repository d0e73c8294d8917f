#include "ascendc/calls/lane_watch.h"

#include <cstring>

namespace foothill::ascendc {
namespace {

// A bit for each lane of one repeat.
struct LaneBits {
  static LaneBits Of(const LaneSet& lanes) {
    if (!lanes.dense) return {{lanes.bits[0], lanes.bits[1]}};
    return {{FirstBits(lanes.end), FirstBits(lanes.end - 64), FirstBits(lanes.end - 128),
             FirstBits(lanes.end - 192)}};
  }

  // The lanes lie in one word.
  uint64_t Get(int64_t first, int64_t count) const {
    return words[first / 64] >> first % 64 & FirstBits(count);
  }
  void Merge(const LaneBits& other) {
    for (size_t i = 0; i < words.size(); ++i) words[i] |= other.words[i];
  }

  std::array<uint64_t, 4> words = {};
};

// The lanes of a repeat whose first byte is marked.
LaneBits MarkedLanes(const ByteMarks& marks, const Strided& operand, int64_t repeat, int64_t lanes) {
  LaneBits marked;
  if (operand.data == nullptr) return marked;
  const int64_t in_block = 8 * kBlockBytes / operand.bits;
  const uint8_t* block = operand.data + repeat * operand.repeat_bytes;
  for (int64_t first = 0; first < lanes; first += in_block, block += operand.block_bytes) {
    const uint32_t bytes = marks.Load(block);
    if (bytes == 0) continue;
    uint64_t found = bytes == UINT32_MAX ? FirstBits(in_block) : 0;
    for (int64_t lane = 0; lane < in_block && bytes != UINT32_MAX; ++lane)
      found |= uint64_t{bytes >> (lane * operand.bits >> 3) & 1} << lane;
    marked.words[first / 64] |= found << first % 64;
  }
  return marked;
}

// The bytes of a block that hold these of its lanes.
uint32_t BytesOfLanes(uint64_t lanes, int64_t bits) {
  if (lanes == 0) return 0;
  if (lanes == FirstBits(8 * kBlockBytes / bits)) return UINT32_MAX;
  uint32_t bytes = 0;
  for (; lanes != 0; lanes &= lanes - 1)
    bytes |= FirstBits(BytesForBits(bits)) << (std::countr_zero(lanes) * bits >> 3);
  return bytes;
}

void MarkLanes(ByteMarks& marks, const Strided& operand, int64_t repeat, const LaneSet& lanes,
               const LaneBits& marked) {
  const LaneBits active = LaneBits::Of(lanes);
  const int64_t in_block = 8 * kBlockBytes / operand.bits;
  const uint8_t* block = operand.data + repeat * operand.repeat_bytes;
  for (int64_t first = 0; first < lanes.end; first += in_block, block += operand.block_bytes) {
    marks.Store(block, BytesOfLanes(marked.Get(first, in_block), operand.bits),
                BytesOfLanes(active.Get(first, in_block), operand.bits));
  }
}

bool IsMarked(const ByteMarks& marks, const Strided& operand) {
  return operand.data != nullptr && marks.Any(operand.data, operand.extent);
}

// True if no lane needs following, since no source is marked and `dst` has been dealt with.
bool TryWithoutLanes(ByteMarks& marks, const Strided& dst, std::initializer_list<const Strided*> sources) {
  if (std::any_of(sources.begin(), sources.end(),
                  [&](const Strided* source) { return IsMarked(marks, *source); }))
    return false;
  if (!dst.contiguous) return !IsMarked(marks, dst);
  marks.Set(dst.data, dst.extent, false);
  return true;
}

// For operands of one width, whose bytes therefore correspond.
void FollowBlocks(ByteMarks& marks, const Repeats& repeats, const Strided& dst,
                  std::initializer_list<const Strided*> sources) {
  std::array<Strided, 3> marked;
  size_t count = 0;
  for (const Strided* source : sources) {
    if (IsMarked(marks, *source)) marked[count++] = *source;
  }
  const int64_t in_block = 8 * kBlockBytes / dst.bits;
  std::array<uint32_t, 8> chosen = {};
  int64_t blocks = 0;
  for (int64_t repeat = 0; repeat < repeats.count(); ++repeat) {
    if (repeat == 0 || repeat + 1 == repeats.count()) {
      const LaneBits active = LaneBits::Of(repeats[repeat]);
      blocks = (repeats[repeat].end + in_block - 1) / in_block;
      for (int64_t block = 0; block < blocks; ++block)
        chosen[block] = BytesOfLanes(active.Get(block * in_block, in_block), dst.bits);
    }
    for (int64_t block = 0; block < blocks; ++block) {
      const auto of = [&](const Strided& operand) {
        return operand.data + repeat * operand.repeat_bytes + block * operand.block_bytes;
      };
      uint32_t found = 0;
      for (size_t i = 0; i < count; ++i) found |= marks.Load(of(marked[i]));
      marks.Store(of(dst), found, chosen[block]);
    }
  }
}

// Follows the whole repeats of a dense cast to half or twice the width, and returns their number.
int64_t FollowCast(ByteMarks& marks, const Repeats& repeats, const Strided& dst, const Strided& src) {
  const bool are_apart = !Overlap(dst.data, dst.extent, src.data, src.extent);
  const bool narrows = src.bits == 2 * dst.bits;
  if (!dst.contiguous || !src.contiguous || !are_apart || (!narrows && dst.bits != 2 * src.bits)) return 0;
  const int64_t whole = repeats.end() / repeats.lanes();
  narrows ? marks.Narrow(dst.data, src.data, 4 * whole) : marks.Widen(dst.data, src.data, 4 * whole);
  return whole;
}

// What some lanes hold, taken together.
struct Tally {
  void Add(const LaneBits& active, const LaneBits& bad, const LaneBits& spoiled, int64_t begin, int64_t end) {
    for (int64_t first = begin; first < end; first += 64) {
      const uint64_t chosen = active.Get(first, end - first);
      has_written |= (chosen & ~bad.Get(first, 64)) != 0 || (chosen & spoiled.Get(first, 64)) != 0;
      has_unwritten |= (chosen & bad.Get(first, 64)) != 0;
    }
  }
  Contents Result() const {
    return !has_unwritten ? Contents::kWritten : has_written ? Contents::kSpoiled : Contents::kUnwritten;
  }

  bool has_written = false;
  bool has_unwritten = false;
};

// Working kernels give a lone result a buffer of a few blocks, and copy out all of it.
void CountRestAsPadding(Unwritten& unwritten, const Core& core, const Touch& result) {
  const int64_t bytes = result.view->buffer_end - result.view->buffer_begin;
  if (result.data == core.ub() + result.view->buffer_begin && bytes > kBlockBytes && bytes <= kRepeatBytes)
    unwritten.Set(result.data + kBlockBytes, bytes - kBlockBytes, Contents::kWritten);
}

}  // namespace

void WatchLanes(const Checker& check, const Repeats& repeats, const Strided& dst, const Strided& a,
                const Strided& b, bool reads_dst) {
  if (repeats.count() == 0) return;
  // Whatever races with a read of dst races with its write too.
  const auto unless_dst = [&](const Strided& source) {
    const bool is_dst =
        source.data == dst.data && source.extent == dst.extent && source.contiguous && dst.contiguous;
    return is_dst ? Touch() : repeats.TouchOf(source);
  };
  WatchPipe(check, PIPE_V, {unless_dst(a), unless_dst(b)}, {repeats.TouchOf(dst)});
  const auto is_clean = [&bad = check.core.watcher->unwritten.bad()](const Strided& operand) {
    return operand.data == nullptr || bad.IsKnownClean(operand.data, operand.extent);
  };
  if (is_clean(dst) && is_clean(a) && is_clean(b)) return;
  const Strided none;
  const Strided& old = reads_dst ? dst : none;
  const bool is_one_width =
      (a.data == nullptr || a.bits == dst.bits) && (b.data == nullptr || b.bits == dst.bits);
  check.core.watcher->unwritten.ForEachKind([&](ByteMarks& marks) {
    if (is_one_width && dst.contiguous && a.contiguous && b.contiguous)
      return marks.Combine(dst.data, {a.data, b.data, old.data}, dst.extent);
    if (TryWithoutLanes(marks, dst, {&a, &b, &old})) return;
    if (is_one_width) return FollowBlocks(marks, repeats, dst, {&a, &b, &old});
    const int64_t done = b.data == nullptr && !reads_dst ? FollowCast(marks, repeats, dst, a) : 0;
    for (int64_t repeat = done; repeat < repeats.count(); ++repeat) {
      LaneBits marked;
      for (const Strided* source : {&a, &b, &old})
        marked.Merge(MarkedLanes(marks, *source, repeat, repeats[repeat].end));
      MarkLanes(marks, dst, repeat, repeats[repeat], marked);
    }
  });
}

void WatchSelect(const Checker& check, const Repeats& repeats, const Strided& dst, const Touch& bits,
                 bool reuses_bits, const Strided& a, const Strided& b) {
  if (repeats.count() == 0) return;
  WatchPipe(check, PIPE_V, {bits, repeats.TouchOf(a), repeats.TouchOf(b)}, {repeats.TouchOf(dst)});
  check.core.watcher->unwritten.ForEachKind([&](ByteMarks& marks) {
    if (!marks.Any(bits.data, bits.bytes) && TryWithoutLanes(marks, dst, {&a, &b})) return;
    for (int64_t repeat = 0; repeat < repeats.count(); ++repeat) {
      const int64_t lanes = repeats[repeat].end;
      const uint8_t* choices = bits.data + (reuses_bits ? 0 : repeat * repeats.lanes() / 8);
      LaneBits chosen;
      std::memcpy(chosen.words.data(), choices, BytesForBits(lanes));
      const LaneBits first = MarkedLanes(marks, a, repeat, lanes);
      const LaneBits second = MarkedLanes(marks, b, repeat, lanes);
      const uint32_t unsure = marks.Load(choices);
      LaneBits marked;
      for (size_t i = 0; i < marked.words.size(); ++i) {
        marked.words[i] = (first.words[i] & chosen.words[i]) | (second.words[i] & ~chosen.words[i]);
        for (unsigned bytes = unsure >> 8 * i & 0xFF; bytes != 0; bytes &= bytes - 1)
          marked.words[i] |= uint64_t{0xFF} << 8 * std::countr_zero(bytes);
      }
      MarkLanes(marks, dst, repeat, repeats[repeat], marked);
    }
  });
}

void WatchCompare(const Checker& check, const Repeats& repeats, const Touch& bits, const Strided& a,
                  const Strided& b) {
  if (repeats.count() == 0) return;
  WatchPipe(check, PIPE_V, {repeats.TouchOf(a), repeats.TouchOf(b)}, {bits});
  check.core.watcher->unwritten.ForEachKind([&](ByteMarks& marks) {
    if (!IsMarked(marks, a) && !IsMarked(marks, b)) return marks.Set(bits.data, bits.bytes, false);
    for (int64_t repeat = 0; repeat < repeats.count(); ++repeat) {
      const int64_t lanes = repeats[repeat].end;
      LaneBits marked = MarkedLanes(marks, a, repeat, lanes);
      marked.Merge(MarkedLanes(marks, b, repeat, lanes));
      // A byte holds eight lanes, and those that are not padding must still count as written.
      uint32_t bytes = 0;
      for (int64_t byte = 0; byte < BytesForBits(lanes); ++byte)
        bytes |= (marked.Get(8 * byte, 8) == 0xFF ? 1U : 0U) << byte;
      marks.Store(bits.data + repeat * repeats.lanes() / 8, bytes, FirstBits(BytesForBits(lanes)));
    }
  });
}

void WatchGather(const Checker& check, const Repeats& repeats, const Strided& dst, const Touch& offsets,
                 const LocalView& src, const UbBlocks& blocks) {
  if (repeats.count() == 0) return;
  WatchPipe(check, PIPE_V, {offsets}, {repeats.TouchOf(dst)});
  Unwritten& unwritten = check.core.watcher->unwritten;
  bool is_unwritten = true;
  for (int64_t first = blocks.lowest, end = 0; first <= blocks.highest; first = end + 1) {
    for (end = first; end <= blocks.highest && blocks.are_read[end];) ++end;
    if (end == first) continue;
    const Touch run{"src", &src, check.core.ub() + first * kBlockBytes, (end - first) * kBlockBytes};
    WatchMoreReads(check, PIPE_V, run);
    is_unwritten = is_unwritten && unwritten.IsAllUnwritten(run);
  }
  unwritten.Set(repeats.TouchOf(dst), is_unwritten ? Contents::kUnwritten : Contents::kWritten);
}

void WatchReduction(const Checker& check, const Repeats& repeats, const Touch& result,
                    const Strided& source) {
  WatchPipe(check, PIPE_V, {repeats.TouchOf(source)}, {result});
  Unwritten& unwritten = check.core.watcher->unwritten;
  Tally tally;
  for (int64_t repeat = IsMarked(unwritten.bad(), source) ? 0 : repeats.count(); repeat < repeats.count();
       ++repeat) {
    const LaneSet& lanes = repeats[repeat];
    tally.Add(LaneBits::Of(lanes), MarkedLanes(unwritten.bad(), source, repeat, lanes.end),
              MarkedLanes(unwritten.spoiled(), source, repeat, lanes.end), 0, lanes.end);
  }
  unwritten.Set(result, tally.Result());
  CountRestAsPadding(unwritten, check.core, result);
}

void WatchGroupReduction(const Checker& check, const Repeats& repeats, const Touch& results,
                         int64_t result_bytes, const Strided& source, int64_t length) {
  WatchPipe(check, PIPE_V, {repeats.TouchOf(source)}, {results});
  Unwritten& unwritten = check.core.watcher->unwritten;
  const bool is_simple = !IsMarked(unwritten.bad(), source) && repeats[0].dense &&
                         repeats[0].end == repeats[repeats.count() - 1].end;
  if (is_simple) unwritten.Set(results, Contents::kWritten);
  for (int64_t repeat = 0; repeat < repeats.count() && !is_simple; ++repeat) {
    const LaneSet& lanes = repeats[repeat];
    const LaneBits active = LaneBits::Of(lanes);
    const LaneBits bad = MarkedLanes(unwritten.bad(), source, repeat, lanes.end);
    const LaneBits spoiled = MarkedLanes(unwritten.spoiled(), source, repeat, lanes.end);
    for (int64_t begin = 0; begin < lanes.end; begin += length) {
      Tally tally;
      tally.Add(active, bad, spoiled, begin, begin + length);
      if (tally.has_written || tally.has_unwritten)
        unwritten.Set(results.data + repeat * results.pitch + begin / length * result_bytes, result_bytes,
                      tally.Result());
    }
  }
  if (repeats.end() <= length) CountRestAsPadding(unwritten, check.core, results);
}

}  // namespace foothill::ascendc
