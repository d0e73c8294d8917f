// The copies that keep a layout, from single elements up.
#include <algorithm>
#include <cstring>

#include "ascendc/element_types.h"
#include "ascendc/kernels/kernels.h"
#include "ascendc/machine/checker.h"
#include "ascendc/watch/footprint.h"
#include "ascendc/watch/watch.h"

namespace foothill::ascendc {
namespace {

constexpr int64_t kMostPieces = 4095;
constexpr int64_t kMostPaddingBytes = 32;

// Equal pieces of bytes, a pitch apart on each side.
struct Transfer {
  int64_t pieces;
  int64_t bytes;
  int64_t src_pitch;
  int64_t dst_pitch;

  int64_t Extent(int64_t pitch) const { return pieces > 0 && bytes > 0 ? (pieces - 1) * pitch + bytes : 0; }
};

bool IsIn(CopyEnd end, Memory memory) {
  return end.local != nullptr && MemoryOf(end.local->position) == memory;
}
bool IsInCubeUnit(CopyEnd end) { return end.local != nullptr && !IsIn(end, Memory::kUb); }

void RequireCubeRoute(const Checker& check, CopyEnd dst, CopyEnd src) {
  if (IsIn(dst, Memory::kL1)
          ? !IsInCubeUnit(src)
          : IsIn(src, Memory::kL1) && (dst.global != nullptr || IsIn(dst, Memory::kBiasTable)))
    return;
  const auto describe = [&](const char* name, CopyEnd end) {
    return end.local != nullptr ? check.Describe(name, *end.local) : "GM";
  };
  check.Fail(Rule::kPosition, "there is no copy from ", describe("src", src), " to ", describe("dst", dst),
             "; LoadData fills L0A and L0B, Fixpipe empties L0C, and the bias table is filled from L1");
}

Touch Resolve(const Checker& check, const char* name, CopyEnd end, int64_t bytes, bool write) {
  if (IsInCubeUnit(end)) return check.OnChip(name, *end.local, 0, bytes);
  if (end.local != nullptr) return check.Local(name, *end.local, bytes);
  check.Require(!end.global->high_nibble, Rule::kAlignment, name, " starts in the middle of a byte of GM");
  return check.AccessGlobal(name, *end.global, 0, bytes, write);
}

void LogAtomically(const Checker& check, const GlobalView& dst, const Touch& from, const Transfer& transfer) {
  Core& core = check.core;
  uint8_t* to = check.Global("dst", dst, 0, transfer.Extent(transfer.dst_pitch));
  const int64_t size = BytesOf(core.atomic_type);
  const bool whole_elements =
      (reinterpret_cast<uintptr_t>(to) | transfer.bytes | (transfer.pieces > 1 ? transfer.dst_pitch : 0)) %
          size ==
      0;
  check.Require(whole_elements, Rule::kAlignment, "an atomic copy must cover whole, aligned elements of ",
                NameOf(core.atomic_type));
  if (core.is_watched())
    WatchCopy(check, {"dst", nullptr, to, from.bytes, from.rows, transfer.dst_pitch}, from, true);
  for (int64_t piece = 0; piece < transfer.pieces && transfer.bytes > 0; ++piece) {
    uint8_t* target = to + piece * transfer.dst_pitch;
    core.atomics.Add(core.atomic_mode, core.atomic_type, target, from.data + piece * transfer.src_pitch,
                     check.Existing(target, transfer.bytes));
  }
  core.wrote_global = true;
  if (core.atomics.IsFull()) core.Wait({Pause::Reason::kReady, check.call});
}

// Kernels mostly walk GM in order, so the start of the next tile can arrive while this one is computed on.
void PrefetchAfter(const uint8_t* tile, int64_t bytes) {
  constexpr int64_t kLine = 64;
  constexpr int64_t kMostBytes = 2048;
  const uintptr_t next = reinterpret_cast<uintptr_t>(tile) + bytes;
  for (int64_t offset = 0; offset < std::min(bytes, kMostBytes); offset += kLine) {
    __builtin_prefetch(reinterpret_cast<const void*>(next + offset), 0, 2);
  }
}

void Move(const Checker& check, CopyEnd dst, CopyEnd src, const Transfer& transfer) {
  if (IsInCubeUnit(dst) || IsInCubeUnit(src)) RequireCubeRoute(check, dst, src);
  const Touch from = Resolve(check, "src", src, transfer.Extent(transfer.src_pitch), false)
                         .InRows(transfer.pieces, transfer.bytes, transfer.src_pitch);
  if (dst.global != nullptr && check.core.atomic_mode != Atomic::kNone) {
    return LogAtomically(check, *dst.global, from, transfer);
  }
  const Touch to = Resolve(check, "dst", dst, transfer.Extent(transfer.dst_pitch), true)
                       .InRows(transfer.pieces, transfer.bytes, transfer.dst_pitch);
  if (check.core.is_watched()) WatchCopy(check, to, from);
  for (int64_t piece = 0; piece < transfer.pieces && transfer.bytes > 0; ++piece) {
    uint8_t* target = to.data + piece * transfer.dst_pitch;
    const uint8_t* source = from.data + piece * transfer.src_pitch;
    std::memmove(target, source, check.Existing(dst.global != nullptr ? target : source, transfer.bytes));
  }
  if (dst.global != nullptr || src.global != nullptr) {
    PrefetchAfter(dst.global != nullptr ? to.data : from.data, transfer.pieces == 1 ? transfer.bytes : 0);
  }
}

// The byte at which an element starts. An index too wild to compute with gives one that is out of any bounds.
int64_t ByteOffset(const Span& tensor, int64_t index, int64_t element_bits) {
  constexpr int64_t kWild = int64_t{1} << 46;
  return (std::clamp(index, -kWild, kWild) * element_bits + (tensor.high_nibble ? 4 : 0)) >> 3;
}

void* ScalarAddress(const Call& call, const LocalView& tensor, int64_t index, int64_t element_bits,
                    ScalarUse use) {
  const Checker check(call);
  const int64_t bytes = BytesForBits(element_bits);
  uint8_t* address = check.LocalBytes("the tensor", tensor, ByteOffset(tensor, index, element_bits), bytes);
  if (check.core.watcher != nullptr) WatchScalar(check, {"the tensor", &tensor, address, bytes}, use);
  return address;
}

}  // namespace

void* ElementAddress(const Call& call, const LocalView& tensor, int64_t index, int64_t element_bits,
                     bool write) {
  return ScalarAddress(call, tensor, index, element_bits, write ? ScalarUse::kWrite : ScalarUse::kRead);
}

void* ElementReference(const Call& call, const LocalView& tensor, int64_t index, int64_t element_bits) {
  return ScalarAddress(call, tensor, index, element_bits, ScalarUse::kEither);
}

void* ElementAddress(const Call& call, const GlobalView& tensor, int64_t index, int64_t element_bits,
                     bool write) {
  const Checker check(call);
  const int64_t bytes = BytesForBits(element_bits);
  const Touch element =
      check.AccessGlobal("the tensor", tensor, ByteOffset(tensor, index, element_bits), bytes, write);
  if (check.core.footprint)
    check.core.footprint->Add(element, write ? FootprintPart::kWrite : FootprintPart::kRead);
  void* address = element.data;
  const bool exists = check.Existing(address, bytes) == bytes;
  if (exists && !check.core.is_scout()) return address;
  check.core.missing_element.assign(bytes, 0);
  if (exists) std::memcpy(check.core.missing_element.data(), address, bytes);
  return check.core.missing_element.data();
}

void ReadTiling(const Call& call, void* tiling, const void* source, size_t offset, size_t bytes) {
  const GlobalView view{{static_cast<uint8_t*>(const_cast<void*>(source))}, FindAllocation(source)};
  const Checker check(call);
  uint8_t* from = check.Global("the tiling", view, offset, bytes);
  if (check.core.footprint)
    WatchPipe(check, PIPE_ALL, {{"the tiling", nullptr, from, static_cast<int64_t>(bytes)}}, {});
  std::memcpy(std::memset(tiling, 0, bytes), from, check.Existing(from, bytes));
}

void CopyElements(const Call& call, CopyEnd dst, CopyEnd src, int64_t count, int64_t element_bits) {
  const Checker check(call);
  check.RequireCount("count", count);
  int64_t bytes = count * element_bits / 8;
  if (element_bits != 4 && bytes % kBlockBytes != 0) {
    check.Warn(Rule::kCopyLength, [&] {
      return Concat(count, " elements are ", bytes, " bytes, which is not a multiple of 32, so only ",
                    bytes - bytes % kBlockBytes, " are copied; DataCopyPad copies any length");
    });
    bytes -= bytes % kBlockBytes;
  }
  Move(check, dst, src, {1, bytes, 0, 0});
}

void CopyBlocks(const Call& call, CopyEnd dst, CopyEnd src, const CopyShape& shape) {
  const Checker check(call);
  check.RequireRange("blockCount", shape.pieces, 0, kMostPieces);
  const int64_t bytes = shape.length * (IsIn(dst, Memory::kBiasTable) ? kBiasBlockBytes : kBlockBytes);
  Move(check, dst, src,
       {shape.pieces, bytes, bytes + shape.src_gap * kBlockBytes, bytes + shape.dst_gap * kBlockBytes});
}

void CopyBytes(const Call& call, CopyEnd dst, CopyEnd src, const CopyShape& shape, const Padding& padding,
               int64_t element_bytes) {
  const Checker check(call);
  check.RequireRange("blockCount", shape.pieces, 0, kMostPieces);
  if (dst.global != nullptr) {
    return Move(check, dst, src,
                {shape.pieces, shape.length, RoundUpToBlock(shape.length) + shape.src_gap * kBlockBytes,
                 shape.length + shape.dst_gap});
  }

  const int64_t left = padding.left * element_bytes;
  const int64_t right = padding.right * element_bytes;
  check.RequireRange("leftPadding, in bytes,", left, 0, kMostPaddingBytes);
  check.RequireRange("rightPadding, in bytes,", right, 0, kMostPaddingBytes);
  const int64_t occupied = RoundUpToBlock(left + shape.length + right);
  const Transfer transfer{shape.pieces, shape.length, shape.length + shape.src_gap,
                          occupied + shape.dst_gap * kBlockBytes};
  if (transfer.Extent(0) == 0) return;
  const Touch source = Resolve(check, "src", src, transfer.Extent(transfer.src_pitch), false);
  const Touch target = check.Local("dst", *dst.local, (shape.pieces - 1) * transfer.dst_pitch + occupied);
  const bool pads = padding.fill && left + right > 0;
  if (check.core.is_watched()) {
    const Touch written{
        "dst",        dst.local,         target.data + (pads ? 0 : left), pads ? occupied : shape.length,
        shape.pieces, transfer.dst_pitch};
    WatchCopy(check, written, source.InRows(shape.pieces, shape.length, transfer.src_pitch));
  }
  const uint8_t* from = source.data;
  uint8_t* to = target.data;

  const auto pad = [&](int64_t begin, int64_t end) {
    for (int64_t byte = begin; byte < end; ++byte)
      to[byte] = padding.value.bits >> byte % element_bytes % 8 * 8;
  };
  for (int64_t piece = 0; piece < shape.pieces; ++piece) {
    if (piece > 0) {
      from += transfer.src_pitch;
      to += transfer.dst_pitch;
    }
    std::memmove(to + left, from, check.Existing(from, shape.length));
    if (pads) {
      pad(0, left);
      pad(left + shape.length, occupied);
    }
  }
}

void FillGlobal(const Call& call, const GlobalView& dst, int64_t count, Type type, Scalar value) {
  const Checker check(call);
  check.Require(type != Type::kInt4, Rule::kType, "int4b_t tensors cannot be filled");
  check.RequireRange("count", count, 0, int64_t{1} << 48);
  UseVectorUnit(check);
  const Touch to = check.AccessGlobal("dst", dst, 0, count * BytesOf(type), true);
  WatchPipe(check, PIPE_ALL, {}, {to});
  MapElements(Op::kFill, type, to.data, nullptr, nullptr, value,
              check.Existing(to.data, to.bytes) / BytesOf(type));
}

void SetAtomic(const Call& call, Atomic mode, Type type) {
  const Checker check(call);
  check.Require(type != Type::kInt4, Rule::kType, "int4b_t has no atomic operations");
  check.core.atomic_mode = mode;
  check.core.atomic_type = type;
}

}  // namespace foothill::ascendc
