// Most of this comes from Linux's /proc. Where there is none, sockets are looked for in our own temporary folder.
#include "trace2speedscope/io/other_processes.hpp"

#include <fcntl.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <csignal>
#include <ctime>
#include <set>

#include "posix.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s {
namespace {

using posix::read_if_allowed;

constexpr std::string_view socket_prefix = "dotnet-diagnostic-";
constexpr std::string_view router_socket_prefix = "dotnet-diagnostic-dsrouter-";

std::string_view status_field(std::string_view status, std::string_view key) {
  while (!status.empty()) {
    std::string_view line = take_until(status, '\n');
    if (take_until(line, ':') == key) return trim(line);
  }
  return {};
}

// In a container, a task has another id than the one we see.
std::int64_t innermost_id(std::string_view status, std::int64_t id) {
  const std::string_view ids = status_field(status, "NSpid");
  return parse_integer<std::int64_t>(ids.substr(ids.find_last_of(" \t") + 1)).value_or(id);
}

// For the files that are read many times a second. They are short, and one call gives all of such a file.
std::string read_short_file(const std::string& path) {
  std::array<char, 4096> buffer{};
  const int opened = ::open(path.c_str(), O_RDONLY | O_CLOEXEC);
  if (opened < 0) return {};
  const ssize_t count = ::read(opened, buffer.data(), buffer.size());
  ::close(opened);
  return {buffer.data(), static_cast<std::size_t>(std::max<ssize_t>(count, 0))};
}

// The numbers of fields in a `stat` file, as proc(5) has them. The second is the name in parentheses.
enum StatField : std::uint8_t { parent_field = 4, user_time_field = 14, kernel_time_field = 15, start_time_field = 22 };

// The name may hold blanks and parentheses, so fields are counted from its end.
std::string_view stat_field(std::string_view stat, StatField wanted) {
  stat.remove_prefix(stat.rfind(')') + 1);
  for (int field = 3; field < wanted; ++field) take_word(stat);
  return take_word(stat);
}

std::string_view name_in_stat(std::string_view stat) {
  take_until(stat, '(');
  return stat.substr(0, stat.rfind(')'));
}

// The scheduler counts nanoseconds, but a kernel may be built not to tell them. `stat` has hundredths of a second.
Nanos thread_cpu_time(const std::string& folder, std::string_view stat) {
  const std::string schedule = read_short_file(folder + "schedstat");
  std::string_view fields = schedule;
  if (const Nanos exact = parse_integer<Nanos>(take_word(fields)).value_or(0); exact > 0) return exact;
  const auto ticks = [stat](StatField field) { return parse_integer<Nanos>(stat_field(stat, field)).value_or(0); };
  return (ticks(user_time_field) + ticks(kernel_time_field)) * (1'000'000'000 / ::sysconf(_SC_CLK_TCK));
}

std::optional<Nanos> process_cpu_time([[maybe_unused]] std::int64_t pid) {
#ifdef __linux__
  clockid_t clock{};
  timespec time{};
  if (pid > 0 && ::clock_getcpuclockid(static_cast<pid_t>(pid), &clock) == 0 && ::clock_gettime(clock, &time) == 0)
    return Nanos{time.tv_sec} * 1'000'000'000 + time.tv_nsec;
#endif
  return std::nullopt;
}

struct Socket {
  std::string path;
  bool has_start_time = false;
  std::int64_t age_in_seconds = 0;
};

// The sockets named PREFIX + KEY + "-socket", the likeliest first. The runtime's key is its start time, and a socket
// with another key is probably left from an earlier process with the same id.
std::vector<Socket> find_sockets(const std::string& folder, const std::vector<std::string>& names,
                                 const std::string& prefix, const std::string& start_time) {
  std::vector<Socket> sockets;
  for (const std::string& name : names) {
    std::string_view key = name;
    if (!remove_prefix(key, prefix) || !remove_suffix(key, "-socket")) continue;
    const std::string path = join_path(folder, name);
    sockets.push_back({path, key == start_time, seconds_since_modified(path).value_or(0)});
  }
  std::stable_sort(sockets.begin(), sockets.end(), [](const Socket& a, const Socket& b) {
    return a.has_start_time != b.has_start_time ? a.has_start_time : a.age_in_seconds < b.age_in_seconds;
  });
  return sockets;
}

void add_sockets(const std::string& folder, std::int64_t pid, const std::string& start_time,
                 std::vector<DiagnosticsAddress>& addresses) {
  const std::vector<std::string> names = list_folder(folder);
  const std::vector<Socket> own = find_sockets(folder, names, formatted("{}{}-", socket_prefix, pid), start_time);
  for (const Socket& routed : find_sockets(folder, names, formatted("{}{}-", router_socket_prefix, pid), start_time)) {
    // A router opens this socket after its runtime has opened its own, so an older one is left from another process.
    if (own.empty() || routed.age_in_seconds <= own.front().age_in_seconds) addresses.push_back({routed.path, true});
  }
  for (const Socket& socket : own) addresses.push_back({socket.path, false});
}

}  // namespace

ProcessFacts inspect_process(std::int64_t pid) {
  ProcessFacts facts;
  const bool may_signal = ::kill(static_cast<pid_t>(pid), 0) == 0;
  facts.belongs_to_another_user = !may_signal && errno == EPERM;
  const std::string folder = formatted("/proc/{}/", pid);
  const std::string status = read_if_allowed(folder + "status");
  facts.exists = (may_signal || facts.belongs_to_another_user) && !status_field(status, "State").starts_with('Z');
  if (!facts.exists) return facts;

  facts.arguments = arguments_of(pid);
  const std::string environment = read_if_allowed(folder + "environ");
  for (std::string_view entry : split(environment, '\0')) {
    const std::string name(take_until(entry, '='));
    facts.environment[name] = entry;
  }
  // A single-file program has the runtime inside it, and then only its threads give it away.
  if (const std::string maps = read_if_allowed(folder + "maps"); !maps.empty()) {
    const std::vector<ThreadUsage> threads = usage_of(pid).threads;
    facts.has_dotnet_runtime =
        contains(maps, "libcoreclr") ||
        std::any_of(threads.begin(), threads.end(), [](const auto& thread) { return thread.name.starts_with(".NET"); });
  }

  const std::string& own_folder = facts.environment["TMPDIR"];
  facts.diagnostics_folder = own_folder.empty() ? "/tmp" : own_folder;
  const std::string start_time(stat_field(read_short_file(folder + "stat"), start_time_field));
  const std::int64_t inner_pid = innermost_id(status, pid);
  if (inner_pid == pid) {
    for (const std::string& candidate : std::set{facts.diagnostics_folder, temporary_folder()}) {
      add_sockets(candidate, pid, start_time, facts.diagnostics_addresses);
    }
  }
  const std::string as_it_sees_it =
      join_path(folder + (facts.diagnostics_folder.starts_with('/') ? "root" : "cwd"), facts.diagnostics_folder);
  add_sockets(as_it_sees_it, inner_pid, start_time, facts.diagnostics_addresses);
  return facts;
}

std::vector<std::int64_t> candidate_processes() {
  std::set<std::int64_t> pids;
  for (const std::string& name : list_folder("/proc")) pids.insert(parse_integer<std::int32_t>(name).value_or(0));
  for (const std::string& name : list_folder(temporary_folder())) {
    std::string_view rest = name;
    if (remove_prefix(rest, socket_prefix)) pids.insert(parse_integer<std::int32_t>(take_until(rest, '-')).value_or(0));
  }
  return {pids.upper_bound(0), pids.end()};
}

std::vector<std::string> arguments_of(std::int64_t pid) {
  std::vector<std::string> arguments;
  const std::string command_line = read_if_allowed(formatted("/proc/{}/cmdline", pid));
  for (std::string_view rest = command_line; !rest.empty();) arguments.emplace_back(take_until(rest, '\0'));
  return arguments;
}

std::optional<std::int64_t> parent_of(std::int64_t pid) {
  return parse_integer<std::int64_t>(stat_field(read_short_file(formatted("/proc/{}/stat", pid)), parent_field));
}

ProcessUsage usage_of(std::int64_t pid) {
  ProcessUsage usage{process_cpu_time(pid), {}};
  const bool has_own_ids = innermost_id(read_short_file(formatted("/proc/{}/status", pid)), pid) != pid;
  for (const std::string& entry : list_folder(formatted("/proc/{}/task", pid))) {
    const std::string folder = formatted("/proc/{}/task/{}/", pid, entry);
    const std::string stat = read_short_file(folder + "stat");
    if (stat.empty()) continue;
    const std::int64_t tid = parse_integer<std::int64_t>(entry).value_or(0);
    usage.threads.push_back({has_own_ids ? innermost_id(read_short_file(folder + "status"), tid) : tid,
                             std::string(trim(name_in_stat(stat))), thread_cpu_time(folder, stat)});
  }
  return usage;
}

}  // namespace t2s
