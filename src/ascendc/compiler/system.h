// Programs and files, for the compiler driver and the tools that build operator projects.
#pragma once

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <string>
#include <string_view>
#include <vector>

namespace foothill::tools {

namespace fs = std::filesystem;
using Words = std::vector<std::string>;

template <class... Parts>
std::string Join(const Parts&... parts) {
  std::string text;
  (text.append(parts), ...);
  return text;
}

// The program prints the message after its own name, and ends.
template <class... Parts>
[[noreturn]] void Fail(const Parts&... parts) {
  throw std::runtime_error(Join(parts...));
}

std::string Separated(const Words& words, std::string_view separator);
inline void Append(Words& words, const Words& more) { words.insert(words.end(), more.begin(), more.end()); }
inline bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

enum class Output { kStandard, kToErrors };
bool Succeeds(Words command, Output output = Output::kStandard);

std::string ReadFile(const fs::path& path);
// Whole or not at all. A file that already holds the text keeps its time, so that nothing is rebuilt.
void WriteFile(const fs::path& path, const std::string& text);

// The folder above the one that holds this program.
fs::path InstallRoot();
// The words of CXX, or else "c++".
Words HostCompiler();

// The command that makes all of an object's symbols local, but for those that match a pattern.
inline Words KeepOnly(const fs::path& object, const std::string& pattern) {
  return {"sh", InstallRoot() / "share/foothill/keep_symbols.sh", object, pattern};
}

// Whether the option means something only to the card's compiler.
bool IsDeviceOption(std::string_view option);

}  // namespace foothill::tools
