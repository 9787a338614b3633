#include "event_merger.hpp"

#include <algorithm>
#include <functional>
#include <iterator>
#include <tuple>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/limits.hpp"

namespace t2s::etl {

// Ties go in the order of the file.
inline bool EventMerger::Head::operator>(Head other) const {
  if (ticks != other.ticks) return ticks > other.ticks;
  return std::tie(chain->area_offset, chain) > std::tie(other.chain->area_offset, other.chain);
}

EventMerger::EventMerger(std::vector<EtlFile>& files, Filter wanted) : wanted_(wanted) {
  for (EtlFile& file : files) {
    for (const auto& [cpu, buffers] : file.buffers_by_cpu()) chains_.push_back({&file, buffers, cpu});
  }
  for (Chain& chain : chains_) {
    if (start_next_buffer(chain)) heads_.push_back(head_of(chain));
  }
  std::make_heap(heads_.begin(), heads_.end(), std::greater<>());
}

bool EventMerger::refill(EventBatch& batch) {
  // A batch is large enough to be worth a change of thread, and small enough to stay in the cache.
  constexpr std::size_t most_events = 4096;
  constexpr std::size_t most_spent_bytes = 512 * limits::kibibyte;
  std::move(batch.spent_buffers.begin(), batch.spent_buffers.end(), std::back_inserter(free_buffers_));
  batch.spent_buffers.clear();
  batch.events.clear();
  std::size_t spent_bytes = 0;
  while (!heads_.empty() && batch.events.size() < most_events && spent_bytes < most_spent_bytes) {
    Chain& chain = *heads_.front().chain;
    batch.events.push_back(chain.unmerged.front());
    chain.unmerged = chain.unmerged.subspan(1);
    if (chain.unmerged.empty() && !decode_some(chain)) {
      spent_bytes += chain.buffer.size();
      batch.spent_buffers.push_back(std::move(chain.buffer));
      if (!start_next_buffer(chain)) {
        std::pop_heap(heads_.begin(), heads_.end(), std::greater<>());
        heads_.pop_back();
        continue;
      }
    }
    replace_first(head_of(chain));
  }
  return !batch.events.empty();
}

// The standard heap can only pop and push, at twice the cost.
inline void EventMerger::replace_first(Head head) {
  const std::span<Head> heads(heads_);
  std::size_t hole = 0;
  for (std::size_t child = 1; child < heads.size(); child = 2 * child + 1) {
    if (child + 1 < heads.size() && heads[child] > heads[child + 1]) ++child;
    if (heads[child] > head) break;
    heads[hole] = heads[child];
    hole = child;
  }
  heads[hole] = head;
}

// Returns false if the buffer has no more events that are wanted.
bool EventMerger::decode_some(Chain& chain) {
  constexpr std::size_t most = 32;
  chain.decoded.resize(most);
  std::size_t count = 0;
  try {
    while (count < most && chain.damage.empty() && read_event(chain.area, chain.decoded[count].event)) {
      PreparedEvent& prepared = chain.decoded[count];
      ++event_count_;
      prepared.event.cpu = chain.cpu;
      if (prepared.event.source == Source::other || !wanted_(prepared.event)) continue;
      ++count;
      try {
        decode_payload(prepared);
      } catch (const Error&) {  // NOLINT(bugprone-empty-catch): it is marked, and the Recording reports it in its turn
      }
    }
  } catch (const Error& error) {
    chain.damage = error.message();
  }
  chain.unmerged = std::span(chain.decoded).first(count);
  if (count == 0 && !chain.damage.empty()) chain.file->note_damage(std::exchange(chain.damage, {}));
  return count > 0;
}

// Goes to the first wanted event of the buffers that are left.
bool EventMerger::start_next_buffer(Chain& chain) {
  if (!free_buffers_.empty()) {
    chain.buffer = std::move(free_buffers_.back());
    free_buffers_.pop_back();
  }
  while (!chain.unread.empty()) {
    const BufferEntry& entry = chain.unread.front();
    chain.unread = chain.unread.subspan(1);
    if (chain.buffer.size() < entry.area_size) chain.buffer.resize(entry.area_size);
    chain.area = chain.file->read_area(entry, std::span(chain.buffer).first(entry.area_size));
    chain.area_offset = entry.offset;
    if (decode_some(chain)) return true;
  }
  chain.buffer = std::vector<char>();  // frees it
  return false;
}

}  // namespace t2s::etl
