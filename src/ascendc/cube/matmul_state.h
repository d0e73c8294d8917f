// One Matmul object on one core: its tiling, and the tile that it has come to.
#pragma once

#include "ascendc/cube/product.h"

namespace foothill::ascendc {

class MatmulState {
 public:
  void SetUp(const MatmulSpec& spec, const TCubeTiling& tiling);
  // The next tile is then the first.
  void Restart();

  bool ComputeNextTile(const Checker& check, bool accumulates, bool starts_all);
  void DeliverTile(const Checker& check, const Delivery& delivery);
  void DeliverProduct(const Checker& check, const Delivery& delivery);

  const TCubeTiling& tiling() const { return tiling_; }
  bool is_set_up() const { return is_set_up_; }

  Product product;

 private:
  void RequireReady(const Checker& check);
  void CheckTiling(const Checker& check) const;
  Atomic AtomicOf(const Checker& check, const Delivery& delivery) const;
  // `first` is where a tile that is written by itself starts, in elements.
  void WriteTile(const Checker& check, const Delivery& delivery, const Part& tile, int64_t first) const;
  void WriteInLargePieces(const Checker& check, const Delivery& delivery) const;
  // Calls `write`, or if the group's vector cores share the product, has one of them do so.
  void WriteOnce(const Checker& check, CopyEnd dst, FunctionRef<void()> write) const;

  TCubeTiling tiling_;
  bool is_set_up_ = false;
  bool is_tiling_checked_ = false;

  int64_t next_tile_ = 0;
  std::optional<Part> tile_;  // The one that `sums_` holds, while GetTensorC may take it.
  bool is_delivered_ = false;
  bool runs_ahead_ = false;  // After Iterate<false>, each GetTensorC takes the next tile.
  Sums sums_;
  Sums scaled_sums_;
  Sums addend_;
};

}  // namespace foothill::ascendc
