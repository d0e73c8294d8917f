// The calls that move elements to other lanes: gathers, broadcasts and sorting.
#include <cmath>
#include <cstring>

#include "ascendc/calls/lane_watch.h"
#include "ascendc/kernels/kernels.h"
#include "core/thread_scratch.h"

namespace foothill::ascendc {
namespace {

constexpr int64_t kSortGroup = 32;

struct Record {
  uint32_t score;  // A half score is in the low bytes.
  uint32_t index;
};

// Descending, with NaN first, so that the order is total.
struct ComesBefore {
  bool operator()(const Record& a, const Record& b) const {
    const float x = Score(a);
    const float y = Score(b);
    return x > y || (std::isnan(x) && !std::isnan(y));
  }
  float Score(const Record& record) const {
    return VisitFloat(type, [&]<class T>() { return Widened(ValueOf<T>({record.score})); });
  }
  Type type;
};

void RequireScoreType(const Checker& check, Type type) {
  check.Require(type == Type::kHalf || type == Type::kFloat, Rule::kType, "the scores are ", NameOf(type),
                ", but sorting takes half or float");
}

Scalar ElementAt(const uint8_t* data, int64_t index, int64_t size) {
  Scalar element;
  std::memcpy(&element.bits, data + index * size, size);
  return element;
}

}  // namespace

uint64_t GatherMask(const Call& call, const LocalView& dst, const Operand& src, const GatherPattern& pattern,
                    bool counted, int64_t count, int64_t repeats) {
  const Checker check(call);
  RequireWholeBytes(check, src.type);
  // The numbered patterns as bits: even, odd, each place of four, all.
  constexpr std::array<uint8_t, 8> kPatterns = {0, 0x55, 0xAA, 0x11, 0x22, 0x44, 0x88, 0xFF};
  if (pattern.bits == nullptr) check.RequireRange("the pattern", pattern.number, 1, 7);
  const int64_t size = BytesOf(src.type);
  const int64_t lanes = counted ? count : kRepeatBytes / size;
  if (repeats == 0 || lanes == 0) return 0;
  check.RequireRange("mask", lanes, 0, kUbBytes);

  Strided source{nullptr, 8 * size, src.block_stride * kBlockBytes, src.repeat_stride * kBlockBytes};
  const Touch whole =
      check.Local("src", *src.view, RoundUpToBlock(source.OffsetOf(repeats - 1, lanes - 1) + size));
  source.data = whole.data;
  const int64_t pattern_pitch = pattern.repeat_stride * kBlockBytes;
  const Touch choices =
      pattern.bits == nullptr
          ? Touch()
          : check.Local("the pattern", *pattern.bits, (repeats - 1) * pattern_pitch + BytesForBits(lanes));
  const uint8_t* bits = choices.data;
  ThreadScratch scratch;
  auto* packed = scratch.Take<uint8_t>(kUbBytes + (lanes + 1) * size);
  int64_t found = 0;
  VisitWidth(src.type, [&]<class T>() {
    for (int64_t repeat = 0; repeat < repeats && found * size <= kUbBytes; ++repeat) {
      for (int64_t lane = 0; lane < lanes; ++lane) {
        std::memcpy(packed + found * sizeof(T), source.data + source.OffsetOf(repeat, lane), sizeof(T));
        found += bits != nullptr ? TestBit(bits + repeat * pattern_pitch, lane)
                                 : TestBit(&kPatterns[pattern.number], lane % 8);
      }
    }
  });
  const Touch to = check.Local("dst", dst, found * size);
  const int64_t first_run = src.block_stride == 1 ? lanes * size : std::min(lanes * size, kBlockBytes);
  WatchVectorCall(check, {whole.InRows(repeats, first_run, source.repeat_bytes), choices}, {to});
  std::memcpy(to.data, packed, found * size);
  return found;
}

void Gather(const Call& call, const Lanes& lanes, const Operand& dst, const LocalView& src,
            const LocalView& offsets, int64_t base) {
  const Checker check(call);
  RequireWholeBytes(check, dst.type);
  const Repeats repeats(check, lanes, BitsOf(dst.type));
  const Strided to = repeats.Bind("dst", dst);
  const Touch table = check.Local("the offsets", offsets, repeats.end() * 4);
  check.Local("src", src, std::min<int64_t>(repeats.count(), 1));
  // Which blocks it reads is known only afterwards.
  UbBlocks blocks;
  RepeatBuffer buffer;
  VisitWidth(dst.type, [&]<class T>() {
    for (int64_t repeat = 0; repeat < repeats.count(); ++repeat) {
      const LaneSet& active = repeats[repeat];
      for (int64_t lane = 0; lane < active.end; ++lane) {
        if (!active.Has(lane)) continue;
        const int64_t position = repeat * repeats.lanes() + lane;
        // The card adds in 32 bits, so an offset may stand for a negative one.
        const int64_t offset = static_cast<int32_t>(base + ElementAt(table.data, position, 4).bits);
        check.Require(offset % sizeof(T) == 0, Rule::kAlignment, "offset ", position, " is ", offset,
                      " with the base, but offsets count bytes and must be multiples of ", sizeof(T));
        uint8_t* element = check.LocalBytes("src", src, offset, sizeof(T));
        std::memcpy(buffer.data() + lane * sizeof(T), element, sizeof(T));
        if (check.core.watcher != nullptr) blocks.Add((element - check.core.ub()) / kBlockBytes);
      }
      StoreRepeat(to, repeat, active, buffer.data());
    }
  });
  if (check.core.watcher != nullptr) WatchGather(check, repeats, to, table, src, blocks);
}

void BroadcastToBlocks(const Call& call, const Operand& dst, const LocalView& src, int64_t repeats) {
  const Checker check(call);
  RequireWholeBytes(check, dst.type);
  check.RequireRange("repeatTimes", repeats, 0, kMostRepeats);
  if (repeats == 0) return;
  constexpr int64_t kBlocks = kRepeatBytes / kBlockBytes;
  const int64_t size = BytesOf(dst.type);
  const Touch source = check.Local("src", src, repeats * kBlocks * size);
  const uint8_t* from = source.data;
  uint8_t* to =
      check
          .Local("dst", *dst.view,
                 ((repeats - 1) * dst.repeat_stride + (kBlocks - 1) * dst.block_stride + 1) * kBlockBytes)
          .data;
  WatchVectorCall(check, {source},
                  {{"dst", dst.view, to, kBlockBytes, repeats, dst.repeat_stride * kBlockBytes, UINT8_MAX,
                    UINT8_MAX, static_cast<int32_t>(dst.block_stride * kBlockBytes)}});
  for (int64_t repeat = 0; repeat < repeats; ++repeat) {
    RepeatBuffer values;
    std::memcpy(values.data(), from + repeat * kBlocks * size, kBlocks * size);
    for (int64_t block = 0; block < kBlocks; ++block) {
      MapElements(Op::kFill, dst.type,
                  to + (repeat * dst.repeat_stride + block * dst.block_stride) * kBlockBytes, nullptr,
                  nullptr, ElementAt(values.data(), block, size), kBlockBytes / size);
    }
  }
}

void Broadcast(const Call& call, const Operand& dst, const LocalView& src, const uint32_t* dst_shape,
               const uint32_t* src_shape, int dims, int axis) {
  const Checker check(call);
  RequireWholeBytes(check, dst.type);
  for (int dim = 0; dim < dims; ++dim) {
    check.RequireRange("a dimension of dstShape", dst_shape[dim], 0, kUbBytes);
    check.Require(src_shape[dim] == dst_shape[dim] || (src_shape[dim] == 1 && dim == axis), Rule::kShape,
                  "srcShape[", dim, "] is ", src_shape[dim], " and dstShape[", dim, "] is ", dst_shape[dim],
                  ", but only axis ", axis, " may differ, and it must be 1 in srcShape");
  }
  const int64_t size = BytesOf(dst.type);
  const int64_t rows = dims == 2 ? dst_shape[0] : 1;
  const int64_t columns = dst_shape[dims - 1];
  const int64_t src_rows = dims == 2 ? src_shape[0] : 1;
  const int64_t src_columns = src_shape[dims - 1];
  const Touch result = check.Local("dst", *dst.view, rows * columns * size);
  const Touch source = check.Local("src", src, src_rows * src_columns * size);
  WatchVectorCall(check, {source}, {result});
  const std::vector<uint8_t> from(source.data, source.data + source.bytes);
  uint8_t* to = result.data;
  for (int64_t row = 0; row < rows && columns > 0; ++row, to += columns * size) {
    const int64_t first = src_rows == 1 ? 0 : row * src_columns;
    if (src_columns == columns) {
      std::memcpy(to, from.data() + first * size, columns * size);
    } else {
      MapElements(Op::kFill, dst.type, to, nullptr, nullptr, ElementAt(from.data(), first, size), columns);
    }
  }
}

void SortGroups(const Call& call, const LocalView& dst, const Operand& scores, const LocalView& indices,
                int64_t repeats, bool as_one_group) {
  const Checker check(call);
  RequireScoreType(check, scores.type);
  check.RequireRange("repeatTimes", repeats, 0, kMostRepeats);
  const int64_t count = repeats * kSortGroup;
  const int64_t size = BytesOf(scores.type);
  const Touch score = check.Local("the scores", *scores.view, count * size);
  const Touch index = check.Local("the indices", indices, count * 4);
  const Touch to = check.Local("dst", dst, count * sizeof(Record));
  WatchVectorCall(check, {score, index}, {to});
  std::vector<Record> records(count);
  for (int64_t i = 0; i < count; ++i) {
    records[i] = {ValueOf<uint32_t>(ElementAt(score.data, i, size)),
                  ValueOf<uint32_t>(ElementAt(index.data, i, 4))};
  }
  const int64_t group = as_one_group ? count : kSortGroup;
  for (auto first = records.begin(); first != records.end(); first += group) {
    std::stable_sort(first, first + group, ComesBefore{scores.type});
  }
  std::copy_n(reinterpret_cast<const uint8_t*>(records.data()), count * sizeof(Record), to.data);
}

void MergeSorted(const Call& call, Type type, const LocalView& dst, const MergeLists& merge) {
  const Checker check(call);
  RequireScoreType(check, type);
  check.RequireRange("repeatTimes", merge.repeats, 0, kMostRepeats);
  check.Require(merge.valid_bits == 3 || merge.valid_bits == 7 || merge.valid_bits == 15, Rule::kRange,
                "validBit is ", merge.valid_bits, ", but must be 3, 7 or 15");
  const int lists = std::popcount(static_cast<unsigned>(merge.valid_bits));
  int64_t total = 0;
  for (int list = 0; list < lists; ++list) total += merge.lengths[list];

  // Each repeat takes its lists, and puts its result, one whole merge further on.
  constexpr std::array kNames = {"src1", "src2", "src3", "src4"};
  constexpr int64_t kSize = sizeof(Record);
  std::vector<Record> merged;
  for (int64_t repeat = 0; repeat < merge.repeats; ++repeat) {
    const int64_t offset = repeat * total * kSize;
    std::array<const Record*, 4> from = {};
    std::array<Touch, 4> read;
    for (int list = 0; list < lists; ++list) {
      check.Require(check.UbOffset(*merge.lists[list]) % kSize == 0, Rule::kAlignment, kNames[list],
                    " must start on an 8-byte record");
      const int64_t bytes = merge.lengths[list] * kSize;
      read[list] = {kNames[list], merge.lists[list],
                    check.LocalBytes(kNames[list], *merge.lists[list], offset, bytes), bytes};
      from[list] = reinterpret_cast<const Record*>(read[list].data);
    }
    std::array<uint16_t, 4>& taken = check.core.merged_counts;
    taken = {};
    merged.clear();
    while (std::ssize(merged) < total) {
      int best = -1;
      for (int list = 0; list < lists; ++list) {
        if (taken[list] == merge.lengths[list]) continue;
        if (best < 0 || ComesBefore{type}(from[list][taken[list]], from[best][taken[best]])) best = list;
      }
      merged.push_back(from[best][taken[best]++]);
      if (merge.stop_when_exhausted && taken[best] == merge.lengths[best]) break;
    }
    const int64_t bytes = std::ssize(merged) * kSize;
    const Touch to{"dst", &dst, check.Local("dst", dst, offset + bytes).data + offset, bytes};
    WatchVectorCall(check, {read[0], read[1], read[2], read[3]}, {to});
    std::copy_n(reinterpret_cast<const uint8_t*>(merged.data()), bytes, to.data);
  }
}

const uint16_t* MergedCounts(const Call& call) { return Checker(call).core.merged_counts.data(); }

void ExtractRecords(const Call& call, const Operand& scores, const LocalView& indices,
                    const LocalView& records, int64_t repeats) {
  const Checker check(call);
  RequireScoreType(check, scores.type);
  check.RequireRange("repeatTimes", repeats, 0, kMostRepeats);
  const int64_t count = repeats * kSortGroup;
  const int64_t size = BytesOf(scores.type);
  const Touch from = check.Local("the records", records, count * sizeof(Record));
  const Touch to_scores = check.Local("the scores", *scores.view, count * size);
  const Touch to_indices = check.Local("the indices", indices, count * 4);
  WatchVectorCall(check, {from}, {to_scores, to_indices});
  const auto* source = reinterpret_cast<const Record*>(from.data);
  uint8_t* score = to_scores.data;
  uint8_t* index = to_indices.data;
  for (const Record& record : std::vector<Record>(source, source + count)) {
    score = std::copy_n(reinterpret_cast<const uint8_t*>(&record.score), size, score);
    index = std::copy_n(reinterpret_cast<const uint8_t*>(&record.index), 4, index);
  }
}

}  // namespace foothill::ascendc
