#include "manual.hpp"
#include "help.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/pipeline/options.hpp"

namespace t2s::cli {
namespace {

std::string roff(std::string_view text) {
  return "\\&" + replace_all(replace_all(replace_all(text, "\\", "\\e"), "-", "\\-"), "'", "\\(aq");
}

// Empty for an option that all commands take.
std::string commands_taking(const OptionSpec& option) {
  std::vector<std::string> names;
  for (const CommandSpec& command : command_specs()) {
    if ((option.commands & command.command) != 0) names.push_back(command.name);
  }
  return names.size() == command_specs().size() ? "" : join(names, ", ");
}

std::string usage_of(const CommandSpec& command) {
  return formatted("{} {} {}", program_name, command.name, command.operands);
}

}  // namespace

std::string manual_page() {
  std::string page = formatted(
      ".TH TRACE2SPEEDSCOPE 1 \"\" \"{} {}\"\n.SH NAME\n{} \\- convert profiler traces\n.SH DESCRIPTION\n{}\n"
      ".SH COMMANDS\n",
      program_name, program_version(), program_name, roff(program_summary));
  std::string examples;
  for (const CommandSpec& command : command_specs()) {
    page += formatted(".TP\n.B {}\n{}.\n", roff(usage_of(command)), roff(command.summary));
    for (const std::string& example : command.examples) examples += roff(example) + "\n";
  }
  page += ".SH OPTIONS\n";
  for (const OptionGroup& group : option_groups()) {
    page += formatted(".SS {}\n", roff(group.title));
    for (const OptionSpec& option : group.options) {
      const std::string only = commands_taking(option);
      page += formatted(".TP\n.B {}\n{}.{}\n", roff(option_synopsis(option)), roff(option_description(option)),
                        only.empty() ? "" : " For " + only + ".");
    }
  }
  return page + formatted(".SH EXAMPLES\n.nf\n{}.fi\n.SH EXIT STATUS\n{}\n", examples, roff(exit_statuses));
}

std::string command_reference() {
  const auto cell = [](const std::string& text) { return replace_all(text, "|", "\\|"); };
  std::string page = "| Command | What it does |\n| --- | --- |\n";
  for (const CommandSpec& command : command_specs())
    page += formatted("| `{}` | {} |\n", cell(usage_of(command)), command.summary);
  for (const OptionGroup& group : option_groups()) {
    page += formatted("\n### {}\n\n| Option | Meaning | Only for |\n| --- | --- | --- |\n", group.title);
    for (const OptionSpec& option : group.options) {
      page += formatted("| `{}` | {} | {} |\n", cell(option_synopsis(option)),
                        replace_all(cell(option_description(option)), "*", "\\*"), commands_taking(option));
    }
  }
  return page;
}

}  // namespace t2s::cli
