#include "rewriter.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <map>

#include "branches.h"
#include "kernel_kinds.h"
#include "kernels.h"

namespace foothill::rewriter {
namespace {

// The types that a host can name without any of the kernel's headers.
bool IsPlainTypeWord(std::string_view word) {
  return IsOneOf(word,
                 {"bool", "char", "short", "int", "long", "signed", "unsigned", "float", "double", "size_t",
                  "int8_t", "int16_t", "int32_t", "int64_t", "uint8_t", "uint16_t", "uint32_t", "uint64_t"});
}

bool IsInCLibrary(std::string_view name) {
  static void* const library = dlopen(LIBM_SO, RTLD_LAZY);  // A search in it goes on to libc.
  return dlsym(library, std::string(name).c_str()) != nullptr;
}

std::string MakeLauncher(std::string_view route, std::string_view kernel, int workspace_from_end) {
  std::string name;
  for (const char c : kernel) {
    if (c == '"' || c == '\\') name += '\\';
    name += c;
  }
  return Join("::foothill::ascendc::MakeLauncher(\"", name, "\", ::foothill::ascendc::Route::", route, ", ",
              std::to_string(workspace_from_end),
              ", [=](auto foothill_finder) -> decltype(foothill_finder.Find(", kernel,
              ")) { return foothill_finder.Find(", kernel, "); }, [=](auto... foothill_arguments) { ", kernel,
              "(foothill_arguments...); }).Configure(");
}

class Rewriter : Source {
 public:
  Rewriter(std::string_view source, const Options& options) : Source(source), options_(options) {}

  Rewritten Run() {
    for (int64_t i = 0; i < size(); ++i) {
      if (At(i) == "<<<" && At(i - 1) != "operator") RewriteLaunch(i);
      if (At(i) == "__global__") Erase(i, i + 1);
      if (IsOldQualifier(i)) Erase(i, i + 3);
    }
    std::map<std::string, std::vector<Kernel>> launchable;
    for (const Kernel& kernel : FindKernels(*this)) {
      HoistKind(*this, kernel);
      if (kernel.is_template || kernel.is_local) continue;
      if (IsInCLibrary(At(kernel.open - 1))) GiveCppLinkage(kernel);
      if (kernel.body_end >= 0 && !options_.operator_kernel)
        launchable[std::string(At(kernel.open - 1))].push_back(kernel);
    }
    std::vector<LaunchHeader> headers;
    for (const auto& [name, definitions] : launchable) {
      if (definitions.size() == 1) headers.push_back(AddStub(name, definitions.front()));
    }
    SettleBranches(*this);
    if (options_.operator_kernel) AddOperatorEntry(*this, *options_.operator_kernel);
    return {Changed(), headers};
  }

 private:
  // Kernels of 2023 define __aicore__ as [aicore]. No word would follow a subscript.
  bool IsOldQualifier(int64_t i) const {
    return At(i) == "[" && At(i + 1) == "aicore" && At(i + 2) == "]" && IsWordAt(i + 3);
  }

  // Where the expression that names the kernel before `<<<` begins.
  int64_t KernelStart(int64_t chevrons) const {
    int64_t i = chevrons - 1;
    if (At(i) == ")") return Match(i, "(", -1);
    for (;; i -= 2) {
      while (At(i) == "]") i = Match(i, "[", -1) - 1;
      if (At(i) == ">") i = Match(i, "<", -1) - 1;
      if (!IsWordAt(i)) return kNowhere;
      if (!IsOneOf(At(i - 1), {"::", ".", "->"})) return i;
      const bool qualified =
          At(i - 2) == ">" || (IsWordAt(i - 2) && !IsOneOf(At(i - 2), {"return", "else", "do"}));
      if (!qualified) return i - 1;
    }
  }

