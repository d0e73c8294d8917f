// An operator project's files and settings.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "system.h"

namespace foothill::tools {

using Paths = std::vector<fs::path>;

// Options for the kernel of one operator, or of "ALL".
struct KernelOption {
  std::string op;
  std::string option;
};

// Paths are absolute. What is empty, Complete fills in from the project's folder.
struct Project {
  void Complete();

  fs::path KernelOf(const std::string& op) const;
  Words KernelOptionsOf(const std::string& op) const;
  // Whether a hand-written aclnn function calls the generated one, which then has Inner in its name.
  bool Wraps(const std::string& op) const;
  // Relative to the project, if it lies inside.
  std::string Shown(const fs::path& path) const;

  fs::path root;
  fs::path build;
  std::string vendor;
  bool wants_archive = false;  // as well as the installer
  Paths host_sources;
  Paths wrapper_sources;
  Paths kernel_directories;
  std::map<std::string, fs::path> kernel_files;  // by operator
  Words host_options;
  std::vector<KernelOption> kernel_options;
};

}  // namespace foothill::tools
