// A .perfView.xml, as XmlStackSourceWriter in PerfView's source writes it and XmlStackSource reads it:
//
//   <StackWindow><StackSource>
//     <Frames><Frame ID="4">app!Main</Frame></Frames>
//     <Stacks><Stack ID="0" CallerID="-1" FrameID="4"/></Stacks>
//     <Samples><Sample Time="1.5" Metric="2" StackID="0"/></Samples>
//   </StackSource><StackWindowGuiState>...</StackWindowGuiState></StackWindow>
//
// A sample may instead hold its stack as text, with one frame on each line and the leaf first. A stack's caller may
// come later in the file than the stack, so ids are looked up at the end.
#include <algorithm>
#include <optional>
#include <set>
#include <string>
#include <utility>
#include <vector>

#include "readers/stack_depth.hpp"
#include "readers/xml/xml_parser.hpp"
#include "saved_stacks.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/perfview_reader.hpp"

namespace t2s {
namespace perfview {
namespace {

constexpr std::int32_t no_id = -1;

std::int32_t id_in(const xml::Attributes& attributes, std::string_view name) {
  const std::optional<std::string_view> text = attributes.find(name);
  if (!text) return no_id;
  const auto id = parse_integer<std::int32_t>(trim(*text));
  if (!id) throw Error(formatted("{} is not a whole number of 32 bits", name));
  return std::max(*id, no_id);
}

PairKey key_of(std::int32_t id) { return {static_cast<std::uint32_t>(id), 0}; }

// The boxes above PerfView's stack viewer, under the labels that they have there.
std::string_view label_of_filter(std::string_view element) {
  if (element == "GroupRegEx") return "GroupPats";
  if (element == "FoldRegEx") return "FoldPats";
  if (element == "FoldPercent") return "Fold%";
  if (element == "IncludeRegEx") return "IncPats";
  if (element == "ExcludeRegEx") return "ExcPats";
  if (element == "Start") return "Start";
  return element == "End" ? "End" : "";
}

class XmlReader : public xml::Handler {
 public:
  bool start(std::string_view name, const xml::Attributes& attributes) override {
    if (name == "StackSource") in_source_ = true;
    if (!in_source_) {
      if (const std::string_view label = label_of_filter(name); !label.empty()) filter_ = label;
      return name == "Value";
    }
    if (name == "Stack") {
      stacks_[key_of(id_in(attributes, "ID"))] = {id_in(attributes, "CallerID"), id_in(attributes, "FrameID"), true};
    } else if (name == "Frame") {
      id_ = id_in(attributes, "ID");
    } else if (name == "Sample") {
      id_ = id_in(attributes, "StackID");
      sample_ = {};
      for (const std::string_view field : {"Time", "Metric", "Count"}) {
        if (const auto value = attributes.find(field)) sample_.set(field, *value);
      }
    }
    return name == "Frame" || name == "Sample";
  }

  void end(std::string_view name, std::string_view text) override {
    text = trim(text);
    if (!in_source_) {
      if (name == "Value" && !filter_.empty() && !text.empty() && text != "0") filters_.emplace(filter_);
      if (!label_of_filter(name).empty()) filter_ = {};
    } else if (name == "Frame") {
      frames_[key_of(id_)] = saved_.name(text);
    } else if (name == "Sample") {
      end_sample(text);
    } else if (name == "StackSource") {
      in_source_ = false;
    }
  }

  void finish(const std::optional<std::string>& damage, ReadContext& context) {
    for (std::size_t index = 0; index < stack_ids_.size(); ++index) {
      if (stack_ids_[index] != no_id) saved_.samples[index].stack = resolve(stack_ids_[index]);
    }
    add_to_model(saved_, damage, context);
    if (filters_.empty()) return;
    context.diagnostics.warn(formatted("did not apply the view's {}, so PerfView may show other rows for these samples",
                                       join({filters_.begin(), filters_.end()}, ", ")));
  }

 private:
  struct ListedStack {
    std::int32_t caller = no_id;
    std::int32_t frame = no_id;
    bool is_listed = false;
    bool is_visited = false;
    std::optional<StackId> stack{};
  };

  void end_sample(std::string_view text) {
    stack_ids_.push_back(text.empty() ? id_ : no_id);
    lines_.clear();
    while (!text.empty()) {
      lines_.push_back(saved_.name(take_until(text, '\n')));
      check_stack_depth(lines_.size());
    }
    sample_.stack = saved_.stack_of(lines_);
    saved_.samples.push_back(sample_);
  }

  // Climbs to the first caller that is resolved, and then resolves the stacks on the way back.
  StackId resolve(std::int32_t id) {
    StackId stack = StackId::root;
    for (; id != no_id; id = stacks_[key_of(id)].caller) {
      ListedStack& listed = stacks_[key_of(id)];
      if (listed.stack) {
        stack = *listed.stack;
        break;
      }
      if (!listed.is_listed) throw Error(formatted("stack {} is used, but <Stacks> does not list it", id));
      if (std::exchange(listed.is_visited, true)) throw Error(formatted("stack {} is among its own callers", id));
      unresolved_.push_back(id);
    }
    for (; !unresolved_.empty(); unresolved_.pop_back()) {
      ListedStack& listed = stacks_[key_of(unresolved_.back())];
      const std::optional<FrameId> frame = frames_[key_of(listed.frame)];
      if (!frame)
        throw Error(
            formatted("stack {} has frame {}, but <Frames> does not list it", unresolved_.back(), listed.frame));
      stack = saved_.stacks.child(stack, *frame);
      listed.stack = stack;
    }
    return stack;
  }

  SavedStacks saved_;
  PairMap<std::optional<FrameId>> frames_;
  PairMap<ListedStack> stacks_;
  std::vector<std::int32_t> stack_ids_;  // by sample
  std::vector<std::int32_t> unresolved_;

  bool in_source_ = false;
  std::int32_t id_ = no_id;  // of the open frame, or of the open sample's stack
  SavedSample sample_;
  std::vector<FrameId> lines_;
  std::string_view filter_;
  std::set<std::string> filters_;
};

}  // namespace
}  // namespace perfview

bool looks_like_perfview_xml(std::string_view head) {
  const std::string_view root = xml::root_name(head);
  return root == "StackWindow" || root == "StackSource";
}

void read_perfview_xml(Bundle& bundle, ReadContext& context) {
  perfview::XmlReader reader;
  reader.finish(xml::parse(bundle.content.input(), reader), context);
}

}  // namespace t2s
