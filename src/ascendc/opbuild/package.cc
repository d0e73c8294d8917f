#include "package.h"

#include <set>

#include "generate.h"
#include "names.h"
#include "steps.h"

namespace foothill::tools {
namespace {

constexpr const char* kLibrary = "vendor/op_api/lib/libcust_opapi.so";

class Builder {
 public:
  explicit Builder(const Project& project) : project_(project) {}

  fs::path Build() {
    const ProjectSpec& definitions = BuildHost();
    for (const OperatorSpec& op : definitions.operators) AddOperator(definitions, op);
    for (const fs::path& source : project_.wrapper_sources) AddWrapper(source);
    AddLibraryAndInstaller();
    if (project_.wants_archive) JoinObjects();
    Finish(package_);
    // Some callers use the package where it was built.
    if (!Succeeds({"tar", "-xf", package_ / "payload.tar.gz", "--force-local", "--no-unquote", "-C",
                   project_.build}))
      Fail("cannot write in ", project_.build.string());
    if (project_.wants_archive) WriteArchive();
    return package_ / "installer.run";
  }

 private:
  // Ninja cannot name every file, so objects are numbered, and the compiler lists their sources.
  Step CompileHost(const fs::path& source, const std::string& object) const {
    Words command = HostCompiler();
    // As in the vendor's template, but for the standard. Hosts read attributes as types other than their own.
    Append(command, {"-std=gnu++17", "-O2", "-D_GLIBCXX_USE_CXX11_ABI=0", "-fPIC", "-fvisibility=hidden",
                     "-fno-strict-aliasing", "-DFOOTHILL_OPERATOR_HOST"});
    Append(command, project_.host_options);
    Append(command,
           {"-I" + source.parent_path().string(), "-I" + autogen_.string(), "-isystem", root_ / "include"});
    for (const fs::path& directory : project_.kernel_directories) Append(command, {"-idirafter", directory});
    Append(command, {"-MD", "-MF", object + ".d", "-c", source, "-o", object});
    return {
        object, {}, {command}, "Compiling " + project_.Shown(source), source.string() + " does not compile",
        true};
  }

  Step Link(const std::string& library, const Words& options) const {
    Words command = HostCompiler();
    Append(command, {"-shared", "-Wl,-z,defs", "-o", library});
    Append(command, objects_);
    Append(command, project_.host_options);
    Append(command, {"-L" + (root_ / "lib64").string(), "-Xlinker", "-rpath=" + (root_ / "lib64").string(),
                     "-Wl,--as-needed", "-lfoothill_ascendc", "-ltiling_api", "-lopapi", "-lnnopbase",
                     "-lascendcl", "-pthread", "-ldl"});
    Append(command, options);
    return {library,
            objects_,
            {command},
            "Linking " + fs::path(library).filename().string(),
            "the code in " + project_.root.string() + " does not link"};
  }

  void Finish(const fs::path& folder) {
    if (!RunSteps(folder, steps_))
      Fail("the build of ", project_.root.string(), " failed, and nothing was installed");
    steps_.clear();
  }

  void Add(const Step& compile) {
    steps_.push_back(compile);
    objects_.push_back(compile.output);
  }

  const ProjectSpec& BuildHost() {
    for (const fs::path& source : project_.host_sources)
      Add(CompileHost(source, Join("host", std::to_string(objects_.size()), ".o")));
    steps_.push_back(Link("definitions.so", {}));
    Finish(work_ / "host");
    for (std::string& object : objects_) object.insert(0, "../host/");
    return LoadDefinitions(work_ / "host/definitions.so", project_.host_sources[0].parent_path());
  }

  void AddOperator(const ProjectSpec& definitions, const OperatorSpec& op) {
    const Generated generated = Generate(definitions, op, project_.Wraps(op.name));
    const fs::path kernel = project_.KernelOf(op.name);
    for (const KernelBuild& build : generated.builds)
      AddKernel(op, kernel, generated.kernel_parameters, build);
    WriteFile(autogen_ / (generated.file_stem + ".h"), generated.header);
    WriteFile(autogen_ / (generated.file_stem + ".cpp"), generated.source);
    Add(CompileHost(autogen_ / (generated.file_stem + ".cpp"), generated.file_stem + ".o"));
    AddHeader(generated.file_stem + ".h", generated.header);
  }

