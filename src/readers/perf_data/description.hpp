// What a recording says of itself apart from the kernel's records: its events, its machine, and the files that its
// samples lie in. A file keeps this in its header and in sections at its end, and a pipe in records at its start.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>

#include "embedded_symbols.hpp"
#include "event_table.hpp"
#include "tracepoints.hpp"

namespace t2s::perf {

struct Description {
  EventTable events;
  Tracepoints tracepoints;
  std::map<std::string, std::string, std::less<>> build_ids;  // by path, in hexadecimal digits
  EmbeddedFiles embedded_files;
  std::string host_name;
  std::string os_release;
  std::string architecture;
  std::string recorder = "perf";
  std::string version;
  std::optional<std::uint64_t> seconds_since_1970;
  bool has_hardware_trace = false;
  // Whether the records are in files data.0, data.1 and so on, beside this one.
  bool has_parts = false;

  // These two throw if the bytes are damaged, and ignore what says nothing that a profile shows.
  void read_feature(std::uint64_t feature, ByteCursor bytes);
  void read_record(const Record& record);

  [[nodiscard]] std::string name_of(const EventAttribute& event) const;
};

}  // namespace t2s::perf