  void RewriteLaunch(int64_t chevrons) {
    const int64_t start = KernelStart(chevrons);
    if (start < 0) Refuse(chevrons, "<<< must follow the name of a kernel");
    int64_t end = chevrons + 1;
    for (; At(end) != ">" || At(end + 1) != ">" || At(end + 2) != ">" || At(end + 3) != "("; ++end) {
      if (At(end) == "(") end = Match(end, ")", 1);
      if (IsOneOf(At(end), {"", ";", "<<<"}))
        Refuse(chevrons, "<<< must be closed by >>> and the kernel's arguments");
    }
    if (end == chevrons + 1) Refuse(chevrons, "<<<...>>> needs blockDim, nullptr and a stream");

    const std::string kernel = Spelled(start, chevrons);
    // The name is repeated, which would move the lines after it.
    if (kernel.find('\n') != std::string::npos)
      Refuse(chevrons, "the kernel's name holds a literal that spans lines");
    Erase(start, chevrons);
    Replace(chevrons, MakeLauncher("kChevrons", kernel, options_.workspace_from_end));
    Erase(end, end + 2);
    Replace(end + 2, ")");
  }

  // With C linkage a kernel named hypot would replace that function throughout the program.
  void GiveCppLinkage(const Kernel& kernel) {
    const int64_t start = kernel.start;
    if (At(start) == "extern" && At(start + 1).starts_with('"')) {
      if (At(start + 1) == R"("C")") Replace(start + 1, R"("C++")");
    } else if (kernel.is_in_c_block) {
      Replace(start,
              Join(R"(extern "C++" )", start == kernel.marker || At(start) == "extern" ? "" : At(start)));
    }
  }

  // The launch function's type for the kernel parameter in tokens [begin, end).
  std::string HostType(int64_t begin, int64_t end) const {
    std::string type;
    int other_words = 0;
    for (int64_t i = begin; i < end && At(i) != "="; ++i) {
      if (At(i) == "[" && At(i + 1) == "[") {
        i = std::max(i, Match(i, "]", 1));
      } else if (At(i) == "*" || At(i) == "[") {
        return "void*";
      } else if (IsPlainTypeWord(At(i))) {
        type.append(type.empty() ? "" : " ").append(At(i));
      } else if (!IsOneOf(At(i), {"const", "volatile", "std", "::", "&"})) {
        ++other_words;
      }
    }
    // One other word is the parameter's name.
    return !type.empty() && other_words <= 1 ? type : "::foothill::ascendc::HostArgument";
  }

  LaunchHeader AddStub(const std::string& name, const Kernel& kernel) {
    std::string parameters = "uint32_t blockDim, void* stream";
    tools::Words arguments;
    for (const auto& [begin, end] : Parameters(kernel.open)) {
      arguments.push_back(Join("argument", std::to_string(arguments.size() + 1)));
      parameters += Join(", ", HostType(begin, end), " ", arguments.back());
    }
    const std::string signature = Join("uint32_t aclrtlaunch_", name, "(", parameters, ")");
    // Weak, because a kernel in a header is defined by every file that includes it.
    const std::string exported = R"( extern "C" __attribute__((weak, visibility("default"))) )";
    std::string stubs =
        Join("}", exported, signature, " { return ", MakeLauncher("kStub", name, options_.workspace_from_end),
             "blockDim, nullptr, stream)(", tools::Separated(arguments, ", "), "); }");
    if (options_.is_binary) {
      stubs += Join(exported, "uint32_t foothill_binary_", name,
                    "(const ::foothill::ascendc::BinaryLaunch* foothill_launch) { "
                    "return ::foothill::ascendc::LaunchFromBinary(\"",
                    name, "\", ", name, ", *foothill_launch); }");
    }
    Replace(kernel.body_end, stubs);
    return {
        Join("aclrtlaunch_", name, ".h"),
        Join("// Generated by foothill-ascendc.\n#pragma once\n\n#include \"ascendc/detail/launch_stub.h\"\n",
             "#if __has_include(\"foothill_kernels_built.h\")\n#include "
             "\"foothill_kernels_built.h\"\n#endif\n\n",
             "extern \"C\" ", signature, ";\n")};
  }

  const Options& options_;
};

}  // namespace

Rewritten Rewrite(std::string_view source, const Options& options) { return Rewriter(source, options).Run(); }

}  // namespace foothill::rewriter
