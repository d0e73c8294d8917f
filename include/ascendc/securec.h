/* The bounded copies that host code for Ascend uses. A refused call writes nothing. */
#pragma once

#include <errno.h>
#include <string.h>

#ifndef EOK
#define EOK 0
#endif
typedef int errno_t;

/* As a template, each gives way to a program's own function of that name. */
#ifdef __cplusplus
#define FOOTHILL_BOUNDED                \
  extern "C++" template <class... None> \
  errno_t
#else
#define FOOTHILL_BOUNDED static inline errno_t
#endif

FOOTHILL_BOUNDED memmove_s(void* dest, size_t destMax, const void* src, size_t count) {
  if (!dest || !src) return EINVAL;
  if (count > destMax) return ERANGE;
  memmove(dest, src, count);
  return EOK;
}

FOOTHILL_BOUNDED memcpy_s(void* dest, size_t destMax, const void* src, size_t count) {
  return memmove_s(dest, destMax, src, count);
}

FOOTHILL_BOUNDED memset_s(void* dest, size_t destMax, int value, size_t count) {
  if (!dest) return EINVAL;
  if (count > destMax) return ERANGE;
  memset(dest, value, count);
  return EOK;
}

#undef FOOTHILL_BOUNDED
