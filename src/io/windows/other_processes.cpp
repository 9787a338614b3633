#include "trace2speedscope/io/other_processes.hpp"

#include <algorithm>
#include <array>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "win32.hpp"
// This one needs windows.h before it.
#include <tlhelp32.h>

namespace t2s {
namespace {

constexpr std::string_view pipe_folder = R"(\\.\pipe\)";
constexpr std::string_view pipe_prefix = "dotnet-diagnostic-";
constexpr std::string_view router_pipe_prefix = "dotnet-diagnostic-dsrouter-";

// These give a closed file if they fail.
File open_process(std::int64_t pid) {
  const HANDLE opened = OpenProcess(PROCESS_QUERY_LIMITED_INFORMATION, FALSE, static_cast<DWORD>(pid));
  return opened == nullptr ? File() : win32::adopt(opened, {});
}

File take_snapshot(DWORD content) {
  const HANDLE opened = CreateToolhelp32Snapshot(content, 0);
  return opened == INVALID_HANDLE_VALUE ? File() : win32::adopt(opened, {});
}

// `get_times` is GetProcessTimes or GetThreadTimes, which count in units of 100 ns.
template <class GetTimes>
std::optional<Nanos> cpu_time_by(GetTimes get_times, const File& owner) {
  FILETIME created{};
  FILETIME ended{};
  FILETIME in_kernel{};
  FILETIME in_user{};
  if (!owner.is_open() || get_times(win32::handle_of(owner), &created, &ended, &in_kernel, &in_user) == 0)
    return std::nullopt;
  const auto units = [](const FILETIME& time) { return (Nanos{time.dwHighDateTime} << 32) + time.dwLowDateTime; };
  return (units(in_kernel) + units(in_user)) * 100;
}

// GetThreadDescription came with Windows 10 version 1607, so it is looked up and not linked.
std::string thread_description(const File& thread) {
  using GetDescription = HRESULT(WINAPI*)(HANDLE, PWSTR*);
  static const auto get_description = reinterpret_cast<GetDescription>(
      reinterpret_cast<void (*)()>(GetProcAddress(GetModuleHandleW(L"kernel32.dll"), "GetThreadDescription")));
  PWSTR text = nullptr;
  if (get_description == nullptr || get_description(win32::handle_of(thread), &text) < 0) return {};
  std::string description = win32::narrow(text);
  LocalFree(text);
  return description;
}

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
  facts.arguments = arguments_of(pid);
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

std::vector<std::string> arguments_of(std::int64_t pid) {
  const File process = open_process(pid);
  std::array<wchar_t, 4096> image{};
  auto length = static_cast<DWORD>(image.size());
  if (!process.is_open() || QueryFullProcessImageNameW(win32::handle_of(process), 0, image.data(), &length) == 0)
    return {};
  return {win32::narrow({image.data(), length})};
}

std::optional<std::int64_t> parent_of(std::int64_t pid) {
  const File snapshot = take_snapshot(TH32CS_SNAPPROCESS);
  PROCESSENTRY32W entry{};
  entry.dwSize = sizeof entry;
  for (bool found = snapshot.is_open() && Process32FirstW(win32::handle_of(snapshot), &entry) != 0; found;
       found = Process32NextW(win32::handle_of(snapshot), &entry) != 0) {
    if (entry.th32ProcessID == pid) return entry.th32ParentProcessID;
  }
  return std::nullopt;
}

ProcessUsage usage_of(std::int64_t pid) {
  ProcessUsage usage{cpu_time_by(GetProcessTimes, open_process(pid)), {}};
  const File snapshot = take_snapshot(TH32CS_SNAPTHREAD);
  THREADENTRY32 entry{};
  entry.dwSize = sizeof entry;
  for (bool found = snapshot.is_open() && Thread32First(win32::handle_of(snapshot), &entry) != 0; found;
       found = Thread32Next(win32::handle_of(snapshot), &entry) != 0) {
    if (entry.th32OwnerProcessID != pid) continue;
    const HANDLE opened = OpenThread(THREAD_QUERY_LIMITED_INFORMATION, FALSE, entry.th32ThreadID);
    if (opened == nullptr) continue;
    const File thread = win32::adopt(opened, {});
    if (const std::optional<Nanos> cpu_time = cpu_time_by(GetThreadTimes, thread))
      usage.threads.push_back({entry.th32ThreadID, thread_description(thread), *cpu_time});
  }
  return usage;
}

}  // namespace t2s
