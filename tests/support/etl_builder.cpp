#include "etl_builder.hpp"

#include <algorithm>
#include <optional>
#include <utility>

namespace t2s::test {
namespace {

constexpr std::size_t buffer_header_size = 72;

std::string guid(std::uint32_t first, std::uint16_t second, std::uint16_t third,
                 std::initializer_list<std::uint8_t> rest) {
  ByteWriter bytes;
  bytes.u32(first).u16(second).u16(third);
  for (const std::uint8_t byte : rest) bytes.u8(byte);
  return bytes.str();
}

void append_length(std::size_t length, std::string& out, std::optional<std::size_t>& shared_byte) {
  if (length < 10) return;
  const std::size_t half = std::min<std::size_t>(length - 10, 15);
  if (shared_byte) {
    out[*shared_byte] = static_cast<char>(static_cast<std::uint8_t>(out[*shared_byte]) | half << 4);
    shared_byte.reset();
  } else {
    shared_byte = out.size();
    out += static_cast<char>(half);
  }
  if (half < 15) return;
  out += length - 25 < 255 ? ByteWriter().u8(length - 25).str() : ByteWriter().u8(255).u16(length - 3).str();
}

}  // namespace

std::string compress_xpress(std::string_view bytes) {
  std::string out;
  std::optional<std::size_t> shared_byte;
  std::size_t at = 0;
  for (bool ended = false; !ended;) {
    const std::size_t flags_offset = out.size();
    out.append(4, '\0');
    std::uint32_t flags = 0;
    for (int item = 0; item < 32; ++item) {
      flags <<= 1;
      const std::size_t window = at - std::min<std::size_t>(at, 8192);
      const std::size_t found = at == 0 || at + 3 > bytes.size()
                                    ? std::string_view::npos
                                    : bytes.substr(window).rfind(bytes.substr(at, 3), at - window - 1);
      ended = ended || at == bytes.size();
      if (!ended && found == std::string_view::npos) {
        out += bytes[at++];
        continue;
      }
      flags |= 1;
      if (ended) continue;
      std::size_t length = 3;
      while (at + length < bytes.size() && length < 60'000 && bytes[window + found + length] == bytes[at + length])
        ++length;
      out += ByteWriter().u16((at - window - found - 1) << 3 | std::min<std::size_t>(length - 3, 7)).str();
      append_length(length, out, shared_byte);
      at += length;
    }
    out.replace(flags_offset, 4, ByteWriter().u32(flags).str());
  }
  return out;
}

EtlBuilder& EtlBuilder::at(std::uint64_t time) {
  now_ = time;
  return *this;
}

EtlBuilder& EtlBuilder::on_cpu(std::uint16_t cpu) {
  cpu_ = cpu;
  return *this;
}

// Each kind of clock runs at another rate.
std::uint64_t EtlBuilder::ticks(std::uint64_t time) const {
  if (layout_.clock_type == 1) return 777'000 + time * 4;
  return 777'000 + time * (layout_.clock_type == 2 ? 10 : 3000);
}

std::string EtlBuilder::pointers(const Addresses& addresses) const {
  ByteWriter bytes;
  for (const std::uint64_t address : addresses) bytes.number(address, layout_.pointer_size);
  return bytes.str();
}

EtlBuilder& EtlBuilder::add(std::string event) {
  event.resize((event.size() + 7) / 8 * 8);
  if (buffer_header_size + areas_[cpu_].size() + event.size() > layout_.buffer_size) flush(cpu_);
  areas_[cpu_] += event;
  return *this;
}

EtlBuilder& EtlBuilder::kernel(unsigned group, unsigned opcode, const std::string& payload) {
  ByteWriter event;
  event.u16(group == 3 ? 4 : 2)
      .u8(layout_.pointer_size == 8 ? 17 : 16)
      .u8(0xC0)
      .u16(16 + payload.size())
      .u8(opcode)
      .u8(group);
  return add(event.u64(ticks(now_)).bytes(payload).str());
}

EtlBuilder& EtlBuilder::modern(const std::string& provider, std::uint16_t id, std::uint32_t pid, std::uint32_t tid,
                               const std::string& payload) {
  return modern({provider, id, pid, tid, payload});
}

EtlBuilder& EtlBuilder::modern(const ModernEvent& event) {
  ByteWriter rest;
  std::size_t left = event.items.size();
  for (const auto& [kind, data] : event.items) {
    const std::size_t padding = (8 - data.size() % 8) % 8;
    rest.u16(8 + data.size() + padding).u16(kind).u16(--left > 0 ? 1 : 0).u16(data.size()).bytes(data);
    rest.number(0, padding);
  }
  rest.bytes(event.payload);
  ByteWriter header;
  header.u16(80 + rest.str().size()).u8(layout_.pointer_size == 8 ? 19 : 18).u8(0xC0).u32(event.items.empty() ? 0 : 1);
  header.u32(event.tid).u32(event.pid).u64(ticks(now_)).bytes(event.provider).u16(event.id).number(0, 3);
  header.u8(event.opcode).u16(0).u64(0).u64(0).bytes(activity_guid(event.activity));
  return add(header.bytes(rest.str()).str());
}

EtlBuilder& EtlBuilder::classic(const std::string& event_class, unsigned opcode, std::uint32_t pid,
                                const std::string& payload) {
  ByteWriter event;
  event.u16(48 + payload.size()).u8(layout_.pointer_size == 8 ? 20 : 10).u8(0xC0).u32(opcode);
  return add(event.u32(0).u32(pid).u64(ticks(now_)).bytes(event_class).u64(0).bytes(payload).str());
}

EtlBuilder& EtlBuilder::clr(bool rundown, std::uint16_t id, std::uint32_t pid, std::uint32_t tid,
                            const std::string& payload) {
  return modern(rundown ? guid(0xa669021c, 0xc450, 0x4609, {0xa0, 0x35, 0x5a, 0xf5, 0x9a, 0xf4, 0xdf, 0x18})
                        : guid(0xe13c0d23, 0xccbc, 0x4e12, {0x93, 0x1b, 0xd9, 0xcc, 0x2e, 0xee, 0x27, 0xe4}),
                id, pid, tid, payload);
}

EtlBuilder& EtlBuilder::script(std::uint16_t id, std::uint32_t pid, const std::string& payload) {
  return modern(guid(0x57277741, 0x3638, 0x4a4b, {0xbd, 0xba, 0x0a, 0xc6, 0xe4, 0x5d, 0xa5, 0x6c}), id, pid, 0,
                payload);
}

EtlBuilder& EtlBuilder::classic_clr(bool is_method, unsigned opcode, std::uint32_t pid, const std::string& payload) {
  return classic(is_method ? guid(0x3044f61a, 0x99b0, 0x4c21, {0xb2, 0x03, 0xd3, 0x94, 0x23, 0xc7, 0x3b, 0x00})
                           : guid(0xd00792da, 0x07b7, 0x40f5, {0x97, 0xeb, 0x5d, 0x97, 0x4e, 0x05, 0x47, 0x40}),
                 opcode, pid, payload);
}

EtlBuilder& EtlBuilder::process(Opcode opcode, std::uint32_t pid, std::string_view image) {
  ByteWriter payload;
  payload.bytes(pointers({1})).u32(pid).u32(0).u32(0).u32(0).bytes(pointers({1})).u32(0);
  payload.bytes(pointers({1, 0})).u8(1).u8(1).number(5, 6).u32(18);
  return kernel(3, opcode, payload.bytes(image).u8(0).bytes(utf16z(std::string(image) + " --password secret")).str());
}

EtlBuilder& EtlBuilder::thread(Opcode opcode, std::uint32_t pid, std::uint32_t tid, std::string_view name) {
  return kernel(5, opcode,
                ByteWriter()
                    .u32(pid)
                    .u32(tid)
                    .bytes(pointers(Addresses(7)))
                    .u64(0)
                    .bytes(name.empty() ? "" : utf16z(name))
                    .str());
}

EtlBuilder& EtlBuilder::image(Opcode opcode, std::uint32_t pid, std::uint64_t base, std::string_view path) {
  ByteWriter payload;
  payload.bytes(pointers({base, 0x10000}))
      .u32(pid)
      .bytes(std::string(28 + layout_.pointer_size, '\0'))
      .bytes(utf16z(path));
  return kernel(opcode == load ? 3 : 20, opcode, payload.str());
}

EtlBuilder& EtlBuilder::pdb(std::uint32_t pid, std::uint64_t base, std::string_view pdb_guid, std::uint32_t age,
                            std::string_view path) {
  const std::string payload =
      ByteWriter().bytes(pointers({base})).u32(pid).bytes(pdb_guid).u32(age).bytes(path).u8(0).str();
  return classic(guid(0xb3e675d7, 0x2554, 0x4f18, {0x83, 0x0b, 0x27, 0x62, 0x73, 0x25, 0x60, 0xde}), 36, pid, payload);
}

EtlBuilder& EtlBuilder::interval(unsigned opcode, std::uint32_t microseconds) {
  return kernel(15, opcode, ByteWriter().u32(0).u32(microseconds * std::uint64_t{10}).u32(0).str());
}

EtlBuilder& EtlBuilder::sample(std::uint32_t tid, std::uint64_t address, std::uint8_t flags) {
  return kernel(15, 46, ByteWriter().number(address, layout_.pointer_size).u32(tid).u16(1).u8(flags).u8(0).str());
}

EtlBuilder& EtlBuilder::counter_interval(unsigned opcode, std::uint16_t counter, std::uint32_t events,
                                         std::string_view name) {
  return kernel(15, opcode, ByteWriter().u32(counter).u32(events).u32(0).bytes(utf16z(name)).str());
}

EtlBuilder& EtlBuilder::counter_sample(std::uint32_t tid, std::uint64_t address, std::uint16_t counter) {
  return kernel(15, 47, ByteWriter().number(address, layout_.pointer_size).u32(tid).u16(counter).u16(0).str());
}

EtlBuilder& EtlBuilder::context_switch(std::uint32_t from_tid, std::uint32_t to_tid, State from_state) {
  return kernel(5, 36, ByteWriter().u32(to_tid).u32(from_tid).number(0, 6).u8(from_state).u8(0).u64(0).str());
}

EtlBuilder& EtlBuilder::stack(Owner owner, const Addresses& addresses) {
  return kernel(24, 32,
                ByteWriter().u64(ticks(owner.time)).u32(owner.pid).u32(owner.tid).bytes(pointers(addresses)).str());
}

EtlBuilder& EtlBuilder::use_key(Owner owner, bool kernel_half, std::uint64_t key) {
  return kernel(24, kernel_half ? 37 : 38,
                ByteWriter().u64(ticks(owner.time)).u32(owner.pid).u32(owner.tid).bytes(pointers({key})).str());
}

EtlBuilder& EtlBuilder::define_key(std::uint64_t key, const Addresses& addresses) {
  return kernel(24, 35, pointers({key}) + pointers(addresses));
}

EtlBuilder& EtlBuilder::sample_with_stack(std::uint32_t pid, std::uint32_t tid, const Addresses& addresses) {
  return sample(tid, addresses.front()).stack({now_, pid, tid}, addresses);
}

std::string EtlBuilder::buffer(const std::string& area, std::uint16_t cpu, bool is_header) const {
  const bool packs = layout_.compressed && !is_header;
  std::string stored = packs ? compress_xpress(area) : area;
  if (!layout_.compressed) stored.resize(layout_.buffer_size - buffer_header_size, '\xFF');
  ByteWriter bytes;
  bytes.u32(buffer_header_size + stored.size())
      .bytes(std::string(36, '\0'))
      .u16(cpu)
      .u16(0)
      .u32(layout_.compressed ? 3 : 0);
  bytes.u32(buffer_header_size + area.size()).u16(packs ? 0x60 : 0x20).u16(is_header ? 4 : 0).u64(0).u64(0);
  return bytes.bytes(stored).str();
}

std::string EtlBuilder::header_buffer(std::size_t buffer_count) const {
  ByteWriter payload;
  payload.u32(layout_.buffer_size).u8(10).u8(0).u16(0).u32(26100).bytes(std::string(20, '\0'));
  payload.u32(layout_.circular ? 2 : 0).u32(buffer_count).u32(0);
  payload.u32(layout_.pointer_size)
      .u32(layout_.events_lost)
      .u32(3000)
      .bytes(pointers({0, 0}))
      .bytes(std::string(176, '\0'));
  constexpr std::uint64_t start_time = 133'536'836'960'000'000;  // 2024-02-29 12:34:56 UTC
  payload.u64(1).u64(4'000'000).u64(start_time).u32(layout_.clock_type).u32(0);
  payload.bytes(utf16z(layout_.merged ? "Relogger" : "Logger")).bytes(utf16z("out.etl"));
  ByteWriter event;
  event.u16(2)
      .u8(layout_.pointer_size == 8 ? 2 : 1)
      .u8(0xC0)
      .u16(32 + payload.str().size())
      .u16(0)
      .u64(0)
      .u64(ticks(0))
      .u64(0);
  std::string area = event.bytes(payload.str()).str();
  area.resize((area.size() + 7) / 8 * 8);
  return buffer(area, 0, true);
}

void EtlBuilder::flush(std::uint16_t cpu) {
  std::string bytes = buffer(std::exchange(areas_[cpu], {}), cpu, false);
  if (write_) return write_(bytes);
  buffers_.push_back(std::move(bytes));
}

void EtlBuilder::stream_to(std::function<void(const std::string&)> write) {
  write_ = std::move(write);
  write_(header_buffer(0));
}

std::string EtlBuilder::finish() {
  // The highest CPU first, so that the order of the file is not that of time.
  for (; !areas_.empty(); areas_.erase(std::prev(areas_.end()))) flush(areas_.rbegin()->first);
  if (layout_.circular) std::reverse(buffers_.begin(), buffers_.end());
  std::string file = header_buffer(buffers_.size() + 1);
  for (const std::string& bytes : buffers_) file += bytes;
  return file;
}

EtlBuilder small_machine(EtlLayout layout) {
  EtlBuilder trace(layout);
  trace.process(EtlBuilder::alive_at_start, 10, "app.exe").thread(EtlBuilder::alive_at_start, 10, 11);
  trace.image(EtlBuilder::alive_at_start, 0, trace.kernel_base(), "ntoskrnl.exe");
  trace.image(EtlBuilder::alive_at_start, 10, in_ntdll, "ntdll.dll");
  trace.image(EtlBuilder::alive_at_end, 10, 0xA0000, "a.dll").image(EtlBuilder::alive_at_end, 10, 0xB0000, "b.dll");
  return trace;
}

}  // namespace t2s::test
