#include "speedscope_check.hpp"

#include <algorithm>
#include <nlohmann/json.hpp>
#include <stdexcept>

namespace t2s::test {
namespace {

using Json = nlohmann::json;

void require(bool holds, const char* fault) {
  if (!holds) throw std::logic_error(fault);
}

std::string name_of(const Json& frames, std::size_t frame) { return frames.at(frame).at("name").get<std::string>(); }

void add_weight(const Json& frames, const std::vector<std::size_t>& stack, std::int64_t weight,
                ParsedProfile& profile) {
  std::string text;
  for (const std::size_t& frame : stack) text.append(&frame == stack.data() ? "" : ";").append(name_of(frames, frame));
  profile.stacks[text] += weight;
  profile.depth = std::max(profile.depth, stack.size());
}

void read_events(const Json& frames, const Json& json, ParsedProfile& profile) {
  auto now = json.at("startValue").get<std::int64_t>();
  std::vector<std::size_t> open;
  std::vector<std::int64_t> opened_at;
  for (const Json& event : json.at("events")) {
    const auto at = event.at("at").get<std::int64_t>();
    const auto frame = event.at("frame").get<std::size_t>();
    const auto type = event.at("type").get<std::string>();
    require(at >= now, "time goes back");
    if (at > now && !open.empty()) add_weight(frames, open, at - now, profile);
    now = at;
    profile.events.push_back(type + " " + name_of(frames, frame) + " " + std::to_string(at));
    if (type == "O") {
      open.push_back(frame);
      opened_at.push_back(at);
      continue;
    }
    require(type == "C" && !open.empty() && open.back() == frame, "a close does not match");
    require(opened_at.back() < at, "a frame is open for zero time");
    open.pop_back();
    opened_at.pop_back();
  }
  require(open.empty(), "frames stay open");
  require(now <= json.at("endValue").get<std::int64_t>(), "an event lies after endValue");
}

void read_samples(const Json& frames, const Json& json, ParsedProfile& profile) {
  require(json.at("samples").size() == json.at("weights").size(), "samples and weights differ in length");
  for (std::size_t place = 0; place < json.at("samples").size(); ++place) {
    require(json.at("weights").at(place).get<double>() > 0 && !json.at("samples").at(place).empty(), "an empty sample");
    add_weight(frames, json.at("samples").at(place).get<std::vector<std::size_t>>(),
               json.at("weights").at(place).get<std::int64_t>(), profile);
  }
}

}  // namespace

std::vector<ParsedProfile> parse_speedscope(const std::string& json) {
  const Json document = Json::parse(json);
  require(document.at("$schema") == "https://www.speedscope.app/file-format-schema.json", "wrong schema");
  require(!document.at("profiles").empty(), "no profiles");
  std::vector<ParsedProfile> profiles;
  for (const Json& entry : document.at("profiles")) {
    ParsedProfile& profile = profiles.emplace_back();
    entry.at("name").get_to(profile.name);
    entry.at("type").get_to(profile.type);
    entry.at("unit").get_to(profile.unit);
    (profile.type == "evented" ? read_events : read_samples)(document.at("shared").at("frames"), entry, profile);
    require(!profile.stacks.empty(), "an empty profile");
  }
  return profiles;
}

Stacks all_stacks(const std::vector<ParsedProfile>& profiles) {
  Stacks all;
  for (const ParsedProfile& profile : profiles) {
    for (const auto& [stack, weight] : profile.stacks) all[stack] += weight;
  }
  return all;
}

std::int64_t total_of(const Stacks& stacks) {
  std::int64_t total = 0;
  for (const auto& entry : stacks) total += entry.second;
  return total;
}

Stacks self_of(const Stacks& stacks) {
  Stacks self;
  for (const auto& [stack, weight] : stacks) self[stack.substr(stack.rfind(';') + 1)] += weight;
  return self;
}

}  // namespace t2s::test
