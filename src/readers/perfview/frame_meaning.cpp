#include "frame_meaning.hpp"

#include <array>
#include <string>
#include <utility>

#include "process_frame.hpp"
#include "readers/printed_symbols.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/text_formats.hpp"
#include "trace2speedscope/symbols/code_map.hpp"

namespace t2s::perfview {
namespace {

// By the first word of the name.
constexpr auto waits = std::to_array<std::pair<std::string_view, Marker>>({{"BLOCKED_TIME", Marker::waiting},
                                                                           {"DISK_TIME", Marker::io},
                                                                           {"NETWORK_TIME", Marker::io},
                                                                           {"HARD_FAULT", Marker::io},
                                                                           {"READIED_TIME", Marker::preempted},
                                                                           {"AWAIT_TIME", Marker::awaiting}});

std::optional<FrameMeaning> thread_in(std::string_view text) {
  if (!remove_prefix(text, "Thread (")) return std::nullopt;
  FrameMeaning thread{.role = Role::thread, .id = parse_integer<std::int64_t>(take_until(text, ')'))};
  if (!thread.id) return std::nullopt;
  thread.tells_cpu_time = text.starts_with(" CPU=");
  take_until(text, '(');
  if (remove_suffix(text, ")")) thread.name = text;
  return thread;
}

// A saved view has each module's whole path, without its extension: "c:\program files (x86)\app\app!Main".
bool is_module_path(std::string_view text) {
  return text.starts_with('\\') || text.starts_with('/') || (text.size() > 2 && text.substr(1, 2) == ":\\");
}

FrameKind kind_of_module(std::string_view path) {
  const std::string lower = to_lower(path);
  if (contains(lower, R"(\system32\drivers\)") || lower.ends_with(".sys") || base_name(lower) == "ntoskrnl")
    return FrameKind::kernel;
  return contains(lower, R"(\windows\sys)") || contains(lower, R"(\windows\winsxs\)") ? FrameKind::system
                                                                                      : FrameKind::plain;
}

// "module!function(signature)". The tier of a method's code may come first: "app![OptimizedTier1]App.Main()".
std::optional<FrameId> code_in(std::string_view text, FrameTable& frames) {
  const std::size_t mark = text.find('!');
  if (mark == npos) return std::nullopt;
  const std::string_view path = text.substr(0, mark);
  if (!is_module_path(path) && !imported_frame(text, {}).name_has_module) return std::nullopt;
  Frame frame{.module = module_name_of(path), .kind = kind_of_module(path)};
  if (is_module_path(path)) frame.module_path = path;
  std::string_view function = text.substr(mark + 1);
  if (function.empty() || function == "?" || is_printed_address(function))
    return frames.unnamed(frame.module, frame.kind, frame.module_path);
  for (const std::string_view tier : {"[MinOptJitted]", "[Optimized]", "[QuickJitted]", "[OptimizedTier1]",
                                      "[OptimizedTier1OSR]", "[ReadyToRun]", "[PreJIT]"}) {
    if (function.size() > tier.size()) remove_prefix(function, tier);
  }
  // Only .NET's methods have their parameters here. C++ has parentheses in operator() and in template arguments.
  const bool has_signature = function.ends_with(')') && !contains(function.substr(0, function.find('(')), "::");
  frame.name = has_signature ? function.substr(0, function.find('(', 1)) : function;
  frame.signature = function.substr(frame.name.size());
  return frames.intern(frame);
}

}  // namespace

FrameMeaning meaning_of(std::string_view name, FrameTable& frames) {
  if (name.empty() || name == "ROOT" || name == "Threads" || name == "(Non-Activities)") return {};
  if (name == "BROKEN") return {Role::code, frames.marker(Marker::truncated)};
  if (name == "CPU_TIME") return {Role::running};
  if (name == "UNMANAGED_CODE_TIME") return {Role::unmanaged};
  for (const auto& [word, marker] : waits) {
    if (name.substr(0, name.find(' ')) == word) return {Role::waiting, frames.marker(marker)};
  }
  if (const auto process = parse_process_frame(name))
    return {.role = Role::process, .id = process->pid, .name = process->name};
  if (const auto thread = thread_in(name)) return *thread;
  if (const auto code = code_in(name, frames)) return {Role::code, *code};
  return {name.starts_with("Type ") ? Role::allocation : Role::label, frames.intern({.name = name})};
}

}  // namespace t2s::perfview
