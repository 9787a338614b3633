#include "recording.hpp"

#include <algorithm>
#include <utility>

#include "kernel_events.hpp"
#include "readers/clr/runtime_version.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::etl {
namespace {

constexpr std::uint16_t pdb_identity_opcode = 36;

namespace switch_layout {
constexpr std::size_t incoming_tid = 0;     // u32
constexpr std::size_t outgoing_tid = 4;     // u32
constexpr std::size_t outgoing_state = 14;  // u8
}  // namespace switch_layout

namespace clr_stack_layout {
constexpr std::size_t count = 4;  // u32
constexpr std::size_t addresses = 8;
}  // namespace clr_stack_layout

// A thread that could have run on was preempted. The numbers are those of the kernel's KTHREAD_STATE.
QueuedEvent::Kind departure_in(std::uint8_t state) {
  enum State : std::uint8_t { ready = 1, running = 2, standby = 3, terminated = 4, deferred_ready = 7 };
  if (state == terminated) return QueuedEvent::Kind::exit;
  const bool could_run = state == ready || state == running || state == standby || state == deferred_ready;
  return could_run ? QueuedEvent::Kind::preemption : QueuedEvent::Kind::wait;
}

// Every thread starts in ntdll, apart from the kernel's own.
bool is_thread_start(const Process& process, const Frame& outermost) {
  const bool is_kernels_own = process.pid && runs_only_in_kernel(*process.pid);
  return outermost.module == "ntdll" || (is_kernels_own && outermost.module == "ntoskrnl");
}

}  // namespace

Recording::Recording(ReadContext& context, TickClock clock)
    : context_(context),
      clock_(clock),
      unnamed_(context.unnamed.emplace()),
      tasks_(context.source),
      images_(unnamed_.code, tasks_, context.options.needs),
      fragments_(unnamed_.stacks),
      joiner_(fragments_, tasks_),
      samples_(context, unnamed_.stacks, fragments_, sources_, clock),
      code_events_(unnamed_.code, clr::CodeEvents::ModuleCase::lower, context.options.needs),
      source_types_(samples_.async_work().sources()) {
  unnamed_.is_thread_start = is_thread_start;
}

bool Recording::wants(const Event& event) {
  switch (event.source) {
    case Source::kernel: return is_in_a_group_that_we_read(event.id);
    case Source::image_identity: return event.id == pdb_identity_opcode;
    // Any event of the runtime can be the owner of its next stack.
    case Source::clr_runtime: return true;
    case Source::clr_rundown:
      return event.id == clr::runtime_information_event || clr::CodeEvents::wants(clr::Provider::rundown, event.id);
    case Source::jscript: return ScriptEvents::wants(event.id);
    default: return false;
  }
}

void Recording::read(std::span<const PreparedEvent> events) {
  constexpr std::size_t lead = 16;
  for (std::size_t index = 0; index < events.size(); ++index) {
    // The events come from another core's cache, and the table of stacks may be in none.
    if (index + 2 * lead < events.size()) {
      prefetch(&events[index + 2 * lead].event);
      prefetch(&events[index + 2 * lead].content);
      const PreparedEvent& soon = events[index + lead];
      fragments_.prefetch_fingerprint(soon.kind == PreparedEvent::Kind::stack ? soon.content : PairKey{});
    }
    read(events[index]);
    // This stays outside read(), which skips an event that fails: a failure here is not that event's, and is fatal.
    if (joiner_.has_long_queues()) drain_long_queues();
    if (samples_.waiting_task_events() > drain_tasks_above_ && sources_.has_all_intervals()) {
      // The events since the last time may still get their stacks.
      constexpr std::size_t batch = 100'000;
      drain_tasks(std::exchange(ticks_at_last_drain_, events[index].event.ticks));
      drain_tasks_above_ = samples_.waiting_task_events() + std::max(batch, samples_.waiting_task_events() / 2);
    }
  }
}

void Recording::drain_tasks(std::optional<std::uint64_t> before_ticks) {
  joiner_.drain_in_order(
      before_ticks, [this](ThreadId thread) { return samples_.has_tasks(thread); },
      [this](ThreadId thread, const QueuedEvent& event) {
        samples_.add(thread, {&event, 1});
      });
}

void Recording::drain_long_queues() {
  joiner_.drain_long_queues([this](ThreadId thread, std::span<const QueuedEvent> events) {
    if (!samples_.is_ready_for(thread) || samples_.has_tasks(thread)) return false;
    samples_.add(thread, events);
    return true;
  });
}

