#include "trace2speedscope/model/origin.hpp"

#include <algorithm>

#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// Lower-case module names, divided by blanks. A final * matches any ending.
constexpr std::string_view dotnet_libraries =
    "system system.* microsoft.* mscorlib mscorlib.ni netstandard fsharp.core windowsbase* presentationcore* "
    "presentationframework*";
constexpr std::string_view runtimes =
    "clr clrjit coreclr clrgc* mscoree mscoreei mscorwks hostfxr hostpolicy dotnet libcoreclr.* libclrjit.* libclrgc* "
    "libhostfxr.* libhostpolicy.* libsystem.* libjvm.* libjava.* libjli.* java node libnode.* python "
    "python2* "
    "python3* libpython* mono-sgen";
constexpr std::string_view system_libraries =
    "libc.* libc-* libm.* libpthread* libdl* libstdc++* libgcc_s* ld-* vdso ntdll kernel32 kernelbase ucrtbase* msvcrt "
    "vcruntime* user32 win32u wow64*";
constexpr std::string_view kernels = "kernel.kallsyms vmlinux* ntoskrnl hal";

bool is_listed(std::string_view list, std::string_view module) {
  while (!list.empty()) {
    std::string_view entry = take_word(list);
    if (remove_suffix(entry, "*") ? module.starts_with(entry) : module == entry) return true;
  }
  return false;
}

}  // namespace

Origin origin_of(const Frame& frame) {
  if (frame.origin) return *frame.origin;
  if (frame.kind == FrameKind::group) return Origin::group;
  if (frame.kind == FrameKind::marker || (frame.module == "?" && frame.is_unnamed())) return Origin::other;
  const std::string module = to_lower(frame.module);
  if (frame.kind == FrameKind::kernel || is_listed(kernels, module) || module.ends_with(".sys")) return Origin::kernel;
  if (is_listed(runtimes, module)) return Origin::runtime;
  const bool module_says_nothing = module.empty() || module == "?" || module == "managedmodule";
  if (module_says_nothing ? frame.name.starts_with("System.") || frame.name.starts_with("Microsoft.")
                          : is_listed(dotnet_libraries, module)) {
    return Origin::dotnet_library;
  }
  const bool is_system = frame.kind == FrameKind::system || is_listed(system_libraries, module);
  return is_system ? Origin::native_library : Origin::application;
}

}  // namespace t2s
