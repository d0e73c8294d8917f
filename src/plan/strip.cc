#include "plan/strip.h"

#include <algorithm>

#include "core/convert.h"

namespace foothill {
namespace {

Matrix From(const Strip& strip, const Frame& frame, int64_t begin) {
  return frame.MatrixAt(strip.operand, begin * strip.stride, strip.stride);
}

}  // namespace

const float* Strip::Read(const Frame& frame, int64_t begin, int64_t count, float* tile, float absent) const {
  if (operand.dtype == ACL_FLOAT && stride == 1) return frame.Get<float>(operand) + begin;
  if (operand) {
    Convert({tile, ACL_FLOAT}, From(*this, frame, begin), 1, count);
  } else {
    Convert({tile, ACL_FLOAT}, {&absent, ACL_FLOAT, 0}, 1, count);
  }
  return tile;
}

void Strip::ReadInto(const Frame& frame, int64_t begin, int64_t count, double* values, double absent) const {
  if (operand) {
    Convert({values, ACL_DOUBLE}, From(*this, frame, begin), 1, count);
  } else {
    std::fill_n(values, count, absent);
  }
}

void Strip::Write(const Frame& frame, int64_t begin, int64_t count, const float* values,
                  StoreMode mode) const {
  if (operand) Convert(From(*this, frame, begin), {const_cast<float*>(values), ACL_FLOAT}, 1, count, mode);
}

void Strip::Write(const Frame& frame, int64_t begin, int64_t count, const double* values,
                  StoreMode mode) const {
  if (operand) Convert(From(*this, frame, begin), {const_cast<double*>(values), ACL_DOUBLE}, 1, count, mode);
}

}  // namespace foothill
