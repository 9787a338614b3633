#include "native_suffixes.hpp"

#include <algorithm>
#include <array>

#include "name_syntax.hpp"

namespace t2s::names {
namespace {

// GCC and LLVM put a dot before each of these words, and often a dot and a number after it.
constexpr std::array<std::string_view, 14> clone_words{
    "isra",   "part",        "constprop", "cold",    "llvm",   "lto_priv",     "localalias",
    "__uniq", "specialized", "clone",     "_omp_fn", "__part", "omp_outlined", "omp_outlined_debug__"};

// The versions of a symbol on Linux and macOS, and the funclets that MSVC makes of exception handlers, start with
// these.
constexpr std::array<std::string_view, 11> variant_marks{
    "@@", "@plt", "@GLIBC", "@CXXABI", "$VARIANT$", "$INODE64", "$UNIX2003", "$NOCANCEL", "$fin$", "$filt$", "$catch$"};

bool is_openmp_suffix(std::string_view suffix) { return contains(suffix, "omp_"); }

// Removes the last of the clone suffixes, and returns whether there was one.
bool remove_clone_suffix(std::string_view& name) {
  std::string_view rest = name;
  const bool is_numbered = without_final_digits(rest).size() < rest.size() && without_final_digits(rest).ends_with('.');
  if (is_numbered) rest = rest.substr(0, rest.rfind('.'));
  const std::size_t dot = rest.rfind('.');
  if (dot == npos || dot == 0) return false;
  const std::string_view word = rest.substr(dot + 1);
  if (std::find(clone_words.begin(), clone_words.end(), word) == clone_words.end()) return false;
  // Without a number, `Object.clone` and `mime.part` are methods in some other language.
  if (!is_numbered && word != "cold" && word != "localalias" && !is_openmp_suffix(word)) return false;
  name = rest.substr(0, dot);
  return true;
}

}  // namespace

UnsuffixedName without_native_suffixes(std::string_view name) {
  std::string_view bare = name.substr(0, name.find(" [clone ."));
  bare = bare.substr(0, bare.find(" (.llvm."));
  if (contains(bare, "@") || contains(bare, "$")) {
    for (const std::string_view mark : variant_marks) bare = bare.substr(0, bare.find(mark, 1));
  }
  while (remove_clone_suffix(bare)) {
  }
  return {bare, is_openmp_suffix(name.substr(bare.size()))};
}

}  // namespace t2s::names
