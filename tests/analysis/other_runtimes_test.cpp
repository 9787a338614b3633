// What `report` and the readable view make of the stacks of Java, Go, Node.js and macOS.
#include <string>

#include "reported.hpp"
#include "support/in_memory.hpp"
#include "support/pprof_builder.hpp"
#include "support/readable.hpp"

namespace t2s::test {
namespace {

std::string readable_form(const std::string& stack) {
  Loaded loaded = load_bytes(stack + " 1\n");
  make_stacks_readable(loaded.source);
  return stacks_by_readable_name(loaded.source).begin()->first;
}

}  // namespace

TEST_CASE("the plumbing and the waits of other runtimes are known", "[profilers][runtimes]") {
  const std::string pool =
      "java/lang/Thread.run;java/util/concurrent/ThreadPoolExecutor$Worker.run;"
      "java/util/concurrent/ThreadPoolExecutor.runWorker;";
  CHECK(
      readable_form(pool + "java/util/concurrent/FutureTask.run;shop/Job$$Lambda$7.0x01.call;shop/Job.lambda$run$0") ==
      "shop.Job.run (lambda)");
  CHECK(readable_form(pool +
                      "java/util/concurrent/ThreadPoolExecutor.getTask;java/util/concurrent/LinkedBlockingQueue.take;"
                      "java/util/concurrent/locks/LockSupport.park;[waiting]") ==
        "java.util.concurrent.ThreadPoolExecutor.getTask;java.util.concurrent.LinkedBlockingQueue.take;[idle]");
  CHECK(readable_form("runtime.goexit;main.add;sync.(*Mutex).Lock;sync.(*Mutex).lockSlow;sync.runtime_SemacquireMutex;"
                      "runtime.semacquire1;runtime.goparkunlock;runtime.gopark") == "main.add;[lock]");
  CHECK(readable_form("runtime.main;main.main;time.Sleep;runtime.gopark") == "main.main;[sleep]");
  CHECK(readable_form("runtime.gcBgMarkWorker;runtime.gopark") == "runtime.gcBgMarkWorker;[idle]");
  CHECK(readable_form("libdyld.dylib`start;app`main;libsystem_pthread.dylib`_pthread_cond_wait;"
                      "libsystem_kernel.dylib`__psynch_cvwait") == "main;[waiting]");
  CHECK(readable_form("thread_start;_pthread_start;_pthread_wqthread;__workq_kernreturn") == "[idle]");
  CHECK(readable_form("app`main;app`start;app`work") == "main;start;work");
}

TEST_CASE("samples of a collector are a finding without any event", "[profilers][runtimes]") {
  const std::string work = "runtime.main;main.main;main.parse 600\n";
  const Reported report = report_on(work +
                                    "runtime.gcBgMarkWorker;runtime.gcDrain;runtime.scanobject 300\n"
                                    "runtime.main;main.main;main.build;runtime.mallocgc;runtime.gcAssistAlloc 100\n");
  CHECK(report.share("gc") == 0.4);
  CHECK(report.frames("gc") == Names{"main.build"});
  for (const char* section : {"gc", "jit", "locks", "exceptions"}) CHECK(report.json.at(section).is_null());
  CHECK(report_on(work + "runtime.gcBgMarkWorker;runtime.gcDrain 20\n").kinds() == Names{"hot-code"});
}

TEST_CASE("without a timeline, the application's waits are a remark", "[profilers][runtimes]") {
  const Reported report = report_on("main.main;main.parse 100\nmain.main;main.fetch;time.Sleep;runtime.gopark 900\n");
  CHECK(report.kinds() == Names{"hot-code"});
  CHECK_THAT(report.warnings(), has("100.0% in main.fetch") && has("no timeline"));
}

TEST_CASE("an application's function is not taken for a runtime's of the same name", "[profilers][runtimes]") {
  CHECK(report_on("main;WorkerThread::run;memcpy 100\n").kinds() == Names{"hot-code"});
  const std::string sample = "app 1/2 1.0: 500000000 cpu-clock:\n\t10 WorkerThread::run+0x1 ";
  CHECK(report_on(sample + "(/opt/app)\n\n").kinds() == Names{"hot-code"});
  CHECK(report_on(sample + "(/opt/jdk/libjvm.so)\n\n").kinds() == Names{"gc"});

  CHECK(readable_form("libc.so.6!start_thread;app!thread_start") == "thread_start");
  CHECK(readable_form("libsystem_pthread.dylib!thread_start;app!work") == "work");
  for (const std::string loop : {"worker_thread", "WorkerThread::run", "do_idle"})
    CHECK(readable_form("app!" + loop + ";libc.so.6!pthread_mutex_lock;[waiting]") == loop + ";[lock]");
  CHECK(readable_form("kernel.kallsyms!worker_thread;kernel.kallsyms!schedule;[waiting]") == "worker_thread;[idle]");
}

TEST_CASE("without modules, the JVM's functions are known by their callers", "[profilers][runtimes]") {
  const auto report_with = [](const std::string& thread) {
    return report_on("java/lang/Thread.run;shop/Cart.total 600\nstart_thread;" + thread + ";Heap::scan 400\n");
  };
  for (const char* thread :
       {"thread_native_entry;Thread::call_run;WorkerThread::run;G1CMTask::do_marking_step",
        "java_start(Thread*);GangWorker::loop()", "thread_native_entry;VMThread::run;VM_GenCollectForAllocation::doit",
        "thread_native_entry;VMThread::run;VM_SerialCollectForAllocation::doit",
        "thread_native_entry;VMThread::run;VM_ParallelCollectForAllocation::doit"}) {
    const Reported report = report_with(thread);
    CHECK(report.share("gc") == 0.4);
    CHECK(report.frames("hot-code") == Names{"shop.Cart.total"});
  }
  const auto hottest = [&](const std::string& stack) { return report_on(stack + " 100\n").frames("hot-code"); };
  for (const std::string service : {"C2 Runtime new_array;OptoRuntime::new_array_C",
                                    "_new_array_Java;OptoRuntime::new_array_C", "ZBarrier::heap_store_slow_path"})
    CHECK(hottest("java/lang/Thread.run;shop/Cart.add;" + service + ";Heap::allocate") == Names{"shop.Cart.add"});
  // The JVM calls back into the application, whose native code is its own.
  CHECK(hottest("thread_native_entry;thread_entry;JavaCalls::call_helper;[unknown];crc_update") == Names{"crc_update"});
  CHECK(hottest("java/lang/Thread.run;JVM_InvokeMethod;shop/Cart.sign;crc_update") == Names{"crc_update"});
  CHECK(hottest("main;SharedRuntime::start;parse") == Names{"parse"});
}

TEST_CASE("a metric that is called contention is time only if its unit says so", "[profilers][runtimes]") {
  const auto kinds_with = [](const std::string& unit) {
    PprofBuilder profile({{"contention", unit}, {"cpu", "nanoseconds"}});
    return report_on(profile.functions({"work"}).sample({1}, {3'000'000'000, 1'000'000'000}).bytes()).kinds();
  };
  CHECK(kinds_with("nanoseconds") == Names{"lock", "hot-code"});
  CHECK(kinds_with("cycles") == Names{"hot-code"});
}

}  // namespace t2s::test
