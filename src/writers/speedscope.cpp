#include "trace2speedscope/writers/speedscope.hpp"

#include <algorithm>
#include <set>

#include "escape.hpp"
#include "parallel_write.hpp"
#include "speedscope_key.hpp"
#include "stack_text.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/model/stored_names.hpp"
#include "trace2speedscope/views/timeline.hpp"

namespace t2s {
namespace {

class SpeedscopeWriter {
 public:
  SpeedscopeWriter(const MetricView& profile, const WriteOptions& options, Output& out)
      : profile_(profile),
        options_(options),
        metric_(profile.metric),
        out_(out),
        numbers_(label_frames(profile.frames.size(), [](FrameId frame) { return std::to_string(index_of(frame)); })) {}

  void write() {
    out_ << R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":)"
         << json_string(options_.exporter) << R"(,"name":)" << json_string(options_.title)
         << R"(,"activeProfileIndex":0,"shared":{"frames":[)";
    write_frames();
    out_ << R"(]},"profiles":[)";
    if (options_.all_threads) {
      write_sampled(all_threads_label(), profile_.total_weight(), profile_.stack_totals());
    } else {
      write_threads();
    }
    out_ << ']';
    if (options_.own_keys) {
      out_ << ",\n" << json_string(own_key_name) << ':';
      write_speedscope_key(profile_, options_, out_);
    }
    out_ << "}\n";
  }

 private:
  void write_frames() {
    for (std::size_t id = 0; id < profile_.frames.size(); ++id) {
      const Frame frame = profile_.frames[id_at<FrameId>(id)];
      out_ << (id == 0 ? "\n" : ",\n") << R"({"name":)" << json_string(frame.name);
      // The viewer gives frames of one file neighbouring colours.
      const std::string_view file = shows_source_file(frame, profile_.source.view) ? frame.file : frame.module;
      if (!file.empty()) out_ << R"(,"file":)" << json_string(file);
      if (frame.first_line != 0) out_ << R"(,"line":)" << frame.first_line;
      if (frame.column != 0) out_ << R"(,"col":)" << frame.column;
      out_ << '}';
    }
  }

  [[nodiscard]] std::string all_threads_label() const {
    std::set<std::string> processes;
    for (const Track& track : profile_.tracks) processes.insert(profile_.source.process_of(track).label());
    return processes.size() == 1 && !processes.begin()->empty() ? *processes.begin() + " · all threads" : "all threads";
  }

  void write_threads() {
    Nanos end = options_.origin;
    for (const Track& track : profile_.tracks) end = std::max(end, track.runs.empty() ? 0 : track.runs.back().end());
    for (std::size_t index = 0; index < profile_.tracks.size(); ++index) {
      const Track& track = profile_.tracks[index];
      const Weight weight = track.weight();
      if (weight == 0) continue;
      if (profile_.source.is_timeline(track) && index < options_.timelines) {
        write_head("evented", profile_.source.label_of(track), weight, options_.origin, end);
        write_events(track);
      } else {
        write_sampled(profile_.source.label_of(track), weight, track.runs);
      }
    }
  }

  void write_head(std::string_view type, const std::string& label, Weight weight, Weight start, Weight end) {
    std::string name = label + (label.empty() ? "" : " · ") + metric_.format_with_name(weight);
    if (!options_.remark.empty()) name += " · " + options_.remark;
    out_ << (std::exchange(first_profile_, false) ? "\n" : ",\n") << R"({"type":")" << type << R"(","name":)"
         << json_string(name) << R"(,"unit":")" << (metric_.unit == Unit::count ? "none" : metric_.unit_name())
         << R"(","startValue":)" << start << R"(,"endValue":)" << format_decimal(end, metric_.decimals);
  }

  void write_events(const Track& track) {
    for (std::size_t id = opens_.size(); id < profile_.frames.size(); ++id) {
      opens_.emplace_back(formatted(R"(,{{"type":"O","frame":{},"at":)", id));
      closes_.emplace_back(formatted(R"(,{{"type":"C","frame":{},"at":)", id));
    }
    const Nanos start =
        std::find_if(track.runs.begin(), track.runs.end(), [](const Run& run) { return run.duration > 0; })->start;
    const auto write_part = [&](std::size_t first, std::size_t last, Output& out) {
      Timeline timeline(profile_.stacks, track.runs, first, last);
      while (const Transition* transition = timeline.next()) write_transition(*transition, start, out);
    };
    out_ << R"(,"events":)";
    write_in_parallel(track.runs.size(), options_.jobs, write_part, out_);
    out_ << "]}";
  }

  void write_transition(const Transition& transition, Nanos start, Output& out) const {
    Fragment time;
    char* const digits_end = std::to_chars(time.room.data(), time.room.data() + 20, transition.time).ptr;
    *digits_end = '}';
    time.size = static_cast<std::uint8_t>(digits_end + 1 - time.room.data());

    char* const begin = out.room_for((transition.closed.size() + transition.opened.size()) * 2 * sizeof time);
    // Copying is most of the work, and less of it will do below 100,000 frames and 11 days.
    const bool is_short = opens_.back().size <= 32 && time.size <= 16;
    const auto write = is_short ? write_each<32, 16> : write_each<sizeof time, sizeof time>;
    out.end_at(write(transition.opened, opens_.data(), time, write(transition.closed, closes_.data(), time, begin)));
    // The first event has the bracket in place of its comma.
    if (transition.time == start) *begin = '[';
  }

  template <std::size_t HeadRoom, std::size_t TimeRoom>
  static char* write_each(std::span<const FrameId> frames, const Fragment* heads, const Fragment& shared_time,
                          char* end) {
    // No write can change a local copy, so that stays in registers.
    const Fragment time = shared_time;
    for (const FrameId frame : frames) end = time.copy_to<TimeRoom>(heads[index_of(frame)].copy_to<HeadRoom>(end));
    return end;
  }

  void write_sampled(const std::string& label, Weight total, const std::vector<Run>& runs) {
    write_head("sampled", label, total, 0, total);
    std::vector<Run> samples;
    for (const Run& run : runs) {
      if (run.weight == 0) continue;
      if (samples.empty() || samples.back().stack != run.stack) {
        samples.push_back(run);
      } else {
        samples.back().weight += run.weight;
      }
    }
    const auto write_part = [&](std::size_t first, std::size_t last, Output& out) {
      StackText lists(profile_.stacks, std::span(samples).subspan(first, last - first), numbers_, ',');
      for (std::size_t index = first; index < last; ++index) out << (index == 0 ? "[" : ",[") << lists.next() << ']';
    };
    out_ << R"(,"samples":[)";
    write_in_parallel(samples.size(), options_.jobs, write_part, out_);
    out_ << R"(],"weights":[)";
    for (const Run& sample : samples) {
      if (&sample != samples.data()) out_ << ',';
      metric_.decimals == 0 ? out_ << sample.weight : out_ << format_decimal(sample.weight, metric_.decimals);
    }
    out_ << "]}";
  }

  const MetricView& profile_;
  const WriteOptions& options_;
  const Metric& metric_;
  Output& out_;
  std::vector<std::string> numbers_;
  std::vector<Fragment> opens_;
  std::vector<Fragment> closes_;
  bool first_profile_ = true;
};

}  // namespace

void write_speedscope(const MetricView& profile, const WriteOptions& options, Output& out) {
  SpeedscopeWriter(profile, options, out).write();
}

}  // namespace t2s
