#include "json_tree.hpp"

#include <utility>

namespace t2s::speedscope {

void JsonTreeBuilder::add(const std::string& key, JsonTree value) {
  JsonTree* added = &root_;
  if (!open_.empty()) added = open_.back()->is_object() ? &(*open_.back())[key] : &open_.back()->emplace_back();
  *added = std::move(value);
  if (added->is_structured() || added->is_string()) ++large_values_;
  if (added->is_structured()) open_.push_back(added);
}

}  // namespace t2s::speedscope
