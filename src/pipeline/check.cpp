#include "trace2speedscope/pipeline/check.hpp"

#include <utility>

#include "check_sides.hpp"
#include "trace2speedscope/transforms/canonicalize.hpp"
#include "trace2speedscope/transforms/match_modules.hpp"
#include "trace2speedscope/transforms/reshape.hpp"
#include "trace2speedscope/writers/check_writer.hpp"
#include "trace2speedscope/writers/html.hpp"
#include "two_sides.hpp"
#include "write_profile.hpp"

namespace t2s {
namespace {

Comparison join_check_sides(StackSource before, StackSource after) {
  match_renamed_modules(before, after);
  const std::size_t old_threads = before.threads.size();
  StackSource both = join_sides(std::move(before), std::move(after));
  canonicalize(both);
  return {std::move(both), old_threads};
}

Comparison picture_of(const Comparison& sides, const OutputFormat& format) {
  StackSource source = sides.source;
  limit_depth(source, format.deepest);
  canonicalize(source);
  return {std::move(source), sides.old_thread_count};
}

}  // namespace

bool check(Job& job) {
  std::optional<Destination> destination;
  std::optional<OutputFile> file;
  if (!job.options.output.empty()) {
    destination = choose_destination(job.options);
    file.emplace(destination->path);
  }
  CheckSides loaded = load_check_sides(job);
  CheckReport report;
  report.old_about = loaded.before.source.about;
  report.new_about = loaded.after.source.about;
  report.remarks = loaded.remarks;
  report.rows = job.options.report.rows;
  const Comparison sides = join_check_sides(std::move(loaded.before.source), std::move(loaded.after.source));
  report.check =
      make_check(sides, report.old_about.repetitions, report.new_about.repetitions, job.options.report.tolerance);
  report.warnings = warnings_to_pass_on(job, WithDamage::yes);
  if (destination && file) {
    const Comparison picture = picture_of(sides, *destination->format);
    write_file(*file, *destination, job, [&](Output& out) { write_check_page(report, picture, out); });
  }
  print_report(job, [&](Output& out) { write_check(report, job.options.report.style, out); });
  return report.check.verdict != CheckVerdict::regression;
}

}  // namespace t2s
