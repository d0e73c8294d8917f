#pragma once

#include <cstddef>

namespace foothill {

// Maps exactly `size` bytes, so that a ragged end stays on small pages and the slack costs no addresses. Null
// if the system refuses.
char* MapAligned(size_t size, size_t alignment, int protection);

// Owns the bytes of one block of device or pinned memory.
class Pages {
 public:
  static constexpr size_t kAlignment = 512;

  explicit Pages(size_t size);
  ~Pages();
  Pages(const Pages&) = delete;
  Pages& operator=(const Pages&) = delete;

  // Null if the system refused.
  void* data() const { return data_; }

  // Large blocks then occupy only addresses.
  void GiveBackContents();

 private:
  void* data_ = nullptr;
  char* mapping_ = nullptr;  // null for a small block
  size_t mapping_size_ = 0;
};

}  // namespace foothill
