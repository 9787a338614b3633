#include "mapping_record.hpp"

#include "trace2speedscope/io/build_id.hpp"

namespace t2s::perf {

//   i32 pid, i32 tid, u64 start, u64 size, u64 file offset, path
// mmap2 has more before the path: the file's identity in 24 bytes, u32 protection and u32 flags.
MappingRecord read_mapping(const Record& record) {
  constexpr std::uint32_t may_execute = 4;
  constexpr std::uint32_t simpleperf_jit_symbols = 0x4000;
  ByteCursor bytes = record.bytes();
  MappingRecord mapping{
      .pid = read_task_id(bytes), .start = bytes.skip(4).u64(), .size = bytes.u64(), .file_offset = bytes.u64()};
  mapping.is_executable = (record.misc & misc::mapping_is_data) == 0;
  if (record.type == RecordType::mmap2) {
    ByteCursor identity = bytes.take(24);
    if ((record.misc & misc::mapping_has_build_id) != 0) {
      const std::uint8_t size = identity.take(4).u8();
      mapping.build_id = build_id_digits(identity.rest().substr(0, size));
    } else {
      mapping.inode = identity.skip(4 + 4).u64();  // after the device's two numbers
    }
    const std::uint32_t protection = bytes.take(8).u32();
    mapping.is_executable = (protection & may_execute) != 0;
    mapping.is_android_jit = (protection & simpleperf_jit_symbols) != 0;
  }
  mapping.path = text_before_zero(bytes.rest());
  return mapping;
}

}  // namespace t2s::perf
