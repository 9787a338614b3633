#include "recording.hpp"

#include <algorithm>

#include "kernel_events.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s::etl {
namespace {

constexpr std::uint16_t pdb_identity_opcode = 36;
constexpr std::uint16_t clr_stack_event = 82;

clr::Provider provider_of(const Event& event) {
  return event.source == Source::clr_runtime ? clr::Provider::runtime : clr::Provider::rundown;
}

// Every thread starts in ntdll, apart from the kernel's own.
bool is_thread_start(const Process& process, const Frame& outermost) {
  const std::int64_t pid = process.pid.value_or(-1);
  const bool kernel_only = pid == 0 || pid == 4;
  return outermost.module == "ntdll" || (kernel_only && outermost.module == "ntoskrnl");
}

}  // namespace

Recording::Recording(ReadContext& context, TickClock clock)
    : context_(context),
      clock_(clock),
      unnamed_(context.unnamed.emplace()),
      tasks_(context.source),
      images_(unnamed_.code, tasks_),
      samples_(context, unnamed_.stacks, clock),
      joiner_(unnamed_.stacks, tasks_,
              [this](ThreadId thread, std::span<const Moment> moments) { return release(thread, moments); }),
      code_events_(unnamed_.code, true) {
  unnamed_.is_thread_start = is_thread_start;
}

bool Recording::wants(const Event& event) {
  if (event.source == Source::image_identity) return event.id == pdb_identity_opcode;
  if (event.source == Source::kernel) {
    const int group = event.id >> 8;
    return group == 24 || group == 15 || group == 5 || group == 3 || group == 20;
  }
  return event.source == Source::clr_runtime || clr::CodeEvents::wants(provider_of(event), event.id);
}

void Recording::read(std::span<const Event> events, std::span<const PairKey> fingerprints) {
  constexpr std::size_t lead = 12;
  for (std::size_t place = 0; place < events.size(); ++place) {
    // They come from another core's cache. Of a stack, only the two ends are read unless it is new.
    if (place + 2 * lead < events.size()) {
      prefetch(&events[place + 2 * lead]);
      const std::string_view payload = events[place + lead].payload.rest();
      prefetch(payload.data());
      prefetch(payload.data() + payload.size());
      joiner_.prefetch_piece(fingerprints[place + lead]);
    }
    read(events[place], fingerprints[place]);
  }
}

void Recording::read(const Event& event, PairKey fingerprint) {
  try {
    if (event.source == Source::kernel) {
      read_kernel(event, fingerprint);
    } else if (event.source == Source::image_identity) {
      images_.read_identity(event);
    } else {
      read_clr(event);
    }
  } catch (const Error& error) {
    if (failed_) throw;
    unreadable_events_.add(error.message());
  }
}

void Recording::read_kernel(const Event& event, PairKey fingerprint) {
  switch (event.id) {
    case cpu_sample: return read_sample(event);
    case stack_piece: return joiner_.read_piece(event, fingerprint);
    case kernel_stack_key:
    case user_stack_key: return joiner_.read_key_use(event, event.id == kernel_stack_key);
    case key_evicted:
    case key_at_end: return joiner_.read_key_definition(event);
    case context_switch: return read_switch(event);
    case compact_switches: saw_compact_switches_ = true; return;
    case interval_changed:
    case interval_at_start:
    case interval_at_end: return samples_.read_interval(event);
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
    case image_load: return images_.read_image(event, Sighting::loaded(note_code_change(event)));
    case image_unload: return images_.read_image(event, Sighting::unloaded(note_code_change(event)));
    case image_alive_at_start: return images_.read_image(event, Sighting::at_start());
    case image_alive_at_end: return images_.read_image(event, Sighting::at_end());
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

// A failure here is not that of the event being read, and must not be skipped with it.
bool Recording::release(ThreadId thread, std::span<const Moment> moments) {
  try {
    return samples_.add(thread, moments, joiner_);
  } catch (const Error&) {
    failed_ = true;
    throw;
  }
}

void Recording::read_clr(const Event& event) {
  if (event.id == clr_stack_event) {
    ByteCursor addresses = event.payload;
    const std::uint64_t size = addresses.skip(4).u32() * std::uint64_t{event.pointer_size};
    joiner_.give_to_last_measure(event.tid, addresses.take(std::min<std::uint64_t>(size, addresses.left())),
                                 event.pointer_size);
    return;
  }
  const clr::Event parsed{provider_of(event), event.id, time_of(event), event.pointer_size, event.payload};
  if (!clr::is_measure(parsed.provider, parsed.id)) {
    if (parsed.provider == clr::Provider::runtime) joiner_.note_other_runtime_event(event.tid);
    if (!clr::CodeEvents::wants(parsed.provider, parsed.id)) return;
    if (code_events_.read(parsed, tasks_.process(event.pid))) note_code_change(event);
    return;
  }
  const std::size_t place = samples_.keep_measure(clr::read_measure(parsed));
  tasks_.settle_owner(tasks_.thread(event.tid), event.pid);
  joiner_.add({event.ticks, place, event.cpu, Moment::Kind::measure}, event.tid);
  if (!event.stack.at_end()) joiner_.give_to_last_measure(event.tid, event.stack, event.stack_pointer_size);
}

void Recording::read_sample(const Event& event) {
  constexpr std::uint8_t in_dpc_or_interrupt = 0x3;
  ByteCursor payload = event.payload;
  const std::uint64_t address = payload.pointer(event.pointer_size);
  const std::uint32_t tid = payload.u32();
  const std::uint8_t flags = payload.skip(2).u8();
  if (tid == 0 && (flags & in_dpc_or_interrupt) == 0) {
    ++idle_samples_;
    return;
  }
  joiner_.add({event.ticks, address, event.cpu, Moment::Kind::sample}, tid);
}

void Recording::read_switch(const Event& event) {
  constexpr std::uint8_t ended_state = 4;
  ByteCursor payload = event.payload;
  const std::uint32_t incoming = payload.u32();
  const std::uint32_t outgoing = payload.u32();
  const auto departure = payload.skip(6).u8() == ended_state ? Moment::Kind::thread_exit : Moment::Kind::switch_out;
  if (outgoing != 0) joiner_.add({event.ticks, 0, event.cpu, departure}, outgoing);
  if (incoming != 0) joiner_.add({event.ticks, 0, event.cpu, Moment::Kind::switch_in}, incoming);
  samples_.note_switch(event.ticks);
}

void Recording::finish(std::uint64_t event_count) {
  images_.finish();
  samples_.note_end_of_trace();
  joiner_.finish();
  samples_.finish();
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
