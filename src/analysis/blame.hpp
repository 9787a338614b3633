// Sums weight by the function to blame for it, and puts the result into words.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "evidence.hpp"

namespace t2s {

// The innermost own function of some stacks. For stacks that have none, their request, or else their last function.
struct Culprit {
  FrameId frame;  // the line that has most of the weight
  StackId stack;  // the heaviest
  Weight weight;
  bool is_own;
};

class Blame {
 public:
  explicit Blame(const Recording& recording) : recording_(recording) {}
  Blame(const Recording& recording, const std::vector<Spent>& times, Activity activity);

  void add(StackId stack, Weight weight);
  void add_metric(std::optional<MetricId> metric);

  [[nodiscard]] Weight total() const { return total_; }
  [[nodiscard]] Weight own_total() const { return own_total_; }
  // Heaviest first.
  [[nodiscard]] std::vector<Culprit> all() const;
  // The few that are worth naming. Libraries are named only if the application has next to none of the weight.
  [[nodiscard]] std::vector<Culprit> chief() const;
  // The names of the chief culprits that are the application's.
  [[nodiscard]] std::vector<std::string> own_names() const;
  // The name of the chief culprit if it is not the application's, and else empty.
  [[nodiscard]] std::string other_name() const;
  // "80.0% in Api.Load (Api.cs:31) and 15.0% in Api.Save"
  [[nodiscard]] std::string describe() const;

 private:
  struct Line {
    Weight weight = 0;
    StackId stack = StackId::root;
    Weight stack_weight = 0;
    bool is_own = false;
  };

  const Recording& recording_;
  std::map<FrameId, Line> lines_;
  Weight total_ = 0;
  Weight own_total_ = 0;
};

// For a sentence, so a very long name is clipped.
std::string name_in_text(const Recording& recording, FrameId frame);
// "Api.Load (Api.cs:31)"
std::string name_and_line(const Recording& recording, FrameId frame);
// "a, b and c"
std::string list_in_words(std::vector<std::string> items);
// A pattern that matches the frame's name, in quotes that no name can break out of.
std::string quoted_pattern(const Recording& recording, FrameId frame);
// The options for `top`, after one that names the report's metric if `top` might show another without it.
std::string with_metric_option(const Recording& recording, std::vector<std::string> options);

}  // namespace t2s
