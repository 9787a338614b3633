// Most of this comes from Linux's /proc. Where there is none, sockets are looked for in our own temporary folder.
#include "trace2speedscope/io/other_processes.hpp"

#include <algorithm>
#include <csignal>
#include <set>
#include <tuple>

#include "posix.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s {
namespace {

constexpr std::string_view socket_prefix = "dotnet-diagnostic-";

std::string read_if_allowed(const std::string& path) {
  try {
    return read_whole_file(path, limits::block_bytes);
  } catch (const Error&) {
    return {};
  }
}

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

// The 22nd field. The second is the name, which may hold anything.
std::string start_time_in(std::string_view stat) {
  stat.remove_prefix(stat.rfind(')') + 1);
  for (int field = 3; field < 22; ++field) take_word(stat);
  return std::string(take_word(stat));
}

// The runtime's socket is dotnet-diagnostic-PID-STARTTIME-socket. Any with another time is likely stale.
void add_sockets(const std::string& folder, std::int64_t pid, const std::string& start_time,
                 std::vector<std::string>& addresses) {
  const std::string prefix = formatted("{}{}-", socket_prefix, pid);
  std::vector<std::tuple<bool, std::int64_t, std::string>> found;
  for (const std::string& name : list_folder(folder)) {
    if (!name.starts_with(prefix) || !name.ends_with("-socket")) continue;
    const std::string path = join_path(folder, name);
    found.emplace_back(name != prefix + start_time + "-socket", seconds_since_modified(path).value_or(0), path);
  }
  std::sort(found.begin(), found.end());
  for (const auto& socket : found) addresses.push_back(std::get<2>(socket));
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

  const std::string command_line = read_if_allowed(folder + "cmdline");
  for (std::string_view rest = command_line; !rest.empty();) facts.arguments.emplace_back(take_until(rest, '\0'));
  const std::string environment = read_if_allowed(folder + "environ");
  for (std::string_view entry : split(environment, '\0')) {
    const std::string name(take_until(entry, '='));
    facts.environment[name] = entry;
  }
  // A single-file program has the runtime inside it, and then only its threads give it away.
  if (const std::string maps = read_if_allowed(folder + "maps"); !maps.empty()) {
    const auto threads = thread_names_of(pid);
    facts.has_dotnet_runtime = contains(maps, "libcoreclr") ||
                               std::any_of(threads.begin(), threads.end(),
                                           [](const auto& thread) { return thread.second.starts_with(".NET"); });
  }

  const std::string& own_folder = facts.environment["TMPDIR"];
  facts.diagnostics_folder = own_folder.empty() ? "/tmp" : own_folder;
  const std::string start_time = start_time_in(read_if_allowed(folder + "stat"));
  const std::int64_t inner_pid = innermost_id(status, pid);
  if (inner_pid == pid) {
    for (const std::string& place : std::set{facts.diagnostics_folder, temporary_folder()}) {
      add_sockets(place, pid, start_time, facts.diagnostics_addresses);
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

std::map<std::int64_t, std::string> thread_names_of(std::int64_t pid) {
  std::map<std::int64_t, std::string> names;
  const std::string folder = formatted("/proc/{}/task", pid);
  for (const std::string& tid : list_folder(folder)) {
    const std::string status = read_if_allowed(formatted("{}/{}/status", folder, tid));
    if (!status.empty())
      names[innermost_id(status, parse_integer<std::int64_t>(tid).value_or(0))] = status_field(status, "Name");
  }
  return names;
}

}  // namespace t2s
