#include "sample_record.hpp"

#include <algorithm>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::perf {
namespace {

std::int64_t within_magnitude(std::uint64_t value) {
  return static_cast<std::int64_t>(std::min<std::uint64_t>(value, limits::magnitude));
}

std::string_view take_array(ByteCursor& bytes, std::uint64_t count, std::size_t item_size) {
  if (count > bytes.left() / item_size) bytes.fail(formatted("a sample is too short for its {} entries", count));
  return bytes.bytes(count * item_size);
}

void read_task(ByteCursor& bytes, Header& header) {
  header.pid = read_task_id(bytes);
  header.tid = read_task_id(bytes);
}

//   one counter:  value, [time enabled], [time running], [id], [lost]
//   a group:      count, [time enabled], [time running], and for each member value, [id], [lost]
std::string_view take_counters(ByteCursor& bytes, const EventAttribute& event) {
  const std::size_t times =
      bytes_for(event.counter_fields & (counter_field::time_enabled | counter_field::time_running));
  const std::size_t entry = 8 + bytes_for(event.counter_fields & (counter_field::id | counter_field::lost));
  if ((event.counter_fields & counter_field::group) == 0) return bytes.bytes(entry + times);
  const std::uint64_t count = bytes.u64();
  return take_array(bytes.skip(times), count, entry);
}

void skip_branches(ByteCursor& bytes, const EventAttribute& event) {
  constexpr std::size_t branch_size = 24;  // from, to, flags
  const std::uint64_t count = bytes.u64();
  bytes.skip(bytes_for(event.branch_fields & EventAttribute::branches_have_index));
  take_array(bytes, count, branch_size + bytes_for(event.branch_fields & EventAttribute::branches_have_counters));
}

// The size of what ends a side record: [pid, tid], [time], [id], [stream id], [cpu], [id].
std::size_t trailer_size(const Record& record, const EventAttribute& event) {
  if ((event.flags & EventAttribute::side_records_have_ids) == 0) return 0;
  const std::size_t size = bytes_for(
      event.fields & (field::tid | field::time | field::id | field::stream_id | field::cpu | field::identifier));
  return size <= record.body.size() ? size : 0;
}

}  // namespace

// The fields that follow the user's stack, such as weights and page sizes, say nothing that a profile shows.
SampleRecord read_sample(const Record& record, const EventAttribute& event) {
  ByteCursor bytes = record.bytes();
  SampleRecord sample;
  sample.mode = cpu_mode_of(record);
  Header& header = sample.header;
  bytes.skip(bytes_for(event.fields & field::identifier));
  if (event.has(field::ip)) sample.ip = bytes.u64();
  if (event.has(field::tid)) read_task(bytes, header);
  if (event.has(field::time)) header.time = within_magnitude(bytes.u64());
  bytes.skip(bytes_for(event.fields & (field::data_address | field::id | field::stream_id)));
  if (event.has(field::cpu)) header.cpu = bytes.take(8).u32();
  if (event.has(field::period)) {
    header.period = within_magnitude(bytes.u64());
  } else if ((event.flags & EventAttribute::has_frequency) == 0) {
    header.period = within_magnitude(event.rate);
  }
  if (event.has(field::counters)) sample.counters = take_counters(bytes, event);
  if (event.has(field::call_chain)) sample.call_chain = take_array(bytes, bytes.u64(), 8);
  if (event.has(field::raw)) sample.raw = bytes.bytes(bytes.u32());
  if (event.has(field::branches)) skip_branches(bytes, event);
  if (event.has(field::user_registers)) {
    enum Abi : std::uint8_t { none, of_32_bits };
    const std::uint64_t abi = bytes.u64();
    if (abi != none) sample.user_registers = bytes.bytes(bytes_for(event.user_registers));
    sample.is_32_bit_process = abi == of_32_bits;
  }
  if (event.has(field::user_stack)) {
    // The room for the copy comes first, and then how much of it the kernel could fill.
    const std::string_view room = bytes.bytes(bytes.u64());
    if (!room.empty()) sample.user_stack = room.substr(0, bytes.u64());
  }
  return sample;
}

Header read_side_header(const Record& record, const EventAttribute& event) {
  const std::size_t size = trailer_size(record, event);
  Header header;
  if (size == 0) return header;
  ByteCursor bytes = record.bytes().at(record.body.size() - size);
  if (event.has(field::tid)) read_task(bytes, header);
  if (event.has(field::time)) header.time = within_magnitude(bytes.u64());
  bytes.skip(bytes_for(event.fields & (field::id | field::stream_id)));
  if (event.has(field::cpu)) header.cpu = bytes.u32();
  return header;
}

std::uint64_t time_of(const Record& record, const EventAttribute& event) {
  // Samples cannot be put in order with side records that have no times, so then all keep the order of the file.
  if (!event.has(field::time) || (event.flags & EventAttribute::side_records_have_ids) == 0) return 0;
  if (record.type == RecordType::sample)
    return record.bytes().skip(bytes_for(event.fields & (field::identifier | field::ip | field::tid))).u64();
  const std::size_t size = trailer_size(record, event);
  return size == 0 ? 0 : record.bytes().skip(record.body.size() - size + bytes_for(event.fields & field::tid)).u64();
}

CounterValue read_counter(ByteCursor& counters, const EventAttribute& event) {
  const std::uint64_t fields = event.counter_fields;
  CounterValue counter{.value = counters.u64()};
  if ((fields & counter_field::group) == 0)
    counters.skip(bytes_for(fields & (counter_field::time_enabled | counter_field::time_running)));
  if ((fields & counter_field::id) != 0) counter.id = counters.u64();
  counters.skip(bytes_for(fields & counter_field::lost));
  return counter;
}

}  // namespace t2s::perf