  void AddKernel(const OperatorSpec& op, const fs::path& kernel, const Words& parameters,
                 const KernelBuild& build) {
    const std::string object = build.entry + ".o";
    WriteFile(package_ / (build.entry + ".h"), build.prelude);
    Words compile = {
        root_ / "bin/foothill-ascendc", "--operator-kernel", kernel, SnakeName(op.name), build.entry,
        Separated(parameters, " ")};
    Append(compile, HostCompiler());
    // Kernels are written for another compiler, whose warnings differ.
    Append(compile, {"-std=gnu++17", "-O2", "-fPIC", "-fvisibility=hidden", "-fno-strict-aliasing", "-w",
                     "-include", build.entry + ".h"});
    Append(compile, project_.KernelOptionsOf(op.name));
    for (const fs::path& directory : project_.kernel_directories)
      compile.push_back("-I" + directory.string());
    Append(compile, {"-I" + (root_ / "include").string(), "-MD", "-MT", object, "-MF", object + ".d", "-c",
                     kernel, "-o", object});
    // The builds define the same names for different types, so each keeps all but its entry to itself.
    Add({object,
         {},
         {compile, KeepOnly(object, build.entry)},
         Join("Compiling ", project_.Shown(kernel), " for ", build.types),
         Join(kernel.string(), " does not compile as the kernel of ", op.name, " for ", build.types),
         true});
  }

  void AddWrapper(const fs::path& source) {
    Step compile = CompileHost(source, Join("wrapper", std::to_string(objects_.size()), ".o"));
    compile.commands[0].emplace_back("-fvisibility=default");
    Add(compile);
    const fs::path header = fs::path(source).replace_extension(".h");
    if (fs::exists(header)) AddHeader(header.filename(), ReadFile(header));
  }

  void AddHeader(const std::string& name, const std::string& text) {
    WriteFile(package_ / "vendor/op_api/include" / name, text);
    headers_.insert("op_api/include/" + name);
    header_texts_ += Join(name, "\n", text);
  }

  void AddLibraryAndInstaller() {
    WriteFile(package_ / "exports.map", "{ global: aclnn*; local: *; };\n");
    // Never unloaded, since its kernels may be queued. The second path finds Foothill in a tree that has
    // moved.
    steps_.push_back(Link(kLibrary, {"-Wl,-soname,libcust_opapi.so", "-Wl,--version-script=exports.map",
                                     "-Wl,-z,nodelete", "-Wl,-rpath,$ORIGIN/../../../../../lib64"}));

    WriteFile(package_ / "headers.txt", header_texts_);  // It changes when any of them does.
    const std::string script = ReadFile(root_ / "share/foothill/opbuild/installer.sh");
    const size_t second_line = script.find('\n') + 1;
    WriteFile(package_ / "installer.sh", Join(script.substr(0, second_line), "vendor=", project_.vendor, "\n",
                                              script.substr(second_line)));
    Words pack = {"tar", "-czf", "payload.tar.gz", "-C", "vendor", "--", "op_api/lib/libcust_opapi.so"};
    pack.insert(pack.end(), headers_.begin(), headers_.end());
    steps_.push_back({"installer.run",
                      {kLibrary, "headers.txt", "installer.sh"},
                      {pack,
                       {"sh", "-c", "cat installer.sh payload.tar.gz >installer.run"},
                       {"chmod", "+x", "installer.run"}},
                      "Packing the installer",
                      "the installer cannot be written in " + package_.string()});
  }

  // Archives of several projects may go into one program, so each shows only its aclnn functions.
  void JoinObjects() {
    Words join = {"ld", "-r", "-o", "operators.o"};
    Append(join, objects_);
    steps_.push_back({"operators.o",
                      objects_,
                      {join, KeepOnly("operators.o", "aclnn*")},
                      "Joining the objects",
                      "the objects cannot be joined"});
  }

  void WriteArchive() const {
    const fs::path folder = project_.build / "op_api/lib";
    if (!Succeeds({"ar", "crs", folder / Join("lib", project_.vendor, ".a"), package_ / "operators.o"}))
      Fail("cannot write in ", folder.string());
    WriteFile(folder / "cmake" / project_.vendor / (project_.vendor + "-config.cmake"),
              ReadFile(root_ / "share/foothill/opbuild/archive.cmake"));
  }

  const Project& project_;
  const fs::path root_ = InstallRoot();
  const fs::path autogen_ = project_.build / "autogen";
  const fs::path work_ = project_.build / "foothill";
  const fs::path package_ = work_ / "package";
  std::vector<Step> steps_;
  Words objects_;
  std::set<std::string> headers_;
  std::string header_texts_;
};

}  // namespace

fs::path BuildPackage(const Project& project) { return Builder(project).Build(); }

}  // namespace foothill::tools
