// Foothill's C runtime as PyTorch's threads see it.
#pragma once

namespace foothill::bridge {

// Has operators share their work among PyTorch's threads.
void EnterRuntime();

// Gives the calling thread a context. A process that is forked afterwards cannot use a device, so work on CPU
// tensors goes without.
void EnterDevice();

// Throws the runtime's own message for a status other than success.
void CheckAcl(int status);

}  // namespace foothill::bridge
