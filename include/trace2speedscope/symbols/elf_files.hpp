// Finds the files that describe the modules of one Linux recording. A file is used only if it has the build id that was
// recorded or, where none was, on evidence that this is the machine that recorded.
#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <span>
#include <string>

#include "trace2speedscope/io/bundle.hpp"
#include "trace2speedscope/symbols/elf_binary.hpp"
#include "trace2speedscope/symbols/symbol_path.hpp"
#include "trace2speedscope/symbols/symbolizer.hpp"

namespace t2s {

// What a trace says of the machine that recorded it. Whatever it does not say is empty.
struct RecordingMachine {
  // As uname gives them.
  std::string host_name{};
  std::string os_release{};
  std::string architecture{};
  std::string kernel_build_id{};
  // For a trace that does not name its machine: some files that were mapped, by path, and where the kernel's code
  // ended.
  std::map<std::string, std::uint64_t> inodes{};
  std::uint64_t end_of_kernel = 0;
};

class ElfFiles {
 public:
  using Progress = std::function<void(std::size_t done, std::size_t total)>;

  // `trace_path` is empty for a trace that was piped. Nothing is read before the first find().
  ElfFiles(const SymbolOptions& options, const Bundle& bundle, const std::string& trace_path, Diagnostics& diagnostics,
           Progress download_progress = {});
  ~ElfFiles();

  // Call this before find(), whose answers are kept.
  void set_machine(RecordingMachine machine);
  // For a trace that names no machine: a module with no build id may then be the file of its name in --symbols, with a
  // warning. Call this before find() too.
  void accept_files_by_name();
  // Whether the trace was recorded on this machine, as far as set_machine() shows.
  [[nodiscard]] bool is_recording_machine() const;

  // Null if nothing trustworthy is found. The answer is kept by path, build id and inode, and lasts as long as this
  // object does. It may download from the servers in --symbols.
  ElfBinary* find(const CodeModule& module);
  // Uses another thread for what find() will probably need for the kernel.
  void read_kernel_symbols_ahead();
  // Downloads, several at once, what find() would fetch one by one.
  void prefetch(std::span<const CodeModule* const> modules);

 private:
  class State;
  std::unique_ptr<State> state_;
};

}  // namespace t2s
