#include "json_tree.hpp"

#include <string>
#include <utility>

namespace t2s::speedscope {

void JsonTreeBuilder::add(std::string_view key, JsonTree value) {
  JsonTree* added = &root_;
  if (!open_.empty())
    added = open_.back()->is_object() ? &(*open_.back())[std::string(key)] : &open_.back()->emplace_back();
  *added = std::move(value);
  if (added->is_structured() || added->is_string()) ++large_values_;
  if (added->is_structured()) open_.push_back(added);
}

}  // namespace t2s::speedscope
