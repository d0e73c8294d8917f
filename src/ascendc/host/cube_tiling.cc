// GetTiling. Most kernels handle no tails, so parts and tiles come out even wherever they can.
#include <algorithm>
#include <tuple>

#include "ascendc/cube_tiling_rules.h"
#include "ascendc/host/refusal.h"
#include "ascendc/tiling/matmul_tiling.h"
#include "core/integer_math.h"

namespace foothill::ascendc {
namespace {

constexpr int32_t kInvalid = ACL_ERROR_INVALID_PARAM;
constexpr int64_t kUsualBaseM = 128;
constexpr int64_t kUsualBaseN = 256;
// Kernels keep two or three copies of a tile that they fetch.
constexpr int64_t kUsualUbTileBytes = 64 << 10;

int64_t BitsOf(const char* setter, int32_t type) {
  switch (static_cast<matmul_tiling::DataType>(type)) {
    using enum matmul_tiling::DataType;
    // clang-format off
    case DT_FLOAT: case DT_INT32: return 32;
    case DT_FLOAT16: case DT_BF16: return 16;
    case DT_INT8: case DT_UINT8: return 8;
    case DT_INT4: return 4;
      // clang-format on
  }
  Check(type == -1, kInvalid, setter, " was given data type ", type, ", which the cube unit does not take");
  return 0;
}

int64_t Given(int32_t value, int64_t otherwise) { return value == -1 ? otherwise : value; }

// M or N, and what has been fixed for it.
struct Side {
  int64_t total;
  int64_t single;  // 0 if it is free
  int64_t step;    // A free share is a multiple of this.

