// Sorting, on 8-byte records that hold a score at byte 0 and an index at byte 4.
#pragma once

#include "params.h"
#include "tensor.h"

namespace AscendC {

template <class T>
struct MrgSortSrcList {
  MrgSortSrcList() = default;
  MrgSortSrcList(const LocalTensor<T>& a, const LocalTensor<T>& b, const LocalTensor<T>& c,
                 const LocalTensor<T>& d)
      : src1(a), src2(b), src3(c), src4(d) {}
  LocalTensor<T> src1, src2, src3, src4;
};

template <class T>
void Sort32(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
            int64_t repeatTimes, FOOTHILL_CALL_SITE) {
  engine_::SortGroups({"Sort32", site}, dst.view, engine_::OperandOf(scores), indices.view, repeatTimes,
                      false);
}

template <class T, bool isFullSort>
void Sort(const LocalTensor<T>& dst, const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
          const LocalTensor<T>& /*tmp*/, int64_t repeatTimes, FOOTHILL_CALL_SITE) {
  engine_::SortGroups({"Sort", site}, dst.view, engine_::OperandOf(scores), indices.view, repeatTimes,
                      isFullSort);
}

// This chip sorts plain scores, so preparing them for Sort only names them.
template <class T>
void Concat(LocalTensor<T>& prepared, const LocalTensor<T>& scores, const LocalTensor<T>& /*tmp*/,
            int64_t /*repeatTimes*/) {
  prepared = scores;
}

template <class T>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const MrgSort4Info& info,
             FOOTHILL_CALL_SITE) {
  engine_::MergeSorted({"MrgSort", site}, engine_::kTypeOf<T>, dst.view,
                       {{&src.src1.view, &src.src2.view, &src.src3.view, &src.src4.view},
                        info.elementLengths,
                        info.ifExhaustedSuspension,
                        info.validBit,
                        info.repeatTimes});
}

// How many records the last MrgSort took from each list.
inline void GetMrgSortResult(uint16_t& count1, uint16_t& count2, uint16_t& count3, uint16_t& count4,
                             FOOTHILL_CALL_SITE) {
  const uint16_t* counts = engine_::MergedCounts({"GetMrgSortResult", site});
  count1 = counts[0];
  count2 = counts[1];
  count3 = counts[2];
  count4 = counts[3];
}

template <class T, bool isExhaustedSuspension = false>
void MrgSort(const LocalTensor<T>& dst, const MrgSortSrcList<T>& src, const uint16_t lengths[4],
             uint32_t taken[4], uint16_t validBit, int64_t repeatTimes, FOOTHILL_CALL_SITE) {
  MrgSort(dst, src, MrgSort4Info(lengths, isExhaustedSuspension, validBit, repeatTimes), site);
  const uint16_t* counts = engine_::MergedCounts({"MrgSort", site});
  for (int list = 0; list < 4; ++list) taken[list] = counts[list];
}

template <class T>
void Extract(const LocalTensor<T>& scores, const LocalTensor<uint32_t>& indices,
             const LocalTensor<T>& records, int64_t repeatTimes, FOOTHILL_CALL_SITE) {
  engine_::ExtractRecords({"Extract", site}, engine_::OperandOf(scores), indices.view, records.view,
                          repeatTimes);
}

// The elements of T that so many records occupy.
template <class T>
constexpr uint32_t GetSortLen(uint32_t records) {
  return records * static_cast<uint32_t>(8 / sizeof(T));
}
template <class T>
constexpr uint32_t GetSortOffset(uint32_t records) {
  return GetSortLen<T>(records);
}

}  // namespace AscendC
