#include "trace2speedscope/base/fixed_regex.hpp"

#include <re2/re2.h>

#include <stdexcept>
#include <string>

namespace t2s {

FixedRegex::FixedRegex(std::string_view expression)
    : regex_(std::make_shared<const RE2>(std::string(expression), RE2::Latin1)) {
  if (!regex_->ok()) throw std::logic_error(regex_->error());
}

std::optional<std::string_view> FixedRegex::find(std::string_view text) const {
  re2::StringPiece found;
  if (!regex_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, &found, 1)) return std::nullopt;
  return std::string_view(found.data(), found.size());
}

bool FixedRegex::occurs_in(std::string_view text) const {
  return regex_->Match({text.data(), text.size()}, 0, text.size(), RE2::UNANCHORED, nullptr, 0);
}

}  // namespace t2s
