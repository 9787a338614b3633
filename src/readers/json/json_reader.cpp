#include "json_reader.hpp"

// RapidJSON 1.1 compares a null pointer plus a size with another to see that its empty stack must grow.
#ifdef __clang__
#pragma clang attribute push(__attribute__((no_sanitize("pointer-overflow"))), apply_to = function)
#endif
#include <rapidjson/reader.h>
#ifdef __clang__
#pragma clang attribute pop
#endif

#include <cmath>
#include <cstdlib>
#include <vector>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

std::string_view describe_json_error(rapidjson::ParseErrorCode code) {
  switch (code) {
    case rapidjson::kParseErrorDocumentRootNotSingular: return "more text follows its end";
    case rapidjson::kParseErrorObjectMissName: return "expected a key in quotes";
    case rapidjson::kParseErrorObjectMissColon: return "expected ':'";
    case rapidjson::kParseErrorObjectMissCommaOrCurlyBracket: return "expected ',' or '}'";
    case rapidjson::kParseErrorArrayMissCommaOrSquareBracket: return "expected ',' or ']'";
    case rapidjson::kParseErrorStringUnicodeEscapeInvalidHex:
    case rapidjson::kParseErrorStringUnicodeSurrogateInvalid:
    case rapidjson::kParseErrorStringEscapeInvalid:
    case rapidjson::kParseErrorStringMissQuotationMark:
    case rapidjson::kParseErrorStringInvalidEncoding: return "a string holds a control character or a faulty escape";
    case rapidjson::kParseErrorNumberMissFraction:
    case rapidjson::kParseErrorNumberMissExponent: return "expected a digit";
    case rapidjson::kParseErrorNumberTooBig:
    case rapidjson::kParseErrorTermination: return "a number is too large";
    default: return "expected a value";
  }
}

}  // namespace

std::optional<std::int64_t> JsonValue::scaled(int decimals) const {
  if (kind == Kind::null || kind == Kind::boolean) return std::nullopt;
  if (kind == Kind::real && text.find_first_of("eE") != npos) {
    const double product = real * static_cast<double>(power_of_ten(decimals));
    if (std::abs(product) >= static_cast<double>(limits::magnitude)) return std::nullopt;
    return std::llround(product);
  }
  if (kind == Kind::integer) {
    const std::int64_t scale = power_of_ten(decimals);
    if (integer >= limits::magnitude / scale || integer <= -limits::magnitude / scale) return std::nullopt;
    return integer * scale;
  }
  std::string_view digits = text;
  const bool is_negative = remove_prefix(digits, "-");
  const std::optional<std::int64_t> size = parse_decimal(digits, decimals);
  return size && is_negative ? std::optional(-*size) : size;
}

// RapidJSON sets the names of the members of these two classes.
// NOLINTBEGIN(readability-identifier-naming,readability-convert-member-functions-to-static)
class JsonReader::Stream {
 public:
  using Ch = char;

  explicit Stream(JsonReader& reader) : reader_(reader) {}

  char Peek() { return has_more() ? *reader_.next_ : '\0'; }
  char Take() { return has_more() ? *reader_.next_++ : '\0'; }
  [[nodiscard]] std::size_t Tell() const { return reader_.offset(); }
  // Parsing in place would write through these. It is not used, but has to compile.
  char* PutBegin() { return nullptr; }
  void Put(char /*c*/) {}
  std::size_t PutEnd(char* /*begin*/) { return 0; }

  bool has_more() { return reader_.next_ != reader_.end_ || reader_.refill(); }

 private:
  JsonReader& reader_;
};

class JsonReader::Dispatcher {
 public:
  Dispatcher(JsonReader& reader, const JsonHandler& top) : reader_(reader) {
    outside_.open = [&top](std::string_view, JsonShape) { return &top; };
  }

