#include "document.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

#include "compact_event.hpp"
#include "open_frames.hpp"
#include "readers/json/json_reader.hpp"
#include "readers/stack_depth.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"
#include "trace2speedscope/model/stored_names.hpp"

namespace t2s::speedscope {
namespace {

// Which object or array of the format the parser is in.
enum class Section : std::uint8_t {
  top,
  shared,
  frames,
  frame,
  profiles,
  profile,
  events,
  event,
  samples,
  sample,
  weights,
  other
};

struct Nesting {
  Section from;
  std::string_view key;  // empty inside an array
  Section to;
};

constexpr std::array<Nesting, 10> nestings{{{Section::events, "", Section::event},
                                            {Section::samples, "", Section::sample},
                                            {Section::frames, "", Section::frame},
                                            {Section::top, "shared", Section::shared},
                                            {Section::shared, "frames", Section::frames},
                                            {Section::top, "profiles", Section::profiles},
                                            {Section::profiles, "", Section::profile},
                                            {Section::profile, "events", Section::events},
                                            {Section::profile, "samples", Section::samples},
                                            {Section::profile, "weights", Section::weights}}};

JsonTree tree_of(const JsonValue& value) {
  switch (value.kind) {
    case JsonValue::Kind::null: return nullptr;
    case JsonValue::Kind::boolean: return value.integer != 0;
    case JsonValue::Kind::string: return std::string(value.text);
    default: break;
  }
  if (const auto whole = parse_integer<std::uint64_t>(value.text)) return *whole;
  return value.kind == JsonValue::Kind::integer ? JsonTree(value.integer) : JsonTree(value.real);
}

class DocumentBuilder {
 public:
  DocumentBuilder(Document& document, Input& input, bool needs_times)
      : document_(document), json_(input), needs_times_(needs_times) {}

  void read() {
    JsonHandler handler;
    handler.value = [this](std::string_view key, const JsonValue& value) { take_value(key, value); };
    handler.open = [&](std::string_view key, JsonShape shape) {
      open(key, shape);
      return &handler;
    };
    handler.close = [this] { in_own_key() ? close_kept() : leave(); };
    try {
      if (const auto fault = json_.read(handler)) document_.fault = fault->message;
    } catch (const Error& error) {
      if (error.kind() != Error::Kind::damage) throw;
      document_.fault = error.message();
    }
    // A sample whose list of frames broke off is not to be trusted.
    if (!sections_.empty() && sections_.back() == Section::sample) profile().samples.pop_back();
  }

 private:
  struct Event {
    char type = '?';
    FrameId frame = FrameId::invalid;
    std::optional<double> at;
  };

  ProfileEntry& profile() { return document_.profiles.back(); }

  static FrameId frame_at(double index) {
    return index >= 0 && index < INT32_MAX ? id_at<FrameId>(static_cast<std::size_t>(index)) : FrameId::invalid;
  }

  static std::uint32_t line_number(double value) {
    return value > 0 && value < INT32_MAX ? static_cast<std::uint32_t>(value) : 0;
  }

  void check_utf8(std::string_view text) const {
    if (text.empty() || is_valid_utf8(text)) return;
    throw Error(formatted("at byte {}: the JSON has a string that is not UTF-8", json_.offset()), Error::Kind::damage);
  }

  void take_value(std::string_view key, const JsonValue& value) {
    check_utf8(key);
    check_utf8(value.string());
    if (in_own_key()) return keep(key, tree_of(value));
    if (const std::optional<double> amount = value.number()) return number(key, *amount);
    if (value.kind == JsonValue::Kind::string) string(key, value.text);
    other_value();
  }

  void string(std::string_view key, std::string_view value) {
    const Section section = sections_.back();
    if (section == Section::event && key == "type") event_.type = value == "O" || value == "C" ? value.front() : '?';
    if (section == Section::frame && key == "name") document_.frames.back().name = value;
    if (section == Section::frame && key == "file") document_.frames.back().file = value;
    if (section == Section::profile && key == "name") profile().name = value;
    if (section == Section::profile && key == "unit") profile().unit = value;
    if (section == Section::top && key == "exporter") document_.exporter = value;
  }

  void check_lists() const {
    if (document_.frames.size() + 4 * document_.profiles.size() > limits::listed_frames) {
      throw Error::at_offset(
          json_.offset(), formatted("there are more frames and profiles than the limit of {}", limits::listed_frames));
    }
  }

  void complain(std::string_view fault) {
    document_.bad_events.add(document_.bad_events.count == 0 ? formatted("at byte {}: {}", json_.offset(), fault) : "");
  }

  // A value of the wrong type still takes up an index, so that the entries after it keep theirs.
  void other_value() {
    if (sections_.back() == Section::sample) complain("a sample names a frame by something other than a number");
    if (sections_.back() == Section::weights) profile().weights.push_back(-1);
    if (sections_.back() == Section::frames) document_.frames.emplace_back();
    if (sections_.back() == Section::samples) profile().samples.push_back(StackId::root);
    check_lists();
  }

