// The layouts are those of PKWARE's APPNOTE.
#include <zlib.h>

#include <algorithm>
#include <utility>

#include "inflate.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "zip_source.hpp"

namespace t2s {
namespace {

constexpr std::string_view local_header_mark = "PK\x03\x04";
constexpr std::size_t local_header_size = 30;
constexpr std::uint16_t encrypted_flag = 0x1;
constexpr std::uint16_t streamed_flag = 0x8;

// Sizes and offsets in the records, from the ZIP File Format Specification.
constexpr std::size_t version_size = 2;
constexpr std::size_t time_and_date_size = 4;
constexpr std::size_t disk_and_attributes_size = 8;
constexpr std::size_t end_record_size = 22;
constexpr std::size_t end_record_directory_at = 12;
constexpr std::size_t locator_size = 20;
constexpr std::size_t locator_record_at = 8;
constexpr std::size_t zip64_record_size = 56;
constexpr std::size_t zip64_record_directory_at = 40;

// The part that local headers and the directory have in common, from the flags to the sizes.
ZipEntry read_common_fields(ByteCursor& fields) {
  return {{}, fields.u16(), fields.u16(), fields.skip(time_and_date_size).u32(), fields.u32(), fields.u32(), 0};
}

// A field that is at its maximum has its real value in the Zip64 item.
void read_zip64_values(ByteCursor items, ZipEntry& entry) {
  while (items.left() >= 4) {
    const std::uint16_t kind = items.u16();
    const std::size_t size = items.u16();
    ByteCursor item = items.take(std::min(size, items.left()));
    for (std::uint64_t* field : {&entry.size, &entry.packed_size, &entry.header_offset}) {
      if (kind == 1 && *field == UINT32_MAX) *field = item.u64();
    }
  }
}

void add_entry(ZipEntry entry, std::vector<ZipEntry>& entries) {
  if (!entry.name.ends_with('/') && !entry.name.ends_with('\\')) entries.push_back(std::move(entry));
}

// Empty if the archive has no directory, or one that is damaged.
std::optional<std::vector<ZipEntry>> read_directory(const Storage& archive) try {
  const std::uint64_t tail_size = std::min<std::uint64_t>(archive.size(), locator_size + end_record_size + UINT16_MAX);
  const std::string tail = archive.bytes_at(archive.size() - tail_size, tail_size);
  const std::size_t end = tail.rfind("PK\x05\x06");
  if (end == npos) return std::nullopt;
  ByteCursor record = ByteCursor(tail).at(end + end_record_directory_at);
  std::uint64_t size = record.u32();
  std::uint64_t offset = record.u32();
  record.skip(record.u16());
  if (end >= locator_size && std::string_view(tail).substr(end - locator_size).starts_with("PK\x06\x07")) {
    const std::string wide_record =
        archive.bytes_at(ByteCursor(tail).at(end - locator_size + locator_record_at).u64(), zip64_record_size);
    ByteCursor wide_fields = ByteCursor(wide_record).at(zip64_record_directory_at);
    size = wide_fields.u64();
    offset = wide_fields.u64();
  }
  const std::string directory = archive.bytes_at(offset, std::min<std::uint64_t>(size, limits::block_bytes));
  if (directory.size() != size || (size == 0 && archive.bytes_at(0, 4) == local_header_mark)) return std::nullopt;
  std::vector<ZipEntry> entries;
  for (ByteCursor fields(directory); !fields.at_end();) {
    if (fields.bytes(4) != "PK\x01\x02") return std::nullopt;
    ZipEntry entry = read_common_fields(fields.skip(2 * version_size));
    const std::uint16_t name_size = fields.u16();
    const std::uint16_t items_size = fields.u16();
    const std::uint16_t comment_size = fields.u16();
    entry.header_offset = fields.skip(disk_and_attributes_size).u32();
    entry.name = fields.bytes(name_size);
    read_zip64_values(fields.take(items_size), entry);
    fields.skip(comment_size);
    add_entry(std::move(entry), entries);
  }
  return entries;
} catch (const Error&) {
  return std::nullopt;
}

// Returns where the member's data starts.
std::uint64_t read_local_header(const Storage& archive, std::uint64_t offset, ZipEntry& entry) {
  const std::string header = archive.bytes_at(offset, local_header_size);
  ByteCursor fields(header, offset);
  if (fields.bytes(4) != local_header_mark) throw Error::at_offset(offset, "expected the header of a zip member");
  entry = read_common_fields(fields.skip(version_size));
  const std::size_t name_size = fields.u16();
  const std::size_t variable_size = name_size + fields.u16();
  const std::string variable_part = archive.bytes_at(offset + local_header_size, variable_size);
  ByteCursor name_and_items(variable_part, offset + local_header_size);
  entry.name = name_and_items.bytes(name_size);
  read_zip64_values(name_and_items, entry);
  entry.header_offset = offset;
  return offset + local_header_size + variable_size;
}

// The members of an archive that was cut off, as far as each says where the next begins.
std::vector<ZipEntry> walk_members(const Storage& archive) {
  std::vector<ZipEntry> entries;
  try {
    for (std::uint64_t offset = 0; offset < archive.size() && entries.size() <= limits::archive_members;) {
      ZipEntry entry;
      offset = read_local_header(archive, offset, entry);
      if ((entry.flags & streamed_flag) != 0) {
        entry.checksum.reset();
        entry.packed_size = archive.size();
      }
      offset += std::min(entry.packed_size, archive.size());
      add_entry(std::move(entry), entries);
    }
  } catch (const Error&) {
    // What was found so far is all there is.
  }
  return entries;
}

class CheckedMember : public Source {
 public:
  CheckedMember(std::unique_ptr<Source> source, ZipEntry entry)
      : source_(std::move(source)), entry_(std::move(entry)) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = source_->read(buffer);
    checksum_ = crc32_z(checksum_, reinterpret_cast<const Bytef*>(buffer.data()), count);
    size_ += count;
    if (count > 0 || !entry_.checksum || (checksum_ == entry_.checksum && size_ == entry_.size)) return count;
    throw Error(formatted("the zip member {} is {}", entry_.name,
                          size_ < entry_.size ? "cut off" : "corrupt, so what was read from it may be wrong"),
                Error::Kind::damage);
  }

