#include "pdb_builder.hpp"

#include "file_builders.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s::test {
namespace {

constexpr std::uint32_t first_type_number = 0x1000;
constexpr std::uint32_t start_of_code = 0x1000;

std::string padded_to_four(std::string bytes) {
  bytes.resize((bytes.size() + 3) / 4 * 4);
  return bytes;
}

std::string codeview_record(std::uint16_t kind, const std::string& body) {
  const std::string padded = padded_to_four(body);
  return ByteWriter().u16(padded.size() + 2).u16(kind).bytes(padded).str();
}

std::string type_stream(const std::vector<std::string>& records) {
  std::string all;
  for (const std::string& record : records) all += record;
  ByteWriter out;
  out.u32(20040203).u32(56).u32(first_type_number).u32(first_type_number + records.size()).u32(all.size());
  return out.bytes(std::string(36, '\0')).bytes(all).str();
}

std::string site_record(const PdbBuilder::Site& site) {
  ByteWriter body;
  body.u64(0).u32(site.function);
  if (site.is_counted) body.u32(77);
  for (const std::uint32_t number : site.annotations) {
    if (number >= 0x4000) {
      body.u8(0xC0 | number >> 24).u8(number >> 16).u8(number >> 8);
    } else if (number >= 0x80) {
      body.u8(0x80 | number >> 8);
    }
    body.u8(number);
  }
  return codeview_record(site.is_counted ? 0x115D : 0x114D, body.str());
}

}  // namespace

std::uint32_t PdbBuilder::type(std::uint16_t kind, const std::string& fields, const std::string& name) {
  types_.push_back(codeview_record(kind, fields + name + '\0'));
  return first_type_number + static_cast<std::uint32_t>(types_.size()) - 1;
}

std::uint32_t PdbBuilder::id(std::uint16_t kind, const std::string& fields, const std::string& name) {
  ids_.push_back(codeview_record(kind, fields + name + '\0'));
  return first_type_number + static_cast<std::uint32_t>(ids_.size()) - 1;
}

std::uint32_t PdbBuilder::function(const std::string& name, const std::string& in_namespace) {
  const std::uint32_t scope = in_namespace.empty() ? 0 : id(0x1605, ByteWriter().u32(0).str(), in_namespace);
  return id(0x1601, ByteWriter().u32(scope).u32(0).str(), name);
}

std::uint32_t PdbBuilder::method(const std::string& name, std::uint32_t of_type) {
  return id(0x1602, ByteWriter().u32(of_type).u32(0).str(), name);
}

std::uint32_t PdbBuilder::structure(const std::string& name) { return type(0x1505, std::string(18, '\0'), name); }

PdbBuilder& PdbBuilder::module(const std::string& name) {
  modules_.push_back({name});
  return *this;
}

std::uint32_t PdbBuilder::add_string(const std::string& text) {
  const auto offset = static_cast<std::uint32_t>(strings_.size());
  strings_ += text + '\0';
  return offset;
}

std::uint32_t PdbBuilder::file(const std::string& path) {
  const auto offset = static_cast<std::uint32_t>(modules_.back().files.size());
  modules_.back().files += ByteWriter().u32(add_string(path)).u32(0).str();
  return offset;
}

PdbBuilder& PdbBuilder::subsection(std::uint32_t kind, const std::string& content) {
  modules_.back().subsections += ByteWriter().u32(kind).u32(content.size()).bytes(padded_to_four(content)).str();
  return *this;
}

PdbBuilder& PdbBuilder::inlinee(std::uint32_t function, std::uint32_t file, std::uint32_t line) {
  return subsection(0xF6, ByteWriter().u32(0).u32(function).u32(file).u32(line).str());
}

PdbBuilder& PdbBuilder::exports(std::uint32_t local_id, std::uint32_t id) {
  return subsection(0xF8, ByteWriter().u32(local_id).u32(id).str());
}

PdbBuilder& PdbBuilder::imports(const std::string& from_module, const std::vector<std::uint32_t>& local_ids) {
  ByteWriter content;
  content.u32(add_string(from_module)).u32(local_ids.size());
  for (const std::uint32_t local_id : local_ids) content.u32(local_id);
  return subsection(0xF7, content.str());
}

