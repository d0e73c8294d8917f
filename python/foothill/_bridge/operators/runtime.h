// Foothill's C runtime as PyTorch's threads see it.
#pragma once

namespace foothill::bridge {

// Readies the calling thread for ACL calls, and has operators share their work among PyTorch's threads.
void EnterRuntime();

// Throws the runtime's own message for a status other than success.
void CheckAcl(int status);

}  // namespace foothill::bridge
