#include "report_text.hpp"

#include <algorithm>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {

std::string describe_runtime(const Report& report) {
  std::vector<std::string> items;
  if (report.gc) {
    items.push_back(
        formatted("{} ({} paused)", format_count(report.gc->count, "collection"), format_duration(report.gc->pause)));
  }
  if (report.jit) {
    items.push_back(
        formatted("{} compiled ({})", format_count(report.jit->methods, "method"), format_duration(report.jit->total)));
  }
  if (report.locks) {
    LockSummary all;
    for (const LockSummary& lock : *report.locks) {
      all.waits += lock.waits;
      all.total += lock.total;
    }
    items.push_back(formatted("{} ({})", format_count(all.waits, "lock wait"), format_duration(all.total)));
  }
  if (report.exceptions) {
    std::uint64_t throws = 0;
    for (const ExceptionSummary& type : *report.exceptions) throws += type.throws;
    items.push_back(format_count(throws, "exception"));
  }
  return items.empty() ? "" : formatted("In all: {}.", join(items, ", "));
}

RequestTable request_table(const std::vector<RequestSummary>& requests, std::size_t most_rows) {
  const bool has_parts = std::any_of(requests.begin(), requests.end(), [](const auto& row) { return row.parts; });
  RequestTable table{{"Count", "Total", "Median", "Longest", "Request"}, {}};
  if (has_parts) table.headings.insert(table.headings.end() - 1, {"Running", "Blocked", "Awaiting"});
  for (std::size_t index = 0; index < std::min(requests.size(), most_rows); ++index) {
    const RequestSummary& row = requests[index];
    std::vector<std::string> cells{format_count(row.count), format_duration(row.total), format_duration(row.median),
                                   format_duration(row.longest)};
    const RequestSummary::Parts parts = row.parts.value_or(RequestSummary::Parts{});
    for (const Nanos part : {parts.running, parts.blocked, parts.awaiting}) {
      if (has_parts)
        cells.push_back(row.parts ? format_share(part, parts.running + parts.blocked + parts.awaiting) : "");
    }
    cells.push_back(row.name);
    cells.push_back(row.unfinished == 0 ? "" : format_count(row.unfinished) + " unfinished");
    table.rows.push_back(std::move(cells));
  }
  return table;
}

}  // namespace t2s
