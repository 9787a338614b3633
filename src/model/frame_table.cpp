#include "trace2speedscope/model/frame_table.hpp"

#include <algorithm>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {

std::string Frame::full_name() const {
  std::string full;
  const bool has_module = name.starts_with(module) && name.substr(module.size()).starts_with('!');
  if (!module.empty() && !has_module) full.append(module).append("!");
  return full.append(name).append(signature);
}

FrameId FrameTable::intern(const Frame& frame) {
  return id_at<FrameId>(
      entries_.intern({intern_text(frame.name), intern_text(frame.signature), intern_text(frame.module), frame.kind}));
}

FrameId FrameTable::unnamed(std::string_view module, FrameKind kind) {
  if (module.empty()) module = "?";
  return intern({std::string(module) + "!?", {}, module, kind});
}

Frame FrameTable::operator[](FrameId frame) const {
  const Entry& entry = entries_[index_of(frame)];
  return {texts_[index_of(entry.name)], texts_[index_of(entry.signature)], texts_[index_of(entry.module)], entry.kind};
}

StringId FrameTable::intern_text(std::string_view text) {
  if (text.size() > limits::name_bytes) {
    throw Error(formatted("a name of {} bytes is over the limit of {}", text.size(), limits::name_bytes));
  }
  const bool is_ascii = std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
  return id_at<StringId>(is_ascii ? texts_.intern(text) : texts_.intern(valid_utf8(text)));
}

}  // namespace t2s
