#include "option_conflicts.hpp"

#include <array>
#include <string_view>
#include <utility>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::cli {
namespace {

// A typed option, and the configured one that it overrules.
constexpr std::array<std::pair<const char*, const char*>, 6> overruling{{{"json", "markdown"},
                                                                         {"markdown", "json"},
                                                                         {"process-id", "list"},
                                                                         {"list", "process-id"},
                                                                         {"callers", "by"},
                                                                         {"by", "callers"}}};

struct IdleCase {
  bool applies;
  std::string_view options;  // divided by blanks
  std::string_view reason;
};

}  // namespace

void let_command_line_win(const OptionValues& typed, OptionValues& configured) {
  for (const auto& [winner, loser] : overruling) {
    // --callers goes with --by function, and then neither has to give way.
    const auto by = typed.find("by");
    const bool agree =
        std::string_view(winner) == "by" && by != typed.end() && equal_any_case(by->second.back(), "function");
    if (typed.contains(winner) && !agree) configured.erase(loser);
  }
}

std::vector<std::string> idle_options(const Request& request, const OptionValues& typed) {
  const Options& options = request.options;
  const bool is_diff = request.command == diff_command;
  const bool is_check = request.command == check_command;
  const bool is_top = request.command == top_command;
  const bool by_owner = options.report.subject == TopSubject::thread || options.report.subject == TopSubject::process;
  const std::array cases{
      IdleCase{is_diff && options.output.empty(), "format open", "without -o, diff only prints its report"},
      IdleCase{is_diff && options.output == "-", "json markdown number", "-o - takes the place of the report"},
      IdleCase{is_diff || is_check || is_top || request.command == report_command, "keep-command-line",
               "this report shows no command lines"},
      IdleCase{request.command == info_command,
               "names thread-frames fold group preset my-code collapse-recursion invert min-percent",
               "info shows no stacks"},
      IdleCase{request.command == report_command,
               "no-waits count-samples thread-frames fold group preset collapse-recursion invert min-percent",
               "the findings need whole stacks, with their waits"},
      IdleCase{is_check, "invert thread-frames", "a culprit is found by who calls whom"},
      IdleCase{is_check && options.output.empty(), "open", "without -o, check only prints its verdict"},
      IdleCase{is_check && !options.record.inputs_are_commands,
               "runs duration events providers children recorder call-graph frequency",
               "without --commands, check records nothing"},
      IdleCase{is_top && by_owner, "thread-frames sort", "these rows are not frames"},
      IdleCase{request.list,
               "process-id duration recorder call-graph frequency events providers children keep-trace output format "
               "runs max-size open metric",
               "--list records nothing"},
  };
  std::vector<std::string> warnings;
  for (const IdleCase& idle : cases) {
    for (std::string_view rest = idle.options; idle.applies && !rest.empty();) {
      const std::string name(take_word(rest));
      if (typed.contains(name)) warnings.push_back(formatted("--{} has no effect: {}", name, idle.reason));
    }
  }
  return warnings;
}

}  // namespace t2s::cli
