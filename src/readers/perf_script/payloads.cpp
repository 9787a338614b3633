#include "payloads.hpp"

#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

std::optional<TaskIds> ids_in(std::string_view text, char separator) {
  const auto pid = parse_integer<std::int64_t>(take_until(text, separator));
  const auto tid = parse_integer<std::int64_t>(text);
  if (!pid || !tid) return std::nullopt;
  return TaskIds{*pid, *tid};
}

struct SwitchedTask {
  std::optional<std::int64_t> tid{};
  std::string_view state{};
};

// One side of a switch reads `prev_comm=a prev_pid=1 prev_prio=120 prev_state=S` or `a:1 [120] S`.
SwitchedTask read_switched_task(std::string_view text) {
  constexpr std::string_view tid_key = "_pid=";
  if (const std::size_t key = text.rfind(tid_key); key != npos) {
    std::string_view rest = text.substr(key + tid_key.size());
    return {parse_integer<std::int64_t>(take_word(rest)), text.substr(text.rfind('=') + 1)};
  }
  const std::string_view named = text.substr(0, text.rfind(" ["));
  return {parse_integer<std::int64_t>(named.substr(named.rfind(':') + 1)), trim(text.substr(text.rfind(']') + 1))};
}

}  // namespace

//   PERF_RECORD_LOST lost count
//   PERF_RECORD_SWITCH[_CPU_WIDE] IN|OUT [preempt] ...
//   PERF_RECORD_FORK(pid:tid):(parent's pid:tid)
//   PERF_RECORD_EXIT(pid:tid):(parent's pid:tid)
//   PERF_RECORD_COMM[ exec]: name:pid/tid
void read_side_record(const Header& header, SampleSink& sink) {
  std::string_view record = header.payload;
  if (record.starts_with("PERF_RECORD_LOST")) {
    take_word(record);
    take_word(record);
    sink.add_lost(parse_integer<std::uint32_t>(take_word(record)).value_or(1));
  } else if (record.starts_with("PERF_RECORD_SWITCH")) {
    take_word(record);
    if (take_word(record) == "IN") return sink.add_switch(header, SwitchKind::in);
    sink.add_switch(header, take_word(record) == "preempt" ? SwitchKind::preempted : SwitchKind::out);
  } else if (remove_prefix(record, "PERF_RECORD_FORK(")) {
    const auto ids = ids_in(take_until(record, ')'), ':');
    const auto parent = remove_prefix(record, ":(") ? ids_in(take_until(record, ')'), ':') : std::nullopt;
    if (ids) sink.add_fork(*ids, parent ? std::optional(parent->pid) : std::nullopt);
  } else if (remove_prefix(record, "PERF_RECORD_EXIT")) {
    remove_prefix(record, "(");
    sink.add_exit(header, ids_in(take_until(record, ')'), ':'));
  } else if (remove_prefix(record, "PERF_RECORD_COMM")) {
    take_until(record, ':');
    const auto ids = ids_in(record.substr(record.rfind(':') + 1), '/');
    if (ids) sink.add_name(*ids, trim_front(record.substr(0, record.rfind(':'))));
  }
}

std::optional<TracedSwitch> parse_traced_switch(std::string_view payload) {
  constexpr std::string_view arrow = " ==> ";
  const std::size_t middle = payload.find(arrow);
  if (middle == npos) return std::nullopt;
  const SwitchedTask previous = read_switched_task(payload.substr(0, middle));
  return TracedSwitch{.previous_tid = previous.tid,
                      .previous_state = previous.state.empty() ? 'S' : previous.state.front(),
                      .next_tid = read_switched_task(payload.substr(middle + arrow.size())).tid};
}

}  // namespace t2s::perf
