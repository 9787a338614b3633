#include "perf_session.hpp"

#include <algorithm>
#include <bit>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/build_id.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s::record {
namespace {

using namespace std::chrono_literals;

// Any user may lock 512 KiB for each CPU, which holds seconds of call chains, but only 30 ms of copied stacks.
std::size_t buffer_size_for(const Sampling& sampling, const LinuxMachine& machine) {
  constexpr std::size_t usual = 512 * limits::kibibyte;
  constexpr std::uint32_t high_frequency = 5000;
  if (!sampling.copies_stacks && !sampling.with_switches && sampling.frequency < high_frequency) return usual;
  const std::size_t share = std::bit_floor(128 * limits::mebibyte / std::max(machine.cpus_online, 1U));
  return std::clamp<std::size_t>(share, usual, 8 * limits::mebibyte);
}

std::string explain_thread_refusal(std::errc error) {
  if (error == std::errc::no_such_process) return "there is no such process; it may have exited";
  if (is_denied(error)) {
    return "the kernel does not let this user sample it. Run as the user that it belongs to, or as root; in a "
           "container, add `--cap-add PERFMON --cap-add SYS_PTRACE`";
  }
  if (error == std::errc::too_many_files_open)
    return "each thread needs a file descriptor for each CPU, and there are too few; raise `ulimit -n`";
  return formatted("cannot open perf events: {}", std::make_error_code(error).message());
}

}  // namespace

PerfSession::PerfSession(PerfEvents& kernel, const Sampling& sampling, EventStart start, const Settings& settings,
                         Diagnostics& diagnostics)
    : kernel_(kernel),
      sampling_(sampling),
      settings_(settings),
      diagnostics_(diagnostics),
      machine_(kernel.machine()),
      plan_(plan_events(kernel, machine_, sampling, start)),
      filter_(kernel, plan_.copied_registers) {
  kernel.make_buffers(plan_.buffer_owner, buffer_size_for(sampling, machine_));
  if (plan_.samples_kernel) kernel_images_ = kernel.kernel_images();
}

std::errc PerfSession::follow_thread(std::int64_t tid) {
  for (PerfEvent& event : plan_.events) {
    if (const std::errc error = kernel_.open(event.attributes, tid, event.ids); error != std::errc{}) return error;
  }
  return {};
}

void PerfSession::follow_next_command() {
  if (const std::errc error = follow_thread(0); error != std::errc{}) throw Error(explain_thread_refusal(error));
  started_ = Clock::now();
  describe_kernel();
}

// A thread that starts meanwhile inherits the events if its parent had them already, and its start is then in the
// buffers. Any other is found by listing the threads again.
void PerfSession::follow_process(std::int64_t pid) {
  constexpr int most_listings = 5;
  started_ = Clock::now();
  std::set<std::int64_t> tried;
  std::vector<RunningThread> followed;
  Tally refusals;
  for (int listing = 0; listing < most_listings; ++listing) {
    const std::size_t tried_before = tried.size();
    const std::vector<RunningThread> threads = kernel_.threads_under(pid);
    // A thread is listed a moment before its start is reported.
    if (listing > 0) kernel_.wait(5ms);
    collect();
    for (const RunningThread& thread : threads) {
      if (filter_.saw_start_of(thread.tid) || !tried.insert(thread.tid).second) continue;
      const std::errc error = follow_thread(thread.tid);
      if (error == std::errc{}) followed.push_back(thread);
      if (error == std::errc{} || error == std::errc::no_such_process) continue;
      if (thread.pid == pid || error == std::errc::too_many_files_open) throw Error(explain_thread_refusal(error));
      refusals.add(formatted("process {}: {}", thread.pid, explain_thread_refusal(error)));
    }
    if (tried.size() == tried_before) break;
  }
  if (followed.empty()) throw Error(explain_thread_refusal(std::errc::no_such_process));
  if (refusals.count > 0) {
    diagnostics_.damage(formatted("could not record {} of the descendants' threads; the first was in {}",
                                  format_count(refusals.count), refusals.first));
  }
  // What was there before has to come first in the file.
  const std::string meanwhile = std::exchange(collected_, {});
  describe_kernel();
  describe_threads(followed);
  collected_ += meanwhile;
}

