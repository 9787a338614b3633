// The types of a chunk. Their ids and the order of their fields differ between recorders and versions, so types and
// fields are known by name.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/intern_table.hpp"

namespace t2s::jfr {

// The fields that are read. Environment variables, arguments and the like have no key, and so stay in the file.
enum class Key : std::uint8_t {
  other,
  start,
  duration,
  thread,
  stack,
  state,
  count,
  period,
  size,
  tlab_size,
  subject,  // the class that was allocated, thrown or waited for
  owner,
  address,
  id,
  name,
  value,
  cause,
  pauses,
  version,
  pid,
  os_name,
  os_id,
  is_virtual,
  truncated,
  frames,
  method,
  line,
  type,
  descriptor,
};

enum class Layout : std::uint8_t { number, byte, four_bytes, eight_bytes, string, fields };

struct Type;

struct Field {
  const Type* type = nullptr;
  Key key = Key::other;
  bool is_constant = false;  // the field holds the key of a constant
  bool is_array = false;
  bool is_number = false;  // one variable-length number, as nearly all fields are
};

struct Type {
  std::uint64_t id = 0;
  std::string_view name;
  Layout layout = Layout::fields;
  std::vector<Field> fields{};

  [[nodiscard]] const Field* field(Key key) const;
};

// An event or a constant. A field gives its number or its constant's key, and any other value its file offset. A field
// that the type lacks gives 0.
class Record {
 public:
  Record(const Type& type, ByteCursor& bytes);

  std::uint64_t operator[](Key key) const { return values_[static_cast<std::size_t>(key)]; }
  [[nodiscard]] const Type& type() const { return *type_; }

 private:
  const Type* type_;
  std::array<std::uint64_t, static_cast<std::size_t>(Key::descriptor) + 1> values_{};
};

void skip_value(const Type& type, ByteCursor& bytes, int depth = 0);

class Metadata {
 public:
  explicit Metadata(ByteCursor event);
  Metadata(const Metadata&) = delete;
  Metadata& operator=(const Metadata&) = delete;

  [[nodiscard]] const std::vector<Type>& types() const { return types_; }
  // The position in types(), or HashIndex::missing.
  [[nodiscard]] std::uint32_t find(std::uint64_t id) const { return ids_.find({id, 0}); }

 private:
  void read_element(ByteCursor& bytes, int depth, bool is_in_class);
  std::string_view read_word(ByteCursor& bytes) const;

  std::vector<std::string> words_;
  std::vector<Type> types_;
  InternTable<PairKey> ids_;
  std::vector<std::uint64_t> field_types_;  // of all fields in turn, since a type may be used before it is declared
};

}  // namespace t2s::jfr
