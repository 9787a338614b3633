// All of a profile but its samples, and what has to be known of those before the first is added. Fields come in any
// order and the strings mostly last, so this is a pass of its own. Text is held as indexes into the string table.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "records.hpp"
#include "trace2speedscope/base/intern_table.hpp"

namespace t2s::pprof {

constexpr std::size_t most_sample_types = 256;
constexpr std::size_t most_label_keys = 1000;
// A label with more values than this, such as the id of a span, tells single samples apart and groups none.
constexpr std::size_t most_label_values = 100;

using Text = std::uint64_t;

struct ValueType {
  Text type = 0;
  Text unit = 0;
};

struct Mapping {
  std::uint64_t id = 0;
  std::uint64_t start = 0;
  std::uint64_t limit = 0;
  std::uint64_t file_offset = 0;
  Text path = 0;
  Text build_id = 0;

  bool operator==(const Mapping&) const = default;
};

struct Function {
  std::uint64_t id = 0;
  Text name = 0;
  Text system_name = 0;
  Text file = 0;
  std::uint64_t first_line = 0;

  bool operator==(const Function&) const = default;
};

struct Line {
  std::uint64_t function = 0;
  std::uint64_t line = 0;

  bool operator==(const Line&) const = default;
};

struct Location {
  std::uint64_t id = 0;
  std::uint64_t mapping = 0;
  std::uint64_t address = 0;
  std::vector<Line> lines{};  // the innermost inlined call first

  bool operator==(const Location&) const = default;
};

struct Label {
  Text key = 0;
  Text text = 0;  // 0 if the label is a number
  std::int64_t number = 0;
  Text unit = 0;
};

struct SampleRecord {
  std::vector<std::uint64_t> locations;  // the leaf first
  std::vector<std::int64_t> values;
  std::vector<Label> labels;

  // Returns false if the record is corrupt.
  bool parse(const Record& record, bool with_locations);
};

// The format forbids the id 0, but some agents count from there, so it is an id like any other.
template <class Row>
class Table {
 public:
  // Returns false if another row has the id.
  bool add(Row row) {
    if (const Row* known = find(row.id)) return *known == row;
    ids_.add({row.id, 0});
    rows_.push_back(std::move(row));
    return true;
  }
  [[nodiscard]] std::optional<std::size_t> position_of(std::uint64_t id) const {
    // Most writers number their rows in order.
    if (id - 1 < rows_.size() && ids_[id - 1].first == id) return id - 1;
    const std::uint32_t position = ids_.find({id, 0});
    return position == HashIndex::missing ? std::nullopt : std::optional<std::size_t>(position);
  }
  [[nodiscard]] const Row* find(std::uint64_t id) const {
    const std::optional<std::size_t> position = position_of(id);
    return position ? &rows_[*position] : nullptr;
  }
  [[nodiscard]] const std::vector<Row>& rows() const { return rows_; }

 private:
  InternTable<PairKey> ids_;
  std::vector<Row> rows_;
};

struct ValueRange {
  std::int64_t lowest = 0;
  std::int64_t highest = 0;
};

struct Tables {
  std::vector<ValueType> sample_types;
  ValueType period_type;
  Text default_sample_type = 0;
  Table<Mapping> mappings;
  Table<Location> locations;
  Table<Function> functions;
  Text drop_frames = 0;
  Text keep_frames = 0;
  std::uint64_t time = 0;
  std::uint64_t duration = 0;
  std::vector<Text> comments;

  std::vector<ValueRange> ranges;  // by sample type
  // By key: its values as texts and numbers, up to one more than most_label_values.
  std::map<Text, std::set<std::pair<Text, std::int64_t>>> label_values;

  std::string strings;
  std::vector<std::size_t> string_ends;
  // Where the fields stop making sense; empty for a whole profile.
  std::string fault;

  [[nodiscard]] bool has_text(Text index) const { return index == 0 || index < string_ends.size(); }
  // Empty for a string that is missing.
  [[nodiscard]] std::string_view text(Text index) const;
  // The comments in which this program says where a profile came from. None for another's profile.
  [[nodiscard]] std::span<const Text> own_comments() const;
};

Tables read_tables(Input& input);

// A sample names a location, and a location its text, in a byte or two, so a small file could stand for a profile that
// no memory holds. This counts the bytes that it unfolds to.
class Budget {
 public:
  explicit Budget(std::uint64_t file_size);
  // Throws when it is used up.
  void spend(std::uint64_t bytes);

 private:
  std::uint64_t left_;
};

}  // namespace t2s::pprof
