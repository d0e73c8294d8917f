#include "steps.h"

namespace foothill::tools {
namespace {

std::string ForShell(const std::string& word) {
  if (!word.empty() &&
      word.find_first_not_of("abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-+=./,") ==
          std::string::npos)
    return word;
  std::string quoted = "'";
  for (const char c : word) quoted += c == '\'' ? R"('\'')" : std::string(1, c);
  return quoted + "'";
}

std::string ForNinja(const std::string& text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '\n' || c == '\r') Fail("a path or an option holds a line break: ", text);
    escaped.append(c == '$' ? 2 : 1, c);
  }
  return escaped;
}

std::string Rule(const Step& step) {
  Words lines;
  for (Words command : step.commands) {
    std::transform(command.begin(), command.end(), command.begin(), ForShell);
    lines.push_back(Separated(command, " "));
  }
  const std::string script = Join(Separated(lines, " && "), " || { printf '%s\\n' ",
                                  ForShell("foothill-opbuild: error: " + step.failure), "; exit 1; }");
  return Join("build ", step.output, ": run ", Separated(step.inputs, " "), "\n  script = ", ForNinja(script),
              "\n  doing = ", ForNinja(step.doing), "\n",
              step.lists_dependencies ? Join("  depfile = ", step.output, ".d\n") : "");
}

}  // namespace

bool RunSteps(const fs::path& folder, const std::vector<Step>& steps) {
  std::string text = "rule run\n  command = $script\n  description = $doing\n";
  for (const Step& step : steps) text += Rule(step);
  WriteFile(folder / "build.ninja", text);
  const fs::path before = fs::current_path();
  fs::current_path(folder);
  const bool succeeded = Succeeds({"ninja"}, Output::kToErrors);
  fs::current_path(before);
  return succeeded;
}

}  // namespace foothill::tools
