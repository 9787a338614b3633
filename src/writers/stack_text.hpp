// Spells stacks as their frames' labels with a separator between, changing only the part that differs from the stack
// before. In canonical order that is a few frames, however deep the stacks are.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include "trace2speedscope/model/stack_table.hpp"

namespace t2s {

class StackText {
 public:
  // `labels` is by frame id.
  StackText(const StackTable& stacks, std::vector<std::string> labels, char separator)
      : stacks_(stacks), labels_(std::move(labels)), separator_(separator) {}

  // Lasts until the next call.
  std::string_view of(StackId stack) {
    for (; path_.back().stack != stack;) {
      if (path_.back().stack > stack) {
        path_.pop_back();
      } else {
        missing_.push_back(std::exchange(stack, stacks_[stack].parent));
      }
    }
    text_.resize(path_.back().length);
    for (; !missing_.empty(); missing_.pop_back()) {
      text_ += separator_;
      text_ += labels_[index_of(stacks_[missing_.back()].frame)];
      path_.push_back({missing_.back(), text_.size()});
    }
    return std::string_view(text_).substr(1);
  }

 private:
  struct Step {
    StackId stack;
    std::size_t length;
  };

  const StackTable& stacks_;
  std::vector<std::string> labels_;
  char separator_;
  std::vector<Step> path_{{StackId::root, 0}};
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
