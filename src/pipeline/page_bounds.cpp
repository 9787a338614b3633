#include "page_bounds.hpp"

#include <algorithm>
#include <utility>

#include "page_detail.hpp"
#include "size_budget.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/transforms/rewrite.hpp"
#include "trace2speedscope/views/time_slices.hpp"

namespace t2s {
namespace {

std::size_t runs_in_slices(const StackSource& source, Nanos length, const Page& page) {
  std::size_t count = 0;
  for (const Track& track : source.tracks) {
    if (length == page.finest_slice) {
      count += track.runs.size();
      continue;
    }
    std::vector<Run> runs = track.runs;
    sum_in_slices(runs, length);
    count += runs.size();
  }
  return count;
}

std::uint64_t count_used_nodes(const Reduced& candidate) {
  const std::vector<bool> used = used_stacks(candidate.source);
  return static_cast<std::uint64_t>(std::count(used.begin(), used.end(), true));
}

}  // namespace

void keep_page_quick(Page& page, const PageBounds& bounds, Diagnostics& diagnostics) {
  const auto say = [&](const std::string& loss) {
    diagnostics.note(page.remarks.emplace_back(formatted("To keep the page quick: {}.", loss)));
  };
  for (StackSource& source : page.profiles) {
    std::vector<std::string> losses;
    if (source.stacks.size() > bounds.nodes && source.frames.has_lines()) {
      drop_page_lines(source, 0, page.finest_slice);
      losses.emplace_back("no source lines");
    }
    if (source.stacks.size() > bounds.nodes) {
      if (auto reduced = shorten_to_size({source, {}}, bounds.nodes, count_used_nodes)) {
        sum_for_page(source = std::move(reduced->source), page.finest_slice);
        losses.push_back(std::move(reduced->remark));
      }
    }
    if (!losses.empty()) say(formatted("{}, in {}", join(losses, ", "), name_in_page(source)));
  }
  const Nanos longer = 5 * page.slice_length;
  // Longer slices are of no help where nearly every sample has a stack of its own.
  const auto gains = [&](const StackSource& source) {
    const std::size_t count = runs_in_slices(source, page.slice_length, page);
    return count > bounds.runs && runs_in_slices(source, longer, page) < count * 3 / 4;
  };
  if (page.slice_length == 0 || std::none_of(page.profiles.begin(), page.profiles.end(), gains)) return;
  page.slice_length = longer;
  say(formatted("time only in slices of {}", format_duration(longer)));
}

}  // namespace t2s
