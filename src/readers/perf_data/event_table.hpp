// The events of a recording, each as its perf_event_attr describes it, and the ids by which records refer to them.
#pragma once

#include <cstdint>
#include <deque>
#include <string>
#include <unordered_map>

#include "layout.hpp"

namespace t2s::perf {

struct EventAttribute {
  enum Type : std::uint8_t { hardware = 0, software = 1, tracepoint = 2, cache = 3, raw = 4 };
  // Bits of `flags`.
  static constexpr std::uint64_t inherits = 1U << 1;
  static constexpr std::uint64_t has_frequency = 1U << 10;
  static constexpr std::uint64_t side_records_have_ids = 1U << 18;
  static constexpr std::uint64_t has_chosen_clock = 1U << 25;
  // Bits of `branch_fields`.
  static constexpr std::uint64_t branches_are_calls = 1U << 11;
  static constexpr std::uint64_t branches_have_index = 1U << 17;
  static constexpr std::uint64_t branches_have_counters = 1U << 19;

  std::uint32_t type = 0;
  std::uint64_t config = 0;
  std::uint64_t rate = 0;  // the period, or with `has_frequency` the samples in a second
  std::uint64_t fields = 0;
  std::uint64_t counter_fields = 0;
  std::uint64_t flags = 0;
  std::uint64_t branch_fields = 0;
  std::uint64_t user_registers = 0;
  std::uint32_t clock = 0;
  std::uint16_t most_frames = 0;  // 0 if the kernel's setting applied
  std::string name;               // empty unless the recording gives one

  [[nodiscard]] bool has(std::uint64_t field) const { return (fields & field) != 0; }
  [[nodiscard]] bool is_clock() const { return type == software && config <= 1; }
};

// Each kernel has added to the end of the structure. Fields that `bytes` lacks are zero, and unknown ones are ignored.
EventAttribute read_event_attribute(std::string_view bytes);
// What perf calls an event that the recording does not name, such as "cycles:u".
std::string generic_event_name(const EventAttribute& event);

class EventTable {
 public:
  // The event stays at its address.
  EventAttribute& add(EventAttribute event);
  void add_id(std::uint64_t id, std::size_t event) { indexes_[id] = event; }

  // These give null for an id that no event has.
  EventAttribute* with_id(std::uint64_t id);
  [[nodiscard]] const EventAttribute* with_id(std::uint64_t id) const;
  [[nodiscard]] const EventAttribute* event_of(const Record& record) const;

  std::deque<EventAttribute>& all() { return events_; }
  [[nodiscard]] const std::deque<EventAttribute>& all() const { return events_; }

 private:
  std::deque<EventAttribute> events_;
  std::unordered_map<std::uint64_t, std::size_t> indexes_;
};

}  // namespace t2s::perf
