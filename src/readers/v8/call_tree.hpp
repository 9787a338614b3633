// Turns the nodes of a profile into stacks, and its samples into weights.
#pragma once

#include <cstdint>
#include <map>
#include <vector>

#include "profile.hpp"
#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::v8 {

// What was wrong with the profiles of one input.
struct Faults {
  std::uint64_t lost_callers = 0;
  std::uint64_t unknown_nodes = 0;
  std::uint64_t unpaired_samples = 0;
  std::uint64_t bad_weights = 0;

  void report(Diagnostics& diagnostics) const;
};

// Makes the lists of nodes and of times equally long.
void pair_samples(Samples& samples, Faults& faults);
// Turns deltas into times.
void sum_deltas(Profile& profile);

class CallTree {
 public:
  CallTree(std::vector<Node> nodes, ReadContext& context, Faults& faults);

  // Adds wall time. A sample lasts until the next one, so the last weighs nothing. `origin` becomes the time zero.
  void add_samples(const Samples& samples, ThreadId thread, Nanos origin);
  // For a profile without samples: shares `length` out by the nodes' hits, or counts them if it is not known.
  void add_hits(ThreadId thread, Nanos length);
  void add_bytes(ThreadId thread);

 private:
  [[nodiscard]] std::uint32_t index_of_node(NodeId id) const;
  std::vector<std::uint32_t> find_callers();
  void make_stacks();
  StackId stack_of_node(std::uint32_t index);
  StackId with_line(StackId stack, std::uint32_t line);
  std::uint32_t next_line(std::uint32_t index);

  std::vector<Node> nodes_;
  ReadContext& context_;
  StackSource& source_;
  Faults& faults_;
  // V8 numbers its nodes from 1, so most ids are small enough to index a list.
  std::vector<std::uint32_t> indexes_;
  std::map<NodeId, std::uint32_t> indexes_of_large_ids_;
  // By index: the stack, and the marker that it ends in.
  std::vector<StackId> stacks_;
  std::vector<Marker> markers_;
  PairMap<StackId> line_stacks_;
};

}  // namespace t2s::v8
