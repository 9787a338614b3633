#include "event_handler.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::nettrace {
namespace {

constexpr std::string_view runtime_provider = "Microsoft-Windows-DotNETRuntime";
constexpr std::string_view rundown_provider = "Microsoft-Windows-DotNETRuntimeRundown";
constexpr std::uint32_t rundown_complete = 146;

}  // namespace

EventHandler::EventHandler(ReadContext& context, const TraceHeader& header)
    : context_(context),
      header_(header),
      unnamed_(context.unnamed.emplace()),
      cpu_(context.source.metric_id(cpu_time())),
      wall_(context.source.metric_id(wall_time())),
      stacks_(unnamed_.stacks, context.source.frames),
      threads_(context.source),
      timer_(context.tracks, wall_),
      code_events_(unnamed_.code, false),
      metrics_(context, unnamed_.stacks),
      system_events_(context.source, threads_, unnamed_.code) {
  unnamed_.code.unknown_module = "ManagedModule";
  stacks_.set_pointer_size(header.pointer_size);
  timer_.set_period(header.sampling_period);
  if (header.pid) threads_.set_default_pid(*header.pid);
  if (header.version >= 6) threads_.use_indexes();
}

EventHandler::Kind EventHandler::kind_of(const EventDefinition& definition, clr::Provider clr_provider) {
  const std::string_view provider = definition.provider;
  const std::uint32_t id = definition.event_id;
  if (provider == "Microsoft-DotNETCore-SampleProfiler" && id == 0) return Kind::sample;
  if (provider == "Microsoft-DotNETCore-EventPipe" && id == 1) return Kind::process;
  if (provider == "Universal.System") return Kind::system;
  if (provider == "Universal.Events" && definition.name == "cpu") return Kind::cpu_sample;
  if (provider == "Universal.Events" && definition.name == "cswitch") return Kind::context_switch;
  if (provider != runtime_provider && provider != rundown_provider) return Kind::ignored;
  if (clr::CodeEvents::wants(clr_provider, id)) return Kind::code;
  if (clr::is_measure(clr_provider, id)) return Kind::measure;
  return clr_provider == clr::Provider::rundown && id == rundown_complete ? Kind::rundown_end : Kind::ignored;
}

void EventHandler::define(const EventDefinition& definition) {
  const auto clr_provider = definition.provider == rundown_provider ? clr::Provider::rundown : clr::Provider::runtime;
  const Kind kind = kind_of(definition, clr_provider);
  types_[{definition.metadata_id, 0}] = {kind, clr_provider, definition.event_id,
                                         providers_.intern(definition.provider)};
  provider_counts_.resize(providers_.size());
  current_id_.reset();
  if (kind == Kind::cpu_sample || kind == Kind::context_switch) stacks_.set_runtime_depth_limit(false);
}

void EventHandler::handle(const Record& record) {
  // Version 3 has no sequence numbers.
  if (header_.version > 3 && losses_.note_event(record.capturing_thread, record.sequence) &&
      record.capturing_thread == sampler_thread_) {
    timer_.note_loss();
  }
  if (current_id_ != record.metadata_id) {
    current_id_ = record.metadata_id;
    current_type_ = types_[{record.metadata_id, 0}];
  }
  const EventType type = current_type_;
  try {
    if (type.kind == Kind::undefined) record.payload.fail("an event is of a type that was never defined");
    ++provider_counts_[type.provider];
    if (type.kind == Kind::ignored) return;
    const std::optional<Nanos> time = header_.clock.time_of(record.ticks);
    if (!time) record.payload.fail("an event has an impossible time");
    type.kind == Kind::sample ? add_sample(record, *time) : dispatch(type, record, *time);
  } catch (const Error& error) {
    unreadable_events_.add(error.message());
  }
}

inline void EventHandler::add_sample(const Record& record, Nanos time) {
  sampler_thread_ = record.capturing_thread;
  // The header's CPU is the sampler's, not that of the sampled thread.
  if (!context_.keeps_cpu(std::nullopt)) return;
  timer_.add(threads_.thread(record.thread), time, stacks_.use(record.stack_id));
  ++samples_;
  if (stacks_.last_was_cut()) ++cut_stacks_;
}

