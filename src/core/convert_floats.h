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

// Repeats an element over a cache line or more, bypassing the cache.
void FillStreamed(void* to, const void* element, int64_t element_size, int64_t bytes);

}  // namespace foothill
