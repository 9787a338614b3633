#include "parts.hpp"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>

#include "event.hpp"
#include "kernel_events.hpp"
#include "readers/clr/metric_event.hpp"
#include "trace2speedscope/base/error.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"

namespace t2s::etl {
namespace {

// These are the patterns by which PerfView looks for parts. They also match the names of other recordings.
bool may_be_part_of(std::string_view main_name, std::string_view other_name) {
  if (!remove_suffix_any_case(main_name, ".etl") || !remove_suffix_any_case(other_name, ".etl")) return false;
  const std::string lowered = to_lower(other_name);
  std::string_view rest = lowered;
  return remove_prefix(rest, to_lower(main_name)) &&
         (rest.starts_with(".kernel") || rest.starts_with(".clr") || rest.starts_with(".user"));
}

// X, for X.etl and for each name that PerfView itself gives to a part of it.
std::string_view recording_name(std::string_view name) {
  for (const std::string_view ending :
       {".kernel.etl", ".kernelRundown.etl", ".clrRundown.etl", ".userheap.etl", ".etl"}) {
    if (remove_suffix_any_case(name, ending)) break;
  }
  return name;
}

// X.kernel for X.kernel.2.etl, since Visual Studio numbers the files that one session fills. Empty for other names.
std::string_view series_name(std::string_view name) {
  remove_suffix_any_case(name, ".etl");
  const std::size_t dot = name.rfind('.');
  if (dot == npos || !parse_integer<unsigned>(name.substr(dot + 1))) return {};
  const std::string_view series = name.substr(0, dot);
  return contains(series, ".kernel") || contains(series, ".user") ? series : std::string_view();
}

bool named_as_parts(std::string_view a, std::string_view b) {
  a = base_name(a);
  b = base_name(b);
  if (equal_any_case(a, b)) return false;
  return equal_any_case(recording_name(a), recording_name(b)) ||
         (!series_name(a).empty() && series_name(a) == series_name(b));
}

// Files of one boot share their raw counter. The boot time drifts a little as the clock is adjusted.
bool shares_clock(const FileHeader& a, const FileHeader& b) {
  constexpr std::uint64_t one_minute = 60 * file_time_per_second;
  const bool same_boot = a.boot_time == 0 || b.boot_time == 0 ||
                         std::max(a.boot_time, b.boot_time) - std::min(a.boot_time, b.boot_time) < one_minute;
  return same_boot && a.ticks_per_second == b.ticks_per_second;
}

// Whose samples a file holds. In one recording, each kind comes from one session.
struct SampleKinds {
  bool of_kernel = false;
  bool of_runtime = false;

  void note(const Event& event) {
    if (event.source == Source::kernel)
      of_kernel = of_kernel || event.id == cpu_sample || event.id == counter_sample || event.id == context_switch;
    if (event.source == Source::clr_runtime)
      of_runtime = of_runtime || clr::is_metric_event(clr::Provider::runtime, event.id);
  }
};

// This takes a copy of the file, so that damage is counted only by the pass that reads it in earnest.
SampleKinds find_sample_kinds(EtlFile file) {
  SampleKinds kinds;
  std::vector<char> bytes;
  for (const auto& [cpu, buffers] : file.buffers_by_cpu()) {
    for (const BufferEntry& buffer : buffers) {
      if (kinds.of_kernel && kinds.of_runtime) return kinds;
      bytes.resize(buffer.area_size);
      try {
        ByteCursor area = file.read_area(buffer, bytes);
        for (Event event; read_event(area, event);) kinds.note(event);
      } catch (const Error& error) {
        file.note_damage(error.message());
      }
    }
  }
  return kinds;
}

class PartList {
 public:
  explicit PartList(EtlFile first) { parts_.push_back({std::move(first)}); }

  // Adds the file and returns nothing, or returns the name of a part that cannot be of the same recording.
  std::optional<std::string> try_add(EtlFile file) {
    if (!shares_clock(parts_.front().file.header(), file.header())) return parts_.front().file.name();
    Part candidate{std::move(file)};
    for (Part& part : parts_) {
      if (overlap(part, candidate)) return part.file.name();
    }
    parts_.push_back(std::move(candidate));
    return std::nullopt;
  }

  std::vector<EtlFile> take_files() {
    std::vector<EtlFile> files;
    files.reserve(parts_.size());
    for (Part& part : parts_) files.push_back(std::move(part.file));
    return files;
  }

 private:
  struct Part {
    EtlFile file;
    std::optional<SampleKinds> kinds{};  // found only where the names leave doubt, since that takes a pass
  };

  static SampleKinds kinds_of(Part& part) {
    if (!part.kinds) part.kinds = find_sample_kinds(part.file);
    return *part.kinds;
  }

  static bool overlap(Part& a, Part& b) {
    const bool any_merged = a.file.header().merged || b.file.header().merged;
    if (!any_merged && named_as_parts(a.file.name(), b.file.name())) return false;
    const SampleKinds of_b = kinds_of(b);
    return (of_b.of_kernel && kinds_of(a).of_kernel) || (of_b.of_runtime && kinds_of(a).of_runtime);
  }

  std::vector<Part> parts_;
};

// In a folder, those with PerfView's own names come first, so that no other file can take the role of one of them.
std::vector<const Member*> find_candidates(const Bundle& bundle) {
  std::vector<const Member*> candidates;
  std::string_view stem = bundle.name;
  remove_suffix_any_case(stem, "etl");
  for (const Member* member : bundle.companions.starting_with(bundle.from_archive ? "" : stem)) {
    if (bundle.from_archive ? to_lower(member->name).ends_with(".etl") : may_be_part_of(bundle.name, member->name))
      candidates.push_back(member);
  }
  if (!bundle.from_archive) {
    std::stable_partition(candidates.begin(), candidates.end(),
                          [&](const Member* member) { return named_as_parts(bundle.name, member->name); });
  }
  return candidates;
}

std::optional<EtlFile> open_candidate(const Member& member, ReadContext& context) {
  try {
    return EtlFile(member.name, member.open(context.options.jobs > 1).storage(context.diagnostics));
  } catch (const Error& error) {
    context.diagnostics.damage(formatted("left out its part {}: {}", member.name, error.message()));
    return std::nullopt;
  }
}

}  // namespace

std::vector<EtlFile> open_parts(Bundle& bundle, ReadContext& context) {
  EtlFile main_file(bundle.name, bundle.content.storage(context.diagnostics));
  // A merged file already holds whatever still lies beside it.
  const bool is_complete = !bundle.from_archive && main_file.header().merged;
  PartList parts(std::move(main_file));
  if (is_complete) return parts.take_files();

  for (const Member* member : find_candidates(bundle)) {
    std::optional<EtlFile> file = open_candidate(*member, context);
    // A neighbour such as app.userlogin.etl may be a recording of its own, and is then simply left alone.
    const bool may_stand_alone = !bundle.from_archive && !named_as_parts(bundle.name, member->name);
    if (!file || (may_stand_alone && file->header().merged)) continue;
    const std::optional<std::string> clash = parts.try_add(std::move(*file));
    if (!clash) {
      context.parts_read.push_back(member->name);
    } else if (!may_stand_alone) {
      throw Error(formatted("{} and {} are of different recordings; {}convert them one by one, in folders of their own",
                            *clash, member->name, bundle.from_archive ? "unpack the archive, and " : ""));
    }
  }
  return parts.take_files();
}

}  // namespace t2s::etl
