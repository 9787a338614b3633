#include "page_budget.hpp"

#include <algorithm>
#include <set>
#include <utility>

#include "page_detail.hpp"
#include "size_budget.hpp"
#include "size_search.hpp"
#include "source_text.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/stored_names.hpp"

namespace t2s {
namespace {

// The kinds of detail, in the order in which the page's remark names them.
enum class Loss : std::uint8_t { other_view, lines, time, other_metrics, threads, stacks, script };

// A page, and what it has given up so far.
struct Draft {
  Page page;
  std::map<Loss, std::string> losses{};

  // It replaces what was said of that kind of detail before.
  void say(Loss loss, std::string text) { losses[loss] = std::move(text); }

  [[nodiscard]] std::string remark(std::uint64_t limit) const {
    std::vector<std::string> texts;
    texts.reserve(losses.size());
    for (const auto& [loss, text] : losses) texts.push_back(text);
    return formatted("To fit {}: {}.", format_size(limit), join(texts, ", "));
  }

  void keep_profiles(std::size_t count) {
    for (; page.profiles.size() > count; page.profiles.pop_back()) {
      const std::string ending = name_in_page(page.profiles.back()) + '.';
      std::erase_if(page.remarks, [&](const std::string& earlier) { return earlier.ends_with(ending); });
    }
  }
};

std::size_t count_threads(const StackSource& source) {
  // The tracks of latency are only rows in which requests do not overlap.
  if (source.metrics.front().role == MetricRole::latency) return 0;
  std::set<std::size_t> threads;
  for (const Track& track : source.tracks) threads.insert(thread_behind(source, track));
  return threads.size();
}

void keep_threads(Draft& draft, std::size_t kept) {
  StackSource& source = draft.page.profiles.front();
  draft.say(Loss::threads,
            formatted("the {} lightest threads shown as [small]", format_count(count_threads(source) - kept)));
  rename_light_threads(source, kept);
}

// Each step gives up one kind of detail. It returns true with a draft that fits, or false with a draft that has the
// least of that kind.
class PageFitter {
 public:
  PageFitter(Draft& draft, std::uint64_t limit, const MeasurePage& measure)
      : draft_(draft), limit_(limit), measure_(measure), usual_slice_(draft.page.slice_length) {}

  // The least valuable goes first. The samples of the view and metric that were asked for go last.
  bool fit() {
    if (size_of(draft_) <= limit_) return true;
    draft_.page.packs_script = true;
    return size_of(draft_) <= limit_ || give_up_other_view() || lengthen_slices(10) || give_up_lines() ||
           lengthen_slices(50) || give_up_time() || give_up_other_metrics() || give_up_threads() || shorten_stacks() ||
           give_up_script();
  }

 private:
  std::uint64_t size_of(Draft& draft) const {
    if (draft.losses.empty()) return measure_(draft.page);
    draft.page.remarks.push_back(draft.remark(limit_));
    const std::uint64_t size = measure_(draft.page);
    draft.page.remarks.pop_back();
    return size;
  }

  // reduce(draft, amount) keeps that amount of some kind of detail.
  bool keep_most(std::uint64_t least, std::uint64_t most, const std::function<void(Draft&, std::uint64_t)>& reduce) {
    std::optional<Draft> best;
    const auto size_at = [&](std::uint64_t amount) {
      Draft candidate = draft_;
      reduce(candidate, amount);
      const std::uint64_t size = size_of(candidate);
      // The search tries the least first, and ends with the last that fitted.
      if (size <= limit_ || !best) best = std::move(candidate);
      return size;
    };
    const bool fits = largest_fitting_amount(least, most, limit_, size_at).has_value();
    if (best) draft_ = std::move(*best);
    return fits;
  }

  // Shortens light stacks in the last profile. describe(remark on the stacks) gives the text of the loss.
  bool shorten_last_profile(Draft base, Loss loss, const std::function<std::string(const std::string&)>& describe) {
    const Reduced whole{std::move(base.page.profiles.back()), {}};
    const auto size_with = [&](Reduced candidate) {
      sum_for_page(base.page.profiles.back() = std::move(candidate.source), base.page.finest_slice);
      base.say(loss, describe(candidate.remark));
      return size_of(base);
    };
    std::optional<Reduced> reduced = shorten_to_size(whole, limit_, size_with);
    if (!reduced || size_with(std::move(*reduced)) > limit_) return false;
    draft_ = std::move(base);
    return true;
  }

