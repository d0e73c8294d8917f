// What every generated aclrtlaunch_<kernel>.h needs.
#pragma once

#include "../../acl/acl_base.h"
#include "host_argument.h"

#ifndef ACLRT_LAUNCH_KERNEL
#define ACLRT_LAUNCH_KERNEL(kernel) aclrtlaunch_##kernel
#endif
