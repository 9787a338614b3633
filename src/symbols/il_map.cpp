#include "trace2speedscope/symbols/il_map.hpp"

#include <algorithm>

namespace t2s {
namespace {

// The runtime drops the entries past this many, so that the event fits into 64 kB.
constexpr std::size_t most_map_entries = 7000;

bool is_statement(const IlMap::Entry& entry) { return entry.il < IlMap::epilog; }

}  // namespace

IlMap::IlMap(const std::vector<Entry>& entries) {
  entries_.reserve(entries.size());
  for (const Entry entry : entries) entries_.push_back({entry});
  measure_statements();
  const bool was_cut = entries_.size() == most_map_entries;
  std::stable_sort(entries_.begin(), entries_.end(),
                   [](const Entry& a, const Entry& b) { return a.native < b.native; });
  keep_one_for_each_offset();
  assign_glue_to_statements();
  // The last entry that is left would otherwise claim the code of all that were dropped.
  if (was_cut) entries_.back().il = no_mapping;
}

void IlMap::measure_statements() {
  std::vector<std::uint32_t> starts;
  for (const Entry& entry : entries_) {
    if (is_statement(entry)) starts.push_back(entry.il);
  }
  std::sort(starts.begin(), starts.end());
  for (Stretch& entry : entries_) {
    const auto next = std::upper_bound(starts.begin(), starts.end(), entry.il);
    if (next != starts.end()) entry.il_size = *next - entry.il;
  }
}

// Of several statements at one offset, all but the last have no code. A return statement shares its epilog's offset.
void IlMap::keep_one_for_each_offset() {
  std::size_t kept = 0;
  for (const Stretch entry : entries_) {
    if (kept == 0 || entries_[kept - 1].native != entry.native) {
      entries_[kept++] = entry;
    } else if (is_statement(entry)) {
      entries_[kept - 1] = entry;
    }
  }
  entries_.resize(kept);
}

// A prolog, of the method or of a handler, belongs to the statement that it leads to. An epilog belongs to the one
// before it. So does unmapped code that goes on from a statement, such as a counter or the call of a finally block.
// Unmapped code past an epilog is shared by many statements, as the throw of a range check is, and belongs to none.
void IlMap::assign_glue_to_statements() {
  std::uint32_t statement = no_mapping;
  for (Entry& entry : entries_) {
    const std::uint32_t listed = entry.il;
    if (listed == epilog || listed == no_mapping) entry.il = statement;
    if (listed != no_mapping) statement = listed < epilog ? listed : no_mapping;
  }
  statement = no_mapping;
  for (std::size_t index = entries_.size(); index-- > 0;) {
    if (entries_[index].il == prolog) entries_[index].il = statement;
    statement = entries_[index].il;
  }
}

// A thread is found at the instruction after the one that took the time: after a call, after a safe point, or after
// whatever an interrupt waited for. So an offset at the very start of a statement counts for the one before. The
// exception is a leaf at the head of a loop, which the thread has jumped to. There the IL runs backwards, since the JIT
// puts a copy of the loop's condition in front of it.
std::optional<std::uint32_t> IlMap::il_offset_at(std::uint64_t native, bool is_return_address) const {
  auto entry =
      std::partition_point(entries_.begin(), entries_.end(), [&](const Entry& one) { return one.native <= native; });
  if (entry == entries_.begin()) return std::nullopt;
  --entry;
  if (entry->native == native && entry != entries_.begin() && (is_return_address || (entry - 1)->il <= entry->il))
    --entry;
  if (!is_statement(*entry)) return std::nullopt;
  if (!is_unoptimised_ || entry->il_size == 0 || entry + 1 == entries_.end()) return entry->il;
  // The JIT starts an entry only where the IL's stack is empty, and the C# compiler leaves values there from one
  // statement to the next. So an entry can hold several, and the way through its code tells which one is meant.
  const std::uint64_t part = (native - entry->native) * entry->il_size / ((entry + 1)->native - entry->native);
  return entry->il + static_cast<std::uint32_t>(std::min<std::uint64_t>(part, entry->il_size - 1));
}

}  // namespace t2s
