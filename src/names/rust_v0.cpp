#include "trace2speedscope/names/rust_v0.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>

#include "name_syntax.hpp"
#include "trace2speedscope/base/format.hpp"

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
  // The text starts after `_R`, which is also where references count from. An exact name has generic arguments,
  // lifetimes and the numbers of closures.
  RustV0Parser(std::string_view text, bool is_exact, std::size_t budget)
      : text_(text), is_exact_(is_exact), budget_(budget) {}

  std::optional<std::string> parse() {
    value_path();
    // What may follow is the crate that instantiated the function, and a suffix of the linker.
    if (!failed_ && is_upper(peek())) skip(&RustV0Parser::path);
    if (failed_ || (at_ < text_.size() && peek() != '.' && peek() != '$')) return std::nullopt;
    return std::move(name_);
  }

 private:
  using Rule = void (RustV0Parser::*)();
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
    if (is_writing_ && is_exact_) spend(text.size());
  }

  void write_detail(std::string_view text) {
    if (is_exact_) write(text);
  }

  void detail(Rule rule) { is_exact_ ? (this->*rule)() : skip(rule); }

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

  // 0 if the tag is not there, and otherwise the number plus 1.
  std::uint64_t tagged_number(char tag) { return accept(tag) ? number() + 1 : 0; }

  // An identifier outside ASCII is marked with `u`. It stays in Punycode.
  std::string_view identifier() {
    tagged_number('s');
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

  // A function's own path has `::` before its generic arguments, and a type's does not.
  void value_path() { any_path(&RustV0Parser::value_path); }
  void path() { any_path(&RustV0Parser::path); }

  void any_path(Rule same) {
    const Nesting nesting(*this);
    switch (const char tag = next()) {
      case 'C': write(identifier()); break;
      case 'N': nested_path(same); break;
      case 'M':
      case 'X':
      case 'Y': impl_path(tag); break;
      case 'I':
        (this->*same)();
        write_detail(same == &RustV0Parser::value_path ? "::<" : "<");
        detail(&RustV0Parser::generic_arguments);
        write_detail(">");
        break;
      case 'B': reference(same); break;
      default: failed_ = true;
    }
  }

  // An upper-case namespace holds what the compiler made: C is for closures, and S is for shims.
  void nested_path(Rule outer) {
    const char name_space = next();
    (this->*outer)();
    const std::uint64_t which = tagged_number('s');
    const std::string_view name = identifier();
    if (is_upper(name_space) && is_exact_) {
      std::string_view kind(&name_space, 1);
      if (name_space == 'C') kind = "closure";
      if (name_space == 'S') kind = "shim";
      write(formatted("::{{{}{}{}#{}}}", kind, name.empty() ? "" : ":", name, which));
    } else if (name_space == 'C') {
      write("::{closure}");
    } else if (!is_upper(name_space) && !name.empty()) {
      write("::");
      write(name);
    }
  }

  // M is an inherent impl, X is the impl of a trait, and Y is a trait's own definition.
  void impl_path(char tag) {
    if (tag != 'Y') {
      tagged_number('s');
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

  // Returns how many items there were.
  std::size_t list(Rule item, std::string_view separator) {
    std::size_t count = 0;
    for (; !at_end_of_list(); ++count) {
      if (count > 0) write(separator);
      (this->*item)();
    }
    return count;
  }

  void generic_arguments() { list(&RustV0Parser::generic_argument, ", "); }

  void generic_argument() {
    if (accept('L')) {
      write(lifetime(number()));
    } else if (accept('K')) {
      constant();
    } else {
      type();
    }
  }

  // Lifetimes are counted from the innermost one that is bound, and 0 is one that was erased.
  [[nodiscard]] std::string lifetime(std::uint64_t index) const {
    constexpr std::uint64_t letters = 26;
    const std::uint64_t depth = bound_lifetimes_ - index;
    if (index == 0) return "'_";
    return depth < letters ? formatted("'{}", static_cast<char>('a' + depth)) : formatted("'_{}", depth);
  }

  void bind_lifetimes() {
    const std::uint64_t count = tagged_number('G');
    for (std::uint64_t index = 0; index < count && !failed_; ++index) {
      spend(1);
      ++bound_lifetimes_;
      write_detail(formatted("{}{}{}", index == 0 ? "for<" : ", ", lifetime(1), index + 1 == count ? "> " : ""));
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
        if (tag == 'A') {
          write(is_exact_ ? "; " : "; N");
          detail(&RustV0Parser::constant);
        }
        write("]");
        break;
      case 'R':
      case 'Q':
        write("&");
        if (const std::uint64_t index = tagged_number('L'); index > 1)
          write_detail(formatted("{} ", lifetime(index - 1)));
        if (tag == 'Q') write("mut ");
        type();
        break;
      case 'P':
      case 'O':
        write(tag == 'P' ? "*const " : "*mut ");
        type();
        break;
      case 'T':
        write("(");
        if (list(&RustV0Parser::type, ", ") == 1) write_detail(",");
        write(")");
        break;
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

  // The layout is: bound lifetimes, `U` if unsafe, `K` and an ABI, the parameters, and the return type.
  void function_type() {
    const std::uint64_t outer_lifetimes = bound_lifetimes_;
    bind_lifetimes();
    if (accept('U')) write_detail("unsafe ");
    if (accept('K')) write_detail(formatted("extern \"{}\" ", accept('C') ? "C" : replace_all(identifier(), "_", "-")));
    write("fn(");
    list(&RustV0Parser::type, ", ");
    write(")");
    if (!accept('u')) {
      write_detail(" -> ");
      detail(&RustV0Parser::type);
    }
    bound_lifetimes_ = outer_lifetimes;
  }

  // The layout is: bound lifetimes, traits, and a lifetime.
  void trait_object() {
    const std::uint64_t outer_lifetimes = bound_lifetimes_;
    write("dyn ");
    bind_lifetimes();
    list(&RustV0Parser::trait, " + ");
    bound_lifetimes_ = outer_lifetimes;
    if (const std::uint64_t index = tagged_number('L'); index > 1)
      write_detail(formatted(" + {}", lifetime(index - 1)));
  }

  // Associated types each follow a `p`, and are written among the generic arguments: `Fn<(u8,), Output = u8>`.
  void trait() {
    path();
    while (accept('p')) {
      const bool has_arguments = is_exact_ && is_writing_ && name_.ends_with('>');
      if (has_arguments) name_.pop_back();
      write_detail(formatted("{}{} = ", has_arguments ? ", " : "<", identifier()));
      detail(&RustV0Parser::generic_argument);
      write_detail(">");
    }
  }

  // A constant is `p` for a placeholder, a reference, or a basic type with hexadecimal digits and an underscore.
  void constant() {
    const Nesting nesting(*this);
    if (accept('p')) return write("_");
    if (accept('B')) return reference(&RustV0Parser::constant);
    accept('R');
    const char tag = next();
    if (!is_lower(tag) || rust_basic_types[static_cast<std::size_t>(tag - 'a')].empty()) failed_ = true;
    if (accept('n')) write("-");
    std::string digits;
    for (char c = next(); c != '_' && !failed_; c = next()) digits += c;
    const std::optional<std::uint64_t> value = parse_integer<std::uint64_t>(digits, 16);
    if (!value) return write(formatted("0x{}", digits));
    if (tag == 'b') return write(*value == 0 ? "false" : "true");
    if (tag != 'c') return write(std::to_string(*value));
    write(*value > ' ' && *value < '~' ? formatted("'{}'", static_cast<char>(*value))
                                       : formatted("'\\u{{{:x}}}'", *value));
  }

  std::string_view text_;
  bool is_exact_;
  std::size_t at_ = 0;
  std::size_t budget_;
  int depth_ = 0;
  std::uint64_t bound_lifetimes_ = 0;
  bool is_writing_ = true;
  bool failed_ = false;
  std::string name_;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::optional<std::string> demangle_rust_v0(std::string_view symbol) {
  // macOS puts one more underscore before every symbol.
  if (!remove_prefix(symbol, "_R") && !remove_prefix(symbol, "__R")) return std::nullopt;
  constexpr std::size_t work_for_each_byte = 16;
  return RustV0Parser(symbol, false, symbol.size() * work_for_each_byte).parse();
}

std::optional<std::string> spell_rust_v0(std::string_view symbol, std::size_t most_work) {
  return remove_prefix(symbol, "_R") ? RustV0Parser(symbol, true, most_work).parse() : std::nullopt;
}

}  // namespace t2s::names
