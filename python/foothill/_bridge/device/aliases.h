// Gives the same bytes two labels, npu and CPU, without copying them.
#pragma once

#include <ATen/core/Tensor.h>
#include <c10/util/SmallVector.h>

#include <unordered_map>

namespace foothill::bridge {

// An npu tensor over a CPU tensor's bytes. An alias of an npu storage maps back to that storage.
at::Tensor AliasOnNpu(const at::Tensor& cpu, c10::DeviceIndex device);

// From now on the npu tensor's storage is the CPU tensor's, which has as many bytes.
void MoveInto(const at::Tensor& npu, const at::Tensor& cpu);

// Makes the storage of `npu`, with all its views, use the bytes of `owner`'s from `first_byte` on.
void PointInto(const at::Tensor& npu, const at::Tensor& owner, int64_t first_byte);

// The CPU aliases of one call's arguments. Each npu storage and tensor gets exactly one, so that a CPU kernel
// sees the same overlaps and identities as its caller.
class CpuAliases {
 public:
  c10::Storage Of(const c10::Storage& npu);
  at::Tensor Of(const at::Tensor& npu);

  // Applies what the kernel did to the aliases (resizing, restriding, replacing storage) to the originals.
  void WriteBack();

  // The npu tensor that stands for one of the kernel's results.
  at::Tensor Result(const at::Tensor& cpu, c10::DeviceIndex device);

 private:
  template <class Handle>
  struct Pair {
    Handle npu, cpu;
  };
  static constexpr size_t kUsualCount = 8;

  c10::Storage NpuStorage(const c10::Storage& cpu, c10::DeviceIndex device);
  template <class Handle, class Make>
  const Handle& FindOrAdd(c10::SmallVector<Pair<Handle>, kUsualCount>& pairs, const Handle& npu, Make make);

  c10::SmallVector<Pair<c10::Storage>, kUsualCount> storages_;
  c10::SmallVector<Pair<at::Tensor>, kUsualCount> tensors_;
  std::unordered_map<const void*, size_t>
      overflow_;  // places past kUsualCount, so that long lists stay linear
};

// While it lives, calls on aliases go straight to their kernels: autograd and autocast have had their turn.
class BelowAutograd {
 private:
  c10::impl::ExcludeDispatchKeyGuard guard_{c10::autograd_dispatch_keyset_with_ADInplaceOrView |
                                            c10::autocast_dispatch_keyset};
};

}  // namespace foothill::bridge
