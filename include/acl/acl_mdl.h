/* Clients include this directly. Offline models (aclmdl*) are not implemented. */
#ifndef FOOTHILL_ACL_ACL_MDL_H_
#define FOOTHILL_ACL_ACL_MDL_H_

#include "acl_rt.h"

#endif
