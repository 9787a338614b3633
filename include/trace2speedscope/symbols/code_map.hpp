// Which code lay at which addresses, and when, as a trace's load, unload and rundown events tell it. The map is a log
// of those events. They may be added in any order, since nothing is looked up before the trace has been read.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/base/intern_table.hpp"
#include "trace2speedscope/model/frame.hpp"
#include "trace2speedscope/symbols/il_map.hpp"
#include "trace2speedscope/symbols/symbolizer.hpp"

namespace t2s {

// A load says that some code is there from its time on, and an unload that the code was there until its time.
struct CodeChange {
  Nanos time = 0;
  bool is_load = false;

  static CodeChange load(Nanos time) { return {time, true}; }
  static CodeChange unload(Nanos time) { return {time, false}; }
  // A rundown lists the code that is there when the recording starts or ends. The times of its events mean nothing.
  static CodeChange present_at_start() { return {INT64_MIN, true}; }
  static CodeChange present_at_end() { return {INT64_MAX, false}; }
};

struct CodeRange {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  CodeChange change;
  // The map sets these two. `owner` is the index of one of its modules, or else of one of its functions.
  std::uint32_t owner = 0;
  bool is_module = false;
};

// Which .NET method some code was compiled from.
struct MethodSource {
  std::uint64_t module_id = 0;
  std::uint32_t token = 0;  // 0 for a dynamic method
  bool is_precompiled = false;
  bool is_unoptimised = false;
};

struct AddressSpace {
  std::vector<CodeRange> functions;  // with the mappings, which can replace them
  std::vector<CodeRange> images;
  std::map<std::uint64_t, std::vector<CodeRange>> managed_modules;  // by the runtime's id
  // By start, size, module and token, which the load of a method and its rundown share. Often only one has a map.
  std::map<std::tuple<std::uint64_t, std::uint64_t, std::uint64_t, std::uint32_t>, IlMap> il_maps;
};

class CodeMap {
 public:
  // The images of this process are seen by every other.
  static constexpr auto kernel = static_cast<ProcessId>(UINT32_MAX);

  void add_function(ProcessId process, CodeRange range, const Frame& frame);
  // A .NET method knows its module only by the runtime's id, and the module may be described later.
  void add_method(ProcessId process, CodeRange range, const Frame& frame, MethodSource source);
  void add_il_map(ProcessId process, const CodeRange& range, MethodSource source, IlMap map);
  void add_managed_module(ProcessId process, std::uint64_t module_id, CodeChange change, CodeModule module);
  // An image owns those of its addresses that no function ever had. Returns the index of its module.
  std::uint32_t add_image(ProcessId process, CodeRange range, CodeModule module);
  // A mapping hides the functions that lay there before it, and is hidden by those that are added after it.
  void add_mapping(ProcessId process, CodeRange range, CodeModule module);
  // Sets what a method's module is called when no event describes it.
  void name_unknown_modules(std::string name) { unknown_module_ = std::move(name); }
  // Says that .NET methods are to get source lines, and that the reader is to keep what those need.
  void want_lines() { wants_lines_ = true; }

  // Orders the ranges by address and the managed modules by time, as the lookups need.
  void sort();
  [[nodiscard]] const AddressSpace& space(ProcessId process) const;
  // The function of a range in `space`, with its module as of the range's time.
  [[nodiscard]] Frame function_of(const AddressSpace& space, const CodeRange& range) const;
  // Nothing unless lines are wanted, and the range is a method of an assembly that the trace describes.
  [[nodiscard]] std::optional<CompiledMethod> method_of(const AddressSpace& space, const CodeRange& range) const;
  CodeModule& module(std::uint32_t index) { return modules_[index]; }
  [[nodiscard]] const CodeModule& module(std::uint32_t index) const { return modules_[index]; }
  [[nodiscard]] bool has_images() const { return has_images_; }
  [[nodiscard]] bool has_elf_modules() const;
  [[nodiscard]] bool has_mappings() const { return has_mappings_; }
  [[nodiscard]] bool wants_lines() const { return wants_lines_; }

 private:
  // A rundown lists far more functions than any sample touches, so they are kept small. The name, the signature and the
  // overload follow each other in one block of text, and the texts that functions share are interned.
  struct Function {
    std::size_t text_offset = 0;
    std::uint32_t name_size = 0;
    std::uint32_t signature_size = 0;
    std::uint32_t overload_size = 0;
    std::uint32_t details = 0;  // an index into details_, unless it is a method
    FrameKind kind = FrameKind::managed;
    bool is_method = false;
    // The rest is a method's.
    bool is_precompiled = false;
    std::uint32_t token = 0;
    std::uint64_t module_id = 0;
  };
  // The first four are ids in shared_text_. A method has none of these.
  struct Details {
    std::uint32_t module = 0;
    std::uint32_t module_path = 0;
    std::uint32_t build_id = 0;
    std::uint32_t file = 0;
    std::uint32_t first_line = 0;
    std::uint32_t column = 0;
  };

  Function& append_function(ProcessId process, CodeRange range, const Frame& frame);
  CodeRange append_module(CodeRange range, CodeModule module);
  [[nodiscard]] const CodeModule* module_of_method(const AddressSpace& space, const CodeRange& range) const;

  std::map<ProcessId, AddressSpace> spaces_;
  std::vector<Function> functions_;
  std::string function_text_;
  std::vector<Details> details_;
  TextTable shared_text_;
  std::vector<CodeModule> modules_;
  std::string unknown_module_ = "?";
  bool has_images_ = false;
  bool has_mappings_ = false;
  bool wants_lines_ = false;
};

// The file name of a path without .dll or .exe, which is how Windows and .NET tools name a module.
std::string_view module_name_of(std::string_view path);

}  // namespace t2s
