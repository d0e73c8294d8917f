// The product that a Matmul object has been told of: where its matrices lie, and how a part of it is
// computed.
#pragma once

#include <optional>
#include <variant>

#include "ascendc/cube/sums.h"
#include "ascendc/detail/cube_engine.h"

namespace foothill::ascendc {

struct ProductInput {
  CopyEnd tensor() const {
    return std::visit([](const auto& held) { return CopyEnd(held); }, view);
  }
  std::variant<GlobalView, LocalView> view;
  Type type;
  bool transposed;
};

struct Product {
  // Matrices that have been checked for a part of C. Any thread may use them.
  struct Checked {
    CheckedMatrix a;
    CheckedMatrix b;
    std::optional<CheckedMatrix> bias;
    std::optional<CheckedMatrix> scales;
  };

  Part Whole() const { return {{0, m}, {0, n}}; }
  bool is_scaled() const {
    return spec.a.type == Type::kInt8 && spec.c.type != Type::kInt32 && (scale || scales);
  }

  Checked Check(const Checker& check, const Part& part) const;
  void Compute(const Checked& checked, const Part& part, bool adds_bias, Sums& sums) const;
  void Scale(const Checked& checked, Range columns, Sums& sums) const;

  // Of all of C, and of a tile that is written by itself.
  MatrixLayout LayoutOfC(const Checker& check) const;
  MatrixLayout LayoutOfTile(const Part& tile) const;

  MatmulSpec spec = {};
  MatmulPitches pitches = {};
  int64_t m = 0;
  int64_t n = 0;
  int64_t k = 0;
  std::optional<ProductInput> a;
  std::optional<ProductInput> b;
  std::optional<ProductInput> bias;
  std::optional<ProductInput> scales;
  std::optional<uint64_t> scale;
};

}  // namespace foothill::ascendc
