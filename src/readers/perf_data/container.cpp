#include "container.hpp"

#include <algorithm>
#include <map>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

constexpr std::size_t magic_size = 8;
constexpr std::size_t pipe_header_size = 16;
constexpr std::size_t file_header_size = 104;
constexpr std::size_t section_entry_size = 16;

bool has_feature(std::string_view bits, std::size_t feature) {
  return (static_cast<unsigned>(static_cast<std::uint8_t>(bits[feature / 8])) >> feature % 8 & 1U) != 0;
}

// The stream of a part keeps its file open.
class ContentSource : public Source {
 public:
  explicit ContentSource(Content content) : content_(std::move(content)) {}
  std::size_t read(std::span<char> buffer) override { return content_.input().read(buffer); }

 private:
  Content content_;
};

}  // namespace

Container::Container(std::shared_ptr<const Storage> file, Description& description)
    : file_(std::move(file)), description_(description) {
  const std::string head = file_->bytes_at(0, file_header_size);
  const std::uint64_t header_size = head.size() < pipe_header_size ? 0 : ByteCursor(head).skip(magic_size).u64();
  if (header_size == pipe_header_size) {
    read_start_of_pipe();
  } else if (head.size() < file_header_size) {
    throw Error(formatted("is perf.data that is cut off inside its header, at byte {}", head.size()));
  } else if (header_size != file_header_size) {
    throw Error::at_offset(magic_size, formatted("a perf.data header has 16 or 104 bytes, not {}", header_size));
  } else {
    read_file_header(ByteCursor(head).skip(pipe_header_size));
  }
  if (description_.events.all().empty())
    throw Error("is perf.data that describes no event, so its records cannot be read");
}

bool Container::holds(Section section) const {
  return section.offset <= file_->size() && section.size <= file_->size() - section.offset;
}

std::unique_ptr<RecordStream> Container::records_in(Section section) const {
  const std::uint64_t offset = std::min(section.offset, file_->size());
  return std::make_unique<RecordStream>(storage_source(file_, offset, std::min(section.size, file_->size() - offset)),
                                        offset);
}

// The reader needs the description before the first sample, and it ends where perf starts to copy the buffers.
void Container::read_start_of_pipe() {
  records_ = {pipe_header_size, file_->size() - pipe_header_size};
  const std::unique_ptr<RecordStream> stream = records_in(records_);
  while (const std::optional<Record> record = stream->next()) {
    if (record->type == RecordType::sample || record->type == RecordType::finished_round) return;
    described_until_ = record->offset + 1;
    try {
      description_.read_record(*record);
    } catch (const Error& error) {
      if (record->type == RecordType::attribute) throw;
      damaged_features_.add(error.message());
    }
  }
  if (const auto& damage = stream->damage(); damage && description_.events.all().empty()) throw Error(*damage);
}

//   u64 size of an entry in the table of events, that table, the records, an unused section, 256 bits of features
void Container::read_file_header(ByteCursor header) {
  const std::uint64_t entry_size = header.u64();
  const Section events = read_section(header);
  records_ = read_section(header);
  const std::string_view bits = header.skip(section_entry_size).rest();
  read_events(events, entry_size);
  description_.has_hardware_trace = has_feature(bits, static_cast<std::size_t>(Feature::hardware_trace));
  description_.has_parts = has_feature(bits, static_cast<std::size_t>(Feature::folder_format));

  // perf writes the header first with no size for the records, and again when it ends.
  is_unfinished_ = records_.size == 0;
  if (is_unfinished_) records_.size = UINT64_MAX;
  is_cut_off_ = !is_unfinished_ && !holds(records_);
  if (holds(records_)) read_features(bits);
}

// An entry is an attribute, and then the section that holds its ids.
void Container::read_events(Section table, std::uint64_t entry_size) {
  if (!holds(table)) throw Error("is perf.data that is cut off before the end of its table of events");
  if (entry_size <= section_entry_size || table.size % entry_size != 0 || table.size > limits::block_bytes) {
    throw Error::at_offset(
        pipe_header_size, formatted("a table of {} bytes cannot hold events of {} bytes each", table.size, entry_size));
  }
  const std::string entries = file_->bytes_at(table.offset, table.size);
  std::uint64_t id_bytes = 0;
  for (ByteCursor bytes(entries, table.offset); !bytes.at_end();) {
    EventTable& events = description_.events;
    events.add(read_event_attribute(bytes.bytes(entry_size - section_entry_size)));
    const Section section = read_section(bytes);
    if (!holds(section) || (id_bytes += section.size) > file_->size())
      bytes.fail("the ids of an event lie outside the file");
    const std::string ids = file_->bytes_at(section.offset, section.size);
    for (ByteCursor id(ids); id.left() >= 8;) events.add_id(id.u64(), events.all().size() - 1);
  }
}

// A table after the records has a section for each bit that is set.
void Container::read_features(std::string_view bits) {
  std::uint64_t entry = records_.offset + records_.size;
  for (std::size_t feature = 0; feature < 8 * bits.size(); ++feature) {
    if (!has_feature(bits, feature)) continue;
    const std::string entry_bytes = file_->bytes_at(entry, section_entry_size);
    entry += section_entry_size;
    ByteCursor cursor(entry_bytes);
    const Section section = cursor.left() == section_entry_size ? read_section(cursor) : Section{UINT64_MAX};
    if (!holds(section)) {
      damaged_features_.add(formatted("the file is cut off after its samples, at byte {}", file_->size()));
    } else if (feature == static_cast<std::size_t>(Feature::simpleperf_first_mappings)) {
      first_mappings_ = section;
    } else if (section.size <= limits::gibibyte) {
      try {
        description_.read_feature(feature, ByteCursor(file_->bytes_at(section.offset, section.size), section.offset));
      } catch (const Error& error) {
        damaged_features_.add(error.message());
      }
    }
  }
}

std::vector<Container::Part> Container::open_parts(const Listing& companions, Diagnostics& diagnostics) const {
  std::vector<Part> parts;
  if (first_mappings_.size > 0) parts.push_back({{}, records_in(first_mappings_)});
  parts.push_back({{}, records_in(records_)});
  if (!description_.has_parts) return parts;

  constexpr std::string_view prefix = "data.";
  std::map<std::uint32_t, const Member*> numbered;
  for (const Member* member : companions.starting_with(prefix)) {
    const auto number = parse_integer<std::uint32_t>(base_name(member->name).substr(prefix.size()));
    if (number) numbered[*number] = member;
  }
  for (const auto& [number, member] : numbered) {
    parts.push_back({std::string(base_name(member->name)),
                     std::make_unique<RecordStream>(std::make_unique<ContentSource>(member->open(false)), 0)});
  }
  if (!numbered.empty() && numbered.rbegin()->first + std::size_t{1} != numbered.size())
    diagnostics.damage(formatted("some of the files data.0 to data.{} are missing", numbered.rbegin()->first));
  return parts;
}

void Container::report(Diagnostics& diagnostics) const {
  constexpr std::string_view consequence = "the build ids and the names of the events, which come last, are missing";
  if (is_unfinished_) {
    diagnostics.damage(formatted("the recorder was killed, or is still writing; {}", consequence));
  } else if (is_cut_off_) {
    diagnostics.damage(formatted("the file is cut off at byte {}, inside its records; {}", file_->size(), consequence));
  }
  if (damaged_features_.count > 0)
    diagnostics.damage(formatted("part of the recording's description is lost: {}", damaged_features_.first));
}

}  // namespace t2s::perf
