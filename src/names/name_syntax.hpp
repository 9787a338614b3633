// What the names of all languages have in common: brackets, identifiers, and the notes that we put after a name.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/text.hpp"

namespace t2s::names {

// A note follows the name of the function or type that the author wrote the nameless code in.
namespace notes {
constexpr std::string_view lambda = " (lambda)";
constexpr std::string_view closure = " (closure)";
constexpr std::string_view block = " (block)";
constexpr std::string_view static_constructor = " (static)";
constexpr std::string_view parallel = " (parallel)";
constexpr std::string_view generated = " (generated)";
}  // namespace notes

bool ends_with_note(std::string_view name);
// With no name to follow, the note stands alone.
std::string with_note(std::string name, std::string_view note);

constexpr bool is_upper(char c) { return c >= 'A' && c <= 'Z'; }
constexpr bool is_lower(char c) { return c >= 'a' && c <= 'z'; }
constexpr bool is_identifier_character(char c) { return is_letter(c) || is_digit(c) || c == '_' || (c & 0x80) != 0; }
constexpr bool is_opening_bracket(char c) { return c == '(' || c == '[' || c == '{' || c == '<'; }
constexpr bool starts_upper(std::string_view text) { return !text.empty() && is_upper(text.front()); }

// Whether the text is one or more decimal digits.
bool is_number(std::string_view text);
std::string_view without_final_digits(std::string_view text);

// The index after the bracket that closes the one at `open`, or the size of a text that was cut before it.
std::size_t after_brackets(std::string_view text, std::size_t open);
// The first of those characters that no brackets enclose, or npos. An opening bracket can itself be found.
std::size_t find_outside_brackets(std::string_view text, std::string_view characters);
// Splits a list of parameters or type arguments at its own commas, and trims the items.
std::vector<std::string_view> split_list(std::string_view list);

}  // namespace t2s::names
