// libdw's own search for an address walks its whole unit each time, and needs .debug_aranges, which clang does not
// write. So there are three indexes here, each made when an address first needs it: of the units, of one unit's
// functions, and of one function's inlined calls.
#include "debug_info.hpp"

#ifdef T2S_HAS_DWARF
#include <algorithm>
#include <optional>
#include <string>
#include <unordered_map>
#include <utility>

#include "dwarf_entries.hpp"
#include "dwarf_image.hpp"
#include "dwarf_scopes.hpp"
#include "elf_places.hpp"
#include "range_index.hpp"

namespace t2s::elf {
namespace {

DwarfImage image_for_calls(const ElfFile& file, bool with_lines) {
  std::vector<std::string_view> names{".debug_info",     ".debug_abbrev", ".debug_str",    ".debug_str_offsets",
                                      ".debug_line_str", ".debug_addr",   ".debug_ranges", ".debug_rnglists"};
  if (with_lines) names.emplace_back(".debug_line");
  return {file, names};
}

bool has_scopes(Dwarf_Die& unit) {
  // Older versions of dwarf.h lack these two.
  constexpr int cpp17 = 0x2A;
  constexpr int cpp20 = 0x2B;
  const int language = dwarf_srclang(&unit);
  return language == DW_LANG_C_plus_plus || language == DW_LANG_C_plus_plus_03 || language == DW_LANG_C_plus_plus_11 ||
         language == DW_LANG_C_plus_plus_14 || language == cpp17 || language == cpp20 || language == DW_LANG_Rust;
}

class DwarfCalls : public DebugInfo {
 public:
  DwarfCalls(const ElfFile& file, const ElfFile* shared, bool with_lines)
      : with_lines_(with_lines), image_(image_for_calls(file, with_lines)) {
    if (shared != nullptr) dwarf_setalt(image_.dwarf(), shared_.emplace(image_for_calls(*shared, with_lines)).dwarf());
    for (const Section& section : file.sections()) {
      if (section.is_loaded() && section.is_code()) lowest_code_ = std::min(lowest_code_, section.address);
    }
    index_units();
  }

  void append_calls(std::uint64_t address, CallDetail detail, std::vector<SourceCall>& calls) override {
    const std::optional<std::size_t> unit_index = unit_index_.find(address);
    if (!unit_index) return;
    Unit& unit = units_[*unit_index];
    const std::size_t first = calls.size();
    // Each function stands at the line of its call to the next, and the innermost at that of the address.
    SourceCall place = with_lines_ ? line_at(unit, address) : SourceCall{};
    Function* function = function_at(unit, address);
    if (function == nullptr) return calls.push_back(place);
    if (function->calls.empty()) index_calls(*function);
    for (std::size_t index = function->call_index.find(address).value_or(0);; index = function->calls[index].caller) {
      Call& call = function->calls[index];
      if (!call.described) describe(call);
      SourceCall& added = calls.emplace_back(call.function);
      added.line_file = place.line_file;
      added.line = place.line;
      if (detail.scopes && index != 0 && call.is_bare && has_scopes(unit.entry)) {
        const DwarfScopes::Scopes& scopes = scopes_.of(call.entry);
        added.outer_function = scopes.outer_function;
        added.scopes = scopes.path;
      }
      if (index == 0) break;
      place = call.function;
    }
    std::reverse(calls.begin() + static_cast<std::ptrdiff_t>(first), calls.end());
  }
  [[nodiscard]] bool is_split() const override { return is_split_; }

 private:
  using Ranges = std::vector<RangeIndex::Range>;
  struct Call {
    Dwarf_Die entry{};
    std::size_t caller = 0;
    bool described = false;
    bool is_bare = false;
    SourceCall function{};  // with the line that it is called from
  };
  struct Function {
    Dwarf_Die entry{};
    std::vector<Call> calls{};  // itself first, and each caller before its callees
    RangeIndex call_index{};
  };
  // How thoroughly a unit's functions were looked for.
  enum class Search : std::uint8_t { none, namespaces, everywhere };
  struct Unit {
    Dwarf_Die entry{};
    Search searched = Search::none;
    std::vector<Function> functions{};
    RangeIndex function_index{};
  };

