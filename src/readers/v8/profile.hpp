// A profile of V8 as it is written: a tree of calls, and samples that name its nodes. JSON keys come in any order, and
// a trace spreads one profile over many events, so nodes are still known by their ids here.
#pragma once

#include <cstdint>
#include <optional>
#include <vector>

#include "trace2speedscope/base/ids.hpp"

namespace t2s::v8 {

using NodeId = std::uint32_t;
// Also stands for an id that is no number, or is out of range.
constexpr NodeId no_node = UINT32_MAX;

struct LineTicks {
  std::uint32_t line = 0;
  std::int64_t ticks = 0;
};

// A node's caller is given in one of three ways: by `parent`, by the caller's `children`, or by nesting.
struct Node {
  NodeId id = no_node;
  NodeId parent = no_node;
  std::vector<NodeId> children{};
  std::optional<std::uint32_t> nested_in{};  // an index into the list of nodes
  FrameId frame = FrameId::invalid;          // invalid for the root
  std::int64_t hits = 0;
  std::int64_t bytes = 0;
  std::vector<LineTicks> lines{};
};

struct Samples {
  std::vector<NodeId> nodes;
  std::vector<Nanos> times;
  std::vector<std::uint32_t> lines;  // only a trace has them
};

struct Profile {
  std::vector<Node> nodes;
  Samples samples;
  // Whether each time counts from the one before, and the first from `start`.
  bool has_deltas = true;
  bool is_heap = false;
  std::optional<Nanos> start;
  std::optional<Nanos> end;
};

}  // namespace t2s::v8
