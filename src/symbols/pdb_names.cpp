// See PdbStream.rst, HashTable.rst and TpiStream.rst in LLVM's docs/PDB, and the LF_ records of Microsoft's cvinfo.h.
#include "pdb_names.hpp"

#include <array>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s {
namespace {

enum LeafKind : std::uint16_t {
  class_leaf = 0x1504,
  structure_leaf = 0x1505,
  union_leaf = 0x1506,
  enum_leaf = 0x1507,
  interface_leaf = 0x1519,
  function_leaf = 0x1601,
  method_leaf = 0x1602,
  string_list_leaf = 0x1604,
  string_leaf = 0x1605,
  // Visual Studio 2019 added these, which have more bits for properties.
  wide_class_leaf = 0x1608,
  wide_structure_leaf = 0x1609,
};

// After its version, time, age and GUID, stream 1 maps the names of streams to their numbers:
//   u32 size | names | u32 count, capacity | two sets of bits, each u32 count | u32 words | pairs of u32 name, number
// The stream /names is: u32 signature, version, size | strings | a hash table
std::string read_pdb_strings(const MsfFile& file) {
  constexpr std::size_t before_names = 28;
  const std::string information = file.stream(1);
  ByteCursor map = ByteCursor(information).at(before_names);
  const ByteCursor names = map.take(map.u32());
  std::uint32_t count = map.u32();
  map.skip(4);
  for (int set = 0; set < 2; ++set) map.skip(std::uint64_t{map.u32()} * sizeof(std::uint32_t));
  for (; count > 0; --count) {
    const bool is_wanted = names.at(map.u32()).rest().starts_with(std::string_view("/names\0", 7));
    const std::uint32_t number = map.u32();
    if (!is_wanted) continue;
    const std::string stream = file.stream(number);
    ByteCursor strings = ByteCursor(stream).at(8);
    return std::string(strings.bytes(strings.u32()));
  }
  throw Error("it has no table of file names");
}

// A u16 below 0x8000 is the number itself. From there on it says which kind of integer follows.
void skip_leaf_number(ByteCursor& record) {
  constexpr std::array<std::uint8_t, 11> sizes{1, 2, 2, 4, 4, 4, 8, 10, 16, 8, 8};
  const std::uint16_t first = record.u16();
  if (first < 0x8000) return;
  if (first - 0x8000U >= sizes.size()) record.fail("a type has an impossible size");
  record.skip(sizes[first - 0x8000U]);
}

// "a::b<c::d>" gives "b<c::d>".
std::string_view innermost_type_name(std::string_view name) {
  std::size_t start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    if (name[at] == '<') ++depth;
    if (name[at] == '>') --depth;
    if (depth == 0 && name[at] == ':') start = at + 1;
  }
  return name.substr(start);
}

}  // namespace

std::string_view PdbNames::string_at(std::uint32_t offset) {
  if (!std::exchange(has_read_strings_, true)) strings_ = read_pdb_strings(file_);
  return ByteCursor(strings_).at(offset).c_string();
}

// The header is u32 version, its own size, the first number, the number past the last, the size of the records.
std::optional<ByteCursor> PdbNames::record(Records& records, std::uint32_t number) {
  if (!std::exchange(records.is_read, true)) {
    records.bytes = file_.stream(records.stream);
    ByteCursor header(records.bytes);
    ByteCursor all = ByteCursor(records.bytes).at(header.skip(4).u32());
    records.first_number = header.u32();
    for (ByteCursor rest = all.take(header.skip(4).u32()); !rest.at_end(); rest.skip(rest.u16()))
      records.positions.push_back(static_cast<std::uint32_t>(rest.file_offset()));
  }
  if (number < records.first_number || number - records.first_number >= records.positions.size()) return std::nullopt;
  ByteCursor found = ByteCursor(records.bytes).at(records.positions[number - records.first_number]);
  return found.take(found.u16());
}

std::string_view PdbNames::function(std::uint32_t id) {
  if (const auto known = functions_.find(id); known != functions_.end()) return known->second;
  // A few bytes of the file can repeat the long name of a type.
  if (name_bytes_ > 256 * limits::mebibyte) throw Error("the names of its inlined functions are longer than 256 MiB");
  const std::string& name = functions_.emplace(id, name_of_function(id)).first->second;
  name_bytes_ += name.size();
  return name;
}

// u32 scope, type | name. A function's scope is the id of a string, and a method's is a type.
std::string PdbNames::name_of_function(std::uint32_t id) {
  std::optional<ByteCursor> leaf = record(ids_, id);
  if (!leaf) return {};
  const std::uint16_t kind = leaf->u16();
  if (kind != function_leaf && kind != method_leaf) return {};
  const std::uint32_t scope_number = leaf->u32();
  const std::string_view name = leaf->skip(4).c_string();
  const std::string scope =
      kind == method_leaf ? std::string(name_of_type(scope_number)) : name_of_namespace(scope_number);
  if (scope.empty()) return std::string(name);
  // Microsoft's compiler has these two names here, and the usual ones in procedures.
  if (name == "{ctor}") return formatted("{}::{}", scope, innermost_type_name(scope));
  if (name == "{dtor}") return formatted("{}::~{}", scope, innermost_type_name(scope));
  return formatted("{}::{}", scope, name);
}

// A string is u32 id of a list | text. A long one starts with the strings of that list, which is u32 count | u32 ids.
std::string PdbNames::name_of_namespace(std::uint32_t id) {
  std::optional<ByteCursor> last = record(ids_, id);
  if (!last || last->u16() != string_leaf) return {};
  std::string name;
  if (std::optional<ByteCursor> list = record(ids_, last->u32()); list && list->u16() == string_list_leaf) {
    for (std::uint32_t left = list->u32(); left > 0; --left) {
      std::optional<ByteCursor> part = record(ids_, list->u32());
      if (part && part->u16() == string_leaf) name += part->skip(4).c_string();
      if (name.size() > 64 * limits::kibibyte) list->fail("the name of a namespace is longer than 64 KiB");
    }
  }
  return name.append(last->c_string());
}

// Each kind has counts, properties and references to other types, and all but an enum then have a size.
std::string_view PdbNames::name_of_type(std::uint32_t number) {
  std::optional<ByteCursor> leaf = record(types_, number);
  if (!leaf) return {};
  switch (leaf->u16()) {
    case class_leaf:
    case structure_leaf:
    case interface_leaf: skip_leaf_number(leaf->skip(16)); break;
    case wide_class_leaf:
    case wide_structure_leaf:
      skip_leaf_number(leaf->skip(16));  // the count of members
      skip_leaf_number(*leaf);
      break;
    case union_leaf: skip_leaf_number(leaf->skip(8)); break;
    case enum_leaf: leaf->skip(12); break;
    default: return {};
  }
  return leaf->c_string();
}

}  // namespace t2s
