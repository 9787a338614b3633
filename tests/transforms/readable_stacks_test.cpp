#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/readable.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

// In these stacks "Tasks.", "Threading." and "Compiler." stand for .NET's namespaces, and a .NET frame has no module.
Frame frame_for(std::string_view text, std::string& name) {
  if (text.starts_with('[')) {
    const Marker marker = marker_named(text);
    return {.name = text, .kind = FrameKind::marker, .marker = marker == Marker::none ? Marker::thread : marker};
  }
  if (text.starts_with("new ")) return {.name = text, .kind = FrameKind::marker, .marker = Marker::type};
  name = text;
  if (const std::size_t mark = text.find('!'); mark != npos) {
    const std::string_view module = text.substr(0, mark);
    const bool is_kernel = module == "kernel" || module == "ntoskrnl" || module.ends_with(".sys");
    return {.name = text,
            .module = module,
            .kind = is_kernel ? FrameKind::kernel : FrameKind::native,
            .has_name = !text.ends_with('?'),
            .name_has_module = true};
  }
  if (text.starts_with("Tasks.")) name.insert(0, "System.Threading.");
  if (text.starts_with("Threading.")) name.insert(0, "System.");
  if (remove_prefix(text, "Compiler.")) name = "System.Runtime.CompilerServices." + std::string(text);
  return {.name = name, .kind = FrameKind::managed};
}

StackSource source_of(std::initializer_list<std::string_view> stacks, const Metric& metric = wall_time()) {
  StackSource source;
  Track track{source.add_thread({source.add_process({}), {}, {}}), source.metric_id(metric), false, {}};
  track.runs.reserve(stacks.size());
  for (const std::string_view frames : stacks) {
    StackId stack = StackId::root;
    std::string name;
    for (const std::string_view text : split(frames, ';'))
      stack = source.stacks.child(stack, source.frames.intern(frame_for(text, name)));
    track.runs.push_back({.weight = 7, .stack = stack});
  }
  source.tracks.push_back(std::move(track));
  return source;
}

// The one stack of the source, which must keep its weight and must not change when it is made readable again.
std::string only_readable_stack(StackSource source, const FrameFlags& kept = {}) {
  const Weight total = MetricView(source).total_weight();
  make_stacks_readable(source, kept);
  const Stacks once = stacks_by_readable_name(source);
  make_stacks_readable(source, kept);
  CHECK(stacks_by_readable_name(source) == once);
  REQUIRE(once.size() == 1);
  CHECK(once.begin()->second == total);
  return once.begin()->first;
}

std::string as_written(const std::string& stack, const Metric& metric = wall_time()) {
  return only_readable_stack(source_of({stack}, metric));
}

std::string imported_as_written(const std::string& stack) {
  return only_readable_stack(load_bytes(stack + " 5\n").source);
}

const std::string worker = "Threading.Thread.StartCallback;Threading.PortableThreadPool+WorkerThread.WorkerThreadStart";
const std::string work_item = worker + ";Threading.ThreadPoolWorkQueue.Dispatch";
const std::string builder = "Compiler.AsyncTaskMethodBuilder`1[System.Int32]";
const std::string start_async = builder + ".Start;Compiler.AsyncMethodBuilderCore.Start";
const std::string resume_async = builder + "+AsyncStateMachineBox`1[A].MoveNext;Threading.ExecutionContext.RunInternal";
const std::string complete_task = builder + ".SetResult;Tasks.Task`1[A].TrySetResult;Tasks.Task.RunContinuations";
const std::string system_call = "kernel!entry_SYSCALL_64_after_hwframe;kernel!do_syscall_64";

}  // namespace

TEST_CASE("the plumbing of .NET is hidden", "[transforms]") {
  CHECK(as_written(work_item + ";Tasks.Task.ExecuteWithThreadLocal;Tasks.Task.InnerInvoke;Cart.Pay") == "Cart.Pay");
  CHECK(as_written("Cart.Pay;Threading.Thread.<PollGC>g__PollGCWorker|67_0") == "Cart.Pay");
  CHECK(as_written("Cart.Pay;dynamicClass.IL_STUB_PInvoke;zlib!deflate") == "Cart.Pay;deflate");
  CHECK(as_written("Cart.Pay;System.Reflection.RuntimeMethodInfo.Invoke;System.Reflection.MethodBaseInvoker."
                   "InvokeWithOneArg;dynamicClass.InvokeStub_Tax.Add;Tax.Add") == "Cart.Pay;Tax.Add");
  CHECK(as_written("Cart.Pay;Threading.PortableThreadPool.RequestWorker;Threading.Semaphore.ReleaseCore") ==
        "Cart.Pay");
  CHECK(as_written("ntdll!?;kernel32!?;clr!?;Threading.ThreadHelper.ThreadStart;Threading.ExecutionContext.Run;"
                   "Cart.Pay;clr!?;Tax.Add") == "Cart.Pay;clr!?;Tax.Add");
  CHECK(imported_as_written("System.Private.CoreLib!System.Threading.ExecutionContext.RunInternal(class System.Object);"
                            "Shop!Cart.Pay(int32)") == "Cart.Pay");
  CHECK(imported_as_written("System.Threading.ThreadHelper:ThreadStart ();Shop.Cart:Pay (int)") == "Shop.Cart.Pay");
}

