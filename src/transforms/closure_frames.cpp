#include "closure_frames.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <string_view>

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/names/readable_name.hpp"

namespace t2s {
namespace {

// These are the invokers of libstdc++, libc++ and Microsoft's library.
constexpr std::array<std::string_view, 5> invoker_starts{"std::_Function_handler<", "std::thread::_State_impl<",
                                                         "std::__1::__function::__func<", "std::_Func_impl_no_alloc<",
                                                         "std::thread::_Invoke<"};
// Their other members, such as _M_manager, copy or destroy the lambda.
constexpr std::array<std::string_view, 5> invoker_members{">::_M_invoke", ">::_M_run", ">::operator()", ">::_Do_call",
                                                          "::_Invoke<"};
// Each compiler has its own names for the type of a lambda.
constexpr std::array<std::string_view, 4> lambda_marks{"::{lambda(", "::<lambda", "::$_", "::'lambda"};

// The function that holds the first lambda in the name, which is the start of one template argument.
std::string_view owner_of_lambda(std::string_view name) {
  std::size_t end = npos;
  for (const std::string_view mark : lambda_marks) end = std::min(end, name.find(mark));
  if (end == npos) return {};
  std::size_t depth = 0;
  for (std::size_t start = end; start > 0; --start) {
    const char c = name[start - 1];
    if (depth == 0 && (c == '<' || c == ',')) return trim(name.substr(start, end - start));
    if (c == '>' || c == ')') ++depth;
    if (depth > 0 && (c == '<' || c == '(')) --depth;
  }
  return {};
}

bool is_invoker(std::string_view name) {
  return std::any_of(invoker_starts.begin(), invoker_starts.end(),
                     [&](std::string_view start) { return name.starts_with(start); }) &&
         std::any_of(invoker_members.begin(), invoker_members.end(),
                     [&](std::string_view member) { return contains(name, member); });
}

}  // namespace

std::vector<FrameId> add_closure_frames(FrameTable& frames, const FrameFlags& kept) {
  std::vector<FrameId> ids(frames.size());
  for (std::size_t id = 0; id < ids.size(); ++id) {
    ids[id] = id_at<FrameId>(id);
    const Frame invoker = frames[ids[id]];
    if ((id < kept.size() && kept[id]) || !is_invoker(invoker.name_without_module())) continue;
    const std::string_view owner = owner_of_lambda(invoker.name_without_module());
    if (owner.empty()) continue;
    // No recorder named this frame, so it has its readable name from the start.
    const std::string call = std::string(owner) + "::{lambda()#1}::operator()";
    const std::string name = readable_name({.name = call, .kind = FrameKind::native}).name;
    ids[id] = frames.intern({.name = name,
                             .module = invoker.module,
                             .kind = invoker.kind,
                             .module_path = invoker.module_path,
                             .build_id = invoker.build_id});
  }
  return ids;
}

}  // namespace t2s
