// What the JSON forms of the reports share.
#pragma once

#include <nlohmann/json.hpp>

#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/io/sink.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

using Json = nlohmann::ordered_json;

inline Json weight_json(Weight weight, const Metric& metric) {
  const std::int64_t unit = power_of_ten(metric.decimals);
  return weight % unit == 0 ? Json(weight / unit) : Json(static_cast<double>(weight) / static_cast<double>(unit));
}

// All in ASCII, so that no character from a trace can act on a terminal.
inline void write_json(const Json& json, Output& out) {
  out << json.dump(2, ' ', true, Json::error_handler_t::replace) << '\n';
}

inline std::string compact_json(const Json& json) { return json.dump(-1, ' ', false, Json::error_handler_t::replace); }

}  // namespace t2s
