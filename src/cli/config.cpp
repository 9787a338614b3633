#include "config.hpp"

#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include <algorithm>

#include "option_table.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s::cli {
namespace {

Error fault_at(const std::string& path, const toml::source_region& region, std::string_view cause) {
  return Error::usage(formatted("{}: line {}: {}", path, region.begin.line, cause));
}

const OptionSpec* find_option(std::string_view name) {
  for (const OptionSpec* option : options_of(all_commands)) {
    if (option->name == name && name != "config") return option;
  }
  return nullptr;
}

void add_value(const OptionSpec& option, const toml::node& node, const std::string& path,
               std::vector<std::string>& values) {
  const bool is_flag = option.value_name.empty();
  if (const auto* truth = node.as_boolean(); truth != nullptr && is_flag) {
    if (truth->get()) values.emplace_back();
  } else if (is_flag) {
    throw fault_at(path, node.source(), formatted("{} must be true or false", option.name));
  } else if (const auto* text = node.as_string()) {
    values.push_back(text->get());
  } else if (const auto* whole = node.as_integer()) {
    values.push_back(std::to_string(whole->get()));
  } else if (const auto* number = node.as_floating_point()) {
    values.push_back(formatted("{}", number->get()));
  } else {
    throw fault_at(path, node.source(), formatted("{} must be a string, a number or a list of them", option.name));
  }
}

std::string read_text(const std::string& path) {
  Content content = Content::of_bytes(read_whole_file(path, limits::config_bytes));
  // Text that is converted from UTF-16 grows, by half at most.
  return std::string(content.input().take(4 * limits::config_bytes));
}

// The length of the string that `text` starts with. One or three quotes of either kind open it, and only after double
// quotes does a backslash escape the next character.
std::size_t string_length(std::string_view text) {
  const char quote = text.front();
  const std::string triple(3, quote);
  const std::string_view delimiter = text.substr(0, text.starts_with(triple) ? triple.size() : 1);
  std::size_t end = delimiter.size();
  while (end < text.size() && !text.substr(end).starts_with(delimiter))
    end += quote == '"' && text[end] == '\\' ? 2U : 1U;
  // The content may end in quotes of its own, right before the three that close it.
  const std::size_t after = delimiter == triple ? text.find_first_not_of(quote, end) : end + 1;
  return std::min(after, text.size());
}

// toml++ makes a table for each part of a dotted key, and then walks them by recursion, which a long key turns into a
// stack overflow. So the parts are counted before it sees the text.
void check_key_parts(std::string_view text, const std::string& path) {
  std::size_t parts = 1;
  for (std::string_view rest = text; !rest.empty();) {
    const char c = rest.front();
    std::size_t length = 1;
    if (c == '"' || c == '\'') length = string_length(rest);
    if (c == '#') length = std::min(rest.find('\n'), rest.size());
    if (c == '=' || c == ',' || c == '\n') parts = 1;
    if (c == '.' && ++parts > limits::config_key_parts) {
      const auto line = 1 + std::count(text.data(), rest.data(), '\n');
      throw Error::in_file(
          path, formatted("line {}: a key has more dotted parts than the limit of {}", line, limits::config_key_parts));
    }
    rest.remove_prefix(length);
  }
}

}  // namespace

OptionValues read_config(const std::string& path) {
  toml::table table;
  try {
    const std::string text = read_text(path);
    check_key_parts(text, path);
    table = toml::parse(text);
  } catch (const toml::parse_error& error) {
    throw fault_at(path, error.source(), error.description());
  } catch (const Error& error) {
    throw Error::usage("--config: " + error.message());
  }
  OptionValues values;
  for (const auto& [key, node] : table) {
    const OptionSpec* option = find_option(key.str());
    if (option == nullptr)
      throw fault_at(path, node.source(), formatted("unknown key '{}'; keys are long options", key.str()));
    if (const toml::array* items = node.as_array()) {
      for (const toml::node& item : *items) add_value(*option, item, path, values[option->name]);
    } else {
      add_value(*option, node, path, values[option->name]);
    }
  }
  return values;
}

}  // namespace t2s::cli
