#include "tables.hpp"

#include <algorithm>
#include <array>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::pprof {
namespace {

constexpr std::uint64_t unfolding_allowance = 256 * limits::mebibyte;
constexpr std::uint64_t unfolding_ratio = 256;

// Most messages are numbers alone. The result has field 1 first.
template <std::size_t Count>
std::array<std::uint64_t, Count> numbers_of(protozero::pbf_reader fields) {
  std::array<std::uint64_t, Count> numbers{};
  while (fields.next()) {
    if (fields.wire_type() == protozero::pbf_wire_type::varint && fields.tag() <= Count) {
      numbers[fields.tag() - 1] = fields.get_uint64();
    } else {
      fields.skip();
    }
  }
  return numbers;
}

// A repeated number comes packed or one by one.
template <class Number>
void append_numbers(protozero::pbf_reader& fields, std::vector<Number>& numbers) {
  if (fields.wire_type() == protozero::pbf_wire_type::varint)
    return numbers.push_back(static_cast<Number>(fields.get_uint64()));
  const protozero::data_view packed = fields.get_view();
  const char* const end = packed.data() + packed.size();
  for (const char* position = packed.data(); position != end;)
    numbers.push_back(static_cast<Number>(protozero::decode_varint(&position, end)));
}

ValueType value_type_of(const Record& record) {
  const auto [type, unit] = numbers_of<2>(record.fields());
  return {type, unit};
}

Location location_of(const Record& record) {
  constexpr std::uint32_t line_key = bytes_field(4);
  const auto [id, mapping, address] = numbers_of<3>(record.fields());
  Location location{id, mapping, address};
  for (protozero::pbf_reader fields = record.fields(); fields.next();) {
    if (fields.tag_and_type() != line_key) {
      fields.skip();
      continue;
    }
    const auto [function, line] = numbers_of<2>(fields.get_message());
    location.lines.push_back({function, line});
  }
  return location;
}

template <class Row>
void add_row(Table<Row>& table, Row row, std::uint64_t offset, std::string_view noun) {
  const std::uint64_t id = row.id;
  if (table.add(std::move(row))) return;
  throw Error::at_offset(offset, formatted("a second {} has the id {}; if several profiles were joined into "
                                           "this file, give each as an input of its own",
                                           noun, id));
}

void survey_sample(const SampleRecord& sample, const Record& record, Tables& tables) {
  const std::size_t count = std::min(sample.values.size(), most_sample_types);
  if (tables.ranges.size() < count) tables.ranges.resize(count);
  for (std::size_t index = 0; index < count; ++index) {
    ValueRange& range = tables.ranges[index];
    range = {std::min(range.lowest, sample.values[index]), std::max(range.highest, sample.values[index])};
  }
  for (const Label& label : sample.labels) {
    auto& values = tables.label_values[label.key];
    if (values.size() <= most_label_values) values.emplace(label.text, label.number);
  }
  if (tables.label_values.size() > most_label_keys)
    throw Error::at_offset(record.offset, formatted("has more kinds of label than the limit of {}", most_label_keys));
}

struct UnnumberedFunction {
  Function function;
  std::uint64_t offset;
};

// Pyroscope's .NET agent has left out the ids of all functions, and still refers to them. It writes one function for
// each location, in the same order.
void add_unnumbered(const std::vector<UnnumberedFunction>& functions, Tables& tables) {
  const std::vector<Location>& locations = tables.locations.rows();
  const auto names_zero = [](const Location& location) {
    return std::any_of(location.lines.begin(), location.lines.end(),
                       [](const Line& line) { return line.function == 0; });
  };
  const bool lost_ids = tables.functions.rows().empty() &&
                        (functions.size() > 1 || std::none_of(locations.begin(), locations.end(), names_zero));
  for (std::size_t index = 0; index < functions.size(); ++index) {
    Function function = functions[index].function;
    if (lost_ids) function.id = functions.size() == locations.size() ? locations[index].id : index + 1;
    add_row(tables.functions, function, functions[index].offset, "function");
  }
}

void add_record(const Record& record, Tables& tables, std::vector<UnnumberedFunction>& unnumbered) {
  switch (record.key) {
    case key::sample_type:
      if (tables.sample_types.size() == most_sample_types) {
        throw Error::at_offset(record.offset,
                               formatted("has more sample types than the limit of {}", most_sample_types));
      }
      return tables.sample_types.push_back(value_type_of(record));
    case key::mapping: {
      const auto [id, start, limit, file_offset, path, build_id] = numbers_of<6>(record.fields());
      return add_row(tables.mappings, {id, start, limit, file_offset, path, build_id}, record.offset, "mapping");
    }
    case key::location: return add_row(tables.locations, location_of(record), record.offset, "location");
    case key::function: {
      const auto [id, name, system_name, file, first_line] = numbers_of<5>(record.fields());
      const Function function{id, name, system_name, file, first_line};
      if (id == 0) return unnumbered.push_back({function, record.offset});
      return add_row(tables.functions, function, record.offset, "function");
    }
    case key::string: return tables.string_ends.push_back(tables.strings.append(record.bytes).size());
    case key::drop_frames: tables.drop_frames = record.number; return;
    case key::keep_frames: tables.keep_frames = record.number; return;
    case key::time: tables.time = record.number; return;
    case key::duration: tables.duration = record.number; return;
    case key::period_type: tables.period_type = value_type_of(record); return;
    case key::comment: return tables.comments.push_back(record.number);
    case key::default_sample_type: tables.default_sample_type = record.number; return;
    default: return;
  }
}

}  // namespace

