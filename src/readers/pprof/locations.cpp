#include "locations.hpp"

#include <re2/re2.h>

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <tuple>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/readers/text_formats.hpp"
#include "trace2speedscope/symbols/elf_symbolizer.hpp"

namespace t2s::pprof {
namespace {

// Some agents write -1 for a line that they do not know.
std::uint32_t line_number(std::uint64_t value) { return value <= UINT32_MAX ? static_cast<std::uint32_t>(value) : 0; }

// Agents for Node.js pass V8's states on as functions, some in the form "file:name:line".
Marker state_of_v8(std::string_view name) {
  if (remove_prefix(name, ":") && !remove_suffix(name, ":0")) return Marker::none;
  if (name == "(idle)") return Marker::idle;
  return name == "(garbage collector)" ? Marker::gc : Marker::none;
}

CodeModule module_of(const Mapping& mapping, const Tables& tables, bool wants_lines) {
  const std::string_view path = tables.text(mapping.path);
  CodeModule module{.name = std::string(base_name(path)),
                    .path = std::string(path),
                    .build_id = to_lower(tables.text(mapping.build_id)),
                    .is_elf = true,
                    .shows_inlined_calls = true,
                    .wants_lines = wants_lines};
  if (path.starts_with("[kernel.kallsyms]")) {
    module.name = "kernel.kallsyms";
    module.path = "[kernel.kallsyms]";
    module.kind = FrameKind::kernel;
  } else if (path == "[vdso]") {
    module.name = "vdso";
    module.kind = FrameKind::system;
  } else if ((path.starts_with("/usr/lib") || path.starts_with("/lib")) && contains(module.name, ".so")) {
    module.kind = FrameKind::system;
  }
  return module;
}

// drop_frames and keep_frames have to match the whole of a name, without its parameters.
class DroppedNames {
 public:
  DroppedNames(const Tables& tables, Diagnostics& diagnostics) {
    if (tables.text(tables.drop_frames).empty()) return;
    drop_.emplace(std::string(tables.text(tables.drop_frames)), RE2::Quiet);
    keep_.emplace(std::string(tables.text(tables.keep_frames)), RE2::Quiet);
    if (drop_->ok() && keep_->ok()) return;
    diagnostics.warn("its drop_frames or keep_frames is no regular expression, so all frames are kept");
    drop_.reset();
  }

  // Matching takes up to the product of the lengths of the name and the expressions, which `budget` bounds.
  bool has(std::string_view name, Budget& budget) {
    if (!drop_ || !keep_) return false;
    const auto [known, is_new] = answers_.try_emplace(name);
    if (!is_new) return known->second;
    constexpr std::uint64_t steps_in_a_byte = 64;
    budget.spend(name.size() * static_cast<std::uint64_t>(drop_->ProgramSize() + keep_->ProgramSize()) /
                 steps_in_a_byte);
    remove_prefix(name, ".");
    std::size_t end = name.find('(');
    while (end != npos && (name.substr(end).starts_with("(anonymous namespace)") ||
                           (name.substr(0, end).ends_with("operator") && name.substr(end).starts_with("()"))))
      end = name.find('(', end + 1);
    const re2::StringPiece bare(name.data(), std::min(end, name.size()));
    return known->second = !bare.empty() && RE2::FullMatch(bare, *drop_) && !RE2::FullMatch(bare, *keep_);
  }

 private:
  std::optional<RE2> drop_;
  std::optional<RE2> keep_;
  std::map<std::string_view, bool> answers_;
};

class LocationNamer {
 public:
  LocationNamer(const Tables& tables, Budget& budget, ReadContext& context)
      : tables_(tables),
        budget_(budget),
        context_(context),
        frames_(context.source.frames),
        is_own_(!tables.own_comments().empty()),
        dropped_(tables, context.diagnostics) {
    for (const Mapping& mapping : tables.mappings.rows()) {
      budget.spend(2 * tables.text(mapping.path).size() + tables.text(mapping.build_id).size());
      modules_.push_back(module_of(mapping, tables, context.options.needs.lines));
    }
    if (ElfFiles* files = context.options.elf_files) {
      files->accept_files_by_name();
      symbolizer_.emplace(*files, context.options.needs.readable, context.diagnostics);
    }
  }

  Locations name_all() && {
    load_symbols();
    for (const Location& location : tables_.locations.rows()) {
      const std::size_t first = named_.frames.size();
      if (has_names(location)) {
        for (std::size_t index = location.lines.size(); index-- > 0;)
          add_line(location, location.lines[index], index + 1 < location.lines.size());
      } else {
        add_address(location);
      }
      named_.chains.push_back(chain_from(first));
    }
    report();
    return std::move(named_);
  }

 private:
  [[nodiscard]] const CodeModule& module_at(const Location& location) const {
    const std::optional<std::size_t> position = tables_.mappings.position_of(location.mapping);
    return position ? modules_[*position] : no_module_;
  }

  [[nodiscard]] std::string_view name_of(const Line& line) const {
    const Function* function = tables_.functions.find(line.function);
    if (function == nullptr) return {};
    return tables_.text(tables_.text(function->name).empty() ? function->system_name : function->name);
  }

