// Reads JSON as a stream, so that a large input is never held whole. RapidJSON does the parsing.
//
// Each kind of object or array that matters gets a JsonHandler, which names the handlers of those inside it:
//
//     JsonHandler sizes{.value = [&](std::string_view, const JsonValue& size) { total += size.number().value_or(0); }};
//     JsonHandler top{.open = [&](std::string_view key, JsonShape) { return key == "sizes" ? &sizes : nullptr; }};
//     const std::optional<JsonFault> fault = JsonReader(input).read(top);
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <string_view>

#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/io/input.hpp"

namespace t2s {

// Anything but an object or an array. Its text lasts until the handler returns, and may not be valid UTF-8.
struct JsonValue {
  enum class Kind : std::uint8_t { null, boolean, integer, real, string };

  Kind kind = Kind::null;
  std::string_view text{};   // of a string, or a number as it is written
  std::int64_t integer = 0;  // of an integer or a boolean
  double real = 0;           // always finite

  [[nodiscard]] std::optional<double> number() const {
    if (kind == Kind::integer) return static_cast<double>(integer);
    return kind == Kind::real ? std::optional(real) : std::nullopt;
  }
  // Empty for any other kind.
  [[nodiscard]] std::string_view string() const { return kind == Kind::string ? text : std::string_view(); }
  // The number times 10^decimals, rounded to the nearest, with no digit lost to a double. A number in quotes counts
  // too. Empty beyond limits::magnitude.
  [[nodiscard]] std::optional<std::int64_t> scaled(int decimals = 0) const;
};

enum class JsonShape : std::uint8_t { object, array };

// Any of the three may be left out. Inside an array the key is empty.
struct JsonHandler {
  std::function<void(std::string_view key, const JsonValue& value)> value{};
  // An object or array starts inside this one. Returns its handler, or null to skip it.
  std::function<const JsonHandler*(std::string_view key, JsonShape shape)> open{};
  // This one has ended. It is not called for those that a fault leaves open.
  std::function<void()> close{};
};

struct JsonFault {
  std::string message;  // with the place
  bool is_cut = false;  // the input ended too early, so a number at its very end may have lost digits
};

class JsonReader {
 public:
  explicit JsonReader(Input& input, std::size_t deepest = limits::json_depth) : input_(input), deepest_(deepest) {}

  // Gives the outermost object or array to `top`, and goes on to the end of the input or the first fault of syntax.
  // Throws past a limit, and passes on what a handler throws.
  std::optional<JsonFault> read(const JsonHandler& top);

  // For a handler: the place just after what it was called for.
  [[nodiscard]] std::uint64_t offset() const { return input_.offset() + static_cast<std::uint64_t>(next_ - begin_); }
  // For a handler that reads whole elements of an array faster by itself: the bytes from that place that are in memory
  // already, and a way to take some of them from the parser.
  [[nodiscard]] std::string_view ahead() const { return {next_, end_}; }
  void skip(std::size_t count) { next_ += count; }

 private:
  class Stream;
  class Dispatcher;

  bool refill();

  Input& input_;
  std::size_t deepest_;
  std::uint64_t token_start_ = 0;
  // The input's buffer.
  const char* begin_ = nullptr;
  const char* next_ = nullptr;
  const char* end_ = nullptr;
};

}  // namespace t2s
