#include "ascendc/detail/launch.h"

#include <algorithm>
#include <memory>

#include "ascendc/machine/checker.h"
#include "ascendc/machine/launch_info.h"
#include "ascendc/machine/scheduler.h"
#include "ascendc/watch/footprint.h"
#include "runtime/accelerator.h"
#include "runtime/api_guard.h"
#include "runtime/device.h"
#include "runtime/diagnostics/ordering.h"
#include "runtime/diagnostics/settings.h"
#include "runtime/stream_registry.h"

namespace foothill::ascendc {
namespace {

thread_local uint64_t next_tiling_key = 0;

const char* NameOf(Route route) {
  if (route == Route::kStub) return "ACLRT_LAUNCH_KERNEL";
  if (route == Route::kBinary) return "aclrtLaunchKernelWithConfig";
  return route == Route::kChevrons ? "<<<...>>>" : "ICPU_RUN_KF";
}

// A kernel with no pointer argument may have its addresses in a struct, and GmAlloc's memory is not pinned.
bool MayWriteOrdinaryMemory(const LaunchInfo& launch) {
  const auto& allocations = launch.argument_allocations;
  return !launch.only_device_memory ||
         std::any_of(allocations.begin(), allocations.end(), [](AddressRange range) {
           return !FindBlock(reinterpret_cast<const void*>(range.begin));
         });
}

// For the log and the trace, and for strict mode, which is told what the kernel has used once it has run.
std::shared_ptr<TaskDetails> DetailsOf(const LaunchConfig& config) {
  if (!Diagnostics::Get().needs_task_details()) return nullptr;
  return std::make_shared<TaskDetails>(TaskDetails{.arguments = Concat("blockDim ", config.block_dim),
                                                   .kernel = config.kernel_name,
                                                   .finds_accesses = true});
}

void RunOnStream(const LaunchInfo& launch) {
  CheckBlockCount(launch);
  if (!Diagnostics::Get().strict) return RunBlocks(launch);
  Footprint footprint;
  LaunchInfo watched = launch;
  watched.footprint = &footprint;
  RunBlocks(watched);
  ordering::ReportAccesses(ordering::LastingName("kernel " + launch.kernel_name),
                           footprint.TakeAccesses(launch));
}

// Leaves the exception being handled for the next synchronisation: of the stream if that is a valid one, or
// else of the device.
void RememberForNextWait(aclrtStream handle) {
  for (aclrtStream candidate : {handle, aclrtStream{}}) {
    std::shared_ptr<Stream> stream;
    try {
      stream = FindStream(candidate);
    } catch (const Error&) {
      continue;
    }
    return stream->failures()->RememberCurrentError(nullptr);
  }
}

// Most hosts ignore what a launch returns, and <<<...>>> has no result, so failures are printed as well.
uint32_t Reported(const LaunchConfig& config, FunctionRef<void()> body) {
  const Route route = config.route;
  const int32_t status = Guard(NameOf(route), [&] {
    try {
      body();
    } catch (...) {
      const bool kernel_ran = CurrentError().code() == ACL_ERROR_RT_VECTOR_CORE_EXCEPTION;
      if (route == Route::kChevrons || ((route == Route::kStub || route == Route::kBinary) && kernel_ran))
        RememberForNextWait(config.stream);
      throw;
    }
  });
  if (status == ACL_SUCCESS) return status;
  if (route == Route::kCpuDebug) ExitWithError(RecentErrorMessage());
  if (route != Route::kTry) PrintError(RecentErrorMessage());
  return status;
}

}  // namespace

void SetTilingKey(uint64_t key) { next_tiling_key = key; }

uint32_t RefuseArgument(const LaunchConfig& config, int position) {
  return Reported(config, [&] {
    Fail(ACL_ERROR_RT_PARAM_INVALID, "kernel ", config.kernel_name, ": argument ", position,
         " is passed by value, but was given a null pointer or a value of another type");
  });
}

uint32_t CheckArgumentSizes(const LaunchConfig& config, const BinaryLaunch& launch, const size_t* sizes,
                            size_t count) {
  return Reported(config, [&] {
    Check(launch.argument_count == count, ACL_ERROR_RT_PARAM_INVALID, "kernel ", config.kernel_name,
          " takes ", count, " arguments, but ", launch.argument_count, " were appended");
    for (size_t i = 0; i < count; ++i) {
      Check(launch.sizes[i] >= sizes[i], ACL_ERROR_RT_PARAM_INVALID, "kernel ", config.kernel_name,
            ": argument ", i + 1, " takes ", sizes[i], " bytes, but ", launch.sizes[i], " were appended");
    }
  });
}

uint32_t Launch(const LaunchConfig& config, const BoundKernel& kernel) {
  std::unique_ptr<void, void (*)(void*)> closure(kernel.closure, kernel.destroy);
  return Reported(config, [&] {
    Check(Core::Current() == nullptr, ACL_ERROR_RT_FEATURE_NOT_SUPPORT, "kernel ", config.kernel_name,
          " was launched from inside another kernel");
    RequireCpuDevice("an Ascend C kernel");
    LaunchInfo launch = DescribeLaunch(config.kernel_name, config.block_dim, next_tiling_key);
    BindKernel(launch, kernel);
    if (config.workspace_from_end > 0 && config.workspace_from_end <= kernel.argument_count) {
      launch.workspace = static_cast<uint8_t*>(
          const_cast<void*>(kernel.pointers[kernel.argument_count - config.workspace_from_end]));
    }
    if (config.route != Route::kChevrons) CheckBlockCount(launch);
    if (config.route == Route::kCpuDebug || config.route == Route::kTry) return RunBlocks(launch);

    const std::shared_ptr<Stream> stream = ResolveStream(config.stream);
    const bool writes_ordinary_memory = MayWriteOrdinaryMemory(launch);
    auto work = [launch = std::move(launch), owner = std::shared_ptr<void>(std::move(closure)),
                 prints = stream->is_asynchronous() && !Diagnostics::Get().blocking] {
      try {
        RunOnStream(launch);
      } catch (const Error& error) {
        if (prints) PrintError(error.what());
        throw;
      }
    };
    stream->Enqueue({.call = NameOf(config.route),
                     .work = std::move(work),
                     .writes_ordinary_memory = writes_ordinary_memory,
                     .details = DetailsOf(config)});
  });
}

}  // namespace foothill::ascendc
