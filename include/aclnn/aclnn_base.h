/* What every aclnn operator's header brings in. */
#ifndef FOOTHILL_ACLNN_ACLNN_BASE_H_
#define FOOTHILL_ACLNN_ACLNN_BASE_H_

#include "acl_meta.h"

/* An output that its reference page prints without const. The const accepts more callers, so it is dropped
 * only on request. */
#ifdef FOOTHILL_EXACT_PROTOTYPES
#define FOOTHILL_OUTPUT aclTensor
#else
#define FOOTHILL_OUTPUT const aclTensor
#endif

#ifdef __cplusplus
extern "C" {
#endif

/* Both are optional. The configuration file is ignored. */
aclnnStatus aclnnInit(const char* configPath);
aclnnStatus aclnnFinalize(void);

#ifdef __cplusplus
}
#endif

#endif
