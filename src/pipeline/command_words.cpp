#include "command_words.hpp"

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/file.hpp"

namespace t2s {
namespace {

bool is_among(char c, std::string_view characters) { return characters.find(c) != npos; }

// Where a backslash separates folders, it escapes only a double quote.
bool escapes_next(std::string_view rest, char quote) {
  if (rest.size() < 2 || rest[0] != '\\' || quote == '\'') return false;
  if (is_among('\\', path_separators())) return rest[1] == '"';
  return quote == 0 || is_among(rest[1], "$`\"\\\n");
}

}  // namespace

std::vector<std::string> split_command_line(std::string_view line) {
  std::vector<std::string> words;
  bool is_in_word = false;
  char quote = 0;
  for (std::string_view rest = line; !rest.empty(); rest.remove_prefix(1)) {
    const bool is_escaped = escapes_next(rest, quote);
    if (is_escaped) rest.remove_prefix(1);
    const char c = rest.front();
    if (is_escaped && c == '\n') continue;
    const bool is_bare = !is_escaped && quote == 0;
    if (is_bare && is_blank(c)) {
      is_in_word = false;
      continue;
    }
    if (is_bare && is_among(c, "|&;<>")) {
      throw Error::usage(
          formatted("`{}` is given to no shell, so nothing would carry out its {}. Quote it, or use sh -c", line, c));
    }
    if (!is_in_word) words.emplace_back();
    is_in_word = true;
    if (is_bare && is_among(c, "'\"")) {
      quote = c;
    } else if (!is_escaped && c == quote) {
      quote = 0;
    } else {
      words.back() += c;
    }
  }
  if (quote != 0) throw Error::usage(formatted("`{}` has a {} that is never closed", line, quote));
  if (words.empty() || words.front().empty())
    throw Error::usage("--commands needs two command lines, and one is empty");
  return words;
}

}  // namespace t2s
