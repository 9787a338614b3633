// Fills a Profile from JSON. The layouts are Profiler.Profile and HeapProfiler.SamplingHeapProfile of the DevTools
// protocol, and the older one whose nodes are nested under "head".
#pragma once

#include <cstdint>
#include <utility>
#include <vector>

#include "profile.hpp"
#include "readers/json/json_reader.hpp"
#include "script_frame.hpp"

namespace t2s::v8 {

// Trace events and V8 both count microseconds.
inline std::optional<Nanos> microseconds_in(const JsonValue& value) { return value.scaled(3); }
NodeId node_id_in(const JsonValue& value);
// `first` is the number that the file gives the first line or column. Zero if it is unknown.
std::uint32_t position_in(const JsonValue& value, int first);

class ProfileParser {
 public:
  ProfileParser(FrameTable& frames, bool needs_lines);
  ProfileParser(const ProfileParser&) = delete;
  ProfileParser& operator=(const ProfileParser&) = delete;

  // For the profile's object, and for any object that has it under "profile" or "cpuProfile".
  [[nodiscard]] const JsonHandler& handler() const { return top_; }
  // Returns what was read, and starts afresh. After a fault, what may have been read only in part is left out.
  Profile take();

 private:
  struct OpenNode {
    std::uint32_t index = 0;
    CallFrame call{};
    bool is_named = false;
  };

  const JsonHandler* open_part(std::string_view key);
  const JsonHandler* open_node();
  const JsonHandler* open_node_part(std::string_view key);
  void take_node_value(std::string_view key, const JsonValue& value, int first_line);
  void name_node();
  void take_time(const JsonValue& value);
  Node& node() { return profile_.nodes[open_nodes_[depth_ - 1].index]; }

  FrameTable& frames_;
  bool needs_lines_;
  Profile profile_;
  // The first `depth_` are open. The others keep their strings' memory for the next node.
  std::vector<OpenNode> open_nodes_;
  std::size_t depth_ = 0;
  bool in_times_ = false;
  // The older layout has "startTime" and "endTime" in seconds.
  bool has_head_ = false;
  std::optional<Nanos> start_if_seconds_;
  std::optional<Nanos> end_if_seconds_;
  JsonHandler top_, nodes_, node_, call_frame_, children_, line_list_, line_ticks_, samples_, times_, sample_lines_;
};

}  // namespace t2s::v8
