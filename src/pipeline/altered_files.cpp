#include "altered_files.hpp"

#include <algorithm>
#include <cstdint>

#include "trace2speedscope/base/fixed_regex.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/pasted_text.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/readers/text_formats.hpp"

namespace t2s {
namespace {

using namespace std::string_view_literals;

constexpr std::string_view utf32_little_mark = "\xFF\xFE\0\0"sv;
constexpr std::string_view utf32_big_mark = "\0\0\xFE\xFF"sv;

bool is_ascii_byte(char c) { return static_cast<unsigned char>(c) < 0x80; }

// Every binary trace has some of the bytes 1 to 8 near its start, and no text does.
bool has_binary_start(std::string_view head) {
  constexpr std::size_t bytes_searched = 128;
  return head.substr(0, bytes_searched).find_first_of("\1\2\3\4\5\6\7\10") != npos;
}

// The head of a file may end inside a character.
bool is_utf8_head(std::string_view head) {
  while (!head.empty() && !is_ascii_byte(head.back())) head.remove_suffix(1);
  return is_valid_utf8(head);
}

// Bytes that were decoded and saved again are all valid UTF-8, which the bytes of a binary file never are.
bool is_all_utf8(std::string_view head) {
  constexpr std::ptrdiff_t least_evidence = 16;
  return is_utf8_head(head) &&
         std::count_if(head.begin(), head.end(), [](char c) { return !is_ascii_byte(c); }) >= least_evidence;
}

bool was_saved_as_text(std::string_view head, BinaryClues clues) {
  // An ETL file starts with a NUL or two, so with the mark of UTF-16 before them it starts like UTF-32. But text in
  // UTF-32 has no character that is all zeros.
  constexpr std::size_t bytes_searched = 128;
  if (head.starts_with(utf32_little_mark)) return contains(head.substr(0, bytes_searched), "\0\0\0\0\0\0\0\0"sv);
  // Saving as ASCII turns the second byte of gzip's signature into a question mark.
  if (head.starts_with("\x1F?\x08")) return true;
  if (!has_binary_start(head)) return false;
  return head.find('\0') != npos && (clues.was_decoded || is_all_utf8(head));
}

// By chance, one line feed in 256 follows a carriage return. After a conversion they all do.
bool has_converted_line_ends(std::string_view head, BinaryClues clues) {
  std::size_t line_feeds = 0;
  for (std::size_t at = head.find('\n'); at != npos; at = head.find('\n', at + 1)) {
    if (at == 0 || head[at - 1] != '\r') return false;
    ++line_feeds;
  }
  if (clues.failed_to_unpack) return line_feeds > 0;
  constexpr std::size_t least_evidence = 4;
  if (line_feeds < least_evidence || !has_binary_start(head)) return false;
  // An archive may hold Windows text as it is. Compressed data has as many carriage returns that end no line.
  const auto lone_returns = static_cast<std::size_t>(std::count(head.begin(), head.end(), '\r')) - line_feeds;
  return clues.has_signature || lone_returns * least_evidence >= line_feeds;
}

bool is_text_with_zeros(std::string_view head) {
  const auto is_text = [](char c) { return c == '\0' || is_blank(c) || !is_ascii_byte(c) || (c >= ' ' && c < '\x7F'); };
  return head.find('\0') != npos && contains(head, "\n") && std::all_of(head.begin(), head.end(), is_text) &&
         is_utf8_head(head);
}

std::optional<std::string> describe_colour_codes(std::string_view head) {
  if (head.find('\x1B') == npos) return std::nullopt;
  // A name may hold an escape character, but a tool that colours text also ends the colour. Buildkite keeps its time
  // stamps in a code of its own.
  static const FixedRegex end_of_colour(R"(\x1B(\[(0*|39)m|_bk;))");
  for (std::uint64_t number = 1; !head.empty(); ++number) {
    const std::string_view line = take_until(head, '\n');
    if (!end_of_colour.occurs_in(line)) continue;
    return formatted(
        "text with a terminal's colour codes in it, from line {}; save it again with --color=never, or give the file "
        "as the profiler wrote it",
        number);
  }
  return std::nullopt;
}

std::optional<std::string> describe_line_prefixes(std::string_view head) {
  constexpr std::size_t lines_checked = 64;
  std::size_t lines = 0;
  std::size_t prefixed_lines = 0;
  std::optional<LinePrefix> first;
  std::uint64_t last_number = 0;
  while (!head.empty() && lines < lines_checked) {
    const std::string_view line = take_until(head, '\n');
    if (trim(line).empty()) continue;
    ++lines;
    const std::optional<LinePrefix> prefix = line_prefix_of(line);
    if (!prefix) continue;
    if (prefix->is_line_number) {
      // A number that repeats or falls is an id, and part of a name.
      const std::string_view digits = trim_front(prefix->text);
      const auto number = parse_integer<std::uint64_t>(digits.substr(0, digits.find_first_not_of("0123456789")));
      if (number.value_or(0) <= last_number) return std::nullopt;
      last_number = number.value_or(0);
    }
    if (++prefixed_lines == 1) first = prefix;
  }
  if (!first || 2 * prefixed_lines <= lines) return std::nullopt;
  constexpr std::size_t width_shown = 60;
  return formatted(
      "text with {} before each line (\"{}\"), as a log or a tool adds; remove that, or give the file as the profiler "
      "wrote it. If it is part of the names, name the format with --input-format",
      first->description, clip_back(valid_utf8(trim(first->text)), width_shown));
}

}  // namespace

std::optional<std::string_view> describe_altered_binary(std::string_view head, BinaryClues clues) {
  if (was_saved_as_text(head, clues)) {
    return "a binary file that was saved as text, as PowerShell's `>` does, and bytes were lost; copy it again with "
           "Copy-Item, or with the program's own option for an output file";
  }
  if (has_converted_line_ends(head, clues)) {
    return "a binary file whose line ends were changed to CR LF, as by Git's autocrlf or a transfer in text mode; copy "
           "it again as binary";
  }
  return std::nullopt;
}

std::optional<std::string_view> describe_unreadable_text(std::string_view head) {
  if (head.starts_with(utf32_little_mark) || head.starts_with(utf32_big_mark))
    return "text in UTF-32; save it as UTF-8";
  if (head.find('\0') != npos) {
    // In UTF-16, every other byte of Latin text is zero.
    static const FixedRegex bare_utf16(R"(^([\t\n\r -\xFF]\x00){4}|^(\x00[\t\n\r -\xFF]){4})");
    if (bare_utf16.occurs_in(head)) return "text in UTF-16 with no byte order mark; save it as UTF-8";
    if (is_text_with_zeros(head)) return "text with NUL bytes in it; remove them with `tr -d '\\000'`";
    return std::nullopt;
  }
  const std::string_view text = trim_back(head);
  if (contains(text, "\r") && !contains(text, "\n") && !has_binary_start(text)) {
    return "text whose lines end in a carriage return alone; change them with `tr '\\r' '\\n'`";
  }
  return std::nullopt;
}

std::optional<std::string> describe_decorated_text(std::string_view head) {
  if (head.find('\0') != npos) return std::nullopt;
  if (auto description = describe_colour_codes(head)) return description;
  return describe_line_prefixes(head);
}

std::optional<std::string> describe_no_break_spaces(std::string_view head) {
  const std::size_t first = head.find(no_break_space);
  if (first == npos || has_binary_start(head) || !is_utf8_head(head)) return std::nullopt;
  return formatted(
      "text in an unknown format, with no-break spaces from line {}; if it was copied from a web page or a mail, "
      "replace them with plain spaces",
      1 + std::ranges::count(head.substr(0, first), '\n'));
}

}  // namespace t2s