TEST_CASE("the plumbing of other runtimes is hidden", "[transforms]") {
  CHECK(imported_as_written("_start;__libc_start_main;main;std::function<void ()>::operator();"
                            "std::_Function_handler<void (), void (*)()>::_M_invoke;pay") == "main;pay");
  CHECK(imported_as_written("std::rt::lang_start_internal;std::rt::lang_start::{{closure}};"
                            "std::sys::backtrace::__rust_begin_short_backtrace;core::ops::function::FnOnce::call_once;"
                            "mill::main;<alloc::boxed::Box<F,A> as core::ops::function::Fn<Args>>::call;mill::grind") ==
        "mill::main;mill::grind");
  CHECK(imported_as_written("py::run:/srv/x.py;PyObject_Vectorcall;py_trampoline_evaluator;py::pay:/srv/x.py") ==
        "run;pay");
  CHECK(imported_as_written("node::Start;Builtins_JSEntry;Builtins_InterpreterEntryTrampoline;JS:*pay /a.js:1:2") ==
        "node::Start;pay");
  CHECK(imported_as_written("shop/Cart.pay;jdk/internal/reflect/DirectMethodHandleAccessor.invoke;"
                            "java/lang/invoke/LambdaForm$MH.0x00007f01.invoke;shop/Tax.add") ==
        "shop.Cart.pay;shop.Tax.add");
  CHECK(as_written("shop!main;kernel!try_to_wake_up;kernel!perf_trace_sched_wakeup;kernel!memcpy") ==
        "main;try_to_wake_up");
}

TEST_CASE("an application's function stays although the C library has one of its name", "[transforms]") {
  CHECK(as_written("libc.so.6!clone;shop!clone;shop!poll;libc.so.6!usleep;[waiting]") == "clone;poll;[sleep]");
}

TEST_CASE("a lambda that its invoker has inlined keeps its time", "[transforms]") {
  const std::string invoker =
      "shop!std::_Function_handler<void (int, int), Cart<int, A>::pay(int, int)::{lambda(int, int)#2}>::_M_invoke";
  CHECK(as_written("shop!main;" + invoker) == "main;Cart::pay (lambda)");
  CHECK(as_written("shop!main;" + invoker +
                   ";shop!Cart<int, A>::pay(int, int)::{lambda(int, int)#2}::operator();shop!f") ==
        "main;Cart::pay (lambda);f");
  CHECK(as_written("libc.so.6!start_thread;libstdc++.so.6!?;shop!std::thread::_State_impl<std::thread::_Invoker<"
                   "std::tuple<main::{lambda()#4}> > >::_M_run;shop!operator();shop!f") == "main (lambda);f");
  CHECK(as_written("shop!main;shop!core::ops::function::FnOnce::call_once") ==
        "main;core::ops::function::FnOnce::call_once");
}

TEST_CASE("the readable view shows an inlined lambda and the lambda itself as one function", "[transforms]") {
  Sandbox box;
  box.write("in",
            "main;std::_Function_handler<void (), pay()::{lambda()#1}>::_M_invoke 2\n"
            "main;pay()::{lambda()#1}::operator() 3\n");
  CHECK(box.run("t2s in -q --view readable --format folded -o -").out == "main;pay (lambda) 5\n");
}

TEST_CASE("a frame with no name is hidden only where it is a stub", "[transforms]") {
  CHECK(as_written("Cart.Pay;System.IO.File.Open;?!?;?!?") == "Cart.Pay;System.IO.File.Open");
  CHECK(as_written("Cart.Sort;?!?;Cart.Compare") == "Cart.Sort;Cart.Compare");
  CHECK(as_written("Cart.RunPlugin;?!?") == "Cart.RunPlugin;?!?");
  CHECK(as_written("Cart.RunPlugin;?!?;System.String.Concat") == "Cart.RunPlugin;?!?;System.String.Concat");
  CHECK(as_written("System.IO.File.Open;codec!?;codec!?;zlib!?;codec!?") ==
        "System.IO.File.Open;codec!?;zlib!?;codec!?");
}

