#include "device/memory.h"

#include <acl/acl.h>
#include <c10/core/CachingDeviceAllocator.h>
#include <foothill/foothill.h>

#include <array>
#include <atomic>

#include "device/extensions.h"
#include "device/gauge.h"
#include "device/host_blocks.h"
#include "device/process.h"
#include "operators/runtime.h"

namespace foothill::bridge {
namespace {

constexpr size_t kCountedUnit = 512;  // the card's allocator rounds every request up to this
constexpr size_t kCardPadding = 32;   // after adding this

c10::CachingAllocator::StatArray AsOnePool(const Gauge& gauge) {
  c10::CachingAllocator::StatArray pools;
  pools[static_cast<size_t>(c10::CachingAllocator::StatType::AGGREGATE)] = gauge.Report();
  return pools;
}

struct Usage {
  Gauge blocks, bytes;
  std::atomic<int64_t> limit{INT64_MAX}, refusals{0};
};

Usage& UsageOf(c10::DeviceIndex device) {
  static std::array<Usage, kMaxDevices> usage;
  return usage[device];
}

size_t RoundUpToUnit(size_t bytes) { return (bytes + kCountedUnit - 1) / kCountedUnit * kCountedUnit; }

struct NpuBlock {
  // The kernel checker is told where the bytes end, and where they would on the card.
  NpuBlock(c10::DataPtr memory, size_t size, c10::DeviceIndex index)
      : host(std::move(memory)), bytes(host ? size : 0), device(index) {
    if (bytes > 0)
      CheckAcl(foothillDeclareMemory(host.get(), bytes, RoundUpToUnit(bytes + kCardPadding), "PyTorch"));
  }
  NpuBlock(const NpuBlock&) = delete;
  ~NpuBlock() {
    if (bytes > 0) foothillForgetMemory(host.get(), bytes);
  }

  int64_t counted_bytes() const { return static_cast<int64_t>(RoundUpToUnit(bytes)); }

  c10::DataPtr host;
  size_t bytes;
  c10::DeviceIndex device;
  int64_t format = ACL_FORMAT_UNDEFINED;
};

void FreeNpuBlock(void* context) {
  std::unique_ptr<NpuBlock> block(static_cast<NpuBlock*>(context));
  if (block->bytes == 0) return;
  UsageOf(block->device).blocks.Remove(1);
  UsageOf(block->device).bytes.Remove(block->counted_bytes());
  if (IsPreparingLaunch()) KeepUntilLaunched(std::move(block));
}

NpuBlock& BlockOf(const c10::Storage& storage) {
  auto* block = storage.data_ptr().cast_context<NpuBlock>(&FreeNpuBlock);
  TORCH_CHECK(block, "only storage allocated on an npu has a format, or can lend its bytes");
  return *block;
}

class CountingAllocator final : public c10::DeviceAllocator {
 public:
  c10::DataPtr allocate(size_t bytes) override {
    UseDevice();
    const c10::DeviceIndex device = ResolveDevice(-1);
    try {
      return LabelAsNpu(HostBlocks().allocate(bytes), bytes, device);
    } catch (const c10::OutOfMemoryError&) {
      ++UsageOf(device).refusals;
      throw;
    }
  }
  void copy_data(void* to, const void* from, size_t bytes) const override {
    default_copy_data(to, from, bytes);
  }

  bool initialized() override { return DeviceWasUsed(); }
  void emptyCache(c10::MempoolId_t /*pool*/) override { ReleaseIdleBlocks(); }
  // Work is finished when its call returns, so no stream can still be using a freed block.
  void recordStream(const c10::DataPtr& /*block*/, c10::Stream /*stream*/) override {}

  c10::CachingDeviceAllocator::DeviceStats getDeviceStats(c10::DeviceIndex device) override {
    const Usage& usage = UsageOf(ResolveDevice(device));
    c10::CachingDeviceAllocator::DeviceStats stats;
    stats.allocation = stats.active = stats.segment = AsOnePool(usage.blocks);
    stats.allocated_bytes = stats.active_bytes = stats.reserved_bytes = stats.requested_bytes =
        AsOnePool(usage.bytes);
    stats.num_ooms = usage.refusals;
    return stats;
  }
  void resetAccumulatedStats(c10::DeviceIndex device) override {
    Usage& usage = UsageOf(ResolveDevice(device));
    usage.blocks.ResetTotals();
    usage.bytes.ResetTotals();
    usage.refusals = 0;
  }
  void resetPeakStats(c10::DeviceIndex device) override {
    Usage& usage = UsageOf(ResolveDevice(device));
    usage.blocks.ResetPeak();
    usage.bytes.ResetPeak();
  }
  std::pair<size_t, size_t> getMemoryInfo(c10::DeviceIndex device) override {
    const auto used = static_cast<size_t>(UsageOf(ResolveDevice(device)).bytes.current());
    size_t free = 0, total = 0;
    EnterDevice();
    CheckAcl(aclrtGetMemInfo(ACL_HBM_MEM, &free, &total));
    return {free - std::min(free, used), total};
  }
};

}  // namespace

c10::Allocator& NpuAllocator() {
  static auto* const allocator = new CountingAllocator;
  return *allocator;
}

c10::DataPtr LabelAsNpu(c10::DataPtr host, size_t bytes, c10::DeviceIndex device) {
  void* data = host.get();
  const auto counted = data ? static_cast<int64_t>(RoundUpToUnit(bytes)) : 0;
  const Usage& usage = UsageOf(device);
  TORCH_CHECK_WITH(OutOfMemoryError, counted == 0 || counted <= usage.limit - usage.bytes.current(),
                   "NPU out of memory. Tried to allocate ", counted, " bytes, but ", usage.bytes.current(),
                   " are in use of the ", usage.limit.load(), " that the memory fraction allows");
  auto* block = new NpuBlock(std::move(host), bytes, device);
  if (counted != 0) {
    UsageOf(device).blocks.Add(1);
    UsageOf(device).bytes.Add(counted);
  }
  return {data, block, &FreeNpuBlock, c10::Device(kNpu, device)};
}

void LimitMemory(c10::DeviceIndex device, int64_t bytes) { UsageOf(ResolveDevice(device)).limit = bytes; }

bool HasFormatTag(const c10::Storage& storage) {
  return storage.device_type() == kNpu && storage.data_ptr().get_deleter() == &FreeNpuBlock;
}

int64_t& FormatTag(const c10::Storage& storage) { return BlockOf(storage).format; }

c10::DataPtr& HostBlockOf(const c10::Storage& storage) { return BlockOf(storage).host; }

}  // namespace foothill::bridge
