#include "support/verify.h"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "foothill/foothill.h"
#include "support/element.h"

namespace foothill::test {
namespace {

// The bytes of every tensor's buffer, gaps included.
class Snapshot {
 public:
  explicit Snapshot(Case& call) {
    for (const Argument& argument : call.arguments()) {
      if (!argument) continue;
      const Buffer& buffer = argument.tensor->buffer();
      entries_.push_back({&argument, &buffer, {buffer.data(), buffer.data() + buffer.size()}});
    }
  }

  void Restore() const {
    for (const Entry& entry : entries_)
      std::copy(entry.bytes.begin(), entry.bytes.end(), entry.buffer->data());
  }

  void RestoreExpectedElements() const {
    for (const Entry& entry : entries_) {
      const Tensor& tensor = *entry.argument->tensor;
      const int64_t size = SizeOf(tensor.dtype());
      for (int64_t i = 0; i < entry.argument->expected_count(); ++i) {
        char* element = tensor.AddressOf(i);
        std::memcpy(element, entry.bytes.data() + (element - entry.buffer->data()), size);
      }
    }
  }

  // The name of a tensor whose buffer has changed, or "".
  std::string FirstChanged() const {
    for (const Entry& entry : entries_) {
      if (!std::equal(entry.bytes.begin(), entry.bytes.end(), entry.buffer->data()))
        return entry.argument->name;
    }
    return "";
  }

 private:
  struct Entry {
    const Argument* argument;
    const Buffer* buffer;
    std::vector<char> bytes;
  };

