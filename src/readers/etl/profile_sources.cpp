#include "profile_sources.hpp"

#include <algorithm>

#include "kernel_events.hpp"

namespace t2s::etl {
namespace {

namespace interval_layout {
constexpr std::size_t source = 0;        // u32
constexpr std::size_t new_interval = 4;  // u32
constexpr std::size_t old_interval = 8;  // u32
constexpr std::size_t name = 12;         // a string, in later versions
}  // namespace interval_layout

}  // namespace

std::uint32_t ProfileSource::interval_at(std::uint64_t ticks) const {
  const auto later = std::upper_bound(intervals_.begin() + 1, intervals_.end(), ticks,
                                      [](std::uint64_t when, const Interval& next) { return when < next.from_ticks; });
  return (later - 1)->length;
}

void ProfileSource::add_interval(std::uint64_t from_ticks, std::uint32_t length) {
  if (length == 0) return;
  intervals_.push_back({intervals_.empty() ? from_ticks : std::max(from_ticks, intervals_.back().from_ticks), length});
}

void ProfileSources::read_interval(const Event& event) {
  const ByteCursor payload = event.payload;
  ProfileSource& source = sources_[payload.at(interval_layout::source).u32()];
  if (!source.has_interval() && event.id == interval_changed)
    source.add_interval(0, payload.at(interval_layout::old_interval).u32());
  if (!source.has_interval() || event.id != interval_at_end)
    source.add_interval(event.ticks, payload.at(interval_layout::new_interval).u32());
  if (&source != &timer_ && source.name.empty() && payload.left() > interval_layout::name)
    source.name = payload.at(interval_layout::name).utf16_string();
}

bool ProfileSources::has_all_intervals() const {
  return std::all_of(sources_.begin(), sources_.end(), [](const auto& entry) { return entry.second.has_interval(); });
}

void ProfileSources::assume_missing_intervals() {
  constexpr std::uint32_t one_millisecond = 10'000;
  for (auto& [number, source] : sources_) {
    if (!source.has_interval()) source.add_interval(0, &source == &timer_ ? one_millisecond : 1);
  }
}

}  // namespace t2s::etl
