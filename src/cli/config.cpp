// Config files: TOML whose keys are long options. A key that belongs to another command is passed over, so that one
// file can serve them all.
#define TOML_HEADER_ONLY 1
#define TOML_ENABLE_FORMATTERS 0
#include <toml++/toml.h>

#include "arguments.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/bundle.hpp"

namespace t2s::cli {
namespace {

Error fault_at(const std::string& path, const toml::source_region& place, std::string_view cause) {
  return Error::usage(formatted("{}: line {}: {}", path, place.begin.line, cause));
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
  Content content = Content::of_bytes(read_whole_file(path, limits::mebibyte));
  return std::string(content.input().take(4 * limits::mebibyte));
}

}  // namespace

OptionValues read_config(const std::string& path) {
  toml::table table;
  try {
    table = toml::parse(read_text(path));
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
