#include "rust_v0.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "name_syntax.hpp"

namespace t2s::names {
namespace {

// The basic types, by their letter from a to z.
constexpr std::array<std::string_view, 26> rust_basic_types{
    "i8",   "bool", "char", "f64", "str", "f32", "",    "u8", "isize", "usize", "",    "i32", "u32",
    "i128", "u128", "_",    "",    "",    "i16", "u16", "()", "...",   "",      "i64", "u64", "!"};

// The grammar nests, and Nesting bounds the depth.
// NOLINTBEGIN(misc-no-recursion)
class RustV0Parser {
 public:
  // The text starts after `_R`, which is also where references count from.
  explicit RustV0Parser(std::string_view text) : text_(text), budget_(text.size() * work_for_each_byte) {}

  std::optional<std::string> parse() {
    path();
    // What may follow is the crate that instantiated the function, and a suffix of the linker.
    if (!failed_ && is_upper(peek())) skip(&RustV0Parser::path);
    if (failed_ || (at_ < text_.size() && peek() != '.' && peek() != '$')) return std::nullopt;
    return std::move(name_);
  }

 private:
  using Rule = void (RustV0Parser::*)();
  static constexpr std::size_t work_for_each_byte = 16;
  static constexpr int deepest_nesting = 200;

  class Nesting {
   public:
    explicit Nesting(RustV0Parser& parser) : parser_(parser) {
      if (++parser_.depth_ > deepest_nesting) parser_.failed_ = true;
    }
    ~Nesting() { --parser_.depth_; }
    Nesting(const Nesting&) = delete;
    Nesting& operator=(const Nesting&) = delete;

   private:
    RustV0Parser& parser_;
  };

  void spend(std::size_t work) {
    if (work > budget_) failed_ = true;
    budget_ -= std::min(work, budget_);
  }

  // After a failure every read gives a zero, which no rule accepts, so all rules return.
  [[nodiscard]] char peek() const { return failed_ || at_ >= text_.size() ? '\0' : text_[at_]; }

  char next() {
    const char c = peek();
    if (c == '\0') failed_ = true;
    spend(1);
    ++at_;
    return c;
  }

  bool accept(char c) { return peek() == c && next() == c; }
  bool at_end_of_list() { return failed_ || accept('E'); }

  void write(std::string_view text) {
    if (is_writing_) name_ += text;
  }

  // Reads past something that the name leaves out.
  void skip(Rule rule) {
    const bool was_writing = std::exchange(is_writing_, false);
    (this->*rule)();
    is_writing_ = was_writing;
  }

  // A number in base 62 ends in an underscore. The underscore alone is 0, and digits stand for their value plus 1.
  std::uint64_t number() {
    if (accept('_')) return 0;
    std::uint64_t value = 0;
    for (char c = next(); c != '_' && !failed_; c = next()) {
      const std::size_t digit =
          std::string_view("0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ").find(c);
      if (digit == npos) failed_ = true;
      value = value * 62 + digit;
    }
    return value + 1;
  }

  void skip_tagged_number(char tag) {
    if (accept(tag)) number();
  }

  // An identifier outside ASCII is marked with `u`. It stays in Punycode.
  std::string_view identifier() {
    skip_tagged_number('s');
    accept('u');
    std::size_t length = 0;
    if (!is_digit(peek())) failed_ = true;
    if (!accept('0')) {
      while (is_digit(peek()) && length <= text_.size()) length = length * 10 + static_cast<std::size_t>(next() - '0');
    }
    accept('_');
    spend(length);
    if (failed_ || length > text_.size() - at_) {
      failed_ = true;
      return {};
    }
    at_ += length;
    return text_.substr(at_ - length, length);
  }

  // A reference repeats what stands at an earlier offset. It need not be followed for text that is left out.
  void reference(Rule rule) {
    const std::size_t own_offset = at_ - 1;
    const std::uint64_t target = number();
    if (target >= own_offset) failed_ = true;
    if (failed_ || !is_writing_) return;
    const std::size_t resume = std::exchange(at_, static_cast<std::size_t>(target));
    (this->*rule)();
    at_ = resume;
  }

