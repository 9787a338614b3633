#include "clip_name.hpp"

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {

std::string clip_name(std::string_view name, std::size_t width) {
  if (display_width(name) <= width || name.ends_with("!?")) return clip_back(name, width);
  // The name with what is inside its brackets left out, and where each of its parts starts.
  std::string outline;
  std::vector<std::size_t> starts{0};
  std::size_t group_start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char c = name[at];
    // Brackets that begin a part hold its name, as in <Main>b__0 and (anonymous namespace).
    const bool opens =
        contains("([<", {&c, 1}) && (depth > 0 || (outline.size() > starts.back() && !outline.ends_with("operator")));
    if (opens && depth++ == 0) group_start = at;
    if (depth == 0) outline += c;
    if (depth == 0 && contains(".:!+", {&c, 1}) && !name.substr(at + 1).starts_with(':') && !outline.ends_with("..") &&
        at + 1 < name.size()) {
      starts.push_back(outline.size());
    }
    if (depth > 0 && contains(")]>", {&c, 1}) && --depth == 0) {
      outline += at - group_start > 2 ? std::string{name[group_start]} + "…" + c
                                      : std::string(name.substr(group_start, at + 1 - group_start));
    }
  }
  if (depth > 0) outline += name.substr(group_start);
  for (const std::size_t start : starts) {
    // A part's width is at least a quarter of its bytes, which keeps this quick for a very long name.
    if (outline.size() - start > 4 * width) continue;
    std::string end = (start == 0 ? "" : "…") + outline.substr(start);
    if (display_width(end) <= width) return end;
  }
  return clip_back(outline.substr(starts.back()), width);
}

}  // namespace t2s
