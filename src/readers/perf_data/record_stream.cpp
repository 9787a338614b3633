#include "record_stream.hpp"

#include <algorithm>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "unpacker.hpp"

namespace t2s::perf {

RecordStream::RecordStream(std::unique_ptr<Source> source, std::uint64_t origin)
    : input_(std::move(source)), origin_(origin) {}

RecordStream::~RecordStream() = default;

std::nullopt_t RecordStream::cut_off_at(std::uint64_t offset) {
  damage_ = Error::at_offset(offset, "the file is cut off inside a record").message();
  is_cut_off_ = true;
  return std::nullopt;
}

std::optional<Record> RecordStream::next() {
  while (!damage_) {
    try {
      if (std::optional<Record> record = unpacker_ ? unpacker_->next() : std::nullopt) return record;
      const std::optional<Record> record = next_in_file();
      if (!record) break;
      if (record->type != RecordType::compressed && record->type != RecordType::compressed_aligned) return record;
      if (!unpacker_) unpacker_ = std::make_unique<Unpacker>();
      ByteCursor bytes = record->bytes();
      unpacker_->add(record->type == RecordType::compressed ? bytes.rest() : bytes.bytes(bytes.u64()), record->offset);
    } catch (const Error& error) {
      damage_ = error.message();
    }
  }
  if (!damage_ && unpacker_ && unpacker_->has_part_of_a_record()) cut_off_at(origin_ + input_.offset());
  // An archive's member that is corrupt may still consist of whole records.
  if (!damage_) damage_ = input_.damage();
  return std::nullopt;
}

std::optional<Record> RecordStream::next_in_file() {
  constexpr std::string_view message = "[ perf record:";
  const std::uint64_t offset = origin_ + input_.offset();
  const std::string_view head = input_.peek(message.size());
  ends_in_messages_ = head.starts_with(message);
  if (head.empty() || ends_in_messages_) return std::nullopt;
  if (head.size() < record_header_size) return cut_off_at(offset);
  const RecordFrame frame = read_record_frame(head, offset);
  const std::string_view bytes = input_.take(frame.size);
  if (bytes.size() < frame.size) return cut_off_at(offset);
  Record record{frame.type, frame.misc, bytes.substr(record_header_size), offset};
  take_what_follows(record);
  return record;
}

// Two types of record announce data that follows them and that their size does not count.
void RecordStream::take_what_follows(Record& record) {
  if (record.type == RecordType::tracing_data) {
    const std::uint32_t size = record.bytes().u32();
    if (size > limits::block_bytes) record.bytes().fail(formatted("{} bytes of tracepoint formats are too many", size));
    record.body = input_.take(size);
  } else if (record.type == RecordType::hardware_trace) {
    std::uint64_t left = record.bytes().u64();
    record.body = {};
    while (left > 0) {
      const std::size_t taken = input_.take(std::min<std::uint64_t>(left, limits::mebibyte)).size();
      if (taken == 0) throw Error::at_offset(record.offset, "the file is cut off inside a hardware trace");
      left -= taken;
    }
  }
}

}  // namespace t2s::perf
