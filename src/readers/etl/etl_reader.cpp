// Finds the files of one recording, and reads them as one stream of events.
#include <algorithm>
#include <array>

#include "event_merger.hpp"
#include "recording.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/fill_ahead.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s {
namespace {

// Files of one boot share their raw counter. The boot time drifts a little as the clock is adjusted.
bool shares_clock(const etl::FileHeader& a, const etl::FileHeader& b) {
  constexpr std::uint64_t one_minute = 600'000'000;
  const bool same_boot = a.boot_time == 0 || b.boot_time == 0 ||
                         std::max(a.boot_time, b.boot_time) - std::min(a.boot_time, b.boot_time) < one_minute;
  return same_boot && a.ticks_per_second == b.ticks_per_second;
}

void add_other_parts(const Bundle& bundle, std::vector<etl::EtlFile>& files, ReadContext& context) {
  // A merged file already holds whatever still lies beside it.
  if (!bundle.from_archive && files.front().header().merged) return;
  std::string_view stem = bundle.name;
  remove_suffix_any_case(stem, "etl");
  for (const Member* candidate : bundle.companions.starting_with(bundle.from_archive ? "" : stem)) {
    const Member& member = *candidate;
    const bool is_part =
        bundle.from_archive ? to_lower(member.name).ends_with(".etl") : is_etl_part_of(bundle.name, member.name);
    if (!is_part) continue;
    try {
      files.emplace_back(member.name, member.open(context.options.jobs > 1).storage(context.diagnostics));
    } catch (const Error& error) {
      context.diagnostics.damage(formatted("left out its part {}: {}", member.name, error.message()));
      continue;
    }
    if (!shares_clock(files.front().header(), files.back().header())) {
      throw Error(formatted("{} and {} are of different recordings; convert them one by one, in folders of their own",
                            bundle.name, member.name));
    }
  }
}

// One thread unpacks, merges and fingerprints, while this one fills the tables.
void record_all(etl::EventMerger& merger, etl::Recording& recording, unsigned jobs) {
  // On cache lines of its own, since its neighbour is in use on the other thread.
  struct alignas(64) Slot {
    etl::EventBatch batch;
    std::vector<PairKey> fingerprints;
  };
  std::array<Slot, 4> slots;
  const auto fill = [&](std::size_t place) {
    auto& [batch, fingerprints] = slots[place];
    if (!merger.refill(batch)) return false;
    fingerprints.resize(batch.events.size());
    std::transform(batch.events.begin(), batch.events.end(), fingerprints.begin(), etl::StackJoiner::fingerprint_piece);
    return true;
  };
  fill_ahead(jobs, slots.size(), fill,
             [&](std::size_t place) { recording.read(slots[place].batch.events, slots[place].fingerprints); });
}

}  // namespace

bool is_etl_part_of(std::string_view main_name, std::string_view other_name) {
  if (!remove_suffix_any_case(main_name, ".etl") || !remove_suffix_any_case(other_name, ".etl")) return false;
  const std::string lowered = to_lower(other_name);
  std::string_view rest = lowered;
  return remove_prefix(rest, to_lower(main_name)) &&
         (rest.starts_with(".kernel") || rest.starts_with(".clr") || rest.starts_with(".user"));
}

void read_etl(Bundle& bundle, ReadContext& context) {
  std::vector<etl::EtlFile> files;
  files.emplace_back(bundle.name, bundle.content.storage(context.diagnostics));
  add_other_parts(bundle, files, context);
  std::uint64_t origin = UINT64_MAX;
  for (const etl::EtlFile& file : files) origin = std::min(origin, file.header().origin_ticks);

  etl::Recording recording(context, TickClock(origin, files.front().header().ticks_per_second));
  etl::EventMerger events(files, etl::Recording::wants);
  record_all(events, recording, context.options.jobs);
  for (const etl::EtlFile& file : files) file.report(files.size() > 1 ? file.name() + ": " : "", context.diagnostics);
  recording.finish(events.event_count());
}

}  // namespace t2s
