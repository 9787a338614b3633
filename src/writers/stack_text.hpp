// Writes stacks as their frames' labels with a separator between, changing only the part that differs from the stack
// before. In canonical order that is a few frames, however deep the stacks are.
#pragma once

#include <span>
#include <string>
#include <vector>

#include "trace2speedscope/views/stack_changes.hpp"

namespace t2s {

class StackText {
 public:
  // `labels` is by frame id. It and the runs must outlast this.
  StackText(const StackTable& stacks, std::span<const Run> runs, const std::vector<std::string>& labels, char separator)
      : changes_(stacks, runs), labels_(labels), separator_(separator) {}

  // The stack of the next run. It lasts until the next call.
  std::string_view next() {
    const StackChange change = changes_.move_to_run(position_++);
    lengths_.resize(lengths_.size() - change.closed.size());
    std::size_t length = lengths_.back();
    for (const FrameId frame : change.opened) {
      const std::string& label = labels_[index_of(frame)];
      if (text_.size() <= length + label.size()) text_.resize(2 * (length + label.size() + 1));
      text_[length] = separator_;
      length += 1 + label.copy(text_.data() + length + 1, label.size());
      lengths_.push_back(length);
    }
    return std::string_view(text_.data(), length).substr(1);
  }

 private:
  StackChanges changes_;
  const std::vector<std::string>& labels_;
  char separator_;
  std::size_t position_ = 0;
  std::vector<std::size_t> lengths_{0};  // of the text, by depth
  std::string text_;
};

// label(frame id) for every frame of a table.
template <class Label>
std::vector<std::string> label_frames(std::size_t frame_count, Label label) {
  std::vector<std::string> labels;
  labels.reserve(frame_count);
  for (std::size_t id = 0; id < frame_count; ++id) labels.push_back(label(id_at<FrameId>(id)));
  return labels;
}

}  // namespace t2s
