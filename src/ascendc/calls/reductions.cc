#include <cstring>

#include "ascendc/calls/lane_watch.h"
#include "ascendc/kernels/kernels.h"
#include "core/thread_scratch.h"

namespace foothill::ascendc {
namespace {

using AscendC::ReduceOrder;

// Appends the active lanes from `begin` to `end` of a loaded repeat to `packed`, and returns their number.
int64_t Pack(uint8_t* packed, const uint8_t* repeat, const LaneSet& lanes, int64_t begin, int64_t end,
             int64_t size) {
  end = std::min(end, lanes.end);
  if (lanes.dense) {
    std::memmove(packed, repeat + begin * size, (end - begin) * size);
    return end - begin;
  }
  int64_t count = 0;
  for (int64_t lane = begin; lane < end; ++lane) {
    if (lanes.Has(lane)) std::memmove(packed + size * count++, repeat + lane * size, size);
  }
  return count;
}

// The lane that Pack put at `position`.
int64_t LaneAt(const LaneSet& lanes, int64_t position) {
  int64_t lane = 0;
  while (!lanes.Has(lane) || position-- > 0) ++lane;
  return lane;
}

Scalar ReduceRun(Reduction reduction, Type type, const uint8_t* data, int64_t count) {
  Scalar result;
  ReduceRows(reduction, type, &result.bits, data, {1, count, 0});
  return result;
}

}  // namespace

void ReduceAll(const Call& call, Reduction reduction, const Lanes& lanes, const LocalView& dst,
               const Operand& src, const LocalView& work, bool with_index) {
  const Checker check(call);
  RequireArithmeticType(check, src.type);
  const int64_t size = BytesOf(src.type);
  // These calls split long work themselves, so repeatTimes is not limited to a byte.
  const Repeats repeats(check, lanes, 8 * size, kUbBytes / kBlockBytes);
  const Strided source = repeats.Bind("src", src);
  const Touch result = check.LocalResult("dst", dst, with_index ? 2 * size : size);
  check.LocalResult("the work tensor", work, 1);
  if (repeats.count() == 0 && reduction != Reduction::kSum) return;
  if (check.core.watcher != nullptr) WatchReduction(check, repeats, result, source);

  const uint8_t* values = source.data;
  int64_t count = repeats.end();
  int64_t per_repeat = repeats.lanes();
  ThreadScratch scratch;
  if (!source.contiguous) {
    check.RequireRange("the number of repeats", repeats.count(), 0, kUbBytes);
    auto* packed = scratch.Take<uint8_t>(count * size);
    values = packed;
    count = 0;
    for (int64_t repeat = 0; repeat < repeats.count(); ++repeat) {
      count += Pack(packed + count * size, source.data + source.OffsetOf(repeat, 0), repeats[repeat], 0,
                    repeats.lanes(), size);
      if (repeat == 0) per_repeat = count;
    }
  }
  const Scalar value = ReduceRun(reduction, src.type, values, count);
  if (with_index) {
    const int64_t position = FindFirst(src.type, values, count, value);
    const int64_t index =
        source.OffsetOf(position / per_repeat, LaneAt(repeats[0], position % per_repeat)) / size;
    std::memcpy(result.data + size, &index, size);
  }
  std::memcpy(result.data, &value.bits, size);
}

void ReduceGroups(const Call& call, Reduction reduction, ReduceGroup group, ReduceOrder order,
                  const Lanes& lanes, const LocalView& dst, int64_t dst_repeat_stride, const Operand& src) {
  const Checker check(call);
  RequireArithmeticType(check, src.type);
  check.RequireRange("dstRepStride", dst_repeat_stride, 0, UINT16_MAX);
  const int64_t size = BytesOf(src.type);
  const Repeats repeats(check, lanes, 8 * size);
  const Strided source = repeats.Bind("src", src);
  if (repeats.count() == 0) return;

  const int64_t length = group == ReduceGroup::kPair    ? 2
                         : group == ReduceGroup::kBlock ? kBlockBytes / size
                                                        : repeats.lanes();
  const bool paired = order == ReduceOrder::ORDER_VALUE_INDEX || order == ReduceOrder::ORDER_INDEX_VALUE;
  const int64_t result_bytes = paired ? 2 * size : size;
  // In every family dstRepStride counts the results of one whole repeat.
  const int64_t pitch = dst_repeat_stride * repeats.lanes() / length * result_bytes;
  const auto extent = [&](int64_t repeat) {
    return repeat * pitch + (repeats[repeat].end + length - 1) / length * result_bytes;
  };
  const int64_t last = repeats.count() - 1;
  const Touch results =
      check.LocalResult("dst", dst, std::max(extent(last), extent(std::max<int64_t>(last - 1, 0))));
  if (check.core.watcher != nullptr) {
    // In counter mode the last repeat may have fewer results, and the rows must not reach past them.
    const Touch rows = results.InRows(repeats.count(), extent(last) - last * pitch, pitch);
    WatchGroupReduction(check, repeats, rows, result_bytes, source, length);
  }

  RepeatBuffer loaded;
  RepeatBuffer packed;
  for (int64_t repeat = 0; repeat <= last; ++repeat) {
    const LaneSet& active = repeats[repeat];
    LoadRepeat(loaded, source, repeat, active);
    uint8_t* result = results.data + repeat * pitch;
    const int64_t whole = active.dense && order == ReduceOrder::ORDER_ONLY_VALUE ? active.end / length : 0;
    ReduceRows(reduction, src.type, result, loaded.data(), {whole, length, length});
    for (int64_t begin = whole * length; begin < active.end; begin += length) {
      const int64_t count = Pack(packed.data(), loaded.data(), active, begin, begin + length, size);
      if (count == 0) continue;
      const Scalar value = ReduceRun(reduction, src.type, packed.data(), count);
      uint8_t* to = result + begin / length * result_bytes;
      if (order != ReduceOrder::ORDER_ONLY_INDEX) {
        std::memcpy(to + (order == ReduceOrder::ORDER_INDEX_VALUE ? size : 0), &value.bits, size);
      }
      if (order != ReduceOrder::ORDER_ONLY_VALUE) {
        const int64_t index = LaneAt(active, FindFirst(src.type, packed.data(), count, value));
        std::memcpy(to + (order == ReduceOrder::ORDER_VALUE_INDEX ? size : 0), &index, size);
      }
    }
  }
}

void ReduceAxis(const Call& call, Reduction reduction, const LocalView& dst, const Operand& src,
                const Rows& rows, bool across_rows) {
  const Checker check(call);
  RequireArithmeticType(check, src.type);
  if (rows.count == 0) return;
  check.RequireRange("the number of rows", rows.count, 1, kUbBytes);
  check.RequireRange("the length of a row", rows.length, 1, rows.pitch);
  const int64_t size = BytesOf(src.type);
  const Touch source = check.Local("src", *src.view, ((rows.count - 1) * rows.pitch + rows.length) * size);
  const int64_t count = across_rows ? rows.length : rows.count;
  const Touch to = check.LocalResult("dst", dst, count * size);
  const Touch used = source.InRows(rows.count, rows.length * size, rows.pitch * size);
  across_rows ? WatchVectorCall(check, {used}, {to})
              : WatchRows(check, {used}, {to.InRows(count, size, size)});
  const uint8_t* from = source.data;

  ThreadScratch scratch;
  auto* results = scratch.Take<uint8_t>(count * size);
  if (across_rows) {
    VisitWidth(src.type, [&]<class T>() {
      T* columns = scratch.Take<T>(rows.count * rows.length);
      for (int64_t row = 0; row < rows.count; ++row) {
        for (int64_t column = 0; column < rows.length; ++column) {
          columns[column * rows.count + row] = reinterpret_cast<const T*>(from)[row * rows.pitch + column];
        }
      }
      ReduceRows(reduction, src.type, results, columns, {rows.length, rows.count, rows.count});
    });
  } else {
    ReduceRows(reduction, src.type, results, from, rows);
  }
  std::memcpy(to.data, results, count * size);
}

}  // namespace foothill::ascendc
