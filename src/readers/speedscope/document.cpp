#include "document.hpp"

#include <array>
#include <iterator>
#include <nlohmann/json.hpp>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::speedscope {
namespace {

using Json = nlohmann::json;

// Feeds the parser from an Input. It keeps each token whole in memory, so a token's length is bounded here.
class InputIterator {
 public:
  using iterator_category = std::input_iterator_tag;
  using value_type = char;
  using difference_type = std::ptrdiff_t;
  using pointer = const char*;
  using reference = char;

  InputIterator() = default;
  InputIterator(Input& input, const std::uint64_t& token_start) : input_(&input), token_start_(&token_start) {}

  char operator*() const { return input_->peek(1).front(); }
  InputIterator& operator++() {
    input_->consume(1);
    if (input_->offset() - *token_start_ > limits::line_bytes) {
      throw Error::at_offset(*token_start_, formatted("a JSON value is longer than the limit of {} MiB",
                                                      limits::line_bytes / limits::mebibyte));
    }
    return *this;
  }
  // Only ever compared with the end.
  bool operator==(const InputIterator& /*end*/) const { return input_->peek(1).empty(); }

 private:
  Input* input_ = nullptr;
  const std::uint64_t* token_start_ = nullptr;
};

enum class Place : std::uint8_t {
  outside,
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

struct Step {
  Place from;
  std::string_view key;  // empty inside an array
  Place to;
};

constexpr std::array<Step, 11> steps{{{Place::events, "", Place::event},
                                      {Place::samples, "", Place::sample},
                                      {Place::frames, "", Place::frame},
                                      {Place::outside, "", Place::top},
                                      {Place::top, "shared", Place::shared},
                                      {Place::shared, "frames", Place::frames},
                                      {Place::top, "profiles", Place::profiles},
                                      {Place::profiles, "", Place::profile},
                                      {Place::profile, "events", Place::events},
                                      {Place::profile, "samples", Place::samples},
                                      {Place::profile, "weights", Place::weights}}};

class DocumentBuilder final : public nlohmann::json_sax<Json> {
 public:
  DocumentBuilder(Document& document, Input& input) : document_(document), input_(input) {}

  [[nodiscard]] const std::uint64_t& token_start() const { return token_start_; }

  bool null() override { return other_value(); }
  bool boolean(bool /*value*/) override { return other_value(); }
  bool binary(binary_t& /*value*/) override { return other_value(); }
  bool number_integer(number_integer_t value) override { return number(static_cast<double>(value)); }
  bool number_unsigned(number_unsigned_t value) override { return number(static_cast<double>(value)); }
  bool number_float(number_float_t value, const string_t& /*text*/) override { return number(value); }
  bool start_object(std::size_t /*size*/) override { return enter(); }
  bool start_array(std::size_t /*size*/) override { return enter(); }
  bool end_object() override { return leave(); }
  bool end_array() override { return leave(); }

  bool key(string_t& name) override {
    key_ = name;
    return go_on();
  }

  bool string(string_t& value) override {
    const Place place = places_.back();
    if (place == Place::event && key_ == "type") event_.type = value == "O" || value == "C" ? value.front() : '?';
    if (place == Place::frame && key_ == "name") document_.frames.back().name = value;
    if (place == Place::frame && key_ == "file") document_.frames.back().file = value;
    if (place == Place::profile && key_ == "name") profile().name = value;
    if (place == Place::profile && key_ == "unit") profile().unit = value;
    if (place == Place::top && key_ == "exporter") document_.exporter = value;
    return other_value();
  }

  bool parse_error(std::size_t /*position*/, const std::string& /*token*/, const Json::exception& error) override {
    std::string_view cause = error.what();
    take_until(cause, ' ');
    const bool is_cut = input_.peek(1).empty() && !contains(cause, "; expected end of input");
    cause = cause.substr(0, cause.find("; last read"));
    document_.fault = is_cut ? formatted("the JSON is cut off at byte {}", input_.offset())
                             : formatted("at byte {}: the JSON has a {}", input_.offset(), cause);
    // A sample whose list of frames broke off is not to be trusted.
    if (places_.back() == Place::sample) profile().samples.pop_back();
    return false;
  }

 private:
  struct Event {
    char type = '?';
    FrameId frame = FrameId::invalid;
    std::optional<double> at;
  };

  ProfileEntry& profile() { return document_.profiles.back(); }

