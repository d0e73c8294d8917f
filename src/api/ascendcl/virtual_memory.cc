#include "runtime/virtual_memory.h"

#include "acl/acl_rt.h"
#include "runtime/accelerator.h"
#include "runtime/api_guard.h"
#include "runtime/device.h"
#include "runtime/fork.h"

using namespace foothill;

namespace {

constexpr int32_t kInvalid = ACL_ERROR_INVALID_PARAM;

// It names the device, so no context is needed.
void CheckProperties(const aclrtPhysicalMemProp* pointer) {
  RequireCpuDevice("virtual memory");
  const aclrtPhysicalMemProp& prop = NonNull("prop", pointer);
  const auto require = [](const char* field, unsigned value, unsigned lowest, unsigned highest,
                          const char* wanted) {
    Check(value >= lowest && value <= highest, kInvalid, "prop->", field, " is ", value, ", but must be ",
          wanted);
  };
  require("handleType", prop.handleType, 0, 0, "ACL_MEM_HANDLE_TYPE_NONE");
  require("allocationType", prop.allocationType, 0, 0, "ACL_MEM_ALLOCATION_TYPE_PINNED");
  require("memAttr", prop.memAttr, 0, ACL_HBM_MEM_P2P_NORMAL, "an aclrtMemAttr");
  require("location.type", prop.location.type, 1, 1, "ACL_MEM_LOCATION_TYPE_DEVICE");
  CheckDeviceId("prop->location.id", static_cast<int32_t>(prop.location.id));
}

void RequireZero(const char* name, uint64_t value) {
  Check(value == 0, kInvalid, name, " is ", value, ", but must be 0");
}

}  // namespace

aclError aclrtMemGetAllocationGranularity(aclrtPhysicalMemProp* prop, aclrtMemGranularityOptions option,
                                          size_t* granularity) {
  return Guard(__func__, [&] {
    size_t& result = NonNull("granularity", granularity);
    CheckProperties(prop);
    Check(static_cast<unsigned>(option) <= ACL_RT_MEM_ALLOC_GRANULARITY_RECOMMENDED, kInvalid, "option is ",
          static_cast<int>(option), ", but must be the minimum or the recommended granularity");
    result = kGranule;
  });
}

aclError aclrtReserveMemAddress(void** virPtr, size_t size, size_t alignment, void* expectPtr,
                                uint64_t flags) {
  return Guard(__func__, [&] {
    void*& result = NonNull("virPtr", virPtr);
    RequireCpuDevice("virtual memory");
    Check(alignment == 0 || kGranule % alignment == 0, kInvalid, "alignment is ", alignment,
          ", but must be 0, or divide the granularity, ", kGranule);
    Check(expectPtr == nullptr, kInvalid, "expectPtr is not implemented, and must be null");
    Check(flags <= 1, kInvalid, "flags is ", flags, ", but must be a page type, 0 or 1");
    ClaimDevices();
    result = ReserveAddresses(size);
  });
}

aclError aclrtReleaseMemAddress(void* virPtr) {
  return Guard(__func__, [&] { ReleaseAddresses(virPtr); });
}

aclError aclrtMallocPhysical(aclrtDrvMemHandle* handle, size_t size, const aclrtPhysicalMemProp* prop,
                             uint64_t flags) {
  return Guard(__func__, [&] {
    aclrtDrvMemHandle& result = NonNull("handle", handle);
    CheckProperties(prop);
    RequireZero("flags", flags);
    ClaimDevices();
    result = handles::Add(std::make_shared<PhysicalMemory>(size));
  });
}

aclError aclrtFreePhysical(aclrtDrvMemHandle handle) {
  return Guard(__func__, [&] { handles::Remove<PhysicalMemory>("handle", handle); });
}

aclError aclrtMapMem(void* virPtr, size_t size, size_t offset, aclrtDrvMemHandle handle, uint64_t flags) {
  return Guard(__func__, [&] {
    RequireZero("offset", offset);
    RequireZero("flags", flags);
    Map(virPtr, size, handles::Find<PhysicalMemory>("handle", handle));
  });
}

aclError aclrtUnmapMem(void* virPtr) {
  return Guard(__func__, [&] { Unmap(virPtr); });
}
