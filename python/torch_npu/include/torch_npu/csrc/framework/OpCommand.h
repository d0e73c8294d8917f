// Runs an extension's launch in stream order, which here is at once.
#pragma once

#include <functional>
#include <string>
#include <utility>

#include "../core/npu/NPUStream.h"

namespace at_npu::native {

class OpCommand {
 public:
  using Handler = std::function<int()>;

  OpCommand& Name(std::string name) {
    name_ = std::move(name);
    return *this;
  }
  OpCommand& SetCustomHandler(Handler handler) {
    handler_ = std::move(handler);
    return *this;
  }
  void Run() { RunOpApi(name_, handler_); }

  static void RunOpApi(const std::string& name, const Handler& handler, bool /*sync*/ = false) {
    TORCH_CHECK(handler, name,
                ": OpCommand needs SetCustomHandler, since Foothill has no graph operators to run by name");
    const int status = handler();
    TORCH_CHECK(status == 0, name, " failed with status ", status, ": ", aclGetRecentErrMsg());
    c10_npu::detail::FinishLaunch();
  }
  static void RunOpApiV2(const std::string& name, const Handler& handler, bool sync = false) {
    RunOpApi(name, handler, sync);
  }

 private:
  std::string name_;
  Handler handler_;
};

}  // namespace at_npu::native
