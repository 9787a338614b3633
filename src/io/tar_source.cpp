// Each member is a header of one block, and its data padded to whole blocks. A block of zeros ends the archive. What
// does not fit into a header, such as a long name, is the data of a member of its own just before.
#include "tar_source.hpp"

#include <algorithm>
#include <optional>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

struct TarField {
  std::size_t offset;
  std::size_t size;

  [[nodiscard]] std::string_view bytes_in(std::string_view header) const { return header.substr(offset, size); }
  [[nodiscard]] std::string_view text_in(std::string_view header) const {
    std::string_view bytes = bytes_in(header);
    return take_until(bytes, '\0');
  }
};

constexpr TarField tar_name{0, 100};
constexpr TarField tar_size{124, 12};
constexpr TarField tar_checksum{148, 8};
constexpr TarField tar_type{156, 1};
constexpr TarField tar_magic{257, 6};
constexpr TarField tar_folder{345, 155};
// Real ones hold a path and some attributes.
constexpr std::size_t longest_tar_extension = limits::mebibyte;
constexpr std::size_t longest_tar_name = 4096;

// Octal digits or, for 8 GiB and more, a set top bit and then the number's bytes, the highest first.
std::optional<std::uint64_t> tar_number(TarField field, std::string_view header) {
  const std::string_view bytes = field.bytes_in(header);
  if (bytes.front() != '\x80') return parse_integer<std::uint64_t>(trim(field.text_in(header)), 8);
  std::uint64_t number = 0;
  for (const char byte : bytes.substr(1)) {
    if (number > UINT64_MAX >> 8) return std::nullopt;
    number = number << 8 | static_cast<unsigned char>(byte);
  }
  return number;
}

std::string name_in_tar_header(std::string_view header) {
  // GNU's magic ends in a blank, and it keeps other things where POSIX has the folder.
  const std::string_view folder = tar_magic.text_in(header) == "ustar" ? tar_folder.text_in(header) : "";
  return formatted("{}{}{}", folder, folder.empty() ? "" : "/", tar_name.text_in(header));
}

// What the members before a file say of it.
struct TarExtensions {
  std::optional<std::string> name;
  std::optional<std::uint64_t> size;
  bool is_sparse = false;

  // A record is "LENGTH KEY=VALUE\n", and its length counts all of that.
  void read_pax(std::string_view records) {
    while (const auto length = parse_integer<std::size_t>(records.substr(0, records.find(' ')))) {
      if (*length == 0 || *length > records.size()) return;
      std::string_view value = records.substr(0, *length - 1);
      records.remove_prefix(*length);
      take_until(value, ' ');
      const std::string_view keyword = take_until(value, '=');
      if (keyword == "path" || keyword == "GNU.sparse.name") name = value;
      if (keyword == "size") size = parse_integer<std::uint64_t>(value);
      is_sparse = is_sparse || keyword.starts_with("GNU.sparse.");
    }
  }
};

void add_tar_entry(TarEntry entry, std::vector<TarEntry>& entries) {
  std::string_view name = entry.name;
  while (name.starts_with("./")) name.remove_prefix(2);
  // macOS keeps a file's attributes in a second file beside it.
  if (name.ends_with('/') || base_name(name).starts_with("._")) return;
  if (entries.size() == limits::archive_members)
    throw Error(formatted("the tar archive has more members than the limit of {}", limits::archive_members));
  entry.name = std::string(name.substr(name.size() - std::min(name.size(), longest_tar_name)));
  entries.push_back(std::move(entry));
}

// Returns what is wrong with the archive, or nothing.
std::string walk_tar(const Storage& archive, std::vector<TarEntry>& entries) {
  const auto cut_off = [&] { return formatted("the tar archive is cut off after {} bytes", archive.size()); };
  TarExtensions extensions;
  for (std::uint64_t offset = 0;;) {
    const std::string header = archive.bytes_at(offset, tar_block_size);
    if (header.size() < tar_block_size) return cut_off();
    if (header.find_first_not_of('\0') == npos) return {};
    const std::optional<std::uint64_t> stated_size = tar_number(tar_size, header);
    if (!is_tar(header) || !stated_size)
      return formatted("the tar archive is corrupt at byte {}, so its later members are lost", offset);
    offset += tar_block_size;
    const char type = tar_type.bytes_in(header).front();
    std::uint64_t size = *stated_size;
    if (type == 'L') {
      const std::string name = archive.bytes_at(offset, std::min<std::uint64_t>(size, longest_tar_extension));
      extensions.name = name.substr(0, name.find('\0'));
    } else if (type == 'x') {
      extensions.read_pax(archive.bytes_at(offset, std::min<std::uint64_t>(size, longest_tar_extension)));
    } else if (type != 'K' && type != 'g') {
      // Links, devices, folders and pipes have no data, whatever their size says.
      size = type >= '1' && type <= '6' ? 0 : extensions.size.value_or(size);
      if (type == '0' || type == '\0' || type == '7' || type == 'S') {
        add_tar_entry(
            {extensions.name.value_or(name_in_tar_header(header)), offset, size, extensions.is_sparse || type == 'S'},
            entries);
      }
      extensions = {};
    }
    if (size > archive.size() - offset) return cut_off();
    offset += (size + tar_block_size - 1) / tar_block_size * tar_block_size;
  }
}

class TarMember : public Source {
 public:
  TarMember(std::shared_ptr<const Storage> archive, const TarEntry& entry)
      : source_(storage_source(std::move(archive), entry.offset, entry.size)), name_(entry.name), left_(entry.size) {}

  std::size_t read(std::span<char> buffer) override {
    const std::size_t count = source_->read(buffer);
    left_ -= count;
    if (count == 0 && left_ > 0) throw Error(formatted("the tar member {} is cut off", name_), Error::Kind::damage);
    return count;
  }

 private:
  std::unique_ptr<Source> source_;
  std::string name_;
  std::uint64_t left_;
};

}  // namespace

// The oldest format has no magic, but every header has the sum of its bytes, and zeros that no text has.
bool is_tar(std::string_view head) {
  if (head.size() < tar_block_size) return false;
  const std::string_view header = head.substr(0, tar_block_size);
  std::uint64_t sum = ' ' * tar_checksum.size;
  for (const char byte : header) sum += static_cast<unsigned char>(byte);
  for (const char byte : tar_checksum.bytes_in(header)) sum -= static_cast<unsigned char>(byte);
  return tar_number(tar_checksum, header) == sum && header.find('\0') != npos;
}

std::vector<TarEntry> list_tar(const Storage& archive, Diagnostics& diagnostics) {
  std::vector<TarEntry> entries;
  const std::string fault = walk_tar(archive, entries);
  if (fault.empty()) return entries;
  if (entries.empty()) throw Error(fault);
  diagnostics.damage(fault);
  return entries;
}

std::unique_ptr<Source> tar_source(std::shared_ptr<const Storage> archive, const TarEntry& entry) {
  if (entry.is_sparse) throw Error(formatted("the tar member {} is a sparse file; unpack it first", entry.name));
  return std::make_unique<TarMember>(std::move(archive), entry);
}

}  // namespace t2s
