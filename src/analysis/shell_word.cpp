#include "trace2speedscope/analysis/shell_word.hpp"

#include <algorithm>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || contains("._-/:+=", {&c, 1}); };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return std::string(word);
  return formatted("'{}'", replace_all(word, "'", R"('\'')"));
}

}  // namespace t2s