TEST_CASE("generated code is hidden where it only joins a library to what that calls", "[transforms]") {
  CHECK(as_written("System.Web.Route;dynamicClass.lambda_method1;Cart.Pay") == "System.Web.Route;Cart.Pay");
  CHECK(as_written("System.Web.Route;dynamicClass.lambda_method1") == "System.Web.Route;Expression (generated)");
  CHECK(as_written("Cart.Pay;dynamicClass.lambda_method1;Tax.Add") == "Cart.Pay;Expression (generated);Tax.Add");
  CHECK(as_written("System.Linq.Where;dynamicClass.lambda_method1;System.String.Contains") ==
        "System.Linq.Where;Expression (generated);System.String.Contains");
  CHECK(as_written("Microsoft.AspNetCore.Route;dynamicClass.lambda_method1;System.Json.Write") ==
        "Microsoft.AspNetCore.Route;System.Json.Write");
}

TEST_CASE("a stack always keeps a leaf", "[transforms]") {
  CHECK(as_written(work_item) == "[runtime]");
  CHECK(as_written("[thread 1];" + work_item) == "[thread 1];[runtime]");
  CHECK(as_written("Cart.Pay;Threading.TimerQueue.Link;new Timer", {"alloc", Unit::bytes}) == "Cart.Pay;new Timer");
}

TEST_CASE("plumbing that is asked for stays", "[transforms]") {
  const StackSource source = source_of({"Cart.Pay;" + start_async + ";Tax.Add"});
  CHECK(plumbing_frames(source.frames) == FrameFlags{false, true, true, false});
  CHECK(only_readable_stack(source, {false, false, true}) ==
        "Cart.Pay;System.Runtime.CompilerServices.AsyncMethodBuilderCore.Start;Tax.Add");
}

TEST_CASE("an async method and its stub are one frame, and recursion stays", "[transforms]") {
  const std::string body = start_async + ";Cart+<PayAsync>d__5.MoveNext";
  CHECK(as_written("Cart.PayAsync;" + body + ";Tax.Add") == "Cart.PayAsync;Tax.Add");
  CHECK(as_written("Cart.PayAsync;" + body + ";Cart.PayAsync;" + body) == "Cart.PayAsync;Cart.PayAsync");
  CHECK(as_written("Cart.PayAsync;" + body + ";" + body) == "Cart.PayAsync;Cart.PayAsync");
  CHECK(as_written("Cart.PayAsync;Cart.PayAsync;" + body) == "Cart.PayAsync");
  CHECK(as_written("Cart.Walk;Cart.Walk") == "Cart.Walk;Cart.Walk");
  CHECK(as_written("Program.<Main>;Program.<Main>$;" + start_async + ";Program+<<Main>$>d__0.MoveNext") ==
        "Program.Main");
}

TEST_CASE("a continuation is not the callee of the method that completed", "[transforms]") {
  const std::string load = work_item + ";" + resume_async + ";Cart+<LoadAsync>d__1.MoveNext;";
  const std::string pay = "Cart+<PayAsync>d__5.MoveNext;Tax.Add";
  CHECK(as_written(load + complete_task + ";" + resume_async + ";" + pay) == "Cart.PayAsync;Tax.Add");
  CHECK(as_written(load + complete_task + ";" + pay) == "Cart.PayAsync;Tax.Add");
  CHECK(as_written("[thread 1];[truncated];Cart.Fill;" + resume_async + ";" + pay) ==
        "[thread 1];Cart.PayAsync;Tax.Add");
  CHECK(as_written("Cart.Fill;Compiler.AsyncMethodBuilderCore+MoveNextRunner.Run;" + pay) == "Cart.PayAsync;Tax.Add");
  // Completing the task is still the method's own work, and so is an async method that it calls.
  CHECK(as_written(load + complete_task) == "Cart.LoadAsync");
  CHECK(as_written(load + start_async + ";" + pay) == "Cart.LoadAsync;Cart.PayAsync;Tax.Add");
}

