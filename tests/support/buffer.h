#pragma once

#include <cstdint>

namespace foothill::test {

enum class Memory {
  kDevice,         // from aclrtMalloc
  kEndsAtGuard,    // the byte after it faults
  kStartsAtGuard,  // the byte before it faults
};

// Whether FOOTHILL_DEVICE is "cuda".
bool OnCuda();

// The host cannot touch a GPU's memory, so on the CUDA device a buffer has a twin there.
class Buffer {
 public:
  Buffer(int64_t size, Memory memory);
  ~Buffer();
  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  char* data() const { return data_; }
  int64_t size() const { return size_; }
  // What to hand to the library.
  char* device_data() const { return twin_ != nullptr ? twin_ : data_; }
  // Both do nothing without a twin.
  void Upload() const;
  void Download() const;

 private:
  int64_t size_;
  char* data_ = nullptr;
  char* twin_ = nullptr;
  char* mapping_ = nullptr;
  int64_t mapping_size_ = 0;
};

// Throws, with the library's message, unless the status is 0.
void Must(int status);

}  // namespace foothill::test
