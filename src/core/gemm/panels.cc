// Products of many rows, on BLIS's micro-kernels. BLIS's own driver would pack the operands a second time,
// abort when it is out of memory, and choose slow kernels on processors that are newer than it is.
#include <blis.h>

#include <algorithm>

#include "core/gemm/block.h"
#include "core/instruction_set.h"
#include "core/thread_scratch.h"

namespace foothill {
namespace {

#if defined(__x86_64__)
using Function = decltype(&bli_sgemm_penryn_asm_8x4);
#else
using Function = decltype(&bli_sgemm_armv8a_asm_8x12);
#endif

// Multiplies a panel of `rows` by one of `columns`, in registers.
struct MicroKernel {
  Function function;
  int64_t rows;
  int64_t columns;
  bool is_column_major;  // Then it is given the transposed product.
};

MicroKernel ChooseKernel() {
#if defined(__x86_64__)
  const InstructionSet set = CurrentInstructionSet();
  if (set == InstructionSet::kAvx512) return {bli_sgemm_skx_asm_32x12_l2, 12, 32, true};
  if (set == InstructionSet::kAvx2) return {bli_sgemm_haswell_asm_6x16, 6, 16, false};
  return {bli_sgemm_penryn_asm_8x4, 4, 8, true};
#else
  return {bli_sgemm_armv8a_asm_8x12, 12, 8, true};
#endif
}

// Wide enough that a row-major operand is read several cache lines at a time.
constexpr int64_t kColumnsPerPack = 64;

// One column of tiles, for which the right panel stays in the first-level cache.
void MultiplyStrip(const MicroKernel& kernel, float* left, float* right, ProductShape shape, float* sums,
                   int64_t stride, bool adds) {
  float one = 1;
  float keep = adds ? 1 : 0;
  auxinfo_t hints{};
  hints.a_next = hints.b_next = right;
  const int64_t pitch = PanelPitch(kernel.rows, shape.depth);
  for (int64_t row = 0; row < shape.rows; row += kernel.rows, left += pitch) {
    const int64_t rows = std::min(kernel.rows, shape.rows - row);
    float* to = sums + row * stride;
    if (kernel.is_column_major) {
      kernel.function(shape.columns, rows, shape.depth, &one, right, left, &keep, to, 1, stride, &hints,
                      nullptr);
    } else {
      kernel.function(rows, shape.columns, shape.depth, &one, left, right, &keep, to, stride, 1, &hints,
                      nullptr);
    }
  }
}

}  // namespace

void MultiplyPanels(const Block& block) {
  const MicroKernel kernel = ChooseKernel();
  const Partition chains = Partition::AtMost(block.depth.size(), kLongestChain, 32);
  const auto* plain = std::get_if<Matrix>(&block.right);
  ThreadScratch scratch;
  auto* left =
      scratch.Take<float>(DivideRoundingUp(block.rows, kernel.rows) * PanelPitch(kernel.rows, chains.size));
  auto* right =
      scratch.Take<float>(kColumnsPerPack / kernel.columns * PanelPitch(kernel.columns, chains.size));
  auto* computed = plain != nullptr ? nullptr : scratch.Take<float>(kColumnsPerPack * chains.size);
  for (int64_t chain = 0; chain < chains.count; ++chain) {
    const Range part = chains[chain];
    const Range depth = part.Shifted(block.depth.begin);
    PackPanels(left, kernel.rows, block.left.From(0, part.begin), block.rows, depth.size());
    for (int64_t first = block.columns.begin; first < block.columns.end; first += kColumnsPerPack) {
      const Range columns{first, std::min(first + kColumnsPerPack, block.columns.end)};
      const Matrix source = plain != nullptr ? plain->From(depth.begin, first)
                                             : ReadAsFloats(block.right, depth, columns, computed);
      PackPanels(right, kernel.columns, source.Transposed(), columns.size(), depth.size());
      for (int64_t i = 0; i < columns.size(); i += kernel.columns) {
        MultiplyStrip(kernel, left, right + i / kernel.columns * PanelPitch(kernel.columns, depth.size()),
                      {block.rows, std::min(kernel.columns, columns.size() - i), depth.size()},
                      block.sums + (first - block.columns.begin) + i, block.stride, chain > 0);
      }
    }
  }
}

}  // namespace foothill
