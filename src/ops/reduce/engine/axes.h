// How every operator that works along dimensions walks its tensors.
#pragma once

#include <bitset>
#include <cstdint>

#include "core/function_ref.h"
#include "core/partition.h"
#include "core/walk.h"
#include "plan/checks.h"
#include "runtime/frame.h"

namespace foothill {

using DimensionSet = std::bitset<kMaxRank>;

inline DimensionSet Only(int dim) { return DimensionSet().set(dim); }
// Refuses a dimension that x lacks, or that is listed twice. An empty list means all.
DimensionSet DimensionsOf(const Tensor& x, const Dims& dims);

// A line is the elements that differ only in the reduced dimensions. A bundle is some neighbouring lines.
struct Bundle {
  Offsets offsets;
  int64_t first_line;  // in some fixed numbering of all lines
  int64_t lines;
};

// Sorts and merges the dimensions of views, of which the first is the input and is not empty.
class Axes {
 public:
  Axes(const Layouts& views, DimensionSet reduced);

  int64_t length() const { return along_.size * further_.count(); }
  int64_t line_count() const { return beside_.size * outer_.count(); }
  int64_t numel() const { return length() * line_count(); }
  // Whether a vector should hold one element each of neighbouring lines, and not a part of one line.
  bool is_across() const { return is_across_; }
  // Lines are evenly spaced in runs of this many elements; with one reduced dimension, throughout.
  int64_t run_length() const { return along_.size; }
  // Whether a line's elements lie further apart than its neighbours.
  bool lines_are_interleaved() const;

  void LimitBundlesTo(int64_t lines);
  int64_t bundle_size() const { return bundles_.size; }
  int64_t bundle_count() const { return bundles_.count * outer_.count(); }

  // In parallel, and once for each of the parts that the caller cuts lines into.
  void ForEachBundle(int64_t parts, FunctionRef<void(const Bundle&, int64_t part)> visit) const;

  // A row for each line of the bundle, from `position` on.
  Matrix Locate(const Bundle& bundle, int view, const Frame& frame, const Operand& operand,
                int64_t position = 0) const;

 private:
  Axis along_;
  Walk further_;
  Axis beside_;
  Walk outer_;
  bool is_across_;
  Partition bundles_;
};

}  // namespace foothill
