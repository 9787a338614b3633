#include "trace2speedscope/io/child_process.hpp"

#include <mutex>
#include <utility>

#include "io/windows_command.hpp"
#include "trace2speedscope/io/system.hpp"
#include "win32.hpp"

namespace t2s {
namespace {

using win32::widen;

std::string find_program(const std::string& name) {
  for (const std::string& path : windows_program_candidates(name, environment_variable("PATH"))) {
    if (path_kind(path) == PathKind::file) return absolute_path(path);
  }
  if (name.find_first_of("\\/:") != std::string::npos) throw win32::failure(name, "start", ERROR_FILE_NOT_FOUND);
  throw Error::in_file(name, "cannot start: it is not on the PATH, and the current folder is not searched");
}

std::string command_interpreter() {
  const std::wstring folder =
      win32::text_from([](wchar_t* buffer, DWORD size) { return GetSystemDirectoryW(buffer, size); });
  return join_path(win32::narrow(folder), "cmd.exe");
}

// The system ends the processes of this job when its last handle closes, which it does however we end.
HANDLE captured_children() {
  static const HANDLE job = [] {
    const HANDLE created = CreateJobObjectW(nullptr, nullptr);
    JOBOBJECT_EXTENDED_LIMIT_INFORMATION limits{};
    limits.BasicLimitInformation.LimitFlags = JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE;
    SetInformationJobObject(created, JobObjectExtendedLimitInformation, &limits, sizeof limits);
    return created;
  }();
  return job;
}

struct Pipe {
  File read_end;
  File write_end;
};

// A size of zero leaves it to the system.
Pipe open_pipe(const std::string& name, std::size_t size) {
  HANDLE read_end = nullptr;
  HANDLE write_end = nullptr;
  if (CreatePipe(&read_end, &write_end, nullptr, static_cast<DWORD>(size)) == 0) throw win32::failure(name, "start");
  return {win32::adopt(read_end, name), win32::adopt(write_end, name)};
}

// Returns the end from which the bytes can be read.
File pipe_holding(std::string_view bytes, const std::string& name) {
  Pipe pipe = open_pipe(name, bytes.size());
  pipe.write_end.write(bytes);
  return std::move(pipe.read_end);
}

std::wstring environment_with(const ChildProcess::Environment& additions) {
  std::wstring block;
  for (const auto& [name, value] : additions) block.append(widen(name)).append(L"=").append(widen(value)) += L'\0';
  wchar_t* const ours = GetEnvironmentStringsW();
  for (const wchar_t* entry = ours; *entry != 0; entry += wcslen(entry) + 1) {
    bool replaced = false;
    for (const auto& addition : additions)
      replaced = replaced || std::wstring_view(entry).starts_with(widen(addition.first + "="));
    if (!replaced) block += std::wstring(entry) + L'\0';
  }
  FreeEnvironmentStringsW(ours);
  return block + L'\0';
}

HANDLE inheritable(const File& file) {
  SetHandleInformation(win32::handle_of(file), HANDLE_FLAG_INHERIT, HANDLE_FLAG_INHERIT);
  return win32::handle_of(file);
}

}  // namespace

void win32::end_captured_children() { TerminateJobObject(captured_children(), 1); }

ChildProcess::ChildProcess(const std::vector<std::string>& command, Streams streams, const Environment& additions,
                           std::string_view input) {
  const std::string& name = command.front();
  WindowsCommand start = windows_command(find_program(name), command, command_interpreter());
  start.environment.insert(start.environment.end(), additions.begin(), additions.end());

  // Children start one at a time, or a child could inherit the pipe of another.
  static std::mutex spawning;
  const std::lock_guard lock(spawning);
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  File child_input;
  File child_output;
  if (streams == Streams::captured) {
    Pipe pipe = open_pipe(name, 0);
    output_ = std::move(pipe.read_end);
    errors_ = File::temporary();
    child_input = pipe_holding(input, name);
    child_output = std::move(pipe.write_end);
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdInput = inheritable(child_input);
    startup.hStdOutput = inheritable(child_output);
    startup.hStdError = inheritable(errors_);
  }
  std::wstring line = widen(start.line);
  std::wstring environment = environment_with(start.environment);
  // A process in a group of its own ignores Ctrl+C, and can still read the console.
  own_group_ = streams == Streams::shared;
  const DWORD flags = CREATE_UNICODE_ENVIRONMENT | (own_group_ ? DWORD{CREATE_NEW_PROCESS_GROUP} : 0);
  PROCESS_INFORMATION started{};
  if (CreateProcessW(widen(start.application).c_str(), line.data(), nullptr, nullptr, TRUE, flags, environment.data(),
                     nullptr, &startup, &started) == 0) {
    throw win32::failure(name, "start");
  }
  CloseHandle(started.hThread);
  pid_ = started.dwProcessId;
  control_ = win32::adopt(started.hProcess, name);
  if (streams == Streams::captured) AssignProcessToJobObject(captured_children(), started.hProcess);
}

void ChildProcess::end() {
  signal(Request::kill);
  wait();
}

std::optional<int> ChildProcess::reap(bool block) {
  if (WaitForSingleObject(win32::handle_of(control_), block ? INFINITE : 0) == WAIT_TIMEOUT) return std::nullopt;
  DWORD code = 1;
  GetExitCodeProcess(win32::handle_of(control_), &code);
  return static_cast<int>(code);
}

void ChildProcess::signal(Request request) {
  if (status()) return;
  if (request == Request::kill || !own_group_ ||
      GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, static_cast<DWORD>(pid_)) == 0) {
    TerminateProcess(win32::handle_of(control_), 1);
  }
}

std::vector<std::string> desktop_open_command(const std::string& path) {
  return {"rundll32", "url.dll,FileProtocolHandler", absolute_path(path)};
}

}  // namespace t2s
