// Names a request by its method and its path, with the parts that differ from one request to the next taken out. The
// trace does not have the route's template.
#pragma once

#include <set>
#include <string>
#include <string_view>

namespace t2s::tasks {

// "/orders/17/lines?full=1" becomes "/orders/{id}/lines".
std::string fold_path(std::string_view path);

class RequestNames {
 public:
  // "GET /orders/{id}"
  std::string name_of(std::string_view method, std::string_view path);

 private:
  // Words such as user names pass for no id, and a scanner asks for any path at all. Past this many names, a new one
  // keeps only the first part of its path, and past twice as many, nothing.
  static constexpr std::size_t most_names = 1000;

  std::set<std::string, std::less<>> names_;
};

}  // namespace t2s::tasks
