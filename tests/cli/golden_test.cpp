// tests/golden has a folder for each version, with what the lines of commands.tsv wrote. scripts/write-golden makes
// one.
#include <climits>
#include <nlohmann/json.hpp>

#include "support/catch.hpp"
#include "support/in_memory.hpp"
#include "support/output_readers.hpp"
#include "support/sandbox.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/bundle.hpp"
#include "trace2speedscope/pipeline/options.hpp"

namespace t2s::test {
namespace {

// Another deflate may pack the same content in other bytes.
std::string unpacked(const std::string& path) {
  Content content = Content::open(path);
  Diagnostics diagnostics;
  if (content.is_archive()) content = content.archive_members(diagnostics).at(0).open(false);
  return std::string(content.input().take(SIZE_MAX));
}

std::string written_today(Sandbox& box, const std::string& name, const std::string& arguments) {
  const bool is_report = name.starts_with("top") || name.starts_with("info") || name.starts_with("diff");
  box.succeed(formatted("cd '{}'; t2s {} {} '{}'", project_path("tests/golden/inputs"), arguments,
                        is_report ? ">" : "-o", box.path(name)));
  return unpacked(box.path(name));
}

// Later versions may add keys, so only those of the old report are compared.
void check_keys_stay(const std::string& old_report, const std::string& new_report) {
  const nlohmann::json now = nlohmann::json::parse(new_report).flatten();
  const nlohmann::json before = nlohmann::json::parse(old_report).flatten();
  CHECK(before.size() > 5);
  for (const auto& item : before.items()) {
    CAPTURE(item.key());
    CHECK(now.at(item.key()) == item.value());
  }
}

std::vector<std::string> lines_with(const std::string& text, std::string_view part) {
  std::vector<std::string> lines;
  for (const std::string_view line : split(text, '\n')) {
    if (contains(line, part)) lines.emplace_back(line);
  }
  REQUIRE_FALSE(lines.empty());
  return lines;
}

// A file that does not state its trace's clock is read with time counted from its first event.
std::vector<ParsedProfile> from_first_event(std::vector<ParsedProfile> profiles) {
  const auto time_of = [](const std::string& event) { return std::stoll(event.substr(event.rfind(' '))); };
  long long first = LLONG_MAX;
  for (const ParsedProfile& profile : profiles) {
    if (!profile.events.empty()) first = std::min(first, time_of(profile.events.front()));
  }
  for (ParsedProfile& profile : profiles) {
    for (std::string& event : profile.events)
      event = formatted("{} {}", event.substr(0, event.rfind(' ')), time_of(event) - first);
  }
  return profiles;
}

void check_same_profiles(const std::vector<ParsedProfile>& old_profiles,
                         const std::vector<ParsedProfile>& new_profiles) {
  REQUIRE(new_profiles.size() == old_profiles.size());
  for (std::size_t index = 0; index < old_profiles.size(); ++index) {
    CHECK(new_profiles[index].name == old_profiles[index].name);
    CHECK(new_profiles[index].stacks == old_profiles[index].stacks);
    CHECK(new_profiles[index].events == old_profiles[index].events);
  }
}

// Later versions may add events of other phases, and then the last of these is followed by a comma.
std::vector<std::string> stack_events(std::string_view chromium) {
  std::vector<std::string> events;
  for (std::string_view line : split(chromium, '\n')) {
    remove_suffix(line, ",");
    if (contains(line, R"("ph":"B")") || contains(line, R"("ph":"E")") || contains(line, R"("ph":"M")"))
      events.emplace_back(line);
  }
  REQUIRE_FALSE(events.empty());
  return events;
}

void check_same_figures(const std::string& name, const std::string& before, const std::string& now) {
  if (contains(name, ".speedscope.")) return check_same_profiles(parse_speedscope(before), parse_speedscope(now));
  if (name.ends_with(".chromium.json")) {
    CHECK(stack_events(now) == stack_events(before));
  } else if (name.ends_with(".json")) {
    check_keys_stay(before, now);
  } else if (name.ends_with(".pb.gz")) {
    CHECK(self_in_pprof(now) == self_in_pprof(before));
  } else if (name.ends_with(".svg")) {
    CHECK(self_in_svg(now) == self_in_svg(before));
  } else if (name.ends_with(".html")) {
    CHECK(self_in_html(now) == self_in_html(before));
  } else if (name.ends_with(".dot")) {
    CHECK(lines_with(now, " -> n") == lines_with(before, " -> n"));
  } else if (name.ends_with(".folded")) {
    CHECK(now == before);
  } else {
    CHECK(lines_with(now, "%") == lines_with(before, "%"));
  }
}

std::vector<std::string> older_versions() {
  std::vector<std::string> versions = list_folder(project_path("tests/golden"));
  std::erase_if(versions, [](const std::string& name) { return !is_digit(name.front()) || name == program_version(); });
  REQUIRE_FALSE(versions.empty());
  return versions;
}

}  // namespace

TEST_CASE("this version writes the bytes that are stored for it", "[cli]") {
  Sandbox box;
  const auto commands = read_table(project_path("tests/golden/commands.tsv"));
  CHECK(commands.size() > 25);
  for (const auto& row : commands) {
    CAPTURE(row.at(0));
    const std::string stored = unpacked(project_path(formatted("tests/golden/{}/{}", program_version(), row.at(0))));
    CHECK((with_blocks_unpacked(written_today(box, row.at(0), row.at(1))) == with_blocks_unpacked(stored)));
  }
}

TEST_CASE("the command lines of older versions give the same stacks and figures", "[cli]") {
  Sandbox box;
  for (const std::string& version : older_versions()) {
    int compared = 0;
    for (const auto& row : read_table(project_path("tests/golden/commands.tsv"))) {
      const std::string& name = row.at(0);
      CAPTURE(version, name);
      const std::string stored = project_path(formatted("tests/golden/{}/{}", version, name));
      // A line may be newer than the version.
      if (path_kind(stored) == PathKind::missing) continue;
      // The first version had only the raw view, in its pictures too.
      check_same_figures(name, unpacked(stored),
                         written_today(box, name, row.at(1) + (version == "0.1.0" ? " --view raw" : "")));
      ++compared;
    }
    CHECK(compared > 25);
  }
}

TEST_CASE("the profiles that older versions stored open whole", "[cli]") {
  for (const std::string& version : older_versions()) {
    int opened = 0;
    for (const std::string& name : list_folder(project_path("tests/golden/" + version))) {
      const bool is_folded = name.ends_with(".folded");
      if (!is_folded && !contains(name, ".speedscope.")) continue;
      CAPTURE(version, name);
      const std::string stored = unpacked(project_path(formatted("tests/golden/{}/{}", version, name)));
      Options options;
      options.strict = true;
      options.format = is_folded ? "folded" : "speedscope";
      options.all_threads = contains(name, "summed");
      const std::string again = convert_bytes(stored, options);
      if (is_folded) {
        CHECK(again == stored);
      } else {
        check_same_profiles(from_first_event(parse_speedscope(stored)), from_first_event(parse_speedscope(again)));
      }
      ++opened;
    }
    CHECK(opened > 10);
  }
}

}  // namespace t2s::test
