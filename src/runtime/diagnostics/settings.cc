#include "runtime/diagnostics/settings.h"

#include "core/error.h"
#include "core/machine.h"

namespace foothill {

const Diagnostics& Diagnostics::Get() {
  static const Diagnostics* const settings = [] {
    const std::string check = EnvironmentText("FOOTHILL_CHECK").value_or("default");
    Check(check == "default" || check == "strict", ACL_ERROR_INVALID_PARAM, "FOOTHILL_CHECK is \"", check,
          "\", but must be default or strict");
    // Never destroyed: calls may come from static destructors.
    return new Diagnostics{check == "strict", EnvironmentInteger("ASCEND_LAUNCH_BLOCKING", 0, 1) == 1,
                           EnvironmentInteger("FOOTHILL_LOG", 0, 2).value_or(0),
                           EnvironmentText("FOOTHILL_TRACE").value_or("")};
  }();
  return *settings;
}

}  // namespace foothill
