#include "trace2speedscope/io/system.hpp"

#include <algorithm>
#include <thread>

#include "io/signals.hpp"
#include "trace2speedscope/base/format.hpp"
#include "win32.hpp"
// This header needs windows.h before it.
#include <shellapi.h>

namespace t2s {
namespace {

HANDLE handle_for(Stream stream) {
  if (stream == Stream::input) return GetStdHandle(STD_INPUT_HANDLE);
  return GetStdHandle(stream == Stream::output ? STD_OUTPUT_HANDLE : STD_ERROR_HANDLE);
}

// The code page belongs to the console, which outlives us.
class Utf8Console {
 public:
  Utf8Console() : before_(GetConsoleOutputCP()) { SetConsoleOutputCP(CP_UTF8); }
  Utf8Console(const Utf8Console&) = delete;
  Utf8Console& operator=(const Utf8Console&) = delete;
  ~Utf8Console() { SetConsoleOutputCP(before_); }

 private:
  UINT before_;
};

}  // namespace

// main()'s own arguments are in the ANSI code page, which cannot express every path.
std::vector<std::string> start_program(int /*argc*/, const char* const* /*argv*/) {
  static const Utf8Console console;
  handle_signals();
  if (DWORD mode = 0; GetConsoleMode(handle_for(Stream::error), &mode) != 0) {
    SetConsoleMode(handle_for(Stream::error), mode | ENABLE_VIRTUAL_TERMINAL_PROCESSING);
  }
  int count = 0;
  wchar_t** wide = CommandLineToArgvW(GetCommandLineW(), &count);
  std::vector<std::string> arguments;
  for (int index = 1; index < count; ++index) arguments.push_back(win32::narrow(wide[index]));
  LocalFree(wide);
  return arguments;
}

bool shell_expands_wildcards() { return false; }

std::string environment_variable(const std::string& name) {
  const std::wstring wide = win32::widen(name);
  return win32::narrow(win32::text_from(
      [&](wchar_t* buffer, DWORD size) { return GetEnvironmentVariableW(wide.c_str(), buffer, size); }));
}

std::string temporary_folder() {
  return win32::narrow(win32::text_from([](wchar_t* buffer, DWORD size) { return GetTempPathW(size, buffer); }));
}

std::string user_cache_folder() { return environment_variable("LOCALAPPDATA"); }

std::optional<std::size_t> terminal_width(Stream stream) {
  CONSOLE_SCREEN_BUFFER_INFO screen{};
  if (GetConsoleScreenBufferInfo(handle_for(stream), &screen) == 0) return std::nullopt;
  return static_cast<std::size_t>(std::max(screen.srWindow.Right - screen.srWindow.Left, 20));
}

void write_standard_error(std::string_view text) {
  DWORD count = 0;
  WriteFile(handle_for(Stream::error), text.data(), static_cast<DWORD>(text.size()), &count, nullptr);
}

OutputDiversion::OutputDiversion() : own_output_(reinterpret_cast<std::intptr_t>(handle_for(Stream::output))) {
  SetStdHandle(STD_OUTPUT_HANDLE, handle_for(Stream::error));
}

OutputDiversion::~OutputDiversion() { SetStdHandle(STD_OUTPUT_HANDLE, reinterpret_cast<HANDLE>(own_output_)); }

unsigned usable_cores() { return std::max(1U, std::thread::hardware_concurrency()); }

std::string local_time_stamp() {
  SYSTEMTIME now{};
  GetLocalTime(&now);
  return formatted("{:04}{:02}{:02}_{:02}{:02}{:02}", now.wYear, now.wMonth, now.wDay, now.wHour, now.wMinute,
                   now.wSecond);
}

}  // namespace t2s
