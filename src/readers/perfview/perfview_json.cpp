// A .perfView.json, which PerfView reads so that other tools can hand it stacks. Each stack starts with its leaf, and
// a number may be in quotes:
//
//   {"StackSource": {"Samples": [{"Time": "10", "Metric": 1, "Stack": ["app!Work", "app!Main"]}]}}
#include <optional>
#include <string>
#include <vector>

#include "readers/json/json_reader.hpp"
#include "readers/json/json_start.hpp"
#include "readers/stack_depth.hpp"
#include "saved_stacks.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/fixed_regex.hpp"
#include "trace2speedscope/readers/perfview_reader.hpp"

namespace t2s {

bool looks_like_perfview_json(std::string_view head) {
  static const FixedRegex source(R"("StackSource"\s*:\s*\{)");
  return outermost_json_shape(head) == JsonShape::object && source.occurs_in(head);
}

void read_perfview_json(Bundle& bundle, ReadContext& context) {
  skip_lines_above_json(bundle.content, context.diagnostics);
  JsonReader reader(bundle.content.input());
  perfview::SavedStacks saved;
  perfview::SavedSample sample;
  std::vector<FrameId> frames;

  const auto with_place = [&reader](auto handle) {
    return [&reader, handle](std::string_view key, const auto& what) {
      try {
        return handle(key, what);
      } catch (const Error& error) {
        throw Error::at_offset(reader.offset(), error.message());
      }
    };
  };
  const auto add_frame = [&](std::string_view /*key*/, const JsonValue& name) {
    if (name.kind != JsonValue::Kind::string) throw Error("a stack holds something other than a frame's name");
    frames.push_back(saved.name(name.text));
    check_stack_depth(frames.size());
  };
  const auto refuse_nested = [](std::string_view /*key*/, JsonShape /*shape*/) -> const JsonHandler* {
    throw Error("a stack holds something other than a frame's name");
  };
  const auto set_field = [&](std::string_view key, const JsonValue& value) {
    if (value.kind == JsonValue::Kind::null) return;
    if (key == "Stack" || key.empty()) throw Error("a sample is not an object with its Stack as a list of names");
    sample.set(key, value.text);
  };
  const auto end_sample = [&] {
    sample.stack = saved.stack_of(frames);
    saved.samples.push_back(sample);
    sample = {};
    frames.clear();
  };
  const JsonHandler stack{.value = with_place(add_frame), .open = with_place(refuse_nested)};
  const JsonHandler one_sample{
      .value = with_place(set_field),
      .open = [&](std::string_view key, JsonShape) { return key == "Stack" ? &stack : nullptr; },
      .close = end_sample};
  const JsonHandler samples{.value = with_place(set_field),
                            .open = [&](std::string_view, JsonShape) { return &one_sample; }};
  const JsonHandler source{
      .open = [&](std::string_view key, JsonShape) { return key == "Samples" ? &samples : nullptr; }};
  JsonHandler window;
  window.open = [&](std::string_view key, JsonShape) { return key == "StackSource" ? &source : &window; };

  const std::optional<JsonFault> fault = reader.read(window);
  perfview::add_to_model(saved, fault ? std::optional(fault->message) : std::nullopt, context);
}

}  // namespace t2s
