#include "framing.hpp"

#include <algorithm>

#include "records.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/nettrace_reader.hpp"

namespace t2s {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view magic = "Nettrace";
constexpr std::string_view serializer = "\x14\0\0\0!FastSerialization.1"sv;
constexpr std::uint8_t null_tag = 1;
constexpr std::uint8_t end_object_tag = 6;
constexpr Nanos usual_period = 1'000'000;

// In version 6, the magic is followed by three u32: a zero, the major version and the minor version.
namespace version_layout {
constexpr std::size_t major_number = 4;
constexpr std::size_t size = 12;
}  // namespace version_layout

// An object starts with three tags and three u32, and then its name.
namespace object_layout {
constexpr std::size_t version = 3;
constexpr std::size_t oldest_reader = 7;
constexpr std::size_t name_size = 11;
constexpr std::size_t size = 15;
}  // namespace object_layout

// The body of the trace object, or of version 6's trace block.
namespace trace_layout {
constexpr std::size_t date = 0;               // eight u16, as in Windows' SYSTEMTIME, in UTC
constexpr std::size_t origin_ticks = 16;      // u64
constexpr std::size_t ticks_per_second = 24;  // u64
constexpr std::size_t pointer_size = 32;      // u32
// Version 6 goes on with a u32 count and that many pairs of a key and a value.
constexpr std::size_t pairs = 36;
// The earlier versions go on with these, and the number of CPUs between them.
constexpr std::size_t pid = 36;              // u32
constexpr std::size_t sampling_period = 44;  // u32, in nanoseconds
constexpr std::size_t size = 48;
}  // namespace trace_layout

// Empty if the writer left the date out.
std::string read_date(ByteCursor fields) {
  const unsigned year = fields.u16();
  const unsigned month = fields.u16();
  fields.u16();  // the day of the week
  const unsigned day = fields.u16();
  const unsigned hour = fields.u16();
  const unsigned minute = fields.u16();
  const unsigned second = fields.u16();
  if (year == 0 || month == 0 || day == 0) return {};
  return formatted("{:04}-{:02}-{:02}T{:02}:{:02}:{:02}Z", year, month, day, hour, minute, second);
}

}  // namespace

bool looks_like_nettrace(std::string_view head) {
  const bool has_magic = remove_prefix(head, magic) && (head.empty() || head[0] == '\0' || head[0] == serializer[0]);
  // TraceEvent's .etlx and .gcdump files use the same serializer, with other objects.
  const std::string_view first_object = head.substr(0, 96);
  return has_magic || (head.starts_with(serializer) &&
                       (contains(first_object, "\x05\0\0\0Trace"sv) || contains(first_object, "EventPipeFile")));
}

