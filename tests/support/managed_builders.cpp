#include "managed_builders.hpp"

#include <algorithm>
#include <utility>

#include "etl_builder.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

std::string compressed_in(std::size_t size, std::uint64_t value) {
  const std::uint64_t size_mark = size == 1 ? 0 : (size == 2 ? 0x8000 : 0xC0000000);
  std::string bytes = ByteWriter().number(value | size_mark, size).str();
  std::reverse(bytes.begin(), bytes.end());
  return bytes;
}

std::string compressed_number(std::uint64_t value) {
  return compressed_in(value < 0x80 ? 1 : (value < 0x4000 ? 2 : 4), value);
}

std::string compressed_step(std::int64_t step) {
  const auto fits = [step](int bits) { return step >= -(1 << (bits - 1)) && step < 1 << (bits - 1); };
  const int bits = fits(7) ? 7 : (fits(14) ? 14 : 29);
  const std::uint64_t rotated = static_cast<std::uint64_t>(step) << 1 | (step < 0 ? 1U : 0U);
  return compressed_in(static_cast<std::size_t>(bits / 7), rotated & ((std::uint64_t{1} << bits) - 1));
}

struct BlobHeap {
  std::string bytes = std::string(1, '\0');

  std::size_t add(std::string_view blob) {
    if (blob.empty()) return 0;
    const std::size_t offset = bytes.size();
    bytes.append(compressed_number(blob.size())).append(blob);
    return offset;
  }
};

// 0 if there are several.
std::uint32_t only_document(const std::vector<SourcePoint>& points) {
  const auto in_first = [&](const SourcePoint& point) { return point.document == points.front().document; };
  return !points.empty() && std::all_of(points.begin(), points.end(), in_first) ? points.front().document : 0;
}

std::string sequence_points_blob(const std::vector<SourcePoint>& points) {
  if (points.empty()) return {};
  std::string blob = compressed_number(0);
  SourcePoint last{0, 0, points.front().document};
  if (only_document(points) == 0) blob += compressed_number(last.document);
  for (const SourcePoint& point : points) {
    if (point.document != last.document) blob += compressed_number(0) + compressed_number(point.document);
    blob += compressed_number(point.il_offset - last.il_offset);
    blob += compressed_number(0) + compressed_number(point.line == 0 ? 0 : 200);
    if (point.line != 0 && last.line == 0) blob += compressed_number(point.line) + compressed_number(9);
    if (point.line != 0 && last.line != 0)
      blob += compressed_step(std::int64_t{point.line} - last.line) + compressed_step(-1);
    last = {point.il_offset, point.line == 0 ? last.line : point.line, point.document};
  }
  return blob;
}

// The four tables of locals and imports get a row each, which a reader has to pass over.
std::string debug_tables(const PortablePdbContent& content, BlobHeap& blobs) {
  const std::size_t heap = content.wide_heaps ? 4 : 2;
  const std::size_t method_index = content.methods.size() > UINT16_MAX ? 4 : 2;
  ByteWriter rows;
  for (const std::string& path : content.documents) {
    std::string name = "/";
    for (const std::string_view part : split(path, '/')) name += compressed_number(blobs.add(part));
    rows.number(blobs.add(name), heap).bytes(std::string(3 * heap, '\0'));
  }
  ByteWriter state_machines;
  std::size_t row = 0;
  for (const SourceMethod& method : content.methods) {
    rows.u16(only_document(method.points)).number(blobs.add(sequence_points_blob(method.points)), heap);
    ++row;
    if (method.move_next != 0) state_machines.number(method.move_next, method_index).number(row, method_index);
  }
  rows.bytes(std::string((method_index + 14) + (4 + heap) + 2 * heap + (2 + heap), '\x01'));
  ByteWriter stream;
  stream.u32(0).u16(2).u8(content.wide_heaps ? 7 : 0).u8(1).u64(std::uint64_t{0x7F} << 0x30).u64(0);
  stream.u32(content.documents.size()).u32(content.methods.size()).u32(1).u32(1).u32(1).u32(1);
  stream.u32(state_machines.str().size() / (2 * method_index));
  return stream.bytes(rows.str()).bytes(state_machines.str()).str();
}

// gzip is raw deflate between a header of 10 bytes and a trailer of 8.
std::string raw_deflate(std::string_view bytes) {
  const std::string packed = gzipped(bytes);
  return packed.substr(10, packed.size() - 18);
}

std::uint64_t method_id_of(const CompiledCode& code) { return code.module << 32 | code.row; }

std::string compiled_payload(const CompiledCode& code) {
  ByteWriter payload;
  payload.u64(method_id_of(code)).u64(code.module).u64(code.address).u32(0x100).u32(method_token(code.row));
  payload.u32(code.is_precompiled ? 0 : 0x8 | code.tier << 7).bytes(utf16z(code.type)).bytes(utf16z(code.name));
  return payload.bytes(utf16z("void  ()")).u16(0).str();
}

std::string il_map_payload(const CompiledCode& code) {
  ByteWriter payload;
  payload.u64(method_id_of(code)).u64(0).u8(0).u16(code.map.size());
  for (const IlMap::Entry entry : code.map) payload.u32(entry.il);
  for (const IlMap::Entry entry : code.map) payload.u32(entry.native);
  return payload.u16(0).str();
}

}  // namespace

