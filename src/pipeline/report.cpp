#include "trace2speedscope/pipeline/report.hpp"

#include "readings.hpp"
#include "trace2speedscope/analysis/report.hpp"
#include "trace2speedscope/analysis/shell_word.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/writers/report_writer.hpp"
#include "write_profile.hpp"

namespace t2s {
namespace {

// The same inputs and selection, for the commands that show more. What is passed on holds no folder.
std::string arguments_for_top(const Options& options) {
  constexpr std::size_t most_listed = 3;
  std::vector<std::string> words;
  for (const std::string& path : options.inputs) {
    const std::string name = options.report.style.format == ReportFormat::table ? path : file_name_of(path);
    words.push_back(path == "-" ? "INPUT" : shell_word(name.starts_with('-') ? "./" + name : name));
  }
  if (words.size() > most_listed) words = {"INPUT..."};
  for (const std::string& process : options.selection.processes) words.push_back("--process " + shell_word(process));
  for (const Pattern& thread : options.selection.threads) words.push_back("--thread " + shell_word(thread.text()));
  for (const Nanos from : options.selection.from) words.push_back(formatted("--from {}s", format_decimal(from, 9)));
  for (const Nanos to : options.selection.to) words.push_back(formatted("--to {}s", format_decimal(to, 9)));
  for (const Pattern& own : options.reshaping.my_code) words.push_back("--my-code " + shell_word(own.text()));
  return join(words, " ");
}

}  // namespace

void report(Job& job) {
  const Options& options = job.options;
  Profile profile = load(options.inputs, job, needs_of_report(options), true);
  if (profile.source.metrics.empty()) throw Error::in_file(profile.name, "has neither samples nor events to report on");
  const Report diagnosis = diagnose(std::move(profile), options, job.diagnostics);
  const ReportLayout layout{options.report.style, options.report.rows, arguments_for_top(options)};
  print_report(job, [&](Output& out) { write_report(diagnosis, layout, out); });
}

}  // namespace t2s
