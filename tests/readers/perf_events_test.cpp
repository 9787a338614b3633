#include "perf_text.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

std::string on_two_kinds_of_core(std::string_view little, std::string_view big) {
  return perf_sample(formatted("a 7 1.0: 100 {}:", little), "sift") +
         perf_sample(formatted("a 7 1.1: 900 {}:", big), "grind");
}

std::string default_metric_of(const std::string& text) { return load_bytes(text).source.metrics.front().name; }

}  // namespace

TEST_CASE("one event on several kinds of core is one metric", "[perf]") {
  for (const auto& [little, big] :
       {std::pair("cpu_atom/cycles/P", "cpu_core/cycles/P"), std::pair("cpu_atom/cycles:Pu/", "cpu_core/cycles:pppu/"),
        std::pair("cpu_atom/cycles,freq=99/", "cpu_core/cycles,freq=999/"),
        std::pair("armv8_cortex_a53/cycles/", "armv8_cortex_a72/cycles/"),
        std::pair("apple_icestorm_pmu/cycles/P", "apple_firestorm_pmu/cycles/P")}) {
    CAPTURE(little);
    const std::string text = perf_sample("a 7 0.9: 1 page-faults:", "touch") + on_two_kinds_of_core(little, big);
    CHECK(default_metric_of(text) == "cycles");
    CHECK(load_bytes(text).stacks() == Stacks{{"app!sift", 100}, {"app!grind", 900}});
    CHECK(load_bytes(text, with_metric(little)).stacks() == Stacks{{"app!sift", 100}});
    CHECK(load_bytes(text, with_metric(big)).stacks() == Stacks{{"app!grind", 900}});
  }
}

TEST_CASE("events that count different things are not added across cores", "[perf]") {
  CHECK(default_metric_of(perf_sample("a 7 1.0: 1 cpu_core/cycles/P:", "f")) == "cpu_core/cycles/P");
  for (const char* other : {"cpu_core/instructions/u", "cpu_core/cycles/k", "cpu_atom/cycles,period=9/u"}) {
    CHECK(load_bytes(on_two_kinds_of_core("cpu_atom/cycles/u", other)).stacks() == Stacks{{"app!sift", 100}});
  }
  const std::string user = on_two_kinds_of_core("cpu_atom/cycles/u", "cpu_core/cycles/u");
  const std::string kernel = replace_all(replace_all(user, "/u:", "/k:"), " 100 ", " 200 ");
  CHECK(total_of(load_bytes(user + kernel, with_metric("cycles:u")).stacks()) == 1000);
  CHECK(total_of(load_bytes(user + kernel, with_metric("cycles:k")).stacks()) == 1100);
  CHECK(total_of(load_bytes(user, with_metric("cycles:u")).stacks()) == 1000);
}

TEST_CASE("metrics have their roles", "[perf]") {
  const auto role_of = [](const std::string& header) {
    return load_bytes(header + call_chain).source.metrics.front().role;
  };
  CHECK(role_of("a 7 1.0: 1000 task-clock:") == MetricRole::cpu);
  CHECK(role_of("a 7 1.0:") == MetricRole::samples);
  CHECK(role_of("a 7 1.0: 1000 cpu:") == MetricRole::other);
}

TEST_CASE("the idle task is work while it serves an interrupt", "[perf]") {
  const auto idle_in = [](std::string_view function) {
    return formatted(
        "swapper 0 [001] 2.0: 1000000 cpu-clock:\n\tffffffff81000400 leaf ([kernel.kallsyms])\n"
        "\tffffffff81000200 {}+0x8 ([kernel.kallsyms])\n\tffffffff81000100 do_idle ([kernel.kallsyms])\n\n",
        function);
  };
  for (const std::string handler : {"__do_softirq", "handle_softirqs", "asm_common_interrupt", "do_IRQ",
                                    "asm_sysvec_apic_timer_interrupt", "el1h_64_irq_handler"}) {
    const Loaded loaded = load_bytes(idle_in(handler) + idle_in("default_idle") + idle_in("tick_nohz_idle_exit"));
    CHECK(loaded.stacks() ==
          Stacks{{formatted("kernel.kallsyms!do_idle;kernel.kallsyms!{};kernel.kallsyms!leaf", handler), ms}});
    CHECK_THAT(loaded.messages(), has("left out 2 samples of the idle task"));
  }
}

TEST_CASE("off-CPU samples keep their thread despite their made-up time", "[perf]") {
  const std::string text = perf_sample("store 410 [000] 18446744069.414584: 900000000 offcpu-time:", "read") +
                           perf_sample("store 410 [001] 50.000000: 3000000 cycles:P:", "hash") +
                           perf_sample("store 410 [000] 18446744069.414584: 100000000 offcpu-time:", "poll");
  Options options = with_metric("offcpu-time");
  options.selection.threads.emplace_back("410");
  const Loaded loaded = load_bytes(text, options);
  CHECK(loaded.stacks() == Stacks{{"app!read", 900 * ms}, {"app!poll", 100 * ms}});
  CHECK(loaded.source.label_of(loaded.source.tracks.front()) == "store (410)");
  CHECK(load_bytes(text).source.tracks.front().runs.front().start == 0);
}

TEST_CASE("a time past the limit is refused with its line", "[perf]") {
  const std::string first = perf_sample("a 7 2305843009.213693951: 1 cycles:", "f");
  CHECK(load_bytes(first).source.threads.front().name == "a");
  for (const std::string time : {"2305843009.213693952", "4294967296.0", "99999999999999999999999.000000"}) {
    const std::string late = perf_sample("a 7 " + time + ": 1 cycles:", "f");
    CHECK_THAT(load_error(first + late), has("line 4") && has("limit of 2^61 nanoseconds"));
    CHECK_THAT(load_error(late), has("line 1") && has("limit of 2^61 nanoseconds"));
  }
}

TEST_CASE("an id that is used again after an exit is another thread", "[perf]") {
  for (const std::string ids : {"7/7", "7"}) {
    CAPTURE(ids);
    const std::string fork = "sh 1/1 1.0: PERF_RECORD_FORK(7:7):(1:1)\n";
    std::string text = fork;
    text += perf_sample(formatted("cc {} 1.1: 2 cycles:", ids), "f");
    text += "cc 7/7 1.2: PERF_RECORD_EXIT(7:7):(1:1)\n";
    text += fork;
    text += perf_sample(formatted("ld {} 1.4: 1 cycles:", ids), "f");
    const StackSource source = load_bytes(text).source;
    REQUIRE(source.tracks.size() == 2);
    CHECK(source.process_of(source.tracks[0]).label() == "cc (7)");
    CHECK(source.process_of(source.tracks[1]).label() == "ld (7)");
  }
}

TEST_CASE("the preamble gives perf's version and the date", "[perf]") {
  const std::string text =
      "# ========\n# captured on    : Sat Dec  5 08:49:41 2026\n# hostname : secret\n# perf version : 6.1.195\n"
      "# cmdline : /usr/bin/perf record ./app --token secret\n# ========\n#\na 7 1.0: 1 cycles:" +
      call_chain;
  const About about = load_bytes(text).source.about;
  CHECK(about.recorder == "perf 6.1.195");
  CHECK(about.date == "2026-12-05T08:49:41");
  CHECK_THAT(convert_bytes(text), !has("secret"));
  CHECK(load_bytes(replace_all(text, "Dec", "Dez")).source.about.date.empty());
}

}  // namespace t2s::test
