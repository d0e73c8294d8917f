#include "definitions.h"

#include <dlfcn.h>
#include <unistd.h>

#include <csignal>
#include <map>
#include <tuple>

#include "names.h"

namespace foothill::tools {
namespace {

// While it lives, a crash in the project's code is reported as that.
class CrashReport {
 public:
  explicit CrashReport(const std::string& origin) {
    message = Join("foothill-opbuild: error: ", origin,
                   ": the host code crashed in a static initialiser or an operator's constructor\n");
    Handle([](int) {
      std::ignore = write(STDERR_FILENO, message.data(), message.size());
      _exit(1);
    });
  }
  CrashReport(const CrashReport&) = delete;
  ~CrashReport() { Handle(SIG_DFL); }

 private:
  static void Handle(void (*handler)(int)) {
    for (const int signal : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGABRT}) std::signal(signal, handler);
  }

  static inline std::string message;
};

template <class... Parts>
void Require(bool condition, const OperatorSpec& op, const Parts&... parts) {
  if (!condition) Fail(op.file, ":", std::to_string(op.line), ": operator ", op.name, ": ", parts...);
}

void CheckOperator(const OperatorSpec& op) {
  Require(op.tile != nullptr, op, "there is no tiling function; name one with AICore().SetTiling(...)");
  const std::vector<OperandSpec> operands = OperandsOf(op);
  Require(!operands.empty(), op, "there is no Input and no Output");
  for (const OperandSpec& operand : operands) {
    Require(IsIdentifier(operand.name), op, "\"", operand.name,
            "\" cannot name an operand, since it is no identifier");
    const std::string types = std::to_string(operand.types.count);
    Require(operand.types.count > 0, op, operand.name, " has no DataType list");
    Require(operand.types.count == operands[0].types.count, op,
            "the DataType lists must be of equal length, but that of ", operands[0].name, " has ",
            std::to_string(operands[0].types.count), " entries and that of ", operand.name, " has ", types);
    Require(operand.formats.count == 0 || operand.formats.count == operand.types.count, op, "the lists of ",
            operand.name, " must be of equal length, but DataType has ", types, " entries and Format has ",
            std::to_string(operand.formats.count));
    for (const int32_t type : operand.types)
      Require(FindType(type) != nullptr, op, operand.name, " has the unknown DataType ",
              std::to_string(type));
  }
  for (const ascendc::AttributeSpec& attribute : op.attributes) {
    Require(IsIdentifier(attribute.name), op, "\"", attribute.name,
            "\" cannot name an attribute, since it is no identifier");
    Require(attribute.kind != ascendc::AttributeKind::kUnset, op, "attribute ", attribute.name,
            " has no type, such as Int() or Float()");
  }
}

}  // namespace

const ProjectSpec& LoadDefinitions(const fs::path& library, const std::string& origin) {
  const ProjectSpec* project = nullptr;
  {
    const CrashReport report(origin);
    void* handle = dlopen(library.c_str(), RTLD_NOW);
    if (handle == nullptr) Fail(origin, ": the host code cannot be loaded: ", dlerror());
    const auto describe =
        reinterpret_cast<decltype(&foothillDescribeProject)>(dlsym(handle, "foothillDescribeProject"));
    try {
      if (describe != nullptr) project = describe();
    } catch (const std::exception& error) {
      Fail(origin, ": an operator's constructor threw an exception: ", error.what());
    }
  }
  if (project == nullptr || project->operators.count == 0)
    Fail(origin, ": no operator is registered; a definition must be followed by OP_ADD(Name);");
  std::map<std::string, const OperatorSpec*> by_file_name;
  for (const OperatorSpec& op : project->operators) {
    const OperatorSpec& first = *by_file_name.emplace(SnakeName(op.name), &op).first->second;
    Require(&first == &op, op, "operator ", first.name, " at ", first.file, ":", std::to_string(first.line),
            " already has that name");
    CheckOperator(op);
  }
  return *project;
}

std::vector<OperandSpec> OperandsOf(const OperatorSpec& op) {
  std::vector<OperandSpec> operands(op.inputs.begin(), op.inputs.end());
  operands.insert(operands.end(), op.outputs.begin(), op.outputs.end());
  return operands;
}

}  // namespace foothill::tools
