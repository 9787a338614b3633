// The words by which our speedscope files hold the model's enums. Files outlive releases, so a word never changes.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "trace2speedscope/model/origin.hpp"
#include "trace2speedscope/model/stack_source.hpp"

namespace t2s {

// The key of our own in a speedscope file, and the version of what it holds. Files of release 0.1.0 have no key.
constexpr std::string_view own_key_name = "trace2speedscope";
constexpr int own_key_version = 2;
// Thread::cpu_share is stored as a whole number of these.
constexpr double cpu_share_steps = 1e6;

// Each is empty for a number past the enum's last value.
std::string_view stored_name(FrameKind kind);
std::string_view stored_name(Marker marker);
std::string_view stored_name(Origin origin);
std::string_view stored_name(MetricRole role);
std::string_view stored_name(View view);

template <class Enum>
std::optional<Enum> from_stored_name(std::string_view name) {
  for (std::uint8_t number = 0; !stored_name(Enum{number}).empty(); ++number) {
    if (stored_name(Enum{number}) == name) return Enum{number};
  }
  return std::nullopt;
}

}  // namespace t2s
