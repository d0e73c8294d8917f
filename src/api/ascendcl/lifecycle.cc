// Start-up, shutdown and the calls that need no device.
#include <atomic>

#include "acl/acl.h"
#include "core/dtype.h"
#include "core/float_mode.h"
#include "runtime/api_guard.h"
#include "runtime/device.h"
#include "runtime/stream_registry.h"

using namespace foothill;

namespace {

enum class Phase { kNotStarted, kInitialized, kFinalized };
std::atomic<Phase> phase = Phase::kNotStarted;

}  // namespace

aclError aclInit(const char* /*configPath*/) {
  return Guard(__func__, [] {
    CheckSettings();
    Check(phase.exchange(Phase::kInitialized) != Phase::kInitialized, ACL_ERROR_REPEAT_INITIALIZE,
          "ACL is already initialised; call aclInit once per process");
  });
}

aclError aclFinalize() {
  return Guard(__func__, [] {
    const Streams streams = AwaitStreams();
    Check(phase.exchange(Phase::kFinalized) != Phase::kFinalized, ACL_ERROR_REPEAT_FINALIZE,
          "ACL has already been finalised");
    ReportFailures(streams);
  });
}

aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion, int32_t* patchVersion) {
  return Guard(__func__, [&] {
    int32_t& major = NonNull("majorVersion", majorVersion);
    int32_t& minor = NonNull("minorVersion", minorVersion);
    int32_t& patch = NonNull("patchVersion", patchVersion);
    major = 1;
    minor = patch = 0;
  });
}

aclError aclrtGetRunMode(aclrtRunMode* runMode) {
  return Guard(__func__, [&] { NonNull("runMode", runMode) = ACL_HOST; });
}

const char* aclGetRecentErrMsg() { return RecentErrorMessage(); }

const char* aclrtGetSocName() { return "Ascend910B1"; }

size_t aclDataTypeSize(aclDataType dataType) { return ElementSize(dataType); }

float aclFloat16ToFloat(aclFloat16 value) { return static_cast<float>(Half{value}); }

aclFloat16 aclFloatToFloat16(float value) {
  const DefaultFloatMode float_mode;
  // Volatile, or the compiler may move the rounding out of that mode.
  const volatile float wide = value;
  const volatile aclFloat16 narrow = Half::From(wide).bits;
  return narrow;
}
