#pragma once

#include <cstdint>

#include "acl/acl_base.h"
#include "core/store_mode.h"

namespace foothill {

// A dense run from one of FloatTypes to another, vectorised.
void ConvertFloats(void* to, aclDataType to_dtype, const void* from, aclDataType from_dtype, int64_t count,
                   StoreMode mode);

// memcpy with streamed stores.
void CopyStreamed(void* to, const void* from, int64_t bytes);

}  // namespace foothill
