#include "description.hpp"

#include <algorithm>

#include "mapping_record.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/build_id.hpp"

namespace t2s::perf {
namespace {

std::string_view read_sized_text(ByteCursor& bytes) { return text_before_zero(bytes.bytes(bytes.u32())); }

//   i32 pid, 20 bytes of id, u8 size of the id, 3 unused bytes, path
void read_build_id(const Record& record, Description& description) {
  const CpuMode mode = cpu_mode_of(record);
  if (mode == CpuMode::guest_kernel || mode == CpuMode::guest_user) return;
  ByteCursor bytes = record.bytes();
  std::string_view id = bytes.skip(4).bytes(20);
  const std::uint8_t size = bytes.take(4).u8();
  if ((record.misc & misc::build_id_has_size) != 0) id = id.substr(0, size);
  std::string_view path = text_before_zero(bytes.rest());
  // perf lists the kernel under the path of its vmlinux if it found one.
  if (mode == CpuMode::kernel && base_name(path).starts_with("vmlinux")) path = kernel_path;
  description.build_ids[std::string(path)] = build_id_digits(id);
}

void read_build_ids(ByteCursor bytes, Description& description) {
  while (!bytes.at_end()) {
    // Unlike a real record, an entry may have any type.
    const std::uint64_t offset = bytes.file_offset();
    const std::uint16_t flags = bytes.skip(4).u16();
    const std::size_t size = std::max<std::size_t>(bytes.u16(), record_header_size);
    read_build_id({RecordType::build_id, flags, bytes.bytes(size - record_header_size), offset}, description);
  }
}

//   u32 count, u32 size of an attribute, and for each event its attribute, u32 count of ids, name, u64 ids
void read_event_names(ByteCursor bytes, EventTable& events) {
  const std::uint32_t count = bytes.u32();
  const std::uint32_t attribute_size = bytes.u32();
  for (std::size_t index = 0; index < count; ++index) {
    const std::uint64_t id_count = bytes.skip(attribute_size).u32();
    const std::string_view name = read_sized_text(bytes);
    ByteCursor ids = bytes.take(8 * id_count);
    EventAttribute* event = ids.at_end() ? nullptr : events.with_id(ids.u64());
    if (event == nullptr && count == events.all().size()) event = &events.all()[index];
    if (event != nullptr) event->name = name;
  }
}

// Keys and values alternate, and each ends in a zero.
void read_simpleperf_facts(ByteCursor bytes, Description& description) {
  description.recorder = "simpleperf";
  while (!bytes.at_end()) {
    const std::string_view key = bytes.c_string();
    const std::string_view value = bytes.c_string();
    if (key == "simpleperf_version") description.version = value;
    if (key == "timestamp") description.seconds_since_1970 = parse_integer<std::uint64_t>(value);
    if (key != "event_type_info") continue;
    for (std::string_view line : split(value, '\n')) {
      const std::string_view name = take_until(line, ',');
      const auto type = parse_integer<std::uint32_t>(take_until(line, ','));
      const auto config = parse_integer<std::uint64_t>(line);
      if (type == EventAttribute::tracepoint && config) description.tracepoints.set_name(*config, name);
    }
  }
}

//   the attribute, whose second field is its size, and then u64 ids
void read_attribute_record(ByteCursor bytes, EventTable& events) {
  constexpr std::uint32_t first_size = 64;
  events.add(read_event_attribute(bytes.bytes(std::max(bytes.at(4).u32(), first_size))));
  while (bytes.left() >= 8) events.add_id(bytes.u64(), events.all().size() - 1);
}

}  // namespace

void Description::read_feature(std::uint64_t feature, ByteCursor bytes) {
  // perf leaves a section empty where it has nothing to say.
  if (feature > UINT8_MAX || bytes.at_end()) return;
  switch (static_cast<Feature>(feature)) {
    case Feature::tracing_data: return tracepoints.read(bytes);
    case Feature::build_ids: return read_build_ids(bytes, *this);
    case Feature::host_name: host_name = read_sized_text(bytes); return;
    case Feature::os_release: os_release = read_sized_text(bytes); return;
    case Feature::version: version = read_sized_text(bytes); return;
    case Feature::architecture: architecture = read_sized_text(bytes); return;
    case Feature::event_names: return read_event_names(bytes, events);
    case Feature::clock_data:  // u32 version, u32 clock, u64 time of day
      seconds_since_1970 = bytes.skip(4 + 4).u64() / 1'000'000'000;
      return;
    case Feature::simpleperf_files: return read_embedded_files(bytes, false, embedded_files);
    case Feature::simpleperf_files_as_protobuf: return read_embedded_files(bytes, true, embedded_files);
    case Feature::simpleperf_facts: return read_simpleperf_facts(bytes, *this);
    default: return;
  }
}

void Description::read_record(const Record& record) {
  ByteCursor bytes = record.bytes();
  switch (record.type) {
    case RecordType::attribute: return read_attribute_record(bytes, events);
    case RecordType::tracing_data: return tracepoints.read(bytes);
    case RecordType::simpleperf_tracing_data: return tracepoints.read(bytes.take(bytes.u32()));
    case RecordType::build_id: return read_build_id(record, *this);
    case RecordType::hardware_trace_info: has_hardware_trace = true; return;
    case RecordType::feature: {
      const std::uint64_t feature = bytes.u64();
      return read_feature(feature, bytes);
    }
    case RecordType::event_update: {  // u64 what is updated, u64 id, the new value
      constexpr std::uint64_t name = 2;
      if (bytes.u64() != name) return;
      if (EventAttribute* event = events.with_id(bytes.u64())) event->name = text_before_zero(bytes.rest());
      return;
    }
    case RecordType::simpleperf_event_ids:  // u64 count, and for each u64 index of the event, u64 id
      for (std::uint64_t count = bytes.u64(); count > 0; --count) {
        const std::uint64_t index = bytes.u64();
        events.add_id(bytes.u64(), index);
      }
      return;
    default: return;
  }
}

std::string Description::name_of(const EventAttribute& event) const {
  if (!event.name.empty()) return event.name;
  const std::string_view traced = event.type == EventAttribute::tracepoint ? tracepoints.name_of(event.config) : "";
  return traced.empty() ? generic_event_name(event) : std::string(traced);
}

}  // namespace t2s::perf
