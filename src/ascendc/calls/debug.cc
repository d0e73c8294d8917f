// printf, DumpTensor and failed assertions.
#include <cstdio>
#include <cstring>

#include "ascendc/element_types.h"
#include "ascendc/machine/checker.h"
#include "ascendc/watch/watch.h"

namespace foothill::ascendc {
namespace {

using Kind = PrintArgument::Kind;

template <class T>
std::string Formatted(const std::string& specification, T value) {
  const int length = std::snprintf(nullptr, 0, specification.c_str(), value);
  std::string text(length > 0 ? length : 0, ' ');
  std::snprintf(text.data(), text.size() + 1, specification.c_str(), value);
  return text;
}

// The argument's own type decides its width, since kernels print int64_t with %d.
std::string FormatOne(const std::string& flags, char conversion, const PrintArgument& argument) {
  if (argument.kind == Kind::kText && conversion != 'p') {
    return Formatted(flags + "s",
                     argument.pointer != nullptr ? static_cast<const char*>(argument.pointer) : "(null)");
  }
  if (conversion == 'p') {
    return Formatted(flags + "p", argument.kind == Kind::kText
                                      ? argument.pointer
                                      : reinterpret_cast<const void*>(argument.integer));
  }
  if (std::strchr("fFeEgGaA", conversion) != nullptr) return Formatted(flags + conversion, argument.real);
  if (argument.kind == Kind::kReal) return Formatted(flags + "g", argument.real);
  if (conversion == 'c') return Formatted(flags + "c", static_cast<int>(argument.integer));
  if (std::strchr("uxXo", conversion) != nullptr) {
    const uint64_t bits = argument.bytes == 4 ? static_cast<uint32_t>(argument.integer)
                                              : static_cast<uint64_t>(argument.integer);
    return Formatted(flags + "ll" + conversion, static_cast<unsigned long long>(bits));
  }
  return Formatted(flags + "lld", static_cast<long long>(argument.integer));
}

// A conversion with no argument left is printed as written.
std::string Format(const char* format, const PrintArgument* arguments) {
  std::string text;
  for (const char* next = format; next != nullptr && *next != 0; ++next) {
    const char* flags_end = *next == '%' ? next + 1 + std::strspn(next + 1, "-+ #0123456789.") : next;
    const char* conversion = flags_end + std::strspn(flags_end, "hlzjtL");
    if (*next == '%' && next[1] == '%') {
      text += *++next;
    } else if (*next != '%' || *conversion == 0 || arguments->kind == Kind::kNone) {
      text += *next;
    } else {
      text += FormatOne(std::string(next, flags_end), *conversion, *arguments++);
      next = conversion;
    }
  }
  return text;
}

std::string FormatElement(Type type, const uint8_t* data, int64_t index) {
  if (type == Type::kInt4) return Concat(LoadNibble(data, index));
  return VisitNumber(type, [&]<class T>() {
    T value;
    std::memcpy(&value, data + index * sizeof(T), sizeof(T));
    if constexpr (std::is_integral_v<T>) {
      return Concat(value);
    } else {
      return Formatted("%.7g", static_cast<double>(Widened(value)));
    }
  });
}

// One write, so that the lines of different cores do not mix.
void Write(const std::string& text) {
  if (Core::Current() == nullptr || !Core::Current()->is_scout())
    std::fwrite(text.data(), 1, text.size(), stdout);
}

}  // namespace

void Print(const char* format, const PrintArgument* arguments) { Write(Format(format, arguments)); }

void FailAssertion(const Call& call, const char* condition, const char* format,
                   const PrintArgument* arguments) {
  const std::string note = Format(format, arguments);
  const std::string problem = Concat("assertion failed: ", condition, note.empty() ? "" : ": ", note);
  if (Core::Current() == nullptr) {
    // Host code in the same file keeps the standard macro's behaviour.
    PrintError(Concat(DescribePlace(call.site), ": ", problem));
    std::abort();
  }
  Checker(call).Fail(Rule::kAssertion, problem);
}

void DumpTensor(const Call& call, CopyEnd tensor, Type type, uint32_t tag, int64_t count,
                int64_t row_length) {
  const Checker check(call);
  check.RequireCount("count", count);
  const bool local = tensor.local != nullptr;
  const int64_t first = (local ? tensor.local->high_nibble : tensor.global->high_nibble) ? 1 : 0;
  const int64_t bytes = BytesForBits((first + count) * BitsOf(type));
  const uint8_t* data = local ? check.OnChip("the tensor", *tensor.local, 0, bytes, 1).data
                              : check.Global("the tensor", *tensor.global, 0, bytes);
  const auto address = reinterpret_cast<uintptr_t>(data);
  if (!local) check.core.BeforeGlobalAccess(call, address, address + bytes, false);

  // The card waits for the pipes before it dumps.
  OrderAllPipes(check.core);
  count = std::min(count, check.Existing(data, bytes) * 8 / BitsOf(type) - first);
  std::string text =
      Concat("DumpTensor: desc=", tag, ", core=", check.core.index, ", data_type=", NameOf(type),
             ", position=", local ? TraitsOf(MemoryOf(tensor.local->position)).name : "GM", "\n[");
  for (int64_t i = 0; i < count; ++i) {
    if (i > 0) text += row_length > 0 && i % row_length == 0 ? "]\n[" : ", ";
    text += FormatElement(type, data, first + i);
  }
  Write(text + "]\n");
}

}  // namespace foothill::ascendc