  // Returns whether the entry has any code. A linker leaves the entries of code that it dropped, at or near address 0.
  bool append_ranges(Dwarf_Die& entry, std::size_t id, Ranges& ranges) {
    const std::size_t before = ranges.size();
    Dwarf_Addr base = 0;
    Dwarf_Addr start = 0;
    Dwarf_Addr end = 0;
    std::ptrdiff_t next = 0;
    while ((next = dwarf_ranges(&entry, next, &base, &start, &end)) > 0) {
      if (ranges_left_-- == 0) fail_dwarf(entry, "entries have far more ranges than the file has room for");
      if (start >= lowest_code_ && start < end) ranges.push_back({start, end, id});
    }
    return ranges.size() > before;
  }

  void index_units() {
    // Entries may share a list of ranges, so a small file could otherwise list them without end.
    std::size_t image_size = 0;
    elf_rawfile(image_.elf(), &image_size);
    ranges_left_ = 4 * std::uint64_t{image_size};
    Ranges ranges;
    Dwarf_CU* unit = nullptr;
    Dwarf_Die entry;
    std::uint8_t type = 0;
    int status = 0;
    // Asking for no second entry keeps libdw from opening the .dwo file that a unit names.
    while ((status = dwarf_get_units(image_.dwarf(), unit, &unit, nullptr, &type, &entry, nullptr)) == 0) {
      is_split_ = is_split_ || type == DW_UT_skeleton;
      if (entry.addr != nullptr && append_ranges(entry, units_.size(), ranges)) units_.push_back({entry});
    }
    if (status < 0) throw Error(formatted("its DWARF units are damaged: {}", dwarf_errmsg(-1)));
    unit_index_ = {std::move(ranges), RangeIndex::Winner::lowest};
  }

  // Most functions stand in no scope but a namespace, and most entries do not, so types and functions are searched
  // last.
  Function* function_at(Unit& unit, std::uint64_t address) {
    std::optional<std::size_t> found = unit.function_index.find(address);
    while (!found && unit.searched != Search::everywhere) {
      unit.searched = unit.searched == Search::none ? Search::namespaces : Search::everywhere;
      unit.functions.clear();
      unit.function_index = {};
      Ranges ranges;
      find_functions(unit, unit.entry, 0, ranges);
      unit.function_index = {std::move(ranges), RangeIndex::Winner::highest};
      found = unit.function_index.find(address);
    }
    return found ? &unit.functions[*found] : nullptr;
  }

  // NOLINTBEGIN(misc-no-recursion): the depth is bounded
  void find_functions(Unit& unit, Dwarf_Die& scope, int depth, Ranges& ranges) {
    if (depth > deepest_entry) return;
    for_each_child(scope, [&](Dwarf_Die& entry) {
      const int tag = dwarf_tag(&entry);
      if (tag == DW_TAG_subprogram && append_ranges(entry, unit.functions.size(), ranges))
        unit.functions.push_back({entry});
      if (tag == DW_TAG_namespace || unit.searched == Search::everywhere)
        find_functions(unit, entry, depth + 1, ranges);
    });
  }

  void find_calls(Function& function, Dwarf_Die& scope, std::size_t caller, int depth, Ranges& ranges) {
    if (depth > deepest_entry) fail_dwarf(scope, formatted("calls are nested over the limit of {}", deepest_entry));
    for_each_child(scope, [&](Dwarf_Die& entry) {
      const int tag = dwarf_tag(&entry);
      if (tag == DW_TAG_inlined_subroutine) {
        const std::size_t index = function.calls.size();
        function.calls.push_back({entry, caller});
        append_ranges(entry, index, ranges);
        find_calls(function, entry, index, depth + 1, ranges);
      } else if (tag == DW_TAG_lexical_block || tag == DW_TAG_try_block || tag == DW_TAG_catch_block) {
        find_calls(function, entry, caller, depth + 1, ranges);
      }
    });
  }
  // NOLINTEND(misc-no-recursion)