std::string build_portable_pdb(const PortablePdbContent& content) {
  BlobHeap blobs;
  ByteWriter id;
  id.bytes(content.guid).u32(0).u32(0).u64(1 << 2 | 1 << 6).u32(1).u32(content.methods.size());
  const std::string tables = debug_tables(content, blobs);
  const std::vector<std::pair<std::string_view, std::string>> streams{
      {{"#Pdb\0\0\0\0", 8}, id.str()}, {{"#~\0\0", 4}, tables}, {{"#Blob\0\0\0", 8}, blobs.bytes}};
  ByteWriter file;
  file.bytes("BSJB").u16(1).u16(1).u32(0).u32(12).bytes("PDB v1.0").u32(0).u16(0).u16(streams.size());
  std::size_t offset = file.str().size();
  for (const auto& [name, bytes] : streams) offset += 8 + name.size();
  for (const auto& [name, bytes] : streams) {
    file.u32(offset).u32(bytes.size()).bytes(name);
    offset += bytes.size();
  }
  for (const auto& [name, bytes] : streams) file.bytes(bytes);
  return file.str();
}

std::string build_assembly(std::string_view embedded_pdb, bool has_64_bits) {
  constexpr std::size_t section_offset = 0x200;
  constexpr std::size_t section_address = 0x2000;
  constexpr std::size_t entry_size = 28;
  const std::string data = ByteWriter().bytes("MPDB").u32(embedded_pdb.size()).bytes(raw_deflate(embedded_pdb)).str();
  const std::size_t directory_size = entry_size * (embedded_pdb.empty() ? 1 : 2);
  const std::size_t before_directory = has_64_bits ? 160 : 144;

  ByteWriter file;
  const auto pad_to = [&](std::size_t size) { file.bytes(std::string(size - file.str().size(), '\0')); };
  file.bytes("MZ");
  pad_to(0x3C);
  file.u32(0x40).bytes("PE").u16(0).u16(0x14C).u16(1).u32(0).u64(0).u16(before_directory + 8).u16(0);
  file.u16(has_64_bits ? 0x20B : 0x10B).bytes(std::string(before_directory - 2, '\0'));
  file.u32(section_address + 8).u32(directory_size);
  file.bytes(".text").number(0, 3).u32(0x1000).u32(section_address).u32(0x1000).u32(section_offset);
  pad_to(section_offset + 8);
  const auto add_entry = [&](std::uint32_t type, std::size_t size) {
    file.u32(0).u64(0).u32(type).u32(size).u32(0).u32(section_offset + 8 + directory_size);
  };
  add_entry(16, 0);
  if (embedded_pdb.empty()) return file.str();
  add_entry(17, data.size());
  return file.bytes(data).str();
}

// The rundown writes a map before its method, and the JIT after it.
std::vector<CodeEvent> ManagedRun::code_events() const {
  const std::uint16_t module_event = in_rundown ? 154 : 152;
  ByteWriter app;
  app.bytes(module_payload(1, assembly_path)).bytes(some_guid).u32(1).bytes(utf16z(pdb_path));
  std::vector<CodeEvent> events{{module_event, app.str()},
                                {module_event, module_payload(2, R"(Q:\dotnet\System.Linq.dll)")}};
  for (const CompiledCode& method : code) {
    if (in_rundown && !method.map.empty()) events.push_back({150, il_map_payload(method)});
    events.push_back({in_rundown ? std::uint16_t{144} : std::uint16_t{143}, compiled_payload(method)});
    if (!in_rundown && !method.map.empty()) events.push_back({190, il_map_payload(method)});
  }
  return events;
}

std::string ManagedRun::nettrace() const {
  NettraceBuilder trace;
  std::uint64_t time = 0;
  const auto describe_code = [&] {
    for (const CodeEvent& event : code_events())
      trace.event({in_rundown ? NettraceBuilder::rundown : NettraceBuilder::runtime, event.id}, 1, time, event.payload);
  };
  if (!in_rundown) describe_code();
  for (const Addresses& stack : samples) trace.sample(1, time += 1000, stack);
  if (in_rundown) describe_code();
  return trace.event({NettraceBuilder::rundown, 146}, 1, time, ByteWriter().u16(0).str()).finish_without_rundown();
}

std::string ManagedRun::etl() const {
  EtlBuilder trace = small_machine();
  const auto describe_code = [&] {
    for (const CodeEvent& event : code_events()) trace.clr(in_rundown, event.id, 10, 11, event.payload);
  };
  if (!in_rundown) describe_code();
  std::uint64_t time = 0;
  for (Addresses stack : samples) {
    stack.push_back(in_ntdll);
    trace.at(time += 1000).sample_with_stack(10, 11, stack);
  }
  if (in_rundown) describe_code();
  return trace.finish();
}

ManagedRun managed_run_specimen() {
  const std::vector<IlMap::Entry> map{{0, IlMap::prolog}, {0x10, 0}, {0x20, 8}, {0x40, 16}, {0x60, IlMap::epilog}};
  // A return address of 0x40 follows the call that ends the second statement.
  return {{{0x1000, 1, "Main", map}, {0x2000, 2, "Work", map}, {0x3000, 1, "Sum", {}, "System.Linq.Enumerable", 2}},
          {{0x2024, 0x1040}, {0x2028, 0x1040}, {0x2024, 0x1050}, {0x3010, 0x2050, 0x1050}, {0x1014}}};
}

PortablePdbContent portable_pdb_specimen() {
  return {{"/home/me/Program.cs", "/home/me/Work.cs"},
          {{{{0, 10}, {8, 11}, {16, 12}}}, {{{0, 20, 2}, {8, 21, 2}, {16, 22, 2}}}}};
}

}  // namespace t2s::test
