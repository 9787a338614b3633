#include "linux_proc.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/utsname.h>
#include <unistd.h>

#include <ctime>
#include <map>

#include "posix.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/other_processes.hpp"

namespace t2s::linux_proc {
namespace {

using posix::read_if_allowed;

std::uint64_t from_hex(std::string_view text) {
  remove_prefix(text, "0x");
  return parse_integer<std::uint64_t>(text, 16).value_or(0);
}

Nanos now_by(clockid_t clock) {
  timespec time{};
  ::clock_gettime(clock, &time);
  return Nanos{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
}

// The lines of kallsyms are "ADDRESS TYPE NAME".
KernelImage kernel_itself() {
  const std::string symbols = read_if_allowed("/proc/kallsyms");
  const auto address_of = [&](std::string_view name) -> std::uint64_t {
    const std::size_t found = symbols.find(formatted(" {}\n", name));
    if (found == npos) return 0;
    std::string_view line = std::string_view(symbols).substr(symbols.rfind('\n', found) + 1);
    return from_hex(take_word(line));
  };
  const std::uint64_t start = address_of("_text");
  const std::uint64_t end = address_of("_etext");
  return {"", start, end > start ? end - start : 0, read_if_allowed("/sys/kernel/notes")};
}

std::vector<std::int64_t> numbers_in(const std::string& folder) {
  std::vector<std::int64_t> numbers;
  for (const std::string& name : list_folder(folder)) {
    if (const auto number = parse_integer<std::int64_t>(name)) numbers.push_back(*number);
  }
  return numbers;
}

}  // namespace

// The file reads like "0-3,8,10-11".
std::vector<int> online_cpus() {
  const std::string list = read_whole_file("/sys/devices/system/cpu/online", limits::mebibyte);
  std::vector<int> cpus;
  for (std::string_view range : split(trim(list), ',')) {
    const int first = parse_integer<int>(take_until(range, '-')).value_or(0);
    const int last = parse_integer<int>(range).value_or(first);
    for (int cpu = first; cpu <= last; ++cpu) cpus.push_back(cpu);
  }
  return cpus;
}

LinuxMachine machine() {
  utsname names{};
  ::uname(&names);
  return {.host_name = names.nodename,
          .os_release = names.release,
          .architecture = names.machine,
          .cpus_configured = static_cast<std::uint32_t>(::sysconf(_SC_NPROCESSORS_CONF)),
          .cpus_online = static_cast<std::uint32_t>(::sysconf(_SC_NPROCESSORS_ONLN)),
          .paranoia = parse_integer<int>(trim(read_if_allowed("/proc/sys/kernel/perf_event_paranoid"))),
          .max_frequency =
              parse_integer<std::uint32_t>(trim(read_if_allowed("/proc/sys/kernel/perf_event_max_sample_rate"))),
          .calendar_time = now_by(CLOCK_REALTIME),
          .monotonic_time = now_by(CLOCK_MONOTONIC)};
}

// The lines of /proc/modules are "NAME SIZE USE_COUNT USERS STATE ADDRESS".
std::vector<KernelImage> kernel_images() {
  // The kernel takes a while to list its symbols, and does not move between the runs of one command.
  static const KernelImage kernel = kernel_itself();
  std::vector<KernelImage> images{kernel};
  const std::string modules = read_if_allowed("/proc/modules");
  for (const std::string_view line : split(modules, '\n')) {
    const std::vector<std::string_view> fields = split(line, ' ');
    if (fields.size() < 6) continue;
    images.push_back({std::string(fields[0]), from_hex(fields[5]), parse_integer<std::uint64_t>(fields[1]).value_or(0),
                      read_if_allowed(formatted("/sys/module/{}/notes/.note.gnu.build-id", fields[0]))});
  }
  return images;
}

std::vector<RunningThread> threads_under(std::int64_t pid) {
  std::map<std::int64_t, std::vector<std::int64_t>> children;
  for (const std::int64_t other : numbers_in("/proc")) {
    const std::optional<std::int64_t> parent = parent_of(other);
    if (parent && other != pid && other != ::getpid()) children[*parent].push_back(other);
  }
  std::vector<RunningThread> threads;
  std::vector<std::int64_t> family{pid};
  for (std::size_t next = 0; next < family.size(); ++next) {
    const std::int64_t member = family[next];
    for (const std::int64_t tid : numbers_in(formatted("/proc/{}/task", member)))
      threads.push_back(
          {member, tid, std::string(trim_back(read_if_allowed(formatted("/proc/{}/task/{}/comm", member, tid))))});
    family.insert(family.end(), children[member].begin(), children[member].end());
  }
  return threads;
}

// A process whose first thread has ended looks like a zombie while its other threads run on.
bool has_ended(std::int64_t pid) {
  const std::string status = read_if_allowed(formatted("/proc/{}/status", pid));
  return status.empty() || (contains(status, "\nState:\tZ") && contains(status, "\nThreads:\t1\n"));
}

// The lines are "START-END PERMISSIONS OFFSET MAJOR:MINOR INODE PATH".
std::vector<MemoryMapping> mappings_of(std::int64_t pid) {
  std::string text;
  // The first thread has no mappings once it has ended.
  for (const std::int64_t tid : numbers_in(formatted("/proc/{}/task", pid))) {
    if (text.empty()) text = read_if_allowed(formatted("/proc/{}/task/{}/maps", pid, tid));
  }
  std::vector<MemoryMapping> mappings;
  for (std::string_view line : split(text, '\n')) {
    if (line.empty()) continue;
    MemoryMapping& mapping = mappings.emplace_back();
    mapping.start = from_hex(take_until(line, '-'));
    mapping.size = from_hex(take_word(line)) - mapping.start;
    mapping.permissions = take_word(line);
    mapping.file_offset = from_hex(take_word(line));
    std::string_view device = take_word(line);
    mapping.device_major = static_cast<std::uint32_t>(from_hex(take_until(device, ':')));
    mapping.device_minor = static_cast<std::uint32_t>(from_hex(device));
    mapping.inode = parse_integer<std::uint64_t>(take_word(line)).value_or(0);
    mapping.path = trim_front(line);
  }
  return mappings;
}

std::optional<File> open_mapped_file(std::int64_t pid, const std::string& path, std::uint64_t inode) {
  // The first of the two leads into the process's container, for as long as the process lives.
  for (const std::string& candidate : {formatted("/proc/{}/root{}", pid, path), path}) {
    struct stat status {};
    if (::stat(candidate.c_str(), &status) != 0 || !S_ISREG(status.st_mode) || status.st_ino != inode) continue;
    if (const int opened = ::open(candidate.c_str(), O_RDONLY | O_CLOEXEC | O_NONBLOCK); opened >= 0)
      return File(opened, candidate);
  }
  return std::nullopt;
}

}  // namespace t2s::linux_proc
