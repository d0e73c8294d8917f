#include "runtime/diagnostics/observer.h"

#include <fcntl.h>
#include <unistd.h>

#include <array>
#include <cerrno>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <exception>
#include <mutex>
#include <set>

#include "core/error.h"
#include "core/fork_safe_mutex.h"
#include "core/parallel.h"
#include "runtime/diagnostics/settings.h"

namespace foothill {
namespace {

using Clock = std::chrono::steady_clock;

double Microseconds(Clock::duration duration) {
  return std::chrono::duration<double, std::micro>(duration).count();
}

// From whole numbers, because the application's locale may want a decimal comma.
std::string Fixed(double value, int decimals) {
  int64_t unit = 1;
  for (int i = 0; i < decimals; ++i) unit *= 10;
  const int64_t scaled = std::llround(value * static_cast<double>(unit));
  return Concat(scaled / unit, ".", std::to_string(unit + scaled % unit).substr(1));
}

// A JSON string. Bytes outside ASCII are escaped one by one, so the file is valid whatever encoding a name is
// in.
std::string Quoted(std::string_view text) {
  std::string quoted = "\"";
  for (const unsigned char byte : text) {
    if (byte >= ' ' && byte <= '~' && byte != '"' && byte != '\\') {
      quoted += static_cast<char>(byte);
    } else {
      std::array<char, 8> escape{};
      std::snprintf(escape.data(), escape.size(), "\\u%04x", byte);
      quoted += escape.data();
    }
  }
  return quoted + '"';
}

std::string NameOf(const StreamIdentity& stream) {
  return stream.is_null_stream ? Concat("device ", stream.device, " null stream")
                               : Concat("device ", stream.device, " stream ", stream.number);
}

// Chrome's trace event format. The closing bracket is rewritten after each event, so the file is whole after
// a crash.
class Trace {
 public:
  // In a forked child this takes a file of its own if the name has %p, and otherwise shares the parent's.
  void Open(std::string path) {
    const std::lock_guard lock(mutex_);
    if (process_ == getpid()) return;
    const size_t mark = path.find("%p");
    const bool shares_file = file_ >= 0 && mark == std::string::npos;
    if (mark != std::string::npos) path.replace(mark, 2, std::to_string(getpid()));
    const std::string name = Concat(shares_file ? ",\n" : "[", R"({"ph":"M","name":"process_name","pid":)",
                                    getpid(), R"(,"args":{"name":"Foothill"}})");
    if (!shares_file) {
      if (file_ >= 0) close(file_);
      file_ = open(path.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
      if (file_ < 0)
        Fail(ACL_ERROR_INVALID_FILE, "FOOTHILL_TRACE is \"", path,
             "\", which cannot be written: ", std::strerror(errno));
      is_seekable_ = lseek(file_, 0, SEEK_SET) == 0;
    }
    Write(name);
    named_streams_.clear();
    process_ = getpid();
  }

  void Add(const StreamIdentity& stream, const char* call, Clock::time_point start, Clock::duration duration,
           const std::string& note) {
    const std::lock_guard lock(mutex_);
    const std::string place = Concat(R"("pid":)", process_, R"(,"tid":)", stream.number);
    if (named_streams_.insert(stream.number).second) {
      Write(Concat(",\n", R"({"ph":"M","name":"thread_name",)", place, R"(,"args":{"name":)",
                   Quoted(NameOf(stream)), "}}"));
    }
    Write(Concat(",\n", R"({"ph":"X","name":)", Quoted(call), ",", place, R"(,"ts":)",
                 Fixed(Microseconds(start.time_since_epoch()), 3), R"(,"dur":)",
                 Fixed(Microseconds(duration), 3), R"(,"args":{"details":)", Quoted(note), "}}"));
  }

 private:
  // Processes that share the file share its position too, so they take turns.
  void Write(const std::string& text) const {
    struct flock turn {};
    turn.l_type = F_WRLCK;
    fcntl(file_, F_SETLKW, &turn);
    // A pipe goes without the bracket, which the format allows.
    dprintf(file_, "%s%s", text.c_str(), is_seekable_ ? "]\n" : "");
    if (is_seekable_) lseek(file_, -2, SEEK_CUR);
    turn.l_type = F_UNLCK;
    fcntl(file_, F_SETLK, &turn);
  }

  ForkSafeMutex mutex_;
  pid_t process_ = 0;
  int file_ = -1;
  bool is_seekable_ = false;
  std::set<uint64_t> named_streams_;
};

Trace& the_trace = *new Trace;  // Never destroyed: calls may come from static destructors.

// Null if there is to be none.
Trace* TheTrace() {
  const std::string& path = Diagnostics::Get().trace_path;
  if (path.empty()) return nullptr;
  the_trace.Open(path);
  return &the_trace;
}

}  // namespace

void RunObserved(const StreamIdentity& stream, const char* call, const TaskDetails* details,
                 FunctionRef<void()> work) {
  std::exception_ptr failure;
  TakeLargestChunkCount();
  const Clock::time_point start = Clock::now();
  try {
    work();
  } catch (...) {
    failure = std::current_exception();
  }
  const Clock::duration duration = std::max(Clock::now() - start, Clock::duration(1));

  std::string note = details != nullptr ? details->arguments + " | " : "";
  if (details != nullptr && !details->kernel.empty())
    note += Concat(details->kernel, ", chunks ", TakeLargestChunkCount(), " | ");
  note += Fixed(Microseconds(duration), 1) + " us";
  if (failure) {
    note += ", FAILED";
  } else if (details != nullptr && details->bytes_moved > 0) {
    note += Concat(", ", Fixed(static_cast<double>(details->bytes_moved) / Microseconds(duration) / 1e3, 1),
                   " GB/s");
  }
  if (Diagnostics::Get().log_level > 0)
    std::fprintf(stderr, "foothill: %s | %s | %s\n", call, NameOf(stream).c_str(), note.c_str());
  if (Trace* trace = TheTrace()) trace->Add(stream, call, start, duration, note);
  if (failure) std::rethrow_exception(failure);
}

void LogCall(const char* call, int32_t code, const char* message) noexcept {
  int level = 0;
  try {
    level = Diagnostics::Get().log_level;
  } catch (...) {
    return;  // The calls that start the library report a wrong setting.
  }
  if (code != 0 && level >= 1) std::fprintf(stderr, "foothill: %s returned %d: %s\n", call, code, message);
  if (code == 0 && level >= 2) std::fprintf(stderr, "foothill: %s\n", call);
}

void OpenTrace() { TheTrace(); }

}  // namespace foothill
