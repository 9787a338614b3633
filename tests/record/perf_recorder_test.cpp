// The perf recorder against a mock kernel. tests/end_to_end tries the real one, and has perf read what it wrote.
#include "trace2speedscope/record/perf_recorder.hpp"

#include <functional>
#include <set>
#include <thread>

#include "record/build_id.hpp"
#include "support/catch.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::test {
namespace {

struct OpenedEvent {
  std::uint32_t type;
  std::uint64_t config;
  std::uint64_t period;
  std::uint64_t read_format;
  std::uint64_t flags;

  explicit OpenedEvent(ByteCursor bytes)
      : type(bytes.u32()),
        config(bytes.skip(4).u64()),
        period(bytes.u64()),
        read_format(bytes.skip(8).u64()),
        flags(bytes.u64()) {}
  [[nodiscard]] bool has_flag(int bit) const { return (flags >> bit & 1) != 0; }
  [[nodiscard]] bool wants_kernel() const { return !has_flag(5) || !has_flag(21); }
  [[nodiscard]] bool wants_build_ids() const { return has_flag(34); }
};

// A machine with one CPU. Its buffer holds `records` once any event is open.
struct MockKernel : PerfEvents {
  std::function<std::errc(const OpenedEvent&)> rule = [](const OpenedEvent&) { return std::errc{}; };
  LinuxMachine facts{"box", "6.1.0", "x86_64", 1, 1, 2, 100'000};
  std::vector<KernelImage> images{{"", 0xFFFFFFFF81000000, 0x1000}};
  // What each listing gives; the last one repeats.
  std::vector<std::vector<RunningThread>> listings{{{no_pid, no_pid, "main"}}};
  std::map<std::int64_t, std::errc> refused_threads;
  std::vector<MemoryMapping> mappings;
  std::string records;
  std::uint64_t lost = 0;

  std::vector<OpenedEvent> opened;
  std::vector<std::int64_t> followed;

  // Above any pid that Linux gives.
  static constexpr std::int64_t no_pid = 5'000'000;

  std::errc probe(std::string_view attributes) override { return rule(OpenedEvent(ByteCursor(attributes))); }
  void make_buffers(std::string_view /*attributes*/, std::size_t /*bytes*/) override {}
  std::errc open(std::string_view attributes, std::int64_t tid, std::vector<std::uint64_t>& ids) override {
    if (refused_threads.contains(tid)) return refused_threads[tid];
    opened.emplace_back(ByteCursor(attributes));
    followed.push_back(tid);
    ids.push_back(opened.size());
    return probe(attributes);
  }
  void wait(std::chrono::milliseconds /*timeout*/) override {
    std::this_thread::sleep_for(std::chrono::milliseconds(1));
  }
  void drain(std::string& out) override {
    if (!opened.empty()) out += std::exchange(records, {});
  }
  std::uint64_t stop() override { return lost; }
  LinuxMachine machine() override { return facts; }
  std::vector<KernelImage> kernel_images() override { return images; }
  std::vector<RunningThread> threads_under(std::int64_t /*pid*/) override {
    std::vector<RunningThread> threads = listings.front();
    if (listings.size() > 1 && !opened.empty()) listings.erase(listings.begin());
    return opened.empty() ? threads : listings.front();
  }
  bool has_ended(std::int64_t /*pid*/) override { return true; }
  std::vector<MemoryMapping> mappings_of(std::int64_t /*pid*/) override { return mappings; }
  std::optional<File> open_mapped_file(std::int64_t /*pid*/, const std::string& path,
                                       std::uint64_t /*inode*/) override {
    return path_kind(path) == PathKind::file ? std::optional(File::open(path)) : std::nullopt;
  }
};

struct PerfRecording {
  MockKernel kernel;
  record::Sampling sampling;
  record::Settings settings;
  Diagnostics diagnostics;
  std::string file;

  PerfRecording() {
    settings.write = [this](std::string_view bytes) { file += bytes; };
    settings.rewrite_start = [this](std::string_view bytes) { file.replace(0, bytes.size(), bytes); };
    settings.finish = [] {};
  }
  record::Outcome launch(const std::string& script = "true") {
    return record::launch_with_perf({"sh", "-c", script}, kernel, sampling, settings, diagnostics);
  }
  record::Outcome attach() {
    return record::attach_with_perf(MockKernel::no_pid, kernel, sampling, settings, diagnostics);
  }