inline void Recording::read(const PreparedEvent& prepared) {
  using Kind = PreparedEvent::Kind;
  const Event& event = prepared.event;
  try {
    if (prepared.kind == Kind::sample) {
      joiner_.add({QueuedEvent::Kind::cpu_sample, event.cpu, 0, event.ticks, prepared.content.first},
                  prepared.owner.tid);
    } else if (prepared.kind == Kind::stack) {
      joiner_.add_stack(prepared);
    } else if (prepared.kind == Kind::idle_sample) {
      ++idle_samples_;
    } else if (prepared.kind == Kind::other) {
      read_other(event);
    } else if (prepared.kind == Kind::unreadable) {
      PreparedEvent again = prepared;
      decode_payload(again);
    }
  } catch (const Error& error) {
    unreadable_events_.add(error.message());
  }
}

void Recording::read_other(Event event) {
  if (event.source == Source::kernel) return read_kernel(event);
  if (event.source == Source::image_identity) return images_.read_identity(event);
  const ModernHeader header = read_modern_header(event);
  if (event.source == Source::provider) return read_source_event(event, header);
  if (event.source != Source::jscript) return read_clr(event, header);
  if (scripts_.read(event, tasks_.process(event.pid), time_of(event))) note_code_change(event);
}

void Recording::read_kernel(const Event& event) {
  switch (event.id) {
    case counter_sample: return read_counter_sample(event);
    case kernel_stack_key:
    case user_stack_key: return joiner_.read_key_use(event, event.id == kernel_stack_key);
    case key_evicted:
    case key_at_end: return joiner_.read_key_definition(event);
    case context_switch: return read_switch(event);
    case compact_switches: saw_compact_switches_ = true; return;
    case interval_changed:
    case interval_at_start:
    case interval_at_end: return sources_.read_interval(event);
    case process_start:
    case process_end:
    case process_alive_at_start:
    case process_alive_at_end: return tasks_.read_process(event);
    case thread_start:
    case thread_end:
    case thread_alive_at_start:
    case thread_alive_at_end: return tasks_.read_thread(event);
    case thread_name: return tasks_.read_thread_name(event);
    case process_image_load:
    case image_load: return images_.read_image(event, CodeChange::load(note_code_change(event)));
    case image_unload: return images_.read_image(event, CodeChange::unload(note_code_change(event)));
    case image_alive_at_start: return images_.read_image(event, CodeChange::present_at_start());
    case image_alive_at_end: return images_.read_image(event, CodeChange::present_at_end());
    default: return;
  }
}

Nanos Recording::time_of(const Event& event) const {
  const std::optional<Nanos> time = clock_.time_of(event.ticks);
  if (!time) event.payload.fail("an event has an impossible time");
  return *time;
}

Nanos Recording::note_code_change(const Event& event) {
  const Nanos time = time_of(event);
  samples_.note_code_change(time);
  return time;
}

void Recording::read_clr(const Event& event, const ModernHeader& header) {
  if (event.id == clr::runtime_event::stack_walk) return read_clr_stack(event);
  source_types_.note_runtime_in(event.pid);
  const auto provider = event.source == Source::clr_runtime ? clr::Provider::runtime : clr::Provider::rundown;
  const clr::Event parsed{provider, event.id, time_of(event), event.pointer_size, event.payload};
  if (samples_.activities().wants(provider, event.id)) read_clr_activity(event, parsed);
  if (clr::is_metric_event(provider, event.id)) {
    const std::size_t index = samples_.keep(clr::read_metric_event(parsed), tasks::activity_id_of(header.activity));
    tasks_.set_owner_if_unknown(tasks_.thread(event.tid), event.pid);
    joiner_.add({.kind = QueuedEvent::Kind::runtime_event, .cpu = event.cpu, .ticks = event.ticks, .value = index},
                event.tid);
    if (!header.stack.at_end()) joiner_.add_runtime_stack(event.tid, header.stack, header.stack_pointer_size);
    return;
  }
  if (provider == clr::Provider::runtime) joiner_.note_other_runtime_event(event.tid);
  if (clr::CodeEvents::wants(provider, event.id)) {
    if (code_events_.read(parsed, tasks_.process(event.pid), event.tid)) note_code_change(event);
  } else if (event.id == clr::runtime_information_event) {
    runtimes_.insert(clr::read_runtime_version(event.payload));
  } else if (event.id == clr::runtime_event::bulk_type) {
    samples_.read_types(event.payload, tasks_.process(event.pid));
  }
}

// An event that is too short to read here may still name code or own a stack, so the caller goes on with it.
void Recording::read_clr_activity(const Event& event, const clr::Event& parsed) {
  const ThreadId thread = tasks_.thread(event.tid);
  tasks_.set_owner_if_unknown(thread, event.pid);
  try {
    samples_.activities().read(parsed, thread);
  } catch (const Error& error) {
    unreadable_events_.add(error.message());
  }
  samples_.activities().flush();
}

