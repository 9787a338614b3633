// Writes perf.data in each of its forms. It shares no code with the reader.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <map>
#include <string>
#include <utility>
#include <vector>

namespace t2s::test {

// Bits of sample_type.
enum PerfField : std::uint32_t {
  perf_ip = 1U << 0,
  perf_tid = 1U << 1,
  perf_time = 1U << 2,
  perf_addr = 1U << 3,
  perf_read = 1U << 4,
  perf_chain = 1U << 5,
  perf_id = 1U << 6,
  perf_cpu = 1U << 7,
  perf_period = 1U << 8,
  perf_stream = 1U << 9,
  perf_raw = 1U << 10,
  perf_branches = 1U << 11,
  perf_registers = 1U << 12,
  perf_stack = 1U << 13,
  perf_weight = 1U << 14,
  perf_identifier = 1U << 16,
};
constexpr std::uint64_t usual_perf_fields = perf_ip | perf_tid | perf_time | perf_chain | perf_period;
constexpr std::uint64_t perf_kernel_mark = ~std::uint64_t{127};
constexpr std::uint64_t perf_user_mark = ~std::uint64_t{511};

struct PerfEvent {
  std::string name = "cpu-clock";
  std::uint32_t type = 1;
  std::uint64_t config = 0;
  std::uint64_t fields = usual_perf_fields;
  std::uint64_t period = 1000;
  std::uint64_t flags = 0;
  std::uint64_t read_format = 0;
  std::uint64_t branch_format = 0;
  std::uint64_t registers = 0;
  std::uint16_t most_frames = 0;
};

struct PerfSample {
  std::uint64_t time = 1;
  std::vector<std::uint64_t> chain{};  // the leaf first
  std::uint64_t period = 1000;
  std::int32_t pid = 10;
  std::int32_t tid = 10;
  std::size_t event = 0;
  bool in_kernel = false;
  std::string raw{};
  std::vector<std::uint64_t> counters{};  // one for each event
  std::vector<std::uint64_t> registers{};
  std::vector<std::uint64_t> stack{};
};

struct PerfMapping {
  std::string path;
  std::uint64_t start = 0;
  std::uint64_t size = 0x1000;
  std::int32_t pid = 10;  // -1 is the kernel
  std::uint64_t time = 0;
  std::uint64_t file_offset = 0;
  std::uint64_t inode = 0;
  std::string build_id{};  // as bytes
};

struct EmbeddedSymbol {
  std::uint64_t address;
  std::uint32_t size;
  std::string name;
};

class PerfDataBuilder {
 public:
  explicit PerfDataBuilder(std::vector<PerfEvent> events = {PerfEvent{}}) : events_(std::move(events)) {}
  // Without this, GCC cannot tell a list of one event from a builder to copy.
  PerfDataBuilder(std::initializer_list<PerfEvent> events) : events_(events) {}

  PerfDataBuilder& sample(const PerfSample& sample);
  PerfDataBuilder& map(const PerfMapping& mapping);
  PerfDataBuilder& name(std::int32_t pid, std::int32_t tid, const std::string& name, std::uint64_t time = 0);
  PerfDataBuilder& fork(std::int32_t pid, std::int32_t tid, std::int32_t parent, std::uint64_t time);
  PerfDataBuilder& exit(std::int32_t pid, std::int32_t tid, std::uint64_t time);
  PerfDataBuilder& switched(std::int32_t tid, std::uint64_t time, bool out, bool preempted = false);
  // A record of the kernel, which gets the ids and the time at its end.
  PerfDataBuilder& side_record(std::uint32_t type, const std::string& body, std::uint64_t time, std::uint16_t misc = 0,
                               std::int32_t pid = 10, std::int32_t tid = 10);
  PerfDataBuilder& record(std::uint32_t type, const std::string& body = {}, std::uint16_t misc = 0);
  PerfDataBuilder& finish_round() { return record(68); }

  PerfDataBuilder& feature(int number, std::string bytes);
  PerfDataBuilder& text_feature(int number, const std::string& text);
  PerfDataBuilder& tracepoint_format(const std::string& system, const std::string& format);
  // As simpleperf stores them, for an ELF file whose addresses are its offsets.
  PerfDataBuilder& symbols(const std::string& path, const std::vector<EmbeddedSymbol>& symbols, bool protobuf = false);

  // Replaces the records so far by compressed ones, each with `piece` bytes of the stream.
  PerfDataBuilder& compress(std::size_t piece, bool aligned);
  // Removes the records so far, for the files of a folder.
  std::string take_records();

  [[nodiscard]] std::string file() const;
  // What a recorder leaves that is killed.
  [[nodiscard]] std::string unfinished_file() const;
  [[nodiscard]] std::string pipe() const;

  std::uint32_t attribute_size = 128;

 private:
  [[nodiscard]] std::string attribute(const PerfEvent& event) const;
  [[nodiscard]] std::map<int, std::string> all_features() const;
  [[nodiscard]] std::string file_start(std::uint64_t size_of_records) const;

  std::vector<PerfEvent> events_;
  std::string records_;
  std::map<int, std::string> features_;
};

struct JitLoad {
  std::uint64_t time;
  std::uint64_t address;
  std::uint64_t size;
  std::string name;  // empty to move the function before it here
};
std::string build_jit_dump(const std::vector<JitLoad>& loads);

// The format file of sched:sched_switch with this id, and a payload that fits it.
std::string switch_format(int id);
std::string switch_payload(std::int32_t previous_tid, std::uint32_t state, std::int32_t next_tid);

// Two processes with named code, two events and a wait.
PerfDataBuilder perf_data_specimen();

}  // namespace t2s::test
