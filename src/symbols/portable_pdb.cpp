#include "trace2speedscope/symbols/portable_pdb.hpp"

#include <array>
#include <bit>

#include "compressed_number.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/symbols/pdb_identity.hpp"

namespace t2s {
namespace {

// The numbers of the tables. The first is the assembly's, and a PDB holds only the number of its rows.
namespace metadata_table {
constexpr unsigned method_def = 0x06;
constexpr unsigned document = 0x30;
constexpr unsigned method_debug_information = 0x31;
constexpr unsigned local_scope = 0x32;
constexpr unsigned local_variable = 0x33;
constexpr unsigned local_constant = 0x34;
constexpr unsigned import_scope = 0x35;
constexpr unsigned state_machine_method = 0x36;
}  // namespace metadata_table

// A token is the number of a table in its high byte, and a row in the rest.
constexpr unsigned token_row_bits = 24;

// The file starts with "BSJB". After the text of the version come u16 flags, a u16 count, and the streams' headers.
namespace metadata_root_layout {
constexpr std::size_t version_size = 12;  // u32
constexpr std::size_t most_bytes = 4096;  // with the headers
}  // namespace metadata_root_layout

// The stream #Pdb starts with the GUID.
namespace pdb_stream_layout {
constexpr std::size_t assembly_tables = 24;  // as row_counts() reads them
constexpr std::size_t most_bytes = 32 + 64 * 4;
}  // namespace pdb_stream_layout

namespace table_stream_layout {
constexpr std::size_t wide_heaps = 6;  // u8, with a bit each for the strings, the GUIDs and the blobs
constexpr std::size_t present = 8;     // u64, with a bit for each table
constexpr std::size_t row_counts = 24;
}  // namespace table_stream_layout

struct MetadataStream {
  std::uint64_t offset = 0;
  std::string bytes;

