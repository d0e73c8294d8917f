// Stands in for the CUDA header of this name. A copy spoils its target at once, and lands only when waited
// for.
#pragma once

#include <cstddef>

void __pipeline_memcpy_async(void* shared, const void* global, size_t size);
void __pipeline_commit();
void __pipeline_wait_prior(size_t groups_left);
