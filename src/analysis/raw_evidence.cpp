#include "trace2speedscope/analysis/raw_evidence.hpp"

#include <algorithm>
#include <array>
#include <iterator>
#include <set>
#include <string>
#include <string_view>

#include "input_kind.hpp"
#include "trace2speedscope/analysis/metric_kind.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/metric_view.hpp"
#include "trace2speedscope/model/origin.hpp"

namespace t2s {
namespace {

// A bit for each RunTrait, and one for the stacks of .NET's thread pool.
using TraitBits = std::uint8_t;
constexpr TraitBits bit_of(RunTrait trait) { return static_cast<TraitBits>(1U << static_cast<unsigned>(trait)); }
constexpr TraitBits in_pool = 0x80;

struct TraitRule {
  TraitBits bits;
  std::string_view prefix;  // of a raw name
};

constexpr TraitBits throws = bit_of(RunTrait::throwing);
constexpr TraitBits spins = bit_of(RunTrait::spinning);
constexpr TraitBits on_task = bit_of(RunTrait::waits_for_task);
constexpr TraitBits collects = bit_of(RunTrait::collecting);
constexpr TraitBits rests = bit_of(RunTrait::rests);

constexpr auto trait_rules = std::to_array<TraitRule>({
    {throws | bit_of(RunTrait::rethrow), "System.Runtime.ExceptionServices.ExceptionDispatchInfo.Throw"},
    {throws, "System.Runtime.EH."},
    {throws, "System.Exception."},
    {throws, "System.Threading.Tasks.Task.TrySetException"},
    {throws, "IL_Throw"},
    {throws, "DispatchManagedException"},
    {throws, "__cxa_throw"},
    {throws, "_Unwind_RaiseException"},
    {throws, "_Unwind_Resume"},
    {throws, "_CxxThrowException"},
    {throws, "RtlDispatchException"},
    {throws, "java.lang.Throwable.fillInStackTrace"},
    {spins, "java.lang.Thread.onSpinWait"},
    {spins, "java.lang.Thread.yield"},
    {spins, "System.Threading.SpinWait.Spin"},
    {spins, "System.Threading.SpinLock.ContinueTryEnter"},
    {spins, "System.Threading.Thread.SpinWait"},
    {spins, "System.Threading.Thread.Yield"},
    {spins, "sched_yield"},
    {spins, "__sched_yield"},
    {spins, "__GI___sched_yield"},
    {spins, "pthread_spin_lock"},
    {spins, "SwitchToThread"},
    {spins, "NtYieldExecution"},
    {on_task, "System.Threading.Tasks.Task.InternalWait"},
    {on_task, "System.Threading.Tasks.Task.SpinThenBlockingWait"},
    {on_task, "System.Threading.Tasks.Task.Wait"},
    {rests, "System.Threading.Thread.Join"},
    {rests, "System.Console.Read"},
    {rests, "System.IO.SyncTextReader.Read"},
    {rests, "java.lang.Thread.join"},
    {rests, "std::thread::join"},
    {rests, "pthread_join"},
    {rests, "_pthread_join"},
    {rests, "__pthread_clockjoin"},
    {rests, "__GI___pthread_timedjoin"},
    {collects, "runtime.gcBgMarkWorker"},
    {collects, "runtime.gcAssistAlloc"},
    {collects, "runtime.gcDrain"},
    {collects, "runtime.gcStart"},
    {collects, "runtime.gcMark"},
    {collects, "runtime.bgsweep"},
    {collects, "runtime.bgscavenge"},
    {collects, "runtime._GC"},
    {collects, "GangWorker::loop"},
    {collects, "GCTaskThread::run"},
    {collects, "ConcurrentGCThread::run"},
    {collects, "VM_G1Collect"},
    {collects, "VM_G1Pause"},
    {collects, "VM_ParallelCollect"},
    {collects, "VM_ParallelGC"},
    {collects, "VM_SerialCollect"},
    {collects, "VM_SerialGC"},
    {collects, "VM_Shenandoah"},
    {collects, "VM_ZOperation"},
    {collects, "VM_CollectForMetadataAllocation"},
    {collects, "VM_GenCollect"},
    {collects, "v8::internal::Heap::CollectGarbage"},
    {in_pool, "System.Threading.PortableThreadPool+WorkerThread."},
    {in_pool, "System.Threading.ThreadPoolWorkQueue.Dispatch"},
});

// The JVM's collector works in WorkerThread::run, but many applications have a function of that name too.
bool is_jvm_worker(const Frame& frame) {
  return frame.name_without_module().starts_with("WorkerThread::run") && origin_of(frame) == Origin::runtime;
}

TraitBits traits_of(const Frame& frame) {
  const std::string_view name = frame.name_without_module();
  // A request to ASP.NET runs on the pool, and its logical stack has the request in place of the pool's frames.
  if (frame.marker == Marker::request) return contains(name, " /") ? in_pool : 0;
  TraitBits bits = is_jvm_worker(frame) ? collects : 0;
  for (const TraitRule& rule : trait_rules) {
    if (name.starts_with(rule.prefix)) bits |= rule.bits;
  }
  // The libraries keep their throws in helpers, which build the message and the exception too.
  if (name.starts_with("System.") && name.substr(name.rfind('.')).starts_with(".Throw") && !contains(name, ".ThrowIf"))
    bits |= throws;
  return bits;
}

// By stack id. A catch block and an inlined task run on top of the machinery, and are no part of it.
std::vector<TraitBits> traits_of_stacks(const StackSource& source) {
  std::vector<TraitBits> of_frames(source.frames.size());
  for (std::size_t id = 0; id < of_frames.size(); ++id) of_frames[id] = traits_of(source.frames[id_at<FrameId>(id)]);
  if (std::all_of(of_frames.begin(), of_frames.end(), [](TraitBits bits) { return bits == 0; })) return {};

  std::vector<std::optional<bool>> is_own(of_frames.size());
  std::vector<TraitBits> of_stacks(source.stacks.size());
  for (std::size_t id = 1; id < of_stacks.size(); ++id) {
    const StackNode node = source.stacks[id_at<StackId>(id)];
    TraitBits inherited = of_stacks[index_of(node.parent)];
    if ((inherited & ~in_pool) != 0) {
      std::optional<bool>& own = is_own[index_of(node.frame)];
      if (!own) own = origin_of(source.frames[node.frame]) == Origin::application;
      if (*own) inherited &= in_pool;
    }
    of_stacks[id] = inherited | of_frames[index_of(node.frame)];
  }
  return of_stacks;
}

class RunCopier {
 public:
  RunCopier(StackSource& source, RawEvidence& evidence) : source_(source), evidence_(evidence) {}

