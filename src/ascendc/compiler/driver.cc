// foothill-ascendc wraps a compile command: it preprocesses each source, rewrites it, and compiles the
// result.
#include <unistd.h>

#include <cstdio>
#include <iterator>
#include <sstream>

#include "rewriter.h"
#include "system.h"

namespace foothill::tools {
namespace {

constexpr const char* kUsage =
    "usage: foothill-ascendc [--launch-headers DIRECTORY] [--binary] COMPILER ARGUMENTS...\n"
    "Compiles Ascend C sources that use <<<...>>> or need aclrtlaunch_<kernel> functions.";

// The user's command, sorted by the step that needs each part.
struct Plan {
  explicit Plan(const Words& command) {
    for (size_t i = 0; i < command.size(); ++i) {
      const std::string& argument = command[i];
      const bool takes_value = i + 1 < command.size() &&
                               IsOneOf(argument, {"-o", "-x", "-MF", "-MT", "-MQ", "-include", "-mllvm"});
      const Words parts(command.begin() + i, command.begin() + i + (takes_value ? 2 : 1));
      i += parts.size() - 1;
      const auto add_to = [&](Words& step) { step.insert(step.end(), parts.begin(), parts.end()); };
      const std::string extension = argument.starts_with('-') ? "" : fs::path(argument).extension().string();
      if (argument.starts_with("-x") || IsDeviceOption(argument)) continue;
      if (IsOneOf(extension, {".cpp", ".cc", ".cxx", ".asc", ".cce"})) sources.push_back(compile.size());
      const bool is_input =
          IsOneOf(extension, {".cpp", ".cc", ".cxx", ".asc", ".cce", ".c", ".o", ".a", ".so"});
      if (!is_input && !IsOneOf(argument, {"-o", "-c", "-S"})) add_to(preprocess);
      if (!argument.starts_with("-M") && argument != "-include") add_to(compile);
    }
  }

  bool Defines(const std::string& macro) const {
    return std::any_of(preprocess.begin(), preprocess.end(), [&](const std::string& argument) {
      return argument == "-D" + macro || argument.starts_with("-D" + macro + "=");
    });
  }

  Words preprocess;
  Words compile;
  std::vector<size_t> sources;  // Positions in `compile`.
};

class ScratchDirectory {
 public:
  ScratchDirectory() : path_(fs::temp_directory_path() / "foothill-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) Fail("cannot create ", path_);
  }
  ~ScratchDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  fs::path path() const { return path_; }

 private:
  std::string path_;
};

bool Compile(const Words& command, const fs::path& headers, rewriter::Options options) {
  Plan plan(command);
  // Each step is given flags that only the other uses, and expanded macros trip one of clang's warnings.
  const Words quiet = {"-Wno-unused-command-line-argument", "-Wno-parentheses-equality"};
  const bool is_clang =
      std::any_of(command.begin(), command.begin() + std::min<size_t>(2, command.size()),
                  [](const std::string& word) { return word.find("clang") != std::string::npos; });
  if (is_clang) {
    for (Words* step : {&plan.preprocess, &plan.compile})
      step->insert(step->end(), quiet.begin(), quiet.end());
  }
  // Without probes a very large frame would step over the guard below a core's stack.
  plan.compile.emplace_back("-fstack-clash-protection");
  options.workspace_from_end = !plan.Defines("HAVE_WORKSPACE") ? 0 : plan.Defines("HAVE_TILING") ? 2 : 1;

  const ScratchDirectory scratch;
  for (const size_t position : plan.sources) {
    std::string& source = plan.compile[position];
    const fs::path directory = scratch.path() / std::to_string(position);
    fs::create_directory(directory);
    const fs::path expanded = directory / fs::path(source).filename().replace_extension(".ii");
    Words preprocess = plan.preprocess;
    // The device compiler has the qualifiers and half built in. A macro defined as itself stays in the
    // output.
    preprocess.insert(preprocess.end(),
                      {"-E", "-D__global__=__global__", "-D__CCE_AICORE__=220", "-include",
                       "ascendc/detail/launch.h", "-x", "c++", source, "-o", expanded.string()});
    if (!Succeeds(preprocess)) return false;

    const rewriter::Rewritten rewritten = rewriter::Rewrite(ReadFile(expanded), options);
    WriteFile(expanded, rewritten.source);
    source = expanded.string();
    if (headers.empty()) continue;
    for (const auto& header : rewritten.headers) WriteFile(headers / header.file_name, header.text);
  }
  return Succeeds(plan.compile);
}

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
