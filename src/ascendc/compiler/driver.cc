// The command lines of foothill-ascendc, ccec and bisheng.
#include <cstdio>
#include <iterator>
#include <sstream>

#include "compile.h"

namespace foothill::tools {
namespace {

constexpr const char* kUsage =
    "usage: foothill-ascendc [--launch-headers DIRECTORY] [--binary] COMPILER ARGUMENTS...\n"
    "Compiles Ascend C sources that use <<<...>>> or need aclrtlaunch_<kernel> functions.";

// What ccec and bisheng are: a compiler that knows where Ascend C's headers and libraries lie.
bool ActAsDeviceCompiler(const Words& arguments) {
  const auto has = [&](std::string_view option) {
    return std::count(arguments.begin(), arguments.end(), option) > 0;
  };
  if (has("--cce-build-static-lib")) {
    const auto output = std::find(arguments.begin(), arguments.end() - 1, "-o");
    if (output == arguments.end() - 1) Fail("--cce-build-static-lib needs -o LIBRARY");
    Words archive = {"ar", "crs", output[1]};
    std::copy_if(arguments.begin(), arguments.end(), std::back_inserter(archive),
                 [](const std::string& word) { return word.ends_with(".o"); });
    return Succeeds(archive);
  }
  Words command = HostCompiler();
  // A build may have chosen this very program as its compiler.
  if (IsOneOf(fs::path(command.back()).filename().string(), {"ccec", "bisheng"})) command = {"c++"};
  const fs::path root = InstallRoot();
  const bool links = std::any_of(arguments.begin(), arguments.end(),
                                 [](const std::string& word) { return !word.starts_with('-'); }) &&
                     !has("-c") && !has("-S") && !has("-E") && !has("-fsyntax-only");
  Append(command, {"-std=gnu++17", "-fno-strict-aliasing", "-Wno-unknown-pragmas"});
  // Builds name libraries before sources, and Debian's g++, unlike the device compiler, would drop those.
  if (links) command.emplace_back("-Wl,--no-as-needed");
  Append(command, arguments);
  command.push_back("-I" + (root / "include").string());
  const std::string libraries = root / "lib64";
  if (links)
    Append(command, {"-L" + libraries, "-Xlinker", "-rpath=" + libraries, "-lfoothill_ascendc",
                     "-ltiling_api", "-lascendcl"});
  return Compile(command, {}, {});
}

bool Run(Words words) {
  const auto take = [&] {
    if (words.empty()) Fail(kUsage);
    std::string first = words.front();
    words.erase(words.begin());
    return first;
  };
  fs::path headers;
  rewriter::Options options;
  while (words.empty() || words.front().starts_with('-')) {
    const std::string option = take();
    if (option == "--as-device-compiler") return ActAsDeviceCompiler(words);
    if (option == "--launch-headers") {
      headers = take();
    } else if (option == "--binary") {
      options.is_binary = true;
    } else if (option == "--operator-kernel") {  // From foothill-opbuild: FILE NAME ENTRY PARAMETERS
      rewriter::OperatorKernel kernel{.file = take(), .name = take(), .entry = take()};
      std::istringstream names(take());
      kernel.parameters.assign(std::istream_iterator<std::string>(names), {});
      options.operator_kernel = kernel;
    } else {
      Fail(kUsage);
    }
  }
  return Compile(words, headers, options);
}

}  // namespace
}  // namespace foothill::tools

int main(int argc, char** argv) try {
  return foothill::tools::Run({argv + 1, argv + argc}) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "foothill-ascendc: %s\n", error.what());
  return 1;
}