void EventHandler::dispatch(const EventType& type, const Record& record, Nanos time) {
  const clr::Event event{type.clr_provider, type.event_id, time, header_.pointer_size, record.payload};
  switch (type.kind) {
    case Kind::code:
      if (code_events_.read(event, threads_.process(record.thread))) note_code_change(time);
      break;
    case Kind::measure:
      if (!context_.keeps_cpu(std::nullopt)) break;
      metrics_.add(clr::read_measure(event), threads_.thread(record.thread), stacks_.use(record.stack_id),
                   code_changed_);
      break;
    case Kind::rundown_end: saw_rundown_end_ = true; break;
    case Kind::process: {
      std::string command_line = ByteCursor(record.payload).utf16_string();
      const ProcessId process = threads_.process(record.thread);
      describe_process(context_.source.processes[index_of(process)], std::move(command_line));
      break;
    }
    case Kind::system:
      if (system_events_.read(type.event_id, record, time)) note_code_change(time);
      break;
    default: add_kernel_sample(type.kind, record, time);
  }
}

void EventHandler::add_kernel_sample(Kind kind, const Record& record, Nanos time) {
  const ThreadId thread = threads_.thread(record.thread);
  if (threads_.is_idle(thread)) return;
  if (!context_.keeps_cpu(record.cpu == UINT32_MAX ? std::nullopt : std::optional(record.cpu))) return;
  const std::uint64_t value = ByteCursor(record.payload).varint();
  const StackId stack = stacks_.use(record.stack_id);
  if (kind == Kind::cpu_sample) {
    constexpr std::uint64_t most_periods = 1'000'000;
    if (value > most_periods) record.payload.fail("a CPU sample has an impossible count");
    context_.tracks.add({thread, cpu_, time, static_cast<Weight>(value) * header_.sampling_period, stack},
                        code_changed_);
    metrics_.note_cpu_sample(thread, time);
    return;
  }
  const Nanos length = header_.clock.length_of(value).value_or(-1);
  if (length < 0) record.payload.fail("a context switch has an impossible length");
  const Site waiting = Site::of_frame(context_.source.frames.marker(markers::waiting));
  context_.tracks.add({thread, wall_, time, length, unnamed_.stacks.child(stack, waiting)}, code_changed_);
  saw_switch_ = true;
}

void EventHandler::note_code_change(Nanos time) {
  timer_.note_code_change(time);
  code_changed_ = std::max(code_changed_, time);
}

void EventHandler::check_sequence(std::uint64_t thread, std::uint32_t last_number) {
  if (losses_.note_total(thread, last_number) && thread == sampler_thread_) timer_.note_loss();
}

void EventHandler::pass_sequence_point() {
  timer_.flush();
  stacks_.forget_all();
}

void EventHandler::finish(bool ended_whole) {
  timer_.finish();
  timer_.for_each_last_change([this](ThreadId thread, Nanos time) { metrics_.note_activity(thread, time); });
  metrics_.finish();
  if (saw_switch_ && samples_ == 0) context_.tracks.copy_runs(cpu_, wall_);
  context_.advice_if_empty = formatted(
      "{}. Record with `trace2speedscope record`, or with `dotnet-trace collect` and its default providers, which "
      "include Microsoft-DotNETCore-SampleProfiler",
      describe_content());
  report(ended_whole);
}

void EventHandler::report(bool ended_whole) {
  Diagnostics& diagnostics = context_.diagnostics;
  if (losses_.lost() > 0) {
    diagnostics.damage(formatted("the {} lost {} because its buffer was full; the time they covered is left empty",
                                 samples_ > 0 || header_.version < 6 ? "runtime" : "recorder",
                                 format_count(losses_.lost(), "event")));
  }
  if (unreadable_events_.count > 0) {
    diagnostics.damage(formatted("skipped {} that could not be read; the first {}",
                                 format_count(unreadable_events_.count, "event"), unreadable_events_.first));
  }
  if (stacks_.undefined_uses() > 0) {
    diagnostics.damage(formatted("the stack of {} is missing from the file, and shows as [no stack]",
                                 format_count(stacks_.undefined_uses(), "event")));
  }
  if (samples_ > 0 && !saw_rundown_end_ && header_.version < 6) {
    diagnostics.warn(formatted("method names are missing: the rundown that lists them {}. Such frames show as ?!?",
                               ended_whole ? "was not recorded" : "is written last, and was cut off"));
  } else if (!ended_whole && saw_rundown_end_) {
    diagnostics.warn("no method names are missing: the rundown that lists them is whole");
  }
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
