#include "text_style.hpp"

#include "frame_line.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::perf {
namespace {

// A frame has a module, or at least an address that is padded to 16 columns after a tab or a blank.
bool is_likely_frame(std::string_view line) {
  const auto frame = parse_frame_line(line);
  if (!frame) return false;
  std::string_view rest = line;
  take_word(rest);
  return (is_blank(line.front()) && line.size() - rest.size() >= 17) || !frame->module.empty();
}

}  // namespace

bool is_comment(std::string_view line) { return line == "#" || line.starts_with("# "); }

std::optional<Header> parse_header(std::string_view line, Layout layout) {
  if (layout == Layout::timed) return parse_timed_header(line);
  return layout == Layout::untimed ? parse_untimed_header(line) : parse_bare_header(line);
}

std::optional<Layout> detect_layout(std::string_view head) {
  if (head.substr(0, 1024).find('\0') != npos || head.starts_with("PERFILE2")) return std::nullopt;
  std::optional<Layout> layout;
  bool has_preamble = false;
  bool after_untimed_header = false;
  while (!head.empty()) {
    const std::string_view line = trim_back(take_until(head, '\n'));
    has_preamble = has_preamble || line == "# ========";
    if (is_comment(line)) continue;
    const auto timed = line.starts_with('\t') ? std::nullopt : parse_timed_header(line);
    // Logs have times too, and a folded stack may hold any text.
    const bool has_more = timed && (!timed->event.empty() || !timed->frame.empty() || timed->is_side_record());
    const std::string_view next = trim_back(head.substr(0, head.find('\n')));
    if (timed && ((timed->tid && has_more && !contains(timed->payload, ";")) || is_likely_frame(next) ||
                  is_likely_frame(timed->frame))) {
      return Layout::timed;
    }
    const auto untimed = parse_untimed_header(line);
    if ((untimed && is_likely_frame(untimed->frame)) || (after_untimed_header && parse_frame_line(line))) {
      layout = Layout::untimed;
    }
    after_untimed_header = untimed.has_value();
    if (layout) continue;
    const auto bare = parse_bare_header(line);
    if ((line.starts_with('\t') && is_likely_frame(line)) || (bare && is_likely_frame(bare->frame)))
      layout = Layout::bare;
  }
  return !layout && has_preamble ? Layout::timed : layout;
}

Style detect_style(std::string_view head) {
  Style style{detect_layout(head).value_or(Layout::timed), false};
  if (style.layout != Layout::timed) return style;
  for (bool after_blank = false; !head.empty();) {
    const std::string_view line = trim_back(take_until(head, '\n'));
    if (!line.empty() && is_blank(line.front()) && is_likely_frame(line) && !parse_timed_header(line)) {
      style.double_spaced = after_blank;
      if (!after_blank) break;
    }
    after_blank = line.empty();
  }
  return style;
}

std::size_t whole_samples_length(std::string_view text, Style style, std::size_t most) {
  for (std::size_t end = text.rfind('\n'); end != npos && end > 0;) {
    const std::size_t start = text.rfind('\n', end - 1) + 1;
    const std::string_view line = trim_back(text.substr(start, end - start));
    if (line.empty() && !style.double_spaced && end < most) return end + 1;
    if (!line.starts_with('\t') && start <= most) {
      const auto header = parse_header(line, style.layout);
      if (start > 0 && header && (header->time || (!header->frame.empty() && line.starts_with(' ')))) return start;
    }
    end = start - 1;
  }
  return 0;
}

}  // namespace t2s::perf
