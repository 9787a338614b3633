#include "trace2speedscope/record/providers.hpp"

#include <algorithm>
#include <array>
#include <set>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::record {
namespace {

constexpr const char* runtime_provider = "Microsoft-Windows-DotNETRuntime";
constexpr std::uint32_t informational = 4;
constexpr std::uint32_t verbose = 5;

// The runtime's keywords, from ClrEtwAll.man in dotnet/runtime.
namespace keyword {
constexpr std::uint64_t gc = 0x1;
constexpr std::uint64_t loader = 0x8;
constexpr std::uint64_t jit = 0x10;
constexpr std::uint64_t contention = 0x4000;
constexpr std::uint64_t exception = 0x8000;
constexpr std::uint64_t threading = 0x10000;
constexpr std::uint64_t il_to_native_map = 0x20000;
constexpr std::uint64_t precompiled_entry_points = 0x2000000000;
constexpr std::uint64_t method_details = 0x4000000000;
constexpr std::uint64_t wait_handle = 0x40000000000;
constexpr std::uint64_t allocation_sampling = 0x80000000000;
}  // namespace keyword

struct EventKind {
  enum class When : std::uint8_t { on_request, by_default, always };

  std::string_view name;
  std::string_view metric;  // the --metric that needs it
  std::uint64_t runtime_keywords;
  When when = When::on_request;
};

constexpr std::array event_kinds{
    EventKind{"gc", "", keyword::gc, EventKind::When::by_default},
    // These events also name the code that is compiled while recording, in case the process is killed.
    EventKind{"jit", "", keyword::jit, EventKind::When::always},
    EventKind{"pool", "", keyword::threading | keyword::wait_handle, EventKind::When::by_default},
    EventKind{"locks", "contention", keyword::contention, EventKind::When::by_default},
    EventKind{"exceptions", "exceptions", keyword::exception, EventKind::When::by_default},
    // .NET 10 then writes sampled allocations only. Older runtimes know just the ticks, which come with `gc`.
    EventKind{"alloc", "alloc", keyword::allocation_sampling | keyword::gc, EventKind::When::by_default},
    EventKind{"async", "latency", 0},
};

std::vector<Provider> async_providers() {
  // Tasks, their transfer between threads, their activity ids, and the three kinds of causality event. Only the last
  // tell of a ValueTask or an async stream.
  constexpr std::uint64_t tasks_and_causality = 0x1FB;
  constexpr std::uint64_t request_start_and_stop = 0x1;
  constexpr std::uint64_t thread_transfer = 0x10;  // from where a timer is set to where it fires
  return {{"System.Threading.Tasks.TplEventSource", tasks_and_causality, verbose},
          {"Microsoft.AspNetCore.Hosting", 0, informational},
          {"System.Net.Http", request_start_and_stop, informational},
          {"System.Diagnostics.Eventing.FrameworkEventSource", thread_transfer, informational}};
}

// The words of all lists, in lower case.
std::set<std::string, std::less<>> event_words(const std::vector<std::string>& lists) {
  std::vector<std::string> known;
  known.reserve(event_kinds.size());
  for (const EventKind& kind : event_kinds) known.emplace_back(kind.name);
  std::set<std::string, std::less<>> words;
  for (const std::string& list : lists) {
    for (const std::string_view typed : split(list, ',')) {
      const std::string word = to_lower(trim(typed));
      if (word != "all" && word != "none" && std::find(known.begin(), known.end(), word) == known.end())
        throw Error::usage(formatted("--events: '{}' is not one of {}, all and none", typed, join(known, ", ")));
      words.insert(word);
    }
  }
  return words;
}

// A comma between double quotes belongs to an argument's value.
std::string_view take_provider(std::string_view& text) {
  std::size_t end = 0;
  for (bool quoted = false; end < text.size() && (quoted || text[end] != ','); ++end) {
    if (text[end] == '"') quoted = !quoted;
  }
  const std::string_view taken = text.substr(0, end);
  text.remove_prefix(std::min(end + 1, text.size()));
  return taken;
}

std::uint64_t parse_keywords(std::string_view text) {
  if (text.empty()) return 0;
  if (text == "*") return UINT64_MAX;
  std::string_view digits = text;
  if (!remove_prefix(digits, "0x")) remove_prefix(digits, "0X");
  if (const auto keywords = parse_integer<std::uint64_t>(digits, 16)) return *keywords;
  throw Error::usage(formatted("--providers: the keywords '{}' are not a hexadecimal number of 64 bits, or *", text));
}

std::uint32_t parse_level(std::string_view text) {
  constexpr std::array names{"LogAlways", "Critical", "Error", "Warning", "Informational", "Verbose"};
  if (text.empty()) return informational;
  if (const auto number = parse_integer<std::uint32_t>(text)) return std::min(*number, verbose);
  for (std::uint32_t level = 0; level < names.size(); ++level) {
    if (equal_any_case(text, names.at(level))) return level;
  }
  throw Error::usage(formatted("--providers: the level '{}' is not a number from 0 to 5, or one of {}", text,
                               join({names.begin(), names.end()}, ", ")));
}

// A session has one setting for each provider, so two wishes become one that covers both.
void add_provider(std::vector<Provider>& providers, const Provider& wanted) {
  const auto known = std::find_if(providers.begin(), providers.end(),
                                  [&](const Provider& other) { return equal_any_case(other.name, wanted.name); });
  if (known == providers.end()) {
    providers.push_back(wanted);
    return;
  }
  // Level 0 lets every event through.
  known->level = known->level == 0 || wanted.level == 0 ? 0 : std::max(known->level, wanted.level);
  known->keywords |= wanted.keywords;
  known->arguments += (known->arguments.empty() || wanted.arguments.empty() ? "" : ";") + wanted.arguments;
}

}  // namespace

