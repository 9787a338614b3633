#include "document.hpp"

#include <algorithm>
#include <array>
#include <nlohmann/json.hpp>
#include <utility>

#include "input_iterator.hpp"
#include "open_frames.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/stored_names.hpp"

namespace t2s::speedscope {
namespace {

using Json = nlohmann::json;

// Which object or array of the format the parser is in.
enum class Section : std::uint8_t {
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

struct Nesting {
  Section from;
  std::string_view key;  // empty inside an array
  Section to;
};

constexpr std::array<Nesting, 11> nestings{{{Section::events, "", Section::event},
                                            {Section::samples, "", Section::sample},
                                            {Section::frames, "", Section::frame},
                                            {Section::outside, "", Section::top},
                                            {Section::top, "shared", Section::shared},
                                            {Section::shared, "frames", Section::frames},
                                            {Section::top, "profiles", Section::profiles},
                                            {Section::profiles, "", Section::profile},
                                            {Section::profile, "events", Section::events},
                                            {Section::profile, "samples", Section::samples},
                                            {Section::profile, "weights", Section::weights}}};

class DocumentBuilder final : public nlohmann::json_sax<Json> {
 public:
  DocumentBuilder(Document& document, Input& input) : document_(document), input_(input) {}

  [[nodiscard]] const std::uint64_t& token_start() const { return token_start_; }

  bool null() override { return in_own_key() ? keep(nullptr) : other_value(); }
  bool boolean(bool value) override { return in_own_key() ? keep(value) : other_value(); }
  bool binary(binary_t& /*value*/) override { return other_value(); }
  bool number_integer(number_integer_t value) override {
    return in_own_key() ? keep(value) : number(static_cast<double>(value));
  }
  bool number_unsigned(number_unsigned_t value) override {
    return in_own_key() ? keep(value) : number(static_cast<double>(value));
  }
  bool number_float(number_float_t value, const string_t& /*text*/) override {
    return in_own_key() ? keep(value) : number(value);
  }
  bool start_object(std::size_t /*size*/) override {
    const bool starts_own_key = sections_.back() == Section::top && key_ == own_key_name;
    return in_own_key() || starts_own_key ? keep(JsonTree::object()) : enter();
  }
  bool start_array(std::size_t /*size*/) override { return in_own_key() ? keep(JsonTree::array()) : enter(); }
  bool end_object() override { return in_own_key() ? close_kept() : leave(); }
  bool end_array() override { return in_own_key() ? close_kept() : leave(); }

  bool key(string_t& name) override {
    key_ = name;
    return go_on();
  }

  bool string(string_t& value) override {
    if (in_own_key()) return keep(value);
    const Section section = sections_.back();
    if (section == Section::event && key_ == "type") event_.type = value == "O" || value == "C" ? value.front() : '?';
    if (section == Section::frame && key_ == "name") document_.frames.back().name = value;
    if (section == Section::frame && key_ == "file") document_.frames.back().file = value;
    if (section == Section::profile && key_ == "name") profile().name = value;
    if (section == Section::profile && key_ == "unit") profile().unit = value;
    if (section == Section::top && key_ == "exporter") document_.exporter = value;
    return other_value();
  }

