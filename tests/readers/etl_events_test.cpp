// The ETL events beyond timer samples and their stacks.
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/specimens.hpp"

namespace t2s::test {
namespace {

std::string script_function(std::size_t pointer_size, std::uint64_t address, std::uint32_t line,
                            std::string_view name) {
  ByteWriter payload;
  payload.number(1, pointer_size).number(address, pointer_size).u64(0x100).u32(0).u32(0);
  return payload.u64(77).u32(line).u32(5).bytes(utf16z(name)).str();
}

Frame first_leaf(const Loaded& loaded) {
  const StackSource& source = loaded.source;
  return source.frames[source.stacks[source.tracks.front().runs.front().stack].frame];
}

}  // namespace

TEST_CASE("each hardware counter is a metric under its name, and a sample weighs its interval", "[etl]") {
  EtlBuilder trace = small_machine();
  trace.counter_interval(73, 19, 65'536, "TotalCycles").context_switch(0, 11);
  for (std::uint64_t time = 1; time <= 1000; ++time) {
    trace.at(time * 10).counter_sample(11, 0xA0000, 19).stack({time * 10, 10, 11}, {0xA0000, in_ntdll});
    trace.at(time * 10 + 5).counter_sample(11, 0xB0000, 10).stack({time * 10 + 5, 10, 11}, {0xB0000, in_ntdll});
  }
  trace.at(20'000).counter_sample(11, 0xB0000, 3).counter_interval(74, 10, 4096, "CacheMisses");
  const std::string bytes = EtlBuilder(trace).finish();
  CHECK(load_bytes(bytes).source.metrics.front().name == "TotalCycles");
  CHECK(load_bytes(bytes).stacks() == Stacks{{"ntdll!?;a!?", 65'536'000}});
  CHECK(load_bytes(bytes, with_metric("CacheMisses")).stacks() == Stacks{{"ntdll!?;b!?", 4'096'000}});
  CHECK(load_bytes(bytes, with_metric("counter-3")).stacks() == Stacks{{"[truncated];b!?", 1}});
  CHECK(load_bytes(trace.at(30'000).sample_with_stack(10, 11, {in_ntdll}).finish()).stacks() ==
        Stacks{{"ntdll!?", ms}});
}

TEST_CASE("compiled JavaScript is named by its loads and its rundown, with its script and line", "[etl]") {
  for (const std::size_t size : {4U, 8U}) {
    EtlBuilder trace = small_machine({size});
    trace.at(10).script(9, 10, script_function(size, 0x50000, 12, "renderPage"));
    trace.at(1000).sample_with_stack(10, 11, {0x50010, 0x60010, in_ntdll});
    trace.at(1500).script(10, 10, script_function(size, 0x50000, 12, "renderPage"));
    trace.at(1600).script(9, 10, script_function(size, 0x50000, 30, ""));
    trace.at(2000).sample_with_stack(10, 11, {0x50010, 0x60010, in_ntdll});
    trace.at(3000).script(6, 10, script_function(size, 0x60000, 1, "main"));
    trace.script(40, 10, ByteWriter().u64(77).number(1, size).u32(0).bytes(utf16z("https://shop/page.js")).str());
    const Loaded loaded = load_bytes(trace.finish());
    CHECK(loaded.stacks() == Stacks{{"ntdll!?;main;renderPage", ms}, {"ntdll!?;main;(anonymous)", ms}});
    CHECK(first_leaf(loaded).file == "https://shop/page.js");
    CHECK(first_leaf(loaded).first_line == 12);
    CHECK(first_leaf(loaded).kind == FrameKind::jit);
  }
}

TEST_CASE("version 2 of the runtime names methods in a rundown of its own, under either header", "[etl]") {
  const std::string method = method_payload(0x50000, 9, "Shop.Cart", "Total");
  const std::string module = module_payload(1, R"(C:\Shop.dll)");
  const auto sampled = [] { return small_machine().at(1000).sample_with_stack(10, 11, {0x50000, in_ntdll}).at(2000); };
  const Stacks expected{{"ntdll!?;shop!Shop.Cart.Total()", ms}};
  CHECK(load_bytes(sampled().clr(false, 139, 10, 1, method).clr(false, 149, 10, 1, module).finish()).stacks() ==
        expected);
  CHECK(load_bytes(sampled().clr(false, 140, 10, 1, method).clr(false, 150, 10, 1, module).finish()).stacks() ==
        expected);
  CHECK(load_bytes(sampled().classic_clr(true, 40, 10, method).classic_clr(false, 36, 10, module).finish()).stacks() ==
        expected);
  // In the rundown's provider, the same ids are other events.
  CHECK(load_bytes(sampled().clr(true, 140, 10, 1, method).finish()).stacks() == Stacks{{"ntdll!?;?!?", ms}});
}

TEST_CASE("a process whose name is in a code page is named after its image", "[etl]") {
  const auto name_from = [](std::string_view in_event, std::string_view image) {
    EtlBuilder trace;
    trace.process(EtlBuilder::alive_at_start, 10, in_event).thread(EtlBuilder::alive_at_start, 10, 11);
    trace.image(EtlBuilder::alive_at_start, 10, 0x9000, image).at(1000).sample(11, 0x9000);
    const Loaded loaded = load_bytes(trace.process(EtlBuilder::alive_at_end, 10, in_event).finish());
    return loaded.source.process_of(loaded.source.tracks.front()).name;
  };
  CHECK(name_from("gr\xFCn.exe", R"(C:\grün.exe)") == "grün");
  CHECK(name_from("??.exe", R"(C:\商店.exe)") == "商店");
  CHECK(name_from("Plain.exe", R"(C:\other.exe)") == "Plain");
  CHECK(name_from("??.exe", R"(C:\library.dll)") == "??");
}

TEST_CASE("a thread that could have run on is preempted, and any other waits", "[etl]") {
  const auto leaf_after = [](EtlBuilder::State state) {
    EtlBuilder trace = small_machine();
    trace.at(1000).context_switch(11, 0, state).at(8000).context_switch(0, 11).stack({8000, 10, 11}, {in_ntdll});
    const Loaded loaded = load_bytes(trace.at(9000).context_switch(11, 0).finish(), with_metric("wall"));
    return std::pair(first_leaf(loaded).marker, loaded.view().total_weight());
  };
  for (const auto state : {EtlBuilder::ready, EtlBuilder::standby, EtlBuilder::deferred_ready})
    CHECK((leaf_after(state) == std::pair(Marker::preempted, 8 * ms)));
  CHECK((leaf_after(EtlBuilder::waiting) == std::pair(Marker::waiting, 8 * ms)));
  CHECK((leaf_after(EtlBuilder::terminated) == std::pair(Marker::none, ms)));
}

TEST_CASE("sampled objects count only in a process that logs no allocation ticks", "[etl]") {
  EtlBuilder trace;
  trace.at(1000).clr(false, 15, 10, 11, type_names_payload({{5, "OfTen"}}));
  trace.clr(false, 15, 20, 21, type_names_payload({{5, "OfTwenty"}}));
  trace.at(2000).clr(false, 20, 10, 11, sampled_object_payload(5, 900));
  trace.clr(false, 32, 20, 21, sampled_object_payload(5, 70));
  trace.at(3000).clr(false, 10, 10, 12, tick_payload(1000, "Ticked"));
  CHECK(load_bytes(trace.finish(), with_metric("alloc")).stacks() ==
        Stacks{{"[no stack];Ticked", 1000}, {"[no stack];OfTwenty", 70}});
}

TEST_CASE("an ETL file says where and when it was recorded, and which files its code came from", "[etl]") {
  EtlBuilder trace = small_machine();
  trace.image(EtlBuilder::alive_at_start, 10, 0xC0000, R"(C:\Shop\Cart.dll)");
  trace.pdb(10, 0xC0000, std::string(16, '\x1B'), 26, "Cart.pdb")
      .at(1000)
      .sample_with_stack(10, 11, {0xC0000, in_ntdll});
  const Loaded loaded = load_bytes(trace.clr(true, 187, 10, 11, runtime_version_payload(1, 4, 30319)).finish());
  CHECK(loaded.source.about.recorder == "ETW on Windows 10.0.26100");
  CHECK(loaded.source.about.runtime == ".NET Framework (CLR 4.0.30319)");
  CHECK(loaded.source.about.date == "2024-02-29T12:34:56Z");
  CHECK(first_leaf(loaded).module_path == R"(C:\Shop\Cart.dll)");
  CHECK(first_leaf(loaded).build_id == "1B1B1B1B1B1B1B1B1B1B1B1B1B1B1B1B1A");
  CHECK_FALSE(first_leaf(loaded).has_name);
}

}  // namespace t2s::test
