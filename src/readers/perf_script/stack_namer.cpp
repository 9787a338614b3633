#include "stack_namer.hpp"

#include <algorithm>

#include "java_inlining.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/symbols/code_map.hpp"
#include "trace2speedscope/symbols/dotnet_map_names.hpp"

namespace t2s::perf {
namespace {

// This is the default of kernel.perf_event_max_stack. The kernel drops the outer frames and leaves no mark.
constexpr std::size_t kernel_depth_limit = 127;

struct Module {
  std::string_view name;
  FrameKind kind;
  std::string_view path{};
};

bool is_unknown(std::string_view text) { return text.empty() || text == "[unknown]"; }
bool is_double_mapped(std::string_view path) { return path.starts_with("/memfd:doublemapper"); }

// JIT code has one module for all processes, so that runs of a program add up and compare.
bool is_jit(std::string_view path) {
  return pid_of_map(path) || base_name(path).starts_with("jitted-") || is_double_mapped(path) ||
         path.starts_with("[JIT");
}

Module module_of(const FrameLine& line) {
  std::string_view path = line.module;
  remove_suffix(path, " (deleted)");
  if (path.empty()) return {{}, is_kernel_address(line.address) ? FrameKind::kernel : FrameKind::native};
  if (is_unknown(path)) return {"?", FrameKind::native};
  if (is_jit(path)) return {"jit", FrameKind::jit};
  if (path.starts_with('[') && path.ends_with(']')) {
    const bool in_user_space = path == "[vdso]" || path == "[vsyscall]" || path == "[heap]" ||
                               path.starts_with("[anon") || path.starts_with("[stack") || path == "[uprobes]";
    return {path.substr(1, path.size() - 2), in_user_space ? FrameKind::system : FrameKind::kernel};
  }
  const std::string_view name = module_name_of(path);
  if (name.starts_with("vmlinux") || name.ends_with(".ko") || contains(name, ".ko."))
    return {name, FrameKind::kernel, path};
  const bool installed = path.starts_with("/usr/lib") || path.starts_with("/lib") || path.starts_with("/system/") ||
                         path.starts_with("/apex/");
  return {name, installed && contains(name, ".so") ? FrameKind::system : FrameKind::native, path};
}

}  // namespace

void StackNamer::queue(const ParsedRecord& record, std::span<const LineId> frames, FrameLineTable& lines) {
  std::vector<FrameId>& named = queued_.frames();
  if (is_truncated(record, frames, lines)) {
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
  }
  queued_.end_stack(StackId::root);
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
  const bool depends_on_sample = needs_maps || line.inlined;
  if (!depends_on_sample && !(is_jit(line.module) && may_hold_inlined_calls(line.symbol))) {
    cached = frame_of(line);
    named.push_back(cached);
    return;
  }
  key_.assign(line.symbol).append(line.inlined ? "\n+" : "\n-").append(line.module);
  if (line.source_line != 0) key_.append(formatted("\n{}:{}", line.source_file, line.source_line));
  const std::uint32_t id = special_keys_.intern(key_);
  if (id == special_frames_.size()) special_frames_.push_back(frames_of(line));
  const std::vector<FrameId>& frames = special_frames_[id];
  if (!depends_on_sample && frames.size() == 1) cached = frames.front();
  named.insert(named.end(), frames.begin(), frames.end());
}

std::vector<FrameId> StackNamer::frames_of(const FrameLine& line) {
  if (!is_jit(line.module) || parse_dotnet_map_name(line.symbol)) return {frame_of(line)};
  const std::vector<std::string_view> methods = split_inlined_calls(line.symbol);
  std::vector<FrameId> frames;
  frames.reserve(methods.size());
  for (const std::string_view method : methods) {
    FrameLine call = line;
    call.symbol = method;
    call.inlined = line.inlined || !frames.empty();
    // The source line is that of the innermost method.
    if (frames.size() + 1 < methods.size()) {
      call.source_file = {};
      call.source_line = 0;
    }
    frames.push_back(frame_of(call));
  }
  return frames;
}

FrameId StackNamer::frame_of(const FrameLine& line) {
  const Module module = module_of(line);
  const auto intern = [&](Frame frame) {
    frame.module_path = module.path;
    frame.line_file = line.source_file;
    frame.line = line.source_line;
    frame.inlined = line.inlined;
    return source_.frames.intern(frame);
  };
  if (is_unknown(line.symbol)) {
    saw_double_mapped_code_ = saw_double_mapped_code_ || is_double_mapped(line.module);
    return intern(source_.frames[source_.frames.unnamed(module.name, module.kind, module.path)]);
  }
  if (const auto managed = parse_dotnet_map_name(line.symbol, line.module)) {
    return intern(managed->frame(FrameKind::managed));
  }
  const bool is_installed = module.kind == FrameKind::kernel || module.kind == FrameKind::system;
  const FrameKind kind = line.inlined && !is_installed ? FrameKind::inlined : module.kind;
  const DemangledName name = module.kind == FrameKind::jit ? DemangledName{without_jit_variant(line.symbol), {}}
                                                           : demangler_.demangle(line.symbol);
  return intern({.name = name.name, .module = module.name, .kind = kind, .overload = name.parameters});
}

}  // namespace t2s::perf
