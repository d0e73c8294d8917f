#pragma once

#include <cstdint>

#include "acl/acl_base.h"
#include "core/store_mode.h"

namespace foothill {

// A dense run from one of FloatTypes to another, vectorised.
void ConvertFloats(void* to, aclDataType to_dtype, const void* from, aclDataType from_dtype, int64_t count,
                   StoreMode mode);
void NarrowDoubles(float* to, const double* from, int64_t count, StoreMode mode);

// The same to BOOL.
void FindNonZeros(void* to, const void* from, aclDataType from_dtype, int64_t count);

// memcpy with streamed stores. It starts to fetch the caller's next run, which begins `to_next` bytes on.
void CopyStreamed(void* to, const void* from, int64_t bytes, int64_t to_next);

// The same from a dense run of whole words, into rows that are whole cache lines.
void StreamIntoRows(void* to, int64_t to_next, const void* from, int64_t rows, int64_t bytes);

// Repeats an element over a cache line or more.
void FillLongRun(void* to, const void* element, int64_t element_size, int64_t bytes);

}  // namespace foothill
