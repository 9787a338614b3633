#include "script_frame.hpp"

#include <string_view>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/origin.hpp"

namespace t2s::v8 {
namespace {

// Node.js names a module by its file: URL and a CommonJS file by either that or its path.
std::string path_of_url(std::string_view url) {
  if (!url.starts_with("file:///")) return std::string(url);
  remove_prefix(url, "file://");
  if (url.size() > 2 && is_letter(url[1]) && url[2] == ':') url.remove_prefix(1);
  std::string path;
  for (std::size_t at = 0; at < url.size(); ++at) {
    const bool is_escape = url[at] == '%' && at + 2 < url.size();
    const auto byte = is_escape ? parse_integer<std::uint8_t>(url.substr(at + 1, 2), 16) : std::nullopt;
    path += byte ? static_cast<char>(*byte) : url[at];
    if (byte) at += 2;
  }
  return path;
}

// Before version 16, Node.js gave its own files no "node:".
bool is_old_node_file(std::string_view url) {
  constexpr std::string_view modules =
      " assert async_hooks bootstrap_node buffer child_process cluster console crypto dgram dns domain events fs http "
      "https module net os path querystring readline stream string_decoder timers tls tty url util vm zlib ";
  if (url.starts_with("internal/")) return true;
  if (!remove_suffix(url, ".js")) return false;
  return url.starts_with("_stream_") || url.starts_with("_http_") || url.starts_with("_tls_") ||
         contains(modules, formatted(" {} ", url));
}

// Only the file counts: a script may well call its function `free` or `path.join`, as other languages' libraries do.
Origin origin_of_script(std::string_view file, bool is_in_script) {
  // Built-in functions are in no script. Code from eval() is in one that has no file.
  if (file.empty()) return is_in_script ? Origin::application : Origin::runtime;
  if (file.starts_with("native ") || file.starts_with("extensions::") || is_old_node_file(file)) return Origin::runtime;
  if (file.starts_with("chrome-extension://")) return Origin::package;
  return origin_of({.kind = FrameKind::jit, .file = file});
}

}  // namespace

FrameId script_frame(const CallFrame& call, FrameTable& frames) {
  // Some versions of V8 put an empty script of their own under every call from the browser.
  if (call.name == "(root)" || call.url == "native dummy.js") return FrameId::invalid;
  if (call.name == "(idle)") return frames.marker(Marker::idle);
  if (call.name == "(garbage collector)") return frames.marker(Marker::gc);
  const std::string file = path_of_url(call.url);
  const std::size_t known = frames.size();
  const FrameId frame = frames.intern({.name = call.name.empty() ? "(anonymous)" : std::string_view(call.name),
                                       .kind = FrameKind::jit,
                                       .file = file,
                                       .first_line = call.line,
                                       .column = call.column});
  if (frames.size() > known)
    frames.set_origin(frames.function_of(frame), origin_of_script(file, call.line != 0 || call.has_script_id));
  return frame;
}

FrameId hermes_frame(CallFrame call, FrameTable& frames) {
  if (call.name.starts_with("[GC ")) return frames.marker(Marker::gc);
  if (call.name == "[root]") return frames.marker(Marker::other, call.name);
  const std::size_t open = call.name.find('(', 1);
  if (open != npos && call.name.ends_with(')')) {
    // The position is where the frame stands, and would split one function into many.
    std::string_view url = std::string_view(call.name).substr(open + 1, call.name.size() - open - 2);
    int numbers = 0;
    for (; numbers < 2 && contains(url, ":") && parse_integer<std::uint32_t>(url.substr(url.rfind(':') + 1)); ++numbers)
      url = url.substr(0, url.rfind(':'));
    if (numbers == 2) {
      if (call.url.empty()) call.url = url;
      call.name.resize(open);
    }
  }
  // Any tool may list stack frames, so a frame without a position need not be built in.
  if (call.url.empty() && call.line == 0)
    return frames.intern({.name = call.name.empty() ? "(anonymous)" : std::string_view(call.name)});
  return script_frame(call, frames);
}

}  // namespace t2s::v8
