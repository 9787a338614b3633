#include "chunk_events.hpp"

#include <algorithm>
#include <array>
#include <utility>
#include <vector>

#include "chunk_stacks.hpp"
#include "trace2speedscope/base/checked.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::jfr {
namespace {

enum class Kind : std::uint8_t {
  ignored,
  setting,
  jvm,
  execution_sample,
  cpu_time_sample,
  wall_sample,
  sleeping_samples,
  native_sample,
  tlab_allocation,
  sampled_allocation,
  malloc,
  exception,
  monitor_enter,
  park,
  monitor_wait,
  sleep,
  io,
  call_to_collect,
  collection,
  pause,
  lost_samples,
  lost_bytes,
};

constexpr auto event_names = std::to_array<std::pair<std::string_view, Kind>>({
    {"jdk.ActiveSetting", Kind::setting},
    {"jdk.JVMInformation", Kind::jvm},
    {"jdk.ExecutionSample", Kind::execution_sample},
    {"jdk.CPUTimeSample", Kind::cpu_time_sample},
    {"profiler.WallClockSample", Kind::wall_sample},
    {"profiler.WallClockSleeping", Kind::sleeping_samples},
    {"jdk.NativeMethodSample", Kind::native_sample},
    {"jdk.ObjectAllocationInNewTLAB", Kind::tlab_allocation},
    {"jdk.ObjectAllocationOutsideTLAB", Kind::tlab_allocation},
    {"jdk.ObjectAllocationSample", Kind::sampled_allocation},
    {"profiler.Malloc", Kind::malloc},
    {"jdk.JavaExceptionThrow", Kind::exception},
    {"jdk.JavaMonitorEnter", Kind::monitor_enter},
    {"profiler.NativeLock", Kind::monitor_enter},
    {"jdk.ThreadPark", Kind::park},
    {"jdk.JavaMonitorWait", Kind::monitor_wait},
    {"jdk.ThreadSleep", Kind::sleep},
    {"jdk.SocketRead", Kind::io},
    {"jdk.SocketWrite", Kind::io},
    {"jdk.FileRead", Kind::io},
    {"jdk.FileWrite", Kind::io},
    {"jdk.FileForce", Kind::io},
    {"jdk.SystemGC", Kind::call_to_collect},
    {"jdk.GarbageCollection", Kind::collection},
    {"jdk.GCPhasePause", Kind::pause},
    {"jdk.CPUTimeSamplesLost", Kind::lost_samples},
    {"jdk.DataLoss", Kind::lost_bytes},
});

Kind kind_of(const Type& type) {
  const auto* found =
      std::find_if(event_names.begin(), event_names.end(), [&](const auto& entry) { return entry.first == type.name; });
  return found == event_names.end() ? Kind::ignored : found->second;
}

// async-profiler's view of a sampled thread. It gives no state to a sample of CPU time.
enum class ThreadState : std::uint8_t { unknown, running, sleeping };

class EventReader {
 public:
  EventReader(const Chunk& chunk, ByteCursor metadata, Recording& recording, Losses& losses)
      : chunk_(chunk),
        recording_(recording),
        metrics_(recording.metrics),
        context_(recording.context),
        losses_(losses),
        clock_(chunk.start_ticks, chunk.ticks_per_second),
        metadata_(metadata),
        constants_(chunk, metadata_),
        stacks_(context_, chunk, constants_),
        chunk_start_(recording.start_chunk(chunk.start_nanos)) {
    for (const Type& type : metadata_.types()) kinds_.push_back(kind_of(type));
  }

  // Threads write their events in no common order, so the settings have a pass of their own.
  void read(const std::vector<ByteCursor>& checkpoints) {
    for (const ByteCursor& checkpoint : checkpoints) attempt([&] { constants_.add_checkpoint(checkpoint); });
    read_pass(/*wants_settings=*/true);
    recording_.note_settings(settings_);
    read_pass(/*wants_settings=*/false);
    losses_.stacks += stacks_.missing();
  }

 private:
  template <class Step>
  void attempt(Step step) {
    try {
      step();
    } catch (const Error& error) {
      if (constants_.is_exhausted()) throw;
      losses_.events.add(error.message());
    }
  }

  void read_pass(bool wants_settings) {
    chunk_.for_each_event([&](std::uint64_t id, ByteCursor fields) {
      if (id == metadata_event || id == checkpoint_event) return;
      offset_ = fields.file_offset();
      const std::uint32_t index = metadata_.find(id);
      if (index == HashIndex::missing) {
        if (!wants_settings) losses_.events.add(Error::at_offset(offset_, "an event has an unknown type").message());
        return;
      }
      const Kind kind = kinds_[index];
      if (kind == Kind::ignored || wants_settings != (kind == Kind::setting || kind == Kind::jvm)) return;
      attempt([&] { add(kind, Record(metadata_.types()[index], fields)); });
    });
  }

