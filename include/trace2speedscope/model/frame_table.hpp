// Every distinct module, function and location once. A stack holds locations, and a FrameId is the index of one. All
// text in here is valid UTF-8.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/model/frame.hpp"

namespace t2s {

enum class FunctionId : std::uint32_t {};

class FrameTable {
 public:
  FrameTable() { texts_.intern({}); }

  FrameId intern(const Frame& frame);
  FrameId marker(Marker marker) { return this->marker(marker, marker_name(marker)); }
  FrameId marker(Marker marker, std::string_view name) { return intern({name, {}, {}, FrameKind::marker, marker}); }
  // An address that no symbol covers. An empty module is an unknown one.
  FrameId unnamed(std::string_view module, FrameKind kind, std::string_view module_path = {});

  // The views last as long as the table.
  Frame operator[](FrameId frame) const;
  [[nodiscard]] std::size_t size() const { return locations_.size(); }

  // These answer without gathering a whole Frame, for loops over stacks.
  [[nodiscard]] FunctionId function_of(FrameId frame) const { return locations_[index_of(frame)].function; }
  [[nodiscard]] Marker marker_of(FrameId frame) const { return functions_[index_of(function_of(frame))].marker; }
  [[nodiscard]] std::size_t function_count() const { return functions_.size(); }
  // Whether any location has a line.
  [[nodiscard]] bool has_lines() const { return has_lines_; }

  // An origin is a judgement, and no part of a function's identity.
  void set_origin(FunctionId function, Origin origin) { origins_[index_of(function)] = origin; }

 private:
  struct Module {
    StringId name;
    StringId path;
    StringId build_id;

    [[nodiscard]] std::uint64_t hash() const;
    bool operator==(const Module&) const = default;
  };
  struct Function {
    StringId name;
    StringId signature;
    StringId overload;
    std::uint32_t module;
    StringId file;
    std::uint32_t first_line;
    std::uint32_t column;
    FrameKind kind;
    Marker marker;
    bool has_name;
    bool name_has_module;

    [[nodiscard]] std::uint64_t hash() const;
    bool operator==(const Function&) const = default;
  };
  struct Location {
    FunctionId function;
    StringId file;
    std::uint32_t line;
    bool inlined;

    [[nodiscard]] std::uint64_t hash() const;
    bool operator==(const Location&) const = default;
  };

  StringId intern_text(std::string_view text);
  [[nodiscard]] std::string_view text(StringId id) const { return texts_[index_of(id)]; }

  TextTable texts_;
  InternTable<Module> modules_;
  InternTable<Function> functions_;
  InternTable<Location> locations_;
  std::vector<std::optional<Origin>> origins_;  // by function
  bool has_lines_ = false;
};

}  // namespace t2s
