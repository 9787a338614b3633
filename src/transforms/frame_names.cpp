#include "trace2speedscope/transforms/frame_names.hpp"

#include <algorithm>

#include "trace2speedscope/base/text.hpp"

namespace t2s {

bool matches_any(const Pattern& pattern, const std::vector<std::string>& names) {
  return std::any_of(names.begin(), names.end(), [&](const std::string& name) { return pattern.matches(name); });
}

FrameNames::FrameNames(const FrameTable& frames, const FrameFlags& used, const ReadableFunctions* readable)
    : frames_(frames), readable_(readable), names_(frames.function_count()) {
  for (std::size_t index = 0; index < used.size(); ++index) {
    const auto id = id_at<FrameId>(index);
    std::vector<std::string>& names = names_[index_of(frames.function_of(id))];
    if (!used[index] || !names.empty()) continue;
    names.push_back(frames[id].full_name());
    if (readable == nullptr) continue;
    const Frame frame = (*readable)[id];
    for (const std::string& name : {frame.full_name(), std::string(frame.name)}) {
      if (name != names.back()) names.push_back(name);
    }
  }
}

const std::vector<std::string>& FrameNames::operator[](FrameId frame) const {
  static const std::vector<std::string> none;
  const std::size_t function = index_of(frames_.function_of(frame));
  return function < names_.size() ? names_[function] : none;
}

FrameFlags FrameNames::matching(const Pattern& pattern) const {
  std::vector<bool> by_function(frames_.function_count());
  for (std::size_t function = 0; function < names_.size(); ++function)
    by_function[function] = matches_any(pattern, names_[function]);
  FrameFlags matches(frames_.size());
  for (std::size_t id = 0; id < matches.size(); ++id)
    matches[id] = by_function[index_of(frames_.function_of(id_at<FrameId>(id)))];
  return matches;
}

std::string FrameNames::advice_on(const Pattern& pattern) const {
  if (pattern.syntax() != PatternSyntax::regex) return {};
  for (const std::vector<std::string>& names : names_) {
    const auto holds_text = [&](const std::string& name) { return contains(name, pattern.text()); };
    if (std::any_of(names.begin(), names.end(), holds_text)) return plain_text_advice(pattern.text());
  }
  return {};
}

}  // namespace t2s
