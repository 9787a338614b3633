#include "perf_data_builder.hpp"

#include <zstd.h>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::test {
namespace {

constexpr std::uint64_t first_event_id = 100;

std::string padded_name(std::string text) {
  text.resize(text.size() / 8 * 8 + 8);
  return text;
}

std::string sized_name(const std::string& text) {
  return ByteWriter().u32(padded_name(text).size()).bytes(padded_name(text)).str();
}

std::string perf_record(std::uint32_t type, const std::string& body, std::uint16_t misc = 0) {
  return ByteWriter().u32(type).u16(misc).u16(8 + body.size()).bytes(body).str();
}

std::string perf_words(const std::vector<std::uint64_t>& values) {
  ByteWriter out;
  for (const std::uint64_t value : values) out.u64(value);
  return out.str();
}

std::string task_ids(std::int32_t first, std::int32_t second) {
  return ByteWriter().u32(static_cast<std::uint32_t>(first)).u32(static_cast<std::uint32_t>(second)).str();
}

std::string message_field(std::uint32_t tag, const std::string& bytes) {
  return ByteWriter().u8(tag << 3 | 2).varint(bytes.size()).bytes(bytes).str();
}

}  // namespace

PerfDataBuilder& PerfDataBuilder::record(std::uint32_t type, const std::string& body, std::uint16_t misc) {
  records_ += perf_record(type, body, misc);
  return *this;
}

PerfDataBuilder& PerfDataBuilder::sample(const PerfSample& sample) {
  const PerfEvent& event = events_.at(sample.event);
  const auto has = [&](PerfField field) { return (event.fields & field) != 0; };
  const std::uint64_t id = first_event_id + sample.event;
  ByteWriter out;
  if (has(perf_identifier)) out.u64(id);
  if (has(perf_ip)) out.u64(sample.chain.empty() ? 0 : sample.chain.front());
  if (has(perf_tid)) out.bytes(task_ids(sample.pid, sample.tid));
  if (has(perf_time)) out.u64(sample.time);
  if (has(perf_addr)) out.u64(0xDA7A);
  if (has(perf_id)) out.u64(id);
  if (has(perf_stream)) out.u64(7);
  if (has(perf_cpu)) out.u64(1);
  if (has(perf_period)) out.u64(sample.period);
  if (has(perf_read)) {  // a group, with the time enabled, ids and lost samples
    out.u64(sample.counters.size()).u64(5);
    for (std::size_t index = 0; index < sample.counters.size(); ++index)
      out.u64(sample.counters[index]).u64(first_event_id + index).u64(0);
  }
  if (has(perf_chain)) {
    out.u64(sample.chain.size() + 1).u64(sample.in_kernel ? perf_kernel_mark : perf_user_mark);
    out.bytes(perf_words(sample.chain));
  }
  if (has(perf_raw)) {
    const std::string raw = padded_name(sample.raw) + "    ";
    out.u32(raw.size()).bytes(raw);
  }
  if (has(perf_branches)) out.u64(1).bytes(std::string((event.branch_format >> 17 & 1) != 0 ? 32 : 24, 'b'));
  if (has(perf_registers)) out.u64(sample.registers.empty() ? 0 : 2).bytes(perf_words(sample.registers));
  if (has(perf_stack))
    out.u64(8 * sample.stack.size() + 16).bytes(perf_words(sample.stack)).u64(1).u64(1).u64(8 * sample.stack.size());
  if (has(perf_weight)) out.u64(9);
  return record(9, out.str(), sample.in_kernel ? 1 : 2);
}

PerfDataBuilder& PerfDataBuilder::side_record(std::uint32_t type, const std::string& body, std::uint64_t time,
                                              std::uint16_t misc, std::int32_t pid, std::int32_t tid) {
  const auto has = [&](PerfField field) { return (events_.front().fields & field) != 0; };
  ByteWriter out;
  out.bytes(body);
  if (has(perf_tid)) out.bytes(task_ids(pid, tid));
  if (has(perf_time)) out.u64(time);
  if (has(perf_id)) out.u64(first_event_id);
  if (has(perf_stream)) out.u64(7);
  if (has(perf_cpu)) out.u64(1);
  if (has(perf_identifier)) out.u64(first_event_id);
  return record(type, out.str(), misc);
}

PerfDataBuilder& PerfDataBuilder::map(const PerfMapping& mapping) {
  std::string identity = mapping.build_id.empty()
                             ? perf_words({0, mapping.inode})
                             : ByteWriter().u32(mapping.build_id.size()).bytes(mapping.build_id).str();
  identity.resize(24);
  ByteWriter out;
  out.bytes(task_ids(mapping.pid, mapping.pid)).u64(mapping.start).u64(mapping.size).u64(mapping.file_offset);
  out.bytes(identity).u32(5).u32(2).bytes(padded_name(mapping.path));
  const int misc = (mapping.pid == -1 ? 1 : 2) | (mapping.build_id.empty() ? 0 : 1 << 14);
  return side_record(10, out.str(), mapping.time, static_cast<std::uint16_t>(misc), mapping.pid, mapping.pid);
}

