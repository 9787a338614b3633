#include "trace2speedscope/base/fill_ahead.hpp"

#include "trace2speedscope/base/bounded_queue.hpp"
#include "trace2speedscope/base/threads.hpp"

namespace t2s {

void fill_ahead(unsigned jobs, std::size_t slot_count, const std::function<bool(std::size_t)>& fill,
                const std::function<void(std::size_t)>& use) {
  // The number of each slot goes round: from `vacant` to the thread that fills, through `filled` to this one, and back.
  using SlotQueue = BoundedQueue<std::size_t>;
  SlotQueue vacant(slot_count);
  SlotQueue filled(slot_count);
  for (std::size_t slot = 0; slot < slot_count; ++slot) vacant.push(slot);
  const auto fill_all = [&] {
    const SlotQueue::Closer closer(filled);
    while (const auto slot = vacant.pop()) {
      if (!fill(*slot)) return;
      filled.push(*slot);
    }
  };

  std::future<void> filler = jobs > 1 ? try_start_thread(fill_all) : std::future<void>();
  if (!filler.valid()) {
    while (fill(0)) use(0);
    return;
  }
  const SlotQueue::Closer closer(vacant);
  while (const auto slot = filled.pop()) {
    use(*slot);
    vacant.push(*slot);
  }
  filler.get();
}

}  // namespace t2s
