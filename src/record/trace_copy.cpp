#include "trace_copy.hpp"

#include <algorithm>

#include "nettrace_layout.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::record {

void TraceCopy::add(std::string_view bytes) {
  held_ += bytes;
  std::string_view rest = held_;
  while (is_understood_) {
    const std::size_t size = offset_ == 0 ? whole_header(rest) : whole_block(rest);
    if (size == 0) break;
    offset_ += size;
    rest.remove_prefix(size);
  }
  is_understood_ = is_understood_ && rest.size() <= limits::block_bytes;
  const std::size_t passed = held_.size() - (is_understood_ ? rest.size() : 0);
  write_(std::string_view(held_).substr(0, passed));
  held_.erase(0, passed);
}

// These two return the size of what the bytes start with, or zero if it is not whole.
std::size_t TraceCopy::whole_header(std::string_view bytes) {
  if (bytes.size() < layout::header_size) return 0;
  is_understood_ = bytes.starts_with(layout::signature) &&
                   bytes.substr(layout::signature.size() + layout::object_name).starts_with(layout::trace_object);
  if (!is_understood_) return 0;
  last_ticks_ = ByteCursor(bytes).at(layout::header_origin_ticks).u64();
  ticks_per_second_ = ByteCursor(bytes).at(layout::header_ticks_per_second).u64();
  return layout::header_size;
}

std::size_t TraceCopy::whole_block(std::string_view bytes) {
  if (bytes.size() < layout::object_name || !bytes.starts_with(layout::object_start)) return 0;
  ByteCursor fields = ByteCursor(bytes).at(layout::object_name_size);
  const std::uint64_t name_size = fields.u32();
  if (fields.left() < name_size + 1 + sizeof(std::uint32_t)) return 0;
  const std::string_view name = fields.bytes(name_size);
  const std::uint64_t size = fields.skip(1).u32();
  const std::size_t padding = layout::padding_after(offset_ + fields.position());
  if (fields.left() < padding + size + 1) return 0;
  note_times(name, fields.skip(padding).bytes(size));
  return fields.skip(1).position();
}

// The runtime writes out all other events before it starts the rundown, whose first act is to define its own.
void TraceCopy::note_times(std::string_view name, std::string_view content) {
  static const std::string rundown_provider = utf8_to_utf16("Microsoft-Windows-DotNETRuntimeRundown");
  if (name == layout::event_block && content.size() >= layout::block_header_size) {
    last_ticks_ = std::max(last_ticks_, ByteCursor(content).at(layout::block_last_ticks).u64());
  } else if (name == layout::sequence_point_block && content.size() >= sizeof last_ticks_) {
    last_ticks_ = std::max(last_ticks_, ByteCursor(content).u64());
  } else if (name == layout::metadata_block && !ticks_before_rundown_ && contains(content, rundown_provider)) {
    ticks_before_rundown_ = last_ticks_;
  }
}

void TraceCopy::finish(const Notes& notes) {
  if (is_understood_ && offset_ > 0) write_(note_blocks(notes, offset_, last_ticks_));
  write_(std::exchange(held_, {}));
}

std::optional<std::chrono::steady_clock::time_point> TraceCopy::end_of_events() const {
  if (!ticks_before_rundown_ || ticks_per_second_ == 0) return std::nullopt;
  const double seconds = static_cast<double>(*ticks_before_rundown_) / static_cast<double>(ticks_per_second_);
  if (seconds * 1e9 >= static_cast<double>(limits::magnitude)) return std::nullopt;
  using Clock = std::chrono::steady_clock;
  return Clock::time_point(std::chrono::duration_cast<Clock::duration>(std::chrono::duration<double>(seconds)));
}

}  // namespace t2s::record
