#include "ascendc/cube/matrices.h"

#include <cstring>

namespace foothill::ascendc {

aclDataType DTypeOf(Type type) {
  constexpr std::array kDTypes = {ACL_INT8,  ACL_UINT8,  ACL_INT16, ACL_UINT16,  ACL_INT32, ACL_UINT32,
                                  ACL_INT64, ACL_UINT64, ACL_INT4,  ACL_FLOAT16, ACL_BF16,  ACL_FLOAT};
  return kDTypes[static_cast<size_t>(type)];
}

Matrix Staging::Take(Type type, const Part& part) {
  const int64_t bytes = part.size() * BytesOf(type);
  if (bytes > capacity_) bytes_ = std::make_unique_for_overwrite<uint8_t[]>(bytes);
  capacity_ = std::max(capacity_, bytes);
  return {bytes_.get(), DTypeOf(type), 1, part.columns.size()};
}

CheckedMatrix::CheckedMatrix(const Call& call, const char* name, CopyEnd tensor, const MatrixLayout& layout,
                             const Part& part, Use use, int64_t alignment)
    : layout_(layout), first_byte_(layout.ByteOf(part.rows.begin, part.columns.begin)) {
  // Strips that lie closer than their height may end before an earlier one does, or start before it.
  int64_t end = 0;
  const int64_t last_strip = (part.columns.end - 1) / layout.strip_width * layout.strip_width;
  for (const int64_t column : {part.columns.end - 1, std::max(last_strip - 1, part.columns.begin)})
    end = std::max(end, layout.ByteOf(part.rows.end - 1, column) + BytesOf(layout.type));
  const int64_t second_strip = (part.columns.begin / layout.strip_width + 1) * layout.strip_width;
  if (second_strip < part.columns.end)
    first_byte_ = std::min(first_byte_, layout.ByteOf(part.rows.begin, second_strip));
  bytes_ = existing_bytes_ = end - first_byte_;

  const Checker check(call);
  if (tensor.local != nullptr) {
    first_ = check.OnChip(name, *tensor.local, first_byte_, bytes_, alignment).data;
    touch_ = TouchOf(name, tensor.local, part);
    return;
  }
  check.Require(reinterpret_cast<uintptr_t>(tensor.global->data) % BytesOf(layout.type) == 0,
                Rule::kAlignment, name, " does not start on a boundary of ", NameOf(layout.type), " in GM");
  first_ = use == Use::kWriteAtomically
               ? check.Global(name, *tensor.global, first_byte_, bytes_)
               : check.AccessGlobal(name, *tensor.global, first_byte_, bytes_, use == Use::kWrite).data;
  touch_ = TouchOf(name, nullptr, part);
  existing_bytes_ = check.Existing(first_, bytes_);
  if (use != Use::kRead || existing_bytes_ == bytes_) return;
  stand_in_.assign(first_, first_ + existing_bytes_);
  stand_in_.resize(bytes_);
  first_ = stand_in_.data();
}

Touch CheckedMatrix::TouchOf(const char* name, const LocalView* view, const Part& part) const {
  const int64_t size = BytesOf(layout_.type);
  const int64_t strips =
      (part.columns.end - 1) / layout_.strip_width - part.columns.begin / layout_.strip_width + 1;
  if (strips == 1)
    return {name, view, first_, part.columns.size() * size, part.rows.size(), layout_.pitch * size};
  // Each strip is one run, which ends no later than the last one does.
  const int64_t pitch = layout_.strip_stride * size;
  const int64_t run = std::min(part.rows.size() * layout_.pitch * size, bytes_ - (strips - 1) * pitch);
  return {name, view, first_, std::max<int64_t>(run, 0), strips, pitch};
}

void CheckedMatrix::ForEachStrip(const Part& part, StripVisitor visit) const {
  for (int64_t begin = part.columns.begin, end = 0; begin < part.columns.end; begin = end) {
    end = std::min(part.columns.end, (begin / layout_.strip_width + 1) * layout_.strip_width);
    visit({AddressOf(part.rows.begin, begin), DTypeOf(layout_.type), 1, layout_.pitch},
          Range{begin, end}.Shifted(-part.columns.begin));
  }
}

void CheckedMatrix::CopyTo(const Matrix& to, const Part& part) const {
  ForEachStrip(part, [&](const Matrix& strip, Range columns) {
    Convert(to.From(0, columns.begin), strip, part.rows.size(), columns.size());
  });
}

Matrix CheckedMatrix::Read(const Part& part, Staging& staging) const {
  if (part.columns.begin / layout_.strip_width == (part.columns.end - 1) / layout_.strip_width)
    return {AddressOf(part.rows.begin, part.columns.begin), DTypeOf(layout_.type), 1, layout_.pitch};
  const Matrix copy = staging.Take(layout_.type, part);
  CopyTo(copy, part);
  return copy;
}

void CheckedMatrix::ForEachRow(const Part& part, const Matrix& from, RowVisitor visit) const {
  Staging staging;
  const Matrix values = staging.Take(layout_.type, part);
  Convert(values, from, part.rows.size(), part.columns.size());
  ForEachStrip(part, [&](const Matrix& strip, Range columns) {
    for (int64_t row = 0; row < part.rows.size(); ++row) {
      auto* address = static_cast<uint8_t*>(strip.From(row, 0).data);
      visit(address, static_cast<const uint8_t*>(values.From(row, columns.begin).data),
            std::clamp<int64_t>(existing_bytes_ - (address - first_), 0,
                                columns.size() * BytesOf(layout_.type)));
    }
  });
}

void CheckedMatrix::Write(const Part& part, const Matrix& from) const {
  if (existing_bytes_ < bytes_) {
    return ForEachRow(part, from, [](uint8_t* address, const uint8_t* values, int64_t bytes) {
      std::memcpy(address, values, bytes);
    });
  }
  ForEachStrip(part, [&](const Matrix& strip, Range columns) {
    Convert(strip, from.From(0, columns.begin), part.rows.size(), columns.size());
  });
}

void CheckedMatrix::WriteAtomically(Core& core, Atomic mode, const Part& part, const Matrix& from) const {
  ForEachRow(part, from, [&](uint8_t* address, const uint8_t* values, int64_t bytes) {
    core.atomics.Add(mode, layout_.type, address, values, bytes);
  });
  core.wrote_global = true;
}

}  // namespace foothill::ascendc
