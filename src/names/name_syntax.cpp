#include "name_syntax.hpp"

#include <algorithm>
#include <array>

namespace t2s::names {

bool ends_with_note(std::string_view name) {
  constexpr std::array all{notes::lambda,   notes::closure,  notes::block, notes::static_constructor,
                           notes::parallel, notes::generated};
  return std::any_of(all.begin(), all.end(), [&](std::string_view note) { return name.ends_with(note); });
}

std::string with_note(std::string name, std::string_view note) {
  name += name.empty() ? trim_front(note) : note;
  return name;
}

bool is_number(std::string_view text) { return !text.empty() && std::all_of(text.begin(), text.end(), is_digit); }

std::string_view without_final_digits(std::string_view text) {
  while (!text.empty() && is_digit(text.back())) text.remove_suffix(1);
  return text;
}

std::size_t after_brackets(std::string_view text, std::size_t open) {
  // Inside the other kinds of brackets, < and > may be comparisons, so they are counted only outside them.
  int angles = 0;
  int others = 0;
  for (std::size_t at = open; at < text.size(); ++at) {
    const char c = text[at];
    if (c == '(' || c == '[' || c == '{') ++others;
    if (c == ')' || c == ']' || c == '}') --others;
    if (others == 0 && c == '<') ++angles;
    if (others == 0 && c == '>' && at > open && text[at - 1] != '-') --angles;
    if (others <= 0 && angles <= 0) return at + 1;
  }
  return text.size();
}

std::size_t find_outside_brackets(std::string_view text, std::string_view characters) {
  for (std::size_t at = 0; at < text.size(); at = is_opening_bracket(text[at]) ? after_brackets(text, at) : at + 1) {
    if (!is_identifier_character(text[at]) && characters.find(text[at]) != npos) return at;
  }
  return npos;
}

std::vector<std::string_view> split_list(std::string_view list) {
  std::vector<std::string_view> items;
  while (!list.empty()) {
    const std::size_t comma = find_outside_brackets(list, ",");
    items.push_back(trim(list.substr(0, comma)));
    list.remove_prefix(comma == npos ? list.size() : comma + 1);
  }
  return items;
}

}  // namespace t2s::names
