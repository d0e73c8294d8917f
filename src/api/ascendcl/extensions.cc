#include "core/instruction_set.h"
#include "core/parallel.h"
#include "foothill/foothill.h"
#include "runtime/accelerator.h"
#include "runtime/api_guard.h"
#include "runtime/declared_memory.h"
#include "runtime/memory.h"
#include "runtime/stream_registry.h"

using namespace foothill;

const char* foothillGetVersion() { return FOOTHILL_VERSION; }

const char* foothillGetDeviceType() {
  return GuardValue(__func__, [] { return UsesCuda() ? "cuda" : "cpu"; });
}

const char* foothillGetInstructionSet() {
  return GuardValue(__func__, [] { return NameOf(CurrentInstructionSet()); });
}

const char* foothillGetAvailableInstructionSet(int32_t index) {
  return GuardValue(__func__, [&] {
    const auto& sets = AvailableInstructionSets();
    return index >= 0 && index < std::ssize(sets) ? NameOf(sets[index]) : nullptr;
  });
}

aclError foothillSetInstructionSet(const char* name) {
  return Guard(__func__, [&] { ChooseInstructionSet(&NonNull("name", name)); });
}

int32_t foothillGetNumThreads() {
  return GuardValue(__func__, [] { return ThreadCount(); });
}

aclError foothillSetNumThreads(int32_t count) {
  return Guard(__func__, [&] { SetThreadCount(count); });
}

aclError foothillAcceptHostMemory() {
  return Guard(__func__, [] {
    RequireCpuDevice("a framework whose tensors live in host memory, as torch_npu's do,");
    AcceptHostMemory();
  });
}

aclError foothillDeclareMemory(const void* pointer, size_t size, size_t paddedSize, const char* owner) {
  return Guard(__func__, [&] {
    Check(pointer != nullptr, ACL_ERROR_INVALID_PARAM, "pointer is null");
    Check(size <= paddedSize, ACL_ERROR_INVALID_PARAM, "paddedSize is ", paddedSize, ", but size is ", size);
    DeclareMemory({reinterpret_cast<uintptr_t>(pointer), size, paddedSize, &NonNull("owner", owner)});
  });
}

aclError foothillForgetMemory(const void* pointer, size_t size) {
  return Guard(__func__, [&] {
    Check(ForgetMemory(reinterpret_cast<uintptr_t>(pointer), size), ACL_ERROR_INVALID_PARAM, "no ", size,
          " bytes at ", pointer, " have been declared");
  });
}

aclrtStream foothillGetHostStream() { return HostStreamHandle(); }

aclrtStream foothillGetNullStreamAlias(uint32_t number) { return NullStreamAlias(number); }

aclError foothillSetThreadPool(const foothillThreadPool* pool) {
  return Guard(__func__, [&] { BorrowThreadPool(pool); });
}