  void add(Kind kind, const Record& event) {
    switch (kind) {
      case Kind::ignored: return;
      case Kind::setting: return add_setting(event);
      case Kind::jvm: return recording_.note_jvm(event[Key::pid], constants_.text(event, Key::version));
      case Kind::execution_sample: return add_execution_sample(event);
      case Kind::cpu_time_sample: return add_sample(event, metrics_.cpu_time, length_of(event, Key::period));
      case Kind::wall_sample: return add_wall_samples(event, metrics_.wall, count_of(event), state_of(event));
      case Kind::sleeping_samples:
        return add_wall_samples(event, metrics_.sleeping, count_of(event), ThreadState::sleeping);
      case Kind::native_sample: return add_sample(event, metrics_.native, 1);
      case Kind::tlab_allocation:
        // The object that needed a new buffer stands for all that are allocated in it.
        return add_with_class(event, metrics_.tlab_allocations,
                              size_of(event, event[Key::tlab_size] != 0 ? Key::tlab_size : Key::size));
      case Kind::sampled_allocation:
        return add_with_class(event, metrics_.sampled_allocations, size_of(event, Key::size));
      case Kind::malloc: return add_sample(event, metrics_.malloc, size_of(event, Key::size));
      case Kind::exception: return add_with_class(event, metrics_.exceptions, 1);
      case Kind::monitor_enter: return add_lock_wait(event);
      case Kind::park: return add_park(event);
      case Kind::monitor_wait: return add_wait(event, Marker::waiting);
      case Kind::sleep: return add_wait(event, Marker::sleep);
      case Kind::io: return add_wait(event, Marker::io);
      case Kind::call_to_collect: return add_wait(event, Marker::gc);
      case Kind::collection: return add_collection(event);
      case Kind::pause: return add_pause(event);
      case Kind::lost_samples: losses_.samples += count_of(event); return;
      case Kind::lost_bytes: losses_.bytes += static_cast<std::uint64_t>(size_of(event, Key::size)); return;
    }
  }

  [[noreturn]] void fail(std::string_view what) const {
    throw Error::at_offset(offset_, formatted("an event has an impossible {}", what));
  }
  [[nodiscard]] Nanos time_of(const Record& event) const {
    const std::optional<Nanos> time = clock_.time_of(event[Key::start]);
    if (!time) fail("time");
    return chunk_start_ + *time;
  }
  [[nodiscard]] Nanos length_of(const Record& event, Key key = Key::duration) const {
    const Nanos length = clock_.length_of(event[key]).value_or(-1);
    if (length < 0) fail("duration");
    return length;
  }
  [[nodiscard]] Weight size_of(const Record& event, Key key) const {
    constexpr std::uint64_t largest = std::uint64_t{1} << 50;
    if (event[key] > largest) fail("size");
    return static_cast<Weight>(event[key]);
  }
  [[nodiscard]] std::uint32_t count_of(const Record& event) const {
    if (event[Key::count] > INT32_MAX) fail("count");
    return static_cast<std::uint32_t>(event[Key::count]);
  }

  ThreadId thread_of(const Record& event, Key key = Key::thread) {
    return threads_.find_or_make({event[key], 0}, [&] {
      const std::optional<Record> thread = constants_.follow(event, key);
      // async-profiler's key for a thread is its id. The JDK's only keeps threads apart.
      if (!thread)
        return recording_.thread({.os_id = settings_.is_async_profiler() ? event[key] : 0, .java_id = event[key]});
      std::string name = constants_.text(*thread, Key::name);
      const bool is_virtual = (*thread)[Key::is_virtual] != 0;
      if (name.empty() && !is_virtual) name = constants_.text(*thread, Key::os_name);
      return recording_.thread({(*thread)[Key::os_id], (*thread)[Key::id], is_virtual, std::move(name)});
    });
  }

  ThreadState state_of(const Record& event) {
    return states_.find_or_make({event[Key::state], 0}, [&] {
      const std::string name = constants_.text(event, Key::state);
      if (name == "STATE_RUNNABLE") return ThreadState::running;
      return name == "STATE_SLEEPING" ? ThreadState::sleeping : ThreadState::unknown;
    });
  }

  void add_setting(const Record& event) {
    const std::uint32_t type = metadata_.find(event[Key::id]);
    if (type == HashIndex::missing) return;
    settings_.add(metadata_.types()[type].name, constants_.text(event, Key::name), constants_.text(event, Key::value),
                  time_of(event));
  }

  void add_sample(const Record& event, MetricId metric, Weight weight) {
    recording_.add({thread_of(event), metric, time_of(event), weight, stacks_.stack_of(event)});
  }
  void add_with_class(const Record& event, MetricId metric, Weight weight) {
    recording_.add({thread_of(event), metric, time_of(event), weight, stacks_.stack_with_class(event)});
  }

  // Before version 4, and with `nobatch`, async-profiler writes its wall-clock samples as this event too.
  void add_execution_sample(const Record& event) {
    if (settings_.samples_wall() && (settings_.samples_only_wall() || state_of(event) != ThreadState::unknown))
      return add_wall_samples(event, metrics_.wall, 1, state_of(event));
    std::optional<Nanos> period =
        settings_.is_async_profiler() ? settings_.cpu_interval() : settings_.period_at(time_of(event));
    if (!period && !chunk_.shortfall().empty() && !settings_.is_async_profiler()) period = recording_.last_period();
    add_sample(event, period ? metrics_.execution : metrics_.samples, period.value_or(1));
  }

