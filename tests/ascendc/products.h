// Matrices in double, their layouts by the index formulas, and the reference product.
#pragma once

#include "harness.h"

namespace ascendc_test {

inline int Padded(int size, int multiple = 16) { return (size + multiple - 1) / multiple * multiple; }

template <class T>
constexpr int kC0 = 32 / sizeof(T);

inline int NzIndex(int row, int column, int rows, int c0) {
  return (column / c0 * Padded(rows) + row) * c0 + column % c0;
}

struct Dense {
  // Random values that T holds exactly.
  template <class T>
  static Dense Of(int rows, int columns, unsigned seed) {
    const double range = std::is_integral_v<T> ? 127 : 2;
    Dense matrix{rows, columns, Random(rows * columns, -range, range, seed)};
    for (double& value : matrix.values) value = static_cast<double>(static_cast<T>(value));
    return matrix;
  }

  double operator()(int row, int column) const { return values[row * columns + column]; }

  Dense Transposed() const {
    Dense other{columns, rows, values};
    for (int i = 0; i < rows * columns; ++i) other.values[i] = (*this)(i % rows, i / rows);
    return other;
  }
  Values InNz(int c0) const {
    Values nz(Padded(rows) * Padded(columns, c0));
    for (int i = 0; i < rows * columns; ++i) nz[NzIndex(i / columns, i % columns, rows, c0)] = values[i];
    return nz;
  }

  int rows;
  int columns;
  Values values;
};

// `actual(row, column)` must be a * b + bias, as T holds it.
template <class T>
void ExpectProduct(const Dense& a, const Dense& b, const Values& bias,
                   const std::function<double(int, int)>& actual) {
  const Dense right = b.Transposed();
  for (int row = 0; row < a.rows; ++row) {
    for (int column = 0; column < b.columns; ++column) {
      double sum = bias.empty() ? 0 : bias[column];
      double magnitude = std::abs(sum);
      const double* x = &a.values[row * a.columns];
      const double* y = &right.values[column * a.columns];
      for (int k = 0; k < a.columns; ++k) {
        sum += x[k] * y[k];
        magnitude += __builtin_fabs(x[k] * y[k]);
      }
      const double value = actual(row, column);
      const double rounding = std::is_same_v<T, bfloat16_t> ? 0x1p-8
                              : std::is_same_v<T, half>     ? 0x1p-11
                                                            : 0x1p-24;
      const double allowed =
          std::is_integral_v<T> ? 0 : rounding * std::abs(sum) + 0x1p-25 + 1e-5 * magnitude;
      ASSERT_NEAR(value, sum, allowed) << "row " << row << ", column " << column;
    }
  }
}

class Draws {
 public:
  explicit Draws(unsigned seed) : generator_(seed) {}
  int operator()(int low, int high) { return std::uniform_int_distribution<int>(low, high)(generator_); }
  bool Coin() { return (*this)(0, 1) == 1; }

 private:
  std::mt19937 generator_;
};

}  // namespace ascendc_test
