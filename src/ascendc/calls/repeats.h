// How a vector call's count or mask, repeats and strides pick out elements of UB.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "ascendc/element_types.h"
#include "ascendc/machine/checker.h"
#include "core/function_ref.h"
#include "core/integer_math.h"

namespace foothill::ascendc {

constexpr int64_t kMostRepeats = 255;

// The active lanes of one repeat.
struct LaneSet {
  int64_t end = 0;    // One past the highest.
  bool dense = true;  // Every lane below `end` is active.
  std::array<uint64_t, 2> bits = {};

  bool Has(int64_t lane) const { return lane < end && (dense || (bits[lane / 64] >> lane % 64 & 1) != 0); }
};

// A checked operand. Absent ones have null data.
struct Strided {
  uint8_t* data = nullptr;
  int64_t bits = 8;
  int64_t block_bytes = kBlockBytes;
  int64_t repeat_bytes = kRepeatBytes;
  int64_t extent = 0;
  bool contiguous = true;  // The active lanes of all repeats are one run of memory.
  const char* name = nullptr;
  const LocalView* view = nullptr;

  int64_t OffsetOf(int64_t repeat, int64_t lane) const {
    const int64_t byte = lane * bits / 8;
    return repeat * repeat_bytes + byte / kBlockBytes * block_bytes + byte % kBlockBytes;
  }
};

// Whether one forward pass gives what reading each repeat before writing it would.
inline bool CanStream(const Strided& dst, const Strided& source) {
  if (source.data == nullptr) return true;
  return source.contiguous && (!Overlap(dst.data, dst.extent, source.data, source.extent) ||
                               (dst.data <= source.data && dst.bits <= source.bits));
}

struct alignas(kBlockBytes) RepeatBuffer {
  std::array<uint8_t, kRepeatBytes> bytes;
  uint8_t* data() { return bytes.data(); }
};

// Reads the blocks that hold active lanes into `buffer`, side by side.
void LoadRepeat(RepeatBuffer& buffer, const Strided& operand, int64_t repeat, const LaneSet& lanes);
// Writes the active lanes only.
void StoreRepeat(const Strided& operand, int64_t repeat, const LaneSet& lanes, const uint8_t* buffer);

class Repeats {
 public:
  // Checks the mask and the repeat count, and leaves the core's mask state as the call would on the card.
  Repeats(const Checker& check, const Lanes& lanes, int64_t widest_bits, int64_t most_repeats = kMostRepeats);

  int64_t count() const { return count_; }
  int64_t lanes() const { return lanes_; }
  const LaneSet& operator[](int64_t repeat) const { return repeat + 1 == count_ ? last_ : usual_; }
  // One past the last active lane, numbering lanes through all repeats.
  int64_t end() const { return count_ == 0 ? 0 : (count_ - 1) * lanes_ + last_.end; }
  bool has_gaps() const { return !last_.dense || (count_ > 1 && usual_.end != lanes_); }

  [[gnu::always_inline]] Strided Bind(const char* name, const Operand& operand) const {
    if (operand.view == nullptr) return {};
    if (!count_form_) return BindStrides(name, operand);
    const int64_t bits = BitsOf(operand.type);
    const int64_t extent = BytesForBits(end() * bits);
    return {check_.Local(name, *operand.view, extent).data,
            bits,
            kBlockBytes,
            lanes_ * bits >> 3,
            extent,
            true,
            name,
            operand.view};
  }

  // The blocks that hold active lanes.
  Touch TouchOf(const Strided& operand) const {
    return operand.contiguous ? Touch{operand.name, operand.view, operand.data, operand.extent}
                              : BlocksOf(operand);
  }

  // Receives dense runs; `first` numbers the run's first lane as end() does.
  using Kernel =
      FunctionRef<void(uint8_t* dst, const uint8_t* a, const uint8_t* b, int64_t first, int64_t count)>;
  // Applies an element-wise kernel: at once if the operands allow it, otherwise repeat by repeat.
  template <class Run>
  void Map(const Strided& dst, const Strided& a, const Strided& b, const Run& kernel) const {
    if (!dst.contiguous || !CanStream(dst, a) || !CanStream(dst, b)) return MapEach(dst, a, b, kernel);
    if (count_ > 0) kernel(dst.data, a.data, b.data, 0, end());
  }

 private:
  void MapEach(const Strided& dst, const Strided& a, const Strided& b, Kernel kernel) const;
  Strided BindStrides(const char* name, const Operand& operand) const;

  Touch BlocksOf(const Strided& operand) const;

  const Checker& check_;
  int64_t lanes_;
  int64_t count_ = 0;
  bool count_form_;
  LaneSet usual_;
  LaneSet last_;
};

// Refuses int4b_t, which only copies and Cast take, and warns of bfloat16_t.
void RequireArithmeticType(const Checker& check, Type type);
void RequireWholeBytes(const Checker& check, Type type);
void RequireFloatType(const Checker& check, Type type);

inline bool TestBit(const uint8_t* bits, int64_t index) { return (bits[index >> 3] >> (index & 7) & 1) != 0; }

}  // namespace foothill::ascendc