void PerfSession::describe_kernel() {
  if (lacks_counters()) diagnostics_.warn("this machine has no counter of cycles, so CPU time was sampled");
  if (!plan_.samples_kernel) {
    diagnostics_.warn(
        formatted("only user space was sampled, so time in the kernel is missing{}. For the kernel too, run as root, "
                  "or run `sudo sysctl kernel.perf_event_paranoid=1`",
                  sampling_.with_switches ? " and waits have no stacks" : ""));
  } else if (kernel_images_.empty() || kernel_images_.front().start == 0) {
    diagnostics_.warn(
        "the kernel hides its addresses from this user, so its frames have no names; see kernel.kptr_restrict");
  }
  for (const KernelImage& image : kernel_images_) {
    if (image.start != 0) collected_ += kernel_mapping_record(image, event_id());
  }
}

void PerfSession::describe_threads(const std::vector<RunningThread>& threads) {
  std::string records;
  std::set<std::int64_t> pids;
  for (const RunningThread& thread : threads) {
    records += thread_name_record(thread, event_id());
    pids.insert(thread.pid);
  }
  for (const std::int64_t pid : pids) {
    for (const MemoryMapping& mapping : kernel_.mappings_of(pid)) {
      if (contains(mapping.permissions, "x") || (sampling_.copies_stacks && mapping.inode != 0))
        records += mapping_record(pid, mapping, event_id());
    }
  }
  filter_.pass(records, collected_);
}

void PerfSession::collect() {
  drained_.clear();
  kernel_.drain(drained_);
  filter_.pass(drained_, collected_);
}

void PerfSession::write_collected() {
  if (start_size_ == 0) {
    const std::string start = perf_file_start(plan_.events, std::nullopt);
    settings_.write(start);
    start_size_ = start.size();
  }
  settings_.write(collected_);
  records_size_ += collected_.size();
  collected_.clear();
}

void PerfSession::step() {
  kernel_.wait(20ms);
  collect();
  write_collected();
  if (settings_.progress) settings_.progress(std::chrono::nanoseconds(Clock::now() - started_).count(), records_size_);
}

bool PerfSession::should_stop() const {
  return InterruptCatcher::count() > 0 ||
         (settings_.duration && Clock::now() - started_ >= std::chrono::nanoseconds(*settings_.duration));
}

Outcome PerfSession::finish(const std::vector<std::string>& target) {
  const std::uint64_t lost = kernel_.stop();
  collect();
  if (lost > filter_.lost())
    collected_ += loss_record(lost - filter_.lost(), kernel_.machine().monotonic_time, event_id());
  write_collected();

  std::vector<BuildIdEntry> build_ids;
  build_ids.reserve(kernel_images_.size() + filter_.build_ids().size());
  for (const KernelImage& image : kernel_images_)
    build_ids.push_back({path_of(image), std::string(build_id_in_notes(image.notes)), true});
  for (const auto& [path, id] : filter_.build_ids()) build_ids.push_back({path, id});
  std::vector<std::string> command_line{"trace2speedscope", "record", "--recorder", "perf"};
  command_line.insert(command_line.end(), target.begin(), target.end());
  settings_.write(perf_file_end(start_size_ + records_size_, plan_.events, machine_, build_ids, command_line));
  settings_.rewrite_start(perf_file_start(plan_.events, records_size_));
  settings_.finish();
  if (lost > 0 || filter_.lost() > 0) {
    diagnostics_.note(
        formatted("The kernel wrote records faster than they could be saved. A lower --frequency{} helps.",
                  sampling_.copies_stacks ? " or --call-graph fp" : ""));
  }
  return {.lacked_counters = lacks_counters(), .gave_no_samples = !filter_.saw_samples()};
}

}  // namespace t2s::record
