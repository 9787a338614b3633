#include "trace2speedscope/record/attach.hpp"

#include <algorithm>

#include "recorder.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/local_socket.hpp"
#include "trace2speedscope/io/other_processes.hpp"
#include "trace2speedscope/io/system.hpp"

namespace t2s::record {
namespace {

std::string why_unreachable(const ProcessFacts& facts) {
  if (!facts.exists)
    return "there is no such process; it may have exited. `trace2speedscope record --list` shows those there are";
  if (facts.belongs_to_another_user) return "it belongs to another user; run as that user, or as root";
  if (facts.has_dotnet_runtime == false)
    return "it is not a .NET process; `trace2speedscope record --list` shows those there are. On Linux, record any "
           "other program with --recorder perf";
  for (const auto& [name, value] : facts.environment) {
    const bool is_switch = name.ends_with("_EnableDiagnostics") || name.ends_with("_EnableDiagnostics_IPC");
    if (is_switch && value == "0") return formatted("its diagnostics are turned off by {}=0", name);
  }
  return formatted(
      "it does not listen for diagnostics in {}. It may not be .NET Core, may have diagnostics turned off, or may "
      "use another temporary folder (then set TMPDIR to that), or one whose path is too long for a socket",
      facts.diagnostics_folder);
}

Error about(std::int64_t pid, std::string cause) {
  return Error::in_file(formatted("process {}", pid), std::move(cause));
}

// A process that was killed leaves its socket behind, so there can be several.
File connect_to(std::int64_t pid, DiagnosticsAddress& address) {
  const ProcessFacts facts = inspect_process(pid);
  std::string refusal;
  for (const DiagnosticsAddress& candidate : facts.diagnostics_addresses) {
    try {
      address = candidate;
      return connect_local(candidate.address);
    } catch (const Error& error) {
      if (refusal.empty()) refusal = formatted(" ({})", error.message());
    }
  }
  throw Error(why_unreachable(facts) + refusal);
}

}  // namespace

DotnetProcess find_dotnet_process(std::int64_t pid) {
  const ProcessFacts facts = inspect_process(pid);
  if (facts.diagnostics_addresses.empty() || facts.belongs_to_another_user) throw about(pid, why_unreachable(facts));
  return {pid, facts.arguments};
}

std::vector<DotnetProcess> list_dotnet_processes() {
  std::vector<DotnetProcess> processes;
  for (const std::int64_t pid : candidate_processes()) {
    const ProcessFacts facts = inspect_process(pid);
    if (!facts.diagnostics_addresses.empty() && facts.has_dotnet_runtime.value_or(true) &&
        !facts.belongs_to_another_user) {
      processes.push_back({pid, facts.arguments});
    }
  }
  return processes;
}

std::string program_name_of(const std::vector<std::string>& arguments) {
  std::string_view name = arguments.empty() ? "dotnet" : base_name(arguments.front());
  remove_suffix_any_case(name, ".exe");
  const auto assembly =
      std::find_if(arguments.begin(), arguments.end(), [](const std::string& word) { return word.ends_with(".dll"); });
  if (name == "dotnet" && assembly != arguments.end()) name = base_name(*assembly);
  remove_suffix(name, ".dll");
  return std::string(name);
}

Outcome attach(std::int64_t pid, const Settings& settings, Diagnostics& diagnostics) {
  const InterruptCatcher catcher;
  DiagnosticsAddress address;
  Recorder recorder(settings, diagnostics);
  try {
    File connection = connect_to(pid, address);
    const auto connect = [&address] { return std::optional(connect_local(address.address)); };
    recorder.start(std::move(connection),
                   {address.is_routed ? std::nullopt : std::optional(pid), std::nullopt, connect});
  } catch (const Error& error) {
    throw about(pid, error.message());
  }
  if (address.is_routed)
    diagnostics.note(formatted("Process {} is a diagnostics router, so the app behind it was recorded.", pid));
  while (recorder.has_open_sessions()) recorder.step();
  recorder.finish();
  return {std::nullopt, std::nullopt, InterruptCatcher::count() > 0};
}

}  // namespace t2s::record
