#include "own_code.hpp"

#include "trace2speedscope/model/origin.hpp"

namespace t2s {

OwnCode::OwnCode(const StackSource& source)
    : source_(source),
      innermost_(source.stacks.size(), StackId::root),
      called_(source.stacks.size(), FrameId::invalid) {
  std::vector<std::uint8_t> is_own(source.frames.size());
  bool has_requests = false;
  for (std::size_t id = 0; id < is_own.size(); ++id) {
    const Frame frame = source.frames[id_at<FrameId>(id)];
    is_own[id] = frame.kind != FrameKind::marker && origin_of(frame) == Origin::application ? 1 : 0;
    has_requests = has_requests || frame.marker == Marker::request;
  }
  if (has_requests) requests_.resize(innermost_.size(), FrameId::invalid);
  for (std::size_t id = 1; id < innermost_.size(); ++id) {
    const StackNode node = source.stacks[id_at<StackId>(id)];
    if (is_own[index_of(node.frame)] != 0) {
      innermost_[id] = id_at<StackId>(id);
    } else if (has_own_frame(node.parent)) {
      innermost_[id] = innermost(node.parent);
      called_[id] = innermost_[id] == node.parent ? node.frame : called_[index_of(node.parent)];
    }
    if (!has_requests) continue;
    const bool is_request = node.parent == StackId::root && source.frames.marker_of(node.frame) == Marker::request;
    requests_[id] = is_request ? node.frame : requests_[index_of(node.parent)];
  }
}

StackId OwnCode::without_markers(StackId stack) const {
  while (leaf_marker(stack) != Marker::none && source_.stacks[stack].parent != StackId::root)
    stack = source_.stacks[stack].parent;
  return stack;
}

FrameId OwnCode::library_call(StackId stack) const {
  const FrameId call = called_[index_of(stack)];
  return call != FrameId::invalid && source_.frames.marker_of(call) == Marker::none ? call : FrameId::invalid;
}

}  // namespace t2s
