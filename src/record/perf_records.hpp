// The records in the data section of a perf.data file: those that we make up, and what we learn from the kernel's.
#pragma once

#include <cstdint>
#include <map>
#include <set>
#include <string>
#include <string_view>

#include "trace2speedscope/io/perf_events.hpp"

namespace t2s::record {

// The name that perf gives the kernel or one of its modules.
std::string path_of(const KernelImage& image);

// The kernel reports only what changes, so these describe what was there before the recording. They have the time 0.
std::string kernel_mapping_record(const KernelImage& image, std::uint64_t event_id);
std::string thread_name_record(const RunningThread& thread, std::uint64_t event_id);
std::string mapping_record(std::int64_t pid, const MemoryMapping& mapping, std::uint64_t event_id);
// The kernel tells of a loss with its next record, so this one is for a loss at the very end.
std::string loss_record(std::uint64_t count, Nanos time, std::uint64_t event_id);

// Passes records on to the file, and keeps what the end of the recording needs to know of them.
class RecordFilter {
 public:
  RecordFilter(PerfEvents& kernel, std::size_t copied_registers)
      : kernel_(kernel), copied_registers_(copied_registers) {}

  // Appends the records to `out`, and then the mark after which a reader may sort the earlier ones.
  void pass(std::string_view records, std::string& out);

  // By path. A path that held several programs in turn has an empty id, and each of its mappings has its own.
  [[nodiscard]] const std::map<std::string, std::string>& build_ids() const { return build_ids_; }
  [[nodiscard]] const std::set<std::int64_t>& dotnet_pids() const { return dotnet_pids_; }
  [[nodiscard]] bool saw_start_of(std::int64_t tid) const { return started_threads_.contains(tid); }
  [[nodiscard]] std::uint64_t lost() const { return lost_; }
  [[nodiscard]] bool saw_samples() const { return saw_samples_; }

 private:
  void pass_sample(std::string_view record, std::string& out) const;
  void pass_mapping(std::string_view record, std::uint16_t misc, std::string& out);

  PerfEvents& kernel_;
  std::size_t copied_registers_;
  std::map<std::string, std::string> build_ids_;
  std::set<std::pair<std::string, std::uint64_t>> files_read_;  // paths and inodes
  std::set<std::int64_t> dotnet_pids_;
  std::set<std::int64_t> started_threads_;
  std::uint64_t lost_ = 0;
  bool saw_samples_ = false;
};

}  // namespace t2s::record
