#include "pprof_builder.hpp"

#include <algorithm>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {

std::string number_field(std::uint32_t number, std::uint64_t value) {
  return ByteWriter().varint(std::uint64_t{number} * 8).varint(value).str();
}

std::string bytes_field(std::uint32_t number, std::string_view bytes) {
  return ByteWriter().varint(std::uint64_t{number} * 8 + 2).varint(bytes.size()).bytes(bytes).str();
}

PprofBuilder::PprofBuilder(const Pairs& sample_types) {
  for (const auto& [type, unit] : sample_types) {
    const std::string name = number_field(1, text(type));
    raw(bytes_field(1, name + number_field(2, text(unit))));
  }
}

std::uint64_t PprofBuilder::text(const std::string& value) {
  const auto index = static_cast<std::size_t>(std::find(strings_.begin(), strings_.end(), value) - strings_.begin());
  if (index == strings_.size()) strings_.push_back(value);
  return index;
}

PprofBuilder& PprofBuilder::raw(std::string_view fields) {
  fields_ += fields;
  return *this;
}

PprofBuilder& PprofBuilder::mapping(std::uint64_t id, const std::string& path, const std::string& build_id) {
  std::string fields = number_field(1, id) + number_field(2, 0x7000) + number_field(3, 0x9000) + number_field(4, 0x100);
  fields += number_field(5, text(path));
  return raw(bytes_field(3, fields + number_field(6, text(build_id))));
}

PprofBuilder& PprofBuilder::function(std::uint64_t id, const std::string& name, const std::string& file) {
  const std::string fields = (id == 0 ? "" : number_field(1, id)) + number_field(2, text(name));
  return raw(bytes_field(5, fields + number_field(4, text(file))));
}

PprofBuilder& PprofBuilder::location(std::uint64_t id, const std::vector<Line>& lines, std::uint64_t mapping,
                                     std::uint64_t address) {
  std::string fields = number_field(1, id) + number_field(2, mapping) + number_field(3, address);
  for (const Line& line : lines) fields += bytes_field(4, number_field(1, line.function) + number_field(2, line.line));
  return raw(bytes_field(4, fields));
}

PprofBuilder& PprofBuilder::functions(const std::vector<std::string>& names) {
  for (std::size_t id = 1; id <= names.size(); ++id) function(id, names[id - 1]).location(id, {{id}});
  return *this;
}

PprofBuilder& PprofBuilder::sample(const std::vector<std::uint64_t>& locations, const std::vector<std::int64_t>& values,
                                   const Pairs& labels) {
  ByteWriter packed;
  for (const std::uint64_t location : locations) packed.varint(location);
  std::string fields = bytes_field(1, packed.str());
  for (const std::int64_t value : values) fields += number_field(2, static_cast<std::uint64_t>(value));
  for (const auto& [key, value] : labels) {
    const std::string name = number_field(1, text(key));
    const auto number = parse_integer<std::uint64_t>(value);
    fields += bytes_field(3, name + (number ? number_field(3, *number) : number_field(2, text(value))));
  }
  return raw(bytes_field(2, fields));
}

std::string PprofBuilder::bytes() const {
  std::string all = fields_;
  for (const std::string& value : strings_) all += bytes_field(6, value);
  return all;
}

std::string pprof_specimen() {
  PprofBuilder profile({{"samples", "count"}, {"cpu", "nanoseconds"}});
  profile.raw(number_field(9, 1'772'359'200'000'000'000) + number_field(10, 2'000'000'000));
  profile.sample({3, 7}, {3, 30'000'000}, {{"thread", "worker"}, {"tid", "12"}, {"pid", "10"}, {"route", "/cart"}});
  profile.sample({4, 2, 7}, {1, 10'000'000}).mapping(1, "/srv/app");
  profile.location(7, {{1, 5}}, 1).location(2, {{2, 11}}, 1).location(3, {{3, 21}, {2, 12}}, 1).location(4, {{4}}, 1);
  profile.raw(number_field(7, profile.text("mall.c"))).function(4, "malloc");
  return profile.function(1, "main", "main.c").function(2, "work", "work.c").function(3, "step", "step.h").bytes();
}

std::string tar_member(std::string_view name, std::string_view bytes, char type, std::string_view folder) {
  std::string header(512, '\0');
  const auto put = [&](std::size_t offset, std::string_view text) { header.replace(offset, text.size(), text); };
  put(0, name.substr(0, 100));
  put(124, formatted("{:011o}", bytes.size()));
  put(148, "        ");
  header[156] = type;
  put(257, "ustar");
  put(263, "00");
  put(345, folder);
  unsigned sum = 0;
  for (const char byte : header) sum += static_cast<unsigned char>(byte);
  put(148, formatted("{:06o}", sum) + '\0');
  return header.append(bytes).append((512 - bytes.size() % 512) % 512, '\0');
}

std::string build_tar(const ZipMembers& members) {
  std::string archive;
  for (const auto& [name, bytes] : members) archive += tar_member(name, bytes);
  return archive.append(1024, '\0');
}

std::string zstd_frame(std::string_view bytes) {
  constexpr std::size_t block_size = 8;
  ByteWriter frame;
  frame.bytes("\x28\xB5\x2F\xFD").u8(0).u8(0x38);  // no size and no checksum, and a window of 128 KiB
  for (; bytes.size() > block_size; bytes.remove_prefix(block_size))
    frame.number(block_size << 3, 3).bytes(bytes.substr(0, block_size));
  return frame.number(bytes.size() << 3 | 1, 3).bytes(bytes).str();
}

}  // namespace t2s::test
