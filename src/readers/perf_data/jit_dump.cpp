#include "jit_dump.hpp"

#include <unordered_map>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::perf {

//   header   "DTiJ", u32 version, u32 size of the header, u32 machine, u32 unused, u32 pid, u64 time, u64 flags
//   record   u32 type, u32 size of the record, u64 time, and then
//     load   u32 pid, u32 tid, u64 address, u64 address of the code, u64 size, u64 index, name, the code
//     move   u32 pid, u32 tid, u64 address, u64 old address of the code, u64 new one, u64 size, u64 index
void JitDump::read(Input& input) {
  constexpr std::size_t header_size = 40;
  constexpr std::size_t prefix_size = 16;
  constexpr std::uint64_t times_are_cycles = 1;
  enum Type : std::uint8_t { load, move };

  ByteCursor header(input.peek(header_size));
  if (header.bytes(4) != "DTiJ") throw Error("it is no jitdump file");
  const std::uint32_t size_of_header = header.skip(4).u32();
  has_monotonic_times_ = (header.skip(4 + 4 + 4 + 8).u64() & times_are_cycles) == 0;
  if (size_of_header < header_size || size_of_header > limits::kibibyte)
    header.fail("its header has an impossible size");
  input.take(size_of_header);

  std::unordered_map<std::uint64_t, std::size_t> names_by_index;
  while (input.peek(prefix_size).size() >= prefix_size) {
    const std::uint64_t offset = input.offset();
    const std::uint32_t size = ByteCursor(input.peek(prefix_size)).skip(4).u32();
    if (size < prefix_size || size > limits::block_bytes)
      throw Error::at_offset(offset, "a record has an impossible size");
    ByteCursor record(input.take(size), offset);
    if (record.left() < size) return;
    const std::uint32_t type = record.u32();
    const std::uint64_t time = record.skip(4).u64();
    if (type != load && type != move) continue;
    const std::uint64_t start = record.skip(4 + 4 + 8 + (type == move ? 8 : 0)).u64();
    const std::uint64_t code_size = record.u64();
    const std::uint64_t index = record.u64();
    if (type == load) {
      names_.emplace_back(record.c_string());
      names_by_index[index] = names_.size() - 1;
    }
    if (const auto name = names_by_index.find(index); name != names_by_index.end())
      loads_.push_back({time, start, code_size, name->second});
  }
}

std::string_view JitDump::find(std::uint64_t address, std::uint64_t time) {
  for (; applied_ < loads_.size() && loads_[applied_].time <= time; ++applied_)
    code_.insert(loads_[applied_].start, loads_[applied_].size, loads_[applied_].name);
  const auto* range = code_.find(address);
  return range != nullptr ? std::string_view(names_[range->value]) : std::string_view();
}

}  // namespace t2s::perf
