#include "perf_file.hpp"

#include <array>

#include "trace2speedscope/base/byte_cursor.hpp"

namespace t2s::record {
namespace {

// The features that we write, in the order of their numbers, which is their order in the file.
enum Feature : std::uint8_t {
  build_id_feature = 2,
  host_name_feature = 3,
  os_release_feature = 4,
  architecture_feature = 6,
  cpu_count_feature = 7,
  command_line_feature = 11,
  events_feature = 12,
  clock_feature = 29,
};
constexpr std::array written_features{build_id_feature,  host_name_feature,    os_release_feature, architecture_feature,
                                      cpu_count_feature, command_line_feature, events_feature,     clock_feature};

// u64 offset, size
constexpr std::size_t section_entry_size = 16;

std::string padded_text(std::string_view text) { return std::string(text).append(64 - text.size() % 64, '\0'); }

std::string sized_text(std::string_view text) {
  const std::string padded = padded_text(text);
  return ByteWriter().u32(padded.size()).bytes(padded).str();
}

// Each entry is a record: u32 type | u16 misc, size | i32 pid | 20 bytes id | u8 its size | 3 bytes unused | path
std::string build_id_table(const std::vector<BuildIdEntry>& entries) {
  constexpr std::size_t fixed_size = 36;
  constexpr std::size_t longest_id = 20;
  constexpr std::uint16_t of_kernel = 1;
  constexpr std::uint16_t of_user = 2;
  constexpr std::uint16_t has_size = 1U << 15;
  constexpr std::uint32_t of_host = UINT32_MAX;
  ByteWriter out;
  for (const BuildIdEntry& entry : entries) {
    if (entry.id.empty() || entry.id.size() > longest_id) continue;
    const std::string path = padded_text(entry.path);
    out.u32(0).u16(has_size | (entry.is_kernel ? of_kernel : of_user)).u16(fixed_size + path.size()).u32(of_host);
    out.bytes(entry.id).bytes(std::string(longest_id - entry.id.size(), '\0')).u32(entry.id.size()).bytes(path);
  }
  return out.str();
}

std::string event_descriptions(const std::vector<PerfEvent>& events) {
  ByteWriter out;
  out.u32(events.size()).u32(events.front().attributes.size());
  for (const PerfEvent& event : events) {
    out.bytes(event.attributes).u32(event.ids.size()).bytes(sized_text(event.name));
    for (const std::uint64_t id : event.ids) out.u64(id);
  }
  return out.str();
}

std::string text_list(const std::vector<std::string>& texts) {
  ByteWriter out;
  out.u32(texts.size());
  for (const std::string& text : texts) out.bytes(sized_text(text));
  return out.str();
}

std::string clock_reference(const LinuxMachine& machine) {
  constexpr std::uint32_t version = 1;
  ByteWriter out;
  out.u32(version).u32(perf_clock_id).u64(static_cast<std::uint64_t>(machine.calendar_time));
  return out.u64(static_cast<std::uint64_t>(machine.monotonic_time)).str();
}

}  // namespace

std::string perf_file_start(const std::vector<PerfEvent>& events, std::optional<std::uint64_t> records_size) {
  constexpr std::size_t header_size = 104;
  ByteWriter ids;
  ByteWriter table;
  for (const PerfEvent& event : events) {
    table.bytes(event.attributes).u64(header_size + ids.str().size()).u64(event.ids.size() * sizeof(std::uint64_t));
    for (const std::uint64_t id : event.ids) ids.u64(id);
  }
  std::uint64_t feature_bits = 0;
  for (const Feature feature : written_features) feature_bits |= std::uint64_t{1} << feature;

  const std::size_t table_offset = header_size + ids.str().size();
  ByteWriter out;
  out.bytes("PERFILE2").u64(header_size).u64(events.front().attributes.size() + section_entry_size);
  out.u64(table_offset).u64(table.str().size());
  out.u64(table_offset + table.str().size()).u64(records_size.value_or(0));
  // A section of event types, which perf no longer has, and then 256 bits for the features.
  out.u64(0).u64(0).u64(records_size ? feature_bits : 0).u64(0).u64(0).u64(0);
  return out.bytes(ids.str()).bytes(table.str()).str();
}

std::string perf_file_end(std::uint64_t offset, const std::vector<PerfEvent>& events, const LinuxMachine& machine,
                          const std::vector<BuildIdEntry>& build_ids, const std::vector<std::string>& command_line) {
  const auto content_of = [&](Feature feature) -> std::string {
    switch (feature) {
      case build_id_feature: return build_id_table(build_ids);
      case host_name_feature: return sized_text(machine.host_name);
      case os_release_feature: return sized_text(machine.os_release);
      case architecture_feature: return sized_text(machine.architecture);
      case cpu_count_feature: return ByteWriter().u32(machine.cpus_configured).u32(machine.cpus_online).str();
      case command_line_feature: return text_list(command_line);
      case events_feature: return event_descriptions(events);
      case clock_feature: return clock_reference(machine);
    }
    return {};
  };
  const std::uint64_t contents_offset = offset + written_features.size() * section_entry_size;
  ByteWriter table;
  std::string contents;
  for (const Feature feature : written_features) {
    const std::string content = content_of(feature);
    table.u64(contents_offset + contents.size()).u64(content.size());
    contents += content;
  }
  return table.bytes(contents).str();
}

}  // namespace t2s::record