  static FrameId frame_at(double position) {
    return position >= 0 && position < INT32_MAX ? id_at<FrameId>(static_cast<std::size_t>(position))
                                                 : FrameId::invalid;
  }

  bool go_on() {
    if (document_.frames.size() + 4 * document_.profiles.size() > limits::listed_frames) {
      throw Error::at_offset(
          input_.offset(), formatted("there are more frames and profiles than the limit of {}", limits::listed_frames));
    }
    token_start_ = input_.offset();
    return true;
  }

  void complain(std::string_view fault) {
    document_.bad_events.add(document_.bad_events.count == 0 ? formatted("at byte {}: {}", input_.offset(), fault)
                                                             : "");
  }

  // Keeps the places of the entries that follow.
  bool other_value() {
    if (places_.back() == Place::sample) complain("a sample names a frame by something other than a number");
    if (places_.back() == Place::weights) profile().weights.push_back(-1);
    if (places_.back() == Place::frames) document_.frames.emplace_back();
    if (places_.back() == Place::samples) profile().samples.push_back(StackId::root);
    return go_on();
  }

  bool number(double value) {
    const Place place = places_.back();
    if (place == Place::sample) {
      if (frame_at(value) == FrameId::invalid) complain("a sample names an impossible frame");
      profile().samples.back() = call(profile().samples.back(), frame_at(value));
    } else if (place == Place::weights) {
      profile().weights.push_back(value);
    } else if (place == Place::event) {
      if (key_ == "frame") event_.frame = frame_at(value);
      if (key_ == "at") event_.at = value;
    } else {
      if (place == Place::profile && key_ == "startValue") profile().start_value = value;
      return other_value();
    }
    return go_on();
  }

  StackId call(StackId stack, FrameId frame) {
    if (++depth_ > limits::stack_depth) {
      throw Error::at_offset(input_.offset(),
                             formatted("a stack is deeper than the limit of {} frames", limits::stack_depth));
    }
    return document_.stacks.child(stack, frame);
  }

  bool enter() {
    if (places_.size() > limits::json_depth) {
      throw Error::at_offset(input_.offset(),
                             formatted("the JSON is nested deeper than the limit of {}", limits::json_depth));
    }
    const auto* const step = std::find_if(steps.begin(), steps.end(), [this](const Step& candidate) {
      return candidate.from == places_.back() && (candidate.key.empty() || candidate.key == key_);
    });
    const Place place = places_.emplace_back(step == steps.end() ? Place::other : step->to);
    if (place == Place::event) event_ = {};
    if (place == Place::frame) document_.frames.emplace_back();
    if (place == Place::profile) document_.profiles.emplace_back();
    if (place == Place::sample) profile().samples.push_back(StackId::root);
    if (place == Place::sample || place == Place::events) {
      depth_ = 0;
      open_ = StackId::root;
      now_.reset();
    }
    return go_on();
  }

  bool leave() {
    if (places_.back() == Place::event) take_event();
    if (places_.back() == Place::events && open_ != StackId::root)
      complain("frames are still open at the end of a profile");
    places_.pop_back();
    return go_on();
  }

  void take_event() {
    if (event_.type == '?' || event_.frame == FrameId::invalid || !event_.at) {
      return complain("an event lacks its type, frame or time");
    }
    const double before = now_.value_or(*event_.at);
    if (*event_.at < before) complain("time goes back");
    if (*event_.at > before && open_ != StackId::root) profile().spans.push_back({before, *event_.at, open_});
    now_ = std::max(before, *event_.at);
    if (event_.type == 'O') {
      open_ = call(open_, event_.frame);
    } else if (document_.stacks[open_].frame == event_.frame) {
      open_ = document_.stacks[open_].parent;
      --depth_;
    } else {
      complain("an event closes a frame that is not the innermost open one");
    }
  }

  Document& document_;
  Input& input_;
  std::uint64_t token_start_ = 0;
  std::vector<Place> places_{Place::outside};
  std::string key_;
  Event event_;
  StackId open_ = StackId::root;
  std::size_t depth_ = 0;
  std::optional<double> now_;
};

}  // namespace

Document parse_document(Input& input) {
  Document document;
  DocumentBuilder builder(document, input);
  Json::sax_parse(InputIterator(input, builder.token_start()), InputIterator(), &builder);
  return document;
}

}  // namespace t2s::speedscope
