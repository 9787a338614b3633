#include "zip_source.hpp"

#include <zlib.h>

#include <algorithm>
#include <utility>

#include "inflate.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// What a local header and a directory entry both hold.
struct SharedFields {
  ZipEntry entry;
  std::size_t name_size = 0;
  std::size_t items_size = 0;
};

SharedFields read_shared_fields(ByteCursor& fields) {
  SharedFields shared;
  fields.u16();  // the version that is needed
  shared.entry.flags = fields.u16();
  shared.entry.method = fields.u16();
  fields.u32();  // the time and date
  shared.entry.checksum = fields.u32();
  shared.entry.packed_size = fields.u32();
  shared.entry.size = fields.u32();
  shared.name_size = fields.u16();
  shared.items_size = fields.u16();
  return shared;
}

// The Zip64 item holds only the values that did not fit, in this order.
void read_zip64_values(ByteCursor items, ZipEntry& entry) {
  while (items.left() >= zip::item_header_size) {
    const std::uint16_t kind = items.u16();
    const std::size_t size = items.u16();
    ByteCursor item = items.take(std::min(size, items.left()));
    for (std::uint64_t* field : {&entry.size, &entry.packed_size, &entry.header_offset}) {
      if (kind == zip::zip64_item && *field == zip::see_zip64) *field = item.u64();
    }
  }
}

void add_entry(ZipEntry entry, std::vector<ZipEntry>& entries) {
  if (!entry.name.ends_with('/') && !entry.name.ends_with('\\')) entries.push_back(std::move(entry));
}

struct DirectoryRange {
  std::uint64_t size = 0;
  std::uint64_t offset = 0;
};

std::optional<DirectoryRange> find_directory(const Storage& archive) {
  constexpr std::size_t longest_comment = UINT16_MAX;
  const std::uint64_t tail_size =
      std::min<std::uint64_t>(archive.size(), zip::locator_size + zip::end_size + longest_comment);
  const std::string tail = archive.bytes_at(archive.size() - tail_size, tail_size);
  const std::size_t end = tail.rfind(zip::end_mark);
  if (end == npos) return std::nullopt;
  ByteCursor record = ByteCursor(tail).at(end + zip::end_directory_size_offset);
  const DirectoryRange range{.size = record.u32(), .offset = record.u32()};
  const std::size_t comment_size = record.u16();
  if (comment_size > record.left()) return std::nullopt;
  if (end < zip::locator_size) return range;

  const ByteCursor locator = ByteCursor(tail).at(end - zip::locator_size);
  if (!locator.rest().starts_with(zip::locator_mark)) return range;
  const std::string zip64_end = archive.bytes_at(locator.at(zip::locator_target_offset).u64(), zip::zip64_end_size);
  record = ByteCursor(zip64_end).at(zip::zip64_end_directory_size_offset);
  return DirectoryRange{.size = record.u64(), .offset = record.u64()};
}

ZipEntry read_directory_entry(ByteCursor& fields) {
  if (fields.bytes(zip::directory_entry_mark.size()) != zip::directory_entry_mark)
    fields.fail("expected an entry of the zip directory");
  fields.u16();  // the version that made it
  SharedFields shared = read_shared_fields(fields);
  const std::uint16_t comment_size = fields.u16();
  constexpr std::size_t disk_and_attributes_size = 8;
  shared.entry.header_offset = fields.skip(disk_and_attributes_size).u32();
  shared.entry.name = fields.bytes(shared.name_size);
  read_zip64_values(fields.take(shared.items_size), shared.entry);
  fields.skip(comment_size);
  return std::move(shared.entry);
}

// Empty if the archive has no directory, or one that is damaged.
std::optional<std::vector<ZipEntry>> read_directory(const Storage& archive) try {
  const std::optional<DirectoryRange> range = find_directory(archive);
  if (!range) return std::nullopt;
  const std::string directory =
      archive.bytes_at(range->offset, std::min<std::uint64_t>(range->size, limits::block_bytes));
  const bool has_members = archive.bytes_at(0, zip::local_header_mark.size()) == zip::local_header_mark;
  if (directory.size() != range->size || (directory.empty() && has_members)) return std::nullopt;
  std::vector<ZipEntry> entries;
  for (ByteCursor fields(directory); !fields.at_end();) add_entry(read_directory_entry(fields), entries);
  return entries;
} catch (const Error&) {
  return std::nullopt;
}

// Returns where the member's data starts.
std::uint64_t read_local_header(const Storage& archive, std::uint64_t offset, ZipEntry& entry) {
  const std::string header = archive.bytes_at(offset, zip::local_header_size);
  ByteCursor fields(header, offset);
  if (fields.bytes(zip::local_header_mark.size()) != zip::local_header_mark)
    throw Error::at_offset(offset, "expected the header of a zip member");
  const SharedFields shared = read_shared_fields(fields);
  const std::size_t variable_size = shared.name_size + shared.items_size;
  const std::string variable_part = archive.bytes_at(offset + zip::local_header_size, variable_size);
  ByteCursor name_and_items(variable_part, offset + zip::local_header_size);
  entry = shared.entry;
  entry.name = name_and_items.bytes(shared.name_size);
  read_zip64_values(name_and_items, entry);
  entry.header_offset = offset;
  return offset + zip::local_header_size + variable_size;
}

// The members of an archive that was cut off, as far as each says where the next begins.
std::vector<ZipEntry> walk_members(const Storage& archive) {
  std::vector<ZipEntry> entries;
  try {
    for (std::uint64_t offset = 0; offset < archive.size() && entries.size() <= limits::archive_members;) {
      ZipEntry entry;
      offset = read_local_header(archive, offset, entry);
      if ((entry.flags & zip::streamed_flag) != 0) {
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
  if ((entry.flags & zip::encrypted_flag) != 0) throw Error(subject + " is encrypted; unpack it first");
  if (entry.method != zip::stored_method && entry.method != Z_DEFLATED) {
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