PerfDataBuilder& PerfDataBuilder::name(std::int32_t pid, std::int32_t tid, const std::string& name,
                                       std::uint64_t time) {
  return side_record(3, task_ids(pid, tid) + padded_name(name), time, 0, pid, tid);
}

PerfDataBuilder& PerfDataBuilder::fork(std::int32_t pid, std::int32_t tid, std::int32_t parent, std::uint64_t time) {
  return side_record(7, task_ids(pid, parent) + task_ids(tid, parent) + perf_words({time}), time, 0, parent, parent);
}

PerfDataBuilder& PerfDataBuilder::exit(std::int32_t pid, std::int32_t tid, std::uint64_t time) {
  return side_record(4, task_ids(pid, 1) + task_ids(tid, 1) + perf_words({time}), time, 0, pid, tid);
}

PerfDataBuilder& PerfDataBuilder::switched(std::int32_t tid, std::uint64_t time, bool out, bool preempted) {
  return side_record(14, {}, time, static_cast<std::uint16_t>((out ? 1 << 13 : 0) | (preempted ? 1 << 14 : 0)), 10,
                     tid);
}

PerfDataBuilder& PerfDataBuilder::feature(int number, std::string bytes) {
  features_[number] = std::move(bytes);
  return *this;
}

PerfDataBuilder& PerfDataBuilder::text_feature(int number, const std::string& text) {
  return feature(number, sized_name(text));
}

PerfDataBuilder& PerfDataBuilder::tracepoint_format(const std::string& system, const std::string& format) {
  ByteWriter out;
  out.bytes("\x17\x08\x44tracing0.6").u8(0).u8(0).u8(8).u32(4096);
  out.bytes("header_page").u8(0).u64(1).u8('p').bytes("header_event").u8(0).u64(1).u8('e').u32(0);
  out.u32(1).bytes(system).u8(0).u32(1).u64(format.size()).bytes(format);
  return feature(1, out.str());
}

PerfDataBuilder& PerfDataBuilder::symbols(const std::string& path, const std::vector<EmbeddedSymbol>& symbols,
                                          bool protobuf) {
  const int type = path.starts_with('[') ? 0 : 2;
  ByteWriter out;
  if (protobuf) {
    out.bytes(message_field(1, path)).u8(2 << 3).u8(static_cast<std::uint64_t>(type)).bytes(message_field(6, {}));
    for (const auto& [address, size, name] : symbols)
      out.bytes(message_field(
          4, ByteWriter().u8(1 << 3).varint(address).u8(2 << 3).varint(size).str() + message_field(3, name)));
  } else {
    out.bytes(path).u8(0).u32(static_cast<std::uint64_t>(type)).u64(0).u32(symbols.size());
    for (const auto& [address, size, name] : symbols) out.u64(address).u32(size).bytes(name).u8(0);
    if (type != 0) out.u64(0);
  }
  features_[protobuf ? 132 : 128] += ByteWriter().u32(out.str().size()).bytes(out.str()).str();
  return *this;
}

PerfDataBuilder& PerfDataBuilder::compress(std::size_t piece, bool aligned) {
  const std::string plain = take_records();
  std::string packed(ZSTD_compressBound(plain.size()), '\0');
  packed.resize(ZSTD_compress(packed.data(), packed.size(), plain.data(), plain.size(), 1));
  for (std::size_t at = 0; at < packed.size(); at += piece) {
    const std::string part = packed.substr(at, piece);
    record(aligned ? 83 : 81, aligned ? perf_words({part.size()}) + padded_name(part) : part);
  }
  return *this;
}

std::string PerfDataBuilder::take_records() { return std::exchange(records_, {}); }

std::string PerfDataBuilder::attribute(const PerfEvent& event) const {
  constexpr std::uint64_t sample_id_all = 1U << 18;
  constexpr std::uint64_t exclude_guest = 1U << 20;
  ByteWriter out;
  out.u32(event.type).u32(attribute_size).u64(event.config).u64(event.period).u64(event.fields).u64(event.read_format);
  out.u64(event.flags | sample_id_all | exclude_guest)
      .u64(0)
      .u64(0)
      .u64(0)
      .u64(event.branch_format)
      .u64(event.registers);
  out.u32(0).u32(1).u64(0).u32(0).u16(event.most_frames).u16(0);
  std::string bytes = out.str();
  bytes.resize(attribute_size, '\x7F');
  return bytes;
}

std::map<int, std::string> PerfDataBuilder::all_features() const {
  ByteWriter names;
  names.u32(events_.size()).u32(attribute_size);
  for (std::size_t index = 0; index < events_.size(); ++index)
    names.bytes(attribute(events_[index])).u32(1).bytes(sized_name(events_[index].name)).u64(first_event_id + index);
  std::map<int, std::string> features = features_;
  features.emplace(12, names.str());
  return features;
}

