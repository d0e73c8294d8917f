#include "ascendc/cube/matmul_state.h"

#include "ascendc/cube_tiling_rules.h"
#include "ascendc/watch/watch.h"

namespace foothill::ascendc {
namespace {

// A whole product is cut into pieces of about this size, whatever its tiles: packing the factors then costs
// little.
constexpr int64_t kRowsInPiece = 264;
constexpr int64_t kColumnsInPiece = 512;

// A result that the call does not wait for arrives later: in UB like a copy, and in GM from the cube core.
pipe_t PipeOf(const Delivery& delivery, const MatmulSpec& spec) {
  if (delivery.is_awaited || !spec.is_served) return PIPE_ALL;
  return delivery.dst.local != nullptr ? PIPE_MTE2 : PIPE_FIX;
}

}  // namespace

void MatmulState::SetUp(const MatmulSpec& spec, const TCubeTiling& tiling) {
  tiling_ = tiling;
  is_set_up_ = true;
  is_tiling_checked_ = false;
  product.spec = spec;
  product.pitches = {tiling.M, tiling.N, tiling.Ka, tiling.Kb, 0};
  product.m = tiling.singleCoreM;
  product.n = tiling.singleCoreN;
  product.k = tiling.singleCoreK;
  Restart();
}

void MatmulState::Restart() {
  next_tile_ = 0;
  tile_.reset();
  runs_ahead_ = false;
}

void MatmulState::CheckTiling(const Checker& check) const {
  const MatmulSpec& spec = product.spec;
  const int64_t bits = BitsOf(spec.a.type);
  const auto clamped = [](int32_t size) { return std::clamp<int64_t>(size, 0, 1 << 16); };
  if (const auto fault = FaultOfTile(tiling_.baseM, tiling_.baseN, clamped(tiling_.baseK), bits))
    check.Fail(Rule::kTiling, "in the tiling, ", *fault, "; A and B hold ", NameOf(spec.a.type));

  const int64_t in_l1 =
      (clamped(tiling_.depthA1) * tiling_.baseM + clamped(tiling_.depthB1) * tiling_.baseN) *
      clamped(tiling_.baseK) * bits / 8;
  if (in_l1 > kL1Bytes) {
    check.Warn(Rule::kCubeCapacity, [&] {
      return Concat("the tiling's depthA1 and depthB1 keep ", in_l1, " bytes in L1, which holds ", kL1Bytes);
    });
  }
  for (const int32_t told : {tiling_.foothillBitsOfA, tiling_.foothillBitsOfB}) {
    if (told == 0 || told == bits) continue;
    check.Warn(Rule::kTiling, [&] {
      return Concat("the tiling was made for elements of ", told, " bits, but A and B hold ",
                    NameOf(spec.a.type));
    });
  }
  const int64_t cores = check.core.launch.block_count * (spec.is_served ? check.core.kind().vectors : 1);
  if (tiling_.usedCoreNum > cores) {
    check.Warn(Rule::kTiling, kWholeKernel, [&] {
      return Concat("the tiling shares the product among ", tiling_.usedCoreNum, " cores, but blockDim ",
                    check.core.launch.block_count, " gives only ", cores,
                    spec.is_served ? " vector" : " cube", " cores");
    });
  }
}

void MatmulState::RequireReady(const Checker& check) {
  check.Require(
      is_set_up_, Rule::kUninitialised,
      "this object has no tiling: neither REGIST_MATMUL_OBJ nor Init has given it one on this core");
  if (product.spec.is_served) {
    check.Require(check.core.evidence.has_registered_matmuls, Rule::kUninitialised,
                  "no cube core serves this object: it needs REGIST_MATMUL_OBJ, or to be a MatmulImpl");
    UseVectorUnit(check);
    check.Require(check.core.kind().is_mixed(), Rule::kCoreKind, "a Matmul object needs a cube core, but ",
                  DescribeCall(check.core.claim().call), " gives the kernel none");
  } else {
    UseCubeUnit(check);
  }
  if (!std::exchange(is_tiling_checked_, true)) CheckTiling(check);
  const auto& [m, n, ka, kb, nc] = product.pitches;
  if (std::min({product.m, product.n, product.k}) < 1 || std::min({m, n, ka, kb}) < 0 ||
      std::max({product.m, product.n, product.k, m, n, ka, kb, nc}) > kLargestSide) {
    check.Fail(Rule::kTiling, "this core's M, N and K are ", product.m, ", ", product.n, " and ", product.k,
               ", of ", m, ", ", n, " and ", ka, " in all, but each must be from 1 to 2^30");
  }
}

bool MatmulState::ComputeNextTile(const Checker& check, bool accumulates, bool starts_all) {
  RequireReady(check);
  runs_ahead_ = starts_all;
  tile_.reset();
  const Partition down{product.m, tiling_.baseM, DivideRoundingUp(product.m, tiling_.baseM)};
  const Partition across{product.n, tiling_.baseN, DivideRoundingUp(product.n, tiling_.baseN)};
  if (next_tile_ == down.count * across.count) return false;
  const int64_t number = next_tile_++;
  const Part tile = tiling_.iterateOrder == 1
                        ? Part{down[number / across.count], across[number % across.count]}
                        : Part{down[number % down.count], across[number / down.count]};
  if (accumulates) {
    check.Require(sums_.rows() == tile.rows.size() && sums_.columns() == tile.columns.size(), Rule::kTiling,
                  "a tile of ", tile.rows.size(), " x ", tile.columns.size(),
                  " is to be added to the one before, which has ", sums_.rows(), " x ", sums_.columns());
    std::swap(sums_, addend_);
  }
  const Product::Checked checked = product.Check(check, tile);
  product.Compute(checked, tile, !accumulates, sums_);
  if (accumulates) sums_.Add(addend_.values());
  if (product.is_scaled()) {
    scaled_sums_.Reset(sums_.type(), sums_.rows(), sums_.columns());
    Convert(scaled_sums_.values(), sums_.values(), sums_.rows(), sums_.columns());
    product.Scale(checked, tile.columns, scaled_sums_);
  }
  tile_ = tile;
  is_delivered_ = false;
  return true;
}

Atomic MatmulState::AtomicOf(const Checker& check, const Delivery& delivery) const {
  if (delivery.dst.local != nullptr) {
    check.RequireIn("C", *delivery.dst.local, {Memory::kUb, Memory::kL1});
    check.Require(delivery.atomic == 0, Rule::kRange, "enAtomic is ", delivery.atomic,
                  ", but only writes to GM can be atomic");
    return Atomic::kNone;
  }
  check.RequireRange("enAtomic", delivery.atomic, 0, static_cast<int64_t>(Atomic::kMin));
  // SetAtomicAdd acts on the core that calls it, and the cube core does the writing.
  if (delivery.atomic == 0 && !product.spec.is_served) return check.core.atomic_mode;
  return static_cast<Atomic>(delivery.atomic);
}

void MatmulState::WriteTile(const Checker& check, const Delivery& delivery, const Part& tile,
                            int64_t first) const {
  const Sums& sums = product.is_scaled() ? scaled_sums_ : sums_;
  const Atomic mode = AtomicOf(check, delivery);
  const pipe_t pipe = PipeOf(delivery, product.spec);
  OrderAllPipes(check.core);
  if (!delivery.is_sequential)
    return Deliver(check.call, "C", delivery.dst, product.LayoutOfC(check), tile, sums, mode, pipe);
  MatrixLayout layout = product.LayoutOfTile(tile);
  layout.origin = first;
  Deliver(check.call, "C", delivery.dst, layout, {{0, sums.rows()}, {0, sums.columns()}}, sums, mode, pipe);
}

void MatmulState::WriteOnce(const Checker& check, CopyEnd dst, FunctionRef<void()> write) const {
  Core& core = check.core;
  const MatmulSpec& spec = product.spec;
  if (!spec.a.is_shared || !spec.b.is_shared || !spec.is_served || dst.global == nullptr) return write();
  const auto meet = [&] {
    ++core.signals[{Signal::kAmongVectors, Signal::kSharedProductId}];
    core.Wait({Pause::Reason::kAwaitSignal, check.call, 0, Signal::kSharedProductId});
  };
  meet();
  if (core.index % core.kind().vectors == 0) write();
  meet();
}

void MatmulState::DeliverTile(const Checker& check, const Delivery& delivery) {
  RequireReady(check);
  if (runs_ahead_ && is_delivered_) ComputeNextTile(check, false, true);
  if (!tile_) {
    check.Fail(Rule::kTiling, "there is no tile to fetch: ",
               next_tile_ == 0 ? "Iterate has not been called" : Concat("the product has only ", next_tile_));
  }
  const Part tile = *tile_;
  WriteOnce(check, delivery.dst, [&] { WriteTile(check, delivery, tile, 0); });
  is_delivered_ = true;
}

void MatmulState::WriteInLargePieces(const Checker& check, const Delivery& delivery) const {
  const Product::Checked checked = product.Check(check, product.Whole());
  const CheckedMatrix c(check.call, "C", delivery.dst, product.LayoutOfC(check), product.Whole(),
                        CheckedMatrix::Use::kWrite);
  WatchResult(check, PipeOf(delivery, product.spec), c.touch());
  const Partition down = Partition::AtMost(product.m, kRowsInPiece, 24);
  const Partition across = Partition::AtMost(product.n, kColumnsInPiece, 32);
  const auto run = [&](int64_t piece) {
    // Never summed in place: cores may write the same values to the same part of C.
    const Part part{down[piece % down.count], across[piece / down.count]};
    Sums sums;
    product.Compute(checked, part, true, sums);
    if (product.is_scaled()) product.Scale(checked, part.columns, sums);
    c.Write(part, sums.values());
  };
  const SharedWork work{down.count * across.count, run};
  if (work.pieces == 1) return run(0);
  check.core.Wait({.reason = Pause::Reason::kShare, .call = check.call, .work = &work});
}

void MatmulState::DeliverProduct(const Checker& check, const Delivery& delivery) {
  RequireReady(check);
  Restart();
  WriteOnce(check, delivery.dst, [&] {
    if (AtomicOf(check, delivery) == Atomic::kNone && !delivery.is_sequential)
      return WriteInLargePieces(check, delivery);
    for (int64_t first = 0; ComputeNextTile(check, false, false) && tile_;) {
      WriteTile(check, delivery, *tile_, first);
      first += product.LayoutOfTile(*tile_).ElementsFor(*tile_);
    }
  });
  Restart();
}

}  // namespace foothill::ascendc
