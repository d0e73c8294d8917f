// The number type of the float64 references.
#pragma once

#include <algorithm>
#include <cmath>
#include <vector>

namespace foothill::test {

// A value, and the summed magnitudes of the terms that made it, which sets how far a result may stray from
// it.
struct Real {
  Real(double exact = 0) : value(exact), magnitude(std::abs(exact)) {}
  Real(double exact, double terms) : value(exact), magnitude(terms) {}

  friend Real operator+(Real a, Real b) { return {a.value + b.value, a.magnitude + b.magnitude}; }
  friend Real operator-(Real a, Real b) { return {a.value - b.value, a.magnitude + b.magnitude}; }
  friend Real operator*(Real a, Real b) { return {a.value * b.value, a.magnitude * b.magnitude}; }
  friend Real operator/(Real a, double b) { return {a.value / b, a.magnitude / std::abs(b)}; }
  Real& operator+=(Real other) { return *this = *this + other; }

  double value;
  double magnitude;
};

using Reals = std::vector<Real>;

// A value that leaves no room beyond the rounding to the output's type.
inline Real Exactly(double value) { return {value, 0}; }

// A value that may be 4 units in the last place of float32 off, the rounding to float32 included.
inline Real Closely(double value) {
  const int exponent = std::isnormal(value) ? std::max(std::ilogb(value), -126) : -126;
  return {value, std::ldexp(3.5e5, exponent - 23)};
}

}  // namespace foothill::test
