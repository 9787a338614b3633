#include "tracepoints.hpp"

#include <algorithm>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

// The text between `key` and the next `end`.
std::string_view value_after(std::string_view text, std::string_view key, char end) {
  const std::size_t start = text.find(key);
  if (start == npos) return {};
  text.remove_prefix(start + key.size());
  return trim(take_until(text, end));
}

//   field:pid_t prev_pid;  offset:24;  size:4;  signed:1;
std::optional<std::uint32_t> offset_of_field(std::string_view format, std::string_view name) {
  const std::size_t start = format.find(formatted(" {};", name));
  if (start == npos) return std::nullopt;
  return parse_integer<std::uint32_t>(value_after(format.substr(start), "offset:", ';'));
}

}  // namespace

//   "\x17\x08\x44tracing", version, u8 byte order, u8 size of a long, u32 page size
//   "header_page", text; "header_event", text
//   u32 count, and for each of ftrace's own events a text
//   u32 count, and for each system its name, u32 count, and for each event a text
// A text has its size before it in 64 bits, and a name ends in a zero.
void Tracepoints::read(ByteCursor bytes) {
  const auto text = [&bytes] { return bytes.bytes(bytes.u64()); };
  if (bytes.bytes(10) != "\x17\x08\x44tracing") bytes.fail("the tracepoint formats lack their signature");
  bytes.c_string();
  bytes.skip(1 + 1 + 4);
  for (int header = 0; header < 2; ++header) {
    bytes.c_string();
    text();
  }
  for (std::uint32_t events = bytes.u32(); events > 0; --events) read_format("ftrace", text());
  for (std::uint32_t systems = bytes.u32(); systems > 0; --systems) {
    const std::string_view system = bytes.c_string();
    for (std::uint32_t events = bytes.u32(); events > 0; --events) read_format(system, text());
  }
}

void Tracepoints::read_format(std::string_view system, std::string_view text) {
  constexpr std::size_t longest_system = 255;
  const std::string name = formatted("{}:{}", system.substr(0, longest_system), value_after(text, "name:", '\n'));
  if (const auto id = parse_integer<std::uint64_t>(value_after(text, "\nID:", '\n'))) set_name(*id, name);
  if (name == "sched:sched_switch") read_switch_format(text);
}

//   print fmt: ... __print_flags(REC->prev_state & ..., "|", { 0x0001, "S" }, { 2, "D" }, ...) : "R", ...
void Tracepoints::read_switch_format(std::string_view text) {
  constexpr std::size_t most_states = 32;
  previous_tid_ = offset_of_field(text, "prev_pid");
  previous_state_ = offset_of_field(text, "prev_state");
  next_tid_ = offset_of_field(text, "next_pid");
  states_.clear();
  for (take_until(text, '{'); !text.empty() && states_.size() < most_states; take_until(text, '{')) {
    std::string_view entry = take_until(text, '}');
    std::string_view number = trim(take_until(entry, ','));
    const int base = remove_prefix(number, "0x") ? 16 : 10;
    const auto bit = parse_integer<std::uint64_t>(number, base);
    const std::string_view letter = value_after(entry, "\"", '"');
    if (bit && !letter.empty()) states_.push_back({*bit, letter.front()});
  }
  // A kernel that prints the names of its constants has the bits of Linux 4.14 and later.
  if (states_.empty()) states_ = {{1, 'S'}, {2, 'D'}, {4, 'T'}, {8, 't'}, {16, 'X'}, {32, 'Z'}, {64, 'P'}, {128, 'I'}};
}

std::string_view Tracepoints::name_of(std::uint64_t id) const {
  const auto found = names_.find(id);
  return found != names_.end() ? std::string_view(found->second) : std::string_view();
}

std::optional<TracedSwitch> Tracepoints::read_switch(std::string_view payload) const {
  if (!previous_tid_ || !previous_state_ || !next_tid_) return std::nullopt;
  if (std::uint64_t{std::max({*previous_tid_, *previous_state_, *next_tid_})} + 4 > payload.size()) return std::nullopt;
  const auto number_at = [&](std::uint32_t offset) { return ByteCursor(payload).skip(offset).u32(); };
  const std::uint32_t state = number_at(*previous_state_);
  const auto letter =
      std::find_if(states_.begin(), states_.end(), [&](const StateLetter& one) { return (state & one.bit) != 0; });
  return TracedSwitch{.previous_tid = static_cast<std::int32_t>(number_at(*previous_tid_)),
                      .previous_state = letter != states_.end() ? letter->letter : 'R',
                      .next_tid = static_cast<std::int32_t>(number_at(*next_tid_))};
}

}  // namespace t2s::perf
