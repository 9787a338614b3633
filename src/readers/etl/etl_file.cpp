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
#include "trace2speedscope/readers/reader.hpp"
#include "xpress.hpp"

namespace t2s {
namespace {

constexpr std::uint32_t buffer_header_size = 72;

enum BufferFlag : std::uint8_t { events_lost = 0x02, buffer_lost = 0x04, wide_cpu_number = 0x20, compressed = 0x40 };

}  // namespace

// There is no magic number: the first buffer has a type of its own, and starts with the event that describes the file.
bool looks_like_etl(std::string_view head) {
  constexpr std::uint16_t header_buffer = 4;
  if (head.size() < buffer_header_size + 8) return false;
  ByteCursor event = ByteCursor(head).at(buffer_header_size + 2);
  const std::uint16_t type_and_marker = event.u16();
  const bool describes_file = (type_and_marker == 0xC001 || type_and_marker == 0xC002) && event.skip(2).u16() == 0;
  const std::uint16_t buffer_type = ByteCursor(head).at(54).u16();
  return describes_file && (buffer_type == header_buffer || buffer_type == 0);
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
  header_.compression = ByteCursor(head).at(44).u16();
  ByteCursor area = ByteCursor(head).at(buffer_header_size);
  if (area.at(4).u16() > area.left()) area.fail("the file is cut off inside its header");
  Event event;
  read_event(area, event);
  header_.origin_ticks = event.ticks;
  header_.buffer_size = event.payload.at(0).u32();
  header_.circular = (event.payload.at(32).u32() & circular_mode) != 0;
  header_.buffers_written = event.payload.at(36).u32();
  header_.events_lost = event.payload.at(48).u32();
  if (header_.buffer_size > limits::block_bytes) {
    event.payload.fail(
        formatted("buffers of {} bytes are over the limit of {}", header_.buffer_size, limits::block_bytes));
  }

  ByteCursor times = event.payload.at(event.pointer_size == 8 ? 248 : 240);
  header_.boot_time = times.u64();
  const std::uint64_t counter_frequency = times.u64();
  const std::uint32_t clock_type = times.skip(8).u32();
  header_.buffers_lost = times.u32();
  header_.merged = times.rest().starts_with(utf8_to_utf16("Relogger"));
  constexpr std::uint32_t system_time_clock = 2;
  constexpr std::uint32_t cycle_clock = 3;
  header_.ticks_per_second = counter_frequency;
  if (clock_type == system_time_clock) header_.ticks_per_second = 10'000'000;
  if (clock_type == cycle_clock) header_.ticks_per_second = event.payload.at(52).u32() * std::uint64_t{1'000'000};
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
  for (auto& [cpu, chain] : chains_) {
    std::stable_sort(chain.begin(), chain.end(),
                     [](const BufferPlace& a, const BufferPlace& b) { return a.first_ticks < b.first_ticks; });
  }
}

// Returns where the next buffer starts.
std::uint64_t EtlFile::index_buffer(std::uint64_t offset) {
  const std::uint64_t left = storage_->size() - offset;
  const std::string head = storage_->bytes_at(offset, buffer_header_size + 64);
  // A logger that was never stopped leaves zeros after its last buffer.
  if (head.find_first_not_of('\0') == npos && buffer_count_ >= header_.buffers_written) return storage_->size();
  const std::string cut_off = formatted("the trace is cut off at byte {}", storage_->size());
  if (left < buffer_header_size) {
    end_fault_ = cut_off;
    return storage_->size();
  }
  const ByteCursor fields(head);
  const std::uint32_t size = fields.at(0).u32();
  const std::uint32_t filled = fields.at(48).u32();
  const std::uint16_t flags = fields.at(52).u16();
  const bool is_compressed = (flags & compressed) != 0;
  const bool size_is_sound = size >= buffer_header_size && size <= 2 * std::uint64_t{header_.buffer_size};
  if (!size_is_sound || filled < buffer_header_size || filled > (is_compressed ? header_.buffer_size : size)) {
    const std::string fault = formatted("at byte {}: a buffer has an impossible size", offset);
    // Where all buffers are of one size, the next can be found without this one.
    const bool can_step = size_is_sound || (header_.buffer_size >= 1024 && offset % header_.buffer_size == 0);
    if (can_step) damaged_buffers_.add(fault);
    if (!can_step) end_fault_ = fault + "; nothing after that could be read";
    return can_step ? offset + (size_is_sound ? size : header_.buffer_size) : storage_->size();
  }
  if (is_compressed && (header_.compression == 2 || header_.compression == 4)) {
    throw Error(formatted(
        "its buffers are compressed with {}, which we do not read; on Windows, run `xperf -merge IN.etl OUT.etl`",
        header_.compression == 2 ? "LZNT1" : "XPRESS with Huffman coding"));
  }
  if (size > left) end_fault_ = cut_off;
  if ((flags & (events_lost | buffer_lost)) != 0) ++buffers_after_loss_;

  std::array<char, 24> first_event{};
  std::string_view start = fields.at(buffer_header_size).rest();
  if (is_compressed) start = {first_event.data(), decompress_xpress(start, first_event)};
  std::vector<BufferPlace>& chain = chains_[(flags & wide_cpu_number) != 0 ? fields.at(40).u16() : fields.at(40).u8()];
  // The header's own time is that of the recording's start, whatever follows it.
  const std::uint64_t ticks =
      offset == 0 ? 0 : first_ticks(start).value_or(chain.empty() ? 0 : chain.back().first_ticks);
  chain.push_back(
      {offset + buffer_header_size, size - buffer_header_size, filled - buffer_header_size, is_compressed, ticks});
  ++buffer_count_;
  area_bytes_ += filled;
  return offset + size;
}

ByteCursor EtlFile::read_area(const BufferPlace& place, std::span<char> area) {
  if (!place.compressed) return ByteCursor({area.data(), storage_->read_at(place.offset, area)}, place.offset);
  const std::string packed = storage_->bytes_at(place.offset, place.stored_size);
  const std::size_t produced = decompress_xpress(packed, area);
  // What a buffer that was cut off gives is sound as far as it goes. What a corrupt one gives is not.
  if (produced == area.size() || packed.size() < place.stored_size)
    return ByteCursor({area.data(), produced}, place.offset);
  note_damage(formatted("at byte {}: a buffer does not decompress", place.offset - buffer_header_size));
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
