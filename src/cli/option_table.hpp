// Every command and option, once. The parser, config files, --help, the manual page and the shell completions all
// come from these tables.
#pragma once

#include <functional>
#include <string>
#include <vector>

#include "trace2speedscope/pipeline/options.hpp"

namespace t2s::cli {

enum Command : unsigned {
  convert_command = 1U << 0,
  info_command = 1U << 1,
  top_command = 1U << 2,
  diff_command = 1U << 3,
  record_command = 1U << 4,
  report_command = 1U << 5,
  check_command = 1U << 6,
};

constexpr unsigned all_commands = ~0U;

struct CommandSpec {
  Command command;
  std::string name;
  std::string operands;
  std::string summary;
  std::size_t least_inputs;
  std::size_t most_inputs;
  std::vector<std::string> examples;
  std::vector<std::string> common_options;  // the names of those that its help shows first, in this order
};

// What the command line asked for.
struct Request {
  Command command = convert_command;
  Options options;
  bool quiet = false;
  bool open = false;
  bool list = false;
  PatternSyntax syntax = PatternSyntax::regex;
  // About options that are allowed, but do not do what their user will expect.
  std::vector<std::string> warnings;
};

struct OptionSpec {
  std::string name;        // without its dashes
  std::string value_name;  // empty for a flag
  std::string help;
  // Called for each value, in the order of the table. Throws a usage error for a bad one.
  std::function<void(Request& request, const std::string& value)> apply;
  std::vector<std::string> choices{};  // in lower case; any case is accepted
  char letter = 0;
  unsigned commands = all_commands;
};

struct OptionGroup {
  std::string title;
  std::vector<OptionSpec> options;
};

const std::vector<CommandSpec>& command_specs();
const std::vector<OptionGroup>& option_groups();
// Those that any of the commands takes, in the order of the table.
std::vector<const OptionSpec*> options_of(unsigned commands);

constexpr std::string_view program_name = "trace2speedscope";
constexpr std::string_view program_summary =
    "Turns .NET nettrace, Windows ETL and Linux perf traces into speedscope files, flame graphs and\n"
    "reports. It also reads pprof, JFR, V8 and other profiles.";
constexpr std::string_view exit_statuses =
    "The exit status is 0 on success, 1 for bad input or I/O, 2 for bad usage, 3 if check finds a\n"
    "regression or diff exceeds a threshold, and 4 if a recorded command fails.";

}  // namespace t2s::cli
