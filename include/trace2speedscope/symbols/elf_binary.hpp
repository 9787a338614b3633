// The code of one Linux module, as the files on this machine describe it. Each part is read when it is first asked for,
// and a part that is damaged counts as missing, with a warning.
//
// An offset is what ModuleOffset holds: a position in the module's file, or a recorded address of the kernel. An
// address is one that the linker gave, as symbol tables and DWARF have them.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

// These are libelf's and libdw's.
struct Elf;
struct Dwarf;

namespace t2s {

struct ElfSymbol {
  std::string_view name;    // still mangled; it lasts as long as the binary does
  std::uint64_t start = 0;  // an address
  std::uint64_t size = 0;
};

// A function, and the place in it that an address belongs to. Whatever is not known is empty or 0, and the views last
// as long as the binary does.
struct SourceCall {
  // The mangled name where the compiler recorded one, and otherwise the bare one.
  std::string_view name{};
  // For a bare name of C++ or Rust, the function around it, perhaps mangled, and the namespaces and types in that.
  std::string_view outer_function{};
  std::string_view scopes{};
  std::string_view file{};
  std::uint32_t first_line = 0;
  std::string_view line_file{};
  std::uint32_t line = 0;
};

// What is wanted of a SourceCall besides its name.
struct CallDetail {
  bool lines = false;
  bool scopes = false;
};

// The values of e_machine that anything here depends on.
enum class ElfMachine : std::uint16_t { unknown = 0, x86 = 3, arm = 40, x86_64 = 62, aarch64 = 183, riscv = 243 };

class ElfBinary {
 public:
  virtual ~ElfBinary() = default;

  [[nodiscard]] virtual std::optional<std::uint64_t> address_of(std::uint64_t offset) const = 0;
  // The symbol that covers an offset.
  virtual std::optional<ElfSymbol> symbol_at(std::uint64_t offset) = 0;

  // A kernel that is known only from its kallsyms has none of the rest.
  [[nodiscard]] virtual ElfMachine machine() const { return ElfMachine::unknown; }
  // An address, or 0.
  [[nodiscard]] virtual std::uint64_t entry_point() const { return 0; }
  // Fewer bytes at the end of the file, and none if only a debug file was found.
  [[nodiscard]] virtual std::string bytes_at(std::uint64_t /*offset*/, std::size_t /*most*/) const { return {}; }

  // These are null if the files lack that part, and in a build without T2S_HAS_DWARF. The binary owns them.
  // For dwarf_getcfi_elf(): it holds only .eh_frame and its index.
  virtual Elf* elf() { return nullptr; }
  // For dwarf_getcfi(): it holds only .debug_frame.
  virtual Dwarf* dwarf() { return nullptr; }

  // Appends the function at an offset and then each call that was inlined there, the innermost last. It appends nothing
  // if no DWARF covers the offset.
  virtual void append_calls(std::uint64_t /*offset*/, CallDetail /*detail*/, std::vector<SourceCall>& /*calls*/) {}
  // Whether a file with DWARF was found, even if this build cannot read it.
  virtual bool has_debug_info() { return false; }
};

}  // namespace t2s
