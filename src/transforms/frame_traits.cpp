#include "frame_traits.hpp"

#include <re2/re2.h>
#include <re2/set.h>

#include <algorithm>
#include <array>
#include <span>
#include <stdexcept>
#include <string>
#include <string_view>
#include <unordered_map>

#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/origin.hpp"
#include "trace2speedscope/names/readable_name.hpp"
#include "trace2speedscope/transforms/known_waits.hpp"

namespace t2s {
namespace {

// Tests a name against all the rules of a table at once.
template <class Rule>
class RuleMatcher {
 public:
  explicit RuleMatcher(std::span<const Rule> rules) : rules_(rules), patterns_(options(), RE2::ANCHOR_BOTH) {
    for (const Rule& rule : rules) {
      if (patterns_.Add({rule.pattern.data(), rule.pattern.size()}, nullptr) < 0)
        throw std::logic_error("a frame rule is no regular expression: " + std::string(rule.pattern));
    }
    if (!patterns_.Compile()) throw std::logic_error("the frame rules are too large to compile");
  }

  [[nodiscard]] const Rule* first_match(const std::string& name) const {
    std::vector<int> matches;
    if (!patterns_.Match(name, &matches)) return nullptr;
    return &rules_[static_cast<std::size_t>(*std::min_element(matches.begin(), matches.end()))];
  }

 private:
  static RE2::Options options() {
    RE2::Options options(RE2::Latin1);
    options.set_never_capture(true);
    return options;
  }

