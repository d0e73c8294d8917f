// Addresses and memory that are taken apart, and joined by mapping. Arguments are named as in the C calls.
#pragma once

#include <cstddef>
#include <cstdint>
#include <memory>

#include "runtime/handle_table.h"

namespace foothill {

constexpr size_t kGranule = 2 << 20;

// Whole granules. Its mappings share it.
class PhysicalMemory {
 public:
  static constexpr HandleKind kKind = HandleKind::kPhysicalMemory;

  explicit PhysicalMemory(size_t size);
  ~PhysicalMemory();
  PhysicalMemory(const PhysicalMemory&) = delete;
  PhysicalMemory& operator=(const PhysicalMemory&) = delete;

  size_t size() const { return size_; }
  // Makes the same pages appear at `address` too.
  void ShowAt(void* address);

 private:
  size_t size_;
  int64_t offset_;  // in the file that holds all such pages
  bool is_fresh_ = true;
};

// The size is rounded up to whole granules.
void* ReserveAddresses(size_t size);
void ReleaseAddresses(void* begin);

void Map(void* begin, size_t size, std::shared_ptr<PhysicalMemory> memory);
// Waits for all queued work first.
void Unmap(void* begin);

}  // namespace foothill