void Recording::read_clr_stack(const Event& event) {
  const std::uint64_t size = event.payload.at(clr_stack_layout::count).u32() * std::uint64_t{event.pointer_size};
  ByteCursor addresses = event.payload.at(clr_stack_layout::addresses);
  joiner_.add_runtime_stack(event.tid, addresses.take(std::min<std::uint64_t>(size, addresses.left())),
                            event.pointer_size);
}

void Recording::read_source_event(const Event& event, const ModernHeader& header) {
  tasks::EventSources& sources = samples_.async_work().sources();
  const auto type = source_types_.type_of(event, header);
  if (!type || !sources.wants(*type) || event.tid == idle_tid) return;
  const ThreadId thread = tasks_.thread(event.tid);
  tasks_.set_owner_if_unknown(thread, event.pid);
  const tasks::TaskEvent read = sources.read(*type, {thread, time_of(event), tasks::activity_id_of(header.activity),
                                                     tasks::activity_id_of(header.related_activity), event.payload});
  if (read.kind == tasks::TaskEvent::Kind::none) return;
  QueuedEvent queued{.kind = QueuedEvent::Kind::task_event, .cpu = event.cpu, .ticks = event.ticks};
  if (read.is_origin() && header.stack.left() >= header.stack_pointer_size)
    queued.user_half = fragments_.add(header.stack, header.stack_pointer_size, fingerprint_of(header.stack.rest()));
  queued.value = samples_.keep(read, thread);
  joiner_.add(queued, event.tid);
}

// A counter fires only after real work, so the idle thread's samples count too.
void Recording::read_counter_sample(const Event& event) {
  ByteCursor fields = event.payload;
  const std::uint64_t address = fields.pointer(event.pointer_size);
  const std::uint16_t counter = fields.at(sample_layout::counter).u16();
  sources_.note_counter_sample(counter);
  joiner_.add({QueuedEvent::Kind::counter_sample, event.cpu, counter, event.ticks, address},
              fields.at(sample_layout::tid).u32());
}

void Recording::read_switch(const Event& event) {
  const std::uint32_t incoming = event.payload.at(switch_layout::incoming_tid).u32();
  const std::uint32_t outgoing = event.payload.at(switch_layout::outgoing_tid).u32();
  const QueuedEvent::Kind departure = departure_in(event.payload.at(switch_layout::outgoing_state).u8());
  if (outgoing != idle_tid) joiner_.add({.kind = departure, .cpu = event.cpu, .ticks = event.ticks}, outgoing);
  if (incoming != idle_tid)
    joiner_.add({.kind = QueuedEvent::Kind::switch_in, .cpu = event.cpu, .ticks = event.ticks}, incoming);
  samples_.note_switch(event.ticks);
}

void Recording::finish(std::uint64_t event_count) {
  tasks_.finish();
  images_.finish();
  scripts_.add_functions_to(unnamed_.code);
  sources_.assume_missing_intervals();
  fragments_.finish();
  drain_tasks(std::nullopt);
  joiner_.drain_all([this](ThreadId thread, std::span<const QueuedEvent> events) { samples_.add(thread, events); });
  samples_.finish();
  // The trace covers a whole machine, which may run several.
  context_.source.about.runtime = list_some({runtimes_.begin(), runtimes_.end()}, 3);
  report(event_count);
}

void Recording::report(std::uint64_t event_count) {
  Diagnostics& diagnostics = context_.diagnostics;
  if (unreadable_events_.count > 0) {
    diagnostics.damage(formatted("skipped {} that could not be read; the first {}",
                                 format_count(unreadable_events_.count, "event"), unreadable_events_.first));
  }
  if (saw_compact_switches_) {
    diagnostics.warn(
        "its context switches are in the compact form, which we do not read. For --metric wall, record with "
        "`PerfView collect /ThreadTime`, or with xperf's CSWITCH and without COMPACT_CSWITCH");
  }
  if (samples_.samples() > 0 && !images_.has_identities()) {
    diagnostics.warn(
        "it has no PDB identities, so native code cannot be named; merging adds them (`PerfView merge` or "
        "`xperf -merge`, on the machine that recorded it)");
  }
  context_.advice_if_empty = formatted(
      "It holds {}{}. Record with `PerfView collect`, `wpr -start CPU`, or `xperf -on PROC_THREAD+LOADER+PROFILE "
      "-stackwalk Profile`",
      format_count(event_count, "event"), idle_samples_ > 0 ? ", and samples of idle CPUs only" : " of other kinds");
}

}  // namespace t2s::etl