  int64_t ShareFor(int64_t parts) const {
    return std::min(total, single > 0 ? single : RoundUp(DivideRoundingUp(total, parts), step));
  }
  int64_t PartsOf(int64_t share) const { return DivideRoundingUp(total, share); }
};

struct Shares {
  int64_t m;
  int64_t n;
  int64_t parts;
};

Shares ChooseShares(const Side& m, const Side& n, int64_t cores) {
  // Shares that the host has fixed may make more parts than there are cores. Its kernel then takes several.
  const Shares fewest{m.ShareFor(1), n.ShareFor(1), m.PartsOf(m.ShareFor(1)) * n.PartsOf(n.ShareFor(1))};
  Shares most = fewest;
  std::optional<Shares> even;
  // More parts, then squarer ones, then those that cut M.
  const auto rank = [](const Shares& s) { return std::tuple(s.parts, -s.m - s.n, -s.m); };
  for (int64_t down = 1; down <= cores; ++down) {
    for (int64_t across = 1; down * across <= cores; ++across) {
      Shares shares{m.ShareFor(down), n.ShareFor(across), 0};
      shares.parts = m.PartsOf(shares.m) * n.PartsOf(shares.n);
      if (shares.parts > cores) continue;
      if (rank(shares) > rank(most)) most = shares;
      if (m.total % shares.m == 0 && n.total % shares.n == 0 && (!even || rank(shares) > rank(*even)))
        even = shares;
    }
  }
  return even && 2 * even->parts >= most.parts ? *even : most;
}

// The longest side of a tile that divides the share, and is at most `longest`.
int64_t ChooseBase(int64_t share, int64_t longest) {
  const int64_t padded = RoundUp(share, kFractalRows);
  int64_t base = std::clamp(longest / kFractalRows * kFractalRows, kFractalRows, padded);
  while (share == padded && share % base != 0) base -= kFractalRows;
  return base;
}

void ChooseTile(const CubeTilingRequest& request, int64_t bits, TCubeTiling& tiling) {
  const int64_t l0c_bytes = std::min(Given(request.l0c_bytes, kL0CBytes), kL0CBytes);
  const int64_t c_bytes = std::max<int64_t>(BitsOf("SetCType", request.c_type), 16) / 8;
  const int64_t ub_bytes = std::min(Given(request.ub_bytes, kUbBytes), kUbBytes);
  int64_t most_sums = l0c_bytes / kSumBytes;
  if (request.c_goes_to_ub) most_sums = std::min(most_sums, std::min(ub_bytes, kUsualUbTileBytes) / c_bytes);
  const int64_t k_step = std::max<int64_t>(kFractalRows, 8 * kBlockBytes / bits);
  const int64_t longest = 8 * kL0ABytes / bits / Given(request.base.k, k_step);

  const int64_t m =
      Given(request.base.m,
            ChooseBase(tiling.singleCoreM,
                       std::min({kUsualBaseM, longest, most_sums / Given(request.base.n, kFractalRows)})));
  const int64_t n =
      Given(request.base.n, ChooseBase(tiling.singleCoreN, std::min({kUsualBaseN, longest, most_sums / m})));
  // Two buffers in each of L0A and L0B, if they fit.
  const int64_t deepest = 8 * kL0ABytes / 2 / bits / std::max(m, n) / k_step * k_step;
  const int64_t k = Given(request.base.k, std::clamp(deepest, k_step, RoundUp(tiling.singleCoreK, k_step)));
  if (const auto fault = FaultOfTile(m, n, k, bits, l0c_bytes)) Fail(kInvalid, *fault);
  Check(!request.c_goes_to_ub || m * n * c_bytes <= ub_bytes, kInvalid, "a tile of C has ", m * n * c_bytes,
        " bytes, but SetBufferSpace leaves ", ub_bytes, " of UB");
  const int64_t l1_bytes = std::min(Given(request.l1_bytes, kL1Bytes), kL1Bytes);
  const int64_t tiles_bytes = (m + n) * k * bits / 8;
  Check(tiles_bytes <= l1_bytes, kInvalid, "a tile of A and one of B have ", tiles_bytes,
        " bytes, but SetBufferSpace leaves ", l1_bytes, " of L1");

  tiling.baseM = m;
  tiling.baseN = n;
  tiling.baseK = k;
  tiling.stepM = tiling.stepN = tiling.stepKa = tiling.stepKb = 1;
  tiling.depthA1 = tiling.depthB1 = 2 * tiles_bytes <= l1_bytes ? 2 : 1;
  tiling.dbL0A = 2 * m * k * bits <= 8 * kL0ABytes ? 2 : 1;
  tiling.dbL0B = 2 * n * k * bits <= 8 * kL0BBytes ? 2 : 1;
  tiling.dbL0C = 2 * m * n * kSumBytes <= l0c_bytes ? 2 : 1;
}

void CheckSizes(const char* setter, const CubeTilingRequest::Sizes& sizes, int32_t most) {
  for (const int32_t size : {sizes.m, sizes.n, sizes.k}) {
    Check(size == -1 || (size >= 1 && size <= most), kInvalid, setter, " was given ", sizes.m, ", ", sizes.n,
          " and ", sizes.k, ", but each must be from 1 to ", most, ", or -1");
  }
}

TCubeTiling Choose(const CubeTilingRequest& request) {
  constexpr int32_t kLargest = 1 << 30;
  CheckSizes("SetShape", request.shape, kLargest);
  CheckSizes("SetOrgShape", request.whole, kLargest);
  CheckSizes("SetSingleShape", request.single, kLargest);
  CheckSizes("SetFixSplit", request.base, UINT16_MAX);
  Check(request.cores >= 1 && request.cores <= UINT16_MAX, kInvalid, "SetDim was given ", request.cores,
        ", but takes from 1 to 65535");
  const int64_t m = Given(request.shape.m, request.whole.m);
  const int64_t n = Given(request.shape.n, request.whole.n);
  const int64_t k = Given(request.shape.k, request.whole.k);
  Check(std::min({m, n, k}) > 0, kInvalid, "neither SetShape nor SetOrgShape has given M, N and K");

  TCubeTiling tiling;
  tiling.M = Given(request.whole.m, m);
  tiling.N = Given(request.whole.n, n);
  tiling.Ka = Given(request.whole.k, k);
  tiling.Kb = Given(request.whole_kb, k);
  tiling.isBias = request.has_bias ? 1 : 0;
  tiling.iterateOrder = request.goes_n_first ? 1 : 0;
  tiling.foothillBitsOfA = BitsOf("SetAType", request.a_type);
  tiling.foothillBitsOfB = BitsOf("SetBType", request.b_type);
  const int64_t told_bits = std::max(tiling.foothillBitsOfA, tiling.foothillBitsOfB);
  const int64_t bits = told_bits > 0 ? told_bits : 16;

  // A share of an NZ operand starts at a fractal.
  const int64_t step = std::max(kFractalRows, 8 * kBlockBytes / bits);
  const Shares shares =
      ChooseShares({m, Given(request.single.m, 0), Given(request.base.m, kFractalRows)},
                   {n, Given(request.single.n, 0), Given(request.base.n, step)}, request.cores);
  tiling.singleCoreM = shares.m;
  tiling.singleCoreN = shares.n;
  tiling.singleCoreK = std::min(Given(request.single.k, k), k);
  tiling.usedCoreNum = std::min<int64_t>(shares.parts, request.cores);
  ChooseTile(request, bits, tiling);
  return tiling;
}

}  // namespace

bool ChooseCubeTiling(const CubeTilingRequest& request, TCubeTiling& tiling) {
  return Succeeds("GetTiling", [&] { tiling = Choose(request); });
}

}  // namespace foothill::ascendc
