#include "output_readers.hpp"

#include <cmath>
#include <nlohmann/json.hpp>

#include "trace2speedscope/base/byte_cursor.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s::test {

std::string_view between(std::string_view text, std::string_view before, std::string_view after) {
  text.remove_prefix(text.find(before) + before.size());
  return text.substr(0, text.find(after));
}

Stacks self_in_chromium(const std::string& text) {
  Stacks self;
  std::vector<std::string> open;
  std::int64_t now = 0;
  const nlohmann::json document = nlohmann::json::parse(text);
  for (const nlohmann::json& event : document.at("traceEvents")) {
    if (event.at("ph") == "M") continue;
    const std::int64_t time = std::llround(event.at("ts").get<double>() * 1000);
    if (!open.empty() && time != now) self[open.back()] += time - now;
    now = time;
    if (event.at("ph") == "B") open.push_back(event.at("name"));
    if (event.at("ph") == "E") open.pop_back();
  }
  return self;
}

std::multimap<std::uint64_t, std::string_view> fields_of(std::string_view message) {
  std::multimap<std::uint64_t, std::string_view> fields;
  for (ByteCursor bytes(message); !bytes.at_end();) {
    const std::uint64_t tag = bytes.varint();
    const std::string_view rest = bytes.rest();
    const std::uint64_t value = bytes.varint();
    fields.emplace(tag >> 3, (tag & 7) == 2 ? bytes.bytes(value) : rest);
  }
  return fields;
}

std::uint64_t last_number(std::string_view message, std::uint64_t field) {
  return ByteCursor(std::prev(fields_of(message).upper_bound(field))->second).varint();
}

Stacks self_in_pprof(const std::string& packed) {
  const std::string bytes(Content::of_bytes(packed).input().take(SIZE_MAX));
  std::vector<std::string> strings;
  std::map<std::uint64_t, std::uint64_t> name_of_function;
  std::map<std::uint64_t, std::int64_t> by_leaf;
  for (const auto& [field, value] : fields_of(bytes)) {
    if (field == 6) strings.emplace_back(value);
    if (field == 5) name_of_function[last_number(value, 1)] = last_number(value, 2);
    if (field == 2) by_leaf[last_number(value, 1)] += static_cast<std::int64_t>(last_number(value, 2));
  }
  Stacks self;
  for (const auto& [leaf, weight] : by_leaf) self[strings.at(name_of_function.at(leaf))] += weight;
  return self;
}

Stacks self_in_html(const std::string& page) {
  const nlohmann::json data = nlohmann::json::parse(between(page, R"(type="application/json">)", "</script>"));
  Stacks self;
  for (const nlohmann::json& thread : data.at("threads")) {
    std::size_t node = 0;
    for (std::size_t index = 0; index < thread.at("steps").size(); ++index) {
      node += thread.at("steps").at(index).get<std::size_t>();
      const nlohmann::json& frame = data.at("frames").at(data.at("nodeFrames").at(node - 1).get<std::size_t>());
      self[frame.at(0).get<std::string>()] += thread.at("weights").at(index).get<std::int64_t>();
    }
  }
  return self;
}

Stacks self_in_svg(const std::string& svg) {
  Stacks self;
  std::map<int, std::string> name_at_height;
  for (const std::string_view line : split(svg, '\n')) {
    if (!line.starts_with("<g data-left")) continue;
    const std::int64_t width = std::stoll(std::string(between(line, "data-width=\"", "\"")));
    const int y = std::stoi(std::string(between(line, " y=\"", "\"")));
    self[name_at_height[y] = between(line, "<title>", "&#10;")] += width;
    if (name_at_height.contains(y - 18)) self[name_at_height[y - 18]] -= width;
  }
  std::erase_if(self, [](const auto& entry) { return entry.second == 0; });
  return self;
}

Stacks self_in_report(const std::string& text, const char* key) {
  Stacks self;
  const nlohmann::json report = nlohmann::json::parse(text);
  for (const nlohmann::json& row : report.at("rows")) {
    if (row.at(key) != 0) self[row.at("name").get<std::string>()] += row.at(key).get<std::int64_t>();
  }
  return self;
}

}  // namespace t2s::test
