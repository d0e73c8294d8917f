#include "ascendc/machine/atomic_log.h"

#include <algorithm>

#include "ascendc/element_types.h"
#include "ascendc/kernels/kernels.h"
#include "core/integer_math.h"

namespace foothill::ascendc {
namespace {
constexpr int64_t kValueAlignment = 8;
}

void AtomicLog::Add(Atomic mode, Type type, uint8_t* destination, const uint8_t* values, int64_t bytes) {
  const Op op = mode == Atomic::kAdd ? Op::kAdd : mode == Atomic::kMax ? Op::kMax : Op::kMin;
  values_.insert(values_.end(), values, values + bytes);
  values_.resize(RoundUp(std::ssize(values_), kValueAlignment));
  entries_.push_back({op, type, destination, bytes});
  const auto begin = reinterpret_cast<uintptr_t>(destination);
  span_ = {std::min(span_.begin, begin), std::max<uintptr_t>(span_.end, begin + bytes)};
}

void AtomicLog::Apply() {
  const uint8_t* values = values_.data();
  for (const Entry& entry : entries_) {
    MapElements(entry.op, entry.type, entry.destination, entry.destination, values, {},
                entry.bytes / BytesOf(entry.type));
    values += RoundUp(entry.bytes, kValueAlignment);
  }
  entries_.clear();
  values_.clear();
  span_ = {UINTPTR_MAX, 0};
}

}  // namespace foothill::ascendc
