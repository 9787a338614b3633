#include "trace2speedscope/pipeline/report.hpp"

#include <algorithm>

#include "shaping.hpp"
#include "trace2speedscope/analysis/report.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/writers/report_writer.hpp"
#include "write_profile.hpp"

namespace t2s {
namespace {

// The findings rest on whole stacks with their waits, so only the options that select and name have a say.
Reshaping reshaping_for_report(const Reshaping& typed) {
  Reshaping wanted = typed;
  wanted.view = View::readable;
  wanted.raw_names = typed.view == View::raw;
  wanted.grouping = {};
  wanted.no_waits = wanted.invert = wanted.count_samples = wanted.collapse_recursion = false;
  wanted.min_percent = 0;
  return wanted;
}

std::string shell_word(std::string_view word) {
  const auto is_plain = [](char c) { return is_letter(c) || is_digit(c) || contains("._-/:+=", {&c, 1}); };
  if (!word.empty() && std::all_of(word.begin(), word.end(), is_plain)) return std::string(word);
  return formatted("'{}'", replace_all(word, "'", R"('\'')"));
}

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
  StackSource& source = profile.source;
  if (source.metrics.empty()) throw Error::in_file(profile.name, "has neither samples nor events to report on");
  forget_cpu_times_of_a_part(source, options);
  const RawEvidence raw = gather_raw_evidence(source);
  if (!source.tracks.empty())
    reshape(profile, reshaping_for_report(options.reshaping), UsualView::readable, job.diagnostics);
  source.events.sort();
  const Report diagnosis = make_report(source, raw);
  const ReportLayout layout{options.report.style, options.report.rows, arguments_for_top(options)};
  print_report(job, [&](Output& out) { write_report(diagnosis, layout, out); });
}

}  // namespace t2s
