// The layouts are those of version 4 in NetTraceFormat_v5.md, in microsoft/perfview.
#include "notes.hpp"

#include <string_view>
#include <utility>

#include "nettrace_layout.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/recorder_notes.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::record {
namespace {

// The runtime counts its types of event from 1, and never gets this far.
constexpr std::uint32_t first_metadata_id = 0x7000'0000;

// The values of System.TypeCode.
enum FieldType : std::uint8_t { int64_field = 11, string_field = 18 };

std::string string_value(std::string_view text) {
  constexpr std::size_t longest = 1024;
  return utf8_to_utf16(std::string(text.substr(0, std::min(text.find('\0'), longest))) + '\0');
}

std::string number_value(std::optional<std::int64_t> number) {
  return ByteWriter().u64(static_cast<std::uint64_t>(number.value_or(-1))).str();
}

std::string event_definition(std::uint32_t event, std::string_view name,
                             const std::vector<std::pair<FieldType, std::string_view>>& fields) {
  constexpr unsigned keywords = 0;
  constexpr unsigned version = 0;
  constexpr unsigned informational_level = 4;
  ByteWriter payload;
  payload.u32(first_metadata_id + event).bytes(string_value(recorder_notes::provider));
  payload.u32(event).bytes(string_value(name)).u64(keywords).u32(version).u32(informational_level).u32(fields.size());
  for (const auto& [type, field] : fields) payload.u32(type).bytes(string_value(field));
  return payload.str();
}

// Writes blocks whose records have compressed headers. Every record has the same time, and belongs to thread 0.
class NoteWriter {
 public:
  NoteWriter(std::uint64_t offset, std::uint64_t ticks) : offset_(offset), ticks_(ticks) {}

  void add_definition(const std::string& payload) { add_record(0, 0, payload); }
  void add_event(std::uint32_t event, const std::string& payload) {
    if (records_.str().size() > 64 * limits::kibibyte) end_block(layout::event_block);
    add_record(first_metadata_id + event, events_++, payload);
  }

  // u16 size of the header | u16 flags | u64 first time | u64 last time | reserved bytes | records
  void end_block(std::string_view name) {
    constexpr unsigned block_version = 2;
    constexpr unsigned compressed_headers = 1;
    constexpr std::size_t size_and_tag = sizeof(std::uint32_t) + 1;
    out_.bytes(layout::object_start).u32(block_version).u32(block_version).u32(name.size()).bytes(name);
    out_.u8(layout::end_object_tag);
    // The content starts at a multiple of four, so reserved bytes in its header decide where the block ends.
    const std::size_t reserved = (offset_ + layout::padding_after(records_.str().size() + size_and_tag)) % 4;
    const std::size_t header_size = layout::block_header_size + reserved;
    out_.u32(header_size + records_.str().size());
    out_.bytes(std::string(layout::padding_after(offset_ + out_.str().size()), '\0'));
    out_.u16(header_size).u16(compressed_headers).u64(ticks_).u64(ticks_).bytes(std::string(reserved, '\0'));
    out_.bytes(std::exchange(records_, {}).str()).u8(layout::end_object_tag);
  }

  [[nodiscard]] const std::string& blocks() const { return out_.str(); }

 private:
  // A record's sequence number and time are steps from the record before it in the block, or from zero.
  void add_record(std::uint32_t metadata_id, std::uint32_t last_sequence, const std::string& payload) {
    constexpr unsigned has_metadata_id = 0x01;
    constexpr unsigned has_capture = 0x02;
    constexpr unsigned has_payload_size = 0x80;
    constexpr unsigned thread = 0;
    constexpr unsigned cpu = 0;
    const bool is_first = records_.str().empty();
    records_.u8(has_metadata_id | has_capture | has_payload_size).varint(metadata_id);
    records_.varint(is_first ? last_sequence : 0).varint(thread).varint(cpu).varint(is_first ? ticks_ : 0);
    records_.varint(payload.size()).bytes(payload);
  }

  std::uint64_t offset_;
  std::uint64_t ticks_;
  std::uint32_t events_ = 0;
  ByteWriter records_;
  ByteWriter out_;
};

}  // namespace

std::string note_blocks(const Notes& notes, std::uint64_t offset, std::uint64_t ticks) {
  using recorder_notes::process_event;
  using recorder_notes::recording_event;
  using recorder_notes::thread_event;
  NoteWriter writer(offset, ticks);
  writer.add_definition(event_definition(recording_event, "Recording", {{string_field, "Events"}}));
  writer.add_definition(event_definition(process_event, "ProcessUsage",
                                         {{string_field, "Name"},
                                          {string_field, "Application"},
                                          {int64_field, "ParentPid"},
                                          {int64_field, "CpuNanoseconds"}}));
  writer.add_definition(event_definition(
      thread_event, "ThreadUsage", {{int64_field, "Tid"}, {string_field, "Name"}, {int64_field, "CpuNanoseconds"}}));
  writer.end_block(layout::metadata_block);

  writer.add_event(recording_event, string_value(join(notes.event_kinds, ",")));
  writer.add_event(process_event, string_value(notes.name) + string_value(notes.application) +
                                      number_value(notes.parent_pid) + number_value(notes.cpu_time));
  for (const ThreadNote& thread : notes.threads) {
    writer.add_event(thread_event,
                     number_value(thread.tid) + string_value(thread.name) + number_value(thread.cpu_time));
  }
  writer.end_block(layout::event_block);
  return writer.blocks();
}

}  // namespace t2s::record
