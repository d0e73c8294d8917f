// What a TCubeTiling must keep to, for the host that chooses one and the kernel that uses it.
#pragma once

#include <optional>
#include <string>

#include "ascendc/detail/chip.h"
#include "core/error.h"

namespace foothill::ascendc {

constexpr int64_t kSumBytes = 4;

// What is wrong with a tile, if anything.
inline std::optional<std::string> FaultOfTile(int64_t m, int64_t n, int64_t k, int64_t element_bits,
                                              int64_t l0c_bytes = kL0CBytes) {
  if (m <= 0 || n <= 0 || m % kFractalRows != 0 || n % kFractalRows != 0)
    return Concat("baseM is ", m, " and baseN ", n, ", but both must be positive multiples of 16");
  if (m * n > l0c_bytes / kSumBytes)
    return Concat("baseM x baseN is ", m, " x ", n, ", but L0C holds ", l0c_bytes / kSumBytes, " sums");
  if (m * k * element_bits > 8 * kL0ABytes)
    return Concat("baseM x baseK is ", m, " x ", k, ", but L0A holds ", 8 * kL0ABytes / element_bits,
                  " elements of A");
  if (k * n * element_bits > 8 * kL0BBytes)
    return Concat("baseK x baseN is ", k, " x ", n, ", but L0B holds ", 8 * kL0BBytes / element_bits,
                  " elements of B");
  return std::nullopt;
}

}  // namespace foothill::ascendc
