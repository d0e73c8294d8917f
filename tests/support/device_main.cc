// The main function of tests that expect a current device.
#include <gtest/gtest.h>

#include <cstdlib>

#include "acl/acl.h"
#include "support/buffer.h"

int main(int argc, char** argv) {
  testing::InitGoogleTest(&argc, argv);
  setenv("FOOTHILL_DEVICE_COUNT", "3", 1);
  unsetenv("ASCEND_RT_VISIBLE_DEVICES");
  foothill::test::Must(aclrtSetDevice(0));
  return RUN_ALL_TESTS();
}
