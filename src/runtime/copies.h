// Byte copies and fills. Building one checks it; it can then run at once or on a stream.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "acl/acl_rt.h"
#include "runtime/stream.h"

namespace foothill {

class ByteCopy {
 public:
  static ByteCopy Linear(void* dst, size_t dst_size, const void* src, size_t count, aclrtMemcpyKind kind);
  static ByteCopy Pitched(void* dst, size_t dst_pitch, const void* src, size_t src_pitch, size_t width,
                          size_t height, aclrtMemcpyKind kind);

  void Run() const;
  // Null unless the stream needs them.
  std::shared_ptr<TaskDetails> Details(const Stream& stream) const;
  // A host source that is not pinned is read before this returns, because callers reuse it at once.
  void Enqueue(const char* call, Stream& stream) const;

 private:
  ByteCopy() = default;

  int64_t SpanOf(int64_t pitch) const { return (height_ - 1) * pitch + width_; }
  bool from_host() const { return kind_ == ACL_MEMCPY_HOST_TO_DEVICE || kind_ == ACL_MEMCPY_HOST_TO_HOST; }
  bool to_host() const { return kind_ == ACL_MEMCPY_DEVICE_TO_HOST || kind_ == ACL_MEMCPY_HOST_TO_HOST; }
  bool SidesOverlap() const;
  // Reads the source now, and returns the copy that remains to be done.
  ByteCopy FromSnapshot() const;
  void Feed(GpuQueue& queue) const;

  std::byte* dst_ = nullptr;
  const std::byte* src_ = nullptr;
  int64_t dst_pitch_ = 0;
  int64_t src_pitch_ = 0;
  int64_t width_ = 0;
  int64_t height_ = 0;
  aclrtMemcpyKind kind_ = ACL_MEMCPY_HOST_TO_HOST;
  std::shared_ptr<std::byte[]> snapshot_;
};

class ByteFill {
 public:
  ByteFill(void* dst, size_t dst_size, int32_t value, size_t count);

  void Run() const;
  // Null unless the stream needs them.
  std::shared_ptr<TaskDetails> Details(const Stream& stream) const;
  void Enqueue(const char* call, Stream& stream) const;

 private:
  void Feed(GpuQueue& queue) const;

  std::byte* dst_;
  int32_t value_;
  int64_t count_;
};

}  // namespace foothill
