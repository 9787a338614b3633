// The numbers of the perf.data format. They are from the kernel's include/uapi/linux/perf_event.h and
// tools/perf/Documentation/perf.data-file-format.txt, and from simpleperf's record_file_format.h.
#pragma once

#include <bit>
#include <cstdint>
#include <string_view>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::perf {

enum class RecordType : std::uint32_t {  // NOLINT(performance-enum-size): a file may hold any 32-bit number
  // The kernel writes these.
  mmap = 1,
  lost = 2,
  comm = 3,
  exit = 4,
  fork = 7,
  sample = 9,
  mmap2 = 10,
  lost_samples = 13,
  context_switch = 14,
  context_switch_cpu_wide = 15,
  kernel_symbol = 17,
  // perf adds these.
  attribute = 64,
  tracing_data = 66,
  build_id = 67,
  finished_round = 68,
  hardware_trace_info = 70,
  hardware_trace = 71,
  event_update = 78,
  feature = 80,
  compressed = 81,
  compressed_aligned = 83,
  // simpleperf adds these.
  simpleperf_first = 32768,
  simpleperf_event_ids = 32774,
  simpleperf_tracing_data = 32777,
};

//   u32 type, u16 misc, u16 size of the whole record
constexpr std::size_t record_header_size = 8;

struct Record {
  RecordType type{};
  std::uint16_t misc = 0;
  std::string_view body{};
  // Where the record stands in its file. For one that was compressed, that is where the compressed record stands.
  std::uint64_t offset = 0;

  [[nodiscard]] ByteCursor bytes() const { return ByteCursor(body, offset + record_header_size); }
  [[nodiscard]] bool is_from_kernel() const { return type < RecordType::attribute; }
};

struct RecordFrame {
  RecordType type{};
  std::uint16_t misc = 0;
  std::size_t size = 0;
};

// Throws if these bytes, which stand at `offset` in their file, cannot be the start of a record.
inline RecordFrame read_record_frame(std::string_view bytes, std::uint64_t offset) {
  constexpr std::uint32_t last_possible_type = 0xFFFF;
  ByteCursor header(bytes, offset);
  const std::uint32_t type = header.u32();
  RecordFrame frame{.type = static_cast<RecordType>(type), .misc = header.u16(), .size = header.u16()};
  // simpleperf's own records keep the high half of their size in place of `misc`.
  if (frame.type >= RecordType::simpleperf_first) frame.size += std::size_t{frame.misc} << 16;
  if (type == 0 || type > last_possible_type || frame.size < record_header_size || frame.size > limits::block_bytes)
    ByteCursor(bytes, offset).fail("these bytes are no record, so nothing after them can be read");
  return frame;
}

// The low bits of a record's `misc` say what the CPU was running.
enum class CpuMode : std::uint8_t { unknown, kernel, user, hypervisor, guest_kernel, guest_user };
constexpr CpuMode cpu_mode_of(const Record& record) {
  const unsigned mode = record.misc & 7U;
  return mode <= static_cast<unsigned>(CpuMode::guest_user) ? static_cast<CpuMode>(mode) : CpuMode::unknown;
}

// The high bits mean something else in each type of record.
namespace misc {
constexpr std::uint16_t mapping_is_data = 1U << 13;
constexpr std::uint16_t mapping_has_build_id = 1U << 14;
constexpr std::uint16_t fork_was_made_up = 1U << 13;  // for a process that ran before the recording began
constexpr std::uint16_t switch_out = 1U << 13;
constexpr std::uint16_t switch_preempted = 1U << 14;
constexpr std::uint16_t build_id_has_size = 1U << 15;
constexpr std::uint16_t dropped_by_filter = 1U << 15;
}  // namespace misc

// The bits of perf_event_attr::sample_type, which say what an event's samples hold.
namespace field {
constexpr std::uint64_t ip = 1U << 0;
constexpr std::uint64_t tid = 1U << 1;
constexpr std::uint64_t time = 1U << 2;
constexpr std::uint64_t data_address = 1U << 3;
constexpr std::uint64_t counters = 1U << 4;
constexpr std::uint64_t call_chain = 1U << 5;
constexpr std::uint64_t id = 1U << 6;
constexpr std::uint64_t cpu = 1U << 7;
constexpr std::uint64_t period = 1U << 8;
constexpr std::uint64_t stream_id = 1U << 9;
constexpr std::uint64_t raw = 1U << 10;
constexpr std::uint64_t branches = 1U << 11;
constexpr std::uint64_t user_registers = 1U << 12;
constexpr std::uint64_t user_stack = 1U << 13;
constexpr std::uint64_t identifier = 1U << 16;
}  // namespace field

// The bits of perf_event_attr::read_format, which say what comes with the value of a counter.
namespace counter_field {
constexpr std::uint64_t time_enabled = 1U << 0;
constexpr std::uint64_t time_running = 1U << 1;
constexpr std::uint64_t id = 1U << 2;
constexpr std::uint64_t group = 1U << 3;
constexpr std::uint64_t lost = 1U << 4;
}  // namespace counter_field

// The size of these fields together, where each takes eight bytes.
constexpr std::size_t bytes_for(std::uint64_t fields) { return 8 * static_cast<std::size_t>(std::popcount(fields)); }

// The optional sections that follow the records of a file. A pipe carries each in a record.
enum class Feature : std::uint8_t {
  tracing_data = 1,
  build_ids = 2,
  host_name = 3,
  os_release = 4,
  version = 5,
  architecture = 6,
  event_names = 12,
  hardware_trace = 18,
  folder_format = 24,
  clock_data = 29,
  simpleperf_files = 128,
  simpleperf_facts = 129,
  simpleperf_files_as_protobuf = 132,
  simpleperf_first_mappings = 134,
};

// Names are padded with zeros to a multiple of eight bytes.
constexpr std::string_view text_before_zero(std::string_view bytes) { return bytes.substr(0, bytes.find('\0')); }

// Process and thread ids are signed, and -1 stands for none.
inline std::int64_t read_task_id(ByteCursor& bytes) { return static_cast<std::int32_t>(bytes.u32()); }

}  // namespace t2s::perf
