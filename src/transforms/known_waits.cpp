// Where recordings show threads that are parked. Each entry is a regular expression for the start of a function's
// name. Spinning is left out on purpose: it burns CPU.
#include <array>
#include <span>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/transforms/reshape.hpp"

namespace t2s {
namespace {

constexpr std::array waits{
    // The thread pool, timers and wait handles
    R"(System\.Threading\.LowLevelLifoSemaphore\.<?Wait)",
    R"(System\.Threading\.(WaitHandle|WaitSubsystem|LowLevelMonitor)\.<?(Wait|SignalAndWait))",
    R"(System\.Threading\.PortableThreadPool\+IOCompletionPoller\.Poll\b)",
    // Locks
    R"(System\.Threading\.Monitor\.<?(Wait|ObjWait|(Try)?Enter_Slowpath|ReliableEnter))",
    R"(System\.Threading\.(ManualResetEventSlim\.Wait|SemaphoreSlim\.WaitUntilCountOrTimeout)\b)",
    // Sleeps and joins
    R"(System\.Threading\.Thread\.<?(Sleep|Join))",
    // Sockets, but only the calls that block
    R"(System\.Net\.Sockets\.SocketAsyncEngine\.EventLoop\b)",
    R"(System\.Net\.Sockets\.Socket\.(Accept|Connect|Receive|ReceiveFrom|Poll|Select)\b)",
    R"(Interop\+Sys\.<?(WaitForSocketEvents|Poll|ReadStdin|LowLevelMonitor_(Timed)?Wait))",
    R"(Interop\+Kernel32\.<?(WaitFor|GetQueuedCompletionStatus|Sleep|ReadConsole))",
    // The console and file watchers
    R"(System\.ConsolePal(\+\w+ConsoleStream)?\.Read(FileNative)?\b)",
    R"(System\.IO\.StdInReader\.(ReadStdin|ReadKey))",
    R"(System\.IO\.FileSystemWatcher\+RunningInstance\.TryReadEvent\b)",
    // The finalizer between its rounds
    R"(System\.(GC\.(RunFinalizers|<?_?WaitForPendingFinalizers)|Runtime\.__Finalizer\.ProcessFinalizers))",
    // Time off the CPU, from context switches
    R"(\[waiting\]$)",
};

// Plumbing that a wait may call, and that says nothing by itself: the stubs for native calls often have no name.
constexpr std::array plumbing{
    R"(\?$)",
    R"(Interop\+)",
    R"(dynamicClass\.IL_STUB_PInvoke)",
    R"(System\.Net\.Sockets\.(SocketPal|SocketAsyncContext)[.+])",
};

FrameFlags matching_any(const FrameTable& frames, std::span<const char* const> entries) {
  std::string choices;
  for (const char* entry : entries) choices.append(choices.empty() ? "" : "|").append(entry);
  // Imported names may still start with their module.
  const Pattern pattern(formatted("^([^!(]*!)?({})", choices));
  FrameFlags flags(frames.size());
  for (std::size_t id = 0; id < flags.size(); ++id) flags[id] = pattern.matches(frames[id_at<FrameId>(id)].name);
  return flags;
}

}  // namespace

std::vector<bool> waiting_stacks(const StackSource& source) {
  const FrameFlags is_wait = matching_any(source.frames, waits);
  const FrameFlags is_plumbing = matching_any(source.frames, plumbing);
  std::vector<bool> waiting(source.stacks.size());
  for (std::size_t id = 1; id < waiting.size(); ++id) {
    const StackNode& node = source.stacks[id_at<StackId>(id)];
    if (is_wait[index_of(node.frame)] || (is_plumbing[index_of(node.frame)] && waiting[index_of(node.parent)]))
      waiting[id] = true;
  }
  return waiting;
}

}  // namespace t2s
