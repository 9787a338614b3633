// A nettrace of version 6 with native stacks.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "nettrace_builder.hpp"

namespace t2s::test {

// One process, whose mappings take 0x1000 bytes and whose symbols take 0x100.
class LinuxTrace {
 public:
  LinuxTrace() { trace_.define_thread(1, 100, 101); }

  LinuxTrace& map(std::uint64_t start, std::string_view path, std::string_view metadata = {}) {
    if (!metadata.empty()) system_event(5, ByteWriter().varint(start).bytes(sized(metadata)).bytes(sized("")));
    ByteWriter payload;
    payload.varint(start).varint(start).varint(start + 0xFFF).varint(0).bytes(sized(path));
    return system_event(3, payload.varint(metadata.empty() ? 0 : start));
  }
  LinuxTrace& symbol(std::uint64_t start, std::string_view name) {
    const std::uint64_t mapping = start - start % 0x1000;
    return system_event(4,
                        ByteWriter().varint(0).varint(mapping).varint(start).varint(start + 0xFF).bytes(sized(name)));
  }
  LinuxTrace& sample(const Addresses& stack) {
    trace_.event({"Universal.Events", 1, "cpu"}, 1, now_ + 1, ByteWriter().varint(1).str(), stack);
    now_ += 1000;
    return *this;
  }
  std::string finish() { return trace_.finish_without_rundown(); }

 private:
  static std::string sized(std::string_view text) { return ByteWriter().u16(text.size()).bytes(text).str(); }
  LinuxTrace& system_event(std::uint32_t id, const ByteWriter& payload) {
    trace_.event({"Universal.System", id}, 1, now_, payload.str());
    return *this;
  }

  NettraceBuilder trace_{{6}};
  std::uint64_t now_ = 0;
};

}  // namespace t2s::test