  bool parse_error(std::size_t /*index*/, const std::string& /*token*/, const Json::exception& error) override {
    std::string_view cause = error.what();
    take_until(cause, ' ');
    const bool is_cut = input_.peek(1).empty() && !contains(cause, "; expected end of input");
    cause = cause.substr(0, cause.find("; last read"));
    document_.fault = is_cut ? formatted("the JSON is cut off at byte {}", input_.offset())
                             : formatted("at byte {}: the JSON has a {}", input_.offset(), cause);
    // A sample whose list of frames broke off is not to be trusted.
    if (sections_.back() == Section::sample) profile().samples.pop_back();
    return false;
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

  // A value of the wrong type still takes up an index, so that the entries after it keep theirs.
  bool other_value() {
    if (sections_.back() == Section::sample) complain("a sample names a frame by something other than a number");
    if (sections_.back() == Section::weights) profile().weights.push_back(-1);
    if (sections_.back() == Section::frames) document_.frames.emplace_back();
    if (sections_.back() == Section::samples) profile().samples.push_back(StackId::root);
    return go_on();
  }

  bool number(double value) {
    const Section section = sections_.back();
    if (section == Section::sample) {
      if (frame_at(value) == FrameId::invalid) complain("a sample names an impossible frame");
      check_depth(++sample_depth_);
      profile().samples.back() = document_.stacks.child(profile().samples.back(), frame_at(value));
    } else if (section == Section::weights) {
      profile().weights.push_back(value);
    } else if (section == Section::event) {
      if (key_ == "frame") event_.frame = frame_at(value);
      if (key_ == "at") event_.at = value;
    } else {
      if (section == Section::frame && key_ == "line") document_.frames.back().line = line_number(value);
      if (section == Section::frame && key_ == "col") document_.frames.back().column = line_number(value);
      if (section == Section::profile && key_ == "startValue") profile().start_value = value;
      return other_value();
    }
    return go_on();
  }

  void check_depth(std::size_t depth) const {
    if (depth > limits::stack_depth) {
      throw Error::at_offset(input_.offset(),
                             formatted("a stack is deeper than the limit of {} frames", limits::stack_depth));
    }
  }

  void check_nesting() const {
    if (sections_.size() + own_key_.depth() > limits::json_depth) {
      throw Error::at_offset(input_.offset(),
                             formatted("the JSON is nested deeper than the limit of {}", limits::json_depth));
    }
  }

  [[nodiscard]] bool in_own_key() const { return own_key_.depth() > 0; }

  bool keep(JsonTree value) {
    check_nesting();
    own_key_.add(key_, std::move(value));
    if (own_key_.large_values() > limits::listed_frames) {
      throw Error::at_offset(input_.offset(), formatted("the key \"{}\" has more entries than the limit of {}",
                                                        own_key_name, limits::listed_frames));
    }
    return go_on();
  }

  bool close_kept() {
    own_key_.close();
    if (!in_own_key()) document_.own_key = own_key_.take();
    return go_on();
  }

  bool enter() {
    check_nesting();
    const auto* const nesting = std::find_if(nestings.begin(), nestings.end(), [this](const Nesting& candidate) {
      return candidate.from == sections_.back() && (candidate.key.empty() || candidate.key == key_);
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
    return go_on();
  }

  bool leave() {
    if (sections_.back() == Section::event) take_event();
    if (sections_.back() == Section::events && open_.depth() > 0)
      complain("frames are still open at the end of a profile");
    sections_.pop_back();
    return go_on();
  }

  void take_event() {
    if (event_.type == '?' || event_.frame == FrameId::invalid || !event_.at) {
      return complain("an event lacks its type, frame or time");
    }
    const double before = now_.value_or(*event_.at);
    if (*event_.at < before) complain("time goes back");
    if (*event_.at > before && open_.depth() > 0)
      profile().spans.push_back({before, *event_.at, open_.stack(document_.stacks)});
    now_ = std::max(before, *event_.at);
    if (event_.type == 'O') {
      open_.open(event_.frame);
      return check_depth(open_.depth());
    }
    const OpenFrames::Closed closed = open_.close(event_.frame);
    if (closed == OpenFrames::Closed::further_out)
      complain("an event closes a frame that is not the innermost open one");
    if (closed == OpenFrames::Closed::nothing) complain("an event closes a frame that is not open");
  }

  Document& document_;
  Input& input_;
  std::uint64_t token_start_ = 0;
  std::vector<Section> sections_{Section::outside};
  std::string key_;
  JsonTreeBuilder own_key_;
  Event event_;
  OpenFrames open_;
  std::size_t sample_depth_ = 0;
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