  std::vector<Entry> entries_;
};

void ExpectRefusedWithHandle(Case& call, Argument& argument, const void* handle, aclnnStatus code,
                             const std::string& text) {
  argument.substitute = handle;
  ExpectRefused(call, code, text);
  argument.substitute.reset();
}

}  // namespace

void ForEachInstructionSet(const std::function<void()>& body) {
  if (OnCuda() || std::getenv("FOOTHILL_ISA") != nullptr) return body();
  const std::string original = foothillGetInstructionSet();
  for (int i = 0; const char* name = foothillGetAvailableInstructionSet(i); ++i) {
    SCOPED_TRACE(name);
    Must(foothillSetInstructionSet(name));
    body();
  }
  Must(foothillSetInstructionSet(original.c_str()));
}

uint64_t WorkspaceSizeOf(const Case& call) {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Must(call.Plan(&size, &executor));
  Must(aclDestroyAclOpExecutor(executor));
  return size;
}

void Execute(const Case& call) {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  Must(call.Plan(&size, &executor));
  const Buffer workspace(static_cast<int64_t>(size), Memory::kEndsAtGuard);
  std::memset(workspace.data(), 0xFF, size);
  workspace.Upload();
  call.ForEachBuffer(&Buffer::Upload);
  Must(call.launch()(size > 0 ? workspace.device_data() : nullptr, size, executor, nullptr));
  call.ForEachBuffer(&Buffer::Download);
}

void Verify(Case& call, const KnownAnswers& known) {
  SCOPED_TRACE(call.Describe());
  call.ComputeReference();
  for (const auto& [name, pattern] : known) {
    call[name].ForgetExpectations();
    for (int64_t i = 0; i < call[name].tensor->count(); ++i)
      call[name].Expect(i, pattern[i % pattern.size()]);
  }
  const Snapshot before(call);
  const int threads = foothillGetNumThreads();
  ForEachInstructionSet([&] {
    Must(foothillSetNumThreads(1));
    Execute(call);
    const Snapshot with_one_thread(call);
    before.Restore();
    Must(foothillSetNumThreads(3));
    Execute(call);
    EXPECT_EQ(with_one_thread.FirstChanged(), "") << "a second run, with more threads, changed the bits";
    EXPECT_EQ(call.FirstMismatch(), "");
    before.RestoreExpectedElements();
    EXPECT_EQ(before.FirstChanged(), "") << "bytes outside the outputs were written";
    before.Restore();
  });
  Must(foothillSetNumThreads(threads));
}

void VerifyRandomCases(int count, const std::function<void(Case&)>& describe, CaseOptions options) {
  // --gtest_random_seed=N with --gtest_shuffle explores other cases; the default is fixed.
  const uint64_t first_seed =
      GTEST_FLAG_GET(shuffle) ? 1000 * testing::UnitTest::GetInstance()->random_seed() : 0;
  for (int i = 0; i < count && !testing::Test::HasFailure(); ++i) {
    options.seed = first_seed + i;
    options.random_layouts = i % 4 != 0;
    options.random_absences = true;
    Case call(options);
    describe(call);
    Verify(call);
  }
}

testing::AssertionResult FailedWith(int status, int code, const std::string& text) {
  const std::string message = aclGetRecentErrMsg();
  if (status == code && message.find(text) != std::string::npos) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "got " << status << " \"" << message << "\", wanted " << code
                                     << " with \"" << text << "\"";
}

void ExpectRefused(Case& call, aclnnStatus code, const std::string& text) {
  const Snapshot before(call);
  uint64_t size = 77;
  aclOpExecutor* executor = nullptr;
  EXPECT_TRUE(FailedWith(call.Plan(&size, &executor), code, text));
  EXPECT_EQ(size, 77);
  EXPECT_EQ(executor, nullptr);
  EXPECT_EQ(before.FirstChanged(), "");
}

void ExpectRefusedWith(Case& call, const std::string& name, TensorSpec spec, const std::string& text) {
  Argument& argument = call[name];
  if (spec.dtype == ACL_DT_UNDEFINED) spec.dtype = argument.tensor->dtype();
  if (spec.shape.empty()) spec.shape = argument.tensor->spec().shape;
  const Tensor replacement(spec, Memory::kEndsAtGuard);
  SCOPED_TRACE("replacing " + name);
  argument.replacement = &replacement;
  ExpectRefused(call, ACLNN_ERR_PARAM_INVALID, text);
  argument.replacement = nullptr;
}

void ExpectRefusedWithValues(Case& call, const std::string& name, const Dims& values,
                             const std::string& text) {
  Argument& argument = call[name];
  const Dims entries = std::exchange(argument.entries, values);
  const int64_t number = std::exchange(argument.number.integer, values.empty() ? 0 : values[0]);
  ExpectRefused(call, ACLNN_ERR_PARAM_INVALID, text);
  argument.entries = entries;
  argument.number.integer = number;
}

void ExpectStreamFailure(Case& call, const std::string& text) {
  const Snapshot before(call);
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  aclrtStream stream = nullptr;
  Must(aclrtCreateStream(&stream));
  Must(call.Plan(&size, &executor));
  const Buffer workspace(static_cast<int64_t>(size), Memory::kDevice);
  EXPECT_EQ(call.launch()(workspace.data(), size, executor, stream), 0);
  EXPECT_TRUE(FailedWith(aclrtSynchronizeStream(stream), ACLNN_ERR_PARAM_INVALID, text));
  EXPECT_EQ(before.FirstChanged(), "");
  Must(aclrtDestroyStream(stream));
}

void ExpectSpoiledArgumentsRefused(Case& call, const std::vector<std::string>& any_shape) {
  uint64_t size = 0;
  aclOpExecutor* executor = nullptr;
  EXPECT_TRUE(FailedWith(call.Plan(nullptr, &executor), ACLNN_ERR_PARAM_NULLPTR, "workspaceSize is null"));
  EXPECT_TRUE(FailedWith(call.Plan(&size, nullptr), ACLNN_ERR_PARAM_NULLPTR, "executor is null"));
  const void* destroyed = Tensor({ACL_FLOAT, {1}}, Memory::kEndsAtGuard).handle();

  for (Argument& argument : call.arguments()) {
    const std::string& name = argument.name;
    const bool is_pointer = argument.kind != Kind::kInteger && !argument.is_member;
    if (is_pointer && argument.required)
      ExpectRefusedWithHandle(call, argument, nullptr, ACLNN_ERR_PARAM_NULLPTR, name + " is null");
    if (is_pointer && argument.kind != Kind::kText) {
      ExpectRefusedWithHandle(
          call, argument, destroyed, ACLNN_ERR_PARAM_INVALID,
          name + (argument.kind == Kind::kTensor ? " has been destroyed" : " is an aclTensor"));
    }
    if (!argument) continue;
    ExpectRefusedWith(call, name, {ACL_UINT1}, "UINT1");
    ExpectRefusedWith(call, name, {ACL_UINT1}, name);
    if (argument.role != Argument::Role::kInput && argument.count() > 1) {
      ExpectRefusedWith(call, name, {.strides = Dims(argument.shape().size(), 0)}, name + " has shape");
    }
    if (std::count(any_shape.begin(), any_shape.end(), name) > 0) continue;
    Dims shape = argument.shape();
    if (shape.empty()) shape = {1};
    shape.back() += 7;
    ExpectRefusedWith(call, name, {.shape = shape},
                      argument.is_member ? name.substr(0, name.find('[')) : name);
  }
}

}  // namespace foothill::test
