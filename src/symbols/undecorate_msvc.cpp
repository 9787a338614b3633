// Recovers the qualified name from one of Microsoft's decorated names. Types are read only as far as template arguments
// need them, and anything unfamiliar leaves the name as it was.
#include "trace2speedscope/symbols/undecorate_msvc.hpp"

#include <algorithm>
#include <cstdint>
#include <optional>
#include <utility>
#include <vector>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// Each table lists entries of the form code=text, divided by semicolons.
constexpr std::string_view operators =
    "2= new;3= delete;4==;5=>>;6=<<;7=!;8===;9=!=;A=[];C=->;D=*;E=++;F=--;G=-;H=+;I=&;J=->*;K=/;L=%;M=<;N=<=;O=>;"
    "P=>=;Q=,;R=();S=~;T=^;U=|;V=&&;W=||;X=*=;Y=+=;Z=-=;_0=/=;_1=%=;_2=>>=;_3=<<=;_4=&=;_5=|=;_6=^=;_U= new[];"
    "_V= delete[]";
constexpr std::string_view helpers =
    "_D=`vbase dtor';_E=`vector deleting dtor';_F=`default ctor closure';_G=`scalar deleting dtor';"
    "_H=`vector ctor iterator';_I=`vector dtor iterator';_L=`eh vector ctor iterator';_M=`eh vector dtor iterator'";
constexpr std::string_view simple_types =
    "C=signed char;D=char;E=unsigned char;F=short;G=unsigned short;H=int;I=unsigned int;J=long;K=unsigned long;M=float;"
    "N=double;O=long double;X=void;_J=__int64;_K=unsigned "
    "__int64;_N=bool;_Q=char8_t;_S=char16_t;_U=char32_t;_W=wchar_t;"
    "$$T=std::nullptr_t";
constexpr std::string_view named_types = "T=union ;U=struct ;V=class ;W4=enum ";
constexpr std::string_view indirections = "P=*;Q=*const;A=&;$$Q=&&";
constexpr std::string_view qualifiers = "A=;B= const;C= volatile;D= const volatile";

// The grammar nests, and the depth is bounded.
// NOLINTBEGIN(misc-no-recursion)
class Undecorator {
 public:
  struct Unfamiliar {};

  explicit Undecorator(std::string_view text) : rest_(text) {}

  std::string function_name() {
    const bool is_template = remove_prefix(rest_, "?$");
    std::vector<std::string> outer_names = is_template ? std::exchange(names_, {}) : names_;
    const bool is_constructor = remove_prefix(rest_, "?0");
    const bool is_destructor = !is_constructor && remove_prefix(rest_, "?1");
    std::string name = is_constructor || is_destructor ? "" : own_name();
    if (is_template) {
      name += template_arguments();
      names_ = std::move(outer_names);
    }
    const std::vector<std::string> owners = scopes();
    if (is_constructor || is_destructor) {
      if (owners.empty()) throw Unfamiliar{};
      name = (is_destructor ? "~" : "") + owners.front() + name;
    }
    return qualified(owners, std::move(name));
  }

 private:
  std::optional<std::string_view> take_listed(std::string_view table) {
    while (!table.empty()) {
      std::string_view entry = take_until(table, ';');
      if (remove_prefix(rest_, take_until(entry, '='))) return entry;
    }
    return std::nullopt;
  }

  std::string required(std::string_view table) {
    if (const auto found = take_listed(table)) return std::string(*found);
    throw Unfamiliar{};
  }

  std::string own_name() {
    if (!remove_prefix(rest_, "?")) return plain_name();
    const auto sign = take_listed(operators);
    return sign ? "operator" + std::string(*sign) : required(helpers);
  }

  // The first ten distinct names can be repeated by a digit.
  std::string remember(std::string name) {
    constexpr std::size_t longest = 4096;
    if (name.size() > longest) throw Unfamiliar{};
    if (names_.size() < 10 && std::find(names_.begin(), names_.end(), name) == names_.end()) names_.push_back(name);
    return name;
  }

