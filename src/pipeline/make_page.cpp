#include "make_page.hpp"

#include <algorithm>
#include <utility>

#include "page_detail.hpp"
#include "readings.hpp"
#include "shaping.hpp"
#include "source_text.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/transforms/reshape.hpp"
#include "trace2speedscope/views/time_slices.hpp"
#include "write_profile.hpp"

namespace t2s {
namespace {

// The page turns the stacks over itself, so a thread's frame has to start at the other end.
ThreadFrames thread_frames_for_page(const Options& options) {
  if (!options.reshaping.invert || options.thread_frames == ThreadFrames::none) return options.thread_frames;
  return options.thread_frames == ThreadFrames::root ? ThreadFrames::leaf : ThreadFrames::root;
}

// Folded stacks often have nothing that the readable view would change.
bool has_same_stacks(const StackSource& a, const StackSource& b) {
  if (a.frames.size() != b.frames.size() || a.stacks.size() != b.stacks.size()) return false;
  for (std::size_t id = 0; id < a.frames.size(); ++id) {
    if (a.frames[id_at<FrameId>(id)].name != b.frames[id_at<FrameId>(id)].name) return false;
  }
  for (std::size_t id = 1; id < a.stacks.size(); ++id) {
    if (a.stacks[id_at<StackId>(id)] != b.stacks[id_at<StackId>(id)]) return false;
  }
  return std::equal(a.tracks.begin(), a.tracks.end(), b.tracks.begin(), b.tracks.end(),
                    [](const Track& left, const Track& right) { return left.runs == right.runs; });
}

class PageMaker {
 public:
  PageMaker(const OutputFormat& format, Job& job) : format_(format), job_(job), options_(job.options) {}

  Page make(Profile profile) && {
    chosen_metric_ = profile.source.metrics.front().name;
    page_.slice_length = slice_length_for(profile.source);
    // A page that has to shrink then can lengthen its slices by a fifth, where it would else have to double them.
    page_.finest_slice = options_.max_size ? page_.slice_length / 5 : page_.slice_length;
    const View view = view_read_for(profile, options_);
    Profile chosen = with_one_metric(profile, MetricId{});
    // Only the chosen metric adds messages. It is given the view as typed, to warn if the profile lacks that view.
    add(std::move(chosen), options_.reshaping.view, job_.diagnostics);
    page_.title = title_of(page_.profiles.front());
    page_.application = name_applications(page_.profiles.front());
    add_metrics(profile, view, 1);
    const std::size_t count = page_.profiles.size();

    std::optional<Profile> other = read_for_other_view(profile, job_);
    if (view == View::readable) {
      add_findings(std::move(profile));
      if (other) add_metrics(*other, View::raw, 0);
    } else if (other) {
      add_metrics(*other, View::readable, 0);
      add_findings(std::move(*other));
    } else {
      page_.remarks.emplace_back("The findings and the readable view need the trace as a file, or --view readable.");
    }
    const auto other_view = page_.profiles.begin() + static_cast<std::ptrdiff_t>(count);
    if (std::equal(page_.profiles.begin(), other_view, other_view, page_.profiles.end(), has_same_stacks))
      page_.profiles.resize(count);

    // A request that is ticked would otherwise seem to have done next to nothing.
    if (!page_.requests.empty() && !remark_on_async_work_.empty()) page_.remarks.push_back(remark_on_async_work_);

    page_.exporter = formatted("trace2speedscope {}", program_version());
    page_.opens_inverted = options_.reshaping.invert;
    if (options_.reshaping.no_waits) page_.metric_without_waits = page_.profiles.front().metrics.front().name;
    if (!options_.sources.empty())
      page_.source_text = read_source_text(page_.profiles, options_.sources, job_.diagnostics);
    return std::move(page_);
  }

 private:
  void add_metrics(Profile& profile, View view, std::size_t first) {
    for (std::size_t id = first; id < profile.source.metrics.size(); ++id) {
      if (view == View::raw && profile.source.metrics[id].role == MetricRole::latency) continue;
      Diagnostics unheard;
      try {
        add(with_one_metric(profile, id_at<MetricId>(id)), view, unheard);
      } catch (const Error&) {
        // The filters have left nothing of this metric, so the page does not offer it.
      }
    }
  }

  void add(Profile profile, std::optional<View> view, Diagnostics& diagnostics) {
    StackSource& source = profile.source;
    const bool is_chosen = source.metrics.front().name == chosen_metric_;
    Reshaping wanted = reshaping_for_picture(options_.reshaping);
    wanted.view = view;
    wanted.no_waits = wanted.no_waits && is_chosen;
    wanted.count_samples = wanted.count_samples && is_chosen;
    // Which subtrees are light depends on the direction. For anything else the stacks need not be turned.
    wanted.invert = wanted.invert && wanted.min_percent > 0;
    reshape(profile, wanted, UsualView::readable, diagnostics);
    if (is_chosen && remark_on_async_work_.empty()) remark_on_async_work_ = profile.remark_on_async_work;
    if (wanted.invert) invert_stacks(source);
    if (options_.reshaping.invert && !wanted.invert) source.about.options.push_back({"--invert"});

    add_owner_frames(source, process_names(source).size() > 1, thread_frames_for_page(options_));
    warn_of_deep_stacks(limit_depth(source, format_.deepest), format_, diagnostics);
    source.events = {};
    sum_for_page(source, page_.finest_slice);
    page_.profiles.push_back(std::move(source));
  }

  void add_findings(Profile profile) {
    const Events& events = profile.source.events;
    page_.pauses = events.pauses;
    std::map<std::uint32_t, std::uint32_t> numbers;
    for (Request request : events.requests) {
      if (request.nested) continue;
      const auto [entry, is_new] = numbers.try_emplace(request.name, static_cast<std::uint32_t>(numbers.size()));
      if (is_new) page_.request_names.emplace_back(events.texts[request.name]);
      request.name = entry->second;
      page_.requests.push_back(request);
    }
    page_.report = findings_for_picture(std::move(profile), options_);
  }

  const OutputFormat& format_;
  Job& job_;
  const Options& options_;
  std::string chosen_metric_;
  std::string remark_on_async_work_;
  Page page_;
};

}  // namespace

Page make_page(Profile profile, const OutputFormat& format, Job& job) {
  return PageMaker(format, job).make(std::move(profile));
}

}  // namespace t2s
