#include "trace2speedscope/model/frame.hpp"

#include <array>
#include <utility>

namespace t2s {
namespace {

constexpr auto marker_names = std::to_array<std::pair<Marker, std::string_view>>({
    {Marker::no_stack, "[no stack]"},
    {Marker::truncated, "[truncated]"},
    {Marker::small, "[small]"},
    {Marker::too_deep, "[too deep]"},
    {Marker::gc, "[GC]"},
    {Marker::jit, "[JIT]"},
    {Marker::waiting, "[waiting]"},
    {Marker::preempted, "[preempted]"},
    {Marker::lock, "[lock]"},
    {Marker::sleep, "[sleep]"},
    {Marker::io, "[I/O]"},
    {Marker::awaiting, "[awaiting]"},
    {Marker::idle, "[idle]"},
});

}  // namespace

std::string_view marker_name(Marker marker) {
  for (const auto& [listed, name] : marker_names) {
    if (listed == marker) return name;
  }
  return {};
}

Marker marker_named(std::string_view name) {
  for (const auto& [marker, listed] : marker_names) {
    if (listed == name) return marker;
  }
  return Marker::none;
}

std::string Frame::full_name() const {
  std::string full;
  if (!module.empty() && !name_has_module) full.append(module).append("!");
  return full.append(name).append(signature);
}

}  // namespace t2s
