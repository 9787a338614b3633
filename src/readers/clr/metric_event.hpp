// The runtime's events that count toward a metric: an allocation, a throw, or one end of a wait for a lock.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "event.hpp"

namespace t2s::clr {

struct MetricEvent {
  enum class Kind : std::uint8_t {
    allocation,      // stands for the bytes of all types since the one before
    sampled_object,  // stands for the bytes of its own type since the one before
    exception,
    contention_start,
    contention_stop,
  };
  Kind kind = Kind::allocation;
  Nanos time = 0;
  std::optional<Weight> weight{};  // older runtimes do not say how long a wait was
  std::string type{};
  std::uint64_t type_id = 0;  // a sampled object has this in place of a type's name
};

bool is_metric_event(Provider provider, std::uint32_t id);
MetricEvent read_metric_event(const Event& event);

struct TypeName {
  std::uint64_t id = 0;
  std::string name;
};

// The payload of runtime_event::bulk_type.
std::vector<TypeName> read_type_names(ByteCursor payload);

}  // namespace t2s::clr
