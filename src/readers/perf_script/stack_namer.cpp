#include "stack_namer.hpp"

#include <algorithm>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/symbols/code_map.hpp"
#include "trace2speedscope/symbols/symbol_names.hpp"

namespace t2s::perf {
namespace {

// kernel.perf_event_max_stack, by default. The kernel drops the outer frames and leaves no mark.
constexpr std::size_t kernel_depth_limit = 127;

struct Module {
  std::string_view name;
  FrameKind kind;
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
  if (name.starts_with("vmlinux") || name.ends_with(".ko") || contains(name, ".ko.")) return {name, FrameKind::kernel};
  const bool installed = path.starts_with("/usr/lib") || path.starts_with("/lib") || path.starts_with("/system/") ||
                         path.starts_with("/apex/");
  return {name, installed && contains(name, ".so") ? FrameKind::system : FrameKind::native};
}

// Java agents put a chain of inlined calls into one symbol, caller first.
bool is_inline_chain(std::string_view symbol, std::string_view module) {
  const std::size_t arrow = symbol.find("->");
  return arrow != npos && is_jit(module) && contains(symbol.substr(0, arrow), "::") &&
         !symbol.substr(0, arrow).ends_with("operator") && !parse_dotnet_map_name(symbol);
}

}  // namespace

void StackNamer::queue(const ParsedRecord& record, std::span<const FrameUse> frames, FrameLines& lines) {
  std::vector<FrameId>& named = queued_.frames();
  if (is_truncated(record, frames, lines)) {
    named.push_back(source_.frames.marker(markers::truncated));
  } else if (frames.empty()) {
    named.push_back(source_.frames.marker(markers::no_stack));
  }
  std::uint32_t container = FrameLines::none;
  for (std::size_t place = frames.size(); place-- > 0;) {
    const FrameUse use = frames[place];
    FrameId& cached = lines.frame(use.line);
    if (cached != FrameId::invalid && !use.inlined) {
      container = use.line;
      named.push_back(cached);
      continue;
    }
    FrameLine line = lines[use.line].value_or(FrameLine{});
    line.inlined = line.inlined || use.inlined;
    if (!line.inlined) {
      container = use.line;
    } else if (container != FrameLines::none && lines[container]->address == line.address) {
      // An inlined call lies in the module of the real frame at the same address.
      line.module = lines[container]->module;
    }
    add_frames(cached, line, record.header);
  }
  queued_.end_stack(StackId::root);
}

bool StackNamer::is_truncated(const ParsedRecord& record, std::span<const FrameUse> frames, const FrameLines& lines) {
  if (frames.size() > limits::stack_depth) {
    throw Error(formatted("a stack of {} frames is over the limit of {}", frames.size(), limits::stack_depth));
  }
  const auto is_real = [&](const FrameUse& use) {
    const std::optional<FrameLine>& line = lines[use.line];
    return !use.inlined && line && !line->inlined;
  };
  const bool at_limit =
      frames.size() >= kernel_depth_limit &&
      static_cast<std::size_t>(std::count_if(frames.begin(), frames.end(), is_real)) == kernel_depth_limit;
  if (at_limit) ++truncated_samples_;
  return at_limit || record.cut_off;
}

// The slow path: a line met for the first time, or one whose frame depends on its sample.
void StackNamer::add_frames(FrameId& cached, const FrameLine& line, const Header& header) {
  std::vector<FrameId>& named = queued_.frames();
  std::string_view symbol = line.symbol;
  const bool needs_maps = is_unknown(symbol) && !maps_.empty() && module_of(line).kind != FrameKind::kernel;
  if (needs_maps) symbol = maps_.find(line, header.pid ? header.pid : header.tid).value_or(symbol);
  if (is_inline_chain(symbol, line.module)) {
    FrameLine part = line;
    for (std::size_t arrow = 0; arrow != npos; part.inlined = true) {
      arrow = symbol.find("->");
      named.push_back(frame_of(symbol.substr(0, arrow), part));
      if (arrow != npos) symbol.remove_prefix(arrow + 2);
    }
    return;
  }
  if (!needs_maps && !line.inlined) {
    named.push_back(cached = frame_of(symbol, line));
    return;
  }
  key_.assign(symbol).append(line.inlined ? "\n" : "\t").append(line.module);
  const std::uint32_t id = special_keys_.intern(key_);
  if (id == special_frames_.size()) special_frames_.push_back(frame_of(symbol, line));
  named.push_back(special_frames_[id]);
}

FrameId StackNamer::frame_of(std::string_view symbol, const FrameLine& line) {
  Module module = module_of(line);
  if (is_unknown(symbol)) {
    saw_double_mapped_code_ = saw_double_mapped_code_ || is_double_mapped(line.module);
    return source_.frames.unnamed(module.name, module.kind);
  }
  if (const auto managed = parse_dotnet_map_name(symbol, line.module))
    return source_.frames.intern(managed->frame(FrameKind::managed));
  const std::string name = module.kind == FrameKind::jit ? without_jit_variant(symbol) : demangle(symbol);
  if (line.inlined && module.kind != FrameKind::kernel && module.kind != FrameKind::system)
    module.kind = FrameKind::inlined;
  return source_.frames.intern({name, {}, module.name, module.kind});
}

}  // namespace t2s::perf
