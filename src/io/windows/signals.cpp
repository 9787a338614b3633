#include "io/signals.hpp"

#include <atomic>
#include <mutex>
#include <set>
#include <utility>

#include "trace2speedscope/io/system.hpp"
#include "win32.hpp"

namespace t2s {
namespace {

std::mutex cleanup_mutex;
std::set<std::string> paths_to_remove;
std::string_view notice;
std::atomic<bool> catching = false;
std::atomic<int> interrupts = 0;

// Windows calls this on a thread of its own. Returning false lets the system end the program, and with it the job that
// holds our children.
BOOL WINAPI on_console_event(DWORD event) {
  if (catching && (event == CTRL_C_EVENT || event == CTRL_BREAK_EVENT)) {
    ++interrupts;
    return TRUE;
  }
  const std::lock_guard lock(cleanup_mutex);
  win32::end_captured_children();
  for (const std::string& path : paths_to_remove) remove_file(path);
  write_standard_error(notice);
  return FALSE;
}

}  // namespace

void handle_signals() { SetConsoleCtrlHandler(on_console_event, TRUE); }

void remove_on_signal(const std::string& path) {
  const std::lock_guard lock(cleanup_mutex);
  paths_to_remove.insert(path);
}

void keep_on_signal(const std::string& path) {
  const std::lock_guard lock(cleanup_mutex);
  paths_to_remove.erase(path);
}

SignalNotice::SignalNotice(std::string line) : line_(std::move(line) + "\n") {
  const std::lock_guard lock(cleanup_mutex);
  notice = line_;
}

SignalNotice::~SignalNotice() {
  const std::lock_guard lock(cleanup_mutex);
  notice = {};
}

InterruptCatcher::InterruptCatcher() {
  interrupts = 0;
  catching = true;
}

InterruptCatcher::~InterruptCatcher() { catching = false; }

int InterruptCatcher::count() { return interrupts; }

}  // namespace t2s
