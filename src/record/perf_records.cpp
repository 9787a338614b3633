// The layouts are those of the kernel's include/uapi/linux/perf_event.h. A record starts with
//   u32 type | u16 misc | u16 size, with this header
#include "perf_records.hpp"

#include "build_id.hpp"
#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::record {
namespace {

enum RecordType : std::uint8_t {
  mmap_type = 1,
  lost_type = 2,
  comm_type = 3,
  fork_type = 7,
  sample_type = 9,
  mmap2_type = 10,
  finished_round_type = 68,
};
constexpr std::size_t record_header_size = 8;
constexpr std::size_t record_trailer_size = 32;
constexpr std::uint16_t misc_kernel = 1, misc_user = 2, misc_mapping_of_data = 1U << 13, misc_has_build_id = 1U << 14;
constexpr std::uint32_t readable = 1, writable = 2, executable = 4;
constexpr std::uint32_t shared_mapping = 1, private_mapping = 2;
constexpr std::uint32_t no_process = UINT32_MAX;
constexpr std::string_view anonymous_path = "//anon";

std::string record_header(RecordType type, std::uint16_t misc, std::size_t body_size) {
  return ByteWriter().u32(type).u16(misc).u16(record_header_size + body_size).str();
}

std::string whole_record(RecordType type, std::uint16_t misc, const ByteWriter& body, std::string_view trailer) {
  return record_header(type, misc, body.str().size() + trailer.size()).append(body.str()).append(trailer);
}

std::string trailer_of(std::int64_t pid, std::int64_t tid, Nanos time, std::uint64_t event_id) {
  constexpr std::uint64_t cpu = 0;
  ByteWriter out;
  out.u32(static_cast<std::uint32_t>(pid)).u32(static_cast<std::uint32_t>(tid));
  return out.u64(static_cast<std::uint64_t>(time)).u64(cpu).u64(event_id).str();
}

// With at least one closing zero, to a multiple of eight bytes.
std::string padded_name(std::string_view name) { return std::string(name).append(8 - name.size() % 8, '\0'); }

}  // namespace

std::string path_of(const KernelImage& image) {
  return formatted("[{}]", image.module_name.empty() ? "kernel.kallsyms" : image.module_name);
}

// The kernel's name ends in a symbol, whose address stands in the place of the file offset.
std::string kernel_mapping_record(const KernelImage& image, std::uint64_t event_id) {
  const bool is_module = !image.module_name.empty();
  ByteWriter body;
  body.u32(no_process).u32(0).u64(image.start).u64(image.size).u64(is_module ? 0 : image.start);
  body.bytes(padded_name(path_of(image).append(is_module ? "" : "_text")));
  return whole_record(mmap_type, misc_kernel, body, trailer_of(0, 0, 0, event_id));
}

std::string thread_name_record(const RunningThread& thread, std::uint64_t event_id) {
  ByteWriter body;
  body.u32(static_cast<std::uint32_t>(thread.pid)).u32(static_cast<std::uint32_t>(thread.tid));
  return whole_record(comm_type, 0, body.bytes(padded_name(thread.name)),
                      trailer_of(thread.pid, thread.tid, 0, event_id));
}

std::string mapping_record(std::int64_t pid, const MemoryMapping& mapping, std::uint64_t event_id) {
  constexpr std::uint64_t inode_generation = 0;
  constexpr std::size_t longest_path = 4095;
  const auto bit_for = [&](std::string_view letter, std::uint32_t bit) {
    return contains(mapping.permissions, letter) ? bit : 0;
  };
  const std::uint32_t protection = bit_for("r", readable) | bit_for("w", writable) | bit_for("x", executable);
  ByteWriter body;
  body.u32(static_cast<std::uint32_t>(pid)).u32(static_cast<std::uint32_t>(pid));
  body.u64(mapping.start).u64(mapping.size).u64(mapping.file_offset);
  body.u32(mapping.device_major).u32(mapping.device_minor).u64(mapping.inode).u64(inode_generation);
  body.u32(protection).u32(bit_for("s", shared_mapping) | bit_for("p", private_mapping));
  const bool is_anonymous = mapping.path.empty() || mapping.path.starts_with("[anon:");
  body.bytes(padded_name(is_anonymous ? anonymous_path : std::string_view(mapping.path).substr(0, longest_path)));
  const std::uint16_t misc = (protection & executable) != 0 ? misc_user : misc_user | misc_mapping_of_data;
  return whole_record(mmap2_type, misc, body, trailer_of(pid, pid, 0, event_id));
}

