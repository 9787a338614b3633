#include <utility>

#include "help.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::cli {
namespace {

constexpr std::size_t page_width = 100;
constexpr std::size_t description_column = 30;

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

}  // namespace

std::string option_synopsis(const OptionSpec& option) {
  return formatted("{}--{}{}{}", option.letter == 0 ? "" : formatted("-{}, ", option.letter), option.name,
                   option.value_name.empty() ? "" : " ", option.value_name);
}

std::string option_description(const OptionSpec& option) {
  return option.choices.empty() ? option.help : formatted("{} ({})", option.help, join(option.choices, "|"));
}

std::string help_text(const CommandSpec& command) {
  const bool is_default = &command == &command_specs().front();
  std::string text = formatted("{}\n\nUsage:\n", is_default ? std::string(program_summary) : command.summary + ".");
  std::string examples;
  for (const CommandSpec& shown : command_specs()) {
    if (!is_default && &shown != &command) continue;
    const std::string name = &shown == &command_specs().front() ? "[" + shown.name + "]" : shown.name;
    text += formatted("  {} {:32}{}\n", program_name, name + " " + shown.operands, is_default ? shown.summary : "");
    for (const std::string& example : shown.examples) examples += "  " + example + "\n";
  }
  text += "\nExamples:\n" + examples;
  for (const OptionGroup& group : option_groups()) {
    std::string entries;
    for (const OptionSpec& option : group.options) {
      if ((option.commands & command.command) != 0)
        entries += two_columns(option_synopsis(option), option_description(option));
    }
    if (!entries.empty()) text += formatted("\n{}:\n{}", group.title, entries);
  }
  text += two_columns("-h, --help", "Show this help; each command has its own");
  text += two_columns("--generate KIND",
                      "Print the manual page or a shell's completions (man|markdown|bash|zsh|fish|powershell)");
  text += two_columns("--version", "Show the version");
  return text +
         formatted("\nThe format of an input comes from its content, and - is standard input.\n{}\n", exit_statuses);
}

}  // namespace t2s::cli
