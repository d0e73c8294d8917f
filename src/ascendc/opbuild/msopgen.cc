// `msopgen gen` starts an operator project from a JSON description, with Foothill's own template.
#include <boost/algorithm/string/replace.hpp>
#include <cstdio>
#include <map>
#include <sstream>

#include "json.h"
#include "names.h"
#include "system.h"

namespace foothill::tools {
namespace {

constexpr const char* kUsage =
    "usage: msopgen gen -i OPERATOR.json [-out DIRECTORY] [-op NAME] [-c ai_core-SOC] [-lan cpp] [-f "
    "FRAMEWORK] [-m MODE]\n"
    "Writes an operator project, which its build.sh builds. Files that are already there stay as they are.";

using Files = std::map<fs::path, std::string>;

std::string NameIn(const Json& object, const char* key) {
  const std::string name = object.get(key, "");
  if (!IsIdentifier(name)) Fail("\"", key, "\" is \"", name, "\", but must be an identifier");
  return name;
}

// An array of texts, or one text with commas.
Words ListIn(const Json& object, const char* key) {
  const Json list = object.get_child(key, Json());
  Words words;
  for (const auto& [index, entry] : list) words.push_back(entry.data());
  std::istringstream text(list.data());
  for (std::string word; std::getline(text >> std::ws, word, ',');) words.push_back(word);
  return words;
}

std::string TypeConstant(const std::string& given) {
  static const std::map<std::string, std::string> kOtherNames = {
      {"FP16", "FLOAT16"},  {"HALF", "FLOAT16"}, {"FP32", "FLOAT"},    {"FLOAT32", "FLOAT"},
      {"BFLOAT16", "BF16"}, {"FP64", "DOUBLE"},  {"FLOAT64", "DOUBLE"}};
  std::string name = Capitals(given);
  if (kOtherNames.contains(name)) name = kOtherNames.at(name);
  if (std::ranges::none_of(ElementTypes(), [&](const ElementType& type) { return type.name == name; }))
    Fail("\"", given, "\" is not a type");
  return "ge::DT_" + name;
}

std::string FormatConstant(const std::string& given) {
  const std::string name = Capitals(given) == "NZ" ? "FRACTAL_NZ" : Capitals(given);
  if (std::ranges::none_of(TensorFormats(), [&](const TensorFormat& format) { return format.name == name; }))
    Fail("\"", given, "\" is not a format");
  return "ge::FORMAT_" + name;
}

std::string OptionIn(const Json& object) {
  const std::string option = Capitals(object.get("param_type", "required"));
  if (!IsOneOf(option, {"REQUIRED", "OPTIONAL", "DYNAMIC"}))
    Fail("\"param_type\" is \"", object.get("param_type", ""),
         "\", but must be required, optional or dynamic");
  return option;
}

std::string OperandLines(const char* builder, const Json& operand) {
  Words types = ListIn(operand, "type");
  Words formats = ListIn(operand, "format");
  if (formats.size() <= 1) formats.assign(types.size(), formats.empty() ? "ND" : std::string(formats[0]));
  std::transform(types.begin(), types.end(), types.begin(), TypeConstant);
  std::transform(formats.begin(), formats.end(), formats.begin(), FormatConstant);
  return Join("    ", builder, "(\"", NameIn(operand, "name"), "\").ParamType(", OptionIn(operand),
              ")\n        .DataType({", Separated(types, ", "), "})\n        .Format({",
              Separated(formats, ", "), "});\n");
}

std::string AttributeLine(const Json& attribute) {
  static const std::map<std::string, std::string> kBuilders = {
      {"INT", "Int"},       {"FLOAT", "Float"},     {"BOOL", "Bool"},           {"STR", "String"},
      {"STRING", "String"}, {"LISTINT", "ListInt"}, {"LISTFLOAT", "ListFloat"}, {"LISTBOOL", "ListBool"}};
  std::string type = Capitals(attribute.get("type", ""));
  std::erase(type, '_');
  if (!kBuilders.contains(type)) Fail("\"", attribute.get("type", ""), "\" is not a type of attribute");
  return Join("    Attr(\"", NameIn(attribute, "name"), "\").AttrType(", OptionIn(attribute), ").",
              kBuilders.at(type), "();\n");
}

void AddOperator(Files& files, const Json& op) {
  const std::string name = NameIn(op, "op");
  const std::string snake = SnakeName(name);
  const Json none;
  std::string definition;
  std::string parameters;
  for (const auto& [builder, key] : {std::pair("Input", "input_desc"), {"Output", "output_desc"}}) {
    for (const auto& [index, operand] : op.get_child(key, none)) {
      definition += OperandLines(builder, operand);
      const std::string parameter = "GM_ADDR " + NameIn(operand, "name");
      parameters +=
          Join(parameter, parameters.find(parameter + ",") != std::string::npos ? "_ref" : "", ", ");
    }
  }
  for (const auto& [index, attribute] : op.get_child("attr", none)) definition += AttributeLine(attribute);

  const std::map<std::string, std::string> values = {
      {"@Name@", name}, {"@name@", snake}, {"@definition@\n", definition}, {"@parameters@", parameters}};
  for (const auto& [path, source] : {std::pair("op_host/" + snake + ".cpp", "host.in"),
                                     {"op_host/" + snake + "_tiling.h", "tiling.in"},
                                     {"op_kernel/" + snake + ".cpp", "kernel.in"}}) {
    std::string& text = files[path] = ReadFile(InstallRoot() / "share/foothill/opbuild/template" / source);
    for (const auto& [placeholder, value] : values) boost::replace_all(text, placeholder, value);
  }
}

Files FilesFor(const fs::path& description, const std::string& only) {
  const Json json = ReadJson(description);
  Files files;
  try {
    if (json.count("op") > 0) AddOperator(files, json);
    for (const auto& [key, op] : json) {
      if (key.empty() && (only.empty() || op.get("op", "") == only)) AddOperator(files, op);
    }
    if (files.empty()) Fail("it describes no operator", only.empty() ? "" : " named " + only);
  } catch (const std::runtime_error& error) {
    Fail(description.string(), ": ", error.what());
  }
  for (const char* path :
       {"build.sh", "CMakePresets.json", "op_host/CMakeLists.txt", "op_kernel/CMakeLists.txt"})
    files[path] = ReadFile(InstallRoot() / "share/foothill/opbuild/template" / path);
  return files;
}

void Run(const Words& words) {
  if (words.empty() || words[0] != "gen") Fail("Foothill has only the command gen\n", kUsage);
  // The last three only steer the vendor's template.
  const std::map<std::string, std::string> long_names = {
      {"--input", "-i"},        {"--output", "-out"},  {"--operator", "-op"}, {"--language", "-lan"},
      {"--compute_unit", "-c"}, {"--framework", "-f"}, {"--mode", "-m"}};
  std::map<std::string, std::string> options = {{"-out", "."}, {"-lan", "cpp"}};
  for (size_t i = 1; i < words.size(); i += 2) {
    const auto known = std::ranges::find_if(
        long_names, [&](const auto& names) { return words[i] == names.first || words[i] == names.second; });
    if (known == long_names.end()) Fail("unknown option ", words[i], "\n", kUsage);
    if (i + 1 == words.size()) Fail(words[i], " needs a value");
    options[known->second] = words[i + 1];
  }
  if (options["-i"].empty()) Fail("-i must name a JSON file\n", kUsage);
  if (Capitals(options["-lan"]) != "CPP")
    Fail("-lan is ", options["-lan"], ", but only cpp, which is Ascend C, is supported");

  const fs::path folder = fs::absolute(options["-out"]);
  for (const auto& [path, text] : FilesFor(options["-i"], options["-op"])) {
    if (fs::exists(folder / path)) continue;
    WriteFile(folder / path, text);
    if (path == "build.sh")
      fs::permissions(folder / path, fs::perms::owner_exec | fs::perms::group_exec, fs::perm_options::add);
    std::printf("Wrote %s\n", (fs::path(options["-out"]) / path).c_str());
  }
}

}  // namespace
}  // namespace foothill::tools

int main(int argc, char** argv) try {
  const foothill::tools::Words words(argv + 1, argv + argc);
  if (!words.empty() && foothill::tools::IsOneOf(words.back(), {"-h", "--help"})) {
    std::puts(foothill::tools::kUsage);
  } else {
    foothill::tools::Run(words);
  }
} catch (const std::exception& error) {
  std::fprintf(stderr, "msopgen: error: %s\n", error.what());
  return 1;
}
