#include "event_table.hpp"

#include <array>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::perf {
namespace {

// The letters after the colon, by perf's rules: the privilege levels that count, the precision, and host or guest.
std::string modifiers_of(const EventAttribute& event) {
  const auto flag = [&](unsigned bit) { return (event.flags >> bit & 1U) != 0; };
  const bool no_user = flag(4);
  const bool no_kernel = flag(5);
  const bool no_hypervisor = flag(6);
  const std::size_t precision = event.flags >> 15 & 3U;
  const bool no_host = flag(19);
  const bool no_guest = flag(20);

  std::string letters;
  const bool has_levels = no_user || no_kernel || no_hypervisor;
  if (has_levels) letters.append(no_kernel ? "" : "k").append(no_user ? "" : "u").append(no_hypervisor ? "" : "h");
  letters.append(precision, 'p');
  if (no_host || no_guest == (has_levels || precision > 0))
    letters.append(no_host ? "" : "H").append(no_guest ? "" : "G");
  return letters;
}

std::string base_name_of(const EventAttribute& event) {
  constexpr auto hardware = std::to_array<std::string_view>(
      {"cycles", "instructions", "cache-references", "cache-misses", "branches", "branch-misses", "bus-cycles",
       "stalled-cycles-frontend", "stalled-cycles-backend", "ref-cycles"});
  constexpr auto software = std::to_array<std::string_view>(
      {"cpu-clock", "task-clock", "page-faults", "context-switches", "cpu-migrations", "minor-faults", "major-faults",
       "alignment-faults", "emulation-faults", "dummy"});
  constexpr auto caches =
      std::to_array<std::string_view>({"L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node"});
  constexpr auto accesses = std::to_array<std::string_view>({"loads", "stores", "prefetches"});
  constexpr auto misses = std::to_array<std::string_view>({"load-misses", "store-misses", "prefetch-misses"});

  // On a processor with several kinds of core, the high half says which.
  const std::uint64_t number = event.config & UINT32_MAX;
  if (event.type == EventAttribute::hardware && number < hardware.size()) return std::string(hardware.at(number));
  if (event.type == EventAttribute::software && number < software.size()) return std::string(software.at(number));
  const std::uint64_t cache = number & 0xFF;
  const std::uint64_t operation = number >> 8 & 0xFF;
  if (event.type == EventAttribute::cache && cache < caches.size() && operation < accesses.size())
    return formatted("{}-{}", caches.at(cache), (number >> 16 != 0 ? misses : accesses).at(operation));
  if (event.type == EventAttribute::raw) return formatted("raw {:#x}", event.config);
  return formatted("event-{}-{:#x}", event.type, event.config);
}

}  // namespace

EventAttribute read_event_attribute(std::string_view bytes) {
  constexpr std::size_t known_size = 112;
  std::string padded(bytes.substr(0, known_size));
  padded.resize(known_size);
  ByteCursor cursor(padded);
  EventAttribute event;
  event.type = cursor.u32();
  cursor.skip(4);  // size
  event.config = cursor.u64();
  event.rate = cursor.u64();
  event.fields = cursor.u64();
  event.counter_fields = cursor.u64();
  event.flags = cursor.u64();
  cursor.skip(4 + 4 + 8 + 8);  // wakeup_events, bp_type, config1, config2
  event.branch_fields = cursor.u64();
  event.user_registers = cursor.u64();
  cursor.skip(4);  // sample_stack_user
  event.clock = cursor.u32();
  cursor.skip(8 + 4);  // sample_regs_intr, aux_watermark
  event.most_frames = cursor.u16();
  return event;
}

std::string generic_event_name(const EventAttribute& event) {
  if (event.type == EventAttribute::tracepoint) return formatted("tracepoint:{}", event.config);
  const std::string modifiers = modifiers_of(event);
  return modifiers.empty() ? base_name_of(event) : formatted("{}:{}", base_name_of(event), modifiers);
}

EventAttribute& EventTable::add(EventAttribute event) {
  if (events_.size() == limits::event_kinds)
    throw Error(formatted("there are more kinds of event than the limit of {}", limits::event_kinds));
  return events_.emplace_back(std::move(event));
}

EventAttribute* EventTable::with_id(std::uint64_t id) {
  const auto found = indexes_.find(id);
  return found != indexes_.end() && found->second < events_.size() ? &events_[found->second] : nullptr;
}

const EventAttribute* EventTable::with_id(std::uint64_t id) const {
  const auto found = indexes_.find(id);
  return found != indexes_.end() && found->second < events_.size() ? &events_[found->second] : nullptr;
}

// perf sees to it that the id has the same place in the records of all events: counted from the start of a sample, and
// from the end of any other record.
const EventAttribute* EventTable::event_of(const Record& record) const {
  if (events_.empty()) return nullptr;
  const EventAttribute& first = events_.front();
  if (events_.size() == 1 || !first.has(field::id | field::identifier)) return &first;
  const bool is_at_edge = first.has(field::identifier);
  if (record.type == RecordType::sample) {
    const std::uint64_t before = is_at_edge ? 0 : field::ip | field::tid | field::time | field::data_address;
    const std::uint64_t id = record.bytes().skip(bytes_for(first.fields & before)).u64();
    return id == 0 ? &first : with_id(id);
  }
  const std::size_t from_end = 8 + bytes_for(is_at_edge ? 0 : first.fields & (field::stream_id | field::cpu));
  if ((first.flags & EventAttribute::side_records_have_ids) == 0 || record.body.size() < from_end) return &first;
  // The records that perf makes up for what was there before it started have no id.
  const EventAttribute* event = with_id(record.bytes().skip(record.body.size() - from_end).u64());
  return event != nullptr ? event : &first;
}

}  // namespace t2s::perf
