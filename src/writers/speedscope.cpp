// The format of https://www.speedscope.app/file-format-schema.json. A timeline is an evented profile; all else is a
// sampled one.
#include <algorithm>
#include <set>

#include "escape.hpp"
#include "pieces.hpp"
#include "stack_text.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/views/timeline.hpp"
#include "trace2speedscope/writers/profile_writers.hpp"

namespace t2s {
namespace {

class SpeedscopeWriter {
 public:
  SpeedscopeWriter(const StackSource& source, const WriteOptions& options, Output& out)
      : source_(source),
        options_(options),
        metric_(source.metrics.front()),
        out_(out),
        numbers_(label_frames(source.frames.size(), [](FrameId frame) { return std::to_string(index_of(frame)); })) {}

  void write() {
    out_ << R"({"$schema":"https://www.speedscope.app/file-format-schema.json","exporter":)"
         << json_string(options_.exporter) << R"(,"name":)" << json_string(options_.title)
         << R"(,"activeProfileIndex":0,"shared":{"frames":[)";
    write_frames();
    out_ << R"(]},"profiles":[)";
    if (options_.all_threads) {
      write_sampled(all_threads_label(), source_.total_weight(), source_.stack_totals());
    } else {
      write_threads();
    }
    out_ << "]}\n";
  }

 private:
  void write_frames() {
    for (std::size_t id = 0; id < source_.frames.size(); ++id) {
      const Frame frame = source_.frames[id_at<FrameId>(id)];
      out_ << (id == 0 ? "\n" : ",\n") << R"({"name":)" << json_string(frame.name);
      // The viewer gives frames of one file neighbouring colours.
      if (!frame.module.empty()) out_ << R"(,"file":)" << json_string(frame.module);
      out_ << '}';
    }
  }

  [[nodiscard]] std::string all_threads_label() const {
    std::set<std::string> processes;
    for (const Track& track : source_.tracks) processes.insert(source_.process_of(track).label());
    return processes.size() == 1 && !processes.begin()->empty() ? *processes.begin() + " · all threads" : "all threads";
  }

  void write_threads() {
    Nanos end = options_.origin;
    for (const Track& track : source_.tracks) end = std::max(end, track.runs.empty() ? 0 : track.runs.back().end());
    for (const Track& track : source_.tracks) {
      const Weight weight = track.weight();
      if (weight == 0) continue;
      if (source_.is_timeline(track)) {
        write_head("evented", source_.label_of(track), weight, options_.origin, end);
        write_events(track);
      } else {
        write_sampled(source_.label_of(track), weight, track.runs);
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
    for (std::size_t id = opens_.size(); id < source_.frames.size(); ++id) {
      opens_.emplace_back(formatted(R"(,{{"type":"O","frame":{},"at":)", id));
      closes_.emplace_back(formatted(R"(,{{"type":"C","frame":{},"at":)", id));
    }
    const Nanos start =
        std::find_if(track.runs.begin(), track.runs.end(), [](const Run& run) { return run.duration > 0; })->start;
    const auto spell = [&](std::size_t first, std::size_t last, Output& out) {
      Timeline timeline(source_.stacks, track.runs, first, last);
      while (const Transition* transition = timeline.next()) write_transition(*transition, start, out);
    };
    out_ << R"(,"events":)";
    write_in_pieces(track.runs.size(), options_.jobs, spell, out_);
    out_ << "]}";
  }

  void write_transition(const Transition& transition, Nanos start, Output& out) const {
    Fragment time;
    char* const digits_end = std::to_chars(time.room.data(), time.room.data() + 20, transition.time).ptr;
    *digits_end = '}';
    time.size = static_cast<std::uint8_t>(digits_end + 1 - time.room.data());

    char* const begin = out.room_for((transition.closed.size() + transition.opened.size()) * 2 * sizeof time);
    char* end = write_each(transition.closed, closes_.data(), time, begin);
    end = write_each(transition.opened, opens_.data(), time, end);
    // The first event has the bracket in place of its comma.
    if (transition.time == start) *begin = '[';
    out.end_at(end);
  }

  static char* write_each(std::span<const FrameId> frames, const Fragment* heads, Fragment time, char* place) {
    for (const FrameId frame : frames) place = time.copy_to(heads[index_of(frame)].copy_to(place));
    return place;
  }

  void write_sampled(const std::string& label, Weight total, const std::vector<Run>& runs) {
    write_head("sampled", label, total, 0, total);
    std::vector<StackId> stacks;
    std::vector<Weight> weights;
    for (const Run& run : runs) {
      if (run.weight == 0) continue;
      if (stacks.empty() || stacks.back() != run.stack) {
        stacks.push_back(run.stack);
        weights.push_back(0);
      }
      weights.back() += run.weight;
    }
    const auto spell = [&](std::size_t first, std::size_t last, Output& out) {
      StackText lists(source_.stacks, numbers_, ',');
      for (std::size_t place = first; place < last; ++place)
        out << (place == 0 ? "[" : ",[") << lists.of(stacks[place]) << ']';
    };
    out_ << R"(,"samples":[)";
    write_in_pieces(stacks.size(), options_.jobs, spell, out_);
    out_ << R"(],"weights":[)";
    for (const Weight& weight : weights) {
      if (&weight != weights.data()) out_ << ',';
      metric_.decimals == 0 ? out_ << weight : out_ << format_decimal(weight, metric_.decimals);
    }
    out_ << "]}";
  }

  const StackSource& source_;
  const WriteOptions& options_;
  const Metric& metric_;
  Output& out_;
  std::vector<std::string> numbers_;
  std::vector<Fragment> opens_;
  std::vector<Fragment> closes_;
  bool first_profile_ = true;
};

}  // namespace

void write_speedscope(const StackSource& source, const WriteOptions& options, Output& out) {
  SpeedscopeWriter(source, options, out).write();
}

}  // namespace t2s
