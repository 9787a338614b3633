#include "output_readers.hpp"

#include <zlib.h>

#include <cmath>
#include <stdexcept>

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

namespace {

std::string unpack_block(std::string_view text) {
  constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
  std::string packed;
  std::size_t bits = 0;
  unsigned count = 0;
  for (const char digit : text.substr(0, text.find('='))) {
    bits = bits << 6 | digits.find(digit);
    count += 6;
    if (count >= 8) packed += static_cast<char>(bits >> (count -= 8));
  }
  constexpr int gzip_framing = 16;
  z_stream stream{};
  inflateInit2(&stream, MAX_WBITS + gzip_framing);
  // A gzip file ends with its plain size.
  std::string plain(ByteCursor(std::string_view(packed).substr(packed.size() - 4)).u32(), '\0');
  stream.next_in = reinterpret_cast<Bytef*>(packed.data());
  stream.avail_in = static_cast<uInt>(packed.size());
  stream.next_out = reinterpret_cast<Bytef*>(plain.data());
  stream.avail_out = static_cast<uInt>(plain.size());
  const int status = inflate(&stream, Z_FINISH);
  inflateEnd(&stream);
  if (status != Z_STREAM_END) throw std::runtime_error("a packed block is damaged");
  return plain;
}

// The page of the first version had its data in plain JSON.
Stacks self_in_plain_html(const std::string& page) {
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

}  // namespace

std::string with_blocks_unpacked(std::string_view picture) {
  constexpr std::string_view sign = " data-packed=\"";
  std::string plain;
  for (std::size_t at = picture.find(sign); at != npos; at = picture.find(sign)) {
    const std::size_t start = picture.find('>', at) + 1;
    const std::size_t end = picture.find('<', start);
    plain.append(picture.substr(0, start)).append(unpack_block(picture.substr(start, end - start)));
    picture.remove_prefix(end);
  }
  return plain.append(picture);
}

nlohmann::json index_of_page(const std::string& page) {
  return nlohmann::json::parse(unpack_block(between(page, R"(data-packed="index">)", "<")));
}

Stacks self_in_html(const std::string& page) {
  if (contains(page, R"(<script id="profile")")) return self_in_plain_html(page);
  const nlohmann::json index = index_of_page(page);
  const std::string block = unpack_block(between(page, R"(data-packed="0">)", "<"));
  ByteCursor numbers(block);
  const auto column = [&](std::uint64_t count) {
    std::vector<std::uint64_t> values(count);
    for (std::uint64_t& value : values) value = numbers.varint();
    return values;
  };
  std::vector<std::string> leaves;
  for (const std::uint64_t location : column(numbers.varint() - 1)) {
    const auto function = index.at("locations").at(location).at(0).get<std::size_t>();
    if (numbers.varint() % 2 == 1) leaves.push_back(index.at("functions").at(function).at(0));
  }
  Stacks self;
  for (std::uint64_t tracks = column(2).front(); tracks > 0; --tracks) {
    const std::uint64_t cells = column(2).back();
    const std::vector<std::uint64_t> slice_steps = column(cells);
    const std::vector<std::uint64_t> stack_steps = column(cells);
    for (std::uint64_t cell = 0, stack = 0; cell < cells; ++cell) {
      stack = stack_steps[cell] + (slice_steps[cell] == 0 ? stack : 0);
      self[leaves.at(stack)] += static_cast<std::int64_t>(numbers.varint());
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
