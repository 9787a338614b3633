#include "event_merger.hpp"

#include <algorithm>
#include <functional>
#include <span>
#include <tuple>
#include <utility>

#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/intern_table.hpp"

namespace t2s::etl {

bool EventMerger::Head::operator>(const Head& other) const {
  if (ticks != other.ticks) return ticks > other.ticks;
  return std::tie(buffer_offset, chain) > std::tie(other.buffer_offset, other.chain);
}

EventMerger::EventMerger(std::vector<EtlFile>& files, Filter wanted, unsigned jobs)
    : wanted_(wanted), spare_cores_(std::max(jobs, 1U) - 1) {
  constexpr std::size_t most_threads = 64;
  for (EtlFile& file : files) {
    for (const auto& [cpu, buffers] : file.chains()) {
      const bool reads_ahead = !spare_cores_.empty() && chains_.size() < most_threads;
      std::mutex* const core = reads_ahead ? &spare_cores_[chains_.size() % spare_cores_.size()] : nullptr;
      chains_.push_back({AreaReader(file, buffers, core)});
      chains_.back().event.cpu = cpu;
    }
  }
  for (Chain& chain : chains_) {
    if (advance(chain)) heads_.push_back(head_of(chain));
  }
  std::make_heap(heads_.begin(), heads_.end(), std::greater<>());
}

EventMerger::Head EventMerger::head_of(Chain& chain) { return {chain.event.ticks, chain.area_offset, &chain}; }

const Event* EventMerger::next() {
  if (heads_.empty()) return nullptr;
  if (std::exchange(started_, true)) {
    Chain& chain = *heads_.front().chain;
    if (advance(chain)) {
      replace_first(head_of(chain));
    } else {
      std::pop_heap(heads_.begin(), heads_.end(), std::greater<>());
      heads_.pop_back();
    }
  }
  return heads_.empty() ? nullptr : &heads_.front().chain->event;
}

// The standard heap can only pop and push, at twice the cost.
void EventMerger::replace_first(Head head) {
  const std::span<Head> heads(heads_);
  std::size_t hole = 0;
  for (std::size_t child = 1; child < heads.size(); child = 2 * child + 1) {
    if (child + 1 < heads.size() && heads[child] > heads[child + 1]) ++child;
    if (heads[child] > head) break;
    heads[std::exchange(hole, child)] = heads[child];
  }
  heads[hole] = head;
}

bool EventMerger::advance(Chain& chain) {
  while (true) {
    try {
      while (read_event(chain.area, chain.event)) {
        ++event_count_;
        // The other CPUs' events will have pushed the next one out of the cache by the time that it is read.
        const std::string_view next = chain.area.rest().substr(0, 384);
        for (std::size_t place = 64; place < next.size(); place += 64) prefetch(&next[place]);
        if (chain.event.source != Source::other && wanted_(chain.event)) return true;
      }
    } catch (const Error& error) {
      chain.areas.file().note_damage(error.message());
    }
    const std::optional<ByteCursor> area = chain.areas.next();
    if (!area) return false;
    chain.area = *area;
    chain.area_offset = area->file_offset();
  }
}

}  // namespace t2s::etl
