// foothill-ascendc wraps a compile command: it preprocesses each source, rewrites it, and compiles the
// result.
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <sstream>
#include <stdexcept>

#include "rewriter.h"

namespace {

namespace fs = std::filesystem;
using Command = std::vector<std::string>;

constexpr const char* kUsage =
    "usage: foothill-ascendc [--launch-headers DIRECTORY] COMPILER ARGUMENTS...\n"
    "Compiles Ascend C sources that use <<<...>>> or need aclrtlaunch_<kernel> functions.";

[[noreturn]] void Fail(const std::string& problem) {
  throw std::runtime_error("foothill-ascendc: " + problem);
}

bool Succeeds(Command command) {
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], nullptr, nullptr, arguments.data(), environ);
  if (error != 0) Fail("cannot run " + command[0] + ": " + std::strerror(error));
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

std::string ReadFile(const fs::path& path) {
  std::ostringstream text;
  text << std::ifstream(path, std::ios::binary).rdbuf();
  return text.str();
}

// By way of a rename, since parallel compiles may write the same header.
void WriteFile(const fs::path& path, const std::string& text) {
  const fs::path partial = path.string() + "." + std::to_string(getpid());
  if (!(std::ofstream(partial, std::ios::binary) << text << std::flush))
    Fail("cannot write " + path.string());
  fs::rename(partial, path);
}

bool IsOneOf(const std::string& text, std::initializer_list<const char*> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

// The user's command, sorted by the step that needs each part.
struct Plan {
  explicit Plan(const Command& command) {
    for (size_t i = 0; i < command.size(); ++i) {
      const std::string& argument = command[i];
      const bool takes_value =
          i + 1 < command.size() && IsOneOf(argument, {"-o", "-x", "-MF", "-MT", "-MQ", "-include"});
      const Command parts(command.begin() + i, command.begin() + i + (takes_value ? 2 : 1));
      i += parts.size() - 1;
      const auto add_to = [&](Command& step) { step.insert(step.end(), parts.begin(), parts.end()); };
      const std::string extension = argument.starts_with('-') ? "" : fs::path(argument).extension().string();
      if (argument == "-x" || argument.starts_with("--npu-") || argument.starts_with("--cce-")) continue;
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

  Command preprocess;
  Command compile;
  std::vector<size_t> sources;  // Positions in `compile`.
};

class ScratchDirectory {
 public:
  ScratchDirectory() : path_(fs::temp_directory_path() / "foothill-XXXXXX") {
    if (mkdtemp(path_.data()) == nullptr) Fail("cannot create " + path_);
  }
  ~ScratchDirectory() {
    std::error_code ignored;
    fs::remove_all(path_, ignored);
  }
  fs::path path() const { return path_; }

 private:
  std::string path_;
};

bool Compile(const Command& command, const fs::path& headers) {
  Plan plan(command);
  // Each step is given flags that only the other uses, and expanded macros trip one of clang's warnings.
  const Command quiet = {"-Wno-unused-command-line-argument", "-Wno-parentheses-equality"};
  const bool is_clang =
      std::any_of(command.begin(), command.begin() + std::min<size_t>(2, command.size()),
                  [](const std::string& word) { return word.find("clang") != std::string::npos; });
  if (is_clang) {
    for (Command* step : {&plan.preprocess, &plan.compile})
      step->insert(step->end(), quiet.begin(), quiet.end());
  }
  // Without probes a very large frame would step over the guard below a core's stack.
  plan.compile.emplace_back("-fstack-clash-protection");
  const int workspace_from_end = !plan.Defines("HAVE_WORKSPACE") ? 0 : plan.Defines("HAVE_TILING") ? 2 : 1;

  const ScratchDirectory scratch;
  for (const size_t position : plan.sources) {
    std::string& source = plan.compile[position];
    const fs::path directory = scratch.path() / std::to_string(position);
    fs::create_directory(directory);
    const fs::path expanded = directory / fs::path(source).filename().replace_extension(".ii");
    Command preprocess = plan.preprocess;
    // The device compiler has the qualifiers and half built in. A macro defined as itself stays in the
    // output.
    preprocess.insert(preprocess.end(),
                      {"-E", "-D__global__=__global__", "-D__CCE_AICORE__=220", "-include",
                       "ascendc/detail/launch.h", "-x", "c++", source, "-o", expanded.string()});
    if (!Succeeds(preprocess)) return false;

    const foothill::rewriter::Rewritten rewritten =
        foothill::rewriter::Rewrite(ReadFile(expanded), workspace_from_end);
    WriteFile(expanded, rewritten.source);
    source = expanded.string();
    if (headers.empty()) continue;
    fs::create_directories(headers);
    for (const auto& header : rewritten.headers) WriteFile(headers / header.file_name, header.text);
  }
  return Succeeds(plan.compile);
}

}  // namespace

int main(int argc, char** argv) try {
  Command command(argv + 1, argv + argc);
  fs::path headers;
  if (command.size() >= 2 && command[0] == "--launch-headers") {
    headers = command[1];
    command.erase(command.begin(), command.begin() + 2);
  }
  if (command.empty() || command[0].starts_with('-')) throw std::runtime_error(kUsage);
  return Compile(command, headers) ? 0 : 1;
} catch (const std::exception& error) {
  std::fprintf(stderr, "%s\n", error.what());
  return 1;
}