bool SampleRecord::parse(const Record& record, bool with_locations) try {
  constexpr std::uint32_t location_field = 1;
  constexpr std::uint32_t value_field = 2;
  constexpr std::uint32_t label_key = bytes_field(3);
  locations.clear();
  values.clear();
  labels.clear();
  for (protozero::pbf_reader fields = record.fields(); fields.next();) {
    const auto is = [&](std::uint32_t number) {
      return fields.tag_and_type() == number_field(number) || fields.tag_and_type() == bytes_field(number);
    };
    if (with_locations && is(location_field)) {
      append_numbers(fields, locations);
    } else if (is(value_field)) {
      append_numbers(fields, values);
    } else if (fields.tag_and_type() == label_key) {
      const auto [name, text, number, unit] = numbers_of<4>(fields.get_message());
      labels.push_back({name, text, static_cast<std::int64_t>(number), unit});
    } else {
      fields.skip();
    }
  }
  return true;
} catch (const protozero::exception&) {
  return false;
}

std::string_view Tables::text(Text index) const {
  if (index == 0 || index >= string_ends.size()) return {};
  return std::string_view(strings).substr(string_ends[index - 1], string_ends[index] - string_ends[index - 1]);
}

// Our writer names its default type, has no period and no time, and says "From FILE (FORMAT)..." below the title.
std::span<const Text> Tables::own_comments() const {
  if (default_sample_type == 0 || period_type.type != 0 || time != 0) return {};
  const auto tells_origin = [this](Text comment) { return text(comment).starts_with("From "); };
  return {std::find_if(comments.begin(), comments.end(), tells_origin), comments.end()};
}

Tables read_tables(Input& input) {
  Tables tables;
  RecordReader records(input);
  SampleRecord sample;
  std::vector<UnnumberedFunction> unnumbered;
  while (const std::optional<Record> record = records.next()) {
    try {
      if (record->key != key::sample) {
        add_record(*record, tables, unnumbered);
      } else if (sample.parse(*record, false)) {
        survey_sample(sample, *record, tables);
      }
    } catch (const protozero::exception&) {
      // Its length was sound, so the fields after it can still be read.
      if (tables.fault.empty()) tables.fault = formatted("the profile is corrupt at byte {}", record->offset);
    }
  }
  add_unnumbered(unnumbered, tables);
  if (!records.fault().empty()) tables.fault = records.fault();
  tables.ranges.resize(tables.sample_types.size());
  return tables;
}

Budget::Budget(std::uint64_t file_size) : left_(unfolding_allowance + unfolding_ratio * file_size) {}

void Budget::spend(std::uint64_t bytes) {
  if (bytes > left_) {
    throw Error(formatted("its stacks and names unfold past the limit of {} times its size, which no real profile does",
                          unfolding_ratio));
  }
  left_ -= bytes;
}

}  // namespace t2s::pprof
