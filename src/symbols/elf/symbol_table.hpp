// The symbols of one module by address. It names an address as perf does, so that profiles which were made from
// `perf script` compare with ours: a symbol with no size reaches to the next, and of several at one address the same
// one is chosen.
#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "trace2speedscope/symbols/demangle.hpp"
#include "trace2speedscope/symbols/elf_binary.hpp"

namespace t2s::elf {

// In rising order of preference.
enum class Binding : std::uint8_t { weak, local, global };

class SymbolTable {
 public:
  struct Entry {
    // It ends at its first zero, if it has one. Most names are never looked at, so their ends are not searched for.
    std::string_view name{};
    std::uint64_t start = 0;
    std::uint64_t size = 0;
    // How far it may reach if it has no size.
    std::uint64_t limit = UINT64_MAX;
    Binding binding = Binding::local;
  };

  SymbolTable() = default;
  SymbolTable(SymbolTable&&) = default;
  SymbolTable& operator=(SymbolTable&&) = default;

  // Keeps text that names point into.
  std::string_view keep(std::string text) { return texts_.emplace_back(std::move(text)); }
  void add(const Entry& entry) { entries_.push_back(entry); }
  // Call this after adding and before searching.
  void sort();

  // Throws if names are too costly to demangle, which the choice among aliases needs.
  std::optional<ElfSymbol> find(std::uint64_t address);
  [[nodiscard]] std::optional<std::uint64_t> start_of(std::string_view name) const;

 private:
  const Entry& best_at(std::uint64_t start);
  const Entry& choose(std::span<const Entry> aliases);

  std::deque<std::string> texts_;
  std::vector<Entry> entries_;
  // For each entry, the one that reaches farthest among it and those before it.
  std::vector<std::size_t> farthest_;
  std::map<std::uint64_t, const Entry*> chosen_;
  Demangler demangler_;
};

}  // namespace t2s::elf
