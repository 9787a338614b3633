// Every distinct frame once. All text in here is valid UTF-8.
#pragma once

#include <string>
#include <string_view>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/base/intern_table.hpp"

namespace t2s {

enum class FrameKind : std::uint8_t {
  managed,  // .NET code
  jit,      // code that another runtime compiled
  native,
  system,  // native code that came with the operating system
  kernel,
  inlined,
  plain,   // from a format that does not say
  group,   // several functions under one name
  marker,  // stands for something other than code, such as [no stack], a thread or an allocated type
};

// A view of a frame's text, to add one or to read one.
struct Frame {
  std::string_view name;
  std::string_view signature;
  std::string_view module;
  FrameKind kind = FrameKind::plain;

  // module!name(signature). A name that starts with its module already is not given it twice.
  [[nodiscard]] std::string full_name() const;
  // An address that has no name: "module!?".
  [[nodiscard]] bool is_unnamed() const { return name.ends_with("!?"); }
};

namespace markers {
constexpr std::string_view no_stack = "[no stack]";
constexpr std::string_view truncated = "[truncated]";
constexpr std::string_view waiting = "[waiting]";
constexpr std::string_view small = "[small]";
constexpr std::string_view too_deep = "[too deep]";
}  // namespace markers

class FrameTable {
 public:
  FrameId intern(const Frame& frame);
  FrameId marker(std::string_view name) { return intern({name, {}, {}, FrameKind::marker}); }
  // An empty module is an unknown one.
  FrameId unnamed(std::string_view module, FrameKind kind);

  // The views last as long as the table.
  Frame operator[](FrameId frame) const;
  [[nodiscard]] std::size_t size() const { return entries_.size(); }

 private:
  struct Entry {
    StringId name;
    StringId signature;
    StringId module;
    FrameKind kind;

    [[nodiscard]] std::uint64_t hash() const {
      return hash_key(hash_key(index_of(name), index_of(signature)), index_of(module));
    }
    bool operator==(const Entry&) const = default;
  };
  StringId intern_text(std::string_view text);

  TextTable texts_;
  InternTable<Entry> entries_;
};

}  // namespace t2s
