// foothill-opbuild builds an operator project from its op_host and op_kernel, and installs the package.
#include <fcntl.h>
#include <getopt.h>
#include <sys/file.h>
#include <sys/utsname.h>

#include <cstdio>
#include <cstdlib>
#include <regex>

#include "names.h"
#include "package.h"

namespace foothill::tools {
namespace {

constexpr const char* kUsage = R"(usage: foothill-opbuild PROJECT [OPTION...]
Builds the operators in PROJECT/op_host and PROJECT/op_kernel, and installs vendors/VENDOR/op_api.

  --install-path DIR     install there, and not in $ASCEND_CUSTOM_OPP_PATH or $ASCEND_OPP_PATH
  --no-install           only make the installer, custom_opp_*.run
  --vendor NAME          in place of vendor_name in CMakePresets.json, or "customize"
  --build-dir DIR        in place of PROJECT/build_out
  --host-option OPTION   for the compiler of the host code
  --kernel-option OPTION for the compiler of the kernels; OPERATOR:OPTION is for one of them
For other layouts:
  --host-source FILE     in place of op_host/*.cpp
  --wrapper-source FILE  hand-written aclnn functions, in place of op_host/aclnn_*.cpp
  --kernel-dir DIR       in place of op_kernel
  --kernel OPERATOR=FILE in place of the file that is named after the operator
)";

struct Request {
  Project project;
  fs::path install_path;
  bool installs = true;
  bool asks_for_help = false;
};

fs::path Absolute(const std::string& path) {
  if (path.empty()) Fail("a path is empty");
  return fs::weakly_canonical(fs::absolute(path));
}

void TakeOption(Request& request, std::string_view name, const std::string& value) {
  Project& project = request.project;
  // Without a separator, the operator is empty.
  const auto split = [&](char separator) {
    const size_t at = value.starts_with('-') ? std::string::npos : value.find(separator);
    return std::pair(at == std::string::npos ? "" : value.substr(0, at), value.substr(at + 1));
  };
  if (name == "help") request.asks_for_help = true;
  if (name == "no-install") request.installs = false;
  if (name == "install-path") request.install_path = Absolute(value);
  if (name == "vendor") project.vendor = value;
  if (name == "build-dir") project.build = Absolute(value);
  if (name == "host-option") project.host_options.push_back(value);
  if (name == "host-source" && std::ranges::count(project.host_sources, Absolute(value)) == 0)
    project.host_sources.push_back(Absolute(value));
  if (name == "wrapper-source") project.wrapper_sources.push_back(Absolute(value));
  if (name == "kernel-dir") project.kernel_directories.push_back(Absolute(value));
  if (name == "kernel-option") {
    const auto [op, option] = split(':');
    project.kernel_options.push_back(IsIdentifier(op) ? KernelOption{op, option}
                                                      : KernelOption{"ALL", value});
  }
  if (name == "kernel") {
    const auto [op, file] = split('=');
    if (op.empty()) Fail("--kernel takes OPERATOR=FILE, not ", value);
    project.kernel_files[op] = Absolute(file);
  }
}

Request ReadCommandLine(int argc, char** argv) {
  std::vector<option> options = {{"help", no_argument}, {"no-install", no_argument}};
  for (const char* name : {"install-path", "vendor", "build-dir", "host-option", "kernel-option",
                           "host-source", "wrapper-source", "kernel-dir", "kernel"})
    options.push_back({name, required_argument});
  options.push_back({});
  Request request;
  for (int index = 0, found = 0; (found = getopt_long(argc, argv, "", options.data(), &index)) != -1;) {
    if (found != 0) Fail("see --help");
    TakeOption(request, options[index].name, optarg != nullptr ? optarg : "");
  }
  if (request.asks_for_help) return request;
  Words projects(argv + optind, argv + argc);
  std::erase(projects, "");  // CMake's empty lists
  if (projects.size() != 1) Fail("name one project\n", kUsage);
  request.project.root = Absolute(projects[0]);
  request.project.Complete();
  return request;
}

std::string InstallerName() {
  utsname system{};
  uname(&system);
  const std::string release = fs::exists("/etc/os-release") ? "\n" + ReadFile("/etc/os-release") : "";
  std::smatch id;
  std::regex_search(release, id, std::regex("\nID=\"?(\\w+)"));
  return Join("custom_opp_", id.empty() ? "linux" : id[1].str(), "_", system.machine, ".run");
}

// Holds the folder until the process ends, so that builds of one project take turns.
void Lock(const fs::path& folder) {
  fs::create_directories(folder);
  const int file = open((folder / "lock").c_str(), O_CREAT | O_RDWR | O_CLOEXEC, 0666);
  if (file < 0 || flock(file, LOCK_EX) != 0)
    Fail("cannot lock ", folder.string(), "; choose another folder with --build-dir");
}

void Run(const Request& request) {
  const Project& project = request.project;
  Lock(project.build / "foothill");
  const fs::path installer = project.build / InstallerName();
  fs::remove(installer);  // A failed build leaves none that could be taken for its own.
  fs::copy_file(BuildPackage(project), installer);
  if (!request.installs) {
    std::printf("Made %s\n", installer.c_str());
    return;
  }
  setenv("ASCEND_OPP_PATH", (InstallRoot() / "opp").c_str(), 0);
  Words command = {"bash", installer};
  if (!request.install_path.empty()) command.push_back("--install-path=" + request.install_path.string());
  if (!Succeeds(command)) Fail("the package could not be installed");
}

}  // namespace
}  // namespace foothill::tools

int main(int argc, char** argv) try {
  const foothill::tools::Request request = foothill::tools::ReadCommandLine(argc, argv);
  if (request.asks_for_help) {
    std::fputs(foothill::tools::kUsage, stdout);
  } else {
    foothill::tools::Run(request);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "foothill-opbuild: error: %s\n", error.what());
  return 1;
}
