// Streams an XML document through expat. A document with a DOCTYPE is refused, so no entity is ever expanded or
// fetched.
#pragma once

#include <cstddef>
#include <optional>
#include <string>
#include <string_view>

#include "trace2speedscope/io/input.hpp"

namespace t2s::xml {

constexpr std::size_t depth_limit = 64;

// It lasts for one call of Handler::start().
class Attributes {
 public:
  explicit Attributes(const char** names_and_values) : names_and_values_(names_and_values) {}

  [[nodiscard]] std::optional<std::string_view> find(std::string_view name) const;

 private:
  const char** names_and_values_;
};

// An Error from these ends the parse, and gets the number of the line.
class Handler {
 public:
  virtual ~Handler() = default;

  // Returns whether to keep the element's text.
  virtual bool start(std::string_view name, const Attributes& attributes) = 0;
  // `text` is empty unless it was asked for and the element has no children.
  virtual void end(std::string_view name, std::string_view text) = 0;
};

// The name of the first element, or nothing if the text does not start as XML does.
std::string_view root_name(std::string_view head);

// If the document is cut or malformed, this returns the place and the cause, and the handler has had all before it.
// The input has to be UTF-8, whatever it declares, since Content has decoded UTF-16 by now.
[[nodiscard]] std::optional<std::string> parse(Input& input, Handler& handler);

}  // namespace t2s::xml
