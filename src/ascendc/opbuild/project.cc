#include "project.h"

#include <cstdio>
#include <regex>

#include "json.h"
#include "names.h"

namespace foothill::tools {
namespace {

Paths SourcesIn(const fs::path& directory) {
  Paths sources;
  if (!fs::is_directory(directory)) return sources;
  for (const fs::path& path : fs::directory_iterator(directory)) {
    if (IsOneOf(path.extension().string(), {".cpp", ".cc", ".cxx"}) &&
        !path.filename().string().starts_with('.'))
      sources.push_back(path);
  }
  std::sort(sources.begin(), sources.end());
  return sources;
}

std::string SettingIn(const fs::path& presets, const std::string& name, const std::string& otherwise) {
  if (fs::exists(presets)) {
    const Json listed = ReadJson(presets).get_child("configurePresets", Json());
    for (const auto& [index, preset] : listed) {
      if (const auto setting = preset.get_child_optional("cacheVariables." + name))
        return setting->get("value", setting->data());
    }
  }
  return otherwise;
}

// The commands of a CMake file that no condition or loop surrounds, each as its name and its arguments.
std::vector<Words> PlainCommands(const std::string& text) {
  static const std::regex kToken(R"re(#[^\n]*|"((?:[^"\\]|\\.)*)"|[()]|[^\s()#"]+)re");
  std::vector<Words> commands;
  Words command;
  int parentheses = 0;
  int blocks = 0;
  for (std::sregex_iterator token(text.begin(), text.end(), kToken), end; token != end; ++token) {
    const std::string word = token->str();
    if (word[0] == '#') continue;
    parentheses += static_cast<int>(word == "(") - static_cast<int>(word == ")");
    if (word != "(" && word != ")") {
      if (parentheses == 0) command.clear();
      command.push_back((*token)[1].matched ? (*token)[1].str() : word);
    } else if (parentheses == 0 && !command.empty()) {
      const std::string name = Capitals(command[0]);
      blocks += static_cast<int>(IsOneOf(name, {"IF", "FOREACH", "FUNCTION", "MACRO"})) -
                static_cast<int>(name.starts_with("END"));
      if (blocks == 0) commands.push_back(command);
    }
  }
  return commands;
}

// add_ops_compile_options(ALL|operator [COMPUTE_UNIT units...] OPTIONS options...)
std::vector<KernelOption> KernelOptionsIn(const fs::path& root) {
  const fs::path file = root / "op_kernel/CMakeLists.txt";
  std::vector<KernelOption> options;
  if (!fs::exists(file)) return options;
  for (const Words& command : PlainCommands(ReadFile(file))) {
    const auto first = std::find(command.begin(), command.end(), "OPTIONS");
    if (!command[0].ends_with("add_ops_compile_options") || first == command.end()) continue;
    const auto units = std::find(command.begin(), first, "COMPUTE_UNIT");
    if (units != first && std::none_of(units, first, [](const std::string& unit) {
          return Capitals(unit).starts_with("ASCEND910B");
        }))
      continue;
    for (std::string option : Words(first + 1, command.end())) {
      const size_t variable = option.find("${");
      const std::string name =
          variable == std::string::npos ? "" : option.substr(variable + 2, option.find('}') - variable - 2);
      if (IsOneOf(name, {"CMAKE_CURRENT_SOURCE_DIR", "CMAKE_CURRENT_LIST_DIR", "CMAKE_SOURCE_DIR",
                         "PROJECT_SOURCE_DIR"})) {
        option.replace(variable, name.size() + 3,
                       name.starts_with("CMAKE_CURRENT") ? file.parent_path() : root);
      } else if (!name.empty()) {
        std::fprintf(stderr,
                     "foothill-opbuild: warning: %s: %s is left out, since %s is unknown here; pass it with "
                     "--kernel-option\n",
                     file.c_str(), option.c_str(), name.c_str());
        continue;
      }
      options.push_back({command[1], option});
    }
  }
  return options;
}

}  // namespace

void Project::Complete() {
  if (!fs::is_directory(root)) Fail("there is no folder ", root.string());
  if (build.empty()) build = root / "build_out";
  const fs::path presets = root / "CMakePresets.json";
  if (vendor.empty()) vendor = SettingIn(presets, "vendor_name", "customize");
  wants_archive =
      IsOneOf(Capitals(SettingIn(presets, "ASCEND_PACK_SHARED_LIBRARY", "")), {"TRUE", "ON", "1"});
  if (!std::regex_match(vendor, std::regex(R"(\w[\w.-]*)")) || vendor == "config.ini")
    Fail("the vendor's name is \"", vendor, "\", but may have only letters, digits, _, . and -");

  if (host_sources.empty()) {
    for (const fs::path& source : SourcesIn(root / "op_host"))
      (source.filename().string().starts_with("aclnn_") ? wrapper_sources : host_sources).push_back(source);
    for (const fs::path& source : SourcesIn(root / "op_host/op_api")) wrapper_sources.push_back(source);
  }
  if (host_sources.empty())
    Fail("there is no .cpp file in ", (root / "op_host").string(),
         "; a project is a folder with op_host and op_kernel");
  if (kernel_directories.empty()) kernel_directories = {root / "op_kernel"};
  const std::vector<KernelOption> listed = KernelOptionsIn(root);
  kernel_options.insert(kernel_options.begin(), listed.begin(), listed.end());
}

fs::path Project::KernelOf(const std::string& op) const {
  const auto named = kernel_files.find(op);
  fs::path file =
      named != kernel_files.end() ? named->second : kernel_directories[0] / (SnakeName(op) + ".cpp");
  if (fs::exists(file)) return file;
  for (const fs::path& directory : kernel_directories) {
    if (named != kernel_files.end() || !fs::is_directory(directory)) continue;
    for (const fs::path& path : fs::recursive_directory_iterator(directory)) {
      if (path.filename() == file.filename()) return path;
    }
  }
  Fail("the kernel of operator ", op, " must be in ", file.string(), ", but there is no such file");
}

Words Project::KernelOptionsOf(const std::string& op) const {
  Words options;
  for (const KernelOption& entry : kernel_options) {
    if (entry.op == "ALL" || entry.op == op) options.push_back(entry.option);
  }
  return options;
}

bool Project::Wraps(const std::string& op) const {
  return std::any_of(wrapper_sources.begin(), wrapper_sources.end(), [&](const fs::path& source) {
    return ReadFile(source).find(Join("aclnnInner", op, "GetWorkspaceSize")) != std::string::npos;
  });
}

std::string Project::Shown(const fs::path& path) const {
  const std::string relative = path.lexically_relative(root);
  return relative.starts_with("..") ? path.string() : relative;
}

}  // namespace foothill::tools
