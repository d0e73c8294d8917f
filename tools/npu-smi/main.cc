// `npu-smi info`, from which build scripts learn the chip: it is the third field of the seventh line.
#include <cstdio>
#include <cstdlib>
#include <string>
#include <string_view>

#include "acl/acl.h"
#include "foothill/foothill.h"

namespace {

void Must(bool succeeded) {
  if (succeeded) return;
  std::fprintf(stderr, "npu-smi: %s\n", aclGetRecentErrMsg());
  std::exit(1);
}

void PrintRule(char fill) { std::printf("+%s+\n", std::string(78, fill).c_str()); }

void PrintRow(const std::string& first, const char* second, const char* third, const std::string& fourth) {
  std::printf("| %-7s %-17s | %-19s | %-26s |\n", first.c_str(), second, third, fourth.c_str());
}

void PrintDevice(int32_t device) {
  size_t free = 0;
  size_t total = 0;
  Must(aclrtSetDevice(device) == ACL_SUCCESS && aclrtGetMemInfo(ACL_HBM_MEM, &free, &total) == ACL_SUCCESS);
  const std::string chip(std::string_view(aclrtGetSocName()).substr(std::string_view("Ascend").size()));
  PrintRow(std::to_string(device), chip.c_str(), "OK", std::string("Foothill on ") + foothillGetDeviceType());
  PrintRow("0", "", "NA", std::to_string((total - free) >> 20) + " / " + std::to_string(total >> 20));
  PrintRule('=');
  aclrtResetDevice(device);
}

}  // namespace

int main(int argc, char** argv) {
  const std::string_view command = argc == 2 ? argv[1] : "";
  if (command != "info") {
    const bool asks_for_help = command == "-h" || command == "--help";
    std::fputs("usage: npu-smi info\nLists Foothill's devices. No other command or option is implemented.\n",
               asks_for_help ? stdout : stderr);
    return asks_for_help ? 0 : 2;
  }
  uint32_t count = 0;
  Must(aclrtGetDeviceCount(&count) == ACL_SUCCESS);
  if (count == 0) {
    std::fputs("npu-smi: Foothill has no device; see FOOTHILL_DEVICE_COUNT and ASCEND_RT_VISIBLE_DEVICES\n",
               stderr);
    return 1;
  }
  PrintRule('-');
  std::printf("| npu-smi of Foothill %-7s %-48s |\n", foothillGetVersion(),
              "These devices are emulated, not Ascend cards.");
  PrintRule('-');
  PrintRow("NPU", "Name", "Health", "Runs as");
  PrintRow("Chip", "", "Bus-Id", "HBM-Usage(MB)");
  PrintRule('=');
  for (uint32_t device = 0; device < count; ++device) PrintDevice(static_cast<int32_t>(device));
  return 0;
}
