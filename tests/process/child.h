// These tests are about whole processes. Each runs in a child, so that this one never touches the library.
#pragma once

#include <gtest/gtest.h>
#include <sys/wait.h>
#include <unistd.h>

#include <cstdlib>
#include <fstream>
#include <functional>
#include <sstream>
#include <string>

#include "acl/acl.h"
#include "support/buffer.h"

namespace foothill::test {

inline void InChild(const std::function<void()>& body) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child == 0) {
    alarm(60);
    EXPECT_NO_THROW(body());
    std::exit(testing::Test::HasFailure() ? 1 : 0);
  }
  int status = -1;
  ASSERT_EQ(waitpid(child, &status, 0), child);
  EXPECT_EQ(status, 0);
}

inline std::string TemporaryPath(const std::string& name) {
  return testing::TempDir() + "foothill_" + std::to_string(getpid()) + "_" + name;
}

// Also removes the file.
inline std::string TakeFile(const std::string& path) {
  std::ostringstream text;
  text << std::ifstream(path).rdbuf();
  std::remove(path.c_str());
  return text.str();
}

// Runs `body` on device 0 with the variable set. Returns what the child wrote to stderr.
inline std::string WithVariable(const char* name, const std::string& value,
                                const std::function<void()>& body) {
  const std::string path = TemporaryPath("stderr");
  InChild([&] {
    ASSERT_NE(std::freopen(path.c_str(), "w", stderr), nullptr);
    setenv(name, value.c_str(), 1);
    Must(aclrtSetDevice(0));
    body();
  });
  return TakeFile(path);
}

}  // namespace foothill::test
