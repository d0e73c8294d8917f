// The calling thread's streams, and its waits for them.
#pragma once

#include <c10/core/Stream.h>

namespace foothill::bridge {

c10::StreamId& CurrentStreamId(c10::DeviceIndex device);
c10::StreamId NewStreamId();

// If the current stream was made by C code, lets what that code queued finish before an operator runs.
void JoinExternalStream();

// Reports an extension's failed kernel, and then warns or throws as set_sync_debug_mode has asked.
void NoteHostWait();

}  // namespace foothill::bridge
