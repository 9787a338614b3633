#include "event_handler.hpp"

#include <algorithm>
#include <utility>

#include "descriptions.hpp"
#include "readers/clr/runtime_version.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/recorder_notes.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::nettrace {
namespace {

constexpr std::string_view runtime_provider = "Microsoft-Windows-DotNETRuntime";
constexpr std::string_view rundown_provider = "Microsoft-Windows-DotNETRuntimeRundown";

bool is_event_source(std::string_view provider) {
  return !provider.starts_with(runtime_provider) && !provider.starts_with("Microsoft-DotNETCore-") &&
         !provider.starts_with("Microsoft-DotNETRuntime") && !provider.starts_with("Universal.");
}

}  // namespace

EventHandler::EventHandler(ReadContext& context, const TraceHeader& header)
    : context_(context),
      header_(header),
      unnamed_(context.unnamed.emplace()),
      cpu_(context.source.metric_id(cpu_time())),
      wall_(context.source.metric_id(wall_time())),
      stacks_(unnamed_.stacks, context.source.frames, header.pointer_size),
      threads_(context.source, header),
      runtime_events_(context, unnamed_.stacks),
      metrics_(context, unnamed_.stacks),
      source_events_(context, unnamed_.stacks, runtime_events_, metrics_),
      timer_(context.tracks, runtime_events_, source_events_, wall_, header.sampling_period,
             context.options.needs.detail),
      wall_time_(context, wall_, &unnamed_.stacks),
      code_events_(unnamed_.code, clr::CodeEvents::ModuleCase::as_written, context.options.needs),
      system_events_(context, threads_, unnamed_) {
  unnamed_.code.name_unknown_modules("ManagedModule");
  if (unnamed_.code.wants_lines() || header.version >= 6) stacks_.mark_return_addresses();
  context.source.about.date = header.date;
  // Version 6 has other writers than the runtime, and does not say which one wrote it.
  if (header.version < 6) context.source.about.recorder = "EventPipe";
}

EventHandler::Kind EventHandler::kind_of(const EventDefinition& definition, clr::Provider clr_provider) {
  constexpr std::uint32_t thread_sample = 0;
  constexpr std::uint32_t process_information = 1;
  const std::string_view provider = definition.provider;
  const std::uint32_t id = definition.event_id;
  if (provider == "Microsoft-DotNETCore-SampleProfiler" && id == thread_sample) return Kind::sample;
  if (provider == "Microsoft-DotNETCore-EventPipe" && id == process_information) return Kind::process;
  if (provider == recorder_notes::provider) return Kind::note;
  if (provider == "Universal.System") return Kind::system;
  if (provider == "Universal.Events" && definition.name == "cpu") return Kind::cpu_sample;
  if (provider == "Universal.Events" && definition.name == "cswitch") return Kind::context_switch;
  if (provider != runtime_provider && provider != rundown_provider) return Kind::ignored;
  if (clr::CodeEvents::wants(clr_provider, id)) return Kind::code;
  if (clr::EntryPoints::wants(clr_provider, id)) return Kind::entry_point;
  if (clr::is_metric_event(clr_provider, id)) return Kind::metric;
  if (id == clr::runtime_information_event) return Kind::runtime_version;
  if (clr_provider == clr::Provider::runtime)
    return id == clr::runtime_event::bulk_type ? Kind::type_names : Kind::ignored;
  const bool is_border = id == clr::rundown_event::end_rundown_begins || id == clr::rundown_event::end_rundown_complete;
  return is_border ? Kind::rundown_border : Kind::ignored;
}

void EventHandler::define(const EventDefinition& definition) {
  const auto clr_provider = definition.provider == rundown_provider ? clr::Provider::rundown : clr::Provider::runtime;
  const bool is_activity =
      definition.provider == runtime_provider && runtime_events_.wants(clr_provider, definition.event_id);
  Kind kind = kind_of(definition, clr_provider);
  if (kind == Kind::ignored && is_activity) kind = Kind::runtime_activity;
  tasks::EventSources::TypeId source_type = 0;
  if (kind == Kind::ignored && is_event_source(definition.provider)) {
    source_type = source_events_.sources().define(describe(definition, header_.version));
    // Version 3 has no sequence points, at which to put the threads' events in order.
    if (source_events_.sources().wants(source_type) && header_.version > 3) kind = Kind::source;
  }
  types_[{definition.metadata_id, 0}] = {
      kind, clr_provider, definition.event_id, providers_.intern(definition.provider), is_activity, source_type};
  provider_counts_.resize(providers_.size());
  current_id_.reset();
  if (kind == Kind::cpu_sample || kind == Kind::context_switch) stacks_.lift_runtime_depth_limit();
}

