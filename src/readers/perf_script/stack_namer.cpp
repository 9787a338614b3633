#include "stack_namer.hpp"

#include <algorithm>

#include "readers/perf/java_inlining.hpp"
#include "readers/perf/sample_sink.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::perf {

bool StackNamer::queue(const ParsedRecord& record, std::span<const LineId> frames, FrameLineTable& lines) {
  std::vector<FrameId>& named = queued_.frames();
  used_maps_ = false;
  const bool truncated = is_truncated(record, frames, lines);
  if (truncated) {
    named.push_back(source_.frames.marker(Marker::truncated));
  } else if (frames.empty()) {
    named.push_back(source_.frames.marker(Marker::no_stack));
  }
  LineId container = no_line;
  for (std::size_t index = frames.size(); index-- > 0;) {
    const LineId id = frames[index];
    FrameId& cached = lines.cached_frame(id);
    if (cached != FrameId::invalid) {
      container = id;
      named.push_back(cached);
      if (binaries_.is_active()) index -= add_from_binary(frames.first(index + 1), lines);
      continue;
    }
    FrameLine line = lines[id].value_or(FrameLine{});
    if (!line.inlined) {
      container = id;
    } else if (container != no_line && lines[container]->address == line.address) {
      // An inlined call lies in the module of the real frame at the same address.
      line.module = lines[container]->module;
    }
    add_frames(cached, line, record.header);
    if (binaries_.is_active() && cached != FrameId::invalid) index -= add_from_binary(frames.first(index + 1), lines);
  }
  queued_.end_stack(StackId::root);
  return !truncated && !used_maps_;
}

// Replaces the frame that was added last, which is that of the last of these lines, by what its binary says. Returns
// how many of the other lines that stands for: the calls that perf found inlined at the same address.
std::size_t StackNamer::add_from_binary(std::span<const LineId> frames, const FrameLineTable& lines) {
  const std::uint64_t address = lines[frames.back()].value_or(FrameLine{}).address;
  std::size_t callees = frames.size() - 1;
  const auto callee = [&] { return lines[frames[callees - 1]].value_or(FrameLine{}); };
  while (callees > 0 && callee().inlined && callee().address == address) --callees;
  // The kernel is entered at an instruction, and not by a call.
  const bool is_return_address = callees > 0 && !is_kernel_address(callee().address);
  std::vector<FrameId>& named = queued_.frames();
  const std::span<const FrameId> chain = binaries_.frames_for(named.back(), {address, is_return_address});
  if (chain.empty()) return 0;
  named.pop_back();
  named.insert(named.end(), chain.begin(), chain.end());
  return frames.size() - 1 - callees;
}

bool StackNamer::is_truncated(const ParsedRecord& record, std::span<const LineId> frames, const FrameLineTable& lines) {
  if (frames.size() > limits::stack_depth) {
    throw Error(formatted("a stack of {} frames is over the limit of {}", frames.size(), limits::stack_depth));
  }
  const auto is_real = [&](LineId id) {
    const std::optional<FrameLine>& line = lines[id];
    return line && !line->inlined;
  };
  const bool at_limit =
      frames.size() >= kernel_depth_limit &&
      static_cast<std::size_t>(std::count_if(frames.begin(), frames.end(), is_real)) == kernel_depth_limit;
  if (at_limit) ++truncated_samples_;
  return at_limit || record.cut_off;
}

// This is the slow path, for a line that is met for the first time or whose frames cannot be cached with it.
void StackNamer::add_frames(FrameId& cached, FrameLine line, const Header& header) {
  std::vector<FrameId>& named = queued_.frames();
  const bool needs_maps = is_unknown(line.symbol) && !maps_.empty() && module_of(line).kind != FrameKind::kernel;
  if (needs_maps) line.symbol = maps_.find(line, header.pid ? header.pid : header.tid).value_or(line.symbol);
  used_maps_ = used_maps_ || needs_maps;
  const bool depends_on_sample = needs_maps || line.inlined;
  if (!depends_on_sample && !(is_jit(line.module) && may_hold_inlined_calls(line.symbol))) {
    cached = namer_.frame_of(line);
    named.push_back(cached);
    return;
  }
  key_.assign(line.symbol).append(line.inlined ? "\n+" : "\n-").append(line.module);
  if (line.source_line != 0) key_.append(formatted("\n{}:{}", line.source_file, line.source_line));
  const std::uint32_t id = special_keys_.intern(key_);
  if (id == special_frames_.size()) special_frames_.push_back(namer_.frames_of(line));
  const std::vector<FrameId>& frames = special_frames_[id];
  if (!depends_on_sample && frames.size() == 1) cached = frames.front();
  named.insert(named.end(), frames.begin(), frames.end());
}

}  // namespace t2s::perf
