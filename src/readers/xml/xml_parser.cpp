#include "xml_parser.hpp"

#include <expat.h>

#include <cstdint>
#include <exception>
#include <memory>
#include <new>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::xml {
namespace {

std::string too_long(std::string_view what) {
  return formatted("{} is longer than the limit of {} MiB", what, limits::line_bytes / limits::mebibyte);
}

class Parser {
 public:
  explicit Parser(Handler& handler) : handler_(handler), expat_(XML_ParserCreate("UTF-8"), XML_ParserFree) {
    if (!expat_) throw std::bad_alloc();
    XML_SetUserData(expat_.get(), this);
    XML_SetElementHandler(expat_.get(), call<&Parser::on_start>, call<&Parser::on_end>);
    XML_SetCharacterDataHandler(expat_.get(), call<&Parser::on_text>);
    XML_SetStartDoctypeDeclHandler(expat_.get(), call<&Parser::on_doctype>);
    XML_SetDefaultHandler(expat_.get(), call<&Parser::on_other>);
  }
  Parser(const Parser&) = delete;
  Parser& operator=(const Parser&) = delete;

  std::optional<std::string> parse(Input& input) {
    // XML allows nothing before its declaration, but a pasted file often has an empty line there.
    while (!input.peek(1).empty() && is_blank(input.peek(1).front())) {
      if (input.take(1) == "\n") ++lines_above_;
    }
    for (bool is_last = false; !is_last;) {
      const std::string_view bytes = input.take(limits::mebibyte);
      is_last = bytes.empty();
      bytes_without_event_ += bytes.size();
      const XML_Status status = XML_Parse(expat_.get(), bytes.data(), static_cast<int>(bytes.size()), is_last ? 1 : 0);
      if (failure_) std::rethrow_exception(failure_);
      if (status != XML_STATUS_OK) return describe_fault(is_last);
      // expat holds an unfinished tag whole, and scans it again with each chunk.
      if (bytes_without_event_ > limits::line_bytes) throw Error::at_line(line(), too_long("a tag or a comment"));
    }
    return std::nullopt;
  }

 private:
  // An exception must not pass through expat, which is C.
  template <auto Method, class... Arguments>
  static void XMLCALL call(void* self, Arguments... arguments) {
    Parser& parser = *static_cast<Parser*>(self);
    if (parser.failure_) return;
    parser.bytes_without_event_ = 0;
    try {
      (parser.*Method)(arguments...);
      return;
    } catch (const Error& error) {
      parser.failure_ = std::make_exception_ptr(Error::at_line(parser.line(), error.message()));
    } catch (...) {
      parser.failure_ = std::current_exception();
    }
    XML_StopParser(parser.expat_.get(), XML_FALSE);
  }

  void on_start(const char* name, const char** attributes) {
    if (++depth_ > depth_limit) throw Error(formatted("elements are nested deeper than the limit of {}", depth_limit));
    text_.clear();
    keeps_text_ = handler_.start(name, Attributes(attributes));
  }

  void on_end(const char* name) {
    --depth_;
    handler_.end(name, text_);
    text_.clear();
    keeps_text_ = false;
  }

  void on_text(const char* text, int length) {
    if (!keeps_text_) return;
    text_.append(text, static_cast<std::size_t>(length));
    if (text_.size() > limits::line_bytes) throw Error(too_long("an element's text"));
  }

  // NOLINTBEGIN(readability-convert-member-functions-to-static): call() takes members.
  void on_doctype(const char* /*name*/, const char* /*system_id*/, const char* /*public_id*/, int /*has_subset*/) {
    throw Error(
        "has a DOCTYPE, which can declare entities; we never expand or fetch those, and no profiler writes one");
  }
  void on_other(const char* /*text*/, int /*length*/) {}
  // NOLINTEND(readability-convert-member-functions-to-static)

  [[nodiscard]] std::uint64_t line() const { return lines_above_ + XML_GetCurrentLineNumber(expat_.get()); }

  [[nodiscard]] std::string describe_fault(bool at_end) const {
    if (at_end && depth_ > 0) return formatted("line {}: the XML is cut short", line());
    return formatted("line {}, column {}: the XML cannot be read from here on: {}", line(),
                     XML_GetCurrentColumnNumber(expat_.get()) + 1, XML_ErrorString(XML_GetErrorCode(expat_.get())));
  }

  Handler& handler_;
  std::unique_ptr<XML_ParserStruct, decltype(&XML_ParserFree)> expat_;
  std::exception_ptr failure_;
  std::string text_;
  bool keeps_text_ = false;
  std::size_t depth_ = 0;
  std::size_t bytes_without_event_ = 0;
  std::uint64_t lines_above_ = 0;
};

}  // namespace

std::optional<std::string_view> Attributes::find(std::string_view name) const {
  for (const char** pair = names_and_values_; pair[0] != nullptr; pair += 2) {
    if (name == pair[0]) return pair[1];
  }
  return std::nullopt;
}

std::string_view root_name(std::string_view head) {
  head = trim_front(head);
  while (remove_prefix(head, "<")) {
    if (!head.empty() && is_letter(head.front())) return head.substr(0, head.find_first_of(" \t\r\n/>"));
    const std::size_t next = head.find('<', head.starts_with("!--") ? head.find("-->") : 0);
    head = next == npos ? std::string_view() : head.substr(next);
  }
  return {};
}

std::optional<std::string> parse(Input& input, Handler& handler) { return Parser(handler).parse(input); }

}  // namespace t2s::xml