  std::span<const Rule> rules_;
  RE2::Set patterns_;
};

// "Task<T>.Run" becomes "Task.Run". In a Rust name the angle brackets hold the type and the trait, so they stay.
std::string without_type_parameters(std::string name) {
  if (!contains(name, "<") || contains(name, "::")) return name;
  std::string bare;
  std::size_t depth = 0;
  for (const char c : name) {
    if (c == '<') ++depth;
    if (depth == 0) bare += c;
    if (c == '>' && depth > 0) --depth;
  }
  return bare;
}

// An application may well have a `poll` or a `worker_thread` of its own, and the rules for those names are not for it.
bool is_own_common_name(const Frame& frame, Origin origin, std::string_view name) {
  constexpr std::array<std::string_view, 5> common_names{"WorkerThread::run", "worker_thread", "thread_start",
                                                         "do_idle", "method_call"};
  if (origin != Origin::application || (!frame.has_module() && frame.file.empty())) return false;
  return std::all_of(name.begin(), name.end(), [](char c) { return c >= 'a' && c <= 'z'; }) ||
         std::find(common_names.begin(), common_names.end(), name) != common_names.end();
}

bool is_async_entry_point(const Frame& frame) {
  std::string_view name = frame.name;
  return take_until(name, '(').ends_with(".<Main>");
}

// Some plumbing has so common a name that only its place tells it from an application's function.
std::string name_for_rules(const Frame& frame, Origin origin, const std::string& name) {
  if (name == "start" && origin == Origin::native_library) return "_start";
  const bool is_of_node = origin == Origin::runtime && (frame.file.starts_with("node:") || frame.file.ends_with(".js"));
  return is_of_node ? std::string("node:").append(name) : name;
}

void apply_rules(const std::string& name, FrameTraits& traits) {
  static const RuleMatcher<PlumbingRule> plumbing(plumbing_rules());
  static const RuleMatcher<WaitRule> waits(wait_rules());
  if (const PlumbingRule* rule = plumbing.first_match(name)) traits.plumbing = rule->plumbing;
  if (const WaitRule* rule = waits.first_match(name)) {
    traits.wait = rule->part;
    traits.reason = rule->reason;
    traits.blocks = rule->part == WaitPart::blocking || rule->part == WaitPart::parking;
  }
}

FrameTraits traits_of(const Frame& frame, const std::string& name) {
  FrameTraits traits{.marker = frame.marker};
  if (frame.kind == FrameKind::marker || frame.kind == FrameKind::group) return traits;
  const Origin origin = origin_of(frame);
  if (!is_own_common_name(frame, origin, name)) apply_rules(name_for_rules(frame, origin, name), traits);
  // The JVM generates a class for each lambda, whose method only calls the lambda's body.
  if (contains(frame.name, "$$Lambda")) traits.plumbing = Plumbing::invoker;

  traits.is_unnamed = !frame.has_name;
  traits.is_unknown = !frame.has_name && !frame.has_module();
  traits.is_dynamic_method = frame.name_without_module().starts_with("dynamicClass.");
  traits.generates_glue = name.starts_with("Microsoft.AspNetCore.");
  traits.is_kernel = origin == Origin::kernel;
  traits.is_runtime = origin == Origin::runtime;
  traits.may_be_host = traits.is_runtime || origin == Origin::native_library;
  traits.is_dotnet_library = frame.has_name && origin == Origin::dotnet_library;
  traits.is_managed = traits.is_dotnet_library || (frame.has_name && frame.kind == FrameKind::managed);
  traits.is_state_machine = is_state_machine_step(frame);
  traits.is_entry_point = is_async_entry_point(frame);
  const bool is_unnamed_library = !frame.has_name && (traits.is_unknown || origin != Origin::application);
  traits.is_call_operator = name == "operator()";
  traits.may_lead_to_invoker = (is_unnamed_library && !traits.is_unknown) || traits.is_call_operator;

  const KnownWait known = known_wait(frame);
  traits.blocks = traits.blocks || known == KnownWait::wait;
  const bool is_cut_from_waits = frame.has_name ? known != KnownWait::none : is_unnamed_library && !traits.is_kernel;
  if (traits.wait == WaitPart::none && is_cut_from_waits) traits.wait = WaitPart::inner;
  if (traits.is_entry_point) {
    traits.wait = WaitPart::caller;
    traits.reason = Marker::idle;
  }
  return traits;
}

void number_names(const std::vector<std::string>& names, std::vector<FrameTraits>& functions) {
  std::unordered_map<std::string_view, std::uint32_t> ids;
  for (std::size_t function = 0; function < functions.size(); ++function) {
    const FrameTraits& traits = functions[function];
    if (traits.is_state_machine || traits.is_entry_point || traits.is_inlined_closure)
      ids.emplace(names[function], static_cast<std::uint32_t>(ids.size() + 1));
  }
  for (std::size_t function = 0; function < functions.size(); ++function) {
    const auto found = ids.find(names[function]);
    if (found != ids.end()) functions[function].name_id = found->second;
  }
}

}  // namespace

FrameTraits traits_of_frame(const Frame& frame) {
  return traits_of(frame, without_type_parameters(readable_name(frame).name));
}

std::vector<FrameTraits> frame_traits(const FrameTable& frames, std::span<const FrameId> closures) {
  const auto function_of = [&](std::size_t frame) { return index_of(frames.function_of(id_at<FrameId>(frame))); };
  std::vector<FrameTraits> by_function(frames.function_count());
  std::vector<std::string> names(frames.function_count());
  std::vector<bool> done(frames.function_count());
  for (std::size_t id = 0; id < frames.size(); ++id) {
    const std::size_t function = function_of(id);
    if (done[function]) continue;
    done[function] = true;
    const Frame frame = frames[id_at<FrameId>(id)];
    names[function] = without_type_parameters(readable_name(frame).name);
    by_function[function] = traits_of(frame, names[function]);
  }
  for (std::size_t id = 0; id < closures.size(); ++id) {
    if (index_of(closures[id]) != id) by_function[function_of(index_of(closures[id]))].is_inlined_closure = true;
  }
  number_names(names, by_function);

  std::vector<FrameTraits> by_frame(frames.size());
  for (std::size_t id = 0; id < frames.size(); ++id) by_frame[id] = by_function[function_of(id)];
  return by_frame;
}

}  // namespace t2s
