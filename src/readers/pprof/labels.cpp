#include "labels.hpp"

#include <algorithm>
#include <array>
#include <utility>

#include "trace2speedscope/base/format.hpp"
#include "trace2speedscope/base/text.hpp"
#include "trace2speedscope/base/unicode.hpp"

namespace t2s::pprof {

// Agents write "thread id", "thread_id" and "thread.id", so only the letters count.
LabelledThreads::Meaning LabelledThreads::meaning_of(std::string_view name) {
  constexpr auto known = std::to_array<std::pair<std::string_view, Meaning>>({
      {"process", Meaning::process},
      {"processname", Meaning::process},
      {"processexecutablename", Meaning::process},
      {"comm", Meaning::process},
      {"pid", Meaning::pid},
      {"processid", Meaning::pid},
      {"processpid", Meaning::pid},
      {"thread", Meaning::thread},
      {"threadname", Meaning::thread},
      {"threadcomm", Meaning::thread},
      {"tid", Meaning::tid},
      {"threadid", Meaning::tid},
  });
  constexpr std::size_t longest = 64;
  std::string letters = to_lower(name.substr(0, longest));
  std::erase_if(letters, [](char c) { return c == ' ' || c == '_' || c == '.' || c == '-'; });
  for (const auto& [spelling, meaning] : known) {
    if (letters == spelling) return meaning;
  }
  return Meaning::other;
}

LabelledThreads::LabelledThreads(const Tables& tables, Budget& budget, ReadContext& context)
    : tables_(tables), budget_(budget), source_(context.source) {
  std::vector<std::string> too_varied;
  for (const auto& [label_key, values] : tables.label_values) {
    const std::string_view name = tables.text(label_key);
    Meaning& meaning = meanings_[label_key] = meaning_of(name);
    // Heap profiles label each sample with the size of its objects, which the values tell too.
    if (name.empty() || (name == "bytes" && values.begin()->first == 0)) meaning = Meaning::left_out;
    if (meaning != Meaning::other || values.size() <= most_label_values) continue;
    meaning = Meaning::left_out;
    too_varied.push_back(clip_back(valid_utf8(name.substr(0, 200)), 40));
  }
  if (too_varied.empty()) return;
  context.diagnostics.note(formatted("Labels with over {} values are not shown, though their samples count: {}.",
                                     most_label_values, list_some(too_varied, 4)));
}

ThreadId LabelledThreads::thread_of(std::span<const Label> labels) {
  kept_.clear();
  for (const Label& label : labels) {
    if (meanings_[label.key] != Meaning::left_out) kept_.push_back(label);
  }
  const std::string_view bytes(reinterpret_cast<const char*>(kept_.data()), kept_.size() * sizeof(Label));
  return by_labels_.find_or_make(kept_.empty() ? PairKey{} : fingerprint_of(bytes), [this] { return make_thread(); });
}

ThreadId LabelledThreads::make_thread() {
  Process process;
  Thread thread;
  std::vector<std::string> others;
  for (const Label& label : kept_) {
    const std::string_view name = tables_.text(label.key);
    budget_.spend(name.size() + tables_.text(label.text).size() + tables_.text(label.unit).size());
    const std::string value = valid_utf8(
        label.text != 0 ? tables_.text(label.text) : trim(formatted("{} {}", label.number, tables_.text(label.unit))));
    const SystemId id = label.text != 0 ? parse_integer<std::int64_t>(value) : label.number;
    const Meaning meaning = meanings_[label.key];
    if (meaning == Meaning::process) {
      process.name = value;
    } else if (meaning == Meaning::thread && label.text != 0) {
      thread.name = value;
    } else if (meaning == Meaning::pid && id) {
      process.pid = id;
    } else if ((meaning == Meaning::tid || meaning == Meaning::thread) && id) {
      thread.tid = id;
    } else {
      others.push_back(formatted("{}={}", valid_utf8(name), value));
    }
  }
  // Go writes a sample's labels in any order.
  std::sort(others.begin(), others.end());
  if (!others.empty())
    thread.name = thread.name.empty() ? join(others, ", ") : formatted("{} [{}]", thread.name, join(others, ", "));

  const auto [known_process, is_new_process] = processes_.try_emplace({process.pid, process.name});
  if (is_new_process) known_process->second = source_.add_process(std::move(process));
  thread.process = known_process->second;
  const auto [known, is_new] = threads_.try_emplace({thread.process, thread.tid, thread.name});
  if (is_new) known->second = source_.add_thread(std::move(thread));
  return known->second;
}

}  // namespace t2s::pprof
