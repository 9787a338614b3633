#include <map>
#include <utility>

#include "help.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::cli {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t description_column = 32;

std::string two_columns(const std::string& term, std::string_view description) {
  std::string text;
  std::string line = "  " + term + " ";
  while (!description.empty()) {
    const std::string_view word = take_word(description);
    if (line.size() + 1 + word.size() > page_width) text += std::exchange(line, {}) + "\n";
    line.resize(std::max(line.size() + 1, description_column), ' ');
    line += word;
  }
  return text + line + "\n";
}

bool is_default(const CommandSpec& command) { return &command == &command_specs().front(); }

std::string usage_section(const CommandSpec& command) {
  if (!is_default(command))
    return formatted("{}.\n\nUsage: {} {} [OPTIONS] {}\n", command.summary, program_name, command.name,
                     command.operands);
  std::string text = formatted("{}\n\nUsage: {} COMMAND [OPTIONS]\n", program_summary, program_name);
  for (const CommandSpec& shown : command_specs()) {
    const std::string name = is_default(shown) ? formatted("[{}]", shown.name) : shown.name;
    text += two_columns(formatted("{} {}", name, shown.operands), shown.summary);
  }
  return text;
}

// The program's own help has the default command's examples, and the first of each command for a common job.
std::string examples_section(const CommandSpec& command) {
  std::string text = "\nExamples:\n";
  for (const std::string& example : command.examples) text += formatted("  {}\n", example);
  for (const CommandSpec& other : command_specs()) {
    if (is_default(command) && (other.command & (record_command | report_command | check_command)) != 0)
      text += formatted("  {}\n", other.examples.front());
  }
  return text;
}

// Each option is shown once: among the common ones, or else in its group.
std::string option_sections(const CommandSpec& command) {
  std::map<std::string, std::string> unshown;
  for (const OptionSpec* option : options_of(command.command))
    unshown[option->name] = two_columns(option_synopsis(*option), option_description(*option));
  std::string text = "\nCommon options:\n";
  for (const std::string& name : command.common_options) text += std::exchange(unshown.at(name), {});
  text += two_columns("-h, --help", "Show this help. Each command has its own, with its options");
  for (const OptionGroup& group : option_groups()) {
    std::string entries;
    for (const OptionSpec& option : group.options) entries += unshown[option.name];
    if (!entries.empty()) text += formatted("\n{}:\n{}", group.title, entries);
  }
  text += two_columns("--generate KIND",
                      "Print the manual page or a shell's completions (man, markdown, bash, zsh, fish, powershell)");
  return text + two_columns("--version", "Show the version");
}

}  // namespace

std::string option_synopsis(const OptionSpec& option) {
  return formatted("{}--{}{}{}", option.letter == 0 ? "" : formatted("-{}, ", option.letter), option.name,
                   option.value_name.empty() ? "" : " ", option.value_name);
}

std::string option_description(const OptionSpec& option) {
  return option.choices.empty() ? option.help : formatted("{} ({})", option.help, join(option.choices, ", "));
}

std::string help_text(const CommandSpec& command) {
  return formatted(
      "{}{}{}\nAn input is a file, a folder of traces, or - for standard input. Its content decides its format.\n"
      "A pattern is a regular expression that ignores case.\n{}\n",
      usage_section(command), examples_section(command), option_sections(command), exit_statuses);
}

}  // namespace t2s::cli
