// The containers and records of perf.data.
#include "support/catch.hpp"
#include "support/file_builders.hpp"
#include "support/in_memory.hpp"
#include "support/perf_data_builder.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::test {
namespace {

Stacks specimen_cpu_time() { return {{"app!main;app!work", 2000}, {"app!main", 1000}}; }

// One program, whose functions a, b and c start at 0x1100, 0x1200 and 0x1300.
PerfDataBuilder recording_of_abc(std::vector<PerfEvent> events = {PerfEvent{}}) {
  PerfDataBuilder data(std::move(events));
  data.symbols("/p", {{0x100, 0x100, "a"}, {0x200, 0x100, "b"}, {0x300, 0x100, "c"}});
  data.name(10, 10, "p").map({"/p", 0x1000});
  return data;
}

}  // namespace

TEST_CASE("every form of perf.data gives the same profile", "[perf]") {
  std::vector<std::string> forms;
  for (const std::uint32_t size : {64U, 112U, 128U, 200U}) {
    PerfDataBuilder data = perf_data_specimen();
    data.attribute_size = size;
    forms.insert(forms.end(), {data.file(), data.pipe(), gzipped(data.file())});
  }
  for (const bool aligned : {false, true}) {
    for (const std::size_t piece : {7U, 60'000U}) {
      forms.push_back(perf_data_specimen().compress(piece, aligned).file());
      forms.push_back(perf_data_specimen().compress(piece, aligned).pipe());
    }
  }
  for (const std::string& bytes : forms) {
    const Loaded loaded = load_bytes(bytes);
    CHECK(loaded.stacks() == specimen_cpu_time());
    CHECK_FALSE(loaded.damaged());
    CHECK(loaded.source.about.recorder == "perf 6.1.0");
    CHECK(load_bytes(bytes, with_metric("wall")).stacks().at("app!main;kernel.kallsyms!schedule;[waiting]") == 5000);
  }
}

TEST_CASE("the files of perf record --threads are read as one, in the order of time", "[perf]") {
  PerfDataBuilder data = recording_of_abc();
  data.feature(24, ByteWriter().u64(1).str());
  Sandbox box;
  box.write("run.data/data", data.file());
  data.take_records();
  box.write("run.data/data.0", data.sample({10, {0x1110}}).sample({30, {0x5110}}).take_records());
  data.map({.path = "/p", .start = 0x5000, .time = 20, .file_offset = 0x100}).sample({40, {0x1310}});
  box.write("run.data/data.1", data.compress(100, true).take_records());
  const Stacks expected{{"a", 1000}, {"b", 1000}, {"c", 1000}};
  for (const char* input : {"run.data", "run.data/", "run.data/data"})
    CHECK(self_of(parse_folded(box.succeed(formatted("t2s {} --strict --format folded -o -", input)))) == expected);
  box.succeed("t2s run.data/");
  CHECK(box.names() == std::vector<std::string>{"run.data", "run.speedscope.json"});
  CHECK_THAT(box.succeed("mkdir runs; for n in 1 2 3; do cp -r run.data runs/$n; done; t2s check runs run.data"),
             has("over 3 old runs and 1 new run"));
  CHECK_THAT(box.run("rm run.data/data.0; t2s top run.data --strict").err, has("data.0 to data.1 are missing"));
  CHECK_THAT(box.run("rm run.data/data.1; t2s top run.data").err, has("name the whole folder"));
}

TEST_CASE("a file of perf record --threads that is corrupt in its archive is reported", "[perf]") {
  PerfDataBuilder data = recording_of_abc();
  data.feature(24, ByteWriter().u64(1).str());
  const std::string main_file = data.file();
  data.take_records();
  const std::string in_a = PerfDataBuilder(data).sample({10, {0x1110}}).take_records();
  const std::string in_b = data.sample({10, {0x1210}}).take_records();
  std::string archive = build_zip({{"run/data", main_file}, {"run/data.0", in_a}});
  CHECK_FALSE(load_bytes(archive).damaged());
  const Loaded altered = load_bytes(archive.replace(archive.find(in_a), in_a.size(), in_b));
  CHECK(altered.damaged());
  CHECK_THAT(altered.messages(), has("zip member run/data.0 is corrupt"));
}

TEST_CASE("perf.data that ends early gives the samples that it holds, and says so", "[perf]") {
  PerfDataBuilder data;
  data.map({"/p", 0x1000}).sample({1, {0x1110}}).sample({2, {0x1110}});
  const std::size_t end_of_records = data.unfinished_file().size();
  struct Case {
    std::string bytes;
    Weight total;
    std::string message;
  };
  for (const auto& [bytes, total, message] : std::vector<Case>{
           {data.unfinished_file(), 2000, "the recorder was killed"},
           {data.unfinished_file().substr(0, end_of_records - 3), 1000, "the recorder was killed"},
           {data.file().substr(0, end_of_records - 3), 1000, formatted("cut off at byte {}", end_of_records - 3)},
           {data.file().substr(0, end_of_records + 3), 2000, "cut off after its samples"},
           {data.pipe().substr(0, data.pipe().size() - 3), 1000, "cut off inside a record"},
           {data.pipe() + std::string(16, '\0'), 2000,
            formatted("at byte {}: these bytes are no record", data.pipe().size())},
           {PerfDataBuilder(data).record(81, "not zstd").file(), 2000, "a compressed record is damaged"},
           {PerfDataBuilder(data).record(9, "tooshort").file(), 2000, "skipped 1 record"}}) {
    CAPTURE(message);
    const Loaded loaded = load_bytes(bytes);
    CHECK(loaded.stacks() == Stacks{{"p!?", total}});
    CHECK(loaded.damaged());
    CHECK_THAT(loaded.messages(), has(message));
  }
  CHECK_THAT(load_error(data.file().substr(0, 50)), has("cut off inside its header"));
  CHECK_THAT(load_error(data.file().substr(0, 150)), has("table of events"));

  const Loaded with_messages = load_bytes(data.pipe() + "[ perf record: Woken up 1 times to write data ]\n");
  CHECK_FALSE(with_messages.damaged());
  CHECK_THAT(with_messages.messages(), has("2>&1"));
}

TEST_CASE("a sample is read right with any set of fields", "[perf]") {
  const std::vector<std::uint64_t> optional{perf_time,   perf_addr,   perf_cpu,
                                            perf_stream, perf_raw,    perf_branches,
                                            perf_weight, perf_period, perf_registers | perf_stack};
  for (std::uint64_t choice = 0; choice < 1U << optional.size(); choice += 3) {
    std::uint64_t fields = perf_ip | perf_tid | perf_chain | (choice % 2 == 0 ? perf_id : perf_identifier);
    for (std::size_t bit = 0; bit < optional.size(); ++bit) fields |= (choice >> bit & 1) != 0 ? optional[bit] : 0;
    CAPTURE(fields);
    const PerfEvent faults{
        .name = "faults", .config = 2, .fields = fields, .period = 7, .branch_format = (choice & 4) << 15};
    PerfDataBuilder data = recording_of_abc({{.fields = fields}, faults});
    data.text_feature(6, "x86_64")
        .sample({1, {0x1110}})
        .sample({.chain = {0x1210, 0x1310}, .period = 9, .event = 1, .raw = "r"});
    const Loaded loaded = load_bytes(data.file(), with_metric("faults"));
    CHECK(loaded.stacks() == Stacks{{"p!c;p!b", (fields & perf_period) != 0 ? 9 : 7}});
    CHECK_FALSE(loaded.damaged());
  }
}

TEST_CASE("an event that the recording does not name is called what perf calls it", "[perf]") {
  constexpr std::uint64_t user_only = 3U << 5;
  constexpr std::uint64_t precise = 2U << 15;
  for (const auto& [event, name] : std::vector<std::pair<PerfEvent, std::string>>{
           {{.name = "", .type = 0}, "cycles"},
           {{.name = "", .type = 0, .config = 1, .flags = user_only | precise}, "instructions:uppH"},
           {{.name = "", .type = 3, .config = 0x10002}, "LLC-load-misses"},
           {{.name = "", .type = 2, .config = 5}, "tracepoint:5"}})
    CHECK(load_bytes(recording_of_abc({event}).sample({1, {0x1110}}).file()).source.metrics.front().name == name);
}

TEST_CASE("a sample of a group weighs what each of its counters gained", "[perf]") {
  const std::uint64_t fields = usual_perf_fields | perf_id | perf_read;
  const PerfEvent leader{.name = "cycles", .type = 0, .fields = fields, .read_format = 1 | 4 | 8 | 16};
  PerfEvent member = leader;
  member.name = "instructions";
  PerfDataBuilder data = recording_of_abc({leader, member});
  data.sample({.time = 1, .chain = {0x1110}, .counters = {100, 30}});
  data.sample({.time = 2, .chain = {0x1210}, .counters = {250, 30}});
  data.sample({.time = 3, .chain = {0x1310}, .counters = {300, 37}});
  CHECK(load_bytes(data.file()).stacks() == Stacks{{"p!a", 100}, {"p!b", 150}, {"p!c", 50}});
  CHECK(load_bytes(data.file(), with_metric("instructions")).stacks() == Stacks{{"p!a", 30}, {"p!c", 7}});
}

TEST_CASE("an address is named by what was mapped there at the time of the sample", "[perf]") {
  PerfDataBuilder data = recording_of_abc();
  data.symbols("/q", {{0, 0x100, "other"}});
  // The buffer of one CPU is copied before that of another, and a round later a record may still be the older.
  data.sample({30, {0x1210}, 1}).sample({31, {0x1110}, 2}).sample({32, {0x1310}, 4}).finish_round();
  data.sample({5, {0x1210}, 8}).fork(11, 11, 10, 10).map({.path = "/q", .start = 0x1200, .size = 0x100, .time = 20});
  data.finish_round().sample({.time = 40, .chain = {0x1210}, .period = 16, .pid = 11, .tid = 11});
  // The pid is used again, by a child of a process that the recording does not know.
  data.exit(11, 11, 50)
      .fork(11, 11, 99, 60)
      .sample({.time = 70, .chain = {0x1210}, .period = 32, .pid = 11, .tid = 11});
  const Loaded loaded = load_bytes(data.file());
  CHECK(loaded.stacks() == Stacks{{"q!other", 1}, {"p!a", 2}, {"p!c", 4}, {"p!b", 24}, {"?!?", 32}});
  REQUIRE(loaded.source.threads.size() == 3);
  CHECK(loaded.source.threads[1].name == "p");
}

TEST_CASE("a chain that comes again and again follows the mappings of its own process and time", "[perf]") {
  PerfDataBuilder data = recording_of_abc();
  data.symbols("/q", {{0, 0x100, "other"}});
  std::uint64_t time = 0;
  for (const bool is_remapped : {false, true}) {
    if (is_remapped) data.map({.path = "/q", .start = 0x1200, .size = 0x100, .time = ++time});
    for (int round = 0; round < 100; ++round) {
      data.sample({++time, {0x1210, 0x1110}, 1});
      data.sample({.time = ++time, .chain = {0x1210, 0x1110}, .period = 2, .pid = 11, .tid = 11});
      data.sample({.time = ++time, .chain = {0x1210, 0x1110}, .period = 4, .pid = 0, .tid = 0});
    }
  }
  const Loaded loaded = load_bytes(data.file());
  CHECK(loaded.stacks() == Stacks{{"p!a;p!b", 100}, {"p!a;q!other", 100}, {"?!?;?!?", 400}});
  CHECK_THAT(loaded.messages(), has("200 samples of the idle task"));
}

TEST_CASE("a call that ends its function is not taken for the next one", "[perf]") {
  CHECK(load_bytes(recording_of_abc().sample({1, {0x1300, 0x1200}}).file()).stacks() == Stacks{{"p!a;p!c", 1000}});
}

TEST_CASE("only a chain that reached the kernel's limit is marked as truncated", "[perf]") {
  const auto is_truncated = [](std::uint16_t limit, const std::vector<std::size_t>& depths) {
    PerfDataBuilder data = recording_of_abc({{.most_frames = limit}});
    for (const std::size_t depth : depths) data.sample({1, std::vector<std::uint64_t>(depth, 0x1110)});
    const Stacks stacks = load_bytes(data.file()).stacks();
    CHECK(stacks.rbegin()->first.size() >= 4 * depths.front() - 1);
    return stacks.begin()->first.starts_with("[truncated]");
  };
  CHECK(is_truncated(0, {127}));
  CHECK(is_truncated(20, {20}));
  CHECK_FALSE(is_truncated(0, {126}));
  CHECK_FALSE(is_truncated(500, {127}));
  CHECK_FALSE(is_truncated(0, {1000, 127}));
}

TEST_CASE("what the kernel lost is counted once", "[perf]") {
  PerfDataBuilder data = recording_of_abc();
  data.sample({1, {0x1110}}).side_record(2, ByteWriter().u64(100).u64(30).str(), 2);
  data.side_record(13, ByteWriter().u64(4).str(), 3);
  CHECK_THAT(load_bytes(data.file()).messages(), has("lost 34 events"));
  // perf's own total, at the end, includes the 30.
  data.side_record(13, ByteWriter().u64(31).str(), 0);
  CHECK_THAT(load_bytes(data.file()).messages(), has("lost 35 events"));
  CHECK(load_bytes(data.file()).damaged());
}

TEST_CASE("switch records and the tracepoint's states give the waits", "[perf]") {
  const std::uint64_t fields = usual_perf_fields | perf_id | perf_raw;
  PerfDataBuilder data = recording_of_abc({{.fields = fields}, {.name = "", .type = 2, .config = 9, .fields = fields}});
  data.tracepoint_format("sched", switch_format(9));
  const auto leave = [&](std::uint64_t time, std::uint64_t address, std::uint32_t state) {
    data.sample({.time = time, .chain = {address}, .period = 1, .event = 1, .raw = switch_payload(10, state, 0)});
    data.switched(10, time + 1, true);
  };
  data.sample({1000, {0x1110}});
  leave(2000, 0x1210, 2);
  data.switched(10, 2500, false);
  leave(3000, 0x1310, 0x100);
  data.switched(10, 3070, false);
  leave(4000, 0x1110, 64);
  data.switched(10, 9000, false);
  CHECK(load_bytes(data.file(), with_metric("wall")).stacks() ==
        Stacks{{"p!a", 1000}, {"p!b;[waiting]", 500}, {"p!c;[preempted]", 70}});
}

TEST_CASE("the idle task counts only while it serves an interrupt", "[perf]") {
  constexpr std::uint64_t kernel = 0xFFFFFFFF81000000;
  PerfDataBuilder data;
  data.symbols("[kernel.kallsyms]", {{kernel, 16, "do_idle"}, {kernel + 16, 16, "__do_softirq"}});
  data.map({.path = "[kernel.kallsyms]_text", .start = kernel, .pid = -1});
  data.side_record(17, ByteWriter().u64(kernel - 64).u32(32).u16(1).u16(0).bytes("bpf_pro").u8(0).str(), 1);
  data.sample({.time = 2, .chain = {kernel + 1}, .pid = 0, .tid = 0, .in_kernel = true});
  data.sample({.time = 3, .chain = {kernel - 60, kernel + 20, kernel + 1}, .pid = 0, .tid = 0, .in_kernel = true});
  const Loaded loaded = load_bytes(data.file());
  CHECK(loaded.stacks() == Stacks{{"kernel.kallsyms!do_idle;kernel.kallsyms!__do_softirq;bpf!bpf_pro", 1000}});
  CHECK_THAT(loaded.messages(), has("1 sample of the idle task"));
}

TEST_CASE("compiled code is named by the perf map or the jitdump beside the recording", "[perf]") {
  const auto stacks_with = [](std::uint64_t flags, ZipMembers files) {
    PerfDataBuilder data({{.flags = flags}});
    data.map({"//anon", 0x1000}).map({"/gone/jit-10.dump", 0x9000});
    data.sample({15, {0x1010}, 1}).sample({25, {0x1010}, 2}).sample({35, {0x1810}, 4});
    files.emplace_back("perf.data", data.file());
    return load_bytes(build_zip(files)).stacks();
  };
  constexpr std::uint64_t monotonic = 1U << 25;
  const ZipMembers::value_type map{"perf-10.map", "1000 20 JS:*mapped\n"};
  const ZipMembers::value_type dump{
      "jit-10.dump", build_jit_dump({{10, 0x1000, 32, "first"}, {20, 0x1000, 32, "second"}, {30, 0x1800, 32, ""}})};
  CHECK(stacks_with(0, {}) == Stacks{{"jit!?", 7}});
  CHECK(stacks_with(0, {map}) == Stacks{{"jit!JS:mapped", 3}, {"jit!?", 4}});
  CHECK(stacks_with(monotonic, {map, dump}) == Stacks{{"jit!first", 1}, {"jit!second", 6}});
  CHECK(stacks_with(0, {dump}) == Stacks{{"jit!second", 7}});
}

TEST_CASE("what only perf decodes goes through the user's perf, or is named as left out", "[perf]") {
  PerfDataBuilder data = recording_of_abc({{.fields = usual_perf_fields | perf_branches, .branch_format = 1U << 11}});
  Sandbox box;
  box.write("a b;c.data", data.sample({1, {0x1110}}).file());
  box.write("text", "p 10/10 1.0: 5 cpu-clock:\n\t10 from_perf (/p)\n\n");
  box.write("bin/perf",
            "#!/bin/sh\n[ \"$1\" = script ] && [ -f \"$3\" ] && [ $PERF_CONFIG = /dev/null ] && exec cat text\n");
  for (const char* line : {"t2s a*.data -o -", "cat a*.data | t2s -"}) {
    const Ran ran = box.run(formatted("chmod +x bin/perf; PATH=$PWD/bin:$PATH; {} --strict --format folded", line));
    CHECK(self_of(parse_folded(ran.out)) == Stacks{{"from_perf", 5}});
    CHECK_THAT(ran.err, has("LBR call stacks"));
  }
  box.write("bin/perf", "#!/bin/sh\necho 'bad magic' >&2; exit 3\n");
  for (const auto& [path, cause] :
       {std::pair("$PWD/bin", "status 3: bad magic"), {"/nonexistent", "perf: cannot start"}}) {
    const Ran ran = box.run(formatted("PATH={}; t2s a*.data --format folded -o -", path));
    CHECK(self_of(parse_folded(ran.out)) == Stacks{{"a", 1000}});
    CHECK_THAT(ran.err, has("left out LBR call stacks") && has(cause));
  }
  box.write("swapped", "2ELIFREP");
  const Ran swapped = box.run("PATH=/nonexistent; t2s swapped");
  CHECK(swapped.status == 1);
  CHECK_THAT(swapped.err, has("big-endian") && has("On the machine that recorded it"));
  CHECK(box.names() == std::vector<std::string>{"a b;c.data", "bin", "swapped", "text"});
}

}  // namespace t2s::test
