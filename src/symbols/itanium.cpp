// A mangled name refers back to its own parts, and each reference can double the result: 400 bytes can stand for
// terabytes. The toolchain's demangler has no limit and cannot be stopped. So a name with many references is first
// demangled with most of them replaced by something short, and they are put back a few at a time while the result stays
// small.
#include "itanium.hpp"

#if __has_include(<cxxabi.h>)
#include <cxxabi.h>
#endif

#include <algorithm>
#include <cstdlib>
#include <memory>
#include <span>
#include <vector>

#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

constexpr std::size_t longest_result = 64 * limits::kibibyte;

std::optional<std::string> call_toolchain(const std::string& symbol, std::uint64_t& work_bytes) {
  work_bytes += symbol.size();
#if __has_include(<cxxabi.h>)
  const std::unique_ptr<char, void (*)(void*)> text(abi::__cxa_demangle(symbol.c_str(), nullptr, nullptr, nullptr),
                                                    std::free);
  if (text) {
    std::string name = text.get();
    work_bytes += name.size();
    return name;
  }
#endif
  return std::nullopt;
}

// A reference is S_ or S1A_ for an earlier part, and T_ or T1_ for a template argument. Other text has length zero.
std::size_t reference_length(std::string_view text) {
  if (!text.starts_with('S') && !text.starts_with('T')) return 0;
  const std::size_t end =
      text.find_first_not_of(text[0] == 'S' ? "0123456789ABCDEFGHIJKLMNOPQRSTUVWXYZ" : "0123456789", 1);
  // No name that is short enough to get here has a part with a higher number, and in "aSEOS4_" the S is an operator's.
  const std::size_t most_digits = text[0] == 'S' ? 2 : 4;
  return end != npos && text[end] == '_' && end - text.find_first_not_of('0', 1) <= most_digits ? end + 1 : 0;
}

struct Reference {
  std::size_t at;
  std::size_t length;
};

struct References {
  std::vector<Reference> sure;
  // These lie inside what we take for identifiers. Without the whole grammar we may be wrong, so they still count.
  std::size_t doubtful = 0;
};

References find_references(std::string_view symbol) {
  References found;
  std::size_t identifier_end = 0;
  for (std::size_t at = 2; at < symbol.size();) {
    const std::string_view rest = symbol.substr(at);
    const std::size_t length = reference_length(rest);
    if (at < identifier_end) {
      if (length > 0) ++found.doubtful;
      ++at;
    } else if (length > 0) {
      found.sure.push_back({at, length});
      at += length;
    } else {
      const std::string_view digits = rest.substr(0, rest.find_first_not_of("0123456789"));
      // Numbers also stand in literals, array sizes, and the names of constructors and destructors.
      const bool is_length = !digits.empty() && symbol[at - 2] != 'L' && !contains("ACD", symbol.substr(at - 1, 1));
      const bool follows_identifier = !digits.empty() && at == identifier_end;
      // The value of an enumeration, as in LN3app4KindE178EE, ends its literal. Few identifiers start like that.
      const std::string_view after = rest.substr(digits.size(), 2);
      const bool is_value = after == "EE" || after == "EJ" || after == "EL" || after == "EN";
      at += std::max<std::size_t>(digits.size(), 1);
      if ((is_length || follows_identifier) && !is_value)
        identifier_end = at + parse_integer<std::uint16_t>(digits).value_or(0);
    }
  }
  return found;
}

// Overwrites a reference to a template argument with a plain name, and any other with one to an early, short part.
void shorten(Reference reference, std::string& symbol) {
  char* const text = &symbol[reference.at];
  if (text[0] == 'T' && reference.length < 10) {
    text[0] = static_cast<char>('0' + reference.length - 1);
    std::fill_n(text + 1, reference.length - 1, 'x');
  } else {
    std::fill_n(text + 1, reference.length - 2, '0');
  }
}

// Each trial restores `step` more references than the one before. The last trial still lacks up to `step` of them.
bool stays_small(const std::string& symbol, std::span<const Reference> references, std::size_t step,
                 std::uint64_t& work_bytes) {
  for (std::size_t restored = step; restored < references.size(); restored += step) {
    std::string trial = symbol;
    for (const Reference reference : references.subspan(restored)) shorten(reference, trial);
    const std::optional<std::string> name = call_toolchain(trial, work_bytes);
    if (!name || name->size() > longest_result) return false;
  }
  return true;
}

bool is_safe(const std::string& symbol, std::uint64_t& work_bytes) {
  const auto [references, doubtful] = find_references(symbol);
  std::string unpacked = replace_all(replace_all(replace_all(symbol, "Dp", "VK"), "sp", "ps"), "sZ", "sz");
  if (unpacked == symbol)
    return doubtful <= 6 && (references.size() <= 8 || stays_small(symbol, references, 4, work_bytes));
  // A pack repeats its pattern any number of times. An empty one hides it, yet the demangler still walks through it: so
  // the name is also tried with plain types and operators in the place of packs.
  for (const Reference reference : references) {
    if (symbol[reference.at] == 'T') shorten(reference, unpacked);
  }
  std::vector<Reference> to_parts = references;
  std::erase_if(to_parts, [&](Reference reference) { return symbol[reference.at] == 'T'; });
  return doubtful <= 2 && stays_small(unpacked, to_parts, 4, work_bytes) &&
         stays_small(symbol, references, 1, work_bytes);
}

}  // namespace

std::optional<std::string> demangle_itanium(std::string_view symbol, std::uint64_t& work_bytes) {
  const std::string text(symbol);
  return is_safe(text, work_bytes) ? call_toolchain(text, work_bytes) : std::nullopt;
}

}  // namespace t2s