  std::string plain_name() {
    if (rest_.starts_with('@') || rest_.starts_with('?') || !contains(rest_, "@")) throw Unfamiliar{};
    return remember(std::string(take_until(rest_, '@')));
  }

  std::string scope() {
    if (!rest_.empty() && is_digit(rest_.front())) {
      const auto index = static_cast<std::size_t>(rest_.front() - '0');
      rest_.remove_prefix(1);
      if (index >= names_.size()) throw Unfamiliar{};
      return names_[index];
    }
    if (remove_prefix(rest_, "?$")) {
      std::vector<std::string> outer_names = std::exchange(names_, {});
      std::string name = plain_name();
      name += template_arguments();
      names_ = std::move(outer_names);
      return remember(std::move(name));
    }
    if (!remove_prefix(rest_, "?A")) return plain_name();
    take_until(rest_, '@');
    return remember("`anonymous namespace'");
  }

  // The innermost scope comes first.
  std::vector<std::string> scopes() {
    std::vector<std::string> found;
    while (!remove_prefix(rest_, "@")) found.push_back(scope());
    return found;
  }

  static std::string qualified(const std::vector<std::string>& owners, std::string name) {
    for (const std::string& owner : owners) name.insert(0, owner + "::");
    return name;
  }

  std::string template_arguments() {
    std::vector<std::string> arguments;
    while (!remove_prefix(rest_, "@")) {
      if (remove_prefix(rest_, "$$V") || remove_prefix(rest_, "$$Z") || remove_prefix(rest_, "$S")) continue;
      arguments.push_back(remove_prefix(rest_, "$0") ? number() : type());
    }
    return formatted("<{}>", join(arguments, ", "));
  }

  // One digit stands for 1 to 10; any other number is hexadecimal, in the letters A to P.
  std::string number() {
    const std::string sign = remove_prefix(rest_, "?") ? "-" : "";
    std::uint64_t value = 0;
    if (!rest_.empty() && is_digit(rest_.front())) {
      value = static_cast<std::uint64_t>(rest_.front() - '0') + 1;
      rest_.remove_prefix(1);
    } else {
      for (const char digit : take_until(rest_, '@')) value = value * 16 + static_cast<std::uint64_t>(digit - 'A');
    }
    return sign + std::to_string(value);
  }

  std::string type() {
    constexpr int most_types = 200;
    if (++types_read_ > most_types) throw Unfamiliar{};
    if (const auto simple = take_listed(simple_types)) return std::string(*simple);
    if (const auto keyword = take_listed(named_types)) {
      std::string name = scope();
      return std::string(*keyword) + qualified(scopes(), std::move(name));
    }
    const std::string indirection = remove_prefix(rest_, "$$C") ? "" : required(indirections);
    remove_prefix(rest_, "E");
    const std::string qualifier = required(qualifiers);
    const std::string target = type() + qualifier;
    return target + (indirection.empty() || target.ends_with('*') ? "" : " ") + indirection;
  }

  std::string_view rest_;
  std::vector<std::string> names_;
  int types_read_ = 0;
};
// NOLINTEND(misc-no-recursion)

}  // namespace

std::string undecorate_msvc(std::string_view symbol) {
  constexpr std::size_t longest = 4096;
  if (symbol.starts_with('?') && symbol.size() <= longest) {
    try {
      return Undecorator(symbol.substr(1)).function_name();
    } catch (const Undecorator::Unfamiliar&) {
      return std::string(symbol);
    }
  }
  // The calling conventions of x86: _name@4 and @name@4.
  const std::size_t at = symbol.rfind('@');
  const bool has_size = at != npos && at > 1 && parse_integer<std::uint32_t>(symbol.substr(at + 1));
  return std::string(has_size && (symbol[0] == '_' || symbol[0] == '@') ? symbol.substr(1, at - 1) : symbol);
}

}  // namespace t2s