PdbBuilder& PdbBuilder::procedure(const std::string& name, std::uint32_t offset, std::uint32_t size,
                                  const std::vector<Row>& rows, const std::vector<Site>& sites) {
  std::string inside;
  int depth = 0;
  const auto close_down_to = [&](int wanted) {
    for (; depth > wanted; --depth) inside += codeview_record(0x114E, {});
  };
  for (const Site& site : sites) {
    close_down_to(site.depth - 1);
    inside += site_record(site);
    ++depth;
  }
  close_down_to(0);
  const auto own_record = [&](std::size_t end) {
    ByteWriter body;
    body.u32(0).u32(end).u32(0).u32(size).u64(0).u32(0).u32(offset - start_of_code).u16(1).u8(0);
    return codeview_record(0x1110, body.bytes(name).u8(0).str());
  };
  std::string& symbols = modules_.back().symbols;
  symbols += own_record(symbols.size() + own_record(0).size() + inside.size()) + inside + codeview_record(6, {});
  if (rows.empty()) return *this;

  // Each row is a block of its own, with columns.
  ByteWriter table;
  table.u32(offset - start_of_code).u16(1).u16(1).u32(size);
  for (const Row& row : rows) table.u32(row.file).u32(1).u32(24).u32(row.distance).u32(row.line | 1U << 31).u32(9);
  return subsection(0xF2, table.str());
}

std::string PdbBuilder::finish() const {
  enum Stream : std::uint16_t { names = 5, sections, map, absent = 0xFFFF };
  constexpr std::uint32_t age = 26;
  const std::string_view stream_names("/other\0/names\0", 14);
  ByteWriter identity;
  identity.u64(0).u32(age).bytes(some_guid).u32(stream_names.size()).bytes(stream_names);
  identity.u32(2).u32(4).u32(1).u32(3).u32(0).u32(0).u32(sections).u32(7).u32(names);
  ByteWriter pairs;
  for (const auto& [from, to] : to_original) pairs.u32(from).u32(to);
  std::vector<std::string> streams{
      "",
      identity.str(),
      type_stream(types_),
      "",
      type_stream(ids_),
      ByteWriter().u32(0xEFFEEFFE).u32(1).u32(strings_.size()).bytes(strings_).str(),
      ByteWriter().u64(0).u32(0x8000).u32(start_of_code).bytes(std::string(20, '\0')).u32(0x60000020).str(),
      pairs.str()};

  std::string entries;
  for (const Module& module : modules_) {
    std::string lines = module.subsections;
    if (!module.files.empty()) lines += ByteWriter().u32(0xF4).u32(module.files.size()).bytes(module.files).str();
    ByteWriter entry;
    entry.bytes(std::string(34, '\0')).u16(streams.size()).u32(module.symbols.size()).u32(0).u32(lines.size());
    entries += padded_to_four(entry.u64(0).u64(0).bytes(module.name).u16(0).str());
    streams.push_back(module.symbols + lines);
  }
  const std::string debug_streams =
      ByteWriter().u16(absent).u16(absent).u16(absent).u16(map).u16(absent).u16(sections).str();
  ByteWriter information;
  information.u64(0).u32(age).u64(0).u16(absent).u16(0).u32(entries.size()).bytes(std::string(20, '\0'));
  information.u32(debug_streams.size()).u32(0).u16(0).u16(0x8664).u32(0).bytes(entries).bytes(debug_streams);
  streams[3] = information.str();
  return build_msf(streams);
}

PdbBuilder pdb_with_lines_specimen() {
  PdbBuilder pdb;
  const std::uint32_t area = pdb.function("area", "geo");
  const std::uint32_t width = pdb.method("width", pdb.structure("geo::Box"));
  pdb.module("main.obj");
  const std::uint32_t source = pdb.file(R"(C:\src\main.cpp)");
  const std::uint32_t header = pdb.file(R"(C:\src\geo.h)");
  pdb.inlinee(area, header, 100).inlinee(width, header, 50).exports(0x80001234, area);
  pdb.procedure("outer", 0x1000, 0x40, {{0, source, 10}, {0x10, source, 12}, {0x30, source, 13}},
                {{1, area, {6, 2, 3, 0x10, 6, 2, 3, 0x10, 4, 0x10}}, {2, width, {12, 8, 0x20}}});
  pdb.procedure("geo::area", 0x1100, 0x20, {{0, header, 101}});
  pdb.module("other.obj").imports("MAIN.OBJ", {7, 0x80001234});
  pdb.inlinee(0x80000001, pdb.file(R"(C:\src\geo.h)"), 100);
  pdb.procedure("imported", 0x1200, 0x20, {{0, pdb.file(R"(C:\src\other.cpp)"), 5}},
                {{1, 0x80000001, {12, 8, 0}}, {1, 0x80000000, {12, 8, 8}}});
  return pdb;
}

}  // namespace t2s::test
