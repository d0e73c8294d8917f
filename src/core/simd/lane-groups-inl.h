// Short rows, regrouped so that each lane has a row of its own. A kernel then needs no sums across lanes, and
// finds the statistics of many rows at once.
//
// A group is kLanes rows. It takes the same room either way: as dense rows, or as one vector for each column.
#if defined(FOOTHILL_CORE_SIMD_LANE_GROUPS_INL_H_) == defined(HWY_TARGET_TOGGLE)
#ifdef FOOTHILL_CORE_SIMD_LANE_GROUPS_INL_H_
#undef FOOTHILL_CORE_SIMD_LANE_GROUPS_INL_H_
#else
#define FOOTHILL_CORE_SIMD_LANE_GROUPS_INL_H_
#endif

#include "core/simd/shuffles-inl.h"

HWY_BEFORE_NAMESPACE();
namespace foothill::HWY_NAMESPACE {
namespace lane_groups {

// Moves the rows that a vector holds from one pitch to another.
HWY_INLINE auto Repitching(int64_t from, int64_t to) {
  const Floats lane = hn::Iota(FloatTag(), 0);
  const Floats row = hn::Floor((lane + Splat(0.5F)) / Splat(static_cast<float>(to)));
  const Floats source = hn::MulAdd(row, Splat(static_cast<float>(from - to)), lane);
  return hn::IndicesFromVec(FloatTag(), hn::NearestInt(source) & hn::Set(IntTag(), kLanes - 1));
}

// Rows are padded to kPitch in registers, or if they are longer, taken kPitch columns at a time. What is
// stored beyond a row or a group is overwritten by the next one.
template <int kPitch>
void Group(float* columns, const float* rows, int64_t groups, int64_t width) {
  constexpr int64_t kRowsPerVector = kLanes / kPitch;
  const auto padding = Repitching(width, kPitch);
  for (; groups > 0; --groups, rows += kLanes * width, columns += kLanes * width) {
    for (int64_t first = 0; first < width; first += kPitch) {
      Floats vectors[kPitch];
#pragma GCC unroll 16
      for (int i = 0; i < kPitch; ++i) {
        vectors[i] = Load(rows + i * kRowsPerVector * width + first);
        if (kRowsPerVector > 1 && width < kPitch) vectors[i] = hn::TableLookupLanes(vectors[i], padding);
      }
      UnzipRows(vectors);
#pragma GCC unroll 16
      for (int i = 0; i < kPitch; ++i) Store(vectors[i], columns + (first + i) * kLanes);
    }
  }
}

template <int kPitch>
void Ungroup(float* rows, const float* columns, int64_t groups, int64_t width) {
  constexpr int64_t kRowsPerVector = kLanes / kPitch;
  const auto packing = Repitching(kPitch, width);
  for (; groups > 0; --groups, rows += kLanes * width, columns += kLanes * width) {
    for (int64_t first = (width - 1) / kPitch * kPitch; first >= 0; first -= kPitch) {
      Floats vectors[kPitch];
#pragma GCC unroll 16
      for (int i = 0; i < kPitch; ++i) vectors[i] = Load(columns + (first + i) * kLanes);
      ZipColumns(vectors);
#pragma GCC unroll 16
      for (int i = 0; i < kPitch; ++i) {
        if (kRowsPerVector > 1 && width < kPitch) vectors[i] = hn::TableLookupLanes(vectors[i], packing);
        Store(vectors[i], rows + i * kRowsPerVector * width + first);
      }
    }
  }
}

template <int kPitch = 1, class Body>
void WithPitchFor(int64_t width, const Body& body) {
  if constexpr (kPitch < kLanes) {
    if (width > kPitch) return WithPitchFor<2 * kPitch>(width, body);
  }
  body.template operator()<kPitch>();
}

}  // namespace lane_groups

// What the functions below may touch beyond the last group, in both buffers.
constexpr int64_t kLaneGroupSlack = kLanes * kLanes;

inline void GroupIntoLanes(float* columns, const float* rows, int64_t groups, int64_t width) {
  lane_groups::WithPitchFor(width,
                            [&]<int kPitch>() { lane_groups::Group<kPitch>(columns, rows, groups, width); });
}

inline void UngroupFromLanes(float* rows, const float* columns, int64_t groups, int64_t width) {
  lane_groups::WithPitchFor(
      width, [&]<int kPitch>() { lane_groups::Ungroup<kPitch>(rows, columns, groups, width); });
}

}  // namespace foothill::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
