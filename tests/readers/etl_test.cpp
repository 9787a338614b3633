#include "readers/etl/xpress.hpp"
#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/specimens.hpp"

namespace t2s::test {
namespace {

using namespace std::string_view_literals;

std::vector<std::string> labels_of(const Loaded& loaded) {
  std::vector<std::string> labels;
  labels.reserve(loaded.source.tracks.size());
  for (const Track& track : loaded.source.tracks) labels.push_back(loaded.source.label_of(track));
  return labels;
}

std::string decompressed(std::string_view packed, std::size_t room) {
  std::string output(room, '\0');
  output.resize(etl::decompress_xpress(packed, output));
  return output;
}

}  // namespace

TEST_CASE("XPRESS decodes known vectors and stays inside its buffers", "[etl]") {
  CHECK(decompressed("\xFF\xFF\xFF\x1F\x61\x62\x63\x13\x00"sv, 50) == "abcabcabc");
  CHECK(decompressed("\xFF\xFF\xFF\x7F\x61\x07\x00\x0F\xFF\x28\x01"sv, 500) == std::string(300, 'a'));
  CHECK(decompressed("\xFF\xFF\xFF\x7F\x61\x07\x00\x0F\xFF\x00\x00\xFF\xFF\xFF\xFF"sv, 9) == std::string(9, 'a'));
  CHECK(decompressed("\xFF\xFF\xFF\x7F\x61\x08\x00"sv, 50) == "a");
}

TEST_CASE("every pointer size, clock and kind of buffer gives the same profile", "[etl]") {
  for (const EtlLayout layout : {EtlLayout{},
                                 {4},
                                 {8, true},
                                 {8, false, 2},
                                 {4, true, 3},
                                 {8, false, 1, 1024, 0, true},
                                 {8, true, 1, 1024, 0, true}}) {
    CAPTURE(layout.pointer_size, layout.compressed, layout.clock_type, layout.circular);
    const Loaded loaded = load_bytes(etl_specimen(layout));
    CHECK(loaded.stacks() ==
          Stacks{{"ntdll!?;app!?;app!?", 8 * ms}, {"ntdll!?;lib!T.Managed();ntoskrnl!?;ntoskrnl!?", ms}});
    CHECK(labels_of(loaded) == std::vector<std::string>{"app (10) · main (11)"});
    CHECK(loaded.source.tracks.front().runs.back().start == 9 * ms);
    CHECK(loaded.messages().empty());
    CHECK(load_bytes(etl_specimen(layout), with_metric("alloc")).stacks() ==
          Stacks{{"ntdll!?;lib!T.Managed();System.String", 100'000}});
  }
}

TEST_CASE("one user half serves every sample of a stay in the kernel, whoever owns it", "[etl]") {
  EtlBuilder trace = small_machine();
  trace.at(1000)
      .sample_with_stack(10, 11, {in_ntoskrnl})
      .at(2000)
      .sample_with_stack(10, 11, {in_ntoskrnl + 1, in_ntoskrnl});
  trace.at(2600).on_cpu(3).stack({2500, 10, 11}, {0xA0000, in_ntdll}).at(3000).sample_with_stack(10, 11, {in_ntoskrnl});
  CHECK(load_bytes(trace.finish()).stacks() == Stacks{{"ntdll!?;a!?;ntoskrnl!?", ms},
                                                      {"ntdll!?;a!?;ntoskrnl!?;ntoskrnl!?", ms},
                                                      {"[truncated];ntoskrnl!?", ms}});
}

TEST_CASE("a stack that comes thousands of samples late still finds them all", "[etl]") {
  for (const bool compressed : {false, true}) {
    EtlBuilder trace = small_machine({8, compressed});
    trace.interval(73, 1000);
    std::uint64_t time = 0;
    const auto next = [&]() -> EtlBuilder& { return trace.at(time += 1000).on_cpu(time / 1000 % 3); };
    for (int count = 0; count < 1500; ++count) next().sample_with_stack(10, 11, {0xB0000, in_ntdll});
    for (int count = 0; count < 1500; ++count) next().sample_with_stack(10, 11, {in_ntoskrnl});
    trace.stack({time, 10, 11}, {0xA0000, in_ntdll});
    for (int count = 0; count < 1500; ++count) next().sample(11, 0xA0000).use_key({time, 10, 11}, false, 0x77);
    for (int count = 0; count < 1500; ++count) next().sample_with_stack(10, 11, {0xB0000, in_ntdll});
    const std::string bytes = next().define_key(0x77, {0xA0000, 0xB0000, in_ntdll}).finish();
    for (const unsigned jobs : {1U, 3U}) {
      Options options;
      options.jobs = jobs;
      const Loaded loaded = load_bytes(bytes, options);
      CHECK(loaded.stacks() ==
            Stacks{{"ntdll!?;b!?", 3000 * ms}, {"ntdll!?;a!?;ntoskrnl!?", 1500 * ms}, {"ntdll!?;b!?;a!?", 1500 * ms}});
      CHECK(loaded.source.tracks.front().runs.size() == 4);
    }
  }
}

TEST_CASE("a quiet CPU's buffer lasts while those of a busy one are reused", "[etl]") {
  EtlBuilder trace = small_machine();
  trace.interval(73, 1000);
  for (std::uint64_t count = 1; count <= 30'000; ++count) {
    const bool is_rare = count % 3000 == 0;
    trace.at(count * 1000).on_cpu(is_rare ? 1 : 0);
    trace.sample_with_stack(10, 11, {is_rare ? 0xA0000U : 0xB0000U, in_ntdll});
  }
  const std::string bytes = trace.finish();
  for (const unsigned jobs : {1U, 2U}) {
    Options options;
    options.jobs = jobs;
    const Loaded loaded = load_bytes(bytes, options);
    CHECK(loaded.stacks() == Stacks{{"ntdll!?;a!?", 10 * ms}, {"ntdll!?;b!?", 29'990 * ms}});
    CHECK(loaded.source.tracks.front().runs.size() == 20);
  }
}

TEST_CASE("switches that begin late leave the samples before them in the wall time", "[etl]") {
  EtlBuilder trace = small_machine();
  trace.interval(73, 1000);
  for (std::uint64_t count = 1; count <= 2000; ++count)
    trace.at(count * 2000).sample_with_stack(10, 11, {0xA0000, in_ntdll}).sample(0, in_ntoskrnl, 1);
  trace.at(4'002'000).context_switch(11, 0).at(4'009'000).context_switch(0, 11).stack({4'009'000, 10, 11}, {in_ntdll});
  const std::string bytes = trace.at(4'012'000).context_switch(11, 0).finish();
  CHECK(load_bytes(bytes, with_metric("wall")).stacks() ==
        Stacks{{"ntdll!?;a!?", 2000 * ms}, {"ntdll!?;[waiting]", 7 * ms}, {"ntdll!?", 3 * ms}});
  CHECK(load_bytes(bytes).view().total_samples() == 4000);
}

TEST_CASE("a lock wait survives a little spinning, and belongs to the CPU where it began", "[etl]") {
  const auto contention = [](std::uint64_t spins, std::set<std::uint32_t> cpus) {
    EtlBuilder trace = small_machine();
    trace.at(1000).clr(false, 81, 10, 11, "").at(3000).on_cpu(1).clr(false, 91, 10, 11, "");
    trace.at(100'000).clr(false, 81, 10, 11, "");
    for (std::uint64_t spin = 1; spin <= spins; ++spin) trace.at(100'000 + spin * 1000).sample(11, in_ntdll);
    trace.at(999'000).sample(12, in_ntdll).on_cpu(0).sample(13, in_ntdll);
    Options options = with_metric("contention");
    options.cpus = std::move(cpus);
    return load_bytes(trace.finish(), options).view().total_weight();
  };
  CHECK(contention(3, {}) == 902 * ms);
  CHECK(contention(60, {}) == 2 * ms);
  CHECK(contention(3, {0}) == 2 * ms);
  CHECK(contention(3, {1}) == 900 * ms);
}

TEST_CASE("an interval that is given only at the end covers all samples", "[etl]") {
  EtlBuilder trace = small_machine();
  for (std::uint64_t count = 1; count <= 2000; ++count) trace.at(count * 250).sample_with_stack(10, 11, {in_ntdll});
  CHECK(load_bytes(trace.interval(74, 250).finish()).stacks() == Stacks{{"ntdll!?", 500 * ms}});
}

TEST_CASE("the runtime's stack belongs to its event before, whether we read that or not", "[etl]") {
  const auto stack_after = [](std::uint16_t event_between) {
    EtlBuilder trace = small_machine();
    trace.at(1000).clr(false, 80, 10, 11, utf16z("Oops")).sample(11, in_ntdll);
    if (event_between != 0) trace.clr(false, event_between, 10, 11, "");
    trace.clr(false, 82, 10, 11, ByteWriter().u32(0).u32(1).u64(in_ntdll).str());
    return load_bytes(trace.finish(), with_metric("exceptions")).stacks().begin()->first;
  };
  CHECK(stack_after(0) == "ntdll!?;Oops");
  CHECK(stack_after(35) == "[no stack];Oops");
}

TEST_CASE("a stack key means its next definition", "[etl]") {
  EtlBuilder trace = small_machine();
  trace.at(1000)
      .sample(11, 0xA0000)
      .use_key({1000, 10, 11}, false, 5)
      .at(1500)
      .on_cpu(1)
      .define_key(5, {0xA0000, in_ntdll});
  trace.at(2000)
      .on_cpu(0)
      .sample(11, 0xB0000)
      .use_key({2000, 10, 11}, false, 5)
      .at(2500)
      .define_key(5, {0xB0000, in_ntdll});
  trace.at(3000).sample(11, 0xB0000).use_key({3000, 10, 11}, false, 5);
  const Loaded loaded = load_bytes(trace.finish());
  CHECK(loaded.stacks() == Stacks{{"ntdll!?;a!?", ms}, {"ntdll!?;b!?", ms}, {"[truncated];b!?", ms}});
  CHECK_THAT(loaded.messages(), has("1 sample are incomplete") && has("1 of 3 samples have no stack"));
}

TEST_CASE("idle samples are left out, unless they served an interrupt", "[etl]") {
  const Loaded loaded =
      load_bytes(small_machine().at(1000).sample(0, in_ntoskrnl).at(2000).sample(0, in_ntoskrnl, 2).finish());
  CHECK(labels_of(loaded) == std::vector<std::string>{"Idle (0) · Thread (0)"});
  CHECK(loaded.view().total_samples() == 1);
  CHECK_THAT(load_error(small_machine().sample(0, in_ntoskrnl).finish()),
             has("idle CPUs only") && has("PerfView collect"));
}

TEST_CASE("reused ids and addresses belong to their owner at the time", "[etl]") {
  EtlBuilder trace;
  trace.process(EtlBuilder::start, 10, "first.exe")
      .thread(EtlBuilder::start, 10, 11)
      .image(EtlBuilder::load, 10, 0xA0000, "old.dll");
  trace.at(1000)
      .sample(11, 0xA0000)
      .at(1100)
      .image(EtlBuilder::end, 10, 0xA0000, "old.dll")
      .image(EtlBuilder::load, 10, 0xA0000, "new.dll");
  trace.at(2000).sample(11, 0xA0000).at(2500).process(EtlBuilder::end, 10, "first.exe");
  trace.at(2600)
      .process(EtlBuilder::start, 10, "second.exe")
      .thread(EtlBuilder::start, 10, 11)
      .at(3000)
      .sample(11, 0xA0000);
  trace.at(4000)
      .sample(77, 1)
      .sample(88, 1)
      .at(5000)
      .thread(EtlBuilder::alive_at_end, 20, 77)
      .image(EtlBuilder::alive_at_end, 20, 0x9000, "Late.exe");
  const Loaded loaded = load_bytes(trace.finish());
  CHECK(labels_of(loaded) == std::vector<std::string>{"first (10) · Thread (11)", "second (10) · Thread (11)",
                                                      "Late (20) · Thread (77)", "Thread (88)"});
  CHECK(self_of(loaded.stacks()) == Stacks{{"old!?", ms}, {"new!?", ms}, {"?!?", 3 * ms}});
}

TEST_CASE("a sample weighs the interval of its time", "[etl]") {
  EtlBuilder trace = small_machine();
  trace.at(100).sample(11, 0xA0000).at(200).interval(73, 125).at(5000).interval(72, 4000).at(6000).sample(11, 0xB0000);
  CHECK(self_of(load_bytes(trace.finish()).stacks()) == Stacks{{"a!?", 125'000}, {"b!?", 4 * ms}});
}

TEST_CASE("context switches give wall time, with waits under the stack that waited", "[etl]") {
  EtlBuilder trace = small_machine();
  trace.at(1000)
      .context_switch(0, 11)
      .stack({1000, 10, 11}, {in_ntdll})
      .at(1400)
      .sample_with_stack(10, 11, {0xA0000, in_ntdll});
  trace.at(2000).context_switch(11, 0).at(9000).on_cpu(1).context_switch(0, 11).stack({9000, 10, 11},
                                                                                      {0xB0000, in_ntdll});
  trace.at(9300).context_switch(11, 0);
  CHECK(load_bytes(trace.finish(), with_metric("wall")).stacks() == Stacks{{"ntdll!?", 400'000},
                                                                           {"ntdll!?;a!?", 600'000},
                                                                           {"ntdll!?;b!?;[waiting]", 7 * ms},
                                                                           {"ntdll!?;b!?", 300'000}});
}

TEST_CASE("samples can be selected by CPU", "[etl]") {
  Options options;
  options.cpus = {1};
  CHECK(load_bytes(etl_specimen(), options).view().total_samples() == 4);
  options.cpus = {9};
  CHECK_THAT(load_error(etl_specimen(), options), has("leaves no samples. CPUs: 0, 1"));
}

TEST_CASE("loss, damage and what we do not read are reported", "[etl]") {
  CHECK_THAT(load_bytes(etl_specimen({8, false, 1, 8192, 17})).messages(), has("Windows lost 17 events"));
  CHECK_THAT(load_bytes(small_machine().sample(11, 1).kernel(5, 37, "packed").finish()).messages(),
             has("compact form"));
  std::string trace = etl_specimen({8, false, 1, 1024});
  CHECK_THAT(load_bytes(trace.substr(0, trace.size() - 1024)).messages(), has("cut off"));
  CHECK(load_bytes(trace + std::string(2048, '\0')).messages().empty());
  trace[trace.size() - 1024 + 3] = '\x7F';
  CHECK_THAT(load_bytes(trace).messages(), has("1 damaged buffer"));
  std::string huffman = etl_specimen({8, true});
  huffman[44] = 4;
  CHECK_THAT(load_error(huffman), has("XPRESS with Huffman"));
  CHECK_THAT(load_error("\xD0\xCF\x11\xE0\xA1\xB1\x1A\xE1"), has("OLE") && has("expandDiagSession"));
}

}  // namespace t2s::test
