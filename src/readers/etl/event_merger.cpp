#include "event_merger.hpp"

#include <algorithm>
#include <functional>
#include <tuple>

#include "trace2speedscope/base/error.hpp"

namespace t2s::etl {

bool EventMerger::Head::operator>(const Head& other) const {
  return std::tie(ticks, buffer_offset, chain) > std::tie(other.ticks, other.buffer_offset, other.chain);
}

EventMerger::EventMerger(std::vector<EtlFile>& files, Filter wanted) : wanted_(wanted) {
  for (EtlFile& file : files) {
    for (const auto& [cpu, buffers] : file.chains()) {
      chains_.push_back({&file, &buffers});
      chains_.back().event.cpu = cpu;
    }
  }
  for (Chain& chain : chains_) {
    if (advance(chain)) waiting_.push_back(head_of(chain));
  }
  std::make_heap(waiting_.begin(), waiting_.end(), std::greater<>());
}

EventMerger::Head EventMerger::head_of(Chain& chain) {
  return {chain.event.ticks, (*chain.buffers)[chain.next_buffer - 1].offset, &chain};
}

const Event* EventMerger::next() {
  if (current_ != nullptr && advance(*current_)) {
    const Head head = head_of(*current_);
    if (waiting_.empty() || waiting_.front() > head) return &current_->event;
    waiting_.push_back(head);
    std::push_heap(waiting_.begin(), waiting_.end(), std::greater<>());
  }
  if (waiting_.empty()) return nullptr;
  std::pop_heap(waiting_.begin(), waiting_.end(), std::greater<>());
  current_ = waiting_.back().chain;
  waiting_.pop_back();
  return &current_->event;
}

bool EventMerger::advance(Chain& chain) {
  while (true) {
    try {
      while (read_event(chain.area, chain.event)) {
        ++event_count_;
        if (chain.event.source != Source::other && wanted_(chain.event)) return true;
      }
    } catch (const Error& error) {
      chain.file->note_damage(error.message());
    }
    if (chain.next_buffer == chain.buffers->size()) return false;
    chain.area = chain.file->read_area((*chain.buffers)[chain.next_buffer++], chain.bytes);
  }
}

}  // namespace t2s::etl
