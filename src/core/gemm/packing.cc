// Brings operands into the order in which the micro-kernels read them, and results out of it.
#include <algorithm>

#include "core/dtype.h"
#include "core/gemm/block.h"
#include "core/thread_scratch.h"
#include "core/transpose.h"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "core/gemm/packing.cc"
#include <hwy/foreach_target.h>

#include "core/simd/loops-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace {

// The lines are neighbours in memory, so a panel's columns need only be moved.
template <class T>
void PackAcross(float* panels, int64_t width, const T* from, int64_t depth_stride, int64_t lines,
                int64_t depth) {
  constexpr int64_t kAhead = 8;
  const int64_t pitch = PanelPitch(width, depth);
  for (int64_t k = 0; k < depth; ++k, from += depth_stride) {
    float* to = panels + k * width;
    for (int64_t first = 0; first < lines; first += width, to += pitch) {
      Prefetch(from, kAhead * depth_stride + first);
      // What is stored past the width is replaced by the next column.
      for (int64_t i = 0; i < width; i += kLanes) {
        const int64_t rest = lines - first - i;
        Store(rest >= kLanes ? Load(from + first + i)
                             : (rest > 0 ? Load(from + first + i, FirstLanes{rest}) : Zeros()),
              to + i);
      }
    }
  }
}

template <class T>
void Widen(float* to, int64_t to_stride, const T* from, int64_t from_stride, int64_t lines, int64_t depth) {
  constexpr int64_t kAhead = 6;
  for (int64_t line = 0; line < lines; ++line, to += to_stride, from += from_stride) {
    ForEachPair(0, depth, [&](int64_t k, auto lanes) FOOTHILL_INLINE {
      Prefetch(from, kAhead * from_stride + k, lanes);
      Store(Load(from + k, lanes), to + k, lanes);
    });
  }
}

void PackByTransposing(float* panel, int64_t width, const Matrix& from, int64_t lines, int64_t depth) {
  constexpr int64_t kSide = kTransposeSideBytes / sizeof(float);
  if (from.dtype == ACL_FLOAT && from.column_stride == 1 && lines == width && depth >= kSide)
    return Transpose(panel, width, from.data, from.row_stride, width, depth, sizeof(float));
  ThreadScratch scratch;
  const int64_t stride = RoundUp(depth, kSide);
  auto* wide = scratch.Take<float>(width * stride);
  if (from.column_stride == 1) {
    Visit(FloatTypes(), from.dtype, [&]<class T>() {
      Widen(wide, stride, static_cast<const T*>(from.data), from.row_stride, lines, depth);
    });
  } else {
    Convert({wide, ACL_FLOAT, 1, stride}, from, lines, depth);
  }
  std::fill(wide + lines * stride, wide + width * stride, 0.0F);
  Transpose(panel, width, wide, stride, width, stride, sizeof(float));
}

}  // namespace

void PackPanels(float* panels, int64_t width, const Matrix& from, int64_t lines, int64_t depth) {
  if (from.row_stride == 1) {
    return Visit(FloatTypes(), from.dtype, [&]<class T>() {
      PackAcross(panels, width, static_cast<const T*>(from.data), from.column_stride, lines, depth);
    });
  }
  for (int64_t first = 0; first < lines; first += width, panels += PanelPitch(width, depth))
    PackByTransposing(panels, width, from.From(first, 0), std::min(width, lines - first), depth);
}

void ScaleAndAdd(float* sums, float alpha, const float* addend, float beta, int64_t count) {
  ForEachVector(count, [&](int64_t i, auto lanes) FOOTHILL_INLINE {
    const Floats scaled = Load(sums + i, lanes) * Splat(alpha);
    Store(addend != nullptr ? hn::MulAdd(Load(addend + i, lanes), Splat(beta), scaled) : scaled, sums + i,
          lanes);
  });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
void foothill::PackPanels(float* panels, int64_t width, const Matrix& from, int64_t lines, int64_t depth) {
  FOOTHILL_DISPATCH(PackPanels)(panels, width, from, lines, depth);
}

void foothill::ScaleAndAdd(float* sums, float alpha, const float* addend, float beta, int64_t count) {
  FOOTHILL_DISPATCH(ScaleAndAdd)(sums, alpha, addend, beta, count);
}
#endif