  bool Null() { return deliver({}); }
  bool Bool(bool value) { return deliver({.kind = JsonValue::Kind::boolean, .integer = value ? 1 : 0}); }
  bool RawNumber(const char* digits, rapidjson::SizeType size, bool /*copy*/) {
    const std::string_view text(digits, size);
    if (const auto whole = parse_integer<std::int64_t>(text))
      return deliver({.kind = JsonValue::Kind::integer, .text = text, .integer = *whole});
    // libc++ has from_chars for a double only from version 20. The program never leaves the C locale.
    const double real = std::strtod(std::string(text).c_str(), nullptr);
    if (std::isinf(real)) return false;
    return deliver({.kind = JsonValue::Kind::real, .text = text, .real = real});
  }
  // All numbers come as text, since the library's own conversion is not exact, and fails on extreme exponents.
  bool Int(int /*value*/) { return false; }
  bool Uint(unsigned /*value*/) { return false; }
  bool Int64(std::int64_t /*value*/) { return false; }
  bool Uint64(std::uint64_t /*value*/) { return false; }
  bool Double(double /*value*/) { return false; }
  bool String(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    return deliver({.kind = JsonValue::Kind::string, .text = {text, size}});
  }
  bool Key(const char* text, rapidjson::SizeType size, bool /*copy*/) {
    if (size > key_room_.size()) key_room_.resize(size);
    key_ = {key_room_.data(), std::string_view(text, size).copy(key_room_.data(), size)};
    reader_.token_start_ = reader_.offset();
    return true;
  }
  bool StartObject() { return open(JsonShape::object); }
  bool StartArray() { return open(JsonShape::array); }
  bool EndObject(rapidjson::SizeType /*count*/) { return close(); }
  bool EndArray(rapidjson::SizeType /*count*/) { return close(); }

 private:
  bool deliver(const JsonValue& value) {
    if (current_->value) current_->value(key_, value);
    return end_token();
  }

  bool open(JsonShape shape) {
    // The library recurses, so this also bounds its use of the stack.
    if (callers_.size() >= reader_.deepest_) {
      throw Error::at_offset(reader_.offset(),
                             formatted("the JSON is nested deeper than the limit of {}", reader_.deepest_));
    }
    const JsonHandler* const inner = current_->open ? current_->open(key_, shape) : nullptr;
    callers_.push_back(current_);
    current_ = inner != nullptr ? inner : &skipping_;
    return end_token();
  }

  bool close() {
    if (current_->close) current_->close();
    current_ = callers_.back();
    callers_.pop_back();
    return end_token();
  }

  bool end_token() {
    key_ = {};
    reader_.token_start_ = reader_.offset();
    return true;
  }

  JsonReader& reader_;
  JsonHandler outside_;
  JsonHandler skipping_;
  const JsonHandler* current_ = &outside_;
  std::vector<const JsonHandler*> callers_;
  std::string key_room_;
  std::string_view key_;
};
// NOLINTEND(readability-identifier-naming,readability-convert-member-functions-to-static)

[[gnu::noinline]] bool JsonReader::refill() {
  input_.consume(static_cast<std::size_t>(end_ - begin_));
  // The parser keeps each token whole in memory.
  const std::uint64_t token_size = input_.offset() - token_start_;
  if (token_size > limits::line_bytes) {
    throw Error::at_offset(token_start_, formatted("a JSON value is longer than the limit of {} MiB",
                                                   limits::line_bytes / limits::mebibyte));
  }
  const std::string_view bytes = input_.peek(1).substr(0, limits::line_bytes + 1 - token_size);
  begin_ = next_ = bytes.data();
  end_ = begin_ + bytes.size();
  return next_ != end_;
}

std::optional<JsonFault> JsonReader::read(const JsonHandler& top) {
  token_start_ = offset();
  Stream stream(*this);
  Dispatcher dispatcher(*this, top);
  const rapidjson::ParseResult result =
      rapidjson::Reader().Parse<rapidjson::kParseNumbersAsStringsFlag>(stream, dispatcher);
  std::optional<JsonFault> fault;
  if (result.IsError() && !stream.has_more()) {
    fault = JsonFault{formatted("the JSON is cut off at byte {}", offset()), true};
  } else if (result.IsError()) {
    fault = JsonFault{
        formatted("at byte {}: the JSON has a syntax error: {}", result.Offset(), describe_json_error(result.Code()))};
  }
  input_.consume(static_cast<std::size_t>(next_ - begin_));
  begin_ = next_ = end_ = nullptr;
  return fault;
}

}  // namespace t2s
