#pragma once

namespace foothill {

// Makes this process list, as it exits, the handles and memory that it has not released.
void ReportLeaksAtExit();

}  // namespace foothill