void EventHandler::handle(const Record& record) {
  if (current_id_ != record.metadata_id) {
    current_id_ = record.metadata_id;
    current_type_ = types_[{record.metadata_id, 0}];
  }
  const EventType& type = current_type_;
  // Version 3 has no sequence numbers.
  const std::uint32_t lost = header_.version > 3 ? losses_.note_event(record.capturing_thread, record.sequence) : 0;
  if (lost > 0) {
    note_loss(record.capturing_thread, lost);
    if (type.clr_provider == clr::Provider::rundown) rundown_.note_loss();
  }
  try {
    if (type.kind == Kind::undefined) record.payload.fail("an event is of a type that was never defined");
    if (type.kind != Kind::note) ++provider_counts_[type.provider];
    if (type.kind == Kind::ignored) return;
    const Nanos time = header_.clock.time_or(record.ticks, INT64_MIN);
    if (time == INT64_MIN) record.payload.fail("an event has an impossible time");
    if (type.kind == Kind::sample) {
      add_sample(record, time);
    } else {
      dispatch(type, record, time);
    }
  } catch (const Error& error) {
    unreadable_events_.add(error.message());
  }
}

// The record's CPU is that of the sampler and not that of the sampled thread, so the sample gets none.
inline void EventHandler::add_sample(const Record& record, Nanos time) {
  sampler_thread_ = record.capturing_thread;
  // The payload is a u32: 1 for a thread in native code, and 2 for one in managed code.
  const bool in_managed_code = record.payload.rest().starts_with('\2');
  timer_.add(threads_.thread(record.thread), time, stacks_.use(record.stack_id), in_managed_code);
  ++samples_;
  if (stacks_.last_was_cut()) ++cut_stacks_;
}

void EventHandler::dispatch(const EventType& type, const Record& record, Nanos time) {
  const clr::Event event{type.clr_provider, type.event_id, time, header_.pointer_size, record.payload};
  if (type.clr_provider == clr::Provider::rundown) rundown_.note_event(type.event_id);
  switch (type.kind) {
    case Kind::code:
      if (code_events_.read(event, threads_.process(record.thread), record.thread)) note_code_change(time);
      break;
    case Kind::metric:
      saw_metric_event_ = true;
      source_events_.add_metric_event(
          clr::read_metric_event(event), record,
          {threads_.thread(record.thread), stacks_.use(record.stack_id), std::nullopt, code_changed_});
      break;
    case Kind::source:
      source_events_.add(type.source_type, record, threads_.thread(record.thread), time, stacks_);
      break;
    case Kind::type_names: metrics_.read_types(record.payload, threads_.process(record.thread)); break;
    case Kind::runtime_version:
      context_.source.about.runtime = clr::read_runtime_version(record.payload);
      if (type.clr_provider == clr::Provider::runtime) entry_points_.note_runtime_start();
      break;
    case Kind::entry_point:
      // Version 6 has many processes, and names their code itself.
      if (header_.version < 6) entry_points_.read(event);
      break;
    case Kind::note: notes_.read(type.event_id, record.payload, threads_.process(record.thread)); break;
    case Kind::process: threads_.set_command_line(record.thread, ByteCursor(record.payload).utf16_string()); break;
    case Kind::system:
      if (system_events_.read(type.event_id, record, time)) note_code_change(time);
      break;
    case Kind::cpu_sample:
    case Kind::context_switch: add_kernel_sample(type.kind, record, time); break;
    default: break;
  }
  if (type.is_runtime_activity) runtime_events_.read(event, threads_.thread(record.thread));
}

// The payload is one number: how many periods a CPU sample stands for, or how many ticks a thread was off its CPU.
void EventHandler::add_kernel_sample(Kind kind, const Record& record, Nanos time) {
  constexpr std::uint32_t unknown_cpu = UINT32_MAX;
  const ThreadId thread = threads_.thread(record.thread);
  if (threads_.is_idle(thread)) return;
  const auto cpu = record.cpu == unknown_cpu ? std::nullopt : std::optional(record.cpu);
  const std::uint64_t value = ByteCursor(record.payload).varint();
  const StackId stack = to_run_stack(stacks_.use(record.stack_id));
  if (kind == Kind::cpu_sample) {
    constexpr std::uint64_t most_periods = 1'000'000;
    if (value > most_periods) record.payload.fail("a CPU sample has an impossible count");
    context_.tracks.add({thread, cpu_, time, static_cast<Weight>(value) * header_.sampling_period, stack, cpu},
                        code_changed_);
    metrics_.note_cpu_sample(thread, time);
    return;
  }
  const Nanos length = header_.clock.length_of(value).value_or(-1);
  if (length < 0) record.payload.fail("a context switch has an impossible length");
  wall_time_.add_wait({thread, time, stack, cpu, code_changed_}, length);
  saw_switch_ = true;
}

