#include "nettrace_builder.hpp"

#include <algorithm>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::test {
namespace {

constexpr std::uint64_t origin = 5'000'000;

std::string text6(std::string_view text) { return ByteWriter().varint(text.size()).bytes(text).str(); }
std::string sized16(const std::string& bytes) { return ByteWriter().u16(bytes.size()).bytes(bytes).str(); }

}  // namespace

std::string utf16z(std::string_view text) { return utf8_to_utf16(text) + std::string(2, '\0'); }

std::string activity_guid(std::uint64_t number) { return ByteWriter().u64(number).u64(0).str(); }

std::string method_payload(std::uint64_t address, std::uint32_t size, std::string_view type, std::string_view method,
                           std::string_view signature, std::uint64_t module) {
  ByteWriter payload;
  payload.u64(address).u64(module).u64(address).u32(size).u32(0).u32(0x8);
  return payload.bytes(utf16z(type)).bytes(utf16z(method)).bytes(utf16z(signature)).u16(0).str();
}

std::string module_payload(std::uint64_t id, std::string_view path) {
  return ByteWriter().u64(id).u64(0).u64(0).bytes(utf16z(path)).bytes(utf16z("")).u16(0).str();
}

std::string tick_payload(std::uint64_t bytes, std::string_view type) {
  return ByteWriter().u32(bytes).u32(0).u16(0).u64(bytes).u64(1).bytes(utf16z(type)).u32(0).str();
}

std::string sampled_object_payload(std::uint64_t type_id, std::uint64_t bytes) {
  return ByteWriter().u64(0xAB00).u64(type_id).u32(3).u64(bytes).u16(0).str();
}

std::string type_names_payload(const std::map<std::uint64_t, std::string>& names) {
  ByteWriter payload;
  payload.u32(names.size()).u16(0);
  // Each type gets two parameters, which a reader has to pass over.
  for (const auto& [id, name] : names)
    payload.u64(id).u64(1).u32(0).u32(0).u8(0).bytes(utf16z(name)).u32(2).u64(7).u64(8);
  return payload.str();
}

std::string runtime_version_payload(unsigned product, unsigned major_number, unsigned build) {
  const std::string version = ByteWriter().u16(major_number).u16(0).u16(build).u16(0).str();
  return ByteWriter().u16(0).u16(product).bytes(version).bytes(version).u32(0).str();
}

NettraceBuilder::NettraceBuilder(NettraceLayout layout) : layout_(layout) {
  ByteWriter clock;
  clock.u16(2025).u16(1).u16(3).u16(1).u64(0).u64(origin).u64(1'000'000).u32(layout.pointer_size);
  if (layout.version >= 4) out_.bytes("Nettrace");
  if (layout.version >= 6) {
    out_.u32(0).u32(static_cast<std::uint64_t>(layout.version)).u32(0);
    write_block({}, 1, clock.u32(1).bytes(text6("ExpectedCPUSamplingRate")).bytes(text6("1000000")).str());
    return;
  }
  out_.u32(20).bytes("!FastSerialization.1");
  write_object_start("Trace", static_cast<std::uint32_t>(layout.version));
  out_.bytes(clock.u32(pid).u32(2).u32(1'000'000).str()).u8(6);
}

void NettraceBuilder::write_object_start(std::string_view name, std::uint32_t version) {
  const unsigned tag = layout_.version >= 4 ? 5 : 4;
  out_.u8(tag).u8(tag).u8(1).u32(version).u32(version).u32(name.size()).bytes(name).u8(6);
}

void NettraceBuilder::write_block(std::string_view name, unsigned kind, const std::string& content) {
  if (layout_.version >= 6) {
    out_.u32(content.size() | kind << 24).bytes(content);
    return;
  }
  write_object_start(name, 2);
  out_.u32(content.size());
  out_.number(0, (4 - out_.str().size() % 4) % 4).bytes(content).u8(6);
}

void NettraceBuilder::write_record(std::string_view block, const Fields& fields, const std::string& payload,
                                   const std::string& stack) {
  const std::string& two_guids = activities_;
  const bool has_activity = fields.metadata_id != 0 && two_guids != std::string(32, '\0');
  const std::uint32_t labels = has_activity ? 1 : 0;
  if (has_activity && layout_.version >= 6) {
    // A list with a level, and then the two ids.
    ByteWriter list;
    list.u32(labels).u32(1).u8(9).u8(4).u8(1).bytes(two_guids.substr(0, 16)).u8(0x82).bytes(two_guids.substr(16));
    write_block({}, 8, list.str());
  }
  const std::uint64_t ticks = origin + fields.time;
  ByteWriter content;
  if (layout_.version <= 3) {
    ByteWriter record;
    record.u32(fields.metadata_id).u32(fields.thread).u64(ticks).bytes(two_guids).u32(payload.size()).bytes(payload);
    record.u32(stack.size()).bytes(stack);
    write_block("EventBlock", 2, content.u32(record.str().size()).bytes(record.str()).str());
    return;
  }
  const std::uint32_t sequence = fields.metadata_id == 0 ? 1 : ++sequence_numbers_[capturing_thread_];
  content.u16(20).u16(layout_.compressed_headers ? 1 : 0).u64(ticks).u64(ticks);
  if (layout_.compressed_headers) {
    const unsigned activity_flags = layout_.version >= 6 ? 0x10 : 0x30;
    content.u8(0x8F | (has_activity ? activity_flags : 0))
        .varint(fields.metadata_id)
        .varint(sequence - 1)
        .varint(capturing_thread_)
        .varint(1);
    content.varint(fields.thread).varint(fields.stack_id).varint(ticks);
    if (has_activity) content.bytes(layout_.version >= 6 ? ByteWriter().varint(labels).str() : two_guids);
    content.varint(payload.size()).bytes(payload);
  } else {
    const bool labelled = layout_.version >= 6;
    const std::size_t padding = labelled ? 0 : (4 - payload.size() % 4) % 4;
    content.u32((labelled ? 48 : 76) + payload.size() + padding)
        .u32(fields.metadata_id)
        .u32(sequence)
        .u64(fields.thread);
    content.u64(capturing_thread_).u32(1).u32(fields.stack_id).u64(ticks);
    content.bytes(labelled ? ByteWriter().u32(labels).str() : two_guids);
    content.u32(payload.size()).bytes(payload).number(0, padding);
  }
  write_block(block, 2, content.str());
}

