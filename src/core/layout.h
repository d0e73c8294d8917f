#pragma once

#include <boost/container/small_vector.hpp>
#include <cstdint>
#include <cstring>
#include <optional>

namespace foothill {

// The highest rank that the card takes. Shapes up to it need no allocation.
constexpr int kMaxRank = 8;

// Planning copies shapes all the time, so a copy is a few moves of a fixed size, where Boost would call
// memmove.
class Dims : public boost::container::small_vector<int64_t, kMaxRank> {
 public:
  using small_vector::small_vector;
  Dims() {}  // NOLINT(modernize-use-equals-default): with that, Dims() would first be zeroed.
  Dims(const Dims& other) : small_vector() { *this = other; }  // NOLINT(bugprone-copy-constructor-init)

  Dims& operator=(const Dims& other) {
    if (other.size() > kMaxRank) {
      small_vector::operator=(other);
    } else if (this != &other) {
      resize(other.size(), boost::container::default_init);
      std::memcpy(data(), other.data(), kMaxRank * sizeof(int64_t));
    }
    return *this;
  }
};

// Dimensions, by number.
using Order = boost::container::small_vector<int, kMaxRank>;

// Element counts and offsets stay below this, which leaves room to scale them to bytes and add them up.
constexpr int64_t kMaxExtent = int64_t{1} << 56;

inline int64_t Product(const Dims& sizes) {
  int64_t product = 1;
  for (const int64_t size : sizes) product *= size;
  return product;
}

// Where the elements of a view lie, relative to its first one. Strides count elements.
struct Layout {
  Dims sizes;
  Dims strides;

  static Layout Contiguous(const Dims& sizes);

  int rank() const { return static_cast<int>(sizes.size()); }
  int64_t numel() const { return Product(sizes); }
  bool operator==(const Layout&) const = default;

  // The lowest and highest offset of any element, for a view that has some.
  int64_t LowestOffset() const;
  int64_t HighestOffset() const;

  // The same elements in the same order, in as few dimensions as possible.
  Layout Collapsed() const;
  // The distance from each element to the next in row-major order, if it is always the same.
  std::optional<int64_t> FlatStride() const;
  bool IsContiguous() const;

  // Dimensions [begin, end).
  Layout Dimensions(int begin, int end) const;
  Layout Without(int dim) const;
  // Dimension i of the result is dimension order[i] of this.
  Layout Permuted(const Order& order) const;
  // The dimensions from the longest stride to the shortest.
  Order MemoryOrder() const;
  // Repeats elements to fill `shape`, to which `sizes` must broadcast.
  Layout BroadcastTo(const Dims& shape) const;
  // The same elements in the same order, if strides can give them `shape`, which has as many.
  std::optional<Layout> Reshaped(const Dims& shape) const;
};

// NumPy's rule. Empty if the shapes do not broadcast.
std::optional<Dims> BroadcastShapes(const Dims& first, const Dims& second);

}  // namespace foothill
