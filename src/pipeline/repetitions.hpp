// Runs of one command, added into one profile that keeps them apart.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "loader.hpp"
#include "recording.hpp"

namespace t2s {

class Repetitions {
 public:
  // A profile is one run, unless it keeps several apart itself.
  void add(Profile profile);
  // Reads a trace, a profile, or each of those in a folder.
  void read(const std::string& path, Job& job, const Needs& needs);
  // Records one more run. Throws an error of the kind `command` if the command fails. `name` is for warnings.
  void record(const std::vector<std::string>& command, const std::string& name, const TracePlace& place, Job& job,
              const Needs& needs);

  // Whether any run had samples. The program may have thrown no exception, for example.
  [[nodiscard]] bool has_samples() const { return sum_.has_value(); }
  // Whether any run came from a profile that has only the raw stacks, or from a trace that has more.
  [[nodiscard]] bool has_raw_profile() const { return has_raw_profile_; }
  [[nodiscard]] bool has_trace() const { return has_trace_; }
  // Whether --duration ended any run.
  [[nodiscard]] bool was_cut_short() const { return was_cut_short_; }

  // `name` is what messages call the sum. Without samples it has no metric.
  Profile finish(const std::string& name, const Options& options) &&;

 private:
  void read_folder(const std::string& folder, Job& job, const Needs& needs);
  std::vector<std::string> read_file(const std::string& path, const std::string& name, Job& job, const Needs& needs);

  std::optional<Profile> sum_;
  std::uint32_t count_ = 0;
  bool has_raw_profile_ = false;
  bool has_trace_ = false;
  bool was_cut_short_ = false;
};

// The first run would read all of it and leave the others nothing to do, so no run gets it.
void withhold_standard_input(Diagnostics& diagnostics);

// Throws a usage error for options that do not go with several recordings.
void check_repetition_options(const Options& options);

}  // namespace t2s
