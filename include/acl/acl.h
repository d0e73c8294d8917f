/* The ACL runtime. */
#ifndef FOOTHILL_ACL_ACL_H_
#define FOOTHILL_ACL_ACL_H_

#include "acl_mdl.h"
#include "acl_op.h"
#include "acl_rt.h"

#ifdef __cplusplus
extern "C" {
#endif

/* Optional. The configuration file is ignored. A second call returns ACL_ERROR_REPEAT_INITIALIZE. */
aclError aclInit(const char* configPath);
/* Waits for queued work. aclInit may be called again afterwards. */
aclError aclFinalize(void);

aclError aclrtGetVersion(int32_t* majorVersion, int32_t* minorVersion, int32_t* patchVersion);

/* Explains this thread's latest failed call, or is "". Valid until the thread's next failure. */
const char* aclGetRecentErrMsg(void);

#ifdef __cplusplus
}
#endif

#endif