  void number(std::string_view key, double value) {
    const Section section = sections_.back();
    if (section == Section::sample) {
      if (frame_at(value) == FrameId::invalid) complain("a sample names an impossible frame");
      check_depth(++sample_depth_);
      profile().samples.back() = document_.stacks.child(profile().samples.back(), frame_at(value));
    } else if (section == Section::weights) {
      profile().weights.push_back(value);
    } else if (section == Section::event) {
      if (key == "frame") event_.frame = frame_at(value);
      if (key == "at") event_.at = value;
    } else {
      if (section == Section::frame && key == "line") document_.frames.back().line = line_number(value);
      if (section == Section::frame && key == "col") document_.frames.back().column = line_number(value);
      if (section == Section::profile && key == "startValue") profile().start_value = value;
      other_value();
    }
  }

  void check_depth(std::size_t depth) const {
    if (depth > limits::stack_depth) throw Error::at_offset(json_.offset(), too_deep_stack());
  }

  [[nodiscard]] bool in_own_key() const { return own_key_.depth() > 0; }

  void keep(std::string_view key, JsonTree value) {
    own_key_.add(key, std::move(value));
    if (own_key_.large_values() > limits::listed_frames) {
      throw Error::at_offset(json_.offset(), formatted("the key \"{}\" has more entries than the limit of {}",
                                                       own_key_name, limits::listed_frames));
    }
  }

  void close_kept() {
    own_key_.close();
    if (!in_own_key()) document_.own_key = own_key_.take();
  }

  void open(std::string_view key, JsonShape shape) {
    check_utf8(key);
    if (in_own_key() || (sections_.back() == Section::top && key == own_key_name && shape == JsonShape::object))
      return keep(key, shape == JsonShape::object ? JsonTree::object() : JsonTree::array());
    const auto* const nesting = std::find_if(nestings.begin(), nestings.end(), [&](const Nesting& candidate) {
      return candidate.from == sections_.back() && (candidate.key.empty() || candidate.key == key);
    });
    const Section section = sections_.emplace_back(nesting == nestings.end() ? Section::other : nesting->to);
    if (section == Section::event) event_ = {};
    if (section == Section::frame) document_.frames.emplace_back();
    if (section == Section::profile) document_.profiles.emplace_back();
    if (section == Section::sample) profile().samples.push_back(StackId::root);
    if (section == Section::sample) sample_depth_ = 0;
    if (section == Section::events) {
      open_ = {};
      now_.reset();
    }
    check_lists();
  }

  void leave() {
    if (sections_.back() == Section::event) {
      take_event(event_);
      take_compact_events();
    }
    if (sections_.back() == Section::events && open_.depth() > 0)
      complain("frames are still open at the end of a profile");
    sections_.pop_back();
  }

  void take_compact_events() {
    CompactEvents events(json_.ahead());
    while (const std::optional<CompactEvent> event = events.next()) {
      json_.skip(json_.ahead().size() - events.bytes_left());
      take_event({event->type, frame_at(static_cast<double>(event->frame)), static_cast<double>(event->at)});
    }
  }

  // Times are rounded to nanoseconds only once the whole file is read, so only those that need no rounding are summed.
  // The latest span always stands alone, since it tells when the profile ends.
  void sum_latest_span() {
    std::vector<Span>& spans = profile().spans;
    const auto is_whole = [](double time) { return time >= 0 && time < 0x1p52 && time == std::floor(time); };
    const auto is_exact = [&](const Span& span) { return is_whole(span.start) && is_whole(span.end); };
    if (spans.empty() || profile().unit != "nanoseconds" || !is_exact(spans.back())) return;
    const Span latest = spans.back();
    sums_.resize(document_.stacks.size());
    // The index may be left from an earlier profile.
    std::size_t& sum = sums_[index_of(latest.stack)];
    if (sum + 1 < spans.size() && spans[sum].stack == latest.stack && is_exact(spans[sum]) &&
        spans[sum].count < UINT32_MAX) {
      spans[sum].end += latest.end - latest.start;
      spans[sum].count += latest.count;
      spans.pop_back();
    } else {
      sum = spans.size() - 1;
    }
  }

  void add_span(double start, double end) {
    if (!needs_times_) sum_latest_span();
    profile().spans.push_back({start, end, open_.stack(document_.stacks)});
  }

  void take_event(const Event& event) {
    if (event.type == '?' || event.frame == FrameId::invalid || !event.at) {
      return complain("an event lacks its type, or a number for its frame or its time");
    }
    const double before = now_.value_or(*event.at);
    if (*event.at < before) complain("time goes back");
    if (*event.at > before && open_.depth() > 0) add_span(before, *event.at);
    now_ = std::max(before, *event.at);
    if (event.type == 'O') {
      open_.open(event.frame);
      return check_depth(open_.depth());
    }
    const OpenFrames::Closed closed = open_.close(event.frame);
    if (closed == OpenFrames::Closed::further_out)
      complain("an event closes a frame that is not the innermost open one");
    if (closed == OpenFrames::Closed::nothing) complain("an event closes a frame that is not open");
  }

  Document& document_;
  JsonReader json_;
  bool needs_times_;
  std::vector<Section> sections_{Section::top};
  std::vector<std::size_t> sums_;  // by stack: its index among the profile's spans
  JsonTreeBuilder own_key_;
  Event event_;
  OpenFrames open_;
  std::size_t sample_depth_ = 0;
  std::optional<double> now_;
};

}  // namespace

Document parse_document(Input& input, bool needs_times) {
  Document document;
  DocumentBuilder(document, input, needs_times).read();
  return document;
}

}  // namespace t2s::speedscope
