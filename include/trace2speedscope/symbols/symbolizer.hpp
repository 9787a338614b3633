// The one interface to names from outside a trace: a module and an offset go in, and a chain of locations comes out.
#pragma once

#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "trace2speedscope/model/frame.hpp"
#include "trace2speedscope/symbols/pdb_identity.hpp"

namespace t2s {

// A file of code, as far as the trace describes it.
struct CodeModule {
  std::string name;
  FrameKind kind = FrameKind::native;
  std::string path{};  // on the machine that recorded
  // An ELF file's build id, or a PDB's GUID and age, in hexadecimal digits.
  std::string build_id{};
  std::optional<PdbIdentity> pdb{};
  // How far into the file the mapped part starts. A Windows image is mapped whole.
  std::uint64_t file_offset = 0;
  // A .NET assembly's methods are named by the trace, and its PDB is a portable one that adds their lines.
  bool is_assembly = false;
  std::string pdb_path{};  // of an assembly, on the machine that compiled it

  // Code of a Linux recording, which ElfFiles looks for. Its build id is in lower case, and may be padded with zeros.
  // The kernel's path is "[kernel.kallsyms]", and the vDSO's "[vdso]".
  bool is_elf = false;
  // Whether an address becomes the calls that were inlined there too, and whether frames get files and lines.
  bool shows_inlined_calls = false;
  bool wants_lines = false;
  std::uint64_t inode = 0;  // 0 if it is not known
  // The kernel moves at each boot, so a recording says where one of its symbols lay, such as _text. The kernel's
  // modules carry the same two values, which tell whether a list of symbols is of that boot.
  std::string reference_symbol{};
  std::uint64_t reference_address = 0;

  void set_pdb(const PdbIdentity& identity);
};

class IlMap;

// One compilation of a .NET method.
struct CompiledMethod {
  const CodeModule* assembly = nullptr;
  std::uint32_t token = 0;
  const IlMap* map = nullptr;  // null if the trace has none
  bool is_precompiled = false;
};

struct ModuleOffset {
  // From the base of a Windows image, from the start of a compiled method, or from the start of any other file.
  // In a Linux kernel and its modules it is the address itself, so their `file_offset` is the start of their mapping.
  std::uint64_t bytes = 0;
  // A return address lies just past its call, so the call is found one byte before it.
  bool is_return_address = false;
};

class Symbolizer {
 public:
  virtual ~Symbolizer() = default;

  // This comes first and once, with every module that a selected sample lies in, so that downloads can overlap.
  virtual void load(std::span<const CodeModule* const> modules) = 0;
  [[nodiscard]] virtual bool has_symbols(const CodeModule& module) const = 0;
  // Appends to `chain` the function at that offset, and then each call that was inlined there, the innermost last. It
  // appends nothing if no symbol covers the offset. It is called once for each distinct offset of a module that has
  // symbols. The caller fills in the module's fields, and uses the views only until the next call.
  virtual void symbolize(const CodeModule& module, ModuleOffset offset, std::vector<Frame>& chain) = 0;
  // Gives the frame of a .NET method its file and lines, as far as they are known. The views last as long as this does.
  virtual void add_source(const CompiledMethod& /*method*/, ModuleOffset /*offset*/, Frame& /*frame*/) {}
};

}  // namespace t2s
