// Arithmetic, casts, comparisons and selection: the calls in which each lane stands alone.
#include <cstring>

#include "ascendc/calls/lane_watch.h"
#include "ascendc/kernels/kernels.h"
#include "core/thread_scratch.h"

namespace foothill::ascendc {
namespace {

using AscendC::CMPMODE;
using AscendC::RoundMode;
using AscendC::SELMODE;

// MulAddDst and Axpy may accumulate half products in float.
void MapWidening(Op op, Type type, void* dst, const void* a, const void* b, Scalar scalar, int64_t count) {
  ThreadScratch scratch;
  const auto widen = [&](const void* narrow) -> float* {
    if (narrow == nullptr) return nullptr;
    auto* wide = scratch.Take<float>(count);
    CastElements(RoundMode::CAST_NONE, Type::kFloat, wide, type, narrow, count);
    return wide;
  };
  MapElements(op, Type::kFloat, dst, widen(a), widen(b), scalar, count);
}

template <class T>
T Term(T first, T step, int64_t index) {
  if constexpr (std::is_integral_v<T>) {
    return static_cast<T>(static_cast<uint64_t>(first) + static_cast<uint64_t>(step) * index);
  } else {
    return Narrowed<T>(Widened(first) + static_cast<double>(Widened(step)) * static_cast<double>(index));
  }
}

}  // namespace

void Elementwise(const Call& call, Op op, const Lanes& lanes, const Operand& dst, const Operand& a,
                 const Operand& b, Scalar scalar) {
  const Checker check(call);
  const Type type = dst.type;
  const Domain domain = TraitsOf(op).domain;
  domain == Domain::kBits ? RequireWholeBytes(check, type) : RequireArithmeticType(check, type);
  if (domain == Domain::kFloats) RequireFloatType(check, type);
  const bool widens = a.view != nullptr && a.type != type;
  if (widens && (type != Type::kFloat || !IsFloat(a.type))) {
    check.Fail(Rule::kType, "dst holds ", NameOf(type), ", but the sources hold ", NameOf(a.type));
  }
  if (op == Op::kShiftLeft || op == Op::kShiftRight) {
    check.Require(!IsFloat(type), Rule::kType, "the tensors hold ", NameOf(type),
                  ", but shifts take integers");
    check.RequireRange("the shift",
                       VisitInteger(type, [&]<class T>() -> int64_t { return ValueOf<T>(scalar); }), 0,
                       BitsOf(type));
  }

  const Repeats repeats(check, lanes, BitsOf(type));
  const Strided to = repeats.Bind("dst", dst);
  const Strided first = repeats.Bind(b.view != nullptr ? "src0" : "src", a);
  const Strided second = repeats.Bind("src1", b);
  if (check.core.watcher != nullptr)
    WatchLanes(check, repeats, to, first, second, op == Op::kMulAddDst || op == Op::kFusedMulAdd);
  repeats.Map(to, first, second, [&](void* d, const void* x, const void* y, int64_t, int64_t count) {
    (widens ? MapWidening : MapElements)(op, widens ? a.type : type, d, x, y, scalar, count);
  });
}

void Progression(const Call& call, const Lanes& lanes, const Operand& dst, Scalar first, Scalar step) {
  const Checker check(call);
  RequireArithmeticType(check, dst.type);
  const Repeats repeats(check, lanes, BitsOf(dst.type));
  const Strided to = repeats.Bind("dst", dst);
  if (check.core.watcher != nullptr) WatchLanes(check, repeats, to, {}, {});
  repeats.Map(to, {}, {}, [&](void* d, const void*, const void*, int64_t lane, int64_t count) {
    // With a mask, each repeat goes on from the lanes that the ones before it filled.
    const int64_t start = lane / repeats.lanes() * repeats[0].end;
    VisitNumber(dst.type, [&]<class T>() {
      for (int64_t i = 0; i < count; ++i)
        static_cast<T*>(d)[i] = Term(ValueOf<T>(first), ValueOf<T>(step), start + i);
    });
  });
}

void SetDequantScale(const Call& call, float scale) { Checker(call).core.dequant_scale = scale; }

void Cast(const Call& call, RoundMode mode, const Lanes& lanes, const Operand& dst, const Operand& src) {
  const Checker check(call);
  check.RequireRange("the RoundMode", static_cast<int>(mode), 0, static_cast<int>(RoundMode::CAST_ODD));
  const double scale = dst.type == Type::kHalf && src.type == Type::kInt32 ? check.core.dequant_scale : 1;
  const Repeats repeats(check, lanes, std::max(BitsOf(dst.type), BitsOf(src.type)));
  const Strided to = repeats.Bind("dst", dst);
  const Strided from = repeats.Bind("src", src);
  if (check.core.watcher != nullptr) WatchLanes(check, repeats, to, from, {});
  repeats.Map(to, from, {}, [&](void* d, const void* x, const void*, int64_t, int64_t count) {
    if (scale == 1) return CastElements(mode, dst.type, d, src.type, x, count);
    for (int64_t i = 0; i < count; ++i)
      static_cast<Half*>(d)[i] = Narrowed<Half>(static_cast<const int32_t*>(x)[i] * scale);
  });
}

Scalar CastScalar(RoundMode mode, Type to, Type from, Scalar value) {
  Scalar result;
  CastElements(mode, to, &result.bits, from, &value.bits, 1);
  return result;
}

void Compare(const Call& call, CMPMODE mode, const Lanes& lanes, const LocalView& bits, const Operand& a,
             const Operand& b, Scalar scalar) {
  const Checker check(call);
  RequireArithmeticType(check, a.type);
  const Repeats repeats(check, lanes, BitsOf(a.type));
  if (lanes.form == Lanes::Form::kCount && repeats.end() % repeats.lanes() != 0) {
    check.Warn(Rule::kRange, [&] {
      return Concat("count covers ", repeats.end() * BytesOf(a.type),
                    " bytes, but the card compares multiples of 256");
    });
  }
  const Touch result = check.Local("dst", bits, BytesForBits(repeats.end()));
  const Strided first = repeats.Bind("src0", a);
  const Strided second = repeats.Bind("src1", b);

  if (check.core.watcher != nullptr) WatchCompare(check, repeats, result, first, second);

  std::array<RepeatBuffer, 3> buffers{};
  for (int64_t repeat = 0; repeat < repeats.count(); ++repeat) {
    const LaneSet& active = repeats[repeat];
    LoadRepeat(buffers[0], first, repeat, active);
    if (b.view != nullptr) LoadRepeat(buffers[1], second, repeat, active);
    const uint8_t* found = buffers[2].data();
    CompareElements(mode, a.type, buffers[2].data(), buffers[0].data(),
                    b.view != nullptr ? buffers[1].data() : nullptr, scalar, active.end);
    uint8_t* to = result.data + repeat * repeats.lanes() / 8;
    const int64_t whole_bytes = active.dense ? active.end / 8 : 0;
    std::memcpy(to, found, whole_bytes);
    for (int64_t lane = 8 * whole_bytes; lane < active.end; ++lane) {
      if (active.Has(lane)) to[lane / 8] ^= (to[lane / 8] ^ found[lane / 8]) & 1 << lane % 8;
    }
  }
}

void Select(const Call& call, SELMODE mode, const Lanes& lanes, const Operand& dst, const LocalView& bits,
            const Operand& a, const Operand& b, Scalar scalar) {
  const Checker check(call);
  RequireWholeBytes(check, dst.type);
  const Repeats repeats(check, lanes, BitsOf(dst.type));
  const bool reuses_bits = mode == SELMODE::VSEL_CMPMASK_SPR;
  const int64_t bytes = BytesForBits(reuses_bits ? std::min(repeats.end(), repeats.lanes()) : repeats.end());
  // A copy, because the bits often live in the buffer that is being written.
  const Touch source = check.Local("the mask tensor", bits, bytes);
  ThreadScratch scratch;
  auto* choices = scratch.Take<uint8_t>(bytes);
  std::copy_n(source.data, bytes, choices);

  const Strided to = repeats.Bind("dst", dst);
  const Strided first = repeats.Bind("src0", a);
  const int64_t size = BytesOf(dst.type);
  const Strided second = repeats.Bind("src1", b);
  if (check.core.watcher != nullptr) WatchSelect(check, repeats, to, source, reuses_bits, first, second);
  repeats.Map(to, first, second,
              [&](uint8_t* d, const uint8_t* x, const uint8_t* y, int64_t lane, int64_t count) {
                const int64_t step = reuses_bits ? repeats.lanes() : count;
                for (int64_t i = 0; i < count; i += step) {
                  SelectElements(dst.type, d + i * size, choices + (reuses_bits ? 0 : lane / 8), x + i * size,
                                 y != nullptr ? y + i * size : nullptr, scalar, std::min(step, count - i));
                }
              });
}

}  // namespace foothill::ascendc