  [[nodiscard]] ByteCursor cursor() const { return ByteCursor(bytes, offset); }
};

MetadataStream read_metadata_stream(const Storage& file, std::string_view wanted, std::size_t most_bytes) {
  const std::string head = file.bytes_at(0, metadata_root_layout::most_bytes);
  if (head.starts_with("Microsoft "))
    throw Error("it is a Windows PDB, and source lines need a portable one (<DebugType>portable</DebugType>)");
  if (!head.starts_with("BSJB")) throw Error("it is not a portable PDB");
  ByteCursor root = ByteCursor(head).at(metadata_root_layout::version_size);
  root.skip(root.u32()).skip(sizeof(std::uint16_t));
  for (std::uint16_t left = root.u16(); left > 0; --left) {
    const std::uint64_t offset = root.u32();
    const std::size_t size = root.u32();
    const std::string_view name = root.c_string();
    root.skip(3 - name.size() % 4);
    if (offset + size > file.size()) throw Error(formatted("it is cut off after {} bytes", file.size()));
    if (name == wanted) return {offset, file.bytes_at(offset, std::min(size, most_bytes))};
  }
  throw Error(formatted("it has no stream {}", wanted));
}

using RowCounts = std::array<std::uint32_t, 64>;

// There is a count for each table whose bit is set.
RowCounts row_counts(std::uint64_t present, ByteCursor& counts) {
  RowCounts rows{};
  for (unsigned table = 0; table < rows.size(); ++table) {
    if (((present >> table) & 1) != 0) rows[table] = counts.u32();
  }
  return rows;
}

std::size_t row_index_size(std::uint32_t rows) { return rows > UINT16_MAX ? 4 : 2; }
std::uint32_t read_index(ByteCursor& row, std::size_t size) { return size == 4 ? row.u32() : row.u16(); }

// The sign of the two's complement has been rotated into the lowest bit.
std::int64_t compressed_signed(ByteCursor& bytes) {
  const auto [value, bits] = read_compressed(bytes);
  return std::int64_t{value >> 1} - ((value & 1) != 0 ? std::int64_t{1} << (bits - 1) : 0);
}

}  // namespace

std::string PortablePdb::guid_of(const Storage& file) {
  const MetadataStream stream = read_metadata_stream(file, "#Pdb", pdb_stream_layout::most_bytes);
  ByteCursor id = stream.cursor();
  return read_guid(id);
}

PortablePdb::PortablePdb(const Storage& file) {
  if (file.size() > PortablePdb::most_bytes)
    throw Error(formatted("it is over the limit of {} MiB", PortablePdb::most_bytes / limits::mebibyte));
  const MetadataStream pdb = read_metadata_stream(file, "#Pdb", pdb_stream_layout::most_bytes);
  ByteCursor assembly_tables = pdb.cursor().at(pdb_stream_layout::assembly_tables);
  const std::uint64_t present = assembly_tables.u64();
  const std::uint32_t assembly_methods = row_counts(present, assembly_tables)[metadata_table::method_def];
  read_tables(read_metadata_stream(file, "#~", SIZE_MAX).cursor(), assembly_methods);
  MetadataStream blobs = read_metadata_stream(file, "#Blob", SIZE_MAX);
  blobs_ = std::move(blobs.bytes);
  blobs_origin_ = blobs.offset;
}

// The tables follow each other with no gaps. An index into a heap or a table takes two bytes, or four if that is large.
void PortablePdb::read_tables(ByteCursor tables, std::uint32_t assembly_methods) {
  namespace table = metadata_table;
  const std::uint8_t wide_heaps = tables.at(table_stream_layout::wide_heaps).u8();
  const std::size_t string_size = (wide_heaps & 1) != 0 ? 4 : 2;
  const std::size_t guid_size = (wide_heaps & 2) != 0 ? 4 : 2;
  const std::size_t blob_size = (wide_heaps & 4) != 0 ? 4 : 2;
  const std::size_t method_size = row_index_size(assembly_methods);
  const std::uint64_t present = tables.at(table_stream_layout::present).u64();
  if (std::countr_zero(present) < int{table::document}) tables.fail("it holds the tables of an assembly");
  const RowCounts rows = row_counts(present, tables.skip(table_stream_layout::row_counts));
  const auto index_size = [&](unsigned number) { return row_index_size(rows[number]); };

  for (std::uint32_t row = 0; row < rows[table::document]; ++row) {
    document_names_.push_back(read_index(tables, blob_size));
    tables.skip(guid_size + blob_size + guid_size);  // the hash's algorithm, the hash and the language
  }
  for (std::uint32_t row = 0; row < rows[table::method_debug_information]; ++row) {
    const std::uint32_t document = read_index(tables, index_size(table::document));
    methods_.push_back({document, read_index(tables, blob_size)});
  }
  const auto skip_table = [&](unsigned number, std::uint64_t row_size) { tables.skip(rows[number] * row_size); };
  skip_table(table::local_scope, method_size + index_size(table::import_scope) + index_size(table::local_variable) +
                                     index_size(table::local_constant) + 2 * sizeof(std::uint32_t));
  skip_table(table::local_variable, 2 * sizeof(std::uint16_t) + string_size);
  skip_table(table::local_constant, string_size + blob_size);
  skip_table(table::import_scope, index_size(table::import_scope) + blob_size);
  for (std::uint32_t row = 0; row < rows[table::state_machine_method]; ++row) {
    const std::uint32_t move_next = read_index(tables, method_size);
    bodies_[read_index(tables, method_size)] = move_next;
  }
}

ByteCursor PortablePdb::blob(std::uint32_t offset) const {
  if (offset == 0) return ByteCursor({});
  ByteCursor heap = ByteCursor(blobs_, blobs_origin_).at(offset);
  return heap.take(compressed_unsigned(heap));
}

// A record is a step in the IL, the height and the width of the source text, and a step in lines and in columns. A
// hidden one ends after its size of zero, and one with no step in the IL changes the document.
std::vector<SequencePoint> PortablePdb::sequence_points(std::uint32_t token) const {
  const std::uint32_t row = token - (metadata_table::method_def << token_row_bits);
  if (row == 0 || row > methods_.size()) return {};
  ByteCursor records = blob(methods_[row - 1].points);
  if (records.at_end()) return {};
  compressed_unsigned(records);  // the signature of its locals
  std::uint32_t document = methods_[row - 1].document;
  if (document == 0) document = compressed_unsigned(records);

  std::vector<SequencePoint> points;
  std::uint64_t il_offset = 0;
  std::int64_t line = 0;
  for (bool is_first = true; !records.at_end(); is_first = false) {
    const std::uint32_t step = compressed_unsigned(records);
    if (step == 0 && !is_first) {
      document = compressed_unsigned(records);
      continue;
    }
    il_offset += step;
    const std::uint32_t height = compressed_unsigned(records);
    const std::uint32_t width = compressed_unsigned(records);
    if (height == 0 && width == 0) continue;
    line += points.empty() ? std::int64_t{compressed_unsigned(records)} : compressed_signed(records);
    compressed_unsigned(records);  // the step in columns
    if (line < 0 || line > UINT32_MAX || il_offset > UINT32_MAX) records.fail("a sequence point is out of range");
    points.push_back({static_cast<std::uint32_t>(il_offset), document, static_cast<std::uint32_t>(line)});
  }
  return points;
}

std::optional<std::uint32_t> PortablePdb::body_of(std::uint32_t token) const {
  constexpr std::uint32_t first_token = metadata_table::method_def << token_row_bits;
  const auto found = bodies_.find(token - first_token);
  return found == bodies_.end() ? std::nullopt : std::optional(first_token + found->second);
}

// A name is a separator, and then a blob for each part.
std::string PortablePdb::document_path(std::uint32_t document) const {
  constexpr std::size_t longest = 32 * limits::kibibyte;
  if (document == 0 || document > document_names_.size()) throw Error("a method lies in a source file that it lacks");
  ByteCursor parts = blob(document_names_[document - 1]);
  const auto separator = static_cast<char>(parts.u8());
  std::string path;
  for (bool is_first = true; !parts.at_end(); is_first = false) {
    if (!is_first && separator != '\0') path += separator;
    const std::string_view part = blob(compressed_unsigned(parts)).rest();
    if (path.size() + part.size() > longest) parts.fail("the name of a source file is too long");
    path += part;
  }
  return path;
}

}  // namespace t2s
