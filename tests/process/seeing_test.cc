#include <gmock/gmock.h>

#include <filesystem>

#include "cases/quantization.h"
#include "process/child.h"
#include "runtime/fixtures.h"

namespace foothill::test {
namespace {

using testing::ContainsRegex;
using testing::HasSubstr;

void RunSomeWork() {
  Case c({.absent = {"activateScaleOptional", "biasOptional"}});
  DequantBias(c, ACL_FLOAT16, ACL_FLOAT, 3, 8);
  Execute(c);
  const OwnedStream stream;
  char byte = 0;
  Must(aclrtMemsetAsync(&byte, 1, 0, 1, stream));
  ResolveStream(stream)->Enqueue({"kernel<\"a\\b\">\n\xff", [] {}});
  Must(aclrtSynchronizeStream(stream));
  EXPECT_NE(aclrtSetDevice(99), ACL_SUCCESS);
}

TEST(Log, HasALineForEachLaunchCopyAndFailure) {
  const std::string log = WithVariable("FOOTHILL_LOG", "1", RunSomeWork);
  EXPECT_THAT(log, HasSubstr("foothill: aclnnDequantBias | device 0 null stream | x INT32[3, 8], weightScale "
                             "FLOAT32[8], out FLOAT16[3, 8] | dequant_bias on "));
  EXPECT_THAT(log, ContainsRegex(", chunks 1 \\| [0-9]+\\.[0-9] us, [0-9]+\\.[0-9] GB/s\n"));
  EXPECT_THAT(log, HasSubstr("foothill: aclrtMemsetAsync | device 0 stream 1 | 1 bytes | "));
  EXPECT_THAT(log, HasSubstr("foothill: aclrtSetDevice returned 107001: deviceId is 99"));
  EXPECT_THAT(log, testing::Not(HasSubstr("aclCreateTensor")));
  EXPECT_THAT(WithVariable("FOOTHILL_LOG", "2", RunSomeWork), HasSubstr("foothill: aclCreateTensor\n"));
  EXPECT_EQ(WithVariable("FOOTHILL_LOG", "0", RunSomeWork), "");
}

TEST(Trace, IsWholeAndEscapedEvenAfterAnAbruptExit) {
  const std::string path = TemporaryPath("trace.json");
  WithVariable("FOOTHILL_TRACE", path, [] {
    RunSomeWork();
    _exit(testing::Test::HasFailure() ? 1 : 0);
  });
  const std::string trace = TakeFile(path);
  EXPECT_THAT(trace, testing::StartsWith("[{"));
  EXPECT_THAT(trace, testing::EndsWith("}]\n"));
  EXPECT_THAT(
      trace,
      ContainsRegex(
          R"("ph":"X","name":"aclnnDequantBias","pid":[0-9]+,"tid":[0-9]+,"ts":[0-9.]+,"dur":[0-9.]+,)"));
  EXPECT_THAT(trace, HasSubstr(R"("args":{"name":"device 0 stream 1"})"));
  EXPECT_THAT(trace, HasSubstr(R"("name":"kernel<\u0022a\u005cb\u0022>\u000a\u00ff")"));
}

// The traces of a parent that has started the library, and of its two children, by the name given.
std::vector<std::string> TracesOfAFamily(const std::string& name) {
  const std::filesystem::path folder = TemporaryPath("traces");
  std::filesystem::create_directory(folder);
  InChild([&] {
    setenv("FOOTHILL_TRACE", (folder / name).c_str(), 1);
    Must(aclInit(nullptr));
    for (int child = 0; child < 2; ++child) {
      InChild([] {
        Must(aclrtSetDevice(0));
        RunSomeWork();
      });
    }
  });
  std::vector<std::string> traces;
  for (const auto& file : std::filesystem::directory_iterator(folder))
    traces.push_back(TakeFile(file.path()));
  std::filesystem::remove(folder);
  return traces;
}

TEST(Trace, ForkedChildrenGetFilesOfTheirOwnOrShareOneInTurn) {
  const auto is_whole =
      testing::AllOf(testing::StartsWith("[{"), testing::EndsWith("}]\n"), testing::Not(HasSubstr("]\n,")));
  const auto has_work = HasSubstr("aclnnDequantBias");
  const std::vector<std::string> apart = TracesOfAFamily("%p.json");
  EXPECT_THAT(apart, testing::UnorderedElementsAre(testing::Not(has_work), has_work, has_work));
  EXPECT_THAT(apart, testing::Each(is_whole));
  EXPECT_THAT(
      TracesOfAFamily("all.json"),
      testing::ElementsAre(testing::AllOf(is_whole, ContainsRegex("aclnnDequantBias.*aclnnDequantBias"))));
}

TEST(Trace, APathThatCannotBeWrittenIsExplained) {
  InChild([] {
    setenv("FOOTHILL_TRACE", "/no/such/folder/trace.json", 1);
    EXPECT_TRUE(FailedWith(aclrtSetDevice(0), 100003,
                           "FOOTHILL_TRACE is \"/no/such/folder/trace.json\", which cannot be written"));
  });
}

TEST(LaunchBlocking, FinishesWorkAndReportsItsFailureInTheCallThatQueuedIt) {
  WithVariable("ASCEND_LAUNCH_BLOCKING", "1", [] {
    const OwnedStream stream;
    std::vector<char> bytes(1 << 24);
    Must(aclrtMemsetAsync(bytes.data(), bytes.size(), 1, bytes.size(), stream));
    EXPECT_EQ(bytes.back(), 1);

    Case c;
    DynamicQuantV2(c, ACL_FLOAT16, {6, 8}, {2, 5});
    uint64_t size = 0;
    aclOpExecutor* executor = nullptr;
    Must(c.Plan(&size, &executor));
    EXPECT_TRUE(
        FailedWith(c.launch()(nullptr, 0, executor, stream), 161002, "groupIndexOptional ends with 5"));
  });
}

}  // namespace
}  // namespace foothill::test
