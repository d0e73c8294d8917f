#include "runtime/handle_table.h"

#include <array>
#include <mutex>
#include <unordered_map>

#include "aclnn/acl_meta.h"
#include "core/error.h"
#include "core/fork_safe_mutex.h"
#include "runtime/diagnostics/leaks.h"
#include "runtime/fork.h"

namespace foothill::handles {
namespace {

struct KindInfo {
  const char* noun;
  int32_t null_code;
  int32_t invalid_code;
  const char* fate = "has been destroyed";
};

constexpr KindInfo RuntimeKind(const char* noun) {
  return {noun, ACL_ERROR_INVALID_PARAM, ACL_ERROR_RT_INVALID_HANDLE};
}
constexpr KindInfo DescriptorKind(const char* noun) {
  return {noun, ACLNN_ERR_PARAM_NULLPTR, ACLNN_ERR_PARAM_INVALID};
}

constexpr std::array kKinds = {
    RuntimeKind("aclrtContext"),
    RuntimeKind("aclrtStream"),
    RuntimeKind("aclrtEvent"),
    RuntimeKind("aclmdlRI"),
    RuntimeKind("aclrtDrvMemHandle"),
    RuntimeKind("aclrtBinHandle"),
    RuntimeKind("aclrtFuncHandle"),
    RuntimeKind("aclrtArgsHandle"),
    RuntimeKind("aclTensorDesc"),
    RuntimeKind("aclDataBuffer"),
    DescriptorKind("aclTensor"),
    DescriptorKind("aclScalar"),
    DescriptorKind("aclIntArray"),
    DescriptorKind("aclFloatArray"),
    DescriptorKind("aclBoolArray"),
    DescriptorKind("aclTensorList"),
    DescriptorKind("aclScalarList"),
    KindInfo{"aclOpExecutor", ACLNN_ERR_PARAM_NULLPTR, ACLNN_ERR_PARAM_INVALID,
             "has already been launched or destroyed; an executor is single-use unless "
             "aclSetAclOpExecutorRepeatable is called before its first launch"},
};
static_assert(kKinds.size() == static_cast<size_t>(HandleKind::kExecutor) + 1);

// A handle is [tag: 16 bits][serial: 44 bits][0000]. The tags are such that no address looks like one.
constexpr int kTagShift = 48;
constexpr uint64_t kFirstTag = 0x7A00;
constexpr uint64_t kSerialStep = 16;

class Table {
 public:
  using Objects = std::unordered_map<uint64_t, std::shared_ptr<void>>;

  // The caller holds `mutex`.
  Objects::iterator Locate(HandleKind kind, const char* name, const void* handle) {
    if (kind <= HandleKind::kPhysicalMemory) RequireOwnDevices();
    const auto value = reinterpret_cast<uint64_t>(handle);
    if (const auto found = objects.find(value); found != objects.end()) return found;

    const KindInfo& info = kKinds[static_cast<size_t>(kind)];
    Check(handle != nullptr, info.null_code, name, " is null");
    const uint64_t actual_kind = (value >> kTagShift) - kFirstTag;
    if (actual_kind < kKinds.size() && actual_kind != static_cast<uint64_t>(kind)) {
      Fail(info.invalid_code, name, " is an ", kKinds[actual_kind].noun, ", but must be an ", info.noun);
    }
    const bool was_issued = actual_kind == static_cast<uint64_t>(kind) && value <= last_issued &&
                            value % kSerialStep == 0 && handle != Reserved(kind);
    Check(was_issued, info.invalid_code, name, " (", handle, ") is not an ", info.noun,
          " that this process created");
    Fail(info.invalid_code, name, " ", info.fate);
  }

  ForkSafe<BriefMutex> mutex;
  Objects objects;
  uint64_t last_issued = 0;
};

// Never destroyed: clients release handles from static destructors.
auto& tables = *new std::array<Table, kKinds.size()>;

Table& TableOf(HandleKind kind) { return tables[static_cast<size_t>(kind)]; }

}  // namespace

void* AddErased(HandleKind kind, std::shared_ptr<void> object) {
  WatchForLeaks();
  Table& table = TableOf(kind);
  const std::lock_guard lock(table.mutex);
  table.last_issued = (table.last_issued + kSerialStep) | reinterpret_cast<uint64_t>(Reserved(kind));
  table.objects.emplace(table.last_issued, std::move(object));
  return reinterpret_cast<void*>(table.last_issued);
}

std::shared_ptr<void> FindErased(HandleKind kind, const char* name, const void* handle) {
  Table& table = TableOf(kind);
  const std::lock_guard lock(table.mutex);
  return table.Locate(kind, name, handle)->second;
}

std::shared_ptr<void> RemoveErased(HandleKind kind, const char* name, const void* handle) {
  Table& table = TableOf(kind);
  const std::lock_guard lock(table.mutex);
  return std::move(table.objects.extract(table.Locate(kind, name, handle)).mapped());
}

void ReplaceErased(HandleKind kind, const char* name, const void* handle, std::shared_ptr<void> object) {
  Table& table = TableOf(kind);
  const std::lock_guard lock(table.mutex);
  table.Locate(kind, name, handle)->second.swap(object);
}

void* Reserved(HandleKind kind) {
  return reinterpret_cast<void*>((kFirstTag + static_cast<uint64_t>(kind)) << kTagShift);
}

const char* NounOf(HandleKind kind) { return kKinds[static_cast<size_t>(kind)].noun; }

std::vector<const void*> Alive(HandleKind kind) {
  Table& table = TableOf(kind);
  const std::lock_guard lock(table.mutex);
  std::vector<const void*> alive;
  for (const auto& entry : table.objects) alive.push_back(reinterpret_cast<const void*>(entry.first));
  return alive;
}

void Discard(HandleKind kind, const void* handle) {
  Table& table = TableOf(kind);
  const std::lock_guard lock(table.mutex);
  table.objects.erase(reinterpret_cast<uint64_t>(handle));
}

}  // namespace foothill::handles
