#include "frame_namer.hpp"

#include <algorithm>
#include <array>

#include "java_inlining.hpp"
#include "jit_maps.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/symbols/address_stacks.hpp"
#include "trace2speedscope/symbols/code_map.hpp"
#include "trace2speedscope/symbols/dotnet_map_names.hpp"

namespace t2s::perf {
namespace {

bool is_double_mapped(std::string_view path) { return path.starts_with("/memfd:doublemapper"); }

}  // namespace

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

std::vector<FrameId> FrameNamer::frames_of(const FrameLine& line) {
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

FrameId FrameNamer::frame_of(const FrameLine& line) {
  const Module module = module_of(line);
  const auto intern = [&](Frame frame) {
    frame.module_path = module.path;
    frame.line_file = line.source_file;
    frame.line = line.source_line;
    frame.inlined = line.inlined;
    return frames_.intern(frame);
  };
  if (is_unknown(line.symbol)) {
    saw_double_mapped_code_ = saw_double_mapped_code_ || is_double_mapped(line.module);
    return intern(frames_[frames_.unnamed(module.name, module.kind, module.path)]);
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

void FrameNamer::report(Diagnostics& diagnostics) const {
  if (!saw_double_mapped_code_) return;
  diagnostics.warn(
      "some .NET code has no names; run the program with DOTNET_PerfMapEnabled=1 and DOTNET_EnableWriteXorExecute=0");
}

bool is_interrupt_handler(std::string_view symbol) {
  // These are the starts of names, in the kernels of x86, Arm and Xen since about 3.0.
  static constexpr auto handlers = std::to_array<std::string_view>({"do_softirq",
                                                                    "handle_softirqs",
                                                                    "softirqentry_text_start",
                                                                    "irq_enter",
                                                                    "irq_exit",
                                                                    "handle_irq_event",
                                                                    "hrtimer_interrupt",
                                                                    "do_IRQ",
                                                                    "common_interrupt",
                                                                    "asm_common_interrupt",
                                                                    "sysvec_",
                                                                    "asm_sysvec_",
                                                                    "apic_timer_interrupt",
                                                                    "reschedule_interrupt",
                                                                    "call_function_interrupt",
                                                                    "call_function_single_interrupt",
                                                                    "ret_from_intr",
                                                                    "gic_handle_irq",
                                                                    "el1_irq",
                                                                    "el1_interrupt",
                                                                    "el1h_64_irq",
                                                                    "irq_svc",
                                                                    "xen_evtchn_do_upcall"});
  remove_prefix(symbol, "__");
  return std::any_of(handlers.begin(), handlers.end(),
                     [&](std::string_view start) { return symbol.starts_with(start); });
}

}  // namespace t2s::perf