std::string loss_record(std::uint64_t count, Nanos time, std::uint64_t event_id) {
  return whole_record(lost_type, 0, ByteWriter().u64(event_id).u64(count), trailer_of(0, 0, time, event_id));
}

void RecordFilter::pass(std::string_view records, std::string& out) {
  if (records.empty()) return;
  for (ByteCursor rest(records); !rest.at_end();) {
    ByteCursor header = rest;
    const std::uint32_t type = header.u32();
    const std::uint16_t misc = header.u16();
    const std::string_view record = rest.bytes(header.u16());
    ByteCursor body = ByteCursor(record).at(record_header_size);
    if (type == sample_type) {
      pass_sample(record, out);
      saw_samples_ = true;
    } else if (type == mmap2_type) {
      pass_mapping(record, misc, out);
    } else {
      out.append(record);
    }
    if (type == lost_type) {
      // u64 id, count
      lost_ += body.skip(8).u64();
    } else if (type == fork_type) {
      // u32 pid, parent's pid, tid, parent's tid
      started_threads_.insert(body.skip(8).u32());
    } else if (type == comm_type) {
      // u32 pid, tid | name. A single-file program has the runtime inside it, and only its threads give it away.
      const std::uint32_t pid = body.u32();
      if (body.skip(4).c_string().starts_with(".NET")) dotnet_pids_.insert(pid);
    }
  }
  out.append(record_header(finished_round_type, 0, 0));
}

// The kernel makes room for a whole copy of the stack, however little there was to copy.
void RecordFilter::pass_sample(std::string_view record, std::string& out) const {
  constexpr std::size_t fields_before_call_chain = 6;
  if (copied_registers_ == 0) {
    out.append(record);
    return;
  }
  ByteCursor sample(record);
  const std::uint16_t misc = sample.skip(4).u16();
  sample.skip(2 + 8 * fields_before_call_chain);
  sample.skip(8 * sample.u64());
  if (sample.u64() != 0) sample.skip(8 * copied_registers_);
  const std::string_view before_stack = record.substr(record_header_size, sample.position() - record_header_size);
  std::string_view stack = sample.bytes(sample.u64());
  const std::uint64_t used = stack.empty() ? 0 : sample.u64();
  stack = stack.substr(0, (used + 7) / 8 * 8);

  const std::string size_before = ByteWriter().u64(stack.size()).str();
  const std::string size_after = stack.empty() ? "" : ByteWriter().u64(used).str();
  out.append(
      record_header(sample_type, misc, before_stack.size() + size_before.size() + stack.size() + size_after.size()));
  out.append(before_stack).append(size_before).append(stack).append(size_after);
}

// u32 pid, tid | u64 start, size, file offset | identity | u32 protection, flags | path
// The identity is either u32 major, minor | u64 inode, generation, or u8 size | 3 bytes unused | 20 bytes build id.
void RecordFilter::pass_mapping(std::string_view record, std::uint16_t misc, std::string& out) {
  constexpr std::size_t identity_size = 24;
  ByteCursor body = ByteCursor(record).at(record_header_size);
  const std::uint32_t pid = body.u32();
  const std::string_view place = body.skip(4).bytes(16);
  ByteCursor identity = body.skip(8).take(identity_size);
  const std::uint32_t protection = body.u32();
  const std::string path(body.skip(4).c_string());

  // Where .NET keeps writable and executable pages apart, its compiled code lies in a file in memory. Readers look in
  // a perf map only for anonymous memory.
  if (path.starts_with("/memfd:doublemapper")) {
    ByteWriter anonymous;
    anonymous.u32(pid).u32(pid).bytes(place).u64(0).bytes(std::string(identity_size, '\0'));
    anonymous.u32(protection).u32(private_mapping).bytes(padded_name(anonymous_path));
    out.append(whole_record(mmap2_type, misc, anonymous, record.substr(record.size() - record_trailer_size)));
    return;
  }
  out.append(record);
  if ((protection & executable) == 0 || !path.starts_with('/') || path.starts_with("//")) return;
  if (path.ends_with("/libcoreclr.so")) dotnet_pids_.insert(pid);

  std::string id;
  if ((misc & misc_has_build_id) != 0) {
    const std::uint8_t size = identity.u8();
    id = identity.skip(3).rest().substr(0, size);
  } else if (const std::uint64_t inode = identity.skip(8).u64(); files_read_.emplace(path, inode).second) {
    if (const std::optional<File> file = kernel_.open_mapped_file(pid, path, inode)) id = build_id_of(*file);
  }
  if (id.empty()) return;
  std::string& known = build_ids_.try_emplace(path, id).first->second;
  if (known != id) known.clear();
}

}  // namespace t2s::record
