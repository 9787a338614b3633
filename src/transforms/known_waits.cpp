// The leaves in which recordings show threads that are parked. Each line is a regular expression for the start of a
// function's name, after its module. Spinning is left out on purpose: it burns CPU.
#include <array>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/transforms/reshape.hpp"

namespace t2s {
namespace {

constexpr std::array waits{
    // Thread pool, timers and wait handles
    R"(System\.Threading\.LowLevelLifoSemaphore\.(Wait|WaitNative|WaitCore|WaitForSignal|<Wait\w*>g__)\b)",
    R"(System\.Threading\.(WaitHandle|WaitSubsystem|LowLevelMonitor)\.<?(Wait|SignalAndWait))",
    R"(System\.Threading\.PortableThreadPool\+IOCompletionPoller\.Poll\b)",
    // Locks
    R"(System\.Threading\.Monitor\.<?(Wait|ObjWait|Enter_Slowpath|TryEnter_Slowpath|ReliableEnter|Enter\())",
    R"(System\.Threading\.(ManualResetEventSlim\.Wait|SemaphoreSlim\.WaitUntilCountOrTimeout)\b)",
    // Sleeps and joins
    R"(System\.Threading\.Thread\.<?(Sleep|Join))",
    // Sockets, child processes, file watchers and the console
    R"(System\.Net\.Sockets\.SocketAsyncEngine\.EventLoop\b)",
    R"(System\.Net\.Sockets\.SocketPal\.(Poll|Select)\b)",
    R"(Interop\+Sys\.<?(WaitForSocketEvents|Poll|ReadStdin|WaitId|WaitPid|LowLevelMonitor_(Timed)?Wait))",
    R"(Interop\+Kernel32\.<?(WaitFor|GetQueuedCompletionStatus|Sleep|ReadConsole))",
    R"(System\.IO\.FileSystemWatcher\+RunningInstance\.TryReadEvent\b)",
    R"(System\.IO\.StdInReader\.(ReadStdin|ReadKeyCore|ReadKey)\b)",
    R"(System\.ConsolePal(\+\w+ConsoleStream)?\.Read(FileNative)?\b)",
    // The finalizer between its rounds
    R"(System\.(GC\.(RunFinalizers|<?_?WaitForPendingFinalizers)|Runtime\.__Finalizer\.ProcessFinalizers))",
    // Time off the CPU, from context switches
    R"(\[waiting\]$)",
};

}  // namespace

const Pattern& known_waits() {
  static const Pattern pattern = [] {
    std::string choices;
    for (const char* wait : waits) choices.append(choices.empty() ? "" : "|").append(wait);
    return Pattern(formatted("(^|!)({})", choices));
  }();
  return pattern;
}

}  // namespace t2s