  void index_calls(Function& function) {
    Ranges ranges;
    function.calls.push_back({function.entry});
    find_calls(function, function.entry, 0, 0, ranges);
    function.call_index = {std::move(ranges), RangeIndex::Winner::highest};
  }

  void describe(Call& call) {
    call.described = true;
    SourceCall& function = call.function;
    function.name = linkage_name_of(call.entry);
    call.is_bare = function.name.empty();
    if (call.is_bare) function.name = text_of(call.entry, DW_AT_name);
    if (!with_lines_) return;
    function.file = file_of(call.entry, DW_AT_decl_file);
    function.first_line = number_of(call.entry, DW_AT_decl_line);
    function.line_file = file_of(call.entry, DW_AT_call_file);
    function.line = number_of(call.entry, DW_AT_call_line);
  }

  // The number of a file counts in the unit where the attribute stands, which need not be that of the entry.
  std::string_view file_of(Dwarf_Die& entry, unsigned name) {
    Dwarf_Attribute attribute;
    Dwarf_Word number = 0;
    Dwarf_Die unit;
    Dwarf_Half version = 0;
    Dwarf_Files* files = nullptr;
    if (dwarf_formudata(dwarf_attr_integrate(&entry, name, &attribute), &number) != 0 ||
        dwarf_cu_die(attribute.cu, &unit, &version, nullptr, nullptr, nullptr, nullptr, nullptr) == nullptr ||
        (number == 0 && version < 5) || dwarf_getsrcfiles(&unit, &files, nullptr) != 0)
      return {};
    return path_in(unit, dwarf_filesrc(files, number, nullptr, nullptr));
  }

  SourceCall line_at(Unit& unit, std::uint64_t address) {
    Dwarf_Lines* lines = nullptr;
    std::size_t count = 0;
    if (dwarf_hasattr(&unit.entry, DW_AT_stmt_list) == 0) return {};
    if (dwarf_getsrclines(&unit.entry, &lines, &count) != 0) fail_dwarf(unit.entry, dwarf_errmsg(-1));
    Dwarf_Line* row = dwarf_getsrc_die(&unit.entry, address);
    int line = 0;
    if (dwarf_lineno(row, &line) != 0 || line <= 0) return {};
    return {.line_file = path_in(unit.entry, dwarf_linesrc(row, nullptr, nullptr)),
            .line = static_cast<std::uint32_t>(line)};
  }

  std::string_view path_in(Dwarf_Die& unit, const char* path) {
    if (path == nullptr) return {};
    const auto [known, is_new] = paths_.try_emplace(path);
    if (is_new) {
      const std::string_view folder = text_of(unit, DW_AT_comp_dir);
      // libdw has already put the unit's folder before some names, and a build that hides its own has a relative one.
      const bool joins =
          *path != '/' && !folder.empty() && !std::string_view(path).starts_with(formatted("{}/", folder));
      // Units reach one header by different ways, and it has to be one file to us.
      known->second = without_detours(joins ? formatted("{}/{}", folder, path) : path);
    }
    return known->second;
  }

  bool with_lines_;
  bool is_split_ = false;
  std::optional<DwarfImage> shared_;  // which has to outlast the other
  DwarfImage image_;
  std::uint64_t lowest_code_ = UINT64_MAX;
  std::uint64_t ranges_left_ = 0;
  std::vector<Unit> units_;
  RangeIndex unit_index_;
  DwarfScopes scopes_;
  std::unordered_map<const char*, std::string> paths_;  // by where libdw keeps its spelling
};

}  // namespace

std::unique_ptr<DebugInfo> open_debug_info(const ElfFile& file, const ElfFile* shared, bool with_lines) {
  return std::make_unique<DwarfCalls>(file, shared, with_lines);
}

}  // namespace t2s::elf

#else

std::unique_ptr<t2s::elf::DebugInfo> t2s::elf::open_debug_info(const ElfFile& /*file*/, const ElfFile* /*shared*/,
                                                               bool /*with_lines*/) {
  return nullptr;
}

#endif
