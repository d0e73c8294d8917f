#include "support/buffer.h"

#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstdlib>
#include <stdexcept>
#include <string>

#include "acl/acl.h"

namespace foothill::test {

namespace {
const bool kStrict =
    std::getenv("FOOTHILL_CHECK") != nullptr && std::string(std::getenv("FOOTHILL_CHECK")) == "strict";
}

Buffer::Buffer(int64_t size, Memory memory) : size_(size) {
  // Strict mode refuses guarded memory, which is host memory.
  if (memory == Memory::kDevice || kStrict) {
    Must(
        aclrtMalloc(reinterpret_cast<void**>(&data_), std::max<int64_t>(size, 1), ACL_MEM_MALLOC_HUGE_FIRST));
    return;
  }
  const int64_t page = sysconf(_SC_PAGESIZE);
  const int64_t usable = (size + page - 1) / page * page;
  mapping_size_ = usable + 2 * page;
  mapping_ = static_cast<char*>(
      mmap(nullptr, mapping_size_, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0));
  if (mapping_ == MAP_FAILED || mprotect(mapping_ + page, usable, PROT_READ | PROT_WRITE) != 0)
    throw std::bad_alloc();
  data_ = mapping_ + page + (memory == Memory::kEndsAtGuard ? usable - size : 0);
}

Buffer::~Buffer() {
  if (mapping_ != nullptr) {
    munmap(mapping_, mapping_size_);
  } else {
    aclrtFree(data_);
  }
}

void Must(int status) {
  if (status != 0) throw std::runtime_error("status " + std::to_string(status) + ": " + aclGetRecentErrMsg());
}

}  // namespace foothill::test