  // Drops the profiles from `first` on, beginning with the last. `none` says that all of them went.
  bool give_up_profiles(std::size_t first, Loss loss, const std::string& none) {
    const Draft whole = draft_;
    const std::size_t count = whole.page.profiles.size();
    if (first == count) return false;
    const auto name_dropped = [&](std::size_t kept) {
      std::vector<std::string> names;
      for (std::size_t index = kept; index < count; ++index) names.push_back(name_in_page(whole.page.profiles[index]));
      return names.empty() ? std::string() : "without " + join(names, " or ");
    };
    std::uint64_t size = UINT64_MAX;
    for (std::size_t kept = count; kept > first && size > limit_;) {
      draft_.keep_profiles(--kept);
      draft_.say(loss, kept == first ? none : name_dropped(kept));
      size = size_of(draft_);
    }
    if (size > limit_) return false;
    if (size >= limit_ - limit_ / 5) return true;

    // The room that is left is worth using, so the profile that had to go comes back with less detail.
    const std::size_t kept = draft_.page.profiles.size() + 1;
    Draft partial = whole;
    partial.keep_profiles(kept);
    const std::string others = name_dropped(kept);
    const std::string name = name_in_page(partial.page.profiles.back());
    const auto describe = [&](const std::string& lack) {
      return formatted("{}{}{} in {}", others, others.empty() ? "" : ", ", lack, name);
    };
    if (shorten_last_profile(partial, loss, describe)) return true;
    // With many threads, their weights in each slice can take all of the room.
    drop_page_time(partial.page.profiles.back());
    partial.say(loss, describe("no time order"));
    if (size_of(partial) <= limit_) {
      draft_ = std::move(partial);
    } else {
      shorten_last_profile(std::move(partial), loss,
                           [&](const std::string& stacks) { return describe("no time order and " + stacks); });
    }
    return true;
  }

  bool give_up_other_view() {
    const std::vector<StackSource>& profiles = draft_.page.profiles;
    const auto other = std::find_if(profiles.begin(), profiles.end(),
                                    [&](const StackSource& source) { return source.view != profiles.front().view; });
    return give_up_profiles(static_cast<std::size_t>(other - profiles.begin()), Loss::other_view,
                            formatted("no {} view", stored_name(profiles.back().view)));
  }

  bool give_up_other_metrics() { return give_up_profiles(1, Loss::other_metrics, "no other metrics"); }

  // Up to that multiple of the length that the page came with.
  bool lengthen_slices(Nanos factor) {
    const Nanos step = draft_.page.finest_slice;
    if (step == 0) return false;
    const Nanos longest = factor * usual_slice_;
    const auto steps = static_cast<std::uint64_t>((longest - draft_.page.slice_length) / step);
    return keep_most(0, steps - 1, [&](Draft& draft, std::uint64_t shorter_by) {
      draft.page.slice_length = longest - static_cast<Nanos>(shorter_by) * step;
      draft.say(Loss::time, formatted("time only in slices of {}", format_duration(draft.page.slice_length)));
    });
  }

  bool give_up_lines() {
    std::size_t most = 0;
    for (const StackSource& source : draft_.page.profiles) {
      if (source.frames.has_lines()) most = std::max(most, source.frames.function_count());
    }
    return most > 0 && keep_most(0, most - 1, [](Draft& draft, std::uint64_t functions) {
             for (StackSource& source : draft.page.profiles)
               drop_page_lines(source, functions, draft.page.finest_slice);
             drop_unused_source_text(draft.page.profiles, draft.page.source_text);
             draft.say(Loss::lines, describe_kept_lines(functions));
           });
  }

  bool give_up_time() {
    Page& page = draft_.page;
    if (page.slice_length == 0) return false;
    page.finest_slice = page.slice_length = 0;
    for (StackSource& source : page.profiles) drop_page_time(source);
    draft_.say(Loss::time, "no time order");
    return size_of(draft_) <= limit_;
  }

  // Some threads stay for as long as light stacks can go instead.
  bool give_up_threads() {
    constexpr std::size_t fewest = 10;
    const std::size_t count = count_threads(draft_.page.profiles.front());
    return count >= fewest + 2 && keep_most(fewest, count - 2, keep_threads);
  }

  bool shorten_stacks() {
    const auto as_it_is = [](const std::string& stacks) { return stacks; };
    if (shorten_last_profile(draft_, Loss::stacks, as_it_is)) return true;
    if (count_threads(draft_.page.profiles.front()) < 2) return false;
    keep_threads(draft_, 0);
    return shorten_last_profile(draft_, Loss::stacks, as_it_is);
  }

  bool give_up_script() {
    constexpr std::size_t fewest_rows = 5;
    draft_.losses = {{Loss::script, "no graphs, and only the heaviest functions"}};
    return keep_most(fewest_rows, draft_.page.profiles.front().frames.function_count(),
                     [](Draft& draft, std::uint64_t rows) { draft.page.only_rows = rows; });
  }

  Draft& draft_;
  std::uint64_t limit_;
  const MeasurePage& measure_;
  Nanos usual_slice_;
};

}  // namespace

std::optional<Page> fit_page_to_size(Page page, std::uint64_t limit, const MeasurePage& measure,
                                     Diagnostics& diagnostics) {
  Draft draft{std::move(page)};
  if (!PageFitter(draft, limit, measure).fit()) return std::nullopt;
  if (!draft.losses.empty()) diagnostics.note(draft.page.remarks.emplace_back(draft.remark(limit)));
  return std::move(draft.page);
}

}  // namespace t2s
