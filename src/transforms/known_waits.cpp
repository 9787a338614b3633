// Where recordings show threads that are parked. Each entry is a regular expression for the start of a function's
// name. CoreCLR puts + before a nested type, and Mono a dot. Spinning is left out on purpose: it burns CPU.
#include "trace2speedscope/transforms/known_waits.hpp"

#include <algorithm>
#include <array>
#include <span>
#include <string>
#include <vector>

#include "frame_rules.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/transforms/pattern.hpp"

namespace t2s {
namespace {

constexpr std::array waits{
    // The thread pool, timers and wait handles
    R"(System\.Threading\.LowLevelLifoSemaphore\.<?Wait)",
    R"(System\.Threading\.(WaitHandle|WaitSubsystem|LowLevelMonitor)\.<?(Wait|SignalAndWait))",
    R"(System\.Threading\.PortableThreadPool[+.]IOCompletionPoller\.Poll\b)",
    // Locks
    R"(System\.Threading\.Monitor\.<?(Wait|ObjWait|(Try)?Enter_Slowpath|ReliableEnter))",
    R"(System\.Threading\.(ManualResetEventSlim\.Wait|SemaphoreSlim\.WaitUntilCountOrTimeout)\b)",
    // Sleeps and joins
    R"(System\.Threading\.Thread\.<?(Sleep|Join))",
    // Sockets, but only the calls that block
    R"(System\.Net\.Sockets\.SocketAsyncEngine\.EventLoop\b)",
    R"(System\.Net\.Sockets\.Socket\.(Accept|Connect|Receive|ReceiveFrom|Poll|Select)\b)",
    R"(Interop[+.]Sys\.<?(WaitForSocketEvents|Poll|ReadStdin|LowLevelMonitor_(Timed)?Wait))",
    R"(Interop[+.]Kernel32\.<?(WaitFor|GetQueuedCompletionStatus|Sleep|ReadConsole))",
    // The console and file watchers
    R"(System\.ConsolePal([+.]\w+ConsoleStream)?\.Read(FileNative)?\b)",
    R"(System\.IO\.StdInReader\.(ReadStdin|ReadKey))",
    R"(System\.IO\.FileSystemWatcher[+.]RunningInstance\.TryReadEvent\b)",
    // The finalizer between its rounds
    R"(System\.(GC\.(RunFinalizers|<?_?WaitForPendingFinalizers)|Runtime\.__Finalizer\.ProcessFinalizers))",
    // A CPU with nothing to do, in Linux and illumos
    R"(((pv_)?native_safe_halt|(intel|mwait|poll|default)_idle|acpi_idle_do_entry|cpuidle_enter_state|i86_mwait)$)",
};

// Plumbing that a wait may call, and that says nothing by itself: the stubs for native calls often have no name.
constexpr std::array plumbing{
    R"(Interop[+.])",
    R"((syscall|golang\.org/x/sys/unix|(internal/runtime|runtime/internal)/syscall)\.(Raw)?[Ss]yscall\d*$)",
    R"(dynamicClass\.IL_STUB_PInvoke)",
    R"(System\.Net\.Sockets\.(SocketPal|SocketAsyncContext)[.+])",
};

Pattern any_of_entries(std::span<const char* const> entries) {
  std::string choices;
  for (const char* entry : entries) choices.append(choices.empty() ? "" : "|").append(entry);
  return Pattern(formatted("^({})", choices));
}

Pattern any_parking_call() {
  std::vector<std::string> calls;
  for (const WaitRule& rule : wait_rules()) {
    if (rule.part == WaitPart::parking) calls.emplace_back(rule.pattern);
  }
  return Pattern(formatted("^({})$", join(calls, "|")));
}

}  // namespace

KnownWait known_wait(const Frame& frame, bool with_native_waits) {
  static const Pattern any_wait = any_of_entries(waits);
  static const Pattern any_native_wait = any_parking_call();
  static const Pattern any_plumbing = any_of_entries(plumbing);
  if (is_wait(frame.marker) || any_wait.matches(frame.name_without_module())) return KnownWait::wait;
  if (with_native_waits && any_native_wait.matches(frame.name_without_module())) return KnownWait::wait;
  return !frame.has_name || any_plumbing.matches(frame.name_without_module()) ? KnownWait::plumbing : KnownWait::none;
}

StackFlags waiting_stacks(const StackSource& source) {
  // Linux has functions with the names of macOS's blocking calls, and a sample that perf takes in one is running.
  const auto is_perf = [](const InputFile& input) { return input.format == "perf"; };
  const bool with_native_waits = source.metrics.front().role != MetricRole::cpu &&
                                 std::none_of(source.about.inputs.begin(), source.about.inputs.end(), is_perf);
  std::vector<KnownWait> known(source.frames.size());
  for (std::size_t id = 0; id < known.size(); ++id)
    known[id] = known_wait(source.frames[id_at<FrameId>(id)], with_native_waits);
  StackFlags waiting(source.stacks.size());
  for (std::size_t id = 1; id < waiting.size(); ++id) {
    const StackNode& node = source.stacks[id_at<StackId>(id)];
    const KnownWait here = known[index_of(node.frame)];
    if (here == KnownWait::wait || (here == KnownWait::plumbing && waiting[index_of(node.parent)])) waiting[id] = true;
  }
  return waiting;
}

}  // namespace t2s
