/* Foothill's own calls, in libascendcl. They do not exist on an Ascend card. */
#ifndef FOOTHILL_FOOTHILL_FOOTHILL_H_
#define FOOTHILL_FOOTHILL_FOOTHILL_H_

#include "acl/acl_base.h"

#ifdef __cplusplus
extern "C" {
#endif

const char* foothillGetVersion(void);

/* What FOOTHILL_DEVICE chooses: "cpu" or "cuda". Null if it is wrong. It does not look for a GPU. */
const char* foothillGetDeviceType(void);

/* The instruction set that kernels use: "avx512", "avx2", "neon" or "baseline". Null if FOOTHILL_ISA is
 * wrong. */
const char* foothillGetInstructionSet(void);
/* The instruction sets that this machine can run, fastest first; null past the last. */
const char* foothillGetAvailableInstructionSet(int32_t index);
/* Overrides FOOTHILL_ISA. Call it while no work is queued. */
aclError foothillSetInstructionSet(const char* name);

/* How many threads share an operator's work. 0 if FOOTHILL_NUM_THREADS is wrong. */
int32_t foothillGetNumThreads(void);
/* Overrides FOOTHILL_NUM_THREADS. */
aclError foothillSetNumThreads(int32_t count);

/* Lets tensors be in host memory even under FOOTHILL_CHECK=strict, for frameworks with allocators of their
 * own. */
aclError foothillAcceptHostMemory(void);

/* Tells the kernel checker that a framework's own allocation has `size` bytes, and `paddedSize` on the card.
 * Kernels may reach into that padding, which is then neither read nor written. `owner` is for messages, and
 * must last. */
aclError foothillDeclareMemory(const void* pointer, size_t size, size_t paddedSize, const char* owner);
aclError foothillForgetMemory(const void* pointer, size_t size);

/* A stream for work that involves no device. Like the null stream it runs work on the caller, but it needs no
 * context, works in any forked child, and lets threads run side by side. It is never destroyed. */
aclrtStream foothillGetHostStream(void);

/* Another handle for the null stream, for frameworks whose own streams must each have one. It is never
 * destroyed. */
aclrtStream foothillGetNullStreamAlias(uint32_t number);

/* Lends the application's threads to work on the null stream and the host stream. */
typedef struct foothillThreadPool {
  int32_t (*threadCount)(void);
  /* Calls work(context) on at least one and at most `workers` threads, and returns when all have. */
  void (*run)(int32_t workers, void (*work)(void* context), void* context);
} foothillThreadPool;

/* Copies *pool. Null goes back to Foothill's own threads. */
aclError foothillSetThreadPool(const foothillThreadPool* pool);

#ifdef __cplusplus
}
#endif

#endif
