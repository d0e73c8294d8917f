// Kernels that are loaded from a file. Here that is a shared library, with an entry for each kernel.
#include <dlfcn.h>

#include <algorithm>
#include <filesystem>
#include <mutex>

#include "acl/acl_rt.h"
#include "ascendc/detail/binary_launch.h"
#include "runtime/api_guard.h"
#include "runtime/handle_table.h"

using namespace foothill;

namespace {

constexpr int32_t kInvalid = ACL_ERROR_INVALID_PARAM;
constexpr size_t kLargestArgument = 1 << 20;

// The library itself stays loaded, since its kernels may still be queued.
struct Binary {
  static constexpr HandleKind kKind = HandleKind::kBinary;

  template <class T>
  void* Own(std::shared_ptr<T> object) {
    const std::lock_guard lock(mutex);
    return owned.emplace_back(T::kKind, handles::Add(std::move(object))).second;
  }

  std::string path;
  void* library = nullptr;
  std::mutex mutex;
  std::vector<std::pair<HandleKind, void*>> owned;
};

struct Function {
  static constexpr HandleKind kKind = HandleKind::kFunction;

  aclrtBinHandle binary;
  uint32_t (*launch)(const ascendc::BinaryLaunch*);
};

struct Arguments {
  static constexpr HandleKind kKind = HandleKind::kKernelArguments;

  std::vector<std::vector<std::byte>> values;
  bool is_final = false;
};

std::vector<std::byte> CopyOf(const void* param, size_t size) {
  Check(size > 0 && size <= kLargestArgument, kInvalid, "paramSize is ", size, ", but must be from 1 to ",
        kLargestArgument);
  const auto* bytes = &NonNull("param", static_cast<const std::byte*>(param));
  return {bytes, bytes + size};
}

}  // namespace

aclError aclrtBinaryLoadFromFile(const char* binPath, aclrtBinaryLoadOptions* options,
                                 aclrtBinHandle* binHandle) {
  return Guard(__func__, [&] {
    aclrtBinHandle& result = NonNull("binHandle", binHandle);
    Check(options == nullptr, ACL_ERROR_FEATURE_UNSUPPORTED, "options must be null");
    const auto binary = std::make_shared<Binary>();
    binary->path = &NonNull("binPath", binPath);
    Check(std::filesystem::is_regular_file(binary->path), ACL_ERROR_INVALID_FILE, "there is no file ",
          binary->path);
    binary->library = dlopen(std::filesystem::absolute(binary->path).c_str(), RTLD_NOW | RTLD_LOCAL);
    if (binary->library == nullptr)
      Fail(ACL_ERROR_INVALID_FILE, binary->path,
           " must come from Foothill's ascendc_fatbin_library: ", dlerror());
    result = handles::Add(binary);
  });
}

aclError aclrtBinaryGetFunction(aclrtBinHandle binHandle, const char* kernelName,
                                aclrtFuncHandle* funcHandle) {
  return Guard(__func__, [&] {
    aclrtFuncHandle& result = NonNull("funcHandle", funcHandle);
    const auto binary = handles::Find<Binary>("binHandle", binHandle);
    void* entry =
        dlsym(binary->library, Concat("foothill_binary_", &NonNull("kernelName", kernelName)).c_str());
    Check(entry != nullptr, kInvalid, binary->path, " has no kernel named ", kernelName);
    result = binary->Own(
        std::make_shared<Function>(Function{binHandle, reinterpret_cast<decltype(Function::launch)>(entry)}));
  });
}

aclError aclrtKernelArgsInit(aclrtFuncHandle funcHandle, aclrtArgsHandle* argsHandle) {
  return Guard(__func__, [&] {
    aclrtArgsHandle& result = NonNull("argsHandle", argsHandle);
    const auto function = handles::Find<Function>("funcHandle", funcHandle);
    result = handles::Find<Binary>("its binary", function->binary)->Own(std::make_shared<Arguments>());
  });
}

aclError aclrtKernelArgsAppend(aclrtArgsHandle argsHandle, void* param, size_t paramSize,
                               aclrtParamHandle* paramHandle) {
  return Guard(__func__, [&] {
    aclrtParamHandle& result = NonNull("paramHandle", paramHandle);
    const auto arguments = handles::Find<Arguments>("argsHandle", argsHandle);
    Check(!arguments->is_final, kInvalid, "aclrtKernelArgsFinalize has already been called on argsHandle");
    result = arguments->values.emplace_back(CopyOf(param, paramSize)).data();
  });
}

aclError aclrtKernelArgsParaUpdate(aclrtArgsHandle argsHandle, aclrtParamHandle paramHandle, void* param,
                                   size_t paramSize) {
  return Guard(__func__, [&] {
    const auto arguments = handles::Find<Arguments>("argsHandle", argsHandle);
    const auto value = std::find_if(arguments->values.begin(), arguments->values.end(),
                                    [&](const auto& bytes) { return bytes.data() == paramHandle; });
    Check(value != arguments->values.end(), kInvalid, "paramHandle is not one of argsHandle's");
    Check(paramSize == value->size(), kInvalid, "paramSize is ", paramSize, ", but the argument has ",
          value->size(), " bytes");
    std::copy_n(CopyOf(param, paramSize).begin(), paramSize, value->begin());
    arguments->is_final = false;
  });
}

aclError aclrtKernelArgsFinalize(aclrtArgsHandle argsHandle) {
  return Guard(__func__, [&] { handles::Find<Arguments>("argsHandle", argsHandle)->is_final = true; });
}

aclError aclrtLaunchKernelWithConfig(aclrtFuncHandle funcHandle, uint32_t blockDim, aclrtStream stream,
                                     aclrtLaunchKernelCfg* cfg, aclrtArgsHandle argsHandle, void* reserve) {
  std::shared_ptr<Function> function;
  std::shared_ptr<Arguments> arguments;
  std::vector<const void*> values;
  std::vector<size_t> sizes;
  const aclError status = Guard(__func__, [&] {
    Check(cfg == nullptr && reserve == nullptr, ACL_ERROR_FEATURE_UNSUPPORTED,
          "cfg and reserve must be null");
    function = handles::Find<Function>("funcHandle", funcHandle);
    arguments = handles::Find<Arguments>("argsHandle", argsHandle);
    Check(arguments->is_final, kInvalid,
          "argsHandle has changed since aclrtKernelArgsFinalize, or that was never called");
    for (const auto& value : arguments->values) {
      values.push_back(value.data());
      sizes.push_back(value.size());
    }
  });
  if (status != ACL_SUCCESS) return status;
  const ascendc::BinaryLaunch launch{blockDim, stream, values.size(), values.data(), sizes.data()};
  return static_cast<aclError>(function->launch(&launch));
}

aclError aclrtBinaryUnLoad(aclrtBinHandle binHandle) {
  return Guard(__func__, [&] {
    const auto binary = handles::Remove<Binary>("binHandle", binHandle);
    const std::lock_guard lock(binary->mutex);
    for (const auto& [kind, handle] : binary->owned) handles::Discard(kind, handle);
  });
}