  // One event stands for all the samples for which a thread did not wake up.
  void add_wall_samples(const Record& event, MetricId metric, std::uint32_t count, ThreadState state) {
    if (count == 0) return;
    if (count > limits::magnitude / 8 / settings_.wall_interval()) fail("count");
    Sample sample{thread_of(event), metric, time_of(event), count * settings_.wall_interval(), stacks_.stack_of(event)};
    sample.count = count;
    if (state == ThreadState::sleeping) sample.stack = recording_.with_marker(sample.stack, Marker::waiting);
    recording_.add(sample);
    if (state != ThreadState::running || !settings_.samples_only_wall()) return;
    sample.metric = metrics_.execution;
    recording_.add(sample);
  }

  // async-profiler measures only the waits for locks, which are too little of the whole to make a wall time of.
  void add_wait(const Record& event, Marker reason) {
    if (!settings_.is_async_profiler())
      recording_.add_wait(thread_of(event), time_of(event), length_of(event), stacks_.stack_of(event), reason);
  }

  void add_lock_wait(const Record& event) {
    LockWait wait{thread_of(event), std::max(time_of(event), recording_.start()), length_of(event),
                  event[Key::address]};
    recording_.add({wait.thread, metrics_.contention, wait.start, wait.duration, stacks_.stack_of(event)});
    add_wait(event, Marker::lock);
    if (!context_.options.needs.events) return;
    if (event[Key::owner] != 0) {
      const ThreadId owner = thread_of(event, Key::owner);
      wait.owner_tid = context_.source.threads[index_of(owner)].tid.value_or(0);
    }
    context_.source.events.set_recorded(EventKind::locks);
    context_.source.events.lock_waits.push_back(wait);
  }

  // A thread parks for a lock, but also for work or a result. The class that it parks on tells which.
  void add_park(const Record& event) {
    // A pool's thread may have parked hours before the recording, which must not stretch the timeline.
    const Nanos start = time_of(event);
    recording_.add({thread_of(event), metrics_.park, start < recording_.start() ? std::nullopt : std::optional(start),
                    length_of(event), stacks_.stack_of(event)});
    const Marker reason = park_reasons_.find_or_make({event[Key::subject], 0}, [&] {
      const std::string type = constants_.text(event, Key::subject);
      return contains(type, "/locks/Reentrant") || contains(type, "/locks/StampedLock") ? Marker::lock
                                                                                        : Marker::waiting;
    });
    if (reason == Marker::lock) return add_lock_wait(event);
    add_wait(event, reason);
  }

  // The JVM counts collections from 0, and the model from 1.
  static std::uint32_t collection_number(const Record& event) { return static_cast<std::uint32_t>(event[Key::id] + 1); }

  void add_collection(const Record& event) {
    if (!context_.options.needs.events) return;
    recording_.add_collection({thread_of(event), time_of(event), length_of(event), collection_number(event)},
                              constants_.text(event, Key::name), constants_.text(event, Key::cause),
                              length_of(event, Key::pauses));
  }
  void add_pause(const Record& event) {
    if (!context_.options.needs.events) return;
    context_.source.events.pauses.push_back(
        {thread_of(event), time_of(event), length_of(event), collection_number(event)});
  }

  const Chunk& chunk_;
  Recording& recording_;
  const Metrics& metrics_;
  ReadContext& context_;
  Losses& losses_;
  TickClock clock_;
  Metadata metadata_;
  Constants constants_;
  ChunkStacks stacks_;
  Nanos chunk_start_;
  Settings settings_;
  std::vector<Kind> kinds_;  // by type
  PairMap<ThreadId> threads_;
  PairMap<ThreadState> states_;
  PairMap<Marker> park_reasons_;
  std::uint64_t offset_ = 0;  // of the event at hand
};

}  // namespace

void read_events(const Chunk& chunk, Recording& recording, Losses& losses) {
  // Each metadata event repeats all the types of those before it.
  std::optional<ByteCursor> metadata;
  std::vector<ByteCursor> checkpoints;
  const std::optional<std::uint64_t> broken = chunk.for_each_event([&](std::uint64_t type, const ByteCursor& fields) {
    if (type == metadata_event) metadata = fields;
    if (type == checkpoint_event) checkpoints.push_back(fields);
  });
  std::string fault;
  if (broken)
    fault = Error::at_offset(*broken, "an event has an impossible size, which hides those after it").message();
  if (!chunk.shortfall().empty()) fault = Error::at_offset(chunk.offset(), chunk.shortfall()).message();
  if (!metadata) {
    if (fault.empty()) throw Error::at_offset(chunk.offset(), "a chunk lacks the metadata that describes its events");
    throw Error(formatted("{}; the metadata that describes the chunk's events is missing", fault));
  }
  EventReader(chunk, *metadata, recording, losses).read(checkpoints);
  if (!fault.empty()) losses.chunks.add(fault);
}

}  // namespace t2s::jfr
