#include "trace2speedscope/model/about.hpp"

#include <algorithm>

namespace t2s {
namespace {

template <class Item, class Same>
void append_new(std::vector<Item>& items, const std::vector<Item>& more, Same same) {
  for (const Item& item : more) {
    const auto is_it = [&](const Item& known) { return same(known, item); };
    if (items.size() < About::most_listed && std::none_of(items.begin(), items.end(), is_it)) items.push_back(item);
  }
}

}  // namespace

void About::merge(const About& other) {
  const auto equal = [](const std::string& a, const std::string& b) { return a == b; };
  append_new(inputs, other.inputs, [](const InputFile&, const InputFile&) { return false; });
  if (input_count == 0 && recorded_events.empty()) {
    recorded_events = other.recorded_events;
  } else if (other.input_count > 0) {
    std::erase_if(recorded_events, [&](const std::string& kind) {
      return std::find(other.recorded_events.begin(), other.recorded_events.end(), kind) == other.recorded_events.end();
    });
  }
  // The runs of two inputs are not runs of one command.
  repetitions = input_count > 0 && other.input_count > 0 ? 0 : std::max(repetitions, other.repetitions);
  input_count += other.input_count;
  for (std::string About::*fact : {&About::recorder, &About::runtime, &About::date, &About::title}) {
    if ((this->*fact).empty()) this->*fact = other.*fact;
  }
  // What made one kind of input would pass for having made them all.
  if (std::any_of(inputs.begin(), inputs.end(),
                  [&](const InputFile& input) { return input.format != inputs.front().format; })) {
    recorder.clear();
    runtime.clear();
  }
  if (failed_status == 0) failed_status = other.failed_status;
  span = std::max(span, other.span);
  append_new(options, other.options, [](const AppliedOption& a, const AppliedOption& b) {
    return a.option == b.option && a.dropped == b.dropped;
  });
  append_new(damage, other.damage, equal);
  append_new(notes, other.notes, equal);
}

}  // namespace t2s
