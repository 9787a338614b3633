#include "completions.hpp"
#include "help.hpp"
#include "manual.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::cli {
namespace {

std::string command_names() {
  std::vector<std::string> names;
  for (const CommandSpec& command : command_specs()) names.push_back(command.name);
  return join(names, " ");
}

std::string option_names(const CommandSpec& command) {
  std::string names = "--help --version";
  for (const OptionSpec* option : options_of(command.command)) names += " --" + option->name;
  return names;
}

// Calls format_case(option, choices) for each option that has some, and format_case(command, options) for each command,
// and gives the two texts. The default command comes last, as "*".
template <class FormatCase>
std::pair<std::string, std::string> completion_cases(FormatCase format_case) {
  std::pair<std::string, std::string> cases;
  for (const OptionSpec* option : options_of(all_commands)) {
    if (!option->choices.empty()) cases.first += format_case("--" + option->name, join(option->choices, " "));
  }
  for (const CommandSpec& command : command_specs()) cases.second += format_case(command.name, option_names(command));
  cases.second += format_case("*", option_names(command_specs().front()));
  return cases;
}

std::string shell_case(const std::string& label, const std::string& words) {
  return formatted("    {}) offered='{}' ;;\n", label, words);
}

std::string bash_completion() {
  const auto [choices, options] = completion_cases(shell_case);
  return formatted(R"(_trace2speedscope() {{
  local current=${{COMP_WORDS[COMP_CWORD]}} offered=
  [[ $COMP_CWORD == 1 ]] && offered='{}'
  [[ $current == -* ]] && case ${{COMP_WORDS[1]}} in
{}  esac
  case ${{COMP_WORDS[COMP_CWORD - 1]}} in
{}  esac
  mapfile -t COMPREPLY < <(compgen -W "$offered" -- "$current")
}}
complete -o default -F _trace2speedscope trace2speedscope
)",
                   command_names(), options, choices);
}

std::string zsh_completion() {
  const auto [choices, options] = completion_cases(shell_case);
  return formatted(R"(#compdef trace2speedscope
local offered=
[[ $CURRENT == 2 ]] && offered='{}'
[[ $PREFIX == -* ]] && case ${{words[2]}} in
{}esac
case ${{words[CURRENT - 1]}} in
{}esac
compadd -- ${{=offered}} || _files
)",
                   command_names(), options, choices);
}

std::string fish_completion() {
  const auto quoted = [](const std::string& text) { return "'" + replace_all(text, "'", "\\'") + "'"; };
  std::string script;
  for (const CommandSpec& command : command_specs()) {
    script += formatted("complete -c {} -n __fish_use_subcommand -a {} -d {}\n", program_name, command.name,
                        quoted(command.summary));
  }
  for (const OptionSpec* option : options_of(all_commands)) {
    script += formatted("complete -c {} -l {} -d {}", program_name, option->name, quoted(option->help));
    if (option->letter != 0) script += formatted(" -s {}", option->letter);
    if (!option->value_name.empty())
      script += option->choices.empty() ? " -r" : " -x -a " + quoted(join(option->choices, " "));
    script += "\n";
  }
  return script;
}

std::string powershell_completion() {
  const auto [choices, options] = completion_cases([](const std::string& label, const std::string& words) {
    return formatted("    {} {{ $offered = '{}' }}\n", label == "*" ? "default" : "'" + label + "'", words);
  });
  return formatted(R"(Register-ArgumentCompleter -Native -CommandName trace2speedscope -ScriptBlock {{
  param($current, $line, $cursor)
  $before = @($line.CommandElements | Where-Object {{ $_.Extent.EndOffset -lt $cursor }} | ForEach-Object {{ "$_" }})
  $offered = if ($before.Count -le 1) {{ '{}' }} else {{ '' }}
  if ($current -like '-*') {{ switch ([string]$before[1]) {{
{}  }} }}
  switch ($before[-1]) {{
{}  }}
  $offered -split ' ' | Where-Object {{ $_ -and $_.StartsWith($current) }}
}}
)",
                   command_names(), options, choices);
}

}  // namespace

std::string generate_file(std::string_view kind) {
  if (kind == "man") return manual_page();
  if (kind == "markdown") return command_reference();
  if (kind == "bash") return bash_completion();
  if (kind == "zsh") return zsh_completion();
  if (kind == "fish") return fish_completion();
  if (kind == "powershell") return powershell_completion();
  throw Error::usage(formatted("--generate: '{}' is not one of man, markdown, bash, zsh, fish, powershell", kind));
}

}  // namespace t2s::cli