 private:
  std::unique_ptr<Source> source_;
  ZipEntry entry_;
  uLong checksum_ = 0;
  std::uint64_t size_ = 0;
};

}  // namespace

std::vector<ZipEntry> list_zip(const Storage& archive, Diagnostics& diagnostics) {
  std::optional<std::vector<ZipEntry>> entries = read_directory(archive);
  if (!entries) {
    const std::string fault = "the zip archive has no directory at its end: it is cut off or damaged";
    entries = walk_members(archive);
    if (entries->empty()) throw Error(fault);
    diagnostics.damage(fault);
  }
  if (entries->size() > limits::archive_members) {
    throw Error(formatted("the zip archive has more members than the limit of {}", limits::archive_members));
  }
  return std::move(*entries);
}

std::unique_ptr<Source> zip_source(std::shared_ptr<const Storage> archive, const ZipEntry& entry,
                                   std::shared_ptr<Meter> meter) {
  const std::string subject = "the zip member " + entry.name;
  if ((entry.flags & encrypted_flag) != 0) throw Error(subject + " is encrypted; unpack it first");
  if (entry.method != 0 && entry.method != Z_DEFLATED) {
    throw Error(formatted("{} uses compression method {}, not deflate; unpack it first", subject, entry.method));
  }
  ZipEntry local;
  const std::uint64_t start = read_local_header(*archive, entry.header_offset, local);
  std::unique_ptr<Source> source = storage_source(std::move(archive), start, entry.packed_size);
  if (entry.method == Z_DEFLATED)
    source = deflate_source(std::make_unique<Input>(std::move(source)), std::move(meter), subject);
  return std::make_unique<CheckedMember>(std::move(source), entry);
}

}  // namespace t2s