std::uint32_t NettraceBuilder::metadata_for(Type type) {
  const auto next = static_cast<std::uint32_t>(metadata_ids_.size() + 1);
  if (const auto entry = metadata_ids_.try_emplace(formatted("{}/{}", type.provider, type.id), next); !entry.second) {
    return entry.first->second;
  }
  constexpr unsigned text_type = 18;
  ByteWriter fields;
  std::size_t count = 0;
  for (std::string_view rest = type.text_fields; !rest.empty(); ++count) {
    const std::string_view name = take_until(rest, ' ');
    if (layout_.version >= 6) {
      fields.bytes(sized16(ByteWriter().bytes(text6(name)).u8(text_type).str()));
    } else {
      fields.u32(text_type).bytes(utf16z(name));
    }
  }
  ByteWriter row;
  if (layout_.version >= 6) {
    row.varint(next)
        .bytes(text6(type.provider))
        .varint(type.id)
        .bytes(text6(type.name))
        .u16(count)
        .bytes(fields.str())
        .u16(0);
    write_block({}, 3, sized16("") + sized16(row.str()));
  } else {
    row.u32(next).bytes(utf16z(type.provider)).u32(type.id).bytes(utf16z(type.name)).u64(0).u32(0).u32(4);
    row.u32(count).bytes(fields.str());
    write_record("MetadataBlock", {0, 0, latest_, 0}, row.str(), {});
  }
  return next;
}

NettraceBuilder& NettraceBuilder::event(Type type, std::uint64_t thread, std::uint64_t time, const std::string& payload,
                                        const Addresses& stack) {
  const std::uint32_t metadata_id = metadata_for(type);
  ByteWriter addresses;
  for (const std::uint64_t address : stack) addresses.number(address, layout_.pointer_size);
  const std::uint32_t stack_id = stack.empty() || layout_.version <= 3 ? 0 : next_stack_id_++;
  if (stack_id != 0)
    write_block("StackBlock", 5,
                ByteWriter().u32(stack_id).u32(1).u32(addresses.str().size()).bytes(addresses.str()).str());
  capturing_thread_ = type.provider.ends_with("SampleProfiler") && layout_.version < 6 ? sampler_thread : thread;
  latest_ = std::max(latest_, time);
  write_record("EventBlock", {metadata_id, thread, time, stack_id}, payload, addresses.str());
  return *this;
}

NettraceBuilder& NettraceBuilder::in_activity(std::uint64_t own, std::uint64_t related) {
  activities_ = activity_guid(own) + activity_guid(related);
  return *this;
}

NettraceBuilder& NettraceBuilder::sample(std::uint64_t thread, std::uint64_t time, const Addresses& stack) {
  return event({"Microsoft-DotNETCore-SampleProfiler", 0}, thread, time, ByteWriter().u32(2).str(), stack);
}

NettraceBuilder& NettraceBuilder::method(std::uint64_t address, std::string_view name) {
  return event({rundown, 144}, 1, latest_, method_payload(address, 0x100, "T", name));
}

NettraceBuilder& NettraceBuilder::number_stacks_from(std::uint32_t id) {
  next_stack_id_ = id;
  return *this;
}

NettraceBuilder& NettraceBuilder::lose_samples(std::uint32_t count, std::uint64_t capturing_thread) {
  sequence_numbers_[capturing_thread] += count;
  return *this;
}

NettraceBuilder& NettraceBuilder::sequence_point(bool forgets_threads) {
  ByteWriter content;
  content.u64(origin + latest_);
  if (layout_.version >= 6) {
    content.u32(forgets_threads ? 1 : 0).u32(sequence_numbers_.size());
    for (const auto& [thread, number] : sequence_numbers_) content.varint(thread).varint(number);
    if (forgets_threads) sequence_numbers_.clear();
  } else {
    content.u32(sequence_numbers_.size());
    for (const auto& [thread, number] : sequence_numbers_) content.u64(thread).u32(number);
  }
  if (layout_.version >= 4) write_block("SPBlock", 4, content.str());
  next_stack_id_ = 1;
  return *this;
}

NettraceBuilder& NettraceBuilder::define_thread(std::uint64_t index, std::uint64_t process, std::uint64_t tid,
                                                std::string_view name) {
  ByteWriter row;
  row.varint(index).u8(2).varint(process).u8(3).varint(tid);
  if (!name.empty()) row.u8(1).bytes(text6(name));
  write_block({}, 6, sized16(row.str()));
  return *this;
}

std::string NettraceBuilder::finish(std::string_view command_line) {
  event({rundown, 154}, 1, latest_, module_payload(1, "/srv/App.dll"));
  event({rundown, 146}, 1, latest_, ByteWriter().u16(0).str());
  if (!command_line.empty())
    event({"Microsoft-DotNETCore-EventPipe", 1, "ProcessInfo"}, 1, latest_, utf16z(command_line));
  return finish_without_rundown();
}

std::string NettraceBuilder::finish_without_rundown() {
  sequence_point();
  return (layout_.version >= 6 ? out_.u32(0) : out_.u8(1)).str();
}

}  // namespace t2s::test
