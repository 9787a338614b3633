#include "option_table.hpp"

#include <algorithm>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/pipeline/options.hpp"

namespace t2s::cli {
namespace {

using Value = const std::string&;

constexpr unsigned writing_commands = convert_command | record_command;
constexpr unsigned recording_commands = record_command | check_command;
constexpr unsigned function_commands = top_command | diff_command | report_command | check_command;

std::uint32_t parse_number(Value text, std::uint32_t least, std::uint32_t most) {
  const auto number = parse_integer<std::uint32_t>(text);
  if (number && *number >= least && *number <= most) return *number;
  throw Error::usage(formatted("'{}' is not a whole number from {} to {}", text, least, most));
}

const std::string& not_empty(Value text) {
  if (text.empty()) throw Error::usage("the value is empty");
  return text;
}

void add_patterns(std::vector<Pattern>& patterns, Value text, PatternSyntax syntax) {
  for (Pattern& pattern : parse_patterns(text, syntax)) patterns.push_back(std::move(pattern));
}

OptionSpec pattern_option(std::string name, std::string help, std::vector<Pattern> Reshaping::*list) {
  return {std::move(name), "PATTERN", std::move(help),
          [list](Request& r, Value v) { add_patterns(r.options.reshaping.*list, v, r.syntax); }};
}

OptionSpec reshaping_flag(std::string name, std::string help, bool Reshaping::*flag) {
  return {std::move(name), "", std::move(help), [flag](Request& r, Value) { r.options.reshaping.*flag = true; }};
}

OptionSpec flag(std::string name, std::string help, bool Options::*member) {
  return {std::move(name), "", std::move(help), [member](Request& r, Value) { r.options.*member = true; }};
}

void add_groups(Request& request, Value text) {
  for (GroupRule& rule : parse_group_rules(text, request.syntax)) {
    if (rule.folds_threads()) {
      request.options.all_threads = true;
    } else {
      request.options.reshaping.grouping.rules.push_back(std::move(rule));
    }
  }
}

void set_output(Request& request, Value path) {
  request.options.output = not_empty(path);
  std::string_view name = path;
  if (!remove_suffix_any_case(name, ".gz")) remove_suffix_any_case(name, ".zip");
  if (request.command == check_command && !remove_suffix_any_case(name, ".html"))
    throw Error::usage("check writes only .html files");
}

std::vector<OptionSpec> output_options() {
  return {
      {"output",
       "FILE",
       "Write this file, or - for standard output. An ending of .gz or .zip compresses it",
       set_output,
       {},
       'o',
       writing_commands | diff_command | check_command},
      {"format", "FORMAT", "Write this format. By default the output's ending decides, or else it is speedscope",
       [](Request& r, Value v) { r.options.format = v; }, output_format_names(), 0, writing_commands | diff_command},
      flag("all-threads", "Merge all threads into one small profile, without a timeline", &Options::all_threads),
      {"max-size",
       "SIZE",
       "Leave out fine detail until the file fits, as in 10MB",
       [](Request& r, Value v) { r.options.max_size = parse_size(v); },
       {},
       0,
       writing_commands},
      {"sources",
       "FOLDER",
       "Copy the sampled lines of source from this folder into an HTML page; may be repeated",
       [](Request& r, Value v) { r.options.sources.push_back(not_empty(v)); },
       {},
       0,
       writing_commands},
      {"open",
       "",
       "Show the result in a browser, or with the speedscope command",
       [](Request& r, Value) { r.open = true; },
       {},
       0,
       writing_commands | diff_command | check_command},
  };
}

OptionSpec style_flag(std::string name, std::string help, ReportFormat format, unsigned commands) {
  const auto apply = [format](Request& r, Value) {
    if (r.options.report.style.format != ReportFormat::table && r.options.report.style.format != format) {
      throw Error::usage("choose one of --json and --markdown");
    }
    r.options.report.style.format = format;
  };
  return {std::move(name), "", std::move(help), apply, {}, 0, commands};
}

// The enumerator that stands at the same index as the name does among the choices.
template <class Enumeration, class Choices>
Enumeration choice_of(Value name, const Choices& choices) {
  return static_cast<Enumeration>(std::find(choices.begin(), choices.end(), name) - choices.begin());
}

// In the order of TopSubject.
const std::vector<std::string> subjects{"function", "line", "file", "module", "thread", "process"};

std::vector<OptionSpec> report_options() {
  return {
      style_flag("json", "Print JSON", ReportFormat::json, function_commands | info_command),
      style_flag("markdown", "Print Markdown, for a bug report or a pull request", ReportFormat::markdown,
                 function_commands),
      {"number",
       "N",
       "Show N rows, or all for 0. The default is 20, fewer in a report, and all in JSON",
       [](Request& r, Value v) { r.options.report.rows = parse_number(v, 0, UINT32_MAX); },
       {},
       'n',
       function_commands},
      {"sort",
       "WEIGHT",
       "Sort by this weight",
       [](Request& r, Value v) { r.options.report.sort_by_total = v == "total"; },
       {"self", "total"},
       0,
       top_command},
      {"by", "SUBJECT", "Show a row for each of these",
       [](Request& r, Value v) { r.options.report.subject = choice_of<TopSubject>(v, subjects); }, subjects, 0,
       top_command},
      {"callers",
       "PATTERN",
       "List the callers of matching functions",
       [](Request& r, Value v) { add_patterns(r.options.report.callers, v, r.syntax); },
       {},
       0,
       top_command},
      {"tolerance",
       "P",
       "Let the total grow by P percent; 5 by default",
       [](Request& r, Value v) { r.options.report.tolerance = parse_percent(v, 100'000); },
       {},
       0,
       check_command},
      {"fail-over",
       "P",
       "Exit with 3 if a function's self share grew by more than P points",
       [](Request& r, Value v) { r.options.report.fail_over = parse_percent(v); },
       {},
       0,
       diff_command},
      {"fail-total",
       "P",
       "Exit with 3 if the total grew by more than P percent; for recordings of the same work",
       [](Request& r, Value v) { r.options.report.fail_total = parse_percent(v, 100'000); },
       {},
       0,
       diff_command},
  };
}

void set_metric(Request& request, Value name) {
  std::string& metric = request.options.metric;
  if (!metric.empty() && !equal_any_case(metric, name))
    request.warnings.push_back(formatted("--metric {} replaces --metric {}: a profile has one metric", name, metric));
  metric = not_empty(name);
}

std::vector<OptionSpec> content_options() {
  return {
      {"metric", "NAME", "Measure wall, cpu, alloc, exceptions, contention, latency, or another metric that info lists",
       set_metric},
      {"view",
       "VIEW",
       "Show frames as recorded, or as in the source code. Pictures, report and check are readable by default",
       [](Request& r, Value v) { r.options.reshaping.view = v == "raw" ? View::raw : View::readable; },
       {"raw", "readable"}},
      reshaping_flag("count-samples", "Give every sample a weight of 1", &Reshaping::count_samples),
      {"names",
       "STYLE",
       "Show Type.Method, or module!Type.Method(signature)",
       [](Request& r, Value v) {
         r.options.reshaping.names = v == "full" ? NameStyle::full_names : NameStyle::short_names;
         r.options.reshaping.grouping.entry_signatures = v == "full";
       },
       {"short", "full"}},
      {"thread-frames",
       "PLACE",
       "Add each sample's thread to its stack",
       [](Request& r, Value v) {
         r.options.thread_frames =
             v == "none" ? ThreadFrames::none : (v == "leaf" ? ThreadFrames::leaf : ThreadFrames::root);
       },
       {"none", "leaf", "root"}},
      {"title", "TEXT", "Give the profile a title", [](Request& r, Value v) { r.options.title = v; }},
      {"note", "TEXT", "Add a line, such as the commit or the CI run; may be repeated",
       [](Request& r, Value v) { r.options.notes.push_back(v); }},
      flag("keep-command-line", "Show command lines, which may hold secrets", &Options::keep_command_line),
      flag("event-payloads", "Show the fields of EventSource events in Chromium output; they may hold secrets",
           &Options::event_payloads),
      reshaping_flag("repair-stacks", "Restore cut-off roots from a thread's neighbouring samples",
                     &Reshaping::repair_stacks),
  };
}

std::vector<OptionSpec> selecting_options() {
  return {
      {"pattern-syntax",
       "SYNTAX",
       "Read patterns as regular expressions, or as PerfView does",
       [](Request& r, Value v) { r.syntax = v == "perfview" ? PatternSyntax::perfview : PatternSyntax::regex; },
       {"regex", "perfview"}},
      {"process", "NAME|PID", "Keep this process",
       [](Request& r, Value v) { r.options.selection.processes.push_back(not_empty(v)); }},
      {"thread", "PATTERN|TID", "Keep these threads",
       [](Request& r, Value v) { add_patterns(r.options.selection.threads, v, r.syntax); }},
      {"cpu", "N", "Keep samples from this CPU",
       [](Request& r, Value v) { r.options.cpus.insert(parse_number(v, 0, 65535)); }},
      {"from", "TIME", "Keep samples from this time on, as in 1.5s or 200ms",
       [](Request& r, Value v) { r.options.selection.from.push_back(parse_duration(v)); }},
      {"to", "TIME", "Keep samples up to this time",
       [](Request& r, Value v) { r.options.selection.to.push_back(parse_duration(v)); }},
      pattern_option("include", "Keep samples with a matching frame; if repeated, all must match", &Reshaping::include),
      pattern_option("exclude", "Drop samples with a matching frame", &Reshaping::exclude),
      pattern_option("exclude-leaf", "Drop samples whose innermost frame matches", &Reshaping::exclude_leaf),
      reshaping_flag("no-waits", "Drop the samples of threads that are in a well-known wait", &Reshaping::no_waits),
      pattern_option("focus", "Keep only matching functions, as roots, and what they call", &Reshaping::focus),
  };
}

std::vector<OptionSpec> reshaping_options() {
  return {
      {"fold", "PATTERN", "Remove matching frames; their time stays with the caller",
       [](Request& r, Value v) { add_patterns(r.options.reshaping.grouping.folds, v, r.syntax); }},
      {"group", "RULE", "Merge frames with 'PATTERN->NAME', or with 'PATTERN=>NAME' to keep entry points", add_groups},
      {"preset",
       "NAME",
       "Group frames by module, group all but your own code, or keep only your own functions",
       [](Request& r, Value v) { r.options.reshaping.grouping.presets.push_back(choice_of<Preset>(v, preset_names)); },
       {preset_names.begin(), preset_names.end()}},
      pattern_option("my-code", "Treat only matching modules or names as your own code", &Reshaping::my_code),
      reshaping_flag("collapse-recursion", "Show direct and mutual recursion once", &Reshaping::collapse_recursion),
      reshaping_flag("invert", "Turn stacks upside down, to see each function's callers", &Reshaping::invert),
      {"min-percent", "P", "Fold calls with under P percent of the total into their callers",
       [](Request& r, Value v) { r.options.reshaping.min_percent = parse_percent(v); }},
  };
}

void set_duration(Request& request, Value text) {
  request.options.record.duration = parse_duration(text);
  if (request.options.record.duration == 0) throw Error::usage("must be more than zero");
}

std::vector<OptionSpec> recording_options() {
  return {
      {"process-id",
       "PID",
       "Attach to this process",
       [](Request& r, Value v) { r.options.record.pid = parse_number(v, 1, INT32_MAX); },
       {},
       'p',
       record_command},
      {"commands",
       "",
       "Take OLD and NEW as command lines, and record them in turns",
       [](Request& r, Value) { r.options.record.inputs_are_commands = true; },
       {},
       0,
       check_command},
      {"runs",
       "N",
       "Run the command N times, for check to compare; 5 by default with --commands",
       [](Request& r, Value v) { r.options.record.repetitions = parse_number(v, 1, limits::repetitions); },
       {},
       0,
       recording_commands},
      {"duration",
       "TIME",
       "Stop after this long, as in 10s or 00:00:10, and end the command if one was launched",
       set_duration,
       {},
       0,
       recording_commands},
      {"recorder",
       "NAME",
       "Use .NET's own sampler, which is the default, or the kernel's perf events for any Linux program",
       [](Request& r, Value v) { r.options.record.uses_perf = equal_any_case(v, "perf"); },
       {"dotnet", "perf"},
       0,
       recording_commands},
      {"call-graph",
       "HOW",
       "With --recorder perf, follow frame pointers, or unwind with DWARF for code that has none",
       [](Request& r, Value v) { r.options.record.unwinds_with_dwarf = equal_any_case(v, "dwarf"); },
       {"fp", "dwarf"},
       0,
       recording_commands},
      {"frequency",
       "HZ",
       "With --recorder perf, take this many samples a second; 999 by default",
       [](Request& r, Value v) {
         r.options.record.frequency = static_cast<std::uint32_t>(parse_number(v, 1, 100'000));
       },
       {},
       0,
       recording_commands},
      {"events",
       "LIST",
       "Add async, or all, to the default .NET events: gc, jit, pool, locks, exceptions and alloc. none drops all "
       "defaults but jit",
       [](Request& r, Value v) { r.options.record.events.push_back(not_empty(v)); },
       {},
       0,
       recording_commands},
      {"providers",
       "SPEC",
       "Add providers, written as for dotnet-trace: Name:Keywords:Level:key=value,...",
       [](Request& r, Value v) { r.options.record.providers.push_back(not_empty(v)); },
       {},
       0,
       recording_commands},
      {"children",
       "",
       "Also record every .NET process that the command starts, as under dotnet test",
       [](Request& r, Value) { r.options.record.children = true; },
       {},
       0,
       recording_commands},
      {"keep-trace",
       "FILE",
       "Save the raw nettrace or perf.data too; with --children, a zip of nettraces",
       [](Request& r, Value v) { r.options.record.keep_trace = not_empty(v); },
       {},
       0,
       record_command},
      {"list",
       "",
       "List the .NET processes that can be attached to",
       [](Request& r, Value) { r.list = true; },
       {},
       0,
       record_command},
  };
}

std::vector<OptionSpec> symbol_options() {
  return {
      {"symbols", "PATH",
       "Look for PDBs, ELF files or kallsyms in a folder, a symbol store, srv*CACHE*URL or debuginfod*URL",
       [](Request& r, Value v) { r.options.symbols.paths.push_back(not_empty(v)); }},
      {"offline", "", "Never use the network", [](Request& r, Value) { r.options.symbols.offline = true; }},
  };
}

std::vector<OptionSpec> general_options() {
  return {
      {"input-format", "FORMAT", "Read the input as this format, whatever it looks like",
       [](Request& r, Value v) { r.options.input_format = v; }, input_format_names(), 0,
       all_commands & ~record_command},
      flag("strict", "Fail on a cut or damaged trace, lost events or unreadable lines", &Options::strict),
      {"jobs",
       "N",
       "Use N threads; the output does not depend on it",
       [](Request& r, Value v) { r.options.jobs = parse_number(v, 1, 256); },
       {},
       'j'},
      {"config", "FILE", "Read long options from a TOML file; the command line wins",
       [](Request& r, Value v) { r.options.config = v; }},
      {"quiet", "", "Print only warnings and errors", [](Request& r, Value) { r.quiet = true; }, {}, 'q'},
  };
}

}  // namespace

const std::vector<CommandSpec>& command_specs() {
  static const std::vector<CommandSpec> specs{
      {convert_command,
       "convert",
       "INPUT... [-o OUT]",
       "Convert traces (the default command)",
       1,
       SIZE_MAX,
       {"trace2speedscope app.nettrace --all-threads",
        "trace2speedscope PerfViewData.etl.zip --process service --max-size 10MB -o bug.html",
        "trace2speedscope perf.data -o flames.svg"},
       {"output", "all-threads", "no-waits", "max-size", "metric", "view", "process", "open"}},
      {record_command,
       "record",
       "(-p PID | -- COMMAND)",
       "Record a .NET process or any Linux program, then convert",
       0,
       0,
       {"trace2speedscope record -p 792 --duration 10s -o bug.html",
        "trace2speedscope record --keep-trace app.nettrace -- dotnet App.dll",
        "trace2speedscope record --recorder perf -o flames.html -- ./program"},
       {"list", "process-id", "duration", "output", "keep-trace", "recorder", "events", "max-size"}},
      {report_command,
       "report",
       "INPUT...",
       "Say where the time went, and why",
       1,
       SIZE_MAX,
       {"trace2speedscope report app.nettrace",
        "trace2speedscope report PerfViewData.etl.zip --process service --markdown"},
       {"markdown", "json", "process", "from", "to", "my-code", "symbols"}},
      {check_command,
       "check",
       "OLD NEW",
       "Judge whether NEW is slower than OLD, allowing for noise",
       2,
       2,
       {"trace2speedscope check --commands 'dotnet old/App.dll' 'dotnet new/App.dll'",
        "trace2speedscope check old.nettrace new.nettrace --tolerance 10 --markdown -o check.html"},
       {"commands", "recorder", "runs", "tolerance", "markdown", "output"}},
      {top_command,
       "top",
       "INPUT...",
       "List functions by self and total weight",
       1,
       SIZE_MAX,
       {"trace2speedscope top app.nettrace --view readable --no-waits",
        "trace2speedscope top perf.data --by line -n 10"},
       {"number", "view", "no-waits", "metric", "by", "callers", "sort"}},
      {diff_command,
       "diff",
       "OLD NEW",
       "Show what changed between two traces",
       2,
       2,
       {"trace2speedscope diff old.nettrace new.nettrace -o change.html"},
       {"output", "markdown", "view", "no-waits", "metric"}},
      {info_command,
       "info",
       "INPUT",
       "List a trace's metrics, processes and threads",
       1,
       1,
       {"trace2speedscope info app.nettrace"},
       {"json", "metric", "process"}},
  };
  return specs;
}

const std::vector<OptionGroup>& option_groups() {
  static const std::vector<OptionGroup> groups{
      {"Recording", recording_options()},
      {"Output", output_options()},
      {"What a profile shows", content_options()},
      {"Selecting samples (options may be repeated)", selecting_options()},
      {"Reshaping stacks", reshaping_options()},
      {"Tables and verdicts", report_options()},
      {"Symbols", symbol_options()},
      {"General", general_options()},
  };
  return groups;
}

std::vector<const OptionSpec*> options_of(unsigned commands) {
  std::vector<const OptionSpec*> options;
  for (const OptionGroup& group : option_groups()) {
    for (const OptionSpec& option : group.options) {
      if ((option.commands & commands) != 0) options.push_back(&option);
    }
  }
  return options;
}

}  // namespace t2s::cli
