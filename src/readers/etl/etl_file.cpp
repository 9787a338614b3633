#include "etl_file.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "event.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/readers/etl_reader.hpp"
#include "xpress.hpp"

namespace t2s {
namespace {

constexpr std::uint32_t buffer_header_size = 72;

namespace buffer_layout {
constexpr std::size_t stored_size = 0;   // u32, with this header
constexpr std::size_t cpu = 40;          // u16 under the flag wide_cpu_number, and else u8
constexpr std::size_t compression = 44;  // u16, in the first buffer
constexpr std::size_t filled_size = 48;  // u32, with this header and after decompression
constexpr std::size_t flags = 52;        // u16
constexpr std::size_t type = 54;         // u16
}  // namespace buffer_layout

enum BufferFlag : std::uint8_t { events_lost = 0x02, buffer_lost = 0x04, wide_cpu_number = 0x20, compressed = 0x40 };
enum Compression : std::uint8_t { lznt1 = 2, xpress_with_huffman = 4 };

// The start of the header of the first event, which describes the file.
namespace first_event_layout {
constexpr std::size_t type_and_marker = 2;  // u16
constexpr std::size_t size = 4;             // u16
constexpr std::size_t id = 6;               // u16
constexpr std::size_t end = 8;
}  // namespace first_event_layout

// That event's payload.
namespace file_layout {
constexpr std::size_t buffer_size = 0;       // u32
constexpr std::size_t windows_major = 4;     // u8
constexpr std::size_t windows_minor = 5;     // u8
constexpr std::size_t windows_build = 8;     // u32
constexpr std::size_t mode = 32;             // u32
constexpr std::size_t buffers_written = 36;  // u32
constexpr std::size_t lost_events = 48;      // u32
constexpr std::size_t cpu_megahertz = 52;    // u32
// Two pointers and a time zone come next, and the remaining offsets count from their end.
constexpr std::size_t times(std::size_t pointer_size) { return 232 + 2 * pointer_size; }
constexpr std::size_t boot_time = 0;          // u64
constexpr std::size_t counter_frequency = 8;  // u64
constexpr std::size_t start_time = 16;        // u64
constexpr std::size_t clock_type = 24;        // u32
constexpr std::size_t lost_buffers = 28;      // u32
constexpr std::size_t logger_name = 32;       // a string
}  // namespace file_layout

}  // namespace

// There is no magic number: the first buffer has a type of its own, and starts with the event that describes the file.
bool looks_like_etl(std::string_view head) {
  constexpr std::uint16_t ordinary_buffer = 0;
  constexpr std::uint16_t header_buffer = 4;
  constexpr std::uint16_t system_header_of_32_bits = 0xC001;
  constexpr std::uint16_t system_header_of_64_bits = 0xC002;
  if (head.size() < buffer_header_size + first_event_layout::end) return false;
  const ByteCursor event = ByteCursor(head).at(buffer_header_size);
  const std::uint16_t header_type = event.at(first_event_layout::type_and_marker).u16();
  const std::uint16_t buffer_type = ByteCursor(head).at(buffer_layout::type).u16();
  return (header_type == system_header_of_32_bits || header_type == system_header_of_64_bits) &&
         event.at(first_event_layout::id).u16() == 0 &&
         (buffer_type == header_buffer || buffer_type == ordinary_buffer);
}

namespace etl {

EtlFile::EtlFile(std::string name, std::shared_ptr<const Storage> storage)
    : name_(std::move(name)), storage_(std::move(storage)) {
  read_header();
  index_buffers();
}

void EtlFile::read_header() {
  constexpr std::uint32_t circular_mode = 0x2;
  const std::string head = storage_->bytes_at(0, 64 * limits::kibibyte);
  if (!looks_like_etl(head)) throw Error::at_offset(0, "expected the header buffer of an ETL file");
  header_.compression = ByteCursor(head).at(buffer_layout::compression).u16();
  ByteCursor area = ByteCursor(head).at(buffer_header_size);
  if (area.at(first_event_layout::size).u16() > area.left()) area.fail("the file is cut off inside its header");
  Event event;
  read_event(area, event);
  header_.origin_ticks = event.ticks;
  header_.buffer_size = event.payload.at(file_layout::buffer_size).u32();
  header_.circular = (event.payload.at(file_layout::mode).u32() & circular_mode) != 0;
  header_.buffers_written = event.payload.at(file_layout::buffers_written).u32();
  header_.events_lost = event.payload.at(file_layout::lost_events).u32();
  if (header_.buffer_size > limits::block_bytes) {
    event.payload.fail(
        formatted("buffers of {} bytes are over the limit of {}", header_.buffer_size, limits::block_bytes));
  }

  if (const unsigned windows_major = event.payload.at(file_layout::windows_major).u8(); windows_major != 0) {
    header_.windows_version = formatted("{}.{}.{}", windows_major, event.payload.at(file_layout::windows_minor).u8(),
                                        event.payload.at(file_layout::windows_build).u32());
  }

  const ByteCursor times = event.payload.at(file_layout::times(event.pointer_size));
  header_.boot_time = times.at(file_layout::boot_time).u64();
  header_.start_time = times.at(file_layout::start_time).u64();
  header_.buffers_lost = times.at(file_layout::lost_buffers).u32();
  header_.merged = times.at(file_layout::logger_name).rest().starts_with(utf8_to_utf16("Relogger"));
  const std::uint32_t clock_type = times.at(file_layout::clock_type).u32();
  constexpr std::uint32_t system_time_clock = 2;
  constexpr std::uint32_t cycle_clock = 3;
  header_.ticks_per_second = times.at(file_layout::counter_frequency).u64();
  if (clock_type == system_time_clock) header_.ticks_per_second = file_time_per_second;
  if (clock_type == cycle_clock)
    header_.ticks_per_second = event.payload.at(file_layout::cpu_megahertz).u32() * std::uint64_t{1'000'000};
}

void EtlFile::index_buffers() {
  for (std::uint64_t offset = 0; offset < storage_->size();) offset = index_buffer(offset);
  if (area_bytes_ > limits::inflation_allowance && area_bytes_ / limits::inflation_ratio > storage_->size()) {
    throw Error(formatted("its buffers inflate past the limit of {} times their size", limits::inflation_ratio));
  }
  if (end_fault_.empty() && !header_.circular && buffer_count_ + damaged_buffers_.count < header_.buffers_written) {
    end_fault_ = formatted("the trace is cut off at byte {}, after {} of its {} buffers", storage_->size(),
                           buffer_count_, header_.buffers_written);
  }
  for (auto& [cpu, buffers] : buffers_by_cpu_) {
    std::stable_sort(buffers.begin(), buffers.end(),
                     [](const BufferEntry& a, const BufferEntry& b) { return a.first_ticks < b.first_ticks; });
  }
}

// Returns where the next buffer starts.
std::uint64_t EtlFile::index_buffer(std::uint64_t offset) {
  const std::uint64_t left = storage_->size() - offset;
  // This is enough to give the time of the first event, even if that is compressed.
  constexpr std::size_t start_of_area = 64;
  const std::string head = storage_->bytes_at(offset, buffer_header_size + start_of_area);
  // A logger that was never stopped leaves zeros after its last buffer.
  if (head.find_first_not_of('\0') == npos && buffer_count_ >= header_.buffers_written) return storage_->size();
  const std::string cut_off = formatted("the trace is cut off at byte {}", storage_->size());
  if (left < buffer_header_size) {
    end_fault_ = cut_off;
    return storage_->size();
  }
  const ByteCursor fields(head);
  const std::uint32_t size = fields.at(buffer_layout::stored_size).u32();
  const std::uint32_t filled = fields.at(buffer_layout::filled_size).u32();
  const std::uint16_t flags = fields.at(buffer_layout::flags).u16();
  const bool is_compressed = (flags & compressed) != 0;
  const bool size_is_sound = size >= buffer_header_size && size <= 2 * std::uint64_t{header_.buffer_size};
  if (!size_is_sound || filled < buffer_header_size || filled > (is_compressed ? header_.buffer_size : size)) {
    const std::string fault = formatted("at byte {}: a buffer has an impossible size", offset);
    // Where all buffers are of one size, the next can be found without this one.
    const bool can_go_on = size_is_sound || (header_.buffer_size >= 1024 && offset % header_.buffer_size == 0);
    if (can_go_on) damaged_buffers_.add(fault);
    if (!can_go_on) end_fault_ = fault + "; nothing after that could be read";
    return can_go_on ? offset + (size_is_sound ? size : header_.buffer_size) : storage_->size();
  }
  if (is_compressed && (header_.compression == lznt1 || header_.compression == xpress_with_huffman)) {
    throw Error(formatted(
        "its buffers are compressed with {}, which we do not read; on Windows, run `xperf -merge IN.etl OUT.etl`",
        header_.compression == lznt1 ? "LZNT1" : "XPRESS with Huffman coding"));
  }
  if (size > left) end_fault_ = cut_off;
  if ((flags & (events_lost | buffer_lost)) != 0) ++buffers_after_loss_;

  std::array<char, bytes_for_first_ticks> first_event{};
  std::string_view start = fields.at(buffer_header_size).rest();
  if (is_compressed) start = {first_event.data(), decompress_xpress(start, first_event)};
  ByteCursor cpu = fields.at(buffer_layout::cpu);
  std::vector<BufferEntry>& buffers = buffers_by_cpu_[(flags & wide_cpu_number) != 0 ? cpu.u16() : cpu.u8()];
  // The header's own time is that of the recording's start, whatever follows it.
  const std::uint64_t ticks =
      offset == 0 ? 0 : first_ticks(start).value_or(buffers.empty() ? 0 : buffers.back().first_ticks);
  buffers.push_back(
      {offset + buffer_header_size, size - buffer_header_size, filled - buffer_header_size, is_compressed, ticks});
  ++buffer_count_;
  area_bytes_ += filled;
  return offset + size;
}

ByteCursor EtlFile::read_area(const BufferEntry& entry, std::span<char> area) {
  if (!entry.compressed) return ByteCursor({area.data(), storage_->read_at(entry.offset, area)}, entry.offset);
  const std::string packed = storage_->bytes_at(entry.offset, entry.stored_size);
  const std::size_t produced = decompress_xpress(packed, area);
  // What a buffer that was cut off gives is sound as far as it goes. What a corrupt one gives is not.
  if (produced == area.size() || packed.size() < entry.stored_size)
    return ByteCursor({area.data(), produced}, entry.offset);
  note_damage(formatted("at byte {}: a buffer does not decompress", entry.offset - buffer_header_size));
  return ByteCursor({});
}

void EtlFile::report(std::string_view prefix, Diagnostics& diagnostics) const {
  if (!end_fault_.empty()) {
    diagnostics.damage(formatted("{}{}; names and stacks that are written last may be missing", prefix, end_fault_));
  }
  if (damaged_buffers_.count > 0) {
    diagnostics.damage(formatted("{}skipped part of {}; the first {}", prefix,
                                 format_count(damaged_buffers_.count, "damaged buffer"), damaged_buffers_.first));
  }
  if (header_.events_lost > 0 || header_.buffers_lost > 0) {
    diagnostics.damage(formatted("{}Windows lost {} and {} while recording; record with larger buffers", prefix,
                                 format_count(header_.events_lost, "event"),
                                 format_count(header_.buffers_lost, "buffer")));
  } else if (buffers_after_loss_ > 0) {
    diagnostics.damage(formatted("{}Windows lost events before {}; record with larger buffers", prefix,
                                 format_count(buffers_after_loss_, "buffer")));
  }
}

}  // namespace etl
}  // namespace t2s
