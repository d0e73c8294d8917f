#include "support/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "acl/acl.h"
#include "foothill/foothill.h"

namespace foothill::test {

namespace {
const bool kStrict =
    std::getenv("FOOTHILL_CHECK") != nullptr && std::string(std::getenv("FOOTHILL_CHECK")) == "strict";

char* AllocateOnDevice(int64_t size) {
  void* data = nullptr;
  Must(aclrtMalloc(&data, std::max<int64_t>(size, 1), ACL_MEM_MALLOC_HUGE_FIRST));
  return static_cast<char*>(data);
}
}  // namespace

bool OnCuda() {
  const char* type = foothillGetDeviceType();
  return type != nullptr && std::string(type) == "cuda";
}

Buffer::Buffer(int64_t size, Memory memory) : size_(size) {
  if (OnCuda()) {
    twin_ = AllocateOnDevice(size);
  } else if (memory == Memory::kDevice ||
             kStrict) {  // Strict mode refuses guarded memory, which is host memory.
    data_ = AllocateOnDevice(size);
    return;
  }
  const int64_t page = sysconf(_SC_PAGESIZE);
  const int64_t usable = (size + page - 1) / page * page;
  mapping_size_ = usable + 2 * page;
  mapping_ = static_cast<char*>(
      mmap(nullptr, mapping_size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (mapping_ == MAP_FAILED) throw std::bad_alloc();
  // qemu refuses a length of 0.
  if (usable > 0 && mprotect(mapping_ + page, usable, PROT_READ | PROT_WRITE) != 0) throw std::bad_alloc();
  data_ = mapping_ + page + (memory == Memory::kEndsAtGuard ? usable - size : 0);
}

Buffer::~Buffer() {
  if (twin_ != nullptr) aclrtFree(twin_);
  if (mapping_ != nullptr) {
    munmap(mapping_, mapping_size_);
  } else {
    aclrtFree(data_);
  }
}

void Buffer::Upload() const {
  if (twin_ != nullptr) Must(aclrtMemcpy(twin_, size_, data_, size_, ACL_MEMCPY_HOST_TO_DEVICE));
}

void Buffer::Download() const {
  if (twin_ != nullptr) Must(aclrtMemcpy(data_, size_, twin_, size_, ACL_MEMCPY_DEVICE_TO_HOST));
}

void Must(int status) {
  if (status != 0) throw std::runtime_error("status " + std::to_string(status) + ": " + aclGetRecentErrMsg());
}

}  // namespace foothill::test
