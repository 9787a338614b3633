#include "symbol_table.hpp"

#include <algorithm>
#include <tuple>

#include "elf_file.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::elf {
namespace {

bool starts_lower(const SymbolTable::Entry& a, const SymbolTable::Entry& b) { return a.start < b.start; }

std::string_view name_of(const SymbolTable::Entry& entry) { return string_at(entry.name, 0, limits::name_bytes); }

std::uint64_t end_of(const SymbolTable::Entry& entry) {
  return entry.start + std::min(entry.size, UINT64_MAX - entry.start);
}

}  // namespace

void SymbolTable::sort() {
  constexpr std::uint64_t page = 4096;
  if (!std::is_sorted(entries_.begin(), entries_.end(), starts_lower))
    std::stable_sort(entries_.begin(), entries_.end(), starts_lower);
  chosen_.clear();
  farthest_.resize(entries_.size());
  for (std::size_t index = 0; index < entries_.size(); ++index) {
    Entry& entry = entries_[index];
    // Of several with no size at one address, only the last gets one, and so it wins.
    if (entry.size == 0 && entry.limit > entry.start) {
      const bool is_last = index + 1 == entries_.size();
      const std::uint64_t room = is_last ? page + (0 - entry.start) % page : entries_[index + 1].start - entry.start;
      entry.size = std::min(room, entry.limit - entry.start);
    }
    const bool is_enclosed = index > 0 && end_of(entries_[farthest_[index - 1]]) > end_of(entry);
    farthest_[index] = is_enclosed ? farthest_[index - 1] : index;
  }
}

std::optional<ElfSymbol> SymbolTable::find(std::uint64_t address) {
  const auto after = std::upper_bound(entries_.begin(), entries_.end(), Entry{.start = address}, starts_lower);
  if (after == entries_.begin()) return std::nullopt;
  const auto nearest = static_cast<std::size_t>(after - entries_.begin()) - 1;
  const Entry* entry = &best_at(entries_[nearest].start);
  if (address >= end_of(*entry)) entry = &best_at(entries_[farthest_[nearest]].start);
  if (address >= end_of(*entry)) entry = &entries_[farthest_[nearest]];
  if (address >= end_of(*entry)) return std::nullopt;
  return ElfSymbol{name_of(*entry), entry->start, entry->size};
}

const SymbolTable::Entry& SymbolTable::best_at(std::uint64_t start) {
  const auto [first, last] = std::equal_range(entries_.begin(), entries_.end(), Entry{.start = start}, starts_lower);
  if (last - first == 1) return *first;
  const Entry*& chosen = chosen_[start];
  if (chosen == nullptr) chosen = &choose({&*first, static_cast<std::size_t>(last - first)});
  return *chosen;
}

// Having a size counts most, then the binding, then few underscores at the front, and then a long name.
const SymbolTable::Entry& SymbolTable::choose(std::span<const Entry> aliases) {
  constexpr std::size_t telling_length = 4 * limits::kibibyte;
  const auto merit_of = [this](const Entry& entry) {
    const std::string name = demangler_.demangle_as_perf(string_at(entry.name, 0, telling_length)).name;
    const auto underscores = static_cast<std::int64_t>(std::min(name.find_first_not_of('_'), name.size()));
    return std::tuple(entry.size > 0, entry.binding, -underscores, name.size());
  };
  const Entry* best = &aliases.front();
  auto best_merit = merit_of(*best);
  for (const Entry& alias : aliases.subspan(1)) {
    if (const auto merit = merit_of(alias); merit > best_merit) std::tie(best, best_merit) = std::pair(&alias, merit);
  }
  return *best;
}

std::optional<std::uint64_t> SymbolTable::start_of(std::string_view name) const {
  const auto found = std::find_if(entries_.begin(), entries_.end(), [&](const Entry& entry) {
    return string_at(entry.name, 0, name.size() + 1) == name;
  });
  return found == entries_.end() ? std::nullopt : std::optional(found->start);
}

}  // namespace t2s::elf
