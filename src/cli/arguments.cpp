#include "arguments.hpp"

#include <CLI/App.hpp>
#include <CLI/Config.hpp>
#include <CLI/Formatter.hpp>
#include <algorithm>

#include "completions.hpp"
#include "help.hpp"
#include "option_conflicts.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/file.hpp"
#include "trace2speedscope/io/system.hpp"
#include "trace2speedscope/io/wildcards.hpp"
#include "trace2speedscope/pipeline/options.hpp"

namespace t2s::cli {
namespace {

const CommandSpec& take_command(std::vector<std::string>& arguments) {
  for (const CommandSpec& command : command_specs()) {
    if (arguments.empty() || arguments.front() != command.name) continue;
    arguments.erase(arguments.begin());
    return command;
  }
  return command_specs().front();
}

struct CommandLine {
  OptionValues values;
  std::vector<std::string> operands;
  std::vector<std::string> after_dashes;
};

CommandLine split_arguments(std::vector<std::string> arguments, const std::vector<const OptionSpec*>& options) {
  CommandLine line;
  if (const auto dashes = std::find(arguments.begin(), arguments.end(), "--"); dashes != arguments.end()) {
    line.after_dashes.assign(dashes + 1, arguments.end());
    arguments.erase(dashes, arguments.end());
  }
  CLI::App app;
  app.allow_extras();
  app.allow_windows_style_options(false);
  app.set_help_flag();
  app.add_flag("-h,--help");
  app.add_flag("--version");
  app.add_option("--generate");
  for (const OptionSpec* option : options) {
    const std::string names = (option->letter == 0 ? "" : formatted("-{},", option->letter)) + "--" + option->name;
    if (option->value_name.empty()) {
      app.add_flag(names)->disable_flag_override();
    } else {
      app.add_option(names)->expected(1)->multi_option_policy(CLI::MultiOptionPolicy::TakeAll);
    }
  }
  try {
    std::reverse(arguments.begin(), arguments.end());
    app.parse(arguments);
  } catch (const CLI::ParseError& error) {
    throw Error::usage(error.what());
  }
  for (const CLI::Option* option : app.get_options()) {
    if (option->count() > 0) line.values[option->get_lnames().front()] = option->results();
  }
  line.operands = app.remaining();
  for (const std::string& extra : line.operands) {
    if (extra.size() > 1 && extra.front() == '-') throw Error::usage(formatted("this command has no option {}", extra));
  }
  return line;
}

void apply(const OptionSpec& option, std::string value, Request& request) {
  if (!option.choices.empty()) {
    if (std::find(option.choices.begin(), option.choices.end(), to_lower(value)) == option.choices.end()) {
      throw Error::usage(formatted("'{}' is not one of {}", value, join(option.choices, ", ")));
    }
    value = to_lower(value);
  }
  option.apply(request, value);
}

void check_inputs(const CommandSpec& command, const std::vector<std::string>& inputs) {
  if (inputs.size() < command.least_inputs || inputs.size() > command.most_inputs) {
    throw Error::usage(formatted("expected `{} {} {}`", program_name, command.name, command.operands));
  }
  if (std::count(inputs.begin(), inputs.end(), "-") > 1) throw Error::usage("standard input can be read only once");
}

// Without this, `reprot app.nettrace` would be told that several inputs need -o.
void refuse_mistyped_command(const std::vector<std::string>& words) {
  const std::string& first = words.front();
  if (words.size() < 2 || !std::all_of(first.begin(), first.end(), is_letter) || path_kind(first) != PathKind::missing)
    return;
  std::vector<std::string> names;
  for (const CommandSpec& command : command_specs()) names.emplace_back(command.name);
  throw Error::usage(formatted("'{}' is neither a file nor a command ({}), and several inputs would need -o", first,
                               join(names, ", ")));
}

std::variant<Request, Answer> parse_for(const CommandSpec& command, std::vector<std::string> arguments) {
  const std::vector<const OptionSpec*> options = options_of(command.command);
  CommandLine line = split_arguments(std::move(arguments), options);
  if (line.values.contains("help")) return Answer{help_text(command)};
  if (line.values.contains("generate")) return Answer{generate_file(line.values["generate"].back())};
  if (line.values.contains("version")) return Answer{formatted("{} {}\n", program_name, program_version())};

  const std::string config_path = line.values.contains("config") ? line.values["config"].back() : "";
  OptionValues configured = config_path.empty() ? OptionValues() : read_config(config_path);
  let_command_line_win(line.values, configured);
  // A command to launch is typed too, though it is no option.
  if (!line.after_dashes.empty()) {
    for (const char* name : {"process-id", "list"}) configured.erase(name);
  }
  Request request;
  request.command = command.command;
  // More threads than this only wait for the one that keeps the order.
  request.options.jobs = std::min(usable_cores(), 4U);
  for (const OptionSpec* option : options) {
    const bool typed = line.values.contains(option->name);
    try {
      for (const std::string& value : (typed ? line.values : configured)[option->name]) apply(*option, value, request);
    } catch (const Error& error) {
      throw Error::usage(formatted("{}{}: {}", typed ? "--" : config_path + ": ", option->name, error.message()));
    }
  }
  // This throws if --from and --to make no windows, which is better heard before a long recording than after it.
  static_cast<void>(request.options.selection.windows());
  request.options.symbols_typed = line.values.contains("symbols");
  for (std::string& warning : idle_options(request, line.values)) request.warnings.push_back(std::move(warning));
  std::vector<std::string>& words = command.command == record_command ? request.options.record.command : line.operands;
  words.insert(words.end(), line.after_dashes.begin(), line.after_dashes.end());
  if (!shell_expands_wildcards() && !request.options.record.inputs_are_commands)
    line.operands = expand_wildcards(line.operands);
  check_inputs(command, line.operands);
  if (&command == &command_specs().front() && request.options.output.empty()) refuse_mistyped_command(line.operands);
  request.options.inputs = std::move(line.operands);
  return request;
}

}  // namespace

std::variant<Request, Answer> parse_arguments(std::vector<std::string> arguments) {
  if (!arguments.empty() && arguments.front() == "help" && path_kind("help") == PathKind::missing) {
    arguments.erase(arguments.begin());
    arguments.emplace_back("--help");
  }
  const std::vector<std::string> whole_line = arguments;
  const CommandSpec& command = take_command(arguments);
  try {
    return parse_for(command, std::move(arguments));
  } catch (const Error&) {
    // The first release had no such command, and converted a trace of that name. It took no folders.
    const PathKind kind = path_kind(command.name);
    if ((command.command & (report_command | check_command)) == 0 || kind == PathKind::missing ||
        kind == PathKind::folder)
      throw;
    return parse_for(command_specs().front(), whole_line);
  }
}

}  // namespace t2s::cli