std::vector<std::string> choose_event_kinds(const std::vector<std::string>& lists, std::string_view metric) {
  const auto words = event_words(lists);
  bool knows_metric = metric.empty() || equal_any_case(metric, "wall");
  std::vector<std::string> chosen;
  for (const EventKind& kind : event_kinds) {
    const bool is_measured = !metric.empty() && equal_any_case(metric, kind.metric);
    const bool is_usual =
        kind.when == EventKind::When::always || (kind.when == EventKind::When::by_default && !words.contains("none"));
    if (is_measured || is_usual || words.contains(kind.name) || words.contains("all")) chosen.emplace_back(kind.name);
    knows_metric = knows_metric || is_measured;
  }
  if (knows_metric) return chosen;
  throw Error::usage(
      formatted("record cannot measure '{}', only wall, latency, alloc, exceptions and contention", metric));
}

std::vector<Provider> parse_providers(std::string_view text) {
  std::vector<Provider> providers;
  do {
    std::string_view fields = trim(take_provider(text));
    const std::string_view name = trim(take_until(fields, ':'));
    if (name.empty()) throw Error::usage("--providers: a provider has no name; write Name:Keywords:Level");
    const std::uint64_t keywords = parse_keywords(trim(take_until(fields, ':')));
    const std::uint32_t level = parse_level(trim(take_until(fields, ':')));
    providers.push_back({std::string(name), keywords, level, std::string(fields)});
  } while (!text.empty());
  return providers;
}

std::vector<Provider> providers_for(const std::vector<std::string>& kinds, const std::vector<Provider>& further,
                                    bool may_be_killed) {
  const auto has = [&](std::string_view name) { return std::find(kinds.begin(), kinds.end(), name) != kinds.end(); };
  Provider runtime{runtime_provider, keyword::loader | keyword::il_to_native_map, verbose};
  for (const EventKind& kind : event_kinds) runtime.keywords |= has(kind.name) ? kind.runtime_keywords : 0;
  if (may_be_killed) runtime.keywords |= keyword::precompiled_entry_points | keyword::method_details;

  std::vector<Provider> providers{{"Microsoft-DotNETCore-SampleProfiler", 0, informational}, runtime};
  if (has("async")) {
    for (const Provider& provider : async_providers()) providers.push_back(provider);
  }
  for (const Provider& provider : further) add_provider(providers, provider);
  return providers;
}

}  // namespace t2s::record
