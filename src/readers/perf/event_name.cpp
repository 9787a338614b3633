#include "event_name.hpp"

#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

// Intel's are cpu_core, cpu_atom and cpu_lowpower; Arm's are like armv8_cortex_a53 and apple_icestorm_pmu.
bool is_pmu_of_a_core(std::string_view name) {
  return name == "cpu" || name.starts_with("cpu_") || name.starts_with("arm") || name.starts_with("apple_");
}

}  // namespace

EventName parse_event_name(std::string_view printed) {
  EventName name{.base = take_until(printed, '/')};
  std::string_view terms = take_until(printed, '/');
  name.modifiers = printed;
  remove_prefix(name.modifiers, ":");
  // In pmu/name/ the name is between the slashes, and in name/term=value/ it is not.
  const std::string_view first_term = take_until(terms, ',');
  if (!first_term.empty() && !contains(first_term, "=") && is_pmu_of_a_core(name.base)) {
    name.pmu = name.base;
    name.base = first_term;
  }
  const std::size_t colon = name.base.rfind(':');
  if (colon != npos && name.base.find_first_not_of("ukhpPGHSDIWe", colon + 1) == npos) {
    name.modifiers = name.base.substr(colon + 1);
    name.base = name.base.substr(0, colon);
  }
  return name;
}

std::optional<std::int64_t> number_after(std::string_view text, std::string_view key) {
  const std::size_t start = text.find(key);
  if (start == npos) return std::nullopt;
  text.remove_prefix(start + key.size());
  const auto number = parse_integer<std::uint32_t>(text.substr(0, text.find_first_of(",/")));
  return number && *number > 0 ? std::optional<std::int64_t>(*number) : std::nullopt;
}

bool is_tracepoint(std::string_view printed) { return contains(parse_event_name(printed).base, ":"); }

bool is_switch_tracepoint(std::string_view printed) { return printed.starts_with("sched:sched_switch"); }

bool is_switch_counter(std::string_view printed) {
  return printed.starts_with("context-switches") ||
         (printed.starts_with("cs") && parse_event_name(printed).base == "cs");
}

bool is_off_cpu_event(std::string_view printed) { return parse_event_name(printed).base == "offcpu-time"; }

}  // namespace t2s::perf
