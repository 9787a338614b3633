// Builds one value of a JSON stream as a tree, while the parser goes through the rest without keeping it.
#pragma once

#include <cstddef>
#include <nlohmann/json.hpp>
#include <string_view>
#include <utility>
#include <vector>

namespace t2s::speedscope {

using JsonTree = nlohmann::json;

class JsonTreeBuilder {
 public:
  // A value, or the start of an object or array if it is an empty one. `key` counts only inside an object.
  void add(std::string_view key, JsonTree value);
  void close() { open_.pop_back(); }

  [[nodiscard]] std::size_t depth() const { return open_.size(); }
  // Objects, arrays and strings, which take far more memory than their text.
  [[nodiscard]] std::size_t large_values() const { return large_values_; }
  JsonTree take() { return std::move(root_); }

 private:
  JsonTree root_;
  std::vector<JsonTree*> open_;
  std::size_t large_values_ = 0;
};

}  // namespace t2s::speedscope
