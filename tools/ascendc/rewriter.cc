#include "rewriter.h"

#include <dlfcn.h>
#include <gnu/lib-names.h>

#include <algorithm>
#include <cstdint>
#include <map>
#include <stdexcept>

#include "tokens.h"

namespace foothill::rewriter {
namespace {

template <class... Parts>
std::string Join(const Parts&... parts) {
  std::string text;
  (text.append(parts), ...);
  return text;
}

bool IsOneOf(std::string_view text, std::initializer_list<std::string_view> choices) {
  return std::find(choices.begin(), choices.end(), text) != choices.end();
}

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

class Rewriter {
 public:
  Rewriter(std::string_view source, int workspace_from_end)
      : source_(source), tokens_(Tokenize(source)), workspace_from_end_(workspace_from_end) {}

  Rewritten Run() {
    for (int64_t i = 0; i < std::ssize(tokens_); ++i) {
      if (At(i) == "<<<" && At(i - 1) != "operator") RewriteLaunch(i);
      if (At(i) == "__global__") NoteKernel(i);
      if (At(i) == "{") scopes_.push_back(At(i - 1));
      if (At(i) == "}" && !scopes_.empty()) scopes_.pop_back();
    }
    Rewritten result;
    for (const auto& [name, definitions] : kernels_) {
      if (definitions.size() == 1) result.headers.push_back(AddStub(name, definitions.front()));
    }
    size_t copied = 0;
    for (const auto& [index, replacement] : replacements_) {
      const size_t offset = At(index).data() - source_.data();
      result.source.append(source_.substr(copied, offset - copied)).append(replacement);
      copied = offset + At(index).size();
    }
    result.source.append(source_.substr(copied));
    return result;
  }

 private:
  static constexpr int64_t kNowhere = -2;

  struct Definition {
    int64_t parameters;  // The opening parenthesis.
    int64_t body_end;
  };

  std::string_view At(int64_t i) const { return i >= 0 && i < std::ssize(tokens_) ? tokens_[i].text : ""; }
  bool IsWordAt(int64_t i) const { return !At(i).empty() && tokens_[i].IsWord(); }

  bool IsInside(std::string_view scope) const {
    return std::count(scopes_.begin(), scopes_.end(), scope) > 0;
  }

  // The bracket that matches the one at `i`, looking forwards (step 1) or backwards (step -1).
  int64_t Match(int64_t i, std::string_view other, int step) const {
    const std::string_view same = At(i);
    for (int depth = 0; !At(i).empty(); i += step) {
      depth += static_cast<int>(At(i) == same) - static_cast<int>(At(i) == other);
      if (depth == 0) return i;
      // Comparisons inside parentheses are not the brackets of a template.
      if (same == ">" && At(i) == ")") i = Match(i, "(", -1);
    }
    return kNowhere;
  }

  [[noreturn]] void Refuse(int64_t i, std::string_view problem) const {
    throw std::runtime_error(
        Join(tokens_[i].file, ":", std::to_string(tokens_[i].line), ": error: ", problem));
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

    std::string kernel;
    for (int64_t i = start; i < chevrons; ++i) {
      const bool touches = i == start || At(i - 1).data() + At(i - 1).size() == At(i).data();
      kernel.append(touches ? "" : " ").append(At(i));
      replacements_[i] = "";
    }
    // The name is repeated, which would move the lines after it.
    if (kernel.find('\n') != std::string::npos)
      Refuse(chevrons, "the kernel's name holds a literal that spans lines");
    replacements_[chevrons] = MakeLauncher("kChevrons", kernel, workspace_from_end_);
    replacements_[end] = replacements_[end + 1] = "";
    replacements_[end + 2] = ")";
  }

  void NoteKernel(int64_t marker) {
    replacements_[marker] = "";
    int64_t open = marker;
    for (; At(open) != "(" || IsOneOf(At(open - 1), {"__attribute__", "alignas", "decltype"}); ++open) {
      if (At(open) == "(") open = Match(open, ")", 1);
      if (IsOneOf(At(open), {"", ";", "{"})) return;
    }
    if (!IsWordAt(open - 1) || At(open - 2) == "::") return;
    if (IsInside("namespace")) return;
    int64_t start = open;
    for (; !IsOneOf(At(start - 1), {"", ";", "{", "}"}); --start) {
      if (IsOneOf(At(start - 1), {"template", "static"})) return;
    }
    if (IsInCLibrary(At(open - 1))) GiveCppLinkage(start, marker);
    int64_t body = Match(open, ")", 1);
    while (!IsOneOf(At(body), {"", ";", "{"})) ++body;
    const int64_t body_end = At(body) == "{" ? Match(body, "}", 1) : kNowhere;
    if (body_end >= 0) kernels_[std::string(At(open - 1))].push_back({open, body_end});
  }

  // With C linkage a kernel named hypot would replace that function throughout the program.
  void GiveCppLinkage(int64_t start, int64_t marker) {
    if (At(start) == "extern" && At(start + 1).starts_with('"')) {
      if (At(start + 1) == R"("C")") replacements_[start + 1] = R"("C++")";
    } else if (IsInside(R"("C")")) {
      replacements_[start] =
          Join(R"(extern "C++" )", start == marker || At(start) == "extern" ? "" : At(start));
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

  LaunchHeader AddStub(const std::string& name, const Definition& definition) {
    std::string parameters = "uint32_t blockDim, void* stream";
    std::string arguments;
    const int64_t close = Match(definition.parameters, ")", 1);
    int64_t begin = definition.parameters + 1;
    const bool takes_nothing = begin == close || (At(begin) == "void" && begin + 1 == close);
    int depth = 0;
    int count = 0;
    for (int64_t i = begin; i <= close && !takes_nothing; ++i) {
      if (i == close || (At(i) == "," && depth == 0)) {
        const std::string argument = Join("argument", std::to_string(++count));
        parameters += Join(", ", HostType(begin, i), " ", argument);
        arguments += Join(count > 1 ? ", " : "", argument);
        begin = i + 1;
      }
      depth += static_cast<int>(IsOneOf(At(i), {"(", "<", "{"})) -
               static_cast<int>(IsOneOf(At(i), {")", ">", "}"}));
    }
    const std::string signature = Join("uint32_t aclrtlaunch_", name, "(", parameters, ")");
    // Weak, because a kernel in a header is defined by every file that includes it.
    replacements_[definition.body_end] = Join(
        "} extern \"C\" __attribute__((weak, visibility(\"default\"))) ", signature, " { return ",
        MakeLauncher("kStub", name, workspace_from_end_), "blockDim, nullptr, stream)(", arguments, "); }");
    return {
        Join("aclrtlaunch_", name, ".h"),
        Join("// Generated by foothill-ascendc.\n#pragma once\n\n#include \"ascendc/detail/launch_stub.h\"\n",
             "#if __has_include(\"foothill_kernels_built.h\")\n#include "
             "\"foothill_kernels_built.h\"\n#endif\n\n",
             "extern \"C\" ", signature, ";\n")};
  }

  std::string_view source_;
  std::vector<Token> tokens_;
  int workspace_from_end_;
  std::vector<std::string_view> scopes_;  // The token before each open brace.
  std::map<std::string, std::vector<Definition>> kernels_;
  std::map<int64_t, std::string> replacements_;  // By token. None holds a newline.
};

}  // namespace

Rewritten Rewrite(std::string_view source, int workspace_from_end) {
  return Rewriter(source, workspace_from_end).Run();
}

}  // namespace foothill::rewriter
