#include "record_handler.hpp"

#include <algorithm>
#include <utility>

#include "readers/perf/event_name.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

// No recording loses this many at once, and a sum of such numbers cannot overflow.
std::uint64_t read_count_of_lost(ByteCursor bytes) { return std::min<std::uint64_t>(bytes.u64(), UINT32_MAX); }

}  // namespace

RecordHandler::RecordHandler(ReadContext& context, const Description& description, const Listing& companions)
    : context_(context),
      description_(description),
      unnamed_(context.unnamed.emplace()),
      mappings_(description, context.options.elf_files),
      sink_(context, &unnamed_.stacks),
      stacks_(context, unnamed_, description, mappings_, companions),
      thread_names_{{0, "swapper"}} {}

std::string_view RecordHandler::name_of(const EventAttribute& event) {
  const auto [entry, is_new] = event_names_.try_emplace(&event);
  if (!is_new) return entry->second;
  entry->second = description_.name_of(event);
  EventDescription described{.name = entry->second, .is_clock = event.is_clock()};
  if (event.rate > 0 && event.rate <= UINT32_MAX) described.rate = static_cast<std::int64_t>(event.rate);
  described.is_frequency = (event.flags & EventAttribute::has_frequency) != 0;
  sink_.describe(described);
  return entry->second;
}

std::string_view RecordHandler::thread_name(std::optional<std::int64_t> tid) {
  const auto found = tid ? thread_names_.find(*tid) : thread_names_.end();
  return found != thread_names_.end() ? std::string_view(found->second) : std::string_view();
}

void RecordHandler::add(const Record& record, const EventAttribute& event) {
  if (record.type == RecordType::sample) return add_sample(record, event);
  add_queued_samples();
  try {
    add_side_record(record, event);
  } catch (const Error& error) {
    skip(error);
  }
  mappings_.check_size();
}

void RecordHandler::add_sample(const Record& record, const EventAttribute& event) {
  SampleRecord sample;
  try {
    sample = read_sample(record, event);
  } catch (const Error& error) {
    return skip(error);
  }
  Header& header = sample.header;
  header.comm = thread_name(header.tid);
  header.event = name_of(event);
  constexpr std::size_t batch = 64;
  const bool is_of_group = !sample.counters.empty() && (event.counter_fields & counter_field::id) != 0;
  if (is_of_group || queued_.size() == batch) add_queued_samples();
  try {
    const bool has_stack = stacks_.queue(sample, event);
    if (is_of_group)
      return add_group_samples(sample, event, has_stack ? std::optional(stacks_.take_queued()[0]) : std::nullopt);
    const auto traced =
        is_switch_tracepoint(header.event) ? description_.tracepoints.read_switch(sample.raw) : std::nullopt;
    queued_.push_back({header, traced, record.offset, has_stack});
  } catch (const Error& error) {
    throw Error::at_offset(record.offset, error.message());
  }
}

void RecordHandler::add_queued_samples() {
  if (queued_.empty()) return;
  auto stack = stacks_.take_queued().begin();
  for (const QueuedSample& sample : queued_) {
    try {
      sink_.add_sample(sample.header, sample.has_stack ? std::optional(*stack++) : std::nullopt,
                       sample.traced ? &*sample.traced : nullptr);
    } catch (const Error& error) {
      throw Error::at_offset(sample.offset, error.message());
    }
  }
  queued_.clear();
}

