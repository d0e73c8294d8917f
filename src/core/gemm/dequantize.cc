// Turns a part of a quantised matrix into floats.
#include <algorithm>

#include "core/dtype.h"
#include "core/gemm/block.h"
#include "core/thread_scratch.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/gemm/dequantize.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// The values at first, first + step and so on, counted in elements from `bytes`. It fetches `ahead` elements
// on.
void Unpack(float* to, const int8_t* bytes, bool is_int4, int64_t first, int64_t step, int64_t count,
            int64_t ahead) {
  int64_t i = 0;
  if (step == 1 && !is_int4) {
    for (; i + kLanes <= count; i += kLanes) {
      Prefetch(bytes, first + i + ahead);
      Store(ToFloats(LoadBytes(bytes + first + i)), to + i);
    }
  } else if (step == 1 && first % 2 == 0) {
    for (; i + 2 * kLanes <= count; i += 2 * kLanes) {
      Prefetch(bytes, (first + i + ahead) >> 1);
      const Ints pairs = LoadBytes(bytes + ((first + i) >> 1));
      hn::StoreInterleaved2(ToFloats(hn::ShiftRight<28>(hn::ShiftLeft<28>(pairs))),
                            ToFloats(hn::ShiftRight<4>(pairs)), FloatTag(), to + i);
    }
  }
  for (; i < count; ++i) {
    const int64_t index = first + i * step;
    to[i] = static_cast<float>(
        is_int4 ? static_cast<int8_t>(bytes[index >> 1] << (index % 2 == 0 ? 4 : 0)) >> 4 : bytes[index]);
  }
}

// `offsets` may be null. read(parameters, index, lanes) gives the vector that belongs to values + index.
template <class Read>
HWY_INLINE void Scale(float* values, int64_t count, const float* scales, const float* offsets,
                      const Read& read) {
  ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    Floats value = Load(values + i, lanes);
    if (offsets != nullptr) value += read(offsets, i, lanes);
    Store(value * read(scales, i, lanes), values + i, lanes);
  });
}

}  // namespace

void Dequantize(const Matrix& to, const QuantizedMatrix& from, Range depth, Range columns) {
  const bool along_depth = RunsAlongDepth(from);
  const Range groups{depth.begin / from.group_size, DivideRoundingUp(depth.end, from.group_size)};
  ThreadScratch scratch;
  const auto read = [&](const Matrix& parameters) {
    if (parameters.data == nullptr) return static_cast<float*>(nullptr);
    auto* floats = scratch.Take<float>(groups.size() * columns.size());
    const Matrix part = parameters.From(groups.begin, columns.begin);
    along_depth
        ? Convert({floats, ACL_FLOAT, 1, groups.size()}, part.Transposed(), columns.size(), groups.size())
        : Convert({floats, ACL_FLOAT, 1, columns.size()}, part, groups.size(), columns.size());
    return floats;
  };
  const float* scales = read(from.scales);
  const float* offsets = read(from.offsets);
  const auto offsets_at = [&](int64_t index) { return offsets != nullptr ? offsets + index : nullptr; };

  // Each line is a column or a row, whichever lies closer together.
  const Matrix values = along_depth ? from.values.Transposed() : from.values;
  const Range lines = along_depth ? columns : depth;
  const Range run = along_depth ? depth : columns;
  for (int64_t i = 0; i < lines.size(); ++i) {
    float* line = static_cast<float*>(to.data) + i * run.size();
    const int64_t first =
        from.first_bit / 4 + (lines.begin + i) * values.row_stride + run.begin * values.column_stride;
    Unpack(line, static_cast<const int8_t*>(values.data), values.dtype == ACL_INT4, first,
           values.column_stride, run.size(), 8 * values.row_stride);
    if (!along_depth) {
      const int64_t at = ((depth.begin + i) / from.group_size - groups.begin) * columns.size();
      Scale(line, run.size(), scales + at, offsets_at(at),
            [](const float* row, int64_t j, auto lanes) FOOTHILL_INLINE { return Load(row + j, lanes); });
      continue;
    }
    for (int64_t group = groups.begin, at = i * groups.size(); group < groups.end; ++group, ++at) {
      const Range part = Range{group * from.group_size, (group + 1) * from.group_size}.Within(depth);
      Scale(line + (part.begin - depth.begin), part.size(), scales + at, offsets_at(at),
            [](const float* one, int64_t, auto) FOOTHILL_INLINE { return Splat(*one); });
    }
  }
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void foothill::Dequantize(const Matrix& to, const QuantizedMatrix& from, Range depth, Range columns) {
  FOOTHILL_DISPATCH(Dequantize)(to, from, depth, columns);
}
#endif
