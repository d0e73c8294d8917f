/* Clients include this header without calling anything in it. Its operators are not implemented. */
#include "aclnn/aclnn_base.h"
