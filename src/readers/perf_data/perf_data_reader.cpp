#include "trace2speedscope/readers/perf_data_reader.hpp"

#include <algorithm>
#include <queue>
#include <utility>

#include "container.hpp"
#include "record_handler.hpp"
#include "through_perf.hpp"
#include "time_order.hpp"
#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/quantities.hpp"

namespace t2s {
namespace perf {
namespace {

constexpr std::string_view little_endian_magic = "PERFILE2";
constexpr std::string_view big_endian_magic = "2ELIFREP";

// What the recording holds that we cannot turn into stacks, if anything.
std::optional<std::string> undecoded_content(const Description& description) {
  if (description.has_hardware_trace) return "a hardware trace, such as Intel PT's";
  for (const EventAttribute& event : description.events.all()) {
    if (event.has(field::branches) && (event.branch_fields & EventAttribute::branches_are_calls) != 0)
      return "LBR call stacks";
    // simpleperf has unwound its samples by the time that it writes them.
    if (event.has(field::user_stack) && event.has(field::user_registers) && description.recorder == "perf" &&
        processor_of(description, event) == nullptr)
      return "stacks to unwind for another processor than x86-64 or AArch64";
  }
  return std::nullopt;
}

// A recording that ends early does not name its machine. Its first mappings can still show that it is this one.
void add_first_mappings(const Container& container, RecordingMachine& machine) {
  constexpr std::size_t most_records = 5000;
  constexpr std::size_t enough_files = 8;
  const std::unique_ptr<RecordStream> records = container.open_records();
  for (std::size_t count = 0; count < most_records && machine.inodes.size() < enough_files; ++count) {
    const std::optional<Record> record = records->next();
    if (!record) return;
    if (record->type != RecordType::mmap && record->type != RecordType::mmap2) continue;
    try {
      const MappingRecord mapping = read_mapping(*record);
      if (mapping.path.starts_with(kernel_path)) machine.end_of_kernel = mapping.start + mapping.size;
      if (mapping.inode != 0 && mapping.is_executable) machine.inodes.emplace(mapping.path, mapping.inode);
    } catch (const Error&) {
      return;  // The reader reports this record when it comes to it.
    }
  }
}

RecordingMachine machine_of(const Container& container, const Description& description) {
  RecordingMachine machine{description.host_name, description.os_release, description.architecture};
  if (const auto kernel = description.build_ids.find(kernel_path); kernel != description.build_ids.end())
    machine.kernel_build_id = kernel->second;
  if (machine.host_name.empty()) add_first_mappings(container, machine);
  return machine;
}

void describe_recording(const Description& description, ReadContext& context) {
  set_recorder(context.source.about, description.recorder, description.version);
  if (description.seconds_since_1970) context.source.about.date = format_date(*description.seconds_since_1970);
}

class RecordReader {
 public:
  RecordReader(const Container& container, Description& description, RecordHandler& handler)
      : container_(container),
        description_(description),
        handler_(handler),
        order_([&handler](const Record& record, const EventAttribute& event) { handler.add(record, event); }) {}

  // The part that is furthest behind is always read next, so that little has to be held for the order of time.
  void read(const std::vector<Container::Part>& parts) {
    using Position = std::pair<std::uint64_t, std::size_t>;  // the time of a part's latest record, and its index
    std::priority_queue<Position, std::vector<Position>, std::greater<>> behind;
    for (std::size_t index = 0; index < parts.size(); ++index) behind.emplace(0, index);
    while (!behind.empty()) {
      auto [time, index] = behind.top();
      behind.pop();
      while (const std::optional<Record> record = parts[index].records->next()) {
        time = std::max(time, add(*record, parts[index].name.empty()));
        if (behind.empty() || time <= behind.top().first) continue;
        behind.emplace(time, index);
        break;
      }
    }
    order_.finish();
  }

 private:
  // Returns the record's time, or 0.
  std::uint64_t add(const Record& record, bool is_of_main_file) {
    if (record.type == RecordType::finished_round) {
      if (!description_.has_parts) order_.finish_round();
      return 0;
    }
    const EventAttribute* event = nullptr;
    std::uint64_t time = 0;
    try {
      if (!record.is_from_kernel()) {
        if (!is_of_main_file || !container_.was_described(record)) description_.read_record(record);
        return 0;
      }
      event = description_.events.event_of(record);
      if (event == nullptr) throw Error::at_offset(record.offset, "a sample has the id of no event");
      time = time_of(record, *event);
    } catch (const Error& error) {
      handler_.skip(error);
      return 0;
    }
    order_.add(record, *event, time);
    return time;
  }

  const Container& container_;
  Description& description_;
  RecordHandler& handler_;
  TimeOrder order_;
};

void read_records(const Container& container, Description& description, Bundle& bundle, ReadContext& context) {
  Diagnostics& diagnostics = context.diagnostics;
  const std::vector<Container::Part> parts = container.open_parts(bundle.companions, diagnostics);
  RecordHandler handler(context, description, bundle.companions);
  RecordReader(container, description, handler).read(parts);
  container.report(diagnostics);
  for (const auto& [name, records] : parts) {
    if (!name.empty()) context.parts_read.push_back(name);
    if (const auto& damage = records->damage(); damage && !(records->is_cut_off() && container.ends_early()))
      diagnostics.damage(name.empty() ? *damage : formatted("{}: {}", name, *damage));
    if (records->ends_in_messages())
      diagnostics.warn("perf's own messages follow the records; record without 2>&1, which can mix the two");
  }
  handler.finish();
  if (description.has_parts && context.parts_read.empty())
    context.advice_if_empty = "`perf record --threads` puts them in files beside it, so name the whole folder";
  describe_recording(description, context);
}

}  // namespace
}  // namespace perf

bool looks_like_perf_data(std::string_view head) {
  return head.starts_with(perf::little_endian_magic) || head.starts_with(perf::big_endian_magic);
}

void read_perf_data(Bundle& bundle, ReadContext& context) {
  const bool is_big_endian = bundle.content.head().starts_with(perf::big_endian_magic);
  const std::shared_ptr<const Storage> file = bundle.content.storage(context.diagnostics);
  perf::Description description;
  const auto read_through_perf = [&] {
    return perf::read_through_perf(file, bundle.content.plain_path(), description, bundle, context);
  };
  if (is_big_endian) {
    const std::optional<std::string> failure = read_through_perf();
    if (!failure) return;
    throw Error(
        formatted("is perf.data of a big-endian machine, which needs perf to read it, and {}. On the machine "
                  "that recorded it, run `perf script --header > perf.txt` and convert that file",
                  *failure));
  }

  const perf::Container container(file, description);
  if (ElfFiles* files = context.options.elf_files) files->set_machine(perf::machine_of(container, description));
  if (const std::optional<std::string> content = perf::undecoded_content(description)) {
    const std::optional<std::string> failure = read_through_perf();
    if (!failure)
      return context.diagnostics.warn(formatted("it holds {}, so it was read through `perf script`", *content));
    context.diagnostics.damage(formatted("left out {}, which only perf decodes; {}", *content, *failure));
  }
  perf::read_records(container, description, bundle, context);
}

}  // namespace t2s
