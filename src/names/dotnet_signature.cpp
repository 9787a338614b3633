#include "dotnet_signature.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <utility>
#include <vector>

#include "dotnet_generated.hpp"
#include "name_syntax.hpp"

namespace t2s::names {
namespace {

struct BuiltInType {
  std::string_view csharp;
  std::string_view in_events;
  std::string_view in_system_namespace;
  std::string_view in_mono{};
};

constexpr std::array<BuiltInType, 18> built_in_types{{
    {"bool", "bool", "Boolean"},
    {"char", "wchar", "Char"},
    {"sbyte", "int8", "SByte"},
    {"byte", "unsigned int8", "Byte"},
    {"short", "int16", "Int16"},
    {"ushort", "unsigned int16", "UInt16", "uint16"},
    {"int", "int32", "Int32"},
    {"uint", "unsigned int32", "UInt32"},
    {"long", "int64", "Int64"},
    {"ulong", "unsigned int64", "UInt64"},
    {"nint", "native int", "IntPtr", "intptr"},
    {"nuint", "unsigned int", "UIntPtr", "uintptr"},
    {"float", "float32", "Single", "single"},
    {"double", "float64", "Double"},
    {"decimal", "decimal", "Decimal"},
    {"string", "string", "String"},
    {"object", "object", "Object"},
    {"void", "void", "Void"},
}};

// Converts the type of one parameter, from left to right.
class TypeConverter {
 public:
  TypeConverter(std::string_view type, SignatureContext context) : rest_(type), context_(context) {}

  std::string convert() {
    while (!rest_.empty()) {
      if (remove_prefix(rest_, "class ") || remove_prefix(rest_, "value class ")) continue;
      if (remove_prefix(rest_, "required_modifier ") || remove_prefix(rest_, "optional_modifier ")) {
        take_type_name();
        remove_prefix(rest_, " ");
      } else if (remove_prefix(rest_, "pMT: ")) {
        take_type_name();
        text_ += '?';
      } else if (remove_prefix(rest_, "fnptr ")) {
        text_ += "delegate* ";
      } else if (rest_.starts_with('!')) {
        convert_type_parameter();
      } else if (is_identifier_character(rest_.front()) || starts_generated_name()) {
        convert_named_type();
      } else {
        convert_punctuation();
      }
    }
    return std::move(text_);
  }

 private:
  // After a type, a `<` opens its arguments. Anywhere else it starts a name that the compiler made.
  [[nodiscard]] bool starts_generated_name() const {
    return rest_.starts_with('<') && (text_.empty() || contains("<(. ", {&text_.back(), 1}));
  }

  std::string_view take_type_name() {
    std::size_t end = starts_generated_name() ? after_brackets(rest_, 0) : 0;
    if (rest_.starts_with("unsigned int") || rest_.starts_with("native int")) end = rest_.find(' ') + 1;
    while (end < rest_.size() && (is_identifier_character(rest_[end]) || contains(".`$@", rest_.substr(end, 1)))) ++end;
    const std::string_view name = rest_.substr(0, end);
    rest_.remove_prefix(end);
    return name;
  }

  // `!0` is the first type parameter of the type, and `!!0` is the first of the method.
  void convert_type_parameter() {
    const bool is_of_method = remove_prefix(rest_, "!!");
    if (!is_of_method) rest_.remove_prefix(1);
    const std::size_t index = parse_integer<std::uint16_t>(take_type_name()).value_or(0);
    text_ += is_of_method ? 'U' : 'T';
    if (index > 0 || (!is_of_method && context_.type_parameters > 1)) text_ += std::to_string(index + 1);
  }

  void convert_named_type() {
    std::string_view name = take_type_name();
    name = name.substr(0, name.find('`'));
    std::string_view bare = name;
    remove_prefix(bare, "System.");
    if ((bare == "Nullable" || bare == "ValueTuple") && remove_prefix(rest_, "<")) {
      if (bare == "ValueTuple") text_ += '(';
      closers_ += bare == "ValueTuple" ? ')' : '?';
      return;
    }
    const auto built_in = std::find_if(built_in_types.begin(), built_in_types.end(), [&](const BuiltInType& type) {
      return name == type.in_events || bare == type.in_system_namespace || (!name.empty() && name == type.in_mono);
    });
    if (built_in != built_in_types.end()) {
      text_ += built_in->csharp;
    } else if (name == "int" && context_.is_from_runtime_events) {
      text_ += "nint";
    } else {
      const GeneratedName generated = parse_generated_name(name);
      const bool has_name =
          generated.kind == GeneratedName::Kind::file_local || generated.kind == GeneratedName::Kind::renamed;
      if (has_name) name = generated.name;
      text_ += has_name || generated.kind == GeneratedName::Kind::none ? name : "?";
    }
  }

  void convert_punctuation() {
    char c = rest_.front();
    rest_.remove_prefix(1);
    if (c == '<') closers_ += '>';
    if (c == '>' && !closers_.empty()) {
      c = closers_.back();
      closers_.pop_back();
    }
    text_ += c == '+' || c == '/' ? '.' : c;
    const bool is_array_rank = rest_.starts_with(',') || rest_.starts_with(']');
    if (c == ',' && !is_array_rank && !rest_.starts_with(' ')) text_ += ' ';
  }

  std::string_view rest_;
  SignatureContext context_;
  std::string text_;
  // What to write for the `>` of each list of type arguments that is still open.
  std::string closers_;
};

}  // namespace

std::string type_parameter_list(std::size_t count) {
  // The count comes from the trace, and two digits must not stand for a long text.
  constexpr std::size_t most_listed = 4;
  if (count == 0) return "";
  if (count == 1) return "<T>";
  if (count > most_listed) return "<T1…T" + std::to_string(count) + ">";
  std::string list = "<T1";
  for (std::size_t number = 2; number <= count; ++number) list += ", T" + std::to_string(number);
  return list + ">";
}

std::string csharp_signature(std::string_view signature, SignatureContext context) {
  if (!remove_prefix(signature, "(")) return "";
  remove_suffix(signature, ")");
  std::string converted = "(";
  for (std::string_view parameter : split_list(signature)) {
    // The compiler passes the variables that a local function captures as one more parameter.
    if (contains(parameter, "<>c__DisplayClass") && parameter.ends_with('&')) continue;
    if (converted.size() > 1) converted += ", ";
    if (remove_suffix(parameter, "&") || remove_suffix(parameter, " ByRef")) converted += "ref ";
    converted += TypeConverter(parameter, context).convert();
  }
  return converted + ")";
}

}  // namespace t2s::names
