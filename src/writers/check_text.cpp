#include "check_text.hpp"

#include <algorithm>
#include <cmath>

#include "clip_name.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

std::string mean_text(double weight, const Metric& metric) {
  // The mean of a few small counts is seldom whole.
  if (metric.unit == Unit::count && metric.decimals == 0 && weight < 100 && weight != std::round(weight))
    return formatted("{:.1f}", weight);
  return metric.format(std::llround(std::min(weight, static_cast<double>(limits::magnitude))));
}

std::string signed_text(double weight, const Metric& metric) {
  return formatted("{}{}", weight < 0 ? '-' : '+', mean_text(std::abs(weight), metric));
}

std::string interval_text(const Change& change, const Metric& metric) {
  return formatted("{} to {}", signed_text(change.low, metric), signed_text(change.high, metric));
}

std::string name_in_a_sentence(std::string_view name) {
  constexpr std::size_t longest = 80;
  return clip_name(printable(name), longest);
}

std::string place_of_row(const CheckRow& row) {
  return row.file.empty() || row.line == 0 ? row.module : formatted("{}:{}", row.file, row.line);
}

bool has_culprit(const Check& check) {
  return !check.rows.empty() && check.rows.front().standing == CheckRow::Standing::culprit;
}

std::string headline_of(const Check& check) {
  const Change& total = check.total;
  const std::string change = total.before == 0 ? signed_text(total.after, check.metric)
                                               : formatted("{:+.1f}%", 100 * (total.after / total.before - 1));
  const std::string what = formatted("{} {}", check.metric.name, change);
  if (check.verdict == CheckVerdict::pass) return "Pass: " + what;
  if (check.verdict == CheckVerdict::unsure) return "Unsure: " + what;
  if (check.grew_alike) return formatted("Regression: {}, all over the program", what);
  if (!has_culprit(check)) return formatted("Regression: {}", what);
  return formatted("Regression: {}, in {}", what, name_in_a_sentence(check.rows.front().name));
}

std::string describe_culprit(const Check& check) {
  const CheckRow& row = check.rows.front();
  std::string text = formatted("{} {}", check.verdict == CheckVerdict::regression ? "The culprit is" : "The suspect is",
                               name_in_a_sentence(row.name));
  if (!row.old_name.empty()) text += formatted(", which was {}", name_in_a_sentence(row.old_name));
  if (row.line != 0) text += formatted(", at {}", place_of_row(row));
  const std::string after = mean_text(row.change.after, check.metric);
  text += row.change.before == 0
              ? formatted(". It is new, with {} a run", after)
              : formatted(". It went from {} to {} a run", mean_text(row.change.before, check.metric), after);
  return formatted("{} ({}).", text, interval_text(row.change, check.metric));
}

std::string describe_total(const Check& check) {
  const Change& total = check.total;
  const std::string interval = total.before == 0
                                   ? interval_text(total, check.metric)
                                   : formatted("{:+.1f}% to {:+.1f}%", std::max(-100.0, 100 * total.low / total.before),
                                               100 * total.high / total.before);
  return formatted("The total went from {} to {} a run ({}), over {} and {}. The tolerance is {}%.",
                   mean_text(total.before, check.metric), mean_text(total.after, check.metric), interval,
                   format_count(check.old_repetitions, "old run"), format_count(check.new_repetitions, "new run"),
                   check.tolerance);
}

// Why the verdict is `unsure`, and what would settle it.
std::string explain_doubt(const Check& check) {
  if (check.took_from_others)
    return "Either it got slower, or others got faster. A fixed amount of work would settle it.";
  const bool is_over = check.total.after - check.total.before > check.tolerance / 100 * check.total.before;
  const std::string_view reason =
      is_over ? "The growth is over the tolerance, but the spread between runs could explain it."
              : "This is not a pass, because the spread between runs could hide a growth of twice the tolerance.";
  if (check.repetitions_needed == 0) {
    return formatted(
        "{} A hundred runs on each side would not settle it. Give each run more work, use a quieter machine, or raise "
        "--tolerance.",
        reason);
  }
  if (std::max(check.old_repetitions, check.new_repetitions) >= check.repetitions_needed) {
    return formatted("{0} About {1} runs on each side would settle it: record the {2} side again with --runs {1}.",
                     reason, check.repetitions_needed, check.old_repetitions < check.new_repetitions ? "old" : "new");
  }
  return formatted(
      "{0} About {1} runs on each side would settle it: record with --runs {1}, or give folders of as many recordings.",
      reason, check.repetitions_needed);
}