  void path() {
    const Nesting nesting(*this);
    switch (const char tag = next()) {
      case 'C': write(identifier()); break;
      case 'N': nested_path(); break;
      case 'M':
      case 'X':
      case 'Y': impl_path(tag); break;
      case 'I':
        path();
        while (!at_end_of_list()) skip(&RustV0Parser::generic_argument);
        break;
      case 'B': reference(&RustV0Parser::path); break;
      default: failed_ = true;
    }
  }

  // An upper-case namespace holds what the compiler made: C is for closures, and S is for shims.
  void nested_path() {
    const char name_space = next();
    path();
    const std::string_view name = identifier();
    if (name_space == 'C') write("::{closure}");
    if (is_upper(name_space) || name.empty()) return;
    write("::");
    write(name);
  }

  // M is an inherent impl, X is the impl of a trait, and Y is a trait's own definition.
  void impl_path(char tag) {
    if (tag != 'Y') {
      skip_tagged_number('s');
      skip(&RustV0Parser::path);
    }
    write("<");
    type();
    if (tag != 'M') {
      write(" as ");
      path();
    }
    write(">");
  }

  void generic_argument() {
    if (accept('L')) {
      number();
    } else if (accept('K')) {
      constant();
    } else {
      type();
    }
  }

  void type() {
    const Nesting nesting(*this);
    if (contains("CNMXYI", std::string(1, peek()))) {
      path();
      return;
    }
    switch (const char tag = next()) {
      case 'A':
      case 'S':
        write("[");
        type();
        if (tag == 'A') skip(&RustV0Parser::constant);
        write(tag == 'A' ? "; N]" : "]");
        break;
      case 'R':
      case 'Q':
        skip_tagged_number('L');
        write(tag == 'R' ? "&" : "&mut ");
        type();
        break;
      case 'P':
      case 'O':
        write(tag == 'P' ? "*const " : "*mut ");
        type();
        break;
      case 'T': type_list(); break;
      case 'F': function_type(); break;
      case 'D': trait_object(); break;
      case 'B': reference(&RustV0Parser::type); break;
      default: basic_type(tag);
    }
  }

  void basic_type(char tag) {
    const std::string_view name = is_lower(tag) ? rust_basic_types[static_cast<std::size_t>(tag - 'a')] : "";
    if (name.empty()) failed_ = true;
    write(name);
  }

  void type_list() {
    write("(");
    for (bool is_first = true; !at_end_of_list(); is_first = false) {
      if (!is_first) write(", ");
      type();
    }
    write(")");
  }

  // The layout is: bound lifetimes, `U` if unsafe, `K` and an ABI, the parameters, and the return type.
  void function_type() {
    skip_tagged_number('G');
    accept('U');
    if (accept('K') && !accept('C')) identifier();
    write("fn");
    type_list();
    skip(&RustV0Parser::type);
  }

  // The layout is: bound lifetimes, traits that each have their associated types after a `p`, and a lifetime.
  void trait_object() {
    skip_tagged_number('G');
    for (bool is_first = true; !at_end_of_list(); is_first = false) {
      write(is_first ? "dyn " : " + ");
      path();
      while (accept('p')) {
        identifier();
        skip(&RustV0Parser::generic_argument);
      }
    }
    skip_tagged_number('L');
  }

  // A constant is `p` for a placeholder, a reference, or a basic type with hexadecimal digits and an underscore.
  void constant() {
    if (accept('p')) return;
    if (accept('B')) {
      number();
      return;
    }
    accept('R');
    basic_type(next());
    while (!failed_ && next() != '_') {
    }
  }

  std::string_view text_;
  std::size_t at_ = 0;
  std::size_t budget_;
  int depth_ = 0;
  bool is_writing_ = true;
  bool failed_ = false;
  std::string name_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::optional<std::string> demangle_rust_v0(std::string_view symbol) {
  // macOS puts one more underscore before every symbol.
  if (!remove_prefix(symbol, "_R") && !remove_prefix(symbol, "__R")) return std::nullopt;
  return RustV0Parser(symbol).parse();
}

}  // namespace t2s::names
