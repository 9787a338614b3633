// The outer layer of a trace: its header, then blocks. Versions 3 to 5 wrap them as FastSerialization objects, and
// version 6 gives each a kind and a size. See NetTraceFormat.md and NetPerfFormat.md in microsoft/perfview.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/io/input.hpp"
#include "trace_header.hpp"

namespace t2s::nettrace {

// Numbered as in version 6.
enum class BlockKind : std::uint8_t {
  end,
  trace,
  events,
  metadata,
  sequence_point,
  stacks,
  threads,
  removed_threads,
  labels,
  unknown
};

struct Block {
  BlockKind kind = BlockKind::end;
  ByteCursor content{{}};  // lasts until the next block is read
  bool cut_off = false;
};

class BlockReader {
 public:
  // Reads the header, and throws if that fails.
  explicit BlockReader(Input& input);

  [[nodiscard]] const TraceHeader& header() const { return header_; }
  // Throws where the framing is damaged, since nothing after that can be found.
  Block next();

 private:
  struct CutOff {};
  struct ObjectType {
    std::uint32_t version = 0;
    std::uint32_t oldest_reader = 0;
    std::string name;
  };

  ByteCursor take(std::size_t count);
  Block take_block(BlockKind kind, std::size_t size);
  void expect(std::uint8_t tag, std::string_view what);
  ObjectType read_object_type();
  void read_start();
  void read_trace_object();
  void read_trace_block();
  void read_common_fields(ByteCursor body);
  Block next_object();
  Block next_sized_block();

  Input& input_;
  TraceHeader header_;
};

}  // namespace t2s::nettrace
