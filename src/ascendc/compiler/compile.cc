// Each source is preprocessed, rewritten and compiled. One that chooses its code by macro goes through that
// for each kind of core, as on the card.
#include "compile.h"

#include <unistd.h>

#include <set>

#include "kernel_kinds.h"

namespace foothill::tools {
namespace {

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
      if (argument.starts_with("--cce-auto-sync"))
        preprocess.emplace_back(argument.ends_with("=off") ? "-DFOOTHILL_NO_AUTO_SYNC"
                                                           : "-UFOOTHILL_NO_AUTO_SYNC");
      if (argument.starts_with("-x") || IsDeviceOption(argument)) continue;
      if (IsOneOf(extension, {".cpp", ".cc", ".cxx", ".asc", ".cce"})) sources.push_back(compile.size());
      const bool is_input =
          IsOneOf(extension, {".cpp", ".cc", ".cxx", ".asc", ".cce", ".c", ".o", ".a", ".so"});
      if (!is_input && !IsOneOf(argument, {"-o", "-c", "-S"})) add_to(preprocess);
      if (argument == "-o" && takes_value) output = parts[1];
      if (argument == "-MF" && takes_value) dependencies = parts[1];
      if (argument.starts_with("-M") || argument == "-include") continue;
      add_to(compile);
      if (!is_input && !IsOneOf(argument, {"-o", "-c", "-S"})) add_to(options);
    }
  }

  bool Defines(const std::string& macro) const {
    return std::any_of(preprocess.begin(), preprocess.end(), [&](const std::string& argument) {
      return argument == "-D" + macro || argument.starts_with("-D" + macro + "=");
    });
  }

  bool Has(std::string_view option) const { return std::count(compile.begin(), compile.end(), option) > 0; }

  Words preprocess;
  Words compile;
  Words options;  // The compiler, and what both steps share.
  fs::path output;
  fs::path dependencies;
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

bool Preprocess(const Plan& plan, const std::string& source, const fs::path& expanded, const Words& macros) {
  Words command = plan.preprocess;
  Append(command, macros);
  // The device compiler has the qualifiers and half built in. A macro defined as itself stays in the output.
  Append(command, {"-E", "-D__global__=__global__", "-D__CCE_AICORE__=220", "-include",
                   "ascendc/detail/launch.h", "-x", "c++", source, "-o", expanded.string()});
  return Succeeds(command);
}

// The files that a preprocessed source came from, but for system headers and Foothill's.
std::set<fs::path> OwnFiles(std::string_view text) {
  std::set<fs::path> files;
  for (size_t at = 0; (at = text.find("# 1 \"", at)) != std::string_view::npos;) {
    const std::string_view line = text.substr(at, text.find('\n', at) - at);
    at += line.size();
    const size_t close = line.rfind('"');
    const std::string_view file = line.substr(5, close - 5);
    const bool is_system = line.find('3', close) != std::string_view::npos;
    if (!is_system && file.find("include/ascendc/") == std::string_view::npos && fs::is_regular_file(file))
      files.insert(file);
  }
  return files;
}

bool NeedsCubeSide(std::string_view expanded) {
  std::string text;
  for (const fs::path& file : OwnFiles(expanded)) text += ReadFile(file);
  const auto mentions = [&](std::initializer_list<std::string_view> names) {
    return std::any_of(names.begin(), names.end(),
                       [&](std::string_view name) { return text.find(name) != std::string::npos; });
  };
  return mentions({"__DAV_C220_CUBE__", "__DAV_C220_VEC__", "g_coreType"}) &&
         mentions({"Mmad", "MatmulType", "KERNEL_TYPE_MIX_AIC", "KERNEL_TYPE_AIC"});
}

