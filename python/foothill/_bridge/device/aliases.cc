#include "device/aliases.h"

#include <c10/core/CPUAllocator.h>

#include "device/memory.h"
#include "device/process.h"

namespace foothill::bridge {
namespace {

void ReturnBorrowed(void* owner) { c10::raw::intrusive_ptr::decref(static_cast<c10::StorageImpl*>(owner)); }

// A CPU pointer to a storage's bytes that keeps the storage alive.
c10::DataPtr Borrow(c10::Storage owner, int64_t first_byte = 0) {
  void* data = static_cast<char*>(owner.mutable_data()) + first_byte;
  return {data, owner.unsafeReleaseStorageImpl(), &ReturnBorrowed, c10::kCPU};
}

c10::StorageImpl* LenderOf(const c10::DataPtr& cpu) {
  return cpu.cast_context<c10::StorageImpl>(&ReturnBorrowed);
}

c10::Storage StorageLike(const c10::Storage& like, c10::DataPtr data, c10::Allocator* allocator) {
  return {c10::Storage::use_byte_size_t(), like.nbytes(), std::move(data), allocator, like.resizable()};
}

c10::Storage StorageOnNpu(const c10::Storage& cpu, c10::DeviceIndex device) {
  if (c10::StorageImpl* lender = LenderOf(cpu.data_ptr()))
    return c10::intrusive_ptr<c10::StorageImpl>::reclaim_copy(lender);
  return StorageLike(cpu, LabelAsNpu(Borrow(cpu), cpu.nbytes(), device), &NpuAllocator());
}

at::Tensor TensorLike(const at::Tensor& like, c10::Storage storage, c10::DispatchKey backend) {
  // These keys qualify the values that the bytes stand for.
  constexpr c10::DispatchKeySet kLazyBits(
      {c10::DispatchKey::Conjugate, c10::DispatchKey::Negative, c10::DispatchKey::ZeroTensor});
  const c10::DispatchKeySet keys = c10::DispatchKeySet(backend) | (like.key_set() & kLazyBits);
  auto tensor = at::detail::make_tensor<c10::TensorImpl>(std::move(storage), keys, like.dtype());
  tensor.unsafeGetTensorImpl()->set_sizes_and_strides(like.sizes(), like.strides(), like.storage_offset());
  return tensor;
}

void RequireDense(const at::Tensor& tensor) {
  TORCH_CHECK_NOT_IMPLEMENTED(
      tensor.layout() == c10::kStrided && !tensor.is_nested() && !tensor.is_quantized(),
      "sparse, nested and quantized tensors are not supported on npu");
}

const void* Identity(const at::Tensor& tensor) { return tensor.unsafeGetTensorImpl(); }
const void* Identity(const c10::Storage& storage) { return storage.unsafeGetStorageImpl(); }

}  // namespace

at::Tensor AliasOnNpu(const at::Tensor& cpu, c10::DeviceIndex device) {
  return CpuAliases().Result(cpu, device);
}

void MoveInto(const at::Tensor& npu, const at::Tensor& cpu) {
  const c10::Storage& storage = npu.storage();
  TORCH_CHECK(cpu.is_cpu() && cpu.storage().nbytes() == storage.nbytes(), "the storages differ in size");
  const int64_t format = FormatTag(storage);
  storage.set_data_ptr_noswap(LabelAsNpu(Borrow(cpu.storage()), storage.nbytes(), npu.device().index()));
  FormatTag(storage) = format;
}

void PointInto(const at::Tensor& npu, const at::Tensor& owner, int64_t first_byte) {
  const c10::Storage& whole = owner.storage();
  c10::DataPtr& host = HostBlockOf(whole);
  // `whole` may be resized or moved later, so it too becomes a borrower of its bytes.
  if (!LenderOf(host)) host = Borrow(StorageLike(whole, std::move(host), c10::GetCPUAllocator()));
  const c10::Storage lender(c10::intrusive_ptr<c10::StorageImpl>::reclaim_copy(LenderOf(host)));
  first_byte += static_cast<const char*>(whole.data()) - static_cast<const char*>(lender.data());
  npu.storage().set_data_ptr_noswap(LabelAsNpu(Borrow(lender, first_byte), 0, owner.device().index()));
}

template <class Handle, class Make>
const Handle& CpuAliases::FindOrAdd(c10::SmallVector<Pair<Handle>, kUsualCount>& pairs, const Handle& npu,
                                    Make make) {
  for (size_t i = 0; i < std::min(pairs.size(), kUsualCount); ++i) {
    if (Identity(pairs[i].npu) == Identity(npu)) return pairs[i].cpu;
  }
  if (pairs.size() >= kUsualCount) {
    const auto [place, is_new] = overflow_.try_emplace(Identity(npu), pairs.size());
    if (!is_new) return pairs[place->second].cpu;
  }
  pairs.push_back({npu, make()});
  return pairs.back().cpu;
}

c10::Storage CpuAliases::Of(const c10::Storage& npu) {
  return FindOrAdd(storages_, npu, [&] { return StorageLike(npu, Borrow(npu), c10::GetCPUAllocator()); });
}

at::Tensor CpuAliases::Of(const at::Tensor& npu) {
  return FindOrAdd(tensors_, npu, [&] {
    RequireDense(npu);
    return TensorLike(npu, Of(npu.storage()), c10::DispatchKey::CPU);
  });
}

void CpuAliases::WriteBack() {
  for (auto& [npu, cpu] : storages_) {
    if (LenderOf(cpu.data_ptr())) continue;
    // The kernel moved the alias to a larger buffer.
    npu.set_data_ptr_noswap(LabelAsNpu(Borrow(cpu), cpu.nbytes(), npu.device().index()));
    npu.set_nbytes(cpu.nbytes());
  }
  for (auto& [npu, cpu] : tensors_) {
    c10::TensorImpl& original = *npu.unsafeGetTensorImpl();
    if (LenderOf(cpu.storage().data_ptr()) != npu.storage().unsafeGetStorageImpl()) {
      original.set_storage_keep_dtype(NpuStorage(cpu.storage(), npu.device().index()));
    }
    if (npu.sizes() != cpu.sizes() || npu.strides() != cpu.strides() ||
        npu.storage_offset() != cpu.storage_offset()) {
      original.set_sizes_and_strides(cpu.sizes(), cpu.strides(), cpu.storage_offset());
    }
    if (npu.is_conj() != cpu.is_conj()) npu._set_conj(cpu.is_conj());
  }
}

c10::Storage CpuAliases::NpuStorage(const c10::Storage& cpu, c10::DeviceIndex device) {
  if (LenderOf(cpu.data_ptr())) return StorageOnNpu(cpu, device);
  for (const auto& known : storages_) {
    if (Identity(known.cpu) == Identity(cpu)) return known.npu;
  }
  storages_.push_back({StorageOnNpu(cpu, device), cpu});
  return storages_.back().npu;
}

at::Tensor CpuAliases::Result(const at::Tensor& cpu, c10::DeviceIndex device) {
  for (const auto& known : tensors_) {
    if (known.cpu.is_same(cpu)) return known.npu;
  }
  RequireDense(cpu);
  return TensorLike(cpu, NpuStorage(cpu.storage(), device), c10::DispatchKey::PrivateUse1);
}

}  // namespace foothill::bridge