std::string PerfDataBuilder::file_start(std::uint64_t size_of_records) const {
  constexpr std::uint64_t header_size = 104;
  const std::uint64_t table = header_size + 8 * events_.size();
  const std::uint64_t table_size = (attribute_size + 16) * events_.size();
  std::string bits(32, '\0');
  for (const auto& [number, bytes] : all_features()) {
    char& byte = bits.at(static_cast<std::size_t>(number / 8));
    byte = static_cast<char>(byte | 1 << number % 8);
  }
  ByteWriter out;
  out.bytes("PERFILE2").u64(header_size).u64(attribute_size + 16).u64(table).u64(table_size);
  out.u64(table + table_size).u64(size_of_records).u64(0).u64(0).bytes(bits);
  for (std::size_t index = 0; index < events_.size(); ++index) out.u64(first_event_id + index);
  for (std::size_t index = 0; index < events_.size(); ++index)
    out.bytes(attribute(events_[index])).u64(header_size + 8 * index).u64(8);
  return out.str();
}

std::string PerfDataBuilder::unfinished_file() const { return file_start(0) + records_; }

std::string PerfDataBuilder::file() const {
  const std::map<int, std::string> features = all_features();
  ByteWriter out;
  out.bytes(file_start(records_.size())).bytes(records_);
  std::uint64_t offset = out.str().size() + 16 * features.size();
  for (const auto& [number, bytes] : features) {
    out.u64(offset).u64(bytes.size());
    offset += bytes.size();
  }
  for (const auto& [number, bytes] : features) out.bytes(bytes);
  return out.str();
}

std::string PerfDataBuilder::pipe() const {
  ByteWriter out;
  out.bytes("PERFILE2").u64(16);
  for (std::size_t index = 0; index < events_.size(); ++index)
    out.bytes(perf_record(64, attribute(events_[index]) + perf_words({first_event_id + index})));
  for (const auto& [number, bytes] : all_features()) {
    if (number == 1) {
      out.bytes(perf_record(66, perf_words({bytes.size()}))).bytes(bytes);
    } else {
      out.bytes(perf_record(80, perf_words({static_cast<std::uint64_t>(number)}) + bytes));
    }
  }
  return out.str() + records_;
}

std::string build_jit_dump(const std::vector<JitLoad>& loads) {
  ByteWriter out;
  out.bytes("DTiJ").u32(1).u32(40).u32(62).u32(0).u32(10).u64(0).u64(0);
  std::uint64_t index = 0;
  for (const auto& [time, address, size, name] : loads) {
    ByteWriter body;
    body.bytes(task_ids(10, 10)).u64(address);
    if (name.empty()) {
      body.u64(0).u64(address).u64(size).u64(index);
    } else {
      body.u64(address).u64(size).u64(++index).bytes(name).u8(0).bytes(std::string(size, '\x90'));
    }
    out.u32(name.empty() ? 1 : 0).u32(16 + body.str().size()).u64(time).bytes(body.str());
  }
  return out.str();
}

std::string switch_format(int id) {
  return formatted("name: sched_switch\nID: {}\nformat:\n", id) +
         "\tfield:pid_t prev_pid;\toffset:8;\tsize:4;\tsigned:1;\n"
         "\tfield:long prev_state;\toffset:16;\tsize:8;\tsigned:1;\n"
         "\tfield:pid_t next_pid;\toffset:24;\tsize:4;\tsigned:1;\n\n"
         R"(print fmt: "%s", __print_flags(REC->prev_state, "|", { 0x0001, "S" }, { 2, "D" }, { 64, "x" }) : "R")";
}

std::string switch_payload(std::int32_t previous_tid, std::uint32_t state, std::int32_t next_tid) {
  return ByteWriter().u64(0).bytes(task_ids(previous_tid, 120)).u64(state).bytes(task_ids(next_tid, 120)).str();
}

PerfDataBuilder perf_data_specimen() {
  constexpr std::uint64_t kernel = 0xFFFFFFFF81000000;
  const std::uint64_t fields = usual_perf_fields | perf_identifier | perf_cpu;
  PerfDataBuilder data(
      {{.fields = fields}, {.name = "", .type = 2, .config = 300, .fields = fields | perf_raw, .period = 1}});
  data.text_feature(5, "6.1.0").tracepoint_format("sched", switch_format(300));
  data.symbols("/bin/app", {{0x100, 0x100, "main"}, {0x200, 0x100, "_Z4worki"}});
  data.symbols("[kernel.kallsyms]", {{kernel + 0x100, 0x100, "schedule"}}, true);
  data.map({.path = "[kernel.kallsyms]_text", .start = kernel, .pid = -1, .file_offset = kernel});
  data.name(10, 10, "app").map({"/bin/app", 0x400000});
  data.sample({1000, {0x400210, 0x400110}}).fork(11, 11, 10, 1500).finish_round();
  data.sample({.time = 2000,
               .chain = {kernel + 0x110, perf_user_mark, 0x400120},
               .period = 1,
               .event = 1,
               .in_kernel = true,
               .raw = switch_payload(10, 1, 11)});
  data.sample({.time = 3000, .chain = {0x400130}, .pid = 11, .tid = 11}).exit(11, 11, 4000).finish_round();
  data.sample({7000, {0x400220, 0x400110}});
  return data;
}

}  // namespace t2s::test
