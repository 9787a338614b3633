// Writes stacks as their frames' labels with a separator between, changing only the part that differs from the stack
// before. In canonical order that is a few frames, however deep the stacks are.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "trace2speedscope/model/stack_table.hpp"

namespace t2s {

class StackText {
 public:
  // `labels` is by frame id, and must outlast this.
  StackText(const StackTable& stacks, const std::vector<std::string>& labels, char separator)
      : stacks_(stacks), labels_(labels), separator_(separator) {}

  // Lasts until the next call.
  std::string_view of(StackId stack) {
    while (path_.back().stack != stack) {
      if (path_.back().stack > stack) {
        path_.pop_back();
      } else {
        missing_.push_back(std::exchange(stack, stacks_[stack].parent));
      }
    }
    std::size_t length = path_.back().length;
    for (; !missing_.empty(); missing_.pop_back()) {
      const std::string& label = labels_[index_of(stacks_[missing_.back()].frame)];
      if (text_.size() <= length + label.size()) text_.resize(2 * (length + label.size() + 1));
      text_[length] = separator_;
      length += 1 + label.copy(text_.data() + length + 1, label.size());
      path_.push_back({missing_.back(), length});
    }
    return std::string_view(text_.data(), length).substr(1);
  }

 private:
  struct Prefix {
    StackId stack;
    std::size_t length;
  };

  const StackTable& stacks_;
  const std::vector<std::string>& labels_;
  char separator_;
  std::vector<Prefix> path_{{StackId::root, 0}};
  std::vector<StackId> missing_;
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