  template <class Test>
  void copy(const Track& track, RunTrait trait, Test test) {
    Track copied{track.thread, {}, track.timed, {}};
    std::copy_if(track.runs.begin(), track.runs.end(), std::back_inserter(copied.runs), test);
    if (copied.runs.empty()) return;
    Metric metric = source_.metric_of(track);
    metric.name += formatted(" ({})", static_cast<unsigned>(trait));
    // A copy must not pass for the metric that it is a part of, or for one that `top` might show.
    metric.role = MetricRole::other;
    metric.only_on_request = true;
    copied.metric = evidence_.copies[{track.metric, trait}] = source_.metric_id(metric);
    copies_.push_back(std::move(copied));
  }

  void finish() { std::move(copies_.begin(), copies_.end(), std::back_inserter(source_.tracks)); }

 private:
  StackSource& source_;
  RawEvidence& evidence_;
  std::vector<Track> copies_;
};

void copy_by_stack(const StackSource& source, const Track& track, const std::vector<TraitBits>& traits,
                   RunCopier& copier, RawEvidence& evidence) {
  TraitBits seen = 0;
  for (const Run& run : track.runs) seen |= traits[index_of(run.stack)];
  if ((seen & in_pool) != 0) evidence.pool_threads[index_of(track.thread)] = true;
  const auto copy = [&](RunTrait trait) {
    if ((seen & bit_of(trait)) != 0)
      copier.copy(track, trait, [&](const Run& run) { return (traits[index_of(run.stack)] & bit_of(trait)) != 0; });
  };
  if (kind_of(source.metric_of(track)) == MetricKind::exceptions) copy(RunTrait::rethrow);
  if (source.metric_of(track).only_on_request) return;
  for (const RunTrait trait :
       {RunTrait::throwing, RunTrait::spinning, RunTrait::waits_for_task, RunTrait::rests, RunTrait::collecting})
    copy(trait);
}

// An unwinder that has no frame pointers to follow finds the sampled function, and then nothing or nonsense.
void weigh_missing_callers(const StackSource& source, RawEvidence& evidence) {
  std::vector<std::uint8_t> is_native(source.frames.size());
  for (std::size_t id = 0; id < is_native.size(); ++id) {
    const Frame frame = source.frames[id_at<FrameId>(id)];
    const bool is_user_code = frame.kind != FrameKind::kernel && frame.kind != FrameKind::marker;
    is_native[id] = is_user_code && frame.kind != FrameKind::inlined && !frame.inlined && frame.has_module() ? 1 : 0;
  }
  for (const Track& track : MetricView(source).tracks) {
    for (const Run& run : track.runs) {
      int frames = 0;
      for (StackId stack = run.stack; stack != StackId::root && frames < 2; stack = source.stacks[stack].parent)
        frames += is_native[index_of(source.stacks[stack].frame)];
      if (frames > 0) evidence.native_weight += run.weight;
      if (frames == 1) evidence.weight_without_callers += run.weight;
    }
  }
}

}  // namespace

std::optional<MetricId> RawEvidence::copy_of(MetricId metric, RunTrait trait) const {
  const auto found = copies.find({metric, trait});
  return found == copies.end() ? std::nullopt : std::optional(found->second);
}

RawEvidence gather_raw_evidence(StackSource& source) {
  RawEvidence evidence;
  for (const Thread& thread : source.threads) evidence.pool_threads.push_back(thread.name == ".NET TP Worker");
  if (source.view == View::raw && any_input_is(source.about, InputKind::perf)) weigh_missing_callers(source, evidence);

  std::set<std::pair<ThreadId, Nanos>> large;
  for (const LargeAllocation& allocation : source.events.large_allocations)
    large.emplace(allocation.thread, allocation.time);
  const std::vector<TraitBits> traits = traits_of_stacks(source);
  RunCopier copier(source, evidence);
  for (const Track& track : source.tracks) {
    if (!traits.empty()) copy_by_stack(source, track, traits, copier, evidence);
    if (source.metric_of(track).unit != Unit::bytes || large.empty()) continue;
    copier.copy(track, RunTrait::large_allocation, [&](const Run& run) {
      return large.contains({track.thread, run.start});
    });
  }
  copier.finish();
  return evidence;
}

}  // namespace t2s
