#include "trace2speedscope/names/rust_legacy.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

constexpr std::size_t rust_hash_length = 17;

bool is_rust_hash(std::string_view part) {
  return part.size() == rust_hash_length && part[0] == 'h' && std::all_of(part.begin() + 1, part.end(), is_hex_digit);
}

// The character that the code between two dollar signs stands for.
std::optional<char32_t> rust_escape(std::string_view code) {
  constexpr std::array<std::pair<std::string_view, char32_t>, 8> escapes{
      {{"SP", '@'}, {"BP", '*'}, {"RF", '&'}, {"LT", '<'}, {"GT", '>'}, {"LP", '('}, {"RP", ')'}, {"C", ','}}};
  for (const auto& [escape, character] : escapes) {
    if (code == escape) return character;
  }
  if (!remove_prefix(code, "u")) return std::nullopt;
  return parse_integer<std::uint16_t>(code, 16);
}

std::string unescape_rust_path(std::string_view path) {
  std::string name;
  name.reserve(path.size());
  while (!path.empty()) {
    // The compiler puts an underscore before a part that would start with an escape.
    if (path.starts_with("_$") && (name.empty() || name.ends_with("::"))) path.remove_prefix(1);
    const std::size_t code_end = path.starts_with('$') ? path.find('$', 1) : npos;
    const auto escaped = code_end == npos ? std::nullopt : rust_escape(path.substr(1, code_end - 1));
    if (escaped) {
      append_utf8(*escaped, name);
      path.remove_prefix(code_end + 1);
    } else if (remove_prefix(path, "..")) {
      name += "::";
    } else {
      name += path.front();
      path.remove_prefix(1);
    }
  }
  return name;
}

// After `_ZN`, each part starts with its length. The last part is the hash, and an `E` follows it.
std::optional<std::string> demangle_rust_parts(std::string_view parts) {
  std::string path;
  while (true) {
    const std::string_view digits = parts.substr(0, parts.find_first_not_of("0123456789"));
    const auto length = parse_integer<std::uint16_t>(digits);
    if (!length || digits.size() + *length >= parts.size()) return std::nullopt;
    const std::string_view part = parts.substr(digits.size(), *length);
    parts.remove_prefix(digits.size() + part.size());
    if (parts.starts_with('E')) {
      if (!is_rust_hash(part) || path.empty()) return std::nullopt;
      return unescape_rust_path(path);
    }
    path.append(path.empty() ? "" : "::").append(part);
  }
}

}  // namespace

std::optional<std::string> demangle_rust_legacy(std::string_view symbol) {
  if (remove_prefix(symbol, "_ZN")) return demangle_rust_parts(symbol);
  const std::string_view path = symbol.substr(0, symbol.find(".llvm."));
  const std::size_t hash = path.rfind("::");
  if (hash != npos && hash > 0 && is_rust_hash(path.substr(hash + 2))) return unescape_rust_path(path.substr(0, hash));
  // Some tools drop the hash and leave the escapes.
  if (hash != npos && (contains(path, "$LT$") || contains(path, "$u7b$"))) return unescape_rust_path(path);
  return std::nullopt;
}

}  // namespace t2s
