/* Callers of operator projects include this for what acl_op.h declares. Nothing is compiled at run time. */
#ifndef FOOTHILL_ACL_ACL_OP_COMPILER_H_
#define FOOTHILL_ACL_ACL_OP_COMPILER_H_

#include "acl_op.h"

#endif
