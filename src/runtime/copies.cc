#include "runtime/copies.h"

#include <algorithm>
#include <array>
#include <cstring>
#include <vector>

#include "core/convert.h"
#include "core/error.h"
#include "core/layout.h"
#include "core/overlap.h"
#include "core/parallel.h"
#include "runtime/memory.h"

namespace foothill {
namespace {

constexpr int64_t kChunkBytes = 256 << 10;
constexpr int32_t kInvalid = ACL_ERROR_INVALID_PARAM;

struct KindText {
  const char* name;
  const char* source;
  const char* destination;
};

#define FOOTHILL_KIND_TEXT(kind) \
  KindText { #kind, "src of an " #kind " copy", "dst of an " #kind " copy" }
constexpr std::array kKinds = {
    FOOTHILL_KIND_TEXT(ACL_MEMCPY_HOST_TO_HOST), FOOTHILL_KIND_TEXT(ACL_MEMCPY_HOST_TO_DEVICE),
    FOOTHILL_KIND_TEXT(ACL_MEMCPY_DEVICE_TO_HOST), FOOTHILL_KIND_TEXT(ACL_MEMCPY_DEVICE_TO_DEVICE)};

// Even if a copy fails, some of its rows may have been queued.
struct DrainedAtEnd {
  ~DrainedAtEnd() { queue.Drain(std::nullopt); }

  GpuQueue& queue;
};

void CheckRegion(const char* name, const void* pointer, size_t pitch, size_t width, size_t height) {
  Check(pointer != nullptr, kInvalid, name, " is null");
  size_t span = 0;
  const bool overflows =
      __builtin_mul_overflow(pitch, height - 1, &span) || __builtin_add_overflow(span, width, &span);
  Check(!overflows && span < kMaxExtent, kInvalid, name, " would span more bytes than any memory has");
  CheckBounds(kInvalid, name, pointer, 0, static_cast<int64_t>(span));
}

}  // namespace

ByteCopy ByteCopy::Linear(void* dst, size_t dst_size, const void* src, size_t count, aclrtMemcpyKind kind) {
  Check(count <= dst_size, kInvalid, "count is ", count, " bytes, but destMax is ", dst_size);
  return Pitched(dst, count, src, count, count, 1, kind);
}

ByteCopy ByteCopy::Pitched(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                           size_t height, aclrtMemcpyKind kind) {
  Check(static_cast<unsigned>(kind) <= ACL_MEMCPY_DEVICE_TO_DEVICE, kInvalid, "kind is ",
        static_cast<int>(kind), ", which is not an aclrtMemcpyKind");
  Check(width <= dst_pitch, kInvalid, "width is ", width, " bytes, but dpitch is ", dst_pitch);
  Check(width <= src_pitch, kInvalid, "width is ", width, " bytes, but spitch is ", src_pitch);
  ByteCopy copy;
  if (width == 0 || height == 0) return copy;
  CheckRegion("dst", dst, dst_pitch, width, height);
  CheckRegion("src", src, src_pitch, width, height);
  if (height == 1 || (dst_pitch == width && src_pitch == width)) {
    dst_pitch = src_pitch = width *= height;
    height = 1;
  }
  copy.dst_ = static_cast<std::byte*>(dst);
  copy.src_ = static_cast<const std::byte*>(src);
  copy.dst_pitch_ = static_cast<int64_t>(dst_pitch);
  copy.src_pitch_ = static_cast<int64_t>(src_pitch);
  copy.width_ = static_cast<int64_t>(width);
  copy.height_ = static_cast<int64_t>(height);
  copy.kind_ = kind;
  (copy.from_host() ? CheckOnHost : CheckOnDevice)(kInvalid, kKinds[kind].source, src);
  (copy.to_host() ? CheckOnHost : CheckOnDevice)(kInvalid, kKinds[kind].destination, dst);
  return copy;
}

bool ByteCopy::SidesOverlap() const {
  if (dst_ + SpanOf(dst_pitch_) <= src_ || src_ + SpanOf(src_pitch_) <= dst_) return false;
  const Layout dst{{height_, width_}, {dst_pitch_, 1}};
  const Layout src{{height_, width_}, {src_pitch_, 1}};
  return Overlap({reinterpret_cast<uintptr_t>(dst_), 1, &dst}, {reinterpret_cast<uintptr_t>(src_), 1, &src});
}

ByteCopy ByteCopy::FromSnapshot() const {
  ByteCopy rest = *this;
  rest.snapshot_.reset(new std::byte[width_ * height_]);
  ByteCopy first = *this;
  rest.src_ = first.dst_ = rest.snapshot_.get();
  rest.src_pitch_ = first.dst_pitch_ = width_;
  first.Run();
  return rest;
}

void ByteCopy::Run() const {
  if (height_ == 0) return;
  if (SidesOverlap()) return FromSnapshot().Run();
  const StoreMode mode = StoreModeFor(width_ * height_);
  ParallelRanges(width_ * height_, kChunkBytes, [&](int64_t begin, int64_t end) {
    int64_t column = begin % width_;
    for (int64_t row = begin / width_; begin < end; ++row, column = 0) {
      const int64_t count = std::min(width_ - column, end - begin);
      Convert({dst_ + row * dst_pitch_ + column, ACL_UINT8},
              {const_cast<std::byte*>(src_) + row * src_pitch_ + column, ACL_UINT8}, 1, count, mode);
      begin += count;
    }
  });
}

std::shared_ptr<TaskDetails> ByteCopy::Details(const Stream& stream) const {
  if (!stream.needs_details() || height_ == 0) return nullptr;
  auto details = std::make_shared<TaskDetails>();
  details->arguments = Concat(width_ * height_, " bytes, ", kKinds[kind_].name);
  details->bytes_moved = 2 * width_ * height_;
  details->accesses = {
      {"dst", reinterpret_cast<uintptr_t>(dst_), 1, {{height_, width_}, {dst_pitch_, 1}}, true},
      {"src", reinterpret_cast<uintptr_t>(src_), 1, {{height_, width_}, {src_pitch_, 1}}, false}};
  return details;
}

void ByteCopy::Feed(GpuQueue& queue) const {
  const auto copy = [&](std::byte* to, int64_t to_pitch, const std::byte* from, int64_t from_pitch) {
    if (FindBlock(to) && FindBlock(from)) return queue.Copy(to, to_pitch, from, from_pitch, width_, height_);
    // The program may reuse ordinary memory at once, and CUDA says only that it might be done with it.
    const DrainedAtEnd drained{queue};
    queue.Copy(to, to_pitch, from, from_pitch, width_, height_);
  };
  if (!SidesOverlap()) return copy(dst_, dst_pitch_, src_, src_pitch_);
  // CUDA leaves such a copy undefined.
  std::vector<std::byte> snapshot(width_ * height_);
  copy(snapshot.data(), width_, src_, src_pitch_);
  copy(dst_, dst_pitch_, snapshot.data(), width_);
}

void ByteCopy::Enqueue(const char* call, Stream& stream) const {
  if (height_ == 0) return;
  const bool reads_now = stream.is_asynchronous() && from_host() && !FindBlock(src_) && !stream.capture();
  const auto details = Details(stream);
  if (details && reads_now) details->accesses.pop_back();
  if (GpuQueue* queue = stream.gpu_queue())
    return stream.Enqueue(
        {.call = call, .work = [&] { Feed(*queue); }, .feeds_gpu = true, .details = details});
  // A source too large for a snapshot is read in its turn, while the caller waits.
  const int64_t bytes = width_ * height_;
  const bool takes_snapshot = reads_now && bytes <= Stream::kMostHeldBytes;
  if (takes_snapshot) {
    // The source may be what work that is ordered before this copy is about to fill.
    stream.WaitForOrdinaryMemoryWrites();
    stream.WaitForRoomToHold(bytes);
  }
  stream.Enqueue({.call = call,
                  .work = [copy = takes_snapshot ? FromSnapshot() : *this] { copy.Run(); },
                  .writes_ordinary_memory = !FindBlock(dst_),
                  .held_bytes = takes_snapshot ? bytes : 0,
                  .details = details});
  if (reads_now && !takes_snapshot) stream.Drain();
}

ByteFill::ByteFill(void* dst, size_t dst_size, int32_t value, size_t count)
    : dst_(static_cast<std::byte*>(dst)), value_(value), count_(static_cast<int64_t>(count)) {
  Check(count <= dst_size, kInvalid, "count is ", count, " bytes, but maxCount is ", dst_size);
  if (count > 0) CheckRegion("devPtr", dst, count, count, 1);
}

void ByteFill::Run() const {
  ParallelRanges(count_, kChunkBytes,
                 [&](int64_t begin, int64_t end) { std::memset(dst_ + begin, value_, end - begin); });
}

std::shared_ptr<TaskDetails> ByteFill::Details(const Stream& stream) const {
  if (!stream.needs_details() || count_ == 0) return nullptr;
  return std::make_shared<TaskDetails>(
      TaskDetails{Concat(count_, " bytes"), "", count_, {Access::Bytes("devPtr", dst_, count_, true)}});
}

void ByteFill::Feed(GpuQueue& queue) const {
  if (count_ == 0) return;
  const std::optional<MemoryBlock> block = FindBlock(dst_);
  if (!block) Fail(kInvalid, "devPtr is not memory from aclrtMalloc or aclrtMallocHost");
  if (block->kind == MemoryKind::kDevice) return queue.Fill(dst_, value_, count_);
  queue.Drain(std::nullopt);
  Run();
}

void ByteFill::Enqueue(const char* call, Stream& stream) const {
  if (GpuQueue* queue = stream.gpu_queue()) {
    // An unknown address may be GPU memory that has been freed, which the host must not touch.
    if (count_ > 0 && !FindBlock(dst_)) CheckOnDevice(kInvalid, "devPtr", dst_);
    CheckOnGpu(kInvalid, "devPtr", dst_, stream.device());
    return stream.Enqueue(
        {.call = call, .work = [&] { Feed(*queue); }, .feeds_gpu = true, .details = Details(stream)});
  }
  stream.Enqueue({.call = call,
                  .work = [fill = *this] { fill.Run(); },
                  .writes_ordinary_memory = !FindBlock(dst_),
                  .details = Details(stream)});
}

}  // namespace foothill
