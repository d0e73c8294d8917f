#pragma once

#include <c10/util/Exception.h>

#include "../../../../third_party/acl/inc/acl/acl.h"
#include "npu_log.h"

enum class ErrCode {
  SUC,
  PARAM,
  TYPE,
  VALUE,
  PTR,
  INTERNAL,
  MEMORY,
  NOT_SUPPORT,
  NOT_FOUND,
  UNAVAIL,
  SYSCALL,
  TIMEOUT,
  PERMISSION,
  ACL = 100
};

// The end of a TORCH_CHECK's message.
#define OPS_ERROR(code) ::c10::str(" (error code ", static_cast<int>(code), ")")
#define PTA_ERROR(code) OPS_ERROR(code)

#define NPU_CHECK_ERROR(call, ...)                                                                   \
  do {                                                                                               \
    const auto foothill_status = (call);                                                             \
    TORCH_CHECK(foothill_status == ACL_SUCCESS, #call " failed with status ", foothill_status, ": ", \
                aclGetRecentErrMsg());                                                               \
  } while (false)
