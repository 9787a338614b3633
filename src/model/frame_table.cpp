#include "trace2speedscope/model/frame_table.hpp"

#include <algorithm>
#include <string>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/limits.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s {
namespace {

std::uint64_t both(std::uint32_t high, std::uint32_t low) { return std::uint64_t{high} << 32 | low; }

}  // namespace

std::uint64_t FrameTable::Module::hash() const {
  return hash_key(both(index_of(name), index_of(path)), index_of(build_id));
}

std::uint64_t FrameTable::Function::hash() const {
  const std::uint64_t of_names = hash_key(both(index_of(name), index_of(signature)), both(index_of(overload), module));
  return hash_key(hash_key(of_names, index_of(file)), both(first_line, column));
}

std::uint64_t FrameTable::Location::hash() const { return hash_key(both(index_of(function), index_of(file)), line); }

FrameId FrameTable::intern(const Frame& frame) {
  const std::uint32_t module =
      modules_.intern({intern_text(frame.module), intern_text(frame.module_path), intern_text(frame.build_id)});
  const std::uint32_t function =
      functions_.intern({intern_text(frame.name), intern_text(frame.signature), intern_text(frame.overload), module,
                         intern_text(frame.file), frame.first_line, frame.column, frame.kind, frame.marker,
                         frame.has_name, frame.name_has_module});
  if (function == origins_.size()) origins_.push_back(frame.origin);
  has_lines_ = has_lines_ || frame.line != 0;
  return id_at<FrameId>(
      locations_.intern({id_at<FunctionId>(function), intern_text(frame.line_file), frame.line, frame.inlined}));
}

FrameId FrameTable::unnamed(std::string_view module, FrameKind kind, std::string_view module_path) {
  if (module.empty()) module = unknown_module;
  const std::string name = std::string(module) + "!?";
  return intern({.name = name,
                 .module = module,
                 .kind = kind,
                 .has_name = false,
                 .name_has_module = true,
                 .module_path = module_path});
}

Frame FrameTable::operator[](FrameId frame) const {
  const Location& location = locations_[index_of(frame)];
  const Function& function = functions_[index_of(location.function)];
  const Module& module = modules_[function.module];
  return {.name = text(function.name),
          .signature = text(function.signature),
          .module = text(module.name),
          .kind = function.kind,
          .marker = function.marker,
          .has_name = function.has_name,
          .name_has_module = function.name_has_module,
          .overload = text(function.overload),
          .file = text(function.file),
          .first_line = function.first_line,
          .column = function.column,
          .origin = origins_[index_of(location.function)],
          .module_path = text(module.path),
          .build_id = text(module.build_id),
          .line_file = text(location.file),
          .line = location.line,
          .inlined = location.inlined};
}

StringId FrameTable::intern_text(std::string_view text) {
  if (text.empty()) return StringId::empty;
  if (text.size() > limits::name_bytes) {
    throw Error(formatted("a name of {} bytes is over the limit of {}", text.size(), limits::name_bytes));
  }
  const bool is_ascii = std::all_of(text.begin(), text.end(), [](char c) { return (c & 0x80) == 0; });
  return id_at<StringId>(is_ascii ? texts_.intern(text) : texts_.intern(valid_utf8(text)));
}

}  // namespace t2s
