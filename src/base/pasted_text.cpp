#include "trace2speedscope/base/pasted_text.hpp"

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "trace2speedscope/base/fixed_regex.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// "$ ", "(venv) me@host:~/src$ ", "[root@host src]# ", "bash-5.2$ ", "/app # " and "PS C:\src> ".
constexpr std::string_view prompt_expression =
    R"(^(\(\S+\) )?(\[?[\w.-]+@[^;]*|(ba|z)?sh-[\d.]+|[~/][^\s;]* ?)?[$#] |^(PS )?[A-Za-z]:\\[^;>]*> )";

struct PrefixKind {
  std::string_view expression;
  std::string_view description;
  bool is_line_number = false;
};

constexpr std::string_view time_stamp = "a time stamp";
constexpr std::string_view line_number_text = "a line number";

constexpr std::array prefix_kinds{
    // A time of day, after any of: the job and step of `gh run view --log`, a tag in brackets, and a date.
    PrefixKind{R"(^([^;\t]+\t){0,2}(\[\w+\] )?\[?([A-Z][a-z]{2},? +){0,2}([\d/.-]+[T, ]+|\d\d-[A-Z][a-z]{2}-\d{4} )?)"
               R"(\d?\d:\d\d:\d\d[^;\s]*\s)",
               time_stamp},
    // Seconds since the start, as in dmesg and `docker build`, or since 1970.
    PrefixKind{R"(^(\[ *\d+\.\d+s?\]|#\d+ \d+\.\d+|\d{10}(\.\d+)?) )", time_stamp},
    // `docker compose logs` and `kubectl logs --prefix`.
    PrefixKind{R"(^([\w.-]+([-_]\d+| ) +\||\[pod/[^\s;]+\]) )", "a container's name"},
    // `grep` on several files.
    PrefixKind{R"(^[^\s;']+\.(folded|collapsed|stacks|perf|txt):)", "a file's name"},
    // `cat -n`, `grep -n` with its lines of context, and `bat`.
    PrefixKind{R"(^( *\d+-?\t|\d+:| +\d+ +\xE2\x94\x82))", line_number_text, true},
    // `less -N` leaves only blanks, as perf does after a thread's id, so a semicolon has to follow.
    PrefixKind{R"(^ +\d+ +[^\s;]+;)", line_number_text, true},
    PrefixKind{R"(^> )", "a mail's quotation mark"},
};

}  // namespace

bool starts_with_prompt(std::string_view line) {
  static const FixedRegex prompt(prompt_expression);
  return prompt.occurs_in(line);
}

std::optional<LinePrefix> line_prefix_of(std::string_view line) {
  static const std::vector<FixedRegex> regexes = [] {
    std::vector<FixedRegex> compiled;
    compiled.reserve(prefix_kinds.size());
    for (const PrefixKind& kind : prefix_kinds) compiled.emplace_back(kind.expression);
    return compiled;
  }();
  for (std::size_t index = 0; index < prefix_kinds.size(); ++index) {
    const auto prefix = regexes[index].find(line);
    if (!prefix) continue;
    // With nothing but a count after it, it is the name of a stack's only frame.
    const std::string_view rest = trim(line.substr(prefix->size()));
    if (!rest.empty() && std::all_of(rest.begin(), rest.end(), is_digit)) continue;
    return LinePrefix{*prefix, prefix_kinds[index].description, prefix_kinds[index].is_line_number};
  }
  return std::nullopt;
}

bool passes_for_pasted_text(std::string_view frame_name) {
  // This is asked of every name, so the expressions are joined into one.
  static const FixedRegex any = [] {
    std::string expression(prompt_expression);
    for (const PrefixKind& kind : prefix_kinds) expression.append("|").append(kind.expression);
    return FixedRegex("^(" + expression + ")");
  }();
  return any.occurs_in(frame_name);
}

}  // namespace t2s