std::vector<std::string> findings_of(const Check& check) {
  std::vector<std::string> lines;
  if (check.grew_alike) {
    const bool follows_speed = check.metric.unit == Unit::nanoseconds;
    lines.push_back(
        formatted("Everything grew alike: no function stands out from the rest.{}",
                  follows_speed ? " If the sides were recorded apart, a slower machine looks the same." : ""));
  } else if (has_culprit(check)) {
    lines.push_back(describe_culprit(check));
  } else if (!check.side_without_names.empty()) {
    lines.push_back(
        formatted("The {} side has no symbols for the application, so only the totals are compared. "
                  "Keep its binary, or name that in --symbols.",
                  check.side_without_names));
  } else if (check.verdict == CheckVerdict::regression) {
    lines.emplace_back(
        "The growth is outside the application's functions: in a runtime's own work, or in time without samples.");
  }
  lines.push_back(describe_total(check));
  if (check.took_from_others) {
    lines.back() +=
        " The rest of the program shrank to make room for that function, as it does in a run of fixed length.";
  } else if (check.verdict == CheckVerdict::regression && check.total.low <= 0) {
    lines.back() += " The total alone is too noisy to tell, but its steadier parts are not.";
  }
  if (check.assumed_spread > 0) {
    lines.push_back(
        formatted("With one run on each side there is no spread to measure, so runs are assumed to vary by {:.0f}%.",
                  check.assumed_spread));
  } else if (check.old_repetitions == 1 || check.new_repetitions == 1) {
    lines.push_back(formatted("With one {} run there is no spread on that side, so the other side's stands for both.",
                              check.old_repetitions == 1 ? "old" : "new"));
  }
  if (check.verdict == CheckVerdict::unsure) lines.push_back(explain_doubt(check));
  return lines;
}

}  // namespace

std::string_view verdict_name(CheckVerdict verdict) {
  if (verdict == CheckVerdict::pass) return "pass";
  return verdict == CheckVerdict::regression ? "regression" : "unsure";
}

std::size_t shown_row_count(const CheckReport& report, bool is_for_people) {
  const std::vector<CheckRow>& rows = report.check.rows;
  if (report.rows) return report.rows == 0 ? rows.size() : std::min(*report.rows, rows.size());
  const auto is_shown = [&](const CheckRow& row) {
    return !is_for_people || row.standing != CheckRow::Standing::other;
  };
  return static_cast<std::size_t>(std::count_if(rows.begin(), rows.end(), is_shown));
}

CheckText::CheckText(const CheckReport& report)
    : headline(headline_of(report.check)),
      findings(findings_of(report.check)),
      headings{"Old", "New", "Change", "Interval", "Function"},
      footnotes(report.remarks) {
  const Metric& metric = report.check.metric;
  for (std::size_t index = 0; index < shown_row_count(report, true); ++index) {
    const CheckRow& row = report.check.rows[index];
    const Change& change = row.change;
    rows.push_back({{change.before == 0 ? "none" : mean_text(change.before, metric),
                     change.after == 0 ? "none" : mean_text(change.after, metric),
                     signed_text(change.after - change.before, metric), interval_text(change, metric), row.name},
                    place_of_row(row)});
  }
  if (!report.new_about.title.empty()) footnotes.push_back(report.new_about.title);
  footnotes.insert(footnotes.end(), report.new_about.notes.begin(), report.new_about.notes.end());
}

}  // namespace t2s
