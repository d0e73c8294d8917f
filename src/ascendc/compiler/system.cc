#include "system.h"

#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <cstring>
#include <fstream>
#include <iterator>
#include <sstream>

namespace foothill::tools {

std::string Separated(const Words& words, std::string_view separator) {
  std::string text;
  for (const std::string& word : words) text.append(&word == words.data() ? "" : separator).append(word);
  return text;
}

bool Succeeds(Words command, Output output) {
  std::vector<char*> arguments;
  for (std::string& argument : command) arguments.push_back(argument.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  if (output == Output::kToErrors) posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) Fail("cannot run ", command[0], ": ", std::strerror(error));
  int status = 0;
  return waitpid(child, &status, 0) == child && status == 0;
}

std::string ReadFile(const fs::path& path) {
  const std::ifstream file(path, std::ios::binary);
  if (!file) Fail("cannot read ", path.string(), ": ", std::strerror(errno));
  std::ostringstream text;
  text << file.rdbuf();
  return text.str();
}

void WriteFile(const fs::path& path, const std::string& text) {
  if (fs::exists(path) && ReadFile(path) == text) return;
  fs::create_directories(path.parent_path());
  // Parallel compiles may write the same header.
  const fs::path partial = Join(path.string(), ".", std::to_string(getpid()));
  if (!(std::ofstream(partial, std::ios::binary) << text << std::flush))
    Fail("cannot write ", path.string(), ": ", std::strerror(errno));
  fs::rename(partial, path);
}

fs::path InstallRoot() { return fs::read_symlink("/proc/self/exe").parent_path().parent_path(); }

Words HostCompiler() {
  const char* setting = std::getenv("CXX");
  const std::string chosen = setting != nullptr ? setting : "";
  if (fs::is_regular_file(chosen)) return {fs::absolute(chosen)};
  std::istringstream text(chosen);
  const Words words(std::istream_iterator<std::string>(text), {});
  return words.empty() ? Words{"c++"} : words;
}

bool IsDeviceOption(std::string_view option) {
  return option.starts_with("--npu-") || option.starts_with("--cce-") || option.starts_with("-cce-") ||
         option.starts_with("-mllvm");
}

}  // namespace foothill::tools
