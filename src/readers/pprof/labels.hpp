// From a sample's labels to its thread. Labels that name a process or a thread do just that. The others join the
// thread's name, as in "worker [route=/cart, tenant=a]", so that --thread selects by them and `top --by thread` lists
// them, while the stacks stay as they are.
#pragma once

#include <map>
#include <span>
#include <string>
#include <tuple>
#include <vector>

#include "tables.hpp"
#include "trace2speedscope/readers/reader.hpp"

namespace t2s::pprof {

class LabelledThreads {
 public:
  LabelledThreads(const Tables& tables, Budget& budget, ReadContext& context);

  ThreadId thread_of(std::span<const Label> labels);

 private:
  enum class Meaning : std::uint8_t { left_out, process, pid, thread, tid, other };
  using SystemId = std::optional<std::int64_t>;

  static Meaning meaning_of(std::string_view name);
  ThreadId make_thread();

  const Tables& tables_;
  Budget& budget_;
  StackSource& source_;
  std::map<Text, Meaning> meanings_;
  std::vector<Label> kept_;  // of the sample at hand
  PairMap<ThreadId> by_labels_;
  std::map<std::pair<SystemId, std::string>, ProcessId> processes_;
  std::map<std::tuple<ProcessId, SystemId, std::string>, ThreadId> threads_;
};

}  // namespace t2s::pprof
