/* The other name under which clients include this operator. */
#include "aclnn_batch_norm_reduce_backward.h"
