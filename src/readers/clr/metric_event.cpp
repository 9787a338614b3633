#include "metric_event.hpp"

#include <algorithm>
#include <array>
#include <cmath>

#include "trace2speedscope/base/limits.hpp"

namespace t2s::clr {
namespace {

// Version 0 ends after a u32 for the heap, and version 1 after a u16 for the runtime's instance.
namespace tick_layout {
constexpr std::size_t short_amount = 0;  // u32
constexpr std::size_t amount = 10;       // u64
constexpr std::size_t type_id = 18;      // a pointer, and then the type's name
}  // namespace tick_layout

namespace allocation_sampled_layout {
constexpr std::size_t type_id = 6;  // a pointer, then the type's name, the object's address and its u64 size
}

namespace contention_stop_layout {
constexpr std::size_t nanoseconds = 3;  // f64, from version 1
}

namespace bulk_type_layout {
constexpr std::size_t count = 0;  // u32
constexpr std::size_t entries = 6;
// An entry starts with its u64 id. After the name come a u32 count and the u64 ids of the type's parameters.
constexpr std::size_t name_in_entry = 25;
}  // namespace bulk_type_layout

Weight checked_weight(double amount, const ByteCursor& payload) {
  constexpr Weight most = limits::magnitude >> 10;
  if (!(amount >= 0 && amount < static_cast<double>(most))) payload.fail("an event gives an impossible amount");
  return std::llround(amount);
}

// The runtime writes the word NULL for a string that it does not have, and NativeAOT has none for allocated types.
std::string read_type_name(ByteCursor& fields) {
  std::string name = fields.utf16_string();
  if (name == "NULL") name.clear();
  return name;
}

// The bytes that were allocated since the last tick are all charged to the object that crossed the line.
MetricEvent read_tick(const Event& event) {
  const ByteCursor payload = event.payload;
  MetricEvent tick{MetricEvent::Kind::allocation, event.time, payload.at(tick_layout::short_amount).u32()};
  if (payload.left() <= tick_layout::amount) return tick;
  tick.weight = checked_weight(static_cast<double>(payload.at(tick_layout::amount).u64()), payload);
  ByteCursor name = payload.at(tick_layout::type_id + event.pointer_size);
  tick.type = read_type_name(name);
  return tick;
}

// Each byte is sampled with a chance of one in 102,400, so an object stands for its size over its chance.
MetricEvent read_allocation_sampled(const Event& event) {
  constexpr double mean_distance = 102'400;
  MetricEvent sample{MetricEvent::Kind::allocation, event.time};
  ByteCursor fields = event.payload.at(allocation_sampled_layout::type_id + event.pointer_size);
  sample.type = read_type_name(fields);
  fields.pointer(event.pointer_size);  // the object's address
  const auto size = static_cast<double>(fields.u64());
  sample.weight = checked_weight(size == 0 ? mean_distance : size / -std::expm1(-size / mean_distance), fields);
  return sample;
}

MetricEvent read_sampled_object(const Event& event) {
  MetricEvent sample{MetricEvent::Kind::sampled_object, event.time};
  ByteCursor fields = event.payload;
  fields.pointer(event.pointer_size);  // the object's address
  sample.type_id = fields.pointer(event.pointer_size);
  fields.u32();  // how many objects the sample stands for
  sample.weight = checked_weight(static_cast<double>(fields.u64()), event.payload);
  return sample;
}

MetricEvent read_exception(const Event& event) {
  ByteCursor fields = event.payload;
  return {MetricEvent::Kind::exception, event.time, 1, fields.at_end() ? std::string() : read_type_name(fields)};
}

MetricEvent read_contention_stop(const Event& event) {
  MetricEvent stop{MetricEvent::Kind::contention_stop, event.time};
  if (event.payload.left() >= contention_stop_layout::nanoseconds + sizeof(double))
    stop.weight = checked_weight(event.payload.at(contention_stop_layout::nanoseconds).f64(), event.payload);
  return stop;
}

}  // namespace

bool is_metric_event(Provider provider, std::uint32_t id) {
  constexpr std::array ids{runtime_event::allocation_tick,     runtime_event::allocation_sampled,
                           runtime_event::sampled_object_high, runtime_event::sampled_object_low,
                           runtime_event::exception_thrown,    runtime_event::contention_start,
                           runtime_event::contention_stop};
  return provider == Provider::runtime && std::find(ids.begin(), ids.end(), id) != ids.end();
}

MetricEvent read_metric_event(const Event& event) {
  switch (event.id) {
    case runtime_event::allocation_tick: return read_tick(event);
    case runtime_event::allocation_sampled: return read_allocation_sampled(event);
    case runtime_event::sampled_object_high:
    case runtime_event::sampled_object_low: return read_sampled_object(event);
    case runtime_event::exception_thrown: return read_exception(event);
    case runtime_event::contention_start: return {MetricEvent::Kind::contention_start, event.time};
    default: return read_contention_stop(event);
  }
}

std::vector<TypeName> read_type_names(ByteCursor payload) {
  std::vector<TypeName> types;
  ByteCursor entry = payload.at(bulk_type_layout::entries);
  for (std::uint32_t left = payload.at(bulk_type_layout::count).u32(); left > 0; --left) {
    const std::uint64_t id = ByteCursor(entry).u64();
    types.push_back({id, read_type_name(entry.skip(bulk_type_layout::name_in_entry))});
    const std::uint64_t parameter_count = entry.u32();
    entry.skip(parameter_count * sizeof(std::uint64_t));
  }
  return types;
}

}  // namespace t2s::clr
