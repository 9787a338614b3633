#include "profile_parser.hpp"

#include <algorithm>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"

namespace t2s::v8 {

NodeId node_id_in(const JsonValue& value) {
  const std::int64_t id = value.kind == JsonValue::Kind::integer ? value.integer : value.scaled().value_or(-1);
  return id >= 0 && id < no_node ? static_cast<NodeId>(id) : no_node;
}

std::uint32_t position_in(const JsonValue& value, int first) {
  const std::int64_t position = value.scaled().value_or(-1) + 1 - first;
  return position > 0 && position < INT32_MAX ? static_cast<std::uint32_t>(position) : 0;
}

ProfileParser::ProfileParser(FrameTable& frames, bool needs_lines) : frames_(frames), needs_lines_(needs_lines) {
  top_.value = [this](std::string_view key, const JsonValue& value) {
    if (key != "startTime" && key != "endTime") return;
    (key == "startTime" ? profile_.start : profile_.end) = microseconds_in(value);
    (key == "startTime" ? start_if_seconds_ : end_if_seconds_) = value.scaled(9);
  };
  top_.open = [this](std::string_view key, JsonShape) { return open_part(key); };
  nodes_.open = [this](std::string_view, JsonShape) { return open_node(); };
  // The older layout has no "callFrame", and counts lines from 1.
  node_.value = [this](std::string_view key, const JsonValue& value) { take_node_value(key, value, 1); };
  call_frame_.value = [this](std::string_view key, const JsonValue& value) { take_node_value(key, value, 0); };
  node_.open = [this](std::string_view key, JsonShape) { return open_node_part(key); };
  node_.close = [this] {
    name_node();
    --depth_;
  };
  children_.value = [this](std::string_view, const JsonValue& id) { node().children.push_back(node_id_in(id)); };
  children_.open = nodes_.open;
  line_list_.open = [this](std::string_view, JsonShape) {
    node().lines.emplace_back();
    return &line_ticks_;
  };
  line_ticks_.value = [this](std::string_view key, const JsonValue& value) {
    if (key == "line") node().lines.back().line = position_in(value, 1);
    if (key == "ticks") node().lines.back().ticks = value.scaled().value_or(0);
  };
  samples_.value = [this](std::string_view, const JsonValue& id) { profile_.samples.nodes.push_back(node_id_in(id)); };
  times_.value = [this](std::string_view, const JsonValue& value) { take_time(value); };
  times_.close = [this] { in_times_ = false; };
  sample_lines_.value = [this](std::string_view, const JsonValue& line) {
    profile_.samples.lines.push_back(position_in(line, 1));
  };
}

const JsonHandler* ProfileParser::open_part(std::string_view key) {
  if (key == "profile" || key == "cpuProfile") return &top_;
  if (key == "nodes") return &nodes_;
  if (key == "samples") return &samples_;
  if (key == "lines" && needs_lines_) return &sample_lines_;
  if (key == "head") {
    has_head_ = true;
    return open_node();
  }
  if (key != "timeDeltas" && key != "timestamps") return nullptr;
  // Some exporters write both.
  if (!profile_.samples.times.empty()) return nullptr;
  profile_.has_deltas = key == "timeDeltas";
  in_times_ = true;
  return &times_;
}

const JsonHandler* ProfileParser::open_node() {
  if (profile_.nodes.size() >= limits::listed_frames)
    throw Error(formatted("a profile has more nodes than the limit of {}", limits::listed_frames));
  Node& added = profile_.nodes.emplace_back();
  if (depth_ > 0) added.nested_in = open_nodes_[depth_ - 1].index;
  if (depth_ == open_nodes_.size()) open_nodes_.emplace_back();
  OpenNode& open = open_nodes_[depth_++];
  open.index = static_cast<std::uint32_t>(profile_.nodes.size() - 1);
  open.call.name.clear();
  open.call.url.clear();
  open.call.line = open.call.column = 0;
  open.call.has_script_id = open.is_named = false;
  return &node_;
}

const JsonHandler* ProfileParser::open_node_part(std::string_view key) {
  if (key == "callFrame") return &call_frame_;
  if (key == "children") return &children_;
  return key == "positionTicks" && needs_lines_ ? &line_list_ : nullptr;
}

void ProfileParser::take_node_value(std::string_view key, const JsonValue& value, int first_line) {
  OpenNode& open = open_nodes_[depth_ - 1];
  if (key == "functionName") {
    open.call.name = value.string();
    open.is_named = true;
  } else if (key == "url") {
    open.call.url = value.string();
  } else if (key == "lineNumber") {
    open.call.line = position_in(value, first_line);
  } else if (key == "columnNumber") {
    open.call.column = position_in(value, first_line);
  } else if (key == "scriptId") {
    open.call.has_script_id = !value.text.empty() && value.text != "0";
  } else if (key == "id") {
    node().id = node_id_in(value);
  } else if (key == "parent") {
    node().parent = node_id_in(value);
  } else if (key == "hitCount") {
    node().hits = value.scaled().value_or(-1);
  } else if (key == "selfSize") {
    node().bytes = value.scaled().value_or(-1);
    profile_.is_heap = true;
  }
}

void ProfileParser::name_node() {
  const OpenNode& open = open_nodes_[depth_ - 1];
  node().frame = open.is_named ? script_frame(open.call, frames_) : frames_.unnamed({}, FrameKind::jit);
}

void ProfileParser::take_time(const JsonValue& value) {
  const std::optional<Nanos> time = microseconds_in(value);
  if (!time) {
    throw Error(formatted("the time of sample {} of a profile is no number, or is over the limit of 2^61 ns",
                          profile_.samples.times.size() + 1));
  }
  profile_.samples.times.push_back(*time);
}

Profile ProfileParser::take() {
  // The innermost open node may have lost digits, but those around it have all that came before their children.
  if (depth_ > 0) node().hits = node().bytes = 0;
  for (; depth_ > 0; --depth_) name_node();
  if (std::exchange(in_times_, false) && !profile_.samples.times.empty()) profile_.samples.times.pop_back();
  if (std::exchange(has_head_, false) && profile_.start) {
    profile_.start = start_if_seconds_;
    profile_.end = profile_.end ? end_if_seconds_ : std::nullopt;
  }
  return std::exchange(profile_, {});
}

}  // namespace t2s::v8