TEST_CASE("the waits of .NET end in their reason", "[transforms]") {
  const std::string block = "Threading.ManualResetEventSlim.Wait;Threading.Monitor.Wait";
  CHECK(as_written("Cart.Pay;Threading.Thread.Sleep;?!?") == "Cart.Pay;[sleep]");
  CHECK(as_written("Cart.Pay;Threading.Lock.EnterScope;Threading.Lock.TryEnterSlow;Threading.Thread.Sleep") ==
        "Cart.Pay;[lock]");
  CHECK(as_written("Cart.Pay;Threading.Lock.TryEnterSlow;System.Diagnostics.Tracing.NativeRuntimeEventSource."
                   "ContentionStart",
                   {"contention", Unit::nanoseconds}) == "Cart.Pay;[lock]");
  CHECK(as_written("Cart.Pay;System.Net.Sockets.Socket.Receive;System.Net.Sockets.SocketPal.Receive;" + block) ==
        "Cart.Pay;System.Net.Sockets.Socket.Receive;[I/O]");
  CHECK(as_written(work_item + ";Cart.Pay;Tasks.Task.Wait;Tasks.Task.InternalWait;" + block) ==
        "Cart.Pay;System.Threading.Tasks.Task.Wait;[waiting]");
  CHECK(as_written("Cart.Pay;Threading.WaitHandle.WaitOne;Cart.OnMessage") ==
        "Cart.Pay;System.Threading.WaitHandle.WaitOne;Cart.OnMessage");
}

TEST_CASE("a thread with no work is idle, also while it spins", "[transforms]") {
  const std::string spin = worker + ";Threading.LowLevelLifoSemaphore.Wait;Threading.LowLevelSpinWaiter.Wait";
  CHECK(as_written(spin) == "[idle]");
  CHECK(as_written(worker) == "[idle]");
  CHECK(as_written(spin + ";libc.so.6!sched_yield;" + system_call + ";[preempted]") == "[idle]");
  CHECK(as_written("Threading.TimerQueue.TimerThread;Threading.WaitHandle.WaitOneNoCheck") == "[idle]");
  CHECK(as_written(work_item + ";Cart.Pay;Threading.SpinWait.SpinOnceCore") ==
        "Cart.Pay;System.Threading.SpinWait.SpinOnceCore");
  CHECK(as_written("ntdll!TppWorkerThread;ntdll!?;[waiting]") == "TppWorkerThread;[idle]");
  CHECK(as_written("ntdll!TppWorkerThread;shop!?;ntdll!?;[waiting]") == "TppWorkerThread;shop!?;[waiting]");
  CHECK(as_written(spin, cpu_time()) == "[runtime]");
}

TEST_CASE("only time that can hold waits gets their markers", "[transforms]") {
  const std::string sleep = "Cart.Pay;System.Threading.Thread.Sleep";
  CHECK(as_written(sleep, cpu_time()) == sleep);
  CHECK(as_written(sleep, {"alloc", Unit::bytes}) == sleep);
  CHECK(as_written(sleep, {"exceptions", Unit::count}) == sleep);
  CHECK(imported_as_written(sleep) == "Cart.Pay;[sleep]");
}

TEST_CASE("a native wait loses its tower of system frames", "[transforms]") {
  const std::string asleep = ";kernel!schedule;kernel!__schedule;[waiting]";
  const std::string futex = system_call + ";kernel!do_futex;kernel!futex_wait";
  CHECK(as_written("shop!pay;libc.so.6!__GI___lll_lock_wait;" + futex + asleep) == "pay;[lock]");
  CHECK(as_written("shop!pay;libc.so.6!pthread_cond_wait@@GLIBC_2.3.2;" + futex + asleep) == "pay;[waiting]");
  CHECK(as_written("shop!pay;libc.so.6!?;" + system_call + ";kernel!do_nanosleep" + asleep) == "pay;[sleep]");
  CHECK(as_written("shop!pay;libc.so.6!read;" + system_call + ";kernel!mutex_lock" + asleep) == "pay;[I/O]");
  CHECK(as_written("shop!pay;libc.so.6!write;" + system_call + ";kernel!exit_to_user_mode_loop" + asleep) ==
        "pay;[preempted]");
  CHECK(as_written("shop!pay;libc.so.6!read;" + system_call + ";[preempted]") == "pay;[preempted]");
  CHECK(as_written("shop!?;ntdll!?;ntoskrnl!?;ntfs.sys!?;ntoskrnl!?;[waiting]") == "shop!?;[I/O]");
  CHECK(as_written("kernel!kthread;kernel!kswapd" + asleep) == "kthread;kswapd;[waiting]");
  CHECK(imported_as_written("pay;read;entry_SYSCALL_64;some_driver_read;schedule;[waiting]") == "pay;[I/O]");
  // The same frames on a CPU are work.
  CHECK(as_written("shop!pay;libc.so.6!read;kernel!vfs_read") == "pay;read;vfs_read");
}

TEST_CASE("a profile that is readable already stays as it is", "[transforms]") {
  StackSource source = source_of({"Cart.Fill;" + resume_async + ";Threading.Thread.Sleep"});
  source.view = View::readable;
  const Stacks before = stacks_of(source);
  make_stacks_readable(source);
  CHECK(stacks_of(source) == before);
}

}  // namespace t2s::test