// With `-e '{cycles,instructions}:S'`, a sample holds the running total of each counter. As in perf, it then stands for
// one sample of each counter that has moved, which weighs the difference.
void RecordHandler::add_group_samples(const SampleRecord& sample, const EventAttribute& event,
                                      std::optional<StackId> stack) {
  // An inherited counter has a total for each thread.
  const std::int64_t thread = (event.flags & EventAttribute::inherits) != 0 ? sample.header.tid.value_or(0) : 0;
  Header header = sample.header;
  for (ByteCursor counters(sample.counters); !counters.at_end();) {
    const CounterValue counter = read_counter(counters, event);
    const EventAttribute* member = description_.events.with_id(counter.id);
    if (member == nullptr) {
      unreadable_.add(formatted("a sample has the counter {}, which is of no event", counter.id));
      continue;
    }
    const std::uint64_t before =
        std::exchange(counter_values_[{counter.id, static_cast<std::uint64_t>(thread)}], counter.value);
    // A total that falls is that of a new thread with the same id.
    const std::uint64_t growth = counter.value >= before ? counter.value - before : counter.value;
    if (growth == 0) continue;
    header.event = name_of(*member);
    header.period = static_cast<Weight>(std::min<std::uint64_t>(growth, limits::magnitude));
    const auto traced = member == &event && is_switch_tracepoint(header.event)
                            ? description_.tracepoints.read_switch(sample.raw)
                            : std::nullopt;
    sink_.add_sample(header, stack, traced ? &*traced : nullptr);
  }
}

void RecordHandler::add_side_record(const Record& record, const EventAttribute& event) {
  Header header = read_side_header(record, event);
  switch (record.type) {
    case RecordType::mmap:
    case RecordType::mmap2: return mappings_.add_mapping(record);
    case RecordType::kernel_symbol: return mappings_.add_kernel_symbol(record);
    case RecordType::comm:
    case RecordType::fork:
    case RecordType::exit: return add_task_record(record, header);
    case RecordType::context_switch:
    case RecordType::context_switch_cpu_wide:
      header.comm = thread_name(header.tid);
      if ((record.misc & misc::switch_out) == 0) return sink_.add_switch(header, SwitchKind::in);
      return sink_.add_switch(header,
                              (record.misc & misc::switch_preempted) != 0 ? SwitchKind::preempted : SwitchKind::out);
    case RecordType::lost:  // u64 id, u64 count
      lost_from_buffers_ += read_count_of_lost(record.bytes().skip(8));
      return;
    case RecordType::lost_samples: return add_lost_samples(record, header);
    default: return;
  }
}

// The kernel writes this record for samples that the hardware lost. Since 6.1, perf adds one with no time when it ends,
// whose total includes what full buffers lost.
void RecordHandler::add_lost_samples(const Record& record, const Header& header) {
  if ((record.misc & misc::dropped_by_filter) != 0) return;
  const std::uint64_t count = read_count_of_lost(record.bytes());
  if (header.time == 0) {
    lost_in_all_ += count;
  } else {
    sink_.add_lost(count);
  }
}

//   comm         i32 pid, i32 tid, name
//   fork, exit   i32 pid, i32 parent's pid, i32 tid, i32 parent's tid
void RecordHandler::add_task_record(const Record& record, Header header) {
  ByteCursor bytes = record.bytes();
  TaskIds task{.pid = read_task_id(bytes)};
  if (record.type == RecordType::comm) {
    task.tid = read_task_id(bytes);
    const std::string_view name = trim(text_before_zero(bytes.rest()));
    thread_names_[task.tid] = name;
    return sink_.add_name(task, name);
  }
  TaskIds parent{.pid = read_task_id(bytes)};
  task.tid = read_task_id(bytes);
  parent.tid = read_task_id(bytes);
  if (record.type == RecordType::exit) {
    header.comm = thread_name(header.tid);
    return sink_.add_exit(header, task);
  }
  thread_names_[task.tid] = std::string(thread_name(parent.tid));
  // For a process that was already running, perf lists the mappings itself.
  const bool is_new = (record.misc & misc::fork_was_made_up) == 0 && header.time != 0;
  if (task.pid != parent.pid && task.pid == task.tid)
    mappings_.start_process(task.pid, is_new ? std::optional(parent.pid) : std::nullopt);
  sink_.add_fork(task, parent.pid);
}

void RecordHandler::finish() {
  add_queued_samples();
  context_.advice_if_empty = "Record some with `perf record -g -- COMMAND`";
  sink_.add_lost(std::max(lost_from_buffers_, lost_in_all_));
  sink_.finish();
  if (unreadable_.count > 0) {
    context_.diagnostics.damage(formatted("skipped {} that could not be read; the first is {}",
                                          format_count(unreadable_.count, "record"), unreadable_.first));
  }
  stacks_.report(sink_);
}

}  // namespace t2s::perf
