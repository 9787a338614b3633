#include "own_key.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/model/stored_names.hpp"

namespace t2s::speedscope {
namespace {

constexpr auto largest_amount = static_cast<std::uint64_t>(limits::magnitude);

void require_fit(bool fits, std::string_view what) {
  if (!fits) throw Error(formatted("its {} do not fit the rest of the file", what));
}

std::uint64_t number_below(const JsonTree& value, std::uint64_t bound) {
  if (!value.is_number_unsigned() || value.get<std::uint64_t>() >= bound) throw Error("a number is out of range");
  return value.get<std::uint64_t>();
}

std::optional<std::int64_t> id_in(const JsonTree& value) {
  if (value.is_null()) return std::nullopt;
  if (!value.is_number_integer()) throw Error("an id is not a whole number");
  return value.get<std::int64_t>();
}

// A list that is left out is empty.
const JsonTree::array_t& list_at(const JsonTree& object, const char* key) {
  static const JsonTree::array_t none;
  return object.contains(key) ? object.at(key).get_ref<const JsonTree::array_t&>() : none;
}

template <class Parse>
auto parse_each(const JsonTree& object, const char* key, Parse parse) {
  const JsonTree::array_t& list = list_at(object, key);
  std::vector<decltype(parse(object))> parsed;
  parsed.reserve(list.size());
  for (const JsonTree& entry : list) parsed.push_back(parse(entry));
  return parsed;
}

std::string text_in(const JsonTree& value) { return value.get<std::string>(); }

template <class Enum>
Enum enum_at(const JsonTree& object, const char* key, Enum otherwise) {
  if (!object.contains(key)) return otherwise;
  const std::optional<Enum> value = from_stored_name<Enum>(text_in(object.at(key)));
  if (!value) throw Error(formatted("it has an unknown {}", key));
  return *value;
}

About parse_about(const JsonTree& json) {
  About about;
  about.inputs = parse_each(json, "inputs", [](const JsonTree& input) {
    return InputFile{input.value("name", ""), input.value("format", "")};
  });
  about.input_count =
      json.contains("input_count") ? number_below(json.at("input_count"), UINT32_MAX) : about.inputs.size();
  if (json.contains("runs"))
    about.repetitions = static_cast<std::uint32_t>(number_below(json.at("runs"), limits::repetitions + 1));
  about.failed_status = json.value("failed_status", 0);
  about.recorder = json.value("recorder", "");
  about.runtime = json.value("runtime", "");
  about.date = json.value("date", "");
  if (json.contains("span_ns")) about.span = static_cast<Nanos>(number_below(json.at("span_ns"), 2 * largest_amount));
  about.options = parse_each(json, "options", [](const JsonTree& applied) {
    return AppliedOption{applied.value("option", ""), applied.value("dropped", "")};
  });
  about.damage = parse_each(json, "damage", text_in);
  about.title = json.value("title", "");
  about.notes = parse_each(json, "notes", text_in);
  about.inputs.resize(std::min(about.inputs.size(), About::most_listed));
  about.damage.resize(std::min(about.damage.size(), About::most_listed));
  return about;
}

StoredFacts parse_facts(const JsonTree& json) {
  StoredFacts facts{.kind = enum_at(json, "kind", FrameKind::plain),
                    .marker = enum_at(json, "marker", Marker::none),
                    .origin = enum_at(json, "origin", Origin::other),
                    .has_name = !json.value("unnamed", false),
                    .name_has_module = json.value("name_has_module", false),
                    .file_is_module = json.value("file_is_module", false),
                    .file = json.value("file", "")};
  if (json.contains("module")) facts.module = text_in(json.at("module"));
  require_fit((facts.kind == FrameKind::marker) == (facts.marker != Marker::none), "markers");
  return facts;
}

StoredProcess parse_process(const JsonTree& json, std::size_t frame_count, std::uint32_t repetitions) {
  StoredProcess stored{{std::nullopt, json.value("name", ""), json.value("command_line", "")}};
  if (json.contains("pid")) stored.process.pid = id_in(json.at("pid"));
  if (json.contains("frame")) stored.frame = number_below(json.at("frame"), frame_count);
  if (repetitions > 0)
    stored.process.repetition = static_cast<std::uint32_t>(number_below(json.at("run"), repetitions));
  return stored;
}

StoredThread parse_thread(const JsonTree& json, std::size_t process_count) {
  enum Field : std::uint8_t { process_field, tid_field, name_field, samples_field, cpu_share_field };
  const auto field = [&json](std::size_t index) -> const JsonTree& { return json.at(index); };
  StoredThread thread{number_below(field(process_field), process_count), id_in(field(tid_field)),
                      text_in(field(name_field))};
  if (!field(samples_field).is_null()) thread.samples = number_below(field(samples_field), largest_amount);
  if (json.size() > cpu_share_field) {
    const std::uint64_t steps = number_below(field(cpu_share_field), static_cast<std::uint64_t>(cpu_share_steps) + 1);
    thread.cpu_share = static_cast<double>(steps) / cpu_share_steps;
  }
  return thread;
}

// Returns the id of each listed stack, after that of the empty one.
std::vector<StackId> parse_line_stacks(const JsonTree::array_t& numbers, StoredLines& lines) {
  require_fit(numbers.size() % 2 == 0, "stacks");
  std::vector<StackId> ids{StackId::root};
  std::vector<std::uint32_t> depths{0};
  for (std::size_t at = 0; at < numbers.size(); at += 2) {
    const std::size_t caller = ids.size() - number_below(numbers[at], ids.size() + 1);
    require_fit(caller < ids.size() && depths[caller] < limits::stack_depth, "stacks");
    ids.push_back(
        lines.stacks.child(ids[caller], id_at<FrameId>(number_below(numbers[at + 1], lines.locations.size()))));
    depths.push_back(depths[caller] + 1);
  }
  return ids;
}

ProfileEntry parse_line_runs(const JsonTree& json, const std::vector<StackId>& stacks) {
  ProfileEntry runs;
  runs.samples =
      parse_each(json, "stacks", [&](const JsonTree& stack) { return stacks[number_below(stack, stacks.size())]; });
  runs.weights = parse_each(json, "weights", [](const JsonTree& weight) { return weight.get<double>(); });
  require_fit(runs.samples.size() == runs.weights.size() &&
                  std::all_of(runs.weights.begin(), runs.weights.end(), [](double weight) { return weight >= 0; }),
              "weights");
  if (!json.contains("gaps")) return runs;

  const JsonTree::array_t& gaps = list_at(json, "gaps");
  require_fit(gaps.size() == runs.samples.size(), "gaps");
  ProfileEntry timeline;
  timeline.spans.reserve(gaps.size());
  double end = 0;
  for (std::size_t index = 0; index < gaps.size(); ++index) {
    const double start = end + static_cast<double>(number_below(gaps[index], largest_amount));
    end = start + runs.weights[index];
    timeline.spans.push_back({start, end, runs.samples[index]});
  }
  return timeline;
}

double weight_of(const ProfileEntry& profile) {
  double weight = std::accumulate(profile.weights.begin(), profile.weights.end(), 0.0);
  for (const Span& span : profile.spans) weight += span.end - span.start;
  return weight;
}

StoredLines parse_lines(const JsonTree& json, const Document& document) {
  StoredLines lines;
  lines.files = parse_each(json, "files", text_in);
  const JsonTree::array_t& numbers = list_at(json, "locations");
  require_fit(numbers.size() % 3 == 0, "locations");
  lines.locations.reserve(numbers.size() / 3);
  for (std::size_t at = 0; at < numbers.size(); at += 3) {
    lines.locations.push_back({number_below(numbers[at], document.frames.size()),
                               number_below(numbers[at + 1], lines.files.size()),
                               static_cast<std::uint32_t>(number_below(numbers[at + 2], std::uint64_t{1} << 32))});
  }
  const std::vector<StackId> stacks = parse_line_stacks(list_at(json, "stacks"), lines);
  lines.profiles = parse_each(json, "profiles", [&](const JsonTree& runs) { return parse_line_runs(runs, stacks); });
  return lines;
}

// If someone has edited what the viewer shows, the lines no longer describe it. The slack is for rounding.
void require_same_weights(const OwnKey& key, const std::vector<ProfileEntry>& ours, const Document& document) {
  const auto is_near = [](double a, double b) { return std::abs(a - b) <= b * 1e-9; };
  if (key.about.repetitions > 0) {
    double sum = 0;
    for (const ProfileEntry& profile : ours) sum += weight_of(profile);
    return require_fit(ours.size() == key.threads.size() && is_near(sum, weight_of(document.profiles.front())), "runs");
  }
  const auto weighs_the_same = [&](const ProfileEntry& a, const ProfileEntry& b) {
    return is_near(weight_of(a), weight_of(b));
  };
  require_fit(std::equal(ours.begin(), ours.end(), document.profiles.begin(), document.profiles.end(), weighs_the_same),
              "lines");
}

OwnKey parse_current_key(const JsonTree& json, const Document& document, bool needs_lines) {
  OwnKey key;
  const JsonTree& metric = json.at("metric");
  key.metric = {.name = text_in(metric.at("name")),
                .event = metric.value("event", ""),
                .role = enum_at(metric, "role", MetricRole::other)};
  key.view = enum_at(json, "view", View::raw);
  if (json.contains("about")) key.about = parse_about(json.at("about"));
  key.facts = parse_each(json, "facts", parse_facts);
  key.frame_facts = parse_each(
      json, "frame_facts", [&](const JsonTree& index) -> std::size_t { return number_below(index, key.facts.size()); });
  require_fit(key.frame_facts.size() == document.frames.size(), "frames");
  key.processes = parse_each(json, "processes", [&](const JsonTree& process) {
    return parse_process(process, document.frames.size(), key.about.repetitions);
  });
  key.threads =
      parse_each(json, "threads", [&](const JsonTree& thread) { return parse_thread(thread, key.processes.size()); });
  key.summed = json.value("summed", false);
  const bool is_repeated = key.about.repetitions > 0;
  require_fit(!key.threads.empty() && !(key.summed && is_repeated) &&
                  document.profiles.size() == (key.summed || is_repeated ? 1 : key.threads.size()),
              "threads");
  key.process_frames = parse_each(json, "process_frames", [&](const JsonTree& frame) -> std::size_t {
    return number_below(frame, document.frames.size());
  });
  const auto has_first_unit = [&](const ProfileEntry& profile) {
    return profile.unit == document.profiles.front().unit;
  };
  require_fit(std::all_of(document.profiles.begin(), document.profiles.end(), has_first_unit), "profiles");
  if (is_repeated || (needs_lines && json.contains("lines"))) {
    key.lines = parse_lines(json.at("lines"), document);
    require_same_weights(key, key.lines->profiles, document);
  }
  return key;
}

}  // namespace

std::optional<OwnKey> parse_own_key(const Document& document, bool needs_lines, Diagnostics& diagnostics) {
  if (!document.own_key) return std::nullopt;
  std::string cause;
  try {
    const std::uint64_t version = number_below(document.own_key->at("version"), UINT32_MAX);
    if (version == own_key_version) return parse_current_key(*document.own_key, document, needs_lines);
    cause = formatted("it is of version {}, and this release reads version {}", version, own_key_version);
  } catch (const Error& error) {
    cause = error.message();
  } catch (const JsonTree::exception& error) {
    // The library's message starts with its own code for the fault.
    std::string_view message = error.what();
    take_until(message, ' ');
    cause = message;
  }
  diagnostics.warn(
      formatted("was read as a plain speedscope file, without its key \"{}\": {}. The weights are whole, "
                "but kinds of frames are guessed from their names",
                own_key_name, cause));
  return std::nullopt;
}

}  // namespace t2s::speedscope