  bool has_names(const Location& location) {
    bool has_any = false;
    for (const Line& line : location.lines) {
      has_any = has_any || !name_of(line).empty();
      const Function* function = tables_.functions.find(line.function);
      const bool is_lost = function == nullptr ? line.function != 0
                                               : !tables_.has_text(function->name) || !tables_.has_text(function->file);
      if (is_lost) lost_functions_.insert(line.function);
    }
    return has_any;
  }

  void load_symbols() {
    std::set<const CodeModule*> modules;
    for (const Location& location : tables_.locations.rows()) {
      if (!has_names(location) && !module_at(location).build_id.empty()) modules.insert(&module_at(location));
    }
    if (symbolizer_) symbolizer_->load(std::vector(modules.begin(), modules.end()));
  }

  void add(const Frame& frame) {
    budget_.spend(frame.name.size() + frame.file.size() + frame.line_file.size() + frame.module_path.size() +
                  frame.build_id.size());
    named_.frames.push_back(frames_.intern(frame));
  }

  void add_line(const Location& location, const Line& line, bool inlined) {
    const CodeModule& module = module_at(location);
    const Function* function = tables_.functions.find(line.function);
    if (function == nullptr || name_of(line).empty()) return add(frames_[frames_.unnamed(module.name, module.kind)]);
    if (const Marker state = state_of_v8(name_of(line)); state != Marker::none)
      return named_.frames.push_back(frames_.marker(state));
    Frame frame = imported_frame(name_of(line), module.name);
    if (frame.kind == FrameKind::marker) return add(frame);
    if (frame.name.starts_with("_Z")) {
      const DemangledName& name = demangled(frame.name);
      frame.name = name.name;
      frame.overload = name.parameters;
    }
    // The format does not say what runs the code, and the mapping of a script's function may be its interpreter.
    if (module.kind != FrameKind::native) frame.kind = module.kind;
    frame.file = tables_.text(function->file);
    frame.first_line = line_number(function->first_line);
    frame.inlined = inlined;
    if (context_.options.needs.lines) frame.line = line_number(line.line);
    if (is_own_) restore_files(frame);
    add(frame);
  }

  // Our writer puts the module where it knows no file, and lists a function once for each file that its lines are in.
  void restore_files(Frame& frame) {
    if (frame.file == frame.module) frame.file = {};
    if (frame.first_line == 0) return;
    const std::string_view first =
        first_files_.try_emplace({frame.name, frame.module, frame.first_line}, frame.file).first->second;
    if (first != frame.file && frame.line != 0) frame.line_file = frame.file;
    frame.file = first;
  }

  const DemangledName& demangled(std::string_view symbol) {
    const auto [known, is_new] = demangled_.try_emplace(symbol);
    if (is_new) known->second = demangler_.demangle_as_perf(symbol);
    return known->second;
  }

  // A caller's address is already inside its call instruction, so it is looked up as it is.
  void add_address(const Location& location) {
    const CodeModule& module = module_at(location);
    const Mapping* mapping = tables_.mappings.find(location.mapping);
    calls_.clear();
    if (symbolizer_ && mapping != nullptr && location.address >= mapping->start) {
      const std::uint64_t offset = location.address - mapping->start + mapping->file_offset;
      symbolizer_->symbolize(module, {module.kind == FrameKind::kernel ? location.address : offset}, calls_);
    }
    if (calls_.empty()) calls_.push_back(frames_[frames_.unnamed(module.name, module.kind)]);
    for (Frame& frame : calls_) {
      if (!module.name.empty()) frame.module = module.name;
      frame.module_path = module.path;
      frame.build_id = module.build_id;
      if (frame.kind == FrameKind::native) frame.kind = module.kind;
      add(frame);
    }
  }

  Chain chain_from(std::size_t first) {
    Chain chain{first, static_cast<std::uint32_t>(named_.frames.size() - first)};
    for (std::uint32_t depth = 0; tables_.drop_frames != 0 && depth < chain.size; ++depth) {
      const Frame frame = frames_[named_.frames[first + depth]];
      if (!frame.has_name || !dropped_.has(frame.name, budget_)) continue;
      return depth == 0 ? Chain{first, chain.size, Chain::Dropped::all} : Chain{first, depth, Chain::Dropped::callees};
    }
    return chain;
  }

  void report() {
    if (lost_functions_.empty()) return;
    context_.diagnostics.damage(formatted("the name or the file of {} is missing; the first has the id {}",
                                          format_count(lost_functions_.size(), "function"), *lost_functions_.begin()));
  }

  const Tables& tables_;
  Budget& budget_;
  ReadContext& context_;
  FrameTable& frames_;
  bool is_own_;
  DroppedNames dropped_;
  std::vector<CodeModule> modules_;  // in the order of Tables::mappings
  CodeModule no_module_;
  std::optional<ElfSymbolizer> symbolizer_;
  Demangler demangler_;
  std::map<std::string_view, DemangledName> demangled_;
  std::map<std::tuple<std::string_view, std::string_view, std::uint32_t>, std::string_view> first_files_;
  std::vector<Frame> calls_;
  std::set<std::uint64_t> lost_functions_;
  Locations named_;
};

}  // namespace

Locations name_locations(const Tables& tables, Budget& budget, ReadContext& context) {
  return LocationNamer(tables, budget, context).name_all();
}

}  // namespace t2s::pprof
