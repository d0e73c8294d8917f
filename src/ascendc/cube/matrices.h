// A part of a matrix in GM or on the chip: checked once, and then read or written in any layout.
#pragma once

#include <memory>

#include "ascendc/element_types.h"
#include "ascendc/machine/checker.h"
#include "core/convert.h"
#include "core/partition.h"

namespace foothill::ascendc {

// Keeps products of sizes within 64 bits.
constexpr int64_t kLargestSide = 1 << 30;

constexpr int64_t ElementsInBlock(Type type) { return 8 * kBlockBytes / BitsOf(type); }
aclDataType DTypeOf(Type type);

struct Part {
  Part Transposed() const { return {columns, rows}; }
  int64_t size() const { return rows.size() * columns.size(); }

  Range rows;
  Range columns;
};

// Strips of columns lie one after another, and each is row-major. ND is one strip, NZ has many, and the
// fractal layouts of L0A and L0B are made of NZ.
struct MatrixLayout {
  static MatrixLayout Nd(Type type, int64_t pitch) { return {type, pitch, 2 * kLargestSide, 0}; }
  static MatrixLayout Nz(Type type, int64_t rows, int64_t width) {
    return {type, width, width, rows * width};
  }

  int64_t ByteOf(int64_t row, int64_t column) const {
    return (origin + column / strip_width * strip_stride + row * pitch + column % strip_width) *
           BytesOf(type);
  }
  // With the padding.
  int64_t ElementsFor(const Part& part) const {
    return strip_stride == 0 ? part.rows.size() * pitch
                             : DivideRoundingUp(part.columns.size(), strip_width) * strip_stride;
  }

  Type type;
  int64_t pitch;
  int64_t strip_width;
  int64_t strip_stride;
  int64_t origin = 0;
};

// Room for a dense copy.
class Staging {
 public:
  // Uninitialised, and valid until the next call.
  Matrix Take(Type type, const Part& part);

 private:
  std::unique_ptr<uint8_t[]> bytes_;
  int64_t capacity_ = 0;
};

// Making one may pause the core. Its parts, which lie within the one that was checked, may then go to any
// thread.
class CheckedMatrix {
 public:
  enum class Use { kRead, kWrite, kWriteAtomically };

  CheckedMatrix(const Call& call, const char* name, CopyEnd tensor, const MatrixLayout& layout,
                const Part& part, Use use, int64_t alignment = 0);

  // The part that was checked, for the watchers.
  const Touch& touch() const { return touch_; }

  // The part where it lies, if strides can describe it, and otherwise a copy.
  Matrix Read(const Part& part, Staging& staging) const;
  void CopyTo(const Matrix& to, const Part& part) const;
  // These convert `from` to the matrix's type.
  void Write(const Part& part, const Matrix& from) const;
  void WriteAtomically(Core& core, Atomic mode, const Part& part, const Matrix& from) const;

 private:
  using StripVisitor = FunctionRef<void(const Matrix& strip, Range columns)>;
  using RowVisitor = FunctionRef<void(uint8_t* address, const uint8_t* values, int64_t bytes)>;

  Touch TouchOf(const char* name, const LocalView* view, const Part& part) const;
  // `columns` counts from the part's first.
  void ForEachStrip(const Part& part, StripVisitor visit) const;
  void ForEachRow(const Part& part, const Matrix& from, RowVisitor visit) const;
  uint8_t* AddressOf(int64_t row, int64_t column) const {
    return first_ + (layout_.ByteOf(row, column) - first_byte_);
  }

  MatrixLayout layout_;
  int64_t first_byte_;
  uint8_t* first_;
  int64_t bytes_;
  int64_t existing_bytes_;  // Fewer if the part reaches into padding that only the card has.
  std::vector<uint8_t> stand_in_;
  Touch touch_;
};

}  // namespace foothill::ascendc
