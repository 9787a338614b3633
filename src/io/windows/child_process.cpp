#include "trace2speedscope/io/child_process.hpp"

#include <mutex>

#include "trace2speedscope/io/system.hpp"
#include "win32.hpp"

namespace t2s {
namespace {

using win32::widen;

// The inverse of CommandLineToArgvW: backslashes count double only before a quote.
std::string quoted(const std::string& argument) {
  if (!argument.empty() && argument.find_first_of(" \t\n\"") == std::string::npos) return argument;
  std::string text = "\"";
  std::size_t backslashes = 0;
  for (const char c : argument) {
    if (c == '"') text.append(backslashes + 1, '\\');
    backslashes = c == '\\' ? backslashes + 1 : 0;
    text += c;
  }
  return text.append(backslashes, '\\') + '"';
}

// Left to itself, Windows would look in the current folder first, where a stranger's trace may have been unpacked.
std::wstring find_on_path(const std::string& program) {
  const std::wstring folders = widen(environment_variable("PATH"));
  const std::wstring name = widen(program);
  std::wstring found = win32::text_from([&](wchar_t* buffer, DWORD size) {
    return SearchPathW(folders.c_str(), name.c_str(), L".exe", size, buffer, nullptr);
  });
  if (found.empty()) throw win32::failure(program, "start", ERROR_FILE_NOT_FOUND);
  return found;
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

ChildProcess::ChildProcess(const std::vector<std::string>& command, Streams streams, const Environment& additions) {
  // One at a time, or a child could inherit the pipe of another.
  static std::mutex spawning;
  const std::lock_guard lock(spawning);
  STARTUPINFOW startup{};
  startup.cb = sizeof startup;
  File write_end;
  std::wstring program;
  if (streams == Streams::captured) {
    program = find_on_path(command.front());
    HANDLE reading = nullptr;
    HANDLE writing = nullptr;
    if (CreatePipe(&reading, &writing, nullptr, 0) == 0) throw win32::failure(command.front(), "start");
    output_ = win32::adopt(reading, command.front());
    write_end = win32::adopt(writing, command.front());
    errors_ = File::temporary();
    startup.dwFlags = STARTF_USESTDHANDLES;
    startup.hStdOutput = inheritable(write_end);
    startup.hStdError = inheritable(errors_);
  }
  std::wstring line;
  for (const std::string& argument : command) line.append(line.empty() ? 0 : 1, L' ').append(widen(quoted(argument)));
  std::wstring environment = environment_with(additions);
  // A process in a group of its own ignores Ctrl+C, and can still read the console.
  const DWORD flags = CREATE_UNICODE_ENVIRONMENT | (streams == Streams::shared ? DWORD{CREATE_NEW_PROCESS_GROUP} : 0);
  PROCESS_INFORMATION started{};
  if (CreateProcessW(program.empty() ? nullptr : program.c_str(), line.data(), nullptr, nullptr, TRUE, flags,
                     environment.data(), nullptr, &startup, &started) == 0) {
    throw win32::failure(command.front(), "start");
  }
  CloseHandle(started.hThread);
  pid_ = started.dwProcessId;
  own_group_ = streams == Streams::shared;
  process_ = win32::adopt(started.hProcess, command.front());
}

std::optional<int> ChildProcess::reap(bool block) {
  if (WaitForSingleObject(win32::handle_of(process_), block ? INFINITE : 0) == WAIT_TIMEOUT) return std::nullopt;
  DWORD code = 1;
  GetExitCodeProcess(win32::handle_of(process_), &code);
  return static_cast<int>(code);
}

void ChildProcess::signal(Request request) {
  if (status()) return;
  if (request == Request::kill || !own_group_ ||
      GenerateConsoleCtrlEvent(CTRL_BREAK_EVENT, static_cast<DWORD>(pid_)) == 0) {
    TerminateProcess(win32::handle_of(process_), 1);
  }
}

std::vector<std::string> desktop_open_command(const std::string& path) {
  return {"rundll32", "url.dll,FileProtocolHandler", absolute_path(path)};
}

}  // namespace t2s