namespace nettrace {

BlockReader::BlockReader(Input& input) : input_(input) {
  try {
    read_start();
  } catch (const CutOff&) {
    throw Error::at_offset(input_.offset(), "the file is cut off inside its header");
  }
  if (header_.sampling_period == 0) header_.sampling_period = usual_period;
}

void BlockReader::read_start() {
  if (input_.peek(magic.size()).starts_with(magic)) {
    input_.consume(magic.size());
    if (input_.peek(4).starts_with("\0\0\0\0"sv)) {
      const std::uint32_t major = take(version_layout::size).at(version_layout::major_number).u32();
      if (major != 6) throw Error(formatted("is a nettrace file of version {}; this release reads 3 to 6", major));
      header_.version = 6;
      read_trace_block();
      return;
    }
  }
  if (!serializer.starts_with(input_.peek(serializer.size()).substr(0, serializer.size()))) {
    throw Error::at_offset(input_.offset(), "expected the signature of a nettrace file");
  }
  take(serializer.size());
  read_trace_object();
}

ByteCursor BlockReader::take(std::size_t count) {
  const std::uint64_t offset = input_.offset();
  const std::string_view bytes = input_.take(count);
  if (bytes.size() < count) throw CutOff{};
  return ByteCursor(bytes, offset);
}

Block BlockReader::take_block(BlockKind kind, std::size_t size) {
  const std::uint64_t offset = input_.offset();
  if (size > limits::block_bytes) {
    throw Error::at_offset(offset, formatted("a block of {} bytes is over the limit of {}", size, limits::block_bytes));
  }
  const std::string_view bytes = input_.take(size);
  return {kind, ByteCursor(bytes, offset), bytes.size() < size};
}

void BlockReader::expect(std::uint8_t tag, std::string_view what) {
  const ByteCursor found = take(1);
  if (ByteCursor(found).u8() != tag) found.fail(formatted("expected {}", what));
}

BlockReader::ObjectType BlockReader::read_object_type() {
  constexpr std::size_t longest_name = 64;
  const ByteCursor start = take(object_layout::size);
  const std::string_view tags = start.rest().substr(0, object_layout::version);
  if (tags != "\x05\x05\x01" && tags != "\x04\x04\x01") start.fail("expected the start of a block");
  ObjectType type{start.at(object_layout::version).u32(), start.at(object_layout::oldest_reader).u32(), {}};
  const std::uint32_t name_size = start.at(object_layout::name_size).u32();
  if (name_size > longest_name) start.fail("expected the name of a block");
  type.name = take(name_size).rest();
  expect(end_object_tag, "the end of a block's name");
  return type;
}

void BlockReader::read_common_fields(ByteCursor body) {
  header_.date = read_date(body.at(trace_layout::date));
  header_.clock = TickClock(body.at(trace_layout::origin_ticks).u64(), body.at(trace_layout::ticks_per_second).u64());
  header_.pointer_size = body.at(trace_layout::pointer_size).u32();
  if (header_.pointer_size != 4 && header_.pointer_size != 8) {
    body.at(trace_layout::pointer_size)
        .fail(formatted("the header gives a pointer size of {}, not 4 or 8", header_.pointer_size));
  }
}

void BlockReader::read_trace_object() {
  const ObjectType type = read_object_type();
  if (type.name != "Trace" && type.name != "Microsoft.DotNet.Runtime.EventPipeFile") {
    throw Error::at_offset(input_.offset(), formatted("expected the Trace header, not '{}'", type.name));
  }
  if (type.version < 3) {
    throw Error(
        formatted("is a netperf file of version {}, from before .NET Core 2.1; this release reads 3 to 6. "
                  "Record it again on a newer runtime",
                  type.version));
  }
  if (type.oldest_reader > 5) throw Error(formatted("needs a reader of version {} objects", type.oldest_reader));
  header_.version = type.version == 3 ? 3 : 4;
  const ByteCursor body = take(trace_layout::size);
  read_common_fields(body);
  header_.pid = body.at(trace_layout::pid).u32();
  header_.sampling_period = body.at(trace_layout::sampling_period).u32();
}

void BlockReader::read_trace_block() {
  Block block = next_sized_block();
  if (block.cut_off) throw CutOff{};
  if (block.kind != BlockKind::trace) block.content.fail("expected the trace block");
  read_common_fields(block.content);
  for (std::uint32_t pairs = block.content.skip(trace_layout::pairs).u32(); pairs > 0; --pairs) {
    const std::string_view key = read_text(block.content);
    const auto value = parse_integer<std::uint32_t>(read_text(block.content));
    if (key == "ProcessId") header_.pid = value;
    if (key == "ExpectedCPUSamplingRate") header_.sampling_period = value.value_or(0);
  }
}

Block BlockReader::next() {
  try {
    return header_.version >= 6 ? next_sized_block() : next_object();
  } catch (const CutOff&) {
    return {BlockKind::end, ByteCursor({}), true};
  }
}

Block BlockReader::next_object() {
  // The tag that closes the object before is read only now, so that its content stayed in the buffer.
  expect(end_object_tag, "the end of a block");
  if (input_.peek(1).starts_with(static_cast<char>(null_tag))) {
    input_.consume(1);
    return {};
  }
  const std::string name = read_object_type().name;
  BlockKind kind = BlockKind::unknown;
  if (name == "EventBlock") kind = BlockKind::events;
  if (name == "MetadataBlock") kind = BlockKind::metadata;
  if (name == "StackBlock") kind = BlockKind::stacks;
  if (name == "SPBlock") kind = BlockKind::sequence_point;
  // These versions are closed, so another name can only be a damaged one.
  if (kind == BlockKind::unknown) throw Error::at_offset(input_.offset(), formatted("'{}' is no kind of block", name));
  const std::uint32_t size = take(sizeof(std::uint32_t)).u32();
  take(padding_after(input_.offset()));
  return take_block(kind, size);
}

// The block's first u32 has the kind in its top byte, and the size in the other three.
Block BlockReader::next_sized_block() {
  const std::uint32_t word = take(sizeof(std::uint32_t)).u32();
  const auto kind = static_cast<BlockKind>(std::min<std::uint32_t>(word >> 24, index_of(BlockKind::unknown)));
  return take_block(kind, word & 0xFFFFFF);
}

}  // namespace nettrace
}  // namespace t2s
