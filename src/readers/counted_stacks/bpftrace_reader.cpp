// The maps that bpftrace prints, such as @cpu[kstack, ustack, comm] = count(). A stack starts a new line, and the next
// key starts another with a comma. An empty stack is an empty key:
//
//   @cpu[
//       vfs_read+142
//   ,
//       read+16
//   , app]: 12
//   @cpu[, , app]: 3
#include <map>
#include <string>
#include <utility>
#include <vector>

#include "stack_counter.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/counted_stacks_reader.hpp"

namespace t2s {
namespace counted_stacks {
namespace {

// Removes and returns the "@name" of a line that starts with "@name[".
std::string_view take_map_name(std::string_view& line) {
  if (!line.starts_with('@')) return {};
  std::size_t end = 1;
  while (end < line.size() && (is_letter(line[end]) || is_digit(line[end]) || line[end] == '_')) ++end;
  if (!line.substr(end).starts_with('[')) return {};
  const std::string_view name = line.substr(0, end);
  line.remove_prefix(end + 1);
  return name;
}

class BpftraceReader {
 public:
  explicit BpftraceReader(ReadContext& context) : context_(context), counter_(context) {}

  void read(Input& input) {
    counter_.read_lines(input, [this](std::string_view line) { return read_line(line); });
    counter_.finish();
    std::vector<std::string> others;
    bool has_stacks = false;
    for (const auto& [name, map] : maps_) {
      has_stacks = has_stacks || map.has_stacks;
      if (!map.has_stacks) others.push_back(name);
    }
    constexpr std::string_view advice = "Count stacks, as in `bpftrace -e 'profile:hz:99 { @[ustack] = count(); }'`";
    if (!has_stacks && context_.diagnostics.first_damage() == nullptr)
      throw Error(formatted("is the output of bpftrace, but no map has a number for each stack. {}", advice));
    if (!others.empty()) {
      context_.diagnostics.warn(
          formatted("passed over the maps that have no number for each stack: {}", list_some(others, 6)));
    }
    context_.source.about.recorder = "bpftrace";
    context_.advice_if_empty = advice;
  }

 private:
  struct Map {
    Measure measure;
    bool has_stacks = false;
    std::int64_t last_number = 0;
    // Entries without frames count only once the map has shown a stack.
    std::vector<std::pair<Owner, std::int64_t>> held;
  };

  bool read_line(std::string_view line) {
    // The terminal echoes the interrupt that made bpftrace print its maps.
    remove_prefix(line, "^C");
    if (const std::string_view name = take_map_name(line); !name.empty()) {
      open_entry(name);
      return read_keys(line);
    }
    if (open_ == nullptr) {
      // The banner of offcputime.bt.
      if (line.starts_with("Tracing nanosecond time in off-CPU stacks")) is_off_cpu_ = true;
      // Anything else is the script's own printing or a histogram, unless it ends an entry whose start is lost.
      return !((line.starts_with(',') || line.starts_with(']')) && contains(line, "]: "));
    }
    if (line.starts_with(',') || line.starts_with(']')) return read_keys(line);
    if (!line.empty()) counter_.add_frame(line);
    return true;
  }

  void open_entry(std::string_view name) {
    counter_.abandon_entry();
    owner_ = {};
    const auto [map, is_new] = maps_.try_emplace(std::string(name));
    open_ = &map->second;
    if (!is_new) return;
    if (maps_.size() > limits::event_kinds)
      throw Error(formatted("has more maps than the limit of {}", limits::event_kinds));
    if (name != "@") open_->measure.metric.name = name;
    if (name == "@" && is_off_cpu_) open_->measure = Measure::off_cpu(1);
  }

  bool read_keys(std::string_view line) {
    counter_.end_stack();
    const std::size_t end = line.rfind("]:");
    for (std::string_view keys = line.substr(0, end); !keys.empty();) owner_.add_key(take_until(keys, ','));
    if (end == npos) return true;
    Map& map = *std::exchange(open_, nullptr);
    const std::string_view value = trim(line.substr(end + 2));
    const std::optional<std::int64_t> number = parse_count(value);
    if (!number) {
      counter_.drop_entry();
      // A histogram or statistics belong to a map that is passed over whole. In any other, an entry is lost.
      return !map.has_stacks && !value.starts_with('-');
    }
    // Without a name beside it, a number is as likely to be a size or a CPU as a pid.
    if (owner_.name.empty() && owner_.pid)
      owner_ = {
          formatted("key {}{}", *owner_.pid, owner_.tid ? formatted(", {}", *owner_.tid) : std::string()), {}, {}};
    map.has_stacks = map.has_stacks || counter_.has_frames();
    if (!map.has_stacks) {
      map.held.emplace_back(std::move(owner_), *number);
      return true;
    }
    counter_.note_order(map.last_number, *number);
    counter_.add_entry(owner_, map.measure, *number);
    for (const auto& [owner, held] : std::exchange(map.held, {})) counter_.add_entry(owner, map.measure, held);
    return true;
  }

  ReadContext& context_;
  StackCounter counter_;
  std::map<std::string, Map> maps_;
  Map* open_ = nullptr;  // the map of the entry that has not ended yet
  Owner owner_;
  bool is_off_cpu_ = false;
};

}  // namespace
}  // namespace counted_stacks

bool looks_like_bpftrace(std::string_view head) {
  // An entry with a stack, or one without at the start of the text or after bpftrace's first line.
  static const FixedRegex entry(R"((?m)^@\w*\[(.*,)?[ \r]*\n([ \t]*[^\s,\]].*\n|,.*\n)+(,.*)?\]:)"
                                R"(|(\A\s*|^Attach(ing|ed) \d+ probes?(?s:.*)\n)@\w*\[.*\]:( \d+)?[ \r]*$)");
  return contains(head, "]:") && counted_stacks::has_entry(head, entry);
}

void read_bpftrace(Bundle& bundle, ReadContext& context) {
  counted_stacks::BpftraceReader(context).read(bundle.content.input());
}

}  // namespace t2s
