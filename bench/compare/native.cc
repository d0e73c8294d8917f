// What native.py calls: the workloads, Foothill, the floor and oneDNN, in the process that also runs PyTorch.
#include <malloc.h>

#include <iomanip>
#include <sstream>
#include <utility>

#include "compare/onednn.h"
#include "foothill/foothill.h"
#include "operators/prepared.h"

using namespace foothill;

namespace {

std::unique_ptr<bench::Prepared> prepared;
std::function<void()> onednn;

// Returns JSON: what `write` puts in the stream, or {"error": ...}.
const char* Reply(const std::function<void(std::ostream&)>& write) {
  static std::string reply;
  std::ostringstream json;
  try {
    write(json);
  } catch (const std::exception& error) {
    json = {};
    json << R"({"error":)" << std::quoted(error.what()) << "}";
  }
  reply = json.str();
  return reply.c_str();
}

}  // namespace

extern "C" const char* DescribeMachine() {
  return Reply([](std::ostream& json) {
    test::Must(aclrtSetDevice(0));
    json << R"({"instruction_set":")" << foothillGetInstructionSet() << R"(","threads":)"
         << foothillGetNumThreads() << R"(,"onednn":")" << bench::OneDnnVersion() << R"(","workloads":[)";
    for (const bench::Workload& workload : bench::Workloads())
      json << (&workload == bench::Workloads().data() ? "" : ",") << std::quoted(workload.name());
    json << "]}";
  });
}

// Replaces the open workload, and checks Foothill against the float64 reference.
extern "C" const char* OpenWorkload(int index) {
  return Reply([&](std::ostream& json) {
    const bench::Workload& workload = bench::Workloads().at(index);
    onednn = nullptr;
    prepared = nullptr;
    // Freed memory stays mapped for the peers' sake, but must not pile up from one workload to the next.
    malloc_trim(0);
    prepared = std::make_unique<bench::Prepared>(workload, true);
    malloc_trim(0);
    if (workload.suite == "headline") onednn = bench::OneDnnPeer(workload.op, prepared->call());
    json << R"({"bytes":)" << prepared->bytes_moved() << R"(,"chunks":)" << prepared->chunks()
         << R"(,"workspace":)" << prepared->workspace_bytes() << R"(,"has_onednn":)"
         << (onednn ? "true" : "false") << R"(,"peer":)" << std::quoted(workload.peer) << R"(,"tensors":[)";
    const char* separator = "";
    for (const test::Argument& argument : prepared->call().arguments()) {
      if (!argument) continue;
      const test::TensorSpec& spec = argument.tensor->spec();
      json << std::exchange(separator, ",") << R"({"name":")" << argument.name << R"(","is_output":)"
           << (argument.role != test::Argument::Role::kInput ? "true" : "false") << R"(,"dtype":)"
           << spec.dtype << R"(,"shape":)" << test::ToText(spec.shape) << R"(,"strides":)"
           << test::ToText(spec.strides) << R"(,"offset":)" << spec.offset << R"(,"address":)"
           << reinterpret_cast<uintptr_t>(argument.tensor->buffer().data()) << R"(,"size":)"
           << argument.tensor->buffer().size() << "}";
    }
    json << "]}";
  });
}

extern "C" const char* RunContender(const char* name) {
  return Reply([contender = std::string(name)](std::ostream& json) {
    if (contender == "foothill") prepared->RunOperator();
    if (contender == "floor") prepared->RunFloor();
    if (contender == "onednn") onednn();
    json << "{}";
  });
}