void EventHandler::note_code_change(Nanos time) {
  timer_.note_code_change(time);
  code_changed_ = std::max(code_changed_, time);
}

void EventHandler::note_loss(std::uint64_t thread, std::uint32_t count) {
  if (thread != sampler_thread_) {
    lost_other_events_ += count;
    if (runtime_events_.is_needed()) runtime_events_.note_loss(threads_.thread(thread));
    if (source_events_.is_active()) source_events_.note_loss(threads_.thread(thread));
    return;
  }
  lost_samples_ += count;
  timer_.note_loss();
}

void EventHandler::check_sequence(std::uint64_t thread, std::uint32_t last_number) {
  if (const std::uint32_t lost = losses_.note_total(thread, last_number); lost > 0) note_loss(thread, lost);
}

void EventHandler::pass_sequence_point() {
  timer_.flush();
  stacks_.forget_all();
}

void EventHandler::finish(bool ended_whole) {
  timer_.finish();
  timer_.for_each_last_change([this](ThreadId thread, Nanos time) { metrics_.note_activity(thread, time); });
  metrics_.finish();
  source_events_.finish();
  system_events_.finish();
  notes_.finish();
  // The sample profiler's samples are wall time already.
  if (saw_switch_ && samples_ == 0) wall_time_.copy_cpu_time(cpu_);

  const RundownCheck::Evidence evidence{.ended_whole = ended_whole,
                                        .has_stacks = samples_ > 0 || saw_metric_event_,
                                        .has_methods = code_events_.saw_method(),
                                        .has_runtime_version = !context_.source.about.runtime.empty()};
  context_.advice_if_empty = formatted(
      "{}. Record with `trace2speedscope record`, or with `dotnet-trace collect` and its default providers, which "
      "include Microsoft-DotNETCore-SampleProfiler",
      describe_content());
  if (rundown_.suggests_native_aot(evidence))
    context_.advice_if_empty += formatted(". {}", RundownCheck::native_aot_advice);
  report_losses();
  if (lost_other_events_ > 0 || unreadable_events_.count > 0) entry_points_.note_loss();
  const bool named_without_rundown =
      !rundown_.is_whole() && !context_.source.processes.empty() && entry_points_.add_to(unnamed_.code, ProcessId{});
  if (header_.version < 6 && !named_without_rundown) rundown_.report(evidence, context_.diagnostics);
  report_samples();
}

void EventHandler::report_losses() {
  Diagnostics& diagnostics = context_.diagnostics;
  // A sample is small, so only a full buffer makes the runtime drop one. Other events can also be too large to write.
  if (lost_samples_ > 0) {
    diagnostics.damage(formatted("the runtime lost {} because its buffer was full; the time they covered is left empty",
                                 format_count(lost_samples_ + lost_other_events_, "event")));
  } else if (lost_other_events_ > 0 && header_.version < 6) {
    diagnostics.damage(
        formatted("the runtime lost {}, and the trace does not say why. It drops an event that is over 64 kB, such as "
                  "an exception with a long message, and any that come faster than it can write them",
                  format_count(lost_other_events_, "event")));
  } else if (lost_other_events_ > 0) {
    diagnostics.damage(formatted("the recorder lost {}; the time they covered is left empty",
                                 format_count(lost_other_events_, "event")));
  }
  if (unreadable_events_.count > 0) {
    diagnostics.damage(formatted("skipped {} that could not be read; the first {}",
                                 format_count(unreadable_events_.count, "event"), unreadable_events_.first));
  }
  if (stacks_.undefined_uses() > 0) {
    diagnostics.damage(formatted("the stack of {} is missing from the file, and shows as [no stack]",
                                 format_count(stacks_.undefined_uses(), "event")));
  }
}

void EventHandler::report_samples() {
  Diagnostics& diagnostics = context_.diagnostics;
  if (cut_stacks_ > 0) {
    diagnostics.warn(formatted("{} of {} reached the runtime's limit of 100 frames, shown by a [truncated] root",
                               format_count(cut_stacks_), format_count(samples_, "sample")));
  }
  if (timer_.coincident() > 0) {
    diagnostics.warn(formatted("{} had the same time as the next of that thread, and no length",
                               format_count(timer_.coincident(), "sample")));
  }
}

std::string EventHandler::describe_content() const {
  std::vector<std::string> parts;
  for (std::size_t id = 0; id < providers_.size(); ++id) {
    if (provider_counts_[id] > 0) {
      parts.push_back(formatted("{} from {}", format_count(provider_counts_[id], "event"), providers_[id]));
    }
  }
  return parts.empty() ? "It holds no events at all" : "It holds " + list_some(parts, 5);
}

}  // namespace t2s::nettrace
