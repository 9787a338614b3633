#include "clip_name.hpp"

#include <algorithm>
#include <array>
#include <vector>

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

// A name with the insides of its brackets left out.
struct NameOutline {
  std::string text;
  // Where each part starts: the module, each qualifier, and the function.
  std::vector<std::size_t> starts{0};
};

bool is_one_of(char c, std::string_view characters) { return characters.find(c) != npos; }

// A note such as " (lambda)" is kept, and so is a group that an ellipsis would not shorten.
void append_bracket_group(std::string_view group, std::string& outline) {
  const std::string_view inside = group.substr(1, group.size() - 2);
  const bool is_note = outline.ends_with(' ') && std::all_of(inside.begin(), inside.end(), is_letter);
  if (is_note || inside.size() < 2) {
    outline += group;
  } else {
    outline.append(1, group.front()).append("…").append(1, group.back());
  }
}

NameOutline outline_of(std::string_view name) {
  NameOutline outline;
  std::string& text = outline.text;
  // The dots and colons in the position of a script's function divide no qualifiers.
  const std::size_t position = std::min({name.find(" /"), name.find(" node:"), name.find(" file:"), name.find(" - ")});
  std::size_t group_start = 0;
  int depth = 0;
  for (std::size_t at = 0; at < name.size(); ++at) {
    const char c = name[at];
    if (depth > 0) {
      if (is_one_of(c, "([<")) ++depth;
      if (is_one_of(c, ")]>") && --depth == 0)
        append_bracket_group(name.substr(group_start, at + 1 - group_start), text);
      continue;
    }
    const bool is_operator_sign = text.ends_with("operator") || text.ends_with("operator ");
    // Brackets that begin a part hold its name, as in <Main>b__0 and (anonymous namespace).
    if (is_one_of(c, "([<") && text.size() > outline.starts.back() && !is_operator_sign && !text.ends_with('<')) {
      group_start = at;
      depth = 1;
      continue;
    }
    text += c;
    const bool ends_part = is_one_of(c, ".:!+") && !name.substr(at + 1).starts_with(':') && !text.ends_with("..");
    if (!ends_part || is_operator_sign || at + 1 == name.size() || at > position) continue;
    // A module is one part, whatever dots it has.
    if (c == '!') outline.starts.resize(1);
    outline.starts.push_back(text.size());
  }
  if (depth > 0) text += name.substr(group_start);
  return outline;
}

// A part tells little if it has no word, or one that compilers give to many functions.
bool tells_little(std::string_view part) {
  constexpr std::array<std::string_view, 11> common_words{
      "MoveNext", "MoveNextAsync", "Invoke", "invoke", "get", "set", "this", "ctor", "cctor", "lambda", "closure"};
  if (part.starts_with("operator()")) return true;
  const auto is_in_word = [](char c) { return is_letter(c) || c == '_' || (c & 0x80) != 0; };
  const auto start = std::find_if(part.begin(), part.end(), is_in_word);
  const std::string_view word(start, std::find_if_not(start, part.end(), is_in_word));
  return word.empty() || std::find(common_words.begin(), common_words.end(), word) != common_words.end();
}

}  // namespace

std::string clip_name(std::string_view name, std::size_t width) {
  if (display_width(name) <= width) return std::string(name);
  NameOutline outline = outline_of(name);
  const std::string_view text = outline.text;
  std::vector<std::size_t>& starts = outline.starts;
  for (std::size_t end = text.size();
       starts.size() > 1 && tells_little(text.substr(starts.back(), end - starts.back()));) {
    end = starts.back();
    starts.pop_back();
  }
  for (const std::size_t start : starts) {
    // A text's width is at least a quarter of its bytes, which keeps this quick for a very long name.
    if (text.size() - start > 4 * width) continue;
    std::string end = std::string(start == 0 ? "" : "…").append(text.substr(start));
    if (display_width(end) <= width) return end;
  }
  const std::size_t word = text.find_first_not_of('<', starts.back());
  return clip_back(text.substr(word == npos ? starts.back() : word), width);
}

}  // namespace t2s