  [[nodiscard]] std::string said() const {
    std::string text;
    for (const Diagnostic& entry : diagnostics.entries()) text += entry.text + "\n";
    return text;
  }
  // What the offset and size at that place lead to.
  [[nodiscard]] ByteCursor section_at(std::size_t place) const {
    ByteCursor entry = ByteCursor(file).at(place);
    ByteCursor section = ByteCursor(file).at(entry.u64());
    return section.take(entry.u64());
  }
  [[nodiscard]] ByteCursor data() const { return section_at(40); }
  // Their bodies.
  [[nodiscard]] std::vector<std::string> records_of(std::uint32_t type) const {
    std::vector<std::string> found;
    for (ByteCursor rest = data(); !rest.at_end();) {
      const std::uint32_t its_type = rest.u32();
      const std::string_view body = rest.bytes(rest.skip(2).u16() - 8U);
      if (its_type == type) found.emplace_back(body);
    }
    return found;
  }
  [[nodiscard]] std::map<std::string, std::string> build_ids() const {
    std::map<std::string, std::string> ids;
    for (ByteCursor table = section_at(data().file_offset() + data().left()); !table.at_end();) {
      ByteCursor entry = table.take(table.skip(6).u16() - 8U).skip(4);
      const std::string_view id = entry.bytes(20);
      const std::size_t size = entry.u32();
      ids[std::string(entry.c_string())] = id.substr(0, size);
    }
    return ids;
  }
};

std::string kernel_record(std::uint32_t type, const ByteWriter& body, std::uint16_t misc = 2) {
  const std::string trailer(type == 9 ? 0 : 32, '\0');
  const std::size_t size = 8 + body.str().size() + trailer.size();
  return ByteWriter().u32(type).u16(misc).u16(size).bytes(body.str()).bytes(trailer).str();
}

std::string mapping_with_id(const std::string& path, const std::string& four_bytes) {
  ByteWriter body;
  body.u32(7).u32(7).u64(0x1000).u64(0x1000).u64(0).u32(4).bytes(four_bytes).u64(0).u64(0).u32(5).u32(2);
  return kernel_record(10, body.bytes(path).bytes(std::string(8 - path.size() % 8, '\0')), 2 | 1U << 14);
}

std::string build_id_note(const std::string& id) {
  return ByteWriter().u32(4).u32(id.size()).u32(3).bytes("GNU").u8(0).bytes(id).str();
}

std::string elf_with_notes(std::size_t word, const std::string& notes) {
  ByteWriter elf;
  elf.bytes("\177ELF").u32(word / 4).u64(0).u64(0).number(0, word).number(64, word).number(0, word);
  elf.u32(0).u16(0).u16(56).u16(1).bytes(std::string(64 - elf.str().size(), '\0'));
  elf.number(4, word).number(120, word).number(0, word).number(0, word).number(notes.size(), word);
  return elf.bytes(std::string(120 - elf.str().size(), '\0')).bytes(notes).str();
}

}  // namespace

TEST_CASE("perf recorder: where the kernel allows it, it is sampled and described", "[record]") {
  PerfRecording recording;
  recording.sampling = {.frequency = 500, .with_switches = true};
  recording.kernel.images = {{"", 0xF000, 0x100, build_id_note("core")}, {"ext4", 0xF800, 0x10, build_id_note("ext4")}};
  recording.launch();
  REQUIRE(recording.kernel.opened.size() == 2);
  CHECK(recording.kernel.opened[0].wants_kernel());
  CHECK(recording.kernel.opened[0].period == 500);
  CHECK(recording.kernel.opened[1].config == 3);
  CHECK(recording.kernel.opened[1].period == 1);
  const std::vector<std::string> mappings = recording.records_of(1);
  REQUIRE(mappings.size() == 2);
  CHECK(mappings[0].substr(8).starts_with(
      ByteWriter().u64(0xF000).u64(0x100).u64(0xF000).bytes("[kernel.kallsyms]_text").str()));
  CHECK(mappings[1].substr(8).starts_with(ByteWriter().u64(0xF800).u64(0x10).u64(0).bytes("[ext4]").str()));
  CHECK(recording.build_ids() == std::map<std::string, std::string>{{"[ext4]", "ext4"}, {"[kernel.kallsyms]", "core"}});
  CHECK(recording.said().empty());
}

TEST_CASE("perf recorder: it takes user space alone where the kernel allows no more", "[record]") {
  PerfRecording recording;
  recording.sampling.with_switches = true;
  recording.kernel.rule = [](const OpenedEvent& event) {
    return event.wants_kernel() ? std::errc::permission_denied : std::errc{};
  };
  recording.launch();
  CHECK(recording.kernel.opened.size() == 1);
  CHECK(recording.records_of(1).empty());
  CHECK(contains(recording.file, "cpu-clock:u"));
  CHECK_THAT(recording.said(), has("only user space") && has("waits have no stacks") && has("perf_event_paranoid=1"));
}

TEST_CASE("perf recorder: it takes the software clock where there are no counters", "[record]") {
  for (const bool has_counters : {true, false}) {
    PerfRecording recording;
    recording.sampling.prefers_cycles = true;
    recording.kernel.rule = [&](const OpenedEvent& event) {
      return event.type == 0 && !has_counters ? std::errc::no_such_file_or_directory : std::errc{};
    };
    CHECK(recording.launch().lacked_counters == !has_counters);
    CHECK(recording.kernel.opened.at(0).type == (has_counters ? 0 : 1));
    CHECK(recording.kernel.opened.at(0).wants_kernel());
    CHECK(contains(recording.said(), "no counter") == !has_counters);
  }
}

TEST_CASE("perf recorder: an old kernel is asked only for what it knows, and files give the build ids", "[record]") {
  Sandbox box;
  const std::string program = box.write("program", elf_with_notes(8, build_id_note("abcd")));
  PerfRecording recording;
  recording.kernel.rule = [](const OpenedEvent& event) {
    return event.read_format != 0 || event.wants_build_ids() ? std::errc::invalid_argument : std::errc{};
  };
  recording.kernel.mappings = {{0x1000, 0x1000, 0, 8, 1, 42, "r-xp", program},
                               {0x2000, 0x1000, 0, 8, 1, 42, "rw-p", program},
                               {0x3000, 0x1000, 0x5000, 0, 1, 7, "r-xs", "/memfd:doublemapper (deleted)"}};
  recording.attach();
  CHECK(recording.build_ids() == std::map<std::string, std::string>{{program, "abcd"}});
  const std::vector<std::string> mappings = recording.records_of(10);
  REQUIRE(mappings.size() == 2);
  CHECK(ByteCursor(mappings[0]).at(64).c_string() == program);
  CHECK(ByteCursor(mappings[1]).at(64).c_string() == "//anon");
  CHECK(ByteCursor(mappings[1]).at(8).u64() == 0x3000);
}

TEST_CASE("perf recorder: a refusal names what to change, and the command is not started", "[record]") {
  Sandbox box;
  const auto refusal = [&](std::errc error, int paranoia, const record::Sampling& sampling = {}) {
    PerfRecording recording;
    recording.sampling = sampling;
    recording.kernel.facts = {"box", "6.1.0", "s390x", 1, 1, paranoia, 1000};
    recording.kernel.rule = [error](const OpenedEvent&) { return error; };
    try {
      recording.launch("touch " + box.path("ran"));
    } catch (const Error& thrown) {
      return thrown.message();
    }
    return std::string();
  };
  CHECK_THAT(refusal(std::errc::permission_denied, 4),
             has("kernel.perf_event_paranoid is 4") && has("sysctl kernel.perf_event_paranoid=1"));
  CHECK_THAT(refusal(std::errc::operation_not_permitted, 2), has("seccomp") && has("--cap-add PERFMON"));
  CHECK_THAT(refusal(std::errc::function_not_supported, 2), has("no perf events") && has("--cap-add PERFMON"));
  CHECK_THAT(refusal(std::errc::invalid_argument, 2), has("Linux 4.3"));
  CHECK_THAT(refusal({}, 2, {.frequency = 1001}), has("perf_event_max_sample_rate, which is 1000"));
  CHECK_THAT(refusal({}, 2, {.copies_stacks = true}), has("this is s390x"));
  CHECK(box.names().empty());
}

TEST_CASE("perf recorder: each lost record is counted once", "[record]") {
  PerfRecording recording;
  recording.kernel.records = kernel_record(2, ByteWriter().u64(1).u64(30));
  recording.kernel.lost = 42;
  recording.launch();
  const std::vector<std::string> losses = recording.records_of(2);
  REQUIRE(losses.size() == 2);
  CHECK(ByteCursor(losses[0]).at(8).u64() == 30);
  CHECK(ByteCursor(losses[1]).at(8).u64() == 12);
}

TEST_CASE("perf recorder: only the used part of a copied stack is written", "[record]") {
  const auto sample = [](std::size_t size, std::size_t used) {
    ByteWriter body;
    body.bytes(std::string(48, 'f')).u64(1).u64(0xFFFF).u64(2).bytes(std::string(std::size_t{20} * 8, 'r'));
    body.u64(size).bytes(std::string(size, 's'));
    return size == 0 ? body : body.u64(used);
  };
  PerfRecording recording;
  recording.sampling.copies_stacks = true;
  const ByteWriter of_kernel_thread = ByteWriter().bytes(std::string(48, 'f')).u64(0).u64(0).u64(0);
  for (const ByteWriter& body : {sample(512, 20), sample(512, 512), sample(512, 0), of_kernel_thread})
    recording.kernel.records += kernel_record(9, body);
  CHECK_FALSE(recording.launch().gave_no_samples);
  CHECK(recording.records_of(9) ==
        std::vector{sample(24, 20).str(), sample(512, 512).str(), sample(0, 0).str(), of_kernel_thread.str()});
}

TEST_CASE("perf recorder: a path that held two programs has no build id in the table", "[record]") {
  PerfRecording recording;
  recording.kernel.records = mapping_with_id("/a", "1111") + mapping_with_id("/b", "2222") +
                             mapping_with_id("/a", "3333") + mapping_with_id("/a", "1111") +
                             mapping_with_id("/b", "2222");
  recording.launch();
  CHECK(recording.build_ids() == std::map<std::string, std::string>{{"/b", "2222"}});
  CHECK(recording.records_of(10).size() == 5);
}

TEST_CASE("perf recorder: a thread that starts while it attaches is sampled once", "[record]") {
  constexpr std::int64_t pid = MockKernel::no_pid;
  PerfRecording recording;
  recording.kernel.listings = {{{pid, pid}}, {{pid, pid}, {pid, 11}, {pid, 12}, {pid, 13}, {pid + 1, 14}}};
  recording.kernel.records = kernel_record(7, ByteWriter().u32(pid).u32(pid).u32(11).u32(pid).u64(0));
  recording.kernel.refused_threads = {{13, std::errc::no_such_process}, {14, std::errc::permission_denied}};
  recording.attach();
  CHECK(recording.kernel.followed == std::vector<std::int64_t>{pid, 12});
  CHECK(recording.records_of(7).size() == 1);
  REQUIRE(recording.diagnostics.first_damage() != nullptr);
  CHECK_THAT(recording.said(), has("could not record 1 of") && has("process 5000001"));

  PerfRecording foreign;
  foreign.kernel.refused_threads = {{pid, std::errc::permission_denied}};
  CHECK_THROWS_WITH(foreign.attach(), has("process 5000000: ") && has("user that it belongs to"));
  CHECK(foreign.file.empty());
}

TEST_CASE("perf recorder: a command fails only by itself, and outlives a full disk", "[record]") {
  CHECK(PerfRecording().launch("exit 7").failed_status == 7);

  PerfRecording timed;
  timed.settings.duration = 10'000'000;
  const record::Outcome outcome = timed.launch("exec sleep 60");
  CHECK_FALSE(outcome.failed_status);
  CHECK(outcome.cpu_time.has_value());
  CHECK_THAT(timed.said(), has("told to end"));

  Sandbox box;
  PerfRecording full;
  full.settings.write = [](std::string_view) { throw Error("no space"); };
  CHECK_THROWS_WITH(full.launch("sleep 0.1; touch " + box.path("done")), has("no space"));
  CHECK(box.names() == std::vector<std::string>{"done"});
}

TEST_CASE("perf recorder: a build id is read from either class of ELF file, and never from a cut one", "[record]") {
  Sandbox box;
  const std::string other_note = ByteWriter().u32(3).u32(5).u32(3).bytes("Go").u16(0).u64(1).str();
  for (const std::size_t word : {std::size_t{4}, std::size_t{8}}) {
    const std::string elf = elf_with_notes(word, other_note + build_id_note("12345678"));
    CHECK(record::build_id_of(File::open(box.write("whole", elf))) == "12345678");
    for (std::size_t size = 0; size < elf.size(); ++size)
      CHECK(record::build_id_of(File::open(box.write("cut", elf.substr(0, size)))).empty());
  }
}

TEST_CASE("perf recorder: the options of one recorder are refused with the other", "[record]") {
  Sandbox box;
  for (const char* const options : {"--frequency 99", "--call-graph fp", "--recorder perf --events gc",
                                    "--recorder perf --metric alloc", "--recorder perf --frequency 0"}) {
    CAPTURE(options);
    CHECK(box.run(std::string("t2s record ").append(options).append(" -- touch ran")).status == 2);
  }
  CHECK(box.names().empty());
  CHECK_THAT(box.run("t2s record -- true").err, has("--recorder perf"));
}

}  // namespace t2s::test
