#include "trace2speedscope/io/other_processes.hpp"

#include <algorithm>
#include <array>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "win32.hpp"

namespace t2s {
namespace {

constexpr std::string_view pipe_folder = R"(\\.\pipe\)";
constexpr std::string_view pipe_prefix = "dotnet-diagnostic-";
constexpr std::string_view router_pipe_prefix = "dotnet-diagnostic-dsrouter-";

}  // namespace

ProcessFacts inspect_process(std::int64_t pid) {
  ProcessFacts facts;
  facts.diagnostics_folder = pipe_folder;
  const HANDLE opened = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(pid));
  facts.belongs_to_another_user = opened == nullptr && GetLastError() == ERROR_ACCESS_DENIED;
  facts.exists = facts.belongs_to_another_user;
  if (opened == nullptr) return facts;
  const File process = win32::adopt(opened, {});
  DWORD status = 0;
  facts.exists = GetExitCodeProcess(opened, &status) != 0 && status == STILL_ACTIVE;
  std::array<wchar_t, 4096> image{};
  auto length = static_cast<DWORD>(image.size());
  if (QueryFullProcessImageNameW(opened, 0, image.data(), &length) != 0)
    facts.arguments = {win32::narrow({image.data(), length})};
  const std::vector<std::string> pipes = list_folder(std::string(pipe_folder));
  for (const bool is_routed : {true, false}) {
    const std::string name = formatted("{}{}", is_routed ? router_pipe_prefix : pipe_prefix, pid);
    if (std::binary_search(pipes.begin(), pipes.end(), name)) facts.diagnostics_addresses.push_back({name, is_routed});
  }
  return facts;
}

std::vector<std::int64_t> candidate_processes() {
  std::vector<std::int64_t> pids;
  for (const std::string& name : list_folder(std::string(pipe_folder))) {
    std::string_view rest = name;
    if (!remove_prefix(rest, pipe_prefix)) continue;
    if (const auto pid = parse_integer<std::uint32_t>(rest)) pids.push_back(*pid);
  }
  std::sort(pids.begin(), pids.end());
  return pids;
}

// Names are not looked for on Windows, so threads are known there by their ids.
std::map<std::int64_t, std::string> thread_names_of(std::int64_t /*pid*/) { return {}; }

}  // namespace t2s
