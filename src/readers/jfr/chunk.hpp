// A recording is a row of chunks, and each is complete in itself. After a header of 68 bytes a chunk has only events,
// which start with their size and their type. Type 0 is the metadata that describes all other types, and type 1 is a
// checkpoint, which holds constants such as stacks. Both may come after the events that need them, so a chunk is held
// in memory while it is read.
#pragma once

#include <cstdint>
#include <optional>
#include <string>

#include "encoding.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/input.hpp"

namespace t2s::jfr {

constexpr std::string_view magic{"FLR\0", 4};
constexpr std::uint64_t metadata_event = 0;
constexpr std::uint64_t checkpoint_event = 1;
// The JDK starts a new chunk after 12 MB, and async-profiler after 100 MB.
constexpr std::uint64_t most_chunk_bytes = 2 * limits::gibibyte;

class Chunk {
 public:
  // Takes the next chunk from the input, or as much of it as is there. Throws if no chunk starts here.
  void read(Input& input);

  // Calls `visit(type, fields)` for each whole event, and returns the file offset of the first that is not whole.
  template <class Visit>
  std::optional<std::uint64_t> for_each_event(Visit visit) const {
    std::optional<std::uint64_t> broken;
    for (std::size_t position = header_bytes; position < bytes_.size();) {
      std::uint64_t type = 0;
      if (const std::optional<ByteCursor> fields = event_at(position, type)) {
        position = fields->file_offset() + fields->left() - offset_;
        visit(type, *fields);
        continue;
      }
      if (!broken) broken = offset_ + position;
      // Events have no mark to find the next one by, but the header points to the last checkpoint.
      position = last_checkpoint_ > position ? last_checkpoint_ : bytes_.size();
    }
    return broken;
  }

  // From a file offset to the end of the chunk.
  [[nodiscard]] ByteCursor at(std::uint64_t file_offset) const { return whole().at(file_offset - offset_); }
  [[nodiscard]] std::uint64_t offset() const { return offset_; }
  [[nodiscard]] std::size_t size() const { return bytes_.size(); }
  // Why the chunk lacks its end; empty if it does not.
  [[nodiscard]] const std::string& shortfall() const { return shortfall_; }

  std::uint64_t start_nanos = 0;  // since 1970
  std::uint64_t start_ticks = 0;
  std::uint64_t ticks_per_second = 0;

 private:
  static constexpr std::size_t header_bytes = 68;

  [[nodiscard]] ByteCursor whole() const { return ByteCursor(bytes_, offset_); }
  [[nodiscard]] std::optional<ByteCursor> event_at(std::size_t position, std::uint64_t& type) const;
  void read_up_to(Input& input, std::uint64_t size);

  std::string bytes_;
  std::uint64_t offset_ = 0;
  std::uint64_t last_checkpoint_ = 0;
  std::string shortfall_;
};

}  // namespace t2s::jfr
