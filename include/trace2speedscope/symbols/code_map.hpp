// Which code lay at which addresses, and when, as a trace's load, unload and rundown events tell it.
#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <vector>

#include "trace2speedscope/base/ids.hpp"
#include "trace2speedscope/model/frame_table.hpp"
#include "trace2speedscope/symbols/pdb_identity.hpp"

namespace t2s {

// One sighting of some code: it is there from this time on, or it was there until this time.
struct Sighting {
  Nanos time = 0;
  bool begins = false;

  static Sighting loaded(Nanos time) { return {time, true}; }
  static Sighting unloaded(Nanos time) { return {time, false}; }
  static Sighting at_start() { return {INT64_MIN, true}; }
  static Sighting at_end() { return {INT64_MAX, false}; }
};

struct CodeRange {
  std::uint64_t start = 0;
  std::uint64_t size = 0;
  Sighting sighting;
  std::uint32_t owner = 0;  // a position in the code map's functions, images or module names
};

// Text is in one block for all functions: a rundown lists far more of them than any sample touches.
struct CodeFunction {
  std::size_t text_offset = 0;
  std::uint32_t name_size = 0;
  std::uint32_t signature_size = 0;
  std::uint32_t module_size = 0;
  FrameKind kind = FrameKind::managed;
  std::optional<std::uint64_t> module_id;  // in place of a module's name, which may come later
};

struct CodeImage {
  std::string module;
  FrameKind kind = FrameKind::native;
  std::optional<PdbIdentity> pdb;
};

struct AddressSpace {
  std::vector<CodeRange> functions;
  std::vector<CodeRange> images;
  std::map<std::uint64_t, std::vector<CodeRange>> managed_modules;  // by id
};

class CodeMap {
 public:
  // Its images are seen by every process.
  static constexpr auto kernel = static_cast<ProcessId>(UINT32_MAX);

  void add_function(ProcessId process, CodeRange range, const Frame& frame,
                    std::optional<std::uint64_t> module_id = {});
  void add_managed_module(ProcessId process, std::uint64_t id, Sighting sighting, std::string name);
  // Returns the image's position.
  std::uint32_t add_image(ProcessId process, CodeRange range, CodeImage image);

  // Orders the ranges by address and the modules by time, as the lookups need.
  void sort();
  [[nodiscard]] const AddressSpace& space(ProcessId process) const;
  // The function of a range in `space`, with its module as of the range's time.
  [[nodiscard]] Frame frame_of(const AddressSpace& space, const CodeRange& range) const;

  std::vector<CodeImage> images;
  // What a managed module is called when no event describes it.
  std::string unknown_module = "?";

 private:
  std::map<ProcessId, AddressSpace> spaces_;
  std::vector<CodeFunction> functions_;
  std::string function_text_;
  std::vector<std::string> module_names_;
};

struct Ownership {
  Nanos from = INT64_MIN;
  const CodeRange* range = nullptr;  // none between an unload and the next load
};

// Finds the owners of addresses that are asked for in rising order.
class RangeSweep {
 public:
  explicit RangeSweep(const std::vector<CodeRange>& sorted_ranges) : ranges_(sorted_ranges) {}

  // In order of time, the first from the very beginning. Empty if nothing ever lay there.
  const std::vector<Ownership>& owners_of(std::uint64_t address);
  // Goes up whenever that answer may differ from the one before.
  [[nodiscard]] std::uint64_t changes() const { return changes_; }

 private:
  const std::vector<CodeRange>& ranges_;
  std::size_t next_ = 0;
  std::uint64_t same_until_ = 0;
  std::uint64_t changes_ = 0;
  std::vector<const CodeRange*> covering_;
  std::vector<Ownership> owners_;
};

constexpr bool is_kernel_address(std::uint64_t address, std::size_t pointer_size = 8) {
  return address >= (pointer_size == 8 ? 0xFFFF000000000000 : 0x80000000);
}

// The file name of a path without .dll or .exe, which is how Windows and .NET tools name a module.
std::string_view module_name_of(std::string_view path);

}  // namespace t2s
