#include "ascendc/calls/repeats.h"

#include <bit>
#include <cstring>

namespace foothill::ascendc {
namespace {

using Form = Lanes::Form;
constexpr int64_t kMaskBits = 128;

// Puts a mask argument into the core's state.
void LoadMask(const Checker& check, const Lanes& lanes, int64_t lanes_per_repeat) {
  Core& core = check.core;
  if (lanes.form == Form::kLaneBits || core.counter_mode) {
    core.mask = {lanes.low, lanes.high};
    return;
  }
  const auto count = static_cast<int64_t>(lanes.low);
  check.RequireRange("mask, as a number of lanes,", count, 0, lanes_per_repeat);
  core.mask = {FirstBits(count), FirstBits(count - 64)};
}

LaneSet FromBits(std::array<uint64_t, 2> bits, int64_t lanes_per_repeat) {
  bits = {bits[0] & FirstBits(lanes_per_repeat), bits[1] & FirstBits(lanes_per_repeat - 64)};
  const int64_t end = bits[1] != 0 ? kMaskBits - std::countl_zero(bits[1]) : 64 - std::countl_zero(bits[0]);
  return {end, std::popcount(bits[0]) + std::popcount(bits[1]) == end, bits};
}

// One past the last byte that a repeat touches, from the repeat's start.
int64_t ExtentOfRepeat(const Strided& operand, const LaneSet& lanes) {
  if (lanes.end == 0) return 0;
  const int64_t last = operand.OffsetOf(0, lanes.end - 1) + BytesForBits(operand.bits);
  // With a block stride of 0, earlier blocks lie on top of the last and may be fuller.
  return operand.block_bytes == 0 && lanes.end * operand.bits > 8 * kBlockBytes ? kBlockBytes : last;
}

}  // namespace

void SetMaskMode(const Call& call, AscendC::MaskMode mode) {
  Checker(call).core.counter_mode = mode == AscendC::MaskMode::COUNTER;
}

void SetMask(const Call& call, const Lanes& lanes, Type type) {
  LoadMask(Checker(call), lanes, 8 * kRepeatBytes / BitsOf(type));
}

void RequireWholeBytes(const Checker& check, Type type) {
  check.Require(type != Type::kInt4, Rule::kType, "int4b_t is only for copies and Cast");
}

void RequireFloatType(const Checker& check, Type type) {
  if (!IsFloat(type))
    check.Fail(Rule::kType, "the tensors hold ", NameOf(type), ", but this call takes half or float");
}

void RequireArithmeticType(const Checker& check, Type type) {
  RequireWholeBytes(check, type);
  if (type != Type::kBfloat16) return;
  check.Warn(Rule::kType, [] { return "the card has no arithmetic on bfloat16_t; Cast to float first"; });
}

Repeats::Repeats(const Checker& check, const Lanes& lanes, int64_t widest_bits, int64_t most_repeats)
    : check_(check),
      lanes_(8 * kRepeatBytes >> std::countr_zero(static_cast<uint64_t>(std::max<int64_t>(widest_bits, 8)))),
      count_form_(lanes.form == Form::kCount) {
  Core& core = check.core;
  if (count_form_) {
    core.counter_mode = false;
    core.mask = {AscendC::FULL_MASK, AscendC::FULL_MASK};
  } else if (lanes.form != Form::kCoreMask) {
    LoadMask(check, lanes, lanes_);
  }

  if (count_form_ || core.counter_mode) {
    const auto total = static_cast<int64_t>(count_form_ ? lanes.low : core.mask[0]);
    check.RequireCount(count_form_ ? "count" : "the mask, as a count of elements,", total);
    count_ = (total + lanes_ - 1) >> std::countr_zero(static_cast<uint64_t>(lanes_));
    usual_.end = lanes_;
    last_.end = total - (count_ - 1) * lanes_;
    return;
  }
  check.RequireRange("repeatTimes", lanes.repeats, 0, most_repeats);
  usual_ = lanes.form == Form::kFirstLanes ? LaneSet{static_cast<int64_t>(lanes.low)}
                                           : FromBits(core.mask, lanes_);
  last_ = usual_;
  count_ = usual_.end > 0 ? lanes.repeats : 0;
}

Strided Repeats::BindStrides(const char* name, const Operand& operand) const {
  Strided bound{.name = name, .view = operand.view};
  bound.bits = BitsOf(operand.type);
  const int64_t dense_repeat_bytes = lanes_ * bound.bits / 8;
  if (count_ > 0) {
    check_.RequireRange("a block stride", operand.block_stride, 0, UINT16_MAX);
    check_.RequireRange("a repeat stride", operand.repeat_stride, 0, UINT16_MAX);
    bound.block_bytes = operand.block_stride * kBlockBytes;
    bound.repeat_bytes = operand.repeat_stride * kBlockBytes;
    bound.extent = (count_ - 1) * bound.repeat_bytes + ExtentOfRepeat(bound, last_);
    if (count_ > 1)
      bound.extent =
          std::max(bound.extent, (count_ - 2) * bound.repeat_bytes + ExtentOfRepeat(bound, usual_));
    bound.contiguous =
        !has_gaps() && operand.block_stride == 1 && (count_ == 1 || bound.repeat_bytes == dense_repeat_bytes);
  }
  bound.data = check_.Local(name, *operand.view, bound.extent).data;
  return bound;
}

Touch Repeats::BlocksOf(const Strided& operand) const {
  const int64_t in_block = 8 * kBlockBytes / operand.bits;
  const auto blocks_of = [&](const LaneSet& lanes) {
    uint8_t blocks = 0;
    for (int64_t lane = 0, block = 0; lane < lanes.end; lane += in_block, ++block) {
      if (lanes.dense || (lanes.bits[lane / 64] >> lane % 64 & FirstBits(in_block)) != 0)
        blocks |= 1 << block;
    }
    return blocks;
  };
  return {operand.name,      operand.view,     operand.data,
          kBlockBytes,       count_,           operand.repeat_bytes,
          blocks_of(usual_), blocks_of(last_), static_cast<int32_t>(operand.block_bytes)};
}

void Repeats::MapEach(const Strided& dst, const Strided& a, const Strided& b, Kernel kernel) const {
  std::array<RepeatBuffer, 3> buffers;
  for (int64_t repeat = 0; repeat < count_; ++repeat) {
    const LaneSet& active = (*this)[repeat];
    const auto load = [&](RepeatBuffer& buffer, const Strided& operand) -> uint8_t* {
      if (operand.data == nullptr) return nullptr;
      LoadRepeat(buffer, operand, repeat, active);
      return buffer.data();
    };
    kernel(load(buffers[0], dst), load(buffers[1], a), load(buffers[2], b), repeat * lanes_, active.end);
    StoreRepeat(dst, repeat, active, buffers[0].data());
  }
}

void LoadRepeat(RepeatBuffer& buffer, const Strided& operand, int64_t repeat, const LaneSet& lanes) {
  const uint8_t* from = operand.data + repeat * operand.repeat_bytes;
  for (int64_t block = 0; block * kBlockBytes * 8 < lanes.end * operand.bits; ++block) {
    std::memcpy(buffer.data() + block * kBlockBytes, from + block * operand.block_bytes, kBlockBytes);
  }
}

void StoreRepeat(const Strided& operand, int64_t repeat, const LaneSet& lanes, const uint8_t* buffer) {
  uint8_t* to = operand.data + repeat * operand.repeat_bytes;
  const int64_t whole_blocks = lanes.dense ? lanes.end * operand.bits / (8 * kBlockBytes) : 0;
  for (int64_t block = 0; block < whole_blocks; ++block) {
    std::memcpy(to + block * operand.block_bytes, buffer + block * kBlockBytes, kBlockBytes);
  }
  if (whole_blocks * 8 * kBlockBytes == lanes.end * operand.bits) return;
  for (int64_t lane = whole_blocks * 8 * kBlockBytes / operand.bits; lane < lanes.end; ++lane) {
    if (!lanes.Has(lane)) continue;
    uint8_t* element = to + operand.OffsetOf(0, lane);
    if (operand.bits == 4) {
      StoreNibble(element, lane % 2, LoadNibble(buffer, lane));
    } else {
      std::memcpy(element, buffer + lane * operand.bits / 8, operand.bits / 8);
    }
  }
}

}  // namespace foothill::ascendc