// Leaves `object`, which shows only its entries. `vector_side` is changed to call them.
bool CompileCubeSide(const Plan& plan, const std::string& source, const rewriter::Options& options,
                     const fs::path& object, std::string& vector_side) {
  const fs::path expanded = fs::path(object).replace_extension(".ii");
  const std::string vector_dependencies = fs::exists(plan.dependencies) ? ReadFile(plan.dependencies) : "";
  if (!Preprocess(plan, source, expanded, {"-U__DAV_C220_VEC__", "-D__DAV_C220_CUBE__"})) return false;
  if (!vector_dependencies.empty())
    WriteFile(fs::absolute(plan.dependencies), vector_dependencies + ReadFile(plan.dependencies));

  const std::string tag = std::to_string(std::hash<std::string>()(fs::absolute(source).string()));
  const rewriter::Sides sides = rewriter::JoinSides({vector_side, ReadFile(expanded)}, tag);
  vector_side = sides.vector;
  WriteFile(expanded, rewriter::Rewrite(sides.cube, options).source);
  Words compile = plan.options;
  // What only the other side uses is unused here.
  Append(compile, {"-w", "-fno-lto", "-c", expanded, "-o", object});
  // Host code in the same file is never called on this side, and its constructors must not run twice.
  return Succeeds(compile) && (plan.Has("-fsyntax-only") ||
                               (Succeeds({"objcopy", "--remove-section=.init_array*", object}) &&
                                Succeeds(KeepOnly(object, Join("*", rewriter::kCubeEntryPrefix, "*")))));
}

}  // namespace

bool Compile(const Words& command, const fs::path& headers, rewriter::Options options) {
  Plan plan(command);
  // Each step is given flags that only the other uses, and expanded macros trip one of clang's warnings.
  const Words quiet = {"-Wno-unused-command-line-argument", "-Wno-parentheses-equality"};
  const bool is_clang =
      std::any_of(command.begin(), command.begin() + std::min<size_t>(2, command.size()),
                  [](const std::string& word) { return word.find("clang") != std::string::npos; });
  if (is_clang) {
    for (Words* step : {&plan.preprocess, &plan.compile}) Append(*step, quiet);
  }
  // Without probes a very large frame would step over the guard below a core's stack.
  for (Words* step : {&plan.options, &plan.compile}) step->emplace_back("-fstack-clash-protection");
  options.workspace_from_end = !plan.Defines("HAVE_WORKSPACE") ? 0 : plan.Defines("HAVE_TILING") ? 2 : 1;

  const ScratchDirectory scratch;
  std::vector<std::pair<fs::path, fs::path>> objects;  // Each with its cube side.
  for (const size_t position : plan.sources) {
    std::string& source = plan.compile[position];
    const fs::path directory = scratch.path() / std::to_string(position);
    fs::create_directories(directory / "cube");
    const fs::path expanded = directory / fs::path(source).filename().replace_extension(".ii");
    if (!Preprocess(plan, source, expanded, {})) return false;
    std::string text = ReadFile(expanded);
    if (NeedsCubeSide(text)) {
      const fs::path name = expanded.filename().replace_extension(".o");
      const auto& [object, cube_side] =
          objects.emplace_back(plan.output.empty() ? name : plan.output, directory / "cube" / name);
      if (!CompileCubeSide(plan, source, options, cube_side, text)) return false;
    }
    const rewriter::Rewritten rewritten = rewriter::Rewrite(text, options);
    WriteFile(expanded, rewritten.source);
    source = expanded.string();
    if (headers.empty()) continue;
    for (const auto& header : rewritten.headers) WriteFile(headers / header.file_name, header.text);
  }
  if (objects.empty() || plan.Has("-fsyntax-only") || plan.Has("-S") || plan.Has("-E"))
    return Succeeds(plan.compile);

  plan.compile.emplace_back("-fno-lto");
  if (!plan.Has("-c")) {
    for (const auto& [object, cube_side] : objects)
      plan.compile.insert(plan.compile.begin() + plan.sources[0], cube_side);
    return Succeeds(plan.compile);
  }
  return Succeeds(plan.compile) && std::all_of(objects.begin(), objects.end(), [&](const auto& sides) {
           const fs::path vector_side = scratch.path() / "vector.o";
           fs::copy_file(sides.first, vector_side, fs::copy_options::overwrite_existing);
           return Succeeds({"ld", "-r", vector_side, sides.second, "-o", sides.first});
         });
}

}  // namespace foothill::tools
